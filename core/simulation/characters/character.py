"""A live character, and the three ways it can be: on its own track, free, or carried by a body."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

from ...errors import InvalidValueError, RefusedError
from ...math import transform as tf
from ...math.transform import NO_ROTATION, UP, ZERO, Pose, Quat, Vec, add, length, level, rotate
from ...physics.capsule import CharacterProxy
from ...physics.rigid_body import RigidBody
from ...scenario.bodies import SECONDS, VELOCITY
from ...scenario.characters import AIM_AHEAD, JOINTS, NODES, AttachSettings, CharacterSettings
from ...scenario.cues import RESUME_EASE, USUAL_SPEED, WALKING_SPEED
from ...settings.value_types import Choice, Flag, Vector
from ...skeleton.blending import PoseBlender, PoseSource, Root, SegmentKey
from ...skeleton.filters import Sitting
from ...skeleton.pose import LocalPose, SkeletonPose, about_node
from ..bodies.body import Body, OnBody
from ..entities.context import SimulationContext
from ..entities.entity import Entity, command
from ..entities.grabber_parent import GrabberParent
from .attachment import Attachment, Errand, Righting
from .controller import CharacterController
from .crowd import Crowd
from .ground import Terrain
from .leaving import put_down
from .locomotion import Locomotion
from .steering import MoveGoal, gaze_along
from .tracking import Moving, TrackFollower
from .walker import Walker

_ANY_NODE = Choice(**dict.fromkeys((*NODES, *JOINTS), ""))


class Character(GrabberParent):
    """Someone who stands, walks and falls as an upright capsule, or rides on a body."""

    noun = "character"
    settings: CharacterSettings

    def __init__(
        self, context: SimulationContext, settings: CharacterSettings, crowd: Crowd
    ) -> None:
        super().__init__(context, settings)
        if track := settings.track:
            context.physics.centre_on(track.pose_at(context.time, NO_ROTATION).position)
        self._controller = CharacterController(context.physics, settings, context.settings.gravity)
        self._walker = Walker(context, self, self._controller, crowd)
        self.attachment: Attachment | None = None
        self.errand: Errand | None = None
        self.waiting: list[Callable[[], None]] = []  # What it is to do once it has got in or out.
        self._blender = PoseBlender(settings, context.settings.rate)
        self._locomotion = Locomotion(self._controller)
        self._carried: PoseSource | None = None
        self._righting: Righting | None = None
        self._gaze = NO_ROTATION  # From straight ahead, in its own axes.
        self._follower = TrackFollower(context, self._controller, track) if track else None

    @property
    def transform(self) -> Pose:
        """The position (m) and rotation of its feet in the world. It faces its own -Y."""
        if self._last:
            return self._last
        if self._follower:
            return self._follower.now.pose
        if self.attachment:
            return self.attachment.body.transform @ self.attachment.local_at(self._context.time)
        pose, righting = self._controller.pose, self._righting
        return righting.applied_to(pose, self._context.time) if righting else pose

    @property
    def facing(self) -> Quat:
        """The rotation that it walks and looks from: its own, less any tilt that it is recovering from."""
        return (
            self.rotation if self.attachment or self._follower else self._controller.pose.rotation
        )

    @property
    def up(self) -> Vec:
        """The unit vector from its feet to its head. On its feet, that is the world's +Z."""
        return rotate(self.rotation, UP) if self.attachment or self._follower else UP

    @property
    def velocity(self) -> Vec:
        """The velocity of its feet, in m/s and world axes."""
        if not self.is_valid:
            return ZERO
        if self.attachment:
            return self.attachment.body.rigid_body.velocity_at(self.position)
        return self._controller.velocity

    @property
    def scale(self) -> float:
        """What multiplies its height, radius and nodes now. A seat may change it for the ride."""
        if self._follower:
            return self._follower.now.scale
        ride = self.attachment
        return ride.scale_at(self._context.time) if ride else self._controller.scale

    @property
    def is_on_track(self) -> bool:
        """Whether it follows its own `track`, or is blending back to it. Nothing poses it then."""
        return self._follower is not None

    @property
    def is_resuming(self) -> bool:
        """Whether it is still blending back to its `track`."""
        return self._follower is not None and self._follower.is_returning

    @property
    def is_attached(self) -> bool:
        """Whether it is on a body, in a seat or not."""
        return self.attachment is not None

    @property
    def attached_body(self) -> Body | None:
        """The body that it follows, if it is attached."""
        return self.attachment.body if self.attachment else None

    @property
    def is_grounded(self) -> bool:
        """Whether it is standing on something. A rider isn't."""
        if self.attachment or not self.is_valid:
            return False
        return self.support() is not None

    @property
    def is_crouching(self) -> bool:
        """Whether it is crouching."""
        return self._controller.crouching

    @property
    def seat(self) -> OnBody | None:
        """The `Seat` that it is in, if any."""
        target = self.attachment.target if self.attachment else None
        return target if isinstance(target, OnBody) else None

    @property
    def pose(self) -> SkeletonPose:
        """How its skeleton is posed now. On its feet, and done standing up, no segment is held."""
        return self._blender.pose(self._context.tick, self._root(), self._source)

    def local_pose(self) -> tuple[LocalPose, dict[str, float]]:
        """Returns its `pose` as a turn at each joint, and each one's weight."""
        return self._blender.local_pose(self._context.tick, self._root(), self._source)

    def node(self, name: str) -> Vec:
        """Returns where one of its nodes is in the world, in m, as it is posed."""
        return self.node_pose(name).position

    def node_pose(self, name: str) -> Pose:
        """Returns a node's position in the world (m), and its rotation, which at rest is the character's."""
        name = self._read("node", _ANY_NODE, name)
        if self._sitting and not self.is_climbing:
            posed = self._sitting.node(name, self._context.time)
        elif self._sitting or ((self.settings.gait or self.settings.clips) and self._source):
            posed = self.pose.node(name)
        else:
            return self.transform @ Pose(self.rest_node(name))
        return self.transform @ Pose(tf.scaled(posed.position, self.scale), posed.rotation)

    @command
    def attach(
        self, /, body: Body | str, settings: AttachSettings | None = None, **fields: Any
    ) -> None:
        """Puts its feet on a body, which it follows until it is detached.

        Takes `position` (m) and `rotation` or `rotation_euler` on the body, `keep_pose`, and `ease`
        (s).
        """
        found = Body.find_in(self._context, body, f"{self.label}: what it attaches to")
        try:
            chosen = AttachSettings.merged(settings, fields)
        except InvalidValueError as error:
            raise self._invalid(error) from None
        local = found.transform.inverse() @ self.transform if chosen.keep_pose else chosen.pose
        self.board(Attachment(found, local, found, self.settings.scale, ease=chosen.ease))

    @command
    def detach(self, ease: float | None = None, step_out: bool = False) -> None:
        """Lets go with the body's velocity, and stands up over `ease` (s). Harmless when already free.

        With `step_out`, it gets out of a seat by the entry, and lets go there.
        """
        ease = None if ease is None else self._read("ease", SECONDS, ease)
        step_out, ride = self._read("step_out", Flag(), step_out), self.attachment
        if self.errand:
            raise RefusedError(
                f"{self.label} is still on its way to {self.errand.target.label}; have it leave later"
            )
        if not (step_out and ride and ride.step_out and ride.step_out(ease)):
            self._leave(ease)

    @command
    def resume(self, ease: float = RESUME_EASE, step_out: bool = False) -> None:
        """Leaves any seat, and blends back to its `track` over `ease` (s). Harmless when it is on it.

        With `step_out`, it first gets out by the seat's entry.
        """
        ease, track = self._read("ease", SECONDS, ease), self.settings.track
        if track is None:
            raise RefusedError(
                f"{self.label} has no animation of its own to resume; give it a track (in Blender, "
                "set its Control to Animated), or have it leave instead"
            )
        if self._follower:
            return
        if self._read("step_out", Flag(), step_out) and self.seat:
            self.detach(step_out=True)
            if self.is_climbing:
                self.waiting.append(functools.partial(self.resume, ease))
                return
        was, left = self._moving(), self.attached_body
        self.errand = None
        self._unhook()
        self._righting, self._gaze = None, NO_ROTATION
        self._follower = TrackFollower(self._context, self._controller, track)
        self._follower.blend_from(was, ease, left.vehicle() if left else None)
        self._blender.release_over(ease)
        self._note_teleport(was.pose, was.scale)

    def _moving(self) -> Moving:
        if self.attachment:
            spin = self.attachment.body.rigid_body.angular_velocity
        else:
            spin = (0.0, 0.0, self._controller.turn_rate)
        return Moving(self.transform, self.velocity, spin, self.scale)

    def take_over(self) -> None:
        """Takes it off its track, if it is on it, to go on from where and how fast it was."""
        follower, self._follower = self._follower, None
        if follower:
            self._righting = follower.hand_over()
            self._locomotion.restart()

    @command
    def walk(self, velocity: Vec) -> None:
        """Walks at a velocity (m/s, in world axes, relative to the ground) until told otherwise."""
        velocity = self._read("velocity", VELOCITY, velocity)
        self._free_controller("walk").head_for(level(velocity))
        self.errand = None

    @command
    def walk_to(
        self,
        position: Vec | None = None,
        target: Entity | str | None = None,
        speed: float = USUAL_SPEED,
        avoid: bool = False,
    ) -> None:
        """Walks to a position or an entity at `speed` (m/s): straight, or with `avoid` round obstacles."""
        if (position is None) == (target is None):
            raise InvalidValueError(f"{self.label}: walk_to needs position or target, but not both")
        speed = self._read("speed", WALKING_SPEED, speed)
        place = self._read("position", Vector(), ZERO if position is None else position)
        goal = MoveGoal(speed, place, avoid=self._read("avoid", Flag(), avoid))
        if target is not None:
            entity = Entity.find_in(self._context, target, f"{self.label}: where it walks to")
            goal.target = entity
            body = entity.body if isinstance(entity, OnBody) else entity
            if isinstance(body, Body):
                goal.body, goal.is_body = body.rigid_body, body is entity
            elif isinstance(entity, Character):
                goal.clearance = 1.1 * (self.collider().radius + entity.collider().radius)
        self.go(goal)

    def go(self, goal: MoveGoal) -> None:
        """Sets off for a goal. Raises `RefusedError` unless it is on its feet."""
        self._free_controller("walk").looks = False
        self._walker.start(goal)
        self.errand = None
        self._gaze = NO_ROTATION

    @command
    def look(self, direction: Vec) -> None:
        """Aims its grabbers that way. On its feet it turns to face that way too, until a `walk_to`."""
        direction = self._read("direction", Vector(""), direction)
        if not any(direction):
            raise InvalidValueError(f"{self.label}: direction can't be zero")
        controller = self._controller
        controller.looks = True
        if not (self.attachment or self._follower) and any(level(direction)):
            angle = math.remainder(tf.heading_along(direction) - controller.heading, math.tau)
            controller.heading += angle
            if self._locomotion.turn(angle):
                self._context.mark_teleport(self.name)
        self._gaze = gaze_along(rotate(tf.inverse(self.facing), direction))

    @command
    def jump(self) -> None:
        """Jumps from the ground, or out of a seat that has `jump_to_exit`."""
        if self.attachment and self.attachment.jump_leaves:
            self._leave()
        elif (self._follower and not self.is_grounded) or not self._free_controller("jump").jump():
            raise RefusedError(f"{self.label} can't jump in the air; wait until it has landed")

    @command
    def crouch(self, value: bool = True) -> None:
        """Crouches or, with False, stands up. Raises `RefusedError` if there is no room to stand."""
        value = self._read("value", Flag(), value)
        if self._follower and not value:
            return
        if not self._free_controller("crouch").crouch(value):
            raise RefusedError(
                f"{self.label} has no room to stand up; move it out from under the roof"
            )

    def _free_controller(self, wish: str) -> CharacterController:
        if self.attachment:
            raise RefusedError(
                f"{self.label} can't {wish} while it is on {self.attachment.target.label}; detach it first"
            )
        self.take_over()
        return self._controller

    @property
    def terrain(self) -> Terrain:
        """The world as its capsule meets it."""
        return self._controller.terrain

    @property
    def is_climbing(self) -> bool:
        """Whether it is getting into a seat or out of one."""
        return bool(self.attachment and self.attachment.passage)

    def catch_up(self) -> None:
        """Does what was asked of it while it was getting in or out."""
        while self.waiting and self.is_valid and not self.is_climbing:
            self.waiting.pop(0)()

    def turn_toward(self, heading: float) -> bool:
        """Turns it on the spot for one tick, toward a heading (radians). Returns whether it faces that."""
        return self._controller.turn_toward(heading, self._context.dt)

    def rest_node(self, name: str) -> Vec:
        """Returns where a node is from its feet, in m, as it stands or crouches."""
        return self._controller.node(name, self.scale)

    def collider(self) -> CharacterProxy:
        return self._controller.capsule

    def point_velocity(self, point: Vec) -> Vec:
        if self._follower:
            return self._follower.point_velocity(point)
        return self.attachment.body.point_velocity(point) if self.attachment else self.velocity

    def grabber_mount(self) -> Pose:
        return Pose(self.rest_node("view"), AIM_AHEAD)

    def gaze(self) -> Pose:
        if self._gaze == NO_ROTATION:
            return tf.IDENTITY
        return about_node(self.rest_node("view"), self._gaze, self.rest_node("view"))

    def support(self) -> RigidBody | None:
        if self.attachment:
            return self.attachment.body.vehicle()
        if self._follower:
            return self._follower.ground()
        self._controller.settle()
        return self._controller.stance.body if self._controller.stance else None

    def next_transform(self) -> Pose:
        if self._follower:
            return self._follower.next_pose()
        if attachment := self.attachment:
            return attachment.body.next_transform() @ attachment.local_at(self._context.time)
        pose, dt = self.transform, self._context.dt
        rotation = tf.about_z(self._controller.turn_rate * dt)
        return Pose(add(pose.position, self.velocity, dt), tf.multiply(rotation, pose.rotation))

    def board(self, attachment: Attachment) -> None:
        """Takes it off its feet, or off any other body, and attaches it."""
        before, scale = self.transform, self.scale
        if self._follower:
            body = attachment.body
            drift = tf.sub(self.velocity, body.point_velocity(before.position))
            attachment.entry_velocity = rotate(tf.inverse(body.rotation), drift)
            self.take_over()
        self._unhook()
        self._controller.pick_up()
        self.errand = None
        attachment.start = self._context.time
        attachment.came_from = attachment.body.transform.inverse().point(before.position)
        if attachment.ease > 0:
            attachment.entry = attachment.body.transform.inverse() @ before
        self.attachment, self._carried = attachment, self._locomotion.carried()
        self._righting = None
        self._gaze = NO_ROTATION
        attachment.body.on_discard.insert(0, self._leave)
        self._note_teleport(before, scale)
        self._context.emit("attach", self.name, attachment.target.name)

    def _unhook(self) -> None:
        attachment, self.attachment = self.attachment, None
        if attachment:
            attachment.body.on_discard.remove(self._leave)
            self._context.emit("detach", self.name, attachment.target.name)
            if attachment.on_leave:
                attachment.on_leave()

    def _leave(self, ease: float | None = None) -> None:
        attachment = self.attachment
        if attachment is None:
            return
        before, scale, source = self.transform, self.scale, self._source
        self._unhook()
        self._gaze = NO_ROTATION
        self._righting = put_down(self._context, self._controller, attachment, before)
        if source and ease is not None:
            source.release = source.linger = ease
        if ease:
            hips, time = self.rest_node("hips"), self._context.time
            self._righting = Righting.between(before, self._controller.pose, hips, time, ease)
        self._locomotion.restart()
        self._note_teleport(before, scale)

    def _note_teleport(self, before: Pose, scale: float) -> None:
        """Marks a teleport, and has its grabbers follow, if it has moved or changed its scale."""
        after = self.transform
        turned = length(tf.rotation_between(before.rotation, after.rotation))
        moved = math.dist(before.position, after.position)
        if scale != self.scale or turned > 1e-4 or moved > 1e-4:
            self._context.mark_teleport(self.name)
            for follow in self.on_teleport:
                follow()

    def is_teleporting(self) -> bool:
        if self._follower:
            return self._follower.is_teleporting()
        return self.attachment is not None and self.attachment.body.is_teleporting()

    @property
    def _sitting(self) -> Sitting | None:
        return self.attachment.sitting if self.attachment else None

    @property
    def _source(self) -> PoseSource | None:
        """Whatever poses it now."""
        if self._follower:
            return None
        if self.attachment:
            return self.attachment.passage or self.attachment.sitting or self._carried
        return self._locomotion.source

    def _root(self) -> Root:
        feet = self.transform
        return Root(feet, self.point_velocity(feet.position), self.scale)

    def end_tick(self) -> tuple[Root, dict[str, SegmentKey]]:
        """Fixes its pose for this tick, once nothing more can happen in it. Returns what to record."""
        if not (self.attachment or self._follower):
            self._locomotion.begin()
        root = self._root()
        self._blender.end_tick(self._context.tick, root, self._source)
        return root, self._blender.keys

    def prepare(self) -> None:
        """Gets ready for a tick, before the bodies move."""
        if self._blender.tick != self._context.tick:  # Unless a recorder has done so.
            self.end_tick()
        if self._follower:
            self._follower.prepare()
        elif not self.attachment:
            self._walker.prepare()
            self._controller.prepare(self._context.dt)

    def advance(self) -> None:
        """Moves it through a tick, after the bodies have moved."""
        context = self._context
        if self._follower:
            self._follower.advance()
        if self.attachment and self._source:
            self._source.advance(context.dt)
        if self.attachment or self._follower:
            if self.is_teleporting():
                context.mark_teleport(self.name)
            return
        self._controller.advance(context.dt)
        self._locomotion.advance(context.dt)
        for mover in self._controller.squeezes.take_new():
            context.emit("crush", self.name, mover.name)
        if self._righting and context.time >= self._righting.start + self._righting.duration:
            self._righting = None
        self._walker.advance()

    def _remove(self) -> None:
        self._walker.remove()
        self._unhook()
        self._controller.squeezes.release()
        self._controller.capsule.remove()
