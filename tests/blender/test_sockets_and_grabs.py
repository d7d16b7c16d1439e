import math

import bpy
import jsonschema
import pytest
from builders import G, near
from scenes import *

from hitchpoint.core.schemas.generate import schemas


def hook_and_load(mass=10, gap=0, **recipe):
    hook = body(cube("Hook", location=(0, 0, 5)), "STATIC")
    load = body(cube("Load", location=(0, 0, 4 - gap)), mass=mass)
    configure(point("Eye", hook, (0, 0, -0.5), "SOCKET"), polarity="FEMALE")
    configure(point("Pin", load, (0, 0, 0.5), "SOCKET"), **recipe)
    return load


@pytest.mark.parametrize(("mass", "broke"), [(50, False), (52, True)])
def test_a_joint_holds_or_breaks_and_its_load_is_kept(scene, mass, broke):
    load = hook_and_load(mass, max_force=500)
    before = snapshot()
    ops.bake()
    [joint] = scene.hitchpoint.joints
    assert (joint.broke, where(load, 49)[2] < 0) == (broke, broke)
    assert '"Load" falls past all the scenery' in messages() if broke else messages() == ""
    assert joint.peak_force == pytest.approx(mass * G, rel=0.01)
    assert installed("addon.bake.results").load_at(joint, "force", 20) == (
        None if broke else near(mass * G, 1)
    )
    scene.frame_set(1)
    ops.clear_bake()
    assert snapshot() == before and not scene.hitchpoint.joints


def test_a_joint_that_holds_ends_on_the_scenes_last_frame(scene):
    scene.frame_end = 10  # Between two ticks.
    hook_and_load()
    ops.bake()
    assert scene.hitchpoint.joints[0].last_frame == 10


def test_cues_part_and_switch_sockets():
    load = hook_and_load(gap=0.2, attraction=True)
    ops.add_cue(action="SET_ENABLED", frame=20, subject="Eye", value=False)
    ops.add_cue(action="DISCONNECT", frame=25, subject="Pin")
    ops.bake()
    assert (where(load, 24)[2], where(load, 49)[2]) == near((4, 4 - G / 2), 0.02)


def test_a_near_miss_and_an_overlap_are_explained():
    hook_and_load(gap=0.03)
    ops.bake()
    assert '"Pin" missed "Eye": came within 3 cm and 0°; needs 1 cm and 5°' in messages()
    bpy.data.objects["Pin"].location.z, bpy.data.objects["Load"].location.z = 0.3, 4.2
    ops.bake()
    assert "overlap by 20.0 cm" in messages()


def test_settings_reach_an_engines_space():
    load = hook_and_load(
        connection_type="HINGE", hinge_limits=(math.radians(-10), math.radians(80)), max_force=500
    )
    point("Handle.001", load, (0.5, 0, 0), "GRAB")
    document = exported(ops.export_attachments, target="UNREAL")
    jsonschema.validate(document, schemas()["attachments"])
    jsonschema.validate(exported(), schemas()["scenario"])
    entry = by_name(document["bodies"])["Load"]
    wanted = {
        "hinge_limits": [-80, 10],
        "search_distance": 50,
        "max_force": 500,
        "max_torque": None,
    }
    assert wanted.items() <= entry["sockets"][0].items()
    assert [(p["name"], p["position"]) for p in entry["grab_points"]] == [("Handle", [50, 0, 0])]


def a_camera():
    camera = add(
        "Hand", bpy.data.cameras.new("Camera"), rotation_euler=(math.pi / 2, 0, -math.pi / 2)
    )
    return animate(camera, "location", {1: (0, 0, 1), 20: (0, 0, 2)})


def an_empty():
    return animate(add("Hand"), "location", {1: (0, 0, 1), 20: (0, 0, 2)})


def a_hand_bone(owner=None):
    bpy.ops.object.armature_add(location=(0, 0, 0))
    rig = bpy.context.object
    hand = add(
        "Hand",
        parent=rig,
        parent_type="BONE",
        parent_bone="Bone",
        rotation_euler=(-math.pi / 2, 0, 0),
    )
    animate(rig.pose.bones[0], "location", {1: (0, 0, 0), 20: (0, 1, 0)})
    if owner:
        owner()
    return hand


@pytest.mark.parametrize(
    "make", [a_camera, an_empty, a_hand_bone, lambda: a_hand_bone(ops.make_character)]
)
def test_any_kind_of_grabber_lifts_and_throws(make):
    floor()
    hand = make()
    crate = body(cube("Crate", (0.4, 0.4, 0.4), location=(1, 0, 1)))
    point("Grip", crate, kind="GRAB")
    select(hand)
    ops.make_grabber()
    ops.add_cue(action="GRAB", frame=1, subject="Hand")
    ops.add_cue(action="THROW", frame=43, subject="Hand", velocity=(4, 0, 0))
    ops.bake()
    assert messages() == ""
    assert where(crate, 43) == near((1, 0, 2), 0.005)
    assert where(crate, 49) == near((2, 0, 2 - G / 32), 0.01)


def test_a_grabber_on_a_character_is_a_new_empty_at_its_eyes_with_a_hold_point():
    floor()
    rider = character(location=(0, 0, 0.9), rotation_euler=(0, 0, math.pi / 2))
    ops.make_grabber()
    hand = bpy.context.active_object
    assert (hand.parent, rider.hitchpoint.kind) == (rider, "CHARACTER")
    assert where(hand, local=(1, 0, 0)) == near((1.09, 0, 1.683), 1e-4)
    configure(hand, attach_to=add("Hold", location=(0.5, 0, -0.3), parent=hand))
    crate = body(cube("Crate", (0.4, 0.4, 0.4), location=(1, 0, 1.6)), mass=2)
    ops.add_cue(action="GRAB", frame=1, subject=hand.name)
    ops.add_cue(action="THROW", frame=43, subject=hand.name, impulse=(8, 0, 0))
    ops.bake()
    assert where(crate, 43) == near((0.69, 0, 1.383), 0.005) and where(crate, 49)[0] == near(
        1.69, 0.01
    )
