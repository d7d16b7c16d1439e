"""Places a seat with the mouse, drags a gizmo and a cue, bakes, cancels a bake, and undoes it all."""

import math

import bpy
import models
from mathutils import Vector

ops = bpy.ops.hitchpoint


def data():
    return bpy.context.scene.hitchpoint


def status():
    return bpy.context.window_manager.hitchpoint


def seat():
    return bpy.data.objects["Seat"]


def state():
    objects = {obj.name: (obj.hitchpoint.kind, len(obj.constraints)) for obj in bpy.data.objects}
    markers = [(marker.name, marker.frame) for marker in bpy.context.scene.timeline_markers]
    return objects, bpy.data.actions.keys(), markers, len(data().cues), data().bake_summary


def undo(window):
    yield from window.move((300, 800))
    yield from window.press("Z", ctrl=True)


def place(window):
    yield from window.call(ops.use_tool, kind="SEAT")
    tool = window.window.workspace.tools.from_space_view3d_mode("OBJECT")
    tool.operator_properties("hitchpoint.place_point").fit = False  # For handles in known places.
    on_bench = window.pixel((0.3, 0.55, 0.68))
    yield from window.drag(on_bench, window.pixel((0.3, -1, 0.68)), release=False)
    yield from window.press("ESC")
    yield from window.send("LEFTMOUSE", "RELEASE")
    assert "Seat" not in bpy.data.objects

    yield from window.drag(on_bench, window.pixel((1.3, 0.55, 0.68)))
    assert (seat().matrix_world.to_3x3() @ Vector((0, -1, 0))).x > 0.99
    yield from undo(window)
    yield from window.click(on_bench)
    assert (seat().matrix_world.translation - Vector((0.3, 0.55, 0.68))).length < 0.02
    assert (seat().parent.name, seat().parent.hitchpoint.body.motion) == ("Kart", "KINEMATIC")


def drag_gizmos(window):
    def on_seat(*local):
        return window.pixel(seat().matrix_world @ Vector(local))

    yield from window.call(ops.use_tool, kind="SEAT")  # Puts the tool down.
    yield from window.drag(on_seat(0, -0.33, -0.45), on_seat(0, -0.6, -0.35))
    assert (seat().hitchpoint.seat.foot - Vector((0, -0.6, -0.35))).length < 0.02
    yield from window.drag(on_seat(0, 0.12, 0.55), on_seat(0, 0.12 + 0.275, 0.476))
    assert abs(math.degrees(seat().hitchpoint.seat.back_angle) - 120) < 3
    yield from undo(window)
    assert abs(math.degrees(seat().hitchpoint.seat.back_angle) - 90) < 1e-3
    assert seat().hitchpoint.seat.foot.y < -0.5
    yield from window.drag(on_seat(0, -1.5, 0), on_seat(0, -1, 0), release=False)
    assert abs(seat().hitchpoint.seat.enter_distance - 1) < 0.03
    yield from window.press("ESC")
    yield from window.send("LEFTMOUSE", "RELEASE")
    assert seat().hitchpoint.seat.enter_distance == 1.5
    assert "Seat.001" not in bpy.data.objects


def drag_cues(window):
    yield from window.call(ops.add_mannequin)
    bpy.context.scene.frame_set(20)
    yield from window.call(ops.sit_now)
    region = window.region(area="DOPESHEET_EDITOR")
    if bpy.app.version >= (5, 0, 0):
        y = region.y + region.height - 31
        yield from window.drag((window.on_timeline(20)[0], y), (window.on_timeline(32)[0], y))
        assert data().cues[0].frame == 32
    top = window.area("DOPESHEET_EDITOR").y + window.area("DOPESHEET_EDITOR").height + 1
    yield from window.drag((700, top), (700, top + 110))
    yield from window.wait(0.5)
    # Blender makes no drags of simulated events, so the marker is moved by its key.
    yield from window.click(window.on_timeline(data().cues[0].frame))
    yield from window.press("G")
    yield from window.move(window.on_timeline(60))
    yield from window.press("RET")
    yield from window.until(lambda: data().cues[0].frame > 40, 10)
    assert bpy.context.scene.timeline_markers["Mine"].frame == 100


def bake_and_cancel(window):
    yield from window.call(ops.bake, "INVOKE_DEFAULT")
    yield from window.until(lambda: not status().baking)
    assert data().bake_summary and not data().is_out_of_date
    bpy.context.scene.frame_end = 200_000
    before = state()
    yield from window.call(ops.bake, "INVOKE_DEFAULT")
    assert status().baking
    yield from window.press("ESC")
    yield from window.until(lambda: not status().baking, 10)
    assert state() == before and data().is_out_of_date
    bpy.context.scene.frame_end = 130


def steps(window):
    models.kart()
    bpy.context.scene.timeline_markers.new("Mine", frame=100).select = False
    yield from window.open_sidebar("ANIMATE")
    yield from window.look((4.2, -1.6, 2.6), (0, 0, 0.7))
    yield from window.call(bpy.ops.ed.undo_push, message="Kart")
    start = state()
    for part in (place, drag_gizmos, drag_cues, bake_and_cancel):
        yield from part(window)
    for _ in range(12):
        if state() != start:
            yield from undo(window)
    assert state() == start
    for _ in range(12):
        yield from window.press("Z", ctrl=True, shift=True)
    assert data().bake_summary and data().cues[0].frame > 40

    bpy.ops.preferences.addon_disable(module="bl_ext.user_default.hitchpoint")
    yield from window.click(window.pixel((0, 0, 0.4)))
    yield from window.wait(1)
