"""The motor, spring and friction of a hinge or a slider. Amounts are in radians and N·m, or m and N.

Each is a joint of its own in the engine, which has one motor for an axis. Its position motor wraps at
half a turn and overshoots, so ours asks for a speed instead.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

import rapier3d as rp

from ..math.transform import UP, Pose, about_z, rotate, scaled
from . import axis_inertia
from .engine import SCALE, isometry
from .joint import X_TO_Z, Joint

if TYPE_CHECKING:
    from .world import PhysicsWorld

_UNLIMITED = 1e20
# How fast (1/s) a position motor closes the last of its gap, and a servo makes up what it has lost.
_APPROACH, _CATCHING_UP = 10.0, 20.0
_MOST_LAG = 0.05
# A position motor plans to brake with this much of its strength, and counts on at least this much.
_BRAKING, _LEAST_SPARE = 0.8, 0.1
# A gap, or a change in speed, that isn't worth keeping a body awake for.
_NEGLIGIBLE = 5e-5
# The engine's spring is trusted within this angle of where it pulls to.
_SPRING_RANGE = math.pi / 2
_MOST_ITERATIONS = 1000


class SpringLaw(NamedTuple):
    """A spring's frequency (Hz) with its two bodies alone, its damping ratio, and where it settles."""

    frequency: float
    damping: float
    rest: float


class _Row:
    """One of the engine's motors, between a joint's two frames."""

    def __init__(self, physics: PhysicsWorld, joint: Joint) -> None:
        self._physics, self._joint = physics, joint
        slides = joint.type == "slider"
        self._axis = rp.JointAxis.LIN_X if slides else rp.JointAxis.ANG_X
        # The engine's units, for a travel or a speed and for an effort.
        self._lengths, self._efforts = (SCALE, SCALE) if slides else (1.0, SCALE**2)
        self._handle: rp.ImpulseJointHandle

    def put_in(self) -> None:
        builder = rp.GenericJointBuilder(rp.JointAxesMask(0))
        builder = builder.local_frame1(self._frame(0)).local_frame2(self._frame(1))
        builder = builder.motor_velocity(self._axis, 0.0, 1.0).motor_max_force(self._axis, 0.0)
        # The default model scales by a body's inertia about its own centre, whatever its lever arm.
        builder = builder.motor_model(self._axis, rp.MotorModel.FORCE_BASED)
        a, b = (body.handle for body in self._joint.bodies)
        self._handle = self._physics.engine.impulse_joints.insert(a, b, builder.build(), True)

    def take_out(self) -> None:
        self._physics.engine.impulse_joints.remove(self._handle, True)

    def _frame(self, end: int, turn: float = 0.0) -> rp.Isometry3:
        frame = self._joint.bodies[end].offset @ self._joint.frames[end]
        return isometry(frame @ Pose(rotation=about_z(turn)) @ X_TO_Z)

    @property
    def _data(self) -> rp.GenericJoint:
        return self._physics.engine.impulse_joints[self._handle].data

    def impulse(self, dt: float) -> float:
        """Returns what it gave the second body in the last step, which took `dt` (s)."""
        motor = self._data.motor(self._axis)
        return -motor.impulse / self._efforts if motor else 0.0


class _Servo(_Row):
    """Keeps a speed, with up to some effort.

    The solver leaves a loaded one slipping a little in every step, so it makes up what it loses, unless
    it was overcome.
    """

    def put_in(self) -> None:
        super().put_in()
        self._sent: tuple[float, float] | None = None
        self._speed = self._cap = self._lag = 0.0
        self._was_overcome = True

    def keep(self, speed: float, cap: float, moved: float) -> None:
        """Sets it for the coming tick, given how far the joint moved in the last."""
        rate = self._physics.rate
        if not self._was_overcome:
            self._lag = min(max(self._lag + self._speed / rate - moved, -_MOST_LAG), _MOST_LAG)
        self._speed, self._cap, self._was_overcome = speed, cap, False
        asked = speed + self._lag * min(_CATCHING_UP, rate / 2)
        sent = self._sent
        if sent is None or cap != sent[1] or abs(asked - sent[0]) > _NEGLIGIBLE:
            self._sent, data = (asked, cap), self._data
            data.set_motor_velocity(self._axis, asked * self._lengths, _UNLIMITED)
            data.set_motor_max_force(self._axis, min(cap * self._efforts, _UNLIMITED))

    def impulse(self, dt: float) -> float:
        impulse = super().impulse(dt) if self._cap else 0.0
        self._was_overcome |= abs(impulse) >= 0.999 * self._cap * dt
        return impulse


class _Spring(_Row):
    """Pulls toward a rest. A hinge that is wound further than the engine can tell gets a torque as well."""

    def __init__(self, physics: PhysicsWorld, joint: Joint, law: SpringLaw) -> None:
        super().__init__(physics, joint)
        self.law = law
        self.stiffness = self._torque = 0.0

    def put_in(self) -> None:
        super().put_in()
        law, inertia = self.law, axis_inertia.of_own_bodies(self._physics, self._joint)
        rate = math.tau * law.frequency
        self.stiffness, self._centre = inertia * rate * rate, math.nan
        target = law.rest * SCALE if self._joint.type == "slider" else 0.0
        units, data = self._efforts / self._lengths, self._data
        drag = 2 * law.damping * rate * inertia
        data.set_motor_position(self._axis, target, self.stiffness * units, drag * units)
        data.set_motor_max_force(self._axis, _UNLIMITED)

    def pull(self, at: float) -> None:
        """Sets it for the coming tick, which the joint starts at that angle."""
        joint, rest = self._joint, self.law.rest
        if joint.type == "slider":
            return
        centre = rest
        if abs(at - rest) > _SPRING_RANGE:
            centre = self._centre if abs(at - self._centre) < _SPRING_RANGE / 2 else at
        if centre != self._centre:
            self._centre, self._data.local_frame1 = centre, self._frame(0, centre)
        self._torque = self.stiffness * (rest - centre)
        if self._torque:
            axis = rotate(joint.ends()[0].rotation, UP)
            for body, sign in zip(joint.bodies, (-1, 1), strict=True):
                if body.dynamic:
                    body.add_torque(scaled(axis, sign * self._torque))

    def impulse(self, dt: float) -> float:
        return super().impulse(dt) + self._torque * dt


class Drive:
    """All that acts about a hinge's axis, or along a slider's."""

    def __init__(
        self,
        physics: PhysicsWorld,
        joint: Joint,
        motor_max: float,
        spring: SpringLaw | None,
        friction: float,
    ) -> None:
        self._physics, self._joint = physics, joint
        self._motor_max, self._friction = motor_max, friction
        self._mode, self._target = "off", 0.0
        self._aims = [0.0, 0.0]  # A position motor's targets in the last two ticks.
        self._at = 0.0
        self._is_new = True
        self._spring = _Spring(physics, joint, spring) if spring else None
        self._brake = _Servo(physics, joint) if friction else None
        self._motor = _Servo(physics, joint)
        self._rows = [row for row in (self._spring, self._brake, self._motor) if row]

    def set_motor(self, mode: str, target: float) -> None:
        """Has the motor be "off", keep a "velocity" or go to a "position", from the coming tick."""
        if mode != self._mode:
            self._aims = [target, target]
        self._is_new |= (mode, target) != (self._mode, self._target)
        self._mode, self._target = mode, target

    def put_in(self) -> None:
        for row in self._rows:
            row.put_in()
        self._is_new = True

    def take_out(self) -> None:
        for row in self._rows:
            row.take_out()

    def iterations(self) -> int:
        """Returns how many the solver needs, to bring a motor's row into line with the joint's own."""
        return min(math.ceil(8 * axis_inertia.leverage(self._joint)), _MOST_ITERATIONS)

    def impulse(self, dt: float) -> float:
        """Returns what it all gave the second body in the last step, which took `dt` (s)."""
        return sum(row.impulse(dt) for row in self._rows)

    def prepare(self) -> None:
        """Sets it all for the coming tick."""
        joint, physics = self._joint, self._physics
        if joint.is_asleep and not self._is_new:
            return
        at, _ = joint.follow(0.0 if joint.twist else 1 / physics.rate)
        moved, self._at = at - self._at, at
        speed = self._motor_speed(at)
        self._motor.keep(speed, 0.0 if self._mode == "off" else self._motor_max, moved)
        if self._brake:
            self._brake.keep(0.0, self._friction, moved)
        if self._spring:
            self._spring.pull(at)
        if self._is_new or speed:  # Or a slow one would fall asleep.
            for body in (each for each in joint.bodies if each.dynamic):
                body.engine_body.wake_up()
                physics.changed(body, moved=False)
        self._is_new = False

    def _motor_speed(self, at: float) -> float:
        """Returns the speed to ask for. It stops at a limit, which it would otherwise fight."""
        if self._mode == "off":
            return 0.0
        rate = self._physics.rate
        low, high = self._joint.twist or self._joint.travel or (-math.inf, math.inf)
        speed = self._target
        if self._mode == "position":
            target = min(max(self._target, low), high)
            (earlier, last), self._aims = self._aims, [self._aims[1], target]
            # A target that changes at every tick is a moving one, as from keys, and is kept up with.
            is_moving = earlier != last != target
            lead = (target - last) * rate if is_moving else 0.0
            speed = lead + self._closing_speed((last if is_moving else target) - at)
        room = high - at if speed > 0 else at - low
        return math.copysign(min(abs(speed), room * rate), speed) if room > _NEGLIGIBLE else 0.0

    def _closing_speed(self, gap: float) -> float:
        """Returns the fastest that it can close a gap, and still stop in time."""
        gain, cap = min(_APPROACH, self._physics.rate / 2), self._motor_max
        if abs(gap) < _NEGLIGIBLE:
            return 0.0
        if cap == math.inf:
            return gain * gap
        inertia, weight = axis_inertia.of_all_that_moves(self._physics, self._joint, gap)
        if self._spring:
            wound = math.copysign(1, gap) * (self._spring.law.rest - self._at)
            weight += self._spring.stiffness * max(wound, 0.0)
        braking = _BRAKING * max(cap - weight, _LEAST_SPARE * cap) / inertia
        ease = braking / gain
        return math.copysign(math.sqrt(2 * braking * abs(gap) + ease * ease) - ease, gap)
