"""Open ends of a level's pieces that were meant to meet."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator

from ...core.math import transform
from ...core.math.transform import UP
from ...core.recording.event_text import centimetres
from ..editing import snapping
from ..reading.kit_sources import KitSources
from ..reading.socket_pairs import SceneSocket, SocketPair, near_pairs
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot
from .finding import Finding, Fix
from .pieces import sizes_of, world_box

# Ends that lean further than this (degrees) don't face each other.
_FACING = 30.0
# Ends further apart than this (m) were never meant to meet, however far they search.
_FURTHEST = 2.0
# Pieces laid out exactly at the limit (m) aren't reported, even in single precision.
_SLACK = 1e-3


def misaligned(
    snapshot: SceneSnapshot, sources: KitSources, ends: list[SceneSocket], seated: list[SocketPair]
) -> Iterator[Finding]:
    """Yields the pairs of these open `ends` that face each other and don't meet, each end once."""
    reach = min(max((end.settings.search_distance for end in ends), default=0.0), _FURTHEST)
    size = functools.cache(lambda body: _size(snapshot, body))

    def was_meant(pair: SocketPair) -> bool:
        a, b = (end.body for end in pair)
        if a.outermost is b.outermost or sources.of(a) != sources.of(b) or pair.lean > _FACING:
            return False
        # A gap that another piece could fill is no mistake.
        limit = min(reach, size(a) / 2, size(b) / 2, *(e.settings.search_distance for e in pair))
        return pair.distance < limit - _SLACK

    pairs = sorted(filter(was_meant, near_pairs(ends, reach)), key=lambda pair: pair.distance)
    assemblies = snapping.assemblies(seated) if pairs else {}
    told: set[SceneSocket] = set()
    for pair in pairs:
        if told.isdisjoint(pair):
            told.update(pair)
            yield _finding(snapshot, pair, assemblies)


def _size(snapshot: SceneSnapshot, body: ObjectInstance) -> float:
    """Returns a body's longest side, in metres. One with no geometry sets no limit."""
    box = world_box(snapshot, body)
    return math.inf if box is None else float(sizes_of(box).max())


def _finding(
    snapshot: SceneSnapshot,
    pair: SocketPair,
    assemblies: dict[ObjectInstance, list[ObjectInstance]],
) -> Finding:
    parts = {end: assemblies.get(end.body.outermost, [end.body.outermost]) for end in pair}
    # The smaller assembly is the one that is out of place; of two alike, the later by name.
    anchor, mover = sorted(pair, key=lambda end: (-len(parts[end]), end.item.name))
    message = f'{mover.item.label} faces "{anchor.item.name}", but they are {_offsets(pair)}'
    fix = None
    if parts[mover] is parts[anchor]:
        message += (
            ". Their pieces are mated to each other another way round, so moving one can't close "
            "this; swap a piece in the ring for one of another size, or check its sockets"
        )
    elif all(part.obj.is_editable for part in parts[mover]):
        message += f'; move "{mover.body.outermost.name}" to meet it'
        fix = Fix("Snap Together", lambda _: snapping.snap_nearest(snapshot, mover, anchor))
    else:
        message += "; move one of them in the library that it is linked from"
    return Finding("MISALIGNED", mover.item.name, message, fix, anchor.item.name)


def _offsets(pair: SocketPair) -> str:
    """Returns how two ends miss each other, such as "17 cm out of line and 5° out"."""
    offset = (pair.male.pose.inverse() @ pair.female.pose).position
    along, across = transform.dot(offset, UP), transform.length(transform.level(offset))
    amounts = (along, "apart"), (-along, "past each other"), (across, "out of line")
    least = max(pair.distance / 20, 5e-5)
    parts = [f"{centimetres(round(size, 4))} {words}" for size, words in amounts if size >= least]
    return " and ".join([*parts, f"{pair.angle:.2g}° out"] if pair.lean >= 0.1 else parts)
