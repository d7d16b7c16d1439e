"""A free character falls, lands and stands, and gets out of the furniture."""

import math

import numpy as np
import pytest
from builders import *

SHEET = {
    "type": "mesh",
    "vertices": [[-50, -50, 0], [50, -50, 0], [50, 50, 0], [-50, 50, 0]],
    "triangles": [[0, 1, 2], [0, 2, 3]],
}
FLOORS = [
    fixed("ground", box(4000, 4000, 1, position=[0, 0, -0.5])),
    fixed("ground", {"type": "hull", "points": cube_mesh((200, 200, 0.05), (0, 0, -0.025))[0]}),
    ground(),
    fixed("ground", SHEET),
    fixed("ground", box(9, 9, 0.01, position=[0, 0, -0.005])),
]
CHAIR = ((0.5, 0.5, 0.45), (0, 0, 0.225))


def alight(*bodies, on, height=0.45, duration=2, **rider):
    seat = {"name": "seat", "body": on, "position": [0, 0, height]}
    cues = [cue(0, "sit", "rider", "seat"), cue(0.5, "detach", "rider")]
    people = [{"name": "rider", **rider}]
    return run(duration, bodies=bodies, seats=[seat], characters=people, cues=cues).tracks["rider"]


@pytest.mark.parametrize("floor", FLOORS)
@pytest.mark.parametrize("drop", [5, 300])
def test_it_falls_on_a_parabola_then_stands_still(floor, drop):
    someone = {"name": "a", "position": [1, 2, drop], "rotation_euler": [0, 0, 70]}
    track = run(9, bodies=[floor], characters=[someone]).tracks["a"]
    assert track.position[60, 2] == near(drop - G / 2)
    assert track.position[:, 2].min() > -1e-3
    assert track.position[-1] == near((1, 2, 0), 1e-3)
    assert np.ptp(track.position[-30:], axis=0).max() < 1e-9 and not track.velocity[-30:].any()
    assert degrees_between(track.rotation[-1], about_z(math.radians(70))) < 1e-4


@pytest.mark.parametrize("floor", FLOORS)
def test_it_is_lifted_out_of_a_floor_that_it_starts_in(floor):
    track = run(bodies=[floor], characters=[{"name": "a", "position": [0, 0, -0.2]}]).tracks["a"]
    assert track.position[-1] == near((0, 0, 0), 1e-3)


@pytest.mark.parametrize(("slope", "stays"), [(44, True), (60, False)])
def test_it_stands_on_a_slope_unless_that_is_too_steep(slope, stays):
    hill = fixed("hill", box(60, 60, 1, position=[0, 0, -0.5]), rotation_euler=[slope, 0, 0])
    track = run(2, bodies=[hill], characters=[{"name": "a", "position": [0, 0, 1]}]).tracks["a"]
    assert (np.linalg.norm(track.position[-1] - track.position[60]) < 1e-3) == stays


def test_it_skids_to_a_stop_at_its_acceleration():
    car = driven("car", NO_SHAPE, gliding((10, 0, 0)))
    cues = [cue(0, "attach", "a", "car"), cue(0.5, "detach", "a")]
    track = run(2, bodies=[ground(), car], characters=[{"name": "a"}], cues=cues).tracks["a"]
    assert track.position[-1] == near((5 + 10**2 / (2 * 20), 0, 0), 0.01)


def test_a_ball_bounces_off_it_but_a_lorry_shoves_it():
    thrown = {"shape": box(0.5, 0.5, 1), "position": [-2, 0, 1], "gravity_factor": 0, "name": "b"}
    for mass, shoved in ((0.2, False), (5000, True)):
        body = {**thrown, "mass": mass, "linear_velocity": [5, 0, 0]}
        tracks = run(bodies=[ground(), body], characters=[{"name": "a"}]).tracks
        assert tracks["b"].position[-1, 0] < tracks["a"].position[-1, 0]
        assert (tracks["a"].position[-1, 0] > 2) == shoved


@pytest.mark.parametrize("floor", FLOORS)
@pytest.mark.parametrize("shape", [box(*CHAIR[0], position=CHAIR[1]), mesh(CHAIR), NO_SHAPE])
@pytest.mark.parametrize("height", [0.8, 1.2, 1.9])
def test_standing_up_from_a_chair_ends_on_the_floor(floor, shape, height):
    track = alight(floor, fixed("chair", shape), on="chair", height=0.46, scale=height / 1.8)
    assert track.position[-1] == near((0, 0, 0), 2e-3)
    assert track.position[30:, 2].min() > -1e-3


DECK = ((6, 6, 0.2), (0, 0, -0.1))


@pytest.mark.parametrize(
    "shape",
    [
        mesh(DECK, CHAIR),
        {"type": "compound", "shapes": [box(*s, position=at) for s, at in (DECK, CHAIR)]},
    ],
)
def test_standing_up_from_a_bench_on_a_moving_deck_stays_on_the_deck(shape):
    track = alight(driven("boat", shape, gliding((5, 0, 0.5))), on="boat")
    assert track.position[-1] == near((10, 0, 1), 0.01)


def test_a_rider_sitting_on_the_deck_itself_stands_on_it():
    deck = fixed("deck", box(*DECK[0], position=DECK[1]), position=[0, 0, 0.5])
    assert alight(ground(), deck, on="deck", height=0).position[-1] == near((0, 0, 0.5), 1e-3)


@pytest.mark.parametrize("own_roof", [False, True])
def test_under_a_low_roof_it_steps_out_to_stand(own_roof):
    roof = ((1.5, 1.5, 0.1), (0, 0, 1.4))
    bodies = [fixed("chair", mesh(CHAIR, roof))] if own_roof else [
        fixed("chair", mesh(CHAIR)), fixed("roof", box(*roof[0], position=roof[1]))
    ]  # fmt: skip
    x, y, z = alight(ground(), *bodies, on="chair").position[-1]
    assert z == near(0, 1e-3)
    assert 0.9 < max(abs(x), abs(y)) < 1.3


@pytest.mark.parametrize("mirrored", [False, True])
def test_the_underside_of_a_seat_is_no_floor(mirrored):
    stool = mesh(((0.5, 0.5, 0.2), (0, 0, 0.4)))
    stool["triangles"] = [each[::-1] if mirrored else each for each in stool["triangles"]]
    assert alight(ground(), fixed("stool", stool), on="stool", height=0.5).position[-1, 2] == near(
        0, 1e-3
    )
