"""Sockets, seats and grab points on a character's bones: snapping, the bake, Play, Problems and exports."""

import json

import bpy
import numpy as np
import pytest
from builders import near
from hand_scenes import click, imported, mannequin
from mathutils import Euler, Matrix
from scenes import (
    add,
    body,
    by_name,
    configure,
    cube,
    exported,
    floor,
    installed,
    messages,
    motion,
    ops,
    point,
    select,
    where,
    world,
)


def on_bone(name, who, rig, role, location, kind="SOCKET", **settings):
    bpy.context.view_layer.update()
    empty = add(name, None, parent=rig, parent_type="BONE")
    empty.parent_bone = getattr(who.hitchpoint.character.bones, role)
    bpy.context.view_layer.update()
    empty.matrix_world = Matrix.Translation(location) @ Euler((0.3, 0, 0)).to_matrix().to_4x4()
    empty.hitchpoint.kind = kind
    return configure(empty, **settings)


def armed(name):
    floor()
    who, rig = (mannequin("Ann"),) * 2 if name == "mannequin" else imported(name)
    height = who.hitchpoint.character.height
    place = (
        -0.17 * height,
        -0.08 * height,
        0.4 * height if name == "Knight.glb" else 0.52 * height,
    )
    scabbard = on_bone("Scabbard", who, rig, "hips", place, polarity="FEMALE")
    sword = body(cube("Blade", (0.03, 0.03, 0.3 * height), location=(3, 3, 1)))
    hilt = point("Tang", sword, (0, 0, 0.1 * height), "SOCKET")
    point("Hilt", sword, (0, 0, 0.13 * height), "GRAB", rotation_euler=(0, 0, -1.57))
    select(sword, who)
    ops.snap_together()
    return who, rig, scabbard, sword, hilt


def problems():
    ops.check()
    return [each.code for each in bpy.context.window_manager.hitchpoint.problems]


@pytest.mark.parametrize("name", ["mannequin", "Knight.glb", "rigs/Mannequiny.glb"])
def test_a_sword_is_snapped_on_drawn_and_sheathed(scene, name):
    scene.frame_end = 110
    who, _, scabbard, sword, tang = armed(name)
    assert problems() == []
    ops.add_cue(action="WALK", frame=2, subject=who.name, velocity=(0.5, -1, 0))
    click(ops.grab_now, 40, sword, who)
    click(ops.put_down, 80, scabbard)
    ops.bake()
    assert messages() == ""
    kinds = [event.type for event in scene.hitchpoint.events]
    assert kinds == ["connect", "disconnect", "grab", "drop", "connect"]
    worn = [*range(1, 40), *range(90, 111)]
    assert motion(tang, worn)[:, :3, 3] == near(motion(scabbard, worn)[:, :3, 3], 1e-3)


def test_one_character_carries_another_and_a_hand_holds_on(scene):
    floor()
    ann, kid, bob = mannequin("Ann"), mannequin("Kid", (2, 0, 0)), mannequin("Bob", (0.7, 0.1, 0))
    seat = on_bone("Shoulders", ann, ann, "chest", (0, 0.15, 1.55), "SEAT")
    select(seat)
    ops.add_pins()
    grip = on_bone("Shoulder", ann, ann, "chest", (0.2, 0, 1.45), "GRAB")
    hand = click(ops.grab_now, 14, grip, bob).subject
    ops.add_cue(action="SIT", frame=1, subject="Kid", target="Shoulders")
    for name in ("Ann", "Bob"):
        ops.add_cue(action="WALK", frame=16, subject=name, velocity=(0, -1, 0))
    ops.bake()
    assert messages() == "" and where(seat, 49)[1] < -1
    hips = kid.matrix_world @ kid.pose.bones[kid.hitchpoint.character.bones.hips].head
    assert np.linalg.norm(where(seat) - hips) < 0.2
    assert where(hand, 40) == near(where(grip, 40), 5e-3)


def test_play_shows_what_is_worn(scene):
    who, _, scabbard, _, tang = armed("mannequin")
    select(who)
    ops.add_hands()
    player = installed("addon.cues.quick_cues").player(bpy.context)
    with installed("addon.playing.session").Session(bpy.context, player) as session:
        assert not session.play.grabber.settings.is_hand
        session.play.controls.forward = 1
        for _ in range(4):
            session.advance(0.25)
        session.show()
        assert where(scabbard)[1] < -1 and where(tang) == near(where(scabbard), 2e-3)


def test_a_point_is_mirrored_on_to_the_other_bone():
    ann = mannequin("Ann")
    holster = on_bone("Holster.R", ann, ann, "right_thigh", (-0.2, 0, 0.8))
    ann.pose.bones[holster.parent_bone].rotation_quaternion = Euler((1, 0, 0)).to_quaternion()
    select(holster)
    ops.mirror_points()
    assert bpy.context.object.parent_bone == ann.hitchpoint.character.bones.left_thigh
    assert where(bpy.context.object) == near((0.2, 0, 0.8), 1e-4)


@pytest.mark.parametrize("target", ["BLENDER", "UNITY", "UNREAL"])
def test_the_json_has_the_bone_and_brings_the_point_back(tmp_path, target):
    who, _, scabbard, *_ = armed("mannequin")
    seat = on_bone("Back", who, who, "chest", (0, 0.2, 1.4), "SEAT")
    select(seat)
    ops.add_pins()
    pin = seat.hitchpoint.seat.filters[0].place
    bone, places = scabbard.parent_bone, [world(each) for each in (scabbard, seat, pin)]
    data = exported(ops.export_attachments, target=target)
    (socket,) = by_name(data["characters"])["Ann"]["sockets"]
    assert (socket["name"], socket["bone"], socket["polarity"]) == ("Scabbard", bone, "female")
    assert "bone" not in by_name(data["bodies"])["Blade"]["sockets"][0]
    (tmp_path / "points.json").write_text(json.dumps(data))
    bpy.data.batch_remove([obj for obj in who.children_recursive if obj.type == "EMPTY"])
    for _ in range(2):
        ops.import_attachments(filepath=str(tmp_path / "points.json"))
    scabbard, seat = bpy.data.objects["Scabbard"], bpy.data.objects["Back"]
    back = [world(each) for each in (scabbard, seat, seat.hitchpoint.seat.filters[0].place)]
    assert scabbard.parent_bone == bone and np.array(back) == near(places, 1e-4)
    assert "Scabbard.001" not in bpy.data.objects


def test_a_target_with_no_bones_says_what_it_leaves_out(tmp_path):
    armed("mannequin")
    read = installed("addon.reading.attachments").read_attachments
    attachments, _ = read(bpy.context.scene, bpy.context.view_layer)
    said = installed("core.export.targets").export(attachments, tmp_path / "out", "GAMEMAKER")
    assert 'leaves out "Scabbard", on "Ann"' in said[0].message


@pytest.mark.parametrize("name", ["mannequin", "Knight.glb"])
@pytest.mark.parametrize("selected_only", [False, True])
def test_a_gltf_file_has_the_point_under_its_joint(tmp_path, name, selected_only):
    who, rig, scabbard, *_ = armed(name)
    rig.data.pose_position = "REST"
    bone, place, path = scabbard.parent_bone, world(scabbard), tmp_path / "who.gltf"
    select(*(obj for obj in (who, *who.children_recursive) if obj != scabbard))
    options = {"export_format": "GLTF_SEPARATE", "export_animations": False}
    bpy.ops.export_scene.gltf(filepath=str(path), use_selection=selected_only, **options)
    nodes = json.loads(path.read_text())["nodes"]
    index = [node["name"] for node in nodes].index("Scabbard")
    assert index in by_name(nodes)[bone]["children"]
    assert nodes[index]["extras"]["hitchpoint"]["bone"] == bone
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    back = bpy.data.objects["Scabbard"]
    assert (back.parent_bone, back.hitchpoint.socket.polarity) == (bone, "FEMALE")
    assert world(back) == near(place, 1e-3)
