"""What the chooser offers: a card for each piece that fits, and for each way that it leads."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from bpy.types import Context

from ...core.errors import HitchpointError, RefusedError
from ...core.math import transform
from ...core.math.arrays import Array
from ...core.math.transform import UP, Pose, dot
from ..reading.socket_pairs import SceneSocket, SocketPair
from ..scene.instances import ObjectInstance
from ..scene.matrices import to_matrix
from . import libraries, swapping
from .fitting import moved, outward, way_at, ways
from .level import Level
from .looks import Look, look_of
from .pieces import Piece, likely_pieces, read_piece, shown_in
from .sites import Site

_MOST_CARDS_A_PIECE = 4


class PiecePlacement(NamedTuple):
    """One way to put a piece: its world matrix, and the operator's arguments that give it."""

    matrix: Array
    caption: str = ""
    next_socket: int = 0
    turn: float = 0.0
    mates: int = 0


class Card(NamedTuple):
    """A piece on offer. The first placement is the card's own, and Tab goes through the rest."""

    piece: Piece
    look: Look
    placements: list[PiecePlacement]


# Returns the placements of each card that a piece gets, which is none if it doesn't fit.
Placer = Callable[[Piece], list[list[PiecePlacement]]]


def offers(
    context: Context, placer: Placer, part: ObjectInstance | None
) -> Iterator[tuple[list[Card], list[str]]]:
    """Yields cards and what couldn't be read: first of this file, then of each library file.

    A collection that holds `part` is the level, and isn't offered.
    """
    cards: list[Card] = []
    faults = []
    homes = set(part.obj.users_collection) if part and part.obj.instance_collection else set()
    for collection in likely_pieces():
        try:
            if homes.isdisjoint(shown_in(collection)):
                piece = read_piece(context, collection)
                if piece.sockets and (found := placer(piece)):
                    look = look_of(context, collection)
                    cards += [Card(piece, look, placements) for placements in found]
        except HitchpointError as error:
            faults.append(f'can\'t use "{collection.name}": {error}')
    yield cards, faults
    for shelf in libraries.shelves(context):
        new = (
            each for each in shelf.pieces if not libraries.brought_in(each[0].library, each[0].key)
        )
        yield (
            [Card(piece, look, each) for piece, look in new for each in placer(piece)],
            shelf.faults,
        )


def for_attaching(site: Site, piece: Piece) -> list[list[PiecePlacement]]:
    """Returns a card's placements for each set of open ends that a piece could leave at a site."""
    if site.part is None:
        return [[PiecePlacement(site.matrix(site.frame))]]
    try:
        target = site.target(piece)
    except RefusedError:  # It doesn't fit, which is why it has no card.
        return []
    ends = site.sockets_of(piece)
    placements: list[PiecePlacement] = []
    firsts: dict[frozenset[tuple[float, ...]], int] = {}
    for step, best in enumerate(ways(site.level, ends, target, site.frame)):
        for turn in SocketPair(ends[best.entry], target).mating.turns():
            way = way_at(site.level, ends, best.entry, target, best.turn + turn)
            left = [end for row, end in enumerate(moved(ends, way.move)) if row != way.entry]
            seen = [target.pose.inverse().point(end.pose.position) for end in left]
            layout = frozenset(tuple(round(part, 2) for part in each) for each in seen)
            firsts.setdefault(layout, len(placements))
            caption = (
                f"Joins {way.mates} ends" if way.mates > 1 else _leads(target, left, site.frame)
            )
            placements.append(PiecePlacement(site.matrix(way.move), caption, step, turn, way.mates))
    starts = list(firsts.values())[:_MOST_CARDS_A_PIECE]
    return [placements[start:] + placements[:start] for start in starts]


def for_swapping(level: Level, part: ObjectInstance) -> Placer:
    """Returns what places a piece instead of an instance, if it keeps any of that one's mates."""
    mates, rest = swapping.mates_of(level, part), level.copy()
    rest.remove(swapping.own_sockets(level, part))
    matrix, unit = level.snapshot.authored(part), level.snapshot.unit

    def place(piece: Piece) -> list[list[PiecePlacement]]:
        placements = [
            PiecePlacement(
                to_matrix(fit.move, unit) @ matrix,
                f"Keeps {min(fit.mates, len(mates))} of {len(mates)}" if mates else "",
                step,
                mates=fit.mates,
            )
            for step, fit in enumerate(swapping.fits(rest, part, piece, mates, []))
        ]
        return [placements] if placements[0].mates > 0 or not mates else []

    return place


def _leads(target: SceneSocket, ends: list[SceneSocket], frame: Pose) -> str:
    """Returns where a piece's other ends lead, for someone who walks out through the target."""
    ahead, up = outward(target), transform.rotate(frame.rotation, UP)
    if abs(dot(ahead, up)) > 0.9:
        up = transform.rotate(target.pose.rotation, transform.Y)
    left = transform.unit(transform.cross(up, ahead))
    axes = (left, "Left", "Right"), (transform.cross(ahead, left), "Up", "Down")
    words = set()
    for end in ends:
        direction = outward(end)
        way = transform.unit(transform.sub(end.pose.position, target.pose.position))
        if abs(rise := dot(axes[1][0], way)) > 0.05:  # A stair's head faces level.
            words.add("Up" if rise > 0 else "Down")
        axis, positive, negative = max(axes, key=lambda each: abs(dot(each[0], direction)))
        if abs(sideways := dot(axis, direction)) > 0.05:
            words.add(positive if sideways > 0 else negative)
        else:
            words.add("Ahead" if dot(ahead, direction) > 0 else "Back")
    order = "Left", "Ahead", "Right", "Up", "Down", "Back"
    return ", ".join(word for word in order if word in words) or "Dead end"
