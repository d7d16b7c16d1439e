"""Poses that are read straight from the preview's keys, for rigs that nothing else poses.

Having Blender evaluate every bone of a crowd on every frame would take longer than simulating it did.
"""

from __future__ import annotations

import numpy as np
from bpy.types import Constraint, Object, PoseBone

from ...core.math import arrays
from ...core.math.arrays import Array
from ..blender.animation import all_curves
from ..blender.preview_parts import is_ours, is_preview_driver
from ..scene.applied import applied_curves
from ..scene.matrices import as_array
from .proxy_keys import rotations_of, values_of, weights_of
from .watching import RigFrames

# Of an axis, which Blender blends loosely through a small angle, and of a place, by the rig's size.
_TURN_ROUNDING, _ROUNDING = 2e-4, 3e-5


def is_plain(rig: Object) -> bool:
    """Returns whether a rig's bones move only by the preview, and simply follow their parents."""
    assert rig.pose is not None
    applied = applied_curves(rig)
    own = (c for c in all_curves(rig) if c not in applied and not is_preview_driver(c))
    return not any(curve.data_path.startswith("pose.") for curve in own) and all(
        posed.bone.use_inherit_rotation
        and posed.bone.use_local_location
        and all(abs(part - 1) < 1e-6 for part in posed.scale[:])
        and all(map(is_ours, posed.constraints))
        for posed in rig.pose.bones
    )


def from_keys(rig: Object, times: Array) -> RigFrames:
    """Returns a plain rig's pose at these times. Check it against Blender's with `agree`."""
    assert rig.pose is not None
    bones = rig.pose.bones
    found: dict[PoseBone, Array] = {}
    for posed in sorted(bones, key=lambda each: len(each.parent_recursive)):
        space = as_array(posed.bone.matrix_local)[None]
        if parent := posed.parent:
            space = found[parent] @ (arrays.inverted(as_array(parent.bone.matrix_local)) @ space)
        own = as_array(posed.matrix_basis)[None]
        if posed.bone.use_connect:
            own[:, :3, 3] = 0
        live = [each for each in posed.constraints if not each.mute]
        for constraint in (each for each in live if each.owner_space == "LOCAL"):
            own = _constrained(own, constraint, times)
        found[posed] = space @ own
        for constraint in (each for each in live if each.owner_space != "LOCAL"):
            found[posed] = _constrained(found[posed], constraint, times)
    matrices = np.empty((len(bones), len(times), 4, 4), np.float32)
    for index, posed in enumerate(bones):
        matrices[index] = found[posed]
    shape = len(times), len(bones), 3
    locations = np.broadcast_to([posed.location[:] for posed in bones], shape)
    scales = np.broadcast_to([posed.scale[:] for posed in bones], shape)
    return RigFrames(matrices.swapaxes(0, 1), locations, scales)


def agree(worked_out: RigFrames, rows: Array, shown: RigFrames) -> bool:
    """Returns whether those rows of a pose are what Blender has shown, to within rounding."""
    off = np.abs(worked_out.matrix[rows] - shown.matrix)
    size = np.abs(shown.matrix[..., :3, 3]).max()
    return bool(
        off[..., :3, :3].max() <= _TURN_ROUNDING
        and off[..., :3, 3].max() <= _ROUNDING * size
        and np.array_equal(worked_out.location[rows], shown.location)
    )


def _constrained(matrices: Array, constraint: Constraint, times: Array) -> Array:
    """Returns a bone's matrices after one of our constraints. One row stands for all the times."""
    proxy: Object = constraint.target  # type: ignore[attr-defined]
    weights = weights_of(proxy, times)
    turns = constraint.type == "COPY_ROTATION"
    wanted = rotations_of(proxy, times) if turns else values_of(proxy, "location", times)
    count = len(times) if (weights < 1).any() else max(len(matrices), len(wanted))
    found = np.broadcast_to(matrices, (count, 4, 4)).copy()
    partly = np.flatnonzero(weights < 1)
    own, factors = found[partly], weights[partly, None]
    goals = np.broadcast_to(wanted, (count, wanted.shape[1]))[partly]
    if turns:
        found[:, :3, :3] = arrays.to_matrix(wanted)
        blended = _slerp(arrays.from_matrix(own[:, :3, :3]), goals, factors)
        found[partly, :3, :3] = arrays.to_matrix(blended)
    else:
        found[:, :3, 3] = wanted
        found[partly, :3, 3] = own[:, :3, 3] + (goals - own[:, :3, 3]) * factors
    return found


def _slerp(start: Array, end: Array, factors: Array) -> Array:
    half = arrays.rotation_vector(arrays.multiply(end, arrays.inverse(start))) * factors / 2
    angle = np.linalg.norm(half, axis=1, keepdims=True)
    turn = np.hstack([arrays.normalised(half) * np.sin(angle), np.cos(angle)])
    return arrays.multiply(turn, start)
