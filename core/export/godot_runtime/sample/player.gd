extends CharacterBody3D
## A player to try a model with. Sitting and grabbing need no code here: the Rider and the Grabber do them.

const KEYS: Dictionary[StringName, Array] = {
	&"hitchpoint_forward": [KEY_W, KEY_UP],
	&"hitchpoint_back": [KEY_S, KEY_DOWN],
	&"hitchpoint_left": [KEY_A, KEY_LEFT],
	&"hitchpoint_right": [KEY_D, KEY_RIGHT],
	&"hitchpoint_jump": [KEY_SPACE],
	&"hitchpoint_sit": [KEY_E],
	&"hitchpoint_grab": [KEY_F],
	&"hitchpoint_throw": [KEY_G],
}

@export var speed := 3.0
@export var jump_speed := 4.5
@export var step_height := 0.3
@export var mass := 70.0

@onready var _rider: HitchpointRider3D = $Rider
@onready var _view: Node3D = $View
@onready var _grabber: HitchpointGrabber3D = $View/Eyes/Grabber


func _enter_tree() -> void:
	for action in KEYS:
		if not InputMap.has_action(action):
			InputMap.add_action(action)
			for key: Key in KEYS[action]:
				var event := InputEventKey.new()
				event.physical_keycode = key
				InputMap.action_add_event(action, event)


func _ready() -> void:
	($View/Arm as SpringArm3D).add_excluded_object(get_rid())
	_rider.sat.connect(func(_seat: HitchpointSeat3D) -> void: _show_sitting(true))
	_rider.left.connect(func(_seat: HitchpointSeat3D, _velocity: Vector3) -> void: _show_sitting(false))


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event.is_action_pressed(&"ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	elif event is InputEventMouseMotion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		var turn := -(event as InputEventMouseMotion).relative * 0.004
		(_view if _rider.seat else self).rotation.y += turn.x
		_view.rotation.x = clampf(_view.rotation.x + turn.y, -1.4, 1.2)


func _process(_delta: float) -> void:
	var lines := PackedStringArray(["WASD: walk    Space: jump    Click, then move the mouse: look"])
	lines.append("F: drop    G: throw" if _grabber.held else "F: grab what is under the cross")
	if _rider.seat:
		lines.append("E: get up")
	elif is_instance_valid(_rider.inviting):
		lines.append("E: sit on %s" % _rider.inviting.name)
	($Help as Label).text = "\n".join(lines)
	var camera := $View/Arm/Camera as Camera3D
	($Cross as Label).position = camera.unproject_position(_grabber.aim() * Vector3(1.5, 0, 0)) - Vector2(5, 12)


func _physics_process(delta: float) -> void:
	var input := Input.get_vector(&"hitchpoint_left", &"hitchpoint_right", &"hitchpoint_forward", &"hitchpoint_back")
	var wanted := basis * Vector3(input.x, 0.0, input.y) * speed
	if is_on_floor():
		velocity = wanted + Vector3.UP * (jump_speed if Input.is_action_just_pressed(&"hitchpoint_jump") else 0.0)
		_step_up(wanted * delta)
	else:  # It keeps the speed that a ride threw it off with.
		velocity += (get_gravity() + wanted) * delta
	move_and_slide()
	for index in get_slide_collision_count():
		var hit := get_slide_collision(index)
		var other := hit.get_collider() as RigidBody3D
		if other and hit.get_normal().y < 0.5:
			var closing := (wanted - other.linear_velocity).dot(-hit.get_normal())
			var impulse := -hit.get_normal() * maxf(closing, 0.0) * minf(other.mass, mass) * 0.1
			HitchpointWorld.of(self).push(other, impulse, (hit.get_position() - other.global_position).cross(impulse))


func _step_up(motion: Vector3) -> void:
	var raised := global_transform.translated(Vector3.UP * step_height)
	var ahead := motion.normalized() * 0.15
	var hit := KinematicCollision3D.new()
	if test_move(global_transform, motion, hit) and hit.get_angle() > floor_max_angle and not test_move(raised, ahead):
		if test_move(raised.translated(ahead), Vector3.DOWN * step_height, hit):
			global_position.y += step_height + hit.get_travel().y
			global_position += ahead


## A capsule can't bend its knees, so only its upper half is drawn.
func _show_sitting(is_sitting: bool) -> void:
	var body := $Body as MeshInstance3D
	body.scale.y = 0.52 if is_sitting else 1.0
	body.position.y = 1.8 - 0.9 * body.scale.y
	_view.rotation.y = 0.0
