"""One rigid body in the engine."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import rapier3d as rp

from ..math.transform import IDENTITY, ZERO, Pose, Quat, Vec, dot, multiply, vec
from ..scenario.bodies import BodySettings
from . import colliders, engine
from .colliders import Inertia, Piece
from .engine import DYNAMIC_BIT, QUERY_BIT, from_engine, isometry, pose_of, to_engine
from .prepared import PreparedShape

if TYPE_CHECKING:
    from .world import PhysicsWorld

# The engine's own thresholds (5 cm/s and 29°/s) would freeze a slow drift or a small swing.
_SLEEP_SPEED = 0.002
_SLEEP_ANGULAR_SPEED = 0.005


class Smoothed(NamedTuple):
    """A static piece without the edges that trip bodies up. None where it has no such edge."""

    over_cracks: Piece | None
    over_grooves: Piece | None  # For wide, flat bodies only. Any other would fall in, and must.


class RigidBody:
    """A body's parts in the engine, and what is needed to make them again."""

    def __init__(self, physics: PhysicsWorld, settings: BodySettings) -> None:
        self.physics = physics
        self.name = settings.name
        self.build(settings)
        self.index = -1
        self.alive = True
        self.is_limb = False
        # The bodies that share its engine body, their inertia in its frame, and its place there.
        self.weld_group = [self]
        self.offset = IDENTITY
        self.lifts = 0  # How many hands take its weight.
        self.filters = 0  # How many things it passes through.
        self.collider_handles: list[rp.ColliderHandle] = []
        # What the engine doesn't move, and what has been removed, keeps its state here in doubles.
        self._pose = settings.pose
        self._velocity, self._angular_velocity = ZERO, ZERO
        self.handle: rp.RigidBodyHandle
        self.engine_body: rp.RigidBody

    def build(self, settings: BodySettings) -> None:
        """Works out its pieces and its mass, for `insert`. An error leaves it as it was."""
        dynamic, cache = settings.motion == "dynamic", self.physics.cache
        prepared = cache.get(
            (settings.shape, dynamic), lambda: PreparedShape(settings.shape, dynamic)
        )
        inertia = Inertia(0.0, ZERO, np.zeros((3, 3)))
        if dynamic:
            weight = settings.mass, settings.center_of_mass
            inertia = cache.get(
                (prepared, *weight), lambda: colliders.inertia_of(prepared.pieces, *weight)
            )
        self.settings, self.dynamic = settings, dynamic
        self.prepared, self.pieces = prepared, prepared.pieces
        self.thickness, self.reach = prepared.thickness, prepared.reach
        self.inertia = self.group_inertia = self.own_inertia = inertia
        # What it bears, by owner. `inertia` includes them.
        self.burdens: dict[object, Inertia] = {}
        self._smoothed: dict[int, Smoothed] = {}

    def insert(self, pose: Pose, centre_velocity: Vec, angular_velocity: Vec) -> None:
        settings, world = self.settings, self.physics.engine
        self._pose = pose
        if self.dynamic:
            builder = dynamic_builder(self.inertia, centre_velocity, angular_velocity)
            builder = builder.linear_damping(settings.linear_damping)
            builder = builder.angular_damping(settings.angular_damping)
            builder = builder.gravity_scale(settings.gravity_factor)
        elif settings.motion == "kinematic":
            builder = rp.RigidBody.kinematic_position_based()
        else:
            builder = rp.RigidBody.fixed()
        self.mount(world.add_body(builder.position(isometry(pose, self.physics.origin))), IDENTITY)
        if self.dynamic:
            finish_dynamic(self.engine_body, world)

    def mount(self, handle: rp.RigidBodyHandle, offset: Pose) -> None:
        """Puts its colliders on an engine body, at `offset`."""
        settings, world = self.settings, self.physics.engine
        self.handle, self.engine_body = handle, world.rigid_bodies[handle]
        self.offset = offset
        layers = engine.layer_bits(settings.layers)
        member_of = layers
        if self.dynamic and layers:
            member_of |= DYNAMIC_BIT | (
                engine.BRIDGING_BIT if self.prepared.bridges else engine.DROPPING_BIT
            )
        self.forget_colliders()
        for (shape, pose), meets in self._colliders(layers):
            collider = (
                rp.Collider.new(shape)
                .position(isometry(offset @ pose))
                .density(0.0)
                .friction(settings.friction)
                .friction_combine_rule(rp.CoefficientCombineRule.GEOMETRIC_MEAN)
                .restitution(settings.restitution)
                .restitution_combine_rule(rp.CoefficientCombineRule.MAX)
                .collision_groups(engine.groups(member_of, meets))
            )
            self.collider_handles.append(world.add_collider(collider, handle))
            self.physics.owners[self.collider_handles[-1]] = self
            if shape.shape_type == rp.ShapeType.TRIMESH:
                self.physics.hollow.add(self.collider_handles[-1])
        if self.filters:
            self.refresh_contacts()
        self.physics.changed(self)

    def _colliders(self, layers: int) -> Iterator[tuple[Piece, int]]:
        """Yields each piece to collide as, with the groups that it meets."""
        for index, piece in enumerate(self.pieces):
            usual = self.prepared.steadied.get(index, [piece])
            over_cracks, over_grooves = self._smoothed.get(index, (None, None))
            usual = [over_cracks] if over_cracks else usual
            meets = engine.DROPPING_BIT if over_grooves else layers
            if usual == [piece]:
                yield piece, meets | QUERY_BIT
            else:
                yield piece, QUERY_BIT
                yield from ((substitute, meets) for substitute in usual)
            if over_grooves:
                yield over_grooves, engine.BRIDGING_BIT

    def resurface(self, smoothed: dict[int, Smoothed]) -> None:
        """Has bodies meet these in place of the pieces with those numbers."""
        if smoothed or self._smoothed:
            self._smoothed = smoothed
            for handle in self.collider_handles:
                self.physics.engine.remove_collider(handle)
            self.mount(self.handle, self.offset)

    def reconnect(self) -> None:
        if self.alive:
            self.engine_body = self.physics.engine.rigid_bodies[self.handle]

    def refresh_contacts(self) -> None:
        """Reshapes its colliders, or the engine would ignore a change of rules for what already touches."""
        hooks = rp.ActiveHooks.FILTER_CONTACT_PAIRS if self.filters else rp.ActiveHooks.NONE
        for handle in self.collider_handles:
            collider = self.physics.engine.colliders[handle]
            collider.active_hooks, collider.shape = hooks, collider.shape

    def refresh_gravity(self) -> None:
        """Turns its weld group's gravity off while any of that is held, and on again after."""
        lifted = any(part.lifts for part in self.weld_group)
        self.engine_body.gravity_scale = 0.0 if lifted else self.settings.gravity_factor
        self.engine_body.wake_up()
        self.physics.changed(self, moved=False)

    def forget_colliders(self) -> None:
        for handle in self.collider_handles:
            del self.physics.owners[handle]
            self.physics.hollow.discard(handle)
        self.collider_handles = []

    def leave_out(self) -> None:
        """Has it stay where it is, and meet nothing."""
        self.engine_body.is_enabled = False
        self.physics.changed(self)

    def freeze(self) -> None:
        """Keeps its last pose, for after the engine has let go of it."""
        self._pose, self._velocity, self._angular_velocity = self.pose, ZERO, ZERO
        self.alive = False

    @property
    def simulated(self) -> bool:
        return self.dynamic and self.alive

    @property
    def pose(self) -> Pose:
        if not self.simulated:
            return self._pose
        pose = pose_of(self.engine_body.position, self.physics.origin)
        return pose if self.offset is IDENTITY else pose @ self.offset

    @property
    def engine_rotation(self) -> Quat:
        """Its rotation part of the way through a tick, when a kinematic body's `pose` is at the end
        already.
        """
        return multiply(self.engine_body.rotation.to_tuple(), self.offset.rotation)

    @property
    def engine_pose(self) -> Pose:
        """Its pose part of the way through a tick, like `engine_rotation`."""
        pose = pose_of(self.engine_body.position, self.physics.origin)
        return pose if self.offset is IDENTITY else pose @ self.offset

    @property
    def angular_velocity(self) -> Vec:
        """Its angular velocity, in radians a second about the world's axes."""
        return self.engine_body.angvel.to_tuple() if self.simulated else self._angular_velocity

    @property
    def centre(self) -> Vec:
        """Its centre of mass in the world, in m."""
        return self.pose.point(self.inertia.centre)

    def extent(self, direction: Vec) -> float:
        """Returns how far (m) the boxes round its pieces reach along a direction, from the world's origin."""
        furthest = -math.inf
        for shape, offset in self.pieces:
            box = shape.compute_aabb(isometry(self.pose @ offset, self.physics.origin))
            centre = from_engine(box.center, self.physics.origin)
            half = from_engine(box.half_extents)
            furthest = max(furthest, dot(centre, direction) + dot(half, vec(map(abs, direction))))
        return furthest

    def velocity_at(self, point: Vec) -> Vec:
        """Returns the velocity (m/s) of its part at a point in the world."""
        if self.simulated:
            at = to_engine(point, self.physics.origin)
            return from_engine(self.engine_body.velocity_at_point(at))
        if self._angular_velocity == ZERO:
            return self._velocity
        # Written out, since each rider asks twice in every tick.
        (u, v, w), (i, j, k) = self._velocity, self._angular_velocity
        (a, b, c), (x, y, z) = self._pose.position, point
        x, y, z = x - a, y - b, z - c
        return u + (j * z - k * y), v + (k * x - i * z), w + (i * y - j * x)

    def set_velocity(self, velocity: Vec, angular_velocity: Vec) -> None:
        """Sets the velocity (m/s) of a dynamic body's centre of mass, or of any other's origin, and rad/s."""
        if self.dynamic:
            self.engine_body.linvel = rp.Vec3(*to_engine(velocity))
            self.engine_body.angvel = rp.Vec3(*angular_velocity)
            self.engine_body.wake_up()
        else:
            self._velocity, self._angular_velocity = velocity, angular_velocity
        self.physics.changed(self, moved=False)

    def drive(
        self, path: Callable[[float], Pose], velocity: Vec, angular_velocity: Vec, teleport: bool
    ) -> None:
        """Moves a kinematic body through the coming tick, along `path` from factor 0 to 1.

        A `teleport` puts it at the end at once, so that it doesn't strike what lies between.
        """
        start, end = self._pose, path(1.0)
        if not self.correct(end, velocity, angular_velocity):
            return
        if teleport:
            self.engine_body.position = isometry(end, self.physics.origin)
        else:
            self.physics.paths.append((self.engine_body, path))
            self.physics.driven_from[self] = start

    def correct(self, pose: Pose, velocity: Vec, angular_velocity: Vec) -> bool:
        """Sets a kinematic body's state, but not the engine's. Returns whether that was a change."""
        state = pose, velocity, angular_velocity
        if state == (self._pose, self._velocity, self._angular_velocity):
            return False
        self._pose, self._velocity, self._angular_velocity = state
        self.physics.driven(self, (*pose.position, *pose.rotation, *velocity, *angular_velocity))
        return True

    @property
    def is_steered(self) -> bool:
        """Whether it is a dynamic body that `steer` has taken out of the hands of all forces."""
        return self.simulated and self.engine_body.is_kinematic

    def steer(self, pose: Pose, centre_velocity: Vec, angular_velocity: Vec) -> None:
        """Puts a dynamic body and its weld group at a pose, to move on at velocities that nothing changes.

        `centre_velocity` (m/s) is that of the group's centre of mass.
        """
        if not self.engine_body.is_kinematic:
            self.engine_body.body_type = rp.RigidBodyType.KINEMATIC_VELOCITY_BASED
        self.engine_body.position = isometry(pose @ self.offset.inverse(), self.physics.origin)
        self.set_velocity(centre_velocity, angular_velocity)
        self.physics.changed(self)

    def stop_steering(self) -> None:
        """Hands it back to the forces, with the velocities that it has."""
        if self.is_steered:
            velocities = from_engine(self.engine_body.linvel), self.angular_velocity
            self.engine_body.body_type = rp.RigidBodyType.DYNAMIC
            self.set_velocity(*velocities)
            self.refresh_contacts()

    def apply_impulse(self, impulse: Vec, point: Vec) -> None:
        """Applies an impulse (N·s) at a point in the world."""
        at = to_engine(point, self.physics.origin)
        self.engine_body.apply_impulse_at_point(to_engine(impulse), at)
        self.physics.changed(self, moved=False)

    def add_force(self, force: Vec, point: Vec, wake: bool = True) -> None:
        """Applies a force (N) at a point in the world, through the coming tick only."""
        at = to_engine(point, self.physics.origin)
        self.engine_body.add_force_at_point(to_engine(force), at, wake)
        self.physics.forced.append(self)

    def add_torque(self, torque: Vec) -> None:
        """Applies a torque (N·m) through the coming tick only, without waking it."""
        self.engine_body.add_torque(to_engine(to_engine(torque)), False)
        self.physics.forced.append(self)


def dynamic_builder(
    inertia: Inertia, centre_velocity: Vec, angular_velocity: Vec
) -> rp.RigidBodyBuilder:
    builder = rp.RigidBody.dynamic().additional_mass_properties(inertia.for_engine())
    builder = builder.linvel(to_engine(centre_velocity)).angvel(angular_velocity)
    return builder.allow_fast_rotation(True)


def finish_dynamic(body: rp.RigidBody, world: rp.PhysicsWorld) -> None:
    # Until this, the mass reads as zero and an impulse does nothing.
    body.recompute_mass_properties_from_colliders(world.colliders)
    activation = body.activation
    activation.linear_threshold, activation.angular_threshold = _SLEEP_SPEED, _SLEEP_ANGULAR_SPEED
    body.activation = activation
