"""A figure tried in a seat without a world: for the overlay's ghost, and for checking who fits."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from ..math import transform as tf
from ..math.transform import Pose
from ..scenario.bodies import Place
from ..scenario.characters import CharacterSettings
from ..scenario.seats import SeatSettings
from .filters import Sitting


class Trial(NamedTuple):
    feet: Pose
    scale: float
    sitting: Sitting
    shortfalls: dict[str, float]  # How far each missed pin is missed.


def try_seat(
    rider: CharacterSettings, seat: SeatSettings, locate: Callable[[Place], Pose]
) -> Trial:
    """`locate` gives a place in whatever frame the result is wanted in."""
    own = Place(**seat.pose._asdict())
    scale = min(max(rider.scale, seat.min_scale or 0), seat.max_scale or math.inf)
    at, turn = (
        locate(seat.position_reference or own).position,
        locate(seat.rotation_reference or own).rotation,
    )
    node = rider.node("root" if seat.position_node == "none" else seat.position_node)
    feet, sitting = (
        Pose(tf.sub(at, tf.rotate(turn, tf.scaled(node, scale))), turn),
        Sitting(rider, seat, scale),
    )
    # Long enough for a smoothed or slowed node to have arrived.
    shortfalls = sitting.update(0.0, 1e6, lambda place: feet.inverse() @ locate(place))
    return Trial(feet, scale, sitting, shortfalls)
