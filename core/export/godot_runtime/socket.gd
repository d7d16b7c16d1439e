class_name HitchpointSocket3D
extends "socket_settings.gd"
## A point that snaps to a matching one on another body. Its forward is +Y.

signal connected(partner: HitchpointSocket3D)
## Comes whenever the two part, for any reason.
signal disconnected(partner: HitchpointSocket3D)
## Comes just before [signal disconnected], with the load in N and N·m.
signal broke(partner: HitchpointSocket3D, force: float, torque: float)
## A partner has gone out of reach again. It came this near, in m and degrees.
signal missed(partner: HitchpointSocket3D, distance: float, angle: float)

const Frames := preload("frames.gd")

## On a male: work out [member HitchpointJoint.force] even if it has no break limit.
@export var measures_load := false

## How it was last connected, so that a scene that is moved in the tree, copied or saved stays joined.
@export_storage var mating := {}

## The body that it is on.
var body: PhysicsBody3D
## What it is connected to, and by which joint. Both are null while it is free.
var partner: HitchpointSocket3D
var joint: HitchpointJoint
## The partner in reach that is reserved for it, if any.
var candidate: HitchpointSocket3D:
	get:
		return _world.matcher.candidate_of(self) if _world else null
var age := 0
var leaving_until := -1

var _former: WeakRef
var _world: HitchpointWorld
var _anchor: AnimatableBody3D


func _enter_tree() -> void:
	body = Frames.body_of(get_parent())
	if body == null:  # On a bone or a plain node, a joint needs a body that goes along with that.
		if _anchor == null:
			_anchor = AnimatableBody3D.new()
			_anchor.sync_to_physics = false
			add_child(_anchor, false, INTERNAL_MODE_BACK)
		body = _anchor
	_world = HitchpointWorld.of(self)
	_world.matcher.add(self)
	set_notify_transform(true)


func _ready() -> void:
	_world.start()


func _exit_tree() -> void:
	_world.matcher.remove(_world, self)
	_world = null
	request_ready()


func _notification(what: int) -> void:
	if what == NOTIFICATION_TRANSFORM_CHANGED and joint == null:
		_changed()


## Parts it from its partner, and the rest of its group from theirs.
func release() -> void:
	if joint:
		_world.matcher.part(_world, joint, false)


## Returns where a node that it is under must be in the world, for it to mate with another socket.
func mated_transform(of_node: Node3D, other: HitchpointSocket3D) -> Transform3D:
	var turn := Basis(Vector3.UP, PI if polarity == "neutral" else 0.0)
	return other.frame() * Transform3D(turn) * frame().inverse() * of_node.global_transform


## Notes its partner, or null for none. The male that made the joint notes its [param turn] too.
func remember(other: HitchpointSocket3D, turn: Variant = null) -> void:
	mating = {"partner": get_path_to(other), "turn": turn} if other else {}
	_former = weakref(other) if other else null


## Returns the socket that it was connected to when one of them left the tree, if that is there again.
func former_partner() -> HitchpointSocket3D:
	var other: Node = _former.get_ref() if _former else null
	if other == null and mating:
		other = get_node_or_null(mating["partner"])
	return other as HitchpointSocket3D if other and other.is_inside_tree() else null


## Returns its transform in the world as its joint sees it, with Z forward and Y up.
func frame() -> Transform3D:
	var forward := global_basis.y.normalized()
	var side := forward.cross(global_basis.z).normalized()
	return Transform3D(side, forward.cross(side), forward, global_position)


func _changed() -> void:
	if _world:
		_world.matcher.touch(self)
