"""A live character, and the two ways it can be: free, or carried by a body."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from ...errors import InvalidValueError, RefusedError
from ...math.transform import (
    IDENTITY,
    NO_ROTATION,
    UP,
    ZERO,
    Pose,
    Vec,
    about_z,
    add,
    from_rotation_vector,
    heading,
    heading_along,
    inverse,
    length,
    level,
    multiply,
    rotate,
    rotation_between,
    scaled,
    smoothstep,
)
from ...physics.capsule import CharacterProxy
from ...physics.rigid_body import RigidBody
from ...scenario.bodies import VELOCITY
from ...scenario.characters import AIM_AHEAD, JOINTS, NODES, AttachSettings, CharacterSettings
from ...scenario.cues import USUAL_SPEED, WALKING_SPEED
from ...scenario.problems import Problem
from ...settings.value_types import Choice, Flag, Vector
from ..bodies.body import Body, OnBody
from ..entities.entity import Entity, GrabberParent, SimulationContext, command
from . import exits
from .attachment import Attachment, about_node
from .controller import CROUCH, CharacterController
from .steering import MoveGoal

RIGHTING_TIME = 0.3
_ANY_NODE = Choice(**dict.fromkeys((*NODES, *JOINTS), ""))


@dataclass
class Righting:
    """The tilt that a rider left with, which is shown dying away after the capsule is upright."""

    tilt: Vec
    pivot: Vec
    start: float


class Character(GrabberParent):
    noun = "character"

    def __init__(self, context: SimulationContext, settings: CharacterSettings) -> None:
        super().__init__(context, settings)
        self._settings = settings
        self._controller = CharacterController(context.physics, settings, context.settings.gravity)
        self._attachment: Attachment | None = None
        self._righting: Righting | None = None
        self._last: Pose | None = None
        self._gaze = NO_ROTATION  # From straight ahead, in its own axes.

    @property
    def settings(self) -> CharacterSettings:
        return self._settings

    @property
    def transform(self) -> Pose:
        """The pose of its feet."""
        if self._last:
            return self._last
        if self._attachment:
            return self._attachment.body.transform @ self._attachment.local_at(self._context.time)
        pose, righting = self._controller.pose, self._righting
        if righting is None:
            return pose
        left = 1 - smoothstep((self._context.time - righting.start) / RIGHTING_TIME)
        rotation = multiply(from_rotation_vector(scaled(righting.tilt, left)), pose.rotation)
        return about_node(pose.point(righting.pivot), rotation, righting.pivot)

    @property
    def up(self) -> Vec:
        return rotate(self.rotation, UP) if self._attachment else UP

    @property
    def velocity(self) -> Vec:
        if not self.is_valid:
            return ZERO
        if self._attachment:
            return self._attachment.body.rigid_body.velocity_at(self.position)
        return self._controller.velocity

    @property
    def scale(self) -> float:
        return self._attachment.scale if self._attachment else self._controller.scale

    @property
    def is_attached(self) -> bool:
        return self._attachment is not None

    @property
    def attached_body(self) -> Body | None:
        return self._attachment.body if self._attachment else None

    @property
    def is_grounded(self) -> bool:
        if self._attachment or not self.is_valid:
            return False
        self._controller.settle()
        return self._controller.stance is not None

    @property
    def is_crouching(self) -> bool:
        return self._controller.crouching

    @property
    def seat(self) -> Any:
        attachment = self._attachment
        return (
            attachment.target if attachment and attachment.target is not attachment.body else None
        )

    def node(self, name: str) -> Vec:
        """Where one of its nodes is in the world, as it is posed."""
        return self.node_pose(name).position

    def node_pose(self, name: str) -> Pose:
        """With the node's turn from rest."""
        name, attachment = self._read("node", _ANY_NODE, name), self._attachment
        if not (attachment and attachment.posed_node):
            return self.transform @ Pose(self._node(name))
        posed = attachment.posed_node(name, self._context.time)
        return self.transform @ Pose(scaled(posed.position, self.scale), posed.rotation)

    @command
    def attach(
        self, /, body: Body | str, settings: AttachSettings | None = None, **fields: Any
    ) -> None:
        """Takes `position`, `rotation` or `rotation_euler`, `keep_pose` and `ease`."""
        found = self._context.find(body, Body, f"{self.label}: what it attaches to")
        try:
            chosen = AttachSettings.merged(settings, fields)
        except InvalidValueError as error:
            raise self._invalid(error) from None
        local = found.transform.inverse() @ self.transform if chosen.keep_pose else chosen.pose
        self._board(Attachment(found, local, found, self._settings.scale, ease=chosen.ease))

    @command
    def detach(self) -> None:
        """Lets go with the body's velocity. Harmless when already free."""
        self._leave()

    @command
    def walk(self, velocity: Vec) -> None:
        """In world axes, relative to the ground, until told otherwise."""
        velocity = self._read("velocity", VELOCITY, velocity)
        self._free_controller("walk").head_for(level(velocity))

    @command
    def walk_to(
        self,
        position: Vec | None = None,
        target: Entity | str | None = None,
        speed: float = USUAL_SPEED,
    ) -> None:
        """Straight there, sliding along what is in the way, and stops."""
        if (position is None) == (target is None):
            raise InvalidValueError(f"{self.label}: walk_to needs position or target, but not both")
        goal = MoveGoal(
            self._read("speed", WALKING_SPEED, speed),
            self._read("position", Vector(), ZERO if position is None else position),
        )
        if target is not None:
            goal.target = entity = self._context.find(
                target, Entity, f"{self.label}: where it walks to"
            )
            body = entity.body if isinstance(entity, OnBody) else entity
            if isinstance(body, Body):
                goal.body, goal.is_body = body.rigid_body, body is entity
            elif isinstance(entity, Character):
                goal.clearance = 1.1 * (
                    self._controller.capsule.radius + entity._controller.capsule.radius
                )
        self._free_controller("walk").head_for(ZERO, goal)
        self._controller.looks, self._gaze = False, NO_ROTATION

    @command
    def look(self, direction: Vec) -> None:
        """Aims its grabbers that way. On its feet it turns to face that way too, until a `walk_to`."""
        direction = self._read("direction", Vector(""), direction)
        if not any(direction):
            raise InvalidValueError(f"{self.label}: direction can't be zero")
        controller = self._controller
        controller.looks = True
        if not self._attachment and any(level(direction)):
            controller.heading += math.remainder(
                heading_along(direction) - controller.heading, math.tau
            )
        own = rotate(
            inverse(self.rotation if self._attachment else controller.pose.rotation), direction
        )
        pitch = math.atan2(own[2], length(level(own)))
        turn = heading_along(own) if length(level(own)) > 1e-9 * length(own) else 0.0
        self._gaze = multiply(about_z(turn), from_rotation_vector((-pitch, 0.0, 0.0)))

    @command
    def jump(self) -> None:
        """From the ground, or out of a seat that has `jump_to_exit`."""
        if self._attachment and self._attachment.jump_leaves:
            self._leave()
        elif not self._free_controller("jump").jump():
            raise RefusedError(f"{self.label} can't jump in the air; wait until it has landed")

    @command
    def crouch(self, value: bool = True) -> None:
        value = self._read("value", Flag(), value)
        if not self._free_controller("crouch").crouch(value):
            raise RefusedError(
                f"{self.label} has no room to stand up; move it out from under the roof"
            )

    def _free_controller(self, wish: str) -> CharacterController:
        if self._attachment:
            raise RefusedError(
                f"{self.label} can't {wish} while it is on {self._attachment.target.label}; detach it first"
            )
        return self._controller

    def _node(self, name: str) -> Vec:
        """From its feet, as it stands or crouches."""
        x, y, z = scaled(self._settings.node(name), self.scale)
        return x, y, z * (CROUCH if self._controller.crouching else 1.0)

    def _collider(self) -> CharacterProxy:
        return self._controller.capsule

    def _velocity_at(self, point: Vec) -> Vec:
        return self._attachment.body._velocity_at(point) if self._attachment else self.velocity

    def _grabber_pose(self) -> Pose:
        return Pose(self._node("view"), AIM_AHEAD)

    def _gaze_pose(self) -> Pose:
        if self._gaze == NO_ROTATION:
            return IDENTITY
        return about_node(self._node("view"), self._gaze, self._node("view"))

    def _support(self) -> RigidBody | None:
        if self._attachment:
            return self._attachment.body._vehicle()
        self._controller.settle()
        return self._controller.stance.body if self._controller.stance else None

    def _next_pose(self) -> Pose:
        if self._attachment:
            return self._attachment.body._next_pose() @ self._attachment.local_at(
                self._context.time
            )
        pose, dt = self.transform, self._context.dt
        turn = about_z(self._controller.turn_rate * dt)
        return Pose(add(pose.position, self.velocity, dt), multiply(turn, pose.rotation))

    def _board(self, attachment: Attachment) -> None:
        before, scale = self.transform, self.scale
        self._unhook()
        self._controller.pick_up()
        attachment.start = self._context.time
        if attachment.ease > 0:
            attachment.entry = attachment.body.transform.inverse() @ before
        self._attachment, self._righting, self._gaze = attachment, None, NO_ROTATION
        attachment.body._dependants.insert(0, self._leave)
        self._note_teleport(before, scale)
        self._context.emit("attach", self.name, attachment.target.name)

    def _unhook(self) -> None:
        attachment, self._attachment = self._attachment, None
        if attachment:
            attachment.body._dependants.remove(self._leave)
            self._context.emit("detach", self.name, attachment.target.name)
            if attachment.on_leave:
                attachment.on_leave()

    def _leave(self) -> None:
        attachment = self._attachment
        if attachment is None:
            return
        before, rigid_body, controller = (
            self.transform,
            attachment.body._vehicle(),
            self._controller,
        )
        if attachment.exit:
            pose, name, carrier = attachment.exit()
            node = scaled(self._settings.node(name), controller.scale)
        else:
            pose, carrier = Pose(before.point(attachment.pivot), before.rotation), attachment.body
            node = scaled(attachment.pivot, controller.scale / attachment.scale)
        upright = about_node(pose.position, about_z(heading(pose.rotation)), node)
        velocity = carrier.rigid_body.velocity_at(pose.position) if carrier else ZERO
        controller.put_down(
            upright, velocity, rigid_body, controller.terrain.is_floor(rotate(pose.rotation, UP))
        )
        self._unhook()
        self._gaze = NO_ROTATION
        if attachment.exit:
            self._stand_at_exit(
                attachment, before.point(scaled(self._settings.node("hips"), attachment.scale))
            )
        else:
            controller.stand_up(upright.point(self._node("hips")), at_once=node != ZERO)
        if attachment.rights_slowly and not attachment.exit:
            tilt = rotation_between(upright.rotation, before.rotation)
            self._righting = Righting(tilt, node, self._context.time)
        self._note_teleport(before, attachment.scale)

    def _stand_at_exit(self, attachment: Attachment, seated_hips: Vec) -> None:
        """If the exit isn't free, at the nearest spot that is or, failing that, where it sat."""
        controller, wanted, hips = self._controller, self._controller.feet, self._node("hips")
        # A little above the cushion, so that a look from there doesn't graze it.
        seat = add(seated_hips, UP, controller.capsule.radius / 2)
        obstacles = exits.obstacles_at(controller.terrain, wanted, seat)
        if not obstacles:
            controller.stand_up(controller.pose.point(hips), at_once=False)
            return
        if spot := exits.nearest_free_spot(controller.terrain, wanted, seat, obstacles):
            controller.feet = spot
        else:
            controller.feet = about_node(seated_hips, controller.pose.rotation, hips).position
            controller.stand_up(seated_hips, at_once=True)
        obstacle = f'"{obstacles[0].name}"' if obstacles[0] else "another character"
        self._context.problems[attachment.target.name, self.name, "exit"] = Problem(
            attachment.target.name,
            f'the exit of {attachment.target.label} is blocked by {obstacle}, so "{self.name}" was put '
            f"{math.dist(wanted, controller.feet):.2f} m from it; move the exit to where there is room "
            "to stand",
        )

    def _note_teleport(self, before: Pose, scale: float) -> None:
        after = self.transform
        turned = length(rotation_between(before.rotation, after.rotation))
        if (
            scale != self.scale
            or turned > 1e-4
            or math.dist(before.position, after.position) > 1e-4
        ):
            self._context.mark_teleport(self.name)
            for follow in self.on_teleport:
                follow()

    def _was_cut(self) -> bool:
        return self._attachment is not None and self._attachment.body._was_cut()

    def _prepare(self) -> None:
        if not self._attachment:
            self._controller.prepare(self._context.dt)

    def _advance(self) -> None:
        context = self._context
        if self._attachment:
            if self._was_cut():
                context.mark_teleport(self.name)
            return
        self._controller.advance(context.dt)
        for mover in self._controller.squeezes.take_new():
            context.emit("crush", self.name, mover.name)
        if self._righting and context.time >= self._righting.start + RIGHTING_TIME:
            self._righting = None

    def _remove(self) -> None:
        self._last = self.transform
        self._unhook()
        self._controller.squeezes.release()
        self._controller.capsule.remove()
