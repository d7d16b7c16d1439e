"""Rails and cars lie where Follow Path goes."""

import math

import bpy
import numpy as np
import pytest
from coasters import *
from mathutils import Matrix
from scenes import *

TILTS = [0, 0.3, -0.2, 0.9, 1.4, 0.2, -0.8, 0, 0.5, 0.1, -0.3]


def follower(track):
    track.data.resolution_u = 512
    obj = add("Follower")
    follow = obj.constraints.new("FOLLOW_PATH")
    follow.target, follow.use_curve_follow, follow.use_fixed_location = track, True, True
    follow.forward_axis, follow.up_axis = "TRACK_NEGATIVE_Y", "UP_Z"

    def at(factor):
        follow.offset_factor = factor
        return Matrix(world(obj).tolist()).decompose()[:2]

    return at


def assert_follows(track, unit=1.0):
    rail(track)
    ours = installed("addon.editing.sections").rail_settings(snapshot_now(), track).curve
    at, is_nurbs = follower(track), track.data.splines[0].type == "NURBS"
    for factor in np.linspace(0.005, 0.995, 61):
        position, rotation = at(factor)
        # Blender steps along a NURBS in single precision, and ends centimetres from its end.
        distance = ours.nearest((position * unit)[:])
        assert distance == near(factor * ours.length, 0.003 + 0.05 * is_nurbs)
        pose = ours.pose(distance)
        assert math.dist(position * unit, pose.position) < 0.001
        x, y, z, w = pose.rotation
        assert 2 * math.degrees(math.acos(min(abs(np.dot(rotation[:], (w, x, y, z))), 1))) < 0.2


@pytest.mark.parametrize("cyclic", [False, True])
@pytest.mark.parametrize("tilt", ["LINEAR", "CARDINAL", "BSPLINE", "EASE"])
def test_a_bezier_rail_is_where_follow_path_goes(cyclic, tilt):
    parent = add("Park", location=(5, -3, 2), rotation_euler=(0.2, -0.1, 2), scale=(0.7,) * 3)
    track = curve(cyclic=cyclic, tilts=TILTS, parent=parent, rotation_euler=(0, 0, 1))
    track.data.splines[0].tilt_interpolation = tilt
    assert_follows(track)


@pytest.mark.parametrize("cyclic", [False, True])
@pytest.mark.parametrize("order", [3, 4, 6])
@pytest.mark.parametrize("ends", [False, True])
def test_a_nurbs_rail_is_where_follow_path_goes(cyclic, order, ends):
    track = curve(kind="NURBS", cyclic=cyclic, tilts=TILTS)
    spline = track.data.splines[0]
    spline.order_u, spline.use_endpoint_u = order, ends and not cyclic
    spline.points[3].co.w = 2.5
    assert_follows(track)


@pytest.mark.parametrize(
    "add_it",
    [
        lambda: bpy.ops.curve.primitive_nurbs_circle_add(radius=15),
        lambda: bpy.ops.curve.primitive_bezier_circle_add(radius=15),
        lambda: bpy.ops.curve.primitive_nurbs_path_add(radius=15, rotation=(0, 1.0, 0)),
        lambda: bpy.ops.curve.primitive_nurbs_curve_add(radius=15),
        lambda: bpy.ops.curve.primitive_bezier_curve_add(radius=0.5),
        lambda: select(curve(looping(), cyclic=False)),
        lambda: select(curve(looping(0), "NURBS", cyclic=False)),
        lambda: select(
            curve([(0, 0, 0), (0, 0, 9), (0, 0, 18), (5, 0, 25), (9, 9, 25)], "NURBS", False)
        ),
    ],
)
def test_curves_as_they_are_added_and_loops_are_followed(add_it):
    add_it()
    assert_follows(bpy.context.object)


def test_z_up_a_unit_scale_and_a_hook_are_followed(scene):
    scene.unit_settings.scale_length = 0.5
    track = curve(tilts=TILTS)
    track.data.twist_mode = "Z_UP"
    hook = track.modifiers.new("Hook", "HOOK")
    hook.object, hook.use_apply_on_spline = add("Puller"), True
    hook.vertex_indices_set([9, 10, 11])
    hook.object.location.z = 3
    assert_follows(track, 0.5)


def test_baked_cars_are_on_the_curve_at_every_frame_and_are_left_as_they_were_built(scene):
    track, made = rail(curve(tilts=TILTS, scale=(0.8,) * 3)), cars()
    made[1].scale, scene.frame_end = (2, 1, 1), 120
    train(track, made, start=100, speed=8, spacing=3)
    built = motion(made[1], [1])
    ops.bake()
    ours = installed("addon.editing.sections").rail_settings(snapshot_now(), track).curve
    at = follower(track)
    for frame in range(1, 121, 7):
        place = where(made[1], frame)
        position, rotation = at(ours.nearest(tuple(place)) / ours.length)
        assert math.dist(place, position) < 0.001
        assert world(made[1])[:3, :3] == near(np.array(rotation.to_matrix()) * (2, 1, 1), 0.004)
    assert ours.nearest(tuple(where(made[1], 1))) == near(97, 0.01)
    ops.clear_bake()
    assert motion(made[1], [1]) == near(built)
