"""Where a seat puts a rider: a live one, or a figure that is only tried in it."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from ..math import transform as tf
from ..math.transform import UP, ZERO, Pose, Vec
from ..scenario.bodies import Place
from ..scenario.characters import CharacterSettings
from ..scenario.seats import SeatSettings
from .filters import Sitting
from .legroom import is_lying
from .pose import NodeTarget, SkeletonPose, about_node
from .sitting import solve


def place_rider(
    rider: CharacterSettings,
    seat: SeatSettings,
    locate: Callable[[Place | None], Pose],
    now: Pose | None,
) -> tuple[Pose, float, Vec]:
    """Returns the seated rider's feet, its scale, and the node that was placed, in m from the feet.

    `locate` gives a place, or for None the seat. What the seat leaves as it was is taken from the feet
    `now`; a figure that is nowhere yet is put on the seat's references.
    """
    scale = min(max(rider.scale, seat.min_scale or 0), seat.max_scale or math.inf)
    rotation = locate(seat.rotation_reference).rotation
    if now and seat.rotation_node == "none":
        tilt = tf.swing(tf.rotate(now.rotation, UP), tf.rotate(rotation, UP))
        rotation = now.rotation if seat.preserve_up_on_enter else tf.multiply(tilt, now.rotation)
    if now and seat.position_node == "none":
        return Pose(now.position, rotation), scale, ZERO
    node = "root" if seat.position_node == "none" else seat.position_node
    pivot = tf.scaled(rider.node(node), scale)
    return about_node(locate(seat.position_reference).position, rotation, pivot), scale, pivot


class Trial(NamedTuple):
    """A figure in a seat, without a world: for the overlay's ghost, and for checking who fits."""

    feet: Pose
    scale: float
    sitting: Sitting
    shortfalls: dict[str, float]  # How far (m) each missed pin is missed.


def try_seat(
    rider: CharacterSettings, seat: SeatSettings, locate: Callable[[Place], Pose]
) -> Trial:
    """Seats a figure. `locate` gives a place in whatever space the result is wanted in."""
    own = Place(**seat.pose._asdict())
    feet, scale, _ = place_rider(rider, seat, lambda place: locate(place or own), None)
    sitting = Sitting(rider, seat, scale)
    # Long enough for a smoothed or slowed node to have arrived.
    shortfalls = sitting.update(0.0, 1e6, lambda place: feet.inverse() @ locate(place))
    return Trial(feet, scale, sitting, shortfalls)


def with_hands_in_lap(trial: Trial, seat: SeatSettings) -> SkeletonPose:
    """Returns the figure's pose with each free hand on its thigh or, standing or lying, by its side."""
    pose, targets = trial.sitting.pose, dict(trial.sitting.targets)
    if seat.position_node == "hips" and not is_lying(seat):
        for side in ("left", "right"):
            hip, knee = (pose.node(f"{side}_{joint}").position for joint in ("hip", "knee"))
            lap = tf.add(
                tf.lerp(hip, knee, 0.55), (0.4 * pose.character.node(f"{side}_hip")[0], 0, 0.11)
            )
            targets.setdefault(f"{side}_hand", NodeTarget(lap))
    for side, sign in (("left", 1), ("right", -1)):
        shoulder, hand = (pose.character.node(f"{side}_{node}") for node in ("shoulder", "hand"))
        arm = math.dist(shoulder, hand)
        if shoulder[2] - hand[2] < 0.8 * arm:  # A rig at rest often has its arms out.
            lowered = pose.node(f"{side}_shoulder").point((0.3 * sign * arm, 0, -0.92 * arm))
            targets.setdefault(f"{side}_hand", NodeTarget(lowered))
    return solve(pose.character, seat, trial.scale, targets)
