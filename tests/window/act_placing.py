"""Places seats, sockets, a grab point and a door's hinge with the mouse, each as its ghost showed."""

import bpy
import driver
import models
from mathutils import Vector

ops = bpy.ops.hitchpoint


def take_tool(window, kind, **settings):
    if driver.installed("panels.tool").kind_in_hand(bpy.context) != kind:
        yield from window.call(ops.use_tool, kind=kind)
    tool = window.window.workspace.tools.from_space_view3d_mode("OBJECT")
    for name, value in settings.items():
        setattr(tool.operator_properties("hitchpoint.place_point"), name, value)


def active():
    return bpy.context.view_layer.objects.active


def is_at(obj, place, slack):
    return (obj.matrix_world.translation - Vector(place)).length < slack


def seats(window):
    models.kart()
    yield from window.look((4.2, -1.6, 2.6), (0, 0, 0.7))
    yield from take_tool(window, "SEAT", name="Driver")
    yield from window.click(window.pixel((0.3, 0.55, 0.68)))
    first = active()
    assert first.name == "Driver" and is_at(first, (0.3, 0.55, 0.68), 0.02)
    edge = first.matrix_world @ first.hitchpoint.seat.knee
    assert abs(edge.y - 0.175) < 0.03
    # Where the first seat's handle would be.
    yield from window.click(window.pixel(edge + Vector((0, 0.02, 0))))
    assert active() != first and active().hitchpoint.kind == "SEAT"
    assert first.hitchpoint.export_name == "Driver" != active().hitchpoint.export_name


def sockets(window):
    models.clear()
    models.kit().box("Wall", (2, 0.4, 2), (0, 0, 1), "white")
    yield from window.look((5, -3, 2.5), (0, 0, 1))
    yield from take_tool(window, "SOCKET", name="", type="wall", polarity="NEUTRAL", snap="FACE")
    yield from window.click(window.pixel((1, -0.1, 1.7)))
    socket = active().hitchpoint.socket
    assert is_at(active(), (1, 0, 1), 1e-4) and (socket.type, socket.polarity) == (
        "wall",
        "NEUTRAL",
    )
    yield from take_tool(window, "SOCKET", snap="GRID")
    yield from window.click(window.pixel((0.45, -0.2, 1.3)))
    assert is_at(active(), (0.5, -0.2, 1.25), 1e-4)


def door_and_mug(window):
    models.clear()
    make = models.kit()
    post = make.box("Post", (0.2, 0.2, 2.2), (-0.6, 0, 1.1), "steel")
    door = make.box("Door", (1, 0.06, 2), (0.6, 0, -0.1), "wood", post)
    mug = make.box("Mug", (0.2, 0.2, 0.2), (1.2, 0, 0.1), "red")
    yield from window.look((1, -5, 2), (0, 0, 1))
    yield from take_tool(
        window, "SOCKET", type="", polarity="MALE", snap="NONE", preset="Door Hinge"
    )
    yield from window.click(window.pixel((-0.46, -0.03, 1)))
    assert abs(active().matrix_world.col[2].z) > 0.999 and active().parent == door
    assert (door.hitchpoint.body.motion, post.hitchpoint.body.motion) == ("DYNAMIC", "STATIC")
    yield from take_tool(window, "GRAB")
    yield from window.click(window.pixel((1.2, -0.1, 0.1)))
    assert mug.hitchpoint.body.motion == "DYNAMIC"
    yield from window.call(ops.check)
    assert not bpy.context.window_manager.hitchpoint.problems


def steps(window):
    yield from window.open_sidebar("PLACE")
    for part in (seats, sockets, door_and_mug):
        yield from part(window)
