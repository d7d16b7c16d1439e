"""A rider's mass on a swing and a seesaw."""

import math

import numpy as np
import pytest
from builders import NO_SHAPE, G, ball, box, cue, fixed, mated, run, world_with

SIDEWAYS = {"rotation_euler": (90, 0, 0)}


def swing(weighted=True, rate=60, seat_on="board", extra=(), extra_sockets=(), **board):
    plank = {
        "name": "board",
        "shape": box(0.4, 0.4, 0.05),
        "mass": 3,
        "angular_damping": 0,
        **board,
    }
    sockets = mated("beam", "board", (0, 0, 0), (0, 0, 2), SIDEWAYS, connection_type="hinge")
    beam = fixed("beam", position=(0, 0, 2))
    world = world_with(beam, plank, *extra, sockets=[*sockets, *extra_sockets], rate=rate)
    seat = world.add_seat(body=seat_on, weighted=weighted)
    rider = world.add_character(position=(5, 0, 0), mass=80)
    return world, seat, rider, world["board>beam"].connection


@pytest.mark.parametrize("rate", [24, 60])
@pytest.mark.parametrize("weighted", [True, False])
def test_a_weighted_rider_adds_its_weight_to_the_hook_while_it_sits(weighted, rate):
    world, seat, rider, hook = swing(weighted, rate)
    world.step(3 * rate)
    seat.enter(rider)
    world.step(rate)
    assert hook.force == pytest.approx((3 + 80 * weighted) * G, rel=0.005)
    rider.destroy()
    world.step(rate)
    assert hook.force == pytest.approx(3 * G, rel=0.005)


def test_it_swings_with_the_board_and_pulls_harder_at_the_bottom():
    world, seat, rider, hook = swing(linear_velocity=(3, 0, 0), angular_velocity=(0, -86, 0))
    seat.enter(rider)
    forces, heights = [], []
    for _ in range(120):
        world.step()
        forces.append(hook.force)
        heights.append(world["board"].position[2])
    assert max(heights) == pytest.approx(9 / 2 / G, rel=0.015)
    assert max(forces[60:]) == pytest.approx(83 * (G + 9 / 2), rel=0.01)


def test_it_loads_what_carries_the_seat_and_the_weld_to_that():
    cushion = {"name": "cushion", "shape": ball(0.05), "mass": 1, "position": (0, 0, 0.2)}
    cover = {"name": "cover", "motion": "kinematic", "shape": NO_SHAPE, "parent": "cushion"}
    weld = mated("board", "cushion", (0, 0, 0.2))
    world, seat, rider, hook = swing(seat_on="cover", extra=[cushion, cover], extra_sockets=weld)
    seat.enter(rider)
    world.step(30)
    assert hook.force == pytest.approx(84 * G, rel=0.005)
    assert world["cushion>board"].connection.force == pytest.approx(81 * G, rel=0.005)


def test_it_weighs_as_much_on_a_body_that_floats():
    world, seat, rider, hook = swing(gravity_factor=0)
    seat.enter(rider)
    world.step(30)
    assert hook.force == pytest.approx(80 * G, rel=0.005)


def test_the_heavier_rider_tips_a_seesaw_at_the_rate_that_their_inertia_allows():
    plank = {"name": "plank", "shape": box(4, 0.3, 0.05), "mass": 20, "angular_damping": 0}
    ends = {"big": (1.8, 90), "small": (-1.8, 30)}
    recording = run(
        2,
        bodies=[fixed("pivot"), plank],
        sockets=mated(
            "pivot", "plank", both=SIDEWAYS, connection_type="hinge", hinge_limits=(-20, 20)
        ),
        characters=[{"name": name, "mass": mass} for name, (_, mass) in ends.items()],
        seats=[
            {"name": f"{name} seat", "body": "plank", "position": (x, 0, 0), "weighted": True}
            for name, (x, _) in ends.items()
        ],
        cues=[cue(0, "sit", name, f"{name} seat") for name in ends],
    )
    tilt = 2 * np.arcsin(recording.tracks["plank"].rotation[:, 1])
    pull = 60 * G * 1.8 / (120 * 1.8**2 + 20 * 16 / 12)
    assert tilt[18] == pytest.approx(pull * 0.3**2 / 2, rel=0.02)
    assert math.degrees(tilt[-1]) == pytest.approx(20, abs=0.3)
