"""Compares the strips with the preview that they were made from."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from bpy.types import Object

from ...core.errors import RefusedError
from ...core.math.arrays import Array
from .planning import Plan
from .watching import Shown

_DISTANCE = 1e-3  # m
_TURN = 3e-3  # Of an axis, as a part of its length.
_SPREAD = 24


def rows_to_check(plans: Iterable[Plan], count: int) -> Array:
    """Returns some rows from all over the range, and those on both sides of each strip's ends."""
    spans = {(strip.rows.start, strip.rows.stop) for plan in plans for strip in plan.strips}
    ends = np.array([end + side for span in spans for end in span for side in (-1, 0)], int)
    spread = np.linspace(0, count - 1, _SPREAD).round().astype(int)
    return np.union1d(spread, ends.clip(0, count - 1))


def check(
    obj: Object, preview: Shown, keyed: Shown, rows: Array, frames: Array, unit: float
) -> None:
    """Refuses if an object, or any of its bones, isn't where the preview had it on those rows."""
    wanted, found = preview.world[rows, None], keyed.world[:, None]
    if preview.pose and keyed.pose:
        wanted = np.hstack([wanted, wanted @ preview.pose.matrix[rows]])
        found = np.hstack([found, found @ keyed.pose.matrix])
    size = np.abs(wanted[..., :3, :3]).max(axis=(2, 3))
    off = np.abs(found - wanted)
    # Single precision is coarse far from the origin. What has no size is nowhere.
    allowed = _DISTANCE / unit + 1e-6 * np.abs(wanted[..., :3, 3]).max()
    placed = (off[..., :3, 3].max(axis=2) <= allowed) | (size == 0)
    wrong = ~(placed & (off[..., :3, :3].max(axis=(2, 3)) <= _TURN * size + 1e-9))
    if wrong.any():
        row, part = np.argwhere(wrong)[0]
        bone = f'the bone "{obj.pose.bones[int(part) - 1].name}" of ' if part and obj.pose else ""
        raise RefusedError(
            f'keys would not put {bone}"{obj.name}" where the preview does on frame '
            f"{frames[rows[row]]:.0f}, so nothing was applied. Look for uneven scale above it, or a "
            "driver or script that moves it; the preview itself plays and renders as it is"
        )
