"""What a hand takes off a magnet, and what goes with it when it is put somewhere at once."""

import math

import numpy as np
import pytest
from builders import *

from hitchpoint.core import Pose


def off_a_magnet(path, cues, rate=60, **male):
    """The item is on the middle one of three. `path` has the hold point's (time, x, y)."""
    rack = fixed("rack", box(0.1, 1, 0.1), position=[0.2, 0, 1])
    magnets = [
        socket(f"f{i}", "rack", "female", (-0.2, 0.2 * i, 0), attraction=True) for i in (-1, 0, 1)
    ]
    track = {"times": [t for t, *_ in path], "positions": [[x - 1, y, 1] for _, x, y in path]}
    return run(
        4,
        rate,
        bodies=[rack, {"name": "item", "shape": box(0.08), "position": [0, 0, 1]}],
        sockets=[*magnets, socket("m", "item", "male", **male)],
        grab_points=[{"name": "g", "body": "item"}],
        grabbers=[{"name": "hand", "track": track, "spring_stiffness": 10}],
        cues=cues,
    )


TAKE = [cue(0.5, "disconnect", "m"), cue(0.5, "grab", "hand")]


def connections(recording):
    return [event.target for event in events(recording, "connect")]


@pytest.mark.parametrize("rate", [24, 60])
@pytest.mark.parametrize("cues", [TAKE, [cue(0.2, "grab", "hand"), cue(0.5, "disconnect", "m")]])
@pytest.mark.parametrize(("wait", "x", "y"), [(0.6, -1, 0), (1.5, -0.2, 0), (0.6, 0, 0.9)])
def test_a_hand_takes_an_item_off_and_no_magnet_takes_it_back(wait, x, y, cues, rate):
    recording = off_a_magnet([(0, 0, 0), (wait, 0, 0), (wait + 1.5, x, y)], cues, rate)
    assert recording.tracks["item"].position[-1] == near((x, y, 1), 0.01)
    assert sorted(event.type for event in recording.events) == ["connect", "disconnect", "grab"]


def test_it_can_be_pulled_off_by_force():
    path = [(0, 0, 0), (0.6, 0, 0), (2.6, -0.4, 0)]
    recording = off_a_magnet(path, TAKE[1:], max_force=100)
    assert recording.tracks["item"].position[-1] == near((-0.4, 0, 1), 0.01)
    assert [event.type for event in recording.events] == ["connect", "grab", "break"]


@pytest.mark.parametrize(
    ("path", "more"),
    [
        ([(1, -0.2, 0.1), (2, 0, 0.2)], []),
        ([(1, -0.1, 0.2)], [cue(2, "drop", "hand")]),
        ([(1.5, -1, 0.2), (3, 0, 0.2)], []),
    ],
    ids=["held in place", "let go", "brought back from afar"],
)
def test_it_can_be_put_on_the_next_magnet(path, more):
    assert connections(off_a_magnet([(0.6, 0, 0), *path], TAKE + more)) == ["f0", "f1"]


def holding(*bodies, cues, seat=None, rate=60):
    cup = {"name": "cup", "shape": box(0.2), "position": [0, -1, 1.5]}
    lid = {"name": "lid", "shape": box(0.1), "position": [0, -1, 1.7], "mass": 0.2}
    return run(
        2,
        rate,
        bodies=[ground(), cup, lid, *bodies],
        characters=[{"name": "c"}],
        sockets=mated("cup", "lid", (0, 0, 0.2), max_force=200),
        seats=[{"name": "s", "body": "chair", "position": [0, 0, 0.45], **(seat or {})}],
        grab_points=[{"name": "g", "body": "cup", "rotation_euler": [0, 0, -90]}],
        grabbers=[{"name": "h", "parent": "c", "position": [0, 0, 1.5]}],
        cues=[cue(0, "grab", "h"), *cues],
    )


def in_hand(recording):
    """How far the cup ever is from 1 m before its holder's chest."""
    holder, cup = recording.tracks["c"], recording.tracks["cup"]
    poses = map(Pose, holder.position.tolist(), holder.rotation.tolist())
    return max(
        math.dist(p.point((0, -1, 1.5)), at) for p, at in zip(poses, cup.position, strict=True)
    )


@pytest.mark.parametrize("rate", [24, 60])
@pytest.mark.parametrize("velocity", [(0, 0, 0), (8, 0, 0)])
def test_what_is_held_goes_along_to_a_far_seat_and_back(velocity, rate):
    chair = driven(
        "chair", box(0.4), lambda t: (np.add((20, 0, 0.5), np.multiply(velocity, t)), about_z(2))
    )
    cues = [cue(0.5, "sit", "c", "s"), cue(1.5, "detach", "c")]
    recording = holding(chair, cues=cues, seat={"restore_mode": "global"}, rate=rate)
    assert in_hand(recording) < 0.02
    assert recording.jumps["cup"] == recording.jumps["lid"] == recording.jumps["c"]
    assert not events(recording, "break") and not events(recording, "grab_break")


@pytest.mark.parametrize("seated", [True, False])
def test_it_goes_along_when_the_vehicle_cuts_to_another_place(seated):
    deck = box(4, 4, 0.2, position=[0, 0, -0.09])
    chair = driven("chair", deck, lambda t: ((30 * (t > 1), 0, 0), about_z(0)))
    recording = holding(chair, cues=[cue(0.5, "sit", "c", "s")] * seated)
    assert recording.tracks["cup"].position[-1, 0] == near(30, 0.01) and in_hand(recording) < 0.05


def test_it_is_not_put_through_a_wall():
    wall = fixed("wall", box(9, 0.05, 9), position=[20, -0.7, 0])
    recording = holding(fixed("chair", position=[20, 0, 0]), wall, cues=[cue(0.5, "sit", "c", "s")])
    assert recording.tracks["cup"].position[30:, 1].min() > -0.6
