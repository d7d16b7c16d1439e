"""Finds the pairs of sockets that are within reach of each other, without comparing all pairs."""

from __future__ import annotations

import itertools

import numpy as np

from ...math import arrays
from ...math.arrays import Array
from ...scenario.mating import DISTANCE_SLACK, angles
from ...scenario.sockets import SocketSettings

_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))
# Large odd numbers. Keys wrap round, and a clash only adds a pair that is then measured and dropped.
_SCRAMBLE = np.array(
    [0x1E3779B97F4A7C15, 0x42B2AE3D27D4EB4F, 0x165667B19E3779F9, 0x27D4EB2F165667C5]
)
_FIELDS = [
    ("body", int), ("type", int), ("polarity", int), ("symmetry", int), ("dynamic", bool),
    ("search", float), ("offset", float, 3), ("rotation", float, 4),
]  # fmt: skip
# Numbered so that a polarity's partner is its negative.
_POLARITIES = {"male": 1, "neutral": 0, "female": -1}


# Each near pair takes some hundred bytes, and is looked at every tick.
MAX_PAIRS = 5_000_000


class CrowdedError(Exception):
    """Too many pairs are near each other. Its argument is the index of a socket in the crowd."""


class Search:
    """A spatial hash of sockets, by order of creation. It looks only at those that moved or changed."""

    def __init__(self) -> None:
        self._added: list[tuple[object, ...]] = []
        self._types: dict[tuple[str, bool], int] = {}
        self._table = np.zeros(0, _FIELDS)
        self._bodies, self._cell = np.zeros(0, int), np.zeros(0)
        self._free, self._placed = np.zeros(0, bool), np.zeros((0, 7))
        self._changes: dict[int, bool] = {}
        self._moving = np.zeros(0, bool)
        self._resting = np.zeros(0, int), np.zeros(0, int)
        # Male and female (or older and newer), then their distance and angle in degrees, in the
        # order they are taken.
        self.pairs, self.errors = np.zeros((0, 2), int), np.zeros((0, 2))

    def add(self, settings: SocketSettings, body: int, dynamic: bool) -> None:
        """Takes in a socket on the rigid body with that index."""
        polarity = _POLARITIES[settings.polarity]
        # Neutrals never meet the males and females of their type, so they count as another.
        type_id = self._types.setdefault((settings.type, not polarity), len(self._types))
        symmetry, reach = settings.symmetry, settings.search_distance
        self._added.append((body, type_id, polarity, symmetry, dynamic, reach, *settings.pose))

    def set_dynamic(self, index: int) -> None:
        """Notes that a socket's body has become dynamic. Follow it with `set_free`."""
        if self._added:
            self._grow()
        self._table["dynamic"][index] = True

    def set_free(self, index: int, free: bool) -> None:
        """Says whether a socket is looking for a partner."""
        self._changes[index] = free

    def update(self, motion: Array, moved: Array) -> bool:
        """Takes each body's pose, and whether it has moved. Returns whether `pairs` may have changed."""
        if self._added:
            self._grow()
        stale = moved[self._bodies] & self._free
        if self._changes:
            changed = list(self._changes)
            self._free[changed], stale[changed] = list(self._changes.values()), True
        if not stale.any():
            return False
        active = np.flatnonzero(stale & self._free)
        rows = self._table[active]
        body = motion[rows["body"]]
        self._placed[active, :3] = body[:, :3] + arrays.rotate(body[:, 3:7], rows["offset"])
        self._placed[active, 3:] = arrays.multiply(body[:, 3:7], rows["rotation"])
        if self._changes or not np.array_equal(stale, self._moving):
            self._resting = self._index(np.flatnonzero(self._free & ~stale))
        self._moving, self._changes = stale, {}
        # Among those that moved, only the end that makes the joint asks, so no pair is found twice.
        polarity = rows["polarity"]
        with_resting = self._near(active, self._resting)
        backward = ~self._leads(with_resting)
        with_resting[backward] = with_resting[backward, ::-1]
        with_moving = self._near(active[polarity >= 0], self._index(active[polarity <= 0]))
        with_moving = with_moving[self._leads(with_moving)]
        found, errors = self._measured(np.concatenate([with_resting, with_moving]))
        kept = ~stale[self.pairs].any(axis=1)
        if kept.all() and not len(found):
            return False
        pairs = np.concatenate([self.pairs[kept], found])
        errors = np.concatenate([self.errors[kept], errors])
        # Rounded, so that single precision's noise doesn't decide what should be a tie.
        distances, degrees = errors[:, 0].round(6), errors[:, 1].round(3)
        order = np.lexsort((pairs.max(1), pairs.min(1), degrees, distances))
        self.pairs, self.errors = pairs[order], errors[order]
        return True

    def _grow(self) -> None:
        table = self._table = np.concatenate([self._table, np.array(self._added, _FIELDS)])
        self._free = np.pad(self._free, (0, len(self._added)))
        self._placed = np.pad(self._placed, ((0, len(self._added)), (0, 0)))
        self._bodies, self._added = table["body"].copy(), []
        reach = np.zeros((len(self._types), 2))
        for end, rows in enumerate((table[table["polarity"] >= 0], table[table["polarity"] <= 0])):
            np.maximum.at(reach[:, end], rows["type"], rows["search"])
        # Twice the furthest that any pair of the type can reach, so a search touches eight cells.
        self._cell = np.maximum(2.001 * reach.min(1), 1e-3)[table["type"]]

    def _leads(self, pairs: Array) -> Array:
        """Returns whether the first of each pair makes the joint: a male, or the older neutral."""
        polarity = self._table["polarity"][pairs[:, 0]]
        return np.where(polarity == 0, pairs[:, 0] < pairs[:, 1], polarity > 0)

    def _keys(self, sockets: Array, cells: Array, polarity: Array) -> Array:
        salt = (self._table["type"][sockets] * 3 + polarity) * _SCRAMBLE[3]
        return np.asarray(cells.astype(np.int64) @ _SCRAMBLE[:3] + salt)

    def _index(self, sockets: Array) -> tuple[Array, Array]:
        cells = np.floor(self._placed[sockets, :3] / self._cell[sockets, None])
        keys = self._keys(sockets, cells, self._table["polarity"][sockets])
        order = np.argsort(keys)
        return keys[order], sockets[order]

    def _near(self, sockets: Array, index: tuple[Array, Array]) -> Array:
        keys, members = index
        if not len(keys) or not len(sockets):
            return np.zeros((0, 2), int)
        lowest = np.floor(self._placed[sockets, :3] / self._cell[sockets, None] - 0.5)
        base = self._keys(sockets, lowest, -self._table["polarity"][sockets])
        # Sorted keys are looked up several times faster, and each corner only shifts them all.
        order = np.argsort(base)
        wanted = ((_CORNERS @ _SCRAMBLE[:3])[:, None] + base[order]).ravel()
        starts = np.searchsorted(keys, wanted)
        hits = np.flatnonzero(keys[np.minimum(starts, len(keys) - 1)] == wanted)
        starts = starts[hits]
        counts = np.searchsorted(keys, wanted[hits], "right") - starts
        if counts.sum() > MAX_PAIRS:
            raise CrowdedError(int(sockets[order[hits[counts.argmax()] % len(sockets)]]))
        within = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        askers = np.repeat(sockets[order[hits % len(sockets)]], counts)
        others = members[np.repeat(starts, counts) + within]
        return np.column_stack([askers, others])

    def _measured(self, pairs: Array) -> tuple[Array, Array]:
        table, (a, b) = self._table, pairs.T
        distance = np.linalg.norm(self._placed[a, :3] - self._placed[b, :3], axis=1)
        fits = (
            (distance <= np.minimum(table["search"][a], table["search"][b]) + DISTANCE_SLACK)
            & (self._bodies[a] != self._bodies[b])
            & (table["dynamic"][a] | table["dynamic"][b])
            # These two are `mating.are_compatible`, for whole arrays.
            & (table["type"][a] == table["type"][b])
            & (table["polarity"][a] == -table["polarity"][b])
        )
        pairs, a, b = pairs[fits], a[fits], b[fits]
        neutral, symmetries = table["polarity"][a] == 0, table["symmetry"][pairs]
        angle = angles(self._placed[a, 3:], self._placed[b, 3:], neutral, symmetries)
        return pairs, np.column_stack([distance[fits], angle])
