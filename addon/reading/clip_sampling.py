"""One action on one rig, sampled and turned into a clip."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.math.transform import vec
from ...core.scenario.characters import CharacterSettings
from ...core.scenario.clips import BONE, GAITS, SEGMENTS, Channel, Clip
from ...core.skeleton.hands import FINGERS
from ...core.skeleton.limbs import ARMS, JOINED_AT, LEGS, TRUNK
from ...core.skeleton.pose import pelvis_of
from ..blender.preview_parts import is_ours
from ..rigs.actions import RigAction, Sampled, sample
from ..scene.character_metrics import Rig
from ..scene.matrices import are_sound, as_array, decompose

_ONCE = ("enter", "leave")
_MOST_SAMPLES = 3600
_LEG_PARTS = {part for leg in LEGS for part in leg.segments}


def channel_rows(rotations: Array, positions: Array | None = None) -> Array:
    """Returns a channel's moves, rounded so that what keeps still needs one row."""
    shifts = np.zeros((len(rotations), 3)) if positions is None else positions
    rows = np.hstack([shifts, arrays.continuous(rotations)])
    return np.round(rows[:1] if np.ptp(rows, axis=0).max() < 2e-5 else rows, 6)


def rotations_of(matrices: Array) -> Array:
    return decompose(matrices, np.ones(3))[0]


def _turn(above: Array, below: Array) -> Array:
    return arrays.multiply(arrays.inverse(above), below)


def _angles(turns: Array) -> Array:
    return np.asarray(np.linalg.norm(arrays.rotation_vector(turns), axis=-1))


class SampledClip:
    """One action on one rig, sampled. `needed` has the keys that playing it takes."""

    def __init__(
        self, name: str, action: RigAction, character: CharacterSettings, rig: Rig, fps: float
    ) -> None:
        self._action, self._character, self._rig = action, character, rig
        self._bones = rig.item.obj.data.bones
        first, last = action.frame_range()
        self._duration = max(last - first, 0.0) / fps
        rate = 60 if self._duration <= 2 or name in GAITS else 30
        count = min(math.ceil(self._duration * rate - 1e-3), _MOST_SAMPLES) + 1
        self._resting = {
            name: np.linalg.inv(self._on_parent(name))
            @ move
            @ as_array(self._bones[name].matrix_local)
            for name, move in rig.moves.items()
        }
        self._sampled = sample(rig.item.obj, action, np.linspace(first, last, count), self._resting)
        self._bound = {
            binding.bone: (segment, binding)
            for segment, bindings in rig.bindings.items()
            for binding in bindings
        }
        self.fault = ""
        if not all(are_sound(self._sampled.posed[bone]) for bone in self._bound):
            self.fault = "scales part of the body to zero"
            return
        if name not in _ONCE and count > 2:
            self._close_loop(1 / fps)
        if name not in _ONCE:
            self._bring_back(centred=name != "sit")
        self._turned = self._segment_rotations()
        self.needed = set(self._needed())

    def _on_parent(self, name: str) -> Array:
        """Returns a bone's matrix in the armature's space, if only it has no pose of its own at all."""
        bone = self._bones[name]
        above = self._rig.moves.get(bone.parent.name if bone.parent else "", np.eye(4))
        return np.asarray(above @ as_array(bone.matrix_local))

    def _close_loop(self, frame_time: float) -> None:
        """Adds a frame to a cycle that stops one short of repeating its first pose."""
        turns = np.stack([rotations_of(self._sampled.posed[bone]) for bone in self._bound], 1)
        step = self._duration / (len(turns) - 1)
        pace = _angles(_turn(turns[[0, -2]], turns[[1, -1]])).sum() / 2 * frame_time / step
        if not 0.5 * pace < _angles(_turn(turns[-1], turns[0])).sum() < 2 * pace:
            return
        # Any root motion goes on at the same rate.
        hips = self._sampled.posed[self._rig.roles["hips"]][:, :3, 3]
        travel = (hips[-1] - hips[0]) * (1 + frame_time / self._duration)
        times = np.append(np.arange(len(turns)) * step, self._duration + frame_time)
        self._duration += frame_time
        places = np.interp(np.linspace(0, self._duration, len(times)), times, range(len(times)))
        before = np.minimum(places.astype(int), len(times) - 2)
        factors = (places - before)[:, None, None]

        def closed(matrices: Array, shift: Array | float) -> Array:
            matrices = np.concatenate([matrices, matrices[:1]])
            matrices[-1, :3, 3] += shift
            return np.asarray(matrices[before] * (1 - factors) + matrices[before + 1] * factors)

        own, posed = self._sampled
        self._sampled = Sampled(
            {bone: closed(each, 0.0) for bone, each in own.items()},
            {bone: closed(each, travel) for bone, each in posed.items()},
        )

    def _bring_back(self, centred: bool) -> None:
        """Takes out root motion, and has a clip that was made off to one side `centred` over the feet."""
        to_character = self._rig.to_character
        shifts = self._pelvis_shifts()
        drift = np.linspace(0, 1, len(shifts))[:, None] * (shifts[-1] - shifts[0])
        # A small drop is the clip's own, as when it sits down.
        drift[:, 2] *= abs(drift[-1, 2]) > 0.5 * self._character.height
        middle = (shifts - drift).mean(0) * (1, 1, 0)
        if centred and np.linalg.norm(middle) > 0.05 * self._character.height:
            drift += middle
        for matrices in self._sampled.posed.values():
            matrices[:, :3, 3] -= drift @ np.linalg.inv(to_character[:3, :3]).T

    def _move(self, bone: str) -> Array:
        """Returns a bone's moves from rest, in the character's space."""
        to_character = self._rig.to_character
        rest = self._rig.rest(bone)
        return np.asarray(to_character @ self._sampled.posed[bone] @ np.linalg.inv(rest))

    def _pelvis_shifts(self) -> Array:
        pelvis = np.array(pelvis_of(self._character))
        return np.asarray((self._move(self._rig.roles["hips"]) @ (*pelvis, 1))[:, :3] - pelvis)

    def _segment_rotations(self) -> dict[str, Array]:
        """Returns each segment's rotations from rest. One with no bone goes with the one above."""
        turned = {"torso": rotations_of(self._move(self._rig.roles["hips"]))}
        for segment, (parent, _) in JOINED_AT.items():
            bone = self._rig.bone_of(segment)
            turned[segment] = rotations_of(self._move(bone)) if bone else turned[parent]
        return turned

    def _needed(self) -> Iterator[str]:
        keyed = self._action.transforms.keys()
        # What it doesn't touch is left to the rig's own animation.
        spared: set[str] = set()
        for parts in (("head",), *(arm.segments for arm in ARMS)):
            bones = {each.bone for each in self._rig.bindings.get(parts[0], ())}
            still = all(_angles(self._segment_turns(part)).max() < 1e-3 for part in parts)
            if still and keyed.isdisjoint(bones):
                spared.update(parts)
        yield from (segment for segment in SEGMENTS if segment not in spared)
        above = {each.name for each in self._bones[self._rig.roles["hips"]].parent_recursive}
        yield from (BONE + bone for bone in keyed if bone not in self._bound and bone not in above)
        for name, (segment, binding) in self._bound.items():
            bone = self._bones[name]
            parent = self._bound.get(bone.parent.name) if bone.parent else None
            if (
                parent
                and segment not in spared
                and (binding.follows in TRUNK or self._is_in_chain(name))
            ):
                given = _turn(self._turned[parent[1].follows], self._turned[binding.follows])
                own = rotations_of(np.linalg.inv(self._move(bone.parent.name)) @ self._move(name))
                if _angles(_turn(given, own)).max() > 2e-3:
                    yield BONE + name

    def _is_in_chain(self, name: str) -> bool:
        """Returns whether a bone is part of the body, and not a control that may be switched off."""
        roles = self._rig.roles.values()
        return name in roles or any(
            each.name in roles for each in self._bones[name].children_recursive
        )

    def _segment_turns(self, segment: str) -> Array:
        return _turn(self._turned[JOINED_AT[segment][0]], self._turned[segment])

    def left_out(self) -> Iterator[str]:
        """Yields the end of a sentence for each thing in the action that won't be played."""
        if strangers := self._action.strangers:
            yield (
                f'keys {len(strangers)} bones that "{self._rig.item.name}" lacks, such as '
                f'"{min(strangers)}"; rename those bones if they should move'
            )
        for bone, matrices in self._sampled.own.items():
            usual = np.linalg.norm(self._resting.get(bone, np.eye(4))[:3, :3], axis=0)
            if np.abs(np.linalg.norm(matrices[:, :3, :3], axis=1) / usual - 1).max() > 0.1:
                yield f'scales "{bone}"; a clip is played without its scale keys'
                return

    def clip(self, keys: set[str]) -> Clip:
        """Returns the clip with a channel for each of these keys."""
        channels = [
            Channel(key="torso", moves=channel_rows(self._turned["torso"], self._pelvis_shifts()))
        ]
        channels += [
            Channel(key=segment, moves=channel_rows(self._segment_turns(segment)))
            for segment in SEGMENTS[1:]
            if segment in keys
        ]
        channels += [self._bone_channel(bone) for bone in self._sampled.own if BONE + bone in keys]
        ankles, balls = zip(*map(self._foot, range(len(LEGS))), strict=True)
        moves = any(len(channel.moves) > 1 for channel in channels)
        return Clip(
            duration=self._duration,
            channels=tuple(channels),
            ankles=np.round(np.hstack(ankles), 6) if moves else None,
            balls=tuple(vec(ball) for ball in balls),
        )

    def _bone_channel(self, name: str) -> Channel:
        bone, (own, posed) = self._bones[name], self._sampled
        hips = self._bones[self._rig.roles["hips"]]
        matrices, rest = own[name], as_array(bone.matrix_local)
        if bone.parent is None or bone.parent in hips.parent_recursive:
            # Nothing holds its parent, so it has to take over the parent's motion.
            matrices = np.linalg.inv(self._on_parent(name)) @ posed[name]
        elif name in self._bound or self._is_constrained(name):
            on_parent = np.linalg.inv(as_array(bone.parent.matrix_local)) @ rest
            matrices = np.linalg.pinv(posed[bone.parent.name] @ on_parent) @ posed[name]
        # Scaling a prop to nothing is how a clip hides it.
        flat = np.abs(np.linalg.det(matrices[:, :3, :3]))[:, None, None] < 1e-12
        rotations = rotations_of(np.where(flat, np.eye(4), matrices))
        segment = self._bound[name][0] if name in self._bound else None
        is_toe = bone.parent and any(bone.parent.name == self._rig.roles.get(p) for p in _LEG_PARTS)
        shifts = None if segment or is_toe else matrices[:, :3, 3]
        for arm, fingers in FINGERS.items():
            hand = self._rig.hands.get(fingers)
            if hand and any(knuckle.bone == name for knuckle in hand.knuckles):
                segment = arm.segments[2]
        return Channel(key=BONE + name, moves=channel_rows(rotations, shifts), refines=segment)

    def _is_constrained(self, name: str) -> bool:
        return not all(map(is_ours, self._rig.item.obj.pose.bones[name].constraints))

    def _foot(self, side: int) -> tuple[Array, Array]:
        """Returns an ankle at each sample, and the ball of that foot at rest."""
        leg, roles = LEGS[side], self._rig.roles
        ankle = np.array(self._character.node(leg.nodes[2]))
        lowest = next((roles[part] for part in leg.segments[::-1] if part in roles), roles["hips"])
        ball = ankle * (1, 1, 0)
        if leg.segments[2] in roles:
            foot = self._bones[lowest]
            ends = [*(child.head_local for child in foot.children), foot.tail_local]
            points = arrays.transformed(self._rig.from_rest, np.array(ends))
            toes = [point for point in points if point[1] < ankle[1] and point[2] < ankle[2]]
            ball = toes[0] if toes else ball - (0, 0.07 * self._character.height, 0)
        return (self._move(lowest) @ (*ankle, 1))[:, :3], ball
