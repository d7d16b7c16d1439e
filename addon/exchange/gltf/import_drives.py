"""A joint's drives, which are damped springs, as our motors, springs and friction."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from ....core.settings.value_types import Number
from .import_json import JsonObject
from .import_limits import JointStage

_MOST_FREQUENCY, _MOST_DAMPING, _MOST_EFFORT = 100.0, 100.0, 1e12
# A drive that takes up a difference in speed faster than this (1/s) is as good as one that keeps it.
_FIRM = 30.0
# A spring is a motor that goes to a place if it reaches its cap within this (m or rad), or if it can't
# overshoot and is stiffer than this (rad/s), which sags by a millimetre.
_NEAR, _STIFF = 0.1, 100.0


class FileDrive(NamedTuple):
    """Exerts `stiffness × (position − x) + damping × (velocity − v)`, up to `cap`."""

    type: str  # The type of our joint that it acts on.
    axis: int
    is_acceleration: bool
    position: float
    velocity: float
    stiffness: float
    damping: float
    cap: float


def read_drive(data: JsonObject) -> FileDrive:
    """Returns a checked drive, in metres or radians."""
    cap = data.number("maxForce", -1.0)
    return FileDrive(
        "slider" if data.choice("type", "linear", "angular") == "linear" else "hinge",
        data.value("axis", Number(0, 2, whole=True), 0),
        "mode" in data and data.choice("mode", "force", "acceleration") == "acceleration",
        data.number("positionTarget", 0.0, -1e4, 1e4),
        data.number("velocityTarget", 0.0, -1e4, 1e4),
        min(data.number("stiffness", 0.0, 0), 1e30) if "positionTarget" in data else 0.0,
        min(data.number("damping", 0.0, 0), 1e30),
        cap if 0 <= cap < _MOST_EFFORT else math.inf,
    )


def drive_settings(
    drive: FileDrive, stage: JointStage, moved: float, own: float, note: Callable[[str], None]
) -> dict[str, object]:
    """Returns the male's settings for a drive.

    `moved` is the inertia of all that the drive moves, and `own` that of the stage's two bodies, by
    which our springs are scaled. They differ only if there is a carriage.
    """
    scale = moved if drive.is_acceleration else 1.0
    stiffness, damping, cap = drive.stiffness * scale, drive.damping * scale, drive.cap
    unit = math.degrees(1) if stage.type == "hinge" else 1.0
    strength = None if cap == math.inf else cap
    if stiffness:
        rest = (drive.position + damping * drive.velocity / stiffness - stage.start) * unit
        rate = math.sqrt(stiffness / own)
        ratio = damping / (2 * rate * own)
        is_servo = stiffness * _NEAR > cap or (ratio >= 1 and rate > _STIFF)
        if is_servo or rate > math.tau * _MOST_FREQUENCY:
            return {"motor": "position", "motor_target": rest, "motor_max": strength}
        if strength:
            note("a spring's maxForce is left out")
        if ratio > _MOST_DAMPING:
            note(f"a spring's damping ratio stops at {_MOST_DAMPING:g}")
        return _spring(rate, min(ratio, _MOST_DAMPING), rest)
    if damping / moved >= _FIRM and not drive.velocity and strength:
        return {"joint_friction": strength}
    if damping / moved >= _FIRM:
        return {"motor": "velocity", "motor_target": drive.velocity * unit, "motor_max": strength}
    if drive.velocity:
        note("weak motors keep their starting force until they are up to speed")
        strength = min(cap, damping * abs(drive.velocity))
        return {"motor": "velocity", "motor_target": drive.velocity * unit, "motor_max": strength}
    if strength:
        note("a spring's maxForce is left out")
    # Only a spring has drag. At the greatest ratio, its pull is next to nothing.
    return _spring(damping / own / (2 * _MOST_DAMPING), _MOST_DAMPING, 0.0)


def _spring(rate: float, ratio: float, rest: float) -> dict[str, object]:
    return {"spring_frequency": rate / math.tau, "spring_damping": ratio, "spring_rest": rest}
