"""The ride analysis, its camera and curves, and takes, in Blender."""

import csv
import math
import subprocess
import sys

import bpy
import pytest
from builders import G, near
from scenes import *

CROWN = 1.8 * 0.52


def report(tmp_path):
    ops.export_ride_report(filepath=str(tmp_path / "ride.csv"))
    rows = list(csv.DictReader((tmp_path / "ride.csv").open(encoding="utf-8-sig")))
    return {
        key: np.array([float(row[key]) for row in rows])
        for key in ("frame", "speed", "g_forward", "g_side", "g_up")
    }


def notes(kind):
    return [note.text for note in bpy.context.scene.hitchpoint.ride.notes if note.kind == kind]


def seated(car, at=(0, 0, 0)):
    point("Seat", body(car, "KINEMATIC", "NONE"), at)
    character()
    ops.add_cue(action="SIT", frame=1, subject="Rider", target="Seat")


def fast_ride(unit=1):
    bpy.context.scene.unit_settings.scale_length = unit
    car = animate(add("Car"), "location", {1: (0, 0, 0), 49: (0, -60 / unit, 0)})
    point("Seat", body(car, "KINEMATIC", "NONE"))
    character(size=np.divide((0.6, 0.6, 1.8), unit))
    ops.add_cue(action="SIT", frame=1, subject="Rider", target="Seat")
    bpy.context.scene.hitchpoint.ride.reach = 0
    return car


@pytest.mark.parametrize("fps", [24, 25, 30])
def test_a_carousel_reads_omega_squared_r_to_its_very_end(scene, tmp_path, fps):
    scene.render.fps = fps
    seated(
        animate(add("Table"), "rotation_euler", {1: (0, 0, 0), 49: (0, 0, 3 * 48 / fps)}), (2, 0, 0)
    )
    ops.bake()
    rows = report(tmp_path)
    assert -rows["g_side"] * G == pytest.approx(18, rel=0.01) and rows["g_up"] == near(1, 1e-3)
    assert (rows["frame"][0], rows["frame"][-1]) == near((1, 49), 0.5)


@pytest.mark.parametrize("how", ["constraint", "parent"])
@pytest.mark.parametrize("kind", ["bezier", "nurbs"])
def test_follow_path_round_a_default_circle_is_within_five_percent(scene, tmp_path, how, kind):
    getattr(bpy.ops.curve, f"primitive_{kind}_circle_add")(radius=8)
    circle, car, scene.frame_end = bpy.context.object, add("Car"), 101
    animate(circle.data, "eval_time", {1: 0, 101: 100})
    circle.data.use_path_follow = True
    if how == "parent":
        car.parent = circle
    else:
        follow = car.constraints.new("FOLLOW_PATH")
        follow.target, follow.use_curve_follow = circle, True
    seated(car)
    ops.bake()
    before = snapshot()
    rows = report(tmp_path)
    radius = np.hypot(*where(car)[:2])
    assert np.hypot(rows["g_side"], rows["g_forward"]) * G == pytest.approx(
        (math.tau * 0.24) ** 2 * radius, rel=0.05
    )
    assert snapshot() == before and circle.data.splines[0].resolution_u == 12
    assert not scene.hitchpoint.is_out_of_date


@pytest.mark.parametrize("unit", [1, 0.01])
def test_scenery_counts_without_being_a_body(scene, unit):
    fast_ride(unit)
    size = np.divide((4, 0.02, 0.02), unit)
    beam = cube(
        "Beam", size, location=np.divide((0, -30.2, CROWN + 0.06), unit), hide_viewport=True
    )
    cube("Cutter", size * 9, location=beam.location, hide_render=True)
    ops.bake()
    ops.analyze_ride()
    assert (notes("strike"), notes("clear")) == (
        [],
        ["Rider's head is closest to Beam: 5 cm clear"],
    )
    beam.location.z -= 0.12 / unit
    ops.analyze_ride()
    assert notes("strike") == ["Rider's head strikes Beam, 7 cm deep"]
    scene.hitchpoint.ride.active_note_index = 0
    assert scene.frame_current == 26  # The first that isn't before the strike.
    scene.hitchpoint.ride.ignore = bpy.data.collections.new("Fog")
    scene.hitchpoint.ride.ignore.objects.link(beam)
    ops.analyze_ride()
    assert notes("strike") == []


def test_instanced_animated_and_falling_scenery_counts_but_not_the_vehicle(scene):
    car = fast_ride()
    cube("Roof", location=(0, 0, CROWN + 0.4), parent=car)
    kit = bpy.data.collections.new("Kit")
    kit.objects.link(part := cube("Lamp", (0.2, 0.2, 0.2)))
    scene.collection.objects.unlink(part)
    add("Post", location=(0, -10, CROWN), instance_type="COLLECTION", instance_collection=kit)
    dots = cube(
        "Dots", (9, 0.001, 9), (4.5, 0, 4.5), location=(0, -20, CROWN), instance_type="VERTS"
    )
    cube("Bulb", (0.1, 0.1, 0.1), parent=dots)
    animate(cube("Gate", (1, 0.1, 1)), "location", {1: (-9, -30, 1), 49: (9, -30, 1)})
    body(cube("Rock", location=(0, -45, 1 + G * 1.5**2 / 2)))
    ops.bake()
    ops.analyze_ride()
    struck = {note.object for note in scene.hitchpoint.ride.notes if note.kind == "strike"}
    assert struck == {"Post/Lamp", "Dots", "Gate", "Rock"}
    assert any("hit their heads on Roof" in text for text in notes("fit"))


def test_the_path_is_the_riders_and_is_coloured_by_g(scene):
    turntable_ride()
    ops.bake()
    ops.analyze_ride()
    drawing, ride = installed("addon.overlay.draw_list"), installed("addon.overlay.ride")
    ride.draw_path(draw_list := drawing.DrawList(), scene, 1)
    vertices, colours = draw_list.arrays()[drawing.PATH]
    middle, felt = len(vertices) // 2, math.hypot(18 / G, 1)
    assert np.hypot(*vertices[middle, :2]) == near(2, 0.05)
    resting, expected = ride.tints(np.array([1, felt]))
    assert colours[middle] == near(expected, 0.01) and np.abs(expected - resting).max() > 0.5


def test_curves_and_the_readout_have_the_figures_and_clear_takes_them_away(scene):
    turntable_ride()
    before = snapshot()
    ops.bake()
    ops.set_ride_limits(preset="GENTLE")
    ops.analyze_ride()
    ops.show_ride_curves(), ops.show_ride_curves()
    assert notes("limit") == [
        "Rider is pressed sideways at 1.8 g, beyond the guide of 0.5 g for 0.8 s"
    ]
    scene.frame_set(15)
    assert (bpy.context.object.name, bpy.context.object["g_side"]) == (
        "Rider Forces",
        near(-18 / G, 0.01),
    )
    shown = [label.text for label in installed("addon.overlay.ride").readout(scene).labels]
    assert {"6.0 m/s, 22 km/h", "-1.83 g !", "+1.00 g"} <= set(shown)
    ops.clear_bake()
    scene.frame_set(1)
    select(bpy.data.objects["Rider"])
    assert snapshot() == before and not scene.hitchpoint.ride.riders


@pytest.mark.parametrize("rigged", [False, True])
def test_the_camera_is_at_the_eyes_and_can_keep_the_horizon_level(scene, rigged):
    car = animate(add("Car"), "rotation_euler", {1: (0, 0, 0), 49: (0.3, 0.8, 1)})
    point("Seat", body(car, "KINEMATIC", "NONE"))
    ops.add_mannequin() if rigged else character()
    configure(bpy.context.object, sway=0)
    ops.sit_now()
    ops.bake()
    ops.add_ride_camera(level_horizon=False)
    camera, seat = scene.camera, world(car, 49)
    assert where(camera) == near(where(car, local=(0, -0.09, 0.455 * 1.8)), 0.01)
    assert world(camera)[:3, 1:3] == near(seat[:3, [2, 1]], 1e-3)
    ops.add_ride_camera(level_horizon=True)
    assert world(camera)[:3, 2] == near(seat[:3, 1], 1e-3) and world(camera)[2, 0] == near(0, 1e-4)
    assert len(bpy.data.cameras) == 1 and not scene.hitchpoint.is_out_of_date


def test_each_tool_says_what_to_do_first(tmp_path):
    tools = (
        ops.analyze_ride,
        ops.add_ride_camera,
        ops.show_ride_curves,
        lambda: ops.export_ride_report(filepath=str(tmp_path / "a.csv")),
    )

    def all_say(words):
        for tool in tools:
            with pytest.raises(RuntimeError, match=words):
                tool()

    all_say("Seat a character with Sit Here Now")
    with pytest.raises(RuntimeError, match="add a Mannequin first"):
        ops.play()
    turntable_ride()
    all_say("Bake first")
    bpy.context.scene.hitchpoint.cues[0].mute = True
    ops.bake()
    all_say("No one rides in this bake")
    assert not list(tmp_path.iterdir())


def test_the_coaster_shows_a_strike_airtime_and_a_misfit_and_the_command_reports_it(tmp_path):
    ops.add_demo(demo="COASTER")
    ops.analyze_ride()
    assert [text for text in notes("strike") if "head" in text] == [
        "Tall's head strikes Sign, 9.7 cm deep"
    ]
    assert notes("fit") and notes("limit") and not notes("pop")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "my coaster.blend"))
    command = [sys.executable, "-m", "hitchpoint", "report", "my coaster.blend", "-o", "page.html"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=300)
    assert "head strikes Sign, 9.7 cm deep" in (tmp_path / "page.html").read_text(encoding="utf-8")


def playground():
    bpy.context.scene.frame_end = 240
    floor()
    point(
        "Seat",
        body(
            animate(
                cube("Cart", (1, 1, 0.4)),
                "location",
                {1: (0, -3, 0.2), 60: (0, -3, 0.2), 120: (4, -3, 0.2)},
            ),
            "KINEMATIC",
        ),
        (0, 0, 0.2),
    )
    body(cube("Ball", (0.4, 0.4, 0.4), location=(0, -1.5, 1.7)), gravity_factor=0)
    bpy.context.scene.frame_set(1)
    ops.add_mannequin()
    return bpy.context.object


def played(*moves):
    player = installed("addon.cues.quick_cues").player(bpy.context)
    session = installed("addon.playing.session").Session(bpy.context, player)
    for seconds, forward, wish in moves:
        session.play.controls.forward, session.play.controls.wishes = (
            forward,
            [wish] if wish else [],
        )
        for _ in range(round(seconds * 10)):
            session.play.controls.aim(0.004, 0.002)
            session.advance(0.1)
            session.show()
    return session


MOVES = (
    (0.2, 0, ""),
    (0.5, 0, "hold"),
    (0.3, 0, "throw"),
    (1, 1, ""),
    (2, 0, "use"),
    (1, 1, "use"),
)


def test_leaving_play_leaves_the_scene_exactly_as_it_was():
    rider = playground()
    ops.add_cue(action="JUMP", frame=30, subject=rider.name)
    animate(rider.pose.bones["head"], "rotation_quaternion", {1: (1, 0, 0, 0)})
    ops.bake()
    rider.pose.bones["head"].rotation_quaternion.x = 0.2  # Not keyed yet.
    before = snapshot(), bpy.context.scene.hitchpoint.cues[0].mute
    with played(*MOVES[:5]) as session:
        assert session.play.character.seat and where(rider) == near(
            session.play.character.position, 5e-4
        )
        assert where(rider, local=rider.pose.bones["shin.L"].head)[2] == near(0.49, 0.06)
    assert (snapshot(), bpy.context.scene.hitchpoint.cues[0].mute) == before
    assert not bpy.context.scene.hitchpoint.is_out_of_date


def test_a_kept_take_bakes_to_the_same_motion_and_a_second_take_goes_on_from_it(scene, tmp_path):
    rider = playground()
    ops.add_cue(action="JUMP", frame=30, subject=rider.name)
    for start, moves, muted in ((1, MOVES, 1), (70, ((1, 0, ""), (1, -1, "use")), 1)):
        scene.frame_set(start)
        select(rider)
        session = played(*moves)
        frame, replaced = session.keep()
        ops.bake()
        assert messages() == "" and replaced == muted
        for name in ("Mannequin", "Ball"):
            assert where(scene.objects[name], frame) == near(
                session.play.world[name].position, 5e-4
            )
    assert [event.type for event in scene.hitchpoint.events] == [
        "grab",
        "throw",
        "attach",
        "detach",
    ]
    ending = where(rider, 240)
    rider.name = "Renamed"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "take.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "take.blend"))
    ops.bake()
    assert where(bpy.data.objects["Renamed"], 240) == near(ending, 1e-4)
