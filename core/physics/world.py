"""The engine's world: what is in it, and its step."""

from __future__ import annotations

import itertools
import math
import os
from collections.abc import Callable
from typing import TYPE_CHECKING

import rapier3d as rp

from ..caching import Cache
from ..errors import EngineError
from ..math.transform import ZERO, Pose, Vec, add, cross, sub, vec
from ..scenario.bodies import BodySettings, WorldSettings
from . import limbs
from .contacts import Contacts
from .engine import SCALE, guarded, isometry, to_engine
from .joints import Joints
from .limits import Limits
from .loads import LoadMeter
from .pace import Pace
from .passing import Passing
from .rigid_body import RigidBody
from .seams import Seams
from .states import States
from .stiffness import Stiffness

if TYPE_CHECKING:
    from .capsule import CharacterProxy

# However low the tick rate, the solver runs at least this often (Hz).
SOLVER_RATE = 480
# At this many joints, and again at twice as many, that rate is halved to keep up with real time.
_MANY_JOINTS = 400
# The engine's origin moves in steps of this, so that scenes near the world's origin keep it.
_ORIGIN_GRID = 64.0
# Metres a second, beyond anything that a setting or a cue can ask for.
_RUNAWAY_SPEED = 5e4
_THREADS = min(os.cpu_count() or 1, 4)


class PhysicsWorld:
    """The engine, and the parts that make up for what it lacks."""

    def __init__(self, settings: WorldSettings) -> None:
        self.rate = settings.rate
        self.cache = Cache()  # A run may put an earlier one's here, before it adds any body.
        self.engine = rp.PhysicsWorld(gravity=to_engine(settings.gravity))
        self.engine.set_num_threads(1)
        self.engine.integration_parameters.length_unit = SCALE
        self.engine.integration_parameters.normalized_max_linear_velocity = 1e5
        self.engine.integration_parameters.max_ccd_substeps = 0  # See `pace`.
        self.origin: Vec = ZERO
        self.owners: dict[rp.ColliderHandle, RigidBody] = {}
        self.hollow: set[rp.ColliderHandle] = set()  # The colliders that are meshes.
        self.paths: list[tuple[rp.RigidBody, Callable[[float], Pose]]] = []
        # Where each kinematic body that moves in the coming tick starts, and likewise for the last.
        self.driven_from: dict[RigidBody, Pose] = {}
        self.moved_from: dict[RigidBody, Pose] = {}
        self.forced: list[RigidBody] = []
        self.character_proxies: dict[rp.ColliderHandle, CharacterProxy] = {}
        self.motor_driven: set[RigidBody] = set()
        self.gravity = settings.gravity
        self.joints, self.meter, self.contacts = Joints(self), LoadMeter(self), Contacts(self)
        self.passing = Passing(self)
        # Each is called after every step of the engine, with how far through the tick that is.
        self.watchers: list[Callable[[float], None]] = []
        self._motors: list[rp.ImpulseJointHandle] = []
        self._states = States()
        self._pace, self._limits, self._seams = Pace(self), Limits(self), Seams(self)
        self.stiffness = Stiffness(self)
        self._substep = 1 / SOLVER_RATE
        self._timing = 0.0, 0, 0.0
        self._centred = False
        self._queries_stale = False

    def centre_on(self, point: Vec) -> None:
        """Puts the engine's origin, where single precision is finest, near the first point given."""
        if not self._centred:
            self.origin = vec(round(value / _ORIGIN_GRID) * _ORIGIN_GRID for value in point)
            self._centred = True

    def add(
        self,
        settings: BodySettings,
        pose: Pose,
        centre_velocity: Vec,
        angular_velocity: Vec,
        is_limb: bool = False,
    ) -> RigidBody:
        """Adds a body at a pose, with the velocity of its centre of mass (m/s) and an angular one (rad/s).

        A limb is a part of a ragdoll, which is made to be steady, and needs no stiffer contacts.
        """
        with guarded(f'building the shape of body "{settings.name}"'):
            body = RigidBody(self, settings)
        self.centre_on(pose.position)
        self._states.add(body)
        if is_limb:
            limbs.insert(body, pose, centre_velocity, angular_velocity)
            self._pace.add(body)
        else:
            self._insert(body, pose, centre_velocity, angular_velocity)
        return body

    def make_dynamic(self, body: RigidBody, settings: BodySettings) -> None:
        """Gives a kinematic body these dynamic settings. It keeps its pose, velocities and joints."""
        pose, spin = body.pose, body.angular_velocity
        velocity = body.velocity_at(pose.position)
        with guarded(f'building the shape of body "{settings.name}"'):
            body.build(settings)
        with self.joints.remade(body):
            self.engine.remove_body(body.handle)
            self._states.dynamic_count += 1
            arm = sub(pose.point(body.inertia.centre), pose.position)
            self._insert(body, pose, add(velocity, cross(spin, arm)), spin)

    def _insert(self, body: RigidBody, pose: Pose, velocity: Vec, angular_velocity: Vec) -> None:
        body.insert(pose, velocity, angular_velocity)
        if body.prepared.is_thin:
            # Merging the contacts of a mesh's triangles is faster, but can rest a body on the far face.
            self.engine.integration_parameters.contact_clustering = False
        for part in (self._pace, self._seams, self.stiffness):
            part.add(body)

    def remove(self, body: RigidBody) -> None:
        """Takes a body out of the engine. It keeps its last pose."""
        body.freeze()
        body.forget_colliders()
        self.engine.remove_body(body.handle)
        self._states.mark(body)
        self._seams.remove(body)

    def changed(self, body: RigidBody | None = None, moved: bool = True) -> None:
        """Notes that something was added, placed or pushed between steps."""
        self._queries_stale |= moved
        if body is not None:
            self._states.mark(body)

    def driven(self, body: RigidBody, motion: tuple[float, ...]) -> None:
        """Notes a kinematic body's new pose, velocity and angular velocity."""
        self._states.drive(body, motion)

    @property
    def states(self) -> States:
        """Every body's state, brought up to date."""
        self._states.refresh(self.engine, self.origin)
        return self._states

    @property
    def queries(self) -> rp.QueryPipeline:
        """The engine's rays and sweeps, brought up to date."""
        if self._queries_stale:
            self.engine.update_query_pipeline()
            self._queries_stale = False
        return self.engine.query_pipeline

    def add_motor(
        self,
        first: rp.RigidBodyHandle,
        second: rp.RigidBodyHandle,
        joint: rp.GenericJoint,
        *on: RigidBody,
    ) -> None:
        """Adds a joint for the coming tick only."""
        self._motors.append(self.engine.impulse_joints.insert(first, second, joint, True))
        self.motor_driven.update(on)
        for body in on:
            self.changed(body, moved=False)

    def step(self, time: float) -> None:
        """Runs one tick, which ends at `time` (s)."""
        self._choose_threads()
        # First what changes the engine's contents: seams swap colliders, and joints are set.
        self._seams.smooth()
        self.passing.advance(1 / self.rate)
        self.joints.drive()
        self.joints.tune(1 / self.rate)
        # Then how finely to step: contacts need `looks`, and the solver `substeps`.
        looks = self._pace.looks(self._top_speed(time))
        measuring = self.meter.begin()
        halvings = min(len(self.joints.measured) // _MANY_JOINTS, 2) if measuring else 0
        solver_rate = max(SOLVER_RATE / 2**halvings, self.stiffness.tune())
        substeps = math.ceil(solver_rate / self.rate - 1e-9)
        with guarded(f"stepping to {time:.3f} s"):
            if measuring:
                self._step_measured(max(substeps, looks), looks, time)
            else:
                dt = 1 / (self.rate * looks)
                for done in range(1, looks + 1):
                    self._solve(done / looks, dt, math.ceil(substeps / looks), time)
        # Loads are read while this tick's motors are still there. Then all that lasts a tick is cleared.
        self._queries_stale = False
        self._states.mark_step()
        if measuring:
            self.meter.finish()
        for body in self.forced:
            body.engine_body.reset_forces(False)
            body.engine_body.reset_torques(False)
        for handle in self._motors:
            self.engine.impulse_joints.remove(handle, True)
        self.paths, self.forced, self._motors, self.motor_driven = [], [], [], set()
        self.moved_from, self.driven_from = self.driven_from, {}

    def _step_measured(self, substeps: int, looks: int, time: float) -> None:
        """Runs each substep as a step of its own, since the engine reports only its last substep's load."""
        dt = 1 / (self.rate * substeps)
        if not self._limits.begin() and self.joints.are_a_crowd and substeps > 1:
            # Nothing can break, so the last substep's load stands for them all.
            is_sampled = self.meter.take_turn()
            unsampled = substeps - 1 if is_sampled else substeps
            ends = [substeps * look // looks for look in range(looks)] + [unsampled]
            for start, end in itertools.pairwise(dict.fromkeys(ends)):
                self._solve(end / substeps, dt * (end - start), end - start, time)
            if is_sampled:
                with self.meter.sampling(0, dt, stands_for=substeps):
                    self._solve(1.0, dt, 1, time)
            return
        for substep in range(substeps):
            parts = self._limits.parts(dt)
            for part in range(1, parts + 1):
                with self.meter.sampling(substep, dt / parts):
                    self._solve((substep + part / parts) / substeps, dt / parts, 1, time)

    def _solve(self, progress: float, dt: float, substeps: int, time: float) -> None:
        """Runs one step of the engine, which ends at `progress` from 0 to 1 through the tick."""
        parameters = self.engine.integration_parameters
        # Contacts start from their last impulses, which would kick if the step has become shorter.
        ratio = min(dt / self._substep, 1.0) if substeps == 1 else 1.0
        if (dt, substeps, ratio) != self._timing:
            self._timing = dt, substeps, ratio
            parameters.dt, parameters.num_solver_iterations = dt, substeps
            parameters.warmstart_coefficient = ratio
        self._substep = dt / substeps
        for engine_body, path in self.paths:
            engine_body.set_next_kinematic_position(isometry(path(progress), self.origin))
        self.engine.step()
        self._check_finite(time)
        for watcher in self.watchers:
            watcher(progress)

    def reconnect(self, engine: rp.PhysicsWorld) -> None:
        """Takes up a restored engine. A copy is made without its engine or any view into that."""
        self.engine = engine
        engine.set_num_threads(1)
        self.contacts.hook()
        self.meter.reconnect()
        self._states.reconnect()
        for capsule in self.character_proxies.values():
            capsule.reconnect()

    def _choose_threads(self) -> None:
        """Uses threads only in a large scene, where they pay. The result is the same with any number."""
        worthwhile = len(self.owners) > 200 and not self.contacts.ignored
        wanted = _THREADS if worthwhile else 1
        if wanted != self.engine.num_threads:
            self.engine.set_num_threads(wanted)

    def _top_speed(self, time: float) -> float:
        speed = self.states.top_speed()
        if speed > _RUNAWAY_SPEED:
            self._blow_up(time, set(self.states.faster_than(_RUNAWAY_SPEED)))
        return speed

    def _check_finite(self, time: float) -> None:
        quarantine = self.engine.quarantine
        if quarantine.is_empty():
            return
        bodies = {
            body
            for handle, body in self.owners.items()
            if body.handle in quarantine.bodies or handle in quarantine.colliders
        }
        self._blow_up(time, bodies)

    def _blow_up(self, time: float, bodies: set[RigidBody]) -> None:
        names = ", ".join(sorted(f'"{body.name}"' for body in bodies)[:5]) or "a character"
        raise EngineError(
            f"the simulation blew up at {time:.3f} s, at {names}. Look for extreme masses, sizes, "
            "speeds or impulses"
        )
