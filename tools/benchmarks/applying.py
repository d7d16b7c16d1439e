"""Apply against the bake that it follows, for riders and for a crowd of loose bodies."""

from collections.abc import Callable

import bpy
from installed import kit, module, ops, start

from . import Result, seconds
from .rides import train


def _crates() -> None:
    kit.scene().frame_end = 120
    kit.body(kit.box("Ground", (80, 80, 1), (0, 0, -0.5), "grass"), "STATIC")
    for index in range(500):
        place = index % 10 * 1.1 + index // 100 * 0.2, index // 10 % 10 * 1.1, 1 + index // 100
        kit.body(kit.box("Crate", (0.6, 0.6, 0.6), place, "wood"), "DYNAMIC")


def _compare(what: str, build: Callable[[], object]) -> Result:
    start()
    build()
    bakes, applies = [], []
    for _ in range(3):
        bakes.append(seconds(ops.bake))
        applies.append(seconds(ops.apply_bake))
        curves = module("addon.scene.applied").applied_curves
        keys = sum(len(curve.keyframe_points) for obj in bpy.data.objects for curve in curves(obj))
        ops.remove_applied()
    detail = f"{min(applies):.2f} s against {min(bakes):.2f} s; {keys:,} keys"
    return Result(f"Applying ÷ baking {what}", min(applies) / min(bakes), detail, at_most=2)


def run() -> list[Result]:
    return [
        _compare("a 20 s train with 4 riders", lambda: train(481)),
        _compare("5 s of 500 falling crates", _crates),
    ]
