"""Where an object is put and where it is shown, at one moment."""

from __future__ import annotations

from dataclasses import dataclass

from bpy.types import Collection, Object
from mathutils import Matrix

from ..blender.objects import mount_of
from ..blender.preview_parts import in_force, is_ours, preview_constraint, previewed
from . import geometry


@dataclass(slots=True)
class Placement:
    """An object's transforms and parenting, as the guard keeps them between updates."""

    obj: Object
    # Session_uids, which stay good after a deletion.
    uid: int
    parent: int | None
    parenting: tuple[str, str]  # Its type, and the bone.
    parent_inverse: Matrix
    basis: Matrix
    euler: tuple[float, ...]
    shown: Matrix
    mount: Matrix | None  # See `mount_of`.
    previewed: bool
    posed: bool  # Whether the preview poses any of its bones.
    constrained: bool  # By the artist.
    animated: bool
    instanced: Collection | None
    shape: geometry.DataExtent

    @classmethod
    def of(cls, obj: Object) -> Placement:
        """Returns an object's placement as it is now."""
        ours = [is_ours(each) for each in in_force(obj)]
        shown = obj.matrix_world.copy()
        return cls(
            obj,
            obj.session_uid,
            obj.parent.session_uid if obj.parent else None,
            (obj.parent_type, obj.parent_bone),
            obj.matrix_parent_inverse.copy(),
            obj.matrix_basis.copy(),
            obj.rotation_euler[:],
            shown,
            mount_of(obj),
            any(ours),
            bool(obj.pose) and any(o != obj and not each.mute for o, each in previewed([obj])),
            not all(ours),
            obj.animation_data is not None,
            obj.instance_collection if obj.instance_type == "COLLECTION" else None,
            geometry.DataExtent.of(obj, whole=is_hidden(shown)),
        )

    def follow_frame(self) -> None:
        """Takes in what a change of frame can alter. It is called for every frame that is played."""
        obj = self.obj
        self.shown = shown = obj.matrix_world.copy()
        if self.animated:
            self.basis, self.euler = obj.matrix_basis.copy(), obj.rotation_euler[:]
            self.previewed = any(map(is_ours, in_force(obj)))
        if self.mount:
            self.mount = mount_of(obj)
        if self.parent and self.shape.vertices is None and is_hidden(shown):
            self.shape = geometry.DataExtent.of(obj, whole=True)


def foreseen(old: Placement, parent_was: Placement | None, parent: Placement | None) -> Placement:
    """Returns an object's placement as it will be once Blender has evaluated the last edit."""
    obj, new = old.obj, Placement.of(old.obj)
    constraint = preview_constraint(obj)
    if new.previewed and constraint.type == "COPY_TRANSFORMS":
        new.shown = constraint.target.matrix_world.copy()
    elif new.previewed or (new.constrained and not old.previewed):
        if parent and parent_was and not new.previewed:
            new.shown = parent.shown @ parent_was.shown.inverted_safe() @ old.shown
    else:
        new.mount = old.mount if obj.parent_type != "BONE" else new.mount
        space = parent.shown @ (new.mount or Matrix()) @ new.parent_inverse if parent else Matrix()
        new.shown = space @ new.basis
    return new


def is_hidden(shown: Matrix) -> bool:
    """Returns whether a matrix is scaled to nothing, as the preview shows what is destroyed."""
    return shown.median_scale == 0
