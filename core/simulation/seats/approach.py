"""Which seat a character gets when none is named."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ...errors import RefusedError
from ..characters.character import Character
from .seat import Seat


def _nearest(seats: Iterable[Seat], character: Character) -> Seat | None:
    def rank(seat: Seat) -> tuple[float, int]:
        return round(seat.distance_to(character), 5), seat.settings.update_order

    return min(seats, key=rank, default=None)


def nearest_seat(seats: list[Seat], character: Character) -> Seat:
    """Returns the nearest seat that it could enter, with its hips within that seat's `enter_distance`."""
    others = [seat for seat in seats if seat.rider is not character]
    free = [seat for seat in others if not seat.refusal_for(character)]
    near = (seat for seat in free if seat.distance_to(character) <= seat.settings.enter_distance)
    if seat := _nearest(near, character):
        return seat
    seat = _nearest(others, character)
    if seat is None:
        raise RefusedError(f"there is no other seat for {character.label}; add one")
    reason = seat.refusal_for(character) or (
        f"{seat.label} is {seat.distance_to(character):.1f} m away, beyond its enter_distance; "
        "walk closer, or name the seat in the cue"
    )
    raise RefusedError(f"{character.label} can enter no seat nearby. The nearest: {reason}")


class AutoEntry:
    """Seats whoever comes near a seat that has `auto_enter`, once for each approach."""

    def __init__(self) -> None:
        self.seats: list[Seat] = []  # Those that have `auto_enter`.
        # Who has been seated near a seat, and must go out of its range before it takes them.
        self._spent: set[tuple[Seat, Character]] = set()

    def run(self, characters: list[Character]) -> None:
        """Seats those who are invited now. Call it after the characters have moved."""
        seats = [seat for seat in self.seats if seat.is_valid]
        if not (seats and characters):
            return
        hips = np.array([each.transform.point(each.rest_node("hips")) for each in characters])
        places = np.array([seat.position for seat in seats])
        distances = np.linalg.norm(hips[:, None] - places, axis=2)
        in_range = distances <= [seat.settings.enter_distance for seat in seats]
        spent = set()
        # The nearest go first, so that two who come at once each get their own seat.
        for row in np.argsort(distances.min(axis=1), kind="stable"):
            character, near = characters[row], [seats[i] for i in np.flatnonzero(in_range[row])]
            fresh = (seat for seat in near if (seat, character) not in self._spent)
            if seat := _nearest((seat for seat in fresh if seat.invites(character)), character):
                seat.enter(character)
            pairs = {(seat, character) for seat in near}
            spent |= pairs if character.is_attached else pairs & self._spent
        self._spent = spent
