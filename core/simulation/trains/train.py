"""A live train, which takes its cars along a rail."""

from __future__ import annotations

import copy
import functools

from ...math import transform as tf
from ...math.transform import ZERO, Pose, Quat, Vec
from ...physics import welds
from ...physics.rigid_body import RigidBody
from ...rails.course import Course
from ...rails.progress import Progress
from ...scenario.rails import TrainSettings
from ..bodies.body import Body
from ..bodies.carried import CarriedBody
from ..entities.context import SimulationContext
from ..entities.entity import Entity
from .rail import Rail

# A car's spin is measured over this much rail (m).
_SPIN_SPAN = 0.02


class Train(Entity):
    """Cars that run along a rail as one. A car that is destroyed or made dynamic leaves a gap."""

    noun = "train"
    settings: TrainSettings

    def __init__(self, context: SimulationContext, settings: TrainSettings) -> None:
        title = f'train "{settings.name}"'
        self._rail = Rail.find_in(context, settings.rail, f"{title}: rail")
        self._cars = [Body.find_in(context, name, f"{title}: a car") for name in settings.cars]
        settings.check_rail(self._rail.settings)
        for car in self._cars:
            settings.check_car(car.rigid_body.settings, car.driver.name if car.driver else None)
        super().__init__(context, settings)
        self._curve = self._rail.settings.curve
        self.progress = Progress(Course(self._rail.settings, settings, context.settings.gravity))
        self._before = self.progress.distance, self.progress.speed
        self._rail.on_discard.append(self._discard)
        moved: set[RigidBody] = set()
        for number, car in enumerate(self._cars):
            car.driver = self
            self._put_on_rail(car, number, moved)

    @property
    def rail(self) -> Rail:
        """The rail that it runs on."""
        return self._rail

    @property
    def cars(self) -> list[Body]:
        """The bodies that it still drives, from front to back."""
        return [car for car in self._cars if car.is_valid and car.motion == "kinematic"]

    @property
    def distance(self) -> float:
        """How far along the rail its front car is, in m. Each lap starts again from 0."""
        return self.progress.course.on_rail(self.progress.distance)

    @property
    def speed(self) -> float:
        """Its speed along the rail in m/s, which is negative when it rolls back."""
        return self.progress.speed

    @property
    def transform(self) -> Pose:
        """The pose of its front car."""
        return self._pose(self.progress.distance, 0)

    def forecast(self, time: float) -> Pose:
        return self.forecast_car(self._cars[0], time)

    def forecast_car(self, car: Body, time: float) -> Pose:
        """Returns where a car will be at a later time (s), unless another train is in the way."""
        ahead = copy.copy(self.progress)
        ahead.stalls, ahead.overruns = [], {}
        ahead.run(time - self._context.time)
        return self._pose(ahead.distance, self._cars.index(car))

    @functools.cached_property
    def overhangs(self) -> tuple[float, float]:
        """How far (m) it reaches ahead of its front car's origin, and behind its last's."""
        first, last = (self._cars[end] for end in (0, -1))
        ahead = -first.settings.shape.bounds()[0][1] if first.rigid_body.pieces else 0.0
        behind = last.settings.shape.bounds()[1][1] if last.rigid_body.pieces else 0.0
        return max(float(ahead), 0.0), max(float(behind), 0.0)

    def advance(self) -> None:
        """Works out where it is at the tick being arrived at, and tells what has happened to it."""
        context, progress = self._context, self.progress
        self._before = progress.distance, progress.speed
        was_halted = progress.is_halted
        progress.run(context.dt)
        while progress.stalls:
            stall = progress.stalls.pop(0)
            at = progress.course.on_rail(stall.distance)
            context.emit("stall", self.name, distance=at, height=stall.height)
        if progress.end is not None and not was_halted:
            context.emit("end_of_rail", self.name, distance=progress.end)
        for section, message in progress.complaints():
            context.report((self.name, section), self._rail.name, message)

    def drive_car(self, car: Body) -> None:
        """Sets a car's path for the tick being arrived at."""
        number = self._cars.index(car)
        path = functools.partial(self._pose_within_tick, number, car.rotation)
        car.rigid_body.drive(path, *self._velocities(number), teleport=False)

    def _pose(self, distance: float, number: int) -> Pose:
        return self._curve.pose(distance - number * self.settings.spacing, self.settings.wheelbase)

    def _pose_within_tick(self, number: int, last: Quat, factor: float) -> Pose:
        (start, before), progress = self._before, self.progress
        gone = progress.distance - start
        # An even change of speed, but never one that would take it beyond either end of the step.
        bend = min(max((progress.speed - before) * self._context.dt / 2, -abs(gone)), abs(gone))
        position, rotation = self._pose(
            progress.distance - (1 - factor) * (gone + bend * factor), number
        )
        # The engine takes a change of sign for a whole turn within one step.
        return Pose(position, tf.signed_like(rotation, last))

    def _velocities(self, number: int) -> tuple[Vec, Vec]:
        distance, speed = self.progress.distance, self.progress.speed
        if not speed:
            return ZERO, ZERO
        back, front = (self._pose(distance + way * _SPIN_SPAN / 2, number) for way in (-1, 1))
        linear = tf.scaled(tf.unit(tf.sub(front.position, back.position)), speed)
        turn = tf.rotation_between(back.rotation, front.rotation)
        return linear, tf.scaled(turn, speed / _SPIN_SPAN)

    def _put_on_rail(self, car: Body, number: int, moved: set[RigidBody]) -> None:
        """Moves a car there at once, with all that it carries and all that is joined to those."""
        context, pose = self._context, self._pose(self.progress.distance, number)
        physics, move = context.physics, pose @ car.transform.inverse()
        car.rigid_body.drive(lambda _: pose, *self._velocities(number), teleport=True)
        carried = [
            each
            for each in context.entities.values()
            if isinstance(each, CarriedBody) and each.is_valid and each.is_carried_by(car)
        ]
        for body in carried:
            body.catch_up(at_once=True)
        ends = (
            j.other(b.rigid_body) for b in (car, *carried) for j in physics.joints.on(b.rigid_body)
        )
        parts = list(dict.fromkeys(part for end in ends for part in physics.joints.assembly(end)))
        # What joins two cars has been moved with the first.
        parts = [part for part in parts if part not in moved]
        moved.update(parts)
        welds.shift(physics, parts, move)
        for part in parts:
            centre = part.pose.point(part.group_inertia.centre)
            part.set_velocity(car.point_velocity(centre), car.rigid_body.angular_velocity)
        if context.tick:
            for name in [each.name for each in (car, *carried)] + [part.name for part in parts]:
                context.mark_teleport(name)

    def _remove(self) -> None:
        self._rail.on_discard.remove(self._discard)
        self.progress.halt()
        for car in self._cars:
            car.driver = None
