"""Characters and their rigs as the preview shows them, read straight from its keys."""

from __future__ import annotations

import numpy as np
from bpy.types import Object

from ...core.math import arrays
from ...core.math.arrays import Array
from ..blender.animation import moves_itself
from ..blender.preview_parts import preview_constraint
from ..preview import links
from ..scene.matrices import as_array
from . import keyed_poses
from .proxy_keys import rotations_of, values_of
from .watching import Shown


def from_keys(obj: Object, is_posed: bool, times: Array) -> Shown | None:
    """Returns an object at these times, or None if anything but the preview may move it.

    Check it against Blender's with `agree`.
    """
    world, parent = _world(obj, times), _parent_space(obj, times)
    if world is None or parent is None or (is_posed and not keyed_poses.is_plain(obj)):
        return None
    shape = len(times), 4, 4
    return Shown(
        np.broadcast_to(world, shape),
        np.broadcast_to(parent, shape) if obj.parent else None,
        keyed_poses.from_keys(obj, times) if is_posed else None,
    )


def agree(worked_out: Shown, rows: Array, shown: Shown) -> bool:
    """Returns whether those rows are what Blender has shown, to within rounding."""
    for ours, theirs in ((worked_out.world, shown.world), (worked_out.parent, shown.parent)):
        if ours is not None and theirs is not None:
            sizes = np.abs(theirs[:, :3]).max(axis=(0, 1))  # Of each axis, and of the place.
            if (np.abs(ours[rows] - theirs)[:, :3] > 5e-6 * sizes + 1e-9).any():
                return False
    pose = worked_out.pose
    return not (pose and shown.pose) or keyed_poses.agree(pose, rows, shown.pose)


def _world(obj: Object, times: Array) -> Array | None:
    constraint = preview_constraint(obj)
    if constraint is None:
        space = None if moves_itself(obj) else _parent_space(obj, times)
        return None if space is None else space @ as_array(obj.matrix_basis)
    alone = len(obj.constraints) == 1 and not (obj.rigid_body or constraint.mute)
    if not alone or constraint.type != "COPY_TRANSFORMS" or links.weight_holder(constraint.target):
        return None
    target = constraint.target
    proxy = target.parent or target
    world = np.tile(np.eye(4), (len(times), 1, 1))
    scale = values_of(proxy, "scale", times)
    world[:, :3, :3] = arrays.to_matrix(rotations_of(proxy, times)) * scale[:, None, :]
    world[:, :3, 3] = values_of(proxy, "location", times)
    return world @ as_array(target.matrix_parent_inverse) if target.parent else world


def _parent_space(obj: Object, times: Array) -> Array | None:
    if obj.parent is None:
        return np.eye(4)
    plain = obj.parent_type == "OBJECT" and obj.parent.type != "CURVE"
    above = _world(obj.parent, times) if plain else None
    return None if above is None else above @ as_array(obj.matrix_parent_inverse)
