"""Exporting a kit of 200 assets against one of 20, and Godot's tick with ten times the sockets."""

from __future__ import annotations

import functools
import re
import statistics
import tempfile
from pathlib import Path

import window
from installed import bpy, kit, ops, start

from . import Result, seconds

# Each body drifts, so that all its sockets are filed and compared anew in every tick.
_TICKS = """extends SceneTree

func _initialize() -> void:
	await process_frame
	for name in ["few", "many", "few", "many", "few", "many"]:
		var model: Node = load("res://%s.glb" % name).instantiate()
		root.add_child(model)
		var best := INF
		for attempt in 3:
			var start := Time.get_ticks_usec()
			for tick in 60:
				await physics_frame
			best = minf(best, (Time.get_ticks_usec() - start) / 60000.0)
		print("TICK ", best)
		model.free()
	quit()
"""


def _kit(count: int) -> None:
    """Each asset is a collection with a model, four sockets and a seat."""
    start()
    for index in range(count):
        at = index % 16 * 4, index // 16 * 4, 0
        bpy.ops.mesh.primitive_monkey_add(location=at)
        body, collection = bpy.context.object, bpy.data.collections.new(f"Asset {index}")
        body.hitchpoint.kind = "BODY"
        for number, kind in enumerate(["SOCKET"] * 4 + ["SEAT"]):
            kit.empty(f"Point {number}", (0.2 * number, 0, 1), body).hitchpoint.kind = kind
        collection.instance_offset = at
        bpy.context.scene.collection.children.link(collection)
        for obj in (body, *body.children):
            obj.users_collection[0].objects.unlink(obj)
            collection.objects.link(obj)


def _drifting(sockets: int) -> None:
    start()
    bpy.ops.mesh.primitive_cube_add(size=0.5)
    mesh = bpy.context.object.data
    bpy.data.objects.remove(bpy.context.object)
    for index in range(sockets // 4):
        body = kit.empty(f"Body {index}", (index % 32 * 2, index // 32 * 2, 0), data=mesh)
        body.hitchpoint.kind = "BODY"
        body.hitchpoint.body.gravity_factor = 0
        body.hitchpoint.body.linear_velocity = 1, 0, 0
        for number, at in enumerate(((0.3, 0, 0), (-0.3, 0, 0), (0, 0.3, 0), (0, -0.3, 0))):
            socket = kit.empty(f"Socket {number}", at, body)
            socket.hitchpoint.kind = "SOCKET"
            socket.hitchpoint.socket.polarity = ("MALE", "FEMALE")[number % 2]


def _kits(folder: Path) -> list[Result]:
    times: dict[str, list[float]] = {"GLTF": [], "UNREAL": []}
    for count in (20, 200):
        _kit(count)
        for target, taken in times.items():
            job = functools.partial(ops.export_kit, directory=str(folder / target), target=target)
            job()
            # Both sizes write 400 assets, so that neither gains from a lull in the machine's load.
            taken.append(statistics.fmean(seconds(job) for _ in range(400 // count)))
    return [
        Result(f"A {target} kit of 200 ÷ 20", many / few, f"{many:.1f} s, {few:.2f} s", at_most=12)
        for target, (few, many) in times.items()
    ]


def _sockets(folder: Path) -> Result:
    (folder / "project.godot").write_text("config_version=5\n")
    (folder / "ticks.gd").write_text(_TICKS)
    for name, count in (("few", 200), ("many", 2000)):
        _drifting(count)
        ops.export_godot(filepath=str(folder / f"{name}.glb"))
    shell = "godot --headless --import; godot --headless --fixed-fps 60 -s ticks.gd"
    printed = window.desktop("godot", folder, shell)
    times = [float(each) for each in re.findall(r"TICK (\S+)", printed)]
    few, many = min(times[::2]), min(times[1::2])
    detail = f"{many:.1f} ms against {few:.2f} ms"
    return Result("Godot's tick with 2,000 moving sockets ÷ 200", many / few, detail, at_most=12)


def run() -> list[Result]:
    with tempfile.TemporaryDirectory() as kits, tempfile.TemporaryDirectory() as project:
        return [*_kits(Path(kits)), _sockets(Path(project))]
