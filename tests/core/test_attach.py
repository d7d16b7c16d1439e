import math

import numpy as np
import pytest
from builders import *

from hitchpoint.core import AttachSettings, InvalidValueError, Pose, StaleError, World
from hitchpoint.core.math import arrays
from hitchpoint.core.math.transform import from_euler, rotate

RIDER = [{"name": "rider"}]
LOCAL = Pose((0.3, -1.2, 0.8), from_euler((20, 30, 40)))
TUMBLER = {
    "name": "car",
    "shape": box(1, 2, 3),
    "center_of_mass": [0.2, 0.5, 0],
    "position": [0, 0, 6],
    "angular_velocity": [200, 300, 100],
}
LOOPER = driven("car", box(), lambda t: ((9000 + t, 0, t * t), from_euler((200 * t, 70 * t, 0))))


@pytest.mark.parametrize("car", [TUMBLER, LOOPER])
def test_a_rider_is_at_body_times_local_pose_at_every_tick(car):
    boards = cue(0, "attach", "rider", "car", **LOCAL._asdict())
    tracks = run(4, bodies=[ground(), car], characters=RIDER, cues=[boards]).tracks
    body, rider = tracks["car"], tracks["rider"]
    expected = body.position + arrays.rotate(body.rotation, np.array(LOCAL.position))
    assert np.abs(rider.position - expected).max() < 1e-5
    assert rider.rotation == near(arrays.multiply(body.rotation, np.array(LOCAL.rotation)))


@pytest.mark.parametrize("sample_rate", [24, 60, 240])
@pytest.mark.parametrize("rate", [30, 60, 240])
@pytest.mark.parametrize("orbiting", [False, True])
def test_a_turntable_lets_go_along_the_tangent(sample_rate, rate, orbiting):
    def orbit(t):
        return (2 * math.cos(3 * t), 2 * math.sin(3 * t), 0), about_z(3 * t)

    table = driven("table", NO_SHAPE, orbit if orbiting else turning(3), rate=sample_rate)
    seat = {"name": "seat", "body": "table", "position": [0 if orbiting else 2, 0, 0]}
    cues = [cue(0, "sit", "rider", "seat"), cue(1.1, "detach", "rider")]
    track = run(
        2, rate, NO_GRAVITY, bodies=[table], seats=[seat], characters=RIDER, cues=cues
    ).tracks["rider"]
    tick, tangent = round(1.1 * rate), 6 * np.array([-math.sin(3.3), math.cos(3.3), 0])
    assert np.linalg.norm(track.velocity[tick] - tangent) < 0.06
    assert np.linalg.norm((track.position[-1] - track.position[tick]) / 0.9 - tangent) < 0.06


def test_leaving_a_dynamic_body_measures_from_its_centre_of_mass():
    world = World(gravity=NO_GRAVITY)
    spin = {"linear_velocity": (1, 0, 0), "angular_velocity": (0, 0, math.degrees(2))}
    body = world.add_body(shape=ball(), center_of_mass=(1, 0, 0), **spin)
    rider = world.add_character()
    rider.attach(body, position=(4, 0, 0))
    rider.detach()
    assert near((1, 6, 0, 4, 0, 0), 1e-5) == (*rider.velocity, *rider.position)


@pytest.mark.parametrize(
    ("tilt", "turn"), [((0, 180, 0), 0), ((-90, 0, 0), 0), ((90, 0, 0), 0), ((180, 0, 0), 180)]
)
def test_a_rider_turns_upright_and_keeps_its_heading(tilt, turn):
    world = world_with(fixed("car", rotation_euler=[0, 0, 35]))
    rider = world.add_character()
    rider.attach("car", position=(0, 0, 5), rotation_euler=tilt)
    assert rider.up[2] < 0.01
    rider.detach()
    assert degrees_between(rider.rotation, about_z(math.radians(35 + turn))) < 1e-3
    assert near((0, 0, 5, 0, 0, 1)) == (*rider.position, *rider.up)


@pytest.mark.parametrize("when", [1 + 1 / 60, 1.5, 1.9])
@pytest.mark.parametrize(
    "track",
    [
        {"times": [0, 1], "positions": [[0, 0, 0], [2, 0, 0]]},
        {"times": [0, 1, 2, 3], "positions": [[0, 0, 0], [2, 0, 0], [2, 0, 0], [0, 0, 0]]},
        driven("", NO_SHAPE, lambda t: ((min(2 * t, 2), 0, 0), (0, 0, 0, 1)))["track"],
    ],
)
def test_a_prop_let_go_at_rest_does_not_jump(track, when):
    hand = {"name": "hand", "motion": "kinematic", "shape": NO_SHAPE, "track": track}
    cues = [cue(0, "attach", "prop", "hand", keep_pose=True), cue(when, "detach", "prop")]
    prop = {"name": "prop", "height": 0.4, "position": [0, 1, 0]}
    motion = run(3, bodies=[ground(), hand], characters=[prop], cues=cues).tracks["prop"]
    assert np.abs(motion.position[60:] - (2, 1, 0)).max() < 1e-4


def test_a_cut_in_a_track_gives_no_kick_and_is_marked():
    car = driven("car", NO_SHAPE, lambda t: ((t + (50 if t > 0.99 else 0), 0, 0), (0, 0, 0, 1)))
    cues = [cue(0, "attach", "rider", "car"), cue(1, "detach", "rider")]
    recording = run(2, bodies=[car], characters=RIDER, cues=cues)
    assert recording.tracks["rider"].velocity[60] == near((1, 0, 0))
    assert recording.jumps == {"car": [60], "rider": [60]}


def test_attaching_again_replaces_and_detaching_twice_is_harmless():
    world = world_with(fixed("a"), fixed("b", position=[5, 0, 0]))
    rider = world.add_character("rider")
    rider.attach("a")
    rider.attach(world["b"], AttachSettings(position=(0, 1, 0)))
    assert (rider.attached_body, rider.position) == (world["b"], (5, 1, 0))
    rider.detach()
    rider.detach()
    assert [(kind, target) for kind, _, target in story(world)] == [
        ("attach", "a"), ("detach", "a"), ("attach", "b"), ("detach", "b"),
    ]  # fmt: skip


def test_ease_blends_the_pose_in():
    boards = cue(0, "attach", "rider", "car", position=[4, 0, 0], ease=1)
    recording = run(2, bodies=[fixed("car")], characters=RIDER, cues=[boards])
    x = recording.tracks["rider"].position[:, 0]
    assert x[[0, 30, 60, 120]] == near((0, 2, 4, 4))
    assert (np.diff(x) >= 0).all() and not recording.jumps


def test_a_rider_has_no_collision_or_weight():
    raft = {"name": "raft", "shape": box(), "gravity_factor": 0}
    shot = {"name": "shot", "shape": ball(), "position": [-2, 0, 2], "gravity_factor": 0}
    boards = cue(0, "attach", "rider", "raft", position=[0, 0, 1])
    bodies = [raft, {**shot, "linear_velocity": [4, 0, 0]}]
    tracks = run(bodies=bodies, characters=RIDER, cues=[boards]).tracks
    assert tracks["raft"].position[-1] == near((0, 0, 0))
    assert tracks["shot"].position[-1] == near((2, 0, 2), 1e-3)


def test_destroying_a_body_lets_its_riders_go_with_its_velocity_first():
    world = world_with(driven("car", box(), gliding((3, 0, 0))))
    seat = world.add_seat("seat", body="car")
    rider = world.add_character("rider")
    seat.enter(rider)
    world.step(30)
    world["car"].destroy()
    assert story(world)[1:] == [("detach", "rider", "seat"), ("destroy", "car", None)]
    assert near((3, 0, 0)) == rider.velocity
    assert not seat.is_valid and not rider.is_attached
    world.step(30)
    assert rider.position[0] == near(3)


def test_destroying_a_rider_leaves_the_body_and_frees_the_seat():
    world = world_with(fixed("car"))
    seat, rider = world.add_seat(body="car"), world.add_character()
    seat.enter(rider)
    rider.destroy()
    rider.destroy()
    world.step()
    assert seat.rider is None and world["car"].is_valid
    assert [kind for kind, *_ in story(world)] == ["attach", "detach", "destroy"]


def test_wrong_requests_change_nothing():
    world = world_with(fixed("car"), fixed("old"))
    rider, old = world.add_character("rider"), world["old"]
    rider.attach("car", position=(1, 0, 0))
    old.destroy()
    world.add_body(fixed("old"))
    before = story(world)
    for error, words, target, fields in [
        (InvalidValueError, '"rider".*rotation.*near zero', "car", {"rotation": (0, 0, 0, 0)}),
        (InvalidValueError, '"rider".*position.*nan', "car", {"position": (math.nan, 0, 0)}),
        (InvalidValueError, 'did you mean "position"', "car", {"positon": (0, 0, 0)}),
        (InvalidValueError, 'no body "cart"; did you mean "car"', "cart", {}),
        (InvalidValueError, "must be a body", rider, {}),
        (StaleError, '"old" has been destroyed', old, {}),
        (StaleError, "another world", world_with(fixed("car"))["car"], {}),
    ]:
        with pytest.raises(error, match=words):
            rider.attach(target, **fields)
    assert (rider.attached_body.name, rider.position, story(world)) == ("car", (1, 0, 0), before)
    with pytest.raises(StaleError):
        old.push((1, 0, 0))
    with pytest.raises(StaleError):
        world.add_seat(body=old)


def test_editing_what_was_passed_never_changes_an_attachment():
    world = world_with(fixed("car"))
    rider, position = world.add_character(), [1, 0, 0]
    rider.attach("car", position=position)
    position[0] = 9
    assert rider.position == (1, 0, 0)


def test_a_rider_let_go_in_a_loop_falls_clear_of_the_car_and_lands():
    cabin = mesh(((2, 3, 0.1), (0, 0, -0.5)), ((2, 3, 0.1), (0, 0, 1.2)))
    car = fixed("car", cabin, position=[0, 0, 8], rotation_euler=[0, 180, 0])
    cues = [cue(0, "sit", "rider", "seat"), cue(0.5, "detach", "rider")]
    seat = {"name": "seat", "body": "car"}
    track = run(3, bodies=[ground(), car], seats=[seat], characters=RIDER, cues=cues).tracks[
        "rider"
    ]
    hips = track.position + arrays.rotate(track.rotation, np.array([0, 0, 0.864]))
    assert hips[:91, 2] == near(8 - G / 2 * np.maximum(np.arange(91) / 60 - 0.5, 0) ** 2)
    assert rotate(track.rotation[30], (0, 0, 1))[2] == near(-1)
    assert rotate(track.rotation[48], (0, 0, 1))[2] == near(1)
    assert track.position[-1] == near((0, 0, 0), 1e-3)
