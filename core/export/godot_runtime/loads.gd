extends RefCounted
## Works out joints' loads, which Godot doesn't tell, from how the momentum of what they hold changes.

const Frames := preload("frames.gd")
## A load is the mean over this many seconds.
const WINDOW := 1.0 / 30.0
const CONTACTS := 32


## A force, and its torque about some point.
class Wrench:
	var force := Vector3.ZERO
	var torque := Vector3.ZERO

	func add(more: Vector3, arm: Vector3, couple := Vector3.ZERO) -> void:
		force += more
		torque += arm.cross(more) + couple


## A body as it was before a step, and what the game has given it since.
class Sample:
	var centre: Vector3
	var velocity: Vector3
	var spin: Vector3
	var push := Wrench.new()

	func _init(body: RigidBody3D) -> void:
		centre = Frames.centre(body)
		velocity = Frames.state(body).linear_velocity
		spin = Frames.state(body).angular_velocity


## What is known of one joint.
class Gauge:
	## The bodies at each of its ends that nothing else holds up, or that are least held.
	var sides: Array[Array] = []
	## The joints that share its load, itself included. Their shares are taken to be equal.
	var sharing := 1
	var centre := Vector3.INF
	var recent: Array[Wrench] = []


var _gauges: Dictionary[HitchpointJoint, Gauge] = {}
var _revision := -1
var _before: Dictionary[int, Sample] = {}
var _watched: Dictionary[int, bool] = {}


func note_push(body: RigidBody3D, impulse: Vector3, angular_impulse: Vector3) -> void:
	var sample: Sample = _before.get(body.get_instance_id())
	if sample:
		sample.push.add(impulse, Vector3.ZERO, angular_impulse)


## Updates the loads for the last step. Returns the joint that is furthest past a limit, if any is.
func measure(world: HitchpointWorld) -> HitchpointJoint:
	var gauges: Dictionary[HitchpointJoint, Gauge] = {}
	var worst: HitchpointJoint
	var most := 1.0
	for joint in world.joints:
		var male := joint.male
		if not (male.max_force or male.max_torque or male.measures_load):
			continue
		var gauge: Gauge = _gauges.get(joint)
		if gauge == null or _revision != world.revision:
			gauge = _find_sides(world, joint, gauge if gauge else Gauge.new())
		gauges[joint] = gauge
		_read(world, joint, gauge)
		for use: float in [_use(joint.force, male.max_force), _use(joint.torque, male.max_torque)]:
			if use > most:
				most = use
				worst = joint
	_gauges = gauges
	_revision = world.revision
	return worst


## Notes how things stand before the coming step.
func remember(world: HitchpointWorld) -> void:
	if _revision != world.revision:
		for joint in world.joints:
			if joint not in _gauges and (joint.male.max_force or joint.male.max_torque):
				_gauges[joint] = _find_sides(world, joint, Gauge.new())
	for joint in _gauges:
		if joint.male and joint.male.joint == joint:
			_gauges[joint].centre = joint.centre()
	_before.clear()
	for id in _watched:
		var body := instance_from_id(id) as RigidBody3D
		if body and body.is_inside_tree():
			_before[id] = Sample.new(body)
	_watched.clear()


static func _use(load: float, limit: float) -> float:
	return load / limit if limit else 0.0


func _find_sides(world: HitchpointWorld, joint: HitchpointJoint, gauge: Gauge) -> Gauge:
	gauge.sides.clear()
	var fewest := 1 << 30
	for body in joint.bodies:
		var side := world.assembly(body, joint)
		var other := joint.other_than(body)
		if side.is_empty() or (other is RigidBody3D and other in side):  # The sum says nothing of a ring.
			continue
		var anchors := world.anchors(side, joint)
		if anchors < fewest:
			gauge.sides.clear()
			fewest = anchors
		if anchors == fewest:
			gauge.sides.append(side)
			side.map(_watch)
	gauge.sharing = fewest + 1
	return gauge


func _watch(body: RigidBody3D) -> void:
	_watched[body.get_instance_id()] = true
	if PhysicsServer3D.body_get_max_contacts_reported(body.get_rid()) < CONTACTS:
		PhysicsServer3D.body_set_max_contacts_reported(body.get_rid(), CONTACTS)


func _read(world: HitchpointWorld, joint: HitchpointJoint, gauge: Gauge) -> void:
	# Reported contacts are estimates, so the end with fewer gives the truer answer.
	var side: Array[RigidBody3D] = []
	var fewest := 1 << 30
	for each in gauge.sides:
		var contacts := 0
		for body: RigidBody3D in each:
			_watch(body)
			contacts += Frames.state(body).get_contact_count()
		if contacts < fewest:
			fewest = contacts
			side = each
	if side.is_empty() or not gauge.centre.is_finite() or side[0].sleeping:
		return
	var wrench := Wrench.new() if world.tick <= joint.spared_until else _sum(world, side, gauge.centre)
	if side[0] != joint.bodies[1]:
		wrench.force *= -1.0
		wrench.torque *= -1.0
	var ticks := maxi(roundi(WINDOW / world.step), 1)
	gauge.recent.push_front(wrench)
	gauge.recent.resize(mini(gauge.recent.size(), ticks))
	var total := Wrench.new()
	for each in gauge.recent:
		total.add(each.force, Vector3.ZERO, each.torque)
	joint.force = total.force.length() / ticks / gauge.sharing
	joint.torque = total.torque.length() / ticks if gauge.sharing == 1 else 0.0


## Returns what the joints must have given some bodies in the last step, about a point.
func _sum(world: HitchpointWorld, side: Array[RigidBody3D], about: Vector3) -> Wrench:
	var wrench := Wrench.new()
	var bodies: Array[RigidBody3D] = side.duplicate()
	var next := 0
	while next < bodies.size():
		var now := Frames.state(bodies[next])
		_add_change(wrench, bodies[next], about, world.step)
		for index in now.get_contact_count():
			var other := now.get_contact_collider_object(index)
			if other is RigidBody3D and other in bodies:
				continue
			if _is_cargo(world, other):
				if other.get_instance_id() not in _before:
					# A contact is reported with the velocity from before it, gravity's share included.
					var sample := Sample.new(other)
					sample.velocity = now.get_contact_collider_velocity_at_position(index)
					sample.velocity -= Frames.state(other).total_gravity * world.step
					_before[other.get_instance_id()] = sample
				bodies.append(other)
			else:
				var at := now.get_contact_local_position(index)
				wrench.add(-now.get_contact_impulse(index) / world.step, at - about)
		next += 1
	return wrench


## Returns whether something that touches is loose, with nothing else to lean on.
func _is_cargo(world: HitchpointWorld, other: Object) -> bool:
	if not Frames.is_dynamic(other) or world.joints_on(other):
		return false
	_watch(other)
	var now := Frames.state(other)
	for index in now.get_contact_count():
		if not Frames.is_dynamic(now.get_contact_collider_object(index)):
			return false
	return true


func _add_change(wrench: Wrench, body: RigidBody3D, about: Vector3, step: float) -> void:
	var before: Sample = _before.get(body.get_instance_id())
	if before == null:
		return
	var now := Frames.state(body)
	var coasting := before.velocity * maxf(1.0 - now.total_linear_damp * step, 0.0)
	var spinning := before.spin * maxf(1.0 - now.total_angular_damp * step, 0.0)
	var force := ((now.linear_velocity - coasting) / step - now.total_gravity) * body.mass
	var torque := Frames.momentum_of_spin(body, now.angular_velocity - spinning) / step
	force -= now.get_constant_force() + before.push.force / step
	torque -= now.get_constant_torque() + before.push.torque / step
	wrench.add(force, before.centre - about, torque)
