"""A character's own actions as its clips."""

import math

import bpy
import clips as made
import numpy as np
import pytest
from builders import near
from mathutils import Matrix, Quaternion, Vector
from motion_checks import bone_matrices, widest_gap
from rigs import build_rig, found_bones
from scenes import *

from hitchpoint.addon.rigs.clip_names import best_name
from hitchpoint.core import simulate

KNIGHTS = {
    "idle": "Idle", "walk": "Walking_A", "run": "Running_A", "fall": "Jump_Idle",
    "sit": "Sit_Chair_Idle", "enter": "Sit_Chair_Down", "leave": "Sit_Chair_StandUp",
}  # fmt: skip


def as_character(rig):
    select(rig)
    ops.make_character()
    return rig


def keyed(rig, angles, frames=range(25), travel=0.0, mode="QUATERNION", extra=None):
    """A new action that the rig doesn't have assigned. A cycle is 24 frames."""
    bones, data = found_bones(rig) | (extra or {}), rig.animation_data_create()
    path = "rotation_quaternion" if mode == "QUATERNION" else "rotation_euler"
    for frame in frames:
        for role, angle in angles(frame / 24).items():
            bone = rig.pose.bones[bones[role]]
            turn = Quaternion(bone.bone.matrix_local.to_3x3().inverted() @ Vector((1, 0, 0)), angle)
            bone.rotation_mode = mode
            setattr(bone, path, turn if mode == "QUATERNION" else turn.to_euler(mode))
            bone.keyframe_insert(path, frame=frame)
        hips = rig.pose.bones[bones["hips"]]
        shift = Vector((0, -travel * frame / 24, -made.CROUCH))
        hips.location = hips.bone.matrix_local.to_3x3().inverted() @ shift
        hips.keyframe_insert("location", frame=frame)
    action = data.action
    rig.animation_data_clear()
    for bone in rig.pose.bones:
        bone.matrix_basis = Matrix()
    return action


def mannequin():
    floor()
    bpy.context.scene.frame_end = 60
    ops.add_mannequin()
    return bpy.context.object


def walk(rig, speed, frame=1):
    ops.add_cue(action="WALK", frame=frame, subject=rig.name, velocity=(0, -speed, 0))


def speed_of(rig, clip="walk"):
    action = getattr(rig.hitchpoint.character.clips, clip)
    return installed("addon.reading.clips").measured_speed(rig.name, action)


def slides(rig, bones, frames, on=None):
    """How far each bone moves over the ground, in each spell within 2 cm of its lowest."""
    back = np.linalg.inv(motion(on, frames)) if on else np.eye(4)
    found = []
    for matrices in bone_matrices(rig, frames, bones).values():
        points = (back @ matrices)[:, :3, 3]
        down = points[:, 2] < points[:, 2].min() + 0.02
        spells = np.split(np.arange(len(down)), np.flatnonzero(np.diff(down)) + 1)
        found += [np.linalg.norm(np.ptp(points[s, :2], axis=0)) for s in spells if down[s[0]]]
    return found


@pytest.mark.parametrize(
    ("options", "fps"),
    [
        ({}, 24),
        ({}, 30),
        ({"mode": "ZXY"}, 24),
        ({"travel": 1.2}, 24),
        ({"frames": range(-30, -6), "travel": 1.2}, 24),  # Its first pose isn't repeated.
    ],
)
def test_a_walk_is_measured_and_planted_however_it_was_keyed(scene, options, fps):
    rig = mannequin()
    scene.render.fps = fps
    rig.hitchpoint.character.clips.walk = keyed(rig, made.stepping(1.2), **options)
    walk(rig, 1.0)
    ops.bake()
    assert messages() == "" and speed_of(rig) == near(1.2 * fps / 24, 0.03)
    (character,) = exported()["characters"]
    assert character["clips"]["walk"]["duration"] == near(24 / fps)
    found = slides(rig, ["foot.L", "foot.R"], range(8, 61))
    assert len(found) > 3 and max(found) < 0.05
    hips = bone_matrices(rig, range(8, 61), ["hips"])["hips"][:, 1, 3]
    assert hips == near(motion(rig, range(8, 61))[:, 1, 3], 0.05)


def test_every_bone_plays_as_keyed_and_nothing_of_the_artists_changes(scene):
    floor()
    rig = as_character(build_rig()[0])
    bpy.ops.object.mode_set(mode="EDIT")
    cape = rig.data.edit_bones.new("cape")
    cape.head, cape.tail, cape.parent = (0, 0.1, 1.4), (0, 0.2, 1), rig.data.edit_bones["spine_03"]
    bpy.ops.object.mode_set(mode="OBJECT")
    extra = {"cape": "cape", "collar": "clavicle_l", "neck": "neck_01", "spine": "spine_01"}

    def angles(fraction):
        parts = (*extra, "head", "chest", "left_upper_arm", "left_hand")
        return {part: 0.3 * math.sin(math.tau * fraction + n) for n, part in enumerate(parts)}

    idle, own = keyed(rig, angles, extra=extra), keyed(rig, made.seated, extra=extra)
    names, frames = ["cape", "clavicle_l", "hand_l", "head", "neck_01"], range(12)
    rig.animation_data_create().action = idle
    rig.animation_data.action_slot = idle.slots[0]
    wanted = bone_matrices(rig, frames, names)
    rig.animation_data.action = own
    rig.animation_data.action_slot = own.slots[0]
    rig.hitchpoint.character.clips.idle = idle
    scene.frame_end = 13
    scene.frame_set(3)
    before = snapshot()
    ops.bake()
    for name, shown in bone_matrices(rig, range(1, 13), names).items():
        assert shown[:, :3, :3] == near(wanted[name][:, :3, :3], 0.01)
        assert shown[:, :3, 3] == near(wanted[name][:, :3, 3], 0.01)
    # The arm that the clip leaves alone has the rig's own action.
    assert not rig.pose.bones["upperarm_r"].constraints
    scene.frame_set(3)
    ops.clear_bake()
    assert snapshot() == before


def test_a_clip_that_moves_ik_handles_walks(scene):
    floor()
    scene.frame_end = 50
    rig, bones = build_rig()
    bpy.ops.object.mode_set(mode="EDIT")
    for side in "lr":
        foot, handle = rig.data.edit_bones[f"foot_{side}"], rig.data.edit_bones.new(f"ik_{side}")
        handle.head, handle.tail, handle.use_deform = (
            foot.head,
            foot.head + Vector((0, 0.1, 0)),
            False,
        )
    bpy.ops.object.mode_set(mode="OBJECT")
    for side in "lr":
        solver = rig.pose.bones[f"calf_{side}"].constraints.new("IK")
        solver.target, solver.subtarget, solver.chain_count = rig, f"ik_{side}", 2
    as_character(rig)
    action = keyed(rig, lambda fraction: {})
    rig.animation_data_create().action = action
    rig.animation_data.action_slot = action.slots[0]
    for side, late in (("l", 0), ("r", 12)):
        steps = {0: (0, -0.25, 0), 12: (0, 0.25, 0), 18: (0, 0, 0.2)}
        keys = {frame + late + lap: at for lap in (-24, 0, 24) for frame, at in steps.items()}
        animate(rig.pose.bones[f"ik_{side}"], "location", keys)
    action.use_frame_range, action.frame_start, action.frame_end = True, 0, 24
    rig.animation_data_clear()
    rig.hitchpoint.character.clips.walk = action
    walk(rig, 1.2)
    before = snapshot()
    ops.bake()
    assert messages() == "" and speed_of(rig) == near(1.0, 0.25)
    ankles = bone_matrices(rig, range(8, 50), [bones["left_foot"]])[bones["left_foot"]][:, :3, 3]
    assert np.ptp(ankles[:, 2]) > 0.1
    scene.frame_set(1)
    ops.clear_bake()
    assert snapshot() == before


def test_the_slot_for_this_rig_is_played():
    rig = mannequin()
    action = keyed(rig, made.stepping(1.2))
    action.slots[0].name_display = "Somebody"
    bag = action.layers[0].strips[0].channelbag(action.slots.new("OBJECT", "Prop"), ensure=True)
    bag.fcurves.new('pose.bones["hips"].location').keyframe_points.insert(500, 3)
    rig.hitchpoint.character.clips.walk = action
    ops.bake()
    assert speed_of(rig) == near(1.2, 0.03)


def test_actions_that_cant_be_played_are_named():
    rig = mannequin()
    other = as_character(build_rig("mixamo", location=(3, 0, 0))[0])
    clips = rig.hitchpoint.character.clips
    clips.idle = bpy.data.actions.new("Blank")
    clips.run = keyed(other, made.stepping(1.2))
    clips.walk = keyed(rig, made.stepping(0), frames=[7])
    block = character("Block")
    block.hitchpoint.character.clips.idle = clips.walk
    walk(rig, 1)
    ops.bake()
    for words in (
        '"Blank" as its idle clip, which has no keys for bones',
        "run clip, which was made for another rig",
        "walk clip, which takes no steps",
        '"Block" can\'t play its clips without an armature',
    ):
        assert words in messages()
    assert by_name(exported()["characters"])[rig.name]["clips"].keys() == {"walk"}


def test_choosing_or_editing_a_clip_makes_the_bake_out_of_date(scene):
    rig = mannequin()
    scene.frame_end = 3
    action = keyed(rig, made.stepping(1.2))
    key = action.layers[0].strips[0].channelbags[0].fcurves[0].keyframe_points[3]
    for edit in (
        lambda: setattr(rig.hitchpoint.character.clips, "walk", action),
        lambda: setattr(key, "co", (3, 0.5)),
        lambda: setattr(action, "use_frame_range", True),
    ):
        ops.bake()
        assert not scene.hitchpoint.is_out_of_date
        edit()
        assert scene.hitchpoint.is_out_of_date


@pytest.mark.parametrize(
    ("clip", "names", "best"),
    [
        ("walk", ["Armature|WalkBack", "Armature|WalkCycle", "Sidewalk"], "Armature|WalkCycle"),
        ("run", ["Trunk_Open", "Run_Stop"], None),
        ("idle", ["Sitting Idle", "fight_idle", "Breathing Idle.001", "idle"], "idle"),
        ("enter", ["Sit To Stand", "Stand To Sit"], "Stand To Sit"),
        ("leave", ["Sit To Stand", "Stand To Sit"], "Sit To Stand"),
    ],
)
def test_names(clip, names, best):
    assert best_name(clip, names) == best


def knight():
    bpy.ops.import_scene.gltf(filepath=asset("Knight.glb"))
    rig = as_character(bpy.data.objects["Rig"])
    ops.find_clips()
    return rig


def test_the_knights_clips_are_found_and_keep_his_feet_planted(scene):
    scene.frame_end = 60
    deck = cube("Deck", (40, 40, 1), (0, 0, -0.5), rotation_euler=(-0.2, 0, 0))
    body(animate(deck, "location", {1: (0, 0, 0), 60: (3, 1, 0.5)}), "KINEMATIC")
    scene.frame_set(1)
    rig = knight()
    assert {clip: getattr(rig.hitchpoint.character.clips, clip).name for clip in KNIGHTS} == KNIGHTS
    assert (speed_of(rig), speed_of(rig, "run")) == pytest.approx((0.72, 4.5), rel=0.2)
    walk(rig, 0, frame=8)
    for speed in (0.7, 1.4, 4):
        scene.hitchpoint.cues[0].velocity = (0, -speed, 0)
        ops.bake()
        found = slides(rig, ["toes.l", "toes.r"], range(8, 61), deck)
        assert messages() == "" and len(found) > 3 and max(found) < 0.05
    assert widest_gap(rig, range(1, 61, 3), "hips") < 1e-3


def test_play_and_an_exported_scenario_pose_it_as_the_bake_does(scene):
    rig = mannequin()
    rig.hitchpoint.character.clips.idle = keyed(
        rig, lambda fraction: {"neck": math.sin(math.tau * fraction)}, extra={"neck": "neck"}
    )
    ops.bake()
    baked = bone_matrices(rig, [7], ["neck", "head"])
    poses = simulate(exported()).poses[rig.name]
    assert poses["bone:neck"].moves[15, 3] == near(math.sin(0.5), 1e-3)
    scene.frame_set(1)
    player = installed("addon.cues.quick_cues").player(bpy.context)
    session = installed("addon.playing.session").Session(bpy.context, player)
    try:
        for _ in range(15):
            session.advance(1 / 60 + 1e-9)
        session.show()
        for name, shown in bone_matrices(rig, [1], list(baked)).items():
            assert shown == near(baked[name], 1e-3)
    finally:
        session.close()
