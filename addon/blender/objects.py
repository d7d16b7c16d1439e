"""Where an object is among its parents and collections."""

from __future__ import annotations

from collections.abc import Iterator

from bpy.types import Collection, Context, Curve, LayerCollection, Object, PoseBone
from mathutils import Matrix

from .preview_parts import is_ours


def home_for(context: Context, parent: Object) -> Collection:
    """Returns the collection for a new child: its parent's, if that can be edited, or else the
    scene's.

    The two are then instanced and exported together.
    """
    pending = [context.view_layer.layer_collection]
    while pending:
        layer = pending.pop()
        collection = layer.collection
        usable = collection.is_editable and not collection.override_library and not layer.exclude
        if usable and collection in parent.users_collection:
            return collection
        pending += layer.children
    return context.scene.collection


def ancestors(obj: Object) -> list[Object]:
    """Returns an object's parent, then that one's, and so on."""
    chain, parent = [], obj.parent
    while parent:
        chain.append(parent)
        parent = parent.parent
    return chain


def mount_of(obj: Object) -> Matrix | None:
    """Returns the matrix of the bone, vertex or place on a path that an object hangs from.

    It is in the parent's space, and None if the object hangs from the parent's origin.
    """
    parent = obj.parent
    if parent is None:
        return None
    if obj.parent_type == "BONE":
        return bone_mount(parent, obj.parent_bone)
    on_a_path = isinstance(parent.data, Curve) and parent.data.use_path
    if not (on_a_path or obj.parent_type.startswith("VERTEX")):
        return None
    local = obj.matrix_parent_inverse @ obj.matrix_basis
    return parent.matrix_world.inverted_safe() @ obj.matrix_world @ local.inverted_safe()


def bone_mount(rig: Object, name: str, previewed: bool = True) -> Matrix | None:
    """Returns the matrix that a bone's child hangs from, in armature space; None for no such bone."""
    bone = rig.pose.bones.get(name) if rig.pose else None
    if bone is None:
        return None
    matrix = bone.matrix if previewed else _own_pose(bone)
    if bone.bone.use_relative_parent:
        return matrix @ bone.bone.matrix_local.inverted()
    return matrix @ Matrix.Translation((0, bone.bone.length, 0))


def _own_pose(bone: PoseBone) -> Matrix:
    """Returns a bone's matrix without the preview, or as shown if the artist has constrained it."""
    if not all(each.mute or is_ours(each) for each in bone.constraints):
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


def rendered_objects(layer: LayerCollection) -> Iterator[Object]:
    """Yields the objects in a layer's collection and those under it, unless that is disabled in renders."""
    if not layer.collection.hide_render:
        yield from layer.collection.objects
        for child in layer.children:
            yield from rendered_objects(child)
