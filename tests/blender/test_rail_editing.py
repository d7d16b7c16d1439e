"""Shaping a ride: the live figures, sections and banking."""

import csv
import math

import bpy
import numpy as np
import pytest
from coasters import *
from scenes import *


def test_a_train_on_its_side_is_told_of_and_banking_rights_it():
    points = [(x, z, -y) for x, y, z in HILLS]
    obj = train(rail(curve(points, rotation_euler=(math.pi / 2, 0, 0))), cars(seats=False))
    (found,) = installed("addon.checks").find(bpy.context)
    assert "on its side" in found.message
    found.fix.apply(bpy.context)
    assert live(obj).front[0] == near((0, 0, 1), 0.15)


def test_the_figures_follow_an_edit_with_no_bake_and_show_a_stall(scene):
    track = rail(curve())
    obj = train(track, cars())
    before = live(obj)
    assert any("km/h" in text for text in labels()) and live(obj) is before
    assert before.lap.speed.max() == pytest.approx(math.sqrt(2 * 9.81 * 18), rel=0.05)
    track.data.splines[0].bezier_points[7].co.z = 24
    stall = live(obj).lap.stall
    assert 4 < stall.height < 8 and f"Stalls: {stall.height:.2f} m of height short" in labels()
    assert "stalls at" in problems()[0] and not scene.hitchpoint.bake_summary
    scene.frame_end = 900
    ops.bake()
    event = next(each for each in scene.hitchpoint.events if each.type == "stall")
    assert f"{stall.height:.1f}" in event.text or f"{stall.height - 0.05:.1f}" in event.text
    ops.lay_out_rail()
    assert live(obj).lap.is_complete and scene.hitchpoint.is_out_of_date


def test_the_figures_follow_a_curve_in_edit_mode():
    track = rail(curve())
    obj = train(track, cars())
    top = live(obj).lap.speed.max()
    bpy.ops.object.mode_set(mode="EDIT")
    track.data.splines[0].bezier_points[6].co.z -= 6
    assert live(obj).lap.speed.max() > top + 2
    assert ops.bank_rail() == {"FINISHED"}
    bpy.ops.object.mode_set(mode="OBJECT")
    assert track.data.splines[0].bezier_points[5].tilt


def sideways(tmp_path):
    ops.export_ride_report(filepath=str(tmp_path / "ride.csv"))
    rows = csv.DictReader((tmp_path / "ride.csv").read_text("utf-8-sig").splitlines())
    return max(abs(float(row["g_side"])) for row in rows if row["rider"])


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize("shape", ["bezier", "nurbs"])
def test_a_banked_level_circle_has_no_sideways_force(scene, tmp_path, shape, mirror):
    getattr(bpy.ops.curve, f"primitive_{shape}_circle_add")(radius=20)
    track = rail(bpy.context.object)
    track.scale.x = mirror
    train(track, cars(2), speed=12, friction=0, drag=0)
    character()
    ops.add_cue(action="SIT", frame=1, subject="Rider", target="Car 0 Seat")
    ops.bake()
    assert sideways(tmp_path) == pytest.approx(144 / 20 / 9.81, rel=0.03)
    select(track)
    ops.bank_rail()
    assert scene.hitchpoint.is_out_of_date and sideways(tmp_path) < 0.03


@pytest.mark.parametrize("twist", ["MINIMUM", "Z_UP", "TANGENT"])
def test_banking_goes_through_a_loop_and_moves_no_point(twist):
    track = rail(curve(looping(), "NURBS", cyclic=False))
    obj = train(track, cars(), speed=3)
    before, places = live(obj).side, [each.co[:] for each in track.data.splines[0].points]
    track.data.twist_mode = twist
    ops.bank_rail()
    after = live(obj)
    assert after.side < before / 3 and after.up[0] > -0.5
    assert [each.co[:] for each in track.data.splines[0].points] == places
    assert np.abs(np.diff([each.tilt for each in track.data.splines[0].points])).max() < 1
    tilts = [each.tilt for each in track.data.splines[0].points]
    ops.bank_rail()
    assert [each.tilt for each in track.data.splines[0].points] == tilts


def test_a_section_that_is_added_takes_room_from_ours_but_not_from_the_artists():
    track = rail(curve())
    train(track, cars())
    lift = track.hitchpoint.rail.sections[1]
    start, end = lift.start, lift.end
    ops.add_section(type="LAUNCH", start=start + 5, end=start + 15, speed=9)
    (sent,) = exported()["rails"]
    spans = [(each["start"], each["end"]) for each in sent["sections"][1:]]
    assert spans == near([(start, start + 5), (start + 15, end), (start + 5, start + 15)], 1e-3)
    before = snapshot()
    with pytest.raises(RuntimeError, match=r"overlaps the brake.*move the ends"):
        ops.add_section(type="BRAKE", start=start + 10, end=start + 20)
    assert snapshot() == before and len(track.hitchpoint.rail.sections) == 4
    ops.add_section(type="BRAKE")
    assert "Brake, 3 m/s" in labels()
    ops.remove_section()
    assert "Brake, 3 m/s" not in labels()


def test_an_end_is_dragged_along_the_rail_as_far_as_its_neighbour():
    track = rail(curve())
    obj = train(track, cars())
    ends, (station, lift) = installed("addon.overlay.section_ends"), track.hitchpoint.rail.sections
    assert [each.name for each in ends.ends_of(bpy.context)] == ["start", "end"] * 2
    ours, first = live(obj).lap.course.rail.curve, station.end
    drag = ends.SectionEndDrag(bpy.context, track, 0, "end")
    for goal, reached in ((first - 3, first - 3), (first + 30, lift.start)):
        drag.follow(np.add(ours.pose(goal).position, (0, 0, 50)), (0, 0, -1))
        assert obj.hitchpoint.train.start == station.end == near(reached, 0.02)
    drag.cancel()
    assert obj.hitchpoint.train.start == station.end == first


@pytest.mark.parametrize("kind", ["BEZIER", "NURBS"])
def test_sections_that_were_laid_out_keep_their_places_and_typed_ones_their_distances(scene, kind):
    track = rail(curve(HILLS[6:] + HILLS[:6], kind))
    obj = train(track, cars())
    ops.add_section(type="BRAKE", start=1, end=3, speed=30)

    def places():
        ours = live(obj).lap.course.rail
        ends = [at for each in ours.sections[:2] for at in (each.start, each.end)]
        return ours.curve.samples(np.array([*ends, obj.hitchpoint.train.start]))[0]

    before, spline = places(), track.data.splines[0]
    (spline.bezier_points or spline.points)[1].co.z = 2
    assert places()[1:] == near(before[1:], 0.05) and live(obj).lap.is_complete
    assert (track.hitchpoint.rail.sections[2].start, track.hitchpoint.rail.sections[2].end) == (
        1,
        3,
    )
    ops.bake()
    scene.frame_set(9)
    assert not scene.hitchpoint.is_out_of_date
    track.scale = 0.5, 0.5, 0.5
    assert places()[1:] == near(before[1:] / 2, 0.05)


def test_each_section_is_drawn_in_its_own_colour_between_its_ends():
    track = rail(curve())
    obj = train(track, cars())
    ours, colours = live(obj).lap.course.rail, installed("addon.overlay.rails").SECTION_COLOURS
    assert {each.type for each in ours.sections} == {"station", "lift"}
    for section in ours.sections:
        along = np.array([ours.curve.nearest(at) for at in drawn_in(colours[section.type])])
        start, end = ours.span(section)
        past_start = (along - start + 1) % ours.curve.length - 1
        assert (past_start.min(), past_start.max()) == near((0, end - start), 0.2)
