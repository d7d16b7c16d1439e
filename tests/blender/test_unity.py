"""The Unity component, compiled against our stand-in and run on models made by Unity's rules."""

import shutil
import subprocess
from collections import defaultdict

import pytest
from engine_scenes import *
from fbx_files import *
from mathutils import Quaternion
from scenes import *

MIRROR = np.diag([-1.0, 1, 1, 1])
# Where the instance is put in Unity: moved, turned, and half as large again.
INSTANCE = np.array(
    Matrix.LocRotScale((3, 1, -2), Quaternion((0.2, 1, 0.1), 0.8), (1.5,) * 3), float
)


@pytest.fixture(scope="module")
def player(tmp_path_factory):
    if not shutil.which("mcs"):
        assert not (os.environ.get("CI") and shutil.which("dpkg")), "CI must have mono-mcs"
        pytest.skip("needs mcs, from mono-mcs")
    folder = tmp_path_factory.mktemp("unity")
    ops.export_attachments(filepath=str(folder / "HitchpointPoints.cs"), target="UNITY_COMPONENT")
    sources = [folder / "HitchpointPoints.cs", *(Path(__file__).parents[1] / "unity").glob("*.cs")]
    built = subprocess.run(
        ["mcs", "-warnaserror", f"-out:{folder}/player.exe", *sources],
        capture_output=True,
        text=True,
    )
    assert built.returncode == 0, built.stdout + built.stderr
    return folder / "player.exe"


def from_fbx(path):
    """Each node's name, its parent's index, its local matrix and its mesh's bounds, in Unity."""
    fbx, nodes = Fbx(path), []
    for model in fbx.models:
        points = model.vertices * (-0.01, 0.01, 0.01) if model.geometry else None
        bounds = (
            ()
            if points is None
            else (*(points.min(0) + points.max(0)) / 2, *np.ptp(points, axis=0))
        )
        parent = fbx.models.index(model.parent) if model.parent else None
        nodes.append((model.name, parent, fbx.in_unity(model.local), bounds))
    return nodes


def from_gltf(path):
    nodes = json.loads(path.read_text(encoding="utf-8"))["nodes"]
    parents = {each: index for index, node in enumerate(nodes) for each in node.get("children", ())}
    found = []
    for index, node in enumerate(nodes):
        x, y, z, w = node.get("rotation", (0, 0, 0, 1))
        local = Matrix.LocRotScale(
            node.get("translation"), Quaternion((w, x, y, z)), node.get("scale")
        )
        bounds = (0, 0, 0, 1, 1, 1) if "mesh" in node else ()
        found.append((node["name"], parents.get(index), MIRROR @ np.array(local) @ MIRROR, bounds))
    return found


def model(folder, exporter):
    if exporter == "gltf":
        bpy.ops.export_scene.gltf(filepath=str(folder / "m.gltf"), export_format="GLTF_SEPARATE")
        return from_gltf(folder / "m.gltf")
    if exporter == "ours":
        ops.export_fbx(filepath=str(folder / "m.fbx"), target="UNITY")
    else:
        bpy.ops.export_scene.fbx(filepath=str(folder / "m.fbx"))
    return from_fbx(folder / "m.fbx")


def play(player, folder, nodes, without=()):
    """Returns what is printed, by kind and name. A model's only root becomes the instance, renamed."""
    rows, roots = [], [index for index, node in enumerate(nodes) if node[1] is None]

    def add_row(name, parent, matrix, bounds, children):
        place, (w, *axis), scale = Matrix(matrix.tolist()).decompose()
        rows.append("\t".join(map(str, [name, parent, *place, *axis, w, *scale, *bounds])))
        row = len(rows) - 1
        for index in (each for each in children if nodes[each][0] not in without):
            add_row(nodes[index][0], row, *nodes[index][2:], below(index))

    def below(parent):
        return [index for index, node in enumerate(nodes) if node[1] == parent]

    if len(roots) == 1:
        _, _, matrix, bounds = nodes[roots[0]]
        add_row("Prefab (1)(Clone)", 0, INSTANCE @ matrix, bounds, below(roots[0]))
    else:
        add_row("Prefab(Clone)", 0, INSTANCE, (), roots)
    (folder / "rows.txt").write_text("\n".join(rows), encoding="utf-8")
    ops.export_attachments(filepath=str(folder / "points.json"), target="UNITY")
    command = ["mono", player, folder / "rows.txt", folder / "points.json"]
    printed = defaultdict(dict)
    for line in subprocess.check_output(command, encoding="utf-8").splitlines():
        kind, name, *numbers = line.split("\t")
        printed[kind][name] = [float(each) for each in " ".join(numbers).split()]
    return printed


def assert_arrives(printed, point, name=None, matrix=None, unit=1.0):
    found = np.eye(4)
    found[:3] = np.reshape(printed["point"][name or point.name], (4, 3)).T
    found[:3, :3] *= 1.5
    assert_is_at(np.linalg.inv(INSTANCE) @ found, point, TO_UNITY, unit, matrix)


@pytest.mark.parametrize("has_empties", [True, False])
@pytest.mark.parametrize("is_alone", [True, False])
@pytest.mark.parametrize("exporter", ["ours", "stock", "gltf"])
def test_points_are_found_or_added_on_any_model(player, tmp_path, exporter, is_alone, has_empties):
    car = cube("Car.001", location=(1, 2, 3), rotation_euler=(0.1, 0.2, 0.3), scale=(-2, 1, 1.5))
    cube("Seat", parent=body(car))
    points = [
        point("Seat.001", car, (0.2, 0.1, 0.5)),
        point("Plug", car, (0.5, 0, 0), "SOCKET", rotation_euler=(0, math.pi / 2, 0)),
        point("Handle", car, (0, 0, 0), "GRAB"),
    ]
    if not is_alone:
        van = body(cube("Van", location=(5, 0, 0), rotation_euler=(0, 0, 1)))
        points.append(point("Hook", van, (0, 1, 0), "SOCKET", rotation_euler=(0.4, 0.2, 0.9)))
    nodes = model(tmp_path, exporter)
    if not has_empties:
        names = {each.name for each in points} | {"Seat"}
        nodes = [("Cut", *n[1:]) if n[0] in names and not n[3] else n for n in nodes]
    printed = play(player, tmp_path, nodes, without={"Cut"})
    assert printed["warning"] == {} and list(printed["added"]) == [
        str(0 if has_empties else len(points))
    ]
    for each in points:
        assert_arrives(printed, each, each.name.removesuffix(".001"))


@pytest.mark.parametrize("is_character", [True, False])
@pytest.mark.parametrize("exporter", ["ours", "stock", "gltf"])
def test_points_on_bones(player, tmp_path, exporter, is_character):
    rig, _, palm = skinned((0.5, 0.5, 0.5))
    rig.pose.bones["hand.L"].rotation_quaternion = 1, 0, 0, 0  # glTF has the rest pose.
    if is_character:
        select(rig)
        ops.make_character()
    nodes = model(tmp_path, exporter)
    for without in [(), ["Palm"]][: 1 + (is_character or exporter != "gltf")]:
        printed = play(player, tmp_path, nodes, without)
        assert printed["warning"] == {} and list(printed["added"]) == [str(len(without))]
        assert_arrives(printed, palm)


@pytest.mark.parametrize("exporter", ["ours", "gltf"])
def test_points_in_collection_instances(player, tmp_path, exporter):
    _, end, copies, inside = instanced_walls()
    printed = play(player, tmp_path, model(tmp_path, exporter))
    assert printed["warning"] == {} and list(printed["added"]) == ["0"]
    for copy in copies[:2]:
        assert_arrives(printed, end, copy.name + "/End", world(copy) @ inside[end])


def test_a_point_may_have_the_name_of_the_root(player, tmp_path):
    seat = point("Seat.001", body(cube("Seat")), (0, 1, 1))
    printed = play(player, tmp_path, model(tmp_path, "ours"))
    assert list(printed["added"]) == ["0"]
    assert_arrives(printed, seat, "Seat")


def test_blenders_fbx_in_centimetres(player, scene, tmp_path):
    scene.unit_settings.scale_length = 0.01
    crate = body(cube("Crate", (100, 100, 100), rotation_euler=(0, 0, 1)))
    points = [point("Seat", crate, (0, 20, 50)), point("Plug", crate, (50, 0, 10), "SOCKET")]
    printed = play(player, tmp_path, model(tmp_path, "stock"), without={"Plug"})
    for each in points:
        assert_arrives(printed, each, unit=0.01)


def test_no_limit_is_infinity_and_a_stale_model_is_reported(player, tmp_path):
    crate = body(cube("Crate"))
    plug = point('max_force": null', crate, (0, 0, 1), "SOCKET")
    configure(point("Hinge", crate, (1, 0, 0), "SOCKET"), max_force=5, hinge_limits=(-1, 1))
    nodes = model(tmp_path, "ours")
    plug.location.x = 1
    point("Lost", body(cube("Absent")))
    printed = play(player, tmp_path, nodes)
    assert printed["limits"] == {"Hinge": [5, math.inf, 2], plug.name: [math.inf, math.inf, 0]}
    assert list(printed["warning"]) == [
        "Hitchpoint: nothing here is called Absent",
        f"Hitchpoint: {plug.name} isn't where the attachments file has it; export both again.",
    ]


def test_collision_meshes_become_colliders(player, tmp_path):
    for shape in "BOX", "SPHERE", "CAPSULE", "HULL", "MESH":
        body(
            cube(shape, (1, 1, 3), (1, 0, 2), rotation_euler=(1, 0, 0), scale=(2, 2, 2)),
            "STATIC",
            shape,
        )
    assert play(player, tmp_path, model(tmp_path, "ours"))["collider"] == {
        "UBX_BOX_00 BoxCollider": near([-2, 4, 0, 2, 6, 2], 1e-4),
        "USP_SPHERE_00 SphereCollider": near([-2, 4, 0, 3], 1e-4),
        "UCP_CAPSULE_00 CapsuleCollider": near([-2, 4, 0, 1, 6, 1], 1e-4),
        "UCX_HULL_00 MeshCollider": [1],
        "UTM_MESH_00 MeshCollider": [0],
    }
