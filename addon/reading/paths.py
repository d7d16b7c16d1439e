"""World matrices over many frames.

Stepping the artist's scene evaluates all of it. A scene of our own, with an empty on each thing that
is followed, evaluates only what they depend on. It is used wherever it gives the same answer.
Nothing is kept from one bake to the next, since no digest can see every change.
"""

from __future__ import annotations

import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np

from ...core.math.arrays import Array
from ..fingerprint import inputs
from ..scene.instances import ObjectInstance
from ..scene.sampler import Followed, Sampler

_NAME = ".Hitchpoint Sampling"
_PACKAGE = __name__.rsplit(".", 3)[0]

# Blender follows a curve by its display resolution, which makes noise of any acceleration.
_SMOOTH_RESOLUTION, _MOST_PATH_POINTS = 256, 100_000


def follow(
    sampler: Sampler, followed: Sequence[Followed], frames: Array
) -> Generator[float, None, dict[Followed, Array]]:
    """The matrix of each at each frame. Yields the share done."""
    if not followed:
        return {}
    items = [each if isinstance(each, ObjectInstance) else each[0] for each in followed]
    objects = [link.obj for item in items for link in _chain(item)]
    needs_scene = inputs.needs_scene(sampler.scene, objects)
    # A last guard, against some dependency that we don't know of. It comes first, since making a
    # scene has Blender work out the relations of the artist's again before it can be stepped.
    column = int(len(frames) * 0.618)
    sampler.go(frames[column])
    found, expected = None, sampler.matrices(followed)
    sampler.rest()
    if not (needs_scene or others_watch_the_frame()):
        found = yield from _apart(sampler.scene, followed, frames)
    if found is None or not np.allclose(
        expected, found[:, column], rtol=1e-6, atol=1e-6 * (1 + np.abs(expected).max())
    ):
        found = np.empty((len(followed), len(frames), 4, 4))
        for column, frame in enumerate(frames):
            sampler.go(frame)
            found[:, column] = sampler.matrices(followed)
            yield column / len(frames)
    return dict(zip(followed, found, strict=True))


@contextmanager
def true_curves(view_layer: Any, movers: list[ObjectInstance]) -> Iterator[None]:
    """For a moment, has the paths that they follow evaluated as finely as they were drawn."""
    curves = inputs.paths_behind([link.obj for item in movers for link in _chain(item)])
    splines = [(s, s.resolution_u) for curve in curves for s in curve.splines if s.type != "POLY"]
    try:
        for spline, resolution in splines:
            finest = min(_SMOOTH_RESOLUTION, _MOST_PATH_POINTS // max(spline.point_count_u, 1))
            spline.resolution_u = max(resolution, finest)
        if splines:
            view_layer.update()
        yield
    finally:
        for spline, resolution in splines:
            spline.resolution_u = resolution
        if splines:
            view_layer.update()


def _chain(item: ObjectInstance) -> list[ObjectInstance]:
    """Itself, then each instancer that it is inside."""
    return [item, *(_chain(item.instancer) if item.instancer else ())]


def others_watch_the_frame() -> bool:
    """A script may animate anything from there, and isn't expecting our scene."""
    handlers = (*bpy.app.handlers.frame_change_pre, *bpy.app.handlers.frame_change_post)
    return any(
        not (getattr(each, "__module__", "") or "").startswith(_PACKAGE) for each in handlers
    )


def _apart(
    scene: Any, followed: Sequence[Followed], frames: Array
) -> Generator[float, None, Array]:
    def keys(each: Followed) -> list[tuple[Any, str]]:
        item, bone = (each, "") if isinstance(each, ObjectInstance) else each
        return [(link.obj, bone if link is item else "") for link in _chain(item)]

    wanted = list(dict.fromkeys(key for each in followed for key in keys(each)))
    raw = np.empty((len(frames), len(wanted) * 16), np.float32)
    with ExitStack() as undo:
        side = _scene_for(scene, wanted, undo)
        for row, frame in enumerate(frames.tolist()):
            whole = math.floor(frame)
            side.frame_set(whole, subframe=frame - whole)
            if not row:
                probes = (
                    side.collection.children[0].evaluated_get(side.view_layers[0].depsgraph).objects
                )
            probes.foreach_get("matrix_world", raw[row])
            if row % 16 == 0:
                yield row / len(frames)
    matrices = dict(
        zip(wanted, raw.reshape(len(frames), -1, 4, 4).transpose(1, 0, 3, 2), strict=True)
    )
    found = np.empty((len(followed), len(frames), 4, 4))
    for row, each in enumerate(followed):
        own, *outer = keys(each)
        found[row] = matrices[own]
        for key in outer:
            found[row, :, :3, 3] -= key[0].instance_collection.instance_offset[:]
            found[row] = matrices[key].astype(float) @ found[row]
    return found


def _scene_for(scene: Any, wanted: list[tuple[Any, str]], undo: ExitStack) -> Any:
    """With an empty that has the matrix of each object or bone, in that order."""
    data: Any = bpy.data
    made = [side := data.scenes.new(_NAME), probes := data.collections.new(_NAME)]
    undo.callback(data.batch_remove, made)
    for field in inputs.render_fields(scene):
        setattr(side.render, field.name, getattr(scene.render, field.name))
    for number, (obj, bone) in enumerate(wanted):
        made.append(probe := data.objects.new(f"{_NAME} {number}", None))
        if bone or obj.type == "CURVE":  # A curve would carry a child along its path.
            constraint = probe.constraints.new("COPY_TRANSFORMS")
            constraint.target, constraint.subtarget = obj, bone
        else:
            probe.parent = obj
        probes.objects.link(probe)
    side.collection.children.link(probes)
    return side
