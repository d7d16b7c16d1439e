"""A rider gives to the forces that it feels: its back leans on a spring, and its head lags on another.

A lean is a complex number: radians toward the rider's X, and toward its Y as the imaginary part. The
springs run at every tick, and the pose is solved only when it is asked for. `sway_arrays` solves the
same for a recording.
"""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import NamedTuple

from ..math import transform as tf
from ..math.transform import IDENTITY, ZERO, Pose, Quat, Vec, add, dot, multiply, rotate, sub
from ..scenario.seats import SeatSettings
from .ik import is_one_bone
from .legroom import is_astride
from .limbs import ARMS, TRUNK, Limb
from .pose import LocalPose, SkeletonPose

_LEAN = math.radians(12)  # Of the chest, for each g.
_SLUMP = 0.4  # Weight bows the back this much as far as the same pull forward does.
_HEAD = 1.8  # The head settles at this many times the chest's lean.
# The most that the back leans sideways, forward and backward, and the same for the neck.
_BACK_LIMITS = math.radians(24), math.radians(28), math.radians(14)
NECK_LIMITS = math.radians(22), math.radians(25), math.radians(12)
_INTO_BACKREST = math.radians(1)
_UNSEEN = 2e-4  # A change of less than this (radians) isn't shown, so that a pose comes to rest.
REACHING = 0.5  # How far taut arms draw it forward, as a factor of the lean that they deny it.
_TAUT = 0.99  # As much of a pinned arm's length as a lean may take up.


class SwaySpring:
    """A damped spring, stepped by its exact solution so that it is alike at any rate."""

    def __init__(self, hertz: float, damping: float, dt: float, value: complex) -> None:
        self.value, self._speed = value, 0j
        natural = math.tau * hertz
        decay, ringing = damping * natural, natural * math.sqrt(1 - damping**2)
        fade = math.exp(-decay * dt)
        cosine, sine = fade * math.cos(ringing * dt), fade * math.sin(ringing * dt) / ringing
        self._step = cosine + decay * sine, sine, -(natural**2) * sine, cosine - decay * sine

    def follow(self, goal: complex) -> complex:
        """Moves through one tick, and returns the new value."""
        (a, b, c, d), offset = self._step, self.value - goal
        self.value = goal + a * offset + b * self._speed
        self._speed = c * offset + d * self._speed
        return self.value


class Springs:
    """The leans that the back and the head would have, if nothing held them."""

    def __init__(self, amount: float, dt: float, pull: Vec) -> None:
        """Starts at rest under a `pull`: what it feels besides its usual weight, in g and its own axes."""
        self._gain = amount * _LEAN
        self._back = SwaySpring(1.45, 0.5, dt, self._goal(pull))
        self._head = SwaySpring(2.0, 0.45, dt, self._back.value)

    def _goal(self, pull: Vec) -> complex:
        return complex(pull[0], pull[1] + _SLUMP * pull[2]) * self._gain

    def advance(self, pull: Vec) -> tuple[complex, complex]:
        """Moves through one tick, and returns the new `leans`."""
        before, back = self._back.value, self._back.follow(self._goal(pull))
        return back, _HEAD * self._head.follow((before + back) / 2) - back

    @property
    def leans(self) -> tuple[complex, complex]:
        """The back's lean, and the neck's on top of that."""
        return self._back.value, _HEAD * self._head.value - self._back.value


def is_visible(before: tuple[complex, complex], after: tuple[complex, complex]) -> bool:
    """Returns whether two pairs of leans differ enough to be seen."""
    return abs(after[0] - before[0]) + abs(after[1] - before[1]) > _UNSEEN


class HeldArm(NamedTuple):
    """An arm whose hand stays where it is. Places are in the torso's axes, from the waist."""

    segments: tuple[str, str, str]
    shoulder: Vec  # From the chest's joint.
    wrist: Vec
    upper: Vec  # Unit vectors along its two bones.
    lower: Vec
    lengths: tuple[float, float]
    rotations: tuple[Quat, Quat, Quat]
    slack: float | None  # For a pinned hand, the furthest that the shoulder may be from it.


class Leaner:
    """Leans one pose. Hands that it holds stay where they are, and pinned ones limit the lean."""

    def __init__(
        self,
        pose: SkeletonPose,
        local: LocalPose,
        free: Collection[str],
        pinned: Collection[Limb],
        seat: SeatSettings,
    ) -> None:
        """`free` has "trunk" and "head", where those may be turned."""
        self._local = dict.fromkeys(TRUNK, IDENTITY) | local
        self.bends, self.nods = "trunk" in free, "head" in free
        is_seated = seat.position_node == "hips"
        has_backrest = is_seated and not is_astride(seat)
        self.limits = (*_BACK_LIMITS[:2], _INTO_BACKREST) if has_backrest else _BACK_LIMITS
        self.chest = sub(pose.character.node("chest"), pose.character.node("waist"))
        held = (arm for arm in ARMS if arm.segments[0] in pose.segments)
        # An arm that only hangs from a standing rider goes with the chest.
        stays = (arm for arm in held if arm in pinned or is_seated)
        self.arms = [found for arm in stays if (found := _arm(pose, arm, arm in pinned))]
        self.upright = [add(self.chest, arm.shoulder) for arm in self.arms]
        if any(is_one_bone([*map(pose.character.node, arm.nodes)]) for arm in pinned):
            self.bends = False
        # Those that a lean turns.
        self.segments = ["head"] if self.nods else []
        if self.bends:
            self.segments += ["spine", "chest", *(s for arm in self.arms for s in arm.segments)]

    def leaned(self, back: complex, neck: complex) -> LocalPose:
        """Returns the pose with these leans, as far as its limits and its pins allow."""
        local = self._local.copy()
        if self.nods:
            local["head"] = Pose(ZERO, _turn(_limited(neck, NECK_LIMITS)))
        if not self.bends:
            return local
        back = _limited(back, self.limits)
        half, whole, shoulders = self._bent(back)
        if (allowed := self._allowed(shoulders)) < 1:
            # Leaning toward the pins a little makes slack for leaning sideways.
            back -= 1j * REACHING * (1 - allowed) * abs(back.real)
            half, whole, shoulders = self._bent(back * self._allowed(self._bent(back)[2]))
        local["spine"] = local["chest"] = Pose(ZERO, half)
        for arm, shoulder in zip(self.arms, shoulders, strict=True):
            _follow(local, arm, shoulder, whole)
        return local

    def _allowed(self, shoulders: list[Vec]) -> float:
        return min(map(_allowed, self.arms, shoulders, self.upright), default=1.0)

    def _bent(self, lean: complex) -> tuple[Quat, Quat, list[Vec]]:
        """Returns the turn at each of the back's two joints, both together, and where the shoulders are."""
        half = _turn(lean / 2)
        whole, chest = multiply(half, half), rotate(half, self.chest)
        return half, whole, [add(chest, rotate(whole, arm.shoulder)) for arm in self.arms]


class Leaning:
    """A pose with the leans of one moment."""

    __slots__ = "_local", "leaner", "leans"

    def __init__(self, leaner: Leaner, leans: tuple[complex, complex]) -> None:
        self.leaner, self.leans = leaner, leans
        self._local: LocalPose | None = None

    @property
    def local(self) -> LocalPose:
        """The pose, which is solved the first time."""
        if self._local is None:
            self._local = self.leaner.leaned(*self.leans)
        return self._local


def _arm(pose: SkeletonPose, arm: Limb, is_pinned: bool) -> HeldArm | None:
    character, back = pose.character, pose.move_of("torso").inverse()
    waist = character.node("waist")
    joints = [sub(back.point(pose.node(node).position), waist) for node in arm.nodes]
    if is_one_bone(joints):
        return None
    shoulder, elbow, wrist = joints
    lengths = math.dist(shoulder, elbow), math.dist(elbow, wrist)
    upper, lower, hand = (multiply(back.rotation, pose.segments[s].rotation) for s in arm.segments)
    slack = max(_TAUT * sum(lengths), math.dist(shoulder, wrist)) if is_pinned else None
    on_chest = sub(character.node(arm.nodes[0]), character.node("chest"))
    bones = tf.unit(sub(elbow, shoulder)), tf.unit(sub(wrist, elbow))
    return HeldArm(arm.segments, on_chest, wrist, *bones, lengths, (upper, lower, hand), slack)


def _limited(lean: complex, limits: tuple[float, float, float]) -> complex:
    """Eases a lean into its limits, so that it meets no hard stop."""
    side, pitch = limits[0], limits[1 if lean.imag < 0 else 2]
    return complex(side * math.tanh(lean.real / side), pitch * math.tanh(lean.imag / pitch))


def _turn(lean: complex) -> Quat:
    angle = abs(lean)
    factor = math.sin(angle / 2) / angle if angle else 0.0
    return -lean.imag * factor, lean.real * factor, 0.0, math.cos(angle / 2)


def _allowed(arm: HeldArm, shoulder: Vec, upright: Vec) -> float:
    """Returns how much of the way from `upright` to `shoulder` an arm lets its shoulder go."""
    if arm.slack is None or math.dist(shoulder, arm.wrist) <= arm.slack + 1e-9:
        return 1.0
    way, start = sub(shoulder, upright), sub(upright, arm.wrist)
    a, b, c = dot(way, way), dot(way, start), dot(start, start) - arm.slack**2
    return max(math.sqrt(max(b * b - a * c, 0.0)) - b, 0.0) / a


def _follow(local: LocalPose, arm: HeldArm, shoulder: Vec, chest: Quat) -> None:
    """Bends an arm from a shoulder that has moved, with its elbow pointing as it did."""
    (sx, sy, sz), (wx, wy, wz) = shoulder, arm.wrist
    (upper, lower), distance = arm.lengths, math.dist(shoulder, arm.wrist) or 1e-9
    ax, ay, az = (wx - sx) / distance, (wy - sy) / distance, (wz - sz) / distance
    span = max(min(distance, upper + lower), abs(upper - lower), 1e-9)
    ahead = (span * span + upper * upper - lower * lower) / (2 * span)
    (ux, uy, uz), (lx, ly, lz) = arm.upper, arm.lower
    ex, ey, ez = ux - lx, uy - ly, uz - lz
    along = ex * ax + ey * ay + ez * az
    ox, oy, oz = ex - along * ax, ey - along * ay, ez - along * az
    out = math.sqrt(max(upper * upper - ahead * ahead, 0.0)) / (math.hypot(ox, oy, oz) or 1.0)
    x, y, z = ax * ahead + ox * out, ay * ahead + oy * out, az * ahead + oz * out
    first = multiply(_swing(arm.upper, x / upper, y / upper, z / upper), arm.rotations[0])
    x, y, z = (ax * span - x) / lower, (ay * span - y) / lower, (az * span - z) / lower
    second = multiply(_swing(arm.lower, x, y, z), arm.rotations[1])
    names = arm.segments
    local[names[0]] = Pose(ZERO, multiply(tf.inverse(chest), first))
    local[names[1]] = Pose(ZERO, multiply(tf.inverse(first), second))
    local[names[2]] = Pose(ZERO, multiply(tf.inverse(second), arm.rotations[2]))


def _swing(start: Vec, x: float, y: float, z: float) -> Quat:
    """Returns `tf.swing` of two unit vectors that aren't opposite, in a third of the time."""
    a, b, c = start
    i, j, k, w = b * z - c * y, c * x - a * z, a * y - b * x, 1 + a * x + b * y + c * z
    size = math.hypot(i, j, k, w) or 1.0
    return i / size, j / size, k / size, w / size
