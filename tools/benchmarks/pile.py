"""1,000 unit boxes fall in a pile for 250 frames: our whole Bake against Blender's cache bake."""

from __future__ import annotations

import itertools
import random
from typing import Any

from installed import bpy, kit, ops, start

from . import Result, seconds


def _scene() -> tuple[Any, list[Any]]:
    start()
    bpy.ops.mesh.primitive_cube_add(size=1)
    floor, dice, boxes = bpy.context.object, random.Random(1), []
    floor.location, floor.scale = (0, 0, -0.5), (200, 200, 1)
    for x, y, z in itertools.product(range(10), repeat=3):
        # Each layer is shifted, so that the columns topple into one pile.
        shift = 0.4 * (z % 2)
        boxes.append(
            kit.empty("Box", (1.3 * x + shift, 1.3 * y + shift, 1 + 1.4 * z), data=floor.data)
        )
        boxes[-1].rotation_euler = [dice.uniform(-0.12, 0.12) for _ in range(3)]
    bpy.context.view_layer.update()
    bpy.ops.object.select_all(action="SELECT")
    return floor, boxes


def _height(boxes: list[Any]) -> float:
    bpy.context.scene.frame_set(250)
    return float(sum(box.matrix_world.translation.z for box in boxes) / len(boxes))


def run() -> list[Result]:
    floor, boxes = _scene()
    ops.make_body(motion="DYNAMIC", shape="BOX")
    floor.hitchpoint.body.motion = "STATIC"
    ours, our_height = seconds(ops.bake), _height(boxes)

    floor, boxes = _scene()
    bpy.ops.rigidbody.objects_add()
    for obj in (floor, *boxes):
        obj.rigid_body.collision_shape = "BOX"
    floor.rigid_body.type = "PASSIVE"
    theirs = seconds(bpy.ops.ptcache.bake_all)
    detail = (
        f"{theirs:.1f} s against {ours:.1f} s; the piles' mean heights are {_height(boxes):.1f} m "
        f"and {our_height:.1f} m"
    )
    return [Result("Blender's rigid-body bake ÷ ours", theirs / ours, detail, at_least=5)]
