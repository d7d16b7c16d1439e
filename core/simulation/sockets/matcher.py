"""Takes sockets in pairs, connects them and parts them."""

from __future__ import annotations

import functools
import math

from ...errors import EngineError
from ...scenario.bodies import TIME_SLACK
from ...scenario.problems import Problem
from ..bodies.body import Body
from ..entities.context import SimulationContext
from ..joints.joint import JointSet, LiveJoint
from .attraction import attract
from .pairing import Pair, joint_frames, load_centre, pairs_that_go_with
from .search import MAX_PAIRS, CrowdedError, Search
from .socket import Connection, Group, MatchState, Socket
from .withdrawal import Withdrawals

# The engine lets bodies sink this far (m) into each other before it pushes back.
_HARMLESS_OVERLAP = 0.006


class Matcher:
    """Decides which of a world's sockets are connected, and asks `JointSet` for their joints."""

    def __init__(self, context: SimulationContext, joints: JointSet) -> None:
        self._context = context
        self._joints = joints
        self.sockets: list[Socket] = []
        self.connections: dict[LiveJoint, Connection] = {}
        self._search = Search()
        self._groups: dict[tuple[Body, str], Group] = {}
        self._joined: set[frozenset[Body]] = set()
        self._taken: dict[Socket, Pair] = {}
        self._attracting: list[Pair] = []
        # Every pair that has been taken and is still within reach, for `near_miss`.
        self._watched: dict[tuple[int, int], Pair] = {}
        self._cooling: dict[int, list[Socket]] = {}
        self._leaving: dict[Body, int] = {}
        self._withdrawals = Withdrawals()
        self._blocked: list[Pair] = []
        self._dirty = self._unstarted = False

    def add(self, socket: Socket) -> MatchState:
        """Takes in a new socket, and returns its state."""
        settings, body = socket.settings, socket.body
        state = MatchState(len(self.sockets), settings.enabled)
        self.sockets.append(socket)
        self._search.add(settings, body.rigid_body.index, body.rigid_body.dynamic)
        self._search.set_free(state.index, state.enabled)
        if body.motion == "kinematic":
            body.on_dynamic.append(functools.partial(self._note_dynamic, socket))
        if settings.group:
            state.group = self._groups.setdefault((body, settings.group), Group(settings.group))
            state.group.members.append(socket)
        self._unstarted = self._context.tick == 0
        return state

    def _note_dynamic(self, socket: Socket) -> None:
        self._search.set_dynamic(socket.state.index)
        self.refresh(socket)

    def remove(self, socket: Socket) -> None:
        """Parts a socket that is being destroyed, and dissolves its group."""
        if socket.state.connection:
            self.part(socket.state.connection, "disconnect")
        if group := socket.state.group:
            del self._groups[socket.body, group.name]
            for member in group.members:
                member.state.group = None
        socket.state.enabled = False
        self.refresh(socket)

    def refresh(self, socket: Socket) -> None:
        """Works out again whether a socket is free. Call it after anything that could change that."""
        free = socket.state.enabled and not socket.state.connection and not socket.is_cooling
        self._search.set_free(socket.state.index, free)
        if not free and (pair := self._taken.get(socket)):
            del self._taken[pair.male], self._taken[pair.female]
        self._dirty = True

    def candidate_of(self, socket: Socket) -> Socket | None:
        """Returns the partner that is reserved for a socket, if any."""
        if pair := self._taken.get(socket):
            return pair.male if pair.female is socket else pair.female
        return None

    def taken_pairs(self) -> dict[Pair, None]:
        """Returns the pairs that are reserved for each other, in the order that they were taken."""
        return dict.fromkeys(self._taken.values())

    def start(self) -> None:
        """Does the match before tick 0, which is put off until it is needed so that everything is there."""
        if self._unstarted:
            self._unstarted = False
            with self._context.callbacks.deferred():
                self._match(at_start=True)

    def restart(self) -> None:
        """Has the match before tick 0 done again, after bodies have been moved to where they start."""
        self._unstarted = self._context.tick == 0 and bool(self.sockets)

    def pull(self) -> None:
        """Has the pairs that attract pull on each other through the coming tick."""
        for pair in self._attracting:
            if self._taken.get(pair.male) is pair:
                attract(self._context, pair)

    def advance(self) -> None:
        """Ends cooldowns and matches sockets, once the bodies have moved and joints have broken."""
        for socket in self._cooling.pop(self._context.tick, ()):
            self._withdrawals.note_parted(socket)
            self.refresh(socket)
        if self.sockets:
            self._match()
        if self._withdrawals and self._withdrawals.update(self._blocked, self._context.time):
            self._dirty = True

    def match_now(self) -> None:
        """Matches sockets between two ticks, as when a hand has let go of something that is in place."""
        self._dirty = True
        self._match()

    def finish(self) -> None:
        """Reports a `near_miss` for each pair that is still waiting."""
        self.start()
        for key in list(self._watched):
            self._lose(key)

    def part(self, connection: Connection, event: str, **details: float) -> None:
        """Removes a connection, starts its sockets' cooldown and emits `event`."""
        context = self._context
        connection.joint.remove()
        del self.connections[connection.joint]
        self._joined.remove(frozenset((connection.male.body, connection.female.body)))
        for ends in connection.pairs:
            cooldown = max(socket.settings.cooldown for socket in ends)
            cool_at = context.tick + math.ceil((cooldown - TIME_SLACK) * context.settings.rate)
            for socket in ends:
                socket.state.connection, socket.state.cool_at = None, cool_at
                self._withdrawals.note_parted(socket)
                self._leaving[socket.body] = cool_at + 1
                self._cooling.setdefault(max(cool_at, context.tick + 1), []).append(socket)
                self.refresh(socket)
        context.emit(event, connection.male.name, connection.female.name, **details)

    def _broke(self, joint: LiveJoint) -> None:
        force, torque = joint.load
        self.part(self.connections[joint], "break", force=force, torque=torque)

    def _match(self, at_start: bool = False) -> None:
        made: list[Connection] = []
        while self._look() or self._dirty:
            self._dirty = False
            self._take()
            taken = (pair for socket, pair in self._taken.items() if socket is pair.male)
            ready = [pair for pair in taken if pair.in_tolerance]
            fresh = [connection for pair in ready if (connection := self._connect(pair))]
            made += fresh
            # Sockets that were reserved between bodies now joined are free to look elsewhere.
            if not fresh:
                break
        if at_start:
            _share_velocities(made)
        for connection in made:
            self._check_overlap(connection)
        self._joints.settle()

    def _look(self) -> bool:
        states = self._context.physics.states
        try:
            return self._search.update(states.motion, states.take_moved())
        except CrowdedError as error:
            raise EngineError(
                f"over {MAX_PAIRS:,} pairs of sockets are near each other, round "
                f"{self.sockets[error.args[0]].label}; "
                "lower their search_distance, or give them more types"
            ) from None

    def _take(self) -> None:
        """Reserves pairs among all the candidates in order, each socket once."""
        sockets, search, tick = self.sockets, self._search, self._context.tick
        taken: dict[Socket, Pair] = {}
        in_reach = set()
        self._blocked = []
        for (a, b), errors in zip(search.pairs.tolist(), search.errors.tolist(), strict=True):
            male, female = sockets[a], sockets[b]
            if self._joined and frozenset((male.body, female.body)) in self._joined:
                continue
            if not (_can_give(male.body) or _can_give(female.body)):
                continue
            if self._withdrawals and self._withdrawals.blocks(pair := Pair(male, female)):
                pair.measure(*errors)
                self._blocked.append(pair)
                continue
            in_reach.add((a, b))
            if male in taken or female in taken:
                continue
            if (a, b) not in self._watched:
                leaving = any(self._leaving.get(end.body, -1) >= tick for end in (male, female))
                self._watched[a, b] = Pair(male, female, receded=0.0 if leaving else None)
            pair = taken[male] = taken[female] = self._watched[a, b]
            pair.measure(*errors)
        self._taken = taken
        # One pull for each two bodies: a second would only fight the first.
        nearest_last = reversed([pair for pair in taken.values() if pair.attracts])
        self._attracting = list({pair.bodies: pair for pair in nearest_last}.values())
        for key in [key for key in self._watched if key not in in_reach]:
            self._lose(key)

    def _lose(self, key: tuple[int, int]) -> None:
        pair = self._watched.pop(key)
        if pair.bodies not in self._joined and pair.receded is None:
            distance, angle = pair.closest
            names = pair.male.name, pair.female.name
            self._context.emit("near_miss", *names, distance=distance, angle=angle)

    def _connect(self, pair: Pair) -> Connection | None:
        pairs = [] if pair.bodies in self._joined else pairs_that_go_with(pair, self._taken)
        if not pairs:
            return None
        male, female = pairs[0].male, pairs[0].female
        bodies, frames = (female.body, male.body), joint_frames(pairs[0])
        joint = self._joints.add(male.settings, bodies, frames, self._broke, load_centre(pairs))
        joint.names = female.name, male.name
        joint.break_order = male.id
        connection = Connection([(each.male, each.female) for each in pairs], joint)
        connection.apply_motor()
        self.connections[joint] = connection
        self._joined.add(pair.bodies)
        if any(each.attracts for each in pairs) and self._context.tick:
            # Stopping what the attraction set moving is no load to break it with.
            self._joints.soft_landings.append(joint)
        for each in pairs:
            for socket in (each.male, each.female):
                socket.state.connection = connection
                self.refresh(socket)
        self._context.emit("connect", male.name, female.name)
        return connection

    def _check_overlap(self, connection: Connection) -> None:
        joint, context, name = connection.joint.constraint, self._context, connection.male.name
        moving = int(joint.bodies[1].dynamic)
        rigid_body, other = joint.bodies[moving], joint.bodies[1 - moving]
        mated = other.pose @ joint.frames[1 - moving] @ joint.frames[moving].inverse()
        depth = context.physics.contacts.overlap(rigid_body, mated, other) if joint.collide else 0.0
        if depth > _HARMLESS_OVERLAP:
            effect = "will push them apart when they part" if joint.is_weld else "loads their joint"
            message = (
                f'"{rigid_body.name}" and "{other.name}" overlap by {depth * 100:.1f} cm when mated, which '
                f'{effect}; turn off collision on socket "{name}", or move it'
            )
            context.problems.setdefault((name, other.name), Problem(name, message))
        elif joint.type == "fixed":
            # Faces that only touch can't move against each other, and their contact would rattle the joint.
            joint.collide = False


def _can_give(body: Body) -> bool:
    """Returns whether a joint could move a body, as it can't one that is held rigidly."""
    return body.rigid_body.dynamic and not body.rigid_body.is_steered


def _share_velocities(connections: list[Connection]) -> None:
    """Gives a part with no velocity of its own that of the body that it was built mated to."""
    neighbours: dict[Body, list[Body]] = {}
    for connection in connections:
        a, b = connection.male.body, connection.female.body
        neighbours.setdefault(a, []).append(b)
        neighbours.setdefault(b, []).append(a)

    def has_its_own(body: Body) -> bool:
        given = body.settings.linear_velocity or body.settings.angular_velocity
        return body.motion != "dynamic" or given is not None

    known = sorted(filter(has_its_own, neighbours), key=lambda body: body.motion == "dynamic")
    reached = set(known)
    for source in known:
        for body in neighbours[source]:
            if body in reached:
                continue
            part, carrier = body.rigid_body, source.rigid_body
            part.set_velocity(carrier.velocity_at(part.centre), carrier.angular_velocity)
            reached.add(body)
            known.append(body)
