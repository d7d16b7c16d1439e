"""The arm behind a hand: where its palm is, and how that gets to where it is wanted."""

from __future__ import annotations

import enum
import math
from typing import NamedTuple, Protocol

from ...errors import InvalidValueError, RefusedError
from ...math import transform as tf
from ...math.transform import Pose, Quat, Vec, add, smoothstep
from ...scenario.grabs import GrabberSettings
from ...skeleton.arm_layer import ArmGoal, ArmMove
from ...skeleton.hands import SIDES
from ...skeleton.limbs import LEGS
from ...skeleton.pose import SEGMENT_OF
from ...skeleton.reaching import Reacher, usual_palm
from ..bodies.body import Body
from ..characters.character import Character
from ..entities.context import SimulationContext
from .mount import Mount

# A palm's path bows forward and up by this, as factors of the height, to clear a table or the belly.
_BOW: Vec = (0.0, -0.025, 0.04)
# A gap that it closes by drawing the item in, as a factor of the height.
_NEAR_ENOUGH = 0.02
_BELOW_THE_WAIST = {"torso", *(segment for leg in LEGS for segment in leg.segments)}


class Effort(enum.Enum):
    """How much of the body a reach may move."""

    ARM = enum.auto()
    WAIST = enum.auto()
    BODY = enum.auto()


class Purpose(Protocol):
    """Why an arm is where it is."""

    @property
    def effort(self) -> Effort:
        """How much of the body helps."""

    def palm(self, arm: ArmMount) -> Pose:
        """Returns where the palm is wanted now, in the world."""


class PalmContact(NamedTuple):
    """A palm at a place on a body."""

    body: Body
    local: Pose
    effort: Effort

    def palm(self, arm: ArmMount) -> Pose:
        return self.body.transform @ self.local


class ArmMount(Mount):
    """The mount of a grabber that is a hand. It holds in its palm, wherever `attach_to` says."""

    parent: Character

    def __init__(self, context: SimulationContext, settings: GrabberSettings) -> None:
        super().__init__(context, settings)
        self.character = character = self.parent
        limb = next(limb for limb, side in SIDES.items() if side == settings.hand)
        if any(move.reacher.arm == limb for move in character.arms.moves):
            raise InvalidValueError(
                f'grabber "{settings.name}": {character.label} has a {settings.hand} hand already; '
                "remove one of them"
            )
        usual = usual_palm(character.settings, limb)
        palm = Pose(settings.position or usual.position, settings.rotation or usual.rotation)
        self.reacher = Reacher(character.settings, limb, palm)
        self._move = ArmMove(self.reacher)
        character.arms.moves.append(self._move)
        self.purpose: Purpose | None = None
        self._start = palm  # Where the palm was as its move began, on the character.
        self._is_direct = False

    def remove(self) -> None:
        self.character.arms.moves.remove(self._move)

    @property
    def local(self) -> Pose:
        return self.reacher.palm_in(self.character.posture().drawn).scaled(self.character.scale)

    def _pose_on(self, parent: Pose, time: float) -> Pose:
        return parent @ self.local

    def _hold_point(self, own: Pose) -> Pose:
        return own

    def head_for(self, goal: Pose) -> None:
        raise RefusedError(
            f'grabber "{self._settings.name}" goes with its arm, so it can\'t be moved'
        )

    @property
    def height(self) -> float:
        """Its character's height now, in m."""
        return self.character.settings.height * self.character.scale

    @property
    def length(self) -> float:
        """The distance from the shoulder to the middle of the fist, in m."""
        return (self.reacher.length + tf.length(self.reacher.palm.position)) * self.character.scale

    @property
    def shoulder(self) -> Vec:
        """Where its shoulder is in the world, unless the body stoops."""
        character = self.character
        node = character.posture_under_arms().node(self.reacher.arm.nodes[0])
        return character.transform.point(tf.scaled(node.position, character.scale))

    @property
    def facing(self) -> Quat:
        """Its character's rotation, turned as the chest is. A capsule turns too suddenly to follow."""
        chest = self.character.posture_under_arms().node("chest").rotation
        across = tf.rotate(chest, tf.X)
        return tf.multiply(self.character.rotation, tf.about_z(math.atan2(across[1], across[0])))

    @property
    def is_posed(self) -> bool:
        """Whether the artist has posed or animated it."""
        return f"{self._settings.hand}_arm" in self.character.settings.posed

    @property
    def progress(self) -> float:
        """How much of its move is done, from 0 to 1."""
        return self._move.progress(self._context.time)

    def touching(self, body: Body, local: Pose) -> PalmContact:
        """Returns the purpose of having its palm on a body. It can't stoop toward what it wears."""
        joints = self._context.physics.joints
        parts = joints.assembly(body.rigid_body)
        under = {
            body.rigid_body,
            *(joint.other(part) for part in parts for joint in joints.on(part)),
        }
        nodes = [
            node for (node, _), part in self.character.parts.items() if part.rigid_body in under
        ]
        if not nodes:
            return PalmContact(body, local, Effort.BODY)
        is_low = all(SEGMENT_OF.get(node, "torso") in _BELOW_THE_WAIST for node in nodes)
        return PalmContact(body, local, Effort.WAIST if is_low else Effort.ARM)

    def shortfall(self, purpose: Purpose, time: float | None = None) -> float:
        """Returns how far (m) short the palm would stop, now or at a later time (s)."""
        character, palm = self.character, purpose.palm(self)
        feet = character.transform
        if time is not None and isinstance(purpose, PalmContact):
            feet, palm = character.forecast(time), purpose.body.forecast(time) @ purpose.local
        own = (feet.inverse() @ palm).scaled(1 / character.scale)
        goal, local = _goal(own, own, purpose.effort), character.posture_under_arms().local
        return (
            character.arms.shortfall(self.reacher, local, goal, character.is_on_feet)
            * character.scale
        )

    def is_near_enough(self, shortfall: float) -> bool:
        """Returns whether a palm that stops so far (m) short has as good as arrived."""
        return shortfall <= _NEAR_ENOUGH * self.height

    def go(self, purpose: Purpose | None, duration: float, is_direct: bool = False) -> None:
        """Starts a move of so many seconds: for a purpose, or back to its own pose.

        With `is_direct` the palm is there already, and only the body has to settle.
        """
        self._start = self.local.scaled(1 / self.character.scale)
        self._move.begin(self._context.time, duration)
        self.purpose, self._is_direct = purpose, is_direct
        self.update()

    def close(self, is_closed: bool) -> None:
        """Closes or opens its fingers."""
        self._move.close(self._context.time, is_closed)

    def update(self) -> None:
        """Sets where the palm is wanted at this tick."""
        character, purpose, move = self.character, self.purpose, self._move
        if purpose is None:
            move.goal = None
            return
        end = (character.transform.inverse() @ purpose.palm(self)).scaled(1 / character.scale)
        if self._is_direct:
            move.goal = _goal(end, end, purpose.effort)._replace(arrival=0.0)
            return
        factor = smoothstep(self.progress)
        position, rotation = self._start.blend(end, factor)
        far = min(math.dist(self._start.position, end.position) / self.reacher.length, 1.0)
        bow = 4 * factor * (1 - factor) * far * character.settings.height
        palm = end if factor == 1 else Pose(add(position, _BOW, bow), rotation)
        move.goal = _goal(palm, end, purpose.effort)


def _goal(palm: Pose, end: Pose, effort: Effort) -> ArmGoal:
    return ArmGoal(palm, None if effort is Effort.ARM else end, from_waist=effort is Effort.WAIST)
