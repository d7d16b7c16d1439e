"""Arms that reach and carry, laid over whatever else poses a character."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from ..math import transform as tf
from ..math.transform import ZERO, Pose, smoothstep
from ..scenario.characters import CharacterSettings
from .blending import Fade, Keys, SegmentKey
from .hands import CLOSED, FINGERS
from .limbs import TRUNK
from .pose import LocalPose
from .reaching import UPRIGHT, Reacher, Stoop, can_squat, planted_legs, stooped_trunk

# The part of a move in which it takes the arm over, or gives it back.
_TAKING_OVER = 0.3
_CLOSING = 0.15  # Seconds for fingers to close or open.
_FOR_EVER = 1e9


class ArmGoal(NamedTuple):
    """Where a palm is wanted, in the character's frame before its scale."""

    palm: Pose
    stoop_to: Pose | None = None  # What the body bends to bring within reach, if it helps at all.
    arrival: float = _TAKING_OVER  # The part of its move that the arm takes to get on to `palm`.
    from_waist: bool = False  # Whether the pelvis stays, as it must for what is worn there.


class _Held(NamedTuple):
    """What a move had come to: the arm's turns, the stoop, and how strongly it held the arm and the trunk."""

    turns: LocalPose
    stoop: Stoop = UPRIGHT
    weight: float = 0.0
    trunk_weight: float = 0.0


@dataclass(eq=False)
class ArmMove:
    """One arm on its way to its `goal` or, with none, back to what it would be doing."""

    reacher: Reacher
    goal: ArmGoal | None = None
    start: float = 0.0
    duration: float = 0.0
    origin: _Held = field(default_factory=lambda: _Held({}))
    reached: _Held = field(default_factory=lambda: _Held({}))
    grip: Fade = Fade(0.0, 0.0, 0.0, rising=False)

    def progress(self, time: float) -> float:
        """Returns how much of it is done, from 0 to 1."""
        late = time - self.start
        return 1.0 if late >= self.duration - 1e-9 else late / self.duration

    def is_idle(self, time: float) -> bool:
        """Returns whether the arm is left wholly to the rest of the pose."""
        return self.goal is None and (self.progress(time) == 1 or not self.origin.weight)

    def begin(self, time: float, duration: float) -> None:
        """Starts a new move from where the arm is. Its `goal` may be changed at any time."""
        self.origin = _Held({}) if self.is_idle(time) else self.reached
        self.start, self.duration = time, duration

    def close(self, time: float, is_closed: bool) -> None:
        """Starts to close or open the fingers."""
        if is_closed != self.grip.rising:
            self.grip = Fade(time, _CLOSING, self.grip.at(time), is_closed)

    def weight(self, before: float, is_held: bool, time: float) -> float:
        """Returns how strongly it holds a part, which it takes early and gives back late."""
        done = self.progress(time)
        if is_held:
            return before + (1 - before) * smoothstep(done / _TAKING_OVER)
        return before * smoothstep((1 - done) / _TAKING_OVER)


class ArmLayer:
    """Changes a character's keys for the arms that have `moves`."""

    def __init__(self, character: CharacterSettings) -> None:
        self._character = character
        self.moves: list[ArmMove] = []
        self._can_squat = can_squat(character)
        channels = (each for clip in character.clips.values() for each in clip.channels)
        self._refines = {each.key: each.refines for each in channels if each.refines}
        self._spent: dict[str, SegmentKey] = {}  # For each segment that it has held: no weight.
        self._fingers: dict[str, SegmentKey] = {}

    def state(self) -> tuple[object, ...]:
        """Returns something that changes whenever a move does."""
        return tuple((move.goal, move.start, move.duration, move.grip) for move in self.moves)

    def let_go(self) -> None:
        """Ends every move at once."""
        for move in self.moves:
            move.goal, move.origin, move.duration = None, _Held({}), 0.0

    def shortfall(self, reacher: Reacher, local: LocalPose, goal: ArmGoal, on_feet: bool) -> float:
        """Returns how far (m) short of a goal a palm would stop, given the pose without this layer."""
        stoop = self._stoop(reacher, local, goal, on_feet)
        return reacher.shortfall(stooped_trunk(self._character, local, stoop), goal.palm)

    def _stoop(
        self, reacher: Reacher, local: LocalPose, goal: ArmGoal | None, on_feet: bool
    ) -> Stoop:
        if goal is None or goal.stoop_to is None:
            return UPRIGHT
        return reacher.stoop_for(
            local, goal.stoop_to, on_feet and self._can_squat and not goal.from_waist
        )

    def over(self, keys: Keys, local: LocalPose, time: float, on_feet: bool) -> Keys:
        """Returns the keys with the arms' moves in them. `local` is the pose that they draw without."""
        for move in self.moves:
            name = FINGERS[move.reacher.arm]
            if move.grip.duration and (
                name not in self._fingers or self._fingers[name].fade != move.grip
            ):
                self._fingers[name] = SegmentKey(CLOSED, move.grip)
        held = self._held(keys, local, time, on_feet)
        if not (held or self._spent or self._fingers):
            return keys
        closed = {
            name: key
            for name, key in self._fingers.items()
            if name not in keys or key.fade.at(time) >= keys[name].fade.at(time)
        }
        result = {**self._spent, **keys, **closed}
        for segment, (turn, weight) in held.items():
            result[segment] = _steady(turn, max(weight, _weight_of(keys, segment, time)))
            self._spent.setdefault(segment, _steady(turn, 0.0))
        # A clip's keys for single bones would take over from their segments'.
        for name, segment in self._refines.items():
            if name in keys and segment in held and (weight := held[segment][1]):
                result[name] = _steady(keys[name].move, keys[name].fade.at(time) * (1 - weight))
        return result

    def _held(
        self, keys: Keys, local: LocalPose, time: float, on_feet: bool
    ) -> dict[str, tuple[Pose, float]]:
        """Returns the turn and the weight of each segment that the moves hold."""
        character = self._character
        moves = [move for move in self.moves if not move.is_idle(time)]
        if not moves:
            return {}
        stoops, trunk_weights = [], []
        for move in moves:
            wanted, origin = self._stoop(move.reacher, local, move.goal, on_feet), move.origin
            stoops.append(origin.stoop.blend(wanted, smoothstep(move.progress(time))))
            helps = bool(move.goal and move.goal.stoop_to)
            trunk_weights.append(move.weight(origin.trunk_weight, helps, time))
        stoop, trunk_weight = _together(stoops), max(trunk_weights)
        trunk = stooped_trunk(character, local, stoop)
        held = {segment: (trunk[segment], trunk_weight) for segment in TRUNK}
        # The legs come in with the stoop, or a knee would turn to face forward at once.
        if on_feet and (
            amount := smoothstep(20 * (tf.length(stoop.lean) + stoop.drop / character.height))
        ):
            for segment, turn in planted_legs(character, local, trunk).items():
                held[segment] = (
                    _turned(local[segment]).blend(turn, amount),
                    min(3 * amount, trunk_weight),
                )
        # The arms hang from the trunk as it is drawn, with any shifts that its own animation has.
        for part in TRUNK:
            drawn = max(trunk_weight, _weight_of(keys, part, time))
            trunk[part] = local[part].blend(trunk[part], drawn)
        for move, own_stoop, own_weight in zip(moves, stoops, trunk_weights, strict=True):
            turns = self._turns(move, local, trunk, time)
            weight = move.weight(move.origin.weight, move.goal is not None, time)
            move.reached = _Held(turns, own_stoop, weight, own_weight)
            held |= {segment: (turn, weight) for segment, turn in turns.items()}
        return held

    def _turns(self, move: ArmMove, local: LocalPose, trunk: LocalPose, time: float) -> LocalPose:
        own = {segment: _turned(local[segment]) for segment in move.reacher.arm.segments}
        start, end, done = move.origin.turns or own, own, move.progress(time)
        if goal := move.goal:
            end = move.reacher.turns_for(trunk, goal.palm)
            done = done / goal.arrival if goal.arrival else 1.0
        factor = smoothstep(done)
        return end if factor == 1 else {part: start[part].blend(end[part], factor) for part in end}


def _weight_of(keys: Keys, segment: str, time: float) -> float:
    return keys[segment].fade.at(time) if segment in keys else 0.0


def _together(stoops: list[Stoop]) -> Stoop:
    """Returns a stoop as deep as the deepest, in their mean direction."""
    if len(stoops) == 1:
        return stoops[0]
    first, second = stoops
    lean, bend = (
        tf.capped(tf.add(a, b), max(tf.length(a), tf.length(b)))
        for a, b in ((first.lean, second.lean), (first.bend, second.bend))
    )
    return Stoop(lean, bend, max(first.drop, second.drop))


def _turned(move: Pose) -> Pose:
    """Returns a move without its shift, which a bone that is held never has."""
    return Pose(ZERO, move.rotation)


def _steady(move: Pose, weight: float) -> SegmentKey:
    return SegmentKey(
        move, Fade(0.0, _FOR_EVER, weight, rising=True) if weight else Fade(0.0, 0.0, 0.0, False)
    )
