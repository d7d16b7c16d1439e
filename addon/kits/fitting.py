"""The ways round in which a piece fits a socket, and which way is straight on."""

from __future__ import annotations

import dataclasses
import functools
import math
from typing import NamedTuple

from ...core.math import transform
from ...core.math.transform import UP, Pose, Vec, dot, vec
from ...core.scenario.kinds import Kind
from ...core.scenario.mating import are_compatible
from ..reading.socket_pairs import SceneSocket, SocketPair
from ..scene.instances import ObjectInstance
from .level import Level

# What single precision may have added to a length (m) or an angle (degrees) that was typed.
_LENGTH_NOISE, _ANGLE_NOISE = 4e-6, 1e-4


class MatingChoice(NamedTuple):
    """A piece mated by one of its sockets, `entry`, at a turn in radians."""

    entry: int
    turn: float
    move: Pose
    mates: int


def seat(own: SceneSocket, target: SceneSocket, turn: float) -> Pose:
    """Returns the move that mates a socket to a target, at a turn in radians."""
    return SocketPair(own, target).mating.partner_pose(target.pose, turn) @ own.pose.inverse()


def moved(sockets: list[SceneSocket], move: Pose) -> list[SceneSocket]:
    """Returns a piece's sockets after a move, on a body of their own."""
    body = ObjectInstance(None, "", Kind.BODY, None)
    return [dataclasses.replace(each, body=body, pose=move @ each.pose) for each in sockets]


def way_at(
    level: Level, sockets: list[SceneSocket], entry: int, target: SceneSocket, turn: float
) -> MatingChoice:
    """Returns the way with that entry and turn."""
    move = seat(sockets[entry], target, turn)
    return MatingChoice(entry, turn, move, level.mates(moved(sockets, move)))


def ways(
    level: Level, sockets: list[SceneSocket], target: SceneSocket, frame: Pose
) -> list[MatingChoice]:
    """Returns a way for each of a piece's sockets that suits the target, the best first.

    The sockets are those of the piece at the origin, and `frame` is the pose of the target's piece.
    """

    def rank(way: MatingChoice) -> tuple[float, ...]:
        own, step = sockets[way.entry], frame.inverse() @ way.move
        ahead = max(straightness(own, other) for other in sockets)
        # A piece keeps its neighbour's heading if it can. But the ways of a corner or a T are in a
        # fixed order, so that one Next Socket always turns to one side.
        turned = 0 if _is_one_sided(sockets, own) else rotation(step)
        x, y, _ = own.pose.position
        return -way.mates, tilt(step), -(ahead > 0.99), turned, round(x, 4), round(y, 4)

    found = []
    for entry, own in enumerate(sockets):
        if own.suits(target):
            turns = SocketPair(own, target).mating.turns()
            tried = (way_at(level, sockets, entry, target, turn) for turn in turns)
            found.append(max(tried, key=lambda way: way.mates))
    return sorted(found, key=rank)


def _is_one_sided(sockets: list[SceneSocket], entry: SceneSocket) -> bool:
    """Returns whether a piece leads more to one side than the other, seen from its entry."""
    total = functools.reduce(transform.add, map(outward, sockets))
    return abs(transform.cross(outward(entry), total)[2]) > 0.01


def tilt(move: Pose) -> float:
    """Returns how far a move tips a piece over, from 0 to 2, rounded so that equals tie."""
    return round(1 - transform.rotate(move.rotation, UP)[2], 3)


def rotation(move: Pose) -> float:
    """Returns the angle that a move turns by, in radians, rounded so that equals tie."""
    return round(transform.length(transform.rotation_vector(move.rotation)), 3)


def outward(socket: SceneSocket) -> Vec:
    """Returns the direction in which a socket's partner lies. A female points into its piece."""
    forward = transform.rotate(socket.pose.rotation, UP)
    return transform.scaled(forward, -1 if socket.settings.polarity == "female" else 1)


def straightness(entry: SceneSocket, way_out: SceneSocket) -> float:
    """Returns 1 if two sockets of a piece are back to back, down to -1 if they face one way."""
    return round(-dot(outward(entry), outward(way_out)), 3)


def onward(sockets: list[SceneSocket], entry: SceneSocket) -> SceneSocket | None:
    """Returns the socket by which a run of one piece leaves it, or None if it can't go on."""

    def rank(socket: SceneSocket) -> tuple[float, ...]:
        distance = round(math.dist(socket.pose.position, entry.pose.position), 4)
        return (
            are_compatible(socket.settings, entry.settings),
            straightness(entry, socket),
            distance,
        )

    usable = (
        socket
        for socket in sockets
        if socket is not entry
        if any(are_compatible(socket.settings, other.settings) for other in sockets)
    )
    return max(usable, key=rank, default=None)


def tidied(pose: Pose) -> Pose:
    """Returns a pose with the whole millimetres and half degrees that it only misses by rounding.

    A right angle in single precision is out by 4e-8, which would bend a long run off its grid.
    """

    def tidy(value: float, step: float, noise: float) -> float:
        whole = round(value / step) * step
        return whole if abs(whole - value) <= noise else value

    degrees = vec(tidy(angle, 0.5, _ANGLE_NOISE) for angle in transform.to_euler(pose.rotation))
    position = vec(tidy(length, 0.001, _LENGTH_NOISE) for length in pose.position)
    return Pose(position, transform.from_euler(degrees))
