"""Inside Blender: times the viewport's redraw with 2,000 points, with and without Hitchpoint."""

from __future__ import annotations

import importlib
import time
from typing import Any

driver: Any = importlib.import_module("driver")
models: Any = importlib.import_module("models")
bpy = models.bpy


def _scene() -> None:
    models.clear()
    kit = models.kit()
    for index in range(200):
        part = kit.body(
            kit.box("Part", (2, 2, 0.5), (index % 20 * 3 - 30, index // 20 * 3 - 15, 0), "steel"),
            "STATIC",
        )
        for step, kind in enumerate(("SEAT", "SEAT", "GRAB", "GRAB", *["SOCKET"] * 6)):
            point = kit.point(
                kind.title(), kind, (step % 3 * 0.7 - 0.7, step // 3 * 0.5 - 0.75, 0.25), part
            )
            if kind == "SOCKET":
                kit.configure(
                    point, type=f"type {step // 2}", polarity="MALE" if step % 2 else "FEMALE"
                )
    models.select(point)


def _redraw(window: Any) -> float:
    with window.context():
        start = time.perf_counter()
        bpy.ops.wm.redraw_timer(type="DRAW_WIN_SWAP", iterations=8)
        return (time.perf_counter() - start) / 8


def steps(window: Any) -> Any:
    _scene()
    yield from window.look((20, -45, 30), (0, 0, 0))
    times: dict[bool, list[float]] = {True: [], False: []}
    worked = 0
    for _ in range(5):
        yield from window.open_sidebar()
        yield from window.wait(1.5)
        memo = driver.installed("addon.blender.changes").Memo
        before = memo.misses
        times[True].append(_redraw(window))
        worked += memo.misses - before
        bpy.ops.preferences.addon_disable(module=driver.MODULE)
        yield from window.wait(0.5)
        times[False].append(_redraw(window))
        bpy.ops.preferences.addon_enable(module=driver.MODULE)
        yield from window.wait()
    print("REDRAW", min(times[True]), min(times[False]), worked)
    yield from window.open_sidebar()
    yield from window.screenshot("redraw")
