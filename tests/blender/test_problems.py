"""Each problem is found, names its object, and goes away with its fix."""

import math
import sys

import bpy
import pytest
from builders import near
from scenes import *


def listed():
    ops.check()
    return [(each.code, each.subject) for each in bpy.context.window_manager.hitchpoint.problems]


def pair(gap=0.0, turn=0.0, size=1.0, shape="BOX", **female):
    """A dynamic part on top of a static one."""
    base, part = (
        body(cube("Base"), "STATIC", shape),
        body(cube("Part", (size,) * 3, location=(0, 0, 1 + gap)), shape=shape),
    )
    point("Pin", base, (0, 0, 0.5), "SOCKET")
    eye = point("Eye", part, (0, 0, -0.5), "SOCKET", rotation_euler=(turn, 0, 0))
    configure(eye, **{"polarity": "FEMALE", **female})


def loose():
    body(cube("Near")), body(cube("Far", location=(9, 0, 0)))
    point("Seat", None, (0, -0.3, 0.6))


def deleted_subject():
    floor()
    character()
    ops.add_cue(action="JUMP", subject="Rider")
    bpy.ops.object.delete()


def rigid():
    body(cube("Crate"))
    bpy.ops.rigidbody.object_add()
    bpy.context.object.rigid_body.mass = 7


FAULTS = {
    "loose": (loose, "NO_BODY", "Seat"),
    "on a plain mesh": (lambda: point("Seat", cube("Chair"), (0, -0.3, 0.5)), "NO_BODY", "Seat"),
    "both male": (lambda: pair(polarity="MALE"), "NO_PARTNER", "Eye"),
    "case": (lambda: pair(type="Default"), "TYPE_SPELLING", "Eye"),
    "space": (lambda: pair(type="default "), "TYPE_SPELLING", "Eye"),
    "gap": (lambda: pair(gap=0.03), "NEARLY_MATED", "Eye"),
    "turn": (lambda: pair(turn=0.2, size=0.5), "NEARLY_MATED", "Eye"),
    "opposite": (lambda: pair(turn=math.pi), "OPPOSITE", "Eye"),
    "overlap": (lambda: pair(size=1.04), "OVERLAP", "Pin"),
    "swallowed": (lambda: pair(size=5, shape="MESH"), "OVERLAP", "Pin"),
    "cue": (deleted_subject, "BROKEN_CUE", "Rider"),
    "rigid body": (rigid, "RIGID_BODY", "Crate"),
    "keys": (
        lambda: animate(body(cube("Cart")), "location", {1: (0, 0, 0), 9: (1, 0, 0)}),
        "IGNORED_ANIMATION",
        "Cart",
    ),
    "bare": (lambda: body(add("Bare")), "NO_GEOMETRY", "Bare"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_problem_is_listed_and_fixed(name):
    build, code, subject = FAULTS[name]
    build()
    bpy.context.scene.frame_set(7)
    before = snapshot()
    assert listed()[0] == (code, subject) and snapshot() == before
    first = bpy.context.window_manager.hitchpoint.problems[0]
    assert first.fix and (f'"{subject}"' in first.text or code == "OVERLAP")
    ops.fix_problem(index=0)
    assert listed() == []
    ops.bake()
    assert messages() == ""
    if name == "rigid body":
        assert bpy.data.objects["Crate"].hitchpoint.body.mass == near(7)


@pytest.mark.parametrize("shape", ["BOX", "HULL", "MESH", "CYLINDER", "SPHERE"])
def test_parts_that_only_touch_are_fine(shape):
    pair(shape=shape)
    assert listed() == []


@pytest.mark.parametrize("demo", installed("addon.demos").TITLES)
def test_the_demos_have_none(demo):
    ops.add_demo(demo=demo.upper())
    bpy.context.scene.frame_set(90)
    assert listed() == [] and not bpy.context.scene.hitchpoint.is_out_of_date


def test_problems_with_no_obvious_fix(monkeypatch):
    seat = point("Seat", body(cube("Car")))
    configure(seat, restore_mode="EXIT_POINT")
    monkeypatch.setitem(sys.modules, "rapier3d", None)
    assert listed() == [("NO_ENGINE", ""), ("WRONG_VALUE", "Seat")]
    with pytest.raises(RuntimeError, match="no one obvious fix"):
        ops.fix_problem(index=1)
    select()
    ops.select_problem(index=1)
    assert bpy.context.selected_objects == [seat]


def test_a_duplicate_left_in_place_is_a_problem_before_any_bake():
    floor()
    body(cube("Crate", location=(0, 0, 2)))
    bpy.ops.object.duplicate()
    ops.check()
    [problem] = bpy.context.window_manager.hitchpoint.problems
    assert (problem.code, problem.subject, problem.other) == ("STACKED", "Crate.001", "Crate")
    ops.bake()
    assert messages().count("in the same place") == 1
    bpy.context.object.location.x = 1
    ops.check()
    assert not bpy.context.window_manager.hitchpoint.problems
