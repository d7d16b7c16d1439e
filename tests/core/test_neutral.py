"""Neutral sockets and symmetry: the rule, the simulation and the exports."""

import itertools
import math

import numpy as np
import pytest
from builders import *

from hitchpoint.core import InvalidValueError, Pose, SocketSettings
from hitchpoint.core.export.attachments import Attachments, BodyPoints, load_attachments
from hitchpoint.core.export.spaces import SPACES
from hitchpoint.core.export.targets import TARGETS, export
from hitchpoint.core.math.transform import UP, about_z, from_euler, multiply, quat, rotate, scaled
from hitchpoint.core.scenario.mating import Mating, angles
from hitchpoint.core.simulation.sockets.search import Search

HALF = (0, 1, 0, 0)
TILT = from_euler((20, -50, 110))


def turned(degrees, face_to_face=True):
    """The partner of a socket at TILT, that far round its Z."""
    rotation = multiply(TILT, about_z(math.radians(degrees)))
    return multiply(rotation, HALF) if face_to_face else rotation


def pair(degrees=0, polarities=("neutral",) * 2, gap=0, part=None, base=None, **both):
    """A ball on a static base. The ball's socket is the older, and has the ball's own axes."""
    rotation = turned(degrees, polarities[0] == "neutral")
    return world_with(
        fixed("base"),
        {"name": "part", "shape": ball(), "rotation": rotation, "position": (gap, 0, 0), "mass": 2},
        sockets=[
            socket("old", "part", polarities[0], **both, **(part or {})),
            socket("new", "base", polarities[1], rotation=TILT, **both, **(base or {})),
        ],
        gravity=NO_GRAVITY,
    )


def steps(world, count):
    for _ in range(count):
        world.step()
    return world


def test_the_angle_is_the_least_over_the_turns_that_either_allows():
    rng = np.random.default_rng(1)
    for flip, counts in itertools.product((False, True), ((1, 1), (4, 1), (2, 3), (1, 0))):
        mating = Mating(flip, counts)
        turns = [360 * step / (n or 1440) for n in counts for step in range(n or 1440)]
        mated = [turned(each, flip) for each in turns]
        others = [quat(row) for row in rng.normal(size=(8, 4))]
        least = [min(degrees_between(other, each) for each in mated) for other in others]
        assert [mating.angle(TILT, other) for other in others] == near(least, 0.01)
        assert [mating.angle(other, TILT) for other in others] == near(least, 0.01)
        rows = [np.array([each] * 8) for each in (TILT, flip, counts)]
        assert angles(rows[0], np.array(others), *rows[1:]) == near(least, 0.01)
    assert np.degrees(Mating(True, (2, 3)).turns()) == near([0, 120, 180, 240])


def test_the_search_finds_each_pair_once_whichever_of_them_moved():
    rng, search = np.random.default_rng(2), Search()
    kinds = rng.choice(["male", "female", "neutral"], 150).tolist()
    for index, polarity in enumerate(kinds):
        search.add(SocketSettings(name="s", body="b", polarity=polarity, type="peg"), index, True)
        search.set_free(index, True)
    motion = np.tile([0.0, 0, 0, 0, 0, 0, 1], (150, 1))
    for share in (1, 0.5, 0.1):
        moved = rng.random(150) < share
        motion[moved, :3] = rng.random((moved.sum(), 3)) * 2
        search.update(motion, moved)
        wanted = [
            [a, b]
            for a, b in itertools.permutations(range(150), 2)
            if (kinds[a], kinds[b]) == ("male", "female")
            or (kinds[a] == kinds[b] == "neutral" and a < b)
            if math.dist(motion[a, :3], motion[b, :3]) <= 0.5
        ]
        assert sorted(search.pairs.tolist()) == wanted


@pytest.mark.parametrize("polarities", [("neutral",) * 2, ("male", "female")])
@pytest.mark.parametrize(
    ("symmetry", "start", "end"),
    [(1, 3, 0), (1, 90, None), (2, 183, 180), (4, -93, -90), (4, 70, None), (0, 37, 37)],
)
def test_a_joint_closes_to_the_nearest_turn_or_the_miss_is_told(polarities, symmetry, start, end):
    world = steps(pair(start, polarities, base={"symmetry": symmetry}), 30)
    assert world["old"].is_connected == (end is not None)
    wanted = turned(start if end is None else end, polarities[0] == "neutral")
    assert degrees_between(world["part"].rotation, wanted) < 0.1


def test_a_near_miss_gives_the_angle_from_the_nearest_turn():
    recording = run(
        0.1,
        gravity=NO_GRAVITY,
        bodies=[fixed("base"), {"name": "part", "shape": ball(), "rotation": turned(70)}],
        sockets=[
            socket("old", "base", "neutral", rotation=TILT),
            socket("new", "part", "neutral", symmetry=4),
            socket("other", "part", "male", rotation=HALF, symmetry=0),
        ],
    )
    assert story(recording) == [("near_miss", "old", "new")]
    assert recording.events[0].details["angle"] == near(20, 0.01)


@pytest.mark.parametrize(("symmetry", "end"), [(1, 0), (4, 90), (0, 70)])
def test_attraction_turns_a_neutral_the_shortest_way(symmetry, end):
    world = steps(pair(70, gap=0.3, attraction=True, symmetry=symmetry), 120)
    assert world["old"].is_connected and world["part"].position == near((0, 0, 0), 1e-3)
    assert degrees_between(world["part"].rotation, turned(end)) < 0.5


@pytest.mark.parametrize("joint", ["hinge", "swing_twist"])
@pytest.mark.parametrize(("speed", "stop"), [(1, 50), (-1, -10)])
def test_the_older_ones_limits_are_about_its_own_z_from_the_turn_it_mated_at(joint, speed, stop):
    recipe = {"connection_type": joint, "hinge_limits": (-10, 50), "twist_limits": (-10, 50)}
    world = steps(pair(90, part=recipe, base={"max_torque": 1e-9}, symmetry=4), 1)
    start = world["part"].rotation
    world["part"].rigid_body.set_velocity((0, 0, 0), scaled(rotate(start, UP), speed))
    furthest = 0
    for _ in range(70):
        world.step()
        turn = math.degrees(Mating(False, (1, 1)).turn(start, world["part"].rotation))
        furthest = max(furthest, turn, key=abs)
    assert furthest == near(stop, 0.7) and world["old"].connection.male.name == "old"


@pytest.mark.parametrize("joint", ["fixed", "hinge"])
def test_neutrals_that_ignore_orientation_stay_as_they_were_found(joint):
    world = steps(pair(37, rotation_tolerance=180, connection_type=joint), 20)
    assert world["old"].is_connected
    assert degrees_between(world["part"].rotation, turned(37)) < 0.1


def test_a_group_of_neutrals_carries_a_weight_about_its_middle():
    out, back = from_euler((90, 0, 90)), from_euler((90, 0, -90))
    ends = {"left": -0.3, "right": 0.3}
    world = world_with(
        fixed("wall"),
        {"name": "shelf", "shape": box(0.2), "position": (0.5, 0, 0), "mass": 4},
        sockets=[
            socket(f"{body} {end}", body, "neutral", (x, y, 0), rotation=rotation, group="ends")
            for body, x, rotation in (("shelf", -0.5, back), ("wall", 0, out))
            for end, y in ends.items()
        ],
    )
    connection = steps(world, 30)["wall left"].connection
    assert len(connection.pairs) == 2
    assert (connection.force, connection.torque) == near((4 * G, 4 * G * 0.5), 0.3)


@pytest.mark.parametrize("symmetry", [-1, 2.5, 361, "4"])
def test_a_wrong_symmetry_is_refused(symmetry):
    with pytest.raises(InvalidValueError, match=r'socket "old".*symmetry'):
        pair(symmetry=symmetry)


def kit():
    end = SocketSettings(name='e"nd', body="wall", polarity="neutral", type="wall", symmetry=2)
    pin = SocketSettings(name="pin", body="wall", polarity="male", type="peg", symmetry=0)
    return Attachments([BodyPoints("wall", (1.0, 1.0, 1.0), (end, pin))])


@pytest.mark.parametrize("space", SPACES)
def test_json_carries_them(space, tmp_path):
    assert export(kit(), tmp_path / "a.json", space) == []
    [body] = load_attachments(tmp_path / "a.json")
    assert body.points == kit().bodies[0].points and body.points[0].pose == Pose()


def test_targets_that_have_neither_say_so():
    text, problems = TARGETS["GAMEMAKER"].write(kit())
    assert text.count("jolt_socket(") == 1 and '"neutral"' not in text
    assert 'points.neutrals[$ "e\\"nd"] = {body: body, type: "wall", symmetry: 2, position' in text
    assert ["no neutral" in problems[0].message, "no symmetry" in problems[1].message] == [True] * 2
    [problem] = TARGETS["UNREAL_SCRIPT"].write(kit())[1]
    assert '"pin"' in problem.message and "JSON for Unreal" in problem.message
