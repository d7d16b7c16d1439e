"""Where a placed point goes: snapping, flat patches, bones, and its name and type."""

import math

import bmesh
import bpy
import pytest
from builders import near
from mathutils import Matrix, Vector
from own_models import figure_file
from scenes import *

TURNED = {"location": (1, 2, 3), "rotation_euler": (0.2, 0, 0.7), "scale": (-2, 1, 3)}


def on(obj, local, normal, kind="SOCKET", **options):
    """Places a point, and returns where it is in the object's own space."""
    matrix = Matrix(world(obj).tolist())
    outward = matrix.to_3x3().inverted().transposed() @ Vector(normal)
    ops.place_point(
        object=obj.name, kind=kind, location=matrix @ Vector(local), normal=outward, **options
    )
    return (matrix.inverted() @ Vector(where(bpy.context.object)))[:]


def as_imported(obj, cuts=2):
    """Cuts a mesh into uneven triangles that share no vertices."""
    mesh = bmesh.new()
    mesh.from_mesh(obj.data)
    bmesh.ops.subdivide_edges(mesh, edges=mesh.edges[:], cuts=cuts, use_grid_fill=True)
    bmesh.ops.triangulate(mesh, faces=mesh.faces[:])
    bmesh.ops.split_edges(mesh, edges=mesh.edges[:])
    mesh.to_mesh(obj.data)
    return obj


def blocks(*centres, size=(1, 1, 1)):
    select(*(cube("Block", size, centre) for centre in centres))
    bpy.ops.object.join()
    return bpy.context.object


def from_above(x, y, **options):
    graph = bpy.context.evaluated_depsgraph_get()
    _, location, normal, _, obj, _ = bpy.context.scene.ray_cast(graph, (x, y, 500), (0, 0, -1))
    ops.place_point(object=obj.name, location=location, normal=normal, **options)
    return bpy.context.object, location[:]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, (0.5, 0.45, 0.14)),
        ({"use_face_center": True}, (0.5, 0, 0)),
        ({"snap": "FACE"}, (0.5, 0, 0)),
        ({"snap": "EDGE"}, (0.5, 0.5, 0)),
        ({"snap": "VERTEX"}, (0.5, 0.5, 1 / 6)),
    ],
)
def test_a_point_snaps_on_a_triangulated_and_split_mesh(options, expected):
    wall = as_imported(cube("Wall", **TURNED))
    assert on(wall, (0.5, 0.45, 0.14), (1, 0, 0), **options) == near(expected, 1e-4)


def test_the_grid_is_the_worlds_and_the_point_stays_on_a_slope():
    cube("Ramp", (4, 4, 1), rotation_euler=(0.3, 0, 0))
    socket, _ = from_above(0.6, -0.9, kind="SOCKET", snap="GRID", grid_size=0.5)
    assert where(socket) == near((0.5, -1, 0.5 / math.cos(0.3) - math.tan(0.3)), 1e-5)


@pytest.mark.parametrize(("gap", "x"), [(0.05, 0.525), (1, 0)])
def test_a_groove_doesnt_part_a_side_and_a_gap_does(gap, x):
    pair = blocks((0, 0, 0), (1 + gap, 0, 0))
    assert on(pair, (0.1, 0.3, 0.5), (0, 0, 1), snap="FACE") == near((x, 0, 0.5), 1e-5)


def test_the_middle_of_a_round_side_and_of_an_instance():
    bpy.ops.mesh.primitive_cylinder_add(vertices=5, end_fill_type="TRIFAN")
    post, kit = bpy.context.object, bpy.data.collections.new("Kit")
    kit.objects.link(post)
    copy = add("Copy", instance_type="COLLECTION", instance_collection=kit, **TURNED)
    assert on(copy, (0.3, 0.1, 1), (0, 0, 1), snap="FACE") == near((0, 0, 1), 1e-5)


@pytest.mark.parametrize(
    "name", ["wall.gltf", "wall_corner.gltf", "wall_Tsplit.gltf", "wall_doorway"]
)
def test_the_ends_of_real_walls_have_one_middle(name):
    bpy.ops.import_scene.gltf(filepath=asset(f"dungeon/{name}.glb"))
    wall = bpy.data.objects[name.removesuffix(".gltf")]
    for y, z in ((0.4, 0.2), (-0.1, 1.5), (0.2, 3), (-0.3, 3.7)):
        assert on(wall, (-2, y, z), (-1, 0, 0), use_face_center=True) == near((-2, 0, 2), 1e-3)


@pytest.mark.parametrize(("mode", "count"), [("FACE", 12), ("VERT", 16)])
def test_edit_mode_gives_a_point_for_each_flat_patch_or_place(mode, count):
    as_imported(blocks((0, 0, 0), (3, 0, 0)), cuts=2 if mode == "FACE" else 0)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_mode(type=mode)
    bpy.ops.mesh.select_all(action="SELECT")
    ops.points_from_selection(kind="SOCKET", type="peg")
    assert len(bpy.context.selected_objects) == count
    for socket in bpy.context.selected_objects if mode == "FACE" else ():
        centre = where(socket, local=(0, 0, -0.5))
        assert centre == near((3 if centre[0] > 1 else 0, 0, 0), 1e-5)


def test_a_name_and_a_type_and_neutrals_that_mate():
    left, right = cube("Left"), body(cube("Right", location=(1, 0, 0)))
    for obj, side in ((left, 1), (right, -1)):
        options = {"polarity": "NEUTRAL", "name": f"End {side}", "type": "wall", "preset": "Plug"}
        on(obj, (side / 2, 0.2, 0.1), (side, 0, 0), snap="FACE", **options)
    assert {(s["name"], s["type"]) for s in exported()["sockets"]} == {
        ("End 1", "wall"),
        ("End -1", "wall"),
    }
    ops.bake()
    assert [event.type for event in bpy.context.scene.hitchpoint.events] == ["connect"]


def swinging_arm():
    """A rig as an FBX file gives it, on its back and scaled. Its bone "Arm" swings; "Base" doesn't."""
    rig = add(
        "Rig",
        bpy.data.armatures.new("Rig"),
        rotation_euler=(math.pi / 2, 0, 0.5),
        scale=(0.01,) * 3,
    )
    select(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    for name, x in (("Base", 0), ("Arm", 100)):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail = (x, 100, 0), (x + 100, 100, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.pose.bones["Arm"].rotation_mode = "XYZ"
    animate(rig.pose.bones["Arm"], "rotation_euler", {1: (0, 0, 0), 20: (0, 0, 0.6)})
    bpy.context.scene.frame_end = 20
    bpy.context.scene.frame_set(1)
    return rig


def on_bone(rig, name, obj, frame):
    location = Vector(where(obj, frame))
    return ((rig.matrix_world @ rig.pose.bones[name].matrix).inverted() @ location)[:]


@pytest.mark.parametrize("how", ["skin", "parent"])
def test_a_clicked_seat_follows_the_bone_in_a_bake_and_an_export(how, tmp_path):
    rig = swinging_arm()
    beam = cube("Beam", (200, 20, 60), (100, 100, 0), parent=rig)
    if how == "skin":
        for name, x in (("Base", 0), ("Arm", 200)):
            ends = [vertex.index for vertex in beam.data.vertices if vertex.co.x == x]
            beam.vertex_groups.new(name=name).add(ends, 1, "REPLACE")
        beam.modifiers.new("Skin", "ARMATURE").object = rig
        on(beam, (80, 110, 0), (0, 1, 0))
        assert bpy.context.object.parent.parent_bone == "Base"
    else:
        matrix = Matrix(world(beam).tolist())
        beam.parent_type, beam.parent_bone = "BONE", "Arm"
        bpy.context.view_layer.update()
        beam.matrix_world = matrix
    assert on(beam, (130, 110, 0), (0, 1, 0), "SEAT") == near((130, 110, 0), 1e-2)
    seat = bpy.context.object
    assert world(seat)[:3, 2] == near((0, 0, 1), 1e-4)
    rider = character()
    ops.add_cue(action="SIT", frame=1, subject="Rider", target=seat.name)
    ops.bake()
    assert on_bone(rig, "Arm", rider, 20) == near(on_bone(rig, "Arm", rider, 10), 0.1)
    assert np.linalg.norm(where(rider, 20) - where(rider, 10)) > 0.05
    ops.export_attachments(filepath=str(tmp_path / "bones.txt"), target="UNREAL_BONES")
    assert 'BoneName="Arm"' in (tmp_path / "bones.txt").read_text()


def test_a_seat_made_in_pose_mode_is_upright_on_a_turned_rig():
    swinging_arm()
    bpy.ops.object.mode_set(mode="POSE")
    bpy.ops.pose.select_all(action="SELECT")
    ops.points_from_selection(kind="SEAT")
    assert len(bpy.context.selected_objects) == 2
    for seat in bpy.context.selected_objects:
        assert world(seat)[:3, :3] == near(np.array(Matrix.Rotation(0.5, 3, "Z")), 1e-4)


def test_on_a_character_the_point_goes_straight_on_the_bone(tmp_path):
    bpy.ops.import_scene.gltf(filepath=figure_file(tmp_path), disable_bone_shape=True)
    select(rig := bpy.data.objects["Rig"])
    ops.make_character()
    socket, clicked = from_above(0, 0, kind="SOCKET")
    assert (socket.parent, socket.parent_bone) == (rig, rig.hitchpoint.character.bones.head)
    assert where(socket) == near(clicked, 1e-4)


def test_a_seat_on_the_foxs_back_is_on_its_spine():
    bpy.ops.import_scene.gltf(filepath=asset("rigs/Fox.glb"), disable_bone_shape=True)
    seat, clicked = from_above(0, -5, preset="Saddle")
    assert "Spine" in seat.parent.parent_bone and where(seat) == near(clicked, 1e-3)
    assert world(seat)[:3, :3] == near(np.eye(3), 0.05)


def test_a_seat_is_measured_unless_fit_is_off_and_a_turn_turns_it():
    blocks((0, 0, 0.3), size=(0.8, 1, 0.6))
    cube("Back", (0.8, 0.1, 1.4), (0, 0.55, 0.7), parent=bpy.context.object)
    seat, _ = from_above(0, 0.2)
    assert (seat.hitchpoint.seat.knee.y, seat.hitchpoint.seat.back.y) == near((-0.7, 0.3), 0.03)
    plain, _ = from_above(0, 0.2, fit=False, turn=1)
    assert plain.hitchpoint.seat.knee[:] == near(installed("core").SeatSettings.knee, 1e-6)
    assert world(plain)[:3, :3] == near(np.array(Matrix.Rotation(1, 3, "Z")), 1e-4)
