"""Getting up from where one lies: on to all fours or to sitting, then to a crouch, and to standing."""

from __future__ import annotations

import math
from typing import NamedTuple

from ...math import transform as tf
from ...math.transform import FACING, UP, Pose, Vec, add, rotate
from ...scenario.characters import CharacterSettings
from ...skeleton.blending import PoseSource
from ...skeleton.clips import mixed
from ...skeleton.figure import Carriage, Figure, turned
from ...skeleton.limbs import LEGS, LIMBS
from ...skeleton.pose import LocalPose, SkeletonPose, about_node, pelvis_of

RISING_TIME = 2.0  # Seconds.
_STAGES = (0.0, 0.35, 0.68, 1.0)  # How much of that has gone at each pose.


class Lie(NamedTuple):
    """Where a ragdoll would stand up, but for the floor's height, and which way up it lies."""

    feet: Pose
    is_face_down: bool

    @classmethod
    def of(cls, character: CharacterSettings, pelvis: Pose, scale: float) -> Lie:
        """Returns that for a pelvis in the world."""
        front, head = rotate(pelvis.rotation, FACING), rotate(pelvis.rotation, UP)
        is_face_down = front[2] < 0 and head[2] < 0.6
        # It rises toward its head from its front, and toward its feet from its back.
        toward = tf.scaled(head, 1.0 if is_face_down else -1.0)
        way = tf.unit(tf.level(add(toward, front, 2 * max(head[2], 0.0) ** 2)))
        ahead = 0.0 if is_face_down else _feet_ahead(character) * pelvis_of(character)[2] * scale
        feet = Pose(add(pelvis.position, way, ahead), tf.about_z(tf.heading_along(way)))
        return cls(feet, is_face_down)


class Rising(PoseSource):
    """Poses a character from `lying`, which is seen from where it is to stand."""

    def __init__(
        self, character: CharacterSettings, lying: LocalPose, is_face_down: bool, start: float
    ) -> None:
        super().__init__(lying, ease=0.0, linger=0.3)
        self._character, self._start = character, start
        figure = Figure(character)
        self._poses = [lying, *_stages(character, figure, is_face_down), figure.standing()]
        self._sunk = self._depth(lying)

    def is_over(self, time: float) -> bool:
        """Returns whether it stands."""
        return time >= self._start + RISING_TIME - 1e-9

    def update(self, time: float, root: Pose) -> None:
        """Poses it for a time (s). Its `root` is still tilted, as seen from where it is to stand."""
        done = min((time - self._start) / RISING_TIME, 1.0)
        stage = max(index for index, at in enumerate(_STAGES[:-1]) if at <= done)
        begins, ends = _STAGES[stage : stage + 2]
        factor = tf.smoothstep((done - begins) / (ends - begins))
        local = mixed(self._poses[stage], self._poses[stage + 1], factor)
        # A blend of two poses that are on the floor may pass through it.
        lift = max(self._depth(local) - self._sunk * (1 - done), 0.0)
        torso = Pose(add(local["torso"].position, UP, lift), local["torso"].rotation)
        self.local = seen_from(self._character, local | {"torso": torso}, root)

    def _depth(self, local: LocalPose) -> float:
        pose, clearance = (
            SkeletonPose.from_local(self._character, local),
            self._character.node("left_foot")[2],
        )
        nodes = (node for limb in LIMBS for node in limb.nodes[1:])
        return max(0.7 * clearance - min(pose.node(node).position[2] for node in nodes), 0.0)


def seen_from(character: CharacterSettings, local: LocalPose, root: Pose) -> LocalPose:
    """Returns the same pose in the world, for a character whose root has been moved to `root`."""
    pelvis, torso = pelvis_of(character), local["torso"]
    move = root.inverse() @ about_node(add(pelvis, torso.position), torso.rotation, pelvis)
    return local | {"torso": Pose(tf.sub(move.point(pelvis), pelvis), move.rotation)}


def _feet_ahead(character: CharacterSettings) -> float:
    """Returns how far ahead, in legs' lengths, one who sits up plants its feet. A long shin needs room."""
    shin = math.dist(character.node("left_knee"), character.node("left_foot"))
    return max(1.15 * shin / max(pelvis_of(character)[2], 1e-6), 0.5)


def _stages(character: CharacterSettings, figure: Figure, is_face_down: bool) -> list[LocalPose]:
    legs = pelvis_of(character)[2]
    knee = character.node("left_knee")[2] / max(legs, 1e-6)

    def posed(pelvis: Vec, pitch: float, behind: float, carriage: Carriage) -> LocalPose:
        # Feet that are behind it are on their toes.
        tipped = turned(math.radians(110 * behind), 0.0, 0.0)
        shift = 0.0, behind * legs, 0.15 * behind * legs
        ankles = [Pose(add(character.node(leg.nodes[2]), shift), tipped) for leg in LEGS]
        hips = Pose(tf.scaled(pelvis, legs), turned(math.radians(pitch), 0.0, 0.0))
        return figure.pose(hips, ankles, carriage)

    crouch = posed(
        (0.0, 0.22, max(0.85 * knee, 0.45)),
        38,
        0.0,
        Carriage(0.35, nod=-0.5, arm_reach=1.2, elbow=0.4),
    )
    if is_face_down:
        arms = Carriage(0.15, nod=-0.5, arm_reach=1.6, arm_spread=0.1, elbow=0.15)
        return [posed((0.0, 0.05, 0.52), 75, 0.5, arms), crouch]
    arms = Carriage(0.45, nod=0.1, arm_reach=-0.35, arm_spread=0.3, elbow=0.3)
    return [posed((0.0, _feet_ahead(character), 0.14), -25, 0.0, arms), crouch]
