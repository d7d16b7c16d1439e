"""A bake reads the scene as it is, and the panel says when that has changed."""

import dataclasses
import os
import random

import bpy
import pytest
from builders import near
from busy_scene import *
from scenes import *

staleness = installed("addon.bake.staleness")
# One in this many fields is tried. HITCHPOINT_EVERY_FIELD=1 tries them all, in some minutes.
STRIDE = 1 if os.environ.get("HITCHPOINT_EVERY_FIELD") else 12


def fingerprint():
    snapshot = installed("addon.scene.snapshot").SceneSnapshot(
        bpy.context.scene, bpy.context.view_layer
    )
    return staleness.baked_now(snapshot)


def scenario():
    steps = installed("addon.reading.scenario").read_scenario(
        bpy.context.scene, bpy.context.view_layer
    )
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value.scenario
    except installed("core").HitchpointError as error:
        return str(error)


def drawn_as_stale():
    """What the panel says in a window, once the watch has been round."""
    scene = bpy.context.scene
    bpy.context.view_layer.update()
    installed("addon.watch").Watch().look(scene, 60)
    return staleness.seems_out_of_date(scene)


# These crash Blender, or throw away what the rest of the test would change.
UNSAFE = {
    ("MeshLoop", "vertex_index"), ("MeshLoop", "edge_index"), ("MeshPolygon", "loop_start"),
    ("MeshPolygon", "vertices"), ("MeshEdge", "vertices"), ("IntAttributeValue", "value"),
    ("Int2AttributeValue", "value"), ("Spline", "type"), ("CloudsTexture", "type"),
    ("PointLight", "type"), ("DriverVariable", "type"), ("DriverTarget", "id_type"),
    ("NodeGroupInput", "mute"), ("NodeGroupOutput", "mute"), ("NodeSocket", "type"),
    ("NodeSocket", "enabled"),
    ("Scene", "use_nodes"), ("AnimData", "use_tweak_mode"), ("ActionSlot", "target_id_type"),
}  # fmt: skip


def test_any_field_that_changes_the_scenario_changes_the_fingerprint():
    busy_ride()
    chance, kinds = random.Random(1), {}
    bpy.context.scene.hitchpoint.show_markers = False  # A marker only moves its cue.
    for struct, way, name in editable_fields():
        sort = type(struct).__name__
        if ("NodeSocket" if sort.startswith("NodeSocket") else sort, name) not in UNSAFE:
            kinds.setdefault((sort, name), []).append(way)
    chosen = [
        (way, name)
        for (_, name), ways in kinds.items()
        for way in chance.sample(ways, min(len(ways), 3))
    ][::STRIDE]
    before, missed, mattered = (fingerprint(), scenario()), [], 0
    for way, name in chosen:
        if not hasattr(struct := found_again(way), name):
            continue
        print(way, name, flush=True)  # In case Blender crashes.
        old, new = getattr(struct, name), other_value(struct, name, chance)
        old = old.copy() if hasattr(old, "copy") else old[:] if isinstance(new, list) else old
        if new is None or struct.is_property_readonly(name):
            continue
        try:
            setattr(struct, name, new)
        except TypeError:  # Blender offers only some of an enum's items here.
            continue
        bpy.context.scene.frame_set(1)
        now = fingerprint(), scenario()
        mattered += now[1] != before[1]
        if now[1] != before[1] and now[0] == before[0]:
            missed.append((way, name))
        if old != "":
            setattr(found_again(way), name, old)
        bpy.context.scene.frame_set(1)
        if fingerprint() != before[0]:  # Blender changed another field along with it.
            before = fingerprint(), scenario()
    assert missed == [] and mattered > 100 / STRIDE


def _first_curve(name):
    return curves_of(bpy.data.objects[name])[0]


def _objects(name):
    return bpy.data.objects[name]


def _shift_silently(items, name):
    values = np.array([getattr(item, name) for item in items], np.float32)
    items.foreach_set(name, (values * 1.5).ravel())


def _flip_edges():
    select(_objects("Hill"))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.flip_normals()


def _roll():
    select(_objects("Arm"))
    bpy.ops.object.mode_set(mode="EDIT")
    _objects("Arm").data.edit_bones[-1].roll += 0.1
    bpy.ops.object.mode_set(mode="OBJECT")


def _track(index):
    return _objects("Cart").animation_data.nla_tracks[index]


EDITS = {
    "solo": lambda: setattr(_track(0), "is_solo", True),
    "no NLA": lambda: setattr(_objects("Cart").animation_data, "use_nla", False),
    "strip influence": lambda: setattr(_track(1).strips[0], "use_animated_influence", True),
    "noise": lambda: setattr(_first_curve("Cart").modifiers[0], "strength", 3),
    "tilt": lambda: setattr(_objects("Rail").data.splines[0], "tilt_interpolation", "EASE"),
    "IK lock": lambda: setattr(_objects("Arm").pose.bones[1], "lock_ik_x", True),
    "inheritance": lambda: setattr(_objects("Arm").data.bones[1], "inherit_scale", "NONE"),
    "roll": _roll,
    "target": lambda: setattr(_objects("Claw").constraints[0].targets[0], "subtarget", "Bone 2"),
    "weight": lambda: _objects("Rock").vertex_groups[0].add([0], 0.1, "REPLACE"),
    "shape key": lambda: _shift_silently(bpy.data.shape_keys[0].key_blocks[1].data, "co"),
    "marker": lambda: setattr(bpy.context.scene.timeline_markers[0], "frame", 4),
    "removed": lambda: bpy.data.textures.remove(bpy.data.textures[0]),
    "texture": lambda: setattr(bpy.data.textures[0], "noise_scale", 2),
    "attribute": lambda: _shift_silently(_objects("Hill").data.attributes["lift"].data, "value"),
    "vertices": lambda: _shift_silently(_objects("Cart").data.vertices, "co"),
    "keys": lambda: _shift_silently(_first_curve("Goal").keyframe_points, "co"),
    "in Edit Mode": _flip_edges,
    "muted link": lambda: setattr(bpy.data.node_groups["Shift"].links[1], "is_muted", True),
    "simplify": lambda: setattr(bpy.context.scene.render, "simplify_subdivision", 0),
    "scene property": lambda: bpy.context.scene.__setitem__("sway", 2.0),
    "custom property": lambda: _objects("Dial").__setitem__("turn", 1.0),
    "driven by a light": lambda: setattr(_objects("Lamp").data, "energy", 30),
    "driven by a display size": lambda: setattr(_objects("Dial"), "empty_display_size", 2),
}


@pytest.mark.parametrize("hidden", [False, True])
@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_is_noticed_and_baked_whether_or_not_blender_tells_of_it(scene, edit, hidden):
    busy_ride()
    for obj in scene.objects:
        obj.hide_viewport = hidden and obj.name not in ("Arm", "Hill")
    ops.bake()
    runs = installed("addon.bake.baking").last_run
    before = runs[scene.session_uid].scenario
    assert not drawn_as_stale()
    EDITS[edit]()
    assert drawn_as_stale() and scene.hitchpoint.is_out_of_date
    ops.bake()
    assert runs[scene.session_uid].scenario != before
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    assert not drawn_as_stale() and not scene.hitchpoint.is_out_of_date


def test_a_rider_follows_the_track_that_is_soloed(scene):
    cart = body(on_two_tracks(cube("Cart")), "KINEMATIC")
    seat, rider = point("Seat", cart, (0, 0, 1)), character()
    ops.add_cue(action="SIT", frame=2, subject="Rider", target="Seat")
    for solo, x in ((False, -8), (True, 8)):
        cart.animation_data.nla_tracks[0].is_solo = solo
        ops.bake()
        assert (where(seat, 10)[0], where(rider, 10)[0]) == near((x, x), 1e-3)


def test_a_bake_sees_what_no_fingerprint_can(scene):
    """The cart is on a vertex that an image lifts, on every frame but those near one."""
    image = bpy.data.images.new("Height", 2, 2)
    bpy.ops.mesh.primitive_plane_add()
    lift = bpy.context.object.modifiers.new("Lift", "DISPLACE")
    lift.texture, lift.mid_level = bpy.data.textures.new("Height", "IMAGE"), 0
    lift.texture.image = image
    animate(lift, "strength", {1: 1, 10: 1, 20: 0})
    cart = body(cube("Cart", parent=lift.id_data, parent_type="VERTEX"), "KINEMATIC")
    point("Seat", cart)
    rider = character()
    ops.add_cue(action="SIT", frame=2, subject="Rider", target="Seat")
    ops.bake()
    low = where(rider, 8)[2]
    image.pixels = [1.0] * 16
    lift.id_data.update_tag()
    ops.bake()
    assert where(rider, 8)[2] - low == near(1, 1e-3)


def test_broken_drivers_and_curves_leave_it_up_to_date(scene, tmp_path):
    cart = body(animate(cube("Cart"), "location", {1: (0, 0, 0), 9: (1, 0, 0)}), "KINEMATIC")
    curves_of(cart)[1].data_path = 'pose.bones["Gone"].location'
    drive(cart, "rotation_euler", 0, add("Dial"), '["gone"]')
    drive(cart, "rotation_euler", 1, scene, "frame_current", "var / 9")
    ops.bake()
    scene.frame_set(5)
    assert not scene.hitchpoint.is_out_of_date
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert not bpy.context.scene.hitchpoint.is_out_of_date


def test_a_value_under_a_muted_curve_counts(scene):
    cart = body(animate(cube("Cart"), "location", {1: (0, 0, 0), 9: (1, 0, 0)}), "KINEMATIC")
    curves_of(cart)[1].mute = True
    ops.bake()
    cart.location.y = 3
    assert scene.hitchpoint.is_out_of_date


def test_keyed_gravity_is_read_on_the_first_frame(scene):
    body(cube("Crate"))
    animate(scene, "gravity", {1: (0, 0, -2), 9: (0, 0, -20)})
    scene.frame_set(9)
    ops.bake()
    assert exported()["world"]["gravity"] == [0, 0, -2]
    scene.frame_set(4)
    assert not scene.hitchpoint.is_out_of_date
    curves_of(scene)[2].keyframe_points[0].co.y = -3
    assert scene.hitchpoint.is_out_of_date


def test_a_force_field_counts_for_what_blender_simulates(scene):
    ball = cube("Ball")
    select(ball)
    bpy.ops.rigidbody.object_add()
    body(ball, "KINEMATIC")
    bpy.ops.object.effector_add(type="WIND")
    ops.bake()
    for struct, name in (
        (bpy.context.object.field, "strength"),
        (scene.rigidbody_world, "time_scale"),
    ):
        scene.frame_set(7)
        assert not scene.hitchpoint.is_out_of_date
        setattr(struct, name, 3)
        assert scene.hitchpoint.is_out_of_date
        ops.bake()


def test_looking_at_the_scene_leaves_it_up_to_date(scene, tmp_path):
    busy_ride()
    before = fingerprint()
    ops.bake()
    for frame, obj in enumerate(list(scene.objects)):
        scene.frame_set(frame % 8, subframe=0.5)
        select(obj)
        modes = {"MESH": ("EDIT", "WEIGHT_PAINT", "SCULPT"), "ARMATURE": ("EDIT", "POSE")}
        for mode in modes.get(obj.type, ("EDIT",) * (obj.type in ("CURVE", "LATTICE"))):
            bpy.ops.object.mode_set(mode=mode)
            if mode in ("EDIT", "POSE"):
                getattr(bpy.ops, (obj.type if mode == "EDIT" else mode).lower()).select_all()
            assert fingerprint() == before, (obj, mode)
            bpy.ops.object.mode_set(mode="OBJECT")
            assert fingerprint() == before, (obj, mode)
        obj.hide_set(True)
        obj.hide_render = obj.show_name = True
    for node in bpy.data.node_groups["Shift"].nodes:
        node.select, node.location, node.hide = False, (9, 9), True
    _objects("Rock").active_shape_key_index = 1
    _objects("Rock").data.materials.append(bpy.data.materials.new("Stone"))
    assert not drawn_as_stale()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert not bpy.context.scene.hitchpoint.is_out_of_date
    ops.clear_bake()
    assert fingerprint() == before


def _one_of_each(obj):
    for stack, sort in (
        (obj.modifiers, bpy.types.Modifier),
        (obj.constraints, bpy.types.Constraint),
    ):
        for item in sort.bl_rna.properties["type"].enum_items:
            if item.identifier not in ("FLUID", "OCEAN", "SPLINE_IK", "IK"):
                name = (item.name,) * (sort is bpy.types.Modifier)
                if each := stack.new(*name, item.identifier):
                    yield each
                    stack.remove(each)


def test_no_keyed_field_of_a_modifier_or_constraint_makes_it_depend_on_the_frame(scene):
    obj, read = cube("Crate"), installed("addon.fingerprint.blocks").read_block
    chance, unsteady, tried = random.Random(1), [], 0
    for each in _one_of_each(obj):
        for prop in each.bl_rna.properties:
            name = prop.identifier
            if prop.type not in ("FLOAT", "INT", "BOOLEAN") or not prop.is_animatable:
                continue
            if prop.is_readonly or (prop.is_array and prop.array_dimensions[1]):
                continue
            each.keyframe_insert(name)
            before, tried = read(obj).digest, tried + 1
            setattr(each, name, other_value(each, name, chance))  # As a change of frame would.
            if read(obj).digest != before:
                unsteady.append((type(each).__name__, name))
            obj.animation_data_clear()
    assert unsteady == [] and tried > 500


def test_a_run_resumes_only_if_nothing_but_its_cues_differs():
    model = installed("core.scenario.model")
    fields = {field.name for field in dataclasses.fields(model.Scenario) if field.compare}
    assert fields == {"world", *model.ENTITY_LISTS, "cues"}


def test_a_released_file_is_up_to_date_until_any_edit():
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "fixtures/v1/take.blend"))
    scene = bpy.context.scene
    assert not drawn_as_stale() and not scene.hitchpoint.is_out_of_date
    assert installed("addon.ride.analysing").is_current(scene)
    bpy.data.objects["Mannequin"].pose.bones[1].lock_ik_x = True
    assert scene.hitchpoint.is_out_of_date
