"""A character's whole pose: its own animation, the source that holds it, and its arms over that."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from ..math.transform import Pose
from ..scenario.characters import CharacterSettings
from .arm_layer import ArmLayer
from .blending import Keys, PoseBlender, PoseSource, Root
from .own_pose import OwnPose
from .pose import LocalPose, SkeletonPose


@dataclass(eq=False)
class Posture:
    """The pose at one moment, in each form that is asked for."""

    character: CharacterSettings
    own: OwnPose
    time: float
    keys: Keys

    @cached_property
    def local(self) -> LocalPose:
        """Every segment's turn as it is drawn, with its own animation showing through."""
        return self.own.under(self.keys, self.time)

    @cached_property
    def drawn(self) -> SkeletonPose:
        """The same, as each segment's move from rest."""
        return SkeletonPose.from_local(self.character, self.local)

    def node(self, name: str, bone: str | None = None) -> Pose:
        """Returns a node as it is drawn, or that node as it goes with a bone that moves on it."""
        pose = self.drawn.node(name)
        return pose @ self.own.bone_move(bone, self.keys, self.time) if bone else pose

    def held(self) -> tuple[LocalPose, dict[str, float]]:
        """Returns the turn of each segment that is held, and its weight."""
        time, local, weights = self.time, {}, {}
        for segment, (move, fade, _) in self.keys.items():
            if fade.rising or time < fade.start + fade.duration:
                local[segment], weights[segment] = move, fade.at(time)
        return local, weights

    def held_pose(self) -> SkeletonPose:
        """Returns the segments that are held, with their weights."""
        local, weights = self.held()
        pose = SkeletonPose.from_local(self.character, local)
        pose.weights = {segment: weights[segment] for segment in pose.segments}
        return pose


class PoseLayers:
    """Follows one character from tick to tick. `keys` are those that the last tick ended with."""

    def __init__(self, character: CharacterSettings, rate: float) -> None:
        self._character, self._rate = character, rate
        self.blender, self.arms = PoseBlender(character, rate), ArmLayer(character)
        self._own = OwnPose(character)
        self.keys: Keys = {}
        self._under: tuple[object, LocalPose | None, Posture] | None = None
        self._whole: tuple[object, Posture] | None = None

    def under_arms(self, tick: int, root: Root, source: PoseSource | None) -> Posture:
        """Returns the pose without the arms' moves, if a tick were to end in this state."""
        stamp, held = (tick, self.blender.tick, root, source), source.local if source else None
        if not (self._under and self._under[0] == stamp and self._under[1] is held):
            self._under = stamp, held, self._posture(tick, self.blender.keys_at(tick, root, source))
        return self._under[2]

    def posture(self, tick: int, root: Root, source: PoseSource | None, on_feet: bool) -> Posture:
        """Returns the whole pose, if a tick were to end in this state."""
        under = self.under_arms(tick, root, source)
        if not self.arms.moves:
            return under
        stamp = under, on_feet, self.arms.state()
        if not (self._whole and self._whole[0] == stamp):
            keys = self.arms.over(under.keys, under.local, under.time, on_feet)
            self._whole = stamp, under if keys is under.keys else self._posture(tick, keys)
        return self._whole[1]

    def own_posture(self, tick: int) -> Posture:
        """Returns the pose that its own animation gives it, with nothing holding it."""
        return self._posture(tick, {})

    def last_posture(self) -> Posture:
        """Returns the pose that the last tick ended with."""
        return self._posture(self.blender.tick, self.keys)

    def end_tick(self, tick: int, root: Root, source: PoseSource | None, on_feet: bool) -> None:
        """Takes in the state that a tick ended with."""
        whole = self.posture(tick, root, source, on_feet).keys if self.arms.moves else None
        self.blender.end_tick(tick, root, source)
        self.keys = self.blender.keys if whole is None else whole

    def _posture(self, tick: int, keys: Keys) -> Posture:
        return Posture(self._character, self._own, tick / self._rate, keys)
