"""A kit of wall pieces, and ways to build with it and to look at the level."""

import bpy
import numpy as np
import pytest
from kit_pieces import SHAPES, model
from scenes import *


@pytest.fixture
def kit():
    select(*(model(name, location=(7 * row, 30, 1)) for row, name in enumerate(SHAPES)))
    ops.add_side_sockets(type="wall")
    ops.make_pieces()
    return bpy.data.collections


def level():
    scene_snapshot = installed("addon.scene.snapshot").SceneSnapshot
    return installed("addon.kits.level").Level(
        scene_snapshot(bpy.context.scene, bpy.context.view_layer)
    )


def open_ends():
    return sorted(tuple(np.round(end.pose.position, 4) + 0.0) for end in level().open_ends())


def joints():
    return len(level().partners) // 2


def pieces():
    return [obj for obj in bpy.context.scene.objects if obj.instance_collection]


def attach(piece, **options):
    assert ops.attach_piece(piece=piece, **options) == {"FINISHED"}
    return bpy.context.object


def problems():
    return [finding.message for finding in installed("addon.checks").find(bpy.context)]


def refused(operator, text, **options):
    before = snapshot()
    with pytest.raises(RuntimeError, match=text):
        operator(**options)
    assert snapshot() == before
