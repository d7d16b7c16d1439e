"""Building levels from parts: moving a body so that one of its sockets mates with another's."""

from __future__ import annotations

import math
from typing import Any

from ...core.errors import RefusedError
from ...core.math.transform import Pose, about_z
from ..blender.animation import moves_itself
from ..blender.preview_parts import is_ours, preview_constraint
from ..reading.socket_pairs import Fit, Plug, near_fits, plugs_of
from ..scene.instances import Item
from ..scene.snapshot import Survey
from . import moving


def snap_selection(
    context: Any, turn: float, next_socket: int, next_target: int
) -> tuple[str, list[str]]:
    """What was done, and warnings. A selected body or instance stands for its nearest socket that suits."""
    survey, active = Survey(context.scene, context.view_layer), context.active_object
    plugs = plugs_of(survey)
    targets = _meant_by(survey, plugs, active)
    others = [obj for obj in context.selected_objects if obj != active]
    chosen = [
        plug for obj in others for plug in _meant_by(survey, plugs, obj, quiet=len(others) > 1)
    ]
    chosen = [plug for plug in chosen if _part(plug) is not _part(targets[0])]
    if not chosen:
        raise RefusedError(f'select a socket on another body, then Shift-click "{active.name}"')
    if len({_part(plug) for plug in chosen}) > 1:
        raise RefusedError(
            "several parts are selected; select one socket, then Shift-click the one to snap it to"
        )
    chosen = [plug for plug in chosen if plug.item.obj in others] or chosen
    taken = {end for fit in near_fits(plugs, 0) if fit.is_seated for end in fit}
    pairs = [(mover, anchor) for mover in chosen for anchor in targets if mover.suits(anchor)]
    if not pairs:
        raise RefusedError(_why_not(chosen[0], targets[0]))
    mover, anchor = min(pairs, key=lambda pair: (len(taken & set(pair)), Fit(*pair).distance))
    if next_target:
        anchor = _next(plugs, anchor, next_target, taken, mover)
    if next_socket:
        mover = _next(plugs, mover, next_socket, taken, anchor)
    moved = snap(survey, mover, anchor, turn)
    notes = [
        f'"{item.name}" is animated, so it will go back unless you key it here'
        for item in moved
        if moves_itself(item.obj, preview_constraint(item.obj))
    ]
    degrees, allowed = (
        abs(math.degrees(math.remainder(turn, math.tau))),
        Fit(mover, anchor).least("rotation_tolerance"),
    )
    if degrees > allowed + 1e-3 and any(
        end.body.settings.motion == "DYNAMIC" for end in (mover, anchor)
    ):
        notes.append(
            f"turned by {degrees:.0f}°, they won't connect in a bake, which allows {allowed:.3g}°"
        )
    along = f", with {len(moved) - 1} mated to it" if len(moved) > 1 else ""
    return f'Snapped "{mover.item.name}" to "{anchor.item.name}"{along}', notes


def snap(survey: Survey, mover: Plug, anchor: Plug, turn: float = 0.0) -> list[Item]:
    """Returns the parts that were moved."""
    parts = _assembly(plugs_of(survey), _part(mover), _part(anchor))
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
    moving.carry(survey, parts, anchor.pose @ Pose(rotation=about_z(turn)) @ mover.pose.inverse())
    survey.view_layer.update()
    return parts


def _part(plug: Plug) -> Item:
    """What has to be moved to move a socket."""
    return plug.body.outermost


def _meant_by(survey: Survey, plugs: list[Plug], obj: Any, quiet: bool = False) -> list[Plug]:
    item = survey.items.find(obj)
    if item and item.kind == "SOCKET":
        survey.settings(item)
        found = [plug for plug in plugs if plug.item is item]
        if not found:
            raise RefusedError(
                f"{item.label} isn't under a body, or is scaled to zero; see Problems"
            )
        return found
    body = item and (
        item if item.kind == "BODY" or obj.instance_collection else item.nearest("BODY")
    )
    found = [plug for plug in plugs if _part(plug) is body]
    if not (found or quiet):
        raise RefusedError(f'"{obj.name}" has no socket; select a socket, or a part that has one')
    return found


def _why_not(mover: Plug, anchor: Plug) -> str:
    names = f'"{mover.item.name}" and "{anchor.item.name}"'
    if mover.settings.type != anchor.settings.type:
        return (
            f'{names} have the types "{mover.settings.type}" and "{anchor.settings.type}"; give '
            "them the same one"
        )
    return f"{names} are both {mover.settings.polarity}; change the polarity of one"


def _next(plugs: list[Plug], current: Plug, steps: int, taken: set[Plug], partner: Plug) -> Plug:
    """Round the free sockets of the same part that suit the partner."""
    ring = [
        plug
        for plug in plugs
        if plug is current
        or (_part(plug) is _part(current) and plug.suits(partner) and plug not in taken)
    ]
    return ring[(ring.index(current) + steps) % len(ring)]


def _assembly(plugs: list[Plug], start: Item, anchor: Item) -> list[Item]:
    """The part and all that is mated to it, less whatever is held to the anchor some other way."""
    neighbours: dict[Item, list[Item]] = {}
    for fit in near_fits(plugs, 0):
        if fit.is_seated:
            a, b = map(_part, fit)
            neighbours.setdefault(a, []).append(b)
            neighbours.setdefault(b, []).append(a)

    def reached(first: Item, barred: set[Item]) -> list[Item]:
        found, seen = [first], {first, *barred}
        for part in found:
            for other in neighbours.get(part, ()):
                if other not in seen:
                    seen.add(other)
                    found.append(other)
        return found

    return reached(start, set(reached(anchor, {start})))
