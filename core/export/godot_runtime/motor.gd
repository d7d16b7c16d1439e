extends RefCounted
## A joint that holds nothing, and only drives: so the solver knows of all else that is attached.

const Frames := preload("frames.gd")
const UNLIMITED := 1e30

var _rid := PhysicsServer3D.joint_create()
var _bodies: Array[PhysicsBody3D]
var _speeds: Dictionary[int, Vector2] = {}


## The two frames are in the world, and go along with their bodies from now on.
func _init(bodies: Array[PhysicsBody3D], frames: Array[Transform3D]) -> void:
	_bodies = bodies
	PhysicsServer3D.joint_make_generic_6dof(
		_rid, bodies[0].get_rid(), on(bodies[0], frames[0]), bodies[1].get_rid(), on(bodies[1], frames[1])
	)
	for axis in 3:
		_switch(axis, PhysicsServer3D.G6DOF_JOINT_FLAG_ENABLE_LINEAR_LIMIT, false)
		_switch(axis, PhysicsServer3D.G6DOF_JOINT_FLAG_ENABLE_ANGULAR_LIMIT, false)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		PhysicsServer3D.free_rid(_rid)


## Returns a frame in the world as the server wants it on a body, whose scale it multiplies the origin by.
static func on(body: PhysicsBody3D, frame: Transform3D) -> Transform3D:
	return Transform3D(Frames.of(body).basis.transposed() * frame.basis, body.to_local(frame.origin))


## Has the second body keep a speed from the first, about or along an axis, with up to some effort.
func keep_speed(turning: bool, axis: int, speed: float, effort: float) -> void:
	var wanted := Vector2(speed, minf(effort, UNLIMITED))
	var key := axis + 3 * int(turning)
	if speed != 0.0:
		_wake()  # Or a slow one would fall asleep.
	if _speeds.get(key) == wanted:
		return
	_speeds[key] = wanted
	if turning:  # Godot's angles are clockwise.
		_switch(axis, PhysicsServer3D.G6DOF_JOINT_FLAG_ENABLE_MOTOR, effort > 0.0)
		_put(axis, PhysicsServer3D.G6DOF_JOINT_ANGULAR_MOTOR_TARGET_VELOCITY, -speed)
		_put(axis, PhysicsServer3D.G6DOF_JOINT_ANGULAR_MOTOR_FORCE_LIMIT, wanted.y)
	else:
		_switch(axis, PhysicsServer3D.G6DOF_JOINT_FLAG_ENABLE_LINEAR_MOTOR, effort > 0.0)
		_put(axis, PhysicsServer3D.G6DOF_JOINT_LINEAR_MOTOR_TARGET_VELOCITY, speed)
		_put(axis, PhysicsServer3D.G6DOF_JOINT_LINEAR_MOTOR_FORCE_LIMIT, wanted.y)


## Puts a spring about or along X.
func pull_to(turning: bool, rest: float, stiffness: float, damping: float) -> void:
	if turning:
		_switch(0, PhysicsServer3D.G6DOF_JOINT_FLAG_ENABLE_ANGULAR_SPRING, true)
		_put(0, PhysicsServer3D.G6DOF_JOINT_ANGULAR_SPRING_EQUILIBRIUM_POINT, -rest)
		_put(0, PhysicsServer3D.G6DOF_JOINT_ANGULAR_SPRING_STIFFNESS, stiffness)
		_put(0, PhysicsServer3D.G6DOF_JOINT_ANGULAR_SPRING_DAMPING, damping)
	else:
		_switch(0, PhysicsServer3D.G6DOF_JOINT_FLAG_ENABLE_LINEAR_SPRING, true)
		_put(0, PhysicsServer3D.G6DOF_JOINT_LINEAR_SPRING_EQUILIBRIUM_POINT, rest)
		_put(0, PhysicsServer3D.G6DOF_JOINT_LINEAR_SPRING_STIFFNESS, stiffness)
		_put(0, PhysicsServer3D.G6DOF_JOINT_LINEAR_SPRING_DAMPING, damping)


func _wake() -> void:
	for body in _bodies:
		if Frames.is_dynamic(body):
			# Waking one that is awake restarts its count toward sleep too.
			Frames.state(body).sleeping = false


func _switch(axis: int, flag: PhysicsServer3D.G6DOFJointAxisFlag, value: bool) -> void:
	PhysicsServer3D.generic_6dof_joint_set_flag(_rid, axis, flag, value)


func _put(axis: int, parameter: PhysicsServer3D.G6DOFJointAxisParam, value: float) -> void:
	PhysicsServer3D.generic_6dof_joint_set_param(_rid, axis, parameter, value)
