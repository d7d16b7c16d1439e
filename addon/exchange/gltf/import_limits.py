"""A joint's limits on each axis, as one of our joints or as a row of them."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ....core.errors import InvalidValueError
from ....core.math import transform as tf
from ....core.math.transform import Pose
from .import_dialects import FileJoint

Range = tuple[float, float]
_FREE: Range = (-math.inf, math.inf)
_LOCKED = 1e-4  # A range that is narrower than this, in metres or radians, is one value.
_LONGEST = 10_000.0  # Metres: the furthest that a slider's limit can be.
# The turns that take Z, which is our joints' axis, to each of the three.
_Z_TO = [Pose(rotation=q) for q in ((0.5, 0.5, 0.5, 0.5), (-0.5, -0.5, -0.5, 0.5), tf.NO_ROTATION)]


@dataclass
class JointStage:
    """One of our joints, with its sockets' poses in the world."""

    type: str
    female: Pose
    male: Pose
    axis: int | None = None  # The file's axis that a hinge or a slider moves on.
    start: float = 0.0  # The file's angle (rad) or distance (m) where its sockets mate.
    values: dict[str, object] = field(default_factory=dict)  # The male's settings.


def stages_of(
    joint: FileJoint, first: Pose, second: Pose, sign: float, note: Callable[[str], None]
) -> list[JointStage]:
    """Returns the joints that lead from the first frame to the second: sliders, then one that turns.

    Hinges and sliders mate as they stand, and their limits are shifted to match. `sign` is -1 if
    distances run against the frames' axes.
    """
    here = tf.scaled((first.inverse() @ second).position, sign)
    linear = _linear_ranges(joint, here, note)
    angular, cone = _angular_ranges(joint, note)
    if any(limit.is_soft for limit in joint.limits):
        note("soft joint limits are rigid")
    offset = [low if _is_locked((low, high)) else here[i] for i, (low, high) in enumerate(linear)]
    pivot = first @ Pose(tf.scaled(tf.vec(offset), sign))
    stages = [
        _slider(pivot, axis, linear[axis], here[axis], sign)
        for axis in range(3)
        if not _is_locked(linear[axis])
    ]
    held = tf.vec(each[0] if _is_locked(each) else 0.0 for each in angular)
    turned = Pose(rotation=tf.from_rotation_vector(held))
    turning = [axis for axis in range(3) if not _is_locked(angular[axis])]
    if len(turning) > 1:
        return [*stages, _ball(pivot, second, angular, cone, note)]
    if turning:
        return [*stages, _hinge(pivot @ turned, second, turning[0], angular[turning[0]], note)]
    if not stages:
        return [JointStage("fixed", pivot @ turned, second)]
    last = stages[-1]
    last.male = second @ turned.inverse() @ pivot.inverse() @ last.female
    return stages


def _is_locked(span: Range) -> bool:
    return span[1] - span[0] < _LOCKED


def _narrow(
    joint: FileJoint, ranges: list[Range], axes: list[int], low: float, high: float
) -> None:
    for axis in axes:
        ranges[axis] = max(ranges[axis][0], low), min(ranges[axis][1], high)
        if ranges[axis][0] > ranges[axis][1] + _LOCKED:
            raise InvalidValueError(
                f'node "{joint.node.name}": its joint\'s limits on axis {axis} contradict each other'
            )


def _linear_ranges(joint: FileJoint, here: tf.Vec, note: Callable[[str], None]) -> list[Range]:
    ranges, tethered = [_FREE] * 3, set[int]()
    for axes, _, low, high, _ in joint.limits:
        # On several axes, KHR limits the distance, and OMI each axis.
        if len(axes) < 2 or not joint.is_khr:
            _narrow(joint, ranges, axes, low, high)
        elif high < _LOCKED:
            _narrow(joint, ranges, axes, 0.0, 0.0)
        elif low > 0 or high < _LONGEST:
            tethered.update(axes)
    for axis in tethered:
        if not _is_locked(ranges[axis]):
            note("distance limits are left out, and the joint holds where it starts")
            ranges[axis] = here[axis], here[axis]
    return ranges


def _angular_ranges(
    joint: FileJoint, note: Callable[[str], None]
) -> tuple[list[Range], int | None]:
    """Returns the range about each axis, and the axis of a cone that two of them make together."""
    ranges, cone = [_FREE] * 3, None
    for _, axes, low, high, _ in joint.limits:
        is_swing = len(axes) > 1 and (joint.is_khr or low in (0, -math.inf, -high))
        if is_swing and low > _LOCKED:
            note("a joint's least swing is left out")
        if is_swing:
            low, high = -max(high, 0), max(high, 0)
            cone = 3 - sum(axes) if len(axes) == 2 and high >= _LOCKED else cone
        _narrow(joint, ranges, axes, low, high)
    return [_wrapped(*span) for span in ranges], cone


def _wrapped(low: float, high: float) -> Range:
    """Returns an angle's range. Engines measure within half a turn, so limits out there never act."""
    low = -math.pi if low < -2 * math.tau else low
    high = math.pi if high > 2 * math.tau else high
    is_whole_turn = abs(low + math.pi) < 0.01 and abs(high - math.pi) < 0.01
    return _FREE if is_whole_turn else (low, max(low, high))


def _slider(pivot: Pose, axis: int, span: Range, start: float, sign: float) -> JointStage:
    frame = pivot @ _Z_TO[axis]
    if sign < 0:
        frame = frame @ Pose(rotation=(1.0, 0.0, 0.0, 0.0))
    stage = JointStage("slider", frame, frame, axis, start)
    limits = np.clip(np.subtract(span, start), -_LONGEST, _LONGEST).tolist()
    if limits != [-_LONGEST, _LONGEST]:
        stage.values["slider_limits"] = limits
    return stage


def _hinge(
    pivot: Pose, second: Pose, axis: int, span: Range, note: Callable[[str], None]
) -> JointStage:
    female, male = pivot @ _Z_TO[axis], second @ _Z_TO[axis]
    *_, z, w = (female.inverse() @ male).rotation
    middle = 0.0 if span == _FREE else sum(span) / 2
    start = middle + math.remainder(2 * math.atan2(z, w) - middle, math.tau)
    stage = JointStage("hinge", female, male @ Pose(rotation=tf.about_z(-start)), axis, start)
    if span != _FREE:
        limits = np.degrees(np.subtract(span, start))
        if np.abs(limits).max() > 360.001:
            note("a hinge's limits stop at a whole turn each way")
        stage.values["hinge_limits"] = limits.clip(-360, 360).tolist()
    return stage


def _ball(
    pivot: Pose, second: Pose, ranges: list[Range], cone: int | None, note: Callable[[str], None]
) -> JointStage:
    """Returns a point joint or, if any angle is limited, the swing-twist that is nearest."""
    if ranges == [_FREE] * 3:
        return JointStage("point", pivot, Pose(second.position, pivot.rotation))
    halves = [min((high - low) / 2, math.pi) for low, high in ranges]
    # The twist is about the odd one out.
    axis = min(range(3), key=lambda i: abs(halves[i - 1] - halves[i - 2])) if cone is None else cone
    across = [each for each in range(3) if each != axis]
    swings = [halves[each] for each in across]
    if cone is None or abs(swings[0] - swings[1]) > _LOCKED:
        note("limits on two or three angles become a cone, as wide as the wider, and a twist")
    middle = (sum(ranges[i]) / 2 if i != axis and ranges[i] != _FREE else 0.0 for i in range(3))
    centred = pivot @ Pose(rotation=tf.from_rotation_vector(tf.vec(middle)))
    stage = JointStage("swing_twist", centred @ _Z_TO[axis], second @ _Z_TO[axis])
    stage.values["swing_limit"] = math.degrees(max(swings))
    stage.values["twist_limits"] = np.degrees(ranges[axis]).clip(-180, 180).tolist()
    return stage
