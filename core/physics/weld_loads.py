"""The load in welds, which the engine knows nothing of: from the motion of the parts on one side."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..math import arrays
from ..math.arrays import Array
from ..math.transform import rotate, vec
from .joint import Joint
from .rigid_body import RigidBody

if TYPE_CHECKING:
    from .world import PhysicsWorld


class WeldTree:
    """One weld group's welds. Where they form a ring, the one that closes it reads zero."""

    def __init__(self, physics: PhysicsWorld, weld_group: list[RigidBody]) -> None:
        self._physics = physics
        self.parts: list[RigidBody] = []
        self.welds: list[Joint] = []
        parents: list[int] = []
        pending: list[tuple[RigidBody, Joint | None, int]] = [(weld_group[0], None, -1)]
        seen = {weld_group[0]}
        # Depth first, so that everything beyond a weld is one run of `parts`.
        while pending:
            body, weld, parent = pending.pop()
            self.parts.append(body)
            parents.append(parent)
            if weld:
                self.welds.append(weld)
            for joint in physics.joints.on(body):
                if joint.is_weld and joint.other(body) not in seen:
                    seen.add(joint.other(body))
                    pending.append((joint.other(body), joint, len(self.parts) - 1))
        self._ends = np.arange(1, len(parents) + 1)
        for child in range(len(parents) - 1, 0, -1):
            self._ends[parents[child]] = max(self._ends[parents[child]], self._ends[child])
        self.slots = np.array([weld.slot for weld in self.welds])
        self._rows = np.array([part.index for part in self.parts])
        self._masses = np.array([part.inertia.mass for part in self.parts])[:, None]
        self._centres = np.array([part.inertia.centre for part in self.parts])
        self._tensors = np.array([part.inertia.tensor for part in self.parts])
        self._firsts = np.array([weld.bodies[0].index for weld in self.welds])
        frames = (weld.frames[0] for weld in self.welds)
        self._frames = np.array([(*frame.position, *frame.rotation) for frame in frames])
        on_second = [weld.bodies[1] is self.parts[n] for n, weld in enumerate(self.welds, 1)]
        self._signs = np.where(on_second, 1.0, -1.0)[:, None]
        self.begin()

    def begin(self) -> None:
        """Notes the parts' momenta before a tick."""
        self._before = self._momenta()
        self._firsts_before = self._physics.states.motion[self._firsts]

    def _momenta(self) -> tuple[Array, Array, Array]:
        states = self._physics.states
        motion, angular_velocity = states.motion[self._rows], states.angular_velocity[self._rows]
        axes = arrays.to_matrix(motion[:, 3:7])
        arms = (axes @ self._centres[..., None])[..., 0]
        turning = (axes @ self._tensors @ axes.swapaxes(1, 2) @ angular_velocity[..., None])[..., 0]
        moving = self._masses * (motion[:, 7:] + arrays.cross(angular_velocity, arms))
        return motion[:, :3] + arms, moving, turning

    def loads(self, dt: float, joint_loads: Array) -> Array:
        """Returns the load on each weld's second body, in its first frame, over the tick since `begin`."""
        physics, lead = self._physics, self.parts[0]
        centres, moving, turning = self._momenta()
        # These are means over the tick, so they act where the parts were halfway through it.
        centres = (centres + self._before[0]) / 2
        origin = centres[0]
        gravity = np.array(physics.gravity) * lead.engine_body.gravity_scale
        drag = moving * lead.engine_body.linear_damping
        force = (moving - self._before[1]) / dt - self._masses * gravity + drag
        torque = (turning - self._before[2]) / dt + arrays.cross(centres - origin, force)
        outside = np.array([self._outside(part, origin, joint_loads) for part in self.parts])
        needed = np.hstack([force, torque]) - outside
        # What is left over (friction, a hand's pull) is put down to the part that is pushed hardest.
        motor_driven = [part in physics.motor_driven for part in self.parts]
        support = motor_driven.index(True) if any(motor_driven) else np.abs(outside).sum(1).argmax()
        needed[support] -= needed.sum(0)
        running = np.vstack([np.zeros(6), np.cumsum(needed, axis=0)])
        beyond = (running[self._ends[1:]] - running[1:-1]) * self._signs
        firsts = np.array([self._firsts_before, physics.states.motion[self._firsts]])
        places = firsts[..., :3] + arrays.rotate(firsts[..., 3:7], self._frames[:, :3])
        arms = places.mean(0) - origin
        halfway = arrays.blend(firsts[0, :, 3:7], firsts[1, :, 3:7], np.array(0.5))
        back = arrays.inverse(arrays.multiply(halfway, self._frames[:, 3:]))
        about_weld = beyond[:, 3:] - arrays.cross(arms, beyond[:, :3])
        return np.hstack([arrays.rotate(back, beyond[:, :3]), arrays.rotate(back, about_weld)])

    def _outside(self, part: RigidBody, origin: Array, joint_loads: Array) -> Array:
        """Returns the contacts and other joints on a part, as a force and a torque about `origin`."""
        pushes, torque = self._physics.contacts.pushes_on(part), np.zeros(3)
        for joint in self._physics.joints.on(part):
            if joint.handle is not None:
                frame, far_end = joint.ends()
                load = joint_loads[joint.slot] * (1 if joint.bodies[1] is part else -1)
                pushes.append((rotate(frame.rotation, vec(load[:3])), far_end.position))
                torque += rotate(frame.rotation, vec(load[3:]))
        if not pushes:
            return np.zeros(6)
        forces, points = np.array(pushes).swapaxes(0, 1)
        torque += arrays.cross(points - origin, forces).sum(0)
        return np.concatenate([forces.sum(0), torque])
