"""Pose filters. They work in the rider's frame, so that smoothing never lags behind the vehicle."""

from __future__ import annotations

import math
from collections.abc import Callable

from ..math import transform as tf
from ..math.transform import IDENTITY, Pose, Quat
from ..scenario.bodies import Place
from ..scenario.characters import CharacterSettings
from ..scenario.seats import PoseFilter, SeatSettings
from .blending import PoseSource
from .pose import NodeTarget, SkeletonPose
from .sitting import solve

# A pin that is missed by more than this (m) is reported.
PIN_TOLERANCE = 0.01


def limited(rotation: Quat, swing_limit: float, twist_limits: tuple[float, float]) -> Quat:
    """Splits a rotation into a lean of Z and a twist about it, and clamps each. Limits are in degrees."""
    lean = tf.swing(tf.UP, tf.rotate(rotation, tf.UP))
    twist = math.degrees(tf.rotation_vector(tf.multiply(tf.inverse(lean), rotation))[2])
    lean = tf.from_rotation_vector(tf.capped(tf.rotation_vector(lean), math.radians(swing_limit)))
    twist = min(max(twist, twist_limits[0]), twist_limits[1])
    return tf.multiply(lean, tf.about_z(math.radians(twist)))


def filtered(each: PoseFilter, pose: Pose, place: Pose, last: Pose, dt: float) -> Pose:
    """Returns a node's pose after one filter. `last` is what that filter gave `dt` seconds ago."""
    match each.type:
        case "pin":
            return place if each.use_rotation else Pose(place.position, pose.rotation)
        case "box":
            inside = zip(place.inverse().point(pose.position), each.size, strict=True)
            clamped = tf.vec(min(max(value, -size / 2), size / 2) for value, size in inside)
            return Pose(place.point(clamped), pose.rotation)
        case "rotation":
            turn = limited((place.inverse() @ pose).rotation, each.swing_limit, each.twist_limits)
            return Pose(pose.position, tf.multiply(place.rotation, turn))
        case "offset":
            rotation = tf.multiply(each.rotation, pose.rotation)
            return Pose(tf.add(pose.position, each.position), rotation)
        case "smooth":
            return last.blend(pose, 1 - math.exp(-dt / each.time)) if each.time else pose
    step = tf.capped(tf.sub(pose.position, last.position), each.max_speed * dt)
    return Pose(tf.add(last.position, step), pose.rotation)


class Sitting(PoseSource):
    """One rider's stay in one seat: the targets that its filters give, and the pose for them."""

    def __init__(
        self, character: CharacterSettings, seat: SeatSettings, scale: float, ease: float = 0.0
    ) -> None:
        self._plain = solve(character, seat, scale, {})
        super().__init__(self._plain.local(), ease)
        self.pose = self._plain
        self._character, self._seat, self._scale = character, seat, scale
        self._chains: dict[str, list[PoseFilter]] = {}
        for entry in seat.filters:
            if entry.filters and (entry.required or entry.node not in character.tracked):
                self._chains.setdefault(entry.node, []).extend(entry.filters)
        for chain in self._chains.values():
            chain.sort(key=lambda each: -each.priority)
        self._last: dict[tuple[str, int], Pose] = {}
        self.targets: dict[str, NodeTarget] = {}

    @property
    def has_filters(self) -> bool:
        """Whether any filter applies to this rider, so that `update` can change the pose."""
        return bool(self._chains)

    def update(self, time: float, dt: float, locate: Callable[[Place], Pose]) -> dict[str, float]:
        """Runs the filters, and returns how far (m) each missed pin is missed.

        `locate` gives a place in the rider's frame.
        """
        targets = {node: self._target(node, time, dt, locate) for node in self._chains}
        if targets == self.targets:
            return {}
        self.targets = targets
        self.pose = solve(self._character, self._seat, self._scale, targets)
        self.local = self.pose.local()
        gaps = {
            node: math.dist(self.pose.node(node).position, targets[node].position) * self._scale
            for node, chain in self._chains.items()
            if any(each.type == "pin" for each in chain)
        }
        return {node: gap for node, gap in gaps.items() if gap > PIN_TOLERANCE}

    def _target(
        self, node: str, time: float, dt: float, locate: Callable[[Place], Pose]
    ) -> NodeTarget:
        own = self._own_pose(node, time, self._plain)
        start = pose = Pose(tf.scaled(own.position, self._scale), own.rotation)
        turns = node in self._character.node_tracks
        for index, each in enumerate(self._chains[node]):
            place = locate(each.place) if each.place else IDENTITY
            last = self._last.get((node, index), start)
            pose = self._last[node, index] = filtered(each, pose, place, last, dt)
            turns |= each.type == "rotation" or each.use_rotation or each.rotation != tf.NO_ROTATION
        # Rounded, so that a pin that keeps its place on the rider is seen not to have changed.
        position = tf.vec(round(value / self._scale, 6) for value in pose.position)
        rotation = tf.quat(round(value, 6) for value in pose.rotation) if turns else None
        return NodeTarget(position, rotation)

    def _own_pose(self, node: str, time: float, otherwise: SkeletonPose) -> Pose:
        track = self._character.node_tracks.get(node)
        return track.pose_at(time, tf.NO_ROTATION) if track else otherwise.node(node)

    def node(self, name: str, time: float) -> Pose:
        """Returns a node as it is posed now, in the rider's frame and before its scale."""
        if name in self.targets:
            return self.pose.node(name)
        return self._own_pose(name, time, self.pose)
