"""How a character rides on a body."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from ...math import transform as tf
from ...math.transform import ZERO, Pose, Vec, smoothstep
from ...skeleton.filters import Sitting
from ...skeleton.pose import about_node
from ..bodies.body import Body
from ..entities.entity import Entity
from .passage import Passage
from .stepping_off import Seated

RIGHTING_TIME = 0.3  # Seconds.


class Exit(NamedTuple):
    """Where a node is put on leaving, and the body whose velocity the rider takes there."""

    pose: Pose
    node: str
    body: Body | None


class CharacterTask(Protocol):
    """Something that a character on its feet is doing over many ticks, on its way to a `target`."""

    @property
    def target(self) -> Entity: ...

    def advance(self) -> None:
        """Goes on with it, after the characters have moved."""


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
    came_from: Vec | None = None  # Where on the body its feet were before it got on.
    passage: Passage | None = None  # While the rider is getting in or out.
    # Starts it getting out, over so many seconds or in its own time. Returns whether it can.
    step_out: Callable[[float | None], bool] | None = None
    _last_placed: tuple[Pose, Pose, Pose] | None = field(default=None, init=False, compare=False)

    def scale_at(self, time: float) -> float:
        """Returns the rider's scale at a time (s)."""
        return self.passage.scale_at(time) if self.passage else self.scale

    def feet_at(self, time: float) -> Pose:
        """Returns the pose of the feet in the world, with the body where it is now."""
        return self.in_world(self.local_at(time))

    def in_world(self, local: Pose) -> Pose:
        """Returns a pose on the body in the world. The sway and the recorder ask for the same one."""
        body, last = self.body.transform, self._last_placed
        if last is None or last[0] is not body or last[1] is not local:
            last = self._last_placed = body, local, body @ local
        return last[2]

    def local_at(self, time: float) -> Pose:
        """Returns the pose of the feet on the body at a time (s), part of the way there while easing in."""
        if self.passage:
            return self.passage.feet_at(time)
        if self.entry is None or time - self.start >= self.ease - 1e-9:
            return self.local
        since = time - self.start
        position, rotation = self.entry.blend(self.local, smoothstep(since / self.ease))
        return Pose(tf.add(position, self.entry_velocity, coasting(since, self.ease)), rotation)


def coasting(since: float, ease: float) -> float:
    """Returns how far (m) each m/s that a blend starts with has carried it, `since` it began (s)."""
    return since * (1 - since / ease) ** 2


class Righting(NamedTuple):
    """How a rider who has left is still tilted and off its capsule, which is shown dying away."""

    tilt: Vec
    pivot: Vec
    start: float
    duration: float = RIGHTING_TIME
    offset: Vec = ZERO

    @classmethod
    def between(cls, was: Pose, now: Pose, pivot: Vec, start: float, duration: float) -> Righting:
        """Returns what takes a rider from one pose of its feet to another, turning about `pivot`."""
        tilt = tf.rotation_between(now.rotation, was.rotation)
        return cls(tilt, pivot, start, duration, tf.sub(was.point(pivot), now.point(pivot)))

    def applied_to(self, upright: Pose, time: float) -> Pose:
        """Returns the pose of the feet, with as much of the tilt as is left at a time."""
        left = 1 - smoothstep((time - self.start) / self.duration)
        tilt = tf.from_rotation_vector(tf.scaled(self.tilt, left))
        rotation = tf.multiply(tilt, upright.rotation)
        return about_node(
            tf.add(upright.point(self.pivot), self.offset, left), rotation, self.pivot
        )
