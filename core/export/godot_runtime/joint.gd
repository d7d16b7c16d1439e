class_name HitchpointJoint
extends RefCounted
## What holds two connected sockets' bodies together. The male's settings make it.

const Frames := preload("frames.gd")
const Motor := preload("motor.gd")
const Drive := preload("drive.gd")
const Pair := preload("pair.gd")
## All of Godot's joints but the hinge slide along X, or twist about it.
const X_ALONG_Z := Transform3D(Vector3.BACK, Vector3.UP, Vector3.LEFT, Vector3.ZERO)

var male: HitchpointSocket3D
var female: HitchpointSocket3D
var type: String
## The female's body, then the male's.
var bodies: Array[PhysicsBody3D]
## The load over the last 1/30 s, in N and N·m, if the male has a break limit or measures its load.
var force := 0.0
var torque := 0.0
## How far a hinge has turned, in degrees, or a slider has slid, in m.
var travel: float:
	get:
		return _at if type == "slider" else rad_to_deg(_at)
var pairs: Array
## The rotation from the male's frame to its own.
var turn: Quaternion
## Where the male's body was from the female's, when they connected.
var found_at: Transform3D
## Up to this tick, nothing counts as a load.
var spared_until := -1

var _rid := PhysicsServer3D.joint_create()
var _frames: Array[Transform3D] = []
var _at := 0.0
var _limited_at := 0.0
var _remade := 0
var _drive: Drive


func _init(mated: Array, male_turn: Quaternion) -> void:
	turn = male_turn
	pairs = mated
	var first: Pair = pairs[0]
	male = first.male
	female = first.female
	type = male.connection_type
	bodies = [female.body, male.body]
	found_at = bodies[0].global_transform.affine_inverse() * bodies[1].global_transform
	var frames: Array[Transform3D] = [first.facing(), male.frame() * Transform3D(Basis(turn))]
	for end in 2:
		_frames.append(Frames.of(bodies[end]).inverse() * frames[end])
	if type == "hinge" and limits().is_finite():
		var middle := (limits().x + limits().y) / 2.0
		var twist := Frames.twist(frames[0].basis.transposed() * frames[1].basis)
		_at = twist if absf(twist) < 0.5 else middle + wrapf(twist - middle, -PI, PI)
	_make(frames)
	# Faces that only touch would rattle a fixed joint.
	PhysicsServer3D.joint_disable_collisions_between_bodies(_rid, type == "fixed" or not male.collision)


func other_than(body: PhysicsBody3D) -> PhysicsBody3D:
	return bodies[int(body == bodies[0])]


## Returns its frame in the world, on the female's body (0) or the male's (1). Z is its axis.
func frame(end: int) -> Transform3D:
	return Frames.of(bodies[end]) * _frames[end]


## Returns the point that its torque is measured about: the middle of its sockets.
func centre() -> Vector3:
	var total := Vector3.ZERO
	for pair: Pair in pairs:
		total += pair.male.global_position
	return total / pairs.size()


## Returns a hinge's limits in radians, or a slider's in m.
func limits() -> Vector2:
	var given := male.slider_limits if type == "slider" else male.hinge_limits
	if given.size() != 2:
		return Vector2(-INF, INF)
	return Vector2(given[0], given[1]) * (1.0 if type == "slider" else PI / 180.0)


## Follows a hinge or a slider, and sets what drives it for the coming tick.
func advance(world: HitchpointWorld) -> void:
	if type != "hinge" and type != "slider":
		return
	var between := frame(0).inverse() * frame(1)
	_at = between.origin.z if type == "slider" else _at + wrapf(Frames.twist(between.basis) - _at, -PI, PI)
	if type == "hinge" and absf(_at - _limited_at) > 1.0:
		_limit_hinge(false)
	_stop_dead()
	if _drive == null and (male.motor != "off" or male.spring_frequency or male.joint_friction):
		_drive = Drive.new()
	if _drive:
		_drive.advance(world, self, _at)


func remove() -> void:
	_drive = null
	# Freeing it alone would leave the two passing through each other.
	PhysicsServer3D.joint_disable_collisions_between_bodies(_rid, false)
	PhysicsServer3D.free_rid(_rid)
	for body in bodies:
		if Frames.is_dynamic(body):
			(body as RigidBody3D).sleeping = false


## Jolt starts each step from the last one's impulse, which after a blow would throw a door back off its stop.
## A joint that is made anew starts from none.
func _stop_dead() -> void:
	var unsolved := 0.0
	if _at >= limits().y - 0.002 or _at <= limits().x + 0.002:
		# A blow that the solver hasn't finished with leaves the two ends moving apart.
		var at := frame(1).origin
		unsolved = Frames.velocity_at(bodies[1], at).distance_to(Frames.velocity_at(bodies[0], at))
	if unsolved <= 0.001:
		_remade = 0
	elif _remade < 4:  # Beyond that it is a steady load, which needs the last impulse.
		_remade += 1
		_make([frame(0), frame(1)])


func _make(frames: Array[Transform3D]) -> void:
	var a := bodies[0].get_rid()
	var b := bodies[1].get_rid()
	var first := Motor.on(bodies[0], frames[0])
	var second := Motor.on(bodies[1], frames[1])
	match type:
		"hinge":
			PhysicsServer3D.joint_make_hinge(_rid, a, first, b, second)
			_limit_hinge(true)
		"slider":
			PhysicsServer3D.joint_make_slider(_rid, a, first * X_ALONG_Z, b, second * X_ALONG_Z)
			var span := limits() if limits().is_finite() else Vector2(1.0, -1.0)  # Crossed limits are none.
			PhysicsServer3D.slider_joint_set_param(_rid, PhysicsServer3D.SLIDER_JOINT_LINEAR_LIMIT_LOWER, span.x)
			PhysicsServer3D.slider_joint_set_param(_rid, PhysicsServer3D.SLIDER_JOINT_LINEAR_LIMIT_UPPER, span.y)
		"point":
			PhysicsServer3D.joint_make_pin(_rid, a, first.origin, b, second.origin)
		"swing_twist":
			# Godot's twist is the same both ways, so the male's frame is turned to the middle of ours.
			var low := deg_to_rad(male.twist_limits[0])
			var high := deg_to_rad(male.twist_limits[1])
			second.basis *= Basis(Vector3.BACK, -(low + high) / 2.0)
			PhysicsServer3D.joint_make_cone_twist(_rid, a, first * X_ALONG_Z, b, second * X_ALONG_Z)
			var swing := deg_to_rad(male.swing_limit)
			PhysicsServer3D.cone_twist_joint_set_param(_rid, PhysicsServer3D.CONE_TWIST_JOINT_SWING_SPAN, swing)
			var twist := (high - low) / 2.0
			PhysicsServer3D.cone_twist_joint_set_param(_rid, PhysicsServer3D.CONE_TWIST_JOINT_TWIST_SPAN, twist)
		_:
			PhysicsServer3D.joint_make_generic_6dof(_rid, a, first, b, second)
			for axis in 3:
				for flag: PhysicsServer3D.G6DOFJointAxisFlag in [
					PhysicsServer3D.G6DOF_JOINT_FLAG_ENABLE_LINEAR_LIMIT,
					PhysicsServer3D.G6DOF_JOINT_FLAG_ENABLE_ANGULAR_LIMIT,
				]:
					PhysicsServer3D.generic_6dof_joint_set_flag(_rid, axis, flag, true)


## Godot's limits are clockwise, and less than a turn apart. Of a wider range it gets the part that is near.
func _limit_hinge(is_new: bool) -> void:
	var span := limits()
	_limited_at = _at
	if span.y - span.x > 6.0:
		span = Vector2(maxf(span.x, _at - 3.0), minf(span.y, _at + 3.0))
	elif not is_new:
		return
	if limits().is_finite():
		PhysicsServer3D.hinge_joint_set_param(_rid, PhysicsServer3D.HINGE_JOINT_LIMIT_LOWER, -span.y)
		PhysicsServer3D.hinge_joint_set_param(_rid, PhysicsServer3D.HINGE_JOINT_LIMIT_UPPER, -span.x)
		PhysicsServer3D.hinge_joint_set_flag(_rid, PhysicsServer3D.HINGE_JOINT_FLAG_USE_LIMIT, true)
