"""Standing, walking and running with a character's own clips."""

from __future__ import annotations

import math

from ...math import transform as tf
from ...math.transform import UP, ZERO, Pose, Vec, add, dot, scaled
from ...physics.rigid_body import RigidBody
from ...scenario.characters import CharacterSettings
from ...skeleton.blending import PoseSource
from ...skeleton.clip_legs import ClipLegs
from ...skeleton.clips import mixed
from ...skeleton.limbs import LEGS
from ...skeleton.pose import LocalPose, SkeletonPose
from ...skeleton.strides import ClipStride, FootState
from .ground import Terrain
from .planted_feet import Frame, PlantedFoot, pose_of

# In seconds: from standing to moving, back again, and between a walk and a run.
_STARTING, _STOPPING, _CHANGING = 0.12, 0.2, 0.25
_SLOWING = 0.6  # How much of its stride it keeps while it comes to a stop.
_SETTLING = 0.08  # Seconds for the pelvis to follow the ground, or to rise again after a long step.
_LONGEST_STRIDE = 1.25  # As a factor of the clip's own.
_UNTIDY = 0.07  # A standing foot that is further than this from its place, in legs, steps to it.
_LOWER_BODY = frozenset(("torso", *LEGS[0].segments, *LEGS[1].segments))
_LEG_ROOTS = {leg.segments[0] for leg in LEGS}


def _toward(value: float, goal: float, step: float) -> float:
    return min(max(goal, value - step), value + step)


def _stretch(ratio: float) -> float:
    """Returns how much a stride grows at some ratio to its clip's speed. Its rate does the rest."""
    return max(math.sqrt(ratio), 0.2) if ratio < 1 else min(math.pow(ratio, 0.3), _LONGEST_STRIDE)


class ClipWalking(PoseSource):
    """One spell on the ground, with whichever of `idle`, `walk` and `run` are in `strides`."""

    def __init__(
        self,
        character: CharacterSettings,
        strides: dict[str, ClipStride],
        terrain: Terrain,
        ease: float,
    ) -> None:
        super().__init__({}, ease)
        self._strides, self._legs = strides, ClipLegs(character)
        to_balls = next(iter(strides.values())).to_balls
        self._feet = [PlantedFoot(terrain, each, self._legs.length) for each in to_balls]
        # The legs are solved anew, which their bones' own keys would undo.
        refined = (pair for each in strides.values() for pair in each.refines.items())
        self._unwanted = {key for key, segment in refined if segment in _LEG_ROOTS}
        self._phase = self._moving = self._running = self._drop = 0.0
        self._character = character
        self.is_stopping = False  # Whether it is moving only because it can't stop at once.
        # What it took over, how much of that is left, and the phase that goes on from it.
        self._taken: LocalPose = {}
        self._taking = self._first_phase = 0.0
        self._travel: Vec = ZERO  # Its velocity when it last moved.
        self._way = tf.FACING
        self._base: tuple[RigidBody | None, Vec] | None = None  # Under the pelvis, on the ground.

    def take_over(self, shown: LocalPose) -> None:
        """Starts from the pose of another source, so that feet which are down stay where they are."""
        if shown.keys() >= _LOWER_BODY:
            self.seamless = _LOWER_BODY
            self._taken = {segment: shown[segment] for segment in _LOWER_BODY}
            self._taking = 1.0
            feet = self._feet_of(shown)
            # It goes on with the foot that is lower, or else the one in front.
            left, right = (foot.ankle[2] + 0.1 * foot.ankle[1] for foot in feet)
            self._first_phase = 0.0 if left <= right else 0.5

    def _feet_of(self, local: LocalPose) -> list[FootState]:
        pose, feet = SkeletonPose.from_local(self._character, local), []
        for leg in LEGS:
            ankle, rotation = pose.node(leg.nodes[2])
            lift = (ankle[2] - self._character.node(leg.nodes[2])[2]) / self._legs.length
            feet.append(FootState(ankle, rotation, 1 - tf.smoothstep(lift / 0.04 - 1), 1.0))
        return feet

    def _taken_over(
        self, local: LocalPose, feet: list[FootState], dt: float
    ) -> tuple[LocalPose, list[FootState]]:
        """Returns the pose and the feet, with what is left of those that it took over."""
        factor = tf.smoothstep(self._taking)
        self._taking = max(self._taking - dt / self.ease, 0.0)
        own = {segment: local[segment] for segment in _LOWER_BODY}
        blended = []
        for foot, old in zip(feet, self._feet_of(self._taken), strict=True):
            # One that has to be lifted or put down is free on the way.
            lifted = min(4 * (1 - factor), 1.0)
            down = min(
                old.down + (foot.down - old.down) * lifted, 1 - (1 - old.down) * min(4 * factor, 1)
            )
            blended.append(foot.blend(old, factor)._replace(down=down))
        return local | mixed(own, self._taken, factor), blended

    def step(self, state: str, velocity: Vec, frame: Frame, time: float, dt: float) -> None:
        """Moves on by a tick, in one of its states and at a velocity (m/s) over the ground."""
        self._choose(state, dt)
        if state != "idle":
            own = tf.rotate(tf.inverse(frame.feet.rotation), velocity)
            self._travel = scaled(own, 1 / frame.scale)
        recovery = math.inf
        if self._moving:
            local, feet, period = self._stride(0.0 if state == "idle" else dt)
            recovery = 0.1 * period
        if self._moving < 1:
            idle = self._strides["idle"]
            fraction = time / idle.duration if idle.duration else 0.0
            fraction = fraction % 1.0 if idle.loops else fraction
            pose, standing = idle.pose_through(fraction), idle.feet_through(fraction)
            if self._moving:
                factor = tf.smoothstep(self._moving)
                pose = mixed(pose, local, factor)
                # A foot that is swinging stays free until it has come down.
                standing = [
                    still.blend(foot, factor)._replace(down=max(foot.down, 1 - 4 * factor))
                    for still, foot in zip(standing, feet, strict=True)
                ]
            local, feet = pose, standing
        if self._taking:
            local, feet = self._taken_over(local, feet, dt)
        else:
            self._tidy()
        self.local = self._planted(local, feet, frame, recovery, dt)

    def _choose(self, state: str, dt: float) -> None:
        moves, is_new = state != "idle", not self.local
        if moves and not self._moving:
            self._running = float(state == "run")
            # It starts on the foot that is in front, as that passes under it.
            left, right = (foot.offset[1] for foot in self._feet)
            self._phase = self._first_phase if is_new else 0.0 if left <= right else 0.5
        elif moves:
            self._running = _toward(self._running, float(state == "run"), dt / _CHANGING)
        goal = _SLOWING if moves and self.is_stopping and "idle" in self._strides else float(moves)
        step = dt / (_STARTING if goal > self._moving else _STOPPING)
        self._moving = goal if is_new else _toward(self._moving, goal, step)

    def _stride(self, dt: float) -> tuple[LocalPose, list[FootState], float]:
        """Moves the phase on by the distance covered. Returns the pose, its feet and a cycle's time."""
        factor, speed = tf.smoothstep(self._running), tf.length(self._travel)
        shares = {"walk": 1 - factor, "run": factor}
        used = [(self._strides[name], share) for name, share in shares.items() if share > 0]
        way = tf.unit(self._travel)
        along = dot(way, used[0][0].direction)
        sign = -1.0 if along < -0.3 else 1.0
        # Short steps to the side keep the legs from crossing.
        stretches = [_stretch(speed / each.speed) * (0.5 + 0.5 * along * along) for each, _ in used]
        length = sum(
            share * stretch * each.speed * each.duration / each.cycles
            for (each, share), stretch in zip(used, stretches, strict=True)
        )
        self._phase += sign * speed * dt / length
        # The line of its steps swings round, as from going backward to going sideways.
        follow = 1 - math.exp(-dt / _SETTLING) if self.local else 1.0
        self._way = tf.lerp(self._way, scaled(way, sign), follow)
        found = [
            self._stepping(each, scaled(self._way, stretch))
            for (each, _), stretch in zip(used, stretches, strict=True)
        ]
        local, feet = found[0]
        if len(found) > 1:
            local = mixed(local, found[1][0], factor)
            feet = [a.blend(b, factor) for a, b in zip(feet, found[1][1], strict=True)]
        return local, feet, min(length / max(speed, 1e-6), 2.0)

    def _stepping(self, stride: ClipStride, way: Vec) -> tuple[LocalPose, list[FootState]]:
        """Returns a clip at the phase, with its steps turned and stretched to go by `way`."""
        fraction, feet = stride.fraction_at(self._phase), []
        for foot in stride.feet_through(fraction):
            ahead = dot(foot.ankle, stride.direction) - stride.middle
            feet.append(foot._replace(ankle=add(foot.ankle, tf.sub(way, stride.direction), ahead)))
        return stride.pose_through(fraction), feet

    def _tidy(self) -> None:
        """Has a standing foot step to where the clip has it, after stopping or turning."""
        if not self._moving and not any(foot.is_shuffling for foot in self._feet):
            worst = max(self._feet, key=lambda foot: tf.length(foot.offset))
            if tf.length(worst.offset) > _UNTIDY * self._legs.length:
                worst.shuffle()

    def _planted(
        self, local: LocalPose, feet: list[FootState], frame: Frame, recovery: float, dt: float
    ) -> LocalPose:
        legs, torso = self._legs, local["torso"]
        goals = [
            foot.place(state, frame, recovery, dt)
            for foot, state in zip(self._feet, feet, strict=True)
        ]
        follow = 1 - math.exp(-dt / _SETTLING)
        base = sum(foot.floor for foot in self._feet) / len(self._feet)
        if self._base and (self._base[0] is None or self._base[0].alive):
            before = frame.from_world(pose_of(self._base[0]).point(self._base[1]))[2]
            base += min(max(before - base, -legs.length), legs.length) * (1 - follow)
        self._base = (
            frame.ground,
            pose_of(frame.ground).inverse().point(frame.to_world((0, 0, base))),
        )
        torso = Pose(add(torso.position, UP, base), torso.rotation)
        goals = [legs.rolled(torso, side, goal) for side, goal in enumerate(goals)]
        needed = max(legs.drop_for(torso, side, goal) for side, goal in enumerate(goals))
        self._drop = max(needed, self._drop * (1 - follow))
        local = {key: move for key, move in local.items() if key not in self._unwanted}
        local["torso"] = Pose(add(torso.position, UP, -self._drop), torso.rotation)
        for side, goal in enumerate(goals):
            local |= legs.bent(local, side, goal)
        return local
