"""Grab points and moving joints that have no dynamic body to move."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.scenario.kinds import Kind
from ...core.scenario.mating import PARTNER
from ..editing import carriers
from ..reading.socket_pairs import SceneSocket, partners, sockets_of
from ..scene.control import handed_over, is_dynamic, is_simulated
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot
from .finding import Finding, Fix, fix_for


def check(snapshot: SceneSnapshot) -> Iterator[Finding]:
    """Yields the grab points that can't be picked up, and the joints that can't turn."""
    freed = handed_over(snapshot.scene, snapshot.items)
    for item in snapshot.of_kind(Kind.GRAB):
        body = item.actor()
        if body and not (is_simulated(body) or body in freed):
            message = (
                f'{item.label} can\'t be picked up, as "{body.name}" is '
                f"{body.settings.motion.lower()}; set its Motion to Dynamic"
            )
            yield Finding("CANNOT_MOVE", item.name, message, _fix(snapshot, [body]), body.name)
    stored = (item.settings for item in snapshot.of_kind(Kind.SOCKET))
    if any(settings.connection_type != "FIXED" for settings in stored):
        yield from _joints(snapshot, sockets_of(snapshot))


def _joints(snapshot: SceneSnapshot, sockets: list[SceneSocket]) -> Iterator[Finding]:
    """Yields each moving joint that neither its mate nor, with none, any partner could move.

    A socket with no possible partner is another problem.
    """
    mates, freed = partners(sockets), handed_over(snapshot.scene, snapshot.items)

    def moves(body: ObjectInstance) -> bool:
        return is_dynamic(body) or body in freed

    bodies: dict[tuple[str, str], set[ObjectInstance]] = {}
    for socket in sockets:
        bodies.setdefault((socket.settings.type, socket.settings.polarity), set()).add(socket.body)
    free = {key for key, found in bodies.items() if any(map(moves, found))}
    decided = set()
    for socket in sockets:
        settings, mate = socket.settings, mates.get(socket)
        if settings.polarity == "female" or socket in decided:
            continue
        decided.add(mate)  # Of two neutrals, the earlier makes the joint.
        if settings.connection_type == "fixed" or moves(socket.body):
            continue
        wanted = settings.type, PARTNER[settings.polarity]
        if mate and not moves(mate.body):
            reason = f'neither "{socket.body.name}" nor "{mate.body.name}" is dynamic'
        elif mate or wanted in free or bodies.get(wanted, set()) <= {socket.body}:
            continue
        else:
            reason = f'neither "{socket.body.name}" nor any body that it could join is dynamic'
        joint = settings.connection_type.replace("_", "-")
        message = (
            f"{socket.item.label} makes a {joint} joint that can't move, as {reason}; set the Motion "
            "of the part that should move to Dynamic"
        )
        fix = _fix(snapshot, [socket.body, mate.body] if mate else [socket.body])
        yield Finding("CANNOT_MOVE", socket.item.name, message, fix, mate.item.name if mate else "")


def _fix(snapshot: SceneSnapshot, bodies: list[ObjectInstance]) -> Fix | None:
    """Returns a fix that makes the smallest of the bodies dynamic, if any is solid and not animated."""
    sizes = {
        body: carriers.box_of(snapshot, meshes).size.sum()
        for body in bodies
        if body.kind == Kind.BODY and (meshes := carriers.meshes_of(body)) and not body.may_move()
    }
    # What is under a dynamic body would fall with it.
    loose = [body for body in sizes if not any(body in other.ancestors() for other in bodies)]
    if not loose:
        return None
    body = min(loose, key=lambda each: round(sizes[each], 3))
    label = f'Make "{body.name}" Dynamic'
    return fix_for(body, label, lambda context: carriers.make_dynamic(snapshot, body))
