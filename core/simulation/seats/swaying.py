"""What a rider feels of the motion of the body that it rides, from tick to tick."""

from __future__ import annotations

import math

from ...math import transform as tf
from ...math.transform import ZERO, Quat, Vec
from ...skeleton.filters import Sitting
from ...skeleton.sway import Springs
from ..characters.attachment import Attachment
from ..entities.context import SimulationContext

_G = 9.81
_SETTLING = 0.4  # Seconds over which a new rider comes to feel the ride.
# The most (m/s) that is felt of a change of speed in one tick. On an animated body, a change of
# more than the second is a cut to another place or speed, and no force.
_HARDEST_BLOW, _CUT = 4.0, 15.0


class Swaying:
    """Sways one rider through one stay in a seat."""

    def __init__(
        self, context: SimulationContext, attachment: Attachment, sitting: Sitting
    ) -> None:
        self._context, self._attachment, self._sitting = context, attachment, sitting
        body, rest = attachment.body, sitting.pose
        self._chest = tf.scaled(rest.node("chest").position, attachment.scale)
        self._weight = tf.length(context.settings.gravity) / _G
        self._start = context.time
        self._velocity: Vec | None = None
        # On a tilted seat that is still, it leans from the start and so never has to move.
        feet = body.transform @ attachment.local
        is_still = tf.length(body.point_velocity(feet.point(self._chest))) < 1e-3
        self._first = self._pull = self._felt(ZERO, feet.rotation) if is_still else ZERO
        self._springs = Springs(rest.character.sway, context.dt, self._pull)
        sitting.lean(self._springs.leans)

    def _felt(self, acceleration: Vec, rotation: Quat) -> Vec:
        """Returns the pull on it besides its usual weight, in g and its own axes."""
        (gx, gy, gz), (ax, ay, az) = self._context.settings.gravity, acceleration
        i, j, k, w = rotation
        x, y, z = tf.rotate((-i, -j, -k, w), (gx - ax, gy - ay, gz - az))
        return x / _G, y / _G, z / _G + self._weight

    def advance(self) -> None:
        """Follows the tick that has just been run."""
        context, attachment = self._context, self._attachment
        body, before = attachment.body, self._velocity
        feet = attachment.in_world(attachment.local)
        # Across a teleport it goes on feeling what it last felt.
        self._velocity = now = (
            None if body.is_teleporting() else body.point_velocity(feet.point(self._chest))
        )
        if before and now and ((blow := math.dist(before, now)) < _CUT or body.motion == "dynamic"):
            rate = (_HARDEST_BLOW / blow if blow > _HARDEST_BLOW else 1.0) / context.dt
            (x, y, z), (u, v, w) = now, before
            self._pull = self._felt(((x - u) * rate, (y - v) * rate, (z - w) * rate), feet.rotation)
            if (age := context.time - self._start) < _SETTLING:
                self._pull = tf.lerp(self._first, self._pull, tf.smoothstep(age / _SETTLING))
        self._sitting.lean(self._springs.advance(self._pull))
