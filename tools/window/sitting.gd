extends SceneTree
## Inside Godot: walks the sample's player up to the kart's side, sits down, and takes the manual's picture.


func _initialize() -> void:
	root.size = Vector2i(1280, 720)
	change_scene_to_file(ProjectSettings.get_setting("application/run/main_scene"))
	await _wait(10)
	var player: Node3D = current_scene.get_node("Player")
	var rider := player.get_node("Rider")
	player.look_at_from_position(Vector3(2.5, 0.05, -0.4), Vector3(0, 0.05, -0.4))
	_key(KEY_W, true)
	await _wait(25)
	_key(KEY_W, false)
	_key(KEY_E, true)
	await _wait(3)
	_key(KEY_E, false)
	await _wait(40)
	current_scene.get_node("Player/View").rotation = Vector3(-0.35, 2.3, 0)
	await _wait(3)
	await RenderingServer.frame_post_draw
	root.get_texture().get_image().save_png("res://../godot.png")
	print("WINDOW SCRIPT PASSED" if rider.seat else "The player didn't sit down.")
	quit()


func _key(key: Key, is_down: bool) -> void:
	var event := InputEventKey.new()
	event.physical_keycode = key
	event.pressed = is_down
	Input.parse_input_event(event)


func _wait(ticks: int) -> void:
	for tick in ticks:
		await physics_frame
