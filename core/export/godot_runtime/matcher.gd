extends RefCounted
## Takes sockets in pairs, connects them and parts them. It looks only at those that have moved.

const Frames := preload("frames.gd")
const Grid := preload("grid.gd")
const Pair := preload("pair.gd")
## Held this long (s) where it fits, an item that was pulled off a magnet is being put back.
const DWELL := 0.25
## Sockets that come back to the tree further apart than this (m) have been moved apart on purpose.
const STRAY := 0.1

var _count := 0
var _grids: Dictionary[String, Grid] = {}
var _filed: Dictionary[HitchpointSocket3D, Grid] = {}
var _new: Dictionary[HitchpointSocket3D, bool] = {}
var _moved: Dictionary[HitchpointSocket3D, bool] = {}
var _on_body: Dictionary[PhysicsBody3D, Array] = {}
## For each socket, its pair with each partner in reach.
var _near: Dictionary[HitchpointSocket3D, Dictionary] = {}
var _taken: Dictionary[HitchpointSocket3D, Pair] = {}
var _attracting: Array[Pair] = []
## The tick at which each socket's cooldown ends.
var _cooling: Dictionary[HitchpointSocket3D, int] = {}
## Held sockets that have parted: -1 until they are out of place, and then the ticks since they fit again.
var _withdrawing: Dictionary[HitchpointSocket3D, int] = {}


func add(socket: HitchpointSocket3D) -> void:
	socket.age = _count
	_count += 1
	_new[socket] = true
	_on_body.get_or_add(socket.body, []).append(socket)
	_moved[socket] = true


func remove(world: HitchpointWorld, socket: HitchpointSocket3D) -> void:
	if socket.joint:
		part(world, socket.joint, false, true)
	_withdraw(socket, false)
	for listed: Dictionary in [_new, _moved, _cooling, _withdrawing]:
		listed.erase(socket)
	_on_body[socket.body].erase(socket)
	if _on_body[socket.body].is_empty():
		_on_body.erase(socket.body)


## Has a socket looked at again, after it has moved or its settings have changed.
func touch(socket: HitchpointSocket3D) -> void:
	_moved[socket] = true


func candidate_of(socket: HitchpointSocket3D) -> HitchpointSocket3D:
	var pair: Pair = _taken.get(socket)
	return (pair.female if pair.male == socket else pair.male) if pair else null


## Connects new sockets to each other. Their scene may yet be moved, so the others must wait.
func match_new(world: HitchpointWorld) -> Array[HitchpointJoint]:
	if _new.is_empty():
		return []
	_resume(world)
	var made := _match(world, _new)
	_new = {}
	return made


func advance(world: HitchpointWorld) -> void:
	_new.clear()
	for socket: HitchpointSocket3D in _cooling.keys():
		if _cooling[socket] <= world.tick:
			_cooling.erase(socket)
			_moved[socket] = true
	for pair in _attracting:
		pair.stop_attracting()
	_attracting.clear()
	if _moved or _near:
		_match(world, {})
	_follow_withdrawals(world)
	var pulled: Dictionary[Array, bool] = {}
	for pair: Pair in _taken.values():
		# One pull for each two bodies: a second would only fight the first.
		var bodies := [pair.male.body.get_instance_id(), pair.female.body.get_instance_id()]
		bodies.sort()
		if pair.attracts() and bodies not in pulled:
			pulled[bodies] = true
			pair.attract(world)
			_attracting.append(pair)


## Removes a joint, and starts its sockets' cooldown, unless one is only leaving the tree.
func part(world: HitchpointWorld, joint: HitchpointJoint, broke: bool, may_resume := false) -> void:
	world.remove_joint(joint)
	for pair: Pair in joint.pairs:
		var cooldown := maxf(pair.male.cooldown, pair.female.cooldown)
		for socket: HitchpointSocket3D in [pair.male, pair.female]:
			socket.joint = null
			socket.partner = null
			_moved[socket] = true
			if may_resume:
				continue
			socket.remember(null)
			_cooling[socket] = world.tick + maxi(ceili(cooldown / world.step - 1e-4), 1)
			socket.leaving_until = _cooling[socket] + 1
			if world.is_held(socket.body):
				_withdrawing[socket] = -1
	for pair: Pair in joint.pairs:
		for ends: Array in [[pair.male, pair.female], [pair.female, pair.male]]:
			if broke:
				ends[0].broke.emit(ends[1], joint.force, joint.torque)
			ends[0].disconnected.emit(ends[1])


## Joins new sockets to those that they left the tree with, if they are still where that joint allows.
func _resume(world: HitchpointWorld) -> void:
	for socket in _new:
		var first := _former_pair(socket)
		if first == null or not first.male.mating["turn"] is Quaternion:
			continue
		var gap := first.male.frame().inverse() * first.female.global_position
		if (Vector2(gap.x, gap.y).length() if first.male.connection_type == "slider" else gap.length()) > STRAY:
			continue
		var pairs := [first]
		for member: HitchpointSocket3D in _on_body[first.male.body]:
			var pair := _former_pair(member)
			if pair and member != first.male and first.female.body in [pair.male.body, pair.female.body]:
				pairs.append(pair)
		_join(world, HitchpointJoint.new(pairs, first.male.mating["turn"]))
		for pair: Pair in pairs:
			pair.male.connected.emit.call_deferred(pair.female)
			pair.female.connected.emit.call_deferred(pair.male)


func _former_pair(socket: HitchpointSocket3D) -> Pair:
	var other := socket.former_partner()
	if other == null or socket.joint or other.joint or other.former_partner() != socket:
		return null
	if other.body not in _on_body:  # It is in another world.
		return null
	var pair := Pair.new(socket, other)
	if pair.female.mating["turn"] is Quaternion:  # Of two neutrals, the one that was older then.
		pair.female = pair.male
		pair.male = other if pair.female == socket else socket
	return pair


func _match(world: HitchpointWorld, only: Dictionary) -> Array[HitchpointJoint]:
	var made: Array[HitchpointJoint] = []
	while true:
		_look(world)
		var count := made.size()
		for pair in _take(world, only):
			if pair.is_in_place() and _taken.get(pair.male) == pair:
				_connect(world, pair, made, not only.is_empty())
		# Sockets that were reserved between bodies now joined are free to look elsewhere.
		if made.size() == count:
			break
	for joint in made:
		for pair: Pair in joint.pairs:
			for ends: Array in [[pair.male, pair.female], [pair.female, pair.male]]:
				if only:  # The scene's own scripts aren't ready to hear of it yet.
					ends[0].connected.emit.call_deferred(ends[1])
				else:
					ends[0].connected.emit(ends[1])
	return made


## Files each socket that has moved, and finds its partners in reach.
func _look(world: HitchpointWorld) -> void:
	var free: Array[HitchpointSocket3D] = []
	var moved := _moved.keys()
	_moved.clear()
	for socket: HitchpointSocket3D in moved:
		var is_free := socket.enabled and not socket.joint and socket not in _cooling
		if not is_free:
			_withdraw(socket, true)
			continue
		var grid: Grid = _filed.get(socket)
		if grid == null or grid != _grids.get(socket.type):
			_withdraw(socket, true)
			grid = _grids.get_or_add(socket.type, Grid.new())
			_filed[socket] = grid
		grid.put(socket)
		free.append(socket)
	for socket in free:
		var grid: Grid = _filed.get(socket)
		if grid == null:  # A signal's handler has removed it.
			continue
		if socket in _near:
			for other: HitchpointSocket3D in _near[socket].keys():
				if not Pair.suit(socket, other):
					_lose(_near[socket][other], true)
		# Two that can't move would never be joined, and a level is full of them.
		var body := socket.body
		var can_move := body is RigidBody3D
		for other: HitchpointSocket3D in grid.near(socket):
			if other.body != body and (can_move or other.body is RigidBody3D) and Pair.suit(socket, other):
				if other not in _near.get_or_add(socket, {}):
					var pair := Pair.new(socket, other)
					pair.is_leaving = maxi(socket.leaving_until, other.leaving_until) >= world.tick
					_near[socket][other] = pair
					_near.get_or_add(other, {})[socket] = pair
				_near[socket][other].measure()


func _withdraw(socket: HitchpointSocket3D, may_miss: bool) -> void:
	if socket in _filed:
		_filed[socket].remove(socket)
		_filed.erase(socket)
	for pair: Pair in _near.get(socket, {}).values():
		_lose(pair, may_miss and not socket.joint)


func _lose(pair: Pair, may_miss: bool) -> void:
	pair.stop_attracting()
	for ends: Array in [[pair.male, pair.female], [pair.female, pair.male]]:
		_near[ends[0]].erase(ends[1])
		if _near[ends[0]].is_empty():
			_near.erase(ends[0])
		if _taken.get(ends[0]) == pair:
			_taken.erase(ends[0])
		if may_miss and pair.closest.is_finite() and not pair.is_leaving:
			ends[0].missed.emit.call_deferred(ends[1], pair.closest.x, pair.closest.y)


## Reserves pairs in order of distance, angle and age, each socket once.
func _take(world: HitchpointWorld, only: Dictionary) -> Array[Pair]:
	var ranked: Array[Array] = []
	for socket in _near:
		for pair: Pair in _near[socket].values():
			var is_wanted := only.is_empty() or (pair.male in only and pair.female in only)
			if pair.male == socket and is_wanted and _is_candidate(world, pair):
				var errors := [snappedf(pair.distance, 1e-5), snappedf(pair.angle, 0.01)]
				ranked.append([errors[0], errors[1], pair.male.age, pair.female.age, pair])
	ranked.sort()
	_taken.clear()
	var taken: Array[Pair] = []
	for row in ranked:
		var pair: Pair = row[-1]
		if pair.male not in _taken and pair.female not in _taken:
			_taken[pair.male] = pair
			_taken[pair.female] = pair
			if pair.distance < pair.closest.x:
				pair.closest = Vector2(pair.distance, pair.angle)
			taken.append(pair)
	return taken


func _is_candidate(world: HitchpointWorld, pair: Pair) -> bool:
	if not (Frames.is_dynamic(pair.male.body) or Frames.is_dynamic(pair.female.body)):
		return false
	if pair.attracts() and (pair.male in _withdrawing or pair.female in _withdrawing):
		return false
	return not _are_joined(world, pair)


static func _are_joined(world: HitchpointWorld, pair: Pair) -> bool:
	var ends: Array[PhysicsBody3D] = [pair.male.body, pair.female.body]
	if world.joints_on(ends[0]).size() > world.joints_on(ends[1]).size():
		ends.reverse()
	for joint: HitchpointJoint in world.joints_on(ends[0]):
		if joint.other_than(ends[0]) == ends[1]:
			return true
	return false


func _connect(world: HitchpointWorld, first: Pair, made: Array[HitchpointJoint], at_start: bool) -> void:
	var pairs := [] if _are_joined(world, first) else _with_groups(first)
	if pairs.is_empty():
		return
	var joint := HitchpointJoint.new(pairs, pairs[0].turn())
	if not at_start and pairs.any(func(pair: Pair) -> bool: return pair.attracts()):
		joint.spared_until = world.tick + 1  # Stopping what the attraction set moving is no load.
	_join(world, joint)
	made.append(joint)


func _join(world: HitchpointWorld, joint: HitchpointJoint) -> void:
	world.add_joint(joint)
	for pair: Pair in joint.pairs:
		pair.male.remember(pair.female, joint.turn if pair.male == joint.male else null)
		pair.female.remember(pair.male)
		pair.male.partner = pair.female
		pair.female.partner = pair.male
		for socket: HitchpointSocket3D in [pair.male, pair.female]:
			socket.joint = joint
			_withdraw(socket, false)


## Returns a pair and all that its groups need, the first member's first; or none, if one isn't in place.
func _with_groups(first: Pair) -> Array:
	var found := [first]
	var bodies: Array[PhysicsBody3D] = [first.male.body, first.female.body]
	var oldest: HitchpointSocket3D
	var next := 0
	while next < found.size():
		for end: HitchpointSocket3D in [found[next].male, found[next].female]:
			for member: HitchpointSocket3D in _on_body[end.body] if end.group else []:
				if member.group != end.group or not member.enabled:
					continue
				var pair: Pair = _taken.get(member)
				if not (pair and pair.is_in_place() and pair.male.body in bodies and pair.female.body in bodies):
					return []
				if pair not in found:
					found.append(pair)
				if oldest == null or member.age < oldest.age:
					oldest = member
		next += 1
	if oldest:
		found.erase(_taken[oldest])
		found.push_front(_taken[oldest])
	return found


## Lets a hand take an item off a magnet, without that snatching it back.
func _follow_withdrawals(world: HitchpointWorld) -> void:
	for socket: HitchpointSocket3D in _withdrawing.keys():
		if socket in _cooling:
			continue
		var pairs: Array = _near.get(socket, {}).values()
		if not pairs.any(func(pair: Pair) -> bool: return pair.is_in_place()):
			_withdrawing[socket] = 0
		elif _withdrawing[socket] >= 0:
			_withdrawing[socket] += 1
		if pairs.is_empty() or not world.is_held(socket.body) or _withdrawing[socket] * world.step > DWELL:
			_withdrawing.erase(socket)
