"""Corrects the Snap menu's moves: to the cursor, to the active object and to the grid."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ...core.math.arrays import Array
from ..blender.units import metres_per_unit
from .edit import Change, Edit
from .matrices import array, inverse, same, translation

# Finer than for other edits, since a move by hand mustn't be taken for a snap.
_ROUNDING = 3e-6
_GRIDS = (1.0, 0.1, 10.0, 0.01, 100.0, 0.001)


class _Snap(NamedTuple):
    """Takes origins to where a snap puts them, with the preview and without."""

    as_shown: Callable[[Array], Array]
    as_authored: Callable[[Array], Array]
    is_shared: bool = False  # Whether it depends on other objects, which it may move.


class Snaps:
    """Recognises and corrects snaps.

    Blender may evaluate the scene between the objects of one snap, so the last one is remembered.
    """

    def __init__(self) -> None:
        self._last: list[_Snap] = []

    def correct(self, edit: Edit) -> None:
        """Moves what an edit has snapped to where the same snap would put it with no preview."""
        moved = list(filter(_has_only_moved, edit.changes))
        steps = [(array(now.basis) - array(was.basis))[:3, 3] for _, was, now in moved]
        # A move by whole millimetres may land on the cursor or the grid by chance.
        if all(_is_round(step * metres_per_unit(edit.scene)) for step in steps):
            return
        spaces = [edit.shown_space_before(change.was)[:3, :3] for change in moved]
        shown, authored = _origins(edit, [change.obj for change in moved])
        landed = shown + np.einsum("nij,nj->ni", spaces, steps)
        rounding = _ROUNDING * (1 + np.abs([shown, landed]).max())
        possible = [*self._last, *_possible_snaps(edit)]
        self._last = []
        for snap in possible:
            if np.abs(snap.as_shown(shown) - landed).max() <= rounding:
                self._last = [snap] if snap.is_shared else []
                for change, move in zip(moved, snap.as_authored(authored) - authored, strict=True):
                    _move(edit, change, move)
                return


def _is_round(metres: Array) -> bool:
    rounding = _ROUNDING / 3 * (1 + np.abs(metres).max())
    return bool(np.abs(metres - metres.round(3)).max() <= rounding)


def _move(edit: Edit, change: Change, move: Array) -> None:
    """Moves it from where it was, by this much in the world as that is authored."""
    obj, was, now = change
    step = inverse(edit.authored_space_before(was))[:3, :3] @ move
    basis = translation(step) @ array(was.basis)
    if not same(basis, array(now.basis)):
        edit.corrections.place(obj, None, basis, was.euler)


def _has_only_moved(change: Change) -> bool:
    _, was, now = change
    return (
        was.basis.translation != now.basis.translation
        and same(array(was.basis.to_3x3().to_4x4()), array(now.basis.to_3x3().to_4x4()))
        and (was.parent, was.parent_inverse) == (now.parent, now.parent_inverse)
        and was.shape.samples == now.shape.samples
    )


def _possible_snaps(edit: Edit) -> Iterator[_Snap]:
    cursor = edit.cursor
    # Landing at the origin fits both the grid and a cursor that is there. Blender's log may tell which.
    if _was_to_grid():
        yield from _grid_snaps()
    yield _Snap(lambda _: cursor, lambda _: cursor)
    if active := edit.view_layer.objects.active:
        seen, real = _origins(edit, [active])
        yield _Snap(lambda _: seen, lambda _: real, is_shared=True)
    if pivots := _pivots(edit):
        shown, authored = pivots
        yield _Snap(
            lambda at: at + cursor - shown, lambda at: at + cursor - authored, is_shared=True
        )
    yield from _grid_snaps()


def _was_to_grid() -> bool:
    done = [each.bl_idname for manager in bpy.data.window_managers for each in manager.operators]
    return done[-1:] == ["VIEW3D_OT_snap_selected_to_grid"]


def _grid_snaps() -> list[_Snap]:
    return [_Snap(partial(_to_grid, size), partial(_to_grid, size)) for size in _GRIDS]


def _to_grid(size: float, points: Array) -> Array:
    return np.asarray(np.floor(points / size + 0.5) * size)


def _origins(edit: Edit, objects: list[Object]) -> tuple[Array, Array]:
    """Returns where the objects' origins were, as shown and as authored."""
    placements = [edit.was(obj) for obj in objects]
    shown = np.array([array(was.shown)[:3, 3] for was in placements])
    return shown, np.array([edit.authored_before(was)[:3, 3] for was in placements])


def _pivots(edit: Edit) -> list[Array]:
    """Returns the selection's pivot point, as shown and as authored; nothing with no selection."""
    objects = edit.view_layer.objects
    mode = edit.scene.tool_settings.transform_pivot_point
    if mode == "ACTIVE_ELEMENT" and objects.active:
        return [points[0] for points in _origins(edit, [objects.active])]
    chosen = list(objects.selected)
    if not chosen:
        return []
    if mode == "BOUNDING_BOX_CENTER":
        return [(points.min(0) + points.max(0)) / 2 for points in _origins(edit, chosen)]
    return [points.mean(0) for points in _origins(edit, chosen)]
