"""The one rule for which sockets mate, which the simulation, the tools and the checks all use."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..math import arrays, transform
from ..math.arrays import Array
from ..math.transform import UP, Pose, Quat, about_z, inverse, multiply
from .sockets import SocketSettings

# The polarity that each one mates with.
PARTNER = {"male": "female", "female": "male", "neutral": "neutral"}
# Half a turn about Y, which takes a neutral's frame to its partner's.
ABOUT_FACE: Quat = (0.0, 1.0, 0.0, 0.0)
# Single precision mustn't keep out a pair that was placed exactly at its tolerance.
DISTANCE_SLACK, ANGLE_SLACK = 1e-6, 1e-3


def are_compatible(a: SocketSettings, b: SocketSettings) -> bool:
    """Returns whether two sockets could mate, if they were on different bodies and in place."""
    return a.type == b.type and b.polarity == PARTNER[a.polarity]


class Mating(NamedTuple):
    """How two compatible sockets lie when they are mated. It is the same from either end.

    A turn is in radians, about the Z of the socket whose pose or rotation is given first.
    """

    face_to_face: bool
    symmetries: tuple[int, int]

    @classmethod
    def between(cls, a: SocketSettings, b: SocketSettings) -> Mating:
        """Returns the rule for these two sockets."""
        return cls(a.polarity == "neutral", (a.symmetry, b.symmetry))

    @property
    def allows_any_turn(self) -> bool:
        return 0 in self.symmetries

    def turns(self, steps_if_any: int = 4) -> list[float]:
        """Returns the turns that either socket allows, rising from 0.

        A socket that allows any angle gives `steps_if_any` equal steps.
        """
        counts = (count or steps_if_any for count in self.symmetries)
        parts = {step / count for count in counts for step in range(count)}
        return [part * math.tau for part in sorted(parts)]

    def nearest_turn(self, turn: float) -> float:
        """Returns the allowed turn that is nearest to this one."""
        if self.allows_any_turn:
            return turn
        offsets = (math.remainder(turn, math.tau / count) for count in self.symmetries)
        return turn - min(offsets, key=abs)

    def partner_pose(self, pose: Pose, turn: float = 0.0) -> Pose:
        """Returns where the partner of a socket at `pose` is, when they are mated at that turn."""
        return pose @ Pose(rotation=self.facing(about_z(turn)))

    def facing(self, rotation: Quat) -> Quat:
        """Returns the rotation of the partner of a socket that has this one, with no turn."""
        return multiply(rotation, ABOUT_FACE) if self.face_to_face else rotation

    def turn(self, own: Quat, other: Quat) -> float:
        """Returns the turn that two sockets with these rotations have, allowed or not."""
        _, _, z, w = multiply(inverse(own), self.facing(other))
        return math.remainder(2 * math.atan2(z, w), math.tau)

    def nearest_pose(self, pose: Pose, other: Quat) -> Pose:
        """Returns the mated pose that a partner, whose rotation is `other`, turns least to reach."""
        return self.partner_pose(pose, self.nearest_turn(self.turn(pose.rotation, other)))

    def angle(self, own: Quat, other: Quat) -> float:
        """Returns the angle by which two sockets are out, roll included, in degrees."""
        mated = self.nearest_pose(Pose(rotation=own), other).rotation
        return math.degrees(transform.length(transform.rotation_between(mated, other)))

    def lean(self, own: Quat, other: Quat) -> float:
        """Returns the angle by which their forward axes are out, whatever their roll, in degrees."""
        a, b = transform.rotate(own, UP), transform.rotate(self.facing(other), UP)
        sine = transform.length(transform.cross(a, b))
        return math.degrees(math.atan2(sine, transform.dot(a, b)))


def angles(own: Array, other: Array, face_to_face: Array, symmetries: Array) -> Array:
    """Returns `Mating.angle` for many pairs. Each argument has a row for each pair."""
    between = arrays.multiply(arrays.inverse(own), other)
    if face_to_face.any():
        between[face_to_face] = arrays.multiply(between[face_to_face], np.array(ABOUT_FACE))
    if len(rows := np.flatnonzero((symmetries != 1).any(axis=1))):
        x, y, z, w = between[rows].T
        turn, counts = 2 * np.arctan2(z, w)[:, None], symmetries[rows]
        step = math.tau / np.maximum(counts, 1)
        left = (np.abs(turn - np.round(turn / step) * step) * (counts > 0)).min(axis=1)
        # Turning about Z trades x for y and z for w, and only their sizes matter here.
        size = np.hypot(z, w)
        between[rows] = np.column_stack([x, y, size * np.sin(left / 2), size * np.cos(left / 2)])
    return np.asarray(np.degrees(np.linalg.norm(arrays.rotation_vector(between), axis=1)))


class Tolerance(NamedTuple):
    """How near (m) and how aligned (degrees) two sockets must be to connect."""

    distance: float
    angle: float

    @classmethod
    def between(cls, a: SocketSettings, b: SocketSettings) -> Tolerance:
        """Returns the stricter of the two sockets' tolerances."""
        distance = min(a.position_tolerance, b.position_tolerance)
        return cls(distance, min(a.rotation_tolerance, b.rotation_tolerance))

    def allows(self, distance: float, angle: float = 0.0) -> bool:
        """Returns whether sockets this far apart (m) and turned (degrees) connect."""
        return distance <= self.distance + DISTANCE_SLACK and angle <= self.angle + ANGLE_SLACK


def joint_frames(
    male: SocketSettings, female: SocketSettings, poses: tuple[Pose, Pose]
) -> tuple[Pose, Pose]:
    """Returns a joint's frames on the female's body and the male's, given the male's pose and the female's.

    Its Z is the male's, and its zero the nearest turn that the pair allows. A pair that ignores
    orientation keeps the rotation that it was found with.
    """
    mating, frame, joint_type = Mating.between(male, female), male.pose, male.connection_type
    if Tolerance.between(male, female).angle >= 180 and joint_type in ("fixed", "hinge", "slider"):
        found = mating.facing((poses[0].inverse() @ poses[1]).rotation)
        if joint_type != "fixed":  # Only the twist is kept as it was found.
            found = multiply(transform.swing(transform.rotate(found, UP), UP), found)
        frame = frame @ Pose(rotation=found)
    elif turn := mating.nearest_turn(mating.turn(poses[0].rotation, poses[1].rotation)):
        frame = frame @ Pose(rotation=about_z(turn))
    return Pose(female.position, mating.facing(female.rotation)), frame
