"""Each joint's load: its mean over the last 1/30 s, so that it doesn't depend on the rate."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from ..math import arrays
from ..math.arrays import Array
from .joint import Joint
from .joint_rows import JointRows
from .weld_loads import WeldTree

if TYPE_CHECKING:
    from .world import PhysicsWorld

WINDOW = 1 / 30


class LoadMeter:
    """Measures every joint's load. Its arrays have a row for each joint's `slot`."""

    def __init__(self, physics: PhysicsWorld) -> None:
        self._physics = physics
        self._joints: list[Joint | None] = []
        self._free: list[int] = []
        # Substep, slot, then force and torque in the axes of the joint's first frame and of its second.
        self._history = np.zeros((1, 0, 12))
        self._substeps: list[int] = []  # Of each sample in this tick.
        self._stands_for = 1
        self._skipped = (
            0  # Ticks with no sample since the last that had one; -1 if joints have changed.
        )
        self._limits = np.zeros((0, 2))
        self._centres = np.zeros((0, 3))
        # Force and torque, at their highest within the last tick.
        self.readings = np.zeros((0, 2))
        self._revision = -1
        self._rows: JointRows | None = None
        self._trees: list[WeldTree] = []

    def add(self, joint: Joint) -> None:
        if not self._free:
            count, extra = len(self._joints), max(len(self._joints), 4)
            self._free = list(range(count + extra - 1, count - 1, -1))
            self._joints += [None] * extra
            self._history = np.pad(self._history, ((0, 0), (0, extra), (0, 0)))
            self._limits = np.pad(self._limits, ((0, extra), (0, 0)))
            self._centres = np.pad(self._centres, ((0, extra), (0, 0)))
            self.readings = np.pad(self.readings, ((0, extra), (0, 0)))
        joint.slot = self._free.pop()
        self._joints[joint.slot] = joint
        self._limits[joint.slot] = joint.max_force, joint.max_torque
        self._centres[joint.slot] = joint.load_centre

    def remove(self, joint: Joint) -> None:
        self._joints[joint.slot] = None
        self.forget(joint)
        self._free.append(joint.slot)

    def begin(self) -> bool:
        """Gets ready for a tick. Returns whether there is anything awake to measure."""
        physics = self._physics
        if self._revision != physics.joints.revision:
            self._revision, self._skipped = physics.joints.revision, -1
            real = [joint for joint in physics.joints.measured if joint.handle is not None]
            self._rows = JointRows(physics.engine, real) if real else None
            welded = (joint.bodies[0] for joint in physics.joints.measured if joint.is_weld)
            groups = {body.handle: body.weld_group for body in welded}
            self._trees = [WeldTree(physics, weld_group) for weld_group in groups.values()]
        # A sleeper can be struck within the tick, so only a world wholly at rest is skipped.
        if not physics.joints.measured or not (
            physics.states.awake or physics.paths or physics.character_proxies
        ):
            return False
        for tree in self._trees:
            tree.begin()
        return True

    def take_turn(self) -> bool:
        """Returns whether a crowd of joints is to be sampled in this tick: once in each `WINDOW`."""
        # A weld's load is the change of speed over a tick, which misses no knock if none is skipped.
        most = 0 if self._trees else round(WINDOW * self._physics.rate) - 1
        if 0 <= self._skipped < most:
            self._skipped += 1
            return False
        return True

    def reconnect(self) -> None:
        if self._rows and self._revision == self._physics.joints.revision:
            self._rows.look_into(self._physics.engine)

    @contextmanager
    def sampling(self, substep: int, dt: float, stands_for: int = 1) -> Iterator[None]:
        """Goes round a step of the engine, which may be part of a substep or stand for several steps."""
        self._stands_for = stands_for
        self._substeps.append(substep)
        if self._rows:
            self._rows.note_poses()
        yield
        if self._rows:
            self._rows.note_impulses(dt)

    def finish(self) -> None:
        """Works out the `readings`, after a tick."""
        sampled, self._substeps = self._substeps, []
        if not sampled:
            return
        substeps = sampled[-1] + 1
        ticks, self._skipped = 1 + max(self._skipped, 0), 0
        dt = 1 / (self._physics.rate * substeps)
        width = max(round(WINDOW / (dt * ticks)), 1)
        if len(self._history) != width:
            self._history = _resampled(self._history, width)
        loads = np.zeros((substeps, *self._history.shape[1:]))
        at_joints = np.zeros((len(self._joints), 6))
        if self._rows:
            slots = self._rows.slots
            impulses, to_second = self._rows.impulses()
            impulses *= self._stands_for
            at_joints[slots] = impulses.sum(0) / (substeps * dt)
            impulses = self._about_centres(impulses, slots).reshape(len(sampled), -1, 2, 3)
            turned = arrays.rotate(to_second[:, :, None], impulses)
            both = np.concatenate([impulses, turned], axis=2).reshape(len(sampled), -1, 12) / dt
            if len(sampled) > substeps:
                both = np.add.reduceat(both, np.searchsorted(sampled, np.arange(substeps)))
            loads[:, slots] = both
        for tree in self._trees:
            if tree.parts[0].engine_body.is_sleeping:
                loads[:, tree.slots] = self._history[-1, tree.slots]
            else:
                found = self._about_centres(tree.loads(substeps * dt, at_joints), tree.slots)
                loads[:, tree.slots] = np.tile(found, 2)
        recent = np.concatenate([self._history, loads])
        self._history = recent[-width:]
        # The window ends at every substep in turn, so that a knock is never split between two.
        sums = recent[:width].sum(0) + np.cumsum(recent[width:] - recent[:substeps], axis=0)
        means = (sums / width).reshape(-1, 3)
        # A whirling load cancels itself in the axes of the end that stands still, but not in the other's.
        squares = np.einsum("ij,ij->i", means, means)
        ends = squares.reshape(substeps, -1, 2, 2).max(axis=0)
        self.readings = np.sqrt(np.maximum(ends[:, 0], ends[:, 1]))

    def _about_centres(self, loads: Array, slots: Array) -> Array:
        """Takes torques about each joint's `load_centre`."""
        centres = self._centres[slots]
        if centres.any():
            loads[..., 3:] -= arrays.cross(centres, loads[..., :3])
        return loads

    def load_of(self, joint: Joint) -> tuple[float, float]:
        """Returns the joint's force (N) and torque (N·m), at their highest within the last tick."""
        force, torque = self.readings[joint.slot].tolist()
        return force, torque

    def forget(self, joint: Joint) -> None:
        """Overlooks what the joint has carried so far."""
        self._history[:, joint.slot] = self.readings[joint.slot] = 0.0

    def overloaded(self) -> list[Joint]:
        """Returns the joints whose force or torque in the last tick was over its limit."""
        over: Array = np.flatnonzero((self.readings > self._limits).any(axis=1))
        return [joint for slot in over if (joint := self._joints[slot])]


def _resampled(history: Array, width: int) -> Array:
    """Returns the same loads over the same time, in `width` substeps."""
    totals = np.concatenate([np.zeros_like(history[:1]), np.cumsum(history, axis=0)])
    edges = np.linspace(0, len(history), width + 1)
    before = np.minimum(edges.astype(int), len(history) - 1)
    at_edges = totals[before] + (edges - before)[:, None, None] * history[before]
    return np.asarray(np.diff(at_edges, axis=0) * (width / len(history)))
