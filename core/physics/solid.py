"""One rigid body in the engine."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import rapier3d as rp

from ..scenario.bodies import BodySettings
from ..transform import IDENTITY, ZERO, Pose, Vec, add, cross, sub
from . import colliders
from .colliders import Inertia
from .engine import DYNAMIC_BIT, groups, isometry, layer_bits, pose_of

if TYPE_CHECKING:
    from .space import Space

# The engine's own thresholds (5 cm/s and 29°/s) would freeze a slow drift or a small swing.
_SLEEP_SPEED = 0.002
_SLEEP_SPIN = 0.005


class Solid:
    """A body's parts in the engine, and what is needed to make them again."""

    def __init__(self, space: Space, settings: BodySettings) -> None:
        self.space = space
        self.settings = settings
        self.name = settings.name
        self.dynamic = settings.motion == "dynamic"
        self.pieces = colliders.build(settings.shape, self.dynamic)
        self.inertia = (
            colliders.inertia_of(self.pieces, settings.mass, settings.center_of_mass)
            if self.dynamic
            else Inertia(0.0, ZERO, np.zeros((3, 3)))
        )
        self.thickness = colliders.thickness(self.pieces)
        self.index = -1
        self.alive = True
        # The solids that share its engine body, their inertia in its frame, and its place there.
        self.lump = [self]
        self.lump_inertia = self.inertia
        self.offset = IDENTITY
        self.lifts = 0  # How many hands take its weight.
        self.filters = 0  # How many things it passes through.
        self.collider_handles: list[rp.ColliderHandle] = []
        # What the engine doesn't move, and what has been removed, keeps its state here in doubles.
        self._pose = settings.pose
        self._velocity, self._spin = ZERO, ZERO
        self.handle: rp.RigidBodyHandle
        self.body: rp.RigidBody

    def insert(self, pose: Pose, centre_velocity: Vec, spin: Vec) -> None:
        settings, world = self.settings, self.space.world
        self._pose = pose
        if self.dynamic:
            builder = dynamic_builder(self.inertia, centre_velocity, spin)
            builder = builder.linear_damping(settings.linear_damping)
            builder = builder.angular_damping(settings.angular_damping)
            builder = builder.gravity_scale(settings.gravity_factor)
        elif settings.motion == "kinematic":
            builder = rp.RigidBody.kinematic_position_based()
        else:
            builder = rp.RigidBody.fixed()
        self.mount(world.add_body(builder.position(isometry(pose, self.space.origin))), IDENTITY)
        if self.dynamic:
            finish_dynamic(self.body, world)

    def mount(self, handle: rp.RigidBodyHandle, offset: Pose) -> None:
        """Puts its colliders on an engine body, at `offset`."""
        settings, world = self.settings, self.space.world
        self.handle, self.body = handle, world.rigid_bodies[handle]
        self.offset = offset
        layers = layer_bits(settings.layers)
        meets = groups(layers | (DYNAMIC_BIT if self.dynamic and layers else 0), layers)
        self.forget_colliders()
        for shape, pose in self.pieces:
            collider = (
                rp.Collider.new(shape)
                .position(isometry(offset @ pose))
                .density(0.0)
                .friction(settings.friction)
                .friction_combine_rule(rp.CoefficientCombineRule.GEOMETRIC_MEAN)
                .restitution(settings.restitution)
                .restitution_combine_rule(rp.CoefficientCombineRule.MAX)
                .collision_groups(meets)
            )
            self.collider_handles.append(world.add_collider(collider, handle))
            self.space.owners[self.collider_handles[-1]] = self
        if self.filters:
            self.refresh_contacts()
        self.space.changed(self)

    def reconnect(self) -> None:
        if self.alive:
            self.body = self.space.world.rigid_bodies[self.handle]

    def refresh_contacts(self) -> None:
        """The engine ignores a change of rules for bodies that already touch, until they are reshaped."""
        hooks = rp.ActiveHooks.FILTER_CONTACT_PAIRS if self.filters else rp.ActiveHooks.NONE
        for handle in self.collider_handles:
            collider = self.space.world.colliders[handle]
            collider.active_hooks, collider.shape = hooks, collider.shape

    def refresh_gravity(self) -> None:
        lifted = any(part.lifts for part in self.lump)
        self.body.gravity_scale = 0.0 if lifted else self.settings.gravity_factor
        self.body.wake_up()
        self.space.changed(self, moved=False)

    def forget_colliders(self) -> None:
        for handle in self.collider_handles:
            del self.space.owners[handle]
        self.collider_handles = []

    def freeze(self) -> None:
        """Keeps its last pose, for after the engine has let go of it."""
        self._pose, self._velocity, self._spin = self.pose, ZERO, ZERO
        self.alive = False

    @property
    def simulated(self) -> bool:
        return self.dynamic and self.alive

    @property
    def pose(self) -> Pose:
        if not self.simulated:
            return self._pose
        pose = pose_of(self.body.position, self.space.origin)
        return pose if self.offset is IDENTITY else pose @ self.offset

    @property
    def spin(self) -> Vec:
        """Radians a second about the world's axes."""
        return self.body.angvel.to_tuple() if self.simulated else self._spin

    @property
    def centre(self) -> Vec:
        return self.pose.point(self.inertia.centre)

    def velocity_at(self, point: Vec) -> Vec:
        if self.simulated:
            return self.body.velocity_at_point(sub(point, self.space.origin)).to_tuple()
        return add(self._velocity, cross(self._spin, sub(point, self._pose.position)))

    def set_velocity(self, velocity: Vec, spin: Vec) -> None:
        """`velocity` is that of a dynamic body's centre of mass, or of any other's origin."""
        if self.dynamic:
            self.body.linvel, self.body.angvel = rp.Vec3(*velocity), rp.Vec3(*spin)
            self.body.wake_up()
        else:
            self._velocity, self._spin = velocity, spin
        self.space.changed(self, moved=False)

    def drive(self, path: Callable[[float], Pose], velocity: Vec, spin: Vec, cut: bool) -> None:
        """Moves a kinematic body through the coming tick, along `path` from share 0 to 1.

        A `cut` puts it at the end at once, so that it doesn't strike what lies between.
        """
        end = path(1.0)
        if not self.correct(end, velocity, spin):
            return
        if cut:
            self.body.position = isometry(end, self.space.origin)
        else:
            self.space.paths.append((self.body, path))

    def correct(self, pose: Pose, velocity: Vec, spin: Vec) -> bool:
        """Sets a kinematic body's state, but not the engine's. Returns whether that was a change."""
        if (pose, velocity, spin) == (self._pose, self._velocity, self._spin):
            return False
        self._pose, self._velocity, self._spin = pose, velocity, spin
        self.space.driven(self, (*pose.position, *pose.rotation, *velocity, *spin))
        return True

    def apply_impulse(self, impulse: Vec, point: Vec) -> None:
        self.body.apply_impulse_at_point(impulse, sub(point, self.space.origin))
        self.space.changed(self, moved=False)

    def add_force(self, force: Vec, point: Vec, torque: Vec = ZERO, wake: bool = True) -> None:
        """Acts through the coming tick only."""
        self.body.add_force_at_point(force, sub(point, self.space.origin), wake)
        self.body.add_torque(torque, wake)
        self.space.forced.append(self)


def dynamic_builder(inertia: Inertia, centre_velocity: Vec, spin: Vec) -> rp.RigidBodyBuilder:
    return (
        rp.RigidBody.dynamic()
        .additional_mass_properties(inertia.for_engine())
        .linvel(centre_velocity)
        .angvel(spin)
        .allow_fast_rotation(True)
    )


def finish_dynamic(body: rp.RigidBody, world: rp.PhysicsWorld) -> None:
    # Until this, the mass reads as zero and an impulse does nothing.
    body.recompute_mass_properties_from_colliders(world.colliders)
    activation = body.activation
    activation.linear_threshold, activation.angular_threshold = _SLEEP_SPEED, _SLEEP_SPIN
    body.activation = activation
