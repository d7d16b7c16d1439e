"""The engine's world: what is in it, and its step."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from typing import TYPE_CHECKING

import rapier3d as rp

from ..errors import EngineError
from ..scenario.bodies import BodySettings, WorldSettings
from ..transform import ZERO, Pose, Vec, vec
from .contacts import Contacts
from .engine import guarded, isometry
from .joints import Joints
from .loads import LoadMeter
from .solid import Solid
from .states import States

if TYPE_CHECKING:
    from .capsule import Capsule

# However low the tick rate, the solver runs and looks for contacts at least this often (Hz).
SOLVER_RATE = 480
CONTACT_RATE = 60
# At this many joints, and again at twice as many, that rate is halved to keep up with real time.
_MANY_JOINTS = 400
_LONGEST_STRIDE = 0.25  # Metres between looks, as far as the solver's rate allows.
# The engine's origin moves in steps of this, so that scenes near the world's origin keep it.
_ORIGIN_GRID = 64.0
# Metres a second, beyond anything that a setting or a cue can ask for.
_RUNAWAY_SPEED = 5e4


class Space:
    def __init__(self, settings: WorldSettings) -> None:
        self.rate = settings.rate
        self.world = rp.PhysicsWorld(gravity=settings.gravity)
        self.world.set_num_threads(1)
        self.world.integration_parameters.normalized_max_linear_velocity = 1e5
        self.origin: Vec = ZERO
        self.owners: dict[rp.ColliderHandle, Solid] = {}
        self.paths: list[tuple[rp.RigidBody, Callable[[float], Pose]]] = []
        self.forced: list[Solid] = []
        self.stand_ins: dict[rp.ColliderHandle, Capsule] = {}
        self.pulled: set[Solid] = set()
        self.gravity = settings.gravity
        self.joints, self.meter, self.contacts = Joints(self), LoadMeter(self), Contacts(self)
        self._pulls: list[rp.ImpulseJointHandle] = []
        self._states = States()
        self._swept: list[Solid] = []
        self._centred = False
        self._queries_stale = False

    def centre_on(self, point: Vec) -> None:
        """Puts the engine's origin, where single precision is finest, near the first point given."""
        if not self._centred:
            self.origin = vec(round(value / _ORIGIN_GRID) * _ORIGIN_GRID for value in point)
            self._centred = True

    def add(self, settings: BodySettings, pose: Pose, centre_velocity: Vec, spin: Vec) -> Solid:
        with guarded(f'building the shape of body "{settings.name}"'):
            solid = Solid(self, settings)
        self.centre_on(pose.position)
        self._states.add(solid)
        solid.insert(pose, centre_velocity, spin)
        return solid

    def remove(self, solid: Solid) -> None:
        solid.freeze()
        solid.forget_colliders()
        self.world.remove_body(solid.handle)
        self._states.mark(solid)

    def changed(self, solid: Solid | None = None, moved: bool = True) -> None:
        """Something was added, placed or pushed between steps."""
        self._queries_stale |= moved
        if solid is not None:
            self._states.mark(solid)

    def driven(self, solid: Solid, motion: tuple[float, ...]) -> None:
        self._states.drive(solid, motion)

    @property
    def states(self) -> States:
        self._states.refresh(self.world, self.origin)
        return self._states

    @property
    def queries(self) -> rp.QueryPipeline:
        if self._queries_stale:
            self.world.update_query_pipeline()
            self._queries_stale = False
        return self.world.query_pipeline

    def pull(
        self,
        first: rp.RigidBodyHandle,
        second: rp.RigidBodyHandle,
        joint: rp.GenericJoint,
        *on: Solid,
    ) -> None:
        """Adds a joint for the coming tick only."""
        self._pulls.append(self.world.impulse_joints.insert(first, second, joint, True))
        self.pulled.update(on)
        for solid in on:
            self.changed(solid, moved=False)

    def step(self, time: float) -> None:
        """One tick, ending at `time`."""
        self._choose_threads()
        self.joints.tune(1 / self.rate)
        measuring = self.meter.begin()
        halvings = min(len(self.joints.all) // _MANY_JOINTS, 2) if measuring else 0
        substeps = math.ceil(SOLVER_RATE / 2**halvings / self.rate - 1e-9)
        steps = min(self._steps_for_speed(time), substeps)
        # The engine reports only its last substep's load, so each is then a step of its own.
        steps = substeps if measuring else steps
        parameters, dt = self.world.integration_parameters, 1 / (self.rate * steps)
        parameters.dt, parameters.num_solver_iterations = dt, math.ceil(substeps / steps)
        with guarded(f"stepping to {time:.3f} s"):
            for done in range(1, steps + 1):
                for body, path in self.paths:
                    body.set_next_kinematic_position(isometry(path(done / steps), self.origin))
                self.world.step()
                self._check_finite(time)
                if measuring:
                    self.meter.sample()
        self._queries_stale = False
        self._states.mark_step()
        if measuring:
            self.meter.finish(steps, dt)
        for solid in self.forced:
            solid.body.reset_forces(False)
            solid.body.reset_torques(False)
        for handle in self._pulls:
            self.world.impulse_joints.remove(handle, True)
        self.paths, self.forced, self._pulls, self.pulled = [], [], [], set()

    def reconnect(self, world: rp.PhysicsWorld) -> None:
        """After being copied, without its engine or any view into that."""
        self.world = world
        world.set_num_threads(1)
        self.contacts.hook()
        self.meter.reconnect()
        for solid in self._states.solids:
            solid.reconnect()
        for capsule in self.stand_ins.values():
            capsule.reconnect()

    def _choose_threads(self) -> None:
        """Threads only cost time in a small scene. The result is the same with any number."""
        wanted = (
            min(os.cpu_count() or 1, 4)
            if len(self.owners) > 200 and not self.contacts.ignored
            else 1
        )
        if wanted != self.world.num_threads:
            self.world.set_num_threads(wanted)

    def _steps_for_speed(self, time: float) -> int:
        """How often to look for contacts in this tick. Also has the engine sweep what is fast."""
        states = self.states
        movers = states.speeds(self.rate / 2)
        fastest = max((speed for _, speed, _ in movers), default=0.0)
        if (
            fastest > _RUNAWAY_SPEED
        ):  # A kinematic body may be that fast, if it cuts to another place.
            runaways = {states.solids[row] for row, speed, _ in movers if speed > _RUNAWAY_SPEED}
            if runaways := {solid for solid in runaways if solid.dynamic}:
                self._blow_up(time, runaways)
        wanted = max(CONTACT_RATE / self.rate, fastest / self.rate / _LONGEST_STRIDE, 1)
        steps = int(2 ** math.ceil(math.log2(wanted) - 1e-9))
        # The engine doesn't sweep two such bodies against each other, so they can't all be.
        risky = self.rate * min(steps, 8) / 2
        fast = [states.solids[row] for row, speed, thickness in movers if speed > risky * thickness]
        for solids, swept in ((self._swept, False), (fast, True)):
            for solid in solids:
                if solid.simulated:
                    solid.body.ccd_enabled = swept
        self._swept = fast
        return steps

    def _check_finite(self, time: float) -> None:
        quarantine = self.world.quarantine
        if quarantine.is_empty():
            return
        solids = {
            solid
            for handle, solid in self.owners.items()
            if solid.handle in quarantine.bodies or handle in quarantine.colliders
        }
        self._blow_up(time, solids)

    def _blow_up(self, time: float, solids: set[Solid]) -> None:
        names = ", ".join(sorted(f'"{solid.name}"' for solid in solids)[:5]) or "a character"
        raise EngineError(
            f"the simulation blew up at {time:.3f} s, at {names}. Look for extreme masses, sizes, "
            "speeds or impulses"
        )
