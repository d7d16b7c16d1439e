"""A free character: it falls, stands, walks, and is carried by what it stands on."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ...math import transform as tf
from ...math.transform import UP, ZERO, Pose, Quat, Vec, add, dot, heading, level, scaled, sub, unit
from ...physics.capsule import CharacterProxy, Hit
from ...physics.rigid_body import RigidBody
from ...physics.world import PhysicsWorld
from ...scenario.characters import CharacterSettings
from .dismount import standing_spot
from .ground import GroundHit, Terrain
from .squeezes import Squeezes
from .steering import MoveGoal

# Moving away from a floor faster than this (m/s), it isn't standing on it.
_LIFT_OFF = 0.1
_TURN_RATE = math.radians(540)
CROUCH = 0.6
# For this long (s) after leaving a ride, it isn't braced: ground that changes speed by over this (m/s)
# in a tick, and faster than it could itself, leaves it behind.
_FINDING_ITS_FEET, _JOLT = 0.5, 0.5


@dataclass
class Stance:
    """Where it stands, in the frame of what it stands on."""

    body: RigidBody
    feet: Vec
    contact: Vec
    rotation: Quat  # The ground's, when these were taken.


class CharacterController:
    """Moves an upright capsule by sweeps. Lengths are in m, angles in radians and times in s."""

    def __init__(self, physics: PhysicsWorld, settings: CharacterSettings, gravity: Vec) -> None:
        self.settings = settings
        self.gravity = gravity
        self.feet = settings.position
        self.heading = heading(settings.rotation)
        self.velocity = ZERO
        self.turn_rate = 0.0
        self.stance: Stance | None = None
        self.scale = settings.scale
        height, radius = settings.height * self.scale, settings.radius * self.scale
        mass, layers = settings.mass, settings.layers
        self.capsule = CharacterProxy(physics, self.feet, height, radius, mass, layers)
        self.terrain = Terrain(physics, self.capsule, settings.max_slope)
        self.squeezes = Squeezes(physics, self.terrain)
        self._unsteady = 0.0  # Seconds until it has found its feet, after leaving a ride.
        self._skidding = 0.0  # Seconds until they grip, after a jolt has thrown it.
        self._stride = ZERO  # Level velocity over the ground.
        self._wanted = ZERO
        self._goal: MoveGoal | None = None
        self.bumped: Hit | None = None  # The wall that it walked into in the last tick, if any.
        self._shoves: dict[RigidBody, tuple[Hit, Vec]] = {}
        self.crouching = False
        self.looks = False  # Whether it keeps its heading, whichever way it walks.
        self._weight = 0.0
        self._ground_fall: float | None = None  # The ground's upward speed a tick ago.
        self._fresh = True
        self._born = True
        self._hips_to_raise: Vec | None = None

    @property
    def pose(self) -> Pose:
        """The position and heading of its feet."""
        return Pose(self.feet, tf.about_z(self.heading))

    @property
    def wanted(self) -> Vec:
        """The velocity (m/s) over the ground that it is trying to reach."""
        return self._wanted

    @property
    def room(self) -> float:
        """How far (m) it is from its goal, as the crow flies. Infinite if it has none."""
        goal = self._goal
        return math.dist(goal.where()[:2], self.feet[:2]) - goal.clearance if goal else math.inf

    def node(self, name: str, scale: float) -> Vec:
        """Returns where a node is from the feet, in m, as the character stands or crouches."""
        x, y, z = scaled(self.settings.node(name), scale)
        return x, y, z * (CROUCH if self.crouching else 1.0)

    def head_for(self, velocity: Vec, goal: MoveGoal | None = None) -> None:
        """Sets the velocity (m/s) that it wants over the ground, or a goal that chooses one each tick."""
        before, self._wanted, self._goal = self._goal, velocity, goal
        if before:
            before.abandon()

    def steer(self, velocity: Vec) -> None:
        """Sets the velocity (m/s) that it wants over the ground, on the way to a goal that avoids things."""
        self._wanted = velocity

    def _reach(self, goal: MoveGoal) -> None:
        self._wanted, self._goal, goal.is_reached = ZERO, None, True

    def turn_toward(self, heading: float, dt: float) -> bool:
        """Turns on the spot, slowing toward the end. Returns whether it has that heading."""
        turn = math.remainder(heading - self.heading, math.tau)
        step = min(_TURN_RATE / 2, _TURN_RATE / 8 + 6 * abs(turn)) * dt
        self.heading += min(max(turn, -step), step)
        return abs(turn) <= step

    def jump(self) -> bool:
        """Leaves the ground upward. Returns whether it was standing."""
        self.settle()
        if self.stance is None:
            return False
        self.stance, self.velocity = None, add(self.velocity, UP, self.settings.jump_speed)
        return True

    def shove(self, change: Vec) -> None:
        """Changes its velocity (m/s). It slides over the ground, unless that lifts it off."""
        self.settle()
        if self.stance and change[2] <= _LIFT_OFF:
            change = level(change)
            self._stride = add(self._stride, change)
        else:
            self.stance = None
        self.velocity = add(self.velocity, change)

    def crouch(self, crouching: bool) -> bool:
        """Crouches or stands up. Returns whether there was room."""
        capsule = self.capsule
        if self.crouching and not crouching:
            rise = self.settings.height * self.scale - capsule.height
            if capsule.sweep(self.feet, scaled(UP, rise), self.terrain.ignored):
                return False
        self._resize(crouching)
        return True

    def _resize(self, crouching: bool) -> None:
        if crouching != self.crouching:
            self.crouching, settings = crouching, self.settings
            height = settings.height * self.scale * (CROUCH if crouching else 1.0)
            self.capsule.resize(height, settings.radius * self.scale)

    def pick_up(self) -> None:
        """Takes the capsule out of the world, for a ride."""
        self.head_for(ZERO)
        self._resize(False)
        self._shoves = {}
        self.stance, self._born = None, False
        self.capsule.set_enabled(False)
        self.squeezes.release()

    def put_down(
        self, pose: Pose, velocity: Vec, left: RigidBody | None, floors_hold: bool
    ) -> None:
        """Starts again from an upright pose, inside the body that it has `left`."""
        self.feet, self.heading, self.velocity = pose.position, heading(pose.rotation), velocity
        self.terrain.ignored, self.terrain.ignored_supports = left, floors_hold
        self._fresh, self._hips_to_raise = True, None
        self._unsteady, self._skidding = _FINDING_ITS_FEET, 0.0

    def start_on(self, ground: GroundHit | None) -> None:
        """Starts again from where and how fast it is: in the air, or on ground that is close by."""
        self._fresh, self._hips_to_raise = False, None
        self._unsteady = self._skidding = self.turn_rate = 0.0
        if ground:
            feet = self.feet
            self._stride = level(sub(self.velocity, ground.body.velocity_at(feet)))
            self._weight, self._ground_fall = 0.0, None
            self._stand(ground)
            self.feet = feet  # The next tick closes the gap.

    def stand_up(self, hips: Vec, at_once: bool) -> None:
        """Gets its feet out from under the floor: now, or as the next tick begins."""
        self._hips_to_raise = hips
        if at_once:
            self._raise()

    def _raise(self) -> None:
        if self._hips_to_raise is not None:
            facing = tf.rotate(tf.about_z(self.heading), tf.FACING)
            self.feet = standing_spot(self.terrain, self.feet, self._hips_to_raise, facing)
            self._hips_to_raise = None

    def settle(self) -> None:
        """Finds out whether a character that has just been put somewhere is standing."""
        if self.stance and not self.stance.body.alive:
            self.stance = None
        if not self._fresh:
            return
        self._raise()
        landing = self.terrain.find_ground(self.feet, 2 * self.capsule.skin)
        if landing:
            if self._born:
                self.velocity = landing.body.velocity_at(landing.feet)
            self._land(landing)
        self._fresh = self._born = False

    def prepare(self, dt: float) -> None:
        """Places its proxy, and applies its weight and shoves, before the bodies move."""
        self.settle()
        self.terrain.stop_ignoring_once_clear(self.feet)
        self.squeezes.release(self.feet)
        ignored = self.terrain.ignored
        self.capsule.set_enabled(not (ignored and ignored.dynamic))
        # Its own walking pushes with its strength, and not with its proxy's momentum.
        ahead = unit(self._wanted) if self.stance else ZERO
        velocity = add(self.velocity, ahead, -max(dot(self._stride, ahead), 0.0))
        # Shoved along, it shoves whatever is in its way.
        if self.stance:
            velocity = add(velocity, self.squeezes.pushed_at)
        self.capsule.place(self.feet, velocity)
        for body, shove in self._shoves.items():
            if body.alive:
                self._shove(body, *shove, dt)
        self._shoves = {}
        if self.stance and self.stance.body.dynamic:
            self._weigh_down(self.stance, dt)

    def advance(self, dt: float) -> None:
        """Moves it through a tick, after the bodies have moved."""
        knock, faced = self.capsule.knock(), self.heading
        self.bumped = None
        if self.stance and self.stance.body.alive and self._is_thrown(self.stance, dt):
            self.stance, self._skidding = None, _FINDING_ITS_FEET
        if self.stance and self.stance.body.alive:
            self._stride = add(self._stride, level(knock))
            self._on_ground(self.stance, dt)
        else:
            self.stance, self.velocity = None, add(self.velocity, knock)
            self._in_air(dt)
        self._unsteady -= dt
        self._skidding -= dt
        self.turn_rate = (self.heading - faced) / dt
        self.capsule.place(self.feet, self.velocity)

    def _is_thrown(self, stance: Stance, dt: float) -> bool:
        if self._unsteady <= 0:
            return False
        ground = stance.body
        under_foot = ground.velocity_at(ground.pose.point(stance.feet))
        jolt = sub(under_foot, sub(self.velocity, self._stride))
        return tf.length(jolt) > max(_JOLT, 2 * self.settings.acceleration * dt)

    def _on_ground(self, stance: Stance, dt: float) -> None:
        ground = stance.body.pose
        if ground.rotation != stance.rotation:
            self.heading += tf.rotation_between(stance.rotation, ground.rotation)[2]
        # Other moving bodies have moved already, so sweeping from where it was would misjudge them.
        carry = sub(ground.point(stance.feet), self.feet)
        feet, _ = self.terrain.slide(
            self.feet, carry, among=lambda b: b is not stance.body and self.terrain.is_still(b)
        )
        carried = self.squeezes.carried_by_movers(self.feet, tf.length(carry))
        feet, _ = self.squeezes.give_way(feet, carried, stance.body)

        before, floor_velocity = self._stride, stance.body.velocity_at(feet)
        if self._goal and not self._goal.avoid:
            self._wanted = self._goal.velocity(feet, self.settings.acceleration, dt)
            if self._wanted == ZERO:
                self._reach(self._goal)
        grip = 0.0 if self._skidding > 0 else self.settings.acceleration
        self._stride = add(before, tf.capped(sub(self._wanted, before), grip * dt))
        if self._wanted != ZERO and not self.looks:
            turn = math.remainder(tf.heading_along(self._wanted) - self.heading, math.tau)
            self.heading += min(max(turn, -_TURN_RATE * dt), _TURN_RATE * dt)
        motion = scaled(add(before, self._stride), dt / 2)
        self.feet, hits = self.terrain.slide(feet, motion, walking=True)
        walls = [hit for hit in hits if not self.terrain.is_floor(hit.normal)]
        goal = self._goal
        if goal and goal.is_body and any(goal.ends_at(hit, feet) for hit in walls):
            self._reach(goal)
        step_height, landing = self.settings.step_height, None
        floor = ground.point(stance.contact)[2]
        if walls and self._wanted != ZERO and not any(self.can_shove(h.body) for h in walls):
            landing = self.terrain.step_up(feet, motion, floor, step_height)
        if landing and dot(sub(landing.feet, self.feet), motion) > 0:
            self.feet = landing.feet
        else:
            for hit in walls:
                self._bump(hit, floor_velocity)
            drop = step_height + 4 * self.capsule.skin
            landing = self.terrain.find_ground(self.feet, drop, floor + step_height + 1e-3)
        self.velocity = add(floor_velocity, self._stride)
        if landing and self.gravity[2] <= 0:
            self._stand(landing)
        else:
            self.stance = None

    def can_shove(self, body: RigidBody | None) -> bool:
        """Returns whether a body is light enough to push. A heavy body of that size would be climbed."""
        if body is None or not body.dynamic:
            return False
        friction = body.group_inertia.mass * body.settings.friction * -self.gravity[2]
        return friction < self.settings.strength

    def _bump(self, hit: Hit, floor_velocity: Vec) -> None:
        self.bumped, normal = hit, unit(level(hit.normal))
        self._stride = level(_stopped(self._stride, normal, sub(_velocity_of(hit), floor_velocity)))
        if self._goal and self._goal.ends_at(hit, self.feet):
            self._reach(self._goal)
        elif hit.body and hit.body.dynamic:
            self._shoves[hit.body] = hit, add(floor_velocity, self._wanted)

    def _shove(self, body: RigidBody, hit: Hit, pace: Vec, dt: float) -> None:
        """Pushes a body with at most its strength, and no faster than it walks."""
        into = scaled(unit(level(hit.normal)), -1.0)
        # Level with the centre of mass, so that a crate slides and doesn't tip.
        point = (hit.point[0], hit.point[1], body.centre[2])
        lag = dot(sub(pace, body.velocity_at(point)), into)
        if lag > 0:
            force = min(self.settings.strength, body.group_inertia.mass * lag / dt)
            body.add_force(scaled(into, force), point)

    def _in_air(self, dt: float) -> None:
        start, before = self.feet, self.velocity
        self.velocity = add(before, self.gravity, dt)
        motion = scaled(add(before, self.velocity), dt / 2)
        carried = self.squeezes.carried_by_movers(start, tf.length(motion))
        # These may have gone right past where it was, so they are met as seen from themselves.
        far = self.capsule.radius / 2
        fast = {body for body, at in carried.items() if math.dist(at, start) > far}
        among = (lambda body: body not in fast) if fast else None
        feet, hits = self.terrain.slide(start, motion, among=among)
        self.feet, pushes = self.squeezes.give_way(feet, carried, None)
        landing = self.terrain.ground_on_ignored(self.feet, 0.0, max(start[2] - self.feet[2], 0.0))
        # The rim of a ledge, met with the side of the capsule, is nothing to land on.
        if any(hit.normal[2] > 0.5 or self.terrain.is_floor(hit.normal) for hit in hits + pushes):
            landing = landing or self.terrain.find_ground(self.feet, 2 * self.capsule.skin)
        landed = landing is not None and self._land(landing)
        for hit in hits + pushes:
            if not landed:
                self.velocity = _stopped(self.velocity, hit.normal, _velocity_of(hit))

    def _land(self, landing: GroundHit) -> bool:
        ground_velocity = landing.body.velocity_at(landing.feet)
        relative = sub(self.velocity, ground_velocity)
        rise = sub(landing.feet, landing.contact)
        toward_capsule = (rise[0], rise[1], rise[2] + self.capsule.radius)
        if dot(relative, toward_capsule) > _LIFT_OFF * self.capsule.radius or self.gravity[2] > 0:
            return False
        self._stride = level(relative)
        self._weight, self._ground_fall = 0.0, None
        self._stand(landing)
        return True

    def _stand(self, landing: GroundHit) -> None:
        ground = landing.body.pose
        # Below this it is the sweep's noise, which would make a standing character shiver.
        if abs(landing.feet[2] - self.feet[2]) > self.capsule.skin / 100 or not self.stance:
            self.feet = landing.feet
        back = ground.inverse()
        feet, contact = back.point(self.feet), back.point(landing.contact)
        self.stance = Stance(landing.body, feet, contact, ground.rotation)
        self.velocity = add(landing.body.velocity_at(self.feet), self._stride)

    def _weigh_down(self, stance: Stance, dt: float) -> None:
        """Presses on the ground with its share of whatever holds them both up: none, in free fall."""
        body, mass, gravity = stance.body, self.settings.mass, -self.gravity[2]
        point = body.pose.point(stance.contact)
        fall = body.velocity_at(point)[2]
        if self._ground_fall is None:
            self._ground_fall = fall
            return
        lift = (fall - self._ground_fall) / dt + gravity * body.settings.gravity_factor
        support = body.inertia.mass * lift + self._weight
        ground_weight = body.inertia.mass * gravity * (1 - body.settings.gravity_factor)
        weight = mass * (support + ground_weight) / (mass + body.inertia.mass)
        weight = min(max(weight, 0.0), 2 * mass * gravity)
        changed = not math.isclose(weight, self._weight, rel_tol=0.01) or self._stride != ZERO
        self._weight, self._ground_fall = weight, fall
        body.add_force((0.0, 0.0, -weight), point, wake=changed or not body.engine_body.is_sleeping)


def _velocity_of(hit: Hit) -> Vec:
    return hit.body.velocity_at(hit.point) if hit.body else ZERO


def _stopped(velocity: Vec, normal: Vec, obstacle_velocity: Vec) -> Vec:
    """Returns a velocity without the part that goes into an obstacle."""
    return add(velocity, normal, -min(dot(sub(velocity, obstacle_velocity), normal), 0.0))
