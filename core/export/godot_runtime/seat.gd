class_name HitchpointSeat3D
extends "seat_settings.gd"
## A place for one rider, who faces its +Z. The rider keeps its place in the scene tree.

signal entered(rider: Node3D)
## Comes on each tick that it has a rider, once that is in place.
signal stayed(rider: Node3D)
signal released(rider: Node3D, velocity: Vector3)

const Frames := preload("frames.gd")
const Tracker := preload("tracker.gd")
## The groups that every seat is in, and every one with Auto Enter.
const ALL := &"hitchpoint_seats"
const AUTOMATIC := &"hitchpoint_automatic_seats"
## From a seat that moves faster than this (m/s), a rider is thrown and doesn't step off.
const AT_REST := 0.5

## Where the rider's hands, feet and so on belong. See [method pin].
@export var pins: Array[Node3D] = []

## Who is in it, if anyone.
var rider: Node3D:
	get:
		return _rider.body if _rider else null
## Why the last [method enter] was refused.
var refusal := ""

var _rider: HitchpointRider3D
var _carrier: Tracker
## The feet on the carrier: seated, and where they came from.
var _local: Transform3D
var _start: Transform3D
var _pivot: Vector3
var _ease_time := 0.0
var _seated_for := 0.0
## What the rider goes back to, if anything, and its restore node's pose on that or else in the world.
var _exit_carrier: Tracker
var _exit: Transform3D


func _init() -> void:
	process_physics_priority = 100  # After whatever moves it.


func _ready() -> void:
	add_to_group(ALL)
	_changed()


func _exit_tree() -> void:
	var leaving := rider
	if leaving and leaving.is_inside_tree():
		release()
		if not release_on_destroy:
			leaving.queue_free()


func _physics_process(delta: float) -> void:
	if _rider == null:
		return
	if not _carrier.is_there():
		release()
		return
	_seated_for += delta
	_carrier.sample(delta)
	if _exit_carrier:
		_exit_carrier.sample(delta)
	_place()
	stayed.emit(rider)


## Seats a node, from any distance and any other seat. Returns whether it could.
## [param ease_time] replaces the seat's own.
func enter(who: Node3D, ease_time := -1.0) -> bool:
	var someone := HitchpointRider3D.of(who)
	refusal = refusal_for(someone)
	if refusal or someone == _rider:
		return not refusal
	if someone.seat:
		someone.seat.vacate()
	var feet := someone.feet()
	_note_exit(someone)
	_carrier = Tracker.new(parent_space if parent_space else self)
	_carrier.sample(get_physics_process_delta_time())
	var back := Frames.of(_carrier.node).inverse()
	_pivot = someone.node_offset(position_node)
	_local = back * _seated(feet)
	_start = back * feet
	_ease_time = ease if ease_time < 0.0 else ease_time
	_seated_for = 0.0
	_rider = someone
	someone.hand_over(self)
	_place()
	entered.emit(rider)
	someone.sat.emit(self)
	return true


## Lets its rider go, to where the restore mode says. Returns the velocity that it leaves with.
func release() -> Vector3:
	if _rider == null:
		return Vector3.ZERO
	var someone := _rider
	if _carrier.is_there():
		_place()  # A dynamic carrier has moved since the last tick.
	var pose := someone.feet().translated_local(_pivot)
	var node := _pivot
	var carrier := _carrier
	if restore_mode != "none":
		carrier = _exit_carrier
		var is_there := carrier != null and carrier.is_there()
		if is_there or carrier == null:
			pose = Frames.of(carrier.node) * _exit if is_there else _exit
			node = someone.node_offset(restore_node)
	var velocity := carrier.velocity_at(pose.origin) if carrier else Vector3.ZERO
	var upright := Basis(Vector3.UP, _heading(pose.basis))
	var feet := Transform3D(upright, pose.origin - upright * node)
	someone.take_back()
	someone.put_feet(_clear_spot(someone, feet, velocity.length() < AT_REST))
	_let_go(someone, velocity)
	return velocity


## Lets its rider go just as it is, as when it moves to another seat or leaves the tree.
func vacate() -> void:
	if _rider:
		_rider.take_back()
		_let_go(_rider, Vector3.ZERO)


## Returns the marker for a node such as "left_hand" or "right_foot", or null if the seat has no pin for it.
func pin(node: String) -> Node3D:
	for each in pins:
		if each and each.get_meta(&"node", "") == node:
			return each
	return null


## Returns why someone can't enter it, or "" if they can.
func refusal_for(someone: HitchpointRider3D) -> String:
	if not enabled:
		return "%s is disabled" % name
	if _rider and _rider != someone:
		return "%s is taken by %s" % [name, rider.name]
	if someone.body.is_ancestor_of(self):
		return "%s carries %s itself" % [someone.body.name, name]
	if allowed_tags and not Array(someone.tags).any(func(tag: String) -> bool: return tag in allowed_tags):
		return "%s needs the tag %s" % [name, " or ".join(allowed_tags)]
	return ""


## Returns how far someone's hips are from it, in m.
func distance_to(someone: HitchpointRider3D) -> float:
	return global_position.distance_to(someone.feet() * someone.node_offset("hips"))


## Returns whether someone could enter it, and is near it, facing it within 60°, and not behind a wall.
func invites(someone: HitchpointRider3D) -> bool:
	var toward := global_position - someone.global_position
	if toward.length() > enter_distance + someone.height or someone.get_world_3d() != get_world_3d():
		return false
	toward.y = 0.0
	var faces := toward.length() < 0.05 or toward.normalized().dot(someone.feet().basis.z) >= 0.5
	var is_on := can_process() and is_visible_in_tree()
	var is_near := distance_to(someone) <= enter_distance
	return faces and is_on and is_near and not refusal_for(someone) and not _is_walled_off(someone)


func _is_walled_off(someone: HitchpointRider3D) -> bool:
	var eyes := someone.feet() * someone.node_offset("view")
	var ray := PhysicsRayQueryParameters3D.create(eyes, Frames.of(self) * (Vector3.UP * 0.5))
	var passed: Array[RID] = []
	while true:
		ray.exclude = passed
		var hit := get_world_3d().direct_space_state.intersect_ray(ray)
		if hit.is_empty():
			break
		var other: Object = hit["collider"]
		if other is StaticBody3D and not other is AnimatableBody3D and not other.is_ancestor_of(self):
			return true
		passed.append(hit["rid"])
	return false


func _changed() -> void:
	if auto_enter:
		add_to_group(AUTOMATIC)
	elif is_in_group(AUTOMATIC):
		remove_from_group(AUTOMATIC)


func _seated(feet: Transform3D) -> Transform3D:
	var basis := Frames.of(rotation_reference if rotation_reference else self).basis
	if rotation_node == "none":
		basis = feet.basis if preserve_up_on_enter else Basis(Quaternion(feet.basis.y, basis.y)) * feet.basis
	if position_node == "none":
		return Transform3D(basis, feet.origin)
	return Transform3D(basis, (position_reference if position_reference else self).global_position - basis * _pivot)


func _place() -> void:
	var local := _local
	if _seated_for < _ease_time:
		local = _start.interpolate_with(_local, smoothstep(0.0, _ease_time, _seated_for))
	_rider.put_feet(Frames.of(_carrier.node) * local)


func _note_exit(someone: HitchpointRider3D) -> void:
	_exit = someone.feet().translated_local(someone.node_offset(restore_node))
	_exit_carrier = null
	if restore_mode in ["relative", "reference", "exit_point"]:
		var place: Node3D = restore_reference if restore_reference and restore_mode != "relative" else self
		_exit_carrier = Tracker.new(place)
		_exit = Transform3D.IDENTITY if restore_mode == "exit_point" else Frames.of(place).inverse() * _exit


## Returns the first of a few spots where someone has room: as wanted, before or beside the seat, or on it.
func _clear_spot(someone: HitchpointRider3D, wanted: Transform3D, is_at_rest: bool) -> Transform3D:
	var floor_level := (Frames.of(self) * foot).y
	var spots: Array[Vector3] = []
	if is_at_rest:
		for offset: Vector3 in [Vector3(0, 0, knee.z + 0.35), Vector3(0.7, 0, 0), Vector3(-0.7, 0, 0)]:
			var spot := global_position + wanted.basis * offset
			spots.append(Vector3(spot.x, floor_level, spot.z))
	spots.insert(spots.size() if stand_clear and restore_mode == "none" else 0, wanted.origin)
	for tenths in range(1, 11):
		spots.append(wanted.origin + Vector3.UP * someone.height * tenths / 10.0)
	for spot in spots:
		if not someone.is_blocked_at(Transform3D(wanted.basis, spot)):
			return Transform3D(wanted.basis, spot)
	return wanted


static func _heading(basis: Basis) -> float:
	var level := Basis(Quaternion(basis.y, Vector3.UP)) * basis
	return atan2(level.z.x, level.z.z)


func _let_go(someone: HitchpointRider3D, velocity: Vector3) -> void:
	_rider = null
	someone.set_velocity(velocity)
	released.emit(someone.body, velocity)
	someone.left.emit(self, velocity)
