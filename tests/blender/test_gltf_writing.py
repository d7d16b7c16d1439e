"""Joints, centres of mass, shared shapes and the simulated motion, in Blender's own glTF export."""

import math

import bpy
import numpy as np
import pytest
import replays
from builders import near
from gltf_files import placed, write
from outside import check_omi, validator_errors
from scenes import *


def simulated():
    core = installed("core")
    return core.simulate(core.Scenario.from_dict({**exported(), "cues": []}))


def reopen(path):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.frame_end = 49
    bpy.ops.import_scene.gltf(filepath=str(path))


def test_the_centre_of_mass_is_the_shapes_and_not_the_origin(tmp_path):
    body(cube("Pillar", (0.4, 0.4, 3), (0, 0, 1.5), scale=(1, 1, 2)))
    node, _ = placed(write(tmp_path / "a.gltf"))["Pillar"]
    assert node["extensions"]["OMI_physics_body"]["motion"]["centerOfMass"] == near((0, 3, 0), 1e-4)


@pytest.mark.parametrize(
    "name", ["sprung_door", "plank", "motor", "lift", "spring", "lamp", "chain"]
)
def test_a_reader_of_omi_alone_gets_the_same_motion(name, tmp_path, scene):
    replays.CASES[name][0]()
    wanted = simulated()
    scene.hitchpoint.gltf.extras = False
    document = write(tmp_path / "a.gltf")
    assert "OMI_physics_joint" in document["extensionsUsed"] and check_omi(document)
    reopen(tmp_path / "a.gltf")
    for each, track in simulated().tracks.items():
        assert track.position[:60] == near(wanted.tracks[each].position[:60], 0.03)


def test_a_joint_leaves_no_trace_when_our_extras_come_back(tmp_path):
    replays.door()
    wanted = {**exported(), "cues": []}
    write(tmp_path / "a.glb")
    assert validator_errors(tmp_path / "a.glb") == []
    reopen(tmp_path / "a.glb")
    assert_holds(exported(), wanted)
    assert not [obj for obj in bpy.data.objects if "Joint" in obj.name]


def test_instances_name_their_asset_and_share_its_shapes(tmp_path, scene):
    rock, kit = body(cube("Rock", (1, 2, 3)), "STATIC", "HULL"), bpy.data.collections.new("Rocks")
    kit.objects.link(rock)
    scene.collection.objects.unlink(rock)
    for x in range(9):
        placing = {
            "location": (5 * x, 0, 0),
            "rotation_euler": (0, 0, x),
            "scale": [1 + x // 8] * 3,
        }
        add(f"R{x}", instance_type="COLLECTION", instance_collection=kit, **placing)
    document = write(tmp_path / "a.gltf")
    assert len(document["extensions"]["OMI_physics_shape"]["shapes"]) == 2
    ours = [node["extras"]["hitchpoint"] for node in document["nodes"] if "extras" in node]
    listed = exported(ops.export_attachments)["bodies"]
    assert [each["asset"] for each in ours + listed] == [{"name": "Rocks", "body": "Rock"}] * 18


def test_an_animated_point_keeps_its_path_on_a_scaled_body(tmp_path, scene):
    seat = point("Seat", body(cube("Deck", scale=(3, 3, 3)), "KINEMATIC"))
    animate(seat, "location", {1: (0, 0, 1), 9: (1, 0, 1)})
    write(tmp_path / "a.glb")
    reopen(tmp_path / "a.glb")
    assert where(bpy.data.objects["Seat"], 9) == near((3, 0, 3), 1e-3)


def test_an_animated_export_offers_the_simulated_motion(tmp_path, scene, capfd):
    _, _, rider = turntable_ride()
    crate = body(cube("Crate", location=(9, 0, 5), rotation_euler=(0.3, 0, 0), scale=(1, 2, 1)))
    ops.bake()
    frames = 1, 15, 40
    wanted = [where(obj, frame, (0.5, 0.5, 0.5)) for obj in (rider, crate) for frame in frames]
    scene.frame_set(1)
    write(tmp_path / "a.gltf")
    assert "tick Hitchpoint > Simulated Motion" in capfd.readouterr().out
    scene.hitchpoint.gltf.motion, before = True, snapshot()
    document = write(tmp_path / "a.gltf")
    assert snapshot() == before and "Simulated Motion" not in capfd.readouterr().out
    motion = placed(document)["Crate"][0]["extensions"]["OMI_physics_body"]["motion"]
    assert len(document["animations"]) == 1 and motion["type"] == "kinematic"
    reopen(tmp_path / "a.gltf")
    objects = bpy.data.objects["Rider"], bpy.data.objects["Crate Mesh"]
    found = [where(obj, frame, (0.5, 0.5, 0.5)) for obj in objects for frame in frames]
    assert np.array(found) == near(wanted, 2e-3) and math.dist(*wanted[3:5]) > 1
