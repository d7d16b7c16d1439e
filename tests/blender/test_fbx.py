"""Our FBX files, read back by the rules of Unreal and Unity, and by Blender's two importers."""

import pytest
from engine_scenes import *
from fbx_files import *
from scenes import *

TARGETS = ["UNREAL", "UNITY"]


@pytest.fixture
def save(tmp_path):
    def saved(target="UNREAL", only=None, scene=None):
        scene = scene or bpy.context.scene
        save_fbx = installed("addon.exchange.fbx.saving").save_fbx
        problems = save_fbx(scene, scene.view_layers[0], tmp_path / "out.fbx", target, only)
        fbx = Fbx(tmp_path / "out.fbx")
        fbx.said = " | ".join(problem.message for problem in problems)
        fbx.json = json.loads((tmp_path / "out.json").read_text(encoding="utf-8"))
        return fbx

    return saved


def drawn(obj, matrix=None):
    """Its vertices in the world, in scene units."""
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = [vertex.co[:] for vertex in evaluated.to_mesh().vertices]
    return moved(world(obj) if matrix is None else matrix, points)


def assert_same_points(found, wanted, tolerance):
    apart = np.linalg.norm(np.asarray(found)[:, None] - np.asarray(wanted), axis=2)
    assert max(apart.min(0).max(), apart.min(1).max()) < tolerance


@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_unreal_gets_a_mesh_for_each_body_with_its_own_sockets_and_collision(scene, save, unit):
    scene.unit_settings.scale_length = unit
    car, wheel, door, (driver, hub, handle) = untidy()
    fbx = save()
    meshes = static_meshes(fbx)
    assert set(meshes) == {"Car_001", "Door"}
    assert [sorted(meshes[name].sockets) for name in meshes] == [["Driver", "Hub"], ["Handle"]]
    for name, each in [("Car_001", driver), ("Car_001", hub), ("Door", handle)]:
        assert_is_at(meshes[name].sockets[each.name], each, TO_UNREAL, unit)
    whole = np.concatenate([drawn(car), drawn(wheel)])
    assert_same_points(meshes["Car_001"].vertices, moved(TO_UNREAL, whole * unit), 0.01 * unit)
    for name, obj in [("Car_001", car), ("Door", door)]:
        [(prefix, hull)] = meshes[name].collision
        assert prefix == "UCX" and volume(fbx[name]) > 0 and volume(fbx[f"UCX_{name}_00"]) > 0
        assert_same_points(hull, moved(TO_UNREAL, drawn(obj) * unit), 0.01 * unit)
    assert fbx.to_z_up() == near(np.eye(4))
    assert fbx.json == exported(ops.export_attachments, target="UNREAL")


@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_unity_gets_the_scenes_tree_with_no_scale_and_the_axes_of_the_json(scene, save, unit):
    scene.unit_settings.scale_length = unit
    car, wheel, door, points = untidy()
    fbx = save("UNITY")
    parents = {each.name: each.parent and each.parent.name for each in fbx.models}
    assert all(parents[obj.name] == (obj.parent and obj.parent.name) for obj in scene.objects)
    for each in points:
        assert_is_at(fbx.in_unity(fbx[each.name].world), each, TO_UNITY, unit)
    for obj in car, wheel, door:
        model = fbx[obj.name]
        found = moved(fbx.in_unity(model.world), model.vertices * (-0.01, 0.01, 0.01))
        assert found == near(moved(TO_UNITY, drawn(obj) * unit), 1e-4 * unit)
        assert volume(model) > 0 and model.is_visible
    [seat] = by_name(fbx.json["bodies"])["Car.001"]["seats"]
    local = fbx.in_unity(fbx["Driver"].local)
    assert local[:3, 3] == near(seat["position"], 1e-5)
    turn = installed("core.math.arrays").to_matrix(np.array(seat["rotation"]))
    assert local[:3, :3] == near(turn, 1e-5)
    assert parents["UCX_Door_00"] == "Door" and not fbx["UCX_Door_00"].is_visible


def test_each_shape_has_the_prefix_and_the_form_that_unreal_fits_it_by(save):
    for x, shape in enumerate(["BOX", "SPHERE", "CAPSULE", "CYLINDER", "COMPOUND", "MESH", "NONE"]):
        obj = cube(shape.title(), (1, 1, 3), (0, 0, 1), location=(9 * x, 0, 0), scale=(2, 2, 2))
        obj.rotation_euler = 0.5, 0.2, 1
        body(obj, "STATIC", shape)
    cube("Part", location=(2, 0, 0), parent=bpy.data.objects["Compound"])
    body(cube("Loose"), "DYNAMIC", "MESH")
    fbx = save()
    meshes = static_meshes(fbx)
    assert {name: [prefix for prefix, _ in each.collision] for name, each in meshes.items()} == {
        "Box": ["UBX"],
        "Sphere": ["USP"],
        "Capsule": ["UCP"],
        "Cylinder": ["UCX"],
        "Compound": ["UCX", "UCX"],
        "Mesh": [],
        "None": [],
        "Loose": ["UCX"],
    }
    assert_same_points(meshes["Box"].collision[0][1], meshes["Box"].vertices, 0.01)
    # A sphere comes from the bounds, which must be a cube to 5%.
    ball = meshes["Sphere"].collision[0][1]
    assert np.ptp(ball, axis=0) == near([600] * 3, 10)
    assert np.linalg.norm(ball - meshes["Sphere"].vertices.mean(0), axis=1) == near(300, 0.01)
    # A capsule comes from the two furthest vertices, and the furthest from the line between them.
    pill = meshes["Capsule"].collision[0][1]
    apart = np.linalg.norm(pill[:, None] - pill, axis=2)
    start, end = pill[list(np.unravel_index(apart.argmax(), apart.shape))]
    radius = np.linalg.norm(np.cross(pill - start, (end - start) / 600), axis=1).max()
    assert (apart.max(), radius) == near((600, 100), 0.01)
    assert 'none for "Mesh"; set Collision Complexity' in fbx.said
    assert 'make up a shape for "None"' in fbx.said and 'of "Loose" is a hull' in fbx.said
    assert save("UNITY")["UTM_Mesh_00"].parent.name == "Mesh"


def test_odd_names_keep_their_own_collision(save):
    names = ["Wall", "Wall_00", "wall.00", "SUSPENSION", "rig:Ü 座/x", "a\"b'%"]
    for x, name in enumerate(names):
        obj = body(cube(name, location=(3 * x, 0, 0)), "STATIC")
        point(f"P{x}", obj)
    point("Grip.L:1", obj, kind="GRAB")
    fbx = save()
    meshes = static_meshes(fbx)
    assert len(meshes) == len(names) and '"wall.00" would have the name of' in fbx.said
    for mesh in meshes.values():
        [(_, box)] = mesh.collision
        assert_same_points(box, mesh.vertices, 0.01)
    assert set(meshes["a_b__"].sockets) == {"P5", "Grip.L_1"} and "at its colon" in fbx.said
    assert set(names) < {model.name for model in save("UNITY").models}


def test_the_artists_own_collision_and_sockets_are_kept_and_cutters_are_not(save):
    chair = body(cube("Chair"), "STATIC")
    leg = cube("UCX_Chair_01.001", (0.1, 0.1, 1), parent=chair, hide_render=True)
    add("SOCKET_Smoke", None, (0, 0, 1), chair)
    cube("Cutter", parent=chair, location=(5, 0, 0), hide_render=True)
    fbx = save()
    [(name, mesh)] = static_meshes(fbx).items()
    assert (name, len(mesh.vertices), list(mesh.sockets)) == ("Chair", 8, ["Smoke"])
    [(_, hull)] = mesh.collision
    assert_same_points(hull, moved(TO_UNREAL, drawn(leg)), 0.01)
    assert 'leaves out "Cutter"' in fbx.said and 'stand in for the shape of "Chair"' in fbx.said


def test_instances_are_opened_out_and_unity_shares_their_mesh(save):
    wall, end, copies, inside = instanced_walls()
    fbx = save()
    meshes = static_meshes(fbx)
    for name, copy in zip(["W_wall", "W_001_wall", "W_002_wall"], copies, strict=True):
        assert_is_at(meshes[name].sockets["End"], end, TO_UNREAL, matrix=world(copy) @ inside[end])
        wanted = moved(TO_UNREAL @ world(copy) @ inside[wall], [v.co for v in wall.data.vertices])
        assert_same_points(meshes[name].collision[0][1], wanted, 0.01)
        assert_same_points(meshes[name].vertices, wanted, 0.01)
    assert "numbers the sockets in one file that share a name" in fbx.said
    first, second, mirrored = (each for each in save("UNITY").models if each.name == "wall")
    assert first.geometry is second.geometry is not mirrored.geometry
    assert list(static_meshes(save(only=copies[1:2]))) == ["W_001_wall"]


def test_points_that_unreal_has_no_place_for_are_reported(save):
    body(cube("Crate"))
    point("Lost", body(add("Marker"), "STATIC", "NONE"))
    configure(point("Trial", bpy.data.objects["Crate"]), persistent=False)
    add("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    cube("Gone", scale=(0, 0, 0))
    fbx = save()
    assert fbx.names("Model") == ["Crate", "UBX_Crate_00"]
    for words in ['leaves out "Lost"', '"Lamp" would show', '"Gone", scaled to zero', "no mass"]:
        assert words in fbx.said
    assert 'not the seat settings of "Lost"; they are in out.json' in fbx.said


def import_back(path, importer):
    bpy.ops.wm.read_homefile(use_empty=True)
    if importer == "python":
        bpy.ops.import_scene.fbx(filepath=str(path))
    else:
        bpy.ops.wm.fbx_import(filepath=str(path))
    return bpy.data.objects


def surface(obj):
    """Each corner's place, normal and UV, and its material's name, in an order of their own."""
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh, matrix = evaluated.to_mesh(), world(obj)
    rows = []
    for face in mesh.polygons:
        name = obj.material_slots[face.material_index].material.name
        for index in face.loop_indices:
            normal = np.linalg.inv(matrix[:3, :3]).T @ mesh.corner_normals[index].vector
            place = moved(matrix, mesh.vertices[mesh.loops[index].vertex_index].co)
            uv = mesh.uv_layers[0].uv[index].vector
            rows.append([*place, *normal / np.linalg.norm(normal), *uv, len(name)])
    return rows


@pytest.mark.parametrize(("target", "importer"), [("UNREAL", "python"), ("UNITY", "ufbx")])
def test_blender_reads_back_the_surface_its_materials_and_images(save, tmp_path, target, importer):
    bpy.ops.mesh.primitive_cylinder_add(vertices=6, location=(1, 2, 3), rotation=(0.3, 0.2, 0.1))
    can = body(bpy.context.object)
    can.scale = -1, 2, 1
    can.modifiers.new("Bevel", "BEVEL")
    bpy.ops.object.shade_smooth()
    for name in "Red", "Label", "Unused":
        can.data.materials.append(bpy.data.materials.new(name))
    can.data.polygons[0].material_index = 1
    can.material_slots[0].link = "OBJECT"
    can.material_slots[0].material = bpy.data.materials.new("Override")
    wrapper = importlib.import_module("bpy_extras.node_shader_utils").PrincipledBSDFWrapper
    label = wrapper(bpy.data.materials["Label"], is_readonly=False)
    label.base_color_texture.image = image = bpy.data.images.new("Print", 2, 2)
    image.pixels = [1, 0, 0, 1] * 4
    image.pack()
    label.normalmap_texture.image = bpy.data.images.new("Unsaved", 2, 2)
    wanted = surface(can)
    assert 'the images "Unsaved"' in save(target).said
    found = import_back(tmp_path / "out.fbx", importer)["Cylinder"]
    assert_same_points(surface(found), wanted, 0.01)
    [image] = bpy.data.images
    assert image.pixels[:4] == (1, 0, 0, 1)


@pytest.mark.parametrize("scale", [(1, 1, 1), (0.01, 0.01, 0.01), (-2, 1, 1)])
def test_a_point_on_a_bone_is_a_child_of_it(save, scale):
    _, _, palm = skinned(scale)
    fbx = save()
    assert fbx["SOCKET_Palm"].parent.name == "hand.L" and "isn't under a body" not in fbx.said
    assert_is_at(fbx.in_unreal(fbx["SOCKET_Palm"]), palm, TO_UNREAL)
    assert ('uneven scale of "Rig"' in fbx.said) == (scale[0] < 0)
    fbx = save("UNITY")
    assert_is_at(fbx.in_unity(fbx["Palm"].world), palm, TO_UNITY)


@pytest.mark.parametrize(("target", "unit"), [("UNREAL", 1), ("UNITY", 1), ("UNREAL", 0.01)])
def test_a_skeleton_is_the_one_that_blenders_exporter_writes(scene, save, tmp_path, target, unit):
    scene.unit_settings.scale_length = unit
    skinned((0.5, 0.5, 0.5))
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "stock.fbx"), add_leaf_bones=False)
    ours, stock = save(target), Fbx(tmp_path / "stock.fbx")
    for name in "Rig", "mixamorig:Upper Arm", "hand.L":
        assert ours.in_unreal(ours[name]) == near(stock.in_unreal(stock[name]), 1e-3)


@pytest.mark.parametrize(
    ("target", "importer", "is_modified"), [("UNREAL", "ufbx", True), ("UNITY", "python", False)]
)
def test_a_skin_plays_the_artists_animation(save, tmp_path, target, importer, is_modified):
    rig, skin, palm = skinned((0.5, 0.5, 0.5))
    if is_modified:
        skin.modifiers.new("Smooth", "SUBSURF")
        skin.modifiers.move(1, 0)
    hand = rig.pose.bones["hand.L"]
    animate(hand, "rotation_quaternion", {1: (0.9, 0.3, 0.1, 0.3), 49: (0.1, 0, 0.9, 0.4)})
    animate(rig, "location", {1: (1, 2, 0), 49: (4, 0, 0)})
    wanted = {frame: (where(palm, frame), drawn(skin)) for frame in (1, 30)}
    hand.rotation_quaternion = 1, 0, 0, 0
    before = snapshot()
    fbx = save(target)
    assert snapshot() == before and rig.data.pose_position == "POSE"
    assert fbx.names("AnimationStack") == ["Scene"]
    assert ('shape keys of "Skin"' in fbx.said) == is_modified
    objects = import_back(tmp_path / "out.fbx", importer)
    for frame, (place, vertices) in wanted.items():
        name = "SOCKET_Palm" if target == "UNREAL" else "Palm"
        assert where(objects[name], frame) == near(place, 1e-3)
        assert drawn(objects["Skin"]) == near(vertices, 1e-3)
    if not is_modified:
        basis, bulge = objects["Skin"].data.shape_keys.key_blocks
        assert (bulge.data[0].co - basis.data[0].co).length == near(50, 1e-3)


def test_a_keyed_body_moves_in_unity_and_is_reported_for_unreal(save, tmp_path):
    table, seat, _ = turntable_ride()
    wanted = where(seat, 30)
    fbx = save()
    assert fbx.names("AnimationStack") == [] and 'has "Table" still' in fbx.said
    animate(table, "scale", {40: (1, 1, 1), 45: (0, 0, 0)})
    save("UNITY")
    assert where(import_back(tmp_path / "out.fbx", "python")["Seat"], 30) == near(wanted, 1e-4)


@pytest.mark.parametrize("target", TARGETS)
def test_the_preview_and_the_frame_make_no_difference(scene, tmp_path, target):
    turntable_ride()
    body(cube("Box", location=(9, 0, 5)))
    ops.add_mannequin()
    ops.add_cue(action="SIT", frame=30, subject=bpy.context.object.name, target="Seat")
    ops.export_fbx(filepath=str(tmp_path / "a.fbx"), target=target)
    ops.bake()
    scene.frame_set(40, subframe=0.5)
    bpy.data.objects["Rider"].hide_set(True)
    before = snapshot()
    ops.export_fbx(filepath=str(tmp_path / "b.fbx"), target=target)
    assert snapshot() == before and not scene.hitchpoint.is_out_of_date
    for ending in "fbx", "json":
        assert (tmp_path / f"a.{ending}").read_bytes() == (tmp_path / f"b.{ending}").read_bytes()


def test_a_failure_leaves_the_scene_and_both_files_as_they_were(scene, tmp_path):
    _, skin, _ = skinned()
    skin.modifiers.new("Smooth", "SUBSURF")
    crate = body(cube("Crate"))
    path = tmp_path / "a.fbx"
    path.write_text("old")
    (tmp_path / "a.json").mkdir()
    scene.frame_set(7)

    def refused(words, **options):
        before = snapshot()
        with pytest.raises(RuntimeError, match=words):
            ops.export_fbx(**{"filepath": str(path), **options})
        # As text, since NaN isn't equal to itself.
        assert repr(snapshot()) == repr(before) and bpy.data.armatures[0].pose_position == "POSE"
        assert path.read_text() == "old" and len(list(tmp_path.iterdir())) == 2

    refused("a.json")
    refused("written beside it", filepath=str(tmp_path / "b.json"))
    refused('no collection "Props"', collection="Props")
    refused("no model to export", collection=bpy.data.collections.new("Empty").name)
    select()
    refused("othing is selected", use_selection=True)
    skin.data.shape_keys.key_blocks[0].data[0].co.x = math.nan
    refused('"Skin" has a vertex that')
    crate.data.clear_geometry()
    skin.hide_render = True
    refused('"Crate".*no geometry', target="UNITY")


def test_a_selected_point_brings_its_body_and_a_skin_its_rig(tmp_path):
    *_, (_, _, handle) = untidy()
    _, skin, _ = skinned()
    select(handle, skin)
    ops.export_fbx(filepath=str(tmp_path / "a.fbx"), use_selection=True)
    bones = ["hand.L", "mixamorig:Upper Arm"]
    wanted = ["Door", "Rig", "SOCKET_Handle", "Skin", "UCX_Door_00", *bones]
    assert Fbx(tmp_path / "a.fbx").names("Model") == wanted


def test_a_scene_that_is_not_the_windows(scene, save):
    wall, end, copies, inside = instanced_walls()
    other = bpy.data.scenes.new("Staging")
    staged = copies[0].copy()
    staged.name, staged.location = "Staged", (0, 0, 0)
    other.collection.objects.link(staged)
    before = snapshot()
    [(name, mesh)] = static_meshes(save(scene=other)).items()
    assert name == "Staged_wall" and snapshot() == before and bpy.context.scene == scene
    assert_is_at(mesh.sockets["End"], end, TO_UNREAL, matrix=inside[end])
    assert np.ptp(mesh.vertices, axis=0) == near(np.array(wall.dimensions) * 100, 0.01)


def test_another_scene_gets_no_preview_and_leaves_unkeyed_values(scene, save):
    table, seat, _ = turntable_ride()
    box = body(cube("Box", location=(9, 0, 5)))
    tag = cube("Tag")
    tag.constraints.new("COPY_LOCATION").target = box
    ops.bake()
    scene.frame_set(40)
    table.rotation_euler.z = 1
    other = bpy.data.scenes.new("Staging")
    other.frame_start = other.frame_current = 40
    for obj in table, seat, tag:
        other.collection.objects.link(obj)
    before = snapshot()
    fbx = save(scene=other)
    assert fbx["Tag"].world[:3, 3] == near((900, 0, 500), 1e-3)
    assert table.rotation_euler.z == 1 and not box.constraints[0].mute and snapshot() == before


@pytest.mark.parametrize("name", ["car.glb", "Knight.glb"])
def test_real_models_come_back_as_they_are_drawn(scene, save, tmp_path, name):
    bpy.ops.import_scene.gltf(filepath=asset(name))
    scene.frame_end = 10
    scene.frame_set(7)
    meshes = (obj for obj in scene.objects if obj.type == "MESH" and obj.visible_get())
    wanted = {obj.name: drawn(obj) for obj in meshes}
    for target in TARGETS:
        save(target)
        (tmp_path / "out.fbx").rename(tmp_path / f"{target}.fbx")
    for target in TARGETS:
        objects = import_back(tmp_path / f"{target}.fbx", "ufbx")
        bpy.context.scene.frame_set(7)
        for own, vertices in wanted.items():
            found = objects[own if target == "UNITY" else re.sub(r"\W", "_", own)]
            assert drawn(found) == near(vertices, 2e-3), own
