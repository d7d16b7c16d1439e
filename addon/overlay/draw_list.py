"""Coloured lines and triangles, as arrays."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...core.math import arrays
from ...core.math.arrays import Array

Colour = tuple[float, float, float, float]
X, Y, Z = np.eye(3)
ORIGIN = np.zeros(3)
# In the order that they are drawn. The scene hides the first three, but nothing hides the rest.
LAYERS = SOLID, WIRE, PATH, TINT, FINE, BOLD = "solid", "wire", "path", "tint", "fine", "bold"
FACE_LAYERS = (SOLID, TINT)
_PLATE: Colour = (0.06, 0.06, 0.06, 0.75)


def faded(colour: Colour, alpha: float) -> Colour:
    """Returns a colour with its alpha multiplied."""
    return colour[0], colour[1], colour[2], colour[3] * alpha


class Label(NamedTuple):
    """Text that is drawn beside a position."""

    position: Array
    text: str
    colour: Colour


def arc(
    radius: float,
    u: Array = X,
    v: Array = Y,
    centre: ArrayLike = ORIGIN,
    span: Sequence[float] = (0, math.tau),
    steps: int = 32,
) -> Array:
    """Returns points on an arc from `u` toward `v`.

    `span` is in radians, and `steps` is how many a whole circle would have.
    """
    count = max(math.ceil(abs(span[1] - span[0]) / math.tau * steps), 1)
    angles = np.linspace(span[0], span[1], count + 1)[:, None]
    return np.asarray(centre + radius * (np.cos(angles) * u + np.sin(angles) * v))


def across(direction: Array) -> tuple[Array, Array]:
    """Returns two unit vectors at right angles to a direction and each other, right-handed about it."""
    along = arrays.normalised(direction)
    u = arrays.normalised(arrays.cross(Z if abs(along[2]) < 0.9 else Y, along))
    return u, arrays.cross(along, u)


class DrawList:
    """Lines and triangles in layers, and labels. It needs no GPU."""

    def __init__(self) -> None:
        self._parts: dict[str, list[tuple[Array, Array]]] = {}
        self.labels: list[Label] = []

    def add(self, layer: str, vertices: ArrayLike, colours: ArrayLike) -> None:
        """Adds vertices, two to a line or three to a triangle, with one colour or one for each."""
        vertices = np.reshape(vertices, (-1, 3))
        if len(vertices):
            each = np.broadcast_to(colours, (len(vertices), 4))
            self._parts.setdefault(layer, []).append((vertices, each))

    def path(
        self, points: ArrayLike, colour: Colour, layer: str = BOLD, dashed: bool = False
    ) -> None:
        """Adds a line through the points. If `dashed`, every other segment is left out."""
        points = np.asarray(points, float)
        segments = np.stack([points[:-1], points[1:]], 1)
        self.add(layer, segments[::2] if dashed else segments, colour)

    def dashes(
        self, start: Array, end: Array, colour: Colour, dash: float, layer: str = BOLD
    ) -> None:
        """Adds a straight line of dashes that are about `dash` long."""
        count = min(int(math.dist(start, end) / dash / 2), 40) * 2 + 2
        self.path(np.linspace(start, end, count), colour, layer, dashed=True)

    def fan(self, centre: ArrayLike, rim: Array, colour: Colour, layer: str = TINT) -> None:
        """Adds the triangles between a centre and a rim."""
        centres = np.broadcast_to(centre, rim[1:].shape)
        self.add(layer, np.stack([centres, rim[:-1], rim[1:]], 1), colour)

    def band(self, first: ArrayLike, second: ArrayLike, colour: Colour, layer: str = TINT) -> None:
        """Adds the triangles between two rows of points."""
        a, b = np.asarray(first, float), np.asarray(second, float)
        self.add(layer, np.stack([a[:-1], a[1:], b[1:], a[:-1], b[1:], b[:-1]], 1), colour)

    def arrow(
        self, start: Array, end: Array, colour: Colour, head: float, layer: str = BOLD
    ) -> None:
        """Adds a line that ends in a cone, which is `head` long."""
        direction = arrays.normalised(np.subtract(end, start))
        self.path([start, end - direction * head], colour, layer)
        self.fan(end, arc(head / 3, *across(direction), end - direction * head, steps=8), colour)

    def plate(
        self, x: float, y: float, width: float, height: float, colour: Colour = _PLATE
    ) -> None:
        """Adds a rectangle, for drawing in pixels."""
        right, top = x + width, y + height
        self.band([(x, y, 0), (right, y, 0)], [(x, top, 0), (right, top, 0)], colour)

    def label(self, position: ArrayLike, text: str, colour: Colour) -> None:
        self.labels.append(Label(np.asarray(position, float), text, colour))

    def include(self, other: DrawList, matrices: Array, labelled: bool = True) -> None:
        """Adds a copy of another draw list for each matrix."""
        for layer, (vertices, colours) in other.arrays().items():
            placed = vertices @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]
            self.add(layer, placed, np.tile(colours, (len(matrices), 1)))
        if labelled:
            for (position, text, colour), matrix in itertools.product(other.labels, matrices):
                self.label(arrays.transformed(matrix, position), text, colour)

    def arrays(self) -> dict[str, tuple[Array, Array]]:
        """Returns each layer's vertices and their colours, in the order that they are drawn."""
        for parts in self._parts.values():
            if len(parts) > 1:
                vertices, colours = zip(*parts, strict=True)
                parts[:] = [(np.concatenate(vertices), np.concatenate(colours))]
        return {layer: self._parts[layer][0] for layer in LAYERS if layer in self._parts}
