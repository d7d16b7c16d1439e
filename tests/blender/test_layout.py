"""The attachments file's poses, grabbers, connections and points on bones."""

import json

import bpy
import jsonschema
import pytest
import replays
from builders import near
from scenes import *


@pytest.mark.parametrize("name", ["door", "chain", "group", "magnet", "neutrals", "limits"])
def test_the_connections_are_those_that_a_bake_starts_with(name):
    replays.CASES[name][0]()
    core = installed("core")
    events = core.simulate(core.Scenario.from_dict(exported())).events
    wanted = sorted((e.subject, e.target) for e in events if e.type == "connect" and not e.time)
    listed = exported(ops.export_attachments)["connections"]
    assert sorted((each["male"]["socket"], each["female"]["socket"]) for each in listed) == wanted


def test_a_group_lists_each_pair_and_static_pieces_list_none():
    replays.group()
    configure(bpy.data.objects["Right Hole"], enabled=True)
    assert len(exported(ops.export_attachments)["connections"]) == 2
    configure(bpy.data.objects["Part"], motion="STATIC")
    assert exported(ops.export_attachments)["connections"] == []


@pytest.mark.parametrize("target", ["BLENDER", "GLTF", "UNITY", "UNREAL"])
def test_grabbers_and_drives_come_back_in_every_space(target, tmp_path):
    replays.lift()
    replays.sprung_door()
    car = bpy.data.objects["Car"]
    select(add("Claw", None, (0, 1, 0), car, rotation_euler=(0.1, 0.2, 0.3)))
    ops.make_grabber()
    claw = bpy.context.object
    configure(claw, hold="RIGID", max_force=9, attach_to=add("Hold", None, (0.5, 0.2, 0), claw))
    bpy.ops.object.armature_add()
    rig = body(bpy.context.object, "KINEMATIC", "NONE")
    select(add("Pincer", None, (0, 1, 0), rig, parent_type="BONE", parent_bone="Bone"))
    ops.make_grabber()
    original, path = exported(ops.export_attachments), tmp_path / "a.json"
    assert [each["bone"] for each in original["grabbers"]] == [None, "Bone"]
    ops.export_attachments(filepath=str(path), target=target)
    schema = installed("core.schemas.generate").schemas()["attachments"]
    jsonschema.validate(json.loads(path.read_text()), schema)
    bpy.data.batch_remove([obj for obj in bpy.data.objects if obj.type == "EMPTY"])
    for _ in range(2):
        ops.import_attachments(filepath=str(path))
    assert_holds(exported(ops.export_attachments), original)


def test_a_body_has_its_pose_and_any_rig_its_bone_points():
    bpy.ops.object.armature_add(location=(1, 2, 3), rotation=(0, 0, 0.5))
    rig = body(bpy.context.object, "KINEMATIC", "NONE")
    point("Tip", rig, (0.5, 0, 0), "SOCKET", parent_type="BONE", parent_bone="Bone")
    document = exported(ops.export_attachments, target="UNREAL")
    [entry], [tip] = document["bodies"], document["bone_points"]
    assert entry["position"] + entry["rotation_euler"] == near(
        (100, -200, 300, 0, 0, -28.648), 0.01
    )
    assert (tip["rig"], tip["bone"], tip["position"]) == (
        rig.name,
        "Bone",
        near((50, -100, 0), 0.01),
    )
