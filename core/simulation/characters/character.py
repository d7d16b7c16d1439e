"""What a character can be told to do: walk, board a body, leave it, and go back to its track."""

from __future__ import annotations

import functools
import math
from typing import Any

from ...errors import InvalidValueError, RefusedError
from ...math import transform as tf
from ...math.transform import NO_ROTATION, ZERO, Pose, Vec, length, level, rotate
from ...scenario.bodies import IMPULSE, SECONDS, VELOCITY
from ...scenario.characters import AttachSettings
from ...scenario.cues import RESUME_EASE, USUAL_SPEED, WALKING_SPEED
from ...settings.value_types import Flag, Vector
from ..bodies.body import Body, OnBody
from ..entities.entity import Entity, command
from ..ragdolls.ragdoll import Ragdoll, Start
from . import limpness
from .attachment import Attachment, Righting
from .controller import CharacterController
from .leaving import put_down
from .parts import Part
from .state import CharacterState
from .steering import MoveGoal, gaze_along
from .tracking import Moving, TrackFollower

# Seconds for which one who is thrown out passes through what it rode in.
_THROWN_CLEAR = 0.3


class Character(CharacterState):
    """Someone who stands, walks and falls as an upright capsule, or rides on a body."""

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
        if self.task:
            raise RefusedError(
                f"{self.label} is still on its way to {self.task.target.label}; have it leave later"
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
        self.task = None
        self._unhook()
        self._stiffen()
        self._righting, self._gaze = None, NO_ROTATION
        self._follower = TrackFollower(self._context, self._controller, track)
        self._follower.blend_from(was, ease, left.vehicle() if left else None)
        self._layers.blender.release_over(ease)
        self._note_teleport(was.pose, was.scale)

    def _moving(self) -> Moving:
        if self._follower:
            return self._follower.now
        if self._ragdoll:
            spin = self._ragdoll.pelvis.angular_velocity
        elif self.attachment:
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
        self.task = None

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
        self._goal_follower.start(goal)
        self.task = None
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

    @command
    def push(self, impulse: Vec) -> None:
        """Applies an impulse, in N·s and world axes. A rider has to leave first."""
        impulse = self._read("impulse", IMPULSE, impulse)
        change = tf.scaled(impulse, 1 / self.settings.mass)
        if length(change) > VELOCITY.high:
            raise RefusedError(
                f"that impulse would send {self.label} off at over {VELOCITY.high:g} m/s; "
                "use a smaller one"
            )
        if self._ragdoll:
            self._ragdoll.push(impulse)
        else:
            self._free_controller("be pushed").shove(change)

    @command
    def ragdoll(self, value: bool = True) -> None:
        """Goes limp, with the velocity that each part had. With False, it gets up once it lies still."""
        if self._read("value", Flag(), value):
            self.go_limp()
        elif self._ragdoll and self._restless_since is None:
            self._restless_since = self._context.time
            self._try_to_get_up(self._ragdoll)

    def go_limp(self, thrown_at: tuple[Vec, Vec] | None = None) -> None:
        """Makes it a ragdoll. One who is thrown out has that velocity (m/s) and spin (rad/s)."""
        self._restless_since = None
        if self._ragdoll:
            return
        context, left = self._context, self.attached_body
        self.plant_feet()
        for let_go in self.on_limp:
            let_go()
        for other in self._crowd.members.values():
            if isinstance(other.character, Character) and other.character.carriers[:1] == [self]:
                other.character.go_limp()
        feet, velocity, spin, scale = self._moving()
        local = self.posture().local
        follows_on = self._layers.blender.tick == context.tick - 1 >= 0
        is_cut = context.tick in context.teleports.get(self.name, [])[-1:]
        before = self._layers.last_posture().local if follows_on and not is_cut else local
        start = Start(feet, *(thrown_at or (velocity, spin)), scale, local, before)
        self.take_over()
        self._unhook()
        self._controller.pick_up()
        fell_from = None if self.terrain.ignored_supports else self.terrain.ignored
        self.task, self._righting, self._rising, self._gaze = None, None, None, NO_ROTATION
        self.arms.let_go()
        self._ragdoll = Ragdoll(context, self.settings, start)
        if isinstance(left, Part):
            context.physics.passing.allow(self._ragdoll.bodies, left.spared())
        elif left:
            self._ragdoll.get_clear_of(left.vehicle(), _THROWN_CLEAR if thrown_at else 0.0)
        elif fell_from:
            self._ragdoll.get_clear_of(fell_from, _THROWN_CLEAR)
        context.emit("ragdoll", self.name)
        self.catch_up()

    def advance(self) -> None:
        super().advance()
        if self._ragdoll and self._restless_since is not None:
            self._try_to_get_up(self._ragdoll)
        elif self._rising and self._rising.is_over(self._context.time):
            self._rising = None
            self._locomotion.restart()
            self.catch_up()
        elif self._rising:
            self._pose_rising()

    def _try_to_get_up(self, ragdoll: Ragdoll) -> None:
        context, controller = self._context, self._controller
        if floor := limpness.floor_to_rise_from(controller, ragdoll):
            self._stiffen()
            self._rising, self._righting = limpness.stand_up(context, controller, ragdoll, floor)
            self._pose_rising()
            context.emit("get_up", self.name)
        elif context.time - (self._restless_since or 0.0) > limpness.LONGEST_WAIT:
            self._restless_since = None
            reason = f"{self.label} hasn't come to rest on a floor; give it one to land on"
            context.emit("refused", self.name, do="ragdoll", reason=reason)
            self.catch_up()

    def _pose_rising(self) -> None:
        if self._rising:
            root = self._controller.pose.inverse() @ self.transform
            self._rising.update(self._context.time, root.scaled(1 / self.scale))

    def _stiffen(self) -> None:
        """Ends any time as a ragdoll, for something else to move it."""
        if self._ragdoll:
            self._ragdoll.remove()
        self._ragdoll = self._rising = self._restless_since = None

    def _free_controller(self, wish: str) -> CharacterController:
        if self._ragdoll:
            raise RefusedError(f"{self.label} can't {wish} while it is limp; have it get up first")
        if self._rising:
            raise RefusedError(f"{self.label} can't {wish} until it has got up; ask again later")
        if self.attachment:
            raise RefusedError(
                f"{self.label} can't {wish} while it is on {self.attachment.target.label}; detach it first"
            )
        self.take_over()
        return self._controller

    def catch_up(self) -> None:
        """Does what was asked of it while it was getting in, out or up."""
        while self.waiting and self.is_valid and not self.is_busy:
            self.waiting.pop(0)()

    def turn_toward(self, heading: float) -> bool:
        """Turns it on the spot for one tick, toward a heading (radians). Returns whether it faces that."""
        return self._controller.turn_toward(heading, self._context.dt)

    def board(self, attachment: Attachment) -> None:
        """Takes it off its feet, or off any other body, and attaches it."""
        before, scale = self.transform, self.scale
        if self._follower:
            body = attachment.body
            drift = tf.sub(self.velocity, body.point_velocity(before.position))
            attachment.entry_velocity = rotate(tf.inverse(body.rotation), drift)
            self.take_over()
        self._unhook()
        self._stiffen()
        self._controller.pick_up()
        self.task = None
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

    def _remove(self) -> None:
        self._goal_follower.remove()
        self._stiffen()
        self._unhook()
        self._controller.squeezes.release()
        self._controller.capsule.remove()
