"""Our own gait on real rigs, measured on their bones and their skin at each frame."""

import bpy
import numpy as np
import pytest
from motion_checks import bone_matrices, sharpest_turn, widest_gap
from scenes import *


def walker(who):
    floor()
    if who == "mannequin":
        ops.add_mannequin()
    else:
        bpy.ops.import_scene.gltf(filepath=asset(who), disable_bone_shape=True)
        ops.make_character()
    [person] = [obj for obj in bpy.data.objects if obj.hitchpoint.kind == "CHARACTER"]
    [rig] = [obj for obj in bpy.data.objects if obj.pose]
    rig.animation_data_clear()
    for bone in rig.pose.bones:
        bone.matrix_basis.identity()
    return rig, person.hitchpoint.character.bones


def walk(rig, velocity, start=5, stop=50, end=85):
    bpy.context.scene.frame_end, name = end, (rig.parent or rig).name
    ops.add_cue(action="WALK", frame=start, subject=name, velocity=velocity)
    ops.add_cue(action="WALK", frame=stop, subject=name, velocity=(0, 0, 0))
    assert ops.bake() == {"FINISHED"}


def ankle_slides(path):
    """How far an ankle strays during each spell within 1 cm of its standing height."""
    edges = np.flatnonzero(np.diff(path[:, 2] < path[0, 2] + 0.01, prepend=False, append=False))
    spells = (path[a:b, :2] for a, b in edges.reshape(-1, 2))
    return [np.linalg.norm(spell - spell[0], axis=1).max() for spell in spells]


def lowest_skin(frame):
    bpy.context.scene.frame_set(frame)
    lows, graph = [], bpy.context.evaluated_depsgraph_get()
    for obj in bpy.data.objects:
        if obj.type == "MESH" and obj.find_armature():
            shown = obj.evaluated_get(graph)
            points = np.empty((len(shown.data.vertices), 3), np.float32)
            shown.data.vertices.foreach_get("co", points.ravel())
            *row, offset = shown.matrix_world[2]
            lows.append((points @ row).min() + offset)
    return min(lows)


@pytest.mark.parametrize("who", ["mannequin", "Knight.glb", "rigs/Mannequiny.glb"])
def test_a_rig_walks_with_its_feet_planted_and_its_bones_together(scene, who):
    rig, bones = walker(who)
    walk(rig, (1, -1, 0))
    frames = range(1, 86)
    names = bones.left_foot, bones.right_foot, bones.left_upper_arm, bones.left_hand
    matrices = bone_matrices(rig, frames, names)
    for foot in (bones.left_foot, bones.right_foot):
        slides = ankle_slides(matrices[foot][:, :3, 3])
        assert len(slides) >= 3 and max(slides) < 0.02
    lows = np.array([lowest_skin(frame) for frame in range(1, 86, 3)])
    assert lows == near(0 * lows, 0.015)
    assert widest_gap(rig, frames[::6], bones.hips) < 1e-3
    assert sharpest_turn(rig, frames[:30]) < 50
    shoulder = matrices[bones.left_upper_arm][0, :3, 3]
    arm = matrices[bones.left_hand][0, :3, 3] - shoulder
    assert arm[2] < -0.75 * np.linalg.norm(arm)


def test_its_own_idle_plays_whenever_it_stands(scene):
    rig, bones = walker("mannequin")
    for name in (bones.chest, bones.left_upper_arm):
        bone = rig.pose.bones[name]
        bone.rotation_mode = "XYZ"
        for frame, angle in ((1, 0.3), (100, -0.3)):
            bone.rotation_euler.x = angle
            bone.keyframe_insert("rotation_euler", frame=frame)

    def arms():
        found = bone_matrices(rig, (1, 9, 30, 95), [bones.hips, bones.left_forearm])
        return np.linalg.inv(found[bones.hips]) @ found[bones.left_forearm]

    own = arms()
    walk(rig, (0, -1.4, 0), start=10, end=100)
    assert arms()[[0, 1, 3]] == near(own[[0, 1, 3]], 1e-4)
    assert np.abs(arms()[2] - own[2]).max() > 0.1


def test_it_is_on_for_a_new_character_and_turning_it_off_needs_a_new_bake(scene):
    rig, bones = walker("mannequin")
    assert rig.hitchpoint.character.gait
    walk(rig, (0, -1.4, 0), stop=20, end=20)
    fingerprint = installed("addon.fingerprint.inputs").fingerprint
    snapshot_of = installed("addon.scene.snapshot").SceneSnapshot
    before = fingerprint(snapshot_of(scene, bpy.context.view_layer))
    configure(rig, gait=False)
    bpy.context.view_layer.update()
    assert fingerprint(snapshot_of(scene, bpy.context.view_layer)) != before
    ops.bake()
    assert (
        np.ptp(bone_matrices(rig, range(2, 20), [bones.left_foot])[bones.left_foot][:, 2, 3]) < 1e-4
    )


def test_play_shows_the_gait_and_the_sway_that_the_bake_does(scene):
    rig, _ = walker("mannequin")
    table = animate(
        add("Table", location=(9, 0, 1)), "rotation_euler", {1: (0, 0, 0), 49: (0, 0, 4)}
    )
    point("Seat", body(table, "KINEMATIC", "NONE"), (2, 0, 0))
    ops.add_mannequin()
    rider = bpy.context.object
    rider.location.y = 5
    ops.add_cue(action="SIT", frame=1, subject=rider.name, target="Seat")
    ops.add_cue(action="WALK_TO", frame=1, subject=rig.name, position=(-3, -3, 0))
    select(character("Player", location=(0, 9, 0)))
    ops.bake()
    baked = [bone_matrices(each, [25]) for each in (rig, rider)]
    scene.frame_set(1)
    player = installed("addon.cues.quick_cues").player(bpy.context)
    session = installed("addon.playing.session").Session(bpy.context, player)
    try:
        for _ in range(60):
            session.advance(1 / 60 + 1e-9)
        session.show()
        for each, expected in zip((rig, rider), baked, strict=True):
            for name, shown in bone_matrices(each, [1]).items():
                assert shown == near(expected[name], 1e-3), name
    finally:
        session.close()
