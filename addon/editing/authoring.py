"""Turning objects into bodies, characters and points."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import bpy
from bpy.types import Context, Object, Scene, ViewLayer
from mathutils import Matrix, Vector

from ...core.errors import InvalidValueError
from ...core.math.transform import Pose
from ...core.scenario.characters import AIM_AHEAD
from ...core.scenario.kinds import ACTOR_KINDS, Kind
from ...core.skeleton.limbs import ROLES
from ..blender.objects import ancestors, home_for
from ..blender.selection import select_only
from ..blender.units import metres_per_unit
from ..properties.objects import actor_of, kind_of
from ..properties.scene import adopt_scene
from ..properties.versions import check_version
from ..scene.character_metrics import CharacterMetrics, character_settings, measure
from ..scene.geometry import SURFACE_TYPES, Geometry
from ..scene.instances import ObjectInstance, may_move
from ..scene.matrices import are_sound, as_array, check_matrices, to_matrix
from ..scene.sampler import Sampler
from ..scene.snapshot import SceneSnapshot
from .ground import ground_among

POINT_SIZE = 0.25  # Metres.
# A custom property on a body that is static only because a point was placed on it.
MADE_AS_CARRIER = "_hitchpoint_carrier"


def check_editable(objects: Iterable[Object]) -> None:
    """Refuses objects that are linked from a library, or whose data is of a newer version."""
    for obj in objects:
        if not obj.is_editable:
            raise InvalidValueError(
                f'"{obj.name}" is linked from a library. Set it up in its own file, or use '
                "Object > Library Override > Make"
            )
        if obj.is_property_set("hitchpoint"):
            check_version(obj)


def check_scale(obj: Object) -> None:
    """Refuses an object that is scaled to zero, since nothing can be placed relative to it."""
    if obj.matrix_world.determinant() == 0 or not are_sound(as_array(obj.matrix_world)):
        raise InvalidValueError(f'"{obj.name}" is scaled to zero; give it a scale first')


def make_bodies(scene: Scene, objects: list[Object], motion: str, shape: str) -> list[Object]:
    """Makes objects bodies, and returns those that it took for ground and made static.

    "AUTO" picks a motion or shape to suit a new body, and keeps that of an existing one.
    """
    check_editable(objects)
    if (motion, shape) == ("DYNAMIC", "NONE"):
        raise InvalidValueError(
            f'"{objects[0].name}" can\'t be dynamic with no shape; pick a shape or another motion'
        )
    chosen = set(objects)
    solids = {obj for obj in objects if shape != "NONE" and _has_geometry_of_its_own(obj, chosen)}
    open_to_choice = solids if motion == "AUTO" else ()
    still = [obj for obj in open_to_choice if kind_of(obj) != Kind.BODY and not may_move(obj)]
    ground = ground_among(scene, still)
    adopt_scene(scene)
    for obj in objects:
        new = kind_of(obj) != Kind.BODY
        solid = obj in solids
        obj.hitchpoint.kind = Kind.BODY
        body = obj.hitchpoint.body
        obj.pop(MADE_AS_CARRIER, None)
        if motion != "AUTO":
            body.motion = motion
        elif obj in ground:
            body.motion = "STATIC"
        elif new or not solid:
            body.motion = "KINEMATIC" if may_move(obj) or not solid else "DYNAMIC"
        if shape != "AUTO":
            body.shape = shape
        elif new and body.motion != "DYNAMIC" and not solid:
            body.shape = "NONE"
        elif new:
            body.shape = "MESH" if body.motion == "STATIC" else "HULL"
    return [obj for obj in objects if obj in ground]


def _has_geometry_of_its_own(obj: Object, bodies: set[Object]) -> bool:
    """Returns whether it has geometry that none of the other bodies takes.

    The root of an imported model has none, if its meshes are made bodies along with it.
    """
    pending = [obj]
    for each in pending:
        if each.type in SURFACE_TYPES or each.instance_type == "COLLECTION":
            return True
        pending += [child for child in each.children if child not in bodies]
    return False


def make_still_bodies(scene: Scene, objects: list[Object]) -> None:
    """Makes bodies that don't fall, of objects that are only to carry points.

    The artist didn't choose their motion, so a grab point or a hinge may change it later.
    """
    for obj in objects:
        make_bodies(scene, [obj], "KINEMATIC" if may_move(obj) else "STATIC", "AUTO")
        if obj.hitchpoint.body.motion == "STATIC":
            obj[MADE_AS_CARRIER] = True


def topmost(objects: list[Object]) -> list[Object]:
    """Returns those with no ancestor among the others. A skinned mesh stands for the rig above it."""
    chosen = dict.fromkeys(
        obj.parent if obj.parent and obj.find_armature() == obj.parent else obj for obj in objects
    )
    return [obj for obj in chosen if not any(above in chosen for above in ancestors(obj))]


def make_characters(
    scene: Scene, view_layer: ViewLayer, objects: list[Object], afresh: bool = False
) -> list[str]:
    """Makes objects characters, and returns what is wrong with their rigs.

    Bones that were chosen before stay, unless `afresh`.
    """
    check_editable(objects)
    found = measured(scene, view_layer, objects, afresh)
    adopt_scene(scene)
    faults = []
    for obj, metrics in found.items():
        obj.hitchpoint.kind = Kind.CHARACTER
        stored = obj.hitchpoint.character
        if stored.measure and metrics.height:
            stored.height, stored.radius = metrics.height, metrics.radius
            stored.measure = True
        if rig := metrics.rig:
            for role in ROLES:
                setattr(stored.bones, role, rig.found.get(role, ""))
            if warning := rig.warning(obj.name):
                faults.append(warning)
    return faults


def measured(
    scene: Scene, view_layer: ViewLayer, objects: list[Object], afresh: bool = False
) -> dict[Object, CharacterMetrics]:
    """Returns the measurements that each object has, or would have, as a character."""
    items = SceneSnapshot(scene, view_layer).items
    chosen = [item for obj in objects if (item := items.find(obj))]
    parts = [part for item in chosen for part in (item, *item.parts())]
    with Sampler(scene, view_layer, parts, preview=True) as sampler:
        for item in chosen:
            check_matrices(item, sampler.matrix(item))
        geometry = Geometry(sampler)
        unit = metres_per_unit(scene)
        return {item.obj: measure(item, sampler, geometry, unit, afresh) for item in chosen}


def make_grabbers(context: Context, objects: list[Object]) -> None:
    """Makes objects grabbers.

    A body or a character stays what it is, and gets a new empty: a character's is at its eyes.
    """
    check_editable(obj for obj in objects if kind_of(obj) == Kind.NONE)
    people = [obj for obj in objects if kind_of(obj) == Kind.CHARACTER]
    found = measured(context.scene, context.view_layer, people)
    unit = metres_per_unit(context.scene)
    adopt_scene(context.scene)
    for obj in objects:
        if kind_of(obj) not in ACTOR_KINDS:
            obj.hitchpoint.kind = Kind.GRABBER
            continue
        empty = add_empty(context, obj, Kind.GRABBER, obj.matrix_world.translation)
        if metrics := found.get(obj):
            item = ObjectInstance(obj, obj.name, Kind.CHARACTER, None)
            eyes = metrics.feet @ Pose(character_settings(item, metrics).node("view"), AIM_AHEAD)
            empty.matrix_world = Matrix(to_matrix(eyes, unit).tolist())
    context.view_layer.update()


def new_empty(context: Context, name: str, parent: Object | None) -> Object:
    """Returns a new empty of a point's size, at its parent's origin and in its collection."""
    empty = bpy.data.objects.new(name, None)
    empty.parent = parent
    empty.empty_display_type = "ARROWS"
    empty.empty_display_size = POINT_SIZE / metres_per_unit(context.scene)
    home = home_for(context, parent) if parent else context.scene.collection
    home.objects.link(empty)
    return empty


def add_empty(
    context: Context, parent: Object, kind: Kind, where: Vector | Sequence[float], name: str = ""
) -> Object:
    """Returns a new, active empty of a kind, at a point in the world, aligned with its parent."""
    context.view_layer.update()
    matrix = parent.matrix_world
    if matrix.determinant() == 0:
        raise InvalidValueError(
            f'"{parent.name}" is scaled to zero, or destroyed in the preview, so nothing can be '
            "placed on it; give it a scale, or go to another frame"
        )
    adopt_scene(context.scene)
    empty = new_empty(context, name or kind.noun.title(), parent)
    empty.location = matrix.inverted() @ Vector(where[:])
    empty.scale = [1 / abs(factor) for factor in matrix.to_scale()[:]]
    empty.show_in_front = True
    if kind != Kind.NONE:
        empty.hitchpoint.kind = kind
    select_only(context, empty)
    return empty


def make_points(
    context: Context, empties: list[Object], kind: Kind, body: Object | None
) -> list[Object]:
    """Makes empties points where they stand, and parents those that have no body to `body`.

    Returns those that are still under no body.
    """
    check_editable(empties)
    context.view_layer.update()
    homeless = [empty for empty in empties if actor_of(empty.parent) is None]
    if body is not None and homeless:
        check_scale(body)
        for empty in set(homeless) & set(ancestors(body)):
            raise InvalidValueError(
                f'"{empty.name}" is a parent of "{body.name}", so it can\'t also be a point on '
                "it; deselect it"
            )
    adopt_scene(context.scene)
    for empty in empties:
        empty.hitchpoint.kind = kind
    if body is None:
        return homeless
    for empty in homeless:
        # The change goes in the parent inverse, so its own values and keys still mean the same.
        old = empty.matrix_world @ empty.matrix_basis.inverted_safe() if empty.parent else None
        empty.parent, empty.parent_type = body, "OBJECT"
        back = body.matrix_world.inverted()
        empty.matrix_parent_inverse = back if old is None else back @ old
    context.view_layer.update()
    return []
