"""Speed, g, jerk and turn rates at a rider's seat, and the pops in its vehicle's animation."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..math import arrays
from ..math.arrays import Array
from ..math.transform import ZERO, Pose, quat, scaled, vec
from ..recording.model import Recording, Ride
from ..scenario.model import Scenario
from . import signals

G = 9.81
# From a character's X, Y and Z to forward, left and up.
_RIDER_AXES = np.array([[0.0, 1, 0], [-1, 0, 0], [0, 0, 1]])
# A pop is over within this (s), and is at least this far (m) or this much of a turn (radians).
_POP_TIME, _POP_DISTANCE, _POP_ANGLE = 0.055, 0.01, math.radians(1.5)


class Pop(NamedTuple):
    first: int  # The ticks on either side of it.
    last: int
    distance: float
    angle: float


@dataclass(frozen=True, eq=False)
class Forces:
    """One ride's figures, a row for each tick of it. Vectors are along forward, left and up."""

    rider: str
    body: str
    seat: str | None
    first: int
    position: Array  # Of the seat, in the world.
    speed: Array
    g: Array
    jerk: Array  # g a second.
    turn: Array  # Roll, pitch and yaw, in degrees a second.
    pops: tuple[Pop, ...]

    @property
    def ticks(self) -> Array:
        """The tick of each row."""
        return np.arange(self.first, self.first + len(self.speed))


def body_poses(scenario: Scenario, recording: Recording, name: str) -> tuple[Array, Array]:
    """Returns a body's positions and rotations at every tick, even if it is static."""
    if track := recording.tracks.get(name):
        return track.position, track.rotation
    body = next(body for body in scenario.bodies if body.name == name)
    shape = recording.ticks, 1
    return np.tile(body.position, shape), np.tile(body.rotation, shape)


def forces_of(scenario: Scenario, recording: Recording, ride: Ride, last_sound: int) -> Forces:
    """Returns a ride's figures. Ticks after `last_sound` take that tick's.

    They come from the seat's own motion, before and after the ride too: boarding is no force, and
    leaves no edge.
    """
    rate, (origin, axes) = recording.rate, body_poses(scenario, recording, ride.body)
    carrier = Pose(vec(origin[ride.last]), quat(axes[ride.last]))
    local = _mounting(scenario, recording, ride, carrier)
    destroyed = recording.destroyed_at().get(ride.body, recording.ticks - 1)
    start = max(ride.first - round(2 * rate), 0)
    end = max(min(ride.last + round(2 * rate), last_sound, destroyed), start)
    rows = slice(start, end + 1)
    position = origin[rows] + arrays.rotate(axes[rows], np.array(local.position))
    rotation = arrays.multiply(axes[rows], np.array(local.rotation))
    if len(position) < 3:  # Too short to differentiate.
        velocity = recording.tracks[ride.character].velocity[ride.first]
        position = position[0] + np.outer(np.arange(3) / rate, velocity)
        rotation = np.tile(rotation[0], (3, 1))
    steps = np.diff(position, axis=0)
    turns = arrays.rotation_vector(arrays.multiply(arrays.inverse(rotation[:-1]), rotation[1:]))
    pops, lead, trail = list[Pop](), 0, 0
    if any(body.name == ride.body and body.motion == "kinematic" for body in scenario.bodies):
        teleports = recording.jumps.get(ride.body, ())
        cuts = [tick - start - 1 for tick in teleports if start < tick <= end]
        pops, lead, trail = _mend(steps, turns, cuts, rate)
    pull = np.diff(steps, axis=0) * rate**2 - scenario.world.gravity
    felt = arrays.rotate(arrays.inverse(rotation[1:-1]), pull) @ _RIDER_AXES / G
    lead, trail = (lead, trail) if lead + trail < len(felt) else (0, 0)
    felt = np.pad(felt[lead : len(felt) - trail], ((lead + 1, trail + 1), (0, 0)), "edge")
    g = signals.low_pass(felt, rate)
    turn = signals.low_pass(np.degrees(signals.at_ticks(turns)) @ _RIDER_AXES * rate, rate)
    own = np.clip(np.arange(ride.first, ride.last + 1) - start, 0, len(position) - 1)
    speed = np.linalg.norm(signals.at_ticks(steps), axis=1)[own] * rate
    jerk = np.linalg.norm(np.gradient(g, axis=0), axis=1)[own] * rate
    pops = [pop._replace(first=pop.first + start, last=pop.last + start) for pop in pops]
    during = tuple(pop for pop in pops if pop.last > ride.first and pop.first < ride.last)
    who = ride.character, ride.body, ride.seat
    return Forces(*who, ride.first, position[own], speed, g[own], jerk, turn[own], during)


def _mounting(scenario: Scenario, recording: Recording, ride: Ride, body: Pose) -> Pose:
    """Returns, on the body, the node that was put on the seat, or else the feet, with the rider's axes."""
    track, node = recording.tracks[ride.character], ZERO
    seat = next((seat for seat in scenario.seats if seat.name == ride.seat), None)
    if seat and seat.position_node != "none":
        rider = next(each for each in scenario.characters if each.name == ride.character)
        node = scaled(rider.node(seat.position_node), track.scale_at(ride.last))
    return body.inverse() @ track.pose_at(ride.last) @ Pose(node)


def _mend(steps: Array, turns: Array, cuts: list[int], rate: float) -> tuple[list[Pop], int, int]:
    """Finds the pops and smooths them out of the steps, or they would drown the ride's own figures.

    A running median follows a change of speed, however sudden, but not a teleport. Also returns how many
    steps at each end say nothing of the ride, since Blender eases out of a first key and into a
    last one, however fast the rest is.
    """
    half, popped = max(math.ceil(_POP_TIME * rate), 2), np.zeros(len(steps), bool)
    popped[cuts] = True
    for series, least in ((steps, _POP_DISTANCE), (turns, _POP_ANGLE)):
        if len(series) <= 2 * half:
            break
        usual = signals.running_median(series, half)
        bend = np.linalg.norm(np.diff(series, axis=0, prepend=series[:1]), axis=1, keepdims=True)
        noise = (half + 1) * signals.running_median(bend, 2 * half)[:, 0]
        noise += 0.05 * np.linalg.norm(usual, axis=1)
        popped |= np.linalg.norm(series - usual, axis=1) > least + noise
    if popped.all() or not popped.any():
        return [], 0, 0
    # Its first and last steps may hold only a little of it.
    if (~popped).sum() > 3 * popped.sum():
        popped = np.convolve(popped, [1, 1, 1], "same") > 0
    rows, jumps = np.arange(len(steps)), []
    for series in (steps, turns):
        smooth = np.column_stack([np.interp(rows, rows[~popped], v[~popped]) for v in series.T])
        jumps.append(series - smooth)
        series[:] = smooth
    pops, ends = [], [0, 0]
    for first, last in signals.stretches(popped):
        # A jump there and back again is as large as its furthest point.
        paths = (each[first : last + 1].cumsum(0) for each in jumps)
        distance, angle = (np.linalg.norm(path, axis=1).max() for path in paths)
        at_an_end = first == 0 or last == len(steps) - 1
        pace, turn_pace = (2 * np.linalg.norm(each[first]) for each in (steps, turns))
        if at_an_end and distance <= pace + 1e-6 and angle <= turn_pace + 1e-6:
            ends[0 if first == 0 else 1] = last - first + 2 * half
            continue
        before = first + 1 if last > first else first
        pops.append(Pop(before, max(last, first + 1), float(distance), math.degrees(angle)))
    return pops, ends[0], ends[1]
