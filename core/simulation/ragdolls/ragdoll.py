"""A limp character: its limbs in the physics, and the pose that they give it."""

from __future__ import annotations

import itertools
from typing import NamedTuple

import numpy as np

from ...math import transform as tf
from ...math.transform import ZERO, Pose, Vec, add, cross, scaled, sub
from ...physics.joint import Joint
from ...physics.joints import total_mass
from ...physics.limbs import LimbJoint
from ...physics.rigid_body import RigidBody
from ...scenario.bodies import BodySettings
from ...scenario.characters import CharacterSettings
from ...scenario.shapes import Compound
from ...skeleton.blending import PoseSource
from ...skeleton.limbs import JOINED_AT
from ...skeleton.pose import LocalPose, SkeletonPose
from ..entities.context import SimulationContext
from . import anatomy

_FRICTION, _ANGULAR_DAMPING = 0.8, 2.0
# A joint holds still under this part of the torque that the weight of its limb can exert.
_JOINT_FRICTION = 0.12
_G = 9.81
_FASTEST_SPIN = 50.0  # rad/s. Anything more is a cut in an animation.


class Start(NamedTuple):
    """How a character is posed and moving as it goes limp."""

    feet: Pose
    velocity: Vec  # Of its feet, in m/s.
    spin: Vec  # In rad/s.
    scale: float
    local: LocalPose
    before: LocalPose  # Its pose a tick ago.


class Ragdoll(PoseSource):
    """A character's limbs, joined. Its root goes along with the pelvis."""

    def __init__(
        self, context: SimulationContext, character: CharacterSettings, start: Start
    ) -> None:
        local = {
            segment: move if segment == "torso" else Pose(ZERO, move.rotation)
            for segment, move in start.local.items()
        }
        super().__init__(local, ease=0.0)
        self._context, self._character, self.scale = context, character, start.scale
        self._leaders = anatomy.limb_leaders(character)
        pose = SkeletonPose.from_local(character, local)
        self._limbs = self._make_limbs(start, pose)
        self.bodies = list(self._limbs.values())
        # For each limb but the pelvis: the limb above, and the turn on that of the segment it hangs from.
        self._hung: dict[str, tuple[str, tf.Quat]] = {}
        self._joints = [self._join(segment, pose) for segment in self._limbs if segment != "torso"]
        self._joints += self._free_overlapping()
        for joint in self._joints:
            context.physics.joints.add(joint)
        context.physics.joints.settle()
        self._feet_on_pelvis = self.pelvis.pose.inverse() @ start.feet
        self.feet = start.feet
        self._rotations: dict[str, tf.Quat] = {}

    def _make_limbs(self, start: Start, pose: SkeletonPose) -> dict[str, RigidBody]:
        character, shapes, limbs = self._character, anatomy.shapes_of(self._character), {}
        now, before = (
            SkeletonPose.from_local(character, each) for each in (start.local, start.before)
        )
        for leader in dict.fromkeys(self._leaders.values()):
            joint = Pose(anatomy.joint_of(character, leader))
            frame = pose.move_of(leader) @ joint
            segments = [segment for segment, first in self._leaders.items() if first == leader]
            pieces = [
                piece
                for segment in segments
                if segment in shapes
                for piece in anatomy.placed(
                    shapes[segment], frame.inverse() @ pose.move_of(segment), start.scale
                )
            ]
            settings = BodySettings(
                name=character.name,
                shape=Compound(shapes=tuple(pieces)),
                mass=max(character.mass * sum(map(anatomy.share_of, segments)), 1e-6),
                friction=_FRICTION,
                angular_damping=_ANGULAR_DAMPING,
                layers=character.layers,
            )
            placed = start.feet @ frame.scaled(start.scale)
            limb = limbs[leader] = self._context.physics.add(
                settings, placed, ZERO, ZERO, is_limb=True
            )
            self._set_going(
                limb, start, before.move_of(leader) @ joint, now.move_of(leader) @ joint
            )
        return limbs

    def _set_going(self, limb: RigidBody, start: Start, before: Pose, now: Pose) -> None:
        """Gives a limb the whole body's velocities, and those of its own move in the last tick."""
        rate, centre = self._context.settings.rate, limb.inertia.centre
        first, last = (start.feet @ each.scaled(start.scale) for each in (before, now))
        spin = scaled(tf.rotation_between(first.rotation, last.rotation), rate)
        velocity = scaled(sub(last.point(centre), first.point(centre)), rate)
        if tf.length(spin) > _FASTEST_SPIN:
            spin = velocity = ZERO
        carried = add(start.velocity, cross(start.spin, sub(limb.centre, start.feet.position)))
        limb.set_velocity(add(carried, velocity), add(start.spin, spin))

    def _join(self, segment: str, pose: SkeletonPose) -> Joint:
        above = JOINED_AT[segment][0]
        leader = self._leaders[above]
        upper, lower = self._limbs[leader], self._limbs[segment]
        between = tf.multiply(
            tf.inverse(pose.move_of(leader).rotation), pose.move_of(above).rotation
        )
        self._hung[segment] = leader, between
        axes = anatomy.articulation(self._character, segment, self.local[segment].rotation)
        at = upper.pose.inverse().point(lower.pose.position)
        frames = Pose(at, tf.multiply(between, axes.above)), Pose(ZERO, axes.own)
        friction = _JOINT_FRICTION * lower.inertia.mass * _G * lower.reach
        kind = "hinge" if len(axes.limits) == 1 else "ball"
        return Joint(
            (upper, lower), frames, kind, collide=False, limb=LimbJoint(axes.limits, friction)
        )

    def _free_overlapping(self) -> list[Joint]:
        """Returns joints that let limbs which start in each other, as thick thighs do, stay so."""
        contacts, joined = self._context.physics.contacts, [{*each.bodies} for each in self._joints]
        return [
            Joint((a, b), (Pose(), Pose()), "free", collide=False, limb=LimbJoint())
            for a, b in itertools.combinations(self.bodies, 2)
            if {a, b} not in joined and contacts.overlap(a, a.pose, b) > 0
        ]

    @property
    def pelvis(self) -> RigidBody:
        """The limb that its root goes with."""
        return self._limbs["torso"]

    @property
    def centre(self) -> Vec:
        """Its centre of mass in the world, in m."""
        return self._mean([limb.centre for limb in self.bodies])

    @property
    def velocity(self) -> Vec:
        """The velocity of its centre of mass, in m/s."""
        return self._mean([limb.velocity_at(limb.centre) for limb in self.bodies])

    def _mean(self, values: list[Vec]) -> Vec:
        return tf.vec(np.average(values, 0, [limb.inertia.mass for limb in self.bodies]))

    def get_clear_of(self, vehicle: RigidBody, seconds: float) -> None:
        """Lets it through what it rode in: for some seconds, or if it is sunk deep in that's shape."""
        physics = self._context.physics
        if seconds or any(physics.contacts.is_deep_in(limb, vehicle) for limb in self.bodies[:2]):
            others = physics.joints.assembly(vehicle) or [vehicle]
            physics.passing.allow(self.bodies, others, seconds)

    def push(self, impulse: Vec) -> None:
        """Shares an impulse (N·s) out between its limbs, by their masses."""
        whole = total_mass(self.bodies)
        for limb in self.bodies:
            limb.apply_impulse(scaled(impulse, limb.inertia.mass / whole), limb.centre)

    def advance(self, dt: float) -> None:
        """Takes its pose from its limbs. Only their turns count, so that no bone can leave its parent."""
        if self.pelvis.engine_body.is_sleeping and self._rotations:
            return
        self.feet = self.pelvis.pose @ self._feet_on_pelvis
        self._rotations = rotations = {
            name: limb.pose.rotation for name, limb in self._limbs.items()
        }
        local = dict(self.local)
        for segment, (leader, between) in self._hung.items():
            above = tf.multiply(rotations[leader], between)
            local[segment] = Pose(ZERO, tf.multiply(tf.inverse(above), rotations[segment]))
        self.local = local

    def remove(self) -> None:
        """Takes its limbs out of the physics."""
        physics = self._context.physics
        for joint in self._joints:
            physics.joints.remove(joint)
        for limb in self.bodies:
            physics.remove(limb)
