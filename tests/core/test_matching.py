"""Which sockets connect, and when."""

import itertools
import math

import numpy as np
import pytest
from builders import *

from hitchpoint.core import InvalidValueError, SocketSettings, StaleError
from hitchpoint.core.simulation.sockets.search import Search

WALL = fixed("wall")


def part(name="part", position=(0, 0, 0), **fields):
    return {"name": name, "shape": ball(0.02), "position": position, "layers": [], **fields}


def floating(*bodies, sockets):
    return world_with(*bodies, sockets=sockets, gravity=NO_GRAVITY)


@pytest.mark.parametrize(
    ("change", "state"),
    [
        ({}, "connected"),
        ({"position": (0.01, 0, 0), "rotation_euler": (5, 0, 0)}, "connected"),
        ({"position": (0.011, 0, 0), "position_tolerance": 1}, "candidate"),
        ({"rotation_euler": (0, 0, 6), "rotation_tolerance": 180}, "candidate"),
        ({"position": (0.51, 0, 0), "search_distance": 9}, None),
        ({"polarity": "female"}, None),
        ({"type": "Peg"}, None),
        ({"enabled": False}, None),
        ({"body": "wall"}, None),
        ({"body": "post"}, None),
    ],
)
def test_what_makes_a_pair(change, state):
    male, female = mated("wall", "part")
    world = floating(WALL, fixed("post"), part(), sockets=[{**male, **change}, female])
    a, b = world.sockets
    assert (a.is_connected, a.candidate is b) == (state == "connected", state == "candidate")
    assert a.connection is b.connection


def test_candidates_go_by_distance_then_angle_then_age_each_socket_once():
    females = {"far": (0.2, 0), "turned": (0.1, 30), "old": (-0.1, 10), "young": (0.1, 10)}
    sockets = [
        socket(n, "wall", "female", (x, 0, 0), rotation_euler=(a, 0, 0))
        for n, (x, a) in females.items()
    ]
    sockets += [socket(name, name + " part", "male") for name in "abcde"]
    world = floating(WALL, *(part(name + " part") for name in "abcde"), sockets=sockets)
    assert [getattr(world[name].candidate, "name", None) for name in "abcde"] == [
        "old",
        "young",
        "turned",
        "far",
        None,
    ]


def test_the_search_finds_what_comparing_all_pairs_finds():
    rng, count, search = np.random.default_rng(4), 300, Search()
    reach, male, kind = (
        rng.uniform(0.1, 1, count),
        rng.random(count) < 0.5,
        rng.integers(2, size=count),
    )
    for i in range(count):
        fields = {
            "polarity": ["female", "male"][int(male[i])],
            "type": "ab"[kind[i]],
            "search_distance": reach[i],
        }
        search.add(SocketSettings(name="s", body="b", **fields), i, True)
        search.set_free(i, True)
    motion, free = np.tile([0.0, 0, 0, 0, 0, 0, 1], (count, 1)), np.ones(count, bool)
    for share in (1, 0.1, 0.1, 0, 0.5):
        moved = rng.random(count) < share
        motion[moved, :3] = rng.uniform(-2, 2, (moved.sum(), 3))
        flipped = int(rng.integers(count))
        free[flipped] ^= True
        search.set_free(flipped, free[flipped])
        search.update(motion, moved)
        expected = [
            [a, b]
            for a, b in itertools.product(np.flatnonzero(male & free), np.flatnonzero(~male & free))
            if kind[a] == kind[b]
            and math.dist(motion[a, :3], motion[b, :3]) <= min(reach[a], reach[b])
        ]
        assert sorted(search.pairs.tolist()) == expected != []


def test_two_bodies_never_get_a_second_joint():
    sockets = [
        *mated("wall", "part"),
        socket("m", "part", "male", (1, 0, 0)),
        socket("f", "wall", "female", (1, 0, 0)),
    ]
    recording = run(bodies=[WALL, part()], sockets=sockets)
    assert story(recording) == [("connect", "part>wall", "wall<part")]


def test_the_longer_cooldown_blocks_both_ends_and_then_they_connect_again():
    cues = [cue(1, "disconnect", "wall<part"), cue(1.1, "disconnect", "wall<part")]
    recording = run(
        2,
        gravity=NO_GRAVITY,
        bodies=[WALL, part()],
        sockets=mated("wall", "part", cooldown=0.5),
        cues=cues,
    )
    assert [(e.type, e.time) for e in recording.events] == [
        ("connect", 0),
        ("disconnect", 1),
        ("connect", 1.5),
    ]
    assert [(load.first, len(load.force)) for load in recording.loads] == [(0, 61), (90, 31)]


def test_a_part_pulled_out_is_not_stolen_during_its_cooldown():
    thief = socket("thief", "post", "female", (0.1, 0, 0), attraction=True)
    cues = [cue(0.5, "disconnect", "part>wall"), cue(0.5, "push", "part", impulse=[3, 0, 0])]
    bodies, sockets = [WALL, fixed("post"), part()], [*mated("wall", "part"), thief]
    recording = run(2, gravity=NO_GRAVITY, bodies=bodies, sockets=sockets, cues=cues)
    assert [event.type for event in recording.events] == ["connect", "disconnect"]
    assert recording.tracks["part"].velocity[-1] == near((3, 0, 0), 1e-4)


def test_turning_a_socket_off_drops_a_candidate_but_not_a_connection():
    world = floating(
        WALL,
        part(),
        part("b", (0, 5.2, 0)),
        sockets=mated("wall", "part") + mated("wall", "b", (0, 5, 0)),
    )
    assert world["b>wall"].candidate
    for name in ("part>wall", "b>wall"):
        world[name].set_enabled(False)
    assert world["wall<b"].candidate is None
    world.step()
    assert world["part>wall"].is_connected


@pytest.mark.parametrize(("speed", "when"), [(1, 1.5), (0, 2)])
def test_a_near_miss_is_reported_once_with_its_closest(speed, when):
    passing = part(
        position=(-speed, 0.03, 0), rotation_euler=(12, 0, 0), linear_velocity=(speed, 0, 0)
    )
    [event] = run(
        2, gravity=NO_GRAVITY, bodies=[WALL, passing], sockets=mated("wall", "part")
    ).events
    assert (event.type, event.subject, event.time) == ("near_miss", "part>wall", near(when, 0.02))
    assert event.details == {"distance": near(0.03, 1e-3), "angle": near(12, 1e-3)}


def pegs(second_hole=(1, 0, 0), **recipe):
    return [
        socket("m1", "part", "male", (-1, 0, 0), group="pegs", **recipe),
        socket("m2", "part", "male", (1, 0, 0), group="pegs"),
        socket("f1", "wall", "female", (-1, 0, 0)),
        socket("f2", "wall", "female", second_hole),
    ]


def test_a_group_connects_all_together_with_one_joint_and_its_torque_is_about_its_centre():
    world = world_with(WALL, part(mass=10, shape=box(2)), sockets=pegs(max_torque=5))
    world.step(30)
    [connection] = world.connections
    assert story(world) == [("connect", "m1", "f1")] and all(
        s.connection is connection for s in world.sockets
    )
    assert (connection.force, connection.torque) == near((10 * G, 0), 0.2)
    world["f2"].disconnect()
    assert not any(each.is_connected for each in world.sockets) and not connection.is_valid


def test_a_group_waits_for_every_enabled_member_on_one_body():
    world = floating(WALL, fixed("post"), part(), sockets=pegs((1, 0.1, 0)))
    world.add_socket(socket("elsewhere", "post", "female", (1, 0, 0)))
    world.step()
    assert not world.connections
    world["m2"].set_enabled(False)
    world.step()
    assert world["m1"].is_connected and not world["m2"].is_connected


def test_destroying_a_member_disconnects_and_dissolves_the_group():
    world = floating(WALL, part(), sockets=pegs())
    m1, m2 = world["m1"], world["m2"]
    assert m1.is_connected and m1.group.members == [m1, m2]
    for _ in range(2):
        m2.destroy()
        m2.disconnect()
    assert [kind for kind, *_ in story(world)] == ["connect", "disconnect", "destroy"]
    assert m1.group is None and not m2.is_valid
    with pytest.raises(StaleError):
        m2.set_enabled(True)
    world.step(15)
    assert m1.is_connected


@pytest.mark.parametrize("mass", [0.01, 1, 1000])
@pytest.mark.parametrize("rate", [30, 60, 240])
def test_attraction_lifts_and_turns_a_part_in_without_overshoot(mass, rate):
    load = part(position=(0.1, 0, -0.6), mass=mass, shape=box(0.5), rotation_euler=(0, 20, 60))
    sockets = mated("wall", "part", on_part=(0, 0, 0.25), attraction=True, max_force=1.5 * mass * G)
    recording = run(2, rate, bodies=[WALL, load], sockets=sockets)
    [event] = recording.events
    assert event.type == "connect" and event.time < 1
    assert recording.tracks["part"].position[:, 2].max() < -0.248
    assert recording.tracks["part"].position[-1] == near((0, 0, -0.25), 1e-3)


@pytest.mark.parametrize(("cap", "lifts"), [(0.9, False), (1.1, True)])
def test_a_capped_attraction_lifts_only_what_it_can(cap, lifts):
    sockets = mated("wall", "part", attraction=True, attraction_max_force=cap * 10 * G)
    recording = run(3, bodies=[WALL, part(position=(0, 0, -0.3), mass=10)], sockets=sockets)
    assert bool(events(recording, "connect")) == lifts


def test_attraction_is_equal_and_opposite():
    bodies = [
        part("a", mass=3, shape=box(0.3)),
        part("b", (0.4, 0, 0), shape=box(0.3), rotation_euler=(40, 0, 0)),
    ]
    recording = run(2, gravity=NO_GRAVITY, bodies=bodies, sockets=mated("a", "b", attraction=True))
    a, b = recording.tracks["a"], recording.tracks["b"]
    assert np.abs(3 * a.velocity + b.velocity).max() < 1e-3
    assert events(recording, "connect") and a.position[-1] == near((0.1, 0, 0), 0.005)


def test_a_point_joint_cannot_have_a_torque_limit():
    recipe = {"connection_type": "point", "max_torque": 1}
    with pytest.raises(InvalidValueError, match='socket "s": max_torque'):
        SocketSettings.from_dict(socket("s", "b", "male", **recipe))
    assert SocketSettings.from_dict(socket("s", "b", "female", **recipe)).max_torque == 1
