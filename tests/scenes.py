"""Blender scenes that many tests share, and ways of looking at them."""

import importlib
import json
import math
import os
import tempfile
from pathlib import Path

import bpy
import numpy as np
import pytest
from builders import cube_mesh, near
from extension import MODULE
from mathutils import Matrix

ASSETS = Path(__file__).parents[2] / "shared" / "assets"
ops = bpy.ops.hitchpoint


def installed(name):
    return importlib.import_module(f"{MODULE}.{name}")


def asset(name):
    if not (ASSETS / name).exists():
        assert not (os.environ.get("CI") and ASSETS.parent.exists()), f"{name} is missing"
        pytest.skip(f"needs {ASSETS / name}")
    return str(ASSETS / name)


def add(name, data=None, location=(0, 0, 0), parent=None, **attributes):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    obj.location, obj.parent = location, parent
    for key, value in attributes.items():
        setattr(obj, key, value)
    return obj


def cube(name, size=(1, 1, 1), centre=(0, 0, 0), **attributes):
    mesh = bpy.data.meshes.new(name)
    vertices, triangles = cube_mesh(size, centre)
    mesh.from_pydata(vertices.tolist(), [], triangles.tolist())
    return add(name, mesh, **attributes)


def select(*objects):
    """The last is made active."""
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[-1] if objects else None


def body(obj, motion="DYNAMIC", shape="BOX", **settings):
    select(obj)
    ops.make_body(motion=motion, shape=shape)
    return configure(obj, **settings)


def configure(obj, **settings):
    for key, value in settings.items():
        setattr(getattr(obj.hitchpoint, obj.hitchpoint.kind.lower()), key, value)
    return obj


def floor(size=200):
    bpy.ops.mesh.primitive_plane_add(size=size, location=(0, 0, 0))
    return body(bpy.context.object, "STATIC")


def character(name="Rider", size=(0.6, 0.6, 1.8), **attributes):
    """Its origin is at its middle."""
    obj = cube(name, size, **{"location": (5, 0, size[2] / 2), **attributes})
    select(obj)
    ops.make_character()
    return obj


def point(name, parent, location=(0, 0, 0), kind="SEAT", **attributes):
    obj = add(name, None, location, parent, **attributes)
    select(obj)
    ops.make_point(kind=kind)
    return obj


def animate(obj, path, values, interpolation="LINEAR"):
    for frame, value in values.items():
        setattr(obj, path, value)
        obj.keyframe_insert(path, frame=frame)
    for curve in installed("addon.blender.animation").all_curves(obj.id_data):
        for key in curve.keyframe_points:
            key.interpolation = interpolation
    return obj


def turntable_ride():
    """A seat 2 m out at 3 rad/s. The rider sits at frame 5 and lets go at frame 25."""
    floor()
    table = cube("Table", (1, 1, 0.2), location=(0, 0, 3))
    body(animate(table, "rotation_euler", {1: (0, 0, 0), 49: (0, 0, 6)}), "KINEMATIC")
    seat, rider = point("Seat", table, (2, 0, 0)), character()
    ops.add_cue(action="SIT", frame=5, subject="Rider", target="Seat")
    ops.add_cue(action="DETACH", frame=25, subject="Rider")
    bpy.context.scene.frame_set(1)
    return table, seat, rider


def assert_holds(new, old):
    """Everything in `old` is in `new`, which may have more keys."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert_holds(new[key], value)
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_holds(*pair)
    else:
        assert new == (near(old, 1e-3) if isinstance(old, float) else old), (new, old)


def furnished():
    """A stretched, mirrored car and a van, with points whose settings are all away from their defaults."""
    car = body(
        cube("Car", location=(1, 2, 3), rotation_euler=(0.1, 0.2, 0.3), scale=(-2, 1, 1.5)),
        mass=900,
        center_of_mass=(0, 0.1, -0.2),
    )
    van = body(cube("Van", location=(5, 0, 0), scale=(1, 3, 1)), "KINEMATIC", friction=0.9)
    turned = {"rotation_euler": (0.4, 0, math.pi / 4)}
    seat = configure(
        point("Driver", car, (0.2, 0.1, 0.5), **turned),
        enabled=False,
        position_node="FEET",
        rotation_node="NONE",
        position_reference=add("Spot", None, (0, 1, 0), car),
        rotation_reference=add("Aim", None, (7, 7, 7), **turned),
        parent_space=van,
        min_scale=0.5,
        max_scale=2,
        preserve_up_on_enter=True,
        preserve_up_on_exit=False,
        restore_mode="EXIT_POINT",
        restore_node="HIPS",
        restore_reference=add("Exit", None, (1, 0, 0), van),
        release_on_destroy=False,
        enter_distance=2.5,
        auto_enter=True,
        ease=0.4,
        jump_to_exit=True,
        allowed_tags="crew, vip",
        update_order=-3,
        back=(0, 0.2, 0.01),
        knee=(0, -0.4, 0.05),
        foot=(0.1, -0.5, -0.3),
        back_angle=2,
    )
    ops.add_pins()
    ops.add_filter(type="BOX", node="HEAD")
    entry = seat.hitchpoint.seat.filters[-1]
    entry.place, entry.size, entry.required, entry.priority = (
        add("Room", None, (0, 0, 1), car),
        (1, 2, 3),
        True,
        4,
    )
    entry.twist_limits, entry.rotation_euler, entry.position = (
        (-0.1, 0.9),
        (0.1, 0.2, 0.3),
        (0.1, 0.2, 0.3),
    )
    configure(
        point("Plug", van, (0.5, 0.2, 0), "SOCKET", **turned),
        type="mains",
        search_distance=0.8,
        position_tolerance=0.02,
        rotation_tolerance=0.2,
        cooldown=0.5,
        attraction=True,
        attraction_max_force=40,
        attraction_max_torque=7,
        group="pair",
        connection_type="HINGE",
        hinge_limits=(-0.2, 1),
        swing_limit=0.3,
        twist_limits=(-0.1, 0.6),
        collision=False,
        max_force=500,
        max_torque=80,
    )
    point("Handle", add("Between", None, (0, 0.1, 0), van, **turned), (0, 0, 0.5), "GRAB")


def world(obj, frame=None):
    if frame is not None:
        bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)
    return np.array(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).matrix_world)


def where(obj, frame=None, local=(0, 0, 0)):
    return (world(obj, frame) @ (*local, 1))[:3]


def motion(obj, frames=range(1, 50)):
    return np.array([world(obj, frame) for frame in frames])


def messages():
    return " ".join(message.text for message in bpy.context.scene.hitchpoint.messages)


def exported(operator=ops.export_scenario, **options):
    with tempfile.TemporaryDirectory() as folder:
        assert operator(filepath=f"{folder}/out.json", **options) == {"FINISHED"}
        return json.loads(Path(folder, "out.json").read_text(encoding="utf-8"))


def by_name(entries):
    return {entry["name"]: entry for entry in entries}


def _plain(value):
    if isinstance(value, bpy.types.ID):
        return value.name
    if isinstance(value, Matrix):
        return [row[:] for row in value]
    return value if isinstance(value, str | set) or not hasattr(value, "__len__") else tuple(value)


def _values(struct):
    return {
        prop.identifier: _plain(getattr(struct, prop.identifier))
        for prop in struct.bl_rna.properties
        if not prop.is_readonly and prop.type != "COLLECTION"
    }


def _derived(obj):
    """Blender doesn't keep a hidden object's world matrix up to date."""
    return ("tag",) if obj.visible_get() else ("tag", "matrix_world", "matrix_local")


def snapshot():
    """Everything that a bake, an export or a refusal must leave alone."""
    bpy.context.view_layer.update()
    data, scene, animation = bpy.data, bpy.context.scene, installed("addon.blender.animation")
    blocks = (
        data.objects,
        data.actions,
        data.meshes,
        data.collections,
        data.node_groups,
        data.scenes,
    )
    return {
        "blocks": [sorted(block.keys()) for block in blocks],
        "frame": (scene.frame_current, scene.frame_subframe),
        "bake": (scene.hitchpoint.bake_summary, messages(), len(scene.hitchpoint.cues)),
        "selected": (bpy.context.selected_objects[:], bpy.context.active_object),
        **{
            obj.name: (
                {key: value for key, value in _values(obj).items() if key not in _derived(obj)},
                [_values(constraint) for constraint in obj.constraints],
                sorted(
                    (c.data_path, c.array_index, [key.co[:] for key in c.keyframe_points])
                    for c in animation.all_curves(obj)
                ),
                [(_values(bone), bone.constraints.keys()) for bone in obj.pose.bones]
                if obj.pose
                else None,
                obj.animation_data is None,
            )
            for obj in scene.objects
        },
    }


def drawn_in(colour):
    """The overlay's vertices of one colour, however faded."""
    state = installed("addon.scene.snapshot").SceneSnapshot(
        bpy.context.scene, bpy.context.view_layer
    )
    layers = installed("addon.overlay.build").compose(state).arrays().values()
    return np.concatenate(
        [at[np.abs(tints[:, :3] - colour[:3]).max(1) < 1e-3] for at, tints in layers]
    )
