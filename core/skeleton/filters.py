"""Pose filters. They work in the rider's frame, so that smoothing never lags behind the vehicle."""

from __future__ import annotations

import math
from collections.abc import Callable

from ..math import transform as tf
from ..math.transform import IDENTITY, Pose, Quat
from ..scenario.bodies import Place
from ..scenario.characters import CharacterSettings
from ..scenario.seats import PoseFilter, SeatSettings
from .adapting import adapted
from .blending import PoseSource
from .hands import CLOSED, FINGERS, SIDES, take_hold
from .lap import ArmRest
from .legroom import is_lying
from .limbs import ARMS, Limb
from .pose import LocalPose, NodeTarget, SkeletonPose
from .sitting import solve
from .sway import Leaner, Leaning, is_visible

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
        seat = adapted(character, seat, scale)
        self._character, self._seat, self._scale = character, seat, scale
        self._chains: dict[str, list[PoseFilter]] = {}
        for entry in seat.filters:
            if entry.filters and (entry.required or entry.node not in character.tracked):
                self._chains.setdefault(entry.node, []).extend(entry.filters)
        for chain in self._chains.values():
            chain.sort(key=lambda each: -each.priority)
        self._pinned = [
            node for node, chain in self._chains.items() if any(e.type == "pin" for e in chain)
        ]
        self._last: dict[tuple[str, int], Pose] = {}
        self.targets: dict[str, NodeTarget] = {}
        self._plain = self._upright = self._solved(ArmRest(character, seat))
        self._lap = ArmRest(character, seat)  # Afresh, since filters may move the legs.
        self._upright_local = self._plain.local()
        super().__init__(self._upright_local, ease)
        self._pose: SkeletonPose | None = self._plain
        self._leans = 0j, 0j
        self._leaner: Leaner | None = None

    @property
    def local(self) -> LocalPose:
        """Its pose now, as a turn at each joint."""
        return self.leaning.local if self.leaning else self._local

    @local.setter
    def local(self, local: LocalPose) -> None:
        self._local, self.leaning = local, None

    @property
    def pose(self) -> SkeletonPose:
        """How the rider is posed now."""
        if self._pose is None:
            self._pose = SkeletonPose.from_local(self._character, self.local)
        return self._pose

    @property
    def has_filters(self) -> bool:
        """Whether any filter applies to this rider, so that `update` can change the pose."""
        return bool(self._chains)

    def is_steady(self, stays: Callable[[Place], bool]) -> bool:
        """Returns whether one `update` does for the whole ride, given which places stay with the rider."""
        return all(
            node not in self._character.node_tracks
            and each.type not in ("smooth", "speed")
            and (each.place is None or stays(each.place))
            for node, chain in self._chains.items()
            for each in chain
        )

    def update(self, time: float, dt: float, locate: Callable[[Place], Pose]) -> dict[str, float]:
        """Runs the filters, and returns how far (m) each missed pin is missed.

        `locate` gives a place in the rider's frame.
        """
        targets = {node: self._target(node, time, dt, locate) for node in self._chains}
        if targets == self.targets:
            return {}
        self.targets = targets
        self._pose = self._upright = pose = self._solved(self._lap)
        closed = {FINGERS[arm]: CLOSED for arm in self._gripping()}
        self.local = self._upright_local = pose.local() | closed
        self._leaner = None
        if any(self._leans):
            self._show_leans()
        gaps = {
            node: math.dist(pose.node(node).position, targets[node].position) * self._scale
            for node in self._pinned
        }
        return {node: gap for node, gap in gaps.items() if gap > PIN_TOLERANCE}

    def _solved(self, lap: ArmRest) -> SkeletonPose:
        """Returns the pose for the targets, with idle arms at rest and pinned hands turned to grip."""
        character, targets = self._character, self.targets
        pose = solve(character, self._seat, self._scale, targets)
        if "torso" in pose.segments or self._has_idle_trunk():
            for arm, side in SIDES.items():
                is_busy = any(node in targets or node in character.tracked for node in arm.nodes)
                if not is_busy and f"{side}_arm" not in character.posed and lap.is_needed(arm):
                    pose.segments.setdefault("torso", IDENTITY)
                    lap.rest(pose, arm)
        gripping = self._gripping()
        for arm in gripping:
            if targets[arm.nodes[2]].rotation is None:
                others = (targets[other.nodes[2]].position for other in gripping if other != arm)
                take_hold(pose, arm, next(others, None))
        pose.weights = dict.fromkeys(pose.segments, 1.0)
        return pose

    def _has_idle_trunk(self) -> bool:
        """Returns whether a trunk that the seat doesn't hold could be held, with no animation lost."""
        character = self._character
        return "trunk" not in character.posed and not {"hips", "chest"} & set(character.tracked)

    def _gripping(self) -> list[Limb]:
        held = (arm for arm in ARMS if arm.nodes[2] in self.targets)
        return [arm for arm in held if self._character.grip and arm.nodes[2] in self._pinned]

    def swaying_parts(self) -> list[str]:
        """Returns which of "trunk" and "head" are free to sway."""
        character, seat = self._character, self._seat
        lies = seat.position_node == "hips" and is_lying(seat)
        can_hold = "torso" in self._upright.segments or self._has_idle_trunk()
        if not character.sway or lies or not can_hold:
            return []
        taken = {*character.tracked, *self._chains}
        placed = {node for node in taken if node in self._pinned or self._is_boxed(node)}
        stiff = taken & {"chest"} or placed & {"head", "left_elbow", "right_elbow"}
        parts = [] if stiff or "hips" in character.tracked else ["trunk"]
        return parts if "head" in taken or "head" in character.posed else [*parts, "head"]

    def _is_boxed(self, node: str) -> bool:
        return any(each.type == "box" for each in self._chains.get(node, ()))

    def lean(self, leans: tuple[complex, complex]) -> None:
        """Leans the back and the neck, as `Springs` says."""
        if is_visible(self._leans, leans):
            self._leans = leans
            self._show_leans()

    def _show_leans(self) -> None:
        if self._leaner is None:
            held = [arm for arm in ARMS if arm.nodes[2] in self.targets]
            free = self.swaying_parts()
            self._leaner = Leaner(self._upright, self._upright_local, free, held, self._seat)
        self._show(Leaning(self._leaner, self._leans))

    def _show(self, leaning: Leaning) -> None:
        self.leaning, self._pose = leaning, None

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
