"""What connected sockets do: how they hold, what they carry and when they break."""

import itertools
import math

import numpy as np
import pytest
from builders import *

from hitchpoint.core.math import arrays
from hitchpoint.core.math.transform import from_euler

BEAM = fixed("beam")
ALONG_Y = {"rotation_euler": [-90, 0, 0]}


def hanging(mass, rate=60, arm=(0, 0, -1), duration=1, cues=(), **recipe):
    bob = {"name": "bob", "shape": ball(), "position": arm, "mass": mass, "angular_damping": 0}
    sockets = mated("beam", "bob", on_part=np.negative(arm), **recipe)
    return run(duration, rate, bodies=[BEAM, bob], sockets=sockets, cues=list(cues))


@pytest.mark.parametrize("rate", [30, 60, 240])
@pytest.mark.parametrize("share", [0.98, 1.02])
def test_a_joint_breaks_at_its_limit(rate, share):
    pulled = hanging(500 / G * share, rate, max_force=500)
    bent = hanging(250 / G * share, rate, arm=(2, 0, 0), max_torque=500)
    for recording, key in ((pulled, "force"), (bent, "torque")):
        broken = [event.details[key] for event in events(recording, "break")]
        assert broken == pytest.approx([500 * share] * (share > 1), rel=0.02)
        assert getattr(recording.loads[0], key).max() == pytest.approx(500 * share, rel=0.02)
        assert (recording.tracks["bob"].position[-1, 2] < -3) == (share > 1)
        assert not events(recording, "near_miss")


@pytest.mark.parametrize("kind", ["fixed", "point"])
def test_a_light_link_holding_a_hundred_times_its_mass_reads_true(kind):
    bodies = [
        BEAM,
        {"name": "link", "shape": ball(0.2), "position": [0, 0, -0.5]},
        {"name": "load", "shape": ball(0.2), "position": [0, 0, -1.5], "mass": 100},
    ]
    recipe = {"max_force": 1e6, "connection_type": kind}
    sockets = mated("beam", "link", on_part=(0, 0, 0.5), **recipe)
    sockets += mated("link", "load", (0, 0, -0.5), (0, 0, 0.5), **recipe)
    peaks = [load.force.max() for load in run(bodies=bodies, sockets=sockets).loads]
    assert peaks == pytest.approx([101 * G, 100 * G], rel=0.02)


@pytest.mark.parametrize("rate", [30, 60, 240])
@pytest.mark.parametrize("speed", [5, 40, 300])
@pytest.mark.parametrize("start", [3, 3.013, 3.4])
def test_a_sharp_knock_is_never_missed(rate, speed, start):
    plate = {"name": "plate", "shape": box(0.05, 1, 1)}
    shot = {"name": "shot", "shape": ball(0.05), "position": [-start, 0, 0], "mass": 10 / speed}
    bodies = [BEAM, plate, {**shot, "linear_velocity": [speed, 0, 0]}]
    recording = run(
        1, rate, NO_GRAVITY, bodies=bodies, sockets=mated("beam", "plate", max_force=1e9)
    )
    assert recording.loads[0].force.max() == pytest.approx(10 * 30, rel=0.1)


@pytest.mark.parametrize("kind", ["fixed", "hinge", "point", "swing_twist"])
def test_the_load_agrees_with_newton_and_euler(kind):
    """Loads are rebuilt from the engine's internals, so this guards the version pin."""
    turn = from_euler((20, 50, 10))
    bob = {
        "name": "bob",
        "shape": box(0.2, 0.4, 0.6),
        "position": [1, 0.5, 0],
        "mass": 3,
        "angular_damping": 0,
    }
    sockets = mated("beam", "bob", on_part=(-1, -0.5, 0), both={"rotation": turn}, connection_type=kind,
                    hinge_limits=[-170, 170], swing_limit=170, twist_limits=[-170, 170])  # fmt: skip
    recording = run(0.5, 480, bodies=[BEAM, bob], sockets=sockets)
    velocity = recording.tracks["bob"].velocity
    force = 3 * ((velocity[16:] - velocity[:-16]) * 30 + (0, 0, G))
    assert recording.loads[0].force[16:] == near(np.linalg.norm(force, axis=1), 0.6)
    expected = {"fixed": 3 * G * math.hypot(1, 0.5), "point": 0, "swing_twist": 0}
    if kind in expected:
        assert recording.loads[0].torque[-1] == near(expected[kind], 0.1)


def test_a_hinged_bob_swings_with_a_pendulums_period():
    arm = (2 * math.sin(0.1), 0, -2 * math.cos(0.1))
    x = (
        hanging(1, arm=arm, duration=10, connection_type="hinge", both=ALONG_Y)
        .tracks["bob"]
        .position[:, 0]
    )
    at = np.flatnonzero((x[:-1] > 0) & (x[1:] <= 0))
    period = np.diff(at + x[at] / (x[at] - x[at + 1])).mean() / 60
    assert period == pytest.approx(math.tau * math.sqrt((2 + 0.4 * 0.01 / 2) / G), rel=0.003)
    assert x[-180:].max() == pytest.approx(arm[0], rel=0.05)


@pytest.mark.parametrize(
    ("recipe", "axis", "spin", "stop"),
    [
        ({"connection_type": "hinge", "hinge_limits": [-20, 50]}, 2, 400, 50),
        ({"connection_type": "hinge", "hinge_limits": [-20, 50]}, 2, -400, 20),
        ({"connection_type": "swing_twist", "twist_limits": [-10, 30]}, 2, 400, 30),
        ({"connection_type": "swing_twist", "twist_limits": [-10, 30]}, 2, -400, 10),
        ({"connection_type": "swing_twist", "swing_limit": 25}, 0, 400, 25),
        ({"connection_type": "swing_twist", "swing_limit": 70}, 1, -400, 70),
    ],
)
def test_limits_hold_within_a_degree(recipe, axis, spin, stop):
    part = {"name": "part", "shape": box(), "mass": 50, "angular_velocity": np.eye(3)[axis] * spin}
    track = run(
        gravity=NO_GRAVITY, bodies=[BEAM, part], sockets=mated("beam", "part", **recipe)
    ).tracks["part"]
    assert np.degrees(np.linalg.norm(arrays.rotation_vector(track.rotation), axis=1)).max() == near(
        stop, 1
    )


@pytest.mark.parametrize("kind", ["hinge", "swing_twist"])
def test_an_arm_resting_on_its_limit_reads_its_weight(kind):
    axes = ALONG_Y if kind == "hinge" else {"rotation_euler": [0, 90, 0]}
    limits = {"hinge_limits": [-5, 5], "swing_limit": 5}
    load = hanging(10, arm=(1, 0, 0), duration=2, connection_type=kind, both=axes, **limits).loads[
        0
    ]
    assert load.force[60:] == pytest.approx(10 * G, rel=0.02)
    assert load.torque[60:] == pytest.approx(10 * G * math.cos(math.radians(5)), rel=0.02)


def chain(count, holder="beam", **recipe):
    names = [holder, *(f"p{i}" for i in range(count))]
    bodies = [
        {"name": name, "shape": box(0.5, 0.1, 0.1), "position": [0.25 + 0.5 * i, 0, 0]}
        for i, name in enumerate(names[1:])
    ]
    ends = [(0.25 * (a != holder), 0, 0) for a in names]
    pairs = [
        mated(a, b, end, (-0.25, 0, 0), **recipe)
        for (a, b), end in zip(itertools.pairwise(names), ends, strict=False)
    ]
    return bodies, [entry for pair in pairs for entry in pair]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("recipe", [{}, {"max_force": 100}, {"connection_type": "hinge"}])
def test_a_carried_chain_does_not_lag(order, recipe):
    parts, sockets = chain(3, "car", **recipe)
    bodies = [driven("car", NO_SHAPE, gliding((0, 10, 0))), *parts]
    recording = run(2, bodies=bodies[::order], sockets=sockets[::order])
    offsets = recording.tracks["p2"].position - recording.tracks["car"].position
    assert np.abs(offsets - (1.25, 0, 0)).max() < 5e-3  # A tick of lag would be 0.17.
    assert recording.tracks["p2"].velocity[0] == near((0, 10, 0), 1e-4)


def test_a_long_boom_does_not_sag_and_parts_where_it_is_told():
    parts, sockets = chain(20)
    recording = run(
        3, bodies=[BEAM, *parts], sockets=sockets, cues=[cue(2, "disconnect", "p12>p11")]
    )
    heights = np.array([recording.tracks[f"p{i}"].position[:, 2] for i in range(20)])
    assert np.abs(heights[:, :121]).max() < 0.02 and np.abs(heights[:12]).max() < 0.02
    assert heights[12:, -1] == near([-G / 2] * 8, 0.25)
    assert math.dist(*(recording.tracks[name].position[-1] for name in ("p12", "p19"))) == near(
        3.5, 1e-4
    )
    loads = {load.male: load for load in recording.loads}
    for male, beyond in (("p0>beam", 20), ("p5>p4", 15), ("p19>p18", 1)):
        load = loads[male].force[100], loads[male].torque[100]
        assert load == pytest.approx((beyond * G, beyond * G * beyond / 4), rel=0.02)


def test_welding_and_parting_keep_momentum():
    a = {
        "name": "a",
        "shape": ball(),
        "mass": 3,
        "linear_velocity": [0, 4, 0],
        "angular_damping": 0,
    }
    b = {
        "name": "b",
        "shape": ball(),
        "position": [1, 0, 0],
        "linear_velocity": [0, 0, 0],
        "angular_damping": 0,
    }
    sockets = mated("a", "b", (1, 0, 0))
    tracks = run(
        2, gravity=NO_GRAVITY, bodies=[a, b], sockets=sockets, cues=[cue(1, "disconnect", "b>a")]
    ).tracks
    assert 3 * tracks["a"].velocity + tracks["b"].velocity == near([(0, 12, 0)] * 121, 1e-3)
    assert np.linalg.norm(tracks["a"].position - tracks["b"].position, axis=1)[:61] == near(1, 1e-5)
    assert tracks["b"].velocity[70] == near(tracks["b"].velocity[59], 0.3)


@pytest.mark.parametrize(
    "holder", [BEAM, {"name": "beam", "shape": ball(), "mass": 1e6, "layers": []}]
)
@pytest.mark.parametrize(
    "recipe", [{}, {"max_force": 5}, {"max_force": 5, "connection_type": "swing_twist"}]
)
def test_the_joint_closes_the_gap_without_breaking(holder, recipe):
    part = {"name": "part", "shape": ball(), "position": [0.09, 0, 0], "mass": 10}
    sockets = mated("beam", "part", both={"position_tolerance": 0.1}, **recipe)
    recording = run(gravity=NO_GRAVITY, bodies=[holder, part], sockets=sockets)
    assert [event.type for event in recording.events] == ["connect"]
    assert recording.tracks["part"].position[-1] == near((0, 0, 0), 1e-4)


@pytest.mark.parametrize(("kind", "ends"), [("fixed", (30, 0, 70)), ("hinge", (0, 0, 70))])
def test_ignoring_orientation_keeps_what_the_joint_allows(kind, ends):
    part = {"name": "part", "shape": ball(), "rotation_euler": [30, 0, 70]}
    sockets = mated("beam", "part", both={"rotation_tolerance": 180}, connection_type=kind)
    rotation = run(0.3, bodies=[BEAM, part], sockets=sockets).tracks["part"].rotation[-1]
    assert degrees_between(rotation, from_euler(ends)) < 1.5


@pytest.mark.parametrize("welded", [False, True])
def test_collision_is_off_for_just_that_pair_and_only_while_connected(welded):
    block = fixed("block", box(4, 4, 1, position=[0, 0, -0.5]))
    arm = {"name": "arm", "shape": box(1, 0.2, 0.2), "position": [0.5, 0, 0.1]}
    tip = {"name": "tip", "shape": ball(0.05), "position": [1, 0, 0.55]}
    world = world_with(block, arm)
    world.step(5)  # They touch already, which is the case that the engine gets wrong.
    for entry in mated(
        "block", "arm", (0, 0, 0.1), (-0.5, 0, 0), ALONG_Y, connection_type="hinge", collision=False
    ):
        world.add_socket(entry)
    if welded:
        world.add_body(tip)
        for entry in mated("arm", "tip", (0.5, 0, 0.45)):
            world.add_socket(entry)
    world.step(25)
    assert world["arm"].position[2] < -0.05
    if welded:
        assert world["tip"].position[2] == near(0.05, 0.01)
    world["arm>block"].set_enabled(False)
    world["arm>block"].disconnect()
    world.step(120)
    assert world["arm"].position[2] > 0.09


@pytest.mark.parametrize(
    ("height", "collision", "reported"), [(0.3, True, 1), (0.3, False, 0), (0.5, True, 0)]
)
def test_mated_bodies_that_overlap_are_reported(height, collision, reported):
    part = {"name": "part", "shape": box(), "position": [0, 0, height]}
    sockets = mated("ground", "part", (0, 0, height), collision=collision)
    problems = run(0.1, bodies=[ground(), part], sockets=sockets).problems
    assert ["overlap by 20.0 cm" in problem.message for problem in problems] == [True] * reported


def test_a_light_arm_holding_a_hundred_times_its_mass_reads_its_torque():
    arm = {"name": "arm", "shape": box(0.5, 0.1, 0.1), "position": [0.25, 0, 0]}
    load = {"name": "load", "shape": ball(0.2), "position": [1, 0, 0], "mass": 100}
    sockets = mated("beam", "arm", on_part=(-0.25, 0, 0), max_torque=1e6)
    sockets += mated("arm", "load", (0.25, 0, 0), (-0.5, 0, 0), max_torque=1e6)
    peaks = [each.torque.max() for each in run(bodies=[BEAM, arm, load], sockets=sockets).loads]
    assert peaks == pytest.approx([100.25 * G, 50 * G], rel=0.02)


@pytest.mark.parametrize("rate", [24, 60, 240])
@pytest.mark.parametrize("length", [0.25, 1, 6])
@pytest.mark.parametrize("kind", ["hinge", "point"])
def test_a_swinging_load_reads_true_at_the_bottom(kind, length, rate):
    recording = hanging(2, rate, (length, 0, 0), 1.8, connection_type=kind, both=ALONG_Y)
    expected = 2 * G * (1 + 2 / (1 + 0.4 * (0.1 / length) ** 2))
    assert recording.loads[0].force.max() == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("rate", [24, 60])
@pytest.mark.parametrize("factor", [0.97, 1.03])
def test_a_swing_breaks_only_when_it_should(factor, rate):
    limit = factor * 2 * G * (1 + 2 / 1.004)
    recording = hanging(2, rate, (1, 0, 0), 2, connection_type="point", max_force=limit)
    assert len(events(recording, "break")) == (factor < 1)


@pytest.mark.parametrize("rate", [24, 60])
@pytest.mark.parametrize("spin", [5, 30])
def test_a_whirled_load_reads_its_centripetal_force(spin, rate):
    bob = {"name": "bob", "shape": ball(), "position": [0.5, 0, 0], "angular_damping": 0}
    bob |= {"linear_velocity": [0, spin / 2, 0], "angular_velocity": [0, 0, math.degrees(spin)]}
    sockets = mated("beam", "bob", on_part=(-0.5, 0, 0), connection_type="hinge")
    recording = run(0.25, rate, NO_GRAVITY, bodies=[BEAM, bob], sockets=sockets)
    # It is slowing, so the tick's highest reading is the mean over the 1/30 s before that began.
    speeds = np.linalg.norm(recording.tracks["bob"].velocity, axis=1)
    speed = np.interp(0.25 - 1 / rate - 1 / 60, recording.times, speeds)
    assert recording.loads[0].force[-1] == pytest.approx(speed**2 / 0.5, rel=0.02)


@pytest.mark.parametrize("rate", [24, 60])
def test_a_weld_on_a_swinging_arm_reads_true(rate):
    arm = {"name": "arm", "shape": ball(0.02), "position": [0.5, 0, 0], "mass": 0.01}
    bob = {"name": "bob", "shape": ball(0.02), "position": [1, 0, 0], "mass": 2}
    sockets = mated("beam", "arm", on_part=(-0.5, 0, 0), both=ALONG_Y, connection_type="hinge")
    sockets += mated("arm", "bob", on_part=(-0.5, 0, 0))
    weld = run(1, rate, bodies=[BEAM, arm, bob], sockets=sockets).loads[1]
    assert weld.force.max() == pytest.approx(3 * 2 * G, rel=0.02)
    assert weld.torque.max() < 0.02 * 3 * 2 * G * 0.5


@pytest.mark.parametrize("motion", ["kinematic", "static"])
@pytest.mark.parametrize("heading", [0, 90, 170, 180])
def test_a_point_joint_holds_at_every_heading(heading, motion):
    """The chain passes through the hub, with which it doesn't collide."""
    parts = [box(0.5, 0.5, 0.06), hull(0.04, 0.04, 3.9) | {"position": [0, 0.25, 2]}]
    chair = {"name": "chair", "shape": {"type": "compound", "shapes": parts}, "mass": 10}
    chair |= {
        "position": [0, 0, -4],
        "rotation_euler": [0, 0, heading],
        "linear_velocity": [0, 8, 0],
    }
    hub = {"name": "hub", "motion": motion, "shape": box(6, 6, 0.2, position=[0, 0, 0.2])}
    male = socket("m", "chair", "male", (0, 0, 4), rotation_euler=[0, 0, -heading])
    male |= {"connection_type": "point", "collision": False}
    world = world_with(hub, chair, sockets=[male, socket("f", "hub", "female")])
    for _ in range(180):
        world.step()
        assert math.dist(world["m"].position, (0, 0, 0)) < 0.002


@pytest.mark.parametrize("rate", [24, 60])
@pytest.mark.parametrize("spin", [120, -720, 3600, -7200])
@pytest.mark.parametrize("limits", [(-180, 180), (-179, 175), (-20, 50), (0, 0)])
def test_a_hinge_stops_at_its_limit_at_any_speed(limits, spin, rate):
    part = {"name": "part", "shape": box(1, 0.1, 0.1), "angular_velocity": [0, 0, spin]}
    sockets = mated("beam", "part", connection_type="hinge", hinge_limits=limits)
    q = run(2, rate, NO_GRAVITY, bodies=[BEAM, part], sockets=sockets).tracks["part"].rotation
    angles = np.degrees(2 * np.arctan2(q[:, 2], q[:, 3]))
    give = 0.3 + abs(spin) / 3600
    assert limits[0] - give < angles.min() and angles.max() < limits[1] + give
    assert (angles.max() if spin > 0 else angles.min()) == near(limits[spin > 0], give)


def test_a_hinge_goes_from_one_half_turn_stop_to_the_other_and_holds_there():
    world = world_with(
        BEAM,
        {"name": "part", "shape": ball(), "position": [1, 0, 0], "angular_damping": 0},
        sockets=mated("beam", "part", on_part=(-1, 0, 0), connection_type="hinge", hinge_limits=[-180, 180]),
        gravity=NO_GRAVITY,
    )  # fmt: skip
    part, angles = world["part"], [0.0]
    for push in (0.3, -0.3):
        for _ in range(90):
            x, y, _ = part.position
            part.push((-y * push, x * push, 0))
            world.step()
            angles.append(math.atan2(part.position[1], part.position[0]))
    assert np.degrees(np.unwrap(angles))[[90, 180]] == near((180, -180), 1)


@pytest.mark.parametrize(("start", "kept"), [(90, 0.55), (30, 0.9), (10, 0.98)])
def test_a_pendulum_loses_no_more_than_the_manual_says(start, kept):
    angle = math.radians(start)
    arm = (math.sin(angle), 0, -math.cos(angle))
    z = hanging(1, 24, arm, 60, connection_type="hinge", both=ALONG_Y).tracks["bob"].position[:, 2]
    assert (1 + z[-72:].max()) / (1 + arm[2]) == near(kept, 0.02)


def test_a_load_held_flat_against_a_magnet_reads_steadily():
    def swung(time):
        angle = 0.1 * time**2
        return (4 * math.cos(angle), 4 * math.sin(angle), 0), about_z(angle)

    magnet = driven("magnet", {"type": "cylinder", "radius": 0.5, "height": 0.3}, swung)
    crate = {"name": "crate", "shape": box(0.9), "position": [4, 0, -0.6], "mass": 60}
    sockets = mated("magnet", "crate", (0, 0, -0.15), (0, 0, 0.45), max_force=1e4)
    force = run(3, bodies=[magnet, crate], sockets=sockets).loads[0].force
    assert force[10:] == pytest.approx(60 * G, rel=0.03)
