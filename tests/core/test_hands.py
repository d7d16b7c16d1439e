"""Hands: reaching, holding rigidly, giving, and putting down."""

import math
import re

import numpy as np
import pytest
from builders import ball, box, cue, driven, events, fixed, gliding, ground, mated, near, run, story
from handling import AHEAD, at_table, gap, hands, jerk, person, refusals, take, ticks_of

from hitchpoint.core import InvalidValueError, Recording, RefusedError, World, simulate
from hitchpoint.core.math import transform as tf

SEAT = {"name": "seat", "body": "ground", "position": (2, 2, 0.45)}
BOB = person("bob", position=(0, 1.1, 0))


@pytest.mark.parametrize(("heading", "size", "rate"), [(0, 1, 60), (130, 0.5, 24), (-75, 2, 120)])
def test_a_hand_reaches_and_then_holds_exactly_through_walking_and_sitting(heading, size, rate):
    away = tf.rotate(tf.about_z(math.radians(heading)), (size, size, 0))
    cues = take(), cue(1.5, "walk", "ann", velocity=away), cue(3, "sit", "ann", "seat", ease=0.4)
    scene = at_table(*cues, heading=heading, size=size, rate=rate, seats=[SEAT])
    gaps = []
    for world in ticks_of(scene):
        gaps.append(gap(world["ann.right"], world["handle"]))
        if world.time < 1:
            assert world["cup"].position == near(scene["bodies"][2]["position"], 2e-3)
    gaps = np.array(gaps)
    assert gaps[rate // 2, 0] == near(gaps[rate // 4, 0], 1e-3) and gaps[rate // 2, 0] > 0.3 * size
    assert gaps[rate:, 0].max() < 1e-4 and gaps[rate:, 1].max() < 0.1
    assert world["ann"].seat and refusals(world) == []


def test_nothing_jumps_on_being_taken_given_or_let_go():
    cues = [
        take(),
        cue(1.7, "walk_to", "ann", position=(0, 0.15, 0)),
        cue(3.5, "give", "ann.right", "bob.left"),
        cue(5.5, "put_down", "bob.left", ease=1),
    ]
    result = simulate(at_table(*cues, duration=7, characters=[BOB], grabbers=hands("bob")))
    assert refusals(result) == [] and events(result, "give")[0].details == {"item": "cup"}
    assert jerk(result, "cup") < 0.012
    cup = result.tracks["cup"]
    assert cup.position[-1, 2] == near(0.06, 2e-3) and cup.position[-1] == near(
        cup.position[330], 2e-3
    )
    assert [(each.holder, each.first, each.last) for each in result.carries] == [
        ("ann.right", 60, 210),
        ("bob.left", 210, 330),
    ]
    again = Recording.from_dict(result.to_dict())
    assert again.carries[1].poses == near(result.carries[1].poses)


def test_it_stoops_for_what_is_on_the_floor_and_its_feet_stay():
    stone = {"name": "stone", "shape": box(0.1), "position": (0.3, -0.2, 0.05)}
    feet, heads = [], []
    for world in ticks_of(at_table(take(1, "ann.left", "stone"), duration=2, bodies=[stone])):
        feet.append(world["ann"].node("left_foot"))
        heads.append(world["ann"].node("head")[2])
    assert refusals(world) == [] and world["stone"].position[2] > 0.6
    assert np.ptp(feet, axis=0).max() < 0.01
    assert min(heads) < 1.1 and heads[-1] == near(heads[0], 1e-3)


def test_out_of_reach_is_refused_with_the_shortfall():
    def shortfall(distance):
        far = {
            "name": "far",
            "shape": ball(0.04),
            "position": (-0.2, -distance, 1.4),
            "gravity_factor": 0,
        }
        result = simulate(at_table(take(target="far"), duration=2, bodies=[far]))
        assert result.tracks["far"].position[-1] == near(far["position"]) and result.carries == []
        return int(re.search(r"out of reach .* by (\d+) cm", refusals(result)[0])[1])

    assert shortfall(3) - shortfall(2) == pytest.approx(100, abs=2)


def test_a_hand_takes_the_point_that_is_meant_for_it():
    points = [{"name": "lefts", "body": "cup", "position": (0.06, 0, 0), "hand": "left", **AHEAD}]
    scene = at_table(
        take(1, "ann.left", "lefts"), take(2, "ann.right", "lefts"), grab_points=points
    )
    result = simulate(scene)
    assert events(result, "grab")[0].details == {"point": "lefts"}
    assert "is for the left hand" in refusals(result)[0]


@pytest.mark.parametrize("posed", [[], ["left_arm", "right_arm"]])
@pytest.mark.parametrize(
    ("size", "rights", "lefts", "second"),
    [
        ((0.4, 0.3, 0.3), (-0.2, 0, 0), (0.2, 0, 0), 1),
        ((0.05, 0.9, 0.1), (0, 0.2, 0), (0, -0.1, 0), 2),
    ],
    ids=["crate", "rifle"],
)
def test_the_first_hand_leads_and_the_second_stays_on_its_point(size, rights, lefts, second, posed):
    scene = at_table(
        take(1, "ann.right", "right"),
        take(second, "ann.left", "left"),
        cue(2.5, "walk", "ann", velocity=(1, 1, 0)),
        cue(4, "drop", "ann.right"),
        duration=5,
        grab_points=[
            {"name": "right", "body": "load", "position": rights, **AHEAD},
            {"name": "left", "body": "load", "position": lefts, **AHEAD},
        ],
    )
    scene["bodies"][2:] = [
        {"name": "load", "shape": box(*size), "position": (0, -0.6, 0.8 + size[2] / 2)}
    ]
    del scene["grab_points"][0]
    scene["characters"][0]["posed"] = posed
    for world in ticks_of(scene):
        if 1 <= world.time < 4:
            assert gap(world["ann.right"], world["right"])[0] < 1e-4
        if second <= world.time:
            assert gap(world["ann.left"], world["left"])[0] < 1e-3, world.time
    assert refusals(world) == [] and world["ann.left"].held_body is world["load"]


def test_a_rigid_hold_pushes_things_aside_and_is_never_held_back():
    path = driven("arm", {"type": "none"}, gliding((2, 0, 0), (0, 0, 0.3)))
    result = run(
        2,
        bodies=[
            ground(),
            path,
            {"name": "bat", "shape": box(0.2), "position": (1, 0, 0.3), "mass": 0.1},
            {"name": "crate", "shape": box(0.5), "position": (2, 0, 0.25), "mass": 200},
            fixed("wall", box(0.1, 4, 0.2), position=(3, 0, 0.65)),
        ],
        grab_points=[{"name": "middle", "body": "bat"}],
        grabbers=[{"name": "claw", "parent": "arm", "hold": "rigid"}],
        cues=[cue(0, "grab", "claw", "bat")],
    )
    assert result.tracks["bat"].position[:, 0] == near(1 + 2 * result.times, 1e-5)
    assert result.tracks["crate"].position[-1, 0] > 5


@pytest.mark.parametrize("rate", [30, 120])
def test_what_is_dropped_keeps_the_velocity_of_the_hold_point(rate):
    def swing(time):
        return (0, 0, 5), tf.about_z(3 * time)

    result = run(
        2,
        rate,
        bodies=[
            driven("arm", {"type": "none"}, swing, rate=240),
            {"name": "bat", "shape": box(0.2), "position": (1, 0, 5)},
        ],
        grab_points=[{"name": "middle", "body": "bat"}],
        grabbers=[{"name": "claw", "parent": "arm", "hold": "rigid"}],
        cues=[cue(0, "grab", "claw", "middle"), cue(1, "drop", "claw")],
    )
    assert result.tracks["bat"].velocity[-1, :2] == near((-3 * math.sin(3), 3 * math.cos(3)), 0.02)


def test_a_socketed_body_is_pulled_out_and_keeps_what_is_socketed_in_it():
    lid = {
        "name": "lid",
        "shape": box(0.08, 0.08, 0.01),
        "position": (-0.2, -0.55, 0.925),
        "mass": 0.05,
    }
    sockets = mated("table", "cup", (-0.2, 0.2, 0.46)) + mated("cup", "lid", (0, 0, 0.065))
    result = simulate(at_table(take(), duration=3, bodies=[lid], sockets=sockets))
    assert story(result)[2:] == [
        ("disconnect", "cup>table", "table<cup"),
        ("grab", "ann.right", "cup"),
    ]
    cup, lid = (result.tracks[name].position[-1] for name in ("cup", "lid"))
    assert math.dist(cup, lid) == near(0.065, 1e-4) and cup[2] > 0.95


@pytest.mark.parametrize("where", [{}, {"target": "table"}, {"position": (0.1, -0.6, 0.8)}])
def test_a_cup_is_put_down_upright_and_stays(where):
    result = simulate(at_table(take(), {**cue(2.5, "put_down", "ann.right"), **where}))
    cup = result.tracks["cup"]
    assert refusals(result) == [] and cup.position[-1, 2] == near(0.86, 2e-3)
    assert np.ptp(cup.position[150:], axis=0).max() < 2e-3
    assert tf.rotate(cup.rotation[-1], tf.UP) == near(tf.UP, 1e-3)
    assert cup.position[-1, :2] == near(where.get("position", cup.position[-1])[:2], 2e-3)


def test_what_can_not_be_put_down_or_given_stays_in_the_hand():
    far = person("bob", position=(0, 5, 0))
    cues = (
        take(),
        cue(2, "put_down", "ann.right", position=(3, 0, 0)),
        cue(3.5, "give", "ann.right", "bob.left"),
    )
    scene = at_table(*cues, duration=5, characters=[far], grabbers=hands("bob"))
    *_, world = ticks_of(scene)
    assert ["out of reach" in reason for reason in refusals(world)] == [True, True]
    assert gap(world["ann.right"], world["handle"])[0] < 1e-4 and not world["bob.left"].held_body


def test_live_commands_reach_first_when_given_an_ease():
    world = World()
    scene = at_table()
    for body in scene["bodies"]:
        world.add_body(body)
    world.add_character(person())
    hand = world.add_grabber(hands()[1])
    assert hand.grab(ease=0.5) is world["cup"] and hand.held_body is None
    world.step(30)
    assert hand.held_body is world["cup"]
    world.step(60)
    hand.put_down("table")
    world.step(60)
    assert hand.held_body is None and world["cup"].position[2] == near(0.86, 2e-3)
    with pytest.raises(RefusedError, match="which is static"):
        hand.grab("table")
    with pytest.raises(InvalidValueError, match="needs a character"):
        world.add_grabber(hand="left", parent="cup")
    with pytest.raises(InvalidValueError, match="has a right hand already"):
        world.add_grabber(hand="right", parent="ann")


def test_a_hand_with_a_spring_pulls_to_its_palm():
    scene = at_table(take(), duration=4)
    scene["grabbers"] = hands(hold="spring")
    *_, world = ticks_of(scene)
    assert gap(world["ann.right"], world["handle"])[0] < 0.005 and world["cup"].position[2] > 0.95
