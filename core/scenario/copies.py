"""Dynamic bodies that are copies of each other, left in one place."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

import numpy as np

from ..math.arrays import Array
from ..math.transform import vec
from .bodies import BodySettings
from .model import Scenario

# Each copy touches every other, so more than this many would stall a run. The rest are left out of it.
MOST_SIMULATED = 8
# Bodies this near (m) are looked at closely. Copies are within this factor of their thinnest side.
NEAR, SAME_PLACE = 0.05, 0.1


def piled_copies(scenario: Scenario) -> list[list[BodySettings]]:
    """Returns each set of copies in a scenario.

    Parts that their sockets let overlap, such as a gimbal's rings, don't count.
    """
    jointed = {socket.body for socket in scenario.sockets if not socket.collision}
    bodies = [
        body for body in scenario.bodies if body.motion == "dynamic" and body.name not in jointed
    ]
    places = np.array([body.position for body in bodies]).reshape(-1, 3)
    return copies_among([bodies[row] for rows in near_each_other(places, NEAR) for row in rows])


def near_each_other(places: Array, gap: float) -> list[list[int]]:
    """Returns groups of two or more rows, which no gap wider than `gap` parts along any axis."""
    group = np.zeros(len(places), int)
    for axis in (0, 1, 2, 0, 1):
        order = np.lexsort((places[:, axis], group))
        parted = (np.diff(places[order, axis]) > gap) | (np.diff(group[order]) != 0)
        group[order] = np.concatenate([[0], np.cumsum(parted)])[: len(places)]
    members: dict[int, list[int]] = {}
    for row in np.flatnonzero(np.bincount(group)[group] > 1).tolist():
        members.setdefault(int(group[row]), []).append(row)
    return list(members.values())


def copies_among(crowd: Sequence[BodySettings]) -> list[list[BodySettings]]:
    """Returns each set of the bodies that have one size and one centre, and would collide."""
    alike: dict[Hashable, list[tuple[BodySettings, Array]]] = {}
    for body in (each for each in crowd if each.layers):
        bounds = body.shape.bounds()
        size = tuple(np.ptp(bounds, axis=0).round(4).tolist())
        alike.setdefault((size, body.layers), []).append((body, bounds))
    found = []
    for members in alike.values():
        gap = SAME_PLACE * np.ptp(members[0][1], axis=0).min()
        centres = np.array([body.pose.point(vec(bounds.mean(0))) for body, bounds in members])
        found += [[members[row][0] for row in rows] for rows in near_each_other(centres, gap)]
    return found
