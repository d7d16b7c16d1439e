"""The force and torque in the engine's joints, for all of them at once.

Rapier reports the impulses of solver rows that it has made orthogonal, weighted by inverse mass.
Rebuilding those rows turns the impulses back into a load. That follows the engine's internals, so
tests against Newton-Euler guard the version pin.
"""

from __future__ import annotations

import struct

import numpy as np
import rapier3d as rp

from ..math import arrays
from ..math.arrays import Array
from .axis_inertia import inverse_masses
from .engine import RAW_POSES, SCALE
from .joint import X_TO_Z, Joint

# Rows, in the engine's order: three angular locks, three linear locks, the limit about or along X,
# and the swing limit.
_LOCKS = {"fixed": (1, 1, 1, 1, 1, 1), "hinge": (0, 1, 1, 1, 1, 1), "slider": (1, 1, 1, 0, 1, 1)}
_POINT_LOCKS = (0, 0, 0, 1, 1, 1)
_ROW_SCALES = SCALE ** np.array([2, 2, 2, 1, 1, 1, 2, 2])[:, None]
_LIMIT_ROWS = ((6, rp.JointAxis.ANG_X), (7, rp.JointAxis.ANG_Y), (6, rp.JointAxis.LIN_X))
_SIX_FLOATS = struct.Struct("6f").pack
_FROM_ENGINE_AXES = np.kron(np.eye(2), arrays.to_matrix(np.array(X_TO_Z.rotation)).T)


class JointRows:
    """Joints that are really in the engine. Loads are on the second body, in the first's frame."""

    def __init__(self, engine: rp.PhysicsWorld, joints: list[Joint]) -> None:
        self.slots = np.array([joint.slot for joint in joints], dtype=int)
        self._bodies = list(dict.fromkeys(body for joint in joints for body in joint.bodies))
        columns = {body: column for column, body in enumerate(self._bodies)}
        self._ends = np.array([[columns[body] for body in joint.bodies] for joint in joints])
        self._handles = [joint.handle for joint in joints if joint.handle is not None]
        self.look_into(engine)
        self._limited = [
            (column, *limit_row)
            for column, joint in enumerate(joints)
            for limit_row, limit in zip(
                _LIMIT_ROWS, (joint.twist, joint.swing, joint.travel), strict=True
            )
            if limit is not None
        ]
        self._drives = [(column, each.drive) for column, each in enumerate(joints) if each.drive]
        self._slides = np.array([joint.type == "slider" for joint in joints])
        self._scales = np.tile(_ROW_SCALES, len(joints))
        self._scales[6, self._slides] = SCALE
        self._locks = np.array([_LOCKS.get(joint.type, _POINT_LOCKS) for joint in joints], float)
        self._are_points = not (self._limited or self._locks[:, :3].any())
        frames = [[frame @ X_TO_Z for frame in joint.frames] for joint in joints]
        sides = [(j.bodies[s], frames[r][s]) for r, j in enumerate(joints) for s in (0, 1)]
        rotations = [(body.offset @ frame).rotation for body, frame in sides]
        self._rotations = np.reshape(rotations, (-1, 2, 4))
        self._anchors = np.reshape([(b.offset @ frame).position for b, frame in sides], (-1, 2, 3))
        # Each side's inverse mass at its own end of the joint, in that end's axes. It never changes.
        yields = np.zeros((len(joints), 2, 6, 6))
        ends = [(r, s) for r, j in enumerate(joints) for s in (0, 1) if j.bodies[s].dynamic]
        if ends:
            parts = [b.group_inertia.moved(frame.inverse()) for b, frame in sides if b.dynamic]
            yields[tuple(np.array(ends).T)] = inverse_masses(parts)
        # With the joints along the last axis, each step below is a few long vector operations.
        self._yields = np.ascontiguousarray(yields.transpose(1, 2, 3, 0))
        self._samples: list[Array] = []
        self._poses: list[bytes] = []
        self._efforts: list[float] = []

    def look_into(self, engine: rp.PhysicsWorld) -> None:
        self._views = [engine.impulse_joints[handle] for handle in self._handles]

    def note_poses(self) -> None:
        """Notes where the bodies are before a step, since the engine builds its rows from that."""
        self._poses += [body.engine_body.position.to_bytes() for body in self._bodies]

    def note_impulses(self, dt: float) -> None:
        """Notes the impulses after a step of `dt` (s), since the engine remembers only the last."""
        packed = b"".join([_SIX_FLOATS(*view.impulses) for view in self._views])
        impulses = np.zeros((8, len(self._views)))
        impulses[[3, 4, 5, 0, 1, 2]] = np.frombuffer(packed, np.float32).reshape(-1, 6).T
        for joint, row, axis in self._limited:
            if limits := self._views[joint].data.limits(axis):
                impulses[row, joint] = limits.impulse
        self._samples.append(impulses / self._scales)
        self._efforts += [drive.impulse(dt) for _, drive in self._drives]

    def impulses(self) -> tuple[Array, Array]:
        """(step, joint, linear and angular impulse) for the steps noted since the last call.

        With them come the rotations that take each from the first frame's axes to the second's.
        """
        steps = len(self._samples)
        impulses = np.concatenate(self._samples, axis=1)
        raw = np.frombuffer(b"".join(self._poses), RAW_POSES).reshape(steps, -1)
        efforts = np.reshape(self._efforts, (steps, -1))
        self._samples, self._poses, self._efforts = [], [], []
        turns = arrays.normalised(raw["rotation"].astype(float))[:, self._ends]
        ends = arrays.multiply(turns, self._rotations)
        between = arrays.multiply(arrays.inverse(ends[:, :, 0]), ends[:, :, 1])
        travel = None
        if self._slides.any():
            anchors = raw["position"][:, self._ends] / SCALE + arrays.rotate(turns, self._anchors)
            apart = arrays.rotate(
                arrays.inverse(ends[:, :, 0]), anchors[:, :, 1] - anchors[:, :, 0]
            )
            travel = (apart[..., 0] * self._slides).ravel()
        used, rows = self._rows(between.reshape(-1, 4), travel, steps)
        loads = np.einsum("rn,rcn->nc", impulses[used], rows).reshape(steps, -1, 6)
        if self._drives:  # The engine leaves a motor's row as it is.
            driven = [column for column, _ in self._drives]
            loads[:, driven, np.where(self._slides[driven], 0, 3)] -= efforts
        back = np.concatenate([-between[..., :3] @ _FROM_ENGINE_AXES[:3, :3], between[..., 3:]], -1)
        return -loads @ _FROM_ENGINE_AXES, back

    def _rows(self, between: Array, travel: Array | None, steps: int) -> tuple[Array, Array]:
        """Returns which rows any joint uses, and those as the engine made them, for each joint in each
        step.
        """
        x, y, z, w = between.T.copy()
        count, eye, v = len(w), np.eye(3)[..., None], np.array([x, y, z])
        skew = np.array([[0 * w, -z, y], [z, 0 * w, -x], [-y, x, 0 * w]])
        axes = (2 * w * w - 1) * eye + 2 * v[:, None] * v + 2 * w * skew
        if self._are_points:
            return np.arange(3, 6), _point_rows(np.tile(self._yields[:, :3, :3], steps), axes)
        yields, locks = np.tile(self._yields, steps), np.tile(self._locks.T, steps)
        second = np.einsum("ikn,akbln->aibln", axes, yields[1].reshape(2, 3, 2, 3, count))
        first = yields[0] if travel is None else _slid(yields[0], travel)
        inverse_mass = first + np.einsum("aibln,jln->aibjn", second, axes).reshape(6, 6, count)

        rows = np.zeros((8 if self._limited else 6, 6, count))
        rows[:3, 3:] = np.copysign(0.5, w) * (w * eye - skew)
        rows[3:6, :3] = eye
        rows[:6] *= locks[:, None]
        if self._limited:
            slides = np.tile(self._slides, steps)
            rows[6, 0], rows[6, 3] = slides, ~slides
            lean = np.maximum(np.hypot(*axes[1:, 0]), 1e-30)
            rows[7, 4:] = np.array([-axes[2, 0], axes[1, 0]]) / lean
        used = np.flatnonzero([*np.asarray(self._locks.any(axis=0)), *[True] * (len(rows) - 6)])
        rows = rows[used]
        for i in np.flatnonzero(used[:-1] < 6):
            weighted = np.einsum("cdn,dn->cn", inverse_mass, rows[i])
            factors = np.einsum("rcn,cn->rn", rows[i:], weighted)
            rows[i + 1 :] -= (factors[1:] / np.maximum(factors[0], 1e-30))[:, None] * rows[i]
        return used, rows


def _point_rows(yields: Array, axes: Array) -> Array:
    """Returns the three rows of joints that lock only their position, which need no angular terms."""
    turned = np.einsum("iln,jln->ijn", np.einsum("ikn,kln->iln", axes, yields[1]), axes)
    (xx, xy, xz), (_, yy, yz), _ = yields[0] + turned
    xx = np.maximum(xx, 1e-30)
    z_on_y = (yz - xz * xy / xx) / np.maximum(yy - xy * xy / xx, 1e-30)
    rows = np.zeros((3, 6, len(xx)))
    rows[[0, 1, 2], [0, 1, 2]] = 1
    rows[1, 0], rows[2, 0], rows[2, 1] = -xy / xx, (z_on_y * xy - xz) / xx, -z_on_y
    return rows


def _slid(inverse_mass: Array, travel: Array) -> Array:
    """Returns inverse masses at points `travel` (m) along X, where a slider's second frame has got to."""
    shift = np.tile(np.eye(6)[..., None], len(travel))
    shift[5, 1], shift[4, 2] = travel, -travel
    return np.asarray(np.einsum("kin,kln,ljn->ijn", shift, inverse_mass, shift))
