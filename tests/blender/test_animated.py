"""A character plays its own animation outside its cues, however that makes it travel."""

import math

import numpy as np
import pytest
from mathutils import Matrix, Vector
from motion_checks import bone_matrices, sharpest_turn, widest_gap
from rigs import build_rig
from scenes import *

FROM_FBX = {
    "inside": Matrix.Rotation(-math.pi / 2, 4, "X") @ Matrix.Scale(100, 4),
    "rotation_euler": (math.pi / 2, 0, 0),
    "scale": (0.01,) * 3,
}
END, SEAT = 97, (1, -1.5, 0.5)
WALK = {1: (0, 0, 0), END: (0, -5.6, 0)}  # 1.4 m/s.


def key_bone(rig, name, shifts, turns=None):
    """Keys a bone by how far it is shifted in the world, and turned about the world's Z."""
    bpy.context.view_layer.update()
    bone = rig.pose.bones[name]
    back = (rig.matrix_world @ bone.bone.matrix_local).to_3x3().inverted()
    animate(bone, "location", {frame: back @ Vector(shift) for frame, shift in shifts.items()})
    for frame, angle in (turns or {}).items():
        turn = back @ Matrix.Rotation(angle, 3, "Z") @ back.inverted()
        animate(bone, "rotation_quaternion", {frame: turn.to_quaternion()})


def by_object(rig, hips):
    animate(rig, "location", WALK, "BEZIER")


def by_parent(rig, hips):
    rig.parent = animate(add("Mover"), "location", WALK)


def by_path(rig, hips):
    curve = bpy.data.curves.new("Path", "CURVE")
    spline = curve.splines.new("POLY")
    spline.points.add(1)
    spline.points[1].co = (0, -5.6, 0, 1)
    follow = rig.constraints.new("FOLLOW_PATH")
    follow.target, follow.use_fixed_location = add("Path", curve), True
    animate(follow, "offset_factor", {1: 0, END: 1})


def by_strip(rig, hips):
    data = animate(rig, "location", WALK).animation_data
    data.nla_tracks.new().strips.new("Walk", 1, data.action)
    data.action = None


def by_hips(rig, hips):
    key_bone(rig, hips, WALK, {1: 0, 49: 1.2, END: 2.4})


def by_root(rig, hips):
    select(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    root = rig.data.edit_bones.new("root")
    root.tail, rig.data.edit_bones[hips].parent = rig.data.edit_bones[hips].head / 2, root
    bpy.ops.object.mode_set(mode="OBJECT")
    key_bone(rig, "root", WALK, {1: 0, END: -1})


def shot(travel, control="AUTO", offset=(0, 0, 0), **variant):
    """A rig that travels past a bench. Returns it and the name of its hips."""
    bpy.context.scene.frame_end = END
    floor().location = offset
    bench = body(
        cube("Bench", (0.5, 0.5, 0.1), location=np.add(offset, (*SEAT[:2], 0.45))), "STATIC"
    )
    point("Seat", bench, (0, 0, 0.05))
    rig, bones = build_rig("mixamo", **variant)
    travel(rig, bones["hips"])
    rig.delta_location = offset
    bpy.context.scene.frame_set(1)
    select(rig)
    ops.make_character()
    assert rig.hitchpoint.character.control == "AUTO"
    return configure(rig, control=control), bones["hips"]


def path_of(rig, bone, frames):
    path = []
    for frame in frames:
        matrix = world(rig, frame)
        shown = rig.evaluated_get(bpy.context.evaluated_depsgraph_get()).pose.bones[bone]
        path.append((matrix @ (*shown.head, 1))[:3])
    return np.array(path)


def verdict(rig):
    return installed("panels.control").auto_verdict(bpy.context.scene, rig)


def sit_and(action, sit=25, leave=49, **fields):
    ops.add_cue(action="SIT", frame=sit, subject="Rig", target="Seat", ease=0.5)
    ops.add_cue(action=action, frame=leave, subject="Rig", **fields)
    ops.bake()


@pytest.mark.parametrize(
    ("travel", "mover", "variant"),
    [
        (by_object, "its object", {"offset": (3000, -2000, 0)}),
        (by_parent, "its parent", {"scale": (-1, 1, 1)}),
        (by_path, "its object", {}),
        (by_strip, "its object", {}),
        (by_hips, "its hips bone", FROM_FBX),
        (by_hips, "its hips bone", {"scale": (-1, 1, 1)}),
        (by_root, "its root bone", {}),
    ],
)
def test_it_plays_its_keys_sits_and_resumes(travel, mover, variant):
    rig, hips = shot(travel, **variant)
    outside, frames = [1, 7.3, 24, 24.6, 73.01, 80.77, END], np.arange(1, END, 0.5)
    authored, before = path_of(rig, hips, outside), snapshot()
    assert verdict(rig).startswith("Bake to see")
    sit_and("RESUME", ease=1)
    assert messages() == "" and verdict(rig) == f"Animated, since {mover} travels."
    assert path_of(rig, hips, outside) == near(authored, 1e-6)
    path = path_of(rig, hips, frames) - variant.get("offset", 0)
    seated = path[(frames >= 37) & (frames <= 49)]
    assert np.ptp(seated, axis=0).max() < 2e-3 and math.dist(seated[0], SEAT) < 0.2
    assert np.linalg.norm(np.diff(path, 2, axis=0), axis=1).max() < 0.03
    assert sharpest_turn(rig, range(20, 80)) < 25
    assert widest_gap(rig, range(20, 80, 3), hips) < 1e-3
    assert not bpy.context.scene.hitchpoint.is_out_of_date
    ops.clear_bake()
    bpy.context.scene.frame_set(END)
    assert snapshot()["Rig"] == before["Rig"]


@pytest.mark.parametrize("control", ["AUTO", "SIMULATED"])
@pytest.mark.parametrize("travel", [by_hips, by_root])
def test_a_rig_that_travels_stands_up_where_it_sat(travel, control):
    rig, hips = shot(travel, control)
    authored = path_of(rig, hips, [1, 24])
    sit_and("DETACH")
    assert path_of(rig, hips, [1, 24]) == near(authored, 1e-4)
    assert max(math.dist(at, SEAT) for at in path_of(rig, hips, range(37, END))) < 0.9
    facing = bone_matrices(rig, [45, END], [hips])[hips][:, :3, :3]
    assert facing[1] == near(facing[0], 0.25)
    assert ("set its Control to Auto" in messages()) == (control == "SIMULATED")


def test_cues_walk_a_simulated_rig_with_its_travel_taken_out():
    rig, hips = shot(by_hips, "SIMULATED")
    ops.add_cue(action="WALK_TO", frame=1, subject="Rig", position=(-2, 0, 0))
    ops.bake()
    assert path_of(rig, hips, [END])[0, :2] == near((-2, 0), 0.02)


def bobbing(rig, hips):
    key_bone(
        rig, hips, {frame: (0.05 * (frame % 3), 0, -0.08 * (frame % 2)) for frame in range(1, 30)}
    )


def leaping(rig, hips):
    key_bone(rig, hips, {20: (0, 0, 0), 29: (0, 0, 0.9), 38: (0, 0, 0)})


def standing_aside(rig, hips):
    key_bone(rig, hips, {1: (-3, 2, 0)})


@pytest.mark.parametrize("clip", [bobbing, leaping, standing_aside])
def test_a_clip_in_place_is_no_travel(clip):
    rig, hips = shot(clip, location=(0, 0, 1))
    start = path_of(rig, hips, [END])[0]
    ops.bake()
    assert messages() == "" and verdict(rig) == "Simulated, since nothing travels."
    assert path_of(rig, hips, [END])[0] == near(start - (0, 0, 1), 0.02)
    (entry,) = exported()["characters"]
    assert not entry.get("track")
    assert entry["position"][:2] == near((-3, 2) if clip is standing_aside else (0, 0), 1e-4)


def test_a_climb_in_the_hips_is_in_the_exported_track():
    shot(lambda rig, hips: key_bone(rig, hips, {1: (0, 0, 0), END: (0, -4, 2)}))
    positions = exported()["characters"][0]["track"]["positions"]
    assert np.array(positions)[[0, 120]] == near([(0, 0, 0), (0, -2, 1)], 1e-3)


def test_with_no_cue_it_gets_no_constraint_and_carries_what_its_hand_holds():
    rig, _ = shot(by_root)
    hand = add("Hand", None, (0, 0, 0), rig, parent_type="BONE", parent_bone="mixamorig:LeftHand")
    select(hand)
    ops.make_grabber()
    bpy.context.view_layer.update()
    orb = body(cube("Orb", (0.1,) * 3, location=where(hand, local=(0.4, 0, 0))), gravity_factor=0)
    ops.add_cue(action="GRAB", frame=1, subject="Hand")
    ops.bake()
    assert messages() == "" and not rig.constraints
    assert math.dist(where(orb, END), where(hand)) < 1.2 and where(orb)[1] < -4.5


@pytest.mark.parametrize(
    ("travel", "control", "frame", "action"),
    [
        (by_hips, "AUTO", 50, "RESUME"),
        (by_parent, "AUTO", 50, "RESUME"),
        (by_object, "AUTO", END, "DETACH"),
        (by_object, "SIMULATED", 50, "DETACH"),
        (bobbing, "AUTO", 10, "DETACH"),
        (bobbing, "ANIMATED", 10, "RESUME"),
    ],
)
def test_leave_now_resumes_only_if_there_are_keys_to_go_back_to(
    scene, travel, control, frame, action
):
    shot(travel, control)
    scene.frame_set(frame)
    ops.leave_now()
    assert [cue.action for cue in scene.hitchpoint.cues] == [
        action
    ] and scene.frame_current == frame


def test_ignored_keys_are_a_problem_whose_fix_outdates_the_bake(scene):
    rig, _ = shot(by_object, "SIMULATED")
    ops.bake()
    assert where(rig, END) == near((0, 0, 0), 0.02) and "set its Control to Auto" in messages()
    (found,) = installed("addon.checks").find(bpy.context)
    assert found.code == "IGNORED_ANIMATION"
    found.fix.apply(bpy.context)
    assert rig.hitchpoint.character.control == "AUTO" and scene.hitchpoint.is_out_of_date


@pytest.mark.parametrize("frame", [10, 45])
def test_clearing_its_parent_keeps_it_where_it_is_authored(scene, frame):
    rig, _ = shot(by_parent)
    authored = world(rig, frame)
    sit_and("RESUME")
    for each in (45, 10, frame):
        scene.frame_set(each)
    select(rig)
    bpy.ops.object.parent_clear(type="CLEAR_KEEP_TRANSFORM")
    bpy.context.view_layer.update()
    assert np.array(rig.matrix_basis) == near(authored, 1e-4)


def test_a_copy_is_left_with_no_driver(scene):
    rig, _ = shot(by_parent)
    sit_and("RESUME")
    select(rig)
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    bpy.context.view_layer.update()
    installed("addon.preview.following").release_copies(scene)
    assert not copy.constraints and copy.animation_data is None and rig.constraints


def test_under_a_simulated_parent_it_is_shown_where_it_is_simulated():
    rig, _ = shot(by_object)
    rig.parent = body(cube("Crate", location=(9, 0, 5)))
    authored = where(rig, 60)
    ops.bake()
    assert where(rig, 60) == near(authored, 1e-4) and "Attach cue" in messages()


def test_play_takes_over_the_player_and_leaves_others_to_their_keys(scene):
    rig, hips = shot(by_hips)
    other = animate(character("Other"), "location", {1: (5, 0, 2), END: (9, 0, 2)})
    scene.frame_set(25)
    select(rig)
    start = path_of(rig, hips, [25])[0]
    player = installed("addon.cues.quick_cues").player(bpy.context)
    session = installed("addon.playing.session").Session(bpy.context, player)
    assert (world(rig) @ (*rig.pose.bones[hips].head, 1))[:3] == near(start, 1e-4)
    for _ in range(10):
        session.advance(0.1)
    session.show()
    shown = (world(rig) @ (*rig.pose.bones[hips].head, 1))[:3]
    assert math.dist(shown, start) < 0.2 and where(other) == near((7, 0, 2), 0.02)
    frame, _ = session.keep()
    ops.bake()
    assert path_of(rig, hips, [frame])[0] == near(shown, 0.01)


@pytest.mark.parametrize("travel", [by_object, by_parent, by_path, by_hips])
def test_applying_holds_it_only_between_its_cues(travel):
    rig, hips = shot(travel)
    free, held = [*range(1, 25, 3), 24.5, 75.5, *range(76, 120, 3)], range(22, 78)
    authored = path_of(rig, hips, free)
    sit_and("RESUME", ease=1)
    preview = path_of(rig, hips, held)
    ops.apply_bake()
    ours = [t.strips[0] for t in rig.animation_data.nla_tracks if t.name == "Hitchpoint Bake"]
    assert ours and all(24 <= strip.frame_start < strip.frame_end <= 75 for strip in ours)
    assert path_of(rig, hips, free) == near(authored, 1e-5)
    assert path_of(rig, hips, held) == near(preview, 5e-4)
    ops.bake()
    assert path_of(rig, hips, held) == near(preview, 1e-5)
