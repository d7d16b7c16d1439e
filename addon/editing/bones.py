"""Which bone a click on a rigged model means, and hanging points from bones."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import NamedTuple, cast

import bpy
import numpy as np
from bpy.types import Context, Object
from mathutils import Matrix, Vector, interpolate

from ...core.errors import RefusedError
from ...core.scenario.kinds import ACTOR_KINDS, Kind
from ..blender.animation import TRANSFORM_PATHS, all_curves
from ..blender.objects import ancestors, bone_mount
from ..blender.units import metres_per_unit
from ..properties.objects import kind_of
from ..scene.matrices import are_sound, as_array, point_pose, to_matrix
from . import authoring
from .surfaces import Shell, SurfaceHit, shell_of

_ALONG_BONE = {
    Kind.SOCKET: Matrix.Rotation(-math.pi / 2, 3, "X"),
    Kind.GRAB: Matrix.Rotation(math.pi / 2, 3, "Z"),
}


class Bone(NamedTuple):
    """A bone of a rig, by name."""

    rig: Object
    name: str

    @property
    def matrix(self) -> Matrix:
        """Its matrix in the world, as it is posed."""
        return self.rig.matrix_world @ cast(bpy.types.Pose, self.rig.pose).bones[self.name].matrix

    def check_scale(self) -> None:
        """Refuses a bone that is scaled to zero."""
        if not are_sound(as_array(self.matrix)):
            raise RefusedError(
                f'the bone "{self.name}" of "{self.rig.name}" is scaled to zero; give it a scale first'
            )


def find(owner: Object, name: str) -> Bone | None:
    """Returns the bone of that name, in a rig that is `owner` or is under it."""
    for rig in (owner, *owner.children_recursive):
        if isinstance(rig.data, bpy.types.Armature) and name in rig.data.bones:
            return Bone(rig, name)
    return None


def bone_under(context: Context, hit: SurfaceHit) -> Bone | None:
    """Returns the bone that moves the surface at a hit, by its skin's weights or as its parent."""
    obj = hit.obj
    if obj.type == "ARMATURE" or (obj.type == "EMPTY" and _has_a_rig(obj)) or _rigs_of(obj):
        shell = shell_of(context, obj)
        if shell.is_empty:
            return None
        triangle = shell.triangle_at(hit)
        item = shell.source_of(triangle)[0]
        if item.instancer:
            return None
        obj = item.obj
        if bone := _heaviest(shell, triangle, hit):
            # A skin that is simulated apart from its rig leaves its bones behind.
            above = {bone.rig, *ancestors(bone.rig)}
            apart = (each for each in (obj, *ancestors(obj)) if each not in above)
            return None if any(map(_is_dynamic, apart)) else bone
    return _parent_bone(obj)


def _has_a_rig(obj: Object) -> bool:
    return any(child.type == "ARMATURE" for child in obj.children_recursive)


def _rigs_of(skin: Object) -> list[Object]:
    """Returns the armatures that deform an object."""
    deformers = (each for each in skin.modifiers if isinstance(each, bpy.types.ArmatureModifier))
    rigs = [each.object for each in deformers if each.show_viewport]
    if skin.parent_type == "ARMATURE":
        rigs.append(skin.parent)
    return [rig for rig in rigs if rig and rig.pose]


def _heaviest(shell: Shell, triangle: int, hit: SurfaceHit) -> Bone | None:
    """Returns the deforming bone with the most weight at a hit, or None if none has any."""
    item, mesh, index = shell.source_of(triangle)
    if mesh is None:
        return None
    corners = shell.vertices[shell.triangles[triangle]]
    place = shell.nearest(np.array(hit.location))[0] - corners[0]
    factors = interpolate.poly_3d_calc((corners - corners[0]).tolist(), place.tolist())
    weights: defaultdict[int, float] = defaultdict(float)
    for vertex, factor in zip(mesh.loop_triangles[index].vertices, factors, strict=True):
        for entry in mesh.vertices[vertex].groups:
            weights[entry.group] += entry.weight * factor
    names = {group.index: group.name for group in item.obj.vertex_groups}
    for group in sorted(weights, key=weights.__getitem__, reverse=True):
        for rig in _rigs_of(item.obj):
            bone = rig.data.bones.get(names.get(group, ""))
            if bone and bone.use_deform and weights[group] > 0:
                return Bone(rig, bone.name)
    return None


def _parent_bone(obj: Object) -> Bone | None:
    """Returns the bone that an object hangs from, unless it is on a body or has keys of its own."""
    for each in (obj, *ancestors(obj)):
        is_keyed = any(curve.data_path.startswith(TRANSFORM_PATHS) for curve in all_curves(each))
        if kind_of(each) != Kind.NONE or (is_keyed and not is_on_a_character(each)):
            return None
        if each.parent and each.parent_type == "BONE" and bone_mount(each.parent, each.parent_bone):
            return Bone(each.parent, each.parent_bone)
    return None


def hung_from(obj: Object) -> Bone | None:
    """Returns the bone that an object or its parents hang from, below any body or character."""
    for each in (obj, *ancestors(obj)):
        if each != obj and kind_of(each) in ACTOR_KINDS:
            break
        if each.parent and each.parent_type == "BONE" and bone_mount(each.parent, each.parent_bone):
            return Bone(each.parent, each.parent_bone)
    return None


def _is_dynamic(obj: Object) -> bool:
    return kind_of(obj) == Kind.BODY and obj.hitchpoint.body.motion == "DYNAMIC"


def is_on_a_character(obj: Object) -> bool:
    """Returns whether an object is a character, or is under one."""
    return any(kind_of(each) == Kind.CHARACTER for each in (obj, *ancestors(obj)))


def head_matrix(bone: Bone, kind: Kind) -> Matrix:
    """Returns a new point's matrix at a bone's head: upright for a seat, and else along the bone."""
    if kind in _ALONG_BONE:
        rotation = bone.matrix.to_3x3().normalized() @ _ALONG_BONE[kind]
    else:
        rotation = upright_on(bone.rig)
    return Matrix.Translation(bone.matrix.translation) @ rotation.to_4x4()


def upright_on(obj: Object) -> Matrix:
    """Returns a rotation with Z along whichever of an object's axes is most upward, and Y behind.

    An imported model often stands along its Y, and then faces its Z.
    """
    axes = obj.matrix_world.to_3x3().normalized().transposed()
    index = max((2, 1, 0), key=lambda each: abs(axes[each].z))
    up = axes[index] * math.copysign(1, axes[index].z)
    back = axes[2] * -math.copysign(1, axes[1].z) if index == 1 else axes[1]
    back = (back - up * back.dot(up)).normalized()
    return Matrix((cast(Vector, back.cross(up)), back, up)).transposed()  # type: ignore[arg-type]


def add_point(context: Context, bone: Bone, name: str, matrix: Matrix, kind: Kind) -> Object:
    """Returns a new empty that follows a bone, at a matrix in the world, with a kind's axes.

    A bone that is to carry points in a bake gets a kinematic body to do it.
    """
    rig = bone.rig
    point = authoring.new_empty(context, name, rig)
    if is_on_a_character(rig) or any(map(_is_dynamic, (rig, *ancestors(rig)))):
        hang(point, bone)
        space = rig.matrix_world @ cast(Matrix, bone_mount(rig, bone.name))
    else:
        point.parent = _body_on(context, bone)
        space = point.parent.matrix_world
    unit = metres_per_unit(context.scene)
    head = to_matrix(point_pose(as_array(bone.matrix), Kind.SEAT, unit), unit)
    wanted = to_matrix(point_pose(as_array(matrix), kind, unit), unit)
    # The parent inverse cancels the rig's scale, which the empty's own values might not.
    point.matrix_parent_inverse = Matrix((np.linalg.inv(as_array(space)) @ head).tolist())
    point.matrix_basis = Matrix((np.linalg.inv(head) @ wanted).tolist())
    return point


def hang(empty: Object, bone: Bone) -> None:
    """Parents an empty to a bone, at that's head."""
    empty.parent, empty.parent_type, empty.parent_bone = bone.rig, "BONE", bone.name
    # Blender hangs children from a bone's tail.
    empty.location.y = -bone.rig.data.bones[bone.name].length


def _body_on(context: Context, bone: Bone) -> Object:
    """Returns the empty that is a bone's body, and makes it if there is none."""
    for child in bone.rig.children:
        hangs = (child.parent_type, child.parent_bone) == ("BONE", bone.name)
        is_still = child.type == "EMPTY" and kind_of(child) == Kind.BODY and not _is_dynamic(child)
        if hangs and is_still and are_sound(as_array(child.matrix_world)):
            return child
    body = authoring.new_empty(context, f"{bone.rig.name} {bone.name}", bone.rig)
    body.empty_display_type = "CUBE"
    body.empty_display_size /= 8 * bone.matrix.median_scale
    hang(body, bone)
    authoring.make_bodies(context.scene, [body], "KINEMATIC", "NONE")
    context.view_layer.update()
    return body
