"""Writes what an edit should have written, and again if an undo brings the edit back as it was.

Blender records its undo step before it tells of an edit, so the step holds the uncorrected result.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable
from typing import NamedTuple

import bpy
from bpy.types import Mesh, Object
from mathutils import Euler, Matrix

from ...core.math.arrays import Array
from . import geometry

_MOST_EDITS = 256  # As many undo steps as Blender can keep.
Write = Callable[[Object], None]


class _Correction(NamedTuple):
    uid: int  # The object's.
    state_of: Callable[[Object], Hashable]
    wrong: Hashable  # What `state_of` gave before the writes.
    writes: list[Write]


class Corrections:
    """Makes the corrections of each edit, and remembers them for after an undo."""

    def __init__(self) -> None:
        self._edits: deque[list[_Correction]] = deque(maxlen=_MOST_EDITS)
        self._current: list[_Correction] = []

    def place(
        self, obj: Object, inverse: Array | None, basis: Array | None, euler: tuple[float, ...]
    ) -> None:
        """Sets its parent inverse, its basis, or both. Euler angles stay as near to `euler` as they can."""

        def write(target: Object) -> None:
            if inverse is not None:
                target.matrix_parent_inverse = Matrix(inverse.tolist())
            if basis is not None:
                _set_basis(target, basis, euler)

        self._apply(obj, _placement, [write])

    def reshape(self, obj: Object, *writes: Write) -> None:
        """Changes an object's data, by each of `writes` in turn."""
        self._apply(obj, _shape, list(writes))

    def _apply(
        self, obj: Object, state_of: Callable[[Object], Hashable], writes: list[Write]
    ) -> None:
        wrong = state_of(obj)
        for write in writes:
            write(obj)
        if state_of(obj) != wrong:
            self._current.append(_Correction(obj.session_uid, state_of, wrong, writes))

    def close_edit(self) -> bool:
        """Ends the current edit, and returns whether anything in it was corrected."""
        made, self._current = self._current, []
        if made:
            self._edits.append(made)
        return bool(made)

    def repeat(self) -> None:
        """Makes each correction again whose mistake an undo or a redo has brought back."""
        objects = {obj.session_uid: obj for obj in bpy.data.objects} if self._edits else {}
        for correction in (each for edit in self._edits for each in edit):
            obj = objects.get(correction.uid)
            if obj and correction.state_of(obj) == correction.wrong:
                for write in correction.writes:
                    write(obj)

    def forget(self) -> None:
        self._edits.clear()


def _placement(obj: Object) -> Hashable:
    matrices = (obj.matrix_parent_inverse, obj.matrix_basis)
    return obj.parent and obj.parent.session_uid, *(row[:] for each in matrices for row in each.row)


def _shape(obj: Object) -> Hashable:
    shape = geometry.DataExtent.of(obj)
    if isinstance(shape.data, Mesh):
        return hash(geometry.coordinates(shape.data.vertices).tobytes())
    return shape.samples


def _set_basis(obj: Object, basis: Array, euler: tuple[float, ...]) -> None:
    """Sets an object's basis.

    One that has only been moved keeps its angles and the signs of its scale.
    """
    now = obj.matrix_basis
    if (abs(basis[:3, :3] - now.to_3x3()) <= 1e-7 * abs(basis[:3, :3]).max()).all():
        obj.location = (basis[:3, 3] - obj.delta_location[:]).tolist()
        return
    obj.matrix_basis = Matrix(basis.tolist())
    if len(mode := obj.rotation_mode) == 3:
        obj.rotation_euler = obj.rotation_euler.to_matrix().to_euler(mode, Euler(euler))
