"""How hard it is to move a hinge (kg·m²) or a slider (kg)."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from ..math import arrays
from ..math import transform as tf
from ..math.arrays import Array
from .colliders import Inertia, combined
from .joint import Joint

if TYPE_CHECKING:
    from .world import PhysicsWorld


def inverse_masses(parts: list[Inertia]) -> Array:
    """Returns a 6 × 6 matrix for each, from a force and a torque at its frame's origin to how that moves."""
    arms = skew(-np.array([part.centre for part in parts]))
    lever = np.concatenate([arms, np.broadcast_to(np.eye(3), arms.shape)], axis=2)
    # A needle's moment about its own axis rounds to nothing.
    tensors = [part.tensor + 1e-9 * np.trace(part.tensor) * np.eye(3) for part in parts]
    inverse: Array = lever.swapaxes(1, 2) @ np.linalg.inv(tensors) @ lever
    inverse[:, :3, :3] += np.eye(3) / np.array([part.mass for part in parts])[:, None, None]
    return inverse


def skew(vectors: Array) -> Array:
    return arrays.cross(np.eye(3), vectors[:, None, :])


def of_own_bodies(physics: PhysicsWorld, joint: Joint) -> float:
    """Returns the inertia of its two bodies and what is fixed to them, without any riders."""
    return _about_axis(
        joint, _sides(physics, joint, lambda each: each.type == "fixed", laden=False)
    )


def of_all_that_moves(physics: PhysicsWorld, joint: Joint, way: float) -> tuple[float, float]:
    """Returns the inertia of all that is joined, and the hardest that its weight can pull it one way."""
    sides = _sides(physics, joint, lambda each: each is not joint, laden=True)
    frame = joint.ends()[1]
    x, y, z = tf.rotate(tf.inverse(frame.rotation), physics.gravity)
    if len(sides) == 2:  # They fall together.
        return _about_axis(joint, sides), 0.0
    ((sign, side),) = sides.items()
    if joint.type == "slider":
        return side.mass, side.mass * z * sign * math.copysign(1, way)
    return _about_axis(joint, sides), side.mass * math.hypot(x, y) * math.hypot(*side.centre[:2])


def leverage(joint: Joint) -> float:
    """Returns how many times harder its bodies are to move about its axis than about their own centres."""
    ends = zip((-1, 1), joint.bodies, joint.frames, strict=True)
    sides = {sign: b.group_inertia.moved(frame.inverse()) for sign, b, frame in ends if b.dynamic}
    row = _row(joint)
    return _about_axis(joint, sides) * float(inverse_masses([*sides.values()])[:, row, row].sum())


def _sides(
    physics: PhysicsWorld, joint: Joint, through: Callable[[Joint], bool], laden: bool
) -> dict[int, Inertia]:
    """Returns what moves on the first side (-1) and on the second (1), in the joint's frame."""
    back, joints = joint.ends()[1].inverse(), physics.joints
    free, anchored = dict[int, Inertia](), dict[int, Inertia]()
    for sign, body in zip((-1, 1), joint.bodies, strict=True):
        if parts := joints.assembly(body, through):
            holds = (each for part in parts for each in joints.on(part) if through(each))
            is_anchored = any(not end.dynamic for each in holds for end in each.bodies)
            moved = [(p.inertia if laden else p.own_inertia).moved(back @ p.pose) for p in parts]
            (anchored if is_anchored else free)[sign] = combined(moved)
    return free or anchored


def _about_axis(joint: Joint, sides: dict[int, Inertia]) -> float:
    row = _row(joint)
    return float(np.linalg.inv(inverse_masses([*sides.values()]).sum(0))[row, row])


def _row(joint: Joint) -> int:
    return 2 if joint.type == "slider" else 5
