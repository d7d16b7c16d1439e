extends Node3D
## Stands the player near the model's first seat, on a floor of its own if the model has none there.

@onready var _player: CharacterBody3D = $Player
@onready var _floor: StaticBody3D = $Floor


func _ready() -> void:
	var box := AABB()
	for mesh: MeshInstance3D in $Model.find_children("*", "MeshInstance3D", true, false):
		var drawn := mesh.global_transform * mesh.get_aabb()
		box = box.merge(drawn) if box.has_surface() else drawn
	_floor.position.y = minf(box.position.y, 0.0) - 0.002
	var goal := Transform3D(Basis(), box.get_center() * Vector3(1, 0, 1))
	var nearest := minf(box.size.z / 2.0 + 2.0, 6.0)
	var seat := get_tree().get_first_node_in_group(HitchpointSeat3D.ALL) as HitchpointSeat3D
	if seat:
		goal = seat.global_transform
		nearest = 2.5
	if not _stand_near(goal, nearest, seat):
		_stand_near(goal, nearest, null)


func _physics_process(_delta: float) -> void:
	if _player.position.y < _floor.position.y - 20.0:
		get_tree().reload_current_scene()


## Looks for a free spot, from which a straight walk comes near enough to any [param seat] to sit.
func _stand_near(goal: Transform3D, nearest: float, seat: HitchpointSeat3D) -> bool:
	var ahead := atan2(goal.basis.z.x, goal.basis.z.z)
	for factor: float in [1.0, 0.5, 2.0, 4.0, 8.0]:
		for eighths: int in [0, 1, -1, 2, -2, 3, -3, 4]:
			var heading := Basis(Vector3.UP, ahead + eighths * PI / 4.0)
			var above := goal.origin + heading.z * nearest * factor + Vector3.UP * 0.5
			var ray := PhysicsRayQueryParameters3D.create(above, above + Vector3.DOWN * 1000.0)
			ray.exclude = [_player.get_rid()]
			var ground: Vector3 = get_world_3d().direct_space_state.intersect_ray(ray).get("position", above)
			_player.global_transform = Transform3D(heading, ground + Vector3.UP * 0.05)
			if _player.test_move(_player.global_transform, Vector3.ZERO, null, 0.001, true):
				continue
			var walk := -heading.z * nearest * factor
			var hit := _player.move_and_collide(walk, true)
			var hips := _player.global_position + (hit.get_travel() if hit else walk) + Vector3.UP * 0.85
			if seat == null or hips.distance_to(goal.origin) < seat.enter_distance - 0.1:
				return true
	return false
