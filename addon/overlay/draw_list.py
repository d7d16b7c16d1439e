"""Coloured lines and triangles, as arrays."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array

Colour = tuple[float, float, float, float]
X, Y, Z = np.eye(3)
ORIGIN = np.zeros(3)
# In the order that they are drawn. The scene hides the first three, but nothing hides the rest.
LAYERS = SOLID, WIRE, PATH, TINT, FINE, BOLD = "solid", "wire", "path", "tint", "fine", "bold"
FACE_LAYERS = (SOLID, TINT)


def faded(colour: Colour, alpha: float) -> Colour:
    return colour[0], colour[1], colour[2], colour[3] * alpha


class Label(NamedTuple):
    position: Array
    text: str
    colour: Colour


def arc(
    radius: float,
    u: Array = X,
    v: Array = Y,
    centre: Any = ORIGIN,
    span: Sequence[float] = (0, math.tau),
    steps: int = 32,
) -> Array:
    """Points from `u` toward `v`. `steps` is how many a whole circle would have."""
    count = max(math.ceil(abs(span[1] - span[0]) / math.tau * steps), 1)
    angles = np.linspace(span[0], span[1], count + 1)[:, None]
    return np.asarray(centre + radius * (np.cos(angles) * u + np.sin(angles) * v))


def across(direction: Array) -> tuple[Array, Array]:
    """Two unit vectors at right angles to a direction and to each other, right-handed about it."""
    along = arrays.normalised(direction)
    u = arrays.normalised(arrays.cross(Z if abs(along[2]) < 0.9 else Y, along))
    return u, arrays.cross(along, u)


class DrawList:
    def __init__(self) -> None:
        self._parts: dict[str, list[tuple[Array, Array]]] = {}
        self.labels: list[Label] = []

    def add(self, layer: str, vertices: Any, colours: Any) -> None:
        vertices = np.reshape(vertices, (-1, 3))
        if len(vertices):
            self._parts.setdefault(layer, []).append(
                (vertices, np.broadcast_to(colours, (len(vertices), 4)))
            )

    def path(self, points: Any, colour: Colour, layer: str = BOLD, dashed: bool = False) -> None:
        points = np.asarray(points, float)
        self.add(layer, np.stack([points[:-1], points[1:]], 1)[:: 1 + dashed], colour)

    def dashes(self, start: Any, end: Any, colour: Colour, dash: float, layer: str = BOLD) -> None:
        count = min(int(math.dist(start, end) / dash / 2), 40) * 2 + 2
        self.path(np.linspace(start, end, count), colour, layer, dashed=True)

    def fan(self, centre: Any, rim: Array, colour: Colour, layer: str = TINT) -> None:
        self.add(
            layer, np.stack([np.broadcast_to(centre, rim[1:].shape), rim[:-1], rim[1:]], 1), colour
        )

    def band(self, first: Any, second: Any, colour: Colour, layer: str = TINT) -> None:
        a, b = np.asarray(first, float), np.asarray(second, float)
        self.add(layer, np.stack([a[:-1], a[1:], b[1:], a[:-1], b[1:], b[:-1]], 1), colour)

    def arrow(self, start: Any, end: Any, colour: Colour, head: float, layer: str = BOLD) -> None:
        direction = arrays.normalised(np.subtract(end, start))
        self.path([start, end - direction * head], colour, layer)
        self.fan(end, arc(head / 3, *across(direction), end - direction * head, steps=8), colour)

    def plate(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        colour: Colour = (0.06, 0.06, 0.06, 0.75),
    ) -> None:
        """For drawing in pixels."""
        self.band(
            [(x, y, 0), (x + width, y, 0)], [(x, y + height, 0), (x + width, y + height, 0)], colour
        )

    def label(self, position: Any, text: str, colour: Colour) -> None:
        self.labels.append(Label(np.asarray(position, float), text, colour))

    def include(self, other: DrawList, matrices: Array, labelled: bool = True) -> None:
        """A copy of another sketch for each matrix."""
        for layer, (vertices, colours) in other.arrays().items():
            placed = vertices @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]
            self.add(layer, placed, np.tile(colours, (len(matrices), 1)))
        for each in other.labels if labelled else ():
            for matrix in matrices:
                self.label(arrays.transformed(matrix, each.position), each.text, each.colour)

    def arrays(self) -> dict[str, tuple[Array, Array]]:
        """Each layer's vertices and their colours."""
        for parts in self._parts.values():
            if len(parts) > 1:
                vertices, colours = zip(*parts, strict=True)
                parts[:] = [(np.concatenate(vertices), np.concatenate(colours))]
        return {layer: self._parts[layer][0] for layer in LAYERS if layer in self._parts}
