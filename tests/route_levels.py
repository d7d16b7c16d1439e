"""Levels to find a way through. Each is boxes, as name: (size, centre), with a start and a goal."""

import math
from typing import NamedTuple

import numpy as np
from builders import *

from hitchpoint.core.math.transform import rotate

FLOOR = {"floor": ((60, 60, 1), (0, 0, -0.5))}


class Level(NamedTuple):
    boxes: dict
    start: tuple = (-4, 0, 0)
    goal: tuple = (4, 0, 0)
    length: float = 0  # Of the shortest way, seen from above.


def wall(x0, y0, x1, y1, height=2.5, base=0):
    size = max(abs(x1 - x0), 0.05), max(abs(y1 - y0), 0.05), height
    return size, ((x0 + x1) / 2, (y0 + y1) / 2, base + height / 2)


def partition(door, at=2.13):
    """A wall right across the floor, with a doorway."""
    return {
        "left": wall(0, at + door / 2, 0, 30),
        "right": wall(0, -30, 0, at - door / 2),
        "lintel": wall(0, at - door / 2, 0, at + door / 2, 0.5, 2),
    }


def room(x, y, half):
    a, b, c, d = x - half, y - half, x + half, y + half
    sides = (a, b, a, d), (c, b, c, d), (a, b, c, b), (a, d, c, d)
    return dict(zip(("west", "east", "south", "north"), (wall(*s) for s in sides), strict=True))


def corridor(width, length=5):
    half = length / 2
    return {
        "left": wall(-half, width / 2, half, 30),
        "right": wall(-half, -30, half, -width / 2),
    }


def table(x, y):
    legs = [(x + a, y + b) for a in (-0.45, 0.45) for b in (-0.85, 0.85)]
    return {
        "table": wall(x - 0.5, y - 0.9, x + 0.5, y + 0.9, 0.04, 0.72),
        **{f"leg {n}": wall(*at, *at, 0.72) for n, at in enumerate(legs)},
    }


UPSTAIRS = {
    **FLOOR,
    "landing": wall(2, -2, 6, 4.5, 0.2, 2.5),
    **{
        f"step {n}": wall(2 - 0.27 * n, 3.3, 2.27 - 0.27 * n, 4.5, 2.88 - 0.18 * n)
        for n in range(1, 16)
    },
}
CAR = wall(-0.9, -2, 0.9, 2.2, 1.3, 0.2)
BANKS = {"near": wall(-8, -8, -1, 8, 3, -3), "far": wall(1, -8, 8, 8, 3, -3)}
LEVELS = {
    "thin wall": Level({**FLOOR, "wall": wall(0, -3, 0, 2)}, length=9.3),
    "door": Level({**FLOOR, **partition(0.9)}, length=9),
    "narrow door": Level({**FLOOR, **partition(0.7)}, length=9.1),
    "dead end": Level(
        {**FLOOR, "end": wall(1, -2, 1, 2), "left": wall(-5, 2, 1, 2), "right": wall(-5, -2, 1, -2)},
        length=13.3,
    ),
    "furniture": Level(
        {
            **FLOOR,
            **table(-1.5, 0.2),
            "sofa": wall(0.5, -2, 1.4, -0.2, 0.45),
            "stool": wall(2.3, -0.2, 2.9, 0.6, 0.35),
        },
        length=8.6,
    ),
    "low beam": Level({**FLOOR, "beam": wall(0, -2, 0.2, 3, 0.2, 1.6)}, length=9.3),
    "stairs up": Level(UPSTAIRS, goal=(4, 0, 2.7), length=12.5),
    "stairs down": Level(UPSTAIRS, (4, 0, 2.7), (4, 0, 0), length=16),
    "bridge": Level({**BANKS, "plank": wall(-1, 2.6, 1, 3.4, 0.1, -0.1)}, length=10.4),
    "beside a car": Level({**FLOOR, "car": CAR}, goal=(1.2, 0.3, 0), length=7.8),
}  # fmt: skip


def placed(point, size=1, turn=0):
    return rotate(about_z(math.radians(turn)), tuple(np.multiply(point, size).tolist()))


def bodies_of(boxes, size=1, turn=0, as_mesh=False):
    parts = {name: np.multiply(part, size).tolist() for name, part in boxes.items()}
    pose = {"rotation_euler": (0, 0, turn)}
    if as_mesh:
        return [fixed("level", mesh(*parts.values()), **pose)]
    return [fixed(name, box(*a, position=b), **pose) for name, (a, b) in parts.items()]


def person(name, position, size=1):
    sizes = {"height": 1.8, "radius": 0.3, "step_height": 0.4, "acceleration": 20}
    return {"name": name, "position": position, **{key: size * at for key, at in sizes.items()}}


def crossing(boxes, trips, duration, size=1, turn=0, as_mesh=False, rate=60, bodies=(), **options):
    """A scenario in which "a", "b" and so on each walk from a start to a goal."""
    options = {"avoid": True, "speed": 1.4 * size, **options}
    named = list(zip("abcdefghijklmnopqrstuvwxyz", trips, strict=False))
    return {
        "world": {"duration": duration, "rate": rate},
        "bodies": [*bodies_of(boxes, size, turn, as_mesh), *bodies],
        "characters": [person(name, placed(trip[0], size, turn), size) for name, trip in named],
        "cues": [
            cue(0, "walk_to", name, position=placed(trip[1], size, turn), **options)
            for name, trip in named
        ],
    }


def endings(recording):
    return [each for each in story(recording) if each[0] in ("arrive", "blocked")]
