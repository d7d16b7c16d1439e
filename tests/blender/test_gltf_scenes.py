"""glTF files of several scenes, and of one collection."""

import json

import bpy
import numpy as np
import pytest
from builders import near
from gltf_files import TO_GLTF, placed, truth, write
from outside import validator_errors
from scenes import *

HAS_CENTRE_MODES = bpy.app.version >= (5, 3)


def show(scene):
    bpy.context.window.scene = scene
    return scene


def new_scene(name):
    return show(bpy.data.scenes.new(name))


def cart(name, x=0, size=1):
    """A box with a seat on top."""
    box = body(cube(name, (size,) * 3, location=(x, 0, 0)), "KINEMATIC")
    return box, point(f"{name} Seat", box, (0, 0, size))


def share(objects, scene):
    for obj in objects:
        scene.collection.objects.link(obj)


def into_collection(name, objects):
    collection = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(collection)
    for obj in objects:
        bpy.context.scene.collection.objects.unlink(obj)
        collection.objects.link(obj)
    return collection


def by_scene(document):
    return {each["name"]: placed(document, n) for n, each in enumerate(document["scenes"])}


def kinds(nodes):
    """Of the nodes that have our extras, by name."""
    stored = {name: node.get("extras", {}).get("hitchpoint") for name, (node, _) in nodes.items()}
    return {name: data["kind"] for name, data in stored.items() if data}


def assert_whole(nodes, name, size=1):
    """The cart's collider and seat are with its mesh. Returns where that is."""
    at = nodes[f"{name} Mesh"][1][:3, 3]
    seat, matrix = nodes[f"{name} Seat"]
    assert "OMI_seat" in seat["extensions"] and matrix[:3, 3] - at == near((0, size, 0), 1e-3)
    assert nodes[f"{name} Collider"][1][:3, 3] == near(at, 1e-3)
    return at


@pytest.mark.parametrize("active", "ABC")
@pytest.mark.parametrize("furnish", ["A", "B", "C", "AC", "ABC"])
def test_every_scene_keeps_its_data(tmp_path, scene, furnish, active):
    scene.name = "A"
    for x, name in enumerate("ABC"):
        show(bpy.data.scenes.get(name) or bpy.data.scenes.new(name))
        cart(name, x) if name in furnish else cube(name)
    show(bpy.data.scenes[active])
    for x, (name, nodes) in enumerate(by_scene(write(tmp_path / "a.gltf")).items()):
        assert kinds(nodes) == ({name: "body", f"{name} Seat": "seat"} if name in furnish else {})
        if name in furnish:
            assert assert_whole(nodes, name) == near((x, 0, 0))
    assert bpy.context.scene.name == active


def test_each_demo_is_written_as_it_is_alone(tmp_path, scene):
    scene.name = "Garage"  # Between the demos, by name.
    furnished()
    expected = truth()
    for demo in ("crane", "hand", "loop"):
        ops.add_demo(demo=demo.upper())
    alone = {}
    for each in bpy.data.scenes:
        show(each).frame_set(0)
        alone |= by_scene(
            write(tmp_path / "a.gltf", use_active_scene=True, export_animations=False)
        )
    show(scene)
    together = by_scene(write(tmp_path / "a.gltf", export_animations=False))
    assert len(together) == 4 and together.keys() == alone.keys()
    for name, nodes in together.items():
        assert kinds(nodes) == kinds(alone[name]) != {}
        for key, (node, matrix) in nodes.items():
            assert matrix == near(alone[name][key][1], 1e-4)
            assert node.get("extras") == alone[name][key][0].get("extras")
    for name, (position, _) in expected.items():
        assert together["Garage"][name][1][:3, 3] == near(position, 1e-4)


def test_each_scene_has_its_own_unit_and_frame(tmp_path, scene):
    animate(cart("Big")[0], "location", {0: (0, 0, 0), 10: (10, 0, 0)})
    scene.frame_set(3)
    small = new_scene("Small")
    small.unit_settings.scale_length = 0.01
    animate(cart("Toy", size=100)[0], "location", {0: (0, 0, 0), 10: (1000, 0, 0)})
    small.frame_set(7)
    show(scene)
    document = write(tmp_path / "a.gltf", export_current_frame=True)
    for name, thing, size, frame in (("Scene", "Big", 1, 3), ("Small", "Toy", 100, 7)):
        nodes = by_scene(document)[name]
        assert assert_whole(nodes, thing, size) == near((frame * size, 0, 0), 1e-3)
        seat = nodes[f"{thing} Seat"][0]
        assert seat["extras"]["hitchpoint"]["enter_distance"] == near(1.5 * size)
        assert seat["extensions"]["OMI_seat"]["foot"] == near(np.array((0, -0.45, 0.33)) * size)
    write(tmp_path / "a.glb")
    assert validator_errors(tmp_path / "a.glb") == []


@pytest.mark.parametrize("current_frame", [False, True])
@pytest.mark.parametrize("active", ["Scene", "Second"])
def test_a_moving_body_in_two_scenes_is_whole_in_both(tmp_path, scene, active, current_frame):
    shared = cart("Cart")
    animate(shared[0], "location", {0: (0, 0, 0), 10: (10, 0, 0)})
    scene.frame_set(3)
    share(shared, new_scene("Second"))
    bpy.context.scene.frame_set(7)
    home = show(bpy.data.scenes[active])
    home.frame_set(home.frame_current)
    scenes = by_scene(write(tmp_path / "a.gltf", export_current_frame=current_frame))
    assert len(scenes) == 2
    assert where(shared[0])[0] == near(home.frame_current)
    assert shared[0].location.x == near(home.frame_current)
    for nodes in scenes.values():
        assert_whole(nodes, "Cart")


def test_a_hidden_body_in_another_scene_is_whole(tmp_path, scene):
    new_scene("Second")
    box, seat = cart("Cart", 4)
    bpy.context.view_layer.update()
    box.hide_viewport = seat.hide_viewport = True
    show(scene)
    nodes = by_scene(write(tmp_path / "a.gltf"))["Second"]
    assert assert_whole(nodes, "Cart") == near((4, 0, 0))


@pytest.mark.parametrize("current_frame", [False, True])
def test_a_body_that_is_hidden_where_it_last_moved_to_is_whole(tmp_path, scene, current_frame):
    box, seat = cart("Cart")
    animate(box, "location", {0: (0, 0, 0), 10: (10, 0, 0)})
    scene.frame_set(7)
    box.hide_viewport = seat.hide_viewport = True
    scene.frame_set(3)
    assert_whole(placed(write(tmp_path / "a.gltf", export_current_frame=current_frame)), "Cart")


def test_a_file_with_a_baked_demo_is_valid_and_comes_back(tmp_path, scene):
    scene.name = "Garage"
    cart("Van")
    ops.add_demo(demo="LOOP")
    before = sorted(
        obj.hitchpoint.kind for obj in bpy.data.objects if obj.hitchpoint.kind != "NONE"
    )
    show(scene)
    write(tmp_path / "a.glb")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "a.glb"))
    after = sorted(obj.hitchpoint.kind for obj in bpy.data.objects if obj.hitchpoint.kind != "NONE")
    assert after == before and "CHARACTER" in after
    assert validator_errors(tmp_path / "a.glb") == []


def test_no_scenes_preview_is_written_and_all_play_on(tmp_path, scene):
    for each in (scene, bpy.data.scenes.new("Second")):
        show(each).frame_end = 25
        crate = body(cube(f"{each.name} Crate", location=(0, 0, 5)))
        point(f"{crate.name} Seat", crate, (0, 0, 1))
        ops.bake()
        each.frame_set(25)
    before = snapshot()
    document = write(tmp_path / "a.gltf", export_current_frame=True)
    assert snapshot() == before and "animations" not in document
    for name, nodes in by_scene(document).items():
        assert assert_whole(nodes, f"{name} Crate") == near((0, 5, 0), 1e-4)
        assert not show(bpy.data.scenes[name]).hitchpoint.is_out_of_date
        assert where(bpy.data.objects[f"{name} Crate"])[2] < 1


def test_the_options_are_those_of_the_scene_that_exports(tmp_path, scene):
    cart("Cart")
    scene.hitchpoint.gltf.enabled = False
    new_scene("Second").hitchpoint.gltf.physics = False
    assert write(tmp_path / "a.gltf")["extensionsUsed"] == ["OMI_seat"]


def test_a_scene_that_cant_be_read_is_named_and_the_others_are_kept(tmp_path):
    configure(point("Plug", cart("Cart")[0], kind="SOCKET"), type="")
    new_scene("Second")
    cart("Van")
    with pytest.raises(RuntimeError, match=r'in scene "Scene" is missing .* socket "Plug": type'):
        write(tmp_path / "a.gltf")
    assert_whole(by_scene(json.loads((tmp_path / "a.gltf").read_text()))["Second"], "Van")


def test_a_body_that_is_exported_from_an_excluded_collection_is_reported(tmp_path, capfd):
    into_collection("Kit", cart("Cart"))
    bpy.context.view_layer.layer_collection.children["Kit"].exclude = True
    assert "Cart" in placed(write(tmp_path / "a.gltf"))
    said = "".join(capfd.readouterr())
    assert 'body "Cart"' in said and "include that collection" in said


def test_instances_with_an_offset_keep_their_own_seats(tmp_path, scene):
    kit = into_collection("Kit", cart("Cart", 10))
    scene.collection.children.unlink(kit)
    kit.instance_offset = (10, 0, 0)
    for x, name in enumerate("AB"):
        add(name, location=(10 * x, 0, 0), instance_type="COLLECTION", instance_collection=kit)
    document = write(tmp_path / "a.gltf")
    for x, name in enumerate("AB"):
        under = placed({**document, "scenes": [{"nodes": [document["scenes"][0]["nodes"][x]]}]})
        assert under[f"{name}/Cart Seat"][1][:3, 3] == near((10 * x, 1, 0), 1e-4)
        assert under["Cart Collider"][1][:3, 3] == near((10 * x, 0, 0), 1e-4)


CENTRES = {
    "WORLD_ORIGIN": (0, 0, 0),
    "CENTER_MASS": (12, 0, 0),
    "OBJECT_POSITION": (1, 2, 3),
    "INSTANCE_OFFSET": (4, 5, 6),
}


@pytest.mark.parametrize("mode", list(CENTRES)[: None if HAS_CENTRE_MODES else 2])
def test_a_collections_exporter_centres_our_data_with_the_mesh(tmp_path, scene, mode):
    kit = into_collection("Kit", [*cart("Cart", 10), *cart("Van", 14)])
    kit.instance_offset = CENTRES["INSTANCE_OFFSET"]
    animate(add("Pivot"), "location", {0: CENTRES["OBJECT_POSITION"], 9: (7, 7, 7)})
    animate(bpy.data.objects["Van"], "location", {0: (14, 0, 0), 9: (20, 0, 0)})
    cart("Outsider")
    bpy.data.scenes.new("Second")
    layer = bpy.context.view_layer
    layer.active_layer_collection = layer.layer_collection.children["Kit"]
    bpy.ops.collection.exporter_add(name="IO_FH_gltf2")
    options = kit.exporters[0].export_properties
    options.export_format, options.filepath = "GLTF_SEPARATE", str(tmp_path / "a.gltf")
    if HAS_CENTRE_MODES:
        options.collection_center_mode, options.collection_center_object = mode, "Pivot"
    else:
        options.at_collection_center = mode == "CENTER_MASS"
    bpy.ops.collection.export_all()
    nodes = placed(json.loads((tmp_path / "a.gltf").read_text()))
    assert "Outsider" not in nodes
    for name, x in (("Cart", 10), ("Van", 14)):
        expected = TO_GLTF @ (np.array((x, 0, 0)) - CENTRES[mode])
        assert assert_whole(nodes, name) == near(expected, 1e-4)


@pytest.mark.parametrize("unit", [1, 0.01])
@pytest.mark.parametrize("as_collections", [True, False])
def test_every_scene_comes_back_with_its_own_copy_of_a_shared_body(
    tmp_path, scene, as_collections, unit
):
    furnished()
    original = exported(ops.export_attachments)
    share(scene.objects, bpy.data.scenes.new("Second"))
    write(tmp_path / "a.glb")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.unit_settings.scale_length = unit
    bpy.ops.import_scene.gltf(
        filepath=str(tmp_path / "a.glb"), import_scene_as_collection=as_collections
    )
    for layer in bpy.context.view_layer.layer_collection.children:
        layer.exclude = False
    seats = [obj for obj in bpy.data.objects if obj.hitchpoint.kind == "SEAT"]
    assert len(seats) == 2
    [wanted] = by_name(original["bodies"])["Car"]["seats"]
    for seat in seats:
        van = seat.hitchpoint.seat.parent_space
        assert van.users_collection == seat.users_collection
        assert seat.hitchpoint.seat.restore_reference.parent == van
        assert show(seat.users_scene[0]).hitchpoint.version > 0
        [found] = by_name(exported(ops.export_attachments)["bodies"])[seat.parent.name]["seats"]
        for key in ("position", "rotation", "back", "enter_distance", "position_reference"):
            assert_holds(found[key], wanted[key])
