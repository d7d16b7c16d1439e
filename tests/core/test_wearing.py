"""Sockets, seats and grab points on a character."""

import math

import numpy as np
import pytest
from builders import box, cue, events, ground, near, socket, story
from handling import at_table, gap, hands, jerk, person, refusals, take, ticks_of

from hitchpoint.core import InvalidValueError, Scenario, analyze, simulate

HIPS = 0.48 * 1.8


def with_sword(*cues, duration=8, **recipe):
    sword = {"name": "sword", "shape": box(0.04, 0.04, 0.7), "position": (0.25, -0.1, HIPS - 0.2)}
    return {
        "world": {"duration": duration},
        "bodies": [ground(), sword],
        "characters": [person()],
        "sockets": [
            socket("scabbard", "ann", "female", (0.25, -0.1, 0), node="hips"),
            socket("blade", "sword", "male", (0, 0, 0.2), **recipe),
        ],
        "seats": [{"name": "seat", "body": "ground", "position": (9, 9, 0.45)}],
        "grab_points": [{"name": "hilt", "body": "sword", "position": (0, 0, 0.3)}],
        "grabbers": hands(),
        "cues": list(cues),
    }


def test_a_sword_is_worn_drawn_and_sheathed_on_the_move():
    cues = [
        cue(0.2, "walk", "ann", velocity=(1.2, 0.5, 0)),
        take(2, target="sword"),
        cue(4, "put_down", "ann.right", "scabbard"),
        cue(5, "sit", "ann", "seat"),
        take(7, target="hilt"),
    ]
    for world in ticks_of(with_sword(*cues)):
        is_drawn = 2 <= world.time < 4 or world.time >= 7
        assert world["scabbard"].is_connected != is_drawn, world.time
        if not is_drawn:
            assert gap(world["scabbard"], world["blade"])[0] < 1e-4
        if 1 < world.time < 5:
            assert world["ann"].velocity == near((1.2, 0.5, 0), 1e-3)
    assert refusals(world) == [] and not events(world, "near_miss")
    assert jerk(simulate(with_sword(*cues, duration=4.9)), "sword") < 0.015


def test_a_lantern_swings_from_a_belt_and_comes_along_to_a_seat():
    cues = cue(0.2, "walk", "ann", velocity=(0, -1.5, 0)), cue(3, "sit", "ann", "seat")
    turns = []
    for world in ticks_of(with_sword(*cues, duration=4, connection_type="swing_twist")):
        apart, turn = gap(world["scabbard"], world["blade"])
        assert apart < 0.02
        turns.append(turn)
    assert max(turns) > 10 and world["blade"].is_connected


def piggyback(*cues):
    return {
        "world": {"duration": 4},
        "bodies": [ground()],
        "characters": [person("kid", height=1.1, position=(1, 0, 0)), person()],
        "seats": [
            {"name": "back", "body": "ann", "node": "chest", "position": (0, 0.25, 0)},
            {"name": "lap", "body": "kid", "node": "hips"},
        ],
        "cues": [cue(0.5, "sit", "kid", "back"), cue(1, "walk", "ann", velocity=(2, 0, 0)), *cues],
    }


def test_one_character_carries_another():
    scene = piggyback(cue(2, "sit", "ann", "lap"), cue(3, "detach", "kid"))
    for world in ticks_of(scene):
        if 0.5 <= world.time < 3:
            chest = world["ann"].node_pose("chest")
            assert world["back"].position == near(chest.point((0, 0.25, 0)))
            assert math.dist(world["kid"].node("hips"), world["back"].position) < 0.12
        if world.time == 3:
            assert world["kid"].velocity[0] == near(2, 0.3)
    assert "carries itself" in refusals(world)[0] and world["kid"].is_grounded
    result = simulate(scene)
    assert (result.rides[0].body, result.rides[0].seat) == ("ann", "back")
    assert np.isfinite(result.tracks["kid"].position).all() and analyze(scene, result).rides


def test_points_go_with_their_character_and_drop_what_they_held():
    result = simulate(with_sword(cue(1, "destroy", "ann"), duration=3))
    assert ("disconnect", "blade", "scabbard") in story(result)
    assert result.tracks["sword"].position[-1, 2] < 0.36


def test_a_node_is_only_for_a_point_on_a_character():
    with pytest.raises(InvalidValueError, match='"cup" is a body'):
        Scenario.from_dict(at_table(sockets=[socket("peg", "cup", "male", node="hips")]))
