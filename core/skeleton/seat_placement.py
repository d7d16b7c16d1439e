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
from .pose import about_node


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
