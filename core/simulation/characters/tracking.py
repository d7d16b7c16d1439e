"""A character that follows its own track, is taken over from it, and blends back to it."""

from __future__ import annotations

from typing import NamedTuple

from ...math import transform as tf
from ...math.transform import DOWN, UP, ZERO, Pose, Vec, add, length, scaled, sub
from ...physics.rigid_body import RigidBody
from ...scenario.track import Track
from ..entities.context import SimulationContext
from .attachment import Righting, coasting
from .controller import CharacterController
from .ground import GroundHit

# Keys are seldom exactly on the floor. Feet within this factor of the height of it are standing,
# unless they are leaving it at this speed (m/s).
_NEAR_GROUND, _TAKING_OFF = 0.03, 0.5
# A resume has far to go if that is over its height, at more than this many heights a second.
_FASTEST_RETURN = 2.2


class Moving(NamedTuple):
    """A pose of the feet, their velocity (m/s), the angular velocity (rad/s) and the scale."""

    pose: Pose
    velocity: Vec
    spin: Vec
    scale: float


class _Return(NamedTuple):
    """How far a character was from its track at `start` (s), and how fast that was changing.

    Each dies away along a cubic, so that neither end of the blend has a jump in velocity.
    """

    start: float
    ease: float
    shift: Vec
    velocity: Vec
    turn: Vec
    spin: Vec
    growth: float

    def applied_to(self, own: Moving, time: float) -> Moving:
        """Returns the state at a time, given the track's."""
        since = time - self.start
        done = since / self.ease
        left, left_rate = 1 - tf.smoothstep(done), 6 * done * (done - 1) / self.ease
        coast, coast_rate = coasting(since, self.ease), (1 - done) * (1 - 3 * done)
        turn = tf.from_rotation_vector(add(scaled(self.turn, left), self.spin, coast))
        position = add(add(own.pose.position, self.shift, left), self.velocity, coast)
        return Moving(
            Pose(position, tf.multiply(turn, own.pose.rotation)),
            add(add(own.velocity, self.shift, left_rate), self.velocity, coast_rate),
            add(add(own.spin, self.turn, left_rate), self.spin, coast_rate),
            own.scale + self.growth * left,
        )


class TrackFollower:
    """Keeps a character, and its capsule, on its track. It lasts until a cue takes the character over."""

    def __init__(
        self, context: SimulationContext, controller: CharacterController, track: Track
    ) -> None:
        self._context, self._controller, self._track = context, controller, track
        self._return: _Return | None = None
        self._time = context.time
        self.now = self._state_at(self._time)
        controller.pick_up()
        controller.capsule.set_yielding(False)
        self._place()

    @property
    def is_returning(self) -> bool:
        """Whether it is still blending back, and so isn't yet where the track is."""
        return self._return is not None

    def blend_from(self, was: Moving, ease: float, left: RigidBody | None) -> None:
        """Has it come to the track over `ease` (s). It doesn't push the body `left` until clear of it."""
        own, terrain = self.now, self._controller.terrain
        if left:
            terrain.ignored, terrain.ignored_supports = left, True
        if ease > 0:
            shift = sub(was.pose.position, own.pose.position)
            turn = tf.rotation_between(own.pose.rotation, was.pose.rotation)
            velocity, spin = sub(was.velocity, own.velocity), sub(was.spin, own.spin)
            growth = was.scale - own.scale
            self._return = _Return(self._time, ease, shift, velocity, turn, spin, growth)
            self.now = was
            self._warn_if_far(length(shift), ease)
        self._place()

    def _warn_if_far(self, distance: float, ease: float) -> None:
        name, height = self._controller.settings.name, self._controller.capsule.height
        needed = distance / (_FASTEST_RETURN * height)
        if distance > height and ease < needed:
            self._context.report(
                (name, "resume", self._context.tick),
                name,
                f'character "{name}" is {distance:.1f} m from its own animation when it resumes, and '
                f"has {ease:g} s to get there; key it nearer, or give that cue an ease of over "
                f"{needed:.1f} s",
            )

    def _state_at(self, time: float) -> Moving:
        settings, back = self._controller.settings, self._return
        pose = self._track.pose_at(time, settings.rotation)
        own = Moving(pose, *self._track.velocity_at(time), settings.scale)
        return back.applied_to(own, time) if back and not self._has_returned(time) else own

    def _has_returned(self, time: float) -> bool:
        return self._return is None or time >= self._return.start + self._return.ease - 1e-9

    def pose_at(self, time: float) -> Pose:
        """Returns where its feet will be at a time (s)."""
        return self._state_at(time).pose

    def next_pose(self) -> Pose:
        """Returns where its feet will be at the next tick."""
        return self.pose_at(self._time + self._context.dt)

    def is_teleporting(self) -> bool:
        """Returns whether the track cuts to another place in the step that ends at this tick."""
        return self._context.teleports_now(self._track)

    def point_velocity(self, point: Vec) -> Vec:
        """Returns the velocity (m/s) of its part at a point in the world."""
        return add(self.now.velocity, tf.cross(self.now.spin, sub(point, self.now.pose.position)))

    def ground(self) -> RigidBody | None:
        """Returns the body that its feet are on, or all but on."""
        landing = self._ground_near()
        return landing.body if landing else None

    def _ground_near(self) -> GroundHit | None:
        terrain, feet = self._controller.terrain, self._controller.feet
        slack = _NEAR_GROUND * terrain.capsule.height
        above = add(feet, UP, slack)
        # A ray comes first, since keys may put the capsule in a wall, or its sides in a slope.
        below = terrain.capsule.rays(above, DOWN, 2 * slack, None)
        if (hit := next(iter(below), None)) and hit.body and terrain.is_floor(hit.normal):
            rise = terrain.capsule.radius * (1 / hit.normal[2] - 1)
            landing, normal = GroundHit(hit.body, add(hit.point, UP, rise), hit.point), hit.normal
        elif edge := terrain.find_ground(above, 2 * slack):
            landing, normal = edge, UP
        else:
            return None
        relative = sub(self.now.velocity, landing.body.velocity_at(feet))
        return landing if tf.dot(relative, normal) < _TAKING_OFF else None

    def prepare(self) -> None:
        """Sets its capsule going to where it will be, so that it pushes what is in the way."""
        controller, dt = self._controller, self._context.dt
        terrain, feet = controller.terrain, controller.feet
        if not self._return:
            terrain.stop_ignoring_once_clear(feet)
        controller.capsule.set_enabled(not (terrain.ignored and terrain.ignored.dynamic))
        cuts = self._track.teleports_between(self._time, self._time + dt)
        step = ZERO if cuts else sub(self.next_pose().position, feet)
        controller.capsule.place(feet, scaled(step, 1 / dt))

    def advance(self) -> None:
        """Moves it to where it is at this tick."""
        self._time = self._context.time
        self.now = self._state_at(self._time)
        if self._has_returned(self._time):
            self._return = None
        self._place()

    def _place(self) -> None:
        controller, (pose, velocity, _, _) = self._controller, self.now
        controller.feet, controller.heading = pose.position, tf.heading(pose.rotation)
        controller.velocity = velocity
        controller.capsule.place(pose.position, velocity)

    def hand_over(self) -> Righting | None:
        """Leaves the character to its controller, as it is moving. Returns the tilt that it has to lose."""
        controller, pose = self._controller, self.now.pose
        controller.capsule.set_yielding(True)
        controller.start_on(self._ground_near())
        tilt = tf.rotation_between(controller.pose.rotation, pose.rotation)
        return Righting(tilt, ZERO, self._time) if length(tilt) > 1e-6 else None
