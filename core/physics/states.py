"""Every body's pose and velocity as arrays, reading only the bodies that are awake."""

from __future__ import annotations

import math
from collections.abc import Iterable
from operator import attrgetter

import numpy as np
import rapier3d as rp

from ..math import arrays
from ..math.arrays import Array
from ..math.transform import Vec
from .engine import RAW_POSES, SCALE
from .rigid_body import RigidBody

_RAW_VECTOR = np.dtype([("", "V8"), ("value", "<f4", 3)])
_POSE, _VELOCITY, _ANGULAR = slice(0, 7), slice(7, 10), slice(10, 13)
# These change only when a body is welded or parted.
_CENTRE, _THICKNESS, _OFFSET, _ROTATION = slice(13, 16), 16, slice(17, 20), slice(20, 24)
_WELDED, _DYNAMIC, _REACH = 24, 25, 26
# For up to this many, plain Python is faster than numpy.
FEW = 8


def _vectors(bodies: Iterable[rp.RigidBody], name: str) -> Array:
    # The engine has no way to read many at once, and `map` is the fastest way to ask for each.
    raw = b"".join(map(rp.Vec3.to_bytes, map(attrgetter(name), bodies)))
    return np.asarray(np.frombuffer(raw, _RAW_VECTOR)["value"], dtype=float)


class _Batch:
    """Bodies that are read together, and what stays the same about them from tick to tick."""

    def __init__(self, bodies: list[RigidBody], rows: Array) -> None:
        self.index = np.fromiter(map(attrgetter("index"), bodies), int, len(bodies))
        self.views = [body.engine_body for body in bodies]
        rows = rows.take(self.index, axis=0)
        has_offsets = rows[:, _OFFSET.start : _ROTATION.stop - 1].any()
        self.offsets = (rows[:, _OFFSET], rows[:, _ROTATION]) if has_offsets else None
        # Angular velocity matters only where the origin isn't the centre of mass, and for welds.
        self.turning = np.flatnonzero(rows[:, _CENTRE].any(axis=1) | (rows[:, _WELDED] > 0))
        self.turning_views = [self.views[row] for row in self.turning.tolist()]
        self.centres = rows[self.turning, _CENTRE]


class States:
    """A row for each body, at its `index`. Velocity is that of the body's origin."""

    def __init__(self) -> None:
        self._rows = np.zeros((0, 27))
        self._moved = np.zeros(0, bool)
        self.bodies: list[RigidBody] = []
        self.dynamic_count = 0
        self._by_handle: dict[int, list[RigidBody]] = {}
        self._awake: list[RigidBody] = []
        self._changed: dict[int, RigidBody] = {}
        self._driven: dict[int, tuple[float, ...]] = {}
        self._handles: list[rp.RigidBodyHandle] = []
        self._stepped = self._regrouped = False
        self._batch: _Batch | None = None  # Of those that are awake, until any of them changes.
        # The rows of all that may be moving: the dynamic that are awake, and the kinematic.
        self.lively = np.zeros(0, int)

    @property
    def motion(self) -> Array:
        """Each body's position (m), rotation and velocity (m/s), side by side."""
        return self._rows[:, :10]

    @property
    def angular_velocity(self) -> Array:
        """Each body's angular velocity, in rad/s. It is kept up to date for welded bodies only."""
        return self._rows[:, _ANGULAR]

    @property
    def awake(self) -> list[RigidBody]:
        """The dynamic bodies that are awake."""
        return self._awake

    def take_moved(self) -> Array:
        """Returns which rows' poses have changed since the last call."""
        moved, self._moved = self._moved, np.zeros(len(self._moved), bool)
        return moved

    def add(self, body: RigidBody) -> None:
        body.index = len(self.bodies)
        self.bodies.append(body)
        self.dynamic_count += body.dynamic

    def mark(self, body: RigidBody) -> None:
        """Has a body, and all that is welded to it, read again at the next `refresh`."""
        if body.index not in self._changed:
            for part in body.weld_group:
                self._changed[part.index] = part

    def drive(self, body: RigidBody, motion: tuple[float, ...]) -> None:
        """Takes a kinematic body's new pose, velocity and angular velocity."""
        self._driven[body.index] = motion

    def reconnect(self) -> None:
        """Has every body look into a restored engine."""
        self._batch = None
        for body in self.bodies:
            body.reconnect()

    def mark_step(self) -> None:
        self._stepped = True

    def refresh(self, engine: rp.PhysicsWorld, origin: Vec) -> None:
        """Reads from the engine whatever may have changed."""
        if not (self._changed or self._stepped or self._driven):
            return
        if extra := len(self.bodies) - len(self._rows):
            self._rows = np.pad(self._rows, ((0, extra), (0, 0)))
            self._moved = np.pad(self._moved, (0, extra))
        driven = list(self._driven)
        for index in driven:
            self._rows[index, :13], self._moved[index] = self._driven.pop(index), True
        singly, self._changed = self._changed, {}
        for index, body in singly.items():
            pose, offset = body.pose, body.offset
            velocity = body.velocity_at(pose.position)
            motion = *pose.position, *pose.rotation, *velocity, *body.angular_velocity
            fixed = *body.group_inertia.centre, body.thickness, *offset.position, *offset.rotation
            welded = len(body.weld_group) > 1
            self._rows[index] = *motion, *fixed, welded, body.simulated, body.reach
            self._moved[index] = True
            if body.simulated:
                self._by_handle[body.handle.index] = body.weld_group
        woken = [body for body in singly.values() if body.simulated]
        self._regrouped |= any(body.dynamic for body in singly.values())
        if woken or self._regrouped:
            self._batch = None
        lively = [*driven, *singly]
        if self._stepped:
            handles = engine.active_bodies()
            reading = self._awake
            if handles != self._handles or self._regrouped:
                groups = (self._by_handle.get(handle.index, ()) for handle in handles)
                self._batch = None
                self._awake = [body for weld_group in groups for body in weld_group if body.alive]
                # One that has just dozed off moved a last time as it did.
                reading = list(dict.fromkeys(self._awake + [s for s in reading if s.alive] + woken))
            self._handles, self._regrouped = handles, False
            self._stepped, self.lively = False, np.zeros(0, int)
            if reading:
                few = len(reading) <= FEW
                self.lively = self._read_few(reading) if few else self._read(reading, origin)
        else:
            self._awake += woken
        if lively:
            self.lively = np.concatenate([self.lively, lively])

    def _read_few(self, bodies: list[RigidBody]) -> Array:
        for body in bodies:
            (position, rotation), row = body.pose, self._rows[body.index]
            if [*position, *rotation] != row[_POSE].tolist():
                self._moved[body.index] = True
            row[:13] = *position, *rotation, *body.velocity_at(position), *body.angular_velocity
        return np.array([body.index for body in bodies])

    def top_speed(self) -> float:
        """Returns the speed of the fastest dynamic body's origin, in m/s."""
        if len(self.lively) <= FEW:
            rows = self._rows.take(self.lively, axis=0).tolist()
            return max((math.hypot(*row[_VELOCITY]) for row in rows if row[_DYNAMIC]), default=0.0)
        velocity = self._rows[self.lively, _VELOCITY]
        squares = np.einsum("ij,ij->i", velocity, velocity) * self._rows[self.lively, _DYNAMIC]
        return math.sqrt(squares.max())

    def faster_than(self, speed: float) -> list[RigidBody]:
        """Returns the dynamic bodies that are faster than a speed, in m/s."""
        speeds = np.linalg.norm(self._rows[:, _VELOCITY], axis=1) * self._rows[:, _DYNAMIC]
        return [self.bodies[row] for row in np.flatnonzero(speeds > speed)]

    def thinner_than(self, thickness: float) -> list[RigidBody]:
        """Returns the dynamic bodies that are thinner than a thickness, in m."""
        thin = (self._rows[:, _THICKNESS] < thickness) & (self._rows[:, _DYNAMIC] > 0)
        return [self.bodies[row] for row in np.flatnonzero(thin)]

    def dynamic_bounds(self, time: float) -> Array | None:
        """Returns the low and high corners of where the awake dynamic bodies can be within `time` (s)."""
        rows = self._rows.take(self.lively, axis=0)
        rows = rows[rows[:, _DYNAMIC] > 0]
        if not len(rows):
            return None
        reach = rows[:, _REACH, None] + np.abs(rows[:, _VELOCITY]) * time
        return np.array([(rows[:, :3] - reach).min(0), (rows[:, :3] + reach).max(0)])

    def _read(self, bodies: list[RigidBody], origin: Vec) -> Array:
        are_awake = bodies is self._awake
        batch = self._batch if self._batch and are_awake else _Batch(bodies, self._rows)
        self._batch = batch if are_awake else None
        packed = b"".join(map(rp.Isometry3.to_bytes, map(attrgetter("position"), batch.views)))
        raw = np.frombuffer(packed, RAW_POSES)
        velocity = _vectors(batch.views, "linvel") / SCALE
        position = raw["position"].astype(float) / SCALE + np.array(origin)
        rotation = raw["rotation"].astype(float)
        rotation /= np.sqrt(np.einsum("ij,ij->i", rotation, rotation))[:, None]
        if batch.offsets:
            position += arrays.rotate(rotation, batch.offsets[0])
            rotation = arrays.multiply(rotation, batch.offsets[1])
        index, turning = batch.index, batch.turning
        if len(turning):
            angular = _vectors(batch.turning_views, "angvel")
            self._rows[index[turning], _ANGULAR] = angular
            arms = arrays.rotate(rotation[turning], batch.centres)
            velocity[turning] -= arrays.cross(angular, arms)
        motion = np.concatenate([position, rotation, velocity], axis=1)
        self._moved[index] |= (motion[:, _POSE] != self._rows[index, _POSE]).any(axis=1)
        self._rows[index, : _VELOCITY.stop] = motion
        return index
