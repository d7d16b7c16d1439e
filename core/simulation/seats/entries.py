"""Where one stands to get into a seat or out of it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from ...math import transform as tf
from ...math.transform import FACING, UP, Pose, Vec, add
from ...physics.rigid_body import RigidBody
from ...skeleton.climbing import Stand, pelvis_path
from ...skeleton.pose import SkeletonPose
from ..characters.dismount import floors_under
from ..characters.ground import Terrain
from .surroundings import Surroundings

# As factors of the character's height.
_STRIDE, _FURTHEST, _ABOVE, _BELOW, _ELBOW_ROOM = 0.03, 1.4, 0.45, 1.0, 0.02
# Degrees from straight ahead, and what that way costs, in heights.
_WAYS = ((0, 0.0), (90, 0.15), (-90, 0.15), (50, 0.3), (-50, 0.3), (180, 0.8))
# What a metre costs, against one of climbing: of height above a usual floor, the same on the seat's own
# body, and of walking there.
_RISE, _OWN_RISE, _WALK = 2.0, 12.0, 0.05
# As factors of the height: a seat above that floor, a lap above the seat, and the cost of going over
# a dashboard or a backrest where one could go over the side.
_SEAT_HEIGHT, _LAP, _OVER_THE_END = 0.2, 0.12, 0.5


class StandingSpot(NamedTuple):
    """Somewhere to stand: the pose of the feet in the world, and what they are on."""

    feet: Pose
    ground: RigidBody | None


def spot_at(terrain: Terrain, wanted: Pose) -> StandingSpot | None:
    """Returns the free spot on the floor that is nearest to a place, if there is one close by."""
    height, rotation = terrain.capsule.height, tf.about_z(tf.heading(wanted.rotation))
    ways = [tf.rotate(tf.about_z(turn * math.tau / 12), tf.X) for turn in range(12)]
    nearby = (
        add(wanted.position, way, ring * _STRIDE * height) for ring in range(1, 12) for way in ways
    )
    for point in (wanted.position, *nearby):
        spots = _free_floors(terrain, add(point, UP, height / 2), height * 1.25, rotation)
        if spot := min(spots, key=lambda each: abs(each.feet.position[2] - point[2]), default=None):
            return spot
    return None


def find_entry(
    terrain: Terrain,
    space: Surroundings,
    seated: Stand,
    pose: SkeletonPose,
    scale: float,
    near: Vec,
) -> StandingSpot | None:
    """Returns the spot from which a seat is easiest to get into. Of two alike, the one `near` a point."""
    height = terrain.capsule.height
    hips = seated.point(pose.node("hips").position)
    floor, lap = hips[2] - _SEAT_HEIGHT * height, add(hips, UP, _LAP * height)
    heading = tf.heading(seated.feet.rotation)
    options, own = [], space.own_body
    for degrees, dislike in _WAYS:
        way = tf.rotate(tf.about_z(heading + math.radians(degrees)), FACING)
        for spot in _spots_along(terrain, hips, way, tf.about_z(heading)):
            feet = spot.feet.position
            walk = math.dist(near, feet)
            # Not on a table beside it, and least of all on its own cushion or bonnet.
            rise = max(feet[2] - floor, 0.0) * (_OWN_RISE if spot.ground is own else _RISE)
            over_the_end = abs(degrees) != 90 and space.ray(lap, (*feet[:2], lap[2])) < math.inf
            manner = (dislike + _OVER_THE_END * over_the_end) * height
            options.append((manner + _WALK * walk + rise, spot))
    best, bound = None, math.inf
    for cost, spot in sorted(
        options, key=lambda pair: pair[0] + math.dist(pair[1].feet.position, hips)
    ):
        if path := pelvis_path(space, Stand(spot.feet, scale), seated, pose, bound - cost):
            best, bound = spot, cost + path.cost
    return best


def _spots_along(
    terrain: Terrain, hips: Vec, way: Vec, rotation: tf.Quat
) -> Iterator[StandingSpot]:
    """Yields the nearest free spot in one direction, and each further one that is lower than those."""
    height, lowest = terrain.capsule.height, math.inf
    for step in range(1, round(_FURTHEST / _STRIDE)):
        top = add(add(hips, UP, _ABOVE * height), way, step * _STRIDE * height)
        for spot in _free_floors(terrain, top, (_ABOVE + _BELOW) * height, rotation, lowest):
            roomy = add(spot.feet.position, way, _ELBOW_ROOM * height)
            yield (
                spot
                if terrain.capsule.overlaps(roomy, None)
                else StandingSpot(Pose(roomy, rotation), spot.ground)
            )
            lowest = spot.feet.position[2] - _STRIDE * height
            break


def _free_floors(
    terrain: Terrain, top: Vec, depth: float, rotation: tf.Quat, below: float = math.inf
) -> Iterator[StandingSpot]:
    capsule = terrain.capsule
    for floor in floors_under(terrain, top, depth):
        # On a slope the capsule's round end rests a little higher.
        feet = add(floor.point, UP, capsule.radius * (1 / floor.normal[2] - 1))
        if feet[2] < below and not capsule.overlaps(feet, None):
            yield StandingSpot(Pose(feet, rotation), floor.body)
