"""Values to and from the engine, and its panics as our exceptions."""

from __future__ import annotations

import math
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np
import rapier3d as rp

from ..errors import EngineError
from ..math.transform import ZERO, Pose, Vec, add
from ..settings.value_types import LAYER_COUNT

# The engine's lengths are this many to the metre. Its geometry has fixed tolerances, by which edges
# under 0.02 long never cross, so that small boxes topple; at 16, shapes that overlap seem not to.
# A power of two costs no precision.
SCALE = 4.0
# Dynamic bodies carry this bit, and it is all that a character's capsule looks for.
DYNAMIC_BIT = 1 << LAYER_COUNT
# Rays and sweeps carry this one, so that a collider can be for them alone, or hidden from them.
QUERY_BIT = DYNAMIC_BIT << 1
# Each dynamic body carries one: whether it slides across the grooves in a floor, or drops into them.
BRIDGING_BIT, DROPPING_BIT = QUERY_BIT << 1, QUERY_BIT << 2
_RAW_POSE = struct.Struct("<8x7f")
# `to_bytes` gives an 8-byte header and then floats, three times faster than reading them singly.
RAW_POSES = np.dtype([("", "V8"), ("rotation", "<f4", 4), ("position", "<f4", 3)])


def to_engine(vector: Vec, origin: Vec = ZERO) -> Vec:
    """Returns a point, velocity, force or impulse in the engine's units. A point needs the engine's
    origin.
    """
    (x, y, z), (a, b, c) = vector, origin
    return (x - a) * SCALE, (y - b) * SCALE, (z - c) * SCALE


def from_engine(vector: rp.Vec3 | rp.Point3, origin: Vec = ZERO) -> Vec:
    """Returns one of the engine's vectors in our units. A point needs the engine's origin."""
    return add(origin, vector.to_tuple(), 1 / SCALE)


def isometry(pose: Pose, origin: Vec = ZERO) -> rp.Isometry3:
    return rp.Isometry3(to_engine(pose.position, origin), pose.rotation)


def pose_of(value: rp.Isometry3, origin: Vec = ZERO) -> Pose:
    # Several times faster than reading its parts.
    i, j, k, w, x, y, z = _RAW_POSE.unpack(value.to_bytes())
    size = math.hypot(i, j, k, w)
    position = x / SCALE + origin[0], y / SCALE + origin[1], z / SCALE + origin[2]
    return Pose(position, (i / size, j / size, k / size, w / size))


def layer_bits(layers: Iterable[int]) -> int:
    return sum(1 << layer for layer in set(layers))


def groups(member_of: int, meets: int) -> rp.InteractionGroups:
    return rp.InteractionGroups(rp.Group(member_of), rp.Group(meets))


@contextmanager
def guarded(doing: str) -> Iterator[None]:
    """Turns the engine's errors and panics into `EngineError`, for what our checks can't foresee."""
    try:
        yield
    except BaseException as error:
        # A Rust panic isn't an Exception, and its class can't be imported.
        if isinstance(error, rp.RapierError) or type(error).__name__ == "PanicException":
            raise EngineError(f"the physics engine failed while {doing}: {error}") from error
        raise
