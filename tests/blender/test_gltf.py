import json
import math

import bpy
import numpy as np
import pytest
from builders import degrees_between, near
from gltf_files import TO_GLTF, placed, truth, write
from outside import check_omi, desktop, validator_errors
from scenes import *

from hitchpoint.core.math import arrays


def every_shape():
    furnished()
    for x, shape in enumerate(("SPHERE", "CAPSULE", "CYLINDER", "HULL", "MESH")):
        body(cube(shape.title(), (1, 1, 3), location=(4 * x, 9, 0)), "STATIC", shape)
    animate(bpy.data.objects["Van"], "location", {1: (5, 0, 0), 9: (6, 0, 0)})
    bpy.context.scene.frame_set(1)


def test_the_validator_and_the_omi_schemas_accept_it(tmp_path):
    every_shape()
    document = write(tmp_path / "a.gltf", export_extras=True)
    assert check_omi(document) == 17
    assert {"OMI_seat", "OMI_physics_body", "OMI_physics_shape"} <= set(document["extensionsUsed"])
    write(tmp_path / "a.glb")
    assert validator_errors(tmp_path / "a.glb") == []


def test_points_are_orthonormal_and_meshes_stay_where_they_were(tmp_path):
    every_shape()
    nodes = placed(write(tmp_path / "a.gltf"))
    for name, (position, rotation) in truth().items():
        assert nodes[name][1][:3] == near(
            np.column_stack([arrays.to_matrix(rotation), position]), 1e-4
        )
    assert nodes["Car Mesh"][1][:3, :3] == near(
        TO_GLTF @ world(bpy.data.objects["Car"])[:3, :3] @ TO_GLTF.T, 1e-5
    )
    assert "mesh" in nodes["Car Mesh"][0] and "mesh" not in nodes["Car"][0]


def test_it_writes_the_authored_scene_in_the_meshs_units(tmp_path, scene):
    scene.unit_settings.scale_length = 0.01
    crate = body(cube("Crate", (100, 100, 100), location=(0, 0, 500)))
    point("Seat", crate, (0, 0, 50))
    ops.bake()
    scene.frame_set(25)
    before = snapshot()
    document = write(tmp_path / "a.gltf", export_current_frame=True)
    seat, matrix = placed(document)["Seat"]
    assert matrix[:3, 3] == near((0, 550, 0), 1e-3) and snapshot() == before
    assert seat["extensions"]["OMI_seat"]["foot"] == near((0, -45, 33))
    assert seat["extras"]["hitchpoint"]["enter_distance"] == 150
    assert document["extensions"]["OMI_physics_shape"]["shapes"][0]["box"]["size"] == near(
        (100, 100, 100), 1e-3
    )
    assert "animations" not in document


def test_a_point_on_a_posed_bone_keeps_its_place_on_that_bone(tmp_path):
    bpy.ops.object.armature_add()
    rig = body(bpy.context.object, "KINEMATIC", "NONE")
    point("Grip", rig, (0.5, 0, 0), "SOCKET", parent_type="BONE", parent_bone="Bone")
    rig.pose.bones[0].location.x = 3
    assert placed(write(tmp_path / "a.gltf"))["Grip"][1][:3, 3] == near((0.5, 1, 0), 1e-4)


def test_a_point_is_written_whenever_its_body_is(tmp_path):
    furnished()
    select(bpy.data.objects["Van"])
    nodes = placed(write(tmp_path / "a.gltf", use_selection=True))
    assert nodes["Plug"][1][:3, 3] == near(truth()["Plug"][0], 1e-4) and "Driver" not in nodes


def test_instances_give_seats_with_distinct_names(tmp_path, scene):
    cart, kit = body(cube("Cart"), "STATIC"), bpy.data.collections.new("Kit")
    for obj in (cart, point("Seat", cart, (0, 0, 1))):
        kit.objects.link(obj)
        scene.collection.objects.unlink(obj)
    for x, name in enumerate("AB"):
        add(name, location=(5 * x, 0, 0), instance_type="COLLECTION", instance_collection=kit)
    seats = {
        n: m[:3, 3].tolist()
        for n, (node, m) in placed(write(tmp_path / "a.gltf")).items()
        if "OMI_seat" in node.get("extensions", {})
    }
    assert seats == {"A/Seat": [0, 1, 0], "B/Seat": [5, 1, 0]}


def test_the_options_turn_each_part_off_and_a_failure_reaches_the_user(tmp_path, scene):
    furnished()
    scene.hitchpoint.gltf.physics = scene.hitchpoint.gltf.extras = False
    document = write(tmp_path / "a.gltf")
    assert (
        document["extensionsUsed"] == ["OMI_seat"] and "extras" not in placed(document)["Plug"][0]
    )
    bpy.data.objects["Plug"].hitchpoint.socket.type = ""
    with pytest.raises(RuntimeError, match='missing from the glTF file: socket "Plug": type'):
        write(tmp_path / "a.gltf")
    scene.hitchpoint.gltf.enabled = False
    assert "extensionsUsed" not in write(tmp_path / "a.gltf")


def test_our_extras_come_back(tmp_path):
    furnished()
    select(add("Hand", location=(0, 0, 4)))
    ops.make_grabber()
    configure(
        bpy.context.object,
        spring_stiffness=5,
        attach_to=add("Hold", location=(0.5, 0.2, 0), parent=bpy.context.object),
    )
    original = exported()
    write(tmp_path / "a.glb")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.frame_end = 49
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "a.glb"))
    assert_holds(exported(), original)


@pytest.mark.parametrize(
    "name",
    [
        "simple_chair_pos_z",
        "simple_chair_neg_z",
        "recliner_chair_full",
        "recliner_chair_with_trigger",
        "simple_car",
    ],
)
def test_omi_seats_come_back_within_a_millimetre(name, tmp_path):
    def surfaces(document):
        found = [
            (node["extensions"]["OMI_seat"], m)
            for node, m in placed(document).values()
            if "OMI_seat" in node.get("extensions", {})
        ]
        rows = [
            [
                *(v for key in ("back", "knee", "foot") for v in (m @ (*seat[key], 1))[:3]),
                seat.get("angle", math.pi / 2),
            ]
            for seat, m in found
        ]
        return sorted(np.round(rows, 4).tolist())

    path = asset(f"omi/{name}.gltf")
    bpy.ops.import_scene.gltf(filepath=path)
    assert np.array(surfaces(write(tmp_path / "a.gltf"))) == near(
        surfaces(json.loads(Path(path).read_text())), 1e-3
    )
    [entry] = exported()["bodies"]
    assert (entry["motion"], entry["mass"]) == (
        ("dynamic", 1000) if "car" in name else ("static", 1)
    )


def test_extras_from_a_newer_version_are_reported_and_left_out(tmp_path):
    furnished()
    document = write(tmp_path / "a.gltf")
    placed(document)["Plug"][0]["extras"]["hitchpoint"]["version"] = 2
    (tmp_path / "a.gltf").write_text(json.dumps(document))
    bpy.ops.wm.read_homefile(use_empty=True)
    with pytest.raises(RuntimeError, match=r'node "Plug".*update Hitchpoint'):
        bpy.ops.import_scene.gltf(filepath=str(tmp_path / "a.gltf"))
    assert {obj.hitchpoint.kind for obj in bpy.data.objects} == {"NONE"}


LOOK = """extends SceneTree

func _initialize():
	var scene = load("res://a.glb").instantiate()
	var seen := {}
	for node in scene.find_children("*", "Node3D"):
		var at: Transform3D = node.transform
		var above = node.get_parent()
		while above:
			at = above.transform * at
			above = above.get_parent()
		var q := at.basis.get_rotation_quaternion()
		var entry := {"class": node.get_class(), "at": [at.origin.x, at.origin.y, at.origin.z]}
		entry["turn"] = [q.x, q.y, q.z, q.w]
		if node.get_script():
			entry["class"] = node.get_script().get_global_name()
			entry["max_force"] = node.get("max_force")
		if node is CollisionShape3D:
			var size: Vector3 = node.shape.get_debug_mesh().get_aabb().size
			entry["size"] = [size.x, size.y, size.z]
		seen[node.name] = entry
	print("SEEN", JSON.stringify(seen))
	scene.free()
	quit()
"""


def test_real_godot_shows_each_point_with_meshes_and_bodies_intact(tmp_path):
    every_shape()
    write(tmp_path / "a.glb")
    ops.export_attachments(filepath=str(tmp_path / "points.gd"), target="GODOT_SCRIPT")
    (tmp_path / "project.godot").write_text("config_version=5\n")
    (tmp_path / "a.glb.import").write_text(
        '[remap]\nimporter="scene"\n[params]\nimport_script/path="res://points.gd"\n'
    )
    (tmp_path / "look.gd").write_text(LOOK)
    said = desktop(
        "godot", tmp_path, shell="godot --headless --import; godot --headless -s look.gd"
    )
    assert "SEEN" in said, said
    seen = json.loads(said.split("SEEN")[1].splitlines()[0])
    for name, (position, rotation) in truth().items():
        assert (
            seen[name]["at"] == near(position, 1e-3)
            and degrees_between(seen[name]["turn"], rotation) < 0.1
        )
    classes = {"Car": "RigidBody3D", "Van": "AnimatableBody3D", "Hull": "StaticBody3D",
               "Car Mesh": "MeshInstance3D",
               "Driver": "HitchpointSeat", "Plug": "HitchpointSocket",
               "Handle": "HitchpointGrabPoint"}  # fmt: skip
    assert {name: seen[name]["class"] for name in classes} == classes and seen["Plug"][
        "max_force"
    ] == 500
    for name in ("Capsule", "Cylinder", "Hull", "Mesh"):
        assert seen[f"{name} Collider"]["size"] == near((1, 3, 1), 0.01)
