"""Problems between sockets."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterator

from bpy.types import Context

from ...core.errors import InvalidValueError
from ...core.math.transform import Pose
from ...core.recording.event_text import centimetres
from ...core.scenario.mating import PARTNER
from ..editing import moving, snapping
from ..reading.socket_pairs import SceneSocket, SocketPair, near_pairs, sockets_of
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot
from .finding import Finding, fix_for, setter
from .overlap import overlap

# Sockets further apart than this (m), or turned further, weren't meant to be built mated.
_NEARLY, _NEARLY_ANGLE, _OPPOSITE = 0.05, 30.0, 150.0


def check(snapshot: SceneSnapshot) -> Iterator[Finding]:
    """Yields the sockets that are misspelt, have no partner, nearly mate, or mate and overlap."""
    sockets = sockets_of(snapshot)
    misspelt = list(_spellings(sockets))
    yield from misspelt
    yield from _lonely(sockets, {_folded(finding.other) for finding in misspelt})
    at_start = snapshot.scene.frame_current == snapshot.scene.frame_start
    moves = functools.cache(lambda body: body.may_move())
    pairs = list(near_pairs([p for p in sockets if at_start or not moves(p.body)], _NEARLY))
    mated = {end for pair in pairs if pair.is_seated for end in pair}
    joined = set()
    for pair in pairs:
        bodies = frozenset(end.body for end in pair)
        if pair.connects and bodies not in joined:
            joined.add(bodies)
            yield from _overlapping(snapshot, pair)
        elif pair.is_seated and not pair.connects and snapping.is_simulated(pair):
            yield _nearly(snapshot, pair)
        elif not mated & set(pair) and not any(end.settings.attraction for end in pair):
            if pair.lean > _OPPOSITE and pair.tolerance.angle < pair.lean:
                mated |= set(pair)
                yield _opposite(snapshot, pair)
            elif pair.angle <= max(_NEARLY_ANGLE, pair.tolerance.angle) or pair.touches:
                mated |= set(pair)
                yield _nearly(snapshot, pair)


def _folded(name: str) -> str:
    return "".join(name.split()).casefold()


def _spellings(sockets: list[SceneSocket]) -> Iterator[Finding]:
    counts: dict[str, Counter[str]] = {}
    for socket in sockets:
        counts.setdefault(_folded(socket.settings.type), Counter())[socket.settings.type] += 1
    for socket in sockets:
        own = socket.settings.type
        uses = counts[_folded(own)]
        usual = min(uses, key=lambda name: (-uses[name], name != name.strip(), not name.islower()))
        if own != usual:
            message = (
                f'{socket.item.label} has the type "{own}", which differs from "{usual}" only in case or '
                "spaces, so they won't mate; spell them alike"
            )
            fix = setter(socket.item, f'Change to "{usual}"', type=usual)
            yield Finding("TYPE_SPELLING", socket.item.name, message, fix, usual)


def _lonely(sockets: list[SceneSocket], explained: set[str]) -> Iterator[Finding]:
    """Yields the sockets that no other could mate with, apart from the `explained` types."""
    by_type: dict[str, list[SceneSocket]] = {}
    bodies: dict[tuple[str, str], set[ObjectInstance]] = {}
    for socket in sockets:
        by_type.setdefault(socket.settings.type, []).append(socket)
        bodies.setdefault((socket.settings.type, socket.settings.polarity), set()).add(socket.body)
    for name, alike in by_type.items():
        if _folded(name) in explained:
            continue
        for socket in alike:
            wanted = PARTNER[socket.settings.polarity]
            if any(body is not socket.body for body in bodies.get((name, wanted), ())):
                continue
            message = (
                f"{socket.item.label} has no possible partner: no other body has a {wanted} socket "
                f'of type "{name}"'
            )
            fix = None
            if len(alike) == 2 and alike[0].body is not alike[1].body:
                fix = setter(socket.item, f"Make It {wanted.title()}", polarity=wanted.upper())
            yield Finding("NO_PARTNER", socket.item.name, message + "; add one", fix)


def _nearly(snapshot: SceneSnapshot, pair: SocketPair) -> Finding:
    # The end that is the likelier one to move comes first.
    mover, anchor = sorted(
        pair, key=lambda end: (end.body.settings.motion != "DYNAMIC", end.body.may_move())
    )
    message = (
        f'{mover.item.label} nearly mates with "{anchor.item.name}": they are '
        f"{centimetres(round(pair.distance, 4))} and {pair.angle:.0f}° apart, and need "
        f"{centimetres(pair.tolerance.distance)} and {pair.tolerance.angle:.3g}°"
    )
    part = mover.body.outermost
    fix = fix_for(part, "Snap Together", lambda _: snapping.snap(snapshot, mover, anchor))
    return Finding("NEARLY_MATED", mover.item.name, message, fix, anchor.item.name)


def _opposite(snapshot: SceneSnapshot, pair: SocketPair) -> Finding:
    male, female = pair
    message = (
        f'{female.item.label} faces the opposite way to "{male.item.name}"; mated sockets point '
        "the same way, so flip one"
    )

    def flip(context: Context) -> None:
        turned = Pose(female.pose.position, male.pose.rotation)
        moving.carry(snapshot, [female.item], turned @ female.pose.inverse())

    label = f'Flip "{female.item.name}"'
    fix = None if female.item.instancer else fix_for(female.item, label, flip)
    return Finding("OPPOSITE", female.item.name, message, fix, male.item.name)


def _overlapping(snapshot: SceneSnapshot, pair: SocketPair) -> Iterator[Finding]:
    male, female = pair
    layers = zip(male.body.settings.layers, female.body.settings.layers, strict=True)
    share_a_layer = any(a and b for a, b in layers)
    if not (male.settings.collision and snapping.is_simulated(pair) and share_a_layer):
        return
    try:
        found = overlap(snapshot, male.body, female.body)
    except InvalidValueError:  # Its shape can't be fitted just now, which is told elsewhere.
        return
    if found:
        message = (
            f'"{male.body.name}" and "{female.body.name}" overlap when mated, which loads their '
            f"joint; turn off collision on {male.item.label}, or move it"
        )
        fix = setter(male.item, "Turn Off Collision", collision=False)
        yield Finding("OVERLAP", male.item.name, message, fix, female.item.name)
