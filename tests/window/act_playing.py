"""A take by keyboard and mouse: walks to a seat, rides, leaves, and throws a crate."""

import math

import bpy
import driver
import models
from mathutils import Quaternion, Vector

ops = bpy.ops.hitchpoint


def playing():
    return bpy.context.window_manager.hitchpoint.playing


def state():
    view = driver.Window().area().spaces.active
    objects = {
        obj.name: (obj.matrix_world.copy(), len(obj.constraints)) for obj in bpy.data.objects
    }
    scene = bpy.context.scene
    return (
        objects,
        scene.frame_current,
        scene.frame_subframe,
        len(scene.hitchpoint.cues),
        view.lens,
        view.region_3d.view_location.copy(),
    )


def start(window):
    """Returns the live game, which the operator keeps to itself."""
    core, made = driver.installed("core.simulation.play"), []
    original = core.Play.__init__
    core.Play.__init__ = lambda self, *given: made.append(self) or original(self, *given)
    yield from window.move((600, 500))
    yield from window.call(ops.play, "INVOKE_DEFAULT")
    core.Play.__init__ = original
    assert playing()
    return made[0]


def face(window, play, point, tries=3):
    """By moving the mouse."""
    for _ in range(tries):
        x, y, z, w = play.view
        ahead = Quaternion((w, x, y, z)) @ Vector((0, -1, 0))
        toward = (Vector(point) - Vector(play.grabber.position)).normalized()
        left, up = -ahead.xy.angle_signed(toward.xy), math.asin(toward.z) - math.asin(ahead.z)
        window.pointer = (
            window.pointer[0] - round(left / 0.003),
            window.pointer[1] + round(up / 0.003),
        )
        yield from window.send("MOUSEMOVE")


def walk_until(window, play, name, arrived):
    yield from face(window, play, play.world[name].position)
    yield from window.send("W", "PRESS")
    end = play.world.time + 20
    while not arrived() and play.world.time < end:
        yield from face(window, play, play.world[name].position, 1)
    yield from window.send("W", "RELEASE")
    assert arrived()


def zoom_every_way(window):
    view = window.area().spaces.active.region_3d
    for event, right, up, closer in (
        ("WHEELUPMOUSE", 0, 0, True),
        ("WHEELDOWNMOUSE", 0, 0, False),
        ("TRACKPADPAN", 0, -40, True),
        ("TRACKPADPAN", 0, 40, False),
        ("TRACKPADZOOM", -40, 0, True),
        ("TRACKPADZOOM", 40, 0, False),
    ):
        yield from window.move((600, 500))
        yield from window.wait(0.2)
        was, window.pointer = view.view_distance, (600 + right, 500 + up)
        yield from window.send(event, "PRESS" if "WHEEL" in event else "NOTHING")
        yield from window.until(lambda was=was: abs(view.view_distance - was) > 0.5, 10)
        assert (view.view_distance < was) == closer, event
    yield from window.move((600, 500))


def steps(window):
    models.playground()
    yield from window.open_sidebar("ANIMATE")
    yield from window.call(bpy.ops.ed.undo_push, message="Playground")
    before = state()
    play = yield from start(window)
    yield from window.press("SPACE")
    yield from walk_until(window, play, "Seat", lambda: play.character.position[1] < 3.5)
    yield from zoom_every_way(window)
    yield from window.press("ESC")
    assert not playing() and state() == before

    play = yield from start(window)
    yield from walk_until(window, play, "Seat", lambda: play.inviting_seat)
    yield from window.press("E")
    yield from window.until(lambda: play.character.is_attached, 10)
    boarded = Vector(play.character.position)
    yield from window.until(lambda: (Vector(play.character.position) - boarded).length > 0.5)
    yield from window.press("E")
    yield from window.until(lambda: not play.character.is_attached, 10)
    yield from walk_until(
        window,
        play,
        "Crate",
        lambda: math.dist(play.grabber.position, play.world["Crate"].position) < 1.9,
    )
    yield from window.wait(0.5)
    yield from face(window, play, play.world["Crate"].position)
    yield from window.press("LEFTMOUSE")
    yield from window.until(lambda: play.grabber.held_body, 10)
    yield from window.wait(1)
    yield from window.press("RIGHTMOUSE")
    yield from window.wait(2)
    yield from window.press("RET")
    yield from window.until(lambda: not playing(), 60)

    data = bpy.context.scene.hitchpoint
    assert [event.type for event in data.events] == ["attach", "detach", "grab", "throw"]
    for name in ("Mannequin", "Crate"):
        assert (
            math.dist(bpy.data.objects[name].matrix_world.translation, play.world[name].position)
            < 0.001
        )
    yield from window.move((600, 500))
    yield from window.press("Z", ctrl=True)
    assert state() == before
