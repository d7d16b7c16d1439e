class_name HitchpointWorld
extends RefCounted
## The sockets and joints of one [World3D]. It runs at the start of each physics tick.

const Frames := preload("frames.gd")
const Matcher := preload("matcher.gd")
const Loads := preload("loads.gd")
const _KEY := &"_hitchpoint"

## Every joint, in the order that they were made.
var joints: Array[HitchpointJoint] = []
var tick := 0
var step := 1.0 / Engine.physics_ticks_per_second
## Goes up whenever a joint is made or removed.
var revision := 0
var matcher := Matcher.new()

var _loads := Loads.new()
var _tree: SceneTree
var _joints_on: Dictionary[PhysicsBody3D, Array] = {}
var _holds: Dictionary[RigidBody3D, int] = {}
var _gravity_scales: Dictionary[RigidBody3D, float] = {}
var _just_started: Array[HitchpointJoint] = []
var _started_at := 0


## Returns the one for the world that a node is in.
static func of(node: Node3D) -> HitchpointWorld:
	var space := node.get_world_3d()
	if not space.has_meta(_KEY):
		var world := HitchpointWorld.new()
		world._tree = node.get_tree()
		world._tree.physics_frame.connect(world._advance)
		space.set_meta(_KEY, world)
	return space.get_meta(_KEY)


## Gives a body an impulse (N·s) at its centre of mass, and an angular one, so that its joints feel them.
func push(body: RigidBody3D, impulse: Vector3, angular_impulse := Vector3.ZERO) -> void:
	body.apply_central_impulse(impulse)
	body.apply_torque_impulse(angular_impulse)
	_loads.note_push(body, impulse, angular_impulse)


func joints_on(body: PhysicsBody3D) -> Array:
	return _joints_on.get(body, [])


## Returns the dynamic bodies that are joined to one, itself first, leaving out the joint [param but].
func assembly(
	body: PhysicsBody3D, but: HitchpointJoint = null, only_fixed := false
) -> Array[RigidBody3D]:
	var found: Array[RigidBody3D] = []
	var seen: Dictionary[PhysicsBody3D, bool] = {body: true}
	if Frames.is_dynamic(body):
		found.append(body)
	var next := 0
	while next < found.size():
		for joint: HitchpointJoint in joints_on(found[next]):
			var other := joint.other_than(found[next])
			var leads_on := joint != but and (joint.type == "fixed" or not only_fixed)
			if leads_on and other not in seen and Frames.is_dynamic(other):
				seen[other] = true
				found.append(other)
		next += 1
	return found


## Returns how many joints hold these bodies to something that isn't dynamic.
func anchors(parts: Array[RigidBody3D], but: HitchpointJoint = null, only_fixed := false) -> int:
	var count := 0
	for part in parts:
		for joint: HitchpointJoint in joints_on(part):
			var counts := joint != but and (joint.type == "fixed" or not only_fixed)
			count += int(counts and not Frames.is_dynamic(joint.other_than(part)))
	return count


func is_held(body: PhysicsBody3D) -> bool:
	return body is RigidBody3D and body in _holds


## Makes a body weightless for one more grabber, or one fewer.
func count_hold(body: RigidBody3D, change: int) -> void:
	if body not in _holds:
		_gravity_scales[body] = body.gravity_scale
		body.gravity_scale = 0.0
	_holds[body] = _holds.get(body, 0) + change
	if _holds[body] == 0:
		body.gravity_scale = _gravity_scales[body]
		_holds.erase(body)
		_gravity_scales.erase(body)


func add_joint(joint: HitchpointJoint) -> void:
	joints.append(joint)
	for body in joint.bodies:
		_joints_on.get_or_add(body, []).append(joint)
	revision += 1


func remove_joint(joint: HitchpointJoint) -> void:
	joints.erase(joint)
	_just_started.erase(joint)
	for body in joint.bodies:
		_joints_on[body].erase(joint)
		if _joints_on[body].is_empty():
			_joints_on.erase(body)
	joint.remove()
	revision += 1


## Connects the sockets that have just come into the tree mated, before anything can move.
func start() -> void:
	var made := matcher.match_new(self)
	if made:
		_just_started.append_array(made)
		_started_at = tick
		_share_velocities(false)


func _advance() -> void:
	if _tree.paused:
		return
	tick += 1
	step = _tree.root.get_physics_process_delta_time()
	if _just_started:
		_share_velocities(true)
		if tick >= _started_at + 2:  # By now an animation has begun to move its bodies.
			_just_started.clear()
	var worst := _loads.measure(self)
	if worst:
		matcher.part(self, worst, true)
	matcher.advance(self)
	for joint in joints:
		joint.advance(self)
	_loads.remember(self)


## Starts a part that has no velocity of its own with that of the body that it was built on.
func _share_velocities(of_animated: bool) -> void:
	var known: Array[PhysicsBody3D] = []
	for joint in _just_started:
		for body in joint.bodies:
			var now := Frames.state(body)
			var moves := now.linear_velocity.length() + now.angular_velocity.length() > (0.1 if of_animated else 0.0)
			if moves and Frames.is_dynamic(body) != of_animated and body not in known:
				known.append(body)
	var next := 0
	while next < known.size():
		var carrier := known[next]
		next += 1
		for joint: HitchpointJoint in joints_on(carrier):
			var part := joint.other_than(carrier)
			if joint in _just_started and part not in known and Frames.is_dynamic(part):
				if of_animated:  # Its speed wasn't known until the first step had left the part behind.
					var offset := joint.found_at if part == joint.bodies[1] else joint.found_at.affine_inverse()
					part.global_transform = carrier.global_transform * offset
				(part as RigidBody3D).linear_velocity = Frames.velocity_at(carrier, Frames.centre(part))
				(part as RigidBody3D).angular_velocity = Frames.state(carrier).angular_velocity
				joint.spared_until = tick
				known.append(part)
				_just_started.erase(joint)
