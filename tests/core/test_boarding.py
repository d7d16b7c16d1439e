"""Walking over to a seat and getting in, and getting out again."""

import pytest
from builders import *

from hitchpoint.core import Scenario, analyze
from hitchpoint.core.math import transform as tf
from hitchpoint.core.simulation.cueing import carry_out, cues_by_tick
from hitchpoint.core.simulation.runner import build_world

# A tub that is open at the top: its floor, and four sides whose rim is 1 m up. (size, centre) each.
RIM = 1.0
TUB = [((1.0, 1.6, 0.1), (0, 0, 0.25))]
TUB += [((0.06, 1.6, 0.8), (x, 0, 0.6)) for x in (-0.5, 0.5)]
TUB += [((1.0, 0.06, 0.8), (0, y, 0.6)) for y in (-0.8, 0.8)]
CHAIR = mesh(((0.5, 0.5, 0.45), (0, -0.08, 0.225)), ((0.5, 0.06, 0.5), (0, 0.2, 0.7)))


def scenario(bodies, cues, seat=None, rider=None, duration=9, rate=60, seats=()):
    return Scenario.from_dict(
        {
            "world": {"duration": duration, "rate": rate},
            "bodies": [ground(), *bodies],
            "characters": [{"name": "rider", "position": (2.5, -1, 0), **(rider or {})}],
            "seats": [
                {"name": "seat", "body": "it", "position": (0, 0, 0.45), **(seat or {})},
                *seats,
            ],
            "cues": cues,
        }
    )


def in_and_out(out=5.5, **fields):
    return [
        cue(0, "sit", "rider", "seat", approach=True, **fields),
        cue(out, "detach", "rider", step_out=True),
    ]


def played(scene):
    """The world at the end, and where the rider's left hip was at each tick."""
    world, due, hips = build_world(scene), cues_by_tick(scene), []
    for tick in range(scene.world.last_tick):
        for each in due.get(tick, ()):
            carry_out(world, each)
        rider = world["rider"]
        hips.append(np.add(rider.node("left_hip"), rider.node("right_hip")) / 2)
        world.step()
    return world, np.array(hips)


def sitting(source):
    return [kind for kind, *_ in story(source) if kind != "arrive"]


@pytest.mark.parametrize(
    ("height", "degrees", "rate"), [(1.8, 0, 60), (1.2, 130, 30), (2.1, -70, 120)]
)
def test_the_pelvis_goes_over_the_side_that_is_drawn(height, degrees, rate):
    turn = about_z(math.radians(degrees))
    solid = box(1.06, 1.66, 0.8, position=(0, 0, 0.6))
    tub = fixed("it", solid, drawn_shape=mesh(*TUB), rotation=turn)
    start = {"height": height, "position": tf.rotate(turn, (2.5, -1, 0))}
    world, hips = played(scenario([tub], in_and_out(), rider=start, rate=rate))
    assert sitting(world) == ["attach", "detach"] and not world.problems
    x, _, z = np.array([tf.rotate(tf.inverse(turn), point) for point in hips]).T
    over = np.abs(x - 0.5) < 0.03
    assert over[: 5 * rate].any() and over[6 * rate :].any() and z[over].min() > RIM + 0.05 * height
    assert (x[round(5.4 * rate)], z[round(5.4 * rate)]) == near((0, 0.45 + 0.045 * height), 0.01)
    assert np.linalg.norm(np.diff(hips, axis=0), axis=1).max() * rate < 4
    assert world["rider"].is_grounded and 0.8 < x[-1] < 1 and not world.context.teleports


def test_a_chair_is_sat_on_from_the_front_and_from_the_side_at_a_table():
    world, hips = played(scenario([fixed("it", CHAIR)], in_and_out()))
    assert hips[-1, 0] == near(0, 0.01) and -0.8 < hips[-1, 1] < -0.6
    assert tf.heading(world["rider"].rotation) == near(0)
    table = fixed("table", box(1, 0.8, 0.05), position=(0, -0.75, 0.75))
    world, hips = played(
        scenario([fixed("it", CHAIR), table], in_and_out(), rider={"position": (2.5, 1, 0)})
    )
    assert sitting(world) == ["attach", "detach"]
    assert abs(hips[-1, 0]) > 0.5 and world["rider"].position[2] == near(0, 0.01)


def test_its_own_entry_is_used_both_ways_and_ease_is_the_time_taken():
    entry = {"position": (1, 0.3, 0.2), "rotation_euler": (0, 0, 90)}
    scene = scenario([fixed("it", CHAIR)], in_and_out(ease=0.8), {"entry": entry})
    recording = simulate(scene)
    (ride,), track = recording.rides, recording.tracks["rider"]
    assert ride.ease == 0.8
    for tick in (ride.first, -1):
        assert track.position[tick] == near((1, 0.3, 0), 0.03)
    assert tf.heading(track.rotation[-1]) == near(math.pi / 2, 1e-3)
    assert ride.seated().last == round(5.5 * 60) - 1
    assert analyze(scene, recording).rides[0].position[-1] == near((0, 0, 0.45), 1e-3)


@pytest.mark.parametrize(("speed", "left_with"), [(0.3, 0), (4, 4)])
def test_it_steps_on_to_ground_that_passes_slowly_and_else_keeps_the_speed(speed, left_with):
    cart = driven("it", CHAIR, gliding((0, -speed, 0)))
    cues = [cue(0, "sit", "rider", "seat"), cue(0.5, "detach", "rider", step_out=True)]
    recording = simulate(scenario([cart], cues, {"entry": {"position": (0.9, 0, 0)}}, duration=3.5))
    last, track = recording.rides[0].last, recording.tracks["rider"]
    assert track.velocity[last + 1] == near((0, -left_with, 0), 1e-3)
    travelled = speed * (0.5 if not left_with else (last + 1) / 60)
    assert track.position[last + 1] == near((0.9, -travelled, 0), 0.02)


def test_cues_wait_until_it_is_out_and_a_second_seat_is_walked_to():
    other = {"name": "other", "body": "second", "position": (0, 0, 0.45)}
    bodies = [fixed("it", CHAIR), fixed("second", CHAIR, position=(2, 0, 0))]
    start = [cue(0, "sit", "rider", "seat")]
    leaving = [
        cue(0.2, "detach", "rider", step_out=True),
        cue(0.4, "walk_to", "rider", position=(0, -3, 0)),
    ]
    world, _ = played(scenario(bodies, start + leaving, duration=5))
    assert world["rider"].position == near((0, -3, 0), 0.02) and sitting(world) == [
        "attach",
        "detach",
    ]
    changing = [cue(0.2, "sit", "rider", "other", approach=True)]
    world, _ = played(scenario(bodies, start + changing, seats=[other], duration=7))
    assert world["rider"].seat.name == "other" and not world["rider"].is_climbing


def test_it_says_when_there_is_no_way_in():
    lid = ((1.06, 1.66, 0.06), (0, 0, 1.0))
    world, _ = played(scenario([fixed("it", mesh(*TUB, lid))], in_and_out()[:1], duration=4))
    assert world["rider"].is_attached and "finds no opening" in world.problems[0].message
    aloft = fixed("it", position=(0, 0, 9))
    (refused,) = simulate(scenario([aloft], in_and_out()[:1], duration=0.1)).events
    assert 'nowhere to stand beside seat "seat"' in refused.details["reason"]
    (early,) = simulate(scenario([fixed("it", CHAIR)], in_and_out(0.2), duration=0.3)).events
    assert "still on its way" in early.details["reason"]


def test_a_seat_that_is_closed_or_destroyed_meanwhile_refuses():
    for change in (cue(0.5, "set_enabled", "seat", value=False), cue(0.5, "destroy", "it")):
        recording = simulate(
            scenario([fixed("it", CHAIR)], [*in_and_out()[:1], change], duration=4)
        )
        assert len(events(recording, "refused")) == 1 and not recording.rides


def test_another_walk_calls_it_off():
    cues = [*in_and_out()[:1], cue(0.5, "walk", "rider", velocity=(0, 0, 0))]
    assert not simulate(scenario([fixed("it", CHAIR)], cues, duration=4)).events


def test_an_eased_detach_glides_to_the_exit():
    seat = {"restore_mode": "exit_point", "restore_reference": {"position": (3, 0, 0)}}
    cues = [cue(0, "sit", "rider", "seat"), cue(0.5, "detach", "rider", ease=1)]
    recording = simulate(scenario([fixed("it", CHAIR)], cues, seat, duration=2))
    assert recording.tracks["rider"].position[[30, 60, 90], 0] == near((0, 1.5, 3), 1e-3)
    assert recording.jumps["rider"] == [0]
