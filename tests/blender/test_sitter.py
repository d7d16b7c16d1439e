"""The ghost in an empty seat, as the user's own character."""

import pytest
from furniture import *
from mathutils.kdtree import KDTree
from rigs import build_rig
from scenes import *


def ghost():
    snapshot = installed("addon.scene.snapshot").SceneSnapshot(
        bpy.context.scene, bpy.context.view_layer
    )
    return installed("addon.overlay.build").compose(snapshot).arrays()["solid"][0]


@pytest.mark.parametrize("who", ["mannequin", "Knight.glb"])
def test_the_ghost_is_the_sitter_as_a_bake_would_seat_it(scene, who):
    [seat] = found_on(build("Chair", *CHAIR, rotation_euler=(0, 0, 1)))
    rider = imported(who) if who != "mannequin" else ops.add_mannequin() and bpy.context.object
    rider.location.x = 4
    select(rider)
    ops.make_character()
    scene.hitchpoint.overlay.sitter = rider
    before = snapshot()
    drawn = ghost()
    assert snapshot() == before
    nearest = KDTree(len(corners := np.unique(drawn, axis=0)))
    for index, corner in enumerate(corners.tolist()):
        nearest.insert(corner, index)
    nearest.balance()
    ops.add_cue(action="SIT", frame=2, subject=rider.name, target=seat.name)
    ops.bake()
    scene.frame_set(20)
    skins = [obj for obj in rider.children if who == "mannequin" or "Leg" in obj.name]
    for skin in (each.evaluated_get(bpy.context.evaluated_depsgraph_get()) for each in skins):
        baked = np.array([skin.matrix_world @ vertex.co for vertex in skin.data.vertices])
        legs = baked[baked[:, 2] < 0.3 + 0.25 * (who != "mannequin")][::7]
        assert len(legs) and max(nearest.find(each)[2] for each in legs) < 0.05
    assert skins


def test_a_sitter_with_no_skin_is_a_figure_of_its_size(scene):
    found_on(build("Chair", *CHAIR))
    usual = ghost()[:, 2].max()
    build_rig(height=1.2)
    [rig] = (obj for obj in scene.objects if obj.type == "ARMATURE")
    select(rig)
    ops.make_character()
    scene.hitchpoint.overlay.sitter = rig
    assert (ghost()[:, 2].max() - 0.45) / (usual - 0.45) == near(1.2 / 1.8, 0.08)
    bpy.data.objects.remove(rig)
    assert ghost()[:, 2].max() == near(usual)
