"""Reports what is drawn but that a bake doesn't follow, so that it isn't left out quietly."""

from __future__ import annotations

import numpy as np

from ...core.math.arrays import Array
from ...core.scenario.kinds import Kind
from ...core.scenario.problems import Problem
from ..blender.animation import all_curves
from ..scene.geometry import SURFACE_TYPES, Geometry, colliders_of
from ..scene.instances import ObjectInstance
from .reader import SceneReader

_DEFORMERS = {
    "ARMATURE", "CAST", "CLOTH", "CURVE", "HOOK", "LATTICE", "MESH_CACHE", "MESH_DEFORM",
    "MESH_SEQUENCE_CACHE", "NODES", "OCEAN", "SOFT_BODY", "SURFACE_DEFORM", "WARP", "WAVE",
}  # fmt: skip
# Fractions of the frame range: uneven, so that a repeating motion can't hide between them.
_SAMPLES = (0.23, 0.58, 0.97)
_NOTICEABLE = 0.03  # Of its longest side.


def report_background(reader: SceneReader) -> None:
    """Warns of a background scene that has surfaces."""
    backdrop = reader.scene.background_set
    if backdrop and any(obj.type in SURFACE_TYPES for obj in backdrop.objects):
        message = (
            f'the background scene "{backdrop.name}" takes no part; if things should meet what is '
            "in it, link its collections into this scene"
        )
        reader.problems.append(Problem(backdrop.name, message))


def report_deforming(reader: SceneReader) -> None:
    """Warns of bodies whose outline changes, which their collision shapes can't."""
    suspects = [body for body in reader.snapshot.of_kind(Kind.BODY) if _may_deform(body)]
    if not suspects:
        return
    first, last = reader.timeline.first, reader.timeline.last
    frames = [round(first + factor * (last - first)) for factor in (0, *_SAMPLES)]
    start, *later = (_boxes(reader, suspects, frame) for frame in frames)
    changes = np.abs(np.array(later) - start).max(axis=(0, 2, 3))
    sizes = np.ptp(start, axis=1).max(axis=1)
    for row in np.flatnonzero(changes > _NOTICEABLE * sizes):
        reader.warn(
            suspects[row],
            "changes shape, but collides as it is on the first frame; if that matters, make each "
            "part that moves a kinematic body",
        )


def _may_deform(body: ObjectInstance) -> bool:
    shape = body.settings.shape
    if shape == "NONE":
        return False
    if shape == "COLLIDERS":
        colliders = colliders_of(body)
        return any(_is_soft(c) or (c is not body and c.may_move(within=body)) for c in colliders)
    alone = body.obj.type in SURFACE_TYPES and shape != "COMPOUND"
    parts = [] if alone else [part for part in body.parts() if part.obj.type in SURFACE_TYPES]
    return any(part.may_move(within=body) for part in parts) or any(map(_is_soft, (body, *parts)))


def _is_soft(item: ObjectInstance) -> bool:
    obj = item.obj
    keys = getattr(obj.data, "shape_keys", None)
    if keys and keys.animation_data:
        return True
    return bool(obj.modifiers) and (
        any(modifier.type in _DEFORMERS for modifier in obj.modifiers)
        or any(curve.data_path.startswith("modifiers") for curve in all_curves(obj))
    )


def _boxes(reader: SceneReader, bodies: list[ObjectInstance], frame: int) -> Array:
    """Returns the lowest and highest corner of each body at a frame, in its own axes."""
    reader.sampler.go(frame)
    geometry = Geometry(reader.sampler)
    boxes = np.zeros((len(bodies), 2, 3))
    for row, body in enumerate(bodies):
        into = np.linalg.pinv(np.nan_to_num(reader.sampler.matrix(body)))
        if body.settings.shape == "COLLIDERS":
            surfaces = geometry.placed(colliders_of(body), into)
        else:
            surfaces = geometry.gather(body, into, body.settings.shape == "COMPOUND")
        if surfaces:
            points = np.concatenate([surface.vertices for surface in surfaces])
            boxes[row] = points.min(axis=0), points.max(axis=0)
    return boxes
