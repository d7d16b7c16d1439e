"""Every kind is known to every part that must handle it, so that none can be half added."""

import bpy
import pytest
from coasters import curve, rail, train
from scenes import *

kinds = installed("core.scenario.kinds")
Kind = kinds.Kind
each_kind = pytest.mark.parametrize("kind", [kind for kind in Kind if kind != Kind.NONE])


def one_of(kind):
    cart = body(cube("Cart"), "KINEMATIC")
    if kind in kinds.RAILWAY_KINDS:
        track = rail(curve())
        made = {Kind.RAIL: track, Kind.TRAIN: train(track, [cart])}[kind]
        made.name = "It"
        return made
    obj = cube("It") if kind in kinds.ACTOR_KINDS else add("It", parent=cart)
    obj.hitchpoint.kind = kind
    return obj


def snapshot_now():
    return installed("addon.scene.snapshot").SceneSnapshot(
        bpy.context.scene, bpy.context.view_layer
    )


def scenario_now():
    steps = installed("addon.reading.scenario").read_scenario(
        bpy.context.scene, bpy.context.view_layer
    )
    return installed("core.jobs").finish(steps).scenario


@each_kind
def test_it_is_stored_read_and_simulated_as_itself(kind):
    info, obj = kinds.KINDS[kind], one_of(kind)
    assert getattr(obj.hitchpoint, kind.lower()).settings_class is info.settings
    scenario = scenario_now()
    [settings] = [each for each in getattr(scenario, info.list_name) if each.name == "It"]
    assert type(settings) is info.settings
    assert installed("core.simulation.runner").build_world(scenario)["It"].noun == kind.noun


@each_kind
def test_it_has_an_icon_and_a_panel(kind):
    icons = bpy.types.UILayout.bl_rna.functions["label"].parameters["icon"].enum_items
    assert kinds.KINDS[kind].icon in icons
    shown = {each for cls in installed("panels").CLASSES for each in getattr(cls, "kinds", ())}
    assert kind in shown


@each_kind
def test_the_overlay_draws_it(kind):
    obj = one_of(kind)
    obj.select_set(True)
    bpy.data.objects["Cart"].hitchpoint.body.shape = "NONE"
    assert installed("addon.overlay.build").compose(snapshot_now()).arrays()


def test_every_kind_of_point_is_exported():
    exported = set(installed("core.export.attachments").LISTS.values())
    assert exported == {kinds.KINDS[kind].settings for kind in kinds.POINT_KINDS}


def test_reading_leaves_a_dragged_marker_to_whoever_bakes(scene):
    one_of(Kind.CHARACTER)
    ops.add_cue(action="JUMP", frame=5, subject="It")
    scene.timeline_markers[0].frame = 9
    scenario_now()
    assert scene.hitchpoint.cues[0].frame == 5
    ops.bake()
    assert scene.hitchpoint.cues[0].frame == 9
