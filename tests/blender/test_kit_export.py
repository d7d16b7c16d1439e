"""A whole kit in one action: each asset once, at its own origin."""

import json
import math
import subprocess
import sys

import bpy
import numpy as np
import pytest
import replays
from builders import near
from gltf_files import placed
from godot_projects import new_project
from scenes import *


def glb_document(path):
    content = path.read_bytes()
    return json.loads(content[20 : 20 + int.from_bytes(content[12:16], "little")])


def model(name, x, **attributes):
    """A body with a socket 1 m along X, and a seat whose exit has no parent."""
    obj = body(cube(name, location=(x, 7, 0), **attributes), "STATIC")
    configure(point(f"{name} End", obj, (1, 0, 0), "SOCKET"), polarity="NEUTRAL")
    return obj


def gather(name, *roots, offset=(0, 0, 0)):
    collection, scene = bpy.data.collections.new(name), bpy.context.scene
    collection.instance_offset = offset
    scene.collection.children.link(collection)
    for obj in (each for root in roots for each in (root, *root.children_recursive)):
        collection.objects.link(obj)
        scene.collection.objects.unlink(obj)
    return collection


def written(folder, ending=".json"):
    return sorted(path.stem for path in folder.glob(f"*{ending}"))


def bodies_in(path):
    return by_name(json.loads(path.read_text("utf-8"))["bodies"])


@pytest.mark.parametrize("target", ["GLTF", "GODOT", "UNREAL", "UNITY"])
def test_the_pieces_of_a_level_are_written_once_each_at_their_origins(target, tmp_path, scene):
    select(model("Wall", 10), model("Post", 20))
    ops.make_pieces()
    for x in range(3):
        wall = bpy.data.collections["Wall"]
        add(f"W{x}", location=(2 * x, 0, 0), instance_type="COLLECTION", instance_collection=wall)
    body(cube("Crate", location=(0, 0, 9)))
    ops.bake()
    scene.frame_set(20)
    before, folder = snapshot(), new_project(tmp_path) / "kit"
    assert ops.export_kit(directory=str(folder), target=target) == {"FINISHED"}
    assert snapshot() == before and bpy.context.scene == scene
    assert not scene.hitchpoint.is_out_of_date
    is_gltf = target in ("GLTF", "GODOT")
    assert written(folder) == written(folder, ".glb" if is_gltf else ".fbx") == ["Post", "Wall"]
    assert (tmp_path / "addons").exists() == (target == "GODOT")
    [entry] = bodies_in(folder / "Post.json").values()
    assert entry["position"] == [0, 0, 0]
    assert abs(entry["sockets"][0]["position"][0]) == (100 if target == "UNREAL" else 1)
    bpy.ops.wm.read_homefile(use_empty=True)
    importer = bpy.ops.import_scene.gltf if is_gltf else bpy.ops.import_scene.fbx
    importer(filepath=str(folder / f"Post.{'glb' if is_gltf else 'fbx'}"))
    meshes = [obj for obj in bpy.data.objects if obj.type == "MESH" and obj.visible_get()]
    corners = np.array([where(obj, local=v.co) for obj in meshes for v in obj.data.vertices])
    assert np.array([corners.min(0), corners.max(0)]) == near([[-0.5] * 3, [0.5] * 3], 1e-4)


def test_plain_collections_are_assets_in_metres_with_their_exits(tmp_path, scene):
    scene.unit_settings.scale_length = 0.5
    bench, way_out = model("Bench Mesh", 10), add("Way Out", location=(10, 5, 0))
    configure(point("Seat", bench), restore_mode="EXIT_POINT", restore_reference=way_out)
    gather("Bench", bench, way_out).objects.unlink(bpy.data.objects["Seat"])
    scene.collection.objects.link(bpy.data.objects["Seat"])
    gather("Pair", model("A", 20), model("B", 24), offset=(22, 7, 0))
    ops.export_kit(directory=str(tmp_path), target="GLTF")
    assert written(tmp_path) == ["Bench", "Pair"]
    assert [each["position"] for each in bodies_in(tmp_path / "Pair.json").values()] == [
        [-1, 0, 0],
        [1, 0, 0],
    ]
    nodes = placed(glb_document(tmp_path / "Bench.glb"))
    assert nodes["Bench Mesh End"][1][:3, 3] == near((0.5, 0, 0), 1e-5)
    seats = (
        nodes["Seat"][0]["extras"]["hitchpoint"],
        *bodies_in(tmp_path / "Bench.json")["Bench Mesh"]["seats"],
    )
    for seat in seats:
        assert seat["restore_reference"]["position"] == near((0, 0, 1), 1e-5)


def test_with_no_collections_each_model_is_an_asset(tmp_path, capfd):
    replays.door()
    root = add("Imported Root", location=(0, 0, 3))
    crate = model("Crate", 5, rotation_euler=(0, 0, 1), parent=root)
    model("Lying", 15, rotation_euler=(math.pi / 2, 0, 1), parent=root)
    select(crate, *crate.children)
    bpy.ops.object.duplicate(linked=True)
    bpy.context.view_layer.objects["Crate.001"].location.x = 9
    ops.export_kit(directory=str(tmp_path), target="GLTF")
    assert (
        written(tmp_path) == ["Crate", "Lying", "Post"] and '"Crate.001"' in capfd.readouterr().out
    )
    assert list(bodies_in(tmp_path / "Post.json")) == ["Door", "Post"]
    assert bodies_in(tmp_path / "Lying.json")["Lying"]["rotation_euler"] == near((90, 0, 0), 0.01)
    nodes = placed(glb_document(tmp_path / "Crate.glb"))
    assert nodes["Crate"][1] == near(np.eye(4), 1e-5) and "Imported Root" not in nodes


def test_any_name_gives_a_file_in_the_folder(tmp_path):
    for x, name in enumerate(["../up", "CON", "a:b", "a_b", "A_B", "座.001"]):
        gather(name, model(f"M{x}", 5 * x))
    ops.export_kit(directory=str(tmp_path / "kit"), target="GLTF")
    assert written(tmp_path / "kit", ".glb") == ["A_B", "CON_", "_._up", "a_b_2", "a_b_3", "座.001"]


def test_one_bad_asset_is_named_and_nothing_is_written(tmp_path):
    with pytest.raises(RuntimeError, match="no assets"):
        ops.export_kit(directory=str(tmp_path), target="GLTF")
    gather("Good", model("A", 0))
    gather("Worse", model("B", 5))
    configure(bpy.data.objects["B End"], type="")
    before = snapshot()
    with pytest.raises(RuntimeError, match='sset "Worse": socket "B End": type'):
        ops.export_kit(directory=str(tmp_path), target="GLTF")
    assert snapshot() == before and not list(tmp_path.iterdir())


def test_the_commands_of_a_pipeline(tmp_path):
    def command(*arguments):
        run = [sys.executable, "-m", "hitchpoint", *arguments]
        return subprocess.run(run, cwd=tmp_path, capture_output=True, text=True)

    gather("Wall", model("A", 0))
    gather("Post", model("B", 5))
    (tmp_path / "art").mkdir()
    for name, type in (("good", "wall"), ("typo", "wal")):
        for end in "AB":
            configure(bpy.data.objects[f"{end} End"], type=type if end == "B" else "wall")
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "art" / f"{name}.blend"))
    bpy.data.scenes.new("Other").collection.objects.link(bpy.data.objects.new("Lost", None))
    bpy.data.objects["Lost"].hitchpoint.kind = "SEAT"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "art" / "typo.blend"))
    (tmp_path / "rules.json").write_text('{"socket_types": ["wall"]}')
    assert command("kit", "art/good.blend", "-o", "out").returncode == 0
    assert "extras" in placed(glb_document(tmp_path / "out" / "Wall.glb"))["A End"][0]
    result = command("check", "art", "gone.blend", "--rules", "rules.json", "--json")
    good, typo, gone = json.loads(result.stdout)["files"]
    assert result.returncode == 2 and "no such file" in gone["error"] and good["problems"] == []
    assert any('did you mean "wall"' in each["message"] for each in typo["problems"])
    assert typo["problems"][-1]["message"].startswith('scene "Other": seat "Lost"')
