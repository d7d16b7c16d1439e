"""World matrices over many frames.

Stepping the artist's scene evaluates all of it. A scene of our own, with an empty on each object that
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
from bpy.types import ID, Object, Scene, ViewLayer

from ...core.math.arrays import Array
from ..fingerprint import inputs
from ..scene.instances import ObjectInstance
from ..scene.matrices import instanced
from ..scene.sampler import Followed, Sampler

_NAME = ".Hitchpoint Sampling"
_PACKAGE = __name__.rsplit(".", 3)[0]

# Blender follows a curve by its display resolution, which makes noise of any acceleration.
_SMOOTH_RESOLUTION, _MOST_PATH_POINTS = 256, 100_000


def follow(
    sampler: Sampler, followed: Sequence[Followed], frames: Array
) -> Generator[float, None, dict[Followed, Array]]:
    """Returns the world matrix of each object or bone at each frame. Yields the progress, from 0 to 1."""
    if not followed:
        return {}
    items = [each if isinstance(each, ObjectInstance) else each[0] for each in followed]
    objects = [link.obj for item in items for link in _chain(item)]
    needs_scene = inputs.needs_scene(sampler.scene, objects)
    # A last guard, against some dependency that we don't know of. It comes first, since making a
    # scene has Blender work out the relations of the artist's again before it can be stepped.
    column = int(len(frames) * 0.618)
    sampler.go(frames[column])
    expected = sampler.matrices(followed)
    sampler.rest()
    found = None
    if not (needs_scene or others_watch_the_frame()):
        found = yield from _follow_in_scratch_scene(sampler.scene, followed, frames)
    slack = 1e-6 * (1 + np.abs(expected).max())
    if found is None or not np.allclose(expected, found[:, column], rtol=1e-6, atol=slack):
        found = np.empty((len(followed), len(frames), 4, 4))
        for column, frame in enumerate(frames):
            sampler.go(frame)
            found[:, column] = sampler.matrices(followed)
            yield column / len(frames)
    return dict(zip(followed, found, strict=True))


@contextmanager
def true_curves(view_layer: ViewLayer, movers: list[ObjectInstance]) -> Iterator[None]:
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
    """Returns an object, then each instancer that it is inside."""
    return [item, *(_chain(item.instancer) if item.instancer else ())]


def others_watch_the_frame() -> bool:
    """Returns whether another script has a frame change handler.

    It may animate anything from there, and isn't expecting our scene.
    """
    handlers = (*bpy.app.handlers.frame_change_pre, *bpy.app.handlers.frame_change_post)
    modules = (getattr(each, "__module__", "") or "" for each in handlers)
    return not all(module.startswith(_PACKAGE) for module in modules)


def _follow_in_scratch_scene(
    scene: Scene, followed: Sequence[Followed], frames: Array
) -> Generator[float, None, Array]:
    def keys(each: Followed) -> list[tuple[Object, str]]:
        item, bone = (each, "") if isinstance(each, ObjectInstance) else each
        return [(link.obj, bone if link is item else "") for link in _chain(item)]

    wanted = list(dict.fromkeys(key for each in followed for key in keys(each)))
    raw = np.empty((len(frames), len(wanted) * 16), np.float32)
    with ExitStack() as undo:
        scratch = scratch_scene(scene, wanted, undo)
        for row, frame in enumerate(frames.tolist()):
            whole = math.floor(frame)
            scratch.frame_set(whole, subframe=frame - whole)
            if not row:
                depsgraph = scratch.view_layers[0].depsgraph
                probes = scratch.collection.children[0].evaluated_get(depsgraph).objects
            probes.foreach_get("matrix_world", raw[row])
            if row % 16 == 0:
                yield row / len(frames)
    columns = raw.reshape(len(frames), -1, 4, 4).transpose(1, 0, 3, 2)
    matrices = dict(zip(wanted, columns, strict=True))
    found = np.empty((len(followed), len(frames), 4, 4))
    for row, each in enumerate(followed):
        own, *outer = keys(each)
        found[row] = matrices[own]
        for key in outer:
            found[row] = instanced(found[row], key[0], matrices[key].astype(float))
    return found


def scratch_scene(scene: Scene, wanted: list[tuple[Object, str]], undo: ExitStack) -> Scene:
    """Returns a new scene with an empty that has the matrix of each object or bone, in that order."""
    data = bpy.data
    scratch, probes = data.scenes.new(_NAME), data.collections.new(_NAME)
    made: list[ID] = [scratch, probes]
    undo.callback(data.batch_remove, made)
    for field in inputs.render_fields(scene):
        setattr(scratch.render, field.name, getattr(scene.render, field.name))
    for number, (obj, bone) in enumerate(wanted):
        made.append(probe := data.objects.new(f"{_NAME} {number}", None))
        if bone or obj.type == "CURVE":  # A curve would carry a child along its path.
            constraint: Any = probe.constraints.new("COPY_TRANSFORMS")
            constraint.target, constraint.subtarget = obj, bone
        else:
            probe.parent = obj
        probes.objects.link(probe)
    scratch.collection.children.link(probes)
    return scratch
