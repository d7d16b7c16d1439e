@tool
extends RefCounted
## An imported scene's animation, kept right while its nodes are moved and unscaled.

const Frames := preload("frames.gd")
const TIMELINE := &"Timeline"


## One track of an animation, and how its node stood when the scene was imported.
class Track:
	var player: AnimationPlayer
	var animation: Animation
	var index: int
	var node: Node3D
	var transform: Transform3D
	var parent: Transform3D


var _root: Node3D
var _tracks: Array[Track] = []


func _init(root: Node3D) -> void:
	_root = root
	for player: AnimationPlayer in _root.find_children("*", "AnimationPlayer"):
		var base := player.get_node(player.root_node)
		for name in player.get_animation_list():
			var animation := player.get_animation(name)
			for index in animation.get_track_count():
				var track := Track.new()
				track.player = player
				track.animation = animation
				track.index = index
				var path := String(animation.track_get_path(index).get_concatenated_names())
				track.node = base.get_node_or_null(path) as Node3D
				if track.node:
					track.transform = track.node.transform
					track.parent = Frames.under(_root, track.node.get_parent())
					_tracks.append(track)


func move(node: Node) -> bool:
	return _tracks.any(func(track: Track) -> bool: return track.node == node)


## Points each track at its node again, and allows for any scale that was taken off that or its parent.
func mend() -> void:
	_tracks.reverse()  # So that removing one leaves the indices of the rest as they are.
	for track in _tracks:
		var animation := track.animation
		var inner := animation.track_get_path(track.index).get_concatenated_subnames()
		if track.node is RigidBody3D:
			animation.remove_track(track.index)
			continue
		var path := String(track.player.get_node(track.player.root_node).get_path_to(track.node))
		animation.track_set_path(track.index, path + (":" + inner if inner else ""))
		if not inner:
			_rebase(track)
	for player: AnimationPlayer in _root.find_children("*", "AnimationPlayer"):
		if player.has_animation(TIMELINE):
			_play_timeline(player)


## Gives the timeline a player of its own, so that playing a character's clip doesn't stop it.
func _play_timeline(imported: AnimationPlayer) -> void:
	var timeline := imported.get_animation(TIMELINE)
	if _closes(timeline):
		timeline.loop_mode = Animation.LOOP_LINEAR
	var player := imported
	if imported.get_animation_list().size() > 1:
		player = AnimationPlayer.new()
		player.name = "TimelinePlayer"
		imported.get_parent().add_child(player, true)
		player.owner = _root
		player.add_animation_library(&"", AnimationLibrary.new())
		player.get_animation_library(&"").add_animation(TIMELINE, timeline)
		imported.get_animation_library(&"").remove_animation(TIMELINE)
	# On drawn frames, a body's velocity would come and go from tick to tick.
	player.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_PHYSICS
	player.autoplay = TIMELINE


func _rebase(track: Track) -> void:
	var change := Frames.under(_root, track.node.get_parent()).affine_inverse() * track.parent
	if change.is_equal_approx(Transform3D.IDENTITY) and track.transform == track.node.transform:
		return
	var animation := track.animation
	var was := track.transform.basis.get_rotation_quaternion()
	var was_scale := track.transform.basis.get_scale()
	for key in animation.track_get_key_count(track.index):
		var value: Variant = animation.track_get_key_value(track.index, key)
		match animation.track_get_type(track.index):
			Animation.TYPE_POSITION_3D:
				value = change * (value as Vector3)
			Animation.TYPE_ROTATION_3D:
				var turn := Basis((value as Quaternion) * was.inverse())
				var axes := change.basis.orthonormalized()
				var turned := axes * turn * axes.transposed()
				value = turned.get_rotation_quaternion() * track.node.quaternion
			Animation.TYPE_SCALE_3D:
				value = (value as Vector3) * track.node.scale / was_scale
		animation.track_set_key_value(track.index, key, value)


## Returns whether everything ends as it starts.
static func _closes(animation: Animation) -> bool:
	for index in animation.get_track_count():
		var last := animation.track_get_key_count(index) - 1
		var start: Variant = animation.track_get_key_value(index, 0)
		var end: Variant = animation.track_get_key_value(index, last)
		if start is Quaternion and absf(start.dot(end)) < 0.999999:
			return false
		if start is Vector3 and start.distance_to(end) > 0.002:
			return false
	return true
