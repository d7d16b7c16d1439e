"""Inside Blender: times a drag's search for its snap, and a redraw, in a level of 2,000 pieces."""

from __future__ import annotations

import importlib
import time
from typing import Any

kit_tool: Any = importlib.import_module("kit_tool")
driver, bpy, ops = kit_tool.driver, kit_tool.bpy, kit_tool.bpy.ops.hitchpoint


def _level() -> Any:
    """Adds 50 rows of 40 T pieces, each with its branch open, and returns the first."""
    for index in range(2000):
        obj = bpy.data.objects.new("Tee", None)
        obj.instance_type, obj.instance_collection = "COLLECTION", bpy.data.collections["Tee"]
        obj.location = index % 40 * 3, index // 40 * 6, 0
        bpy.context.scene.collection.objects.link(obj)
    return kit_tool.pieces()[0]


def steps(window: Any) -> Any:
    kit_tool.demo_models()
    yield from window.call(ops.add_side_sockets)
    yield from window.call(ops.make_pieces)
    first = _level()
    yield from window.call(ops.use_build_tool)
    yield from window.look((60, -30, 40), (60, 20, 0))
    yield from window.wait(1.5)
    with window.context():
        redraws = []
        for _ in range(3):
            start = time.perf_counter()
            bpy.ops.wm.redraw_timer(type="DRAW_WIN_SWAP", iterations=4)
            redraws.append((time.perf_counter() - start) / 4)
        to_pixels = driver.installed("addon.overlay.building").to_pixels(
            bpy.context, window.region()
        )
        start = time.perf_counter()
        drag = driver.installed("addon.kits.dragging").Drag(kit_tool.level(), first)
        taking_hold = time.perf_counter() - start
    # The worst case: every move comes to another socket, whose ways round must all be tried.
    targets, start = set(), time.perf_counter()
    for step in range(200):
        drag.follow((30 + step % 20 * 3, 6 + step // 20 * 6, 0), to_pixels, 60)
        drag.marks()
        targets.add(drag.snap.target)
    search = (time.perf_counter() - start) / 200
    assert len(targets) == 200
    print("DRAGGING", search, min(redraws), taking_hold)
