"""Dynamic bodies that are fixed together for good share one body in the engine.

A chain of ordinary joints droops by metres, however many substeps it is given.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..math.transform import IDENTITY, Pose, vec
from .colliders import Inertia, combined
from .engine import isometry, pose_of
from .rigid_body import RigidBody, dynamic_builder, finish_dynamic

if TYPE_CHECKING:
    from .world import PhysicsWorld


def shift(physics: PhysicsWorld, bodies: list[RigidBody], correction: Pose) -> None:
    """Moves whole weld groups, at once and without striking anything."""
    for engine_body in {body.handle: body.engine_body for body in bodies}.values():
        moved = correction @ pose_of(engine_body.position, physics.origin)
        engine_body.position = isometry(moved, physics.origin)
    for body in bodies:
        physics.changed(body)


def regroup(physics: PhysicsWorld, groups: list[list[RigidBody]]) -> None:
    """Makes each list one engine body, keeping every pose and the momentum."""
    bodies = [body for weld_group in groups for body in weld_group]
    state = {b: (b.pose, b.velocity_at(b.centre), b.angular_velocity) for b in bodies}
    for handle in dict.fromkeys(body.handle for body in bodies):
        physics.engine.remove_body(handle)
    for weld_group in groups:
        frame = state[weld_group[0]][0]
        offsets = [IDENTITY, *(frame.inverse() @ state[body][0] for body in weld_group[1:])]
        parts = [body.inertia.moved(state[body][0]) for body in weld_group]
        whole = combined(parts)
        masses = np.array([part.mass for part in parts])
        velocities = np.array([state[body][1] for body in weld_group])
        velocity = masses @ velocities / whole.mass
        arms = np.array([part.centre for part in parts]) - whole.centre
        momentum = masses @ np.cross(arms, velocities - velocity)
        for part, body in zip(parts, weld_group, strict=True):
            momentum += part.tensor @ state[body][2]
        angular_velocity = np.linalg.lstsq(whole.tensor, momentum, rcond=None)[0]
        dampings = [(b.settings.linear_damping, b.settings.angular_damping) for b in weld_group]
        linear, angular = masses @ dampings / whole.mass
        inertia = whole.moved(frame.inverse())
        builder = dynamic_builder(inertia, vec(velocity), vec(angular_velocity))
        builder = builder.position(isometry(frame, physics.origin))
        handle = physics.engine.add_body(builder.linear_damping(linear).angular_damping(angular))
        for body, offset in zip(weld_group, offsets, strict=True):
            body.weld_group, body.group_inertia = weld_group, inertia.moved(offset.inverse())
            body.mount(handle, offset)
        finish_dynamic(weld_group[0].engine_body, physics.engine)
        weld_group[0].refresh_gravity()


def burden(physics: PhysicsWorld, body: RigidBody, owner: object, load: Inertia | None) -> None:
    """Has a dynamic body bear a load in its frame, in place of any from that owner. It moves on as it was."""
    body.burdens.pop(owner, None)
    if load:
        body.burdens[owner] = load
    body.inertia = combined([body.own_inertia, *body.burdens.values()])
    whole = combined([part.inertia.moved(part.offset) for part in body.weld_group])
    velocity = body.velocity_at((body.pose @ body.offset.inverse()).point(whole.centre))
    for part in body.weld_group:
        part.group_inertia = whole.moved(part.offset.inverse())
    body.engine_body.set_additional_mass_properties(whole.for_engine())
    body.engine_body.recompute_mass_properties_from_colliders(physics.engine.colliders)
    body.set_velocity(velocity, body.angular_velocity)
    physics.stiffness.add(body)
    physics.joints.revision += 1
