"""Live joints, and the set that owns all those of a world."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass

from ...math.transform import ZERO, Pose, Vec
from ...physics.drives import Drive, SpringLaw
from ...physics.joint import WIDEST_RANGE, Joint
from ...physics.world import PhysicsWorld
from ...scenario.joints import ONE_AXIS_TYPES, JointSettings
from ..bodies.body import Body


@dataclass(eq=False)
class LiveJoint:
    """A joint between two bodies, made by `JointSet.add`. It goes when either body does."""

    owner: JointSet
    settings: JointSettings
    bodies: tuple[Body, Body]
    constraint: Joint  # What the physics holds.
    on_break: Callable[[LiveJoint], None]
    # What a recording calls the ends on its first body and on its second.
    names: tuple[str, str]
    break_order: int = 0  # Of joints that break in one tick, the lowest goes first.
    final_load: tuple[float, float] | None = None

    @property
    def is_valid(self) -> bool:
        """Whether it still holds."""
        return self.final_load is None

    @property
    def load(self) -> tuple[float, float]:
        """Its force (N) and torque (N·m). Once it is gone, the last that it carried."""
        return self.final_load or self.owner.physics.meter.load_of(self.constraint)

    def set_motor(self, motor: str, target: float) -> None:
        """Sets a hinge's or a slider's motor, with a target in degrees or metres."""
        joint, physics = self.constraint, self.owner.physics
        if joint.drive is None:
            joint.drive = _drive(physics, joint, self.settings)
            if joint.handle is not None:
                joint.drive.put_in()
                physics.joints.revision += 1
        joint.drive.set_motor(motor, target * _unit(joint))

    def axis_state(self) -> tuple[float, float] | None:
        """Returns where a hinge (°) or a slider (m) stands, and its speed. Any other has neither."""
        joint = self.constraint
        if joint.type not in ONE_AXIS_TYPES or not self.is_valid:
            return None
        # Looking must not change what the next tick counts its turns from.
        at, speed = dataclasses.replace(joint).follow(
            0.0 if joint.twist else 1 / self.owner.physics.rate
        )
        return at / _unit(joint), speed / _unit(joint)

    def remove(self) -> None:
        """Frees the two bodies, without calling `on_break`. Doing so again is harmless."""
        if self.is_valid:
            self.final_load = self.load
            del self.owner.live[self.constraint]
            self.owner.physics.joints.remove(self.constraint)
            for body in self.bodies:
                body.on_discard.remove(self.remove)


class JointSet:
    """Makes a world's joints, whoever asks for them, and breaks those that are overloaded."""

    def __init__(self, physics: PhysicsWorld) -> None:
        self.physics = physics
        self.live: dict[Joint, LiveJoint] = {}
        # The load on these in the coming tick is overlooked.
        self.soft_landings: list[LiveJoint] = []

    def add(
        self,
        settings: JointSettings,
        bodies: tuple[Body, Body],
        frames: tuple[Pose, Pose],
        on_break: Callable[[LiveJoint], None],
        load_centre: Vec = ZERO,
    ) -> LiveJoint:
        """Holds `frames[1]` on the second body to `frames[0]` on the first, from the next tick on.

        `on_break` is called once the joint has gone. Checkpoints pickle it, so it can't be a lambda.
        Torque is measured about `load_centre`, in the first frame.
        """
        first, second = bodies
        constraint = Joint((first.rigid_body, second.rigid_body), frames, settings.connection_type)
        constraint.load_centre = load_centre
        _configure(constraint, settings)
        if settings.connection_type in ONE_AXIS_TYPES and settings.is_driven:
            constraint.drive = _drive(self.physics, constraint, settings)
        self.physics.joints.add(constraint)
        joint = LiveJoint(self, settings, bodies, constraint, on_break, (first.name, second.name))
        self.live[constraint] = joint
        for body in bodies:
            body.on_discard.append(joint.remove)
        return joint

    def settle(self) -> None:
        """Puts the joints added so far into effect. Welding many in one go is much the faster."""
        self.physics.joints.settle()

    def break_overloaded(self) -> None:
        """Removes each joint whose load in the last tick was over its limit, and tells its client."""
        for joint in self.soft_landings:
            if joint.is_valid:
                self.physics.meter.forget(joint.constraint)
        self.soft_landings = []
        if not self.live:
            return
        overloaded = [self.live[each] for each in self.physics.meter.overloaded()]
        for joint in sorted(overloaded, key=lambda joint: joint.break_order):
            if joint.is_valid:  # A client may have removed it on hearing of another.
                joint.remove()
                joint.on_break(joint)


def _configure(joint: Joint, settings: JointSettings) -> None:
    """Gives a physics joint its limits, in radians, and its strength."""
    twist = settings.hinge_limits if joint.type == "hinge" else None
    if joint.type == "swing_twist":
        joint.swing = math.radians(settings.swing_limit)
        # A hinge stops at half a turn. A leaning joint's twist means little there, so that is left free.
        twist = None if settings.twist_limits == (-180, 180) else settings.twist_limits
    if twist:
        joint.twist = math.radians(twist[0]), math.radians(twist[1])
        if joint.twist[1] - joint.twist[0] <= WIDEST_RANGE:  # The engine counts from the middle.
            joint.angle = sum(joint.twist) / 2
    if joint.type == "slider":
        joint.travel = settings.slider_limits
    joint.collide = settings.collision
    joint.max_force = settings.max_force or math.inf
    joint.max_torque = settings.max_torque or math.inf


def _unit(joint: Joint) -> float:
    """Returns a degree in radians for a hinge, and a metre for a slider."""
    return math.radians(1) if joint.type == "hinge" else 1.0


def _drive(physics: PhysicsWorld, joint: Joint, settings: JointSettings) -> Drive:
    spring, unit = None, _unit(joint)
    if frequency := settings.spring_frequency:
        spring = SpringLaw(frequency, settings.spring_damping, settings.spring_rest * unit)
    drive = Drive(physics, joint, settings.motor_max or math.inf, spring, settings.joint_friction)
    drive.set_motor(settings.motor, settings.motor_target * unit)
    return drive
