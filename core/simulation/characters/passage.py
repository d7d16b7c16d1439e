"""A rider on its way into a seat or out of it."""

from __future__ import annotations

from ...math import transform as tf
from ...math.transform import ZERO, Pose
from ...physics.rigid_body import RigidBody
from ...scenario.characters import CharacterSettings
from ...skeleton.blending import PoseSource
from ...skeleton.climbing import Climb
from ...skeleton.clip_climbing import ClipClimb
from ...skeleton.pose import LocalPose

_HAND_OVER = 0.2  # Seconds for its pose to take over from standing or sitting.


class Passage(PoseSource):
    """A `Climb` that is played on a body, which may move. Its standing end stays on the `ground`."""

    def __init__(
        self, climb: Climb, body: Pose, ground: RigidBody | None, start: float, duration: float
    ) -> None:
        """`duration` (s) is negative for the way out."""
        super().__init__({}, min(_HAND_OVER, abs(duration)))
        self.climb, self.start, self.duration = climb, start, duration
        self._to_body = body.inverse()
        feet = climb.standing.feet.position
        self._ground, self._planned = ground, self._to_body.point(feet)
        self._on_ground = ground.pose.inverse().point(feet) if ground else ZERO
        self._drift = ZERO
        self._poser: Climb | ClipClimb = climb

    def play(self, character: CharacterSettings) -> None:
        """Has the character's own clip move its limbs, if it has one for this way."""
        if clip := character.clips.get("enter" if self.duration > 0 else "leave"):
            self._poser = ClipClimb(character, clip, self.climb, self.duration > 0)

    def progress(self, time: float) -> float:
        """Returns how far in it is at a time, from 0 for standing to 1 for seated."""
        done = min((time - self.start) / abs(self.duration), 1.0)
        return done if self.duration > 0 else 1 - done

    def is_over(self, time: float) -> bool:
        """Returns whether it has got to its end."""
        return time >= self.start + abs(self.duration) - 1e-9

    def feet_at(self, time: float) -> Pose:
        """Returns the pose of the character's feet on the body."""
        progress = self.progress(time)
        position, rotation = self._to_body @ self.climb.stand_at(progress).feet
        return Pose(tf.add(position, self._drift, 1 - tf.smoothstep(progress)), rotation)

    def scale_at(self, time: float) -> float:
        """Returns the character's scale, which a seat may change."""
        return self.climb.stand_at(self.progress(time)).scale

    @property
    def ground(self) -> RigidBody | None:
        """What it stands on at that end, unless it is carried along with the body."""
        return self._ground if self._ground and self._ground.alive else None

    def update(self, time: float, body: Pose, seated: LocalPose) -> None:
        """Poses it for a tick, given where the body now is and how the seat would pose it."""
        if self.ground:
            feet = body.inverse().point(self.ground.pose.point(self._on_ground))
            self._drift = tf.sub(feet, self._planned)
        self.local = self._poser.pose_at(self.progress(time), seated)
