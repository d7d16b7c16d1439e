"""Points on surfaces and bones, copies of points, and presets."""

import json
import math

import bpy
import pytest
from builders import near
from mathutils import Vector
from scenes import *

STRETCHED = {"location": (1, 2, 3), "rotation_euler": (0, 0, 0.7), "scale": (-2, 1, 3)}


def axis(obj, index):
    column = world(obj)[:3, index]
    return column / np.linalg.norm(column)


def placed(**options):
    ops.place_point(**options)
    return bpy.context.active_object


def points(kind):
    return by_name(exported(ops.export_attachments)["bodies"][0][kind])


@pytest.mark.parametrize(
    ("options", "forward"),
    [
        ({"kind": "SOCKET"}, (2, 1)),
        ({"kind": "SOCKET", "polarity": "FEMALE"}, (2, -1)),
        ({"kind": "SOCKET", "polarity": "NEUTRAL"}, (2, 1)),
        ({"kind": "GRAB"}, (0, -1)),
    ],
)
def test_a_point_is_aligned_to_the_surface_and_its_model_becomes_a_body(options, forward):
    wall, normal = cube("Wall", **STRETCHED), np.array([0.6, 0, 0.8])
    new = placed(object="Wall", location=(4, 5, 6), normal=normal * 3, **options)
    assert (new.parent, wall.hitchpoint.body.motion) == (
        wall,
        "DYNAMIC" if options["kind"] == "GRAB" else "STATIC",
    )
    assert where(new) == near((4, 5, 6), 1e-5) and axis(new, forward[0]) == near(
        normal * forward[1], 1e-5
    )


def test_a_male_and_a_female_on_faces_that_meet_are_mated():
    body(cube("Left"), "STATIC"), body(cube("Right", location=(1, 0, 0)))
    placed(object="Left", kind="SOCKET", location=(0.5, 0, 0), normal=(1, 0, 0))
    placed(
        object="Right", kind="SOCKET", polarity="FEMALE", location=(0.5, 0, 0), normal=(-1, 0, 0)
    )
    ops.bake()
    assert [event.type for event in bpy.context.scene.hitchpoint.events] == ["connect"]


def test_a_seat_faces_away_from_its_backrest_and_goes_on_the_part_that_moves():
    car = animate(add("Car"), "location", {1: (0, 0, 0), 9: (0, 0, 0)})
    cube("Cushion", (0.6, 0.6, 0.4), parent=car)
    cube("Back", (0.1, 0.6, 1), (0.3, 0, 0.5), parent=car)
    cube("Armrest", (0.6, 0.1, 0.4), (0, 0.2, 0.2), parent=car)
    seat = placed(object="Cushion", location=(0, 0, 0.2))
    assert axis(seat, 1) == near((1, 0, 0), 1e-5) and seat.parent == car
    assert car.hitchpoint.body.motion == "KINEMATIC"


def test_a_ray_finds_the_instancer():
    kit = bpy.data.collections.new("Kit")
    kit.objects.link(part := cube("Part"))
    bpy.context.scene.collection.objects.unlink(part)
    copy = add("Copy", location=(5, 0, 0), instance_type="COLLECTION", instance_collection=kit)
    cube("Cage", location=(5, 0, 3), display_type="WIRE")
    ray = Vector((5.2, 0.1, 9)), Vector((0, 0, -1))
    spot = installed("addon.editing.surfaces").hit_along(bpy.context, *ray)
    assert (spot.obj, spot.location[:], spot.normal[:]) == (
        copy,
        near((5.2, 0.1, 0.5), 1e-5),
        near((0, 0, 1)),
    )


@pytest.mark.parametrize(("mode", "count", "reach"), [("FACE", 6, 1), ("VERT", 8, math.sqrt(3))])
def test_a_point_for_each_face_or_vertex(mode, count, reach):
    bpy.ops.mesh.primitive_cube_add(location=(3, 0, 0), enter_editmode=True)
    bpy.ops.mesh.select_mode(type=mode)
    ops.points_from_selection(kind="SOCKET")
    assert bpy.context.mode == "OBJECT" and len(bpy.context.selected_objects) == count
    for socket in bpy.context.selected_objects:
        assert where(socket) - (3, 0, 0) == near(axis(socket, 2) * reach, 1e-5)


def test_a_seat_on_a_bone_carries_its_rider_and_exports_on_that_bone(tmp_path):
    bpy.ops.object.armature_add(location=(0, 0, 1))
    rig = bpy.context.object
    animate(rig.pose.bones[0], "location", {1: (0, 0, 0), 49: (4, 0, 0)})
    bpy.context.scene.frame_set(1)
    bpy.ops.object.mode_set(mode="POSE")
    bpy.ops.pose.select_all(action="SELECT")
    ops.points_from_selection(kind="SEAT")
    assert world(bpy.context.object)[:3] == near(np.c_[np.eye(3), (0, 0, 1)], 1e-5)
    rider = character()
    ops.sit_now()
    ops.bake()
    assert messages() == "" and where(rider, 49)[0] == near(4, 1e-4)
    ops.export_attachments(filepath=str(tmp_path / "bones.txt"), target="UNREAL_BONES")
    assert 'BoneName="Bone"' in (tmp_path / "bones.txt").read_text()


@pytest.mark.parametrize("index", range(3))
@pytest.mark.parametrize("kind", ["SEAT", "SOCKET", "GRAB"])
def test_mirroring_reflects_the_place_and_the_forward_and_up_axes(kind, index):
    car = body(cube("Car", **STRETCHED))
    point(
        "Thing.L",
        add("Between", None, (0.1, 0, 0), car),
        (0.3, 0.2, 0.1),
        kind,
        rotation_euler=(0.2, 0.5, 1),
    )
    ops.mirror_points(axis="XYZ"[index])
    assert bpy.context.selected_objects[0].name == "Thing.R"
    found, rotate = (
        points(kind.lower().replace("grab", "grab_point") + "s"),
        installed("core.math.transform").rotate,
    )
    left, right, flip = found["Thing.L"], found["Thing.R"], 1 - 2 * np.eye(3)[index]
    assert right["position"] == near(left["position"] * flip, 1e-5)
    for kept in np.eye(3)[[0, 2] if kind == "GRAB" else [1, 2]]:
        assert rotate(right["rotation"], kept) == near(rotate(left["rotation"], kept) * flip, 1e-5)


def test_mirroring_takes_pins_exits_and_limits_along():
    car = body(cube("Car", **STRETCHED))
    seat = point("Seat.L", car, (0.3, 0, 0), rotation_euler=(0, 0, 0.4))
    ops.add_pins()
    seat.hitchpoint.seat.filters[0].place.location.x += 0.1
    configure(
        seat,
        restore_mode="EXIT_POINT",
        restore_reference=add("Exit.L", None, (1, 0, 0), car),
        foot=(0.1, -0.3, -0.4),
    )
    hinge = configure(point("Hinge_L", car, (0.5, 0, 0), "SOCKET"), hinge_limits=(0, math.pi / 2))
    select(seat, hinge)
    ops.mirror_points(axis="X")
    left, right = (points("seats")[name] for name in ("Seat.L", "Seat.R"))
    flip = np.array([-1, 1, 1])
    assert right["foot"] == near(left["foot"] * flip)
    assert right["restore_reference"]["position"] == near(
        left["restore_reference"]["position"] * flip, 1e-5
    )
    pins = [
        {e["node"]: e["filters"][0]["place"]["position"] for e in s["filters"]}
        for s in (left, right)
    ]
    assert pins[1]["right_hand"] == near(pins[0]["left_hand"] * flip, 1e-5)
    assert points("sockets")["Hinge_R"]["hinge_limits"] == near((-90, 0), 1e-3)
    assert bpy.data.objects["Seat.R Right Hand"].parent.name == "Seat.R"


def test_a_row_is_spaced_along_the_body_and_each_copy_has_its_own_pins():
    seat = point("Seat", body(cube("Bench", **STRETCHED)))
    ops.add_pins()
    ops.array_points(count=3, offset=(0, 0.5, 0))
    copies = sorted(bpy.context.selected_objects, key=lambda obj: obj.name)
    step = 0.5 * np.array([-math.sin(0.7), math.cos(0.7), 0])
    for number, copy in enumerate(copies, 1):
        pin, first = (each.hitchpoint.seat.filters[0].place for each in (copy, seat))
        assert where(copy) - where(seat) == near(number * step, 1e-5)
        assert where(pin) - where(first) == near(number * step, 1e-5)
    assert len(copies) == 3


def test_flip():
    socket = point(
        "Plug", body(cube("Part", **STRETCHED)), (0.5, 0, 0), "SOCKET", rotation_euler=(0, 1, 0)
    )
    before = where(socket), axis(socket, 1), axis(socket, 2)
    ops.flip_socket()
    assert (where(socket), axis(socket, 1), -axis(socket, 2)) == tuple(
        near(each, 1e-5) for each in before
    )
    ops.flip_socket(direction=False, polarity=True)
    assert socket.hitchpoint.socket.polarity == "FEMALE" and axis(socket, 2) == near(
        -before[2], 1e-5
    )


def test_copy_settings_gives_each_seat_pins_of_its_own():
    furnished()
    driver = bpy.data.objects["Driver"]
    other = point(
        "Other", bpy.data.objects["Car"], (0.2, 0.1, -0.5), rotation_euler=driver.rotation_euler
    )
    select(other, driver)
    ops.copy_settings()
    seats = by_name(exported()["seats"])
    same = [key for key, value in seats["Driver"].items() if not isinstance(value, dict)]
    assert {key for key in same if seats["Other"][key] != seats["Driver"][key]} <= {
        "name",
        "export_name",
        "position",
        "rotation",
        "filters",
    }
    for ours, theirs in zip(
        other.hitchpoint.seat.filters, driver.hitchpoint.seat.filters, strict=True
    ):
        assert where(ours.place) - where(other) == near(where(theirs.place) - where(driver), 1e-4)
    van = bpy.data.objects["Van"]
    select(van, bpy.data.objects["Car"])
    ops.copy_settings()
    assert (van.hitchpoint.body.mass, van.hitchpoint.body.use_center_of_mass) == (900, True)


@pytest.mark.parametrize("name", ["Chair", "Driver", "Saddle", "Standing", "Lying"])
def test_a_mannequin_fits_each_seat_preset(name):
    seat = point("Seat", body(cube("Base"), "STATIC"), (0, 0, 2))
    ops.apply_preset(name="Driver")
    ops.apply_preset(name=name)
    assert len(seat.children) == len(seat.hitchpoint.seat.filters)
    ops.add_mannequin()
    rig = bpy.context.object
    ops.sit_now()
    ops.bake()
    head = where(rig, 5, rig.pose.bones["head"].head) - where(seat)
    assert messages() == "" and head[2] == near(
        {"Standing": 1.57, "Lying": 0.08}.get(name, 0.68), 0.05
    )


def test_a_socket_preset_keeps_the_polarity_and_a_type_that_was_typed():
    part = body(cube("Part"))
    plain = configure(point("A", part, kind="SOCKET"), polarity="FEMALE")
    named = configure(point("B", part, kind="SOCKET"), type="trailer")
    select(plain, named)
    ops.apply_preset(name="TOW_BALL")
    found = [(s["type"], s["polarity"], s["connection_type"]) for s in points("sockets").values()]
    assert found == [("tow ball", "female", "swing_twist"), ("trailer", "male", "swing_twist")]


def test_own_presets_are_kept_whatever_their_name_and_a_broken_one_is_reported():
    name, presets = '../"Pilot\'s" é: {x}', installed("addon.editing.presets")
    car = body(cube("Car"))
    configure(point("First", car), ease=0.7)
    ops.add_pins()
    ops.save_preset(name=name)
    [path] = presets.own_presets()[0]
    assert (
        path.parent.name == "presets"
        and json.loads(path.read_text(encoding="utf-8"))["name"] == name
    )
    second = placed(object="Car", location=(0, 3, 0), preset=name)
    assert second.hitchpoint.seat.ease == near(0.7) and len(second.children) == 4
    path.with_name("broken.json").write_text("{")
    with pytest.raises(RuntimeError, match=r"broken\.json isn't valid JSON"):
        ops.apply_preset(name="zzzzzz")
    path.with_name("broken.json").unlink()
    ops.remove_preset(name=name)
    assert presets.own_presets() == ({}, [])


def test_a_type_is_offered_from_those_in_the_file():
    part = body(cube("Part"))
    for name in ("pipe", "door", "pipe"):
        socket = configure(point("S", part, kind="SOCKET"), type=name).hitchpoint.socket
    search = type(socket).__annotations__["type"].keywords["search"]
    assert search(socket, bpy.context, "") == ["door", "pipe"]


def test_refusals_change_nothing():
    character()
    point("Loose", None, kind="SOCKET")
    before = snapshot()
    for call, words in (
        (lambda: ops.mirror_points(), "isn't under a body"),
        (lambda: ops.place_point(object="Rider"), "is a character"),
        (lambda: ops.place_point(object="Nope"), 'no object "Nope"'),
        (lambda: ops.apply_preset(name="Magnit"), "did you mean"),
        (lambda: ops.save_preset(name="plug"), "built-in"),
    ):
        with pytest.raises(RuntimeError, match=words):
            call()
    assert snapshot() == before
