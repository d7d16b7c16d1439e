"""The names under which points are exported, which outlast the `.001` that Blender adds and changes.

Blender tells no one of a copy or a rename as it happens. So a point stores the name that it was given,
and what it and its body were called then, and `resolve` works out the rest.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator

import bpy
from bpy.types import Object

from ...core.export.attachments import plain_name
from ...core.scenario.kinds import ACTOR_KINDS, POINT_KINDS, Kind
from ..blender.changes import Memo, clock
from ..blender.objects import ancestors
from .objects import actor_of, kind_of

_settled: Memo[None] = Memo()
_shown: Memo[dict[int, str]] = Memo()


def resolve(points: Iterable[Object]) -> dict[Object, str]:
    """Returns each point's export name, which no other of them has on its body. It changes nothing."""
    names: dict[Object, str] = {}
    for family in _grouped(points).values():
        on_body: dict[Object | None, list[Object]] = {}
        for point in sorted(family, key=_claim):
            on_body.setdefault(actor_of(point), []).append(point)
        for group in on_body.values():
            names |= _kept_names(group)
        taken = {names[point] for point in family if point in names}
        numbered: dict[str, Iterator[str]] = {}
        for point in sorted((each for each in family if each not in names), key=_claim):
            stem = plain_name(point.name)
            choices = numbered.setdefault(stem, _numbered(stem))
            names[point] = next(name for name in choices if name not in taken)
            taken.add(names[point])
    return names


def _grouped(points: Iterable[Object]) -> dict[Object, list[Object]]:
    """Sorts points by the model that they are on. An engine has one list for all the bones of a rig."""
    families: dict[Object, list[Object]] = {}
    models: dict[Object, Object] = {}
    for point in points:
        start = point.parent or point
        if start not in models:
            lineage = [start, *ancestors(start)]
            actors = (each for each in lineage if kind_of(each) in ACTOR_KINDS)
            whole = (each for each in actors if (each.type, each.parent_type) != ("EMPTY", "BONE"))
            models[start] = next(whole, lineage[-1])
        families.setdefault(models[start], []).append(point)
    return families


def _claim(point: Object) -> tuple[bool, bool, str]:
    """Sorts a name's first owner before its copies, and before points brought from another body."""
    data = point.hitchpoint
    return data.named_on != _body_name(point), data.named_as != point.name, point.name


def _body_name(point: Object) -> str:
    body = actor_of(point)
    return body.name if body else ""


def _kept_names(points: list[Object]) -> dict[Object, str]:
    """Returns the names of those of one body's points that have one, and a right to it."""
    early = [each for each in points if not each.hitchpoint.named_as and _is_exported(each)]
    uses = Counter(plain_name(point.name) for point in early)
    owners: dict[str, Object] = {}
    for point in points:
        data, stem = point.hitchpoint, plain_name(point.name)
        if not data.named_as:  # From version 0.1, where alike names kept their numbers.
            if _is_exported(point):
                owners.setdefault(stem if uses[stem] == 1 else point.name, point)
        elif data.given_name and plain_name(data.named_as) == stem:
            owners.setdefault(data.given_name, point)
    return {point: name for name, point in owners.items()}


def _is_exported(point: Object) -> bool:
    return kind_of(point) != Kind.SEAT or bool(point.hitchpoint.seat.persistent)


def _numbered(stem: str) -> Iterator[str]:
    yield stem
    yield from (f"{stem}_{number}" for number in itertools.count(2))


def _all_points() -> list[Object]:
    return [obj for obj in bpy.data.objects if kind_of(obj) in POINT_KINDS]


def export_name(point: Object) -> str:
    """Returns one point's export name, or "" if the object isn't a point. It is safe while drawing."""

    def find() -> dict[int, str]:
        return {each.session_uid: name for each, name in resolve(_all_points()).items()}

    # A script's rename or copy isn't counted until the next update.
    stamp = clock.structure, len(bpy.data.objects), point.name
    return _shown.get(None, stamp, find).get(point.session_uid, "")


def give(point: Object, name: str) -> None:
    """Stores a point's export name. With "", it gets a new one from the object's name."""
    data = point.hitchpoint
    wanted = {"given_name": name, "named_as": point.name, "named_on": _body_name(point)}
    for field, value in wanted.items():
        if getattr(data, field) != value:
            setattr(data, field, value)
            _shown.clear()


def rename(point: Object, name: str) -> None:
    """Gives a point an export name of the user's choice. One that is taken gets a number."""
    name = name.strip()
    others = (each for each in _all_points() if each != point and actor_of(each) == actor_of(point))
    taken = set(resolve(others).values())
    give(point, name and next(each for each in _numbered(name) if each not in taken))
    _settled.clear()


def settle() -> None:
    """Stores the names that have only been worked out so far, so that no later edit can change them."""

    def store() -> None:
        for point, name in resolve(_all_points()).items():
            if point.is_editable and not point.override_library:
                give(point, name)

    _settled.get(None, (clock.structure, len(bpy.data.objects)), store)


def as_property() -> object:
    """Returns the declaration of `export_name`, for a group that is stored on a point."""
    return bpy.props.StringProperty(
        name="Export Name",
        description="What the engine calls this point. Renaming the object changes it too",
        options=set(),
        get=lambda group: export_name(group.id_data),
        set=lambda group, name: rename(group.id_data, name),
    )
