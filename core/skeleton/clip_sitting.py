"""Sitting with a character's own clip."""

from __future__ import annotations

import math
from collections.abc import Iterator

from ..math import transform as tf
from ..math.transform import IDENTITY, Pose, add, sub
from ..scenario.characters import CharacterSettings
from ..scenario.seats import SeatSettings
from .clips import ClipPlayer, mixed
from .filters import Sitting
from .hands import FINGERS
from .ik import pose_limb
from .limbs import LIMBS, TRUNK, Limb
from .pose import LocalPose, NodeTarget, SkeletonPose
from .sway import Leaning

_TRUNK_NODES = {"hips", "chest", "head"}
_HALVINGS = 6


def sitting_for(
    character: CharacterSettings, seat: SeatSettings, scale: float, ease: float
) -> Sitting:
    """Returns what poses a character in a seat: its `sit` clip, if it has one."""
    cls = ClipSitting if "sit" in character.clips else Sitting
    return cls(character, seat, scale, ease)


class ClipSitting(Sitting):
    """A stay in a seat, in which the clip poses all that no filter holds.

    The seat's own pose is still worked out. It gives the pelvis its place, the sway, and each node
    that has a filter.
    """

    def __init__(
        self, character: CharacterSettings, seat: SeatSettings, scale: float, ease: float = 0.0
    ) -> None:
        self._rider, self._player = character, ClipPlayer(character.clips["sit"])
        self._shown: LocalPose | None = None
        self._time = 0.0
        super().__init__(character, seat, scale, ease)
        self._shift = self._shift_onto(seat)

    def _shift_onto(self, seat: SeatSettings) -> tf.Vec:
        """Returns what brings the node that the seat places to where the seat's own pose has it."""
        player, node = self._player, seat.position_node
        if node == "hips":
            shifts = player.table[:, player.keys.index("torso"), :3]
            usual = shifts.mean(0) if player.loops else shifts[-1]
            return sub(self._own.get("torso", IDENTITY).position, tf.vec(usual))
        if node in ("head", "view"):
            posed = SkeletonPose.from_local(self._rider, player.pose_through(1.0))
            return sub(self._rider.node(node), posed.node(node).position)
        return tf.ZERO

    @property
    def local(self) -> LocalPose:
        """The clip's pose, fitted to the seat's own, which is what setting this gives."""
        if self._shown is None:
            self._shown = self._fitted()
        return self._shown

    @local.setter
    def local(self, own: LocalPose) -> None:
        self._own, self._shown = own, None

    def _show(self, leaning: Leaning) -> None:
        """Solves the lean at once, since the clip goes over it."""
        self.local = leaning.local

    @property
    def pose(self) -> SkeletonPose:
        """How the rider is posed now."""
        return SkeletonPose.from_local(self._rider, self.local)

    def advance(self, dt: float) -> None:
        """Plays the clip on by some seconds."""
        if self._player.duration:
            self._time, self._shown = self._time + dt, None

    def _fitted(self) -> LocalPose:
        own, targets, tracked = self._own, self.targets, self._rider.tracked
        local = self._player.looped(self._time)
        local["torso"] = Pose(add(local["torso"].position, self._shift), local["torso"].rotation)
        held = [limb for limb in LIMBS if any(node in targets for node in limb.nodes[1:])]
        spared = [limb for limb in LIMBS if any(node in tracked for node in limb.nodes[1:])]
        # A bone's own key would undo whatever is changed in its segment.
        changed = {limb.segments[0] for limb in held} | set(_parts(spared))
        changed |= {arm.segments[2] for arm, fingers in FINGERS.items() if fingers in own}
        if self._rider.sway or targets:
            changed |= {"torso", "head"}
        if "head" in tracked:
            changed.add("head")
            local.pop("head", None)
        for segment in ("spine", "chest", "head"):
            if segment in own and (segment in local or segment in targets):
                turn = tf.multiply(own[segment].rotation, local.get(segment, IDENTITY).rotation)
                local[segment] = own[segment] if segment in targets else Pose(tf.ZERO, turn)
        gone = {key for key, segment in self._player.refines.items() if segment in changed}
        gone.update(_parts(spared))
        local = own | {key: move for key, move in local.items() if key not in gone}
        if not _TRUNK_NODES.isdisjoint(targets):
            return local | {part: own[part] for part in (*TRUNK, *_parts(held))}
        return self._reaching(local, held) if held else local

    def _reaching(self, local: LocalPose, held: list[Limb]) -> LocalPose:
        """Returns a pose with these limbs' ends where the seat has them, leaning if it must."""
        own = SkeletonPose.from_local(self._rider, self._own)
        wanted = [(limb, [own.node(node) for node in limb.nodes]) for limb in held]
        trunks = [{part: each[part] for part in TRUNK} for each in (local, self._own)]

        def reaches(factor: float) -> bool:
            pose = SkeletonPose.from_local(self._rider, mixed(trunks[0], trunks[1], factor))
            return all(self._can_reach(pose, limb, nodes) for limb, nodes in wanted)

        low, high = 0.0, 0.0 if reaches(0.0) else 1.0
        for _ in range(_HALVINGS if high else 0):
            middle = (low + high) / 2
            low, high = (low, middle) if reaches(middle) else (middle, high)
        pose = SkeletonPose.from_local(self._rider, mixed(trunks[0], trunks[1], high))
        for limb, (root, bend, end) in wanted:
            rest = [self._rider.node(node) for node in limb.nodes]
            joints = [pose.node(node).position for node in limb.nodes]
            pole = sub(bend.position, tf.lerp(root.position, end.position, 0.5))
            pole = add(pole, tf.rotate(root.rotation, limb.bend), 0.01 * self._rider.height)
            targets = {limb.nodes[2]: NodeTarget(*end)}
            pose.segments.update(pose_limb(limb, rest, joints, pole, targets))
        return local | pose.local()

    def _can_reach(self, pose: SkeletonPose, limb: Limb, nodes: list[Pose]) -> bool:
        root, bend, end = (node.position for node in nodes)
        length = math.dist(root, bend) + math.dist(bend, end)
        return math.dist(pose.node(limb.nodes[0]).position, end) <= length + 1e-3


def _parts(limbs: list[Limb]) -> Iterator[str]:
    return (part for limb in limbs for part in limb.segments)
