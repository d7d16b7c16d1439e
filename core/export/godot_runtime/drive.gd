extends RefCounted
## The motor, spring and friction of a hinge or a slider. Amounts are in radians and N·m, or m and N.

const Frames := preload("frames.gd")
const Motor := preload("motor.gd")
## How fast (1/s) a position motor closes the last of its gap.
const APPROACH := 10.0
## The engine's spring is true within this angle of where it pulls to.
const SPRING_RANGE := 0.3
const NEGLIGIBLE := 5e-5

var _motor: Motor
var _brake: Motor
var _spring: Motor
var _sprung := Vector3.INF
var _revision := -1
## The inertia of the two bodies with what is fixed to them, and with all that is joined to them.
var _own_inertia := 0.0
var _whole_inertia := 0.0
var _carried: Array[RigidBody3D] = []


## Sets it all for the coming tick, which the joint starts [param at].
func advance(world: HitchpointWorld, joint: HitchpointJoint, at: float) -> void:
	var male := joint.male
	var turning := joint.type == "hinge"
	var unit := PI / 180.0 if turning else 1.0
	if _revision != world.revision:
		_revision = world.revision
		_own_inertia = _inertia(world, joint, true)
		_whole_inertia = _inertia(world, joint, false)
	if male.motor != "off" or _motor:
		_motor = _motor if _motor else _new_motor(joint)
		var effort := male.motor_max if male.motor_max else INF
		var speed := _speed(world, joint, at, male.motor_target * unit, effort)
		_motor.keep_speed(turning, 0, speed, 0.0 if male.motor == "off" else effort)
	if male.joint_friction or _brake:
		_brake = _brake if _brake else _new_motor(joint)
		_brake.keep_speed(turning, 0, 0.0, male.joint_friction)
	if not male.spring_frequency:
		_spring = null
		_sprung = Vector3.INF
		return
	_spring = _spring if _spring else _new_motor(joint)
	var rate := TAU * male.spring_frequency
	var rest := male.spring_rest * unit
	var law := Vector3(rest, _own_inertia * rate * rate, 2.0 * male.spring_damping * rate * _own_inertia)
	if turning and absf(rest - at) > SPRING_RANGE:
		# A stiffer spring to a nearer rest pulls just as hard.
		law.x = at + signf(rest - at) * SPRING_RANGE
		law.y *= absf(rest - at) / SPRING_RANGE
	if not law.is_equal_approx(_sprung):
		_sprung = law
		_spring.pull_to(turning, wrapf(law.x, -PI, PI) if turning else law.x, law.y, law.z)


static func _new_motor(joint: HitchpointJoint) -> Motor:
	return Motor.new(joint.bodies, [joint.frame(0) * joint.X_ALONG_Z, joint.frame(1) * joint.X_ALONG_Z])


func _inertia(world: HitchpointWorld, joint: HitchpointJoint, only_fixed: bool) -> float:
	var frame := joint.frame(1)
	var ease_of_free := 0.0
	var ease_of_anchored := 0.0
	_carried = []
	for body in joint.bodies:
		var parts := world.assembly(body, joint, only_fixed)
		if parts.is_empty():
			continue
		var inertia := Frames.mass_of(parts)
		if joint.type == "hinge":
			inertia = Frames.inertia_about(parts, frame.origin, frame.basis.z)
		if world.anchors(parts, joint, only_fixed):
			ease_of_anchored += 1.0 / inertia
		else:
			_carried.assign([] if ease_of_free else parts)  # Two free sides fall together.
			ease_of_free += 1.0 / inertia
	return 1.0 / maxf(ease_of_free if ease_of_free else ease_of_anchored, 1e-12)


## Returns the speed to ask for. It stops at a limit, which it would otherwise fight.
func _speed(world: HitchpointWorld, joint: HitchpointJoint, at: float, target: float, effort: float) -> float:
	var limits := joint.limits()
	var speed := target if joint.male.motor == "velocity" else 0.0
	if joint.male.motor == "position":
		var gap := clampf(target, limits.x, limits.y) - at
		var gain := minf(APPROACH, 0.5 / world.step)
		speed = gain * gap if absf(gap) > NEGLIGIBLE else 0.0
		if speed and is_finite(effort):
			# The fastest from which it can still stop, even if the load's weight is against that.
			var braking := 0.8 * maxf(effort - _weight(joint, gap), 0.1 * effort) / _whole_inertia
			speed = signf(gap) * (sqrt(2.0 * braking * absf(gap) + (braking / gain) ** 2) - braking / gain)
	var room := limits.y - at if speed > 0.0 else at - limits.x
	return signf(speed) * minf(absf(speed), room / world.step) if room > NEGLIGIBLE else 0.0


## Returns the hardest that gravity can pull what it moves, one way.
func _weight(joint: HitchpointJoint, way: float) -> float:
	var frame := joint.frame(1)
	var axis := frame.basis.z
	var force := Vector3.ZERO
	var moment := Vector3.ZERO
	for body in _carried:
		force += Frames.state(body).total_gravity * body.mass
		moment += (Frames.centre(body) - frame.origin) * body.mass / Frames.mass_of(_carried)
	if joint.type == "hinge":
		return force.cross(axis).length() * moment.cross(axis).length()
	return force.dot(axis) * signf(way) * (1.0 if joint.bodies[1] in _carried else -1.0)
