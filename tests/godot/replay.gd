extends SceneTree
## Plays each model of cases.json in a world of its own, with its cues, and writes what happened to seen.json.


class Case:
	extends Node

	var given: Dictionary
	var seen := {"tracks": {}, "events": [], "loads": {}, "exits": []}
	var tick := -1
	var nodes := {}
	var done := false
	var first := 0

	func _init(case: Dictionary) -> void:
		given = case
		process_physics_priority = -1000
		var view := SubViewport.new()
		view.own_world_3d = true
		var model: Node3D = load("res://%s.glb" % case["name"]).instantiate()
		for node in model.find_children("*"):
			var data: Dictionary = node.get_meta("extras", {}).get("hitchpoint", {})
			if data:
				nodes[data["name"]] = node
				listen(node, data["name"])
		view.add_child(model)
		add_child(view)

	func listen(node: Node, name: String) -> void:
		if node is HitchpointSocket3D:
			node.measures_load = true
			var leads := func(other): return node.polarity == "male" or (node.polarity == "neutral" and node.age < other.age)
			node.connected.connect(func(other): if node.joint.male == node: note("connect", name))
			node.broke.connect(func(other, _f, _t): if leads.call(other): note("break", name))
			node.missed.connect(func(other, _d, _a): if leads.call(other): note("near_miss", name))
			node.disconnected.connect(func(other): if leads.call(other): note("disconnect", name))
		if node is HitchpointSeat3D:
			node.entered.connect(func(rider): note("attach", nodes.find_key(rider)))
			node.released.connect(func(rider, velocity):
				note("detach", nodes.find_key(rider))
				var feet = HitchpointRider3D.of(rider).global_position
				seen["exits"].append({"tick": tick, "velocity": row(velocity), "feet": row(feet)}))
		if node is HitchpointGrabber3D:
			node.grabbed.connect(func(_body): note("grab", name))
			node.released.connect(func(_body): note("drop", name))
			node.thrown.connect(func(_body): note("throw", name))
			node.broke.connect(func(_body): note("grab_break", name))

	func note(type: String, subject: String) -> void:
		# The runtime's own tick comes just before ours.
		var now := int(Engine.get_physics_frames() - first) if tick >= 0 else 0
		if not done:
			seen["events"].append([now, type, subject])

	static func row(v: Vector3) -> Array:
		return [v.x, -v.z, v.y]

	static func vector(v: Array) -> Vector3:
		return Vector3(v[0], v[2], -v[1])

	func _physics_process(_delta: float) -> void:
		if done:
			return
		tick += 1
		if tick == 0:
			first = Engine.get_physics_frames()
		for cue: Dictionary in given["cues"]:
			if floori(cue["time"] * 60 + 1e-3) == tick:
				play(cue)
		for name: String in nodes:
			var node: Node3D = nodes[name]
			if node is PhysicsBody3D:
				seen["tracks"].get_or_add(name, []).append(row(node.global_position))
			elif node.has_node("Rider"):
				seen["tracks"].get_or_add(name, []).append(row(node.get_node("Rider").global_position))
			elif node is HitchpointSocket3D and node.joint and node.joint.male == node:
				seen["loads"].get_or_add(name, {})[tick] = [node.joint.force, node.joint.torque, node.joint.travel]
		done = tick >= given["ticks"] - 1

	func play(cue: Dictionary) -> void:
		var subject: Node = nodes[cue["subject"]]
		var target: Node = nodes.get(cue.get("target"))
		match cue["do"]:
			"sit": target.enter(subject)
			"detach": HitchpointRider3D.of(subject).seat.release()
			"push": HitchpointWorld.of(subject).push(subject, vector(cue["impulse"]))
			"disconnect": subject.release()
			"set_enabled": subject.enabled = cue["value"]
			"grab": subject.grab(target)
			"drop": subject.drop()
			"throw": subject.throw(vector(cue["velocity"]))
			"set_motor":
				subject.motor = cue.get("motor", subject.motor)
				subject.motor_target = cue.get("motor_target", subject.motor_target)
			_: push_error("no such cue: " + cue["do"])


var cases: Array[Case] = []


func _initialize() -> void:
	for given: Dictionary in JSON.parse_string(FileAccess.get_file_as_string("res://cases.json")):
		cases.append(Case.new(given))
		root.add_child(cases[-1])


func _process(_delta: float) -> bool:
	if not cases.all(func(case: Case) -> bool: return case.done):
		return false
	var seen := {}
	for case in cases:
		seen[case.given["name"]] = case.seen
	FileAccess.open("res://seen.json", FileAccess.WRITE).store_string(JSON.stringify(seen))
	return true
