"""Every joint's load at every tick, for a recording."""

from __future__ import annotations

import numpy as np

from ...recording.model import JointLoad
from .joint import JointSet, LiveJoint


class LoadLog:
    """Keeps the meter's whole array at each tick, and picks each joint's row out at the end."""

    def __init__(self, joints: JointSet) -> None:
        self._joints = joints
        self._readings: dict[int, bytes] = {}
        self._first: dict[LiveJoint, int] = {}
        self._end: dict[LiveJoint, int] = {}
        self._revision = -1

    def record(self, tick: int) -> None:
        """Notes the loads at the end of a tick, and which joints have come or gone."""
        physics = self._joints.physics
        if len(physics.meter.readings):
            self._readings[tick] = physics.meter.readings.astype(np.float32).tobytes()
        if self._revision != physics.joints.revision:
            self._revision = physics.joints.revision
            for joint in self._joints.live.values():
                self._first.setdefault(joint, tick)
            for joint in self._first:
                if not joint.is_valid:
                    self._end.setdefault(joint, tick)

    def finish(self, ticks: int) -> list[JointLoad]:
        """Returns the loads of each joint that there has been, in the order that they were made."""
        table = np.zeros((ticks, len(self._joints.physics.meter.readings), 2))
        for tick, raw in self._readings.items():
            readings = np.frombuffer(raw, np.float32).reshape(-1, 2)
            table[tick, : len(readings)] = readings
        loads = []
        for joint, first in self._first.items():
            rows = table[first : self._end.get(joint), joint.constraint.slot]
            if joint in self._end:
                rows = np.vstack([rows, joint.load])
            female, male = joint.names
            limits = joint.settings.max_force, joint.settings.max_torque
            loads.append(JointLoad(male, female, first, rows[:, 0], rows[:, 1], *limits))
        return loads
