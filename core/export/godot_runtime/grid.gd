extends RefCounted
## The free sockets of one type, filed by where they are, so that each is compared only with its neighbours.

var _size := 0.01
var _cells: Dictionary[Vector3i, Array] = {}
var _cell_of: Dictionary[HitchpointSocket3D, Vector3i] = {}


## Files a socket where it is now.
func put(socket: HitchpointSocket3D) -> void:
	if 2.0 * socket.search_distance > _size:
		_size = 2.0 * socket.search_distance
		var filed := _cell_of.keys()
		_cells.clear()
		_cell_of.clear()
		for each: HitchpointSocket3D in filed:
			put(each)
	var cell := _cell(socket.global_position)
	if _cell_of.get(socket) != cell:
		remove(socket)
		_cell_of[socket] = cell
		_cells.get_or_add(cell, []).append(socket)


func remove(socket: HitchpointSocket3D) -> void:
	if socket in _cell_of:
		var cell := _cell_of[socket]
		_cell_of.erase(socket)
		_cells[cell].erase(socket)
		if _cells[cell].is_empty():
			_cells.erase(cell)


## Returns the sockets that may be within this one's search distance.
func near(socket: HitchpointSocket3D) -> Array:
	var reach := Vector3.ONE * socket.search_distance
	var position := socket.global_position
	var low := _cell(position - reach)
	var high := _cell(position + reach)
	var found := []
	for x in range(low.x, high.x + 1):
		for y in range(low.y, high.y + 1):
			for z in range(low.z, high.z + 1):
				if Vector3i(x, y, z) in _cells:
					found.append_array(_cells[Vector3i(x, y, z)])
	return found


func _cell(point: Vector3) -> Vector3i:
	return Vector3i((point / _size).floor())
