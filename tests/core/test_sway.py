"""Riders give to the forces that they feel."""

import pytest
from builders import *

from hitchpoint.core import Scenario, analyze
from hitchpoint.core.math import transform as tf
from hitchpoint.core.scenario.presets import BUILT_IN
from hitchpoint.core.simulation.recorder import Recorder

DRIVER = {
    key: value
    for key, value in BUILT_IN["DRIVER"].settings.to_dict().items()
    if key in ("back_angle", "knee", "foot", "filters")
}


def pinned(node, *position):
    return {
        "filters": [{"node": node, "filters": [{"type": "pin", "place": {"position": position}}]}]
    }


def pushed(acceleration, heading=0.0, start=0.5):
    """From rest, steadily; the acceleration is in the rider's axes."""
    way = np.array(tf.rotate(about_z(heading), acceleration))
    return lambda time: (way * max(time - start, 0) ** 2 / 2, about_z(heading))


def riding(path, seat=None, rate=60, duration=4, **character):
    world = world_with(driven("cart", NO_SHAPE, path, duration + 1, rate), rate=rate)
    rider = world.add_character("rider", **{"sway": 1, **character})
    world.add_seat("seat", body="cart", **(seat or {})).enter(rider)
    return world, rider


def lean(rider, node="chest"):
    """Degrees toward its X and its Y."""
    x, y, z = tf.rotate(rider.pose.node(node).rotation, tf.UP)
    return np.degrees([math.atan2(x, z), math.atan2(y, z)])


def leans(world, rider, seconds, node="chest", every=0.1):
    found = []
    for _ in range(round(seconds / every)):
        world.step(round(every * world.settings.rate))
        found.append(lean(rider, node))
    return np.array(found)


@pytest.mark.parametrize(("height", "heading"), [(1.8, 0), (1.2, 2), (2.0, -1)])
def test_at_one_g_sideways_a_driver_leans_outward_and_settles_with_hands_on_the_wheel(
    height, heading
):
    world, rider = riding(pushed((G, 0, 0), heading), DRIVER, height=height, grip=True)
    hands = {node: rider.pose.node(node) for node in ("left_hand", "right_hand")}
    for _ in range(200):
        world.step()
        for node, start in hands.items():
            assert rider.pose.node(node).position == near(start.position, 0.002)
            assert degrees_between(rider.pose.node(node).rotation, start.rotation) < 0.01
    settled = leans(world, rider, 0.5)
    assert -13 < settled[-1, 0] < -8 and np.ptp(settled, axis=0).max() < 0.02
    assert lean(rider, "head")[0] < settled[-1, 0] - 5 and told(world) == []


@pytest.mark.parametrize("push", [(G, 0, 0), (-3 * G, -G, 0), (0, G, G), (0, -2 * G, -2 * G)])
@pytest.mark.parametrize("pin", [(0.2, -0.575, 0.55), (0.78, 0, 0.6), (0.2, 0.1, 1.17)])
def test_an_arm_at_full_stretch_limits_the_lean(push, pin):
    world, rider = riding(pushed(push), pinned("left_hand", *pin), sway=3)
    for _ in range(90):
        world.step()
        on_cart = world["cart"].transform.inverse().point(rider.node("left_hand"))
        assert math.dist(on_cart, pin) < 0.01


def test_it_is_a_damped_spring_at_any_rate():
    natural, damping, times = math.tau * 1.45, 0.5, np.arange(1, 21) / 10 - 0.5
    ringing, after = natural * math.sqrt(1 - damping**2), np.maximum(times, 0)
    swing = np.cos(ringing * after) + damping * natural / ringing * np.sin(ringing * after)
    expected = -12 * 0.2 * (1 - np.exp(-damping * natural * after) * swing)
    for rate in (20, 60, 240):
        world, rider = riding(pushed((0.2 * G, 0, 0)), rate=rate)
        assert leans(world, rider, 2)[:, 0] == near(expected, 0.2 if rate == 20 else 0.06)


def test_the_head_lags_the_chest():
    peaks = [
        leans(*riding(pushed((G / 2, 0, 0))), 1.5, node, 1 / 60)[:, 0].argmin()
        for node in ("chest", "head")
    ]
    assert 2 <= peaks[1] - peaks[0] <= 12


def test_braking_and_weight_bow_it_but_a_launch_puts_it_only_against_the_backrest():
    def pitch(push, **seat):
        return leans(*riding(pushed(push), seat), 3)[:, 1]

    assert pitch((0, G, 0))[-1] < -10 and pitch((0, 0, 2 * G))[-1] < -5
    assert pitch((0, -5 * G, 0)).max() <= 1.001 and pitch((0, 20 * G, 0)).min() >= -28.001
    assert pitch((0, -G, 0), position_node="feet")[-1] > 7


@pytest.mark.parametrize("tilt", [0, 20])
def test_a_still_seat_makes_no_more_keys(tilt):
    seat = {"name": "seat", "body": "chair", "rotation_euler": (0, tilt, 0)}
    recording = run(
        bodies=[fixed("chair")],
        characters=[{"name": "rider", "sway": 1, "posed": []}],
        seats=[seat],
        cues=[cue(0.2, "sit", "rider", "seat", ease=0.3)],
    )
    assert {len(track.ticks) for track in recording.poses["rider"].values()} == {1}
    assert ("head" in recording.poses["rider"]) == bool(tilt)


def test_boarding_at_speed_and_teleports_are_no_force():
    def path(time):
        return (30 * time, 500 * (time > 1), 0), about_z(2 * (time > 1))

    for rate in (30, 120):
        assert np.abs(leans(*riding(path, rate=rate), 2.5, "head")).max() < 0.05


def test_what_is_tracked_posed_or_pinned_is_left_alone():
    def swayed(seat=None, **character):
        world, rider = riding(pushed((G, 0, 0)), seat, **character)
        before = rider.local_pose()[0]
        world.step(90)
        return {part for part, turn in rider.local_pose()[0].items() if turn != before.get(part)}

    assert swayed() == {"spine", "chest", "head"}
    assert (
        swayed(tracked=["head"])
        == swayed(posed=["head", "left_arm", "right_arm"])
        == {"spine", "chest"}
    )
    assert swayed(tracked=["chest"]) == {"head"}
    assert swayed(sway=0) == swayed(pinned("head", 0, 0, 0.756)) == set()
    assert swayed({"position_node": "feet"}, posed=["trunk"]) == set()


def test_the_rides_figures_are_still_the_seats():
    def figures(sway):
        scenario = Scenario.from_dict(
            {
                "world": {"duration": 2},
                "bodies": [driven("table", NO_SHAPE, turning(2))],
                "characters": [{"name": "rider", "sway": sway}],
                "seats": [{"name": "seat", "body": "table", "position": (2.5, 0, 0)}],
                "cues": [cue(0, "sit", "rider", "seat")],
            }
        )
        return analyze(scenario, simulate(scenario)).rides[0].g

    assert figures(1).tolist() == figures(0).tolist() and abs(figures(1)[60, 1]) == near(
        10 / G, 0.01
    )


@pytest.mark.parametrize("seat", [{}, DRIVER, {"position_node": "none"}])
@pytest.mark.parametrize("ticks", [12, 150])
def test_the_recorded_sway_is_the_live_one_whether_or_not_that_is_looked_at(seat, ticks):
    def shaken(time):
        return (0.5 * math.sin(6 * time), 0.6 * math.sin(5 * time), 0), about_z(time)

    def run(look):
        world, rider = riding(shaken, seat, sway=2)
        recorder, live = Recorder(world, ticks), []
        for tick in range(ticks):
            world.step(1 if tick else 0)
            recorder.record()
            if look:
                live.append(rider.local_pose()[0])
        return recorder.finish().poses["rider"], live

    (tracks, live), (unseen, _) = run(look=True), run(look=False)
    assert len(tracks["head"].ticks) > ticks / 2
    for segment, track in tracks.items():
        assert track.to_dict() == unseen[segment].to_dict()
        held = np.arange(track.ticks[0], ticks)
        wanted = [[*live[tick][segment].position, *live[tick][segment].rotation] for tick in held]
        assert track.moves[track.keys_at(held)] == near(np.array(wanted), 1e-9)
