"""What a door hinge or a tow ball joins: the part that swings, and the part that holds it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from bpy.types import Context
from mathutils import Matrix, Vector

from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.scenario.kinds import ACTOR_KINDS, Kind
from ..blender.changes import Memo
from ..reading.socket_pairs import partners, sockets_of
from ..scene.control import is_simulated
from ..scene.geometry import SURFACE_TYPES
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot
from . import flats
from .bones import upright_on
from .carriers import are_touching, box_of, corners_of, is_animated, meshes_of
from .ground import ground_among
from .surfaces import Shell, SurfaceHit, is_solid, item_of, shell_of

# How far from the click, in metres, the frame or the towing vehicle may be.
REACH = 0.5
# A slab is at most this fraction as thick as it is wide.
_SLAB = 0.3
_MARGIN = 0.01  # Metres.


class Coupling(NamedTuple):
    """The model that is to swing, and the object that holds it, if there is one."""

    swinging: ObjectInstance
    holder: ObjectInstance | None
    # Children of the swinging model that belong with the holder.
    misplaced: tuple[ObjectInstance, ...] = ()


class _Leaf:
    """The least box round a door's points. Its axes are up, across and through."""

    def __init__(self, points: Array, up: Array) -> None:
        level = flats.rectangle_axes(points, up)
        self.axes = np.array([up, *level[np.argsort(-np.ptp(points @ level.T, axis=0))]])
        self.low, self.high = (points @ self.axes.T).min(0), (points @ self.axes.T).max(0)
        self.size = self.high - self.low
        self.centre = (self.low + self.high) / 2 @ self.axes

    @property
    def is_slab(self) -> bool:
        thickness, width, _ = sorted(self.size)
        return bool(thickness <= _SLAB * width)

    @property
    def lies_flat(self) -> bool:
        return self.is_slab and self.size.argmin() == 0

    def is_framed_by(self, points: Array) -> bool:
        """Returns whether something is of the door's own size, and sticks out past its edges."""
        face = np.argsort(self.size)[1:]
        local = points @ self.axes.T
        beyond = np.maximum(self.low - local.min(0), local.max(0) - self.high)[face].max()
        return bool(beyond > _MARGIN and np.ptp(local, axis=0).max() > 0.8 * self.size[face].min())


_leaves: Memo[_Leaf] = Memo()


def hinge_rotation(context: Context, hit: SurfaceHit) -> Matrix:
    """Returns a hinge's rotation. Z is vertical, and Y points along the shut door.

    Z is up or down, so that the door opens toward the face that was clicked. A hatch that lies flat
    turns about its nearest edge.
    """
    upright, shell = upright_on(hit.obj), shell_of(context, hit.obj)
    if shell.is_empty:
        return upright
    leaf = _leaves.get(None, shell, lambda: _Leaf(shell.vertices, np.array(upright.col[2], float)))
    axis, across, _ = leaf.axes
    inward = leaf.centre - hit.location[:]
    normal = np.array(hit.normal.normalized(), float)
    if leaf.lies_flat:
        gaps = leaf.size[1:] / 2 - np.abs(leaf.axes[1:] @ inward)
        across, axis = leaf.axes[1:] if gaps[0] < gaps[1] else leaf.axes[:0:-1]
        normal = leaf.axes[0]
    across = across if across @ inward >= 0 else -across
    if arrays.cross(axis, across) @ normal < -0.5:
        axis = -axis
    return Matrix(np.array([arrays.cross(across, axis), across, axis]).T.tolist())


def on_the_door(snapshot: SceneSnapshot, hit: SurfaceHit) -> SurfaceHit:
    """Returns a click as it is or, if it fell on a door's frame or post, as one on that door."""
    clicked = item_of(snapshot, hit.obj)
    shell, up = Shell(snapshot, clicked), np.array(upright_on(hit.obj).col[2], float)
    if shell.is_empty or is_simulated(clicked):
        return hit
    frame = _Leaf(shell.vertices, up)

    def is_door(item: ObjectInstance) -> bool:
        if item is clicked or item.instancer or (own := Shell(snapshot, item)).is_empty:
            return False
        leaf = _Leaf(own.vertices, up)
        height, width, thickness = leaf.size
        is_upright = thickness < width / 2 and width < 2 * height
        if not (is_upright and 0.4 * frame.size[0] < height <= frame.size[0] + shell.slack):
            return False
        if frame.size[1] < _SLAB * width:
            return True  # The click is on a post.
        middle, through = frame.axes @ leaf.centre, leaf.axes[2] * shell.size
        is_within = ((frame.low < middle) & (middle < frame.high))[:2].all()
        is_open = shell.ray(leaf.centre - through, leaf.axes[2], 2 * shell.size) is None
        # A pane fills a hole in its door, but doesn't reach down to the sill.
        return bool(is_within and is_open and leaf.low[0] - frame.low[0] < 0.08 * height)

    doors = _near(snapshot, np.array(hit.location, float) * snapshot.unit, is_door)
    return SurfaceHit(doors[0].obj, hit.location, hit.normal) if doors else hit


def door_and_frame(snapshot: SceneSnapshot, hit: SurfaceHit) -> Coupling:
    """Returns the door that was clicked, with its handles, and the frame beside the click."""
    door = item_of(snapshot, hit.obj)
    shell = Shell(snapshot, door)
    if shell.is_empty:
        return Coupling(door, None)
    up = np.array(upright_on(hit.obj).col[2], float)
    leaf = _Leaf(shell.vertices * snapshot.unit, up)

    def is_frame(item: ObjectInstance) -> bool:
        meshes = meshes_of(item)
        return bool(meshes) and leaf.is_framed_by(corners_of(snapshot, meshes))

    body = door.nearest(Kind.BODY) if door.kind == Kind.NONE else None
    whole = meshes_of(body) if body and is_simulated(body) else []
    misplaced: tuple[ObjectInstance, ...] = ()
    if body and whole and _Leaf(corners_of(snapshot, whole), up).is_slab:
        door = body
    else:
        children = (
            child for child in door.children if not (child.instancer or is_simulated(child))
        )
        misplaced = tuple(filter(is_frame, children)) if door.obj.type in SURFACE_TYPES else ()
        door = _with_fittings(snapshot, door, is_frame)
    for own, other in partners(sockets_of(snapshot)).items():
        if own.body is door and own.settings.connection_type == "hinge":
            return Coupling(door, other.body, misplaced)
    # Halfway up the door, the floor and the ceiling are further off than the frame.
    place = np.array(hit.location, float) * snapshot.unit
    place += up * ((leaf.centre - place) @ up)
    apart = {each for part in misplaced for each in _family(part)}
    own_parts = _family(door) - apart
    near = _near(snapshot, place, lambda item: item not in own_parts and is_frame(item))
    return Coupling(door, next(iter(near), None) or _model_above(door), misplaced)


def _with_fittings(
    snapshot: SceneSnapshot, door: ObjectInstance, is_frame: Callable[[ObjectInstance], bool]
) -> ObjectInstance:
    """Returns the empty that groups a door with its handles and nothing more, or else the door."""
    if door.kind == Kind.BODY:
        return door
    for above in list(door.ancestors()):
        if above.obj.type != "EMPTY" or is_animated(above.obj) or above.kind == Kind.CHARACTER:
            break
        others = [item for item in _family(above) - _family(door) if _draws(item)]
        if any(is_frame(item) or item.kind != Kind.NONE for item in others):
            break
        if not are_touching(snapshot, meshes_of(above)):
            break
        if others or above.kind == Kind.BODY:
            door = above
    return door


def trailer_and_vehicle(snapshot: SceneSnapshot, hit: SurfaceHit) -> Coupling:
    """Returns the trailer and what tows it. The click is on the trailer, unless that part drives."""
    part = item_of(snapshot, hit.obj)
    place = np.array(hit.location, float) * snapshot.unit
    body = part.owner(Kind.BODY)
    volume = box_of(snapshot, meshes).size.prod() if (meshes := meshes_of(part)) else 0.0
    below = _family(part)

    def could_tow(item: ObjectInstance) -> bool:
        box = box_of(snapshot, meshes_of(item))
        if item in below:
            is_large = box.size.prod() > volume / 3
            return item is not part and (is_large or item.kind == Kind.BODY or _drives(item))
        is_low = box.high[2] < place[2] and not _drives(item)
        return not (is_low and ground_among(snapshot.scene, [item.obj]))

    def is_same_model(item: ObjectInstance) -> bool:
        if body:
            return item.owner(Kind.BODY) is body
        return _root(item) is _root(part)

    other = min(_near(snapshot, place, could_tow), key=is_same_model, default=None)
    if other is None:
        return Coupling(_model_apart(snapshot, part, None), None)
    # A trailer that is parented to its car seems to drive too.
    if _drives(part) and (not _drives(other) or part in other.ancestors()):
        part, other = other, part
    trailer = _model_apart(snapshot, part, other)
    misplaced = tuple(child for child in trailer.children if other in _family(child))
    return Coupling(trailer, other, misplaced)


def _drives(item: ObjectInstance) -> bool:
    body = item.owner(Kind.BODY)
    return item.may_move() or (body is not None and body.settings.motion == "KINEMATIC")


def _model_apart(
    snapshot: SceneSnapshot, part: ObjectInstance, other: ObjectInstance | None
) -> ObjectInstance:
    """Returns the largest model that has this part, and not the other."""
    model = part
    for above in part.ancestors():
        if model.kind == Kind.BODY or is_animated(model.obj) or other in _family(above):
            break
        meshes = meshes_of(above)
        if above.kind == Kind.BODY or is_animated(above.obj):
            model = above
        elif len(meshes) > len(meshes_of(model)):
            if not are_touching(snapshot, meshes) or ground_among(snapshot.scene, [above.obj]):
                break
            model = above
    return model


def _model_above(item: ObjectInstance) -> ObjectInstance | None:
    """Returns its nearest ancestor that is a body or a mesh."""
    return next((up for up in item.ancestors() if up.kind == Kind.BODY or _draws(up)), None)


def _root(item: ObjectInstance) -> ObjectInstance:
    return [item, *item.ancestors()][-1]


def _family(item: ObjectInstance) -> set[ObjectInstance]:
    """Returns an object and all that is under it."""
    found = [item]
    for each in found:
        found += each.children
    return set(found)


def _draws(item: ObjectInstance) -> bool:
    return item.obj.type in SURFACE_TYPES and is_solid(item.obj)


def _near(
    snapshot: SceneSnapshot, place: Array, wanted: Callable[[ObjectInstance], bool]
) -> list[ObjectInstance]:
    """Returns the visible meshes within reach of a place in metres, the nearest first."""
    distances = {}
    for item in filter(_draws, snapshot.items.all):
        if not box_of(snapshot, [item]).distance_to(place) <= REACH:
            continue
        actor = item.owner(*ACTOR_KINDS)
        is_person = actor is not None and actor.kind == Kind.CHARACTER
        if is_person or not item.outermost.obj.visible_get() or not wanted(item):
            continue
        if not (shell := Shell(snapshot, item)).is_empty:
            nearest = shell.nearest(place / snapshot.unit)[0] * snapshot.unit
            distances[item] = Vector((nearest - place).tolist()).length
    return sorted(
        (item for item in distances if distances[item] <= REACH), key=distances.__getitem__
    )
