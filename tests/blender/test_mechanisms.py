"""Sliders, motors and springs in Blender, and Make Joint."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Vector
from scenes import *


def joined(kind, mover, holder, **options):
    select(mover, holder)
    assert ops.make_joint(type=kind, **options) == {"FINISHED"}
    return bpy.context.object


def heading(obj, frame):
    matrix = world(obj, frame)
    return math.degrees(math.atan2(matrix[1, 0], matrix[0, 0]))


def turntable(**settings):
    disc = cube("Disc", (2, 2, 0.1), location=(1, 0, 0.55))
    return disc, configure(joined("TURNTABLE", disc, cube("Base", (3, 3, 1))), **settings)


@pytest.mark.parametrize("turn", [0, 90, 200])
def test_a_drawer_slides_out_of_its_cabinets_front_to_its_stop(turn):
    room = add("Room", rotation_euler=(0, 0, math.radians(turn)), scale=(2, 2, 2))
    cabinet = cube("Cabinet", (0.5, 0.3, 0.5), parent=room)
    drawer = cube("Drawer", (0.46, 0.28, 0.1), location=(0, -0.015, 0.1), parent=cabinet)
    joined("DRAWER", drawer, cabinet)
    out = np.array([math.sin(math.radians(turn)), -math.cos(math.radians(turn)), 0])
    start = where(drawer)
    ops.add_cue(action="PUSH", frame=5, subject="Drawer", impulse=1.5 * out)
    ops.add_cue(action="PUSH", frame=25, subject="Drawer", impulse=1.5 * out)
    ops.bake()
    assert where(drawer, 20) - start == near(out * 1.5**2 / 2 / 5, 0.004)
    assert where(drawer, 60) - start == near(out * 0.75 * 0.56, 0.02) and not messages()


@pytest.mark.parametrize("side", [1, -1])
def test_a_self_closing_door_hangs_by_its_origin_and_shuts(scene, side):
    scene.frame_end = 80
    floor()
    door = cube("Door", (0.9, 0.04, 2), (-0.45 * side, 0, 1), location=(0.45 * side, 0, 0))
    male = joined("SELF_CLOSING_DOOR", door, cube("Wall", (4, 0.2, 3), (0, 0, 1.5)))
    assert where(male)[:2] == near((0.45 * side, 0), 1e-4)
    ops.add_cue(action="PUSH", frame=5, subject="Door", impulse=(0, -3, 0))
    ops.bake()
    assert heading(door, 14) * side > 30 and heading(door, 80) == near(0, 0.1)


def test_a_lift_rises_a_lever_stays_and_a_turntable_turns(scene):
    lift = cube("Lift", (1, 1, 0.1), location=(9, 0, 0))
    joined("LIFT", lift, cube("Shaft", (1.2, 1.2, 4), location=(9, 0, 2)))
    lever = cube(
        "Lever", (0.04, 0.05, 0.5), (0, 0, 0.25), location=(5, 0, 0.2), rotation_euler=(0, 0.5, 0)
    )
    pivot = joined("LEVER", lever, cube("Box", (0.4,) * 3, location=(5, 0, 0)))
    disc, _ = turntable()
    scene.frame_end = 250
    ops.bake()
    assert where(lift, 49)[2] == near(1, 0.002) and where(lift, 250)[2] == near(3, 0.002)
    assert world(lever, 250) == near(world(lever, 1), 1e-3) and where(pivot) == near(
        (5, 0, 0.2), 1e-3
    )
    assert heading(disc, 49) == near(60, 0.1) and not messages()


def test_a_joint_goes_at_the_cursor_and_is_made_once(scene):
    scene.cursor.location = 0.2, 0.3, 0.5
    big, small = cube("Big"), cube("Small", (0.2,) * 3, location=(0, 0, 0.6))
    male = joined("POINT", big, small, at_cursor=True)
    assert male.parent == small and where(male) == near((0.2, 0.3, 0.5))
    assert (big.hitchpoint.body.motion, small.hitchpoint.body.motion) == ("STATIC", "DYNAMIC")
    select(big, small)
    before = snapshot()
    with pytest.raises(RuntimeError, match="joined already"):
        ops.make_joint()
    assert snapshot() == before
    select(big)
    assert not ops.make_joint.poll()


@pytest.mark.parametrize("by", ["keys", "driver", "strip"])
def test_a_keyed_target_is_followed_and_a_changed_key_is_noticed(scene, by):
    disc, male = turntable(motor="POSITION")
    scene.frame_end = 60
    socket = male.hitchpoint.socket
    if by == "driver":
        socket.driver_add("motor_target").driver.expression = "min(frame - 1, 48) * 3"
    else:
        animate(socket, "motor_target", {1: 0, 49: 144})
    if by == "strip":
        data = male.animation_data
        data.nla_tracks.new().strips.new("Turn", 1, data.action)
        data.action = None
    ops.bake()
    assert [heading(disc, frame) for frame in (25, 60)] == near([72, 144], 0.2)
    scene.frame_set(30)
    assert not scene.hitchpoint.is_out_of_date and not messages()
    if by == "keys":
        animate(socket, "motor_target", {49: 100})
        assert scene.hitchpoint.is_out_of_date


def test_a_cue_changes_only_what_it_is_given(scene):
    scene.frame_end = 100
    disc, male = turntable()
    ops.add_cue(action="SET_MOTOR", frame=25, subject=f"{male.name} Mate", motor_target=-60)
    ops.add_cue(action="SET_MOTOR", frame=49, subject=male.name, motor="POSITION", motor_target=170)
    ops.bake()
    assert [heading(disc, frame) for frame in (25, 49, 100)] == near([30, -30, 170], 0.2)


def test_a_mirrored_hinge_turns_the_other_way_and_a_slider_does_not():
    _, male = turntable(spring_rest=20, slider_limits=(0.1, 0.4))
    animate(male.hitchpoint.socket, "motor_target", {1: 30, 9: 50})
    ops.mirror_points(axis="X")
    copy = bpy.context.object
    bpy.context.scene.frame_set(9)
    assert (copy.hitchpoint.socket.motor_target, copy.hitchpoint.socket.spring_rest) == (-50, -20)
    assert male.hitchpoint.socket.motor_target == 50
    select(configure(male, connection_type="SLIDER"))
    ops.mirror_points(axis="X")
    socket = bpy.context.object.hitchpoint.socket
    assert (socket.motor_target, socket.spring_rest, *socket.slider_limits) == near(
        (50, 20, 0.1, 0.4)
    )


DRIVE = {"motor": "POSITION", "motor_max": 7, "spring_frequency": 2, "joint_friction": 3}


@pytest.mark.parametrize(
    ("space", "turn", "length"), [("GLTF", 1, 1), ("UNITY", -1, 1), ("UNREAL", -1, 100)]
)
@pytest.mark.parametrize("joint", ["HINGE", "SLIDER"])
def test_signs_and_units_are_the_engines_and_come_back(tmp_path, joint, space, turn, length):
    ranges = {"hinge_limits": (-0.5, 6), "slider_limits": (-0.25, 500)}
    _, male = turntable(
        connection_type=joint, motor_target=450, spring_rest=-0.5, **ranges, **DRIVE
    )
    before = exported()["sockets"]
    disc = by_name(exported(ops.export_attachments, target=space)["bodies"])["Disc"]
    factor, (sent,) = turn if joint == "HINGE" else length, disc["sockets"]
    assert (sent["motor_target"], sent["spring_rest"]) == (450 * factor, -0.5 * factor)
    assert sent["slider_limits"] == [-0.25 * length, 500 * length]
    assert sent["hinge_limits"] == near(sorted(np.degrees([-0.5, 6]) * turn), 1e-3)
    assert (sent["motor_max"], sent["spring_frequency"], sent["joint_friction"]) == (7, 2, 3)
    ops.export_attachments(filepath=str(tmp_path / "a.json"), target=space)
    configure(male, motor_target=1, spring_rest=1, slider_limits=(0, 1), motor="OFF")
    ops.import_attachments(filepath=str(tmp_path / "a.json"))
    assert_holds(exported()["sockets"], before)


def test_a_slider_comes_back_from_gltf(tmp_path):
    turntable(connection_type="SLIDER", motor_target=0.3, slider_limits=(0, 0.4), **DRIVE)
    before = exported()["sockets"]
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.glb"))
    bpy.data.batch_remove(list(bpy.data.objects))
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "a.glb"))
    assert_holds(exported()["sockets"], before)


def test_gamemaker_is_told_what_its_library_lacks(tmp_path, capfd):
    turntable(connection_type="SLIDER", slider_limits=(0, 0.4))
    ops.export_attachments(filepath=str(tmp_path / "a.gml"), target="GAMEMAKER")
    script = (tmp_path / "a.gml").read_text("utf-8")
    assert "// Not in the library: slider_limits = [0, 0.4]" in script
    assert '// Not in the library: motor = "velocity"' in script and 'type: "fixed"' in script
    assert "has no sliders, motors" in capfd.readouterr().out


@pytest.mark.parametrize(("joint", "value"), [("HINGE", 90), ("SLIDER", 0.3)])
def test_a_motors_target_and_a_springs_rest_have_handles_in_their_own_units(scene, joint, value):
    _, male = turntable(connection_type=joint, **DRIVE)
    handles, socket = installed("addon.overlay.handles"), male.hitchpoint.socket
    for name in ("motor_target", "spring_rest"):
        handle = next(each for each in handles.handles_of(male, scene) if each.key == name)
        ray = ((-1, 0, 5), (0, 0, -1)) if joint == "HINGE" else ((5, 0, 0.3), (-1, 0, 0))
        handle.write(socket, handle.value_at(tuple(map(Vector, ray))))
        assert getattr(socket, name) == near(value, 1e-4)
    limits = "hinge_limits" if joint == "HINGE" else "slider_limits"
    assert f"{limits}[1]" in [each.key for each in handles.handles_of(male, scene)]


def test_a_slider_that_is_closed_to_nothing_in_its_panel_is_locked():
    _, male = turntable(connection_type="SLIDER")
    assert by_name(exported()["sockets"])[male.name]["slider_limits"] is None
    male.hitchpoint.socket.slider_limits_shown = 0, 0
    assert by_name(exported()["sockets"])[male.name]["slider_limits"] == [0, 0]


def axis_of(socket):
    return np.abs(world(socket)[:3, 2])


def test_what_the_artist_made_static_stays_and_a_seesaw_turns_across():
    pivot = body(cube("Pivot", (0.2, 0.3, 0.5), location=(0, 0, 0.25)), "STATIC")
    plank = cube("Plank", (4, 0.3, 0.05), location=(0, 0, 0.525))
    male = joined("HINGE", plank, pivot)
    assert male.parent == plank and axis_of(male) == near((0, 1, 0))
    assert where(male) == near((0, 0, 0.5)) and pivot.hitchpoint.body.motion == "STATIC"


def test_a_wheel_turns_about_its_axle_and_a_wide_turntable_on_its_post():
    wheel = cube("Wheel", (0.15, 0.5, 0.5), (0.05, 0, 0), location=(0.6, 1, 0))
    assert axis_of(joined("HINGE", wheel, cube("Chassis", (1.2, 3, 0.4)))) == near((1, 0, 0))
    top, post = (
        cube("Top", (4, 4, 0.1), location=(9, 0, 1)),
        cube("Post", (0.2, 0.2, 1), location=(9, 0, 0.5)),
    )
    assert joined("TURNTABLE", top, post).parent == top
    big, small = cube("Big", location=(20, 0, 0)), cube("Small", (0.2,) * 3, location=(20, 0, 0.6))
    assert joined("POINT", big, small, swap=True).parent == big


@pytest.mark.parametrize("way", [1, -1])
def test_the_overlay_shows_where_a_sliders_motor_goes_and_its_spring_rests(way):
    glyphs = installed("addon.overlay.joint_glyphs")
    male = joined("LIFT", cube("Lift", (1, 1, 0.1)), cube("Shaft", (2, 2, 4)))
    configure(male, slider_limits=(-3, 3), motor="POSITION", motor_target=2 * way)
    assert len(drawn_in(glyphs.SPRING)) == 0
    configure(male, spring_frequency=1, spring_rest=-1.5 * way)
    motor, spring = (way * (drawn_in(c) - where(male))[:, 2] for c in (glyphs.MOTOR, glyphs.SPRING))
    assert (motor.min(), motor.max()) == near((0, 2), 0.01)
    assert spring.mean() == near(-1.5, 0.01)
