"""Joints from other people's glTF files. Places are checked in Blender's axes: (x, -z, y) of the file's."""

import math

import bpy
import numpy as np
import pytest
from builders import near
from gltf_files import write
from physics_files import LOCK, PINNED, File, about, along, bake, load, pieces, turn
from scenes import asset, body, configure, cube, installed, messages, point, where, world

both = pytest.mark.parametrize("dialect", ["KHR", "OMI"])


def sockets():
    return [obj for obj in bpy.data.objects if obj.hitchpoint.kind == "SOCKET"]


def path(name, frames, local=(0, 0, 0)):
    return np.array([where(bpy.data.objects[name], frame, local) for frame in frames])


def door(file, limits, drives=(), open_by=0, motion=None, parent=None):
    """A metre wide along +X, hinged to the world at the origin."""
    pivot = file.node("Leaf", parent=parent, rotation=turn(1, open_by))
    leaf = file.crate(
        "Door", (0.5, 0, 0), (1, 2, 0.05), {"mass": 12, **(motion or {})}, parent=pivot
    )
    file.join(
        file.node("Hinge", parent=parent), file.node("Pin", (-0.5, 0, 0), leaf), limits, drives
    )


def opening(frames):
    x, y, _ = path("Door", frames).T
    return np.degrees(np.unwrap(np.arctan2(y, x)))


def drive(kind="angular", axis=1, mode="force", **values):
    return {"type": kind, "axis": axis, "mode": mode, **values}


@both
@pytest.mark.parametrize(("speed", "stop"), [(3, 100), (-3, -10)])
def test_a_door_that_starts_ajar_stops_at_the_files_limits(tmp_path, dialect, speed, stop):
    file = File(dialect)
    limits = about(1, min=math.radians(-10), max=math.radians(100))
    door(file, limits, [drive(velocityTarget=speed, damping=1e4, maxForce=200)], open_by=40)
    assert file.load(tmp_path) == ""
    assert sorted(obj.name for obj in sockets()) == ["Hinge", "Pin"]
    bake(25)
    assert opening([1, 25]) == near([40, stop], 1) and messages() == ""


def test_a_mirrored_door_opens_the_mirrored_way(tmp_path):
    file = File()
    mirror = file.node("Mirror", scale=[-1, 1, 1])
    door(
        file,
        about(1, min=0, max=math.pi / 2),
        [drive(velocityTarget=3, damping=1e4)],
        parent=mirror,
    )
    file.load(tmp_path)
    bake(25)
    assert path("Door", [1, 25]) == near(np.array([(-0.5, 0, 0), (0, 0.5, 0)]), 0.01)


@pytest.mark.parametrize(("mode", "scale"), [("force", 4.0025), ("acceleration", 1)])
def test_a_spring_has_the_files_rest_and_period(tmp_path, mode, scale):
    file = File()
    spring = drive(mode=mode, positionTarget=math.radians(10), stiffness=scale * math.pi**2)
    door(file, about(1), [spring], open_by=40)
    assert file.load(tmp_path) == ""
    bake()
    assert opening([13, 25, 49]) == near([10, -20, 40], 2)


def test_a_weak_drive_to_no_speed_is_drag_and_no_brake(tmp_path):
    file = File()
    motion = {"angularVelocity": [0, 1, 0], "linearVelocity": [0, 0, -0.5]}
    door(file, about(1), [drive(mode="acceleration", velocityTarget=0, damping=1)], motion=motion)
    assert file.load(tmp_path) == ""
    bake()
    assert opening([49]) == near([math.degrees(1 - math.exp(-2))], 1)


def test_a_capped_stiff_spring_is_a_motor_and_a_capped_brake_is_friction(tmp_path):
    file = File("OMI")
    servo = drive(positionTarget=1, stiffness=1e6, damping=1e4, maxForce=300)
    door(file, about(1), [servo, drive(velocityTarget=0, damping=1e6, maxForce=2)], open_by=20)
    assert file.load(tmp_path) == ""
    male = bpy.data.objects["Pin"].hitchpoint.socket
    assert (male.motor, male.motor_max, male.joint_friction) == ("POSITION", 300, 2)
    bake(25)
    assert opening([25]) == near([math.degrees(1)], 0.5)


@both
@pytest.mark.parametrize("axis", [0, 1, 2])
def test_a_slider_counts_from_the_files_zero(tmp_path, dialect, axis):
    file = File(dialect)
    # Whichever axis it is, this stands it upright.
    upright = [turn(2, 90), turn(0, 0), turn(0, -90)][axis]
    rail = file.solid(file.node("Rail", (0, 5, 0), rotation=upright))
    car = file.crate("Car", (0, 6.5, 0), rotation=upright)
    file.join(rail, car, along(axis, min=-0.5, max=2))
    assert file.load(tmp_path) == ""
    bake(25)
    assert where(bpy.data.objects["Car"], 25) == near((0, 0, 4.5), 0.01)


def test_joined_bodies_collide_if_the_file_says_so(tmp_path):
    file = File()
    rail, car = file.solid(file.node("Rail")), file.crate("Car", (0, 1.5, 0))
    file.join(rail, car, along(1, min=-2, max=2), enableCollision=True)
    file.load(tmp_path)
    assert where(bake(25)["Car"], 25) == near((0, 0, 1), 0.01)


def test_a_cone_holds_about_the_axis_that_it_leaves_out(tmp_path):
    file = File()
    bob = file.crate("Bob", (1, 0, 0), (0.2, 0.2, 0.2))
    limits = [
        PINNED,
        {"angularAxes": [1, 2], "max": math.radians(30)},
        {"angularAxes": [0], **LOCK},
    ]
    file.join(file.node("Socket"), file.node("Ball", (-1, 0, 0), bob), limits)
    assert file.load(tmp_path) == ""
    assert where(bake(25)["Bob"], 25) == near((math.sqrt(0.75), 0, -0.5), 0.02)


def test_frames_that_are_apart_are_pulled_together_and_reported(tmp_path):
    file = File()
    crate = file.crate("Crate", (0.7, 0, 0), rotation=turn(1, 30))
    file.join(file.node("Hook"), crate, [PINNED, {"angularAxes": [0, 1, 2], **LOCK}])
    assert 'snap together on the first frame: "Hook"' in file.load(tmp_path)
    assert where(bake(13)["Crate"], 13, (1, 0, 0)) == near((1, 0, 0), 0.01)


@both
def test_a_joint_that_slides_and_turns_does_both_and_no_more(tmp_path, dialect):
    file = File(dialect)
    pole = file.solid(file.node("Pole"), size=[0.2, 4, 0.2])
    ring = file.crate("Ring", (0, 1, 0), motion={"angularVelocity": [0, 1, 0]})
    limits = [{"linearAxes": [0, 2], **LOCK}, {"linearAxes": [1], "min": -1}, about(1)[1]]
    file.join(pole, ring, limits)
    assert "carriages" in file.load(tmp_path)
    assert where(bake(25)["Ring"], 25, (1, 0, 0)) == near((math.cos(1), math.sin(1), -1), 0.04)


def test_two_pins_between_the_same_bodies_make_a_hinge(tmp_path):
    file = File()
    frame, flap = file.solid(file.node("Frame", (0, 3, 0))), file.crate("Flap", (1, 0, 0))
    for z in (-0.5, 0.5):
        file.join(file.node("A", (0, -3, z), frame), file.node("B", (-1, 0, z), flap), [PINNED])
    file.load(tmp_path)
    bake(19)
    for y in (-0.5, 0.5):
        assert path("Flap", [10, 19], (-1, y, 0)) == near(np.array([(0, y, 0)] * 2), 0.01)
    assert path("Flap", [15])[0, 2] < -0.8


def test_a_load_stays_on_an_animated_hook(tmp_path):
    file = File()
    hook = file.node("Hook", (0, 5, 0))
    file.animate(hook, [(0, 5, 0), (0, 7, 0), (0, 7, 0)])
    file.join(file.node("Eye", (0, 1, 0), file.crate("Load", (0, 4, 0))), hook, [PINNED])
    assert "animation has parted" in file.load(tmp_path)
    assert where(bake(37)["Load"], 37) == near((0, 0, 6), 0.02)


def test_a_second_import_in_the_same_place_keeps_its_own_joints(tmp_path):
    file = File()
    door(file, about(1))
    file.load(tmp_path), file.load(tmp_path)
    types = {obj.name: obj.hitchpoint.socket.type for obj in sockets()}
    assert types["Hinge"] == types["Pin"] != types["Hinge.001"] == types["Pin.001"]


def test_omis_older_joint(tmp_path):
    file = File("OMI")
    bob = file.crate("Bob", (1, 0, 0), (0.2, 0.2, 0.2))
    pinned = file.listed("OMI_physics_joint", "constraints", {"linearAxes": [0, 1, 2]})
    file.extend(file.node("Pin"), "OMI_physics_joint", constraints=[pinned], nodeB=bob)
    assert file.load(tmp_path) == ""
    bake(15)
    swing = path("Bob", range(1, 16))
    assert np.linalg.norm(swing, axis=1) == near(np.ones(15), 0.01) and swing[-1, 2] < -0.9


def test_what_a_joint_loses_is_named(tmp_path):
    file = File()
    tether = [{"linearAxes": [0, 1, 2], "min": 0, "max": 2, "stiffness": 5}]
    file.join(
        file.node("Rope"),
        file.crate("Load", (0, -1, 0)),
        tether,
        [drive(velocityTarget=1, damping=1)],
    )
    file.join(file.node("Idle"), file.node("Other"), [PINNED])
    lines = file.load(tmp_path).splitlines()
    wanted = [
        ("distance", "Rope"),
        ("soft", "Rope"),
        ("drives", "Rope"),
        ("no dynamic body", "Idle"),
    ]
    assert all(any(what in line and f'"{name}"' in line for line in lines) for what, name in wanted)
    assert where(bake(9)["Load"], 9) == near((0, 0, -1), 0.01)


def test_the_joint_nodes_of_our_own_file_are_dropped(tmp_path):
    file = File("OMI")
    ours = {"hitchpoint": {"version": 1, "kind": "joint"}}
    frame = file.solid(file.node("Frame"))
    ends = [
        file.node(f"{n} Joint", parent=p, extras=ours)
        for n, p in (("A", frame), ("B", file.crate("Door")))
    ]
    file.join(*ends, about(1))
    assert file.load(tmp_path) == ""
    assert not sockets() and not any("Joint" in obj.name for obj in bpy.data.objects)


def test_our_own_pair_comes_back_once(tmp_path):
    for name, motion, polarity in (("Frame", "STATIC", "FEMALE"), ("Door", "DYNAMIC", "MALE")):
        socket = point(f"{name} Socket", body(cube(name), motion), kind="SOCKET").hitchpoint.socket
        socket.polarity, socket.connection_type = polarity, "HINGE"
    write(tmp_path / "a.glb")
    bpy.ops.wm.read_homefile(use_empty=True)
    assert load(tmp_path / "a.glb") == ""
    names = {f"{name}{part}" for name in ("Frame", "Door") for part in ("", " Mesh", " Socket")}
    assert set(bpy.data.objects.keys()) == names


MECHANISMS = [
    {"connection_type": "HINGE", "hinge_limits": (-0.3, 0.6)},
    {"connection_type": "HINGE", "motor": "POSITION", "motor_target": -50},
    {"connection_type": "HINGE", "motor": "VELOCITY", "motor_target": 70, "motor_max": 40},
    {"connection_type": "HINGE", "spring_frequency": 1, "spring_damping": 0.2, "spring_rest": 30},
    {"connection_type": "SLIDER", "slider_limits": (-0.2, 0.4), "joint_friction": 1},
    {"connection_type": "SWING_TWIST", "swing_limit": 0.4, "twist_limits": (-0.1, 0.3)},
    {"connection_type": "POINT"},
    {"connection_type": "FIXED"},
]


@pytest.mark.parametrize("extras", [True, False])
def test_mechanisms_move_alike_after_an_export_and_an_import(tmp_path, scene, extras):
    for i, settings in enumerate(MECHANISMS):
        post = body(cube(f"Post{i}", (0.1, 0.1, 0.1), location=(5 * i, 0, 0)), "STATIC")
        arm = body(cube(f"Arm{i}", (1, 0.2, 0.2), (0.6, 0, 0), location=(5 * i, 0, 0)))
        for on, polarity in ((post, "FEMALE"), (arm, "MALE")):
            socket = point("Socket", on, kind="SOCKET", rotation_euler=(1, 0.3, 0))
            configure(socket, polarity=polarity, collision=False, **settings)
    scene.hitchpoint.gltf.extras = extras
    write(tmp_path / "a.glb")
    objects = bake(19)
    before = [world(objects[f"Arm{i}"], 19) for i in range(len(MECHANISMS))]
    bpy.ops.wm.read_homefile(use_empty=True)
    assert load(tmp_path / "a.glb") == ""
    objects = bake(19)
    assert len(sockets()) == 2 * len(MECHANISMS)
    for i, wanted in enumerate(before):
        assert world(objects[f"Arm{i}"], 19) == near(wanted, 0.02), MECHANISMS[i]


def test_a_file_in_metres_from_a_scene_in_centimetres_comes_back(tmp_path, scene):
    scene.unit_settings.scale_length = 0.01
    file = File()
    door(file, about(1, min=0, max=1), [drive(velocityTarget=3, damping=1e4)])
    file.load(tmp_path)
    data, _ = installed("addon.exchange.gltf.saving").make_glb(scene, bpy.context.view_layer)
    (tmp_path / "a.glb").write_bytes(data)
    bpy.ops.wm.read_homefile(use_empty=True)
    assert load(tmp_path / "a.glb") == ""
    assert pieces("Door") == [("box", near(np.array([(0, -0.025, -1), (1, 0.025, 1)]), 1e-4))]
    bake(13)
    assert opening([13]) == near([math.degrees(1)], 1)


@pytest.mark.parametrize("name", ["hanging_rope", "simple_joint", "weld_joint"])
def test_omis_joint_samples_hold(name):
    load(asset(f"omi/{name}.gltf"))
    pairs = {}
    for obj in sockets():
        pairs.setdefault(obj.hitchpoint.socket.type, []).append(obj)
    starts = [where(obj, 1) for obj in sockets()]
    bake(25)
    assert np.abs(np.subtract([where(obj, 25) for obj in sockets()], starts)).max() > 0.05
    for first, second in pairs.values():
        assert where(first, 25) == near(where(second, 25), 0.005)


def test_omis_slider_sample_slides_to_its_end():
    load(asset("omi/slider_ball.gltf"))
    assert where(bake(61)["Ball"], 61) == near((1, 0, 0), 0.02)
