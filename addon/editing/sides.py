"""Where the sides of a model are. Lengths are in metres, in the model's unscaled frame."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.math.transform import Pose, cross, from_axes, vec
from ..scene.geometry import Surface

# Vertices this near a side (m) lie on it.
_ON_SIDE = 1e-3
# The cosine of the most that a flat side's triangles lean: about 1°.
_FLAT = 0.9998


class Side(NamedTuple):
    """One side of a box: its axis, and whether it is at that axis's high (1) or low (-1) end."""

    axis: int
    sign: int

    @property
    def outward(self) -> Array:
        return np.asarray(np.eye(3)[self.axis] * self.sign)

    @property
    def label(self) -> str:
        """Its name on the screen, such as "+X"."""
        return ("+" if self.sign > 0 else "-") + "XYZ"[self.axis]


SIDES = {
    f"{word}_{letter}": Side(axis, sign)
    for axis, letter in enumerate("XYZ")
    for word, sign in (("POS", 1), ("NEG", -1))
}


class Outline:
    """A model's surface, seen from its six sides."""

    def __init__(self, surface: Surface, up: Side, bumps: float) -> None:
        """What sticks out of a flat side by up to `bumps` doesn't count."""
        self._vertices, self._up, self._bumps = surface.vertices, up, bumps
        self._corners = surface.vertices[surface.triangles]
        a, b, c = self._corners.transpose(1, 0, 2)
        self._normals = arrays.cross(b - a, c - a)
        self._low, self._high = surface.vertices.min(0), surface.vertices.max(0)

    @property
    def longest_side(self) -> float:
        return float((self._high - self._low).max())

    @property
    def is_far_from_origin(self) -> bool:
        """Whether the origin is further from the model than half the model's size."""
        outside = np.linalg.norm(np.clip(0, self._low, self._high))
        return bool(outside > self.longest_side / 2)

    def depth(self, side: Side) -> float:
        """Returns how far out from the origin a side is: at its largest flat, or else the box's."""
        box = float((self._vertices @ side.outward).max())
        areas = np.linalg.norm(self._normals, axis=1)
        depths = self._corners[:, :, side.axis].mean(1) * side.sign
        flat = np.abs(self._normals[:, side.axis]) > _FLAT * areas
        rows = np.flatnonzero(flat & (depths >= box - self._bumps))
        if not len(rows):
            return box
        # Outermost first, so that of two equal flats, as on a thin sheet, the outer one wins.
        _, plane = np.unique(-depths[rows].round(5), return_inverse=True)
        largest = np.bincount(plane, areas[rows]).round(9).argmax()
        return float(np.median(depths[rows[plane == largest]]))

    def pose(self, side: Side, centred: bool) -> Pose:
        """Returns a frame on a side, whose Z faces out and whose Y is up if it can be.

        It is in line with the origin or, if `centred`, in the middle of what reaches that side.
        """
        position = self._reaching(side).mean(0) if centred else np.zeros(3)
        position[side.axis] = self.depth(side) * side.sign
        # A top and a bottom share their Y, so that pieces stack without turning.
        level = Side(2 if self._up.axis == 1 else 1, 1)
        y, z = vec((level if side.axis == self._up.axis else self._up).outward), vec(side.outward)
        return Pose(vec(position), from_axes(cross(y, z), y, z))

    def _reaching(self, side: Side) -> Array:
        """Returns the low and high corners of the box round the vertices that reach a side."""
        found = self._vertices[self._vertices @ side.outward >= self.depth(side) - _ON_SIDE]
        return np.array([found.min(0), found.max(0)])
