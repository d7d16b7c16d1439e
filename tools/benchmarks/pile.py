"""1,000 unit boxes fall in a pile for 250 frames: ours, Blender's rigid bodies, and the bare engine."""

import importlib
import itertools
import os
import random
import statistics
import tempfile
from typing import Any

from installed import bpy, kit, ops, start

from . import Result, seconds

FRAMES = 250


def pile(count: int = 1000, columns: float = 1.3, layers: float = 1.4) -> tuple[Any, list[Any]]:
    """The floor and the boxes, all selected. Each further thousand is a pile of its own.

    `columns` and `layers` are how far apart those are, in metres.
    """
    start()
    bpy.ops.mesh.primitive_cube_add(size=1)
    floor, rng, boxes = bpy.context.object, random.Random(1), []
    floor.location, floor.scale = (0, 0, -0.5), (200, 200, 1)
    for x, y, z in itertools.islice(itertools.product(range(100), range(10), range(10)), count):
        # Each layer is shifted, so that the columns topple into one pile.
        shift = 0.4 * (z % 2)
        boxes.append(
            kit.empty(
                "Box", (columns * x + shift, columns * y + shift, 1 + layers * z), data=floor.data
            )
        )
        boxes[-1].rotation_euler = [rng.uniform(-0.12, 0.12) for _ in range(3)]
    bpy.context.view_layer.update()
    bpy.ops.object.select_all(action="SELECT")
    return floor, boxes


def _height(boxes: list[Any]) -> float:
    bpy.context.scene.frame_set(FRAMES)
    return float(sum(box.matrix_world.translation.z for box in boxes) / len(boxes))


def _save(path: str) -> str:
    bpy.ops.wm.save_as_mainfile(filepath=path, compress=False, copy=True)
    return path


def _playing_times(*paths: str) -> list[float]:
    """The files take turns, so that the machine's slow spells fall on both. Each gets its median."""

    def play(path: str) -> float:
        bpy.ops.wm.open_mainfile(filepath=path)
        scene = bpy.context.scene
        return seconds(lambda: [scene.frame_set(frame) for frame in range(1, FRAMES + 1)])

    rounds = [[play(path) for path in paths] for _ in range(7)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def _bare_engine(boxes: list[Any]) -> float:
    """The same steps, substeps and threads, with nothing read back."""
    rp: Any = importlib.import_module("rapier3d")
    world = rp.PhysicsWorld(gravity=(0, 0, -9.81))
    world.set_num_threads(min(os.cpu_count() or 1, 4))
    world.integration_parameters.dt, world.integration_parameters.num_solver_iterations = 1 / 60, 8
    world.add_body(
        rp.RigidBody.fixed().translation((0, 0, -0.5)), [rp.Collider.cuboid(100, 100, 0.5)]
    )
    for box in boxes:
        w, x, y, z = box.rotation_euler.to_quaternion()
        pose = rp.Isometry3(box.location[:], (x, y, z, w))
        world.add_body(rp.RigidBody.dynamic().position(pose), [rp.Collider.cuboid(0.5, 0.5, 0.5)])
    return seconds(lambda: [world.step() for _ in range(round((FRAMES - 1) * 2.5))])


def _bake_to_keyframes() -> None:
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    with bpy.context.temp_override(window=window, area=area):
        bpy.ops.rigidbody.bake_to_keyframes(frame_start=1, frame_end=FRAMES)


def run() -> list[Result]:
    with tempfile.TemporaryDirectory() as folder:
        return _compare(folder)


def _make_blenders_bodies(floor: Any, boxes: list[Any]) -> None:
    bpy.ops.rigidbody.objects_add()
    for obj in (floor, *boxes):
        obj.rigid_body.collision_shape = "BOX"
    floor.rigid_body.type = "PASSIVE"


def _make_our_bodies(floor: Any) -> None:
    ops.make_body(motion="DYNAMIC", shape="BOX")
    floor.hitchpoint.body.motion = "STATIC"


def _compare(folder: str) -> list[Result]:
    floor, boxes = pile()
    bare = _bare_engine(boxes)
    _make_our_bodies(floor)
    ours, our_height = seconds(ops.bake), _height(boxes)
    files = [_save(f"{folder}/ours.blend")]

    floor, boxes = pile()
    _make_blenders_bodies(floor, boxes)
    theirs, their_height = seconds(bpy.ops.ptcache.bake_all), _height(boxes)
    floor.select_set(False)
    keying = seconds(_bake_to_keyframes)
    files.append(_save(f"{folder}/theirs.blend"))
    (our_play, their_play), (our_size, their_size) = (
        _playing_times(*files),
        map(os.path.getsize, files),
    )
    detail = (
        f"{theirs:.1f} s against {ours:.1f} s; the piles' mean heights are {their_height:.1f} m "
        f"and {our_height:.1f} m"
    )
    return [
        Result("Blender's rigid-body bake ÷ ours", theirs / ours, detail, at_least=7),
        Result(
            "That and its Bake to Keyframes ÷ ours",
            (theirs + keying) / ours,
            f"{theirs + keying:.1f} s",
        ),
        Result("Ours ÷ the bare engine", ours / bare, f"{bare:.1f} s"),
        Result(
            "Our playback's speed ÷ that of its keys",
            their_play / our_play,
            f"{FRAMES / our_play:.0f} against {FRAMES / their_play:.0f} frames a second",
            at_least=0.667,
        ),
        Result(
            "Our file ÷ its",
            our_size / their_size,
            f"{our_size / 1e6:.0f} MB against {their_size / 1e6:.0f} MB",
            at_most=1,
        ),
    ]
