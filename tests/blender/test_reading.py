import math

import bpy
import numpy as np
import pytest
from builders import G, degrees_between, near
from scenes import *


def by_keys(car):
    animate(car, "location", {1: (0, 0, 3), 49: (8, 2, 5)}, "BEZIER")


def by_path(car):
    bpy.ops.curve.primitive_bezier_circle_add(radius=4, location=(0, 0, 3))
    follow = car.constraints.new("FOLLOW_PATH")
    follow.target, follow.use_curve_follow, follow.use_fixed_location = (
        bpy.context.object,
        True,
        True,
    )
    animate(follow, "offset_factor", {1: 0, 49: 0.9})


def by_driver(car):
    car.driver_add("location", 0).driver.expression = "3 * sin(frame / 9)"


def by_parent(car):
    car.parent, car.location = add("Arm"), (3, 0, 0)
    animate(car.parent, "rotation_euler", {1: (0, 0, 0), 49: (0, 5, 0)})


def by_bone(car):
    bpy.ops.object.armature_add(location=(0, 0, 0))
    car.parent, car.parent_type, car.parent_bone = bpy.context.object, "BONE", "Bone"
    bone = car.parent.pose.bones[0]
    bone.rotation_mode = "XYZ"
    animate(bone, "rotation_euler", {1: (0, 0, 0), 49: (5, 0, 0)})


def hide_itself(car):
    car.hide_viewport = True


def hide_its_collection(car):
    collection = bpy.data.collections.new("Hidden")
    bpy.context.scene.collection.children.link(collection)
    bpy.context.scene.collection.objects.unlink(car)
    collection.objects.link(car)
    collection.hide_viewport = True


def hide_by_keys(car):
    animate(car, "hide_viewport", {1: True, 30: False}, "CONSTANT")


@pytest.mark.parametrize(
    ("mover", "hide"),
    [(by_keys, None), (by_path, None), (by_driver, None), (by_parent, None), (by_bone, None),
     (by_driver, hide_itself), (by_parent, hide_its_collection), (by_parent, hide_by_keys)],
)  # fmt: skip
def test_a_vehicle_is_followed_at_every_tick_however_it_is_moved(mover, hide):
    car = cube("Car")
    car.modifiers.new("Array", "ARRAY")
    mover(car)
    select(car)
    ops.make_body(shape="BOX")
    point("Seat", car, (0, 1, 0))
    rider = configure(character(), mass=80)
    ops.add_cue(action="ATTACH", frame=1, subject="Rider", target="Seat")
    truth, on_frames = motion(car, 1 + np.arange(121) * 0.4), motion(car)
    assert np.ptp(truth[:, :3, 3], axis=0).max() > 1
    if hide:
        hide(car)
    entry = by_name(exported()["bodies"])["Car"]
    assert entry["motion"] == "kinematic" and entry["shape"]["size"] == near((2, 1, 1), 1e-4)
    assert np.array(entry["track"]["positions"]) == near(truth[:, :3, 3], 1e-4)
    ops.bake()
    assert motion(rider)[:, :3, 3] == near((on_frames @ (0, 1, 0.9, 1))[:, :3], 1e-4)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("BOX", {"size": (2, 2, 6), "position": (0, 0, 3)}),
        ("SPHERE", {"radius": 3}),
        ("CYLINDER", {"radius": 1, "height": 6}),
        ("CAPSULE", {"radius": 1, "height": 6}),
    ],
)
def test_a_shape_is_fitted_to_the_drawn_size(kind, expected):
    body(cube("A", (1, 2, 2), (0, 0, 1), scale=(2, 1, 3), rotation_euler=(1, 2, 3)), shape=kind)
    [entry] = exported()["bodies"]
    for key, value in expected.items():
        assert entry["shape"][key] == near(value, 1e-5)


def test_an_empty_takes_its_descendants_geometry_but_not_other_bodies():
    root = add("Root", location=(0, 0, 5))
    cube("Left", location=(-2, 0, 0), parent=add("Between", parent=root))
    cube("Right", location=(2, 0, 0), parent=root)
    body(cube("Cargo", location=(0, 9, 0), parent=root))
    body(root)
    assert by_name(exported()["bodies"])["Root"]["shape"]["size"] == near((5, 1, 1))
    configure(root, shape="COMPOUND")
    hulls = by_name(exported()["bodies"])["Root"]["shape"]["shapes"]
    assert [np.mean(hull["points"], axis=0)[0] for hull in hulls] == near((-2, 2))


@pytest.mark.parametrize("kind", ["BOX", "HULL", "MESH", "COMPOUND", "CYLINDER"])
@pytest.mark.parametrize(("size", "flip"), [(10, 0), (10, math.pi), (1000, 0)])
def test_a_flat_plane_gets_its_depth_underneath(kind, size, flip):
    configure(floor(size), shape=kind).rotation_euler.x = flip
    crate, someone = (
        body(cube("Crate", location=(0, 0, 2)), shape="HULL"),
        character(location=(2, 0, 2)),
    )
    ops.bake()
    assert (where(crate, 49)[2], where(someone)[2]) == near((0.5, 0.9), 0.006)


def test_a_flat_mesh_keeps_its_hole():
    plane = floor(10)
    plane.data = bpy.data.meshes.new("Frame")
    corners = [(x * r, y * r, 0) for r in (5, 2) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    plane.data.from_pydata(
        corners, [], [(i, (i + 1) % 4, (i + 1) % 4 + 4, i + 4) for i in range(4)]
    )
    configure(plane, shape="MESH")
    through, onto = (body(cube("Crate", location=(x, 0, 1))) for x in (0, 3.5))
    ops.bake()
    assert where(through, 49)[2] < -5 and where(onto)[2] == near(0.5, 0.005)


def test_geometry_nodes_instances_and_text_count_as_geometry():
    obj = cube("Scatter", (4, 4, 4), location=(0, 0, 9))
    tree = obj.modifiers.new("Nodes", "NODES").node_group = bpy.data.node_groups.new(
        "T", "GeometryNodeTree"
    )
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = (
        "NodeGroupInput",
        "GeometryNodeMeshCube",
        "GeometryNodeInstanceOnPoints",
        "NodeGroupOutput",
    )
    source, box, scatter, output = map(tree.nodes.new, kinds)
    tree.links.new(source.outputs[0], scatter.inputs["Points"])
    tree.links.new(box.outputs[0], scatter.inputs["Instance"])
    tree.links.new(scatter.outputs[0], output.inputs[0])
    body(obj)
    bpy.ops.object.text_add()
    body(bpy.context.object, "STATIC", "MESH")
    bodies = by_name(exported()["bodies"])
    assert bodies["Scatter"]["shape"]["size"] == near((5, 5, 5))
    assert len(bodies["Text"]["shape"]["triangles"]) > 50


def test_a_character_is_measured_wherever_its_origin_is():
    floor()
    figure = add(
        "Figure", location=(3, 4, 9), rotation_euler=(math.pi / 2, 0, 0), scale=(0.01,) * 3
    )
    cube("Skin", (40, 150, 30), (100, -825, 0), parent=figure)
    select(*figure.children, figure)
    ops.make_character()
    [entry] = exported()["characters"]
    assert (entry["name"], figure.hitchpoint.character.height) == ("Figure", near(1.5, 1e-5))
    assert [*entry["position"], *entry["rotation"], entry["height"]] == near(
        (4, 4, 0, 0, 0, 0, 1, 1.5), 1e-5
    )
    start = world(figure)
    ops.bake()
    assert world(figure, 49) == near(start, 1e-4)
    configure(figure, height=1.0)
    assert exported()["characters"][0]["height"] == 1


def test_unit_scale_frame_rate_and_first_frame(scene):
    scene.unit_settings.scale_length, scene.frame_start, scene.frame_end = 0.01, 101, 161
    scene.render.fps, scene.render.fps_base = 30, 1.001
    crate = body(
        cube("Crate", (100, 100, 100), location=(0, 0, 5000)), mass=3, linear_velocity=(2, 0, 0)
    )
    [entry] = exported()["bodies"]
    assert (entry["mass"], entry["shape"]["size"]) == (3, near((1, 1, 1)))
    assert crate.hitchpoint.body.linear_velocity_shown[0] == near(200, 1e-3)
    ops.bake()
    assert where(crate, 131) == near((200.2, 0, 5000 - 100 * G * 1.001**2 / 2), 1.5)
    scene.gravity = (0, 0, -162)
    assert exported()["world"]["gravity"] == near((0, 0, -1.62))


def test_a_seat_on_a_mirrored_body_is_upright():
    car = body(cube("Car", scale=(-1, 2, 1), rotation_euler=(0, 0, 0.5)), "STATIC")
    point("Seat.001", car, (1, 1, 0))
    [entry] = exported(ops.export_attachments)["bodies"]
    [seat] = entry["seats"]
    assert (seat["name"], entry["scale"]) == ("Seat", near((-1, 2, 1)))
    assert (
        seat["position"] == near((-1, 2, 0))
        and degrees_between(seat["rotation"], (0, 0, 0, 1)) < 1e-2
    )


def test_instances_take_part_by_path_and_excluded_collections_do_not(scene):
    cart = body(cube("Cart"), "KINEMATIC")
    kit = bpy.data.collections.new("Kit")
    scene.collection.children.link(kit)
    kit.instance_offset = (0, 1, 0)
    for obj in (cart, point("Seat", cart, (0, 0, 1))):
        scene.collection.objects.unlink(obj)
        kit.objects.link(obj)
    bpy.context.view_layer.layer_collection.children["Kit"].exclude = True
    _, second = (add(name, instance_type="COLLECTION", instance_collection=kit) for name in "AB")
    animate(second, "location", {1: (5, 0, 0), 49: (9, 0, 0)})
    rider = character()
    ops.add_cue(action="SIT", frame=1, subject="Rider", target="B/Seat")
    assert [seat["name"] for seat in exported()["seats"]] == ["A/Seat", "B/Seat"]
    ops.bake()
    assert where(rider, 49) == near((9, -1, 1.036), 1e-4)


def zero_scale():
    body(cube("Crate")).parent = add("Parent", scale=(1, 0, 1))


def deleted_target():
    select(turntable_ride()[1])
    bpy.ops.object.delete()


def wrong_target():
    turntable_ride()[1].hitchpoint.kind = "NONE"


def newer_data():
    body(cube("Crate")).hitchpoint.version = 99


def blenders_own():
    body(cube("Crate"))
    bpy.ops.rigidbody.object_add()


def fixed_on_dynamic():
    body(cube("Lid", parent=character()), "STATIC")


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (zero_scale, '"Crate", or a parent of it, is scaled to zero'),
        (deleted_target, r"Cue 1 \(Sit at frame 5\).*(deleted|no target)"),
        (wrong_target, '"Seat", isn\'t a seat'),
        (newer_data, '"Crate" was set up with a newer Hitchpoint'),
        (blenders_own, '"Crate" is also an active Blender rigid body'),
        (fixed_on_dynamic, '"Lid" is static, but its parent, character'),
        (lambda: None, "nothing to bake"),
    ],
)
def test_a_scene_that_cannot_be_right_is_refused_and_left_alone(build, words):
    build()
    before = snapshot()
    with pytest.raises(RuntimeError, match=words):
        ops.bake()
    assert snapshot() == before


def test_a_path_that_cannot_be_written_is_a_clear_error(tmp_path):
    turntable_ride()
    for path, words in (
        ("//out.json", "save that first"),
        (f"{tmp_path}/no/out.json", "an't write"),
    ):
        with pytest.raises(RuntimeError, match=words):
            ops.export_attachments(filepath=path)


def test_shapes_are_kept_by_their_data_and_shared_by_copies(scene):
    def shapes():
        read = installed("addon.reading.scenario").read_scenario(scene, bpy.context.view_layer)
        return [each.shape for each in installed("core.jobs").finish(read).scenario.bodies]

    first = body(cube("A", (1, 2, 3)), shape="HULL")
    second = body(cube("B", (1, 2, 3), location=(9, 4, 1), rotation_euler=(1, 2, 3)), shape="HULL")
    a, b = shapes()
    assert a is b and shapes()[0] is a
    first.data.vertices.foreach_set("co", [2 * x for v in first.data.vertices for x in v.co])
    second.scale.z = 3
    assert np.array([each.bounds()[1] for each in shapes()]) == near(
        [(1, 2, 3), (0.5, 1, 4.5)], 1e-5
    )
