"""The force and torque in the engine's joints, for all of them at once.

Rapier reports the impulses of solver rows that it has made orthogonal, weighted by inverse mass.
Rebuilding those rows turns the impulses back into a load. That follows the engine's internals, so
tests against Newton-Euler guard the version pin.
"""

from __future__ import annotations

import struct

import numpy as np
import rapier3d as rp

from .. import poses
from ..poses import Array
from .joints import X_TO_Z, Joint
from .states import States

# Rows, in the engine's order: three angular locks, three linear locks, the twist and swing limits.
_LOCKS = {"fixed": (1, 1, 1, 1, 1, 1), "hinge": (0, 1, 1, 1, 1, 1)}
_POINT_LOCKS = (0, 0, 0, 1, 1, 1)
_SIX_FLOATS = struct.Struct("6f").pack
_FROM_ENGINE_AXES = np.kron(np.eye(2), poses.to_matrix(np.array(X_TO_Z.rotation)).T)


class JointRows:
    """Joints that are really in the engine. Loads are on the second solid, in the first's frame."""

    def __init__(self, world: rp.PhysicsWorld, joints: list[Joint]) -> None:
        self.slots = np.array([joint.slot for joint in joints], dtype=int)
        self.bodies = np.array([[s.index for s in j.solids] for j in joints], dtype=int).reshape(
            -1, 2
        )
        self._handles = [joint.handle for joint in joints if joint.handle is not None]
        self.look_into(world)
        self._limited = [
            (row, 6 + column, axis)
            for row, joint in enumerate(joints)
            for column, axis in enumerate((rp.JointAxis.ANG_X, rp.JointAxis.ANG_Y))
            if (joint.twist, joint.swing)[column] is not None
        ]
        self._locks = np.array([_LOCKS.get(j.kind, _POINT_LOCKS) for j in joints], float).reshape(
            -1, 6
        )
        frames = [[frame @ X_TO_Z for frame in joint.frames] for joint in joints]
        self._turns = np.array([[f.rotation for f in pair] for pair in frames]).reshape(-1, 2, 4)
        # Each side's inverse mass at its own end of the joint, in that end's axes. It never changes.
        yields = np.zeros((len(joints), 2, 6, 6))
        ends = [(r, s) for r, j in enumerate(joints) for s in (0, 1) if j.solids[s].dynamic]
        if ends:
            parts = [
                joints[r].solids[s].lump_inertia.moved(frames[r][s].inverse()) for r, s in ends
            ]
            arms = _skew(-np.array([part.centre for part in parts]))
            lever = np.concatenate([arms, np.broadcast_to(np.eye(3), arms.shape)], axis=2)
            # A needle's moment about its own axis rounds to nothing.
            tensors = [p.tensor + 1e-9 * np.trace(p.tensor) * np.eye(3) for p in parts]
            inverse = lever.swapaxes(1, 2) @ np.linalg.inv(tensors) @ lever
            inverse[:, :3, :3] += np.eye(3) / np.array([p.mass for p in parts])[:, None, None]
            yields[tuple(np.array(ends).T)] = inverse
        # With the joints along the last axis, each step below is a few long vector operations.
        self._yields = np.ascontiguousarray(yields.transpose(1, 2, 3, 0))
        self._samples: list[Array] = []

    def look_into(self, world: rp.PhysicsWorld) -> None:
        self._views = [world.impulse_joints[handle] for handle in self._handles]

    def sample(self) -> None:
        """After each substep: the engine remembers only the last."""
        packed = b"".join([_SIX_FLOATS(*view.impulses) for view in self._views])
        impulses = np.zeros((8, len(self._views)))
        impulses[[3, 4, 5, 0, 1, 2]] = np.frombuffer(packed, np.float32).reshape(-1, 6).T
        for joint, row, axis in self._limited:
            if limits := self._views[joint].data.limits(axis):
                impulses[row, joint] = limits.impulse
        self._samples.append(impulses)

    def loads(self, states: States, dt: float) -> Array:
        """(substep, joint, force and torque) for the samples taken since the last call."""
        impulses, self._samples = np.array(self._samples), []
        ends = poses.multiply(states.motion[self.bodies, 3:7], self._turns)
        x, y, z, w = poses.multiply(poses.inverse(ends[:, 0]), ends[:, 1]).T.copy()
        count, eye, v = len(w), np.eye(3)[..., None], np.array([x, y, z])
        skew = np.array([[0 * w, -z, y], [z, 0 * w, -x], [-y, x, 0 * w]])
        axes = (2 * w * w - 1) * eye + 2 * v[:, None] * v + 2 * w * skew
        second = np.einsum("ikn,akbln->aibln", axes, self._yields[1].reshape(2, 3, 2, 3, count))
        inverse_mass = self._yields[0] + np.einsum("aibln,jln->aibjn", second, axes).reshape(
            6, 6, count
        )

        rows = np.zeros((8 if self._limited else 6, 6, count))
        rows[:3, 3:] = np.copysign(0.5, w) * (w * eye - skew)
        rows[3:6, :3] = eye
        rows[:6] *= self._locks.T[:, None]
        if self._limited:
            rows[6, 3] = 1.0
            rows[7, 4:] = np.array([-axes[2, 0], axes[1, 0]]) / np.maximum(
                np.hypot(*axes[1:, 0]), 1e-30
            )
        used = np.flatnonzero([*self._locks.any(axis=0), *[True] * (len(rows) - 6)])
        rows = rows[used]
        for i in np.flatnonzero(used[:-1] < 6):
            shares = np.einsum(
                "rcn,cn->rn", rows[i:], np.einsum("cdn,dn->cn", inverse_mass, rows[i])
            )
            rows[i + 1 :] -= (shares[1:] / np.maximum(shares[0], 1e-30))[:, None] * rows[i]
        loads = np.einsum("srn,rcn->snc", impulses[:, used], rows)
        return np.asarray(loads @ _FROM_ENGINE_AXES / -dt)


def _skew(vectors: Array) -> Array:
    return poses.cross(np.eye(3), vectors[:, None, :])
