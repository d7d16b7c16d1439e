import math

import bpy
import jsonschema
import numpy as np
import pytest
from builders import near
from mathutils import Matrix
from rigs import STYLES, build_rig, found_bones
from scenes import *

from hitchpoint.core.schemas.generate import schemas

Y_UP = Matrix.Rotation(-math.pi / 2, 4, "X") @ Matrix.Scale(100, 4)
VARIANTS = {
    "plain": dict,
    "from fbx": lambda: {
        "inside": Y_UP,
        "rotation_euler": (math.pi / 2, 0, 0),
        "scale": (0.01,) * 3,
    },
    "turned parent": lambda: {
        "parent": add("Parent", location=(1, 1, 0), rotation_euler=(0, 0, 2))
    },
    "built sideways": lambda: {"inside": Matrix.Rotation(-math.pi / 2, 4, "Z")},
    "mirrored": lambda: {"scale": (-1, 1, 1)},
    "no hands or feet": lambda: {"without": ("*hand", "*foot")},
}


def chair(**settings):
    floor()
    legs = body(cube("Chair", (0.5, 0.45, 0.45), (0, -0.1, 0.225), location=(0, 3, 0)), "STATIC")
    return configure(point("Seat", legs, (0, 0, 0.45)), **settings)


def sit(rig, frame=1):
    select(rig)
    ops.make_character()
    ops.add_cue(action="SIT", frame=frame, subject=rig.name, target="Seat")
    return rig


def joint(rig, bone, frame=None, end="head"):
    """From the floor under the seat."""
    matrix = world(rig, frame)
    bone = rig.evaluated_get(bpy.context.evaluated_depsgraph_get()).pose.bones[bone]
    return (matrix @ (*getattr(bone, end), 1))[:3] - (0, 3, 0)


def assert_seated(rig, bones, height, frame=20):
    for side in ("left", "right"):
        hip, knee = (joint(rig, bones[f"{side}_{part}"], frame) for part in ("thigh", "shin"))
        ankle = joint(rig, bones[f"{side}_shin"], end="tail")
        assert 0.029 * height < hip[2] - 0.45 < 0.056 * height
        # The pelvis is on the seat's point, or as far forward as gets the knees past the edge.
        assert abs(hip[1]) < 0.01 or (hip[1] < 0 and -0.33 - 0.05 * height < knee[1] < -0.33)
        thigh, shin = ((b - a) / np.linalg.norm(b - a) for a, b in ((hip, knee), (knee, ankle)))
        assert thigh[1] < -0.97 and shin[2] < -0.85 and ankle[2] > -0.01


def skin_points(rig):
    graph = bpy.context.evaluated_depsgraph_get()
    skins = [obj.evaluated_get(graph) for obj in rig.children if obj.find_armature()]
    return np.array(
        [(skin.matrix_world @ v.co)[:] for skin in skins for v in skin.data.vertices]
    ) - (0, 3, 0)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("style", STYLES)
def test_any_rig_is_read_and_bends_to_the_seat(style, variant):
    chair()
    rig, truth = build_rig(style, **VARIANTS[variant]())
    sit(rig)
    assert found_bones(rig) == truth
    ops.bake()
    assert messages() == ""
    assert_seated(rig, truth, 1.8)


@pytest.mark.parametrize("height", [1.2, 1.9])
def test_a_mannequin_of_any_height_rests_on_the_cushion(height):
    chair(back_angle=math.radians(115))
    ops.add_mannequin(height=height)
    rig = sit(bpy.context.object)
    assert rig.hitchpoint.character.height == near(height, 0.005)
    ops.bake()
    assert_seated(rig, found_bones(rig), height)
    points = skin_points(rig)
    on_cushion = points[
        (points[:, 1] > -0.15 * height)
        & (points[:, 1] < 0.03)
        & (np.abs(points[:, 0]) < 0.1 * height)
    ]
    assert on_cushion[on_cushion[:, 2] > 0.38, 2].min() == near(0.45, 0.015)
    back = joint(rig, "head") - joint(rig, "hips")
    assert math.degrees(math.atan2(back[2], -back[1])) == near(115, 0.1)


def knight():
    bpy.ops.import_scene.gltf(filepath=asset("Knight.glb"))
    return bpy.data.objects["Rig"]


def test_the_knight_sits_while_his_own_animation_goes_on_and_clearing_restores_him(scene):
    chair()
    rig = sit(knight())

    def swing():
        scene.frame_set(15)
        bones = rig.pose.bones
        return np.array(bones["chest"].matrix.inverted() @ bones["hand.r"].matrix)

    own = swing()
    before = snapshot()
    ops.bake()
    assert swing() == near(own, 1e-3) and messages() == ""
    assert_seated(rig, found_bones(rig), 2.3)
    points = skin_points(rig)
    assert points[np.abs(points[:, 1] + 0.03) < 0.06, 2].min() == near(0.45, 0.06)
    scene.frame_set(15)
    ops.clear_bake()
    assert snapshot() == before


def pins(seat, **places):
    select(seat)
    ops.add_pins()
    empties = {entry.node.lower(): entry.place for entry in seat.hitchpoint.seat.filters}
    for node, location in places.items():
        empties[node].location = location
    return empties


def assert_pinned(rig, bones, empties, frame=20):
    for node, empty in empties.items():
        assert joint(rig, bones[node], frame) + np.array((0, 3, 0)) == near(where(empty), 0.005)
    for side in ("left", "right"):
        shoulder, elbow, wrist = (
            joint(rig, bones[f"{side}_{p}"]) for p in ("upper_arm", "forearm", "hand")
        )
        hip, knee, ankle = (joint(rig, bones[f"{side}_{p}"]) for p in ("thigh", "shin", "foot"))
        assert elbow[2] < (shoulder[2] + wrist[2]) / 2 and knee[2] > (hip[2] + ankle[2]) / 2


@pytest.mark.parametrize("variant", ["plain", "from fbx"])
def test_pins_are_met_and_one_out_of_reach_is_reported(variant):
    seat = chair()
    rig, bones = build_rig("mixamo", **VARIANTS[variant]())
    sit(rig)
    empties = pins(seat)
    ops.bake()
    assert_pinned(rig, bones, empties)
    jsonschema.validate(exported(), schemas()["scenario"])
    jsonschema.validate(exported(ops.export_attachments, target="UNITY"), schemas()["attachments"])
    empties["left_hand"].location.y = -1
    ops.bake()
    gap = np.linalg.norm(
        joint(rig, bones["left_hand"], 20) + np.array((0, 3, 0)) - where(empties["left_hand"])
    )
    assert f'left hand of "Rig" falls {gap * 100:.1f} cm short' in messages()
    with pytest.raises(RuntimeError, match="already"):
        pins(seat)


def test_hands_follow_pins_on_a_wheel_that_turns():
    seat = chair()
    rig, bones = build_rig()
    sit(rig)
    empties, wheel = pins(seat), add("Wheel", location=(0, -0.35, 0.38), parent=seat)
    body(animate(wheel, "rotation_euler", {1: (0, 0, 0), 49: (0, 1, 0)}), "KINEMATIC", "NONE")
    for side, x in (("left", 0.17), ("right", -0.17)):
        empties[side + "_hand"].parent, empties[side + "_hand"].location = wheel, (x, 0, 0)
    ops.bake()
    assert_pinned(rig, bones, empties, 40)


@pytest.mark.parametrize("generated", [False, True])
def test_rigify(generated):
    bpy.ops.preferences.addon_enable(module="rigify")
    try:
        seat = chair()
        select()
        (
            bpy.ops.object.armature_basic_human_metarig_add
            if generated
            else bpy.ops.object.armature_human_metarig_add
        )()
        if generated:
            bpy.ops.pose.rigify_generate()
            bpy.ops.object.mode_set(mode="OBJECT")
        rig = sit(bpy.context.object)
        bones = found_bones(rig)
        assert (bones["hips"], bones["head"]) == (
            ("torso", "head") if generated else ("spine", "spine.006")
        )
        ops.bake()
        assert_seated(rig, bones, 1.98)
        empties = pins(seat)
        skin = {role: name.replace("ORG-", "DEF-") for role, name in bones.items()}
        for finish in (ops.bake, ops.apply_bake):
            finish()
            assert_pinned(rig, skin, empties)
    finally:
        bpy.ops.preferences.addon_disable(module="rigify")


def test_a_rigs_own_ik_is_taken_along():
    chair()
    rig, bones = build_rig()
    bpy.ops.object.mode_set(mode="EDIT")
    foot, handle = rig.data.edit_bones["foot_l"], rig.data.edit_bones.new("ik_foot_l")
    handle.head, handle.tail, handle.use_deform = foot.head, foot.tail, False
    bpy.ops.object.mode_set(mode="OBJECT")
    solver = rig.pose.bones["calf_l"].constraints.new("IK")
    solver.target, solver.subtarget, solver.chain_count = rig, "ik_foot_l", 2
    sit(rig)
    ops.bake()
    assert_seated(rig, bones, 1.8)


def test_the_pose_eases_in_and_out_and_applies_as_bone_keys(scene):
    chair(ease=0.5)
    rig, bones = build_rig(location=(0, 2.4, 0))
    configure(sit(rig, frame=5), gait=False)
    ops.add_cue(action="DETACH", frame=30, subject="Rig")
    scene.frame_set(1)
    before = snapshot()
    ops.bake()
    ops.bake()

    def path():
        return np.array(
            [
                [joint(rig, bones[role], f) for role in ("hips", "left_shin", "left_foot")]
                for f in range(1, 50)
            ]
        )

    baked = path()
    assert np.linalg.norm(np.diff(baked, axis=0), axis=2).max() < 0.2
    assert baked[[3, 48], 0, 2] == near((0.99, 0.99), 0.01) and 0.62 < baked[10, 0, 2] < 0.95
    assert_seated(rig, bones, 1.8)
    scene.frame_set(1)
    ops.clear_bake()
    assert snapshot() == before
    ops.bake()
    ops.apply_bake()
    assert path() == near(baked, 1e-3)
    assert not rig.animation_data.drivers and not any(bone.constraints for bone in rig.pose.bones)


@pytest.mark.parametrize("required", [False, True])
def test_a_tracked_hand_keeps_its_animation_unless_the_seat_requires_it(required):
    seat = chair()
    rig, bones = build_rig()
    animate(
        rig.pose.bones[bones["left_upper_arm"]],
        "rotation_quaternion",
        {1: (1, 0, 0, 0), 49: (0.9, 0.44, 0, 0)},
    )
    configure(sit(rig), tracked={"LEFT_HAND"})
    select(seat)
    ops.add_filter(type="BOX", node="LEFT_HAND")
    entry = seat.hitchpoint.seat.filters[0]
    entry.place, entry.size, entry.required = seat, (1, 9, 9), required
    own = [joint(rig, bones["left_hand"], frame) for frame in (1, 40)]
    ops.bake()
    now = [joint(rig, bones["left_hand"], frame) for frame in (1, 40)]
    assert (now[1] - now[0])[1:] == near((own[1] - own[0])[1:], 0.005)
    assert now[0][0] == near(0.5 if required else own[0][0], 0.005)


def test_an_unreadable_rig_says_what_to_do_and_can_be_corrected_by_hand():
    chair()
    rig, bones = build_rig()
    sit(rig).hitchpoint.character.bones.left_shin = bones["right_shin"]
    ops.bake()
    assert (
        'left shin, "calf_r", doesn\'t continue from its left thigh' in messages()
        and "> Bones" in messages()
    )
    select(rig)
    ops.find_bones()
    bpy.ops.object.armature_add(location=(5, 0, 0))
    bpy.context.scene.hitchpoint.cues.clear()
    sit(bpy.context.object)
    ops.bake()
    assert found_bones(rig) == bones and "no hips bone was found" in messages()


def test_walking_and_exits_from_the_cue_list(scene):
    seat = chair(auto_enter=True, enter_distance=1, jump_to_exit=True, allowed_tags="crew, vip")
    configure(seat, restore_mode="EXIT_POINT", restore_reference=add("Exit", location=(2, 3, 0)))
    rider = configure(character(location=(0, 0, 0.9)), tags="vip")
    scene.frame_end = 130
    ops.add_cue(action="WALK_TO", frame=1, subject="Rider", target="Seat", speed=2)
    ops.add_cue(action="JUMP", frame=50, subject="Rider")
    ops.add_cue(action="CROUCH", frame=52, subject="Rider")
    ops.add_cue(action="WALK", frame=55, subject="Rider", velocity=(1, 0, 0))
    ops.add_cue(
        action="WALK_TO", frame=80, subject="Rider", target=add("Mark", location=(3, 1, 0)).name
    )
    ops.bake()
    assert messages() == ""
    assert [where(rider, frame) for frame in (45, 52, 130)] == near(
        [(0, 3, 0.486), (2, 3, 0.9), (3, 1, 0.9)], 0.01
    )
    configure(seat.parent, motion="KINEMATIC")
    ops.bake()
    assert "its exit is fixed in the world" in messages()


def test_a_rig_with_tracked_hips_and_knees_is_left_to_its_own_animation():
    chair()
    rig, _ = build_rig()
    configure(sit(rig), tracked={"HIPS", "LEFT_KNEE", "RIGHT_KNEE"})
    ops.bake()
    assert rig.constraints and not any(bone.constraints for bone in rig.pose.bones)


def test_a_seats_scale_limit_shows_in_the_preview():
    chair(max_scale=0.5)
    rig, bones = build_rig()
    sit(rig)
    ops.bake()
    assert np.linalg.det(world(rig, 20)) == near(0.125, 1e-5)
    assert joint(rig, bones["left_thigh"])[2] == near(0.45 + 0.045 * 0.9, 0.01)
