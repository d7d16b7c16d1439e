"""Attachment data out, in again, and from the command line."""

import json
import math
import subprocess
import sys

import bpy
import extension
import pytest
from builders import near
from outside import desktop
from scenes import *


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION"])
def test_an_empty_reaches_unreal_where_it_was_put(mode):
    crate = body(cube("Crate"))
    point("Plain", crate, (1, 2, 3), "SOCKET")
    point(
        "Turned", crate, kind="SOCKET", rotation_euler=(math.radians(24.9), 0, math.pi / 2)
    ).rotation_mode = mode
    [entry] = exported(ops.export_attachments, target="UNREAL")["bodies"]
    plain, turned = entry["sockets"]
    assert (plain["position"], plain["rotation"], entry["scale"]) == (
        [100, -200, 300],
        [0, 0, 0, 1],
        [1, 1, 1],
    )
    assert turned["rotation_euler"] == [24.9, 0, -90]


def test_unit_scale_names_and_a_stretched_parent(scene):
    scene.unit_settings.scale_length = 0.01
    point("Top", body(cube("A")), (100, 200, 300))
    point("Top.001", body(cube("B", scale=(2, 1, 1))), rotation_euler=(0, 0, math.pi / 4))
    a, b = (
        entry["seats"][0] for entry in exported(ops.export_attachments, target="GLTF")["bodies"]
    )
    assert (a["name"], a["position"], b["name"]) == ("Top", [1, 3, -2], "Top")
    assert b["rotation_euler"] == near((0, math.degrees(math.atan(2)), 0), 1e-3)


@pytest.mark.parametrize("target", ["BLENDER", "GLTF", "UNITY", "UNREAL"])
def test_export_then_import_gives_back_every_setting_and_updates_in_place(target, tmp_path):
    furnished()
    original, path = exported(ops.export_attachments), str(tmp_path / "points.json")
    ops.export_attachments(filepath=path, target=target)
    count = len(bpy.data.objects)
    configure(bpy.data.objects["Plug"], max_force=1).location.x += 3
    ops.import_attachments(filepath=path)
    assert len(bpy.data.objects) == count
    assert_holds(exported(ops.export_attachments), original)
    bpy.data.batch_remove([obj for obj in bpy.data.objects if obj.type == "EMPTY"])
    ops.import_attachments(filepath=path)
    assert_holds(exported(ops.export_attachments), original)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[:300], "isn't valid JSON"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer Hitchpoint"),
        (lambda text: text.replace("attachments", "scenario"), "format must be"),
        (lambda text: text.replace('"cooldown": 0.5', '"cooldown": -1'), 'socket "Plug": cooldown'),
        (lambda text: text.replace('"knee": [', '"knee": ["x", '), "knee must be"),
        (lambda text: text.replace('"parent_space": "Van"', '"parent_space": "Bus"'), '"Bus"'),
        (
            lambda text: text.replace('"Car"', '"Kart"').replace('"Van"', '"Bus"'),
            "none of the file's bodies",
        ),
    ],
)
def test_a_wrong_file_is_refused_and_the_scene_is_unchanged(damage, words, tmp_path):
    furnished()
    path = tmp_path / "points.json"
    ops.export_attachments(filepath=str(path))
    path.write_text(damage(path.read_text()))
    bpy.data.objects["Plug"].location.x += 1
    before = snapshot()
    with pytest.raises(RuntimeError, match=words):
        ops.import_attachments(filepath=str(path))
    assert snapshot() == before


def test_the_selection_or_a_collection_can_be_exported(scene, tmp_path):
    first, second = body(cube("A")), body(cube("B"))
    point("On B", second)
    select(point("On A", first))
    assert list(by_name(exported(ops.export_attachments, use_selection=True)["bodies"])) == ["A"]
    kit = bpy.data.collections.new("Kit")
    scene.collection.children.link(kit)
    kit.objects.link(second)
    bpy.context.view_layer.active_layer_collection = (
        bpy.context.view_layer.layer_collection.children["Kit"]
    )
    bpy.ops.collection.exporter_add(name="HITCHPOINT_FH_attachments")
    settings = kit.exporters[0].export_properties
    settings.filepath, settings.target = str(tmp_path / "kit.json"), "UNITY"
    bpy.ops.collection.export_all()
    document = json.loads((tmp_path / "kit.json").read_text())
    assert (document["space"]["name"], list(by_name(document["bodies"]))) == ("UNITY", ["B"])


def test_a_point_on_a_bone_is_written_from_the_bones_head(tmp_path):
    bpy.ops.object.armature_add(location=(5, 0, 0))
    point(
        'Grip "R"',
        bpy.context.object,
        (0.1, 0.2, 0),
        "SOCKET",
        parent_type="BONE",
        parent_bone="Bone",
    )
    ops.export_attachments(filepath=str(tmp_path / "bones.txt"), target="UNREAL_BONES")
    lines = [line.strip() for line in (tmp_path / "bones.txt").read_text().splitlines()]
    assert lines[:2] == ["SocketCopyPasteBuffer", "NumSockets=1"]
    assert lines[4:8] == [
        'SocketName="Grip \\"R\\""', 'BoneName="Bone"',
        "RelativeLocation=(X=0.100000,Y=-1.200000,Z=0.000000)",
        "RelativeRotation=(Pitch=0.0000,Yaw=0.0000,Roll=0.0000)",
    ]  # fmt: skip


def test_a_models_own_empties_are_adopted():
    bpy.ops.import_scene.gltf(filepath=asset("car.glb"))
    car, before = bpy.data.objects["body"], where(bpy.data.objects["seat_3"])
    add("SOCKET_Muzzle", parent=cube("Gun")).select_set(True)
    ops.adopt_empties()
    bodies = by_name(exported(ops.export_attachments)["bodies"])
    assert list(by_name(bodies["body"]["seats"])) == ["seat_1", "seat_2", "seat_3", "seat_4"]
    assert list(by_name(bodies["Gun"]["sockets"])) == ["SOCKET_Muzzle"]
    assert bpy.data.objects["seat_3"].parent == car and where(bpy.data.objects["seat_3"]) == near(
        before
    )


def test_the_command_exports_and_checks_a_blend_file(tmp_path):
    def command(*arguments):
        result = subprocess.run(
            [sys.executable, "-m", "hitchpoint", *arguments],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        return result.returncode, result.stderr

    turntable_ride()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "good.blend"))
    expected = exported(ops.export_attachments, target="UNREAL")
    add("Lost").hitchpoint.kind = "SEAT"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "bad.blend"))
    (tmp_path / "junk.blend").write_text("junk")
    assert command("export", "good.blend", "--target", "unreal", "-o", "out.json")[0] == 0
    assert json.loads((tmp_path / "out.json").read_text()) == expected
    assert command("check", "good.blend")[0] == 0
    code, said = command("check", "bad.blend")
    assert code == 1 and '"Lost" isn\'t under a body' in said
    assert (
        command("export", "junk.blend", "-o", "no.json")[0] == 2
        and not (tmp_path / "no.json").exists()
    )


def test_real_blender_has_the_same_command(tmp_path, zips):
    turntable_ride()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "ride.blend"))
    (tmp_path / "hitchpoint.zip").write_bytes(extension.zip_for_this_platform(zips).read_bytes())
    script = (
        'export BLENDER_USER_RESOURCES="$PWD/user"; mkdir user; '
        "blender --command extension install-file -r user_default -e hitchpoint.zip && "
        "blender --command hitchpoint export ride.blend --target unity -o out.json"
    )
    said = desktop("blender", tmp_path, shell=script)
    assert (tmp_path / "out.json").exists(), said
    assert_holds(
        json.loads((tmp_path / "out.json").read_text()),
        exported(ops.export_attachments, target="UNITY"),
    )
