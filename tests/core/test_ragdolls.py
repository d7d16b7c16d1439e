"""Ragdolls, the seats that throw riders out, and bodies that are handed to the simulation."""

import math

import numpy as np
import pytest
from builders import (
    NO_GRAVITY,
    NO_SHAPE,
    G,
    ball,
    box,
    cue,
    driven,
    events,
    fixed,
    gliding,
    ground,
    mated,
    mesh,
    near,
    run,
    story,
    world_with,
)
from handling import at_table, person, refusals, take, ticks_of

from hitchpoint.core import World, simulate
from hitchpoint.core.math import transform as tf
from hitchpoint.core.scenario.nodes import JOINTS
from hitchpoint.core.skeleton.limbs import JOINED_AT


def knee_bend(who, side):
    """Degrees, and negative if it is bent backward."""
    hip, knee, foot = (who.node_pose(f"{side}_{part}") for part in ("hip", "knee", "foot"))
    thigh, shin = tf.sub(knee.position, hip.position), tf.sub(foot.position, knee.position)
    across = tf.dot(tf.cross(thigh, shin), tf.rotate(hip.rotation, tf.X))
    return math.degrees(math.atan2(across, tf.dot(thigh, shin)))


@pytest.mark.parametrize(("rate", "height"), [(24, 1.8), (60, 0.9), (120, 3.0)])
def test_its_centre_of_mass_flies_along_a_parabola(rate, height):
    world = World(rate=rate)
    who = world.add_character(person(height=height, position=(0, 0, 50)))
    who.push((700, -350, 490))
    who.ragdoll()
    start = np.array(who.center_of_mass)
    assert who.velocity == near((10, -5, 7), 1e-3)
    world.step(2 * rate)
    assert who.center_of_mass - start == near((20, -10, 14 - 2 * G), 0.03)
    assert math.dist(who.node("hips"), who.center_of_mass) < 0.2 * height


@pytest.mark.parametrize("seed", range(8))
def test_a_hard_throw_ends_still_and_whole_on_the_floor(seed):
    random = np.random.default_rng(seed)
    floor = ground() if seed % 2 else fixed("ground", mesh(((200, 200, 1), (0, 0, -0.5))))
    world = world_with(
        floor, fixed("mount", position=(0, 0, 2.5), rotation=tf.quat(random.normal(size=4)))
    )
    who = world.add_character(person())
    who.attach("mount")
    who.ragdoll()
    who.push(tf.scaled(tf.unit(random.normal(size=3)), 15 * 70))
    bones = [(JOINED_AT[above][1], node) for above, node in JOINED_AT.values() if above != "torso"]
    for _ in range(100):
        world.step(6)
        assert min(who.node(node)[2] for node in JOINTS) > -0.06
    for start, end in bones:
        at_rest = math.dist(who.settings.node(start), who.settings.node(end))
        assert math.dist(who.node(start), who.node(end)) == near(at_rest)
    assert who.velocity == (0, 0, 0) and who.center_of_mass[2] < 0.3
    assert min(knee_bend(who, side) for side in ("left", "right")) > 0


def test_it_starts_from_the_pose_and_the_velocities_that_it_had():
    scene = {"world": {"duration": 1.2}, "bodies": [ground()], "characters": [person()]}
    scene["cues"] = [cue(0, "walk", "ann", velocity=(0, -4, 0)), cue(1, "ragdoll", "ann")]
    hands = np.array([world["ann"].node("left_hand") for world in ticks_of(scene)])
    steps = np.diff(hands, axis=0) * 60
    assert np.abs(steps[58] - (0, -4, 0)).max() > 0.5
    assert np.abs(np.diff(steps[59:62], axis=0)).max() < 0.6


@pytest.mark.parametrize("shove", [(0, -200, 0), (0, 200, 0), (250, 0, 0)])
def test_it_gets_up_where_it_lies_and_then_does_what_was_asked(shove):
    cues = [
        cue(0.5, "ragdoll", "ann"),
        cue(0.5, "push", "ann", impulse=shove),
        cue(1, "jump", "ann"),
        cue(4, "ragdoll", "ann", value=False),
        cue(4.5, "walk_to", "ann", position=(3, 3, 0)),
    ]
    scene = {
        "world": {"duration": 11},
        "bodies": [ground()],
        "characters": [person()],
        "cues": cues,
    }
    nodes = np.array([[world["ann"].node(node) for node in JOINTS] for world in ticks_of(scene)])
    assert nodes[240, :, 2].max() < 0.6 and nodes[360, :, 2].max() > 1.5
    assert nodes[240:, :, 2].min() > -0.02 and math.dist(nodes[240, 0, :2], nodes[360, 0, :2]) < 0.8
    assert np.linalg.norm(np.diff(nodes[235:361], axis=0), axis=2).max() < 0.1
    result = simulate(scene)
    assert [event.type for event in result.events] == ["ragdoll", "refused", "get_up", "arrive"]
    assert result.tracks["ann"].position[-1] == near((3, 3, 0), 0.02)


def test_one_who_goes_limp_drops_what_it_holds():
    result = simulate(at_table(take(), cue(2, "ragdoll", "ann"), take(3)))
    assert [event.type for event in result.events] == ["grab", "drop", "ragdoll", "refused"]
    assert "is limp" in refusals(result)[0]


def test_a_ragdoll_leaves_the_load_in_other_joints_as_it_was():
    def loads(*cues):
        weight = {"name": "weight", "shape": box(0.2), "position": (20, 0, 3), "mass": 50}
        link = {"name": "link", "shape": box(0.1), "position": (20, 0, 3.5), "mass": 1}
        recipe = {"connection_type": "hinge", "collision": False}
        sockets = mated("ground", "link", (20, 0, 3.5), **recipe)
        sockets += mated("link", "weight", (0, 0, -0.5), **recipe)
        people = [person(f"p{n}", position=(2 * n, 0, 0)) for n in range(3)]
        result = run(
            2, bodies=[ground(), weight, link], sockets=sockets, characters=people, cues=list(cues)
        )
        return np.array([load.force[30:] for load in result.loads])

    limp = loads(*(cue(0.2, "ragdoll", f"p{n}") for n in range(3)))
    assert limp == near(loads(), 0.5) and sorted(limp[:, -1]) == near([50 * G, 51 * G], 1)


def ride(car, limit, rate, *cues, gravity=(0, 0, -G), bodies=()):
    return run(
        1.5,
        rate,
        gravity,
        bodies=[car, *bodies],
        characters=[person()],
        seats=[{"name": "seat", "body": "car", "position": (0, 0, 3), "max_g": limit}],
        cues=[cue(0, "sit", "ann", "seat"), *cues],
    )


@pytest.mark.parametrize("rate", [24, 60, 250])
@pytest.mark.parametrize("braking", [40, 120])
def test_steady_braking_ejects_at_the_formulas_g(rate, braking):
    def path(time):
        since = min(max(time - 0.5, 0), 20 / braking)
        return (20 * (min(time, 0.5) + since) - braking * since**2 / 2, 0, 0), tf.NO_ROTATION

    car, felt = driven("car", NO_SHAPE, path, rate=240), math.hypot(braking, G) / G
    assert not events(ride(car, 1.02 * felt, rate), "eject")
    result = ride(car, 0.98 * felt, rate)
    assert story(result)[1:] == [
        ("eject", "ann", "seat"),
        ("detach", "ann", "seat"),
        ("ragdoll", "ann", None),
    ]
    assert result.tracks["ann"].velocity[-1, 0] == near(20, 0.2)


@pytest.mark.parametrize("rate", [10, 24, 60, 250])
def test_a_crash_ejects_at_the_formulas_g_with_the_speed_from_before(rate):
    car = {"name": "car", "shape": ball(1), "linear_velocity": (12, 0, 0), "mass": 900}
    wall, felt = fixed("wall", box(1, 9, 9), position=(8, 0, -3.5)), 12 * 30 / G
    assert not events(ride(car, 1.02 * felt, rate, gravity=NO_GRAVITY, bodies=[wall]), "eject")
    result = ride(car, 0.98 * felt, rate, gravity=NO_GRAVITY, bodies=[wall])
    assert events(result, "eject")[0].details["g"] == pytest.approx(felt, rel=0.02)
    assert result.tracks["ann"].velocity[-1] == near((12, 0, 0), 0.1)


def test_a_push_slides_a_character_or_lifts_it_and_a_rider_must_leave_first():
    cues = [
        cue(0.5, "push", "ann", impulse=(280, 0, 0)),
        cue(1.5, "push", "ann", impulse=(0, 0, 350)),
    ]
    cues += [cue(3, "attach", "ann", "ground"), cue(3, "push", "ann", impulse=(1, 0, 0))]
    result = run(3, bodies=[ground()], characters=[{"name": "ann"}], cues=cues)
    feet = result.tracks["ann"].position
    assert feet[89, 0] == near(4**2 / (2 * 20), 0.01) and feet[:, 2].max() == near(
        5**2 / (2 * G), 0.01
    )
    assert "detach it first" in refusals(result)[0]


@pytest.mark.parametrize("rate", [24, 120])
def test_a_keyed_body_goes_on_with_its_speed_and_spin(rate):
    def path(time):
        return (3 * time, 0, 50 + 4 * time), tf.about_z(2 * time)

    body = driven("car", ball(0.5), path, angular_damping=0)
    result = run(2, rate, bodies=[body], cues=[cue(1, "make_dynamic", "car")])
    car = result.tracks["car"]
    assert car.position[-1] == near((6, 0, 58 - G / 2), 0.02)
    assert abs(np.dot(car.rotation[-1], tf.about_z(4))) == near(1, 1e-5)


def test_riders_turrets_and_trailers_stay_with_a_body_that_is_handed_over():
    car = driven("car", box(2, 1, 0.5), gliding((5, 0, 0), (0, 0, 1)), mass=500)
    turret = {
        "name": "turret",
        "motion": "kinematic",
        "parent": "car",
        "shape": box(0.5),
        "position": (0, 0, 1.3),
    }
    trailer = {"name": "trailer", "shape": box(0.5), "position": (-2, 0, 1)}
    result = run(
        3,
        bodies=[ground(), car, turret, trailer],
        sockets=mated("car", "trailer", (-2, 0, 0)),
        characters=[{"name": "ann"}],
        cues=[
            cue(0, "attach", "ann", "car"),
            cue(1, "make_dynamic", "car"),
            cue(2, "make_dynamic", "ground"),
        ],
    )
    car, *others = (
        result.tracks[name].position[-1] for name in ("car", "turret", "trailer", "ann")
    )
    assert car[2] == near(0.25, 0.01) and 7 < car[0] < 11
    assert others - car == near([(0, 0, 0.3), (-2, 0, 0), (0, 0, 0)], 0.02)
    assert "is static" in refusals(result)[0]
