"""A crowd of loose bodies is previewed without proxies, and must look and behave just the same."""

import bpy
import numpy as np
import pytest
from builders import G, near
from scenes import *

MODES = ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX", "QUATERNION", "AXIS_ANGLE"]


@pytest.fixture
def as_crowd(monkeypatch):
    return lambda: monkeypatch.setattr(installed("addon.preview.crowd"), "SIZE", 1)


def kinds(obj):
    return [constraint.type for constraint in obj.constraints]


def tumblers(mode):
    """Spinning about each axis, so that one goes through gimbal lock, and about none."""
    parent = add("Parent", location=(1, 2, 3), rotation_euler=(0, 0, 1), scale=(2, 2, 2))
    found = []
    for index, spin in enumerate([(5, 0, 0), (0, 5, 0), (0, 0, 5), (0.3, 5, 0.2), (3, -4, 2)]):
        crate = cube("Crate", location=(4 * index, 0, 0), parent=parent, rotation_mode=mode)
        crate.scale, crate.delta_location = (-1 if index % 2 else 1, 1, 1), (0, 0, 1)
        found.append(body(crate, angular_velocity=spin))
    return found


def test_a_real_crowd_needs_one_proxy_and_falls_freely(scene):
    scene.frame_end = 13
    crates = [cube("Crate", location=(2 * index, 0, 0)) for index in range(200)]
    select(*crates)
    ops.make_body(motion="DYNAMIC", shape="BOX")
    before = snapshot()
    ops.bake()
    ops.bake()
    assert [obj.name for obj in bpy.data.objects if obj not in crates] == [".Hitchpoint Clock"]
    assert len(bpy.data.actions) == 201
    assert where(crates[-1], 13) == near((398, 0, -G / 8), 0.02)
    ops.clear_bake()
    scene.frame_set(1)
    assert snapshot() == before


@pytest.mark.parametrize("mode", MODES)
def test_it_moves_as_proxies_do(mode, as_crowd, scene):
    scene.frame_start, scene.frame_end = 100_001, 100_049
    crates, frames = tumblers(mode), np.arange(100_001, 100_049.1, 0.5)
    ops.bake()
    expected = np.array([motion(crate, frames) for crate in crates])
    as_crowd()
    ops.bake()
    assert kinds(crates[0]) == ["COPY_TRANSFORMS" if mode == "AXIS_ANGLE" else "ACTION"]
    found = np.array([motion(crate, frames) for crate in crates])
    assert found[:, ::2] == near(expected[:, ::2], 2e-3)
    # Within a third of a frame's turn, at twice the size.
    assert found == near(expected, 2 * 5.4 / 24 / 3)


def test_it_plays_after_a_purge_and_a_reload_and_applies(as_crowd, tmp_path):
    as_crowd()
    name = tumblers("XYZ")[-1].name
    ops.bake()
    expected = motion(bpy.data.objects[name])
    bpy.ops.outliner.orphans_purge(do_recursive=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "crowd.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "crowd.blend"))
    crate = bpy.data.objects[name]
    assert (motion(crate) == expected).all()
    ops.apply_bake()
    assert kinds(crate) == [] and motion(crate) == near(expected, 1e-4)
    assert not any(action.name.startswith(".Hitchpoint") for action in bpy.data.actions)


def test_an_edit_or_a_copy_leaves_the_preview(as_crowd, scene):
    as_crowd()
    floor()
    other, crate = (body(cube("Crate", location=(0, y, 3))) for y in (5, 0))
    ops.bake()
    scene.frame_set(49)
    for name, value in (("location", (2, 0, 3)), ("rotation_mode", "QUATERNION")):
        setattr(crate, name, value)
        assert (where(crate)[2], where(other)[2]) == near((3, 0.5), 0.01)
        crate.location, crate.rotation_mode, crate.rotation_euler = (0, 0, 3), "XYZ", (0, 0, 0)
        assert where(crate) == near((0, 0, 0.5), 0.01)
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    assert (where(copy)[2], where(crate)[2]) == near((3, 0.5), 0.01)
    installed("addon.handlers").settle(bpy.context)
    assert (kinds(copy), kinds(crate), kinds(other)) == ([], ["ACTION"], ["ACTION"])


def test_a_body_that_never_moves_has_no_keys(as_crowd, scene):
    as_crowd()
    scene.gravity = 0, 0, 0
    crate = body(cube("Crate", location=(1, 2, 3)))
    ops.bake()
    assert [action.name for action in bpy.data.actions] == []
    assert where(crate, 49) == near((1, 2, 3))


@pytest.mark.parametrize("finish", ["check", "apply_bake"])
def test_what_is_destroyed_vanishes_at_once(finish, as_crowd):
    as_crowd()
    crate = body(cube("Crate", scale=(2, 1, -1)))
    ops.add_cue(action="DESTROY", frame=10, subject="Crate")
    ops.bake()
    assert kinds(crate) == ["ACTION"]
    getattr(ops, finish)()
    sizes = [np.linalg.det(world(crate, frame)) for frame in (1, 9, 9.5, 10, 49)]
    assert sizes == near((-2, -2, -2, 0, 0), 1e-5)


@pytest.mark.parametrize(("first", "kind"), [(499_950, "ACTION"), (1_048_550, "COPY_TRANSFORMS")])
def test_it_keeps_time_on_the_latest_frames(first, kind, as_crowd, scene):
    as_crowd()
    scene.frame_start, scene.frame_end = first, first + 24
    crate = body(cube("Crate"))
    ops.bake()
    assert kinds(crate) == [kind] and where(crate, first + 12) == near((0, 0, -G / 8), 0.02)
