"""Building levels from parts: moving a body so that one of its sockets mates with another's."""

from __future__ import annotations

import math
from typing import cast

from bpy.types import Context, Object

from ...core.errors import RefusedError
from ...core.scenario.kinds import ACTOR_KINDS, Kind
from ...core.scenario.mating import ANGLE_SLACK
from ..blender.animation import moves_itself
from ..blender.preview_parts import is_ours, preview_constraint
from ..reading.kit_sources import KitSources
from ..reading.local import local_settings
from ..reading.socket_pairs import SceneSocket, SocketPair, partners, seated_pairs, sockets_of
from ..scene.control import is_dynamic
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot
from . import moving


def snap_selection(
    context: Context, angle: float, next_socket: int, next_target: int
) -> tuple[str, list[str]]:
    """Snaps the selected socket to the active one. Returns what was done, and warnings.

    A selected body or instance stands for its nearest socket that suits. `angle` is in radians
    about the sockets' axis, and the other two step on through each part's free sockets.
    """
    snapshot = SceneSnapshot(context.scene, context.view_layer)
    active = cast(Object, context.active_object)  # The operator's poll has checked.
    sockets = _in_use(snapshot)
    targets = _meant_by(snapshot, sockets, active)
    others = [obj for obj in context.selected_objects if obj != active]
    meant = (_meant_by(snapshot, sockets, obj, quiet=len(others) > 1) for obj in others)
    chosen = [each for found in meant for each in found if _part(each) is not _part(targets[0])]
    if not chosen:
        raise RefusedError(f'select a socket on another body, then Shift-click "{active.name}"')
    if len({_part(socket) for socket in chosen}) > 1:
        raise RefusedError(
            "several parts are selected; select one socket, then Shift-click the one to snap it to"
        )
    chosen = [socket for socket in chosen if socket.item.obj in others] or chosen
    taken = set(partners(sockets))
    # What the moving part itself is on comes free as it moves.
    staying = partners([each for each in sockets if _part(each) is not _part(chosen[0])])
    pairs = [SocketPair(own, other) for own in chosen for other in targets if own.suits(other)]
    if not pairs:
        raise RefusedError(_why_not(chosen[0], targets[0]))
    mover, anchor = min(
        pairs, key=lambda pair: (pair.female in staying, len(taken & set(pair)), pair.distance)
    )
    if next_target:
        anchor = _next(sockets, anchor, next_target, taken, mover)
    if there := staying.get(anchor):
        raise RefusedError(
            f'"{anchor.item.name}" is taken by "{there.item.name}"; move or delete '
            f'"{_part(there).name}" first, or snap to an open socket'
        )
    if next_socket:
        mover = _next(sockets, mover, next_socket, taken, anchor)
    moved = snap(snapshot, mover, anchor, angle)
    notes = [
        f'"{item.name}" is animated, so it will go back unless you key it here'
        for item in moved
        if moves_itself(item.obj, preview_constraint(item.obj))
    ]
    pair = SocketPair(mover, anchor)
    is_later = context.scene.frame_current != context.scene.frame_start
    if is_later and any(end.body.kind == Kind.CHARACTER for end in pair):
        notes.append(
            "a bake starts from the first frame's pose; snap there to have them start together"
        )
    degrees = abs(math.degrees(angle - pair.mating.nearest_turn(angle)))
    allowed = pair.tolerance.angle
    if degrees > allowed + ANGLE_SLACK and is_simulated(pair):
        notes.append(
            f"turned by {degrees:.0f}°, they won't connect in a bake, which allows {allowed:.3g}°"
        )
    along = f", with {len(moved) - 1} mated to it" if len(moved) > 1 else ""
    return f'Snapped "{mover.item.name}" to "{anchor.item.name}"{along}', notes


def snap(
    snapshot: SceneSnapshot, mover: SceneSocket, anchor: SceneSocket, angle: float = 0.0
) -> list[ObjectInstance]:
    """Moves a socket's part, and all that is mated to it, onto the anchor. Returns the parts moved."""
    parts = _assembly(_in_use(snapshot), _part(mover), _part(anchor))
    for part in parts:
        if part in anchor.item.ancestors():
            raise RefusedError(
                f'"{part.name}" is a parent of "{anchor.item.name}", which would move with it; '
                "clear that parent, or snap the other way"
            )
        if any(not (is_ours(each) or each.mute) for each in part.obj.constraints):
            raise RefusedError(
                f'"{part.name}" is placed by a constraint; turn that off, or snap the other way'
            )
    move = SocketPair(mover, anchor).mating.partner_pose(anchor.pose, angle) @ mover.pose.inverse()
    moving.carry(snapshot, parts, move)
    snapshot.view_layer.update()
    return parts


def snap_nearest(snapshot: SceneSnapshot, mover: SceneSocket, anchor: SceneSocket) -> None:
    """Snaps a socket to another at the allowed turn that is nearest to the one that it has."""
    mating = SocketPair(mover, anchor).mating
    turn = mating.nearest_turn(mating.turn(anchor.pose.rotation, mover.pose.rotation))
    snap(snapshot, mover, anchor, turn)


def assemblies(seated: list[SocketPair]) -> dict[ObjectInstance, list[ObjectInstance]]:
    """Returns, for each part that is mated, all the parts of its assembly. They share that list."""
    neighbours = _neighbours(seated)
    found: dict[ObjectInstance, list[ObjectInstance]] = {}
    for part in neighbours:
        if part not in found:
            members = _reached(neighbours, part, set())
            found.update(dict.fromkeys(members, members))
    return found


def _in_use(snapshot: SceneSnapshot) -> list[SceneSocket]:
    """Returns the sockets, less those on a kit's hidden originals, which nothing is mated to."""
    sources = KitSources(snapshot)
    return [socket for socket in sockets_of(snapshot) if not sources.is_put_away(socket.body)]


def is_simulated(pair: SocketPair) -> bool:
    """Returns whether either socket is on a dynamic body, so that a bake could part them."""
    return any(is_dynamic(end.body) for end in pair)


def _part(socket: SceneSocket) -> ObjectInstance:
    """Returns what has to be moved to move a socket."""
    return socket.body.outermost


def _meant_by(
    snapshot: SceneSnapshot, sockets: list[SceneSocket], obj: Object, quiet: bool = False
) -> list[SceneSocket]:
    """Returns the sockets that a selected object stands for. Unless `quiet`, it must have some."""
    item = snapshot.items.find(obj)
    if item and item.kind == Kind.SOCKET:
        local_settings(snapshot, item)
        found = [socket for socket in sockets if socket.item is item]
        if not found:
            raise RefusedError(
                f"{item.label} isn't under a body, or is scaled to zero; see Problems"
            )
        return found
    body = item
    if item and item.kind not in ACTOR_KINDS and not obj.instance_collection:
        body = item.actor()
    found = [socket for socket in sockets if _part(socket) is body]
    if not (found or quiet):
        raise RefusedError(f'"{obj.name}" has no socket; select a socket, or a part that has one')
    return found


def _why_not(mover: SceneSocket, anchor: SceneSocket) -> str:
    names = f'"{mover.item.name}" and "{anchor.item.name}"'
    if mover.settings.type != anchor.settings.type:
        return (
            f'{names} have the types "{mover.settings.type}" and "{anchor.settings.type}"; give '
            "them the same one"
        )
    own, other = mover.settings.polarity, anchor.settings.polarity
    if own != other:
        return f"{names} are {own} and {other}, and a neutral mates only with a neutral; change one"
    return f"{names} are both {own}; change the polarity of one"


def _next(
    sockets: list[SceneSocket],
    current: SceneSocket,
    steps: int,
    taken: set[SceneSocket],
    partner: SceneSocket,
) -> SceneSocket:
    """Returns the socket `steps` further round the free ones of the same part that suit the partner."""
    own = (socket for socket in sockets if _part(socket) is _part(current))
    ring = [each for each in own if each is current or (each.suits(partner) and each not in taken)]
    return ring[(ring.index(current) + steps) % len(ring)]


def _assembly(
    sockets: list[SceneSocket], start: ObjectInstance, anchor: ObjectInstance
) -> list[ObjectInstance]:
    """Returns the part and all that is mated to it, less what is joined to the anchor some other way."""
    neighbours = _neighbours(seated_pairs(sockets))
    return _reached(neighbours, start, set(_reached(neighbours, anchor, {start})))


def _neighbours(seated: list[SocketPair]) -> dict[ObjectInstance, list[ObjectInstance]]:
    """Returns the parts that each part is mated to."""
    neighbours: dict[ObjectInstance, list[ObjectInstance]] = {}
    for pair in seated:
        a, b = map(_part, pair)
        neighbours.setdefault(a, []).append(b)
        neighbours.setdefault(b, []).append(a)
    return neighbours


def _reached(
    neighbours: dict[ObjectInstance, list[ObjectInstance]],
    first: ObjectInstance,
    barred: set[ObjectInstance],
) -> list[ObjectInstance]:
    """Returns a part and those that it leads to, without passing through any that is `barred`."""
    found, seen = [first], {first, *barred}
    for part in found:
        for other in neighbours.get(part, ()):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found
