"""Values to and from the engine, and its panics as our exceptions."""

from __future__ import annotations

import math
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import rapier3d as rp

from ..errors import EngineError
from ..kinds import LAYER_COUNT
from ..transform import ZERO, Pose, Vec, sub

# Dynamic bodies carry this bit, and it is all that a character's capsule looks for.
DYNAMIC_BIT = 1 << LAYER_COUNT
EVERY_GROUP = (1 << 32) - 1
_RAW_POSE = struct.Struct("<8x7f")


def isometry(pose: Pose, origin: Vec = ZERO) -> rp.Isometry3:
    return rp.Isometry3(sub(pose.position, origin), pose.rotation)


def pose_of(value: rp.Isometry3, origin: Vec = ZERO) -> Pose:
    # Several times faster than reading its parts.
    i, j, k, w, x, y, z = _RAW_POSE.unpack(value.to_bytes())
    size = math.hypot(i, j, k, w)
    return Pose(
        (x + origin[0], y + origin[1], z + origin[2]), (i / size, j / size, k / size, w / size)
    )


def layer_bits(layers: Iterable[int]) -> int:
    return sum(1 << layer for layer in set(layers))


def groups(member_of: int, meets: int) -> rp.InteractionGroups:
    return rp.InteractionGroups(rp.Group(member_of), rp.Group(meets))


@contextmanager
def guarded(doing: str) -> Iterator[None]:
    """Inputs are checked before they reach the engine; this is for what the checks can't foresee."""
    try:
        yield
    except BaseException as error:
        # A Rust panic isn't an Exception, and its class can't be imported.
        if isinstance(error, rp.RapierError) or type(error).__name__ == "PanicException":
            raise EngineError(f"the physics engine failed while {doing}: {error}") from error
        raise
