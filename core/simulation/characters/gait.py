"""A character's own walk, run, turn, crouch, jump and landing: the body that goes over its footwork."""

from __future__ import annotations

import math

from ...math import transform as tf
from ...math.springs import CriticalSpring
from ...math.transform import UP, ZERO, Pose, Vec, add, level, smoothstep, sub
from ...skeleton.cadence import Stride, beat_of, hip_turn, stride_for
from ...skeleton.figure import Carriage, Figure, turned
from ...skeleton.pose import LocalPose
from .controller import CharacterController
from .footwork import BodyCourse, Footwork
from .movement import Movement

# In legs and beats, as in `cadence`, and in radians.
_SETTLING = 4.0  # After this long with nothing happening, every spring has come to rest.
_CREEP = 1e-3  # A pace below this is the noise of standing.
_FURTHEST_LAG = 0.25
_DEEPEST_GIVE = 0.3
_CROUCH_DROP, _CROUCH_LEAN = 0.45, math.radians(48)
_HIP_TWIST, _BACK_TWIST, _NECK_TWIST = map(math.radians, (30, 40, 55))


def _clamped(value: float, limit: float) -> float:
    return -limit if value < -limit else limit if value > limit else value


class Gait:
    """Poses one free character, starting from standing. `local` is replaced whenever the pose changes.

    The capsule starts, turns and climbs abruptly. The body follows it on springs, which hold how far
    it is from the capsule, so that a deck carries both alike.
    """

    def __init__(self, controller: CharacterController, figure: Figure) -> None:
        self._figure, self._scale = figure, controller.scale
        self._leg = figure.leg_length * self._scale
        self._beat = beat_of(self._leg)
        self._footwork = Footwork(controller, figure)
        self.local: LocalPose = figure.standing()
        self.idle_time = math.inf  # Seconds since it last stepped, fell or crouched.
        self._calm = 0.0  # Seconds since anything changed.
        self._last = Movement.of(controller)
        self._ground_pose: Pose | None = None  # As it was a tick ago.
        self._ground_velocity = controller.velocity  # Of what it last stood on.
        self._capsule_velocity = self._velocity = ZERO  # Over the ground: as it is, and smoothed.
        self._room = math.inf  # How far off the goal is that it is closing on.
        self._lag = CriticalSpring(), CriticalSpring()
        self._floor, self._sag, self._give = CriticalSpring(), CriticalSpring(), CriticalSpring()
        self._hips, self._head = (
            CriticalSpring(),
            CriticalSpring(),
        )  # Their headings, from the capsule's.
        self._crouch, self._flight, self._slope = (
            CriticalSpring(),
            CriticalSpring(),
            CriticalSpring(),
        )
        self._vigour, self._running = CriticalSpring(), CriticalSpring()
        self._lead, self._sway, self._bob = CriticalSpring(), CriticalSpring(), CriticalSpring()

    @property
    def is_level(self) -> bool:
        """Whether both feet are as high as the capsule's, so that any standing pose would do."""
        height = self._last.feet[2]
        return all(abs(foot.sole[2] - height) < 0.02 * self._leg for foot in self._footwork.feet)

    def stand(self, movement: Movement) -> None:
        """Fits its first pose to the ground."""
        if movement.ground:
            course = self._course(movement)
            self._footwork.stand(course, movement.ground)
            self._floor.value = self._floor_under(movement)
            self.advance(movement, 0.0)

    def turn(self, movement: Movement) -> None:
        """Keeps the body where it is, when the capsule has been turned between ticks."""
        angle = movement.heading - self._last.heading
        self._turn_by(angle)
        self._last = self._last._replace(heading=movement.heading)
        back, pelvis, torso = tf.about_z(-angle), self._figure.pelvis, self.local["torso"]
        shift = sub(tf.rotate(back, add(pelvis, torso.position)), pelvis)
        self.local = {**self.local, "torso": Pose(shift, tf.multiply(back, torso.rotation))}
        self._calm = 0.0

    def advance(self, movement: Movement, dt: float) -> None:
        """Follows the capsule through a tick of `dt` seconds."""
        footwork, last = self._footwork, self._last
        left, right = footwork.feet
        shifted = left.follow() | right.follow()
        self.idle_time += dt
        if movement == last and not shifted and self._calm > _SETTLING * self._beat:
            return
        self._track(movement, dt)
        course = self._course(movement)
        if movement.ground:
            footwork.step(course, movement.ground, dt)
            busy = footwork.is_stepping
        else:
            climb = (movement.velocity[2] - self._ground_velocity[2]) * self._beat / self._leg
            footwork.fly(course, sub(movement.feet, last.feet), 1 / (1 + climb * climb) ** 2, dt)
            # One that was put a little above the floor isn't falling.
            busy = abs(climb) > 0.5 or self.idle_time < 1.5 * dt
        if busy or movement.crouching:
            self.idle_time = 0.0
        changed = busy or shifted or not movement.ground or movement.crouching != last.crouching
        self._calm = 0.0 if changed or self._capsule_velocity != ZERO else self._calm + dt
        self._last = movement
        self.local = self._pose(movement, course, dt)

    def _turn_by(self, angle: float) -> None:
        turn = math.remainder(self._hips.value - angle, math.tau) - self._hips.value
        # Just past half a turn, it goes on the way that it was going.
        turn = -angle if abs(self._hips.value - angle) < 4.0 else turn
        self._hips.value += turn
        self._head.value += turn

    def _track(self, movement: Movement, dt: float) -> None:
        """Takes in how the capsule has moved and turned by itself, apart from being carried."""
        last, ground = self._last, movement.ground
        turn = movement.heading - last.heading
        if ground and last.ground and last.ground.alive and self._ground_pose:
            carried = last.feet
            if (pose := last.ground.pose) != self._ground_pose:
                carry = pose @ self._ground_pose.inverse()
                carried = carry.point(carried)
                turn -= tf.rotation_vector(carry.rotation)[2]
            moved = sub(movement.feet, carried)
            velocity = moved[0] / dt, moved[1] / dt, 0.0
            self._floor.value -= moved[2]
        elif ground:
            velocity = movement.velocity
            if last.ground is None and dt:
                impact = last.velocity[2] - ground.velocity_at(movement.feet)[2]
                self._give.speed = max(
                    min(impact, 0.0), -8 * _DEEPEST_GIVE * self._leg / self._beat
                )
        else:
            velocity = level(sub(movement.velocity, self._ground_velocity))
        self._ground_pose = ground.pose if ground else None
        if ground:
            self._ground_velocity = ground.velocity_at(movement.feet)
        self._turn_by(math.remainder(turn, math.tau))
        if tf.length(velocity) < _CREEP * self._leg / self._beat:
            velocity = ZERO
        for lag, now, before in zip(self._lag, velocity, self._capsule_velocity, strict=False):
            lag.speed -= now - before
            lag.follow(0.0, 3 / self._beat, dt)
            lag.value = _clamped(lag.value, _FURTHEST_LAG * self._leg)
        self._capsule_velocity = velocity
        is_closing = last.room - movement.room > 0.8 * tf.length(velocity) * dt
        self._room = max(movement.room, 0.0) if is_closing else math.inf
        self._velocity = tf.lerp(velocity, self._velocity, math.exp(-6 * dt / self._beat))

    def _course(self, movement: Movement) -> BodyCourse:
        velocity, heading = self._velocity, movement.heading
        pace, bearing = tf.length(velocity) * self._beat / self._leg, 0.0
        if pace > _CREEP:
            bearing = math.remainder(tf.heading_along(velocity) - heading, math.tau)
        else:
            pace, velocity = 0.0, ZERO
        turn = hip_turn(pace, bearing)
        stride = stride_for(pace, bearing - turn, abs(self._slope.value), self._crouch.value)
        hips = heading + self._hips.value
        return BodyCourse(movement.feet, velocity, hips, heading + turn, stride, self._room)

    def _floor_under(self, movement: Movement) -> float:
        """Returns how far the ground that the feet are on is above the capsule's foot, in m."""
        left, right = self._footwork.feet
        # The lower foot has to be reached. Following takes a while, so it looks ahead.
        floor = (left.floor + right.floor) / 2 - 0.2 * abs(left.floor - right.floor)
        ahead = self._slope.value * tf.length(self._velocity) * self._beat / 6
        return floor + ahead - movement.feet[2]

    def _pose(self, movement: Movement, course: BodyCourse, dt: float) -> LocalPose:
        footwork, leg, tempo = self._footwork, self._leg, 1 / self._beat
        left, right = footwork.feet
        crouch = self._crouch.follow(movement.crouching, 4 * tempo, dt)
        flight = self._flight.follow(movement.ground is None, 4 * tempo, dt)
        slope = self._slope.follow(footwork.slope, 3 * tempo, dt)
        vigour = self._vigour.follow(course.stride.vigour, 4 * tempo, dt)
        running = self._running.follow(course.stride.running, 3 * tempo, dt)
        give = self._give.follow(0.0, 3 * tempo, dt) / leg
        lead = self._lead.follow(footwork.roll(course, slope, dt), 20 * tempo, dt)
        # Toward the foot that bears the weight.
        bearing = math.sin(math.pi * right.progress) - math.sin(math.pi * left.progress)
        sway = self._sway.follow(bearing * (1 - flight), 12 * tempo, dt)
        hips = self._turn_hips(movement, course, dt)
        head = self._head.follow(0.0, 5 * tempo, dt)

        # It leans into whatever the body lags behind: a start, a stop or a bend.
        lag = self._lag[0].value, self._lag[1].value, 0.0
        lag_left, lag_back, _ = tf.rotate(tf.about_z(-movement.heading - hips), lag)
        forward = tf.dot(self._velocity, (math.sin(course.hips), -math.cos(course.hips), 0.0))
        lean = 0.09 * _clamped(forward * self._beat / leg, 2.0) + 0.06 * running
        lean = (lean + lag_back / leg + 0.25 * max(slope, 0.0)) * (1 - crouch)
        stoop = _CROUCH_LEAN * crouch - 1.6 * give * (1 - crouch)
        bank, swivel = -0.8 * lag_left / leg, -0.11 * lead
        roll = -0.04 * sway * vigour
        rotation = turned(0.5 * (lean + stoop), bank + roll, hips + swivel)

        # Bending over, it keeps its balance by putting its hips back.
        aside = sway * leg * (0.035 - 0.015 * vigour - 0.012 * running)
        back = min(0.3 * self._figure.back_length * self._scale, 0.22 * leg) * math.sin(stoop)
        x, y, _ = tf.scaled(self._figure.pelvis, self._scale)
        offset = tf.rotate(tf.about_z(movement.heading + hips), (x + aside, y + back, 0.0))
        height = self._figure.stature * self._scale
        height += self._floor.follow(self._floor_under(movement), 8 * tempo, dt)
        bob = self._bob.follow(self._bob_for(course.stride) * (1 - flight), 25 * tempo, dt)
        if self._figure.legs[0].bends:
            drop = _CROUCH_DROP * crouch * (1 - 0.12 * vigour)
            height += leg * max(bob * (1 - crouch / 2) + give - drop, -0.6)
        centre = add(add(movement.feet, add(lag, offset)), UP, height)

        twist = _clamped(0.7 * (head - hips), _BACK_TWIST)
        carriage = Carriage(
            bend=0.5 * (lean + stoop),
            side_bend=-1.3 * roll,
            twist=twist - 1.9 * swivel,
            nod=-0.7 * (lean + stoop),
            glance=_clamped(head - hips - twist, _NECK_TWIST) + 0.9 * swivel,
            arm_swing=lead * (0.4 + 0.12 * running) * (1 - 0.5 * crouch),
            arm_reach=0.9 * stoop + 0.45 * flight - 0.25 * running * (1 - crouch),
            arm_spread=0.45 * flight + 0.06 * running,
            elbow=0.12 * vigour + max(1.1 * running, 0.8 * crouch, 0.6 * flight),
        )
        return self._solve(movement, course, Pose(centre, rotation), carriage, dt)

    def _turn_hips(self, movement: Movement, course: BodyCourse, dt: float) -> float:
        """Turns the hips toward their aim, as far as the feet allow. Returns their heading."""
        turn = course.aim - course.hips
        if movement.ground:
            left, right = self._footwork.feet
            feet = math.remainder(left.heading - course.hips, math.tau) / 2
            feet += math.remainder(right.heading - course.hips, math.tau) / 2
            turn = feet + _clamped(turn - feet, _HIP_TWIST)
        return self._hips.follow(self._hips.value + turn, 6 / self._beat, dt)

    def _bob_for(self, stride: Stride) -> float:
        """Returns how far the pelvis is above its standing height at this point of a step, in legs."""
        footwork = self._footwork
        if not footwork.is_stepping:
            return 0.0
        # A walker vaults over the planted leg, and a runner sinks into it.
        midstance = math.cos(math.tau * (footwork.phase - stride.swing / 2 + 0.04))
        walking = -0.008 - 0.175 * stride.ahead**2 * (1 - midstance)
        running = -0.045 - 0.04 * midstance
        return walking + (running - walking) * stride.running

    def _solve(
        self, movement: Movement, course: BodyCourse, pelvis: Pose, carriage: Carriage, dt: float
    ) -> LocalPose:
        """Returns the pose for a pelvis whose position is in the world, lowered until the legs reach."""
        footwork, shrink = self._footwork, 1 / self._scale
        back = tf.about_z(-movement.heading)
        sine, cosine = math.sin(movement.heading) * shrink, math.cos(movement.heading) * shrink
        origin = movement.feet

        def seen(point: Vec) -> Vec:
            x, y, z = sub(point, origin)
            return cosine * x + sine * y, cosine * y - sine * x, z * shrink

        centre, ankles, needed = seen(pelvis.position), [], 0.0
        for foot, leg in zip(footwork.feet, self._figure.legs, strict=True):
            position, rotation = foot.ankle()
            ankle, slack = seen(position), 0.0
            ankles.append(Pose(ankle, tf.multiply(back, rotation)))
            if foot.print is None:
                continue
            if foot.start:  # The pelvis comes down in time for it to land.
                left = 1 - foot.progress
                wait = left * course.stride.swing / (footwork.rate * foot.haste)
                ankle = seen(add(foot.landing_ankle(), course.velocity, -wait))
                slack = leg.length * (0.8 * left * left + smoothstep(2 * left - 1))
            x, y, z = sub(add(centre, tf.rotate(pelvis.rotation, leg.hip)), ankle)
            reach = math.sqrt(max(leg.length**2 - x * x - y * y, (0.4 * leg.length) ** 2))
            needed = max(needed, z - reach - slack)
        sag = self._sag
        if sag.follow(needed, 6 / self._beat, dt) < needed:
            sag.value, sag.speed = needed, 0.0
        return self._figure.pose(
            Pose(add(centre, UP, -sag.value), pelvis.rotation), ankles, carriage
        )
