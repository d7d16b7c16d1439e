"""Joining two models in one action: which of them moves, and where their joint goes."""

from __future__ import annotations

import numpy as np
from bpy.types import Context, Object
from mathutils import Matrix, Vector

from ...core.errors import RefusedError
from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.scenario.joints import CONNECTION_TYPE
from ...core.scenario.kinds import Kind
from ...core.scenario.presets import BUILT_IN
from ..blender.preview_parts import previews_muted
from ..properties.objects import body_of
from ..reading.socket_pairs import partners, sockets_of
from ..scene.control import is_car, is_dynamic
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot
from . import carriers, joining, placing, surfaces
from .aiming import DOORS, PlacementOptions
from .couplings import Coupling, hinge_rotation
from .outcome import Outcome
from .surfaces import SurfaceHit, item_of

_PRESETS = "DOOR_HINGE", "SELF_CLOSING_DOOR", "DRAWER", "LEVER", "TURNTABLE", "LIFT"
# What can be made, each with its help.
JOINTS = {**CONNECTION_TYPE.options, **{key.lower(): BUILT_IN[key].description for key in _PRESETS}}
_DRAWER_TRAVEL = 0.75  # Of its depth.
_NEAR = 0.02  # Metres.


class _Site:
    """Two models, measured from the origin of the one that moves and along its axes."""

    def __init__(
        self, snapshot: SceneSnapshot, mover: ObjectInstance, holder: ObjectInstance
    ) -> None:
        pose = snapshot.pose(mover, Kind.BODY)
        self.origin, self.axes = np.array(pose.position), arrays.to_matrix(np.array(pose.rotation))
        own = carriers.meshes_of(mover)
        self.own = self._box(carriers.corners_of(snapshot, own))
        others = [each for each in carriers.meshes_of(holder) if each not in own]
        place = np.array([snapshot.pose(holder, Kind.BODY).position])
        self.other = self._box(carriers.corners_of(snapshot, others) if others else place)
        self.vertical = int(np.abs(self.axes[2]).argmax())
        self.up = self.unit(self.vertical, self.axes[2, self.vertical])
        self.level = [axis for axis in range(3) if axis != self.vertical]

    def _box(self, corners: Array) -> carriers.Bounds:
        local = (corners - self.origin) @ self.axes
        return carriers.Bounds(local.min(0), local.max(0))

    @staticmethod
    def unit(axis: int, way: float = 1.0) -> Array:
        return np.asarray(np.eye(3)[axis] * (1 if way >= 0 else -1))

    @property
    def meeting(self) -> Array:
        """The middle of where the boxes overlap, or of the gap between them."""
        return np.asarray(
            (np.maximum(self.own.low, self.other.low) + np.minimum(self.own.high, self.other.high))
            / 2
        )

    def way_out(self) -> Array:
        """Returns the level direction in which the moving one is nearest to the outside of the other."""
        # Of two that are as near, the front comes first, since models face -Y.
        ways = [(axis, way) for axis in self.level[::-1] for way in (-1, 1)]
        beyond = {1: self.own.high - self.other.high, -1: self.other.low - self.own.low}
        return self.unit(*max(ways, key=lambda each: round(beyond[each[1]][each[0]] / 0.002)))

    def door_hinge(self) -> tuple[Array, Array]:
        """Returns the middle of the line that a door hangs by, and the way that it opens."""
        size, centre = self.own.size, self.own.centre
        through = int(size.argmin())
        across = max((axis for axis in self.level if axis != through), key=size.__getitem__)
        front = self.unit(through, np.round(centre - self.other.centre, 2)[through] or -1.0)
        # Artists put a door's origin at its hinge. Failing that, it hangs by the side with more frame.
        place, is_near = centre.copy(), (np.abs(centre) < size / 2 + size[across] / 10).all()
        if is_near and abs(centre[across]) > size[across] / 4:
            place[[across, through]] = 0.0
        else:
            side = np.round(self.other.centre - centre, 2)[across] or -1.0
            place += self.unit(across, side) * size / 2
        return place, front

    def frame(self, joint: str) -> tuple[Array, Array]:
        """Returns the place and the axis of any joint but a door's."""
        size, centre = self.own.size, self.own.centre
        if joint in ("slider", "drawer"):
            return centre, self.way_out()
        if joint in ("turntable", "lift"):
            return centre - self.up * size / 2, self.up
        if joint not in ("hinge", "lever"):
            return self.meeting, self.up
        longest, middle, thinnest = np.argsort(-size, kind="stable")
        is_at_pivot = np.abs(centre).max() > _NEAR and (np.abs(centre) <= size / 2 + _NEAR).all()
        pivot = np.zeros(3) if is_at_pivot else self.meeting
        if joint == "lever":
            return pivot, self.unit(min({*self.level} - {longest}, key=size.__getitem__))
        is_centred = not is_at_pivot or np.abs(centre[[longest, middle]]).max() < size[middle] / 10
        if is_centred and size[middle] > 0.95 * size[longest] > size[thinnest]:  # A wheel.
            return centre, self.up if thinnest == self.vertical else self.unit(thinnest)
        # A flap reaches out from its pivot one way, and turns about the other. A seesaw turns across.
        reach = (np.abs(centre - pivot) / size.clip(_NEAR)).round(1)
        either = (longest, middle) if reach[longest] else (middle, longest)
        axis = min(either, key=lambda axis: (reach[axis], axis != self.vertical))
        return pivot, self.up if axis == self.vertical else self.unit(axis)

    def world(self, local: Array, unit: float) -> Vector:
        return Vector(((self.origin + self.axes @ local) / unit).tolist())

    def direction(self, local: Array) -> Vector:
        return Vector((self.axes @ local).tolist())


def chosen_pair(context: Context) -> list[Object]:
    """Returns the selected models. A part or a point of a body stands for that body."""
    return list(dict.fromkeys(body_of(obj) or obj for obj in context.selected_objects))


def make_joint(context: Context, joint: str, at_cursor: bool, swap: bool) -> Outcome:
    """Joins the two selected models with a pair of sockets, and makes them bodies that can move so."""
    objects = chosen_pair(context)
    # A part of a body that is selected with that body is meant to come loose from it.
    objects = objects if len(objects) == 2 else list(context.selected_objects)
    for obj in objects:
        carriers.check_is_a_model(obj)
    try:
        with previews_muted():
            surfaces.refresh(context)
            return _join(context, objects, joint, at_cursor, swap)
    finally:
        surfaces.refresh(context)


def _join(
    context: Context, objects: list[Object], joint: str, at_cursor: bool, swap: bool
) -> Outcome:
    snapshot = SceneSnapshot(context.scene, context.view_layer)
    mover, holder = _mover_and_holder(
        snapshot, [item_of(snapshot, obj) for obj in objects], joint, swap
    )
    for own, other in partners(sockets_of(snapshot)).items():
        if (own.body, other.body) == (mover, holder):
            raise RefusedError(
                f'"{mover.name}" and "{holder.name}" are joined already, by "{own.item.name}"; change '
                "that socket's joint, or delete it and its mate"
            )
    preset, site = BUILT_IN.get(joint.upper()), _Site(snapshot, mover, holder)
    cursor = context.scene.cursor.location.copy() if at_cursor else None
    if preset in DOORS:
        edge, normal = site.door_hinge()
        hit = SurfaceHit(
            mover.obj, cursor or site.world(edge, snapshot.unit), site.direction(normal)
        )
        matrix = Matrix.Translation(hit.location) @ hinge_rotation(context, hit).to_4x4()
    else:
        place, axis = site.frame(joint)
        arm = site.up if not axis[site.vertical] else site.unit(site.level[-1])
        rotation = Matrix(
            [site.direction(each)[:] for each in (np.cross(arm, axis), arm, axis)]
        ).transposed()
        matrix = Matrix.Translation(cursor or site.world(place, snapshot.unit)) @ rotation.to_4x4()
    misplaced = tuple(
        child for child in mover.children if child is holder or child in holder.ancestors()
    )
    outcome = Outcome()
    bodies = joining.make_bodies(
        context, Coupling(mover, holder, misplaced), preset in DOORS, outcome
    )
    # A type of its own, or it would snap to its neighbour's.
    options = PlacementOptions(
        Kind.SOCKET,
        preset=preset,
        name=f"{mover.name} Joint",
        type=f"{mover.name} on {holder.name}",
    )
    outcome.points += placing.add_pair(context, *bodies, matrix, options)
    male = outcome.points[0].hitchpoint.socket
    if preset is None:
        male.connection_type, male.collision = joint.upper(), False
    if joint == "drawer":
        male.slider_limits = (
            0.0,
            round(_DRAWER_TRAVEL * float(np.abs(site.way_out()) @ site.own.size), 3),
        )
    return outcome


def _mover_and_holder(
    snapshot: SceneSnapshot, items: list[ObjectInstance], joint: str, swap: bool
) -> tuple[ObjectInstance, ObjectInstance]:
    """Returns the one that is to move first: the freer, or else the smaller. A turntable is the upper."""

    def readiness(item: ObjectInstance) -> tuple[bool, bool, bool, bool, float]:
        other = next(each for each in items if each is not item)
        theirs = carriers.meshes_of(other) if item in other.ancestors() else []
        meshes = [each for each in carriers.meshes_of(item) if each not in theirs]
        is_free = not (carriers.is_animated(item.obj) or is_car(item))
        fitness = 0.0
        if meshes:
            box = carriers.box_of(snapshot, meshes)
            fitness = box.low[2] if joint == "turntable" else -box.size.sum()
        is_undecided = item.kind == Kind.NONE or carriers.is_undecided(item.obj)
        return bool(meshes), is_free, is_dynamic(item), is_undecided, round(fitness, 4)

    holder, mover = sorted(items, key=readiness)[:: -1 if swap else 1]
    if not carriers.meshes_of(mover):
        raise RefusedError(f'"{mover.name}" has no mesh, so it can\'t move; select two models')
    if is_car(mover):
        raise RefusedError(
            f'"{mover.name}" is a car, which its train moves; join a part to it instead'
        )
    return mover, holder
