"""Dynamic bodies that are fixed together for good share one body in the engine.

A chain of ordinary joints droops by metres, however many substeps it is given.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..math.transform import IDENTITY, Pose, vec
from .colliders import combined
from .engine import isometry, pose_of
from .rigid_body import Solid, dynamic_builder, finish_dynamic

if TYPE_CHECKING:
    from .world import Space


def shift(space: Space, solids: list[Solid], correction: Pose) -> None:
    """Moves whole welded lumps, at once and without striking anything."""
    for body in {solid.handle: solid.body for solid in solids}.values():
        moved = correction @ pose_of(body.position, space.origin)
        body.position = isometry(moved, space.origin)
    for solid in solids:
        space.changed(solid)


def regroup(space: Space, lumps: list[list[Solid]]) -> None:
    """Makes each list one engine body, keeping every pose and the momentum."""
    solids = [solid for lump in lumps for solid in lump]
    state = {solid: (solid.pose, solid.velocity_at(solid.centre), solid.spin) for solid in solids}
    for handle in dict.fromkeys(solid.handle for solid in solids):
        space.world.remove_body(handle)
    for lump in lumps:
        frame = state[lump[0]][0]
        offsets = [IDENTITY, *(frame.inverse() @ state[solid][0] for solid in lump[1:])]
        parts = [solid.inertia.moved(state[solid][0]) for solid in lump]
        whole = combined(parts)
        masses = np.array([part.mass for part in parts])
        velocities = np.array([state[solid][1] for solid in lump])
        velocity = masses @ velocities / whole.mass
        arms = np.array([part.centre for part in parts]) - whole.centre
        momentum = masses @ np.cross(arms, velocities - velocity)
        for part, solid in zip(parts, lump, strict=True):
            momentum += part.tensor @ state[solid][2]
        spin = np.linalg.lstsq(whole.tensor, momentum, rcond=None)[0]
        damping = masses @ [(s.settings.linear_damping, s.settings.angular_damping) for s in lump]
        inertia = whole.moved(frame.inverse())
        handle = space.world.add_body(
            dynamic_builder(inertia, vec(velocity), vec(spin))
            .position(isometry(frame, space.origin))
            .linear_damping(damping[0] / whole.mass)
            .angular_damping(damping[1] / whole.mass)
        )
        for solid, offset in zip(lump, offsets, strict=True):
            solid.lump, solid.lump_inertia = lump, inertia.moved(offset.inverse())
            solid.mount(handle, offset)
        finish_dynamic(lump[0].body, space.world)
        lump[0].refresh_gravity()
