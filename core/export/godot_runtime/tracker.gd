extends RefCounted
## Follows a node from tick to tick, to know how fast any point on it is going now.

const Frames := preload("frames.gd")
## A change of speed this large (m/s) in one tick is a cut in an animation, and not a motion.
const CUT := 50.0

var node: Node3D
var _poses: Array[Transform3D] = []
var _step := 0.0


func _init(followed: Node3D) -> void:
	node = followed


func is_there() -> bool:
	return is_instance_valid(node) and node.is_inside_tree()


## Notes where the node is. Call it once a tick, after the node has moved.
func sample(step: float) -> void:
	if is_there():
		_step = step
		_poses.push_front(Frames.of(node))
		_poses.resize(mini(_poses.size(), 4))


func velocity_at(point: Vector3) -> Vector3:
	if not is_there():
		return Vector3.ZERO
	var body := Frames.body_of(node)
	if body and (Frames.is_dynamic(body) or _poses.size() < 2):
		return Frames.velocity_at(body, point)
	var chords: Array[Vector3] = []
	for index in range(1, _poses.size()):
		var local := _poses[0].inverse() * point
		chords.append((_poses[index - 1] * local - _poses[index] * local) / _step)
	if chords.size() < 2:
		return chords[0] if chords else Vector3.ZERO
	var change := chords[0] - chords[1]
	if change.length() > CUT:
		return chords[0] if chords[0].length() < chords[1].length() else chords[1]
	# A chord is the velocity of half a tick ago. It is brought up to date if the change is a steady one.
	var steady := chords.size() > 2 and change.length() < 2.0 * chords[1].distance_to(chords[2])
	return chords[0] + change / 2.0 if steady else chords[0]


func spin() -> Vector3:
	if _poses.size() < 2:
		return Vector3.ZERO
	return Frames.turn_between(_poses[1].basis, _poses[0].basis) / _step
