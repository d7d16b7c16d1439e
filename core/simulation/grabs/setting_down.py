"""Where a hand sets an item down: on a surface within its reach, or in a socket."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...errors import RefusedError
from ...math import transform as tf
from ...math.transform import DOWN, FACING, UP, Pose, Quat, Vec, X, add, rotate, sub
from ...scenario.mating import Mating, are_compatible
from ..bodies.body import Body
from ..entities.context import SimulationContext
from ..sockets.socket import Socket
from .arm import ArmMount
from .grips import Grip

# The places that are tried, best first, as factors of the arm's length: ahead of the shoulder, and outward.
_TRIED = sorted(
    itertools.product((0.75, 0.55, 0.95, 1.15, 0.3), (0.0, 0.35, -0.35, 0.7)),
    key=lambda place: abs(place[0] - 0.7) + 1.2 * abs(place[1]),
)
_TOPPLES = 4.0  # What is so many times as tall as it is wide is laid on its side.
_CLEARANCE = 0.0005  # Metres.


class RestingPlace(NamedTuple):
    """Where a grip is to end up, on the body that takes the item."""

    body: Body
    local: Pose
    socket: Socket | None = None

    @property
    def transform(self) -> Pose:
        """Its pose in the world."""
        return self.body.transform @ self.local


def in_socket(grip: Grip, socket: Socket, sockets: list[Socket]) -> RestingPlace:
    """Returns the place that mates a held item to a socket."""
    item = grip.body
    if socket.is_connected or not socket.enabled:
        state = "taken" if socket.is_connected else "switched off"
        raise RefusedError(f'{socket.label} is {state}, so "{item.name}" can\'t go into it')
    places = []
    for own in sockets:
        is_free = own.body is item and own.enabled and not own.is_connected
        if is_free and socket.body is not item and are_compatible(own.settings, socket.settings):
            mated = Mating.between(socket.settings, own.settings).nearest_pose(
                socket.transform, own.rotation
            )
            places.append(mated @ own.settings.pose.inverse() @ grip.local)
    if not places:
        raise RefusedError(
            f'"{item.name}" has no free socket that fits {socket.label}; give it one of the type '
            f'"{socket.type}"'
        )
    now = grip.transform.rotation
    best = min(places, key=lambda place: tf.length(tf.rotation_between(now, place.rotation)))
    return RestingPlace(socket.body, socket.body.transform.inverse() @ best, socket)


class Surfaces:
    """Looks for where one held item could be set down at a time (s). It lay turned by `rested`, if known."""

    def __init__(
        self,
        context: SimulationContext,
        arm: ArmMount,
        grip: Grip,
        rested: Quat | None,
        time: float,
    ) -> None:
        self._context, self._arm, self._grip, self._time = context, arm, grip, time
        character = arm.character
        self._feet = character.forecast(time)
        self._shoulder = (self._feet @ character.transform.inverse()).point(arm.shoulder)
        self._lying = rested or _steadiest(grip.body)

    def at(self, position: Vec) -> RestingPlace:
        """Returns the place on the surface at a position, or under it."""
        top = add(position, UP, self._grip.body.rigid_body.reach + 0.05 * self._arm.height)
        if place := self._under(top, must_balance=False):
            return place
        raise RefusedError(
            f'there is nothing under that position to set "{self._grip.body.name}" on'
        )

    def within_reach(self, surface: Body | None) -> RestingPlace:
        """Returns the highest place in reach, on one body or on any; failing that, the nearest."""
        arm, tried = self._arm, list(self._tried(surface))
        found = (self._under(top, must_balance=True) for top in tried)
        places = [each for each in found if each and surface in (None, each.body)]
        if not places:
            where = f"on {surface.label} near" if surface else "in front of"
            raise RefusedError(
                f'there is no room for "{self._grip.body.name}" {where} {arm.character.label}; '
                "walk up to a surface, or give a position"
            )
        step = 0.05 * arm.height
        places.sort(key=lambda place: -round(self._then(place).position[2] / step))
        gaps = []
        for place in places:
            gaps.append(arm.shortfall(arm.touching(place.body, place.local), self._time))
            if gaps[-1] < 1e-3:
                return place
        return places[int(np.argmin(gaps))]

    def _then(self, place: RestingPlace) -> Pose:
        return place.body.forecast(self._time) @ place.local

    def _tried(self, surface: Body | None) -> Iterator[Vec]:
        arm, body = self._arm, self._grip.body
        # A large item is set down further off, clear of its toes.
        clear = max(body.rigid_body.thickness / 2 - 0.2 * arm.length, 0.0)
        for ahead, outward in _TRIED:
            offset = outward * arm.reacher.side * arm.length, -ahead * arm.length - clear, 0.0
            yield add(self._shoulder, rotate(self._feet.rotation, offset))
        if surface and surface.rigid_body.pieces:
            low, high = surface.settings.shape.bounds()
            own = np.array(surface.transform.inverse().point(self._shoulder))
            middle = (low + high) / 2
            for inward in (0.15, 0.4, 1.0):
                nearest = np.clip(own, low, high) * (1 - inward) + middle * inward
                x, y, _ = surface.transform.point(tf.vec(nearest))
                yield x, y, self._shoulder[2]

    def _under(self, top: Vec, must_balance: bool) -> RestingPlace | None:
        """Returns where the item would land, if its centre were lowered from a point."""
        item, physics = self._grip.body.rigid_body, self._context.physics
        rotation = self._facing(top)
        pose = Pose(sub(top, rotate(rotation, item.inertia.centre)), rotation)
        parts = physics.joints.assembly(item)
        loose = [each for each in physics.states.bodies if each.is_limb or each.is_steered]
        landing = physics.contacts.drop_onto(item, pose, 2 * self._arm.height, [*parts, *loose])
        if landing is None or landing[1] == 0:
            return None
        under, drop = landing
        pose = Pose(add(pose.position, DOWN, drop - _CLEARANCE), rotation)
        body = Body.find_in(self._context, under.name, "a surface")
        if must_balance and not self._balances(pose, top, body):
            return None
        return RestingPlace(body, body.transform.inverse() @ pose @ self._grip.local)

    def _balances(self, pose: Pose, top: Vec, surface: Body) -> bool:
        """Returns whether there is surface all round under its centre, level with its underside."""
        item, contacts = self._grip.body, self._context.physics.contacts
        low, high = item.settings.shape.bounds()
        corners = itertools.product(*zip(low, high, strict=True))
        bottom = min(pose.point(tf.vec(corner))[2] for corner in corners)
        margin, slack = (
            min(item.rigid_body.thickness / 2, 0.05 * self._arm.height),
            0.02 * self._arm.height,
        )
        starts = (add(top, way, sign * margin) for way in (X, tf.Y) for sign in (1, -1))
        depths = (contacts.ray_to(surface.rigid_body, start, DOWN) for start in starts)
        return all(depth is not None and top[2] - depth > bottom - slack for depth in depths)

    def _facing(self, place: Vec) -> Quat:
        """Returns how it lies, turned so that the hand comes to it straight from the shoulder."""
        grip = tf.multiply(self._lying, self._grip.local.rotation)
        fingers = rotate(grip, X)
        own = fingers if abs(fingers[2]) < 0.7 else tf.scaled(rotate(grip, UP), -fingers[2])
        way = add(
            tf.level(sub(place, self._shoulder)),
            rotate(self._feet.rotation, FACING),
            0.3 * self._arm.length,
        )
        return tf.multiply(tf.about_z(tf.heading_along(way) - tf.heading_along(own)), self._lying)


def _steadiest(body: Body) -> Quat:
    """Returns a rotation in which it stays put: upright, or on its side if it would topple."""
    low, high = body.settings.shape.bounds()
    x, y, z = high - low
    return tf.NO_ROTATION if z <= _TOPPLES * min(x, y) else tf.swing(X if x < y else tf.Y, UP)
