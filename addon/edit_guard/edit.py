"""One edit: the objects before and after it, as they are shown and as they are authored."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from bpy.types import ID, Object, Scene, ViewLayer

from ...core.math.arrays import Array
from ..blender.objects import ancestors, bone_mount
from . import matrices
from .corrections import Corrections
from .geometry import DataExtent
from .matrices import array, inverse
from .placement import Placement


class Change(NamedTuple):
    """An object that an edit has touched. `now` is as Blender left it, before any correction."""

    obj: Object
    was: Placement
    now: Placement


class Edit:
    """The objects' placements before and after one edit.

    `before` has all that a preview moves, the selection, and their parents, by session_uid.
    """

    def __init__(
        self,
        view_layer: ViewLayer,
        before: Mapping[int, Placement],
        after: Mapping[int, Placement],
        corrections: Corrections,
    ) -> None:
        self.view_layer = view_layer
        self.corrections = corrections
        self.scene: Scene = view_layer.id_data
        self.cursor = np.array(self.scene.cursor.location[:])
        self.warnings: list[str] = []
        self._before, self._after = before, after
        ordered = sorted(after.values(), key=lambda now: (len(ancestors(now.obj)), now.uid))
        # Parents come before their children.
        kept = (now for now in ordered if now.uid in before)
        self.changes = [Change(now.obj, before[now.uid], now) for now in kept]
        self.others = [now for now in ordered if now.uid not in before]
        self._authored: dict[int, Array] = {}

    def was(self, obj: Object) -> Placement:
        """Returns an object's placement before the edit.

        What the guard didn't keep is outside the preview, and is taken to be as it is now.
        """
        return self._before.get(obj.session_uid) or self.now(obj)

    def now(self, obj: Object) -> Placement:
        """Returns an object's placement as Blender left it, before any correction."""
        uid = obj.session_uid
        return self._after.get(uid) or self._before.get(uid) or Placement.of(obj)

    def removed(self) -> list[Placement]:
        """Returns the old placements of the objects that have left every scene.

        A cue's pointer may keep one of them from being deleted.
        """
        return [
            was
            for was in self._before.values()
            if is_deleted(was.obj) or not (was.obj.users_collection or was.obj.library)
        ]

    def parent_was(self, was: Placement) -> Placement | None:
        """Returns the old placement of an object's parent, which may have been deleted since."""
        if was.parent is None:
            return None
        return self._before.get(was.parent) or self.was(ancestors(was.obj)[0])

    def is_previewed(self, was: Placement) -> bool:
        """Returns whether the preview moved an object, or a parent of it."""
        while not was.previewed:
            parent = self.parent_was(was)
            if parent is None:
                return False
            if parent.posed and was.parenting[0] == "BONE":
                break
            was = parent
        return True

    def shown_space_before(self, was: Placement) -> Array:
        """Returns what a basis was relative to, as shown: its parent, mount and parent inverse."""
        parent = self.parent_was(was)
        if parent is None:
            return np.eye(4)
        return np.asarray(array(parent.shown) @ array(was.mount) @ array(was.parent_inverse))

    def authored_before(self, was: Placement) -> Array:
        """Returns an object's world matrix before the edit, had there been no preview."""
        if was.uid not in self._authored:
            parent = self.parent_was(was)
            if not self.is_previewed(was):
                found = array(was.shown)
            elif parent and was.constrained and not was.previewed:
                carried = self.authored_before(parent) @ inverse(array(parent.shown))
                found = carried @ array(was.shown)
            else:
                found = self.authored_space_before(was) @ array(was.basis)
            self._authored[was.uid] = found
        return self._authored[was.uid]

    def authored_space_before(self, was: Placement) -> Array:
        """Returns what a basis was relative to, as authored."""
        parent = self.parent_was(was)
        if parent is None:
            return np.eye(4)
        mount, authored = array(was.mount), self.authored_before(parent)
        if (unposed := _unposed_mount(parent, was)) is not None:
            shift = parent.shape.shift_to(DataExtent.of(parent.obj))
            if shift is not None:
                mount = matrices.translation(-shift) @ unposed
            else:  # Apply has left its bones in the same place, but not at the same size.
                moved = inverse(authored) @ self.authored_after(parent.obj) @ unposed
                location, rotation, _ = matrices.channels(moved)
                mount = location @ rotation @ matrices.channels(unposed)[2]
        return _hung(authored, mount, was) @ array(was.parent_inverse)

    def authored_after(self, obj: Object) -> Array:
        """Returns an object's world matrix with no preview, as corrected so far."""
        now = self.now(obj)
        if now.constrained and not now.previewed:
            if obj.parent is None:
                return array(now.shown)
            carried = self.authored_after(obj.parent) @ inverse(array(self.now(obj.parent).shown))
            return np.asarray(carried @ array(now.shown))
        written = array(obj.matrix_parent_inverse if obj.parent else None)
        return np.asarray(self.authored_mount_after(now) @ written @ array(obj.matrix_basis))

    def authored_mount_after(self, now: Placement) -> Array:
        """Returns the world matrix of what an object hangs from, with no preview."""
        parent = now.obj.parent
        if parent is None:
            return np.eye(4)
        mount = _unposed_mount(self.now(parent), now)
        if mount is None:
            mount = array(now.mount)
            # Its bones have moved again if their origin has been corrected.
            shift = self.now(parent).shape.shift_to(DataExtent.of(parent)) if now.mount else None
            mount = mount if shift is None else matrices.translation(shift) @ mount
        return _hung(self.authored_after(parent), mount, now)


def _unposed_mount(rig: Placement, child: Placement) -> Array | None:
    """Returns where a child's bone is without the preview, or None if the preview poses no such bone."""
    if child.parenting[0] != "BONE" or not rig.posed or is_deleted(rig.obj):
        return None
    return array(bone_mount(rig.obj, child.parenting[1], previewed=False))


def _hung(parent: Array, mount: Array, child: Placement) -> Array:
    """Returns the world matrix of a child's mount. A single vertex gives only its position."""
    whole = parent @ mount
    return matrices.translation(whole[:3, 3]) if child.parenting[0] == "VERTEX" else whole


def is_deleted(block: ID) -> bool:
    try:
        return not block.session_uid
    except ReferenceError:
        return True
