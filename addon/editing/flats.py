"""Flat patches of a mesh, however it is triangulated and wherever its vertices are split."""

from __future__ import annotations

import math

import numpy as np
from mathutils import geometry

from ...core.math import arrays
from ...core.math.arrays import Array
from .surfaces import Shell

# The cosine of the angle within which two faces lie the same way.
PARALLEL = math.cos(math.radians(1))
# A gap is only a groove if it is under this fraction of the width of the patch beside it.
_GROOVE = 0.15
_MOST_BRIDGED = 1000
# An outline that fills this much of its rectangle is one, with its corners cut.
_RECTANGULAR = 0.85


def welded(points: Array, slack: float) -> Array:
    """Returns a number for each point, which is the same for those that are in one place."""
    cells = np.round((points - points[0]) / max(slack, 1e-12)).astype(np.int64)
    return np.asarray(np.unique(cells, axis=0, return_inverse=True)[1]).ravel()


def groups(count: int, links: Array) -> Array:
    """Returns, for each of `count` things, the first that pairs of indices link it to."""
    label = np.arange(count)
    while ((ends := label[links])[:, 0] != ends[:, 1]).any():
        np.minimum.at(label, ends.max(1), ends.min(1))
        while (label != label[label]).any():
            label = label[label]
    return label


def sharing(edges: Array, faces: Array) -> Array:
    """Returns the pairs of faces that share an edge, given each face's edges as rows of vertices."""
    ends = np.sort(edges, axis=1)
    order = np.lexsort((ends[:, 0], ends[:, 1]))
    same = (ends[order[1:]] == ends[order[:-1]]).all(1)
    return np.column_stack([faces[order[:-1]][same], faces[order[1:]][same]])


def split_by(labels: Array, values: Array) -> list[Array]:
    """Returns the values that have each label, in order of label."""
    order = np.argsort(labels, kind="stable")
    return np.split(values[order], np.flatnonzero(np.diff(labels[order])) + 1)


def rectangle_axes(points: Array, normal: Array) -> Array:
    """Returns, as two rows, the directions of the least rectangle round points in a plane."""
    first = arrays.normalised(arrays.cross(normal, np.eye(3)[np.abs(normal).argmin()]))
    axes = np.array([first, arrays.cross(normal, first)])
    outline = _outline((points - points[0]) @ axes.T)
    sides = np.roll(outline, -1, axis=0) - outline
    # One side of the least rectangle lies along the outline, and nearly always along a long side.
    longest = sides[np.argsort(-np.linalg.norm(sides, axis=1), kind="stable")[:32]]
    angles = np.arctan2(longest[:, 1], longest[:, 0])
    turns = [np.array([(math.cos(a), math.sin(a)), (-math.sin(a), math.cos(a))]) for a in angles]
    return np.asarray(min(turns, key=lambda turn: np.ptp(outline @ turn.T, axis=0).prod()) @ axes)


def _outline(flat: Array) -> Array:
    """Returns the convex hull of points in two dimensions."""
    return np.asarray(flat[geometry.convex_hull_2d(flat.tolist()) or [0]])


def middle_of(points: Array, normal: Array) -> Array:
    """Returns the middle of a flat shape with these corners. Notches and holes don't move it.

    That is the centre of its rectangle or, if it is nothing like one, the centroid of its outline.
    """
    axes, origin = rectangle_axes(points, normal), points.mean(0)
    outline = _outline((points - origin) @ axes.T)
    following = np.roll(outline, -1, axis=0)
    areas = (outline[:, 0] * following[:, 1] - outline[:, 1] * following[:, 0]) / 2
    centre = (outline.min(0) + outline.max(0)) / 2
    if 0 < abs(areas.sum()) < _RECTANGULAR * np.ptp(outline, axis=0).prod():
        centre = areas @ (outline + following) / (3 * areas.sum())
    return np.asarray(origin + centre @ axes)


class FlatSide:
    """The triangles of a shell that lie in the plane of one of them, in connected patches."""

    def __init__(self, shell: Shell, triangle: int) -> None:
        self.normal = shell.normals[triangle]
        self._slack = shell.slack
        on_plane = shell.vertices[shell.triangles[triangle, 0]]
        level = np.abs((shell.vertices - on_plane) @ self.normal) <= shell.slack
        flat = level[shell.triangles].all(1) & (np.abs(shell.normals @ self.normal) > PARALLEL)
        flat[shell.face_of(triangle)] = True  # A face that is bent is still one face.
        chosen = np.flatnonzero(flat)
        self._corners = shell.vertices[shell.triangles[chosen]]
        numbers = welded(self._corners.reshape(-1, 3), shell.slack).reshape(-1, 3)
        self._edges = np.stack([numbers, np.roll(numbers, -1, axis=1)], axis=2)
        links = sharing(self._edges.reshape(-1, 2), np.repeat(np.arange(len(chosen)), 3))
        self._patches = groups(len(chosen), links)
        self._own = self._patches == self._patches[np.searchsorted(chosen, triangle)]

    def middle(self) -> Array:
        """Returns the middle of the triangle's patch, with those that only grooves part from it."""
        own = self._corners[self._own].reshape(-1, 3)
        patches = [each.reshape(-1, 3) for each in split_by(self._patches, self._corners)]
        if not 1 < len(patches) <= _MOST_BRIDGED:
            return middle_of(own, self.normal)
        axes = rectangle_axes(np.concatenate(patches), self.normal)
        flat = [patch @ axes.T for patch in patches]
        low, high = np.array([each.min(0) for each in flat]), np.array([f.max(0) for f in flat])
        gaps = np.maximum(low[:, None] - high, low - high[:, None]).max(2)
        joined = groups(len(patches), np.argwhere(gaps <= _GROOVE * (high - low).min(1)))
        start = np.searchsorted(np.unique(self._patches), self._patches[self._own][0])
        whole = [patches[index] for index in np.flatnonzero(joined == joined[start])]
        return middle_of(np.concatenate(whole), self.normal)

    def corners(self) -> Array:
        """Returns the vertices of the triangle's patch."""
        return np.asarray(self._corners[self._own].reshape(-1, 3))

    def edge_middle(self, near: Array) -> Array:
        """Returns the middle of the patch's nearest straight edge, however many pieces it is in."""
        keys = np.sort(self._edges[self._own].reshape(-1, 2), axis=1)
        _, first, uses = np.unique(keys, axis=0, return_index=True, return_counts=True)
        rim = first[uses == 1] if (uses == 1).any() else first  # A two-sided sheet has no rim.
        starts = self.corners()[rim]
        ends = np.roll(self._corners[self._own], -1, axis=1).reshape(-1, 3)[rim]
        steps = ends - starts
        lengths = np.maximum((steps * steps).sum(1), 1e-30)
        along = (((near - starts) * steps).sum(1) / lengths).clip(0, 1)
        nearest = np.linalg.norm(starts + steps * along[:, None] - near, axis=1).argmin()
        origin, direction = starts[nearest], arrays.normalised(steps[nearest])
        offsets = np.stack([starts, ends], axis=1) - origin
        reaches = offsets @ direction
        aside = np.linalg.norm(offsets - reaches[..., None] * direction, axis=2)
        in_line = (aside <= self._slack).all(1)
        in_line[nearest] = True
        runs = groups(int(keys.max()) + 1, keys[rim][in_line])[keys[rim][:, 0]]
        run = reaches[in_line & (runs == runs[nearest])]
        return np.asarray(origin + direction * (run.min() + run.max()) / 2)
