"""Joints between bodies. Impulse joints only: the engine's multibody joints panic when edited."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import rapier3d as rp

from ..math.transform import length, rotation_vector
from . import welds
from .engine import SCALE, isometry
from .joint import X_TO_Z, Joint
from .rigid_body import RigidBody

if TYPE_CHECKING:
    from .drives import Drive
    from .world import PhysicsWorld

_MASKS = {
    "fixed": rp.JointAxesMask.LOCKED_FIXED_AXES,
    "hinge": rp.JointAxesMask.LOCKED_REVOLUTE_AXES,
    "slider": rp.JointAxesMask.LOCKED_PRISMATIC_AXES,
    "free": rp.JointAxesMask(0),  # It only keeps its bodies from colliding.
}
# A rigid joint chatters on its limit, and reads too high a load.
_AT_A_LIMIT = rp.SpringCoefficients(60.0, 5.0)
# It doesn't give, but takes a millisecond to close a gap. Within one short step, that would be a blow.
_RIGID = rp.SpringCoefficients(1e6 / math.pi, 1000.0)
_MOST_ITERATIONS = 250
# Shared out between the joints, so that a few are solved very exactly and a thousand quickly.
_SPARE_ITERATIONS = 200
# From this many, if none can break, joints are solved to hold together, and not for their loads' sake.
_CROWD = 100
_FIRST_BOOST, _BOOST_TIME, _BOOST_BUDGET = 30.0, 0.1, 12_000


class Joints:
    """Keeps the engine's joints and weld groups in line with the joints asked for."""

    def __init__(self, physics: PhysicsWorld) -> None:
        self._physics = physics
        self.all: dict[Joint, None] = {}
        self.measured: dict[Joint, None] = {}  # All but those of ragdolls.
        self.revision = 0
        self._on: dict[RigidBody, list[Joint]] = {}
        self._unsettled: dict[RigidBody, None] = {}
        self.are_a_crowd = False  # As of the last `tune`.
        self._tuned, self._boost = 0, 0.0
        self._listed, self._drives = 0, list["Drive"]()
        self._plans: list[tuple[list[RigidBody], float, bool]] = []

    def on(self, body: RigidBody) -> list[Joint]:
        return self._on.get(body, [])

    def add(self, joint: Joint) -> None:
        """Adds a joint. It takes effect at `settle`, so that many can be welded in one go."""
        if joint.is_weld:
            self._close_gap(joint)
        self.all[joint] = None
        for body in joint.bodies:
            self._on.setdefault(body, []).append(joint)
            if body.dynamic:
                self._unsettled[body] = None
        if not joint.limb:
            self.measured[joint] = None
            self._physics.meter.add(joint)

    def remove(self, joint: Joint) -> None:
        """Removes a joint at once, and wakes its bodies."""
        self._take_out(joint)
        del self.all[joint]
        for body in joint.bodies:
            self._on[body].remove(joint)
            if body.dynamic:
                self._unsettled[body] = None
                body.engine_body.additional_pgs_iterations = 0
                body.engine_body.wake_up()
        if not joint.limb:
            del self.measured[joint]
            self._physics.meter.remove(joint)
        self.settle()

    @contextmanager
    def remade(self, body: RigidBody) -> Iterator[None]:
        """Keeps a body's joints, while its body in the engine is replaced."""
        for joint in self.on(body):
            self._take_out(joint)
        yield
        self._unsettled[body] = None
        self.settle()

    def assembly(
        self, body: RigidBody, through: Callable[[Joint], bool] = lambda _: True
    ) -> list[RigidBody]:
        """Returns the dynamic bodies joined to this one, itself first. It stops at any that aren't
        dynamic.
        """
        found = [body] if body.dynamic else []
        seen = set(found)
        for member in found:
            for joint in self.on(member):
                other = joint.other(member)
                if other.dynamic and other not in seen and through(joint):
                    seen.add(other)
                    found.append(other)
        return found

    def is_anchored(self, parts: list[RigidBody]) -> bool:
        """Returns whether any of these is joined to a body that isn't dynamic."""
        return any(not joint.other(part).dynamic for part in parts for joint in self.on(part))

    def _welded_to(self, body: RigidBody) -> list[RigidBody]:
        return self.assembly(body, lambda joint: joint.is_weld)

    def _close_gap(self, joint: Joint) -> None:
        first, second = (joint.bodies[end].pose @ joint.frames[end] for end in (0, 1))
        gap = first.inverse() @ second
        if length(gap.position) < 1e-5 and length(rotation_vector(gap.rotation)) < 1e-5:
            return
        sides = [self._welded_to(body) for body in joint.bodies]
        if joint.bodies[1] in sides[0]:
            return
        stubborn = [
            (any(not j.is_weld for s in side for j in self.on(s)), total_mass(side))
            for side in sides
        ]
        if stubborn[0] >= stubborn[1]:
            welds.shift(self._physics, sides[1], first @ second.inverse())
        else:
            welds.shift(self._physics, sides[0], second @ first.inverse())

    def settle(self) -> None:
        """Brings the engine into line with the joints added and removed."""
        if not self._unsettled:
            return
        touched = dict.fromkeys(member for body in self._unsettled for member in body.weld_group)
        self._unsettled, groups, seen = {}, [], set[RigidBody]()
        for body in touched:
            if body not in seen:
                weld_group = sorted(self._welded_to(body), key=lambda member: member.index)
                seen.update(weld_group)
                if weld_group != body.weld_group:
                    groups.append(weld_group)
        for joint in _joints_of(self, (body for weld_group in groups for body in weld_group)):
            self._take_out(joint)
        welds.regroup(self._physics, groups)
        for joint in _joints_of(self, sorted(seen, key=lambda member: member.index)):
            if joint.handle is None and joint.bodies[0].handle != joint.bodies[1].handle:
                self._put_in(joint)
        self.revision += 1

    def _put_in(self, joint: Joint) -> None:
        a, b = joint.bodies
        builder = rp.GenericJointBuilder(_MASKS.get(joint.type, rp.JointAxesMask.LIN_AXES))
        builder = builder.local_frame1(isometry(a.offset @ joint.frames[0] @ X_TO_Z))
        builder = builder.local_frame2(isometry(b.offset @ joint.frames[1] @ X_TO_Z))
        if joint.twist:
            builder = builder.limits(rp.JointAxis.ANG_X, *joint.engine_range())
        if joint.travel:
            builder = builder.limits(rp.JointAxis.LIN_X, *(end * SCALE for end in joint.travel))
        if joint.swing is not None:
            builder = builder.coupled_axes(rp.JointAxesMask.ANG_Y | rp.JointAxesMask.ANG_Z)
            builder = builder.limits(rp.JointAxis.ANG_Y, -joint.swing, joint.swing)
        builder = builder.softness(_AT_A_LIMIT if joint.is_limited else _RIGID)
        if joint.limb:
            builder = joint.limb.configure(builder)
        if not joint.collide:
            # The joint's own flag would cover everything that is welded to either end.
            joint.filtered = len(a.weld_group) + len(b.weld_group) > 2
            builder = builder.contacts_enabled(joint.filtered)
        engine = self._physics.engine
        joint.handle = engine.impulse_joints.insert(a.handle, b.handle, builder.build(), True)
        if joint.drive:
            joint.drive.put_in()
        if joint.filtered:
            self._physics.contacts.ignore(*joint.bodies)
        elif not joint.collide:
            (a if a.dynamic else b).refresh_contacts()

    def _take_out(self, joint: Joint) -> None:
        if joint.handle is None:
            return
        self._physics.engine.impulse_joints.remove(joint.handle, True)
        if joint.drive:
            joint.drive.take_out()
        a, b = joint.bodies
        if joint.filtered:
            self._physics.contacts.restore(a, b)
        elif not joint.collide:
            (a if a.dynamic else b).refresh_contacts()
        joint.handle, joint.filtered = None, False

    def drive(self) -> None:
        """Sets the motors, springs and friction for the coming tick."""
        if self._listed != self.revision:
            self._listed = self.revision
            self._drives = [j.drive for j in self.measured if j.drive and j.handle is not None]
        for drive in self._drives:
            drive.prepare()

    def tune(self, dt: float) -> None:
        """Sets each assembly's extra iterations for the coming tick.

        A light link that holds a heavy load reads 45% high unless it is iterated enough, most of all as
        it first takes the strain. So a new assembly gets more, and then less and less.
        """
        if self._tuned != self.revision:
            self.are_a_crowd = len(self.measured) >= _CROWD and not any(
                each.drive or min(each.max_force, each.max_torque) < math.inf
                for each in self.measured
            )
            self._tuned, self._boost, self._plans = self.revision, _FIRST_BOOST, self._planned()
        elif not self._boost:
            return
        self._boost = self._boost * math.exp(-dt / _BOOST_TIME) if self._boost > 0.05 else 0.0
        most = max(_BOOST_BUDGET // max(len(self.measured), 1), 1)
        for members, usual, chained in self._plans:
            wanted = max(usual, min(usual * (1 + self._boost), most)) if chained else usual
            for member in members:
                if member.alive:
                    member.engine_body.additional_pgs_iterations = int(wanted)
        self._plans = [plan for plan in self._plans if plan[2]]

    def _planned(self) -> list[tuple[list[RigidBody], float, bool]]:
        """Returns each assembly, its usual extra iterations, and whether a load passes from joint to
        joint.
        """
        plans, seen = [], set[RigidBody]()
        spare = _SPARE_ITERATIONS // max(len(self.measured), 1)
        for body in self._on:
            if body.simulated and not body.is_limb and body not in seen:
                members = self.assembly(body)
                seen.update(members)
                joints = _joints_of(self, members)
                real = sum(joint.handle is not None for joint in joints)
                masses = [member.group_inertia.mass for member in members]
                needed = max(2 * total_mass(members) / min(masses), real * real / 2)
                if self.are_a_crowd:
                    needed = max(2 * max(masses) / min(masses), real / 4)
                needed = needed if real > 1 else 0
                usual = min(max(needed, spare if real else 0), _MOST_ITERATIONS)
                usual = max([usual, *(each.drive.iterations() for each in joints if each.drive)])
                plans.append((members, usual, real > 1 and not self.are_a_crowd))
        return plans


def _joints_of(joints: Joints, bodies: Iterable[RigidBody]) -> list[Joint]:
    return list(dict.fromkeys(joint for body in bodies for joint in joints.on(body)))


def total_mass(bodies: Iterable[RigidBody]) -> float:
    return sum(body.inertia.mass for body in bodies)
