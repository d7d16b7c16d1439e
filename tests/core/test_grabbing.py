import math
import random

import numpy as np
import pytest
from builders import *

from hitchpoint.core import InvalidValueError, RefusedError

GRAB = cue(0, "grab", "hand")
GRIP = {"name": "grip", "body": "crate"}


def crate(position=(1, 0, 0), size=0.4, **fields):
    return {"name": "crate", "shape": box(size), "position": position, **fields}


def hand(path=None, **fields):
    return {
        "name": "hand",
        **({"track": driven("", None, path)["track"]} if path else {}),
        **fields,
    }


def carried(*bodies, hand, duration=3, cues=(), **lists):
    return run(
        duration, bodies=bodies, grabbers=[hand], grab_points=[GRIP], cues=[GRAB, *cues], **lists
    )


@pytest.mark.parametrize(
    ("bodies", "fields", "words"),
    [
        ([], {}, "points at nothing"),
        (
            [crate(), fixed("wall", box(0.05, 2, 2), position=[0.5, 0, 0])],
            {},
            '"wall", which is static',
        ),
        ([crate(layers=[1])], {}, "points at nothing"),
        ([crate(size=0.8)], {}, "0.80 m across"),
        ([crate()], {"grab_any_object_with_size": 0}, "add a grab point"),
        ([crate((2.2, 0, 0))], {}, "no grab point within 2 m"),
    ],
)
def test_a_grab_that_fails_says_why(bodies, fields, words):
    [event] = run(0.1, bodies=bodies, grabbers=[hand(**fields)], cues=[GRAB]).events
    assert event.type == "refused" and words in event.details["reason"]


def test_a_body_has_one_holder_and_a_grabber_one_body():
    world = world_with(crate(), fixed("glass", box(0.1), position=[0.4, 0, 0], layers=[5]))
    first, second = world.add_grabber("first"), world.add_grabber()
    assert first.grab() is world["crate"] and world.events[0].details == {"point": None}
    with pytest.raises(RefusedError, match='held by "first"'):
        second.grab()
    with pytest.raises(RefusedError, match="already holds"):
        first.grab()
    world["crate"].destroy()
    assert [kind for kind, *_ in story(world)] == [
        "grab",
        "drop",
        "destroy",
    ] and first.held_body is None


@pytest.mark.parametrize(
    ("points", "chosen"),
    [
        ([{"position": (0, 0.3, 0)}, {"position": (0, 0.1, 0)}], 1),
        ([{"position": (0, 0.3, 0)}, {"position": (0, -0.3, 0)}], 0),
        ([{"rotation_euler": (0, 0, 90)}, {"position": (0, 0.9, 0)}], 1),  # 1.5 against 1.69
        ([{"rotation_euler": (90, 0, 0)}, {"position": (0, 0.8, 0)}], 0),  # 2 against 1.86
        (
            [{"position": (1.1, 0, 0)}, {"rotation_euler": (180, 180, 0)}],
            1,
        ),  # The first is too far.
    ],
)
def test_the_best_grab_point_is_chosen(points, chosen):
    world = world_with(crate(size=1))
    made = [world.add_grab_point(body="crate", **point) for point in points]
    grabber = world.add_grabber()
    grabber.grab()
    assert grabber.held_point is made[chosen]


def test_a_body_with_no_points_is_held_halfway_to_its_near_face():
    bodies = [crate(rotation_euler=[0, 0, 80], shape=box(0.2, 0.6, 0.2))]
    track = run(3, bodies=bodies, grabbers=[hand()], cues=[GRAB]).tracks["crate"]
    assert track.position[-1] == near((1.15, 0, 0), 1e-3)
    assert degrees_between(track.rotation[-1], about_z(math.pi / 2)) < 0.2


@pytest.mark.parametrize("mass", [0.01, 1, 1000])
def test_the_spring_is_critically_damped_and_neither_sags_nor_jitters(mass):
    track = carried(crate((1.3, 0, 0), mass=mass), hand=hand()).tracks["crate"]
    turns = math.tau * 2 * np.arange(181) / 60
    assert track.position[:, 0] == near(1 + 0.3 * (1 + turns) * np.exp(-turns), 0.005)
    assert np.abs(track.position[90:] - (1, 0, 0)).max() < 1e-4


def test_max_force_caps_the_pull():
    track = carried(crate((1.4, 0, 0), mass=100), hand=hand(max_force=10), duration=1).tracks[
        "crate"
    ]
    assert track.velocity[-1, 0] == pytest.approx(-0.1, rel=0.02)


@pytest.mark.parametrize("stiffness", [2, 30])
def test_a_held_crate_stops_at_a_wall_and_breaks_away_on_time(stiffness):
    wall = fixed("wall", box(0.1, 9, 9), position=[2.05, 0, 0])
    recording = carried(crate(), wall, hand=hand(gliding((1, 0, 0)), spring_stiffness=stiffness))
    assert recording.tracks["crate"].position[:, 0].max() == near(1.8, 0.01)
    assert events(recording, "grab_break")[0].time == near(0.8 + 0.5 + 1, 0.03)
    assert recording.tracks["crate"].position[-1, 2] < -1


@pytest.mark.parametrize(
    ("release", "added"),
    [(cue(2, "drop", "hand"), 0), (cue(2, "throw", "hand", velocity=[5, 0, 0]), 5),
     (cue(2, "throw", "hand", impulse=[8, 0, 0]), 2)],
)  # fmt: skip
def test_letting_go_keeps_the_velocity_and_a_throw_adds_to_it_in_the_grabbers_axes(release, added):
    moving = hand(lambda t: ((3 * t, 0, 0), about_z(math.pi / 2)))
    turned = crate((0, 1, 0), mass=4, rotation_euler=[0, 0, 90])
    track = carried(turned, hand=moving, cues=[release]).tracks["crate"]
    assert track.position[119] == near((5.95, 1, 0), 0.01)
    assert track.velocity[-1] == near((3, added, -G), 0.01)


@pytest.mark.parametrize("recipe", [{}, {"connection_type": "point"}])
def test_what_is_socketed_to_a_held_body_is_weightless_and_thrown_with_it(recipe):
    load = {"name": "load", "shape": box(0.4), "position": [1.5, 0, 0], "mass": 9}
    sockets, throw = (
        mated("crate", "load", (0.25, 0, 0), (-0.25, 0, 0), **recipe),
        cue(2, "throw", "hand", impulse=[10, 0, 0]),
    )
    track = carried(crate(), load, hand=hand(), sockets=sockets, cues=[throw]).tracks["load"]
    assert track.position[119] == near((1.5, 0, 0), 1e-3)
    assert track.velocity[-1] == near((1, 0, -G), 0.01)


def test_a_held_plug_can_be_carried_to_its_socket():
    wall = fixed("wall", box(0.1, 2, 2), position=[2.25, 0.5, 0.5])
    sockets = mated("wall", "crate", (-0.05, 0, 0), (0.2, 0, 0))
    path = hand(lambda t: (np.multiply((1, 0.5, 0.5), min(t, 1)), (0, 0, 0, 1)))
    recording = carried(crate(), wall, hand=path, sockets=sockets, cues=[cue(2, "drop", "hand")])
    assert [event.type for event in recording.events] == ["grab", "connect", "drop"]
    assert recording.tracks["crate"].position[-1] == near((2, 0.5, 0.5), 1e-3)


def test_a_characters_grabber_looks_from_its_eyes_and_what_it_holds_passes_through_it():
    world = world_with(ground(), crate((0, -1, 1.683)))
    someone = world.add_character("someone")
    grabber = world.add_grabber(parent=someone, attach_to={"position": (-0.09, 0, -0.5)})
    world.add_grab_point(GRIP, rotation_euler=(0, 0, -90))
    grabber.grab()
    world.step(120)
    assert near((0, 0, 1.183, 0, 0, 0), 1e-3) == (*world["crate"].position, *someone.position)
    someone.destroy()
    assert not grabber.is_valid and story(world)[-2][0] == "drop"


def test_a_character_cannot_lift_what_it_stands_on():
    world = world_with(ground(), crate((0, 0, 0.2), mass=50))
    someone = world.add_character(position=(0, 0, 0.4))
    world.step(10)
    with pytest.raises(RefusedError, match="which its character is on"):
        world.add_grabber(parent=someone, rotation_euler=(0, 90, 0)).grab()


def test_the_hold_point_can_be_on_a_kinematic_body_and_nothing_else():
    tray = driven("tray", box(0.1), gliding((0, 1, 0), (0.5, 0, 0)))
    track = carried(crate(), tray, hand=hand(attach_to={"body": "tray"}, break_distance=0)).tracks[
        "crate"
    ]
    assert track.position[-1] == near((0.5, 3, 0), 0.005)
    for wrong, words in (
        ({"attach_to": {"body": "crate"}}, "kinematic"),
        ({"spring_stiffness": 31}, "half the rate"),
    ):
        with pytest.raises(InvalidValueError, match=words):
            carried(crate(), hand=hand(**wrong))


def _random_step(world, rng):
    def spot():
        return [rng.uniform(-0.3, 0.3) for _ in range(3)]

    choice = rng.random()
    if choice < 0.15 or not world.bodies:
        motion = rng.choice(["dynamic"] * 4 + ["static", "kinematic"])
        world.add_body(
            shape=box(0.2), position=spot(), motion=motion, mass=rng.choice([0.1, 1, 20])
        )
    elif choice < 0.5:
        world.add_socket(
            body=rng.choice(world.bodies), polarity=rng.choice(["male", "female"]), type="peg",
            position=spot(), position_tolerance=0.4, rotation_tolerance=rng.choice([90, 180]),
            search_distance=0.8, cooldown=rng.choice([0, 0.05]), attraction=rng.random() < 0.3,
            group=rng.choice([None, None, "g"]), collision=rng.random() < 0.5,
            connection_type=rng.choice(["fixed", "fixed", "fixed", "hinge", "point", "swing_twist"]),
            max_force=rng.choice([None, None, 50]),
        )  # fmt: skip
    elif choice < 0.56:
        x, y, z = rng.choice(world.bodies).position
        world.add_grabber(
            position=(x - 0.5, y, z), parent=rng.choice([None, None, *world.bodies[:1]])
        ).grab()
    elif choice < 0.6 and world.grabbers:
        rng.choice(world.grabbers).throw(velocity=spot())
    elif choice < 0.68 and world.sockets:
        rng.choice(world.sockets).disconnect()
    elif choice < 0.71 and world.sockets:
        rng.choice(world.sockets).set_enabled(rng.random() < 0.5)
    elif choice < 0.78:
        rng.choice(world.bodies + world.sockets + world.grabbers).destroy()
    else:
        world.step(rng.randint(1, 3))


@pytest.mark.parametrize("seed", range(25))
def test_random_edits_never_leave_anything_doubled_or_behind(seed):
    rng, world = random.Random(seed), world_with(gravity=(0, 0, -1))
    physics = world.context.physics
    for _ in range(150):
        try:
            _random_step(world, rng)
        except RefusedError as error:
            assert "grabber" in str(error)
        connections = world.connections
        ends = [end for connection in connections for pair in connection.pairs for end in pair]
        assert sorted(ends, key=lambda end: end.id) == [s for s in world.sockets if s.is_connected]
        assert len({frozenset((c.male.body, c.female.body)) for c in connections}) == len(
            connections
        )
        apart = [
            c
            for c in connections
            if c.male.body.rigid_body.handle != c.female.body.rigid_body.handle
        ]
        assert len(physics.engine.impulse_joints) == len(apart)
    assert events(world, "connect")
    for thing in world.sockets + world.grabbers:
        thing.destroy()
    assert (
        len(physics.engine.rigid_bodies) == len(world.bodies)
        and len(physics.engine.impulse_joints) == 0
    )
    assert not physics.contacts.ignored
    assert all(
        body.rigid_body.engine_body.gravity_scale == 1 and not body.rigid_body.filters
        for body in world.bodies
    )


def test_someone_who_sits_on_what_they_hold_lets_go_of_it():
    world = world_with()
    world.add_body(motion="static", shape=box(20, 20, 1), position=(0, 0, -0.5))
    stool = world.add_body(name="stool", shape=box(0.4), position=(0, -1, 0.2))
    seat, someone = world.add_seat(body="stool"), world.add_character(name="someone")
    grabber = world.add_grabber(parent="someone")
    grabber.grab(stool)
    world.step(30)
    seat.enter(someone)
    world.step(120)
    assert grabber.held_body is None and stool.position[2] == near(0.2, 0.1)
