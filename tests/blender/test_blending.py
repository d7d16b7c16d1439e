"""Poses coming in and going out: every bone stays on its parent, and turns by degrees."""

import math

import pytest
from mathutils import Matrix
from motion_checks import sharpest_turn, widest_gap
from rigs import build_rig
from scenes import *

FROM_FBX = {
    "inside": Matrix.Rotation(-math.pi / 2, 4, "X") @ Matrix.Scale(100, 4),
    "rotation_euler": (math.pi / 2, 0, 0),
    "scale": (0.01,) * 3,
}


@pytest.mark.parametrize("variant", [{}, FROM_FBX, {"scale": (-1, 1, 1)}])
def test_a_driver_gets_in_and_out_in_one_piece(variant):
    floor()
    cart = body(cube("Cart", (1, 2, 0.4), location=(0, 0, 0.2)), "STATIC")
    seat = point("Seat", cart, (0, 0, 0.5))
    select(seat)
    ops.apply_preset(name="DRIVER")
    way_out = add("Exit", None, (1.1, 0, -0.2), cart, rotation_euler=(0, 0, math.pi / 2))
    configure(seat, restore_mode="EXIT_POINT", restore_reference=way_out)
    rig, bones = build_rig("mixamo", location=(1.2, 0, 0), **variant)
    select(rig)
    ops.make_character()
    ops.add_cue(action="SIT", frame=5, subject="Rig", target="Seat", ease=0.5)
    ops.add_cue(action="DETACH", frame=30, subject="Rig")
    ops.bake()
    frames = range(1, 45)
    assert where(rig, 44)[0] > 1
    assert widest_gap(rig, frames, bones["hips"]) < 1e-4
    assert 5 < sharpest_turn(rig, frames) < 45
