"""Our own gait, judged by where the recorded joints go."""

import math

import numpy as np
import pytest
from builders import *

from hitchpoint.core.math import transform as tf
from hitchpoint.core.skeleton.figure import standing_pose
from hitchpoint.core.skeleton.pose import SkeletonPose

SIDES = "left", "right"


def mirrored(**nodes):
    return {
        f"{side}_{name}": (sign * x, y, z)
        for side, sign in zip(SIDES, (1, -1), strict=True)
        for name, (x, y, z) in nodes.items()
    }


T_POSE = mirrored(shoulder=(0.2, 0, 1.45), elbow=(0.5, 0, 1.45), hand=(0.78, 0, 1.45))
A_POSE = mirrored(
    shoulder=(0.2, 0, 1.45), elbow=(0.4, 0.02, 1.25), hand=(0.58, -0.12, 1.1),
    hip=(0.09, 0, 0.95), knee=(0.17, -0.03, 0.52), foot=(0.22, 0.03, 0.08),
)  # fmt: skip
STUMPY = mirrored(hip=(0.17, 0, 0.52), knee=(0.17, -0.01, 0.3), foot=(0.17, 0.02, 0.14))
PEOPLE = {
    "adult": {"nodes": T_POSE},
    "a_pose": {"nodes": A_POSE},
    "child": {"height": 1.1, "radius": 0.18},
    "stumpy": {"nodes": STUMPY},
    "giant": {"scale": 3},
}


class Take:
    """A character's joints in the world, at each tick of a run."""

    def __init__(self, cues, *bodies, duration=4, rate=60, floor=None, **person):
        self.world = world = world_with(floor or ground(), *bodies, rate=rate)
        self.person = world.add_character({"name": "a", "gait": True, "posed": [], **person})
        self.rate, self.rows, self.grounded, self.floors = rate, [], [], []
        for tick in range(round(duration * rate) + 1):
            for time, do, *values in cues:
                if round(time * rate) == tick:
                    getattr(self.person, do)(*values)
            self.person.end_tick()
            self.rows.append((self.person.transform, self.person.pose))
            self.grounded.append(self.person.is_grounded)
            self.floors.append(world.bodies[0].transform)
            world.step()

    def point(self, node, offset=(0, 0, 0)):
        """A point that goes with a node, as seen from the floor."""
        scale = self.person.scale
        return np.array(
            [
                floor.inverse().point(root.point(tf.scaled(pose.node(node).point(offset), scale)))
                for floor, (root, pose) in zip(self.floors, self.rows, strict=True)
            ]
        )

    def sole(self, side):
        """The paths of a foot's toe and heel."""
        settings = self.person.settings
        down = -settings.node(f"{side}_foot")[2]
        reaches = -settings.flesh_at("toe"), settings.flesh_at("heel")
        return [self.point(f"{side}_foot", (0, reach, down)) for reach in reaches]

    def clearance(self, height=lambda x, y: 0):
        """For each tick, each foot, and its toe and heel: how far that is above the ground."""
        points = np.array([self.sole(side) for side in SIDES]).transpose(2, 0, 1, 3)
        return points[..., 2] - np.vectorize(height, otypes=[float])(points[..., 0], points[..., 1])

    def slides(self, height=lambda x, y: 0):
        """How far a toe or a heel strays during each spell within 5 mm of the ground."""
        found, low = [], np.abs(self.clearance(height)) < 0.005 * self.person.scale
        for foot, side in enumerate(SIDES):
            for end, path in enumerate(self.sole(side)):
                edges = np.flatnonzero(np.diff(low[:, foot, end], prepend=False, append=False))
                spells = (path[a:b, :2] for a, b in edges.reshape(-1, 2))
                found += [np.linalg.norm(spell - spell[0], axis=1).max() for spell in spells]
        return np.array(found) / self.person.scale

    def sharpest_turn(self):
        """The fastest that any segment turns in the world, in degrees a second."""
        turns = [
            [(root @ pose.move_of(part)).rotation for part in self.rows[0][1].segments]
            for root, pose in self.rows
        ]
        cosine = np.abs((np.array(turns[1:]) * turns[:-1]).sum(2)).min()
        return math.degrees(2 * math.acos(min(cosine, 1))) * self.rate

    def heading(self, node):
        return np.array([tf.heading((root @ pose.node(node)).rotation) for root, pose in self.rows])


def there(velocity, until=2.5):
    return [(0.2, "walk", velocity), (until, "walk", (0, 0, 0))]


def flight(rise, tread, count=8, start=1.0):
    """Stairs along +X, and their height at a point."""
    steps = [((20, 6, rise), (start + 10 + n * tread, 0, rise * (n + 0.5))) for n in range(count)]

    def height(x, _):
        return rise * min(max(math.floor((x - start) / tread) + 1, 0), count)

    return fixed("stairs", mesh(*steps)), height


def assert_planted(take, height=lambda x, y: 0, brushes=0, sharpest=1500):
    """No sliding or snapping, sinking on only so many ticks, and it ends with both soles flat."""
    clearance = take.clearance(height) / take.person.scale
    assert len(take.slides(height)) >= 8
    assert take.slides(height).max() < 0.02
    assert (clearance < -0.003).sum() <= brushes
    assert np.abs(clearance[-1]).max() < 0.003
    assert take.sharpest_turn() < sharpest


def assert_standing(take, tolerance=0.05):
    settings, (_, pose) = take.person.settings, take.rows[-1]
    standing = SkeletonPose.from_local(settings, standing_pose(settings))
    for node in ("left_foot", "right_foot", "left_hand", "right_hand", "head"):
        assert pose.node(node).position == near(standing.node(node).position, tolerance)


@pytest.mark.parametrize("who", PEOPLE)
@pytest.mark.parametrize(("speed", "rate"), [(0.3, 60), (1.4, 24), (1.4, 120), (3, 60)])
def test_it_sets_off_and_stops_with_its_feet_planted(who, speed, rate):
    take = Take(there((0.3 * speed, -speed, 0)), duration=5, rate=rate, **PEOPLE[who])
    clearance = take.clearance() / take.person.scale
    assert 0 < take.slides().max() < 0.02
    assert clearance.min() > -0.003
    assert np.abs(clearance[-1]).max() < 1e-3
    assert_standing(take)


@pytest.mark.parametrize("down", [False, True])
@pytest.mark.parametrize(
    ("rise", "tread", "run_up"), [(0.17, 0.29, 1), (0.12, 0.5, 1), (0.2, 0.25, 1.13)]
)
def test_it_takes_stairs(rise, tread, run_up, down):
    stairs, height = flight(rise, tread)
    top = 1 + run_up + 8 * tread
    start, goal = ((top, 0, 8 * rise), (0, 0, 0))[:: 1 if down else -1]
    take = Take([(0.2, "walk_to", goal)], stairs, duration=7, position=start)
    assert take.person.position == near(goal, 0.01)
    # The manual owns up to a heel that clips the top step.
    assert_planted(take, height, brushes=2 * down, sharpest=90 * 24 if down else 1500)


@pytest.mark.parametrize("heading", [0, 60, 180])
def test_it_crosses_a_slope(heading):
    slope = fixed("slope", box(60, 60, 1, position=(0, 0, -0.5)), rotation_euler=(20, 0, 0))
    velocity = tf.rotate(about_z(math.radians(heading)), (0, -1.3, 0))
    assert_planted(Take(there(velocity), duration=5, floor=slope))


@pytest.mark.parametrize("path", [gliding((8, 3, 0.5)), turning(0.5)], ids=["gliding", "turning"])
def test_it_walks_on_a_moving_deck(path):
    deck = driven("deck", box(30, 30, 1, position=(0, 0, -0.5)), path, duration=6)
    assert_planted(Take(there((1.3, 0, 0)), duration=5, floor=deck, position=(2, 0, 0)))


def test_it_turns_on_the_spot_by_stepping():
    take = Take([(0.2, "look", (0.2, 1, 0))], duration=3)
    assert take.slides().max() < 0.02 and take.clearance().min(2).max() > 0.02
    assert take.sharpest_turn() < 1500
    assert_standing(take)


def test_it_crouches_and_creeps_under_its_capsules_height():
    take = Take([(0.1, "crouch"), *there((0, -0.8, 0), 3), (4, "crouch", False)], duration=6)
    assert take.point("head")[60:230, 2].max() < 0.62 * 1.8
    assert_planted(take)
    assert_standing(take)


def test_it_gives_at_the_knees_as_it_lands():
    take = Take([(0.3, "jump")], duration=3)
    hips, landed = take.point("hips")[:, 2], take.grounded.index(True, 25)
    assert take.clearance()[(18 + landed) // 2].min() > 0.5
    assert hips[landed:].min() < hips[0] - 0.1 and take.clearance().min() > -0.003
    assert_standing(take)
