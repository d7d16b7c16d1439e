"""The editor script and the pasted text, on meshes made from FBX files by Unreal's rules."""

import ast
import importlib.util
import inspect

import pytest
import unreal_editor
from engine_scenes import *
from fbx_files import *
from scenes import *
from unreal_editor import Editor


def script(folder, **options):
    ops.export_attachments(filepath=str(folder / "s.py"), target="UNREAL_SCRIPT", **options)
    return folder / "s.py"


@pytest.mark.parametrize("by_interchange", [False, True])
def test_static_sockets_are_right_for_a_body_anywhere(tmp_path, by_interchange):
    *_, (driver, hub, handle) = untidy()
    car = Editor.static_mesh("Level_Car_001", "Level", by_interchange=by_interchange)
    door = Editor.static_mesh("SM_door", "Level", by_interchange=by_interchange)
    stranger = Editor.static_mesh("Big_Door", "Other")
    for _ in range(2):
        said = Editor.run(script(tmp_path), car, door, stranger)
    assert said.startswith("Hitchpoint: Big_Door isn't named after") and "|" not in said
    assert [list(Editor.sockets(m)) for m in (car, door, stranger)] == [
        ["Hub", "Driver"],
        ["Handle"],
        [],
    ]
    for mesh, each in [(car, driver), (car, hub), (door, handle)]:
        assert_is_at(Editor.sockets(mesh)[each.name], each, TO_UNREAL)
    # With the transform left out of its vertices, a mesh is in its node's own space.
    ops.export_fbx(filepath=str(tmp_path / "Level.fbx"))
    fbx, door = (
        Fbx(tmp_path / "Level.fbx"),
        Editor.static_mesh("Door", "Level", False, by_interchange),
    )
    Editor.run(script(tmp_path), door)
    assert_is_at(fbx.in_unreal(fbx["Door"]) @ Editor.sockets(door)["Handle"], handle, TO_UNREAL)


def test_a_lone_mesh_has_its_files_name(tmp_path):
    floor()
    seat = point("Seat", body(cube("Cube.003", location=(1, 2, 3))), (0, 0, 1))
    chair, ground = Editor.static_mesh("Chair", "Chair"), Editor.static_mesh("Plane", "Plane")
    assert Editor.run(script(tmp_path), chair, ground) == "" and Editor.sockets(ground) == {}
    assert_is_at(Editor.sockets(chair)["Seat"], seat, TO_UNREAL)
    point("Other", body(cube("Stool")))
    chair = Editor.static_mesh("Chair", "Chair")
    assert "for its body alone" in Editor.run(script(tmp_path), chair) and not Editor.sockets(chair)


def test_instances_and_their_asset_get_sockets(tmp_path):
    _, end, copies, inside = instanced_walls()
    copies[0].scale, copies[0].rotation_euler = (-1, 2, 3), (0.3, 0, 1)
    bpy.data.collections["Kit wall"].instance_offset.x -= 2
    inside[end][0, 3] += 2
    wanted = {
        ("Level_W_001_wall", "Level"): world(copies[1]) @ inside[end],
        ("Level_W_002_wall_Dupli_", "Level"): world(copies[2]) @ inside[end],
        ("wall", "Anything"): inside[end],
        ("SM_Kit_wall", "Kit wall"): inside[end],
        ("Piece", "Piece"): inside[end],
    }
    meshes = [Editor.static_mesh(*names) for names in wanted]
    assert Editor.run(script(tmp_path), *meshes) == ""
    for mesh, matrix in zip(meshes, wanted.values(), strict=True):
        assert_is_at(Editor.sockets(mesh)["End"], end, TO_UNREAL, matrix=matrix)


def skeletons(folder):
    """The bones that Unreal makes of our FBX, and of Blender's."""
    ops.export_fbx(filepath=str(folder / "ours.fbx"))
    bpy.ops.export_scene.fbx(filepath=str(folder / "stock.fbx"))
    return [unreal_bones(Fbx(folder / name)) for name in ("ours.fbx", "stock.fbx")]


def rig_with_two_points(size):
    rig, _, palm = skinned((size,) * 3)
    on_arm = {"parent_type": "BONE", "parent_bone": "mixamorig:Upper Arm"}
    return rig, [palm, point("Badge", rig, (0.1 / size, 0, 0), "GRAB", **on_arm)]


@pytest.mark.parametrize(("size", "unit"), [(1, 1), (0.01, 1), (2, 0.01)])
def test_the_script_finds_renamed_bones_and_undoes_their_scale(scene, tmp_path, size, unit):
    scene.unit_settings.scale_length = unit
    _, points = rig_with_two_points(size)
    for bones in skeletons(tmp_path):
        mesh = Editor.skeletal_mesh("Hero", bones)
        assert [Editor.run(script(tmp_path), mesh) for _ in range(2)] == ["", ""]
        for each in points:
            assert_is_at(Editor.sockets(mesh)[each.name], each, TO_UNREAL, unit)
    del bones["hand_L"], bones["hand_L_end"]
    mesh = Editor.skeletal_mesh("Hero", bones)
    assert "has no bone hand.L" in Editor.run(script(tmp_path), mesh)
    assert list(Editor.sockets(mesh)) == ["Badge"]


@pytest.mark.parametrize(("size", "unit"), [(1, 1), (0.01, 1), (2, 0.01)])
def test_pasted_sockets_land_on_their_points(scene, tmp_path, size, unit):
    scene.unit_settings.scale_length = unit
    _, points = rig_with_two_points(size)
    ops.export_attachments(filepath=str(tmp_path / "bones.txt"), target="UNREAL_BONES")
    pasted = (tmp_path / "bones.txt").read_text().split("Begin Object")[1:]
    for bones in skeletons(tmp_path):
        for text, each in zip(pasted, points[::-1], strict=True):
            name, bone = re.findall(r'(?:Socket|Bone)Name="(.*)"', text)
            x, y, z, pitch, yaw, roll, *scale = map(float, re.findall(r"=(-?[\d.]+)[,)]", text))
            matrix = bones[bone] @ Editor.matrix((x, y, z), (roll, pitch, yaw), scale)
            assert name == each.name
            assert_is_at(matrix, each, TO_UNREAL, unit)


def test_each_says_what_it_leaves_out(tmp_path):
    furnished()
    skinned()
    select(add("Claw"))
    ops.make_grabber()
    read = installed("addon.reading.attachments").read_attachments
    attachments, _ = read(bpy.context.scene, bpy.context.view_layer)
    export = installed("core.export.targets").export
    [problem] = export(attachments, tmp_path / "s.py", "UNREAL_SCRIPT")
    for words in ['joint settings of "Plug"', 'seat settings of "Driver"', 'grabbers "Claw"']:
        assert words in problem.message
    problems = export(attachments, tmp_path / "s.txt", "UNREAL_BONES")
    assert 'leaves out "Driver", "Handle", "Plug", on no bone' in problems[-1].message


class Signatures:
    """The classes of the unreal-stub package, each parsed when it is needed: the whole is 25 MB."""

    def __init__(self):
        found = importlib.util.find_spec("unreal")
        assert found or not os.environ.get("CI"), "CI must have unreal-stub"
        if not found:
            pytest.skip("needs the unreal-stub package")
        text = Path(found.origin).with_name("unreal.py").read_text(encoding="utf-8")
        parts = re.split(r"\n(?=class |def )", text)
        self._source = {re.match(r"\w+ (\w+)", part)[1]: part for part in parts[1:]}

    def node(self, name):
        return ast.parse(self._source[name]).body[0]

    def lineage(self, name):
        node = self.node(name)
        bases = (base.id for base in node.bases if getattr(base, "id", "") in self._source)
        return [node, *(each for base in bases for each in self.lineage(base))]


def test_the_stand_in_has_epics_signatures():
    stub = Signatures()
    assert [each.arg for each in stub.node("log_warning").args.args] == ["arg"]
    classes = inspect.getmembers(unreal_editor, inspect.isclass)
    ours = [cls for _, cls in classes if cls.__module__ == "unreal_editor" and cls is not Editor]
    assert len(ours) > 15
    for cls in ours:
        lineage = stub.lineage(cls.__name__)
        assert {base.__name__ for base in cls.__mro__[:-1]} <= {node.name for node in lineage}
        members = {
            getattr(each, "name", None) or ast.unparse(each).split(":")[0].split(" =")[0]: each
            for node in lineage[::-1]
            for each in node.body
        }
        for name in (key for key in vars(cls) if key == "__init__" or not key.startswith("_")):
            assert name in members, (cls, name)
            if inspect.isroutine(method := getattr(cls, name)):
                given = [each for each in inspect.signature(method).parameters if each != "self"]
                theirs = members[name].args
                names = [each.arg for each in theirs.args[1:]]
                assert names[: len(given)] == given, (cls, name)
                assert len(given) >= len(names) - len(theirs.defaults), (cls, name)
        listing = ast.get_docstring(lineage[0]) or ""
        for name in getattr(cls, "_readable", ()):
            assert f"``{name}``" in listing, (cls, name)
        for name in getattr(cls, "_writable", ()):
            assert re.search(rf"``{name}`` \(\w+\): +\[Read-Write\]", listing), (cls, name)
