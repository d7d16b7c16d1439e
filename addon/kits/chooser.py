"""The chooser's cards on the screen: which are shown, where, and which is under the pointer."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from typing import NamedTuple

from .cards import Card, PiecePlacement

# In pixels, at an interface scale of 1.
CARD_WIDTH, CARD_HEIGHT, GAP, LINE = 104, 132, 6, 20
_MOST_COLUMNS, _MOST_ROWS = 10, 2
_SLICE_SECONDS = 0.05


class Rectangle(NamedTuple):
    """A rectangle in the region's pixels, from its lower left corner."""

    x: float
    y: float
    width: float
    height: float

    def holds(self, x: float, y: float) -> bool:
        return 0 <= x - self.x <= self.width and 0 <= y - self.y <= self.height


class Chooser:
    """A shelf of cards along the bottom of a viewport, or the top if that would hide the pointer."""

    def __init__(
        self,
        title: str,
        offers: Iterator[tuple[list[Card], list[str]]],
        room: Rectangle,
        pointer: tuple[float, float],
        scale: float,
    ) -> None:
        self.title, self.scale = title, scale
        self.search = ""
        self.is_reading = True
        self.hovered: Card | None = None
        self._offers, self._room, self._opened_at = offers, room, pointer
        self._top_row = self._step = 0
        # This file's own pieces, however long they take, and then what the libraries give at once.
        self._cards, self.faults = next(offers)
        self.read_on()
        # Cards that come later go after these, in room that is kept for them, so that none moves
        # from under the pointer.
        self._expected = _MOST_COLUMNS * _MOST_ROWS if self.is_reading else len(self._cards)
        self._cards.sort(key=lambda card: -card.placements[0].mates)

    def read_on(self) -> None:
        """Takes in more cards, for a moment or for one library file."""
        end = time.perf_counter() + _SLICE_SECONDS
        for cards, faults in self._offers:
            self._cards += cards
            self.faults += faults
            if time.perf_counter() > end:
                return
        self.is_reading = False

    @property
    def matching(self) -> list[Card]:
        """The cards whose piece has the typed text in its name."""
        return [
            each for each in self._cards if self.search.casefold() in each.piece.name.casefold()
        ]

    @property
    def placement(self) -> PiecePlacement | None:
        """How the piece under the pointer would be put."""
        card = self.hovered
        return card.placements[self._step % len(card.placements)] if card else None

    @property
    def box(self) -> Rectangle:
        """The whole shelf: a line of text, the cards, and another line."""
        room, (x, y) = self._room, self._opened_at
        width = (self._columns * (CARD_WIDTH + GAP) + GAP) * self.scale
        height = (self._rows * (CARD_HEIGHT + GAP) + 2 * LINE + GAP) * self.scale
        left = max(min(x - width / 2, room.x + room.width - width), room.x)
        is_low = y < room.y + room.height * 0.4
        return Rectangle(left, room.y + room.height - height if is_low else room.y, width, height)

    def shown(self) -> list[tuple[Card, Rectangle]]:
        """Returns the cards that are scrolled into view, each with its place."""
        box, scale, columns = self.box, self.scale, self._columns
        cards = self.matching[self._top_row * columns :][: self._rows * columns]
        places = []
        for index in range(len(cards)):
            row, column = divmod(index, columns)
            x = box.x + (GAP + column * (CARD_WIDTH + GAP)) * scale
            y = box.y + box.height - (LINE + (row + 1) * (CARD_HEIGHT + GAP)) * scale
            places.append(Rectangle(x, y, CARD_WIDTH * scale, CARD_HEIGHT * scale))
        return list(zip(cards, places, strict=True))

    def point_at(self, x: float, y: float) -> None:
        """Makes the card at a pixel the hovered one."""
        card = next((card for card, box in self.shown() if box.holds(x, y)), None)
        if card is not self.hovered:
            self.hovered, self._step = card, 0

    def step(self, steps: int) -> None:
        """Goes on to another way round of the hovered piece."""
        self._step += steps

    def scroll(self, rows: int) -> None:
        last = math.ceil(len(self.matching) / self._columns) - self._rows
        self._top_row = max(min(self._top_row + rows, last), 0)

    def find(self, text: str) -> None:
        """Shows only the pieces with this in their names, and hovers the first."""
        self.search, self._top_row, self._step = text, 0, 0
        self.hovered = next(iter(self.matching), None)

    @property
    def _columns(self) -> int:
        fit = int((self._room.width / self.scale - GAP) // (CARD_WIDTH + GAP))
        return max(min(fit, _MOST_COLUMNS, max(self._expected, 4)), 1)

    @property
    def _rows(self) -> int:
        wanted = math.ceil(self._expected / self._columns)
        fit = int(self._room.height * 0.6 / self.scale // (CARD_HEIGHT + GAP))
        return max(min(wanted, fit, _MOST_ROWS), 1)
