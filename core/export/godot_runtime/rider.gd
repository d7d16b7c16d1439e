class_name HitchpointRider3D
extends Node3D
## Lets its parent sit in seats with no code. Put it between the feet, with +Z the way that they face.

signal sat(seat: HitchpointSeat3D)
signal left(seat: HitchpointSeat3D, velocity: Vector3)
## The seat that [member action] would enter has changed. It may be null.
signal invited(seat: HitchpointSeat3D)

const Frames := preload("frames.gd")
## While its parent is seated, that has the seat as metadata of this name.
const SEAT := &"_hitchpoint_seat"

## How tall it is, in m.
@export var height := 1.8
## How far above the feet the point that rests on a cushion is, in m. At 0 it goes by the height.
@export var hips_height := 0.0
## What a seat's allowed tags are compared with.
@export var tags := PackedStringArray()
## The input action that enters the seat in front of it, and leaves again.
@export var action := &"ui_accept"
## The input action that leaves a seat that has Jump to Exit.
@export var jump_action := &""
## Whether its parent's own physics process is switched off while it sits.
@export var pauses_parent := true

## The seat that it is in, if any.
var seat: HitchpointSeat3D
## The nearest seat that it could enter and is facing, if any.
var inviting: HitchpointSeat3D
## What it moves: its parent.
var body: Node3D:
	get:
		return get_parent() as Node3D

## Seats that it hasn't gone away from since they last took it.
var _visited: Array[HitchpointSeat3D] = []
var _before: Dictionary[StringName, Variant] = {}
var _was_processing := false


## Returns a node's rider. One that has none is given one, from its collision shapes if it has any.
static func of(node: Node3D) -> HitchpointRider3D:
	for each: Node in [node] + node.get_children(true):
		if each is HitchpointRider3D:
			return each
	var rider := HitchpointRider3D.new()
	rider.action = &""
	var box := Frames.bounds(node)
	node.add_child(rider, false, INTERNAL_MODE_BACK)
	if box.has_volume():
		rider.height = box.size.y
		rider.global_position = Frames.of(node) * Vector3(box.get_center().x, box.position.y, box.get_center().z)
	return rider


func _exit_tree() -> void:
	if seat:
		seat.vacate()


func _physics_process(_delta: float) -> void:
	var is_pressed := action != &"" and Input.is_action_just_pressed(action)
	if seat:
		if is_pressed or (seat.jump_to_exit and jump_action and Input.is_action_just_pressed(jump_action)):
			seat.release()
		return
	var nearest := _nearest(HitchpointSeat3D.ALL if action else HitchpointSeat3D.AUTOMATIC)
	if nearest != inviting:
		inviting = nearest
		invited.emit(nearest)
	_visited.assign(_visited.filter(_is_still_near))
	if nearest and (is_pressed or (nearest.auto_enter and nearest not in _visited)):
		nearest.enter(self)


## Returns where one of its nodes is from its feet, in m: "hips", "head", "view" or any other for the feet.
func node_offset(node: String) -> Vector3:
	match node:
		"hips":
			return Vector3.UP * (hips_height if hips_height else 0.48 * height)
		"head":
			return Vector3.UP * 0.9 * height
		"view":
			return Vector3(0.0, 0.935, 0.05) * height
	return Vector3.ZERO


func feet() -> Transform3D:
	return Frames.of(self)


## Moves its parent so that the feet are here.
func put_feet(pose: Transform3D) -> void:
	var moved := pose * feet().inverse() * body.global_transform
	var size := body.scale
	body.global_transform = moved
	body.scale = size  # Rounding would otherwise build up in it.


## Returns whether its parent would overlap anything with the feet here.
func is_blocked_at(pose: Transform3D) -> bool:
	var moved := pose.translated(Vector3.UP * 0.02) * feet().inverse() * body.global_transform
	return body is PhysicsBody3D and (body as PhysicsBody3D).test_move(moved, Vector3.ZERO, null, 0.001, true)


## Stops its parent from moving itself and from striking its vehicle. A seat calls this.
func hand_over(to: HitchpointSeat3D) -> void:
	seat = to
	body.set_meta(SEAT, to)
	_visited.append(to)
	if inviting:
		inviting = null
		invited.emit(null)
	_was_processing = body.is_physics_processing() and pauses_parent
	if _was_processing:
		body.set_physics_process(false)
	var seated: Dictionary[StringName, Variant] = {&"collision_layer": 0, &"collision_mask": 0, &"freeze": true}
	for property in seated:
		if property in body:
			_before[property] = body.get(property)
			body.set(property, seated[property])
	set_velocity(Vector3.ZERO)


## Undoes [method hand_over].
func take_back() -> void:
	seat = null
	body.remove_meta(SEAT)
	for property in _before:
		body.set(property, _before[property])
	_before.clear()
	if _was_processing:
		body.set_physics_process(true)


func set_velocity(velocity: Vector3) -> void:
	for property: StringName in [&"velocity", &"linear_velocity"]:
		if body.get(property) is Vector3:
			body.set(property, velocity)


func _is_still_near(visited: Variant) -> bool:
	return is_instance_valid(visited) and visited.is_inside_tree() and visited.distance_to(self) <= visited.enter_distance


func _nearest(group: StringName) -> HitchpointSeat3D:
	var nearest: HitchpointSeat3D
	var best := Vector2.INF
	for each: HitchpointSeat3D in get_tree().get_nodes_in_group(group):
		if each.invites(self):
			var rank := Vector2(snappedf(each.distance_to(self), 0.001), each.update_order)
			if rank < best:
				best = rank
				nearest = each
	return nearest
