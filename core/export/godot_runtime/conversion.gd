@tool
extends RefCounted
## Turns the extras of an imported glTF scene into working bodies, points and animation.

const Frames := preload("frames.gd")
const Tracks := preload("tracks.gd")
const DONE := &"hitchpoint_converted"
const SCRIPTS: Dictionary[String, String] = {
	"seat": "seat.gd",
	"socket": "socket.gd",
	"grab_point": "grab_point.gd",
	"grabber": "grabber.gd",
}
const PLACES: Dictionary[String, String] = {
	"position_reference": "Position",
	"rotation_reference": "Rotation",
	"restore_reference": "Exit",
	"entry": "Entry",
	"attach_to": "Hold Point",
}

var _root: Node3D
var _bodies: Dictionary[String, Node3D] = {}


func convert(scene: Node) -> void:
	_root = scene as Node3D
	if _root == null or _root.has_meta(DONE):
		return
	var ours: Array[Node3D] = []
	for node: Node in [scene] + scene.find_children("*", "Node3D"):
		if _data(node).get("version") == 1:
			ours.append(node)
		elif not _data(node).is_empty():
			push_warning("Hitchpoint: %s is from a newer version. Export it to this project." % node.name)
	if ours.is_empty():
		return
	_root.set_meta(DONE, true)
	var tracks := Tracks.new(_root)
	for node in ours:
		var data := _data(node)
		if data["kind"] in ["body", "character"]:
			_bodies[data.get("name", node.name)] = node
		if data["kind"] == "body" and node is PhysicsBody3D:
			_set_up_body(node, data, tracks)
	for node in ours:
		var data := _data(node)
		if data["kind"] in SCRIPTS:
			_set_up_point(node, data)
		elif data["kind"] == "character":
			_add_rider(node, data)
		elif data["kind"] == "joint":
			node.free()
	tracks.mend()


static func _data(node: Node) -> Dictionary:
	var extras: Variant = node.get_meta("extras", {})
	var data: Variant = extras.get("hitchpoint") if extras is Dictionary else null
	return data if data is Dictionary else {}


func _placed(node: Node) -> Transform3D:
	return Frames.under(_root, node)


func _set_up_body(body: PhysicsBody3D, data: Dictionary, tracks: Tracks) -> void:
	var layers := _bits(data["layers"])
	body.collision_layer = layers
	body.collision_mask = layers
	var material := PhysicsMaterial.new()
	material.friction = data["friction"]
	material.bounce = data["restitution"]
	body.set(&"physics_material_override", material)
	if body is AnimatableBody3D:
		# Otherwise it stays behind when a parent moves.
		(body as AnimatableBody3D).sync_to_physics = false
	var before := _placed(body)
	if body is RigidBody3D and body != _root and _is_carried(body, tracks):
		_move_to_root(body)
		body.transform = before
	_take_off_scale(body)
	if body is RigidBody3D:
		var rigid := body as RigidBody3D
		rigid.center_of_mass = _placed(body).affine_inverse() * (before * rigid.center_of_mass)
		if data["center_of_mass"] == null:
			rigid.center_of_mass_mode = RigidBody3D.CENTER_OF_MASS_MODE_AUTO
		rigid.gravity_scale = data["gravity_factor"]
		rigid.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
		rigid.angular_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
		rigid.linear_damp = data["linear_damping"]
		rigid.angular_damp = data["angular_damping"]
		rigid.continuous_cd = true


static func _bits(layers: Array) -> int:
	var bits := 0
	for layer: float in layers:
		bits |= 1 << int(layer)
	return bits


## A rigid body is dragged along by a parent that moves, and bent by one that is scaled.
func _is_carried(body: Node3D, tracks: Tracks) -> bool:
	if not _placed(body.get_parent()).basis.get_scale().is_equal_approx(Vector3.ONE):
		return true
	var above := body.get_parent()
	while above != _root:
		if above is RigidBody3D or above is AnimatableBody3D or above is BoneAttachment3D:
			return true
		if tracks.move(above):
			return true
		above = above.get_parent()
	return false


func _move_to_root(node: Node) -> void:
	var owned: Array[Node] = node.find_children("*")
	owned.append(node)
	for each in owned:
		each.owner = null
	node.get_parent().remove_child(node)
	_root.add_child(node, true)
	for each in owned:
		each.owner = _root


func _take_off_scale(body: Node3D) -> void:
	var before := _placed(body)
	var rigid := Frames.rigid(before)
	if before.basis.is_equal_approx(rigid.basis):
		return
	body.transform = _placed(body.get_parent()).affine_inverse() * rigid
	for child in body.get_children():
		if child is Node3D:
			(child as Node3D).transform = rigid.inverse() * before * (child as Node3D).transform


func _set_up_point(found: Node3D, data: Dictionary) -> void:
	var node := found
	var is_bare := found.get_class() == "Node3D"
	if not is_bare:  # A camera, a mesh or a bone attachment keeps its type.
		node = _add(Node3D.new(), found, data["kind"].capitalize(), _placed(found))
	node.set_script(_script(SCRIPTS[data["kind"]]))
	var wanted := String(data.get("name", node.name)).get_file().validate_node_name()
	if is_bare and wanted and not node.get_parent().has_node(wanted):
		node.name = wanted  # Godot numbers the names that repeat anywhere in a file.
	for property: Dictionary in node.get_script().get_script_property_list():
		var key: String = property["name"]
		var value: Variant = data.get(key)
		if value == null:
			continue
		if key in PLACES:
			node.set(key, _add_place(node, value, PLACES[key], key == "attach_to"))
		elif key == "parent_space":
			node.set(key, _body_named(value, node))
		elif key == "layers":
			node.set(key, _bits(value))
		else:
			node.set(key, _vector(value) if property["type"] == TYPE_VECTOR3 else type_convert(value, property["type"]))
	var pins: Array[Node3D] = []
	for chain: Dictionary in data.get("filters", []):
		for filter: Dictionary in chain["filters"]:
			if filter["type"] == "pin":
				pins.append(_add_place(node, filter["place"], chain["node"].capitalize(), false))
				pins[-1].set_meta(&"node", chain["node"])
	if pins:
		node.set(&"pins", pins)


func _script(file: String) -> Script:
	return load((get_script() as Script).resource_path.get_base_dir().path_join(file))


func _body_named(name: String, point: Node) -> Node3D:
	if name not in _bodies:
		push_warning('Hitchpoint: %s refers to "%s", which is not in this model.' % [point.name, name])
	return _bodies.get(name)


## A place is measured from the body that it names, from the world for null, or else from its owner's.
func _add_place(point: Node3D, place: Dictionary, role: String, on_grabber: bool) -> Node3D:
	var turn: Array = place["rotation"]
	var basis := Basis(Quaternion(turn[0], turn[1], turn[2], turn[3]).normalized())
	var local := Transform3D(basis, _vector(place["position"]))
	if place.has("body"):
		var carrier: Node3D = _body_named(place["body"], point) if place["body"] else _root
		if carrier == null:
			return null
		var name := "%s %s" % [point.name, role]
		return _add(Marker3D.new(), carrier, name, Frames.rigid(_placed(carrier)) * local)
	var base := _placed(point)
	if on_grabber:
		base = Frames.aim(base, point.get_parent() is Camera3D)
	else:
		base = _frame_of_owner(point)
	return _add(Marker3D.new(), point, role, base * local)


func _frame_of_owner(point: Node) -> Transform3D:
	var above := point.get_parent()
	while above != _root and _data(above).get("kind") not in ["body", "character"]:
		if above is BoneAttachment3D and not _is_on_a_body(above):
			# A bone keeps Blender's axes, which the place's numbers have been converted from.
			return Frames.rigid(_placed(above)).rotated_local(Vector3.RIGHT, PI / 2)
		above = above.get_parent()
	return Frames.rigid(_placed(above))


func _is_on_a_body(node: Node) -> bool:
	var kind: Variant = _data(node).get("kind")
	if node == _root or kind in ["body", "character"]:
		return kind == "body"
	return _is_on_a_body(node.get_parent())


func _add(node: Node3D, parent: Node, name: String, at: Transform3D) -> Node3D:
	node.name = name
	parent.add_child(node, true)
	node.owner = _root
	node.transform = _placed(parent).affine_inverse() * at
	return node


func _add_rider(character: Node3D, data: Dictionary) -> void:
	if not data.has("feet"):
		return
	var row: Array = data["feet"]
	var feet := Transform3D(_vector(row, 0), _vector(row, 3), _vector(row, 6), _vector(row, 9))
	var rider := _add(Node3D.new(), character, "Rider", _placed(character) * feet)
	rider.set_script(_script("rider.gd"))
	rider.set(&"height", data["height"] * data["scale"])
	rider.set(&"hips_height", data["hips"])
	rider.set(&"tags", PackedStringArray(data["tags"]))
	rider.set(&"action", &"")


static func _vector(numbers: Array, first := 0) -> Vector3:
	return Vector3(numbers[first], numbers[first + 1], numbers[first + 2])
