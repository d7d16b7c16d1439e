"""Sweeps a ball along a ride, between the ticks too: what it strikes, how deep, and what it just misses."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..math import arrays
from ..math.arrays import Array
from ..math.transform import Vec, lerp, vec
from ..recording.model import Recording, Ride
from ..recording.poses import held_moves
from ..scenario.characters import CharacterSettings
from ..scenario.model import Scenario
from ..skeleton.limbs import TRUNK
from .obstacles import Obstacle

HEAD_RADIUS = 0.065  # As a fraction of the height.
_TOLERANCE = 0.0005  # Metres.
_CHUNK = 64  # Ticks that share a box in the first, rough look.


@dataclass(frozen=True)
class Pass:
    """A ball's pass by an obstacle. A `clearance` (m) below zero is a strike's depth. Ticks may be
    fractions.
    """

    rider: str
    part: str  # "head" or "reach".
    object: str
    clearance: float
    tick: float  # Where it is deepest or closest.
    first: float
    last: float
    position: Vec  # Of the ball's centre then.
    radius: float


class Ball(NamedTuple):
    part: str
    radius: float
    ticks: Array
    centres: Array
    joined: Array  # For each step: false where the ride teleports, and so sweeps nothing.


def head_of(rider: CharacterSettings) -> tuple[Vec, float]:
    """Returns the middle, from the head's node, and the radius of a ball that reaches the top of the head."""
    above = rider.height - rider.node("head")[2]
    radius = above if "head" in rider.nodes and above > 0 else HEAD_RADIUS * rider.height
    return (0.0, 0.0, above - radius), radius


def balls_of(
    scenario: Scenario, recording: Recording, ride: Ride, reach: float, cuts: Sequence[int]
) -> list[Ball]:
    """Returns the head's and the reach's paths once the rider has eased in. `cuts` are teleports' ticks."""
    rider = next(each for each in scenario.characters if each.name == ride.character)
    track = recording.tracks[ride.character]
    settled = min(ride.first + math.ceil(ride.ease * recording.rate), ride.last)
    ticks, scale = np.arange(settled, ride.last + 1), track.scale_at(ride.last)
    segments = recording.poses.get(ride.character, {})
    offset, radius = head_of(rider)
    moves = held_moves(rider, segments, ticks, (*TRUNK, "head"))
    heads = _moved(moves["head"], np.add(rider.node("head"), offset))
    # An arm turns about its shoulder, which so goes with the chest.
    shoulders = np.add(rider.node("left_shoulder"), rider.node("right_shoulder")) / 2
    chests = _moved(moves["chest"], shoulders)
    balls, joined = [], ~np.isin(ticks[1:], cuts)
    for part, size, points in (("head", radius * scale, heads), ("reach", reach, chests)):
        if size > 0:
            arms = arrays.rotate(track.rotation[ticks], points * scale)
            balls.append(Ball(part, size, ticks, track.position[ticks] + arms, joined))
    return balls


def _moved(move: tuple[Array, Array], point: Array) -> Array:
    return np.asarray(move[0] + arrays.rotate(move[1], point))


class Sweeper:
    def __init__(self, obstacles: Sequence[Obstacle]) -> None:
        self._still = [each for each in obstacles if not each.moves]
        self._moving = [each for each in obstacles if each.moves]
        self._boxes = np.reshape([_world_box(each) for each in self._still], (-1, 2, 3))

    def sweep(self, ride: Ride, vehicle: set[str], ball: Ball) -> Iterator[Pass | None]:
        """Yields each strike and then, if there was none, the closest pass. Yields None between obstacles."""
        closest: Pass | None = None
        struck = False
        for bound, obstacle in self._nearest_first(vehicle, ball):
            limit = ball.radius + (0.0 if struck else closest.clearance if closest else math.inf)
            if bound >= limit:
                break
            for first, last, tick, distance in _approaches(obstacle, ball, limit):
                centre = vec(float(np.interp(tick, ball.ticks, axis)) for axis in ball.centres.T)
                who, gap = (ride.character, ball.part, obstacle.name), distance - ball.radius
                closest = Pass(*who, gap, tick, first, last, centre, ball.radius)
                if closest.clearance < 0:
                    struck = True
                    yield closest
            yield None
        if closest and not struck:
            yield closest

    def _nearest_first(self, vehicle: set[str], ball: Ball) -> list[tuple[float, Obstacle]]:
        """Returns the obstacles, each with a distance that the ball's centre can't come within."""
        bounds = np.full(len(self._still), math.inf)
        for start in range(0, len(ball.centres), _CHUNK):
            chunk = ball.centres[start : start + _CHUNK + 1]
            apart = np.maximum(self._boxes[:, 0] - chunk.max(0), chunk.min(0) - self._boxes[:, 1])
            bounds = np.minimum(bounds, np.linalg.norm(np.maximum(apart, 0), axis=1))
        found = list(zip(bounds.tolist(), self._still, strict=True))
        for obstacle in self._moving:
            path = obstacle.local(ball.centres, ball.ticks)
            longest = np.linalg.norm(np.diff(path, axis=0), axis=1).max(initial=0)
            # What keeps its place beside a moving rider is part of the vehicle.
            if np.ptp(path, axis=0).max() > 0.002 or np.ptp(ball.centres, axis=0).max() <= 0.002:
                found.append((obstacle.gaps(path).min() - longest / 2, obstacle))
        outside = (each for each in found if each[1].body not in vehicle)
        return sorted(outside, key=lambda each: each[0])


def _world_box(obstacle: Obstacle) -> Array:
    low, high = obstacle.bounds
    axes = arrays.to_matrix(obstacle.rotation[0])
    middle, half = obstacle.position[0] + axes @ (low + high) / 2, np.abs(axes) @ (high - low) / 2
    return np.array([middle - half, middle + half])


def _approaches(
    obstacle: Obstacle, ball: Ball, limit: float
) -> list[tuple[float, float, float, float]]:
    """Returns first, last and nearest tick, and distance: of each strike, or else of a pass within
    `limit`.
    """
    path, joined = obstacle.local(ball.centres, ball.ticks), ball.joined
    present = np.ones(len(path), bool) if obstacle.present is None else obstacle.present[ball.ticks]
    lengths = np.append(np.linalg.norm(np.diff(path, axis=0), axis=1), 0)
    sweeps = np.append(joined & present[1:] & ~_cuts(obstacle, ball.ticks), False)
    rows = np.flatnonzero((obstacle.gaps(path) - lengths < limit) & present).tolist()
    if not rows:
        return []
    travelled, measure = np.cumsum(lengths) - lengths, obstacle.field.distance
    strikes: list[list[float]] = []
    nearest: list[float] = []
    clear_until, known = -1.0, (-1, 0.0)
    for row in rows:
        if travelled[row] + lengths[row] < clear_until:
            continue
        start = vec(path[row])
        end = vec(path[row + 1]) if sweeps[row] else start
        here = known[1] if known[0] == row else measure(start)
        there = measure(end) if end != start else here
        known = (row + 1, there) if sweeps[row] else known
        tick = float(ball.ticks[row])
        ongoing = bool(strikes) and strikes[-1][1] == tick and here < ball.radius
        beat = strikes[-1][3] if ongoing else limit
        factor, least = _least(measure, (start, here), (end, there), beat)
        if ongoing or least < ball.radius:
            if not ongoing:
                strikes.append([tick + (0 if here < ball.radius else factor), tick, tick, math.inf])
            strikes[-1][1] = tick + (1 if there < ball.radius and row + 1 < len(path) else factor)
            if least < strikes[-1][3]:
                strikes[-1][2:] = tick + factor, least
            limit = ball.radius
        elif least < limit - _TOLERANCE:
            nearest, limit = [tick + factor] * 3 + [least], least
        # Nothing can be nearer than the limit until the ball has gone this much further.
        clear_until = travelled[row] + (lengths[row] if sweeps[row] else 0) + there - limit
    return [(a, max(a, b), c, d) for a, b, c, d in strikes or filter(None, [nearest])]


def _cuts(obstacle: Obstacle, ticks: Array) -> Array:
    """Returns, for each step, whether the obstacle itself teleports."""
    if not obstacle.moves:
        return np.zeros(len(ticks) - 1, bool)
    steps = np.pad(np.linalg.norm(np.diff(obstacle.position[ticks], axis=0), axis=1), 1)
    return np.asarray(steps[1:-1] > 10 * np.maximum(steps[:-2], steps[2:]) + 1)


def _least(
    measure: Callable[[Vec], float], start: tuple[Vec, float], end: tuple[Vec, float], beat: float
) -> tuple[float, float]:
    """Returns where along a line the distance is least, and that distance; exact only if it is under `beat`.

    Nothing is inside the ball of free space round either end, so nothing is nearer to the line
    than the circle where those two balls meet.
    """
    length = math.dist(start[0], end[0])
    least, factor = min((start[1], 0.0), (end[1], 1.0))
    pending = [(0.0, start[1], 1.0, end[1])]
    while pending:
        low, before, high, after = pending.pop()
        span = (high - low) * length
        if span < _TOLERANCE:
            continue
        foot = min(max((span * span + before * before - after * after) / (2 * span), 0.0), span)
        bound = min(before, after)
        if foot not in (0.0, span):
            bound = math.sqrt(max(before * before - foot * foot, 0.0))
        if bound < min(least, beat) - _TOLERANCE:
            middle = (low + high) / 2
            found = measure(lerp(start[0], end[0], middle))
            least, factor = min((least, factor), (found, middle))
            pending += [(low, before, middle, found), (middle, found, high, after)]
    return factor, least
