"""Loose bodies, whose motion is read straight from the preview's keys.

Having Blender evaluate a crowd on every frame would take longer than simulating it did.
"""

from __future__ import annotations

from collections.abc import Container, Sequence

import numpy as np
from bpy.types import Action, Object, Scene, ViewLayer

from ...core.math import arrays
from ...core.math.arrays import Array
from ..blender.objects import ancestors
from ..blender.preview_parts import preview_constraint, source_of
from ..preview import links
from ..preview.proxies import curves_of
from ..scene.instances import ObjectInstance, may_move
from ..scene.matrices import as_array
from ..scene.sampler import Sampler
from .proxy_keys import sampled
from .watching import Shown


def is_loose(obj: Object, held: Container[Object]) -> bool:
    """Returns whether nothing but the keys of its source places an object, and its parent is still."""
    constraint = preview_constraint(obj)
    if obj.pose or obj.rigid_body or constraint is None or len(obj.constraints) > 1:
        return False
    target = constraint.target
    if constraint.type == "COPY_SCALE" or target.parent or links.WEIGHT in target:
        return False
    if obj.parent is None:
        return True
    plain = obj.parent_type == "OBJECT" and obj.parent.type != "CURVE"
    return plain and not (may_move(obj.parent) or any(each in held for each in ancestors(obj)))


def spot_check(
    scene: Scene, view_layer: ViewLayer, items: Sequence[ObjectInstance], frames: Array
) -> dict[Object, Shown]:
    """Returns the objects as the artist's scene shows them on a few frames."""
    if not items:
        return {}
    worlds = np.empty((len(items), len(frames), 4, 4))
    with Sampler(scene, view_layer, items, preview=True) as sampler:
        for column, frame in enumerate(frames):
            sampler.go(frame)
            worlds[:, column] = sampler.matrices(items)
        parents = [_parent_matrix(sampler.evaluated(item)) for item in items]
    found = zip(items, worlds, parents, strict=True)
    return {item.obj: Shown(world, parent, None) for item, world, parent in found}


def from_keys(obj: Object, spot: Shown, times: Array) -> Shown:
    """Returns a loose body at these times. `spot` is from `spot_check`."""
    source = source_of(preview_constraint(obj))
    mode = obj.rotation_mode if isinstance(source, Action) else "QUATERNION"
    starts = {
        "location": (0, 0, 0),
        "rotation_quaternion": (1, 0, 0, 0),
        "rotation_euler": (0, 0, 0),
        "scale": (1, 1, 1),
    }
    values = {
        path: np.full((len(times), len(start)), getattr(source, path, start)[:], float)
        for path, start in starts.items()
    }
    for curve in curves_of(source):
        if curve.data_path in values:
            values[curve.data_path][:, curve.array_index] = sampled(curve, times)
    if mode == "QUATERNION":
        rotation = arrays.normalised(values["rotation_quaternion"][:, [1, 2, 3, 0]])
    else:
        rotation = _from_eulers(values["rotation_euler"], mode)
    world = np.tile(np.eye(4), (len(times), 1, 1))
    world[:, :3, :3] = arrays.to_matrix(rotation) * values["scale"][:, None, :]
    world[:, :3, 3] = values["location"]
    parent = None if spot.parent is None else np.broadcast_to(spot.parent, world.shape)
    return Shown(world, parent, None)


def _parent_matrix(obj: Object) -> Array | None:
    return as_array(obj.parent.matrix_world @ obj.matrix_parent_inverse) if obj.parent else None


def _from_eulers(angles: Array, order: str) -> Array:
    turns = np.zeros((3, len(angles), 4))
    for turn, axis in zip(turns, map("XYZ".index, order), strict=True):
        turn[:, axis], turn[:, 3] = np.sin(angles[:, axis] / 2), np.cos(angles[:, axis] / 2)
    return arrays.multiply(turns[2], arrays.multiply(turns[1], turns[0]))
