"""How a character rides on a body."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from ...math import transform as tf
from ...math.transform import ZERO, Pose, Vec, smoothstep
from ...skeleton.filters import Sitting
from ...skeleton.pose import about_node
from ..bodies.body import Body
from ..entities.entity import Entity
from .stepping_off import Seated

RIGHTING_TIME = 0.3  # Seconds.


class Exit(NamedTuple):
    """Where a node is put on leaving, and the body whose velocity the rider takes there."""

    pose: Pose
    node: str
    body: Body | None


@dataclass
class Attachment:
    """How a character is fixed to a body, and what happens when it leaves."""

    body: Body
    local: Pose
    target: Entity  # What events name: the body, or a seat.
    scale: float
    pivot: Vec = ZERO  # The node that was placed, from the feet.
    ease: float = 0.0
    rights_slowly: bool = False
    jump_leaves: bool = False
    exit: Callable[[], Exit] | None = None
    steps_off: Seated | None = None  # For a rider who is to get up on to the floor.
    on_leave: Callable[[], None] | None = None
    sitting: Sitting | None = None  # What poses the rider, in a seat.
    entry: Pose | None = None  # The local pose that an ease starts from.
    start: float = 0.0
    entry_velocity: Vec = ZERO  # What an ease starts with, in m/s on the body and in its axes.

    def local_at(self, time: float) -> Pose:
        """Returns the pose of the feet on the body at a time (s), part of the way there while easing in."""
        if self.entry is None or time - self.start >= self.ease - 1e-9:
            return self.local
        since = time - self.start
        position, rotation = self.entry.blend(self.local, smoothstep(since / self.ease))
        return Pose(tf.add(position, self.entry_velocity, coasting(since, self.ease)), rotation)


def coasting(since: float, ease: float) -> float:
    """Returns how far (m) each m/s that a blend starts with has carried it, `since` it began (s)."""
    return since * (1 - since / ease) ** 2


class Righting(NamedTuple):
    """The tilt that a rider left with, which is shown dying away after the capsule is upright."""

    tilt: Vec
    pivot: Vec
    start: float

    def applied_to(self, upright: Pose, time: float) -> Pose:
        """Returns the pose of the feet, with as much of the tilt as is left at a time."""
        left = 1 - smoothstep((time - self.start) / RIGHTING_TIME)
        tilt = tf.from_rotation_vector(tf.scaled(self.tilt, left))
        rotation = tf.multiply(tilt, upright.rotation)
        return about_node(upright.point(self.pivot), rotation, self.pivot)
