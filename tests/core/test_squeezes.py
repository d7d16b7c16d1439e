"""Characters that can't be where they are put: crushed, thrown, or let out into a wall."""

import math

import numpy as np
import pytest
from builders import *

from hitchpoint.core import Pose

SOMEONE = [{"name": "c"}]
RATES = [24, 60, 240]


def moving(name, shape, start, end, times=(0, 2)):
    track = {"times": list(times), "positions": [start, end, start][: len(times)]}
    return {"name": name, "motion": "kinematic", "shape": shape, "track": track}


def solid_or_mesh(hollow, *size):
    return mesh((size, (0, 0, 0))) if hollow else box(*size)


def crushes(recording):
    return [(event.subject, event.target) for event in events(recording, "crush")]


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("hollow", [False, True])
def test_a_lift_passes_through_someone_under_a_roof(hollow, rate):
    roof = fixed("roof", solid_or_mesh(hollow, 20, 20, 0.2), position=[0, 0, 2.6])
    lift = moving("lift", solid_or_mesh(hollow, 4, 4, 0.2), [0, 0, -0.1], [0, 0, 2])
    recording = run(3, rate, bodies=[roof, lift, ground(position=[0, 0, -1])], characters=SOMEONE)
    z = recording.tracks["c"].position[:, 2]
    assert z.max() == near(0.7, 0.02)
    assert z[-1] == near(-1, 0.01)
    assert crushes(recording) == [("c", "lift")]


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("hollow", [False, True])
def test_a_press_passes_through_someone_on_the_floor_and_leaves_them_there(hollow, rate):
    floor = fixed("floor", solid_or_mesh(hollow, 20, 20, 0.02), position=[0, 0, -0.01])
    press = moving("press", solid_or_mesh(hollow, 3, 3, 3), [0, 0, 4], [0, 0, 1.2], (0, 1, 2))
    recording = run(3, rate, bodies=[floor, press], characters=SOMEONE)
    assert recording.tracks["c"].position == near(0, 0.01)
    assert crushes(recording) == [("c", "press")]


@pytest.mark.parametrize("rate", [24, 60])
@pytest.mark.parametrize("speed", [1, 25])
@pytest.mark.parametrize("heading", [0, 0.7])
@pytest.mark.parametrize("wall_motion", ["static", "kinematic"])
def test_a_pusher_leaves_someone_against_a_thin_wall(wall_motion, heading, speed, rate):
    ahead, turn = np.array([math.cos(heading), math.sin(heading), 0]), about_z(heading)
    wall = {"name": "wall", "motion": wall_motion, "shape": box(0.02, 9, 9), "position": 2 * ahead}
    pusher = moving("pusher", box(0.05, 9, 9), -ahead, 4 * ahead, (0, 5 / speed))
    bodies = [ground(), wall | {"rotation": turn}, pusher | {"rotation": turn}]
    recording = run(5 / speed + 0.5, rate, bodies=bodies, characters=SOMEONE)
    along = recording.tracks["c"].position @ ahead
    assert (along.max(), along[-1]) == near((1.69, 1.69), 0.02)
    assert crushes(recording) == [("c", "pusher")]


@pytest.mark.parametrize("height", [0, 3])
def test_a_fast_thin_wall_takes_someone_along_and_crushes_no_one(height):
    pusher = moving("pusher", box(0.05, 9, 20), [-1, 0, 0], [29, 0, 0], (0, 1))
    recording = run(
        1, 24, bodies=[ground(), pusher], characters=[{"name": "c", "position": [0, 0, height]}]
    )
    ahead = recording.tracks["c"].position[:, 0] - recording.tracks["pusher"].position[:, 0]
    assert ahead.min() > 0.3 and crushes(recording) == []


def test_someone_on_a_fast_deck_is_swept_off_by_a_thin_gate():
    deck = driven("deck", box(9, 4, 0.2, position=[0, 0, -0.1]), gliding((30, 0, 0)))
    gate = moving("gate", box(0.05, 9, 2), [10, 0, 1.2], [10, 0.5, 1.2])
    recording = run(1, 24, bodies=[deck, gate], characters=SOMEONE)
    assert recording.tracks["c"].position[:, 0].max() < 9.7 and crushes(recording) == []


def test_each_squeeze_is_reported_and_the_mover_is_solid_again_after():
    track = {"times": [0, 1, 2, 3], "positions": [[0, 0, 3], [0, 0, 1]] * 2}
    press = {"name": "press", "motion": "kinematic", "shape": box(2, 2, 1), "track": track}
    assert len(crushes(run(4, bodies=[ground(), press], characters=SOMEONE))) == 2


def test_in_a_moving_cabin_it_is_the_door_that_passes_through():
    cabin = driven(
        "cabin", mesh(((4, 4, 0.2), (0, 0, -0.1)), ((0.2, 4, 3), (1.1, 0, 1.5))), gliding((0, 0, 2))
    )
    door = driven("door", box(0.1, 4, 2), gliding((1, 0, 2), (-1, 0, 1.2)))
    recording = run(3, bodies=[cabin, door], characters=SOMEONE)
    assert recording.tracks["c"].position[-1] == near((0.7, 0, 6), 0.02)
    assert crushes(recording) == [("c", "door")]


@pytest.mark.parametrize(("mass", "crushed"), [(5, 0), (5000, 1)])
def test_only_a_heavy_dynamic_body_crushes(mass, crushed):
    wall = fixed("wall", box(0.02, 9, 9), position=[0.32, 0, 0])
    crate = {"name": "crate", "shape": box(1.5), "position": [-1.5, 0, 0.75], "mass": mass}
    crate |= {"linear_velocity": [4, 0, 0], "friction": 0}
    recording = run(2, bodies=[ground(), wall, crate], characters=SOMEONE)
    assert recording.tracks["c"].position == near(0, 0.03)
    assert len(crushes(recording)) == crushed


@pytest.mark.parametrize("rate", [24, 60])
@pytest.mark.parametrize("speed", [0.5, 5])
@pytest.mark.parametrize("walled", [False, True])
def test_a_loose_crate_gives_way_unless_it_is_against_a_wall(walled, speed, rate):
    pusher = moving("pusher", box(1, 20, 2), [-1, 0, 1], [2.3, 0, 1], (0, 3.3 / speed))
    crate = {"name": "crate", "shape": box(1, 9, 1), "position": [1.5, 0, 0.5], "mass": 5}
    wall = [fixed("wall", box(1, 20, 9), position=[4.5, 0, 0])] * walled
    recording = run(
        3.3 / speed + 1, rate, bodies=[ground(), pusher, crate, *wall], characters=SOMEONE
    )
    someone, track = recording.tracks["c"].position[-1], recording.tracks["crate"]
    assert crushes(recording) == [("c", "pusher")] * walled
    assert walled or someone[0] > 3.09
    assert Pose(track.position[-1], track.rotation[-1]).inverse().point(someone)[0] < -0.77


def leave_by(exit_at, *bodies, chair=None, others=(), rate=60):
    seat = {"name": "s", "body": "chair", "position": [0, 0, 0.45], "restore_mode": "exit_point"}
    seat["restore_reference"] = {"position": exit_at}
    return run(
        2,
        rate,
        bodies=[
            ground(),
            fixed("chair", chair or box(0.5, 0.5, 0.44, position=[0, 0, 0.22])),
            *bodies,
        ],
        characters=[{"name": "c", "position": [0, -1.5, 0]}, *others],
        seats=[seat],
        cues=[cue(0.25, "sit", "c", "s"), cue(1, "detach", "c")],
    )


@pytest.mark.parametrize("hollow", [False, True])
@pytest.mark.parametrize(("depth", "x"), [(4, 1.6), (4, 3.5), (4, 4.9), (0.05, 1.2), (0.05, 0.9)])
def test_an_exit_in_a_wall_becomes_the_nearest_spot_on_the_seats_side(depth, x, hollow):
    walls = [
        fixed(f"wall{y}", solid_or_mesh(hollow, depth, 2, 3), position=[1 + depth / 2, y, 1.5])
        for y in (-4, -2, 0, 2, 4)
    ]
    recording = leave_by([x, 0, 0], *walls)
    assert recording.tracks["c"].position[60:] == near([(0.68, 0, 0)] * 61, 0.04)
    [(subject, message)] = recording.problems
    assert subject == "s" and 'blocked by "wall0"' in message


def test_so_does_one_in_a_wall_of_the_seats_own_level():
    level = mesh(((0.5, 0.5, 0.44), (0, 0, 0.22)), ((2, 9, 3), (2, 0, 1.5)))
    recording = leave_by([1.8, 0, 0], chair=level)
    assert recording.tracks["c"].position[-1] == near((0.68, 0, 0), 0.04) and told(recording)


def test_an_exit_where_someone_stands_is_moved_beside_them():
    recording = leave_by([2, 0, 0], others=[{"name": "other", "position": [2, 0, 0]}])
    assert math.dist(recording.tracks["c"].position[-1], (2, 0, 0)) == near(0.62, 0.04)
    assert recording.tracks["other"].position[-1] == near((2, 0, 0), 1e-3)
    assert "another character" in told(recording)[0]


@pytest.mark.parametrize("exit_at", [(0.69, 0, 0), (3, 0, 0), (0, 1, -0.2), (0, 1, 2), (0, 0.4, 0)])
def test_a_free_exit_is_kept_even_behind_a_wall(exit_at):
    recording = leave_by(exit_at, fixed("wall", box(0.2, 9, 3), position=[1.1, 0, 1.5]))
    assert recording.tracks["c"].position[-1] == near((*exit_at[:2], 0), 0.01)
    assert told(recording) == []


def ride_and_leave(cart, time, *bodies, rate=60):
    return run(
        1.5,
        rate,
        bodies=[ground(), cart, *bodies],
        characters=[{"name": "c", "position": [9, 9, 0]}],
        seats=[{"name": "s", "body": "cart", "position": [0, 0, 0.6]}],
        cues=[cue(0, "sit", "c", "s"), cue(time, "detach", "c")],
    ).tracks["c"]


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("early", [0, 1 / 24, 0.25])
def test_a_rider_who_leaves_just_before_a_dead_stop_flies_on(early, rate):
    cart = moving("cart", box(1, 2, 0.4), [0, 0, 0.3], [0, -12, 0.3], (0, 1))
    track = ride_and_leave(cart, 1 - early, rate=rate)
    assert track.position[round(1.25 * rate), 1] == near(-15, 0.45)


def test_so_does_one_whose_dynamic_cart_hits_a_kerb():
    cart = {"name": "cart", "shape": box(1, 2, 0.4), "position": [0, 0, 0.2], "mass": 2000}
    cart |= {"linear_velocity": [0, -12, 0], "friction": 0}
    kerb = fixed("kerb", box(9, 1, 0.39), position=[0, -13.5, 0.195])
    assert ride_and_leave(cart, 0.9, kerb).position[75, 1] == near(-15, 0.6)


def test_one_who_has_found_their_feet_stays_on_the_deck():
    cart = moving("cart", box(1, 2, 0.4), [0, 0, 0.3], [0, -3, 0.3], (0, 1))
    assert ride_and_leave(cart, 0.2).position[-1] == near((0, -3, 0.5), 0.01)
