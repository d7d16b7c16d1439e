import math

import bpy
import pytest
from builders import near
from scenes import *

ALONG_X = {"rotation_euler": (0, math.pi / 2, 0)}


def tile(name, motion="STATIC", **attributes):
    """With a male on its +X side, and a female on its -X side."""
    part = body(cube(name, **attributes), motion)
    point(f"{name} Out", part, (0.5, 0, 0), "SOCKET", **ALONG_X)
    configure(point(f"{name} In", part, (-0.5, 0, 0), "SOCKET", **ALONG_X), polarity="FEMALE")
    return part


def snap(mover, anchor, **options):
    select(bpy.data.objects[mover], bpy.data.objects[anchor])
    ops.snap_together(**options)


def frame(name):
    snapshot = installed("addon.scene.snapshot").SceneSnapshot(
        bpy.context.scene, bpy.context.view_layer
    )
    return installed("addon.scene.matrices").to_matrix(snapshot.pose(snapshot.by_name[name]), 1)


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"])
@pytest.mark.parametrize("parent_scale", [(1, 1, 1), (2, 1, -3)])
def test_the_sockets_end_in_one_frame_and_the_scale_is_left_alone(mode, parent_scale):
    anchor = tile("A", location=(3, 1, 2), rotation_euler=(0.3, 0.2, 1))
    parent = add("Parent", rotation_euler=(0, 0.4, 0), scale=parent_scale)
    mover = tile(
        "B",
        location=(9, 9, 0),
        scale=(-1, 2, 1),
        parent=parent,
        delta_location=(0, 1, 0),
        rotation_mode=mode,
    )
    mover.delta_rotation_euler = (0.2, 0, 0)
    before = world(anchor)
    snap("B In", "A Out")
    assert frame("B In") == near(frame("A Out"), 1e-4)
    assert mover.scale[:] == (-1, 2, 1) and world(anchor) == near(before)


def test_what_is_mated_goes_along_unless_it_is_held_to_the_anchor():
    (
        tile("A"),
        tile("B", location=(5, 0, 0)),
        tile("C", location=(6, 0, 0)),
        tile("D", location=(7, 0, 0)),
    )
    snap("B In", "A Out")
    assert [where(bpy.data.objects[name])[0] for name in "ABCD"] == near([0, 1, 2, 3], 1e-5)
    snap("C Out", "A In")
    assert [where(bpy.data.objects[name])[0] for name in "ABCD"] == near([0, 1, -1, 0], 1e-5)


def test_turn_and_next_socket():
    tile("A")
    mover = tile("B", location=(5, 5, 0))
    configure(point("B Under", mover, (0, 0, -0.5), "SOCKET"), polarity="FEMALE")
    snap("B In", "A Out", turn=math.pi / 2)
    assert where(mover) == near((1, 0, 0), 1e-5) and world(mover)[:3, 1] == near((0, 0, 1), 1e-5)
    mover.location.y = 5
    snap("B In", "A Out", next_socket=1)
    assert frame("B Under") == near(frame("A Out"), 1e-5)


def test_instances_snap_by_their_nearest_free_sockets():
    kit, part = bpy.data.collections.new("Kit"), tile("Tile")
    for obj in (part, *part.children):
        kit.objects.link(obj)
        bpy.context.scene.collection.objects.unlink(obj)
    first, second, third = (
        add(name, location=(x, 2 * x, 0), instance_type="COLLECTION", instance_collection=kit)
        for name, x in (("One", 0), ("Two", 4), ("Three", 3))
    )
    snap("Two", "One")
    snap("Three", "One")
    assert [where(each) for each in (first, second, third)] == near(
        [(0, 0, 0), (1, 0, 0), (-1, 0, 0)], 1e-5
    )


def test_a_previewed_part_snaps_from_where_it_starts():
    tile("A")
    mover = tile("B", "DYNAMIC", location=(5, 0, 0))
    ops.bake()
    bpy.context.scene.frame_set(40)
    snap("B In", "A Out")
    assert where(mover) == near((1, 0, 0), 1e-5)
    ops.bake()
    assert where(mover, 49) == near((1, 0, 0), 1e-3)


def test_refusals_change_nothing():
    first = tile("A")
    tile("B", location=(5, 0, 0), parent=first)
    configure(point("Odd", first, kind="SOCKET"), type="pipe")
    for mover, anchor, words in (
        ("B Out", "A Out", "both male"),
        ("B In", "Odd", '"default" and "pipe"'),
        ("A In", "A Out", "on another body"),
        ("A Out", "B In", "is a parent of"),
    ):
        select(bpy.data.objects[mover], bpy.data.objects[anchor])
        before = snapshot()
        with pytest.raises(RuntimeError, match=words):
            ops.snap_together()
        assert snapshot() == before
