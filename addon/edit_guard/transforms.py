"""Corrects parenting, Apply and Set Origin."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np
from bpy.types import ID, Object

from ...core.math import arrays
from ...core.math.arrays import Array
from . import geometry, matrices
from .edit import Change, Edit
from .matrices import array, channels, inverse, is_singular, is_stored_as, same, translation
from .placement import Placement

_NEVER_APPLIED = ("CAMERA", "SPEAKER", "LIGHT", "LIGHT_PROBE")


class _Origin(NamedTuple):
    """Where Set Origin has put one, and where it belongs, in the data's old coordinates."""

    written: Array
    right: Array
    leader: int  # The session_uid of the object that it was set for.


def correct_transforms(edit: Edit) -> None:
    """Corrects the basis, parent inverse and data of each object that the edit changed."""
    origins = _correct_origins(edit)
    applied = _applied_channels(edit)
    for change in edit.changes:
        obj, was, now = change
        sees_preview = edit.is_previewed(was) or edit.is_previewed(now)
        origin = origins.get(now.shape.data)
        if not (sees_preview or (origin and not same(origin.written, origin.right))):
            continue
        right_inverse = _parent_inverse(edit, change)
        # Transforming a parent gives each child its world matrix for a basis, and a new parent inverse.
        rebased = right_inverse is not None and now.parent == was.parent
        basis = None
        if origin:
            basis = _with_new_origin(edit, change, origin, rebased)
        elif rebased and obj.type not in _NEVER_APPLIED and _is_selected(edit, obj):
            basis = _applied(edit, change, applied)
        elif now.basis != was.basis or now.parent != was.parent or rebased:
            basis = _kept_in_place(edit, change, right_inverse is not None)
        if right_inverse is not None and same(right_inverse, array(now.parent_inverse)):
            right_inverse = None
        if basis is not None and same(basis, array(now.basis)):
            basis = None
        if right_inverse is not None or basis is not None:
            edit.corrections.place(obj, right_inverse, basis, was.euler)


def _is_selected(edit: Edit, obj: Object) -> bool:
    return obj.select_get(view_layer=edit.view_layer)


def _shown_mounts(edit: Edit, now: Placement) -> list[Array]:
    """Returns what an object hangs from, as an operator saw it: before its parent's edit, or after."""
    parent = now.obj.parent
    if parent is None:
        return [np.eye(4)]
    return [array(each.shown) @ array(now.mount) for each in (edit.was(parent), edit.now(parent))]


def _parent_inverse(edit: Edit, change: Change) -> Array | None:
    """Returns the right parent inverse, if one has just been set to undo the parent as shown."""
    obj, was, now = change
    if obj.parent is None:
        return None
    hung_alike = (was.parent, was.parenting) == (now.parent, now.parenting)
    # Transforming a previewed parent doesn't move it, so the very same inverse may be written again.
    unchanged = hung_alike and was.parent_inverse == now.parent_inverse
    if unchanged and not _was_transformed(edit, obj.parent):
        return None
    written = array(now.parent_inverse)
    mounts = _shown_mounts(edit, now)
    if hung_alike:
        mounts.append(array(edit.was(obj.parent).shown) @ array(was.mount))
    for mount in mounts:
        if is_singular(written) if is_singular(mount) else same(written, inverse(mount)):
            return inverse(edit.authored_mount_after(now))
    # An armature is posed by its keys only afterwards, so its bone wasn't then where it is now.
    posed_late = hung_alike and now.parenting[0] == "BONE" and _was_transformed(edit, obj.parent)
    if posed_late and is_stored_as(array(was.shown), array(now.basis)):
        return np.asarray(written @ mounts[1] @ inverse(edit.authored_mount_after(now)))
    return None


def _was_transformed(edit: Edit, obj: Object) -> bool:
    """Returns whether some of an object's transform has gone into its data."""
    was, now = edit.was(obj), edit.now(obj)
    return now.basis != was.basis and now.shape.samples != was.shape.samples


def _kept_in_place(edit: Edit, change: Change, has_new_inverse: bool) -> Array | None:
    """Returns the right basis, if one has just been set to keep the object where it was shown."""
    obj, was, now = change
    shown, basis = array(was.shown), array(now.basis)
    if has_new_inverse:
        # Under a destroyed parent, whatever keeps an object in place leaves it no size.
        lost_size = is_singular(basis) and not is_singular(array(was.basis))
        return edit.authored_before(was) if is_stored_as(shown, basis) or lost_size else None
    written = array(now.parent_inverse if obj.parent else None)
    spaces = (mount @ written for mount in _shown_mounts(edit, now))
    if any(matrices.keeps_in_place(basis, space, shown) for space in spaces):
        space = edit.authored_mount_after(now) @ written
        return np.asarray(inverse(space) @ edit.authored_before(was))
    return None


def _applied_channels(edit: Edit) -> list[bool]:
    """Returns whether location, rotation and scale have been applied, as far as the values show."""
    applied = [False] * 3
    for _, was, now in edit.changes:
        if was.parent_inverse == now.parent_inverse and was.basis != now.basis:
            pairs = zip(channels(array(was.basis)), channels(array(now.basis)), strict=True)
            for index, (old, new) in enumerate(pairs):
                applied[index] |= same(new, np.eye(4)) and not same(old, np.eye(4))
    return applied


def _applied(edit: Edit, change: Change, applied: list[bool]) -> Array | None:
    """Corrects the data of a child that was selected with its parent, and returns its right basis.

    Apply may have used such a child's world matrix, as shown.
    """
    obj, was, now = change
    if now.shape.samples and now.shape.samples == was.shape.samples and not any(applied):
        return _kept_in_place(edit, change, has_new_inverse=True)
    shown, authored = channels(array(was.shown)), channels(edit.authored_before(was))
    basis = np.eye(4)
    stored = channels(array(now.basis))
    for written, seen, real, known in zip(stored, shown, authored, applied, strict=True):
        if same(written, np.eye(4)) and (known or not same(seen, written)):
            continue
        if not same(written, seen, 1e-3):
            return _kept_in_place(edit, change, has_new_inverse=True)
        basis = basis @ real
    right = inverse(basis) @ np.linalg.multi_dot(authored)
    wrong = inverse(array(now.basis)) @ np.linalg.multi_dot(shown)
    if not (obj.data and now.shape.samples) or same(right, wrong):
        return basis
    if not is_singular(wrong):
        edit.corrections.reshape(obj, partial(geometry.transform, matrix=right @ inverse(wrong)))
    elif was.shape.vertices is not None:
        vertices = arrays.transformed(right, was.shape.vertices)
        edit.corrections.reshape(obj, partial(geometry.set_vertices, vertices=vertices))
    else:
        edit.warnings.append(f'"{obj.name}" has lost its size, since the preview had it destroyed')
    return basis


def _correct_origins(edit: Edit) -> dict[ID | None, _Origin]:
    """Finds the data whose origin has been set, and moves any that went to the cursor as it was shown."""
    origins: dict[ID | None, _Origin] = {}
    active = edit.view_layer.objects.active
    seen = set()
    # Of the objects that share data, Blender goes by the active one.
    for obj, was, now in sorted(edit.changes, key=lambda change: change.obj != active):
        if now.shape.data in seen or now.basis == was.basis:
            continue
        seen.add(now.shape.data)
        # Geometry to Origin shifts data too, and has an armature give its children a new basis.
        parent = edit.parent_was(was)
        if parent and obj.parent:
            parent_now = edit.now(obj.parent)
            if (
                parent.shape.samples != parent_now.shape.samples
                and parent.basis == parent_now.basis
            ):
                continue
        shift = was.shape.shift_to(now.shape)
        # With no location left, it is Apply Location that has shifted the data.
        if shift is None or not shift.any() or not now.basis.translation.length:
            continue
        written = right = -shift
        if same(arrays.transformed(array(was.shown), written), edit.cursor):
            right = arrays.transformed(inverse(edit.authored_before(was)), edit.cursor)
        if not same(written, right):
            move = translation(written - right)
            edit.corrections.reshape(obj, partial(geometry.transform, matrix=move))
        origins[now.shape.data] = _Origin(written, right, was.uid)
    return origins


def _with_new_origin(edit: Edit, change: Change, origin: _Origin, rebased: bool) -> Array | None:
    """Returns the right basis for a user of data whose origin has been set.

    Only a selected user follows the origin.
    """
    obj, was, now = change
    if rebased:
        shift = origin.right if _is_selected(edit, obj) else np.zeros(3)
        return np.asarray(edit.authored_before(was) @ translation(shift))
    basis = array(was.basis)
    # The first user follows in its own axes, and any other, or an armature, in the world's.
    seen, real = array(was.shown), edit.authored_before(was)
    if was.uid == origin.leader and obj.type != "ARMATURE":
        seen = real = basis
    if same(translation(seen[:3, :3] @ origin.written) @ basis, array(now.basis)):
        return np.asarray(translation(real[:3, :3] @ origin.right) @ basis)
    return None
