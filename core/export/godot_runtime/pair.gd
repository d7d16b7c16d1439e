extends RefCounted
## Two sockets that suit each other and are within reach. Of two neutrals, the older is the male.

const Frames := preload("frames.gd")
const Motor := preload("motor.gd")
const PARTNER: Dictionary[String, String] = {"male": "female", "female": "male", "neutral": "neutral"}
const ABOUT_FACE := Basis(Vector3.LEFT, Vector3.UP, Vector3.FORWARD)
# Attraction closes this fraction of the gap a second, and gathers speed at these m/s² and rad/s².
const CLOSING_RATE := 12.0
const ACCELERATION := 6.0
const ANGULAR_ACCELERATION := 80.0
## Its pull with no cap, in m/s². An endless one would drive a part through an obstacle.
const STRENGTH := 100.0

var male: HitchpointSocket3D
var female: HitchpointSocket3D
var distance := INF
var angle := INF
## The nearest distance and angle since it was first taken, for [signal HitchpointSocket3D.missed].
var closest := Vector2.INF
## Whether it is only falling away after a disconnect.
var is_leaving := false

var _motor: Motor


func _init(a: HitchpointSocket3D, b: HitchpointSocket3D) -> void:
	var a_leads := a.polarity == "male" or (a.polarity == "neutral" and a.age < b.age)
	male = a if a_leads else b
	female = b if a_leads else a


static func suit(a: HitchpointSocket3D, b: HitchpointSocket3D) -> bool:
	if b.polarity != PARTNER[a.polarity] or a.body == b.body:
		return false
	var reach := minf(a.search_distance, b.search_distance)
	return a.global_position.distance_to(b.global_position) <= reach + 1e-5


func attracts() -> bool:
	return male.attraction or female.attraction


func ignores_orientation() -> bool:
	return minf(male.rotation_tolerance, female.rotation_tolerance) >= 180.0


func is_in_place() -> bool:
	var near := distance <= minf(male.position_tolerance, female.position_tolerance) + 1e-4
	return near and angle <= minf(male.rotation_tolerance, female.rotation_tolerance) + 0.05


func measure() -> void:
	distance = male.global_position.distance_to(female.global_position)
	angle = rad_to_deg(Frames.turn_between(male.frame().basis, _mated()).length())


## Returns the rotation from the male's frame to that of the joint that they would make now.
func turn() -> Quaternion:
	var found := male.frame().basis.transposed() * facing().basis
	if ignores_orientation() and male.connection_type == "fixed":
		return found.get_rotation_quaternion()
	var keeps_twist := ignores_orientation() and male.connection_type in ["hinge", "slider"]
	return Quaternion(Vector3.BACK, Frames.twist(found) if keeps_twist else _nearest_turn(Frames.twist(found)))


## Draws the two together through the coming tick.
func attract(world: HitchpointWorld) -> void:
	var sides: Array[Array] = [world.assembly(female.body), world.assembly(male.body)]
	var masses := Vector2(Frames.mass_of(sides[0]), Frames.mass_of(sides[1]))
	# The lighter of the two does the moving, and its weight is what has to be lifted.
	var index := int(masses[0] == 0.0 or (masses[1] > 0.0 and masses[1] <= masses[0]))
	var mover := (male if index else female).body as RigidBody3D
	var mass := masses[index]
	var weight := Frames.state(mover).total_gravity * mass * (1.0 if index else -1.0)
	var here := female.global_position
	var there := male.global_position
	var inertia := 0.0
	for axis: Vector3 in [Vector3.RIGHT, Vector3.UP, Vector3.BACK]:
		inertia += Frames.inertia_about([mover], there if index else here, axis) * mass / mover.mass / 2.0
	var strength := maxf(masses[0], masses[1]) * STRENGTH
	var force := _cap(&"attraction_max_force", strength)
	var torque := _cap(&"attraction_max_torque", strength * maxf(sqrt(inertia / mass), 0.05))
	var rate := minf(CLOSING_RATE, 0.5 / world.step)

	var gap := here - there
	var now := Frames.velocity_at(male.body, there) - Frames.velocity_at(female.body, there)
	var braking := maxf(force - maxf(weight.dot(gap.normalized()), 0.0), 0.05 * force) / mass
	var velocity := _approach(gap, now, rate, braking, ACCELERATION * world.step)
	var need := (velocity - now) * mass / world.step - weight
	var frames: Array[Transform3D] = [Transform3D(Basis(), here), Transform3D(Basis(), there)]
	_motor = Motor.new([female.body, male.body], frames)
	for axis in 3:
		_motor.keep_speed(false, axis, velocity[axis], _shared_out(force, need)[axis])
	if ignores_orientation():
		return
	var turning := Frames.state(male.body).angular_velocity - Frames.state(female.body).angular_velocity
	var out := Frames.turn_between(male.frame().basis, _mated())
	var spin := _approach(out, turning, rate, torque / inertia, ANGULAR_ACCELERATION * world.step)
	var twist := (spin - turning) * inertia / world.step + (Frames.centre(mover) - there).cross(need)
	for axis in 3:
		_motor.keep_speed(true, axis, spin[axis], _shared_out(torque, twist)[axis])


func stop_attracting() -> void:
	_motor = null


## Returns the frame that the male has when mated, with no turn.
func facing() -> Transform3D:
	var frame := female.frame()
	return Transform3D(frame.basis * ABOUT_FACE, frame.origin) if male.polarity == "neutral" else frame


## Returns the mated basis that the male turns least to reach.
func _mated() -> Basis:
	var basis := facing().basis
	return basis * Basis(Vector3.BACK, _nearest_turn(Frames.twist(basis.transposed() * male.frame().basis)))


func _nearest_turn(twist: float) -> float:
	if male.symmetry == 0 or female.symmetry == 0:
		return twist
	var first := snappedf(twist, TAU / male.symmetry)
	var second := snappedf(twist, TAU / female.symmetry)
	return first if absf(first - twist) <= absf(second - twist) else second


func _cap(setting: StringName, otherwise: float) -> float:
	var caps := [male.get(setting), female.get(setting)].filter(func(cap: float) -> bool: return cap > 0.0)
	return caps.min() if caps else otherwise


## Returns a velocity toward the gap that it can still stop from, and little faster than it has now.
static func _approach(gap: Vector3, now: Vector3, rate: float, braking: float, gain: float) -> Vector3:
	var closing := maxf(now.dot(gap.normalized()), 0.0)
	return (gap * rate).limit_length(minf(sqrt(braking * gap.length()), closing + gain))


## Returns a cap for each axis. They follow the need, and add up to the limit.
static func _shared_out(limit: float, need: Vector3) -> Vector3:
	return (need.normalized().abs() + Vector3.ONE * 0.05).normalized() * limit
