"""Our work after an edit that is nothing to do with us, in files that are large in one way."""

from __future__ import annotations

import statistics
from collections.abc import Callable
from contextlib import ExitStack

import bpy
from bpy.types import Object
from installed import kit, module, ops, start

from . import Result, seconds
from .rides import train

_CUES, _OBJECTS = 5000, 20_000

_drawn: dict[str, object] = {}


def _scenery(count: int) -> list[Object]:
    mesh = kit.box("Rock", (1, 1, 1), (0, 50, 0), "steel").data
    rocks = [bpy.data.objects.new(f"Rock {number}", mesh) for number in range(count)]
    for number, rock in enumerate(rocks):
        rock.location = number % 200 * 2, 50 + number // 200 * 2, 0
        kit.scene().collection.objects.link(rock)
    return rocks


def _baked_ride(cues: int) -> None:
    start()
    crates = train(49)[-4:]
    data = kit.scene().hitchpoint
    data.show_markers = False
    for number in range(cues):
        cue = data.cues.add()
        cue.action, cue.frame, cue.subject = "PUSH", 1 + number % 48, crates[number % 4]
    data.show_markers = True
    ops.bake()


def _pause_and_redraw() -> None:
    """Does what the timer does when the artist pauses, and what the next redraw works out."""
    context, scene = bpy.context, kit.scene()
    module("addon.handlers").settle(context)
    if module("addon.properties.usage").usage.is_in_use():
        build = module("addon.overlay.build")
        if _drawn.get("stamp") != (stamp := build.stamp(scene, context.view_layer)):
            _drawn["stamp"] = stamp
            snapshot = module("addon.scene.snapshot").SceneSnapshot
            build.compose(snapshot(scene, context.view_layer, fresh=False))
        module("addon.properties.markers").were_edited(scene)
    module("addon.cues.goals").draggable_goals(context)
    module("addon.bake.staleness").seems_out_of_date(scene)


def _our_work(edit: Callable[[int], object]) -> tuple[float, float]:
    """Returns the seconds that we take over an edit, and those that Blender takes."""
    handlers, handler = bpy.app.handlers.depsgraph_update_post, module("addon.handlers")._updated
    handled: list[float] = []

    def timed(*arguments: object) -> None:
        handled.append(seconds(lambda: handler(*arguments)))

    ours, blenders = [], []
    with ExitStack() as stack:
        handlers[index := handlers.index(handler)] = timed
        stack.callback(handlers.__setitem__, index, handler)
        _pause_and_redraw()
        for number in range(9):
            handled.clear()
            edit(number)
            blenders.append(seconds(bpy.context.view_layer.update) - sum(handled))
            in_handler = sum(handled)
            ours.append(in_handler + seconds(_pause_and_redraw))
    return statistics.median(ours), statistics.median(blenders)


def _edits(rocks: list[Object]) -> dict[str, Callable[[int], object]]:
    def move(number: int) -> None:
        rocks[number].location.z += 1  # Another each time, since a first move could cost more.

    def add(number: int) -> None:
        kit.scene().collection.objects.link(rocks[number].copy())

    return {"moving": move, "adding": add}


def _in_use(what: str, rocks: list[Object]) -> list[Result]:
    def forget(_: int) -> None:
        module("addon.blender.changes").lose_track()

    afresh = _our_work(forget)[0]
    results = []
    for name, edit in _edits(rocks).items():
        taken = _our_work(edit)[0]
        title = f"Our work after {name} a rock, with {what} ÷ working everything out again"
        detail = f"{taken * 1000:.1f} ms against {afresh * 1000:.0f} ms"
        results.append(Result(title, taken / afresh, detail, at_most=0.1))
    return results


def _not_in_use() -> list[Result]:
    start()
    results = []
    for name, edit in _edits(_scenery(_OBJECTS)).items():
        ours, blenders = _our_work(edit)
        title = f"Our work after {name} one of 20,000 objects, with no Hitchpoint data ÷ Blender's"
        detail = f"{ours * 1000:.2f} ms against {blenders * 1000:.1f} ms"
        results.append(Result(title, ours / blenders, detail, at_most=0.05))
    return results


def run() -> list[Result]:
    _baked_ride(_CUES)
    results = _in_use("5,000 cues", _scenery(10))
    _baked_ride(0)
    return results + _in_use("20,000 objects", _scenery(_OBJECTS)) + _not_in_use()
