extends RefCounted
## One grabber's hold on a body: on a spring, rigidly or, for a door or a drawer, by its grip alone.

const Frames := preload("frames.gd")
const Tracker := preload("tracker.gd")
## A spring's hardest pull, in m/s². Uncapped, a stiff one would drive what it holds into a wall.
const STRENGTH := 500.0
## A hold point that goes further than this (m) in one tick has been put there, and takes the item along.
const TELEPORT := 2.0
## A free body stays put, like a cabinet, if it is this many times heavier than its door.
const CABINET := 3.0

var body: RigidBody3D

var _grabber: HitchpointGrabber3D
var _world: HitchpointWorld
var _holders: Array[PhysicsBody3D]
## The grip, on the body.
var _grip: Transform3D
var _last: Transform3D
var _is_handle: bool
var _carried: Array[RigidBody3D] = []
var _revision := -1
var _far_for := 0.0
# For a rigid hold.
var _tracker: Tracker
var _freeze_mode: RigidBody3D.FreezeMode
var _entry: Transform3D
var _ease_time: float
var _held_for := 0.0


func _init(
	grabber: HitchpointGrabber3D, held: RigidBody3D, grip: Transform3D, ease_time: float, pulls_out: bool
) -> void:
	body = held
	_grabber = grabber
	_world = HitchpointWorld.of(grabber)
	_holders = grabber.holders()
	_grip = Frames.of(body).inverse() * grip
	_last = grabber.hold_point()
	var is_rigid := grabber.hold == "rigid"
	_world.count_hold(body, 1)  # So that a magnet knows that it is being taken away.
	if pulls_out or is_rigid:
		_pull_out(true)
	_is_handle = _is_mechanism()
	if is_rigid and not _is_handle:
		_pull_out(false)
	_world.count_hold(body, -1)
	_carry()
	if is_rigid and not _is_handle:
		_tracker = Tracker.new(body)
		_entry = _last.inverse() * grip
		_ease_time = ease_time
		_freeze_mode = body.freeze_mode
		body.freeze_mode = RigidBody3D.FREEZE_MODE_KINEMATIC
		body.freeze = true


## Acts for the coming tick. Returns whether the hold lasts.
func advance(step: float) -> bool:
	var start := _last
	_last = _grabber.hold_point()
	if _tracker:
		_follow(step)
		return true
	if _revision != _world.revision:
		_carry()
	if start.origin.distance_to(_last.origin) > TELEPORT:
		for part in _carried if not _world.anchors(_carried) else []:
			part.global_transform = _last * start.inverse() * part.global_transform
		start = _last
	var gap := (Frames.of(body) * _grip).origin.distance_to(start.origin)
	var is_far := _grabber.break_distance > 0.0 and gap > _grabber.break_distance
	if is_far and _far_for >= _grabber.break_delay - 1e-4:
		return false
	_far_for = _far_for + step if is_far else 0.0
	if _is_handle:
		_tug(start.origin, step)
	else:
		_pull(start, step)
	return true


func end() -> void:
	if _tracker:
		var velocity := _tracker.velocity_at(Frames.centre(body)) if body.is_inside_tree() else Vector3.ZERO
		body.freeze = false
		body.freeze_mode = _freeze_mode
		body.linear_velocity = velocity
		body.angular_velocity = _tracker.spin()
	_count(-1)


## Parts the body from what it is socketed in. What is socketed in it stays.
func _pull_out(only_fixed: bool) -> void:
	for joint: HitchpointJoint in _world.joints_on(body).duplicate():
		if (joint.type == "fixed" or not only_fixed) and _is_holder(joint, body, 1.0):
			joint.male.release()


## Returns whether the body can only turn or slide on something that stays, as a door or a drawer.
func _is_mechanism() -> bool:
	for part in _world.assembly(body, null, true):
		for joint: HitchpointJoint in _world.joints_on(part):
			if joint.type in ["hinge", "slider"] and _is_holder(joint, part, CABINET):
				return true
	return false


## Returns whether what is at a joint's other end is anchored, or so many times as heavy.
func _is_holder(joint: HitchpointJoint, own: RigidBody3D, times: float) -> bool:
	var far := _world.assembly(joint.other_than(own), joint)
	if far.is_empty() or (own not in far and _world.anchors(far) > 0):
		return true
	return own not in far and Frames.mass_of(far) >= times * Frames.mass_of(_world.assembly(own, joint))


## Makes all that is joined to the body weightless, and lets it pass through the holder.
func _carry() -> void:
	_count(-1)
	_revision = _world.revision
	_carried.assign([body] if _is_handle else _world.assembly(body))
	_carried.assign(_carried.filter(func(part: RigidBody3D) -> bool: return part not in _holders))
	_count(1)


func _count(change: int) -> void:
	for index in _carried.size():
		if not is_instance_valid(_carried[index]):
			continue
		var part := _carried[index]
		if not _is_handle:
			_world.count_hold(part, change)
		for holder: Variant in _holders:
			if is_instance_valid(holder) and change > 0:
				part.add_collision_exception_with(holder)
			elif is_instance_valid(holder):
				part.remove_collision_exception_with(holder)


## Returns the change in velocity that the spring makes in one step. [param give] is 1 for a free body.
func _spring(gap: Vector3, lag: Vector3, step: float, give := 1.0) -> Vector3:
	var rate := TAU * _grabber.spring_stiffness * step
	var drag := 2.0 * _grabber.spring_damping * rate
	# Solved for the end of the step, which is stable however stiff it is.
	return (gap / step * rate * rate + lag * (drag + rate * rate)) / (1.0 + give * (drag + rate * rate))


func _most(mass: float, step: float) -> float:
	return minf(_grabber.max_force / mass if _grabber.max_force else INF, STRENGTH) * step


func _pull(start: Transform3D, step: float) -> void:
	var now := Frames.state(body)
	var centre := Frames.centre(body)
	var pose := Frames.of(body)
	var from := start * _grip.inverse()
	var to := _last * _grip.inverse()
	var local := pose.inverse() * centre
	var lag := (to * local - from * local) / step - now.linear_velocity
	var change := _spring(from * local - centre, lag, step).limit_length(_most(Frames.mass_of(_carried), step))
	var turning := Frames.turn_between(from.basis, to.basis) / step - now.angular_velocity
	var spin := _spring(Frames.turn_between(pose.basis, from.basis), turning, step)
	var rigid := _world.assembly(body, null, true)
	for part in _carried:
		var turn := spin if part in rigid else Vector3.ZERO
		var velocity := change + turn.cross(Frames.centre(part) - centre)
		_world.push(part, velocity * part.mass, Frames.momentum_of_spin(part, turn))


func _tug(start: Vector3, step: float) -> void:
	var at := (Frames.of(body) * _grip).origin
	var arm := at - Frames.centre(body)
	var lag := (_last.origin - start) / step - Frames.velocity_at(body, at)
	# A grip far from the centre of mass gives way more easily than the body's mass would suggest.
	var easiest := Frames.state(body).inverse_inertia
	var give := 1.0 + body.mass * arm.length_squared() * easiest[easiest.max_axis_index()]
	var impulse := _spring(start - at, lag, step, minf(give, 4.0)).limit_length(_most(body.mass, step)) * body.mass
	_world.push(body, impulse, arm.cross(impulse))


func _follow(step: float) -> void:
	_held_for += step
	var eased := smoothstep(0.0, _ease_time, _held_for) if _ease_time > 0.0 else 1.0
	var pose := _last * _entry.interpolate_with(Transform3D.IDENTITY, eased) * _grip.inverse()
	body.global_transform = pose.scaled_local(body.global_basis.get_scale())
	_tracker.sample(step)
