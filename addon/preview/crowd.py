"""Actions that a crowd of loose bodies plays directly, timed by one clock.

Blender's time for a frame goes mostly on visiting objects, so a proxy for each body slows playback.
"""

from __future__ import annotations

import math
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, ActionChannelbag, Object

from ...core.math import arrays
from ...core.math.arrays import Array
from ..blender.animation import write_curves
from ..blender.preview_parts import PROXY_MARK
from .links import SPAN
from .proxies import Bags, make_private, new_proxy

# Fewer play fast enough through proxies, which blend rotations better between frames than Euler angles do.
SIZE = 200
# The clock may run on to twice this, and a constraint's frames end soon after.
_LAST_FRAME = 500_000


def is_crowd(count: int, frames: Array) -> bool:
    """Returns whether this many moving bodies, keyed on these frames, should play as a crowd."""
    return bool(count >= SIZE and frames[-1] <= _LAST_FRAME)


def can_join(obj: Object) -> bool:
    """Returns whether an object can play a crowd's action.

    That is read in the object's own rotation mode, which mustn't change by itself.
    """
    return obj.rotation_mode != "AXIS_ANGLE" and obj.animation_data is None


def rotation_channels(mode: str, rotations: Array) -> dict[str, Array]:
    """Returns the channels that give objects of one rotation mode their rotations, a row for each."""
    if mode != "QUATERNION":
        return {"rotation_euler": arrays.continuous_eulers(rotations, mode)}
    return {
        "rotation_quaternion": rotations[..., [3, 0, 1, 2]],
        # The constraint starts from a delta of all zeros, which counts as half a turn.
        "delta_rotation_quaternion": np.ones((*rotations.shape[:-1], 1)),
    }


class CrowdActions:
    """The clock of one crowd, and the maker of its actions."""

    def __init__(self, frames: Array) -> None:
        first = math.floor(frames[0])
        # Dividing by a power of two is exact, so that whole frames stay whole.
        span = first, first + 2 ** math.ceil(frames[-1] - first).bit_length()
        self.clock = new_proxy("Clock")
        self.clock[SPAN] = span
        times, factors = np.array(span), np.array([[0.0], [1.0]])
        write_curves(Bags().of(self.clock), "location", times, factors, np.zeros(2, bool))
        self._blank = bpy.data.actions.new(".Hitchpoint")
        self._blank[PROXY_MARK] = self._blank.name
        strip: Any = self._blank.layers.new("Layer").strips.new(type="KEYFRAME")
        strip.channelbags.new(self._blank.slots.new("OBJECT", "Body"))
        make_private(self._blank)

    def new_action(self, name: str) -> tuple[Action, ActionChannelbag]:
        """Returns a new action for a body, and where its curves go."""
        # Making a slot searches the whole file, and copying one doesn't.
        action = self._blank.copy()
        action.name = action[PROXY_MARK] = f".Hitchpoint {name}"
        return action, action.layers[0].strips[0].channelbags[0]  # type: ignore[attr-defined]
