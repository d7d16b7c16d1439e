"""What a clip's feet do: when each is down, and how fast that would carry the body."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..math import arrays
from ..math import transform as tf
from ..math.arrays import Array
from ..math.transform import FACING, UP, Quat, Vec
from ..scenario.characters import CharacterSettings
from ..scenario.clips import Clip
from .clips import ClipPlayer, sampled
from .limbs import LEGS
from .pose import pelvis_of

# As factors of the height: how near the floor a foot is down, and the least speed (/s) of a walk.
_DOWN, _SLOWEST = 0.0165, 0.03


class FootState(NamedTuple):
    """One foot at one moment of a clip, in the character's frame and before its scale."""

    ankle: Vec
    rotation: Quat  # From rest.
    down: float  # How firmly it is on the ground, from 0 to 1.
    on_ball: float  # How much of that is on its ball, and not its heel.

    def blend(self, other: FootState, factor: float) -> FootState:
        """Returns the state between this one, at a `factor` of 0, and `other`, at 1."""
        return FootState(
            tf.lerp(self.ankle, other.ankle, factor),
            tf.slerp(self.rotation, other.rotation, factor),
            self.down + (other.down - self.down) * factor,
            self.on_ball + (other.on_ball - self.on_ball) * factor,
        )


class ClipStride(ClipPlayer):
    """A clip on its feet.

    `speed` (m/s, before scale) and `direction` are those at which its feet would stay put. It is 0
    for a clip that takes no steps. `cycles` is how many pairs of steps the clip has.
    """

    def __init__(self, character: CharacterSettings, clip: Clip, steps: bool = True) -> None:
        """Without `steps`, the clip is known to be no walk."""
        super().__init__(clip)
        height = character.height
        rest = np.array([character.node(leg.nodes[2]) for leg in LEGS])
        balls = np.array(clip.balls) if clip.balls else rest * (1, 1, 0) - (0, 0.07 * height, 0)
        self.to_balls = [tf.vec(each) for each in balls - rest]  # From each ankle, at rest.
        ankles, rotations = self._legs(character)
        if clip.ankles is not None:
            ankles = np.broadcast_to(clip.ankles.reshape(-1, 2, 3), ankles.shape)
        toes = ankles + arrays.rotate(rotations, balls - rest)
        heels = ankles + arrays.rotate(rotations, rest * (0, 0, -1))
        toe_lift, near = toes[..., 2] - balls[:, 2], _DOWN * height
        lift = np.minimum(toe_lift, heels[..., 2])
        sunk = np.maximum(
            -lift - 0.6 * near, 0
        )  # A foot that goes through the floor is kept on it.
        ankles, toe_lift, lift = ankles + sunk[..., None] * UP, toe_lift + sunk, lift + sunk
        floor = np.maximum(lift.min(0), 0)
        down = np.clip((1.6 * near - (lift - floor)) / (0.6 * near), 0, 1)
        on_ball = np.clip((1.6 * near - (toe_lift - floor)) / (0.6 * near), 0, 1)
        self.speed, self.direction, self.cycles, self._start = 0.0, FACING, 1, 0.0
        if self.duration and steps:
            velocities = self._velocities(toes)
            self._measure(velocities[toe_lift < toe_lift.min(0) + near], height)
        if self.speed:
            # A swinging foot may skim the floor, but it goes forward.
            back = -self._velocities(ankles) @ self.direction / self.speed
            back = np.maximum(back, -velocities @ self.direction / self.speed)
            down = down * np.clip((back + 0.6) / 0.4, 0, 1)
            # And it is lifted clear, so that it doesn't scuff.
            ankles = ankles + np.maximum((1 - down) * near - (lift - floor), 0)[..., None] * UP
            self._find_steps(down[:-1, 0], (ankles[:-1, 0] - ankles[:-1, 1]) @ self.direction)
        # How far ahead of the origin the feet are, on average, while they are down.
        self.middle = float(np.average(ankles @ self.direction, weights=down + 1e-9))
        self._feet = np.concatenate([ankles, rotations, down[..., None], on_ball[..., None]], -1)

    def _legs(self, character: CharacterSettings) -> tuple[Array, Array]:
        """Returns where the turns put each ankle at each sample, and each foot's rotation."""
        torso, pelvis = self.table[:, self.keys.index("torso")], np.array(pelvis_of(character))
        ankles, rotations = [], []
        for leg in LEGS:
            joint, point, rotation = pelvis, pelvis + torso[:, :3], torso[:, 3:]
            for node, segment in zip(leg.nodes, leg.segments, strict=True):
                point = point + arrays.rotate(rotation, character.node(node) - joint)
                rotation = arrays.multiply(rotation, self.table[:, self.keys.index(segment), 3:])
                joint = np.array(character.node(node))
            ankles.append(point)
            rotations.append(rotation)
        return np.stack(ankles, 1), np.stack(rotations, 1)

    def _velocities(self, points: Array) -> Array:
        """Returns the level velocity at each sample of a cycle."""
        around = np.concatenate([points[-2:-1], points, points[1:2]])
        step = self.duration / (len(points) - 1)
        return np.asarray((around[2:] - around[:-2]) / (2 * step) * (1, 1, 0))

    def _measure(self, planted: Array, height: float) -> None:
        """Finds the speed from the velocities of the toes while they are lowest."""
        # Feet that go each way for about as long, as stiff legs' do, are taken to walk forward.
        direction = tf.unit(tf.vec(-np.median(planted, axis=0)))
        if (planted @ direction < 0).mean() > 0.65:
            self.direction = direction
        back = -planted @ self.direction
        speed = float(np.median(back[back > 0])) if (back > 0).any() else 0.0
        self.speed = speed if speed > _SLOWEST * height else 0.0

    def _find_steps(self, left_down: Array, left_lead: Array) -> None:
        """Counts the cycles, and starts them where the planted left foot passes the right."""
        lead = left_lead - left_lead.mean()
        clear = np.flatnonzero(np.abs(lead) > 0.3 * np.abs(lead).max())
        ahead = lead[clear] > 0
        falls = clear[ahead & ~np.roll(ahead, -1)]
        if not len(falls):  # It hops.
            self._start = float(np.argmax(left_down)) / len(lead)
            return
        self.cycles = len(falls)
        passing = falls[0] + np.argmax(np.roll(lead, -falls[0]) <= 0)
        self._start = float(passing) / len(lead)

    def fraction_at(self, phase: float) -> float:
        """Returns how far through the clip a phase is. A phase counts cycles, alike for every clip."""
        return (self._start + phase / self.cycles) % 1.0

    def feet_through(self, fraction: float) -> list[FootState]:
        """Returns the left foot and the right, at a fraction of the way through."""
        return [
            FootState((x, y, z), tf.quat((i, j, k, w)), down, on_ball)
            for x, y, z, i, j, k, w, down, on_ball in sampled(self._feet, fraction).tolist()
        ]
