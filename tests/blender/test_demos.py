"""Each demo does what it says."""

import math

import bpy
import pytest
from builders import near
from scenes import *


def baked(name):
    ops.add_demo(demo=name.upper())
    assert messages() == ""
    return bpy.context.scene


def test_loop():
    scene = baked("loop")
    rig = scene.objects["Daring"]
    scene.frame_set(scene.frame_end)
    heights = [(rig.matrix_world @ bone.head).z for bone in rig.pose.bones if bone.parent]
    assert min(heights) > 0 and max(heights) < 0.6
    assert world(scene.objects["Steady"], 62)[2, 2] < -0.9


def test_basket():
    scene = baked("basket")
    told = [event.type for event in scene.hitchpoint.events if event.type != "arrive"]
    assert told == ["grab", "give", "throw"]
    x, y, z = where(scene.objects["Ball"], scene.frame_end) - scene.objects["Basket"].location
    assert (x * x + y * y) ** 0.5 < 0.25 and z == near(0.11, 0.005)


def test_crane():
    joints = baked("crane").hitchpoint.joints
    assert [(joint.female, joint.broke) for joint in joints] == [
        ("Crate Top", False),
        ("Ingot Top", True),
    ]
    assert joints[1].last_frame > 290


def test_hand():
    scene = baked("hand")
    assert where(scene.objects["Battery"], scene.frame_end) == near((0.72, 0.5, 1.3), 0.002)
    assert sum(where(obj)[2] < 0.5 for obj in scene.objects if obj.name.startswith("Can")) >= 3


def test_ferris():
    scene = baked("ferris")
    tall, short = scene.objects["Tall"], scene.objects["Short"]
    assert min(where(tall, 290)[2], where(short)[2]) > 8 and world(tall)[2, 2] > 0.98
    assert [where(tall, scene.frame_end), where(short)] == near(
        [(-1.9, -3.5, 0), (1.9, -3.5, 0)], 0.01
    )


def test_drive():
    scene = baked("drive")
    driver, passenger = scene.objects["Driver"], scene.objects["Passenger"]
    assert where(driver, 200)[:2] == near((0.38, 0.2), 0.01)
    assert [where(driver, scene.frame_end), where(passenger)] == near(
        [(3, -50, 0), (-3, -50, 0)], 0.01
    )


def test_kit():
    scene = baked("kit")
    level = installed("addon.kits.level").current_level(bpy.context)
    assert sum(bool(obj.instance_collection) for obj in scene.objects) == 15
    assert [end.pose.position for end in level.open_ends()] == near([(7.5, -3, 0)], 1e-5)
    assert where(scene.objects["Visitor"], scene.frame_end) == near((-6, -3, 0), 0.05)


def test_coaster():
    scene = baked("coaster")
    assert [event.type for event in scene.hitchpoint.events] == ["attach"] * 2
    front = scene.objects["Car 1"]
    assert where(front, scene.frame_end) == near(where(front, 1), 0.01) and not front.animation_data
    ops.analyze_ride()
    for rider in scene.hitchpoint.ride.riders:
        assert abs(installed("addon.ride.analysing").figures_of(rider)[:, 2]).max() < 0.3


def test_swing():
    scene = baked("swing")
    assert not any(joint.broke for joint in scene.hitchpoint.joints)
    leans = [math.acos(world(scene.objects[f"Chair {n}"], 290)[2, 2]) for n in range(1, 7)]
    assert all(0.75 < lean < 0.95 for lean in leans)
    loads = {joint.male: joint.peak_force for joint in scene.hitchpoint.joints}
    assert loads["Hook 1"] / loads["Hook 2"] == pytest.approx((85 + 15) / 15, rel=0.1)
