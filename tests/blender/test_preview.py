import math
import subprocess
import sys

import bpy
import numpy as np
import pytest
from builders import G, near
from scenes import *

HIPS = (0, 0, 0.48 * 1.8 - 0.9)


def test_the_rider_is_on_the_seat_at_every_frame_in_any_order():
    _, seat, rider = turntable_ride()
    ops.bake()
    for frame in (24, 5, 17, 6, 11.4, 8):
        assert where(rider, frame, HIPS) == near(where(seat), 1e-4)


def test_a_jump_in_pose_is_never_blended():
    _, _, rider = turntable_ride()
    ops.bake()
    for frame in (4, 4.5, 4.9, 4.99):
        assert where(rider, frame) == near((5, 0, 0.9), 1e-4)


def test_baking_twice_gives_the_same_and_leaves_no_more_behind():
    _, _, rider = turntable_ride()
    crate = body(cube("Crate", location=(9, 0, 3), rotation_euler=(1, 2, 3)))
    ops.bake()
    first = snapshot()["blocks"], motion(rider), motion(crate)
    ops.bake()
    assert snapshot()["blocks"] == first[0]
    assert (motion(rider) == first[1]).all() and (motion(crate) == first[2]).all()


def messy_scene():
    _, _, rider = turntable_ride()
    parent = animate(add("Parent"), "location", {1: (0, 0, 0), 49: (9, 9, 9)})
    crate = body(cube("Crate", location=(9, 0, 3), parent=parent))
    animate(crate, "color", {1: (0, 0, 0, 1), 49: (1, 1, 1, 1)})
    crate.constraints.new("LIMIT_SCALE")
    bpy.context.scene.frame_set(17, subframe=0.5)
    parent.location.x = 42  # Posed, but not keyed yet.
    return rider, crate


def test_clearing_restores_the_scene_exactly_and_exporting_changes_nothing():
    messy_scene()
    before = snapshot()
    exported()
    exported(ops.export_attachments)
    assert snapshot() == before
    ops.bake()
    ops.bake()
    assert snapshot() != before
    ops.clear_bake()
    assert snapshot() == before


@pytest.mark.parametrize("stage", ["Reading", "Simulating", "Writing keys"])
def test_a_cancelled_bake_leaves_the_scene_and_the_last_preview(stage, scene):
    rider, _ = messy_scene()
    ops.bake()
    scene.hitchpoint.cues[1].frame = 10
    before = snapshot()
    installed("addon.bake.baking").last_run.clear()
    steps = installed("addon.bake.baking").bake(scene, bpy.context.view_layer)
    reached = (share for name, share in steps if name == stage)
    assert next(share for share in reached if share > 0) < 0.99
    steps.close()
    assert snapshot() == before
    assert where(rider, 20, HIPS) == near(where(bpy.data.objects["Seat"]), 1e-4)


def test_a_failed_bake_keeps_the_last_preview():
    turntable_ride()
    ops.bake()
    body(add("Nothing"))
    before = snapshot()
    with pytest.raises(RuntimeError, match='Body "Nothing": it has no geometry'):
        ops.bake()
    assert snapshot() == before


@pytest.mark.parametrize("in_crowd", [False, True])
def test_a_saved_file_plays_and_renders_without_the_extension(
    in_crowd, tmp_path, scene, monkeypatch
):
    _, _, rider = turntable_ride()
    if in_crowd:
        monkeypatch.setattr(installed("addon.preview.crowd"), "SIZE", 1)
        rider.name = "Passenger"
        rider = body(cube("Rider", location=(300, 0, 0)))
    ops.bake()
    scene.camera = add(
        "Camera", bpy.data.cameras.new("Camera"), where(rider, 40) + np.array([0, 0, 3])
    )
    scene.render.engine, scene.cycles.samples, scene.render.film_transparent = "CYCLES", 1, True
    scene.render.resolution_x = scene.render.resolution_y = 9
    scene.cycles.use_denoising = False
    bpy.data.objects["Plane"].hide_render = True
    bpy.ops.outliner.orphans_purge(do_recursive=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "ride.blend"))
    code = """if True:
        import os, bpy
        bpy.ops.wm.open_mainfile(filepath=os.path.abspath("ride.blend"))
        assert not hasattr(bpy.context.scene, "hitchpoint")
        seen = []
        for frame in (1, 40):
            bpy.context.scene.frame_set(frame)
            bpy.context.scene.render.filepath = os.path.abspath(f"{frame}.png")
            bpy.ops.render.render(write_still=True)
            seen.append(bpy.data.images.load(os.path.abspath(f"{frame}.png")).pixels[40 * 4 + 3])
        print(*seen, *bpy.data.objects["Rider"].matrix_world.translation, flush=True)
        os._exit(0)"""
    environment = {**os.environ, "BLENDER_USER_RESOURCES": str(tmp_path)}
    output = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True
    )
    assert [float(word) for word in output.splitlines()[-1].split()] == near(
        (0, 1, *where(rider, 40))
    )


@pytest.mark.parametrize("motion_type", ["DYNAMIC", "KINEMATIC", "STATIC"])
def test_what_is_destroyed_is_hidden_but_not_the_bodies_under_it(motion_type):
    thing = body(cube("Thing", scale=(2, 1, -1)), motion_type)
    child = body(
        cube("Child", location=(5, 0, 0), parent=thing),
        "DYNAMIC" if motion_type == "DYNAMIC" else "STATIC",
    )
    ops.add_cue(action="DESTROY", frame=10, subject="Thing")
    ops.bake()
    sizes = [np.linalg.det(world(thing, frame)) for frame in (1, 9, 9.5, 10, 49)]
    assert sizes == near((-2, -2, -2, 0, 0), 1e-5)
    assert np.linalg.det(world(child, 20)) == near(-2, 1e-5)


def test_a_mirrored_and_sheared_body_keeps_its_look():
    parent = add("Parent", scale=(2, -1, 1))
    crate = body(cube("Crate", location=(0, 0, 50), rotation_euler=(0, 0, 0.7), parent=parent))
    start = world(crate)
    ops.bake()
    assert world(crate, 1) == near(start, 1e-5)
    start[2, 3] -= G / 2
    assert world(crate, 25) == near(start, 0.02)


def test_refused_cues_and_ignored_animation_are_reported():
    turntable_ride()
    character("Second")
    body(animate(cube("Crate"), "location", {1: (9, 0, 1), 9: (9, 5, 1)}))
    ops.add_cue(action="SIT", frame=10, subject="Second", target="Seat")
    ops.add_cue(action="DETACH", frame=900, subject="Second")
    ops.bake()
    for words in (
        'Body "Crate" is dynamic, so its animation',
        "Frame 10: Sit",
        'taken by "Rider"',
        "after the end",
    ):
        assert words in messages()


def test_clearing_one_scene_leaves_anothers_preview(scene):
    crate = body(cube("Crate"))
    ops.bake()
    other = bpy.data.scenes.new("Other")
    with bpy.context.temp_override(scene=other, view_layer=other.view_layers[0]):
        ops.clear_bake()
    assert where(crate, 25)[2] == near(-G / 2, 0.02)


def test_duplicates_and_deleted_objects_leave_nothing_after_clearing(scene):
    crate, doomed = body(cube("Crate")), body(cube("Doomed", location=(5, 0, 0)))
    ops.bake()
    twin = crate.copy()
    scene.collection.objects.link(twin)
    twin.location.y = 7
    bpy.data.objects.remove(doomed)
    ops.bake()
    assert where(twin, 25) == near((0, 7, -G / 2), 0.02)
    ops.clear_bake()
    assert bpy.data.objects.keys() == ["Crate", "Crate.001"] and not bpy.data.actions


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"])
def test_applying_gives_ordinary_keys_with_the_same_motion(mode):
    rider, crate = messy_scene()
    crate.rotation_mode, crate.scale, crate.delta_location = mode, (1, -2, 1), (0, 1, 0)
    crate.delta_rotation_euler, crate.delta_rotation_quaternion = (0.3, 0, 0), (0.8, 0.6, 0, 0)
    configure(crate, angular_velocity=(4, 5, 6))
    own = crate.animation_data.action
    ops.add_cue(action="DESTROY", frame=40, subject="Table")
    ops.add_cue(action="DESTROY", frame=45, subject="Crate")
    ops.bake()
    objects = rider, crate, bpy.data.objects["Table"]
    before = [motion(obj) for obj in objects]
    ops.apply_bake()
    after, shown = np.array([motion(obj) for obj in objects]), np.linalg.det(before) != 0
    assert after[shown] == near(np.array(before)[shown], 1e-4)
    assert not after[~shown][:, :3, :3].any()
    assert where(rider, 4.5) == near((5, 0, 0.9), 1e-4)
    assert not rider.constraints and not [obj for obj in bpy.data.objects if not obj.users_scene]
    assert {curve.data_path for curve in own.layers[0].strips[0].channelbags[0].fcurves} == {
        "color"
    }
    assert crate.rotation_mode == mode and 0 < crate.color[0] < 0.1


def test_applying_refuses_what_keys_cannot_hold():
    parent = add("Parent", scale=(3, 1, 1))
    body(cube("Crate", parent=parent), angular_velocity=(0, 0, math.pi))
    with pytest.raises(RuntimeError, match="Bake first"):
        ops.apply_bake()
    ops.bake()
    before = snapshot()
    with pytest.raises(RuntimeError, match=r'"Crate" turns under a parent that is stretched'):
        ops.apply_bake()
    assert snapshot() == before


def test_a_body_at_rest_stores_no_keys_and_thinned_keys_stay_within_a_tenth_of_a_millimetre(scene):
    floor()
    still, thrown = (
        body(cube("Still", location=(5, 0, 0.5))),
        body(cube("Thrown", location=(0, 0, 2))),
    )
    configure(thrown, linear_velocity=(3, 0, 0), angular_velocity=(0, 0, 2))
    scene.frame_end, scene.hitchpoint.rate = 250, 48
    ops.bake()
    for obj, most in ((still, 70), (thrown, 400)):
        curves = installed("addon.blender.animation").all_curves(obj.constraints[0].target)
        assert sum(len(curve.keyframe_points) for curve in curves) < most
    track = installed("core").simulate(exported()).tracks["Thrown"]
    assert motion(thrown, range(1, 251))[:, :3, 3] == near(track.position[::2], 1.02e-4)
