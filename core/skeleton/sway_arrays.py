"""`Leaner.leaned` for a whole run of leans at once, which is how a recording gets its riders' sway."""

from __future__ import annotations

import numpy as np

from ..math import arrays
from ..math.arrays import Array
from ..math.transform import Vec
from .sway import NECK_LIMITS, REACHING, HeldArm, Leaner


def turns_for(leaner: Leaner, back: Array, neck: Array) -> dict[str, Array]:
    """Returns the rotation of each of a leaner's `segments`, with a row for each pair of leans."""
    turns = {}
    if leaner.nods:
        turns["head"] = _turn(_limited(neck, NECK_LIMITS))
    if not leaner.bends:
        return turns
    back = _limited(back, leaner.limits)
    half, whole, shoulders = _bent(leaner, back)
    if (taut := (allowed := _allowed(leaner, shoulders, len(back))) < 1).any():
        reaching = back - 1j * REACHING * (1 - allowed) * np.abs(back.real)
        reaching *= _allowed(leaner, _bent(leaner, reaching)[2], len(back))
        half, whole, shoulders = _bent(leaner, np.where(taut, reaching, back))
    turns["spine"] = turns["chest"] = half
    for arm, shoulder in zip(leaner.arms, shoulders, strict=True):
        turns.update(zip(arm.segments, _follow(arm, shoulder, whole), strict=True))
    return turns


def _limited(lean: Array, limits: tuple[float, float, float]) -> Array:
    side, pitch = limits[0], np.where(lean.imag < 0, limits[1], limits[2])
    return np.asarray(side * np.tanh(lean.real / side) + 1j * pitch * np.tanh(lean.imag / pitch))


def _turn(lean: Array) -> Array:
    angle = np.abs(lean)
    axis = lean * (np.sin(angle / 2) / np.where(angle, angle, 1.0))
    return np.column_stack([-axis.imag, axis.real, np.zeros(len(lean)), np.cos(angle / 2)])


def _bent(leaner: Leaner, lean: Array) -> tuple[Array, Array, list[Array]]:
    half = _turn(lean / 2)
    whole, chest = arrays.multiply(half, half), arrays.rotate(half, np.array(leaner.chest))
    shoulders = [chest + arrays.rotate(whole, np.array(arm.shoulder)) for arm in leaner.arms]
    return half, whole, shoulders


def _allowed(leaner: Leaner, shoulders: list[Array], count: int) -> Array:
    allowed = np.ones(count)
    for arm, shoulder, upright in zip(leaner.arms, shoulders, leaner.upright, strict=True):
        if arm.slack is not None:
            taut = np.linalg.norm(shoulder - arm.wrist, axis=1) > arm.slack + 1e-9
            way, start = shoulder[taut] - upright, np.subtract(upright, arm.wrist)
            a, b = (way * way).sum(1), (way * start).sum(1)
            c = (start * start).sum() - arm.slack**2
            factor = np.maximum(np.sqrt(np.maximum(b * b - a * c, 0.0)) - b, 0.0) / a
            allowed[taut] = np.minimum(allowed[taut], factor)
    return allowed


def _follow(arm: HeldArm, shoulder: Array, chest: Array) -> tuple[Array, Array, Array]:
    (upper, lower), way = arm.lengths, arm.wrist - shoulder
    distance = np.maximum(np.linalg.norm(way, axis=1, keepdims=True), 1e-9)
    axis = way / distance
    span = np.maximum(np.minimum(distance, upper + lower), max(abs(upper - lower), 1e-9))
    ahead = (span * span + upper * upper - lower * lower) / (2 * span)
    bend = np.subtract(arm.upper, arm.lower)
    outward = arrays.normalised(bend - (axis * bend).sum(1, keepdims=True) * axis)
    elbow = axis * ahead + outward * np.sqrt(np.maximum(upper * upper - ahead * ahead, 0.0))
    rotations = np.array(arm.rotations)
    first = arrays.multiply(_swing(arm.upper, elbow / upper), rotations[0])
    second = arrays.multiply(_swing(arm.lower, (axis * span - elbow) / lower), rotations[1])
    return (
        arrays.multiply(arrays.inverse(chest), first),
        arrays.multiply(arrays.inverse(first), second),
        arrays.multiply(arrays.inverse(second), rotations[2]),
    )


def _swing(start: Vec, ends: Array) -> Array:
    axes = arrays.cross(np.array(start), ends)
    return arrays.normalised(np.column_stack([axes, 1 + (ends * start).sum(1)]))
