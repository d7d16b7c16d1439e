extends SceneTree
## Uses the runtime as a game would, and prints what it sees, for test_godot.py to judge.

var seen := {}


func _initialize() -> void:
	await process_frame
	for check: Callable in [arrivals, play, riders, scaled, worn, moved_in_the_tree, bootstraps, removal]:
		await check.call()
		for child in root.get_children():
			child.free()
	print("SEEN", JSON.stringify(seen))
	quit()


func ticks(count: int) -> void:
	for each in count:
		await physics_frame


func tap(action: StringName) -> void:
	Input.action_press(action)
	await ticks(2)
	Input.action_release(action)
	await ticks(2)


func spawn(path: String, at := Transform3D.IDENTITY) -> Node3D:
	var model: Node3D = load(path).instantiate()
	model.transform = at
	root.add_child(model)
	return model


## In Blender's axes.
func row(v: Vector3) -> Array:
	return [v.x, -v.z, v.y]


func arrivals() -> void:
	var model := spawn("res://props/furnished.glb")
	var car: RigidBody3D = model.find_child("Car")
	seen["car"] = {
		"mass": car.mass, "centre": row(car.center_of_mass), "scale": row(car.global_basis.get_scale()),
		"friction": car.physics_material_override.friction, "bounce": car.physics_material_override.bounce,
		"damping": [car.linear_damp, car.angular_damp], "gravity": car.gravity_scale,
		"layers": [car.collision_layer, car.collision_mask],
	}
	for name in ["Driver", "Plug", "Handle"]:
		var point := model.find_child(name)
		var values := {"class": point.get_script().get_global_name(), "at": row(point.global_position)}
		for property in point.get_script().get_base_script().get_script_property_list():
			var value = point.get(property["name"])
			if value is Node3D:
				value = row(value.global_position)
			values[property["name"]] = row(value) if value is Vector3 else value
		seen[name] = values
	seen["pin"] = row(model.find_child("Driver").pin("left_hand").global_position)
	seen["hinted"] = model.find_child("Spare-wheel").get_class()


func play() -> void:
	var scene := spawn(ProjectSettings.get_setting("application/run/main_scene"))
	var player: CharacterBody3D = scene.get_node("Player")
	var rider: HitchpointRider3D = player.get_node("Rider")
	var seat: HitchpointSeat3D = scene.find_child("Seat")
	await ticks(10)
	await tap(&"hitchpoint_sit")
	seen["sat from afar"] = rider.seat != null
	Input.action_press(&"hitchpoint_forward")
	await ticks(30)
	Input.action_release(&"hitchpoint_forward")
	await tap(&"hitchpoint_sit")
	seen["hips from seat"] = seat.distance_to(rider)
	seen["faces as the seat"] = (-player.global_basis.z).dot(seat.global_basis.z)
	await tap(&"hitchpoint_sit")
	await ticks(40)
	seen["got up"] = [rider.seat == null, player.is_on_floor(), row(player.global_position)]
	var crate: RigidBody3D = scene.find_child("Crate")
	var grabber: HitchpointGrabber3D = player.find_child("Grabber")
	crate.global_position = grabber.aim() * Vector3(1.5, 0, 0)
	await ticks(1)
	await tap(&"hitchpoint_grab")
	await ticks(40)
	seen["held"] = [grabber.held == crate, crate.global_position.distance_to(grabber.hold_point().origin)]
	await tap(&"hitchpoint_throw")
	seen["thrown"] = [grabber.held == null, crate.linear_velocity.dot(grabber.aim().basis.x), crate.gravity_scale]


func riders() -> void:
	var seat: HitchpointSeat3D = spawn("res://turntable.glb").find_child("Seat")
	seen["left with"] = {}
	for who: Node3D in [Node3D.new(), CharacterBody3D.new(), RigidBody3D.new()]:
		if who is PhysicsBody3D:
			who.add_child(CollisionShape3D.new())
			who.get_child(0).shape = CapsuleShape3D.new()
		who.position = Vector3(20, 1, 0)
		root.add_child(who)
		seat.enter(who)
		await ticks(6)
		var speed := seat.release().length()
		var own = who.get("velocity" if who is CharacterBody3D else "linear_velocity")
		seen["left with"][who.get_class()] = [speed, own.length() if own else null, who.get("collision_layer")]
		who.free()
	var guest := Node3D.new()
	var rider := HitchpointRider3D.new()
	guest.add_child(rider)
	root.add_child(guest)
	seat = spawn("res://room.glb").find_child("Seat")
	seat.allowed_tags = ["crew"]
	seat.auto_enter = true
	guest.global_transform = seat.global_transform * Transform3D(Basis(Vector3.UP, PI), Vector3(0, -0.5, 1))
	await ticks(3)
	seen["untagged"] = [rider.seat == null, seat.enter(guest), seat.refusal]
	rider.tags = ["crew"]
	await ticks(3)
	seen["entered unaided"] = rider.seat == seat
	seat.release()
	await ticks(3)
	seen["stays out"] = rider.seat == null
	for mode in ["global", "relative"]:
		seat.restore_mode = mode
		guest.position = Vector3(9, 0, 0)
		seat.enter(guest)
		seat.get_parent().position.y += 1
		await ticks(2)
		seat.release()
		seen[mode] = row(guest.position)


func scaled() -> void:
	var at := Transform3D(Basis(Vector3.UP, 1).scaled(Vector3.ONE * 2), Vector3(30, 0, 0))
	var door := spawn("res://door.glb", at)
	var male: HitchpointSocket3D = door.find_child("Male")
	HitchpointWorld.of(male).push(male.body, at.basis.orthonormalized() * Vector3(0, 0, -80))
	await ticks(90)
	seen["scaled door"] = [male.global_position.distance_to(male.partner.global_position), male.joint.travel]


func worn() -> void:
	var model := spawn("res://worn.glb")
	var plug: HitchpointSocket3D = model.find_child("Plug")
	await ticks(5)
	var start := plug.global_position
	var skeleton: Skeleton3D = model.find_child("Skeleton3D")
	for each in 20:
		skeleton.set_bone_pose_position(0, skeleton.get_bone_pose_position(0) + Vector3(0.05, 0, 0))
		await ticks(1)
	await ticks(20)
	seen["worn"] = [plug.joint != null, row(plug.global_position - start)]


func moved_in_the_tree() -> void:
	var door := spawn("res://door.glb")
	var male: HitchpointSocket3D = door.find_child("Male")
	HitchpointWorld.of(male).push(male.body, Vector3(0, 0, -15))
	await ticks(150)
	var room := Node3D.new()
	root.add_child(room)
	var copy := door.duplicate() as Node3D
	copy.position.x = 9
	root.add_child(copy)
	seen["reparented"] = [male.joint.travel]
	for node: Node in [door, male.body]:
		node.reparent(room)
		await ticks(20)
		seen["reparented"].append(male.joint.travel if male.joint else null)
	var copied: HitchpointJoint = copy.find_child("Male", true, false).joint
	seen["reparented"].append(copied.travel if copied else null)


func bootstraps() -> void:
	var room := spawn("res://room.glb")
	var crate: RigidBody3D = room.find_child("Crate")
	var seat := HitchpointSeat3D.new()
	crate.add_child(seat)
	var someone := Node3D.new()
	var hand := HitchpointGrabber3D.new()
	someone.add_child(hand)
	someone.position = crate.position + Vector3.LEFT
	root.add_child(someone)
	seen["lifts itself"] = [hand.grab(crate) != null]
	seat.enter(someone)
	await ticks(3)
	seen["lifts itself"] += [hand.held != null, hand.grab(crate) != null]
	seat.release()
	var bench: HitchpointSeat3D = room.find_child("Seat")
	someone.global_transform = bench.global_transform * Transform3D(Basis(Vector3.UP, PI), Vector3(0, -0.45, 1.2))
	var rider := HitchpointRider3D.of(someone)
	seen["invited"] = [bench.invites(rider)]
	room.hide()
	seen["invited"].append(bench.invites(rider))
	room.show()
	var wall := StaticBody3D.new()
	wall.add_child(CollisionShape3D.new())
	wall.get_child(0).shape = BoxShape3D.new()
	wall.get_child(0).shape.size = Vector3(3, 5, 0.1)
	wall.transform = bench.global_transform.translated_local(Vector3.BACK * 0.6)
	root.add_child(wall)
	await ticks(2)
	seen["invited"].append(bench.invites(rider))
	seen["meshes"] = room.find_children("*", "MeshInstance3D").size()


func removal() -> void:
	var doors := [spawn("res://door.glb"), spawn("res://door.glb")]
	doors[1].position.x = 5
	var hand := HitchpointGrabber3D.new()
	root.add_child(hand)
	await ticks(3)
	var world := HitchpointWorld.of(hand)
	var male: HitchpointSocket3D = doors[0].find_child("Male")
	seen["snapped"] = row(male.mated_transform(doors[0], doors[1].find_child("Male Hole")).origin)
	seen["joints"] = [world.joints.size()]
	hand.grab_any_object_with_size = 3
	seen["took the door"] = hand.grab(doors[0].find_child("Door")) != null
	doors[0].find_child("Door").queue_free()
	doors[1].find_child("Post").queue_free()
	await ticks(30)
	seen["joints"].append(world.joints.size())
	seen["after removal"] = [hand.held == null, doors[1].find_child("Door").position.y]
