"""Each joint's load: its mean over the last 1/30 s, so that it doesn't depend on the rate."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .. import poses
from ..poses import Array
from .joint_rows import JointRows
from .joints import Joint
from .weld_loads import WeldTree

if TYPE_CHECKING:
    from .space import Space

WINDOW = 1 / 30


class LoadMeter:
    """Arrays have a row for each joint's `slot`."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._joints: list[Joint | None] = []
        self._free: list[int] = []
        self._history = np.zeros((1, 0, 6))  # Substep, slot, force and torque.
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
            self._limits, self._centres, self.readings = (
                np.pad(array, ((0, extra), (0, 0)))
                for array in (self._limits, self._centres, self.readings)
            )
        joint.slot = self._free.pop()
        self._joints[joint.slot] = joint
        self._limits[joint.slot] = joint.max_force, joint.max_torque
        self._centres[joint.slot] = joint.load_centre

    def remove(self, joint: Joint) -> None:
        self._joints[joint.slot] = None
        self.forget(joint)
        self._free.append(joint.slot)

    def begin(self) -> bool:
        """Before a tick. Returns whether there is anything awake to measure."""
        space = self._space
        if self._revision != space.joints.revision:
            self._revision = space.joints.revision
            real = [joint for joint in space.joints.all if joint.handle is not None]
            self._rows = JointRows(space.world, real) if real else None
            lumps = {j.solids[0].handle: j.solids[0].lump for j in space.joints.all if j.is_weld}
            self._trees = [WeldTree(space, lump) for lump in lumps.values()]
        # A sleeper can be struck within the tick, so only a world wholly at rest is skipped.
        if not space.joints.all or not (
            space.states.anything_awake or space.paths or space.stand_ins
        ):
            return False
        for tree in self._trees:
            tree.begin()
        return True

    def reconnect(self) -> None:
        if self._rows and self._revision == self._space.joints.revision:
            self._rows.look_into(self._space.world)

    def sample(self) -> None:
        if self._rows:
            self._rows.sample()

    def finish(self, substeps: int, dt: float) -> None:
        """After a tick of `substeps`, each `dt` long."""
        width = max(round(WINDOW / dt), 1)
        if len(self._history) != width:
            self._history = np.repeat(self._history.mean(0)[None], width, axis=0)
        loads = np.zeros((substeps, *self._history.shape[1:]))
        if self._rows:
            loads[:, self._rows.slots] = self._rows.loads(self._space.states, dt)
        if self._trees:
            joint_loads = loads.mean(0)
            for tree in self._trees:
                asleep = tree.parts[0].body.is_sleeping
                loads[:, tree.slots] = (
                    self._history[-1, tree.slots]
                    if asleep
                    else tree.loads(substeps * dt, joint_loads)
                )
        recent = np.concatenate([self._history, loads])
        self._history = recent[-width:]
        # The window ends at every substep in turn, so that a knock is never split between two.
        means = (
            recent[:width].sum(0) + np.cumsum(recent[width:] - recent[:substeps], axis=0)
        ) / width
        if self._centres.any():
            means[..., 3:] -= poses.cross(self._centres, means[..., :3])
        self.readings = np.sqrt((means**2).reshape(substeps, -1, 2, 3).sum(-1).max(0))

    def forget(self, joint: Joint) -> None:
        """Overlooks what the joint has carried so far."""
        self._history[:, joint.slot] = self.readings[joint.slot] = 0.0

    def overloaded(self) -> list[Joint]:
        over: Array = np.flatnonzero((self.readings > self._limits).any(axis=1))
        return [joint for slot in over if (joint := self._joints[slot])]
