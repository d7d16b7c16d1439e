"""Getting into a seat, or out of it, with a character's own clip."""

from __future__ import annotations

import math

from ..math import transform as tf
from ..math.transform import IDENTITY, Pose, add, scaled, sub
from ..scenario.characters import CharacterSettings
from ..scenario.clips import Clip
from .climbing import Climb
from .clip_legs import ClipLegs, FootGoal
from .limbs import LEGS
from .pose import LocalPose, SkeletonPose
from .strides import ClipStride

_SETTLING = 0.75  # The progress from which it goes over to the seat's pose.


class ClipClimb:
    """A clip that is played over a `Climb`, which still gives the pelvis its path and the ducking."""

    def __init__(
        self, character: CharacterSettings, clip: Clip, climb: Climb, is_inward: bool
    ) -> None:
        self._character, self._climb, self._is_inward = character, climb, is_inward
        self._player, self._legs = ClipStride(character, clip, steps=False), ClipLegs(character)
        self._standing, seated = (self._clip_at(end)["torso"] for end in (0.0, 1.0))
        # The climb turns the whole character, so any turn that the clip makes is taken out.
        self._heading = tf.heading(self._standing.rotation)
        self._turn = math.remainder(tf.heading(seated.rotation) - self._heading, math.tau)
        changed = {"torso", *(leg.segments[0] for leg in LEGS)}
        self._unwanted = {key for key, part in self._player.refines.items() if part in changed}

    def _fraction(self, progress: float) -> float:
        return progress if self._is_inward else 1 - progress

    def _clip_at(self, progress: float) -> LocalPose:
        return self._player.pose_through(self._fraction(progress))

    def pose_at(self, progress: float, seated: LocalPose) -> LocalPose:
        """Returns the pose at a progress from 0, standing, to 1, where it is `seated`."""
        local = {k: move for k, move in self._clip_at(progress).items() if k not in self._unwanted}
        unturned = tf.about_z(-self._heading - self._turn * tf.smoothstep(progress))
        rotation = tf.multiply(unturned, local["torso"].rotation)
        shift = self._climb.shift_at(progress)
        # The clip stands as low as it likes, and the path takes over as it gets going.
        shift = add(shift, tf.UP, self._standing.position[2] * (1 - tf.smoothstep(2 * progress)))
        ducking = tf.from_rotation_vector(self._climb.ducking_at(progress))
        local["torso"] = Pose(shift, tf.multiply(ducking, rotation))
        self._keep_feet_down(local, progress)
        settled = tf.smoothstep((progress - _SETTLING) / (1 - _SETTLING))
        seated = seated | {"torso": Pose(shift, seated.get("torso", IDENTITY).rotation)}
        blended = (key for key in local if key in seated)
        return local | {key: local[key].blend(seated[key], settled) for key in blended}

    def _keep_feet_down(self, local: LocalPose, progress: float) -> None:
        """Keeps feet that the clip has on the floor there, for as long as the legs reach."""
        stand, standing = self._climb.stand_at(progress), self._climb.standing
        back, unturned = stand.feet.inverse(), tf.about_z(-self._heading)
        turn = tf.multiply(back.rotation, tf.multiply(standing.feet.rotation, unturned))
        pose = SkeletonPose.from_local(self._character, local)
        for side, foot in enumerate(self._player.feet_through(self._fraction(progress))):
            hip, _, free = (pose.node(node) for node in LEGS[side].nodes)
            on_floor = tf.rotate(unturned, sub(foot.ankle, tf.level(self._standing.position)))
            ankle = scaled(back.point(standing.point(on_floor)), 1 / stand.scale)
            beyond = math.dist(ankle, hip.position) / self._legs.length - 1
            # One that the clip lifts goes over to the pelvis's path little by little.
            lift = (
                foot.ankle[2] - self._character.node(LEGS[side].nodes[2])[2]
            ) / self._legs.length
            hold = (1 - tf.smoothstep(beyond / 0.5)) * (1 - tf.smoothstep(lift / 0.6))
            goal = free.blend(Pose(ankle, tf.multiply(turn, foot.rotation)), hold)
            local |= self._legs.bent(local, side, FootGoal(*goal, goal.position, 1.0, 0.0))
