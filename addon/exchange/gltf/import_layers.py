"""Collision filters as layers: two bodies share a layer exactly if the file has them collide."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ....core.math.arrays import Array
from ....core.settings.value_types import LAYER_COUNT
from .import_bodies import ImportedBody
from .import_surfaces import Filter, filter_of
from .reporting import Omissions

_MOST_GROUPS = 400  # Comparing more takes too long, and they would hardly fit.


class _Group(NamedTuple):
    """What bodies have in common if they can have the same layers."""

    filters: frozenset[Filter]
    is_dynamic: bool
    alone: ImportedBody | None


def give_layers(
    bodies: list[ImportedBody], apart: set[frozenset[ImportedBody]], omissions: Omissions
) -> None:
    """Sets the layers of those that collide. The pairs in `apart` mustn't, whatever their filters."""
    bodies = [body for body in bodies if body.colliders and not body.is_ours]
    filters = {body: frozenset(map(filter_of, body.colliders)) for body in bodies}
    for body in bodies:
        if len(filters[body]) > 1:
            omissions.add(
                "a body has one filter, so it meets all that any collider would", body.name
            )
    paired = {body for pair in apart for body in pair}
    # Bodies that don't meet their own kind each need layers of their own.
    alone = paired | {b for b in bodies if b.is_dynamic and not _meet(filters[b], filters[b])}
    if not _assign(filters, alone, apart):
        fitted = _assign(filters, set(), set())
        result = "some collide that shouldn't" if fitted else "they are left out"
        for body in (each for each in bodies if each in alone or not fitted):
            omissions.add(f"the filters need over {LAYER_COUNT} layers, so {result}", body.name)
    for body in bodies:
        if 0 not in body.layers:
            omissions.add(
                "to keep some pairs from colliding, these are off the first layer", body.name
            )


def _meet(first: frozenset[Filter], second: frozenset[Filter]) -> bool:
    return any(a.admits(b) and b.admits(a) for a in first for b in second)


def _assign(
    filters: dict[ImportedBody, frozenset[Filter]],
    alone: set[ImportedBody],
    apart: set[frozenset[ImportedBody]],
) -> bool:
    """Sets the bodies' layers, and returns True, if there are enough."""
    members: dict[_Group, list[ImportedBody]] = {}
    for body, own in filters.items():
        group = _Group(own, body.is_dynamic, body if body in alone else None)
        members.setdefault(group, []).append(body)
    if len(members) > _MOST_GROUPS:
        return False
    # The first layer is the one that everything else in the scene is on, so it gets the most.
    groups = sorted(members, key=lambda group: (not group.is_dynamic, -len(members[group])))
    meets = np.array(
        [
            _meet(a.filters, b.filters) and frozenset((a.alone, b.alone)) not in apart
            for a in groups
            for b in groups
        ],
        bool,
    ).reshape(len(groups), len(groups))
    dynamic = np.array([group.is_dynamic for group in groups], bool)
    layers = _cover(meets, dynamic[:, None] | dynamic)
    if len(layers) > LAYER_COUNT:
        return False
    for row, group in enumerate(groups):
        for body in members[group]:
            body.layers = tuple(number for number, layer in enumerate(layers) if row in layer)
    return True


def _cover(meets: Array, matters: Array) -> list[set[int]]:
    """Returns sets of rows, so that each two that meet share one and no two that mustn't do.

    It stops once there are too many.
    """
    allowed, wanted = meets | ~matters, meets & matters
    layers: list[set[int]] = []
    seed: list[int] = []
    while len(layers) <= LAYER_COUNT:
        layer = set(seed)
        for row in np.argsort(-wanted.sum(1), kind="stable").tolist():
            if allowed[row, list(layer - {row})].all():
                layer.add(row)
        layers.append(layer)
        rows = np.array(list(layer), int)
        wanted[rows[:, None], rows] = False
        if not wanted.any():
            break
        seed = np.argwhere(wanted)[0].tolist()
    return layers
