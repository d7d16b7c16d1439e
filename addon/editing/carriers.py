"""Which part of a model becomes the body that carries a new point, and how it moves."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from bpy.types import Context, Object

from ...core.errors import RefusedError
from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.scenario.kinds import ACTOR_KINDS, RAILWAY_KINDS, Kind
from ..blender.animation import moves_itself
from ..blender.objects import ancestors
from ..blender.preview_parts import preview_constraint
from ..properties.objects import body_of, kind_of
from ..scene.geometry import SURFACE_TYPES
from ..scene.instances import ObjectInstance, may_move
from ..scene.snapshot import SceneSnapshot
from . import authoring, flats
from .surfaces import is_solid, item_of

# A part brings along a model that is at most this long (m), and this many times its own length.
_PORTABLE, _MOST_TIMES = 2.0, 10.0
_TOUCHING = 0.02  # Metres.
_MOST_PARTS = 500


class Bounds(NamedTuple):
    """An axis-aligned box, in metres."""

    low: Array
    high: Array

    @property
    def size(self) -> Array:
        return np.asarray(self.high - self.low)

    @property
    def centre(self) -> Array:
        return np.asarray((self.low + self.high) / 2)

    def distance_to(self, point: Array) -> float:
        return float(np.linalg.norm(point - point.clip(self.low, self.high)))


def carrier_for(obj: Object) -> Object:
    """Returns an object's body, or else what should be made one: its nearest animated part, or itself."""
    lineage = obj, *ancestors(obj)
    body: Object | None = body_of(obj)
    if body:
        return body
    check_is_a_model(obj)
    plain = [each for each in lineage if kind_of(each) == Kind.NONE]
    return next((each for each in plain if is_animated(each)), obj)


def check_is_a_model(obj: Object) -> None:
    """Refuses a point, a grabber, and a character or a part of one."""
    for each in (obj, *ancestors(obj)):
        if kind_of(each) == Kind.BODY:
            break
        if kind_of(each) == Kind.CHARACTER:
            raise RefusedError(
                f'"{each.name}" is a character, which carries points only on its bones; click where '
                "a bone moves it, or select one in Pose Mode"
            )
    if kind_of(obj) not in (Kind.NONE, Kind.BODY):
        raise RefusedError(f'"{obj.name}" is a {kind_of(obj).noun}; pick the model instead')


def is_animated(obj: Object) -> bool:
    """Returns whether an object may move within its parent, apart from in a preview."""
    return moves_itself(obj, preview_constraint(obj))


def check_carriers(context: Context, carriers: list[Object]) -> None:
    """Refuses objects that can't be made bodies, or can't have points placed on them."""
    plain = [obj for obj in carriers if kind_of(obj) == Kind.NONE]
    authoring.check_editable(plain)
    for obj in carriers:
        authoring.check_scale(obj)
    instancers = [obj for obj in plain if obj.instance_collection]
    if not instancers:
        return
    for item in SceneSnapshot(context.scene, context.view_layer).of_kind(*ACTOR_KINDS):
        if item.outermost.obj in instancers:
            collection = item.outermost.obj.instance_collection
            raise RefusedError(
                f'"{item.outermost.name}" is an instance with a body of its own; place the point '
                f'in the collection "{collection.name}"'
            )


def meshes_of(item: ObjectInstance) -> list[ObjectInstance]:
    """Returns an object and its parts, of which only those that draw a surface."""
    parts = (item, *item.parts())
    return [part for part in parts if part.obj.type in SURFACE_TYPES and is_solid(part.obj)]


def corners_of(snapshot: SceneSnapshot, meshes: Iterable[ObjectInstance]) -> Array:
    """Returns the corners of each one's own box, in the world and in metres."""
    boxes = [arrays.transformed(snapshot.matrix(m), np.array(m.obj.bound_box)) for m in meshes]
    return np.asarray(np.concatenate(boxes) * snapshot.unit)


def box_of(snapshot: SceneSnapshot, meshes: Iterable[ObjectInstance]) -> Bounds:
    """Returns the box round one or more objects."""
    corners = corners_of(snapshot, meshes)
    return Bounds(corners.min(0), corners.max(0))


def are_touching(snapshot: SceneSnapshot, meshes: list[ObjectInstance]) -> bool:
    """Returns whether objects' boxes hang together, as the parts of one model do."""
    if len(meshes) > _MOST_PARTS:
        return False
    low, high = np.array([box_of(snapshot, [mesh]) for mesh in meshes]).swapaxes(0, 1)
    gaps = np.maximum(low[:, None] - high, low - high[:, None]).max(2)
    return not flats.groups(len(meshes), np.argwhere(gaps <= _TOUCHING)).any()


def portable_model(snapshot: SceneSnapshot, part: Object) -> Object:
    """Returns the model that is picked up by this part: a mug for its handle, but not its table."""
    item = item_of(snapshot, part)
    own = meshes_of(item)
    longest = min(_PORTABLE, _MOST_TIMES * box_of(snapshot, own).size.max())
    for above in item.ancestors():
        if not above.obj.is_editable or above.kind in RAILWAY_KINDS:
            break
        meshes = meshes_of(above)
        family = (above.obj, *above.obj.children_recursive)
        if any(kind_of(each) in ACTOR_KINDS or is_animated(each) for each in family):
            break
        if box_of(snapshot, meshes).size.max() > longest or not are_touching(snapshot, meshes):
            break
        if len(meshes) > len(own):
            item, own = above, meshes
    model: Object = item.obj
    return model


def is_undecided(obj: Object) -> bool:
    """Returns whether nothing that the artist did says how an object is to move."""
    if may_move(obj) or not obj.is_editable or kind_of(obj) not in (Kind.NONE, Kind.BODY):
        return False
    if kind_of(obj) == Kind.NONE:
        return True
    return authoring.MADE_AS_CARRIER in obj and obj.hitchpoint.body.motion == "STATIC"  # type: ignore[operator]


def make_dynamic(snapshot: SceneSnapshot, item: ObjectInstance) -> None:
    """Makes a model a dynamic body. One that is a body keeps its shape, if that suits."""
    obj = item.obj
    has_shape = kind_of(obj) == Kind.BODY and obj.hitchpoint.body.shape not in ("MESH", "NONE")
    shape = "COMPOUND" if len(meshes_of(item)) > 1 else "HULL"
    authoring.make_bodies(snapshot.scene, [obj], "DYNAMIC", "AUTO" if has_shape else shape)
