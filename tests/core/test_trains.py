"""Trains on rails, against formulas."""

import csv
import math

import numpy as np
import pytest
from builders import NO_SHAPE, G, ball, box, cue, events, mated, near, run, told

from hitchpoint.core import (
    InvalidValueError,
    RailSettings,
    Recording,
    RefusedError,
    Scenario,
    TrainSettings,
    World,
    analyze,
    find_problems,
)
from hitchpoint.core.math import arrays
from hitchpoint.core.math.transform import from_euler
from hitchpoint.core.rails.course import Course
from hitchpoint.core.rails.lap import first_lap
from hitchpoint.core.rails.layout import lay_out

NO_LOSSES = {"friction": 0, "drag": 0}


def line(length=200, drop=0.0, **fields):
    level = math.sqrt(length**2 - drop**2)
    return {"name": "rail", "points": [(0, 0, drop), (0.6 * level, 0.8 * level, 0)], **fields}


def ring(radius=20.0, count=64, hills=lambda angle: 0 * angle, **fields):
    angles = np.arange(count) * math.tau / count
    points = np.column_stack([radius * np.cos(angles), radius * np.sin(angles), hills(angles)])
    return {"name": "rail", "points": points, "closed": True, **fields}


def hilly(**fields):
    return ring(40, 300, lambda a: 12 + 8 * np.cos(a) + 4 * np.cos(3 * a), **fields)


def railway(rail, cars=1, name="train", shape=NO_SHAPE, **fields):
    names = [f"{name} {number}" for number in range(cars)]
    return {
        "bodies": [{"name": car, "motion": "kinematic", "shape": shape} for car in names],
        "rails": [rail],
        "trains": [{"name": name, "rail": "rail", "cars": names, **fields}],
    }


def section(kind, start, end, **fields):
    return {"type": kind, "start": start, "end": end, **fields}


def speed_at(recording, distance):
    train = recording.trains["train"]
    return train.speed[np.argmax(train.distance >= distance)]


@pytest.mark.parametrize("rate", [24, 60])
def test_six_cars_keep_their_energy_over_ten_laps(rate):
    recording = run(200, rate, **railway(hilly(), 6, spacing=2.5, speed=8, start=7, **NO_LOSSES))
    cars = [recording.tracks[f"train {number}"] for number in range(6)]
    energy = np.mean([(car.velocity**2).sum(1) / 2 + G * car.position[:, 2] for car in cars], 0)
    assert recording.trains["train"].distance[-1] > 10 * RailSettings(**hilly()).curve.length
    assert np.ptp(energy) < 1e-4 * energy[0]
    moved = np.diff(cars[5].position, axis=0) * rate
    assert moved == near((cars[5].velocity[1:] + cars[5].velocity[:-1]) / 2, 0.02)


@pytest.mark.parametrize("rate", [24, 240])
def test_a_fall_of_45_metres_over_930_gives_81_kilometres_an_hour(rate):
    recording = run(80, rate, **railway(line(930, 45.5), speed=2))
    assert recording.trains["train"].speed.max() * 3.6 == pytest.approx(80.8, rel=0.003)
    (end,) = events(recording, "end_of_rail")
    assert end.subject == "train" and recording.trains["train"].distance[-1] == near(930)
    assert not recording.tracks["train 0"].velocity[-1].any()


@pytest.mark.parametrize("count", [12, 500])
def test_cars_are_on_the_rail_facing_along_it_and_evenly_spaced(count):
    recording = run(3, **railway(ring(20, count), 3, spacing=4, start=5, speed=6, **NO_LOSSES))
    for number in range(3):
        track = recording.tracks[f"train {number}"]
        angles = (5 - 4 * number + 6 * recording.times) / 20
        out = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
        assert track.position == near(20 * out, 0.01 if count < 20 else 1e-6)
        assert arrays.rotate(track.rotation, np.array([0, -1, 0])) == near(track.velocity / 6, 1e-5)
        assert arrays.rotate(track.rotation, np.array([1, 0, 0])) == near(-out, 0.002)


def test_ups_lean_a_car_and_a_rail_can_have_a_pose():
    ups = [(0.8, -0.6, 1), (0.8, -0.6, 1)]
    rail = RailSettings(**line(ups=ups, position=(0, 0, 3), rotation=from_euler((0, 0, 90))))
    pose = rail.curve.pose(50)
    assert pose.position == near((-40, 30, 3))
    assert pose.point((0, 0, 2**0.5)) == near((-39.4, 30.8, 4))


@pytest.mark.parametrize("drift", [0, 0.5])
def test_with_no_ups_a_car_is_level_and_goes_upside_down_through_a_loop(drift):
    angles = np.linspace(0, math.tau, 80)
    loop = np.column_stack(
        [drift * angles, 5 * np.sin(angles) + angles / 3, 5 - 5 * np.cos(angles)]
    )
    slope = np.array([drift, 16 / 3, 0]) * np.arange(1, 9)[:, None] / 10
    curve = RailSettings(
        name="rail", points=np.vstack([-slope[::-1], loop, loop[-1] + slope])
    ).curve
    _, _, ups = curve.samples(np.linspace(0, curve.length, 401))
    assert ups[[0, 200, -1], 2] == near([1, -1, 1], 0.01)
    assert (ups[:-1] * ups[1:]).sum(1).min() > 0.99


def test_a_wheelbase_turns_a_car_before_a_bend_and_leaves_its_origin_on_the_rail():
    bend = [(5 - 5 * math.cos(a), 5 * math.sin(a), 0) for a in np.linspace(0, 1, 26)]
    straight = [(0, y, 0) for y in np.arange(-10, 0, 0.2)]
    curve = RailSettings(name="rail", points=straight + bend).curve
    assert curve.pose(10, 2).position == near((0, 0, 0), 1e-4)
    assert curve.pose(10, 2).point((0, -1, 0))[0] == pytest.approx(0.05, rel=0.02)
    assert curve.frames(np.array([10.0]), 2)[1][0, 0] == pytest.approx(0.05, rel=0.02)


def test_friction_stops_a_train_on_the_level_and_it_stays():
    recording = run(30, **railway(line(), speed=5, drag=0))
    (stall,) = events(recording, "stall")
    assert stall.details["distance"] == pytest.approx(25 / 2 / 0.021 / G, rel=1e-3)
    assert stall.time == pytest.approx(5 / 0.021 / G, abs=0.02)
    assert recording.trains["train"].distance[-1] == near(stall.details["distance"])


def test_drag_slows_a_train_by_its_speed_squared():
    recording = run(6, **railway(line(), speed=30, friction=0, drag=0.004))
    assert speed_at(recording, 100) == pytest.approx(30 * math.exp(-0.4), rel=0.002)


def test_a_train_that_rolls_back_stalls_once_and_says_what_height_it_lacked():
    rail = ring(30, 100, lambda a: 5 - 5 * np.cos(a))
    recording = run(60, 24, **railway(rail, speed=12, **NO_LOSSES))
    (stall,) = events(recording, "stall")
    assert stall.details["height"] == pytest.approx(10 - 144 / 2 / G, abs=0.005)
    assert stall.details["distance"] == near(recording.trains["train"].distance.max(), 0.01)
    assert recording.trains["train"].speed.min() == pytest.approx(-12, rel=1e-3)


def test_a_train_that_rolls_back_off_its_rail_stops_with_its_last_car_at_the_start():
    recording = run(8, **railway(line(100, -30), 3, start=10, speed=5))
    assert [event.type for event in recording.events] == ["stall", "end_of_rail"]
    assert recording.tracks["train 2"].position[-1] == near((0, 0, -30))


@pytest.mark.parametrize("rate", [24, 60])
def test_a_lift_holds_a_train_to_its_speed_while_any_car_is_on_it(rate):
    rail = line(100, -30, sections=[section("lift", 5, 50, speed=3)])
    recording = run(20, rate, **railway(rail, 4, speed=10, start=6))
    train = recording.trains["train"]
    up = slice(np.argmax(train.speed < 0))
    assert train.speed[up][train.distance[up] <= 56].min() == near(3)
    assert train.speed[rate // 2] == pytest.approx(10 - (0.3 + 0.021) * G / 2, rel=0.002)
    stall = events(recording, "stall")[0]
    assert stall.details["distance"] == pytest.approx(56 + 9 / 2 / 0.321 / G, abs=0.02)


def test_a_launch_and_a_brake_change_the_speed_at_their_rates_and_no_further():
    sections = [
        section("launch", 0, 60, speed=20, acceleration=8),
        section("brake", 100, 160, speed=4),
    ]
    recording = run(30, **railway(line(sections=sections), **NO_LOSSES))
    speeds = recording.trains["train"].speed
    assert speeds[[60, 120, 200]] == near([8, 16, 20], 1e-3) and speeds.max() == near(20)
    assert speed_at(recording, 130) == pytest.approx(math.sqrt(400 - 2 * 5 * 30), rel=0.02)
    assert speed_at(recording, 190) == near(4) and not events(recording, "stall")


@pytest.mark.parametrize("rate", [24, 60])
@pytest.mark.parametrize("speed", [0.2, 12])
def test_a_station_stops_the_front_car_at_its_end_waits_and_sends_it_off(rate, speed):
    rail = ring(sections=[section("station", 115, 10, speed=6, wait=3)])
    recording = run(45, rate, **railway(rail, 3, start=114, speed=speed, **NO_LOSSES))
    train, length = recording.trains["train"], math.tau * 20
    still = np.flatnonzero(train.speed == 0)
    visits = np.split(still, np.flatnonzero(np.diff(still) > 1) + 1)
    for lap, visit in enumerate(visits[:2], 1):
        assert train.distance[visit] == near(lap * length + 10, 0.003)
        assert len(visit) / rate == pytest.approx(3, abs=1.5 / rate)
    assert len(visits) > 1 and speed_at(recording, length + 30) == near(6)
    assert np.abs(np.diff(train.speed)).max() * rate < 7
    assert not recording.events and not told(recording)


def test_a_station_that_is_too_short_stops_the_train_all_the_same_and_says_so():
    rail = line(sections=[section("station", 20, 30, wait=9)])
    recording = run(4, **railway(rail, speed=20, **NO_LOSSES))
    assert recording.trains["train"].distance[-1] == near(30, 0.003)
    assert "too fast" in told(recording)[0] and "20" in told(recording)[0]


def test_a_train_that_comes_to_rest_in_a_brake_is_told_of():
    recording = run(20, **railway(line(sections=[section("brake", 5, 90, speed=2)]), speed=5))
    assert "comes to rest in the brake from 5 to 90 m" in told(recording)[0]


@pytest.mark.parametrize(("rail", "other"), [(line(), 0), (ring(), 0), (line(), -30)])
def test_trains_that_meet_collide_nose_to_tail_and_stop(rail, other):
    lists = railway(rail, 2, shape=box(1, 1.6), start=10, speed=40, **NO_LOSSES)
    ahead = railway(rail, 3, "ahead", box(1, 1.6), start=60, speed=other, **NO_LOSSES)
    lists |= {key: lists[key] + ahead[key] for key in ("bodies", "trains")}
    recording = run(3, 24, **lists)
    (crash,) = events(recording, "train_collision")
    assert (crash.subject, crash.target) == ("train", "ahead")
    assert crash.time == pytest.approx((56 - 1.6 - 10) / (40 - other), abs=1 / 24)
    gap = recording.trains["ahead"].distance[-1] - 4 - recording.trains["train"].distance[-1]
    assert gap == near(1.6)


def carrying(built_on_the_rail):
    """A bob hangs from a car, which is built at the origin or put on its rail."""
    lists = railway(ring(20), speed=8, **NO_LOSSES)
    at = (20, 0, -2) if built_on_the_rail else (0, 0, -2)
    turned = {"rotation_euler": (0, 0, 180 * built_on_the_rail)}
    bob = {"name": "bob", "shape": ball(), "position": at, "angular_damping": 300, **turned}
    roof = {"name": "roof", "motion": "kinematic", "shape": NO_SHAPE, "parent": "train 0"}
    lists["bodies"] += [bob, roof]
    across = {"rotation_euler": (90, 0, 0)}
    lists["sockets"] = mated("roof", "bob", (0, 0, 0), (0, 0, 2), across, connection_type="hinge")
    lists["seats"] = [{"name": "seat", "body": "train 0", "position": (0, 0, 1)}]
    return lists | {"characters": [{"name": "rider"}], "cues": [cue(0, "sit", "rider", "seat")]}


@pytest.mark.parametrize("built_on_the_rail", [False, True])
def test_a_car_carries_a_hinged_part_and_a_rider_who_leaves_with_its_speed(built_on_the_rail):
    lists = carrying(built_on_the_rail)
    lists["cues"].append(cue(9, "detach", "rider"))
    recording = run(10, **lists)
    assert recording.loads[0].force[30:540].max() < 2 * G
    assert recording.events[0].type == "connect" and recording.events[0].time == 0
    assert recording.tracks["bob"].velocity[0] == near((0, 8, 0), 0.01)
    lean = np.arccos(-recording.tracks["bob"].position[240:, 2] / 2).mean()
    assert math.tan(lean) == pytest.approx((8 / 20) ** 2 * (20 + 2 * math.sin(lean)) / G, rel=0.03)
    assert np.linalg.norm(recording.tracks["rider"].velocity[541, :2]) == pytest.approx(8, rel=0.01)


def test_a_car_that_is_made_dynamic_flies_off_and_the_rest_go_on():
    lists = railway(ring(), 2, shape=box(), speed=10, **NO_LOSSES)
    recording = run(2, cues=[cue(1, "make_dynamic", "train 1")], **lists)
    velocity = recording.tracks["train 1"].velocity
    assert velocity[-1] == near(velocity[60] + (0, 0, -G), 0.01)
    assert recording.trains["train"].distance[-1] == near(20)


def test_a_live_world_takes_rails_and_trains():
    world = World()
    cars = [world.add_body(motion="kinematic", shape=NO_SHAPE) for _ in range(2)]
    rail = world.add_rail(line(100, 10))
    train = world.add_train(rail=rail, cars=cars, spacing=3, **NO_LOSSES)
    expected = cars[1].forecast(2)
    world.step(120)
    assert (train.speed, train.distance) == near((0.2 * G, 3 + 0.2 * G), 1e-4)
    assert cars[1].position == near(expected.position) == rail.pose_at(train.distance - 3).position
    assert world.trains == [train] and train.cars == cars and rail.length == near(100)
    with pytest.raises(RefusedError, match="is a car of"):
        cars[0].move_to((0, 0, 0))
    with pytest.raises(InvalidValueError, match="too; take it out of one"):
        world.add_train(rail=rail, cars=cars[:1])
    rail.destroy()
    world.step()
    assert not train.is_valid and cars[0].velocity == (0, 0, 0)


KEYED = {"times": [0, 1], "positions": [(0, 0, 0), (1, 0, 0)]}


@pytest.mark.parametrize(
    ("rail", "train", "car", "message"),
    [
        ({"points": [(0, 0, 0)] * 5}, {}, {}, 'rail "rail".* at least 2 points.*add more'),
        ({"closed": True}, {}, {}, "closed rail needs at least 3"),
        ({"points": [(0, 0, 0), (9, 0, 0), (1, 0, 0)]}, {}, {}, "doubles back"),
        ({"ups": [(0, 0, 1)]}, {}, {}, "one item for each of the 2 points"),
        ({"ups": [(0, 0, 1), (0, 0, -1)]}, {}, {}, "flips over"),
        ({"ups": [(0, 0, 1), (0, 0, 0)]}, {}, {}, "is zero or points along it"),
        ({}, {"spacing": 150}, {}, "300 m long, which is longer than.*fewer cars"),
        ({}, {"start": 1}, {}, "hangs off.*from 4 to 200 m"),
        ({}, {"rail": "rale"}, {}, 'did you mean "rail"'),
        ({}, {"cars": ["train 0"] * 2}, {}, "twice"),
        ({}, {"cars": ["nothing"]}, {}, 'cars must name a body, but there is no "nothing"'),
        ({}, {}, {"track": KEYED}, '"train 0" is also keyed; remove its track'),
        ({}, {}, {"motion": "static"}, "is static; make it kinematic"),
        ({"sections": [section("lift", 0, 9), section("brake", 8, 12)]}, {}, {}, "overlaps.*move"),
        ({"sections": [section("lift", 9, 3)]}, {}, {}, "put its end after its start"),
        ({"sections": [section("lift", 300, 310)]}, {}, {}, "beyond the rail's 200 m"),
        (ring(sections=[section("lift", 120, 9), section("brake", 8, 12)]), {}, {}, "overlaps"),
    ],
)
def test_what_is_wrong_is_named_with_its_fix(rail, train, car, message):
    lists = railway(line() | rail, 3)
    lists["trains"][0] |= train
    lists["bodies"][0] |= car
    with pytest.raises(InvalidValueError, match=message):
        Scenario.from_dict(lists)


def test_a_section_that_runs_off_the_end_is_cut_short_with_a_warning():
    scenario = Scenario.from_dict(railway(line(sections=[section("lift", 9, 300)])))
    assert "cuts short" in find_problems(scenario)[0].message


def test_a_scenario_and_its_recording_come_back_from_their_files(tmp_path):
    scenario = Scenario.from_dict(railway(hilly(sections=[section("lift", 3, 30)]), 2, start=5))
    scenario.save(tmp_path / "a.json")
    assert Scenario.load(tmp_path / "a.json") == scenario
    recording = analyze(scenario).recording
    recording.save(tmp_path / "b.json")
    assert Recording.load(tmp_path / "b.json").to_dict() == recording.to_dict()


def test_the_report_has_speed_height_and_g_against_distance_for_each_car(tmp_path):
    lists = railway(ring(25, hills=lambda a: 3 + 0 * a), 2, "=<b>", speed=10, **NO_LOSSES)
    report = analyze({"world": {"duration": 2}, **lists})
    assert [car.distance[0] for car in report.cars] == [0, -2]
    assert report.cars[1].g == near(np.tile((0, 100 / 25 / G, 1), (121, 1)), 0.002)
    report.save(tmp_path / "a.csv")
    report.save(tmp_path / "a.html")
    last = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))[-1]
    assert (last["body"], last["train"]) == ("'=<b> 1", "'=<b>")
    assert [float(last[key]) for key in ("distance", "speed", "height")] == near([18, 10, 3])
    page = (tmp_path / "a.html").read_text("utf-8")
    assert page.count("against its distance") == 2 and "=<b>" not in page


def random_rail(seed):
    random = np.random.default_rng(seed)
    size = random.choice([2, 30, 150])
    waves = random.uniform(0, size / 8, 4) * (seed % 5 > 0), random.uniform(0, math.tau, 4)
    rail = ring(size, 200, lambda a: np.sin(np.outer(a, [1, 2, 3, 5]) + waves[1]) @ waves[0])
    return RailSettings(**rail | {"closed": seed % 3 > 0}), float(size / 15)


@pytest.mark.parametrize("seed", range(30))
def test_a_rail_that_is_laid_out_gets_its_train_round(seed):
    rail, spacing = random_rail(seed)
    fields = {
        "name": "t",
        "rail": "rail",
        "cars": list("abcdef"[: seed % 6 + 1]),
        "spacing": spacing,
    }
    layout = lay_out(rail, TrainSettings(**fields), (0, 0, -G))
    train = TrainSettings(**fields, start=layout.start)
    lap = first_lap(Course(rail.with_sections(layout.sections), train, (0, 0, -G)))
    assert lap.is_complete and not lap.complaints and layout.sections[0].type == "station"
    assert lap.speed[0] == 0 and (not rail.closed or lap.speed[-1] < 1)
