"""What changed between two attachments files, in plain words."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

from ..math import transform as tf
from ..math.transform import NO_ROTATION, ZERO, Pose
from ..scenario.bodies import Owner, Place, Point
from ..scenario.joints import AXIS_VALUE
from ..scenario.seats import NodeFilters
from ..settings.declaration import Settings, settings_of
from .loading import AttachmentsFile
from .model import BodyPoints, BonePoint, ConnectedPair, PlacedGrabber

_Item = TypeVar("_Item")
# Less than these (m, degrees, and a fraction of a number) is the noise of single precision.
_NO_MOVE, _NO_TURN, _NO_CHANGE = 1e-4, 0.01, 1e-5
_NOT_SETTINGS = "name", "position", "rotation"


def differences(old: AttachmentsFile, new: AttachmentsFile) -> list[str]:
    """Returns a line for each change. The layout is compared only if both files have one."""
    a, b, layout = old.attachments, new.attachments, old.has_layout and new.has_layout
    lines = list(
        _compare(
            {_body_label(body): body for body in a.bodies},
            {_body_label(body): body for body in b.bodies},
            lambda label, was, now: _body_changes(label, was, now, layout),
            _contents,
        )
    )
    if not layout:
        return lines
    grabbers = [{f'grabber "{each.settings.name}"': each for each in x.grabbers} for x in (a, b)]
    lines += _compare(grabbers[0], grabbers[1], _grabber_changes)
    # Those of a character are among its points already.
    people = [body.name for body in (*a.bodies, *b.bodies) if body.is_character]
    worn = {p.name for x in (a, b) for body in x.bodies if body.name in people for p in body.points}
    on_bones = [
        {f'point "{p.name}" on the rig "{p.rig}"': p for p in x.on_bones if p.name not in worn}
        for x in (a, b)
    ]
    lines += _compare(on_bones[0], on_bones[1], _bone_point_changes)
    before, after = ({frozenset(pair): pair for pair in x.connections} for x in (a, b))
    lines += (f"{_ends(before[k])} no longer start connected" for k in before if k not in after)
    lines += (f"{_ends(after[k])} now start connected" for k in after if k not in before)
    return lines


def _compare(
    old: Mapping[str, _Item],
    new: Mapping[str, _Item],
    changes: Callable[[str, _Item, _Item], Iterator[str]],
    remark: Callable[[_Item], str] = lambda _: "",
) -> Iterator[str]:
    """Yields what was removed, changed and added, among things that are keyed by their labels."""
    for label, item in old.items():
        if label in new:
            yield from changes(label, item, new[label])
        else:
            yield f"{label} was removed{remark(item)}"
    yield from (f"{label} was added{remark(new[label])}" for label in new if label not in old)


def _body_label(body: BodyPoints) -> str:
    return f'{"character" if body.is_character else "body"} "{body.name}"'


def _contents(body: BodyPoints) -> str:
    names = ", ".join(f'{point.noun} "{point.name}"' for point in body.points)
    return f", with {names}" if names else ""


def _ends(pair: ConnectedPair) -> str:
    return " and ".join(f'socket "{end.socket}" on "{end.body}"' for end in pair)


def _body_changes(label: str, old: BodyPoints, new: BodyPoints, layout: bool) -> Iterator[str]:
    if layout:
        yield from _movement(label, old.pose, new.pose)
        if old.asset != new.asset:
            was, now = (f'"{x.name}"' if x else "nothing" for x in (old.asset, new.asset))
            yield f"{label} was an instance of {was}, and is one of {now}"
    if not _alike(old.scale, new.scale):
        yield f"{label}: scale changed from {_shown(old.scale)} to {_shown(new.scale)}"
    before, after = ({f'{p.noun} "{p.name}" on {label}': p for p in x.points} for x in (old, new))
    for gone in [each for each in before if each not in after]:
        fresh = (each for each in after if each not in before)
        if same := next((x for x in fresh if _is_renamed(before[gone], after[x])), None):
            yield f'{gone} was renamed "{after[same].name}"'
            del before[gone], after[same]
    yield from _compare(before, after, _posed_changes)


def _is_renamed(old: Point, new: Point) -> bool:
    return type(old) is type(new) and not any(_posed_changes("", old, new))


def _grabber_changes(label: str, old: PlacedGrabber, new: PlacedGrabber) -> Iterator[str]:
    if old.bone != new.bone:
        yield f"{label}: bone changed from {_shown(old.bone)} to {_shown(new.bone)}"
    yield from _posed_changes(label, old.settings, new.settings)


def _bone_point_changes(label: str, old: BonePoint, new: BonePoint) -> Iterator[str]:
    if old.bone != new.bone:
        yield f"{label}: bone changed from {_shown(old.bone)} to {_shown(new.bone)}"
    yield from _movement(label, old.pose, new.pose)


def _movement(label: str, old: Pose, new: Pose) -> Iterator[str]:
    distance = math.dist(old.position, new.position)
    angle = math.degrees(tf.length(tf.rotation_between(old.rotation, new.rotation)))
    length = f"{distance:,.2f} m" if distance >= 1 else f"{distance * 100:.3g} cm"
    parts = []
    if distance >= _NO_MOVE:
        parts.append(f"moved {length}")
    if angle >= _NO_TURN:
        parts.append(f"turned {angle:.4g} degrees")
    if parts:
        yield f"{label} {' and '.join(parts)}"


def _pose_of(settings: Settings) -> Pose:
    position, rotation = (getattr(settings, name, None) for name in Pose._fields)
    return Pose(position or ZERO, rotation or NO_ROTATION)


def _posed_changes(label: str, old: Settings, new: Settings) -> Iterator[str]:
    yield from _movement(label, _pose_of(old), _pose_of(new))
    for name, declared in settings_of(type(old)).items():
        was, now = getattr(old, name), getattr(new, name)
        if name in _NOT_SETTINGS or was == now:
            continue
        if isinstance(was, Place) and isinstance(now, Place):
            yield from _posed_changes(f"{label}: its {name}", was, now)
        elif isinstance(was, Place) or isinstance(now, Place):
            yield f"{label}: its {name} was {'added' if now else 'removed'}"
        elif name == "filters":
            yield from _compare(_filters(label, was), _filters(label, now), _posed_changes)
        elif not _alike(was, now):
            unit = getattr(declared.value_type, "unit", "")
            unit = "" if declared.value_type is AXIS_VALUE else unit
            yield f"{label}: {name} changed from {_shown(was, unit)} to {_shown(now, unit)}"


def _filters(label: str, chains: Sequence[NodeFilters]) -> dict[str, Settings]:
    """Returns each of a seat's filters by its label, and each required chain without its filters."""
    found: dict[str, Settings] = {}
    for chain in chains:
        node = chain.node.replace("_", " ")
        if chain.required:
            found[f'{label}: "required" for the {node}'] = NodeFilters(node=chain.node)
        for each in chain.filters:
            name = f"{label}: the {node}'s {each.type}"
            while name in found:
                name += " (another)"
            found[name] = each
    return found


def _alike(old: object, new: object) -> bool:
    if isinstance(old, tuple) and isinstance(new, tuple):
        return len(old) == len(new) and all(map(_alike, old, new))
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=_NO_CHANGE, abs_tol=_NO_CHANGE)
    return old == new


def _shown(value: object, unit: str = "") -> str:
    if value is None:
        return "none"
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, Owner):
        return "its own"
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    text = f"[{', '.join(map(_shown, value))}]" if isinstance(value, tuple) else f"{value:.6g}"
    return f"{text} {'degrees' if unit == '°' else unit}".rstrip()
