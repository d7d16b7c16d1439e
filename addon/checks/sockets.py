"""Problems between sockets."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Container, Iterator

from bpy.types import Context

from ...core.errors import InvalidValueError
from ...core.math.transform import Pose, vec
from ...core.recording.event_text import centimetres
from ...core.scenario.kinds import Kind
from ...core.scenario.mating import PARTNER
from ..blender.preview_parts import previewed
from ..editing import moving, snapping
from ..reading.kit_sources import KitSources
from ..reading.socket_pairs import SceneSocket, SocketPair, near_pairs, sockets_of
from ..scene.control import carrier_of, is_dynamic, is_simulated, may_pose_itself
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot
from .finding import Finding, fix_for, setter
from .open_ends import misaligned
from .overlap import overlap
from .pieces import world_box

# Sockets further apart than this (m), or turned further, weren't meant to be built mated.
_NEARLY, _NEARLY_ANGLE, _OPPOSITE = 0.05, 30.0, 150.0
# A socket faces into its body if the body's middle is this far (m) ahead of it.
_INSIDE = 1e-3


def check(
    snapshot: SceneSnapshot, sources: KitSources, copies: Container[ObjectInstance]
) -> Iterator[Finding]:
    """Yields the sockets that are misspelt, have no partner, miss each other, or mate and overlap.

    Where the `copies` are has been told already, so their sockets aren't compared with others.
    """
    sockets = sockets_of(snapshot)
    misspelt = list(_spellings(sockets))
    yield from misspelt
    yield from _lonely(sockets, sources, {_folded(finding.other) for finding in misspelt})
    at_start = snapshot.scene.frame_current == snapshot.scene.frame_start
    moves = functools.cache(lambda body: body.may_move() or _may_be_posed(body))
    is_still = functools.cache(lambda body: not (moves(body) or _is_loose(body)))
    sockets = [each for each in sockets if each.body.outermost not in copies]
    sockets = [each for each in sockets if at_start or not moves(each.body)]
    # A kit's originals lie anywhere, even in a heap, and only a bake would care.
    pairs = [
        pair
        for pair in near_pairs(sockets, _NEARLY)
        if sources.of(pair.male.body) == sources.of(pair.female.body) or snapping.is_simulated(pair)
    ]
    seated = [pair for pair in pairs if pair.is_seated]
    told = {end for pair in seated for end in pair}
    joined = set()
    for pair in pairs:
        bodies = frozenset(end.body for end in pair)
        if pair.connects and bodies not in joined:
            joined.add(bodies)
            yield from _overlapping(snapshot, pair)
        elif pair.is_seated and not pair.connects and snapping.is_simulated(pair):
            yield _nearly(snapshot, pair)
        elif told.isdisjoint(pair) and not any(end.settings.attraction for end in pair):
            in_level = pair.mating.face_to_face and all(map(is_still, bodies))
            if pair.lean > _OPPOSITE and pair.tolerance.angle < pair.lean:
                if backward := _backward(snapshot, pair):
                    told.update(pair)
                    yield _opposite(snapshot, pair, backward)
            elif not in_level and (
                pair.angle <= max(_NEARLY_ANGLE, pair.tolerance.angle) or pair.touches
            ):
                told.update(pair)
                yield _nearly(snapshot, pair)
    ends = [e for e in sockets if e not in told and e.settings.enabled and is_still(e.body)]
    yield from misaligned(snapshot, sources, ends, seated)


def _may_be_posed(body: ObjectInstance) -> bool:
    rigs = (part.obj for part in (body, *body.parts())) if body.kind == Kind.CHARACTER else ()
    return any(obj.pose and (may_pose_itself(obj) or any(previewed([obj]))) for obj in rigs)


def _is_loose(body: ObjectInstance) -> bool:
    """Returns whether a bake could move a body that isn't animated."""
    return is_simulated(body) or carrier_of(body) is not None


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


def _lonely(
    sockets: list[SceneSocket], sources: KitSources, explained: set[str]
) -> Iterator[Finding]:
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
            # A piece of a level mates with its own copies, unless its type says otherwise.
            if wanted != "neutral" and (name, wanted) in bodies and sources.of(socket.body):
                continue
            mixed = any((name, polarity) in bodies for polarity in ("male", "female"))
            if wanted == "neutral" and not (mixed or is_simulated(socket.body)):
                continue
            message = (
                f"{socket.item.label} has no possible partner: no other body has a {wanted} socket "
                f'of type "{name}"'
            )
            fix = None
            if len(alike) == 2 and alike[0].body is not alike[1].body:
                other = alike[1] if socket is alike[0] else alike[0]
                suited = PARTNER[other.settings.polarity]
                fix = setter(socket.item, f"Make It {suited.title()}", polarity=suited.upper())
            yield Finding("NO_PARTNER", socket.item.name, message + "; add one", fix)


def _nearly(snapshot: SceneSnapshot, pair: SocketPair) -> Finding:
    # The end that is the likelier one to move comes first.
    mover, anchor = sorted(pair, key=lambda end: (not is_dynamic(end.body), end.body.may_move()))
    message = (
        f'{mover.item.label} nearly mates with "{anchor.item.name}": they are '
        f"{centimetres(round(pair.distance, 4))} and {pair.angle:.0f}° apart, and need "
        f"{centimetres(pair.tolerance.distance)} and {pair.tolerance.angle:.3g}°"
    )
    part = mover.body.outermost
    fix = fix_for(part, "Snap Together", lambda _: snapping.snap_nearest(snapshot, mover, anchor))
    return Finding("NEARLY_MATED", mover.item.name, message, fix, anchor.item.name)


def _backward(snapshot: SceneSnapshot, pair: SocketPair) -> SceneSocket | None:
    """Returns the one to turn round, of two sockets that face the wrong way for each other.

    Two neutrals that both face out of their bodies are right, and only their pieces overlap.
    """
    if not pair.mating.face_to_face:
        return pair.female
    for end in reversed(pair):
        box = world_box(snapshot, end.body)
        if box is not None and end.pose.inverse().point(vec(box.mean(0)))[2] > _INSIDE:
            return end
    return pair.female if snapping.is_simulated(pair) else None


def _opposite(snapshot: SceneSnapshot, pair: SocketPair, wrong: SceneSocket) -> Finding:
    right = pair.male if wrong is pair.female else pair.female
    fault = f'faces the opposite way to "{right.item.name}"; mated sockets point the same way'
    if pair.mating.face_to_face:
        fault = f'faces the same way as "{right.item.name}"; neutral sockets mate face to face'

    def flip(context: Context) -> None:
        turned = Pose(wrong.pose.position, pair.mating.facing(right.pose.rotation))
        moving.carry(snapshot, [wrong.item], turned @ wrong.pose.inverse())

    label = f'Flip "{wrong.item.name}"'
    fix = None if wrong.item.instancer else fix_for(wrong.item, label, flip)
    message = f"{wrong.item.label} {fault}, so flip one"
    return Finding("OPPOSITE", wrong.item.name, message, fix, right.item.name)


def _overlapping(snapshot: SceneSnapshot, pair: SocketPair) -> Iterator[Finding]:
    male, female = pair
    is_worn = any(end.body.kind == Kind.CHARACTER for end in pair)
    if is_worn or not (male.settings.collision and snapping.is_simulated(pair)):
        return
    layers = zip(male.body.settings.layers, female.body.settings.layers, strict=True)
    if not any(a and b for a, b in layers):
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
