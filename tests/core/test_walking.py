import math

import numpy as np
import pytest
from builders import *

from hitchpoint.core import RefusedError
from hitchpoint.core.math.transform import heading


def walk(*bodies, velocity=(1.4, 0, 0), duration=4, rate=60, cues=(), floor=None, **person):
    cues = [cue(0, "walk", "a", velocity=velocity), *cues]
    people = [{"name": "a", **person}]
    return run(duration, rate, bodies=[floor or ground(), *bodies], characters=people, cues=cues)


def block(height, start=1, as_mesh=False):
    size, centre = (20, 20, height), (start + 10, 0, height / 2)
    return fixed("block", mesh((size, centre)) if as_mesh else box(*size, position=centre))


def test_it_reaches_its_speed_at_its_acceleration_and_faces_that_way():
    track = walk(velocity=(3, 0, 0), acceleration=2, duration=2).tracks["a"]
    assert track.velocity[[30, 120], 0] == near((1, 3))
    assert track.position[-1] == near((3 * 2 - 3**2 / (2 * 2), 0, 0), 1e-3)
    assert heading(track.rotation[-1]) == near(math.pi / 2)


@pytest.mark.parametrize("as_mesh", [False, True])
@pytest.mark.parametrize(("rate", "speed"), [(30, 1.4), (60, 1.4), (60, 0.5), (60, 4), (240, 1.4)])
@pytest.mark.parametrize(("height", "climbs"), [(0.15, True), (0.35, True), (0.5, False)])
def test_it_climbs_a_step_but_not_a_wall(height, climbs, rate, speed, as_mesh):
    track = walk(block(height, as_mesh=as_mesh), velocity=(speed, 0, 0), rate=rate).tracks["a"]
    x, _, z = track.position[-1]
    assert (x, z) == (
        near(4 * speed, 0.5) if climbs else near(0.7, 0.02),
        near(height * climbs, 2e-3),
    )
    assert track.position[:, 2].max() < height * climbs + 0.01


@pytest.mark.parametrize("as_mesh", [False, True])
@pytest.mark.parametrize("rate", [30, 60, 240])
@pytest.mark.parametrize(("slope", "climbs"), [(20, True), (44, True), (60, False)])
def test_it_climbs_a_slope_but_not_a_bank(slope, climbs, rate, as_mesh):
    size, centre = (20, 20, 1), (10, 0, -0.5)
    shape = mesh((size, centre)) if as_mesh else box(*size, position=centre)
    track = walk(
        fixed("ramp", shape, position=[1, 0, 0], rotation_euler=[0, -slope, 0]), rate=rate
    ).tracks["a"]
    x, _, z = track.position[-1]
    if climbs:
        assert x > 5.2 and z == near((x - 1) * math.tan(math.radians(slope)), 0.13)
    else:
        assert x < 1 and track.position[:, 2].max() < 0.01


def test_a_low_step_height_is_kept_to():
    assert walk(block(0.2), step_height=0.1).tracks["a"].position[-1] == near((0.72, 0, 0), 0.02)


def test_it_falls_freely_with_a_falling_raft():
    raft = {"name": "raft", "shape": box(3, 3, 0.2), "position": [0, 0, -0.1], "mass": 10}
    assert walk(floor=raft, velocity=(0, 0, 0), duration=1).tracks["a"].position[-1, 2] == near(
        -G / 2, 0.02
    )


def test_it_keeps_its_feet_going_down_stairs_and_falls_off_a_ledge():
    stairs = fixed(
        "stairs", mesh(*(((0.6 * i + 1, 4, 0.2), (0, 0, 2.9 - 0.2 * i)) for i in range(6)))
    )
    world = world_with(ground(), stairs)
    someone = world.add_character(position=(0, 0, 3))
    someone.walk((1, 0, 0))
    grounded = []
    for _ in range(240):
        world.step()
        grounded.append(someone.is_grounded)
    assert all(grounded[:120]) and not all(grounded) and someone.position[2] == near(0, 1e-3)


def test_it_slides_along_a_wall_and_stops_in_a_corner():
    end = fixed("end", box(20, 1, 3, position=[0, 4.5, 1.5]))
    track = walk(block(3), end, velocity=(1, 1, 0), duration=5).tracks["a"]
    assert track.position[180] == near((0.7, 2.97, 0), 0.04) and track.velocity[180] == near(
        (0, 1, 0), 0.1
    )
    assert track.position[-1] == near((0.7, 3.7, 0), 0.02)


def test_a_jump_is_a_parabola_that_keeps_its_momentum():
    cues = [cue(1, "jump", "a"), cue(1.1, "walk", "a", velocity=[0, 0, 0]), cue(1.2, "jump", "a")]
    recording = walk(cues=cues, duration=2.5)
    track = recording.tracks["a"]
    assert track.position[:, 2].max() == near(4**2 / (2 * G), 2e-3)
    assert track.velocity[105, 0] == near(1.4) and not track.velocity[-1].any()
    assert "in the air" in recording.events[0].details["reason"]


def test_it_crouches_under_a_low_roof_and_cannot_stand_up_there():
    roof = fixed("roof", box(2, 9, 0.2, position=[2, 0, 1.3]))
    assert walk(roof).tracks["a"].position[-1, 0] < 1
    cues = [
        cue(0, "crouch", "a", value=True),
        *(cue(t, "crouch", "a", value=False) for t in (1.5, 3.5)),
    ]
    recording = walk(roof, cues=cues)
    assert recording.tracks["a"].position[-1, 0] > 5
    assert [(event.time, "no room" in event.details["reason"]) for event in recording.events] == [
        (1.5, True)
    ]


@pytest.mark.parametrize(
    ("mass", "size", "moves"), [(0.5, 0.3, True), (5, 0.8, True), (15, 0.8, True), (40, 0.8, False)]
)
def test_it_pushes_what_its_strength_can_move(mass, size, moves):
    crate = {"name": "crate", "shape": box(size), "position": [1.5, 0, size / 2], "mass": mass}
    tracks = walk(crate).tracks
    x = tracks["crate"].position[-1, 0]
    assert (3 < x < 7.5) if moves else x == near(1.5, 0.02)
    assert tracks["a"].position[-1, 0] < x and tracks["a"].position[:, 2].max() < 0.01


def test_a_turntable_carries_and_turns_it():
    table = driven(
        "table",
        {"type": "cylinder", "radius": 4, "height": 0.2, "position": [0, 0, -0.1]},
        turning(math.pi / 2),
    )
    track = walk(floor=table, velocity=(0, 0, 0), position=[3, 0, 0], duration=1).tracks["a"]
    assert track.position[-1] == near((0, 3, 0), 0.005)
    assert heading(track.rotation[-1]) == near(math.pi / 2, 1e-3)


@pytest.mark.parametrize("speed", [3, -3])
def test_it_walks_on_a_moving_lift(speed):
    lift = driven("lift", box(20, 4, 0.2, position=[0, 0, -0.1]), gliding((0, 5, speed)))
    assert walk(floor=lift, duration=2).tracks["a"].position[-1] == near(
        (2.751, 10, 2 * speed), 0.01
    )


def test_it_rides_a_dynamic_raft_and_weighs_it_down():
    raft = {
        "name": "raft",
        "shape": box(4, 4, 0.2),
        "position": [0, 0, 0.1],
        "mass": 200,
        "friction": 0,
    }
    tracks = walk(
        {**raft, "linear_velocity": [2, 0, 0]}, velocity=(0, 0, 0), position=[1, 0, 0.2]
    ).tracks
    assert tracks["a"].position[-1] - tracks["raft"].position[-1] == near((1, 0, 0.1), 0.01)
    assert tracks["raft"].position[-1, 0] == near(8, 0.02)
    sockets = mated("beam", "raft", (0, 0, 0.1))
    people = [{"name": "a", "position": [0, 0, 0.2]}]
    [load] = run(bodies=[fixed("beam"), raft], sockets=sockets, characters=people).loads
    assert load.force[-1] == pytest.approx(270 * G, rel=0.02)


@pytest.mark.parametrize("rate", [30, 60, 240])
def test_walk_to_arrives_and_stops(rate):
    cues = [cue(0, "walk_to", "a", position=[3, 4, 0], speed=2)]
    track = walk(cues=cues, rate=rate, velocity=(0, 0, 0)).tracks["a"]
    assert track.position[-1] == near((3, 4, 0), 0.01) and not track.velocity[-1].any()
    assert np.linalg.norm(track.velocity, axis=1).max() == near(2)


def test_walking_to_a_body_stops_beside_it():
    crate = {"name": "crate", "shape": box(0.6), "position": [3, 0, 0.3]}
    tracks = walk(crate, cues=[cue(0, "walk_to", "a", "crate")]).tracks
    assert (tracks["a"].position[-1, 0], tracks["crate"].position[-1, 0]) == near((2.4, 3), 0.03)


def test_two_who_meet_do_not_pass_through_each_other():
    people = [{"name": "a"}, {"name": "b", "position": [3, 0.1, 0]}]
    cues = [cue(0, "walk", "a", velocity=[1, 0, 0]), cue(0, "walk", "b", velocity=[-1, 0, 0])]
    a, b = run(4, bodies=[ground()], characters=people, cues=cues).tracks.values()
    assert np.linalg.norm(a.position - b.position, axis=1).min() > 0.55


def test_a_rider_cannot_walk_jump_or_crouch():
    world = world_with(fixed("car"))
    rider = world.add_character()
    rider.attach("car")
    for act in (
        lambda: rider.walk((1, 0, 0)),
        lambda: rider.walk_to((1, 0, 0)),
        rider.jump,
        rider.crouch,
    ):
        with pytest.raises(RefusedError, match='while it is on body "car"'):
            act()
