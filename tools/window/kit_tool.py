"""Inside Blender: working the Build tool with the mouse."""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from typing import Any

driver: Any = importlib.import_module("driver")
bpy = driver.bpy


def demo_models() -> Any:
    """Returns the demo kit's bare models, alone in the scene and selected."""
    bpy.data.batch_remove(list(bpy.data.objects))
    models = driver.installed("addon.demos.kit").add_models()
    driver.installed("addon.blender.selection").select_only(bpy.context, *models)
    return models


def level() -> Any:
    bpy.context.view_layer.update()
    return driver.installed("addon.kits.level").current_level(bpy.context)


def open_ends() -> list[tuple[float, ...]]:
    ends = level().open_ends()
    return sorted(tuple(round(part, 3) + 0.0 for part in end.pose.position) for end in ends)


def pieces() -> list[Any]:
    return [obj for obj in bpy.context.scene.objects if obj.instance_collection]


def chooser() -> Any:
    return next(iter(driver.installed("addon.overlay.chooser").choosers.values()), None)


def card(window: Any, name: str, caption: str | None = None) -> Sequence[float]:
    """Returns the middle of a card of the open chooser, in the window's pixels."""
    shown = {(each.piece.name, each.placements[0].caption): box for each, box in chooser().shown()}
    found = [box for key, box in shown.items() if key[0] == name and caption in (None, key[1])]
    assert found, f"{name}, {caption} isn't among {list(shown)}"
    box, region = found[0], window.region()
    return region.x + box.x + box.width / 2, region.y + box.y + box.height / 2


def click(window: Any, at: Sequence[float], **keys: bool) -> Any:
    """Clicks with fewer pauses than `window.click`, for scripts that click a great deal."""
    x, y = window.pointer = round(at[0]), round(at[1])
    window.window.event_simulate("MOUSEMOVE", "NOTHING", x=x, y=y)
    window.window.event_simulate("LEFTMOUSE", "PRESS", x=x, y=y, **keys)
    yield from window.send("LEFTMOUSE", "RELEASE", **keys)


def add(window: Any, at: Sequence[float], name: str, caption: str | None = None) -> Any:
    """Clicks a point in the world, and then a card."""
    yield from click(window, window.pixel(at))
    yield from click(window, card(window, name, caption))
