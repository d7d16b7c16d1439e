"""The floor in front of a piece of furniture, or beside it, for a rider who gets up."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ...math import transform as tf
from ...math.transform import UP, Pose, Vec, add
from .dismount import floors_under
from .ground import Terrain

# As fractions of the character's height.
_STRIDE, _FURTHEST, _LOOKOUT, _STEP_UP, _STEP_DOWN = 0.04, 1.5, 0.35, 0.06, 0.5
# How much further a spot at the side counts as. It is taken from a bed, or if the front is blocked.
_SIDEWAYS = 1.35


class Seated(NamedTuple):
    """Where a rider's hips and heels are as it sits, in m from its feet."""

    hips: Vec
    heels: Vec


def spot_on_floor(terrain: Terrain, feet: Pose, seated: Seated) -> Vec | None:
    """Returns the nearest place to stand that is clear of the furniture, or None if there is none."""
    capsule, height = terrain.capsule, terrain.capsule.height
    hips, heels = feet.point(seated.hips), feet.point(seated.heels)
    lookout = add(hips, UP, _LOOKOUT * height)
    highest = min(heels[2] + _STEP_UP * height, (hips[2] + heels[2]) / 2 + capsule.skin)
    # A vehicle has doors, but scenery may have the room's walls in the same mesh.
    own = terrain.ignored
    see_through = None if own and own.settings.motion == "static" else own
    for way, distance in _ways(tf.heading(feet.rotation), height):
        top = add(lookout, way, distance)
        for floor in floors_under(terrain, top, top[2] - heels[2] + _STEP_DOWN * height):
            spot = top[0], top[1], floor.point[2]
            if spot[2] > highest or capsule.overlaps(spot, None):
                continue
            walls = capsule.rays(lookout, way, distance, see_through)
            # A chair whose shape is a box or a hull has its rider inside it.
            if not any(hit.body is not own or hit.distance > capsule.skin for hit in walls):
                return spot
    return None


def _ways(heading: float, height: float) -> Iterator[tuple[Vec, float]]:
    """Yields level directions and distances (m) to try, the best first."""
    ahead, left = (tf.rotate(tf.about_z(heading), axis) for axis in (tf.FACING, tf.X))
    ways = (ahead, 1.0), (left, _SIDEWAYS), (tf.scaled(left, -1), _SIDEWAYS)
    distances = [step * _STRIDE * height for step in range(1, round(_FURTHEST / _STRIDE))]
    # Half a height is added, so that from a chair, where every way is short, it goes forward.
    tries = [((each + height / 2) * cost, way, each) for way, cost in ways for each in distances]
    yield from ((way, distance) for _, way, distance in sorted(tries))
