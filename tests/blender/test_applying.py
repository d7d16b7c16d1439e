"""Apply: NLA strips that equal the preview, and leave the artist's animation working."""

import math

import bpy
import numpy as np
import pytest
from authored_rigs import AUTHORS, active_action, hidden_under_a_moving_parent, kick, soloed_track
from pytest import approx
from rigs import build_rig
from scenes import (
    animate,
    body,
    configure,
    cube,
    floor,
    installed,
    messages,
    motion,
    point,
    select,
    snapshot,
    where,
    world,
)

ops = bpy.ops.hitchpoint
INSIDE, OUTSIDE = range(1, 50), (-30, -3, 55, 100, 125, 150, 400)


def assert_near(found, expected, tolerance=1e-3):
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance)


def ride(leaves=30, **attributes):
    """A rig sits in a moving cart on frame 10."""
    floor()
    cart = animate(cube("Cart", (1, 2, 0.4)), "location", {1: (0, 0, 1), 49: (0, -4, 1)})
    point("Seat", body(cart, "KINEMATIC"), (0, 0, 0.6))
    rig, _ = build_rig(location=(2, 2, 0), **attributes)
    select(rig)
    ops.make_character()
    ops.add_cue(action="SIT", frame=10, subject=rig.name, target="Seat")
    if leaves:
        ops.add_cue(action="DETACH", frame=leaves, subject=rig.name)
    bpy.context.scene.frame_set(1)
    return rig


def shown(rig, frames=INSIDE):
    """The world matrices of a rig and all its bones."""
    found = []
    for frame in frames:
        matrix = world(rig, frame)
        posed = rig.evaluated_get(bpy.context.evaluated_depsgraph_get())
        found.append([matrix, *(matrix @ np.array(bone.matrix) for bone in posed.pose.bones)])
    return np.array(found)


def curves(strip):
    return list(installed("addon.blender.animation").action_curves(strip.action, strip.action_slot))


def strips(obj, name="Hitchpoint Bake"):
    return [
        track.strips[0] for track in obj.animation_data.nla_tracks if track.name.startswith(name)
    ]


def keys_of(action):
    bags = action.layers[0].strips[0].channelbags
    return [(c.data_path, [k.co[:] for k in c.keyframe_points]) for b in bags for c in b.fcurves]


@pytest.mark.parametrize("author", AUTHORS)
def test_it_equals_the_preview_and_the_artists_animation_plays_around_it(author, scene):
    rig = ride()
    author(rig)
    own, actions = shown(rig, OUTSIDE), {action: keys_of(action) for action in bpy.data.actions}
    scene.frame_set(1)
    before = snapshot()
    ops.bake()
    preview = shown(rig)
    for _ in range(2):
        rig.hide_viewport = author == hidden_under_a_moving_parent
        ops.apply_bake()
        rig.hide_viewport = False
        assert_near(shown(rig), preview)
        assert_near(shown(rig, OUTSIDE), own, 1e-4)
        scene.frame_set(20)
        ops.bake()
        assert_near(shown(rig), preview, 1e-4)
    assert {action: keys_of(action) for action in actions} == actions
    ops.clear_bake()
    assert_near(shown(rig), preview)
    ops.remove_applied()
    assert_near(shown(rig, OUTSIDE), own, 1e-5)
    scene.frame_set(1)
    select(rig)
    assert snapshot() == before


def test_a_bone_is_held_only_from_its_cue_and_its_action_can_still_be_edited():
    rig = ride(leaves=None)
    configure(rig, control="SIMULATED", gait=False)
    action = kick(rig).action
    ops.bake()
    ops.apply_bake()
    (thigh,) = (s for s in strips(rig) if any("thigh_l" in c.data_path for c in curves(s)))
    assert 9 <= thigh.frame_start <= 11 and thigh.frame_end == 49
    assert {curve.data_path.split(".")[-1] for curve in curves(thigh)} == {"rotation_euler"}
    seated = shown(rig, [30])
    for key in action.layers[0].strips[0].channelbags[0].fcurves[0].keyframe_points:
        key.co.y = 0.5
    action.update_tag()
    world(rig, 5)
    assert rig.pose.bones["thigh_l"].rotation_euler.x == approx(0.5)
    assert_near(shown(rig, [30]), seated, 1e-6)
    # A channel that was unkeyed when the bake was applied.
    action.layers[0].strips[0].channelbags[0].fcurves.new("location").keyframe_points.insert(1, 7)
    ops.bake()
    ops.clear_bake()
    assert where(rig, 60)[:2] == approx((7, 2))


def test_a_driver_is_muted_while_the_strip_plays_and_read_by_the_next_bake():
    rig = ride()
    driver = rig.pose.bones["thigh_l"].driver_add("rotation_quaternion", 1)
    driver.driver.expression = "frame / 100"
    ops.bake()
    preview = shown(rig)
    ops.apply_bake()
    assert driver.mute
    assert_near(shown(rig), preview)
    ops.bake()
    assert not driver.mute
    assert_near(shown(rig), preview, 1e-4)
    ops.clear_bake()
    assert driver.mute
    ops.remove_applied()
    assert not driver.mute


def test_a_skewed_bone_keeps_its_joints_and_is_reported(scene):
    rig = ride()
    configure(bpy.data.objects["Seat"], ease=0.5)
    configure(rig, gait=False)
    rig.pose.bones["calf_l"].rotation_quaternion = (0.9, -0.44, 0, 0)
    animate(rig.pose.bones["thigh_l"], "scale", {1: (1, 1.1, 1)})
    ops.bake()
    preview = shown(rig)
    notes = installed("addon.applying.applying").apply_preview(scene, bpy.context.view_layer).notes
    ops.clear_bake()
    assert 'skews under unevenly scaled parents, "calf_l"' in " ".join(notes)
    held = [1 + rig.pose.bones.find(name) for name in ("calf_l", "foot_l")]
    assert_near(shown(rig)[:, held, :3, 1::2], preview[:, held, :3, 1::2])


def falling_crate():
    floor().name = "Floor"
    return body(cube("Crate", location=(1, 0, 30)), linear_velocity=(1, 0, 0))


def test_a_fall_takes_a_few_keys_and_stays_where_it_ends(scene):
    scene.hitchpoint.rate = 48
    crate = falling_crate()
    ops.bake()
    preview = motion(crate)
    ops.apply_bake()
    (strip,) = strips(crate, "Hitchpoint")
    assert sum(len(curve.keyframe_points) for curve in curves(strip)) < 20
    assert_near(motion(crate), preview, 1e-4)
    assert_near(world(crate, 90), preview[-1], 1e-4)


def test_baking_again_replaces_the_strip_across_a_save(scene, tmp_path):
    crate = falling_crate()
    ops.add_cue(action="DESTROY", frame=40, subject="Floor")
    ops.bake()
    first = motion(crate)
    ops.apply_bake()
    ops.check()
    assert [problem.code for problem in bpy.context.window_manager.hitchpoint.problems] == []
    configure(crate, linear_velocity=(0, 2, 0))
    ops.bake()
    assert messages() == ""
    assert_near(where(crate, 1), (1, 0, 30))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "again.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "again.blend"))
    crate, data = bpy.data.objects["Crate"], bpy.context.scene.hitchpoint
    second = motion(crate)
    assert_near(second[24, :2, 3], (1, 2), 0.1)
    assert not data.is_out_of_date
    ops.clear_bake()
    assert_near(motion(crate), first, 1e-4)
    ops.bake()
    ops.apply_bake()
    assert_near(motion(crate), second, 1e-4)
    assert len(strips(crate, "")) == 1
    assert sorted(bpy.data.actions.keys()) == ["Crate Bake", "Floor Bake"]


def test_a_failed_bake_and_an_export_leave_the_strip_playing(scene, tmp_path):
    crate = falling_crate()
    ops.export_scenario(filepath=str(tmp_path / "before.json"))
    ops.bake()
    ops.apply_bake()
    applied = motion(crate)
    ops.export_scenario(filepath=str(tmp_path / "after.json"))
    assert (tmp_path / "before.json").read_text() == (tmp_path / "after.json").read_text()
    bpy.data.objects["Floor"].scale.x = 0
    with pytest.raises(RuntimeError, match="Floor"):
        ops.bake()
    assert_near(motion(crate), applied, 0)


def test_auto_update_sets_the_strip_aside_and_settles(scene):
    crate = falling_crate()
    ops.bake()
    ops.apply_bake()
    scene.hitchpoint.auto_update, scene.gravity = True, (0, 0, 0)
    bpy.data.objects["Floor"].scale.x = 0
    settle, baking = installed("addon.handlers").settle, installed("addon.bake.baking")
    clock = installed("addon.blender.changes").clock
    while settle(bpy.context):
        pass
    edits = clock.edits
    assert not settle(bpy.context) and clock.edits == edits and not baking.last_run
    bpy.data.objects["Floor"].scale.x = 1
    while settle(bpy.context):
        pass
    assert_near(where(crate, 25), (2, 0, 30))
    assert not scene.hitchpoint.is_out_of_date


def test_an_applied_object_starts_where_it_is_moved_to_on_the_first_frame(scene):
    crate = falling_crate()
    ops.bake()
    ops.apply_bake()
    scene.frame_set(1)
    crate.location.y = 5
    ops.bake()
    assert_near(where(crate, 1), (1, 5, 30))
    crate.location.y = 7
    assert scene.hitchpoint.is_out_of_date
    assert_near(where(crate, 30), (1, 7, 30))


def test_a_body_made_kinematic_keeps_its_strip_as_its_own_animation():
    crate = falling_crate()
    body(cube("Other", location=(9, 0, 3)))
    ops.bake()
    ops.apply_bake()
    applied = motion(crate)
    ops.bake()
    configure(crate, motion="KINEMATIC")
    for step in (ops.bake, ops.apply_bake, ops.remove_applied):
        step()
        assert_near(motion(crate), applied, 0)


def test_what_is_destroyed_is_held_from_then_on_and_keeps_its_active_action():
    ride()
    cart = bpy.data.objects["Cart"]
    action = cart.animation_data.action
    ops.add_cue(action="DESTROY", frame=20, subject="Cart")
    for _ in range(2):
        ops.bake()
        ops.apply_bake()
        (strip,) = strips(cart)
        assert (strip.frame_start, cart.animation_data.action) == (20, action)
        sizes = [np.linalg.det(world(cart, frame)) for frame in (1, 19.5, 20, 49, 60)]
        assert_near(sizes, (1, 1, 0, 0, 0))


def test_a_body_that_version_0_1_applied_as_destroyed_bakes_and_applies_again():
    ride()
    cart = animate(bpy.data.objects["Cart"], "delta_scale", {19: (1, 1, 1), 20: (0, 0, 0)})
    cart.animation_data.action.name += " Baked"
    ops.add_cue(action="DESTROY", frame=30, subject="Cart")
    for step, size in ((ops.bake, 1), (ops.clear_bake, 0), (ops.bake, 1), (ops.apply_bake, 1)):
        step()
        assert_near([np.linalg.det(world(cart, frame)) for frame in (1, 25, 30)], (1, size, 0))


def test_a_result_that_differs_is_refused_and_changes_nothing(scene):
    rig = ride()
    soloed_track(rig)
    ops.bake()
    ops.apply_bake()
    # A mode that changes as it plays reads other channels than those that are keyed.
    animate(rig.pose.bones["calf_l"], "rotation_mode", {1: "QUATERNION", 20: "XYZ"}, "CONSTANT")
    scene.frame_set(1)
    ops.bake()
    preview = shown(rig)
    scene.frame_set(1)
    before = snapshot()
    with pytest.raises(RuntimeError, match='would not put the bone "calf_l" of "Rig"'):
        ops.apply_bake()
    assert snapshot() == before
    assert_near(shown(rig), preview, 1e-6)


def test_a_child_that_outlasts_its_parent_is_refused():
    crate = falling_crate()
    crate.parent = body(cube("Shelf", location=(5, 0, 1)), "STATIC")
    ops.add_cue(action="DESTROY", frame=20, subject="Shelf")
    ops.bake()
    with pytest.raises(RuntimeError, match='"Crate" outlasts its parent "Shelf"'):
        ops.apply_bake()


def test_a_body_on_a_vertex_or_under_a_frame_handler_applies():
    crate = falling_crate()
    crate.parent, crate.parent_type = cube("Wall", location=(0, 9, 0)), "VERTEX"

    def slide(scene, _):
        bpy.data.objects["Wall"].location.x = math.sin(scene.frame_current)

    bpy.app.handlers.frame_change_pre.append(slide)
    try:
        ops.bake()
        preview = motion(crate)
        world(crate, 1)
        ops.apply_bake()
        assert_near(motion(crate), preview, 1e-4)
    finally:
        bpy.app.handlers.frame_change_pre.remove(slide)


def test_it_is_one_undo_step():
    falling_crate()
    ops.bake()
    bpy.ops.ed.undo_push()
    before = snapshot()["Crate"]
    ops.apply_bake("EXEC_DEFAULT", True)
    bpy.ops.ed.undo()
    assert snapshot()["Crate"] == before and "Crate Bake" not in bpy.data.actions


@pytest.mark.parametrize("target", ["gltf", "gltf actions", "fbx"])
def test_an_export_has_the_applied_motion(target, tmp_path):
    rig = ride(leaves=None)
    if target != "gltf actions":
        active_action(rig)
    ops.bake()
    names, frames = ("pelvis", "calf_l", "foot_r"), (5, 14, 40)

    def joints(rig):
        return shown(rig, frames)[:, [1 + rig.pose.bones.find(name) for name in names], :3, 3]

    preview = joints(rig)
    ops.apply_bake()
    path = str(tmp_path / ("out.fbx" if target == "fbx" else "out.glb"))
    if target == "fbx":
        whole = {"bake_anim_use_nla_strips": False, "bake_anim_use_all_actions": False}
        bpy.ops.export_scene.fbx(filepath=path, bake_anim_simplify_factor=0, **whole)
    else:
        mode = "SCENE" if target == "gltf" else "ACTIONS"
        split = {"export_anim_scene_split_object": False}
        bpy.ops.export_scene.gltf(filepath=path, export_animation_mode=mode, **split)
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.actions])
    if target == "fbx":
        bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
    else:
        bpy.ops.import_scene.gltf(filepath=path)
    rig = bpy.data.objects["Rig"]
    if not rig.animation_data.action_slot:  # The importer plays only the file's first animation.
        strip = rig.animation_data.nla_tracks[0].strips[0]
        rig.animation_data.action = strip.action
    assert_near(joints(rig), preview, 2e-3)


@pytest.mark.parametrize("own_keys", [False, True])
def test_a_rig_that_only_the_preview_moves_is_read_from_its_keys(own_keys):
    rig = ride()
    rig.pose.bones["thigh_l"].rotation_quaternion = (0.9, 0.3, 0, 0.1)
    rig.pose.bones["thigh_l"].location = (0.02, 0, 0)
    if own_keys:
        kick(rig)
    ops.bake()
    read = installed("addon.applying.keyed_objects").from_keys(rig, True, np.array(INSIDE, float))
    if own_keys:
        assert read is None
    else:
        world = read.world[:, None]
        assert_near(np.hstack([world, world @ read.pose.matrix]), shown(rig), 2e-4)


def test_a_bone_is_held_on_its_joint_only_if_something_could_move_it_off():
    rig = ride()
    rig.pose.bones["thigh_l"].location = (0.1, 0, 0)
    ops.bake()
    left, right = ([c.type for c in rig.pose.bones[f"thigh_{s}"].constraints] for s in "lr")
    assert (left, right) == (["COPY_ROTATION", "COPY_LOCATION"], ["COPY_ROTATION"])
    assert (
        len({bone.constraints[0].target.parent for bone in rig.pose.bones if bone.constraints}) <= 2
    )
