"""Making a train, dragging a section's end, banking and undoing that, and editing the curve."""

import sys

import bpy
import models

ops = bpy.ops.hitchpoint


def module(name):
    return sys.modules[f"bl_ext.user_default.hitchpoint.addon.{name}"]


def track():
    return bpy.data.objects["Track"]


def tilts():
    return [point.tilt for point in track().data.splines[0].points]


def live():
    snapshot = module("scene.snapshot").SceneSnapshot(
        bpy.context.scene, bpy.context.view_layer, fresh=False
    )
    return module("reading.laps").live_lap(snapshot, snapshot.by_name["Track Train"])


def steps(window):
    rail, cars = models.coaster()
    models.select(rail)
    yield from window.open_sidebar("RIDE")
    yield from window.call(ops.make_rail, "INVOKE_DEFAULT")
    models.select(*cars, rail)
    yield from window.call(ops.make_train, "INVOKE_DEFAULT")
    assert live().lap.is_complete

    yield from window.look((18, 10, 150), (18, 12, 0))
    curve, end = live().lap.course.rail.curve, track().hitchpoint.rail.sections[1].end
    yield from window.wait(0.5)
    yield from window.drag(*(window.pixel(curve.pose(at).position) for at in (end, end - 20)))
    assert abs(track().hitchpoint.rail.sections[1].end - (end - 20)) < 0.5
    assert live().lap.stall
    yield from window.until(lambda: bpy.context.window_manager.hitchpoint.problems)
    assert "stalls at" in bpy.context.window_manager.hitchpoint.problems[0].text
    yield from window.press("Z", ctrl=True)
    assert track().hitchpoint.rail.sections[1].end == end

    before = live().side
    yield from window.call(ops.bank_rail, "INVOKE_DEFAULT")
    assert any(tilts()) and live().side < before / 3
    yield from window.press("Z", ctrl=True)
    assert not any(tilts()) and live().side == before

    yield from window.press("TAB")
    for number, point in enumerate(track().data.splines[0].points):
        point.select = number == 11
    for key in ("G", "Z", "NUMPAD_2", "NUMPAD_0"):
        yield from window.press(key)
    assert live().lap.stall
    yield from window.press("ESC")
    assert live().lap.is_complete
