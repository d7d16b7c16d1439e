"""One foot of a gait: planted, swinging to its next footprint, or in the air with the body."""

from __future__ import annotations

import math

from ...math import transform as tf
from ...math.transform import UP, ZERO, Pose, Quat, Vec, add, sub
from ...physics.rigid_body import RigidBody
from ...skeleton.cadence import Arc
from ...skeleton.figure import Leg
from .footprints import Footprint


class Foot:
    """Lengths are in m and angles in radians. `sole` and `rotation` are in the world."""

    def __init__(self, leg: Leg, scale: float, sole: Pose) -> None:
        self.side = leg.side
        self.home = tf.scaled(leg.home, scale)
        self._toe, self._heel = leg.toe * scale, leg.heel * scale
        self._ankle_height = leg.ankle_height * scale
        self.sole, self.rotation = sole
        self.pitch = 0.0  # Up onto the toes or, below zero, back onto the heel.
        self.floor = sole.position[2]  # The height of the ground that it stands for.
        self.print: Footprint | None = None  # Where it is, or is going. None in a fall.
        self.start: Footprint | None = None  # Where it has come from, while it swings.
        self.progress = 1.0
        self.haste = 1.0  # How much quicker than a step this swing is.
        self._arc = Arc(0.0)
        self._correction = ZERO  # What is left to make up, of the changes to where it is going.

    @property
    def heading(self) -> float:
        """The angle about Z at which it points."""
        return 2 * math.atan2(self.rotation[2], self.rotation[3])

    def swing_to(self, target: Footprint, ground: RigidBody, arc: Arc, haste: float = 1) -> None:
        """Lifts it, from its footprint or from wherever it is over the `ground`."""
        planted = self.print if self.start is None else None
        self.start = planted or Footprint(ground, Pose(self.sole, self.rotation))
        self.print, self.progress, self._correction = target, 0.0, ZERO
        self._arc, self.haste = arc, haste

    def redirect(self, target: Footprint) -> None:
        """Sends it to another footprint, without a jump."""
        assert self.print
        change = sub(self.print.pose.position, target.pose.position)
        self.print, self._correction = target, add(self._correction, change)

    def follow(self) -> bool:
        """Has its footprints catch up with their bodies. Returns whether the one that it is in moved."""
        if self.start:
            self.start.follow()
        if not (self.print and self.print.follow()):
            return False
        if self.start is None:
            self.plant(self.print)
        return True

    def plant(self, footprint: Footprint) -> None:
        """Puts it in a footprint."""
        self.print, self.start, self.progress = footprint, None, 1.0
        self.sole, self.rotation = footprint.pose
        self.floor = self.sole[2]

    def swing(self, share: float) -> None:
        """Moves it on by that share of a step's swing."""
        assert self.start
        assert self.print
        before, now = self.progress, self.progress + share * self.haste
        if now >= 1 - 1e-9:
            self.plant(self.print)
            return
        self.progress, travel = now, self._arc.travel(now)
        self._correction = tf.scaled(self._correction, ((1 - now) / (1 - before)) ** 2)
        start, end = self.start.pose.position, add(self.print.pose.position, self._correction)
        x, y, self.floor = tf.lerp(start, end, travel)
        self.sole = x, y, start[2] + self._arc.height(now, end[2] - start[2])
        gone = self._arc.travel(before)
        self.turn_toward(self.print.pose.rotation, (travel - gone) / max(1 - gone, 1e-9))

    def turn_toward(self, rotation: Quat, share: float) -> None:
        """Turns its sole by that share of the way to a rotation."""
        if rotation != self.rotation:
            self.rotation = tf.slerp(self.rotation, rotation, share)

    def ankle(self) -> Pose:
        """Returns its ankle in the world, as it rolls on its heel or its toes."""
        pitch, height = self.pitch, self._ankle_height
        sine, cosine = math.sin(pitch), math.cos(pitch)
        # A heel is round, so it rolls part of the way.
        pivot, lever = (self._toe, height) if pitch > 0 else (-self._heel, 0.6 * height)
        offset = 0.0, -pivot * (1 - cosine) - lever * sine, pivot * sine + height * cosine
        tipped = math.sin(pitch / 2), 0.0, 0.0, math.cos(pitch / 2)
        position = add(self.sole, tf.rotate(self.rotation, offset))
        return Pose(position, tf.multiply(self.rotation, tipped))

    def landing_ankle(self) -> Vec:
        """Returns about where its ankle will be when it lands."""
        assert self.print
        height = self._ankle_height + self._toe * math.sin(max(self.pitch, 0.0))
        return add(add(self.print.pose.position, self._correction), UP, height)
