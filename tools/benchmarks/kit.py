"""Checking a level of 2,000 collection instances, against one of 200."""

from __future__ import annotations

import math
from collections import Counter
from typing import Any

from installed import bpy, ops, start

from . import Result, seconds

# Round one room: each piece's name, place (m), and quarter turns.
_ROOM = [
    ("Wall", 0, 4, 0), ("Corner", 4, 4, 0), ("Wall", 4, 0, 1), ("Corner", 4, -4, 3),
    ("Wall", 0, -4, 0), ("Corner", -4, -4, 2), ("Wall", -4, 0, 1), ("Corner", -4, 4, 1),
]  # fmt: skip
# The boxes of each piece, as their centres and sizes (m).
_PIECES: dict[str, list[tuple[tuple[float, ...], tuple[float, ...]]]] = {
    "Wall": [((0, 0, 1.5), (4, 0.4, 3))],
    "Corner": [((-0.9, 0, 1.5), (2.2, 0.4, 3)), ((0, -1.1, 1.5), (0.4, 1.8, 3))],
}


def _collection(name: str) -> Any:
    """A piece with its side sockets, in a collection that is in no scene."""
    parts = []
    for centre, size in _PIECES[name]:
        bpy.ops.mesh.primitive_cube_add(size=1, location=centre, scale=size)
        bpy.ops.object.transform_apply()
        parts.append(bpy.context.object)
    for part in parts[:-1]:
        part.parent = parts[-1]
    ops.add_side_sockets(type="wall")
    collection = bpy.data.collections.new(name)
    for obj in (parts[-1], *parts[-1].children):
        obj.users_collection[0].objects.unlink(obj)
        collection.objects.link(obj)
    return collection


def _level(count: int) -> None:
    """Closed rooms. In each hundred pieces, one is 17 cm out of place and one has a copy."""
    start()
    collections = {name: _collection(name) for name in _PIECES}
    for index in range(count):
        room, (name, x, y, turns) = index // len(_ROOM), _ROOM[index % len(_ROOM)]
        for _ in range(2 if index % 100 == 50 else 1):
            piece = bpy.data.objects.new(f"{name} {index}", None)
            piece.instance_type, piece.instance_collection = "COLLECTION", collections[name]
            piece.location = room % 16 * 12 + x, room // 16 * 12 + y, 0.17 * (index % 100 == 0)
            piece.rotation_euler.z = turns * math.pi / 2
            bpy.context.scene.collection.objects.link(piece)
    bpy.context.view_layer.update()


def run() -> list[Result]:
    times = []
    for count in (200, 2000):
        _level(count)
        times.append(min(seconds(ops.check) for _ in range(5)))
        found = Counter(each.code for each in bpy.context.window_manager.hitchpoint.problems)
        assert found == {"MISALIGNED": count // 50, "STACKED": count // 100}, found
    few, many = times
    detail = f"{many:.2f} s against {few:.3f} s"
    return [Result("Checking 2,000 pieces ÷ 200", many / few, detail, at_most=12)]
