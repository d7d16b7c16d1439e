"""Guessing where a model of a kit is meant to meet others, from its shape alone."""

from __future__ import annotations

import functools
import itertools
import math
from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree

from ...core.math.arrays import Array
from ...core.math.transform import Pose, vec
from ..scene.geometry import Surface
from .sides import SIDES, Outline, Side

# A side is measured this far in, as a factor of the model's length, to be past its bevels.
_INSIDE = 0.02
# Two widths are alike when neither is more than this many times the other.
_ALIKE = 1.25
# An arm sticks out by at least this factor of its width. Less is a pillar or a moulding.
_SHORTEST_ARM = 0.25
# Over that length it grows to at most this many times as wide. More is a chamfer or a curve.
_FLARE = 1.12
# An arm under this factor of the second widest is a fin, or an open door.
_THINNEST_ARM = 0.4
# Kits are built on multiples of this, in metres or in the mesh's own units.
_GRID = 0.25
# A plinth or a cornice sticks out by at most this factor of the model's length.
_THICKEST_TRIM = 0.06
# Where rays are cast, as factors of the model's width and of its length.
_ACROSS, _ALONG = (0.04, 0.3, 0.4, 0.5, 0.6, 0.7, 0.96), (*np.linspace(0.02, 0.98, 13), 1 - 1e-6)


class Ends:
    """A model's ends: a wall's arms, a stair's foot and head, a corridor's openings or a tile's edges."""

    def __init__(self, surface: Surface, outline: Outline, up: Side, stretch: Array) -> None:
        """`stretch` is the metres in one of the mesh's own units, along each axis."""
        self._outline, self._up, self._stretch = outline, up, stretch
        self._upright = [side for side in SIDES.values() if side.axis != up.axis]
        self._vertices = surface.vertices
        self._edges = surface.vertices[surface.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)]
        self._low, self._size = surface.vertices.min(0), np.ptp(surface.vertices, axis=0)
        self._heights = surface.vertices @ up.outward
        self._floor, self._height = float(self._heights.min()), float(self._size[up.axis])
        self._base = surface.vertices[self._heights <= max(self._floor, 0) + self._height / 20]
        self._tree: Any = BVHTree.FromPolygons(
            surface.vertices.tolist(), surface.triangles.tolist()
        )
        self._levels = self._stairs()
        self.sides = list(self._levels) or self._sides()

    def pose(self, side: Side) -> Pose:
        """Returns the frame of an end, which is in line with the origin unless that can't work."""
        pose = self._outline.pose(side, False)
        position, across = np.array(pose.position), self._across(side)
        position[side.axis] = self._depth(side) * side.sign
        low, high = self._cut(side, _INSIDE * self._size[side.axis])[:, across]
        # Sockets at the corners of a tile or a corridor would put a turned one beside its place.
        # A wall's origin is often on one face, so that thick and thin ones are flush.
        is_wide = high - low >= self._height / 2
        at_edge = min(-low, high) < (high - low) / 6
        if (is_wide and at_edge) or self._outline.is_far_from_origin:
            position[across] = (low + high) / 2
        position[self._up.axis] = self._levels.get(side, 0.0) * self._up.sign
        return Pose(vec(position), pose.rotation)

    def _sides(self) -> list[Side]:
        widths = {side: self._width(side, _INSIDE) for side in self._upright}
        full = [s for s in self._upright if widths[s] * _ALIKE >= self._size[self._across(s)]]
        long = [
            s for s in self._upright if self._size[s.axis] > self._size[self._across(s)] * _ALIKE
        ]
        arms = [s for s in self._upright if s not in full and self._is_arm(s, widths[s])]
        blunt = [side for side in long if side in full]
        usual = min(sorted(widths[side] for side in arms + blunt)[-2:], default=0)
        arms = [side for side in arms if widths[side] >= usual * _THINNEST_ARM]
        if arms and len(arms + blunt) > 1:
            return [side for side in self._upright if side in arms + blunt]
        if openings := self._openings():
            return openings
        is_slab = self._height < np.delete(self._size, self._up.axis).min() * 0.6
        if long and not is_slab:
            return long
        return full if len(full) > 1 and not self._is_on_tile else self._upright

    def _is_arm(self, side: Side, width: float) -> bool:
        """Returns whether what reaches a side keeps its width for a while, and is no ornament."""
        length = self._size[side.axis]
        low, high = np.sort(self._cut(side, _INSIDE * length) @ self._up.outward)
        stands = low - self._floor <= self._height / 10 or high - low >= self._height / 2
        reach = _SHORTEST_ARM * width / length if length else 1
        return bool(stands and reach < 1 and 0 < self._width(side, reach) <= width * _FLARE)

    def _openings(self) -> list[Side]:
        """Returns the sides that one can walk out of, if the model is a room with a wall."""
        narrow, wide = np.sort(np.delete(self._size, self._up.axis))
        # A doorway is thinner than this, and a kerb lower.
        is_roomy = narrow >= 0.65 * self._height or wide <= narrow * _ALIKE
        if not is_roomy or self._height < narrow / 5:
            return []
        openings, has_wall = [], False
        for side in self._upright:
            starts = (self._point(side, 0.5, across, 0.35) for across in _ACROSS)
            reaches = [self._tree.ray_cast(start, side.outward)[3] for start in starts]
            if None in reaches[1:-1]:
                openings.append(side)
            elif None not in reaches:  # A house on a tile stops short of the corners.
                has_wall |= min(reaches[1:-1]) > 0.3 * self._size[side.axis]
        return openings if has_wall else []

    def _stairs(self) -> dict[Side, float]:
        """Returns the heights of the foot and the head, if the model is a stair or a ramp."""
        for side in self._upright:
            left, right = (self._profile(side, across) for across in (0.35, 0.65))
            treads = np.minimum(left, right)
            top = float(treads[-3:].max())
            rise = top - self._floor
            climbs = np.diff(treads[:-1]) / max(rise, 1e-9)
            if (
                max(self._height / 2, self._size[side.axis] / 10) < rise
                and rise < 2 * min(self._size[self._across(side)], self._size[side.axis])
                and treads[0] - self._floor < 0.4 * rise
                and np.abs(left - right).mean() < rise / 20
                and -0.05 < climbs.min() <= climbs.max() < 0.4
            ):
                foot = 0.0 if abs(self._floor) < rise / 4 else self._floor
                return {Side(side.axis, -side.sign): foot, side: round(top, 4)}
        return {}

    def _profile(self, side: Side, across: float) -> Array:
        """Returns the heights of the top, along a line toward a side. A hole is at the floor."""
        starts = (self._point(side, along, across, 2) for along in _ALONG)
        hits = (self._tree.ray_cast(start, -self._up.outward)[0] for start in starts)
        return np.array([np.dot(hit, self._up.outward) if hit else self._floor for hit in hits])

    def _depth(self, side: Side) -> float:
        """Returns how far out a side is, without a tree or an awning that hangs over a tile's edge."""
        depth = self._behind_trim(side, self._outline.depth(side))
        spans, edge = np.ptp(self._base, axis=0), float((self._base @ side.outward).max())
        if not self._is_on_tile or edge >= depth:
            return depth
        beyond = self._width(side, (depth - edge) / 2 / self._size[side.axis])
        return edge if beyond * _ALIKE < spans[self._across(side)] else depth

    def _behind_trim(self, side: Side, depth: float) -> float:
        """Returns the depth of the face that trim stands on, if that is on a grid and the trim isn't.

        Shape alone can't tell a plinth from a tile under a block, or from the rails of a fence.
        """
        length, depths = self._size[side.axis], self._vertices @ side.outward
        steps, slack = (_GRID * self._stretch[side.axis], _GRID), length / 2000
        if any(abs(math.remainder(each, steps[0])) < slack for each in (depth, length)):
            return depth
        for line in (math.floor((depth + slack) / step) * step for step in steps):
            heights = self._heights[np.abs(depths - line) < slack]
            is_face = len(heights) and np.ptp(heights) >= self._height / 2
            if is_face and slack < depth - line <= _THICKEST_TRIM * length:
                return float(line)
        return depth

    @functools.cached_property
    def _is_on_tile(self) -> bool:
        """Whether the model's base is a rectangle, about as large as the model."""
        plan, size = np.delete(self._base, self._up.axis, 1), np.delete(self._size, self._up.axis)
        corners = itertools.product(*zip(plan.min(0), plan.max(0), strict=True))
        return bool((np.ptp(plan, axis=0) * _ALIKE >= size).all()) and all(
            (np.abs(plan - corner) <= size / 20).all(1).any() for corner in corners
        )

    def _across(self, side: Side) -> int:
        return 3 - self._up.axis - side.axis

    def _point(self, side: Side, along: float, across: float, up: float) -> Array:
        """Returns a point by its factors of the box: toward a side, across that, and up."""
        factors = np.full(3, across)
        for toward, factor in ((side, along), (self._up, up)):
            factors[toward.axis] = factor if toward.sign > 0 else 1 - factor
        return np.asarray(self._low + factors * self._size)

    def _width(self, side: Side, inside: float) -> float:
        """Returns the width of a cut that is this factor of the model's length in from a side."""
        low, high = self._cut(side, inside * self._size[side.axis])[:, self._across(side)]
        return float(high - low)

    def _cut(self, side: Side, inside: float) -> Array:
        """Returns the low and high corners of the box round all that is within `inside` of a side."""
        plane = (self._vertices @ side.outward).max() - inside
        a, b = (self._edges @ side.outward - plane).T
        rows = a * b < 0
        start, end = self._edges[rows].transpose(1, 0, 2)
        crossings = start + (end - start) * (a[rows] / (a - b)[rows])[:, None]
        found = np.concatenate([crossings, self._vertices[self._vertices @ side.outward >= plane]])
        return np.array([found.min(0), found.max(0)])
