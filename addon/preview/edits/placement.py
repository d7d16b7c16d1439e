"""Where an object is put and where it is shown, at one moment."""

from __future__ import annotations

from dataclasses import dataclass

import bpy
from mathutils import Matrix

from .. import links
from . import geometry


@dataclass(slots=True)
class Placement:
    obj: bpy.types.Object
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
    posed: bool  # Whether the preview holds any of its bones.
    constrained: bool  # By the artist.
    animated: bool
    instanced: bpy.types.Collection | None
    shape: geometry.Shape

    @classmethod
    def of(cls, obj: bpy.types.Object) -> Placement:
        ours = [links.is_ours(each) for each in obj.constraints if not each.mute]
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
            bool(obj.pose)
            and any(o != obj and not each.mute for o, each in links.previewed([obj])),
            not all(ours),
            obj.animation_data is not None,
            obj.instance_collection if obj.instance_type == "COLLECTION" else None,
            geometry.Shape.of(obj, whole=is_hidden(shown)),
        )

    def follow_frame(self) -> None:
        """Takes in what a change of frame can alter. It is called for every frame that is played."""
        obj = self.obj
        self.shown = shown = obj.matrix_world.copy()
        if self.animated:
            self.basis, self.euler = obj.matrix_basis.copy(), obj.rotation_euler[:]
        if self.mount:
            self.mount = mount_of(obj)
        if self.parent and self.shape.vertices is None and is_hidden(shown):
            self.shape = geometry.Shape.of(obj, whole=True)


def foreseen(old: Placement, parent_was: Placement | None, parent: Placement | None) -> Placement:
    """An object's placement as it will be once Blender has evaluated what was just done to it."""
    obj, new = old.obj, Placement.of(old.obj)
    constraint = links.preview_constraint(obj)
    if new.previewed and constraint.type == "COPY_TRANSFORMS":
        new.shown = constraint.target.matrix_world.copy()
    elif new.previewed or (new.constrained and not old.previewed):
        if parent and parent_was and not new.previewed:
            new.shown = parent.shown @ parent_was.shown.inverted_safe() @ old.shown
    else:
        new.mount = old.mount if obj.parent_type != "BONE" else new.mount
        frame = parent.shown @ (new.mount or Matrix()) @ new.parent_inverse if parent else Matrix()
        new.shown = frame @ new.basis
    return new


def is_hidden(shown: Matrix) -> bool:
    """Whether it is scaled to nothing, as the preview shows what has been destroyed."""
    return shown.median_scale == 0


def mount_of(obj: bpy.types.Object) -> Matrix | None:
    """From its parent to the bone, vertex or place on a path that it hangs from; None if to the origin."""
    parent = obj.parent
    if parent is None:
        return None
    if obj.parent_type == "BONE":
        return bone_mount(parent, obj.parent_bone)
    on_a_path = isinstance(parent.data, bpy.types.Curve) and parent.data.use_path
    if not (on_a_path or obj.parent_type.startswith("VERTEX")):
        return None
    local = obj.matrix_parent_inverse @ obj.matrix_basis
    return parent.matrix_world.inverted_safe() @ obj.matrix_world @ local.inverted_safe()


def bone_mount(rig: bpy.types.Object, name: str, previewed: bool = True) -> Matrix | None:
    """What a child of a bone hangs from, in its armature's space. None if there is no such bone."""
    bone = rig.pose.bones.get(name) if rig.pose else None
    if bone is None:
        return None
    matrix = bone.matrix if previewed else _own_pose(bone)
    if bone.bone.use_relative_parent:
        return matrix @ bone.bone.matrix_local.inverted()
    return matrix @ Matrix.Translation((0, bone.bone.length, 0))


def _own_pose(bone: bpy.types.PoseBone) -> Matrix:
    """Its matrix without the preview. One that the artist has constrained is taken as it is shown."""
    if not all(each.mute or links.is_ours(each) for each in bone.constraints):
        return bone.matrix
    rest, parent = bone.bone, bone.parent
    if parent is None:
        return rest.convert_local_to_pose(bone.matrix_basis, rest.matrix_local)
    return rest.convert_local_to_pose(
        bone.matrix_basis,
        rest.matrix_local,
        parent_matrix=_own_pose(parent),
        parent_matrix_local=parent.bone.matrix_local,
    )
