"""Where to take hold of a body."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ...math.arrays import Array
from ...math.transform import UP, Pose, Vec, X, about_z, add, dot, rotate, vec


def best_point(points: Sequence[Pose], grabber: Pose, hold: Vec, reach: float) -> int | None:
    """Returns the index of the best of some poses in the world. The earlier wins a tie."""

    def score(index: int) -> float:
        point = points[index]
        forward, up = (dot(rotate(point.rotation, a), rotate(grabber.rotation, a)) for a in (X, UP))
        return round(1 - math.dist(point.position, hold) ** 2 + forward + up / 2, 6)

    distances = (math.dist(point.position, grabber.position) for point in points)
    near = [index for index, distance in enumerate(distances) if distance <= reach + 1e-6]
    return max(near, key=score, default=None)


def generated_points(bounds: Array) -> list[Pose]:
    """Returns points on the box's ±X and ±Y axes, halfway from its centre to each face, facing inward."""
    centre, (x, y, _) = vec(bounds.mean(0)), vec((bounds[1] - bounds[0]) / 4)
    sides = (((x, 0.0, 0.0), 180), ((-x, 0.0, 0.0), 0), ((0.0, y, 0.0), -90), ((0.0, -y, 0.0), 90))
    return [Pose(add(centre, offset), about_z(math.radians(turn))) for offset, turn in sides]
