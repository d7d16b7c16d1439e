"""Throws that are aimed."""

import math

import numpy as np
import pytest
from builders import NO_SHAPE, G, ball, box, cue, driven, events, fixed, ground, near, run
from handling import at_table, hands, person, refusals, take

from hitchpoint.core import InvalidValueError, Scenario, simulate
from hitchpoint.core.math import transform as tf


def from_a_swing(throw, rate=60, hold="rigid", bodies=(), **item):
    def swing(time):
        return (0, 0, 3), tf.from_rotation_vector((0, 6 * time, 0))

    item = {"name": "ball", "shape": ball(position=(0.1, 0, 0)), "position": (1, 0, 3), **item}
    return run(
        3,
        rate,
        bodies=[ground(), driven("arm", NO_SHAPE, swing), item, *bodies],
        grab_points=[{"name": "grip", "body": "ball"}],
        grabbers=[{"name": "claw", "parent": "arm", "hold": hold, "break_distance": 0}],
        cues=[cue(0, "grab", "claw", "ball"), throw],
    )


def centre(result, time):
    return result.tracks["ball"].pose_at(round(time * result.rate)).point((0.1, 0, 0))


@pytest.mark.parametrize("rate", [24, 60, 240])
@pytest.mark.parametrize("time", [0.25, 0.5, 0.75, 1.0])
@pytest.mark.parametrize("hold", ["rigid", "spring"])
def test_the_centre_arrives_from_any_moment_of_a_swing(rate, time, hold):
    throw = cue(time, "throw", "claw", position=(4, -9, 2), flight_time=1.5)
    result = from_a_swing(throw, rate, hold)
    assert centre(result, time + 1.5) == near((4, -9, 2), 0.003)
    start = centre(result, time)
    halfway = np.add(np.add(start, (4, -9, 2)) / 2, (0, 0, G * 1.5**2 / 8))
    assert centre(result, time + 0.75) == near(halfway, 0.02)


@pytest.mark.parametrize("item", [{}, {"linear_damping": 0.8}, {"gravity_factor": 0.2}])
def test_it_meets_a_target_that_moves_on_a_track(item):
    def circling(time):
        return (8 * math.cos(time), 8 * math.sin(time), 1), tf.NO_ROTATION

    throw = cue(1, "throw", "claw", "hoop", flight_time=1.25)
    result = from_a_swing(throw, bodies=[driven("hoop", NO_SHAPE, circling)], **item)
    assert centre(result, 2.25) == near(circling(2.25)[0], 0.003)


def test_a_wall_in_the_way_stops_it():
    wall = fixed("wall", box(20, 0.2, 20), position=(0, -4, 0))
    result = from_a_swing(cue(0.5, "throw", "claw", position=(0, -9, 2)), bodies=[wall])
    assert result.tracks["ball"].position[:, 1].min() > -4.1


def test_a_hand_lobs_with_an_underarm_swing_and_another_catches():
    bob = person("bob", position=(0, -5, 0), rotation_euler=(0, 0, 180))
    aim = (-0.1, -4.5, 1.3)
    cues = (
        take(),
        cue(2.5, "throw", "ann.right", position=aim, flight_time=1),
        take(3.5, "bob.left"),
    )
    result = simulate(at_table(*cues, duration=5, characters=[bob], grabbers=hands("bob")))
    cup = result.tracks["cup"].position
    assert refusals(result) == [] and cup[210] == near(aim, 0.003)
    assert cup[120:150, 1].max() > 0 > cup[150, 1] + 0.4
    assert events(result, "grab")[1].subject == "bob.left" and cup[-1, 2] > 0.9


def test_an_aimed_throw_takes_one_aim():
    for fields in (
        {"position": (0, 0, 0), "target": "cup"},
        {"velocity": (1, 0, 0), "flight_time": 1},
    ):
        with pytest.raises(InvalidValueError):
            Scenario.from_dict(at_table({**cue(1, "throw", "ann.right"), **fields}))
