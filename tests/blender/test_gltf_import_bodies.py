"""Bodies and shapes from other people's glTF files."""

import itertools
import math

import bpy
import numpy as np
import pytest
from builders import near
from gltf_files import write
from physics_files import KHR, File, bake, bodies, load, pieces, turn
from scenes import asset, exported, installed, ops, where, world

both = pytest.mark.parametrize("dialect", ["KHR", "OMI"])
ROUND = {"height": 1, "radiusTop": 0.25, "radiusBottom": 0.25}
TAPERED = {"height": 1, "radiusTop": 0.1, "radiusBottom": 0.4}


def centred(x, y, z, at=(0, 0, 0)):
    return np.array([(-x, -y, -z), (x, y, z)]) / 2 + at


def digest():
    snapshot = installed("addon.scene.snapshot").SceneSnapshot
    return installed("addon.fingerprint.inputs").fingerprint(
        snapshot(bpy.context.scene, bpy.context.view_layer)
    )


@both
@pytest.mark.parametrize("unit", [1, 0.01])
def test_each_shape_is_the_files_and_is_rested_on(tmp_path, scene, dialect, unit):
    file = File(dialect)
    model, lent = file.mesh((0.1, 0.1, 0.1)), file.mesh((1, 0.6, 2))
    cases = [
        ("box", {"size": [1, 2, 3]}, [1, 1, 1], "box", centred(1, 3, 2)),
        ("box", {}, [-1, 0.5, 3], "box", centred(1, 3, 0.5)),
        ("sphere", {"radius": 0.3}, [2, 2, 2], "sphere", centred(1.2, 1.2, 1.2)),
        ("sphere", {}, [2, 1, 2], "hull", centred(2, 2, 1)),
        ("capsule", ROUND, [1, 1, 1], "capsule", centred(0.5, 0.5, 1.5)),
        ("cylinder", ROUND, [2, 0.5, 2], "cylinder", centred(1, 1, 0.5)),
        ("cylinder", TAPERED, [1, 1, 1], "hull", centred(0.8, 0.8, 1)),
        ("capsule", TAPERED, [1, 1, 1], "hull", centred(0.8, 0.8, 1.5) - (0, 0, 0.15)),
        ("convex", {"mesh": lent}, [1, 1, 1], "hull", centred(1, 2, 0.6)),
        ("trimesh", {"mesh": lent}, [1, 2, 1], "mesh", centred(1, 2, 1.2)),
    ]
    file.floor()
    for i, (shape, sizes, scale, _, box) in enumerate(cases):
        drawn = {"mesh": model} if i % 2 else {}
        node = file.node(f"B{i}", (3 * i - 15, 0.05 - box[0, 2], 0), scale=scale, **drawn)
        file.moving(file.solid(node, shape, **sizes), mass=1)
    scene.unit_settings.scale_length = unit
    assert file.load(tmp_path) == ""
    for i, (*_, shape, box) in enumerate(cases):
        [(found, bounds)] = pieces(f"B{i}")
        assert (found, bounds) == (
            shape,
            near(np.add(box, (3 * i - 15, 0, 0.05 - box[0, 2])), 5e-3),
        )
    objects = bake(9)
    for i, (*_, box) in enumerate(cases):
        assert where(objects[f"B{i}"], 9)[2] * unit == near(-box[0, 2], 0.01)


def table(dialect):
    file = File(dialect)
    root = file.node("Root", (5, 0, 0), scale=[2, 2, 2])
    top = file.moving(file.node("Table", (0, 1, 0), root, mesh=file.mesh()), mass=3)
    file.solid(file.node("Top", (0, 0.5, 0), top), size=[2, 0.1, 1])
    legs = file.node("Legs", (0.5, 0, 0), top)
    file.solid(file.node("Bar", (0, 0, 0.25), legs, rotation=turn(2, 90)), "cylinder", **ROUND)
    file.solid(file.node("Ramp", (0, 0, -9)), "trimesh", mesh=file.mesh((4, 1, 4)))
    return file


def assert_table():
    found = dict(pieces("Table"))
    assert found["box"] == near(centred(4, 2, 0.2, (5, 0, 3)), 1e-4)
    assert found["cylinder"] == near(centred(2, 1, 1, (6, -0.5, 2)), 1e-4)
    assert len(pieces("Table")) == 2
    assert pieces("Ramp") == [("mesh", near(centred(4, 4, 1, (0, 9, 0)), 1e-4))]


@both
def test_colliders_are_wires_that_are_saved_and_can_be_edited(tmp_path, dialect):
    table(dialect).load(tmp_path)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert_table()
    top = bpy.data.objects["Top"]
    assert (top.display_type, top.hide_render, top.visible_get()) == ("WIRE", True, True)
    digests = [digest()]
    top.scale.x = 2
    digests.append(digest())
    assert dict(pieces("Table"))["box"] == near(centred(8, 2, 0.2, (5, 0, 3)), 1e-4)
    top.hitchpoint.collider = "SPHERE"
    digests.append(digest())
    assert set(dict(pieces("Table"))) == {"sphere", "cylinder"} and len(set(digests)) == 3
    top.hitchpoint.collider = bpy.data.objects["Bar"].hitchpoint.collider = "NONE"
    with pytest.raises(RuntimeError, match=r'"Table".*Colliders, but it has none'):
        ops.bake()


@pytest.mark.parametrize("extras", [True, False])
def test_colliders_export_as_the_same_shapes_and_not_as_models(tmp_path, extras):
    table("KHR").load(tmp_path)
    counts = []
    for _ in range(2):
        bpy.context.scene.hitchpoint.gltf.extras = extras
        document = write(tmp_path / "a.gltf")
        assert sum("mesh" in node for node in document["nodes"]) == 1
        bpy.ops.wm.read_homefile(use_empty=True)
        load(tmp_path / "a.gltf")
        assert_table()
        counts.append(len(bpy.data.objects))
    assert counts[0] == counts[1]


def test_our_file_without_physics_says_that_the_colliders_are_missing(tmp_path, scene):
    table("OMI").load(tmp_path)
    scene.hitchpoint.gltf.physics = False
    write(tmp_path / "a.glb")
    bpy.ops.wm.read_homefile(use_empty=True)
    assert "colliders aren't in a file without physics" in load(tmp_path / "a.glb")
    assert pieces("Table") == [("hull", near(centred(2, 2, 2, (5, 0, 2)), 1e-4))]


def test_a_mesh_that_is_its_own_collider_isnt_copied(tmp_path):
    file = File()
    file.solid(file.node("Rock", mesh=file.mesh()), "convex", node=0)
    lender = file.append("nodes", {"children": [2]})
    file.append("nodes", {"mesh": 0, "translation": [0, 2, 0]})
    file.solid(file.node("Ghost", (5, 0, 0)), "trimesh", node=lender)
    assert file.load(tmp_path) == ""
    rock = bpy.data.objects["Rock"]
    assert (rock.hitchpoint.collider, rock.children, rock.hide_render) == ("HULL", (), False)
    assert pieces("Ghost") == [("mesh", near(centred(1, 1, 1, (5, 0, 2)), 1e-4))]


def test_planes_are_solid_from_their_surface_down(tmp_path):
    file = File()
    file.solid(file.node("Ground"), "plane")
    file.solid(file.node("Shelf", (0, 1, 0)), "plane", sizeX=2, sizeZ=4)
    file.crate("On", (0, 1.6, 1.5)), file.crate("Off", (50, 0.6, 0))
    assert 'slabs, at least 200 m wide: "Ground"' in file.load(tmp_path)
    objects = bake(13)
    assert [where(objects[name], 13)[2] for name in ("On", "Off")] == near([1.5, 0.5], 0.01)


@both
def test_mass_its_centre_and_velocities_follow_each_dialect(tmp_path, dialect):
    file = File(dialect)
    motion = {"linearVelocity": [0, 0, 2], "angularVelocity": [0, 0, 1], "gravityFactor": 0.5}
    pillar = file.moving(file.node("Pillar", rotation=turn(1, 90)), **motion)
    surface = {"dynamicFriction": 0.2, "restitution": 0.4}
    file.solid(file.node("Shape", (0, 1, 0), pillar), size=[0.5, 2, 0.5], material=surface)
    file.crate(
        "Toy", (5, 0, 0), scale=[2, 2, 2], motion={"centerOfMass": [0, -0.2, 0.1], "mass": 7}
    )
    file.load(tmp_path)
    pillar, toy = (bodies()[name] for name in ("Pillar", "Toy"))
    way = np.array((1, 0, 0) if dialect == "KHR" else (0, -1, 0))
    assert pillar["linear_velocity"] == near(2 * way, 1e-4)
    assert pillar["angular_velocity"] == near(math.degrees(1) * way, 1e-3)
    assert pillar["mass"] == near(500 if dialect == "KHR" else 1, 1e-2)
    assert pillar.get("center_of_mass") == (None if dialect == "KHR" else [0, 0, 0])
    assert [pillar[key] for key in ("gravity_factor", "friction", "restitution")] == near(
        [0.5, 0.2, 0.4]
    )
    assert (toy["mass"], toy["center_of_mass"]) == (7, near([0, -0.2, -0.4], 1e-5))


def test_kinematic_infinite_and_animated_bodies_move_as_the_file_says(tmp_path):
    file = File()
    drift = {"isKinematic": True, "linearVelocity": [1, 0, 0], "angularVelocity": [0.5, 0, 0]}
    file.crate("Belt", motion=drift, rotation=turn(1, 90))
    file.crate("Rock", (9, 0, 0), motion={"mass": 0})
    spin = {"mass": 0, "inertiaDiagonal": [0, 2, 0], "angularVelocity": [0, 0.5, 0]}
    file.crate("Wheel", (20, 0, 0), motion=spin)
    file.animate(file.crate("Lift", (30, 0, 0)), [(30, 0, 0), (30, 2, 0)])
    file.moving(file.node("Ghost", (40, 0, 0)))
    told = file.load(tmp_path)
    assert all(f'"{name}"' in told for name in ("Rock", "Wheel", "Lift", "Ghost"))
    assert bodies()["Wheel"]["mass"] == near(12, 1e-3)
    start = world(bpy.data.objects["Belt"], 1)
    objects = bake()
    belt = world(objects["Belt"], 49)
    assert belt[:3, 3] == near((0, 2, 0), 1e-3)
    cos, sin = math.cos(1), math.sin(1)
    assert (belt @ np.linalg.inv(start))[:3, :3] == near(
        np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]]), 1e-3
    )
    assert where(objects["Rock"], 49) == near((9, 0, 0))
    assert where(objects["Wheel"], 49, (1, 0, 0)) == near((20 + cos, sin, 0), 0.06)
    assert where(objects["Lift"], 49) == near((30, 0, 2), 1e-3)
    assert where(objects["Ghost"], 49)[2] < -15


@both
def test_bodies_share_a_layer_exactly_if_their_filters_meet(tmp_path, dialect):
    file = File(dialect)
    debris = {"collisionSystems": ["debris"], "notCollideWithSystems": ["debris"]}
    filters = {"A": debris, "B": debris, "C": debris, "Plain": None}
    filters["Ghost"] = {"collisionSystems": ["ghost"], "collideWithSystems": ["land"]}
    file.floor(filter={"collisionSystems": ["land"]})
    for name, each in filters.items():
        file.moving(file.solid(file.node(name), filter=each))
    file.load(tmp_path)
    layers = {name: set(body["layers"]) for name, body in bodies().items()}
    pairs = itertools.combinations(sorted(layers), 2)
    apart = {a + b for a, b in pairs if layers[a].isdisjoint(layers[b])}
    assert apart == {"AB", "AC", "BC", "AGhost", "BGhost", "CGhost"}


def test_filters_that_need_too_many_layers_are_reported(tmp_path):
    file = File()
    file.floor()
    for i in range(25):
        debris = {"collisionSystems": ["debris"], "notCollideWithSystems": ["debris"]}
        file.moving(file.solid(file.node(f"B{i}"), filter=debris))
    assert "over 20 layers, so some collide that shouldn't" in file.load(tmp_path)
    assert all(body["layers"] == [0] for body in bodies().values())


def test_a_static_bodys_colliders_keep_their_own_materials(tmp_path):
    file = File("OMI")
    level = file.moving(file.node("Level"), type="static")
    for name, friction in (("Road", 0.9), ("Ice", 0.1)):
        file.solid(file.node(name, parent=level), material={"dynamicFriction": friction})
    assert file.load(tmp_path) == ""
    assert {name: body["friction"] for name, body in bodies().items()} == {"Level": 0.9, "Ice": 0.1}


def test_omis_older_forms(tmp_path):
    file = File("OMI")
    pill = file.extend(file.node("Pill"), "OMI_physics_body", type="rigid", mass=4)
    index = file.listed(
        "OMI_collider", "colliders", {"type": "capsule", "radius": 0.2, "height": 1}
    )
    file.extend(file.node("Shape", parent=pill), "OMI_collider", collider=index)
    area = file.extend(file.node("Area"), "OMI_physics_body", type="trigger")
    file.extend(file.node("Inside", parent=area), "OMI_collider", collider=index)
    file.solid(file.node("Link"), "capsule", radius=0.05, height=0.5)
    assert 'triggers are left out: "Area"' in file.load(tmp_path)
    assert {n: (b["motion"], b["mass"]) for n, b in bodies().items()} == {
        "Pill": ("dynamic", 4),
        "Link": ("static", 1),
    }
    assert pieces("Pill") == [("capsule", near(centred(0.4, 0.4, 1), 1e-5))]
    assert pieces("Link") == [("capsule", near(centred(0.1, 0.1, 0.5), 1e-5))]


def test_what_has_no_counterpart_is_named(tmp_path):
    file = File()
    file.floor(material={"dynamicFriction": 1, "staticFriction": 2, "frictionCombine": "minimum"})
    file.crate("Top", motion={"inertiaDiagonal": [1, 2, 3]})
    file.extend(file.node("Zone"), KHR, trigger={"geometry": {"shape": 0}})
    file.extend(file.node("Planet"), "OMI_physics_gravity", type="point")
    file.solid(file.node("Ring"), "torus")
    file.solid(file.node("Gone", scale=[0, 0, 0]))
    lines = file.load(tmp_path).splitlines()
    wanted = [("static friction", "Floor"), ("geometric mean", "Floor"), ("inertia", "Top")]
    wanted += [
        ("triggers", "Zone"),
        ("OMI_physics_gravity", "Planet"),
        ("torus", "Ring"),
        ("zero", "Gone"),
    ]
    assert len(lines) == len(wanted)
    assert all(any(what in line and f'"{name}"' in line for line in lines) for what, name in wanted)
    bake(3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"collider": {"geometry": {"shape": 9}}}, "shape is 9, but the file has 2 shapes"),
        ({"collider": {"geometry": {}}}, "must name a shape"),
        ({"collider": {"geometry": {"mesh": 0}}}, "mesh 0 can't be read"),
        ({"collider": []}, "collider must be an object"),
        ({"motion": {"mass": -1}}, "mass must be"),
        ({"motion": {"linearVelocity": [1, 2]}}, "linearVelocity must be"),
        ({"motion": {"linearVelocity": [1e5, 0, 0]}}, "linear_velocity must be"),
        ({"joint": {"connectedNode": 77, "joint": 0}}, "connectedNode is 77"),
    ],
)
def test_a_damaged_file_is_explained_and_leaves_no_data(tmp_path, content, message):
    file = File()
    file.floor(), file.crate("Good"), file.mesh()
    file.data["accessors"][0]["count"] = 999
    file.extend(file.node("Bad"), KHR, **content)
    with pytest.raises(RuntimeError, match=f'"Bad".*{message}'):
        file.load(tmp_path)
    assert sorted(bpy.data.objects.keys()) == ["Bad", "Floor", "Good"] and not bpy.data.meshes
    assert {obj.hitchpoint.kind for obj in bpy.data.objects} == {"NONE"}


@pytest.mark.parametrize("name", ["dynamic_box", "triggers", "simple_car"])
def test_omis_samples_bake(name):
    load(asset(f"omi/{name}.gltf"))
    assert any(body["motion"] == "dynamic" for body in exported()["bodies"])
    bake(5)


def test_a_body_that_is_a_bone_takes_the_bone_along(tmp_path):
    file = File()
    file.floor()
    bone = file.moving(file.node("Hips", (0, 2, 0), file.node("Rig"), rotation=turn(1, 30)), mass=1)
    file.solid(file.node("Belt", parent=bone, mesh=file.mesh()), "convex", mesh=0)
    file.append("skins", {"joints": [bone]})
    assert file.load(tmp_path) == ""
    start = world(bpy.data.objects["Belt"], 1)
    assert start[:3, 3] == near((0, 0, 2), 1e-4)
    end = world(bake(25)["Belt"], 25)
    assert (end[2, 3], end[:3, :3]) == (near(0.5, 0.01), near(start[:3, :3], 0.1))


def test_an_animated_collider_of_a_level_moves(tmp_path):
    file = File("OMI")
    level = file.solid(file.moving(file.node("Level", (9, 0, 0)), type="static"))
    file.animate(file.solid(file.node("Lift", (-9, 0, 0), level)), [(-9, 0, 0), (-9, 0.5, 0)])
    file.crate("Crate", (0, 1, 0))
    assert file.load(tmp_path) == ""
    assert where(bake(37)["Crate"], 37) == near((0, 0, 1.5), 0.02)
