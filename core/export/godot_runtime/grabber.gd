class_name HitchpointGrabber3D
extends "grabber_settings.gd"
## Picks things up, holds them and throws them. It aims along +X or, right under a camera, where that looks.

signal grabbed(body: RigidBody3D)
## Comes whenever it lets go, for any reason.
signal released(body: RigidBody3D)
signal thrown(body: RigidBody3D)
## What it held was too far behind for too long.
signal broke(body: RigidBody3D)

const Frames := preload("frames.gd")
const Hold := preload("hold.gd")
const RAY_LENGTH := 100.0

## The input action that grabs, and drops again.
@export var grab_action := &""
## The input action that throws.
@export var throw_action := &""
## What that throw adds, in m/s along its aim.
@export var throw_speed := 6.0

## The body that it holds, if any.
var held: RigidBody3D:
	get:
		return _hold.body if _hold else null
## Why the last [method grab] took nothing.
var refusal := ""

var _hold: Hold
var _point: HitchpointGrabPoint3D


func _init() -> void:
	process_physics_priority = 200  # After whatever moves it, a seat included.


func _exit_tree() -> void:
	drop()


func _physics_process(delta: float) -> void:
	if grab_action and Input.is_action_just_pressed(grab_action):
		if _hold:
			drop()
		else:
			grab()
	if throw_action and Input.is_action_just_pressed(throw_action):
		throw(Vector3.RIGHT * throw_speed)
	if _hold and _sits_on(held):  # It would lift itself, for ever.
		drop()
	if _hold and not _hold.advance(delta):
		var body := held
		drop()
		broke.emit(body)


## Returns its transform in the world, with X along its aim and Y up.
func aim() -> Transform3D:
	return Frames.aim(global_transform, get_parent() is Camera3D)


## Returns where it holds things, in the world.
func hold_point() -> Transform3D:
	if is_instance_valid(attach_to):
		return Frames.of(attach_to)
	return aim() if hand != "none" else aim().translated_local(Vector3.RIGHT)


## Returns the bodies that it is part of, which what it holds never hits.
func holders() -> Array[PhysicsBody3D]:
	var found: Array[PhysicsBody3D] = []
	for start: Node in [self, attach_to]:
		while start and not start is PhysicsBody3D:
			start = start.get_parent()
		if start and start not in found:
			found.append(start)
	return found


## Takes a body or a grab point or, with none, the first body along its aim. Returns that body, or null.
## A rigid hold draws it in over [param ease_time] seconds.
func grab(target: Node3D = null, ease_time := 0.5) -> RigidBody3D:
	refusal = ""
	var body := Frames.body_of(target) if target else _aimed_at()
	var world := HitchpointWorld.of(self)
	if _hold:
		return _refuse("it holds %s already" % held.name)
	if not Frames.is_dynamic(body) or body in holders():
		return _refuse("%s isn't a body that it can move" % body.name if body else "it points at nothing")
	if _sits_on(body):
		return _refuse("it sits on %s" % body.name)
	if world.is_held(body) and target == null:
		return _refuse("%s is held already" % body.name)
	var points: Array[HitchpointGrabPoint3D] = []
	points.assign([target] if target is HitchpointGrabPoint3D else _points_on(body))
	var grips: Array[Transform3D] = []
	grips.assign(points.map(Frames.of) if points else _generated_grips(body))
	var best := _best(grips)
	if best < 0:
		return _refuse("%s is out of reach" % body.name if grips else "%s needs a grab point" % body.name)
	_point = points[best] if points else null
	_hold = Hold.new(self, body, grips[best], ease_time, target != null)
	body.tree_exiting.connect(drop)
	grabbed.emit(body)
	if _point:
		_point.grabbed.emit(self)
	return body


## Lets go. The body keeps its velocity.
func drop() -> void:
	if _hold == null:
		return
	var body := held
	body.tree_exiting.disconnect(drop)
	_hold.end()
	_hold = null
	released.emit(body)
	if is_instance_valid(_point):
		_point.released.emit(self)


## Lets go, and adds a velocity in m/s: X along its aim, and Y up.
func throw(velocity: Vector3) -> void:
	if _hold:
		var body := held
		var world := HitchpointWorld.of(self)
		drop()
		for part in world.assembly(body):
			world.push(part, aim().basis * velocity * part.mass)
		thrown.emit(body)


func _refuse(reason: String) -> RigidBody3D:
	refusal = reason
	return null


## Returns whether whoever has it is seated on a body, or on anything joined to that.
func _sits_on(body: RigidBody3D) -> bool:
	var above := get_parent()
	while above and not above.has_meta(HitchpointRider3D.SEAT):
		above = above.get_parent()
	var under := Frames.body_of(above.get_meta(HitchpointRider3D.SEAT)) if above else null
	return under is RigidBody3D and under in HitchpointWorld.of(self).assembly(body)


func _aimed_at() -> PhysicsBody3D:
	var ray := PhysicsRayQueryParameters3D.create(global_position, aim() * (Vector3.RIGHT * RAY_LENGTH), layers)
	var passed: Array[RID] = []
	for holder in holders():
		passed.append(holder.get_rid())
	ray.exclude = passed
	return get_world_3d().direct_space_state.intersect_ray(ray).get("collider") as PhysicsBody3D


func _points_on(body: PhysicsBody3D) -> Array[Node]:
	return body.find_children("*", "Node3D", true, false).filter(
		func(node: Node) -> bool:
			if not node is HitchpointGrabPoint3D or Frames.body_of(node) != body:
				return false
			return hand == "none" or (node as HitchpointGrabPoint3D).hand in ["either", hand]
	)


## Returns four grips, halfway from the middle of a small body's box to its sides, facing inward.
func _generated_grips(body: PhysicsBody3D) -> Array[Transform3D]:
	var box := Frames.bounds(body)
	var grips: Array[Transform3D] = []
	if box.get_longest_axis_size() <= grab_any_object_with_size + 1e-4:
		for quarters: int in [2, 0, -1, 1]:
			var basis := Basis(Vector3.UP, quarters * PI / 2.0)
			grips.append(Frames.of(body) * Transform3D(basis, box.get_center() - basis.x * box.size / 4.0))
	return grips


## Returns the index of the grip in reach that is nearest the hold point and best lined up, or -1.
func _best(grips: Array[Transform3D]) -> int:
	var best := -1
	var highest := -INF
	for index in grips.size():
		var grip := grips[index]
		var score := 1.0 - grip.origin.distance_squared_to(hold_point().origin)
		score += grip.basis.x.dot(aim().basis.x) + grip.basis.y.dot(aim().basis.y) / 2.0
		if grip.origin.distance_to(global_position) <= max_grab_point_distance and score > highest + 1e-5:
			highest = score
			best = index
	return best
