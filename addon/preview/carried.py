"""Puts what is held or worn exactly where Blender shows the hand or the socket that has it.

The simulation knows a rig only by its main bones, and only at its ticks. A fast sword would show that.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from bpy.types import Scene, ViewLayer

from ...core.jobs import finish
from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.recording.model import Carry, Recording
from ...core.recording.playback import Poses, Samples
from ...core.scenario.kinds import Kind
from ..properties.objects import is_hand
from ..reading import paths
from ..reading.scenario import Reading
from ..scene.character_metrics import last_of_arm
from ..scene.instances import ObjectInstance
from ..scene.matrices import aiming, point_matrices
from ..scene.sampler import Sampler

_FADE = 0.2  # Seconds over which an item makes up the difference, as it is taken and after it is let go.


def carried_samples(
    scene: Scene,
    view_layer: ViewLayer,
    reading: Reading,
    recording: Recording,
    simulated: Callable[[str], Samples],
) -> dict[str, Samples]:
    """Returns where to show each such body, at every frame and tick. The preview must be on."""
    carries = [
        each
        for each in recording.carries
        if each.body in reading.actors and _is_shown(reading, reading.items[each.holder])
    ]
    if not carries:
        return {}
    frames = reading.timeline.frames_and_ticks()
    ticks = reading.timeline.time_of(frames) * recording.rate
    spans = [
        np.flatnonzero((ticks > each.first - 0.06) & (ticks < each.last + 0.06)) for each in carries
    ]
    rows = np.unique(np.concatenate(spans))
    holders = list(dict.fromkeys(reading.items[each.holder] for each in carries))
    needed = [part for item in holders for part in (item, *item.ancestors())]
    with Sampler(scene, view_layer, needed, preview=True) as sampler:
        matrices = finish(paths.follow(sampler, holders, frames[rows])) if len(rows) else {}
    found = {name: simulated(name) for name in dict.fromkeys(each.body for each in carries)}
    for carry, span in zip(carries, spans, strict=True):
        if len(span):
            holder = reading.items[carry.holder]
            own = _poses(holder, matrices[holder][np.searchsorted(rows, span)], reading.unit)
            held = _composed(own, _on_holder(carry, ticks[span]))
            found[carry.body] = _spliced(found[carry.body], held, span, ticks / recording.rate)
    return found


def _is_shown(reading: Reading, holder: ObjectInstance) -> bool:
    """Returns whether the preview draws an empty where it holds."""
    character = holder.character()
    if character is None:
        return holder.actor() is None and holder.may_move()
    rig, hung = reading.actors[character.name].rig, holder.bone()
    if not (rig and hung and hung[0] is rig.item):
        return False
    if is_hand(holder.obj):
        return rig.segment_of(hung[1]) == last_of_arm(rig, holder.settings.hand.lower())
    return True


def _poses(holder: ObjectInstance, matrices: Array, unit: float) -> Poses:
    """Returns a holder's poses in metres. Where it is scaled to nothing, they aren't numbers."""
    drawn = aiming(holder.obj, matrices) if holder.kind == Kind.GRABBER else matrices
    rigid = point_matrices(np.nan_to_num(drawn), holder.kind, 1.0)
    is_sound = np.abs(np.linalg.det(rigid) - 1) < 1e-3
    rigid[~is_sound] = np.eye(4)
    return np.where(is_sound[:, None], rigid[:, :3, 3] * unit, np.nan), arrays.from_matrix(
        rigid[:, :3, :3]
    )


def _on_holder(carry: Carry, ticks: Array) -> Poses:
    places = np.clip(ticks - carry.first, 0, len(carry.poses) - 1)
    first, second = (
        carry.poses[np.floor(places).astype(int)],
        carry.poses[np.ceil(places).astype(int)],
    )
    factors = (places % 1)[:, None]
    position = first[:, :3] + (second[:, :3] - first[:, :3]) * factors
    return position, arrays.blend(first[:, 3:], second[:, 3:], factors)


def _composed(parent: Poses, local: Poses) -> Poses:
    return parent[0] + arrays.rotate(parent[1], local[0]), arrays.multiply(parent[1], local[1])


def _spliced(samples: Samples, held: Poses, span: Array, times: Array) -> Samples:
    """Returns samples that have the `held` poses in a span of rows, and no jump at either end of it."""
    position, rotation = samples.position.copy(), samples.rotation.copy()
    is_known = np.isfinite(held[0]).all(axis=1)
    position[span[is_known]], rotation[span[is_known]] = held[0][is_known], held[1][is_known]
    first, last = span[0], span[-1]
    was, now = (samples.position, samples.rotation), (position.copy(), rotation.copy())
    if first and not samples.hold[first - 1]:
        _ease_off((position, rotation), _gap(now, was, first), span, times[span] - times[first])
    after = np.flatnonzero(times > times[last])
    gap = _gap(was, (position, rotation), last)
    _ease_off((position, rotation), gap, after, times[after] - times[last])
    return replace(samples, position=position, rotation=arrays.continuous(rotation))


def _gap(start: Poses, end: Poses, row: int) -> Poses:
    turn = arrays.multiply(end[1][row : row + 1], arrays.inverse(start[1][row : row + 1]))
    return end[0][row] - start[0][row], turn


def _ease_off(poses: Poses, gap: Poses, rows: Array, since: Array) -> None:
    """Adds a gap to some rows of poses, less and less of it with the seconds `since` it was whole."""
    rows, done = rows[since < _FADE], since[since < _FADE, None] / _FADE
    left = 1 - done * done * (3 - 2 * done)
    none = np.tile((0.0, 0.0, 0.0, 1.0), (len(rows), 1))
    turns = arrays.blend(none, np.repeat(gap[1], len(rows), axis=0), left)
    poses[0][rows] += gap[0] * left
    poses[1][rows] = arrays.multiply(turns, poses[1][rows])
