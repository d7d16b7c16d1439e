"""Each seat against a range of heights: who misses a pin, whose feet dangle, whose head meets the roof."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..math import transform as tf
from ..math.transform import IDENTITY, UP, Pose, Vec
from ..scenario.bodies import Owner, Place
from ..scenario.characters import CharacterSettings
from ..scenario.model import Scenario
from ..scenario.seats import SeatSettings
from ..skeleton.seat_placement import Trial, try_seat
from .clearance import head_of
from .guides import RideGuides
from .obstacles import Obstacle

_STEP, _MOST_HEIGHTS = 0.05, 41  # Metres.
_DANGLE = 0.03
_START = np.zeros(1, int)


class Misfit(NamedTuple):
    seat: str
    fault: str  # "pin", "dangle" or "roof".
    what: str  # The node whose pin is missed, or the object overhead.
    shortest: float  # The heights that it affects.
    tallest: float
    worst: float  # Metres.


def misfits(
    scenario: Scenario, obstacles: Sequence[Obstacle], guides: RideGuides
) -> Iterator[Misfit]:
    """Yields who doesn't fit each seat as the scene starts, among figures of the usual proportions."""
    count = min(math.ceil((guides.tallest - guides.shortest) / _STEP - 1e-6) + 1, _MOST_HEIGHTS)
    heights = np.linspace(guides.shortest, guides.tallest, count).round(3).tolist()
    riders = [CharacterSettings.from_dict({"name": "rider", "height": each}) for each in heights]
    starts = {
        body.name: body.track.pose_at(0.0, body.rotation) if body.track else body.pose
        for body in scenario.bodies
    }
    origins = np.reshape([each.position[0] for each in obstacles], (-1, 3))
    sizes = np.array([np.linalg.norm(np.abs(each.bounds).max(0)) for each in obstacles])
    # A seat on a character has no roof, and no floor to be near.
    for seat in (each for each in scenario.seats if each.body in starts):
        locate = functools.partial(_locate, starts, seat)
        trials = [try_seat(rider, seat, locate) for rider in riders]
        middle, room = np.array([trials[-1].feet.position]), 1.5 * heights[-1] * trials[-1].scale
        rough = np.flatnonzero(np.linalg.norm(origins - middle, axis=1) < sizes + room)
        nearby = (obstacles[index] for index in rough.tolist())
        near = [each for each in nearby if each.gaps(each.local(middle, _START))[0] < room]
        found: dict[tuple[str, str], list[tuple[float, float]]] = {}
        for rider, trial in zip(riders, trials, strict=True):
            for fault, what, amount in _faults(rider, seat, trial, near):
                found.setdefault((fault, what), []).append((rider.height, amount))
        for (fault, what), cases in found.items():
            # Both the short and the tall may miss a pin that those between can reach.
            gaps = np.flatnonzero(np.diff([heights.index(height) for height, _ in cases]) > 1) + 1
            for run in np.split(np.array(cases), gaps):
                shortest, tallest = run[[0, -1], 0].tolist()
                yield Misfit(seat.name, fault, what, shortest, tallest, float(run[:, 1].max()))


def _locate(starts: dict[str, Pose], seat: SeatSettings, place: Place) -> Pose:
    body = seat.body if place.body is Owner.BODY else place.body
    return (starts[body] if isinstance(body, str) else IDENTITY) @ place.pose


def _faults(
    rider: CharacterSettings, seat: SeatSettings, trial: Trial, near: list[Obstacle]
) -> Iterator[tuple[str, str, float]]:
    pose, scale = trial.sitting.pose, trial.scale
    pins: dict[str, float] = {}
    for node, gap in trial.shortfalls.items():
        part = node.rpartition("_")[2]
        pins[part] = max(pins.get(part, 0.0), gap)
    yield from (("pin", part, gap) for part, gap in pins.items())
    if seat.position_node == "hips" and "left_foot" not in trial.sitting.targets:
        sole = pose.node("left_foot").position[2] - rider.node("left_foot")[2]
        gap = (sole - rider.node("hips")[2]) * scale - seat.foot[2]
        if gap > _DANGLE:
            yield "dangle", "", gap
    offset, radius = head_of(rider)
    head, chest = pose.node("head"), pose.node("chest").position
    up = tf.rotate(head.rotation, UP)
    crown = tf.add(head.point(offset), up, radius)
    length = tf.dot(tf.sub(crown, chest), up) * scale
    start = trial.feet.point(tf.scaled(tf.add(crown, up, -length / scale), scale))
    for obstacle in near:
        if (hit := _ray(obstacle, start, tf.rotate(trial.feet.rotation, up), length)) < length:
            yield "roof", obstacle.name, length - hit


def _ray(obstacle: Obstacle, start: Vec, direction: Vec, reach: float) -> float:
    back = Pose(tf.vec(obstacle.position[0]), tf.quat(obstacle.rotation[0])).inverse()
    return obstacle.field.ray(back.point(start), tf.rotate(back.rotation, direction), reach)
