"""A kinematic body on a dynamic one."""

import gc
import math
import weakref

import pytest
from builders import *

from hitchpoint.core import InvalidValueError, World

TANK = {
    "name": "tank",
    "shape": box(2),
    "position": (0, 0, 9),
    "linear_velocity": (4, 0, 0),
    "angular_velocity": (0, 0, math.degrees(1)),
    "angular_damping": 0,
}


def turret(**fields):
    return driven(
        "turret", box(1.5), lambda time: ((0, 0, 10), about_z(2 * time)), parent="tank", **fields
    )


@pytest.mark.parametrize("order", [1, -1])
def test_a_rider_on_it_has_both_motions_and_the_parent_feels_nothing(order):
    recording = run(
        bodies=[turret(), TANK][::order],
        characters=[{"name": "gunner"}],
        cues=[cue(0, "attach", "gunner", "turret", position=(2, 0, 1)), cue(1, "detach", "gunner")],
    )
    alone, tank, gunner = (
        run(bodies=[TANK]).tracks["tank"],
        *map(recording.tracks.get, ("tank", "gunner")),
    )
    assert tank.position == near(alone.position, 1e-5)
    angles = 3 * recording.times
    offset = np.column_stack([2 * np.cos(angles), 2 * np.sin(angles), 2 + 0 * angles])
    assert gunner.position - tank.position == near(offset, 1e-3)
    assert gunner.velocity[-1] == near((4 - 6 * math.sin(3), 6 * math.cos(3), -G), 0.01)


def test_it_pushes_what_is_in_its_way_and_goes_with_its_parent():
    blade = {
        "name": "blade",
        "motion": "kinematic",
        "parent": "tank",
        "shape": box(0.2, 4, 1),
        "position": (1, 0, 0),
    }
    tank = {"name": "tank", "shape": box(), "linear_velocity": (2, 0, 0)}
    ball_ = {"name": "ball", "shape": ball(), "position": (2, 1.5, 0)}
    recording = run(
        2, gravity=NO_GRAVITY, bodies=[tank, blade, ball_], cues=[cue(1.5, "destroy", "tank")]
    )
    assert recording.tracks["ball"].velocity[-1] == near((2, 0, 0), 0.1)
    assert story(recording) == [("destroy", "blade", None), ("destroy", "tank", None)]


def test_carried_bodies_add_up_their_motions_on_any_parent():
    lift = driven("lift", box(1), lambda time: ((time, 0, 0), about_z(0)))
    arm = driven("arm", box(1), lambda time: ((0, 2 * time, 0), about_z(0)), parent="lift")
    tip = driven("tip", box(1), lambda time: ((0, 0, 3 * time), about_z(0)), parent="arm")
    track = run(bodies=[tip, arm, lift]).tracks["tip"]
    assert (track.position[30], track.velocity[30]) == (near((0.5, 1, 1.5)), near((1, 2, 3), 1e-4))


def test_only_a_kinematic_body_is_carried_and_not_by_itself():
    with pytest.raises(InvalidValueError, match="go round in a circle"):
        run(bodies=[{**turret(), "parent": "turret"}])
    with pytest.raises(InvalidValueError, match='parent needs motion "kinematic"'):
        run(bodies=[TANK, fixed("lid", parent="tank")])


def test_a_world_whose_engine_calls_back_into_it_is_freed():
    world = World()
    world.add_body("tank", shape=box(2))
    world.add_body("turret", shape=box(1), motion="kinematic", parent="tank")
    world.step()
    space = weakref.ref(world.context.physics)
    del world
    gc.collect()
    assert space() is None
