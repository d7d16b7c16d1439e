"""Forces against their formulas, clearance against known gaps, and the report's files."""

import csv
import json
import math
import os
from html.parser import HTMLParser

import pytest
from builders import *
from hypothesis import given, settings
from hypothesis import strategies as st

from hitchpoint.core import InvalidValueError, RideGuides, analyze, cli
from hitchpoint.core.math.transform import NO_ROTATION, from_euler

# Of a rider 1.8 m tall, above the cushion.
CROWN = 1.8 * 0.52


def ride(car, *others, seat=None, duration=4, rate=60, cues=(), rider="rider"):
    return {
        "world": {"duration": duration, "rate": rate},
        "bodies": [car, *others],
        "characters": [{"name": rider}],
        "seats": [{"name": "seat", "body": "car", **(seat or {})}],
        "cues": list(cues) or [cue(0, "sit", rider, "seat")],
    }


def car(path, **options):
    return driven("car", NO_SHAPE, path, **options)


def notes(report, kind):
    return [note for note in report.notes if note.kind == kind]


@pytest.mark.parametrize("rate", [30, 60, 240])
def test_a_carousel_reads_omega_squared_r_from_its_first_tick_to_its_last(rate):
    [forces] = analyze(
        ride(car(turning(2.5), rate=rate), seat={"position": (3, 0, 0)}, rate=rate)
    ).rides
    # It faces -Y at +X, so the middle is on its right.
    assert forces.g == pytest.approx(
        np.tile((0, -(2.5**2) * 3 / G, 1), (4 * rate + 1, 1)), rel=0.01, abs=1e-3
    )
    assert forces.speed == pytest.approx(7.5, rel=0.01) and forces.jerk == near(0, 1e-3)
    assert forces.turn == near(np.tile((0, 0, math.degrees(2.5)), (4 * rate + 1, 1)), 1e-3)


def test_rest_is_one_g_and_free_fall_is_none_and_all_airtime(tmp_path):
    assert analyze(ride(fixed("car"))).rides[0].g == near(np.tile((0, 0, 1), (241, 1)))
    report = analyze(ride({"name": "car", "shape": box()}))
    assert report.rides[0].g == near(np.zeros((241, 3)), 0.005)
    report.save(tmp_path / "fall.csv")
    assert {row["airtime"] for row in csv.DictReader((tmp_path / "fall.csv").open())} == {"1"}


def test_a_loop_reads_v_squared_over_r_minus_and_plus_g():
    speed, radius = 4 * math.pi, 8

    def path(time):
        angle = speed * time / radius
        return (0, -radius * math.sin(angle), radius * (1 - math.cos(angle))), from_euler(
            (-math.degrees(angle), 0, 0)
        )

    g = analyze(ride(car(path, duration=5), duration=5)).rides[0].g
    assert g[[120, 240], 2] * G == pytest.approx(np.array([-G, G]) + speed**2 / radius, rel=0.002)
    assert g[60, 0] == near(1, 0.002)  # Climbing straight up, it lies on the backrest.


@pytest.mark.parametrize(("hertz", "gain"), [(1, 1), (5, math.sqrt(0.5)), (10, 1 / math.sqrt(257))])
def test_the_filter_has_a_four_pole_butterworths_gain(hertz, gain):
    omega = math.tau * hertz
    shaken = car(
        lambda time: ((0, 0, G / omega**2 * math.sin(omega * time)), NO_ROTATION), rate=600
    )
    g = analyze(ride(shaken, rate=600)).rides[0].g
    assert np.ptp(g[600:1800, 2]) / 2 == pytest.approx(gain, rel=0.01)


def test_boarding_from_afar_and_the_end_of_the_vehicle_are_no_force():
    cues = [cue(1, "sit", "rider", "seat", ease=0.3), cue(3, "destroy", "car")]
    report = analyze(ride(car(gliding((20, 0, 0))), cues=cues))
    assert report.rides[0].g == near(np.tile((0, 0, 1), (120, 1)), 1e-6) and not notes(
        report, "limit"
    )


@pytest.mark.parametrize(("length", "found"), [(0.1, []), (1, [False]), (5, [False, True])])
def test_a_stretch_beyond_a_limit_is_listed_unless_it_is_too_short(length, found):
    def path(time):
        pushed = min(max(time - 1, 0), length)
        return (0, -G * (pushed**2 / 2 + length * max(time - 1 - length, 0)), 0), NO_ROTATION

    listed = notes(
        analyze(ride(car(path, duration=7), duration=7), guides=RideGuides.preset("gentle")),
        "limit",
    )
    listed.sort(key=lambda note: "sustained" in note.text)
    assert ["sustained" in note.text for note in listed] == found
    for note in listed:
        assert (note.start, note.end) == near(
            (1, 1 + length), 0.05
        ) and "into the backrest at 1.0 g" in note.text


@pytest.mark.parametrize(
    ("jump", "turn", "words"), [(0.08, 0, "by 8 cm"), (50, 0, "by 5000 cm"), (0, 20, "by 20°")]
)
@pytest.mark.parametrize("ticks", [1, 2.5])
def test_a_pop_is_listed_and_left_out_of_the_figures(jump, turn, words, ticks):
    def path(time):
        share = min(max((time - 2) * 60 / ticks, 0), 1)
        return (10 * time, jump * share, 0), from_euler((0, 0, turn * share))

    wall = fixed("wall", box(200, 0.1, 9), position=(0, 25, 0))
    report = analyze(ride(car(path), wall))
    [pop] = notes(report, "pop")
    assert words in pop.text and pop.start == near(2, 0.02) and not notes(report, "strike")
    assert report.rides[0].g == near(np.tile((0, 0, 1), (241, 1)), 1e-3)


def test_sudden_stops_tight_turns_and_linear_keys_are_not_pops():
    stop = car(lambda time: ((30 * min(time, 2.005), 0, 0), NO_ROTATION))
    for vehicle in (stop, car(turning(9)), car(turning(3), rate=24)):
        assert not notes(analyze(ride(vehicle, seat={"position": (5, 0, 0)})), "pop")


def test_easing_out_of_the_first_key_is_neither_a_pop_nor_a_force():
    def path(time):
        frames = time * 24
        return ((frames if frames > 1 else frames * frames * (2 - frames)) / 2, 0, 0), NO_ROTATION

    report = analyze(ride(car(path)))
    assert not notes(report, "pop") and report.rides[0].g == near(
        np.tile((0, 0, 1), (241, 1)), 1e-6
    )


def beam(y, z, shape=mesh):
    size = (6, 0.02, 0.02)
    return fixed(
        "beam", shape((size, (0, 0, 0))) if shape is mesh else box(*size), position=(0, y, z)
    )


@pytest.mark.parametrize("shape", [mesh, box])
@settings(max_examples=12)
@given(y=st.floats(-70, -20), drop=st.floats(0.015, 0.1))
def test_a_thin_beam_is_found_between_ticks_at_30_metres_a_second(shape, y, drop):
    report = analyze(
        ride(car(gliding((0, -30, 0))), beam(y, CROWN - drop + 0.01, shape)),
        guides=RideGuides(reach=0),
    )
    [strike] = report.passes
    assert (strike.object, -strike.clearance) == ("beam", near(drop, 0.001))
    assert strike.tick / 60 == near(-y / 30, 0.001)


@pytest.mark.parametrize("far", [0, 10_000])
def test_five_centimetres_clear_is_reported_as_five(far):
    low, high = beam(far - 40.2, CROWN + 0.06), {**beam(far - 20.1, CROWN + 0.3), "name": "higher"}
    report = analyze(ride(car(gliding((0, -30, 0), (0, far, 0))), high, low))
    assert [note.text for note in notes(report, "clear")] == [
        "rider's head is closest to beam: 5 cm clear"
    ]
    shoulders = 1.8 * (0.81 - 0.48)
    depths = {each.object: -each.clearance for each in report.passes if each.part == "reach"}
    assert depths == {
        "beam": near(0.85 + shoulders - CROWN - 0.05, 0.001),
        "higher": near(0.85 + shoulders - CROWN - 0.29, 0.001),
    }


def test_each_strike_on_one_object_is_listed_and_a_long_one_is_one():
    arches = fixed(
        "arches",
        mesh(
            *(((4, 0.02, 0.02), (0, y, CROWN)) for y in (-10, -50)),
            ((4, 20, 0.02), (0, -90, CROWN)),
        ),
    )
    report = analyze(ride(car(gliding((0, -30, 0))), arches), guides=RideGuides(reach=0))
    assert [(note.start, note.end) for note in notes(report, "strike")] == near(
        [(1 / 3, 1 / 3), (5 / 3, 5 / 3), (8 / 3, 10 / 3)], 0.02
    )


def test_what_moves_is_swept_too_but_not_the_vehicle_or_what_is_gone():
    blade = driven("blade", box(0.02, 6, 0.02), gliding((40, 0, 0), (-50.3, -1.2, CROWN - 0.05)))
    canopy = driven("canopy", box(), gliding((0, -1, 0), (0, 0, 1)))
    scenario = ride(driven("car", box(3), gliding((0, -1, 0))), blade, canopy, beam(-3, CROWN))
    scenario["cues"].append(cue(1, "destroy", "beam"))
    assert [each.object for each in analyze(scenario, guides=RideGuides(reach=0)).passes] == [
        "blade"
    ]


def test_a_leaning_seat_lowers_the_head():
    report = analyze(
        ride(car(gliding((0, -30, 0))), beam(-40, CROWN + 0.01), seat={"back_angle": 150}),
        guides=RideGuides(reach=0),
    )
    hip_joint, radius = 1.8 * 0.045, 1.8 * 0.065
    assert report.passes[0].clearance == near(
        (CROWN - hip_joint - radius) * (1 - math.cos(math.radians(60))), 0.002
    )


def test_fit_says_who_misses_pins_dangles_and_meets_the_roof():
    # A shoulder is 0.33 of the height above the cushion, and an arm 0.327 of it long.
    wheel = {
        "node": "left_hand",
        "filters": [{"type": "pin", "place": {"position": (0.165, -0.5, 0.495)}}],
    }
    cab = fixed("car", mesh(((2, 2, 0.02), (0, 0, 0.52 * 1.87 + 0.01))))
    found = {each.fault: each for each in analyze(ride(cab, seat={"filters": [wheel]})).misfits}
    assert found["roof"][2:] == ("car", 1.9, 2.0, near(0.52 * 0.13, 1e-3))
    # Short thighs slide a rider forward, which brings the pin within reach of some.
    assert found["pin"][2:5] == ("hand", 1.2, 1.35)
    # A heel hangs 0.24 of the height below the cushion, and the footrest is 0.45 m below it.
    assert found["dangle"][3:] == (1.2, near(1.7, 0.051), near(0.45 - 0.24 * 1.2, 0.02))


NASTY = '=cmd|"x",<script>alert(1)</script> & é'


class Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tags, self.text = set(), ""

    def handle_starttag(self, tag, attributes):
        self.tags |= {tag, *(name for name, _ in attributes)}

    def handle_data(self, data):
        self.text += data


def test_the_command_writes_csv_and_a_page_in_which_names_stay_text(tmp_path, capsys):
    scenario = ride(
        car(turning(4)), {"name": "bob", "shape": ball()}, seat={"position": (3, 0, 0)}, rider=NASTY
    )
    scenario["sockets"] = mated("car", "bob", max_force=50)
    scenario["sockets"][0]["name"] = "<img src=x>"
    scenario["cues"] = [cue(1, "sit", NASTY, "seat"), cue(2, "detach", NASTY)]
    source = tmp_path / ("&lt;ride.json" if os.name == "nt" else "<b>ride.json")
    source.write_text(
        json.dumps({"format": "hitchpoint.scenario", "version": 1, **scenario}, default=list)
    )
    for name in ("out.csv", "out.HTML"):
        assert cli.main(["report", str(source), "-o", str(tmp_path / name), "--fps", "30"]) == 0
    rows = list(csv.DictReader((tmp_path / "out.csv").open(encoding="utf-8-sig", newline="")))
    assert len(rows) == 60 and {row["rider"] for row in rows} == {"'" + NASTY}
    assert [float(rows[0][key]) for key in ("time", "frame", "speed", "g_up")] == near(
        (1, 31, 12, 1), 0.01
    )
    page = Reader()
    page.feed((tmp_path / "out.HTML").read_text(encoding="utf-8"))
    assert not page.tags & {"script", "img", "link", "src", "href"}
    for words in (
        f"{NASTY} is pressed sideways at 4.9 g",
        f"{NASTY} leaves seat",
        " of 50",
        "don't show compliance",
    ):
        assert words in page.text

    source.write_text(json.dumps({"format": "hitchpoint.scenario", "version": 1}))
    assert cli.main(["report", str(source), "-o", str(tmp_path / "none.csv")]) == 2
    assert (
        "Sit or Attach cue first" in capsys.readouterr().err
        and not (tmp_path / "none.csv").exists()
    )


@pytest.mark.parametrize("duration", [0, 1 / 60, 2 / 60, 0.1])
def test_the_shortest_rides_have_a_report(tmp_path, duration):
    report = analyze(ride(car(gliding((3, 0, 0))), ground(), duration=duration))
    report.save(tmp_path / "short.html")
    assert report.rides[0].speed == near(3) and "nan" not in (tmp_path / "short.html").read_text(
        encoding="utf-8"
    )


def test_another_scenarios_recording_is_refused():
    with pytest.raises(InvalidValueError, match="isn't of this scenario"):
        analyze(ride(fixed("car")), simulate(ride(fixed("car"), rider="other")))
