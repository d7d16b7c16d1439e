"""When each foot steps, and where to."""

from __future__ import annotations

import math
from typing import NamedTuple

from ...math import transform as tf
from ...math.transform import FACING, UP, Pose, Vec, add, dot, smoothstep, sub
from ...physics.rigid_body import RigidBody
from ...skeleton.cadence import Arc, Stride, beat_of
from ...skeleton.figure import Figure
from .controller import CharacterController
from .feet import Foot
from .footprints import Footholds, Footprint, Sole

# In legs and beats, as in `cadence`, and in radians.
_OUT_OF_PLACE, _ASKEW = 0.05, math.radians(12)  # A foot that is further out than this steps.
_RISER = 0.1  # A footprint that is this much lower is on another tread.
_STRANDED, _MISDIRECTED = 0.55, 0.6
_WORTH_REDIRECTING = 0.025
_QUICKEST_STEP, _TURNING_STEP = 0.8, 1.1
_TOES_OUT, _TOES_IN = math.radians(100), math.radians(45)  # The most, from the other foot.
_TOE_OFF, _HEEL_STRIKE = math.radians(52), math.radians(12)
_HIGHEST_HEEL = 0.2  # A foot that is long for its leg rolls less, to raise its ankle no more.


class BodyCourse(NamedTuple):
    """Where the body is and where it is going, in the world."""

    feet: Vec
    velocity: Vec  # Level and over the ground, in m/s.
    hips: float  # The heading that the hips have,
    aim: float  # and the one that they are turning to, which may be more than half a turn away.
    stride: Stride
    room: float  # How much further it means to go, in m.


class Footwork:
    """Moves a pair of feet. One clock lifts each in turn, and hurries when the body gets ahead of them."""

    def __init__(self, controller: CharacterController, figure: Figure) -> None:
        scale, root = controller.scale, controller.pose
        self._leg = figure.leg_length * scale
        self._beat = beat_of(self._leg)
        self.feet = [
            Foot(leg, scale, root @ Pose(tf.scaled(leg.home, scale))) for leg in figure.legs
        ]
        sole = Sole(figure.legs[0].toe * scale, figure.legs[0].heel * scale)
        highest = _HIGHEST_HEEL * self._leg
        self._toe_off = min(_TOE_OFF, math.asin(min(highest / max(sole.toe, 1e-9), 1.0)))
        self._footholds = Footholds(controller, sole)
        self.phase = 1.0  # Periods since a foot lifted. It waits at 1 until one needs to.
        self.rate = 0.0  # Periods in a second.
        self.slope = 0.0  # Of the last step.
        self.is_stepping = False
        self._next, self._last = self.feet

    def step(self, course: BodyCourse, ground: RigidBody, dt: float) -> None:
        """Moves the feet through a tick on the ground."""
        self.rate = self._rate_for(course)
        if self._next.print is None:
            self._land(course, ground)
        passed = self.rate * dt
        for foot in self.feet:
            if foot.start:
                self._steer(foot, course, ground, dt)
                foot.swing(passed / course.stride.swing)
        self.phase += passed
        for foot in self.feet:
            if not foot.start and self._is_stranded(foot, course):
                self._lift(foot, course, ground, 0.0)
        if self.phase >= 1:
            self._lift_next(course, ground, min(self.phase - 1, 0.5))

    def fly(self, course: BodyCourse, moved: Vec, tuck: float, dt: float) -> None:
        """Carries the feet through a tick in the air, drawn up by `tuck`, from 0 to 1."""
        share, facing = 1 - math.exp(-3.5 * dt / self._beat), tf.about_z(course.hips)
        split = tf.scaled(tf.unit(course.velocity), self._leg * course.stride.vigour)
        # The foot that was due to lift is the one that pushes off.
        for foot, ahead, raised in ((self._last, 0.3, 0.22), (self._next, -0.25, 0.3)):
            place = add(add(course.feet, tf.rotate(facing, foot.home)), split, ahead)
            place = add(place, UP, self._leg * (0.03 + raised * tuck))
            foot.print = foot.start = None
            foot.sole, foot.floor = tf.lerp(add(foot.sole, moved), place, share), course.feet[2]
            foot.turn_toward(facing, share)
            foot.pitch += (0.3 - 0.4 * ahead * course.stride.vigour - foot.pitch) * share

    def roll(self, course: BodyCourse, slope: float, dt: float) -> float:
        """Rolls each foot from heel to toe. Returns how far the left is ahead of the right, in legs."""
        stride, lead = course.stride, 0.0
        forward = math.sin(course.hips), -math.cos(course.hips), 0.0
        # It pushes up a stair from its toes, and reaches down one with them.
        up, down = max(slope, 0.0), max(-slope, 0.0)
        strike = _HEEL_STRIKE * (1 - 0.6 * stride.running) * max(1 - 3 * abs(slope), 0.0)
        share = 1 - math.exp(-12 * dt / self._beat)
        for foot in self.feet:
            ahead = dot(sub(foot.sole, course.feet), forward) / self._leg
            lead += foot.side * ahead
            if foot.print is None:
                continue
            pitch = self._toe_off * smoothstep((-ahead - 0.1 + 0.25 * up) / (0.6 - 0.25 * up))
            pitch -= strike * smoothstep((ahead - 0.16) / 0.2)
            tilt = foot.rotation[0] ** 2 + foot.rotation[1] ** 2
            pitch += 0.6 * down * smoothstep(ahead / 0.25) * max(1 - 100 * tilt, 0.0)
            if foot.start:  # It hangs from the shin.
                hang = math.sin(math.pi * foot.progress) * (1 - foot.progress)
                pitch += hang * (0.25 + 0.9 * stride.running) * self._toe_off / _TOE_OFF
            foot.pitch += (pitch * stride.vigour - foot.pitch) * share
        return lead

    def _other(self, foot: Foot) -> Foot:
        return self._last if foot is self._next else self._next

    def _rate_for(self, course: BodyCourse) -> float:
        stride, foot = course.stride, self._next
        rate = 1 / (stride.period * self._beat)
        if abs(course.aim - course.hips) > 0.5:
            rate = max(rate, 1 / (_TURNING_STEP * self._beat))
        speed = tf.length(course.velocity)
        if foot.print and speed > 0:
            home = add(course.feet, tf.rotate(tf.about_z(course.hips), foot.home))
            trail = dot(sub(home, foot.print.pose.position), course.velocity) / speed
            slack = (stride.behind + 0.12) * self._leg - trail
            needed = (1 - self.phase) * speed / max(slack, 1e-9)
            rate = max(rate, min(needed, max(1.4 * rate, 1 / (_QUICKEST_STEP * self._beat))))
        return rate

    def _place_for(self, foot: Foot, course: BodyCourse, share: float) -> tuple[Vec, float]:
        """Returns the point and heading for a foot that has that share of a swing still to go."""
        stride = course.stride
        other = course.hips + math.remainder(self._other(foot).heading - course.hips, math.tau)
        heading = other + foot.side * min(
            max(foot.side * (course.aim - other), -_TOES_IN), _TOES_OUT
        )
        x, y, _ = foot.home
        x += foot.side * stride.widening * self._leg
        home = add(course.feet, tf.rotate(tf.about_z(heading), (x, y, 0.0)))
        ahead = tf.length(course.velocity) * share * stride.swing / self.rate
        ahead = min(ahead + stride.ahead * self._leg, course.room)
        return add(home, tf.unit(course.velocity), ahead), heading

    def _footprint(self, foot: Foot, place: Vec, heading: float, ground: RigidBody) -> Footprint:
        other = self._other(foot)
        beside = other.print.pose.position if other.print else other.sole
        return self._footholds.near(place, heading, beside, ground)

    def _error(self, foot: Foot, course: BodyCourse) -> float:
        """Returns how badly a planted foot needs to step. Below 1, it doesn't."""
        assert foot.print
        if not foot.print.body.alive:
            return math.inf
        place, heading = self._place_for(foot, course, 1.0)
        askew = abs(math.remainder(heading - foot.heading, math.tau)) / _ASKEW
        return max(foot.print.distance_from(place) / (_OUT_OF_PLACE * self._leg), askew)

    def _lift_next(self, course: BodyCourse, ground: RigidBody, late: float) -> None:
        self.phase = 1.0
        if self._next.start:
            return
        if not self.is_stepping:
            late = 0.0
            # The foot on the side that it is going or turning to starts.
            left = tf.rotate(tf.about_z(course.hips), tf.X)
            leftward = (
                dot(course.velocity, left) * self._beat / self._leg + course.aim - course.hips
            )
            if leftward * self._last.side > 0.01 and not self._last.start:
                self._next, self._last = self._last, self._next
        if self._error(self._next, course) < 1:
            if self._last.start:
                return
            if self._error(self._last, course) < 1:
                self.is_stepping, self.slope = False, 0.0
                return
            self._next, self._last = self._last, self._next
        self._lift(self._next, course, ground, late)

    def _is_stranded(self, foot: Foot, course: BodyCourse) -> bool:
        """Returns whether the body has left a planted foot so far behind that it can't wait its turn."""
        away = tf.level(sub(course.feet, foot.sole))
        limit = max(course.stride.behind + 0.15, _STRANDED) * self._leg + abs(foot.home[0]) / 2
        return tf.length(away) > limit and dot(away, course.velocity) > 0

    def _lift(self, foot: Foot, course: BodyCourse, ground: RigidBody, late: float) -> None:
        """Starts a step, which was due so many periods ago."""
        stride = course.stride
        place, heading = self._place_for(foot, course, 1 - late / stride.swing)
        target = self._footprint(foot, place, heading, ground)
        start, end = foot.sole, target.pose.position
        run = max(math.dist(start[:2], end[:2]), 0.6 * self._leg)
        self.slope = min(max((end[2] - start[2]) / run, -0.7), 0.7)
        arc = Arc(stride.lift * self._leg, stride.running)
        arc = self._footholds.clearing(arc, Pose(start, foot.rotation), end, 0.3 * self._leg)
        foot.swing_to(target, ground, arc)
        foot.swing(late / stride.swing)
        self._next, self._last = self._other(foot), foot
        self.phase, self.is_stepping = late, True

    def _steer(self, foot: Foot, course: BodyCourse, ground: RigidBody, dt: float) -> None:
        """Sends a swinging foot to where it is now needed, as far as there is time for that."""
        assert foot.print
        left = 1 - foot.progress
        place, heading = self._place_for(foot, course, left / foot.haste)
        miss = foot.print.distance_from(place)
        facing = tf.heading_along(tf.rotate(foot.print.pose.rotation, FACING))
        askew = abs(math.remainder(heading - facing, math.tau)) > _ASKEW and left > 0.5
        if miss > _MISDIRECTED * self._leg and left < 0.5:
            # It would land out of reach, so it sets off again from where it is.
            target = self._footprint(foot, *self._place_for(foot, course, 0.6), ground)
            foot.swing_to(target, ground, Arc(0.03 * self._leg), 1 / 0.6)
            self.phase = min(self.phase, 0.5)
        elif left > 0.2 and (miss > _WORTH_REDIRECTING * self._leg or askew):
            speed = max(tf.length(course.velocity), self._leg / self._beat)
            place = foot.print.toward(place, 12 * speed * left * left * dt)
            target = self._footprint(foot, place, heading if left > 0.5 else facing, ground)
            # Its arc clears the edges on the way to one tread, and not to a lower one.
            if foot.print.pose.position[2] - target.pose.position[2] < _RISER * self._leg:
                foot.redirect(target)

    def _land(self, course: BodyCourse, ground: RigidBody) -> None:
        """Gets both feet down quickly or, if it is going on, the leading one."""
        going = course.stride.vigour > 0.5
        for foot, beats in ((self._last, 0.25), (self._next, 1.0 if going else 0.25)):
            share = min(beats * self._beat * self.rate / course.stride.swing, 1.0)
            target = self._footprint(foot, *self._place_for(foot, course, share), ground)
            if math.dist(target.pose.position, foot.sole) < 0.02 * self._leg:
                foot.plant(target)
            else:
                foot.swing_to(target, ground, Arc(0.0), 1 / share)
        self.is_stepping = going
        if going:
            self._next, self._last, self.phase = self._last, self._next, 0.3

    def stand(self, course: BodyCourse, ground: RigidBody) -> None:
        """Plants both feet at once."""
        self.rate = self._rate_for(course)
        for foot in self.feet:
            foot.plant(self._footprint(foot, *self._place_for(foot, course, 0.0), ground))
