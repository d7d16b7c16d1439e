"""Lets bodies slide over static pieces that lie flush, as over one slab.

A resting body is a little way into the floor, so it trips on the buried side of the next tile. Where
a surface carries on past an edge, the side below that edge (its lip) is therefore lowered out of the
way. This is done piece by piece as dynamic bodies come near, so a wide level costs little.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import rapier3d as rp

from ..math import arrays
from ..math.arrays import Array
from ..math.transform import Pose, vec
from . import colliders
from .colliders import Piece
from .engine import QUERY_BIT, SCALE, groups, isometry, layer_bits
from .rigid_body import RigidBody, Smoothed

if TYPE_CHECKING:
    from .world import PhysicsWorld

# In metres. Surfaces this nearly level are flush, and a lip is lowered by this.
_FLUSH, _DROP = 0.0015, 0.008
# A bevel faces upward, so it has to go beyond the 2 cm within which the engine sees it.
_BEVEL_DROP = 0.025
# How far past an edge the surface is looked for: over a crack and, on a floor, over bevels.
_CRACK, _GROOVES = 0.005, (0.04, colliders.WIDEST_GROOVE)
_SHORTEST_EDGE, _MOST_EDGES = 0.01, 50_000
_PROBE_SPACING, _MOST_PROBES = 1.0, 16
_LOOK_AHEAD = 2.0


class _Edges(NamedTuple):
    """Sharp edges, a row for each, as seen from the face on top."""

    ends: Array  # Two vertex numbers.
    normal: Array  # Of the top.
    outward: Array  # In the plane of the top, away from it.
    lip: Array  # The other triangle's number.
    drop: Array  # What lowers the lip, in its own plane.


class Seams:
    def __init__(self, physics: PhysicsWorld) -> None:
        self._physics = physics
        self._bodies: list[RigidBody] = []
        self._added: list[RigidBody] = []
        self._boxes = np.zeros((0, 2, 3))
        self._waiting = np.zeros(0, bool)
        # Every static body in this box has been smoothed.
        self._covered: Array | None = None

    def add(self, body: RigidBody) -> None:
        if body.settings.motion == "static" and body.pieces:
            self._added.append(body)

    def remove(self, body: RigidBody) -> None:
        if body in self._bodies:
            self._reopen(self._boxes[self._bodies.index(body)])

    def smooth(self) -> None:
        """Smooths the static bodies that a dynamic one may reach in the coming tick."""
        if not (self._added or self._waiting.any()):
            return
        reach = self._physics.states.dynamic_bounds(1 / self._physics.rate)
        if reach is None:
            return
        self._take_in_added()
        box = self._covered
        if box is not None and (box[0] <= reach[0]).all() and (reach[1] <= box[1]).all():
            return
        self._covered = reach + np.array([[-_LOOK_AHEAD], [_LOOK_AHEAD]])
        due = np.flatnonzero(self._waiting & self._touching(self._covered))
        self._waiting[due] = False
        # All are worked out first, since each change has the engine index its colliders again.
        found = {index: self._kept_surfaces(index) for index in due if self._bodies[index].alive}
        for index, surfaces in found.items():
            self._bodies[index].resurface(surfaces)

    def _kept_surfaces(self, index: int) -> dict[int, Smoothed]:
        """Returns a body's `_surfaces`, from an earlier run if all that is near it was the same there."""
        physics, body = self._physics, self._bodies[index]
        near = (self._bodies[row] for row in np.flatnonzero(self._touching(self._boxes[index])))
        placed = [
            (each.prepared, each.pose, each.settings.layers) for each in (body, *near) if each.alive
        ]
        key = physics.origin, physics.gravity, *placed
        return physics.cache.get(key, lambda: self._surfaces(body))

    def _take_in_added(self) -> None:
        if not self._added:
            return
        boxes = np.array([self._box(body) for body in self._added])
        if not self._waiting.all():
            for box in boxes:
                self._reopen(box)
        self._bodies += self._added
        self._boxes = np.concatenate([self._boxes, boxes])
        self._waiting = np.concatenate([self._waiting, np.ones(len(boxes), bool)])
        self._added, self._covered = [], None

    def _box(self, body: RigidBody) -> Array:
        boxes = [shape.compute_aabb(isometry(body.pose @ pose)) for shape, pose in body.pieces]
        corners = np.array([(box.mins.to_tuple(), box.maxs.to_tuple()) for box in boxes]) / SCALE
        return np.array([corners[:, 0].min(0) - _GROOVES[-1], corners[:, 1].max(0) + _GROOVES[-1]])

    def _touching(self, box: Array) -> Array:
        overlaps = (self._boxes[:, 0] <= box[1]) & (box[0] <= self._boxes[:, 1])
        return np.asarray(overlaps.all(axis=1))

    def _reopen(self, box: Array) -> None:
        self._waiting |= self._touching(box)
        self._covered = None

    def _surfaces(self, body: RigidBody) -> dict[int, Smoothed]:
        """Returns, for each of its pieces that has a seam, by number, what that should collide as."""
        surfaces = {}
        outlines = self._physics.cache.get((body.prepared, _Edges), lambda: _outlines(body.pieces))
        for index, (vertices, triangles, edges) in outlines.items():
            pose = body.pieces[index][1]
            placed = body.pose @ pose
            gaps = self._gaps(body, placed, vertices, edges)
            cracks, seams = gaps <= _CRACK, np.isfinite(gaps)
            overhang = (edges.drop * edges.outward).sum(1)
            bevels = seams & (overhang > 0.2 * np.linalg.norm(edges.drop, axis=1))
            drops = np.where(bevels[:, None], -_BEVEL_DROP * edges.normal, edges.drop)
            deep, grooved = edges._replace(drop=drops), (seams != cracks).any() or bevels.any()
            if seams.any():
                surfaces[index] = Smoothed(
                    _lowered(vertices, triangles, edges, cracks, pose) if cracks.any() else None,
                    _lowered(vertices, triangles, deep, seams, pose) if grooved else None,
                )
        return surfaces

    def _gaps(self, body: RigidBody, placed: Pose, vertices: Array, edges: _Edges) -> Array:
        """Returns, for each edge, how far past it a static surface goes on in the plane of its top; or
        infinity.
        """
        axes = arrays.to_matrix(np.array(placed.rotation))
        ends = vertices[edges.ends] @ axes.T + np.subtract(placed.position, self._physics.origin)
        normals, outward = edges.normal @ axes.T, edges.outward @ axes.T
        upward = normals @ arrays.normalised(-np.array(self._physics.gravity))
        meets = groups(QUERY_BIT, layer_bits(body.settings.layers))
        chosen = rp.QueryFilter(rp.QueryFilterFlags.ONLY_FIXED, meets)
        queries, found = self._physics.queries, np.full(len(ends), np.inf)
        # Undersides are left out, or everything that stands on the floor would have seams.
        for row in np.flatnonzero(upward > -0.5):
            (start, end), normal = ends[row], normals[row]
            count = min(math.ceil(math.dist(start, end) / _PROBE_SPACING), _MOST_PROBES)
            along = start + np.outer((np.arange(count) + 0.5) / count, end - start)
            gaps = (_CRACK, *_GROOVES) if upward[row] > 0.5 else (_CRACK,)
            probes = along + np.multiply.outer(gaps, outward[row])[:, None] + _FLUSH * normal
            down = vec(-normal)
            for number, probe in enumerate((probes.reshape(-1, 3) * SCALE).tolist()):
                ray = rp.Ray(probe, down)
                hit = queries.cast_ray_and_get_normal(ray, 2 * _FLUSH * SCALE, False, chosen)
                if hit and abs(normal @ hit[1].normal.to_tuple()) > 0.999:
                    found[row] = gaps[number // count]
                    break
        return found


def _outlines(pieces: list[Piece]) -> dict[int, tuple[Array, Array, _Edges]]:
    """Returns the vertices, triangles and sharp edges of each piece that has flat faces, by its number."""
    found = enumerate(colliders.mesh_of(shape) for shape, _ in pieces)
    return {index: (*mesh, _sharp_edges(*mesh)) for index, mesh in found if len(mesh[1])}


def _sharp_edges(vertices: Array, triangles: Array) -> _Edges:
    ends = np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).astype(np.int64), axis=1)
    far_corners = triangles[:, [2, 0, 1]].ravel()
    keys = ends[:, 0] * len(vertices) + ends[:, 1]
    order = np.argsort(keys, kind="stable")
    # Where tiles have been joined into one mesh, four triangles share an edge.
    pairs = np.concatenate([np.column_stack([order[:-n], order[n:]]) for n in (1, 2, 3)])
    pairs = pairs[keys[pairs[:, 0]] == keys[pairs[:, 1]]]
    start = vertices[ends[pairs[:, 0], 0]]
    along = vertices[ends[pairs[:, 0], 1]] - start
    lengths, along = np.linalg.norm(along, axis=1), arrays.normalised(along)[:, None]
    inward = vertices[far_corners[pairs]] - start[:, None]
    inward -= along * (inward * along).sum(-1, keepdims=True)
    widths, inward = np.linalg.norm(inward, axis=-1), arrays.normalised(inward)
    sharp = np.abs((inward[:, 0] * inward[:, 1]).sum(-1)) < 0.985
    kept = np.flatnonzero(sharp & (lengths >= _SHORTEST_EDGE) & (widths > 0).all(axis=1))
    kept = kept[np.argsort(-lengths[kept], kind="stable")[:_MOST_EDGES]]
    # Either triangle of a pair may be the top.
    rows, top = np.tile(kept, 2), np.repeat([0, 1], len(kept))
    into_top, into_lip = inward[rows, top], inward[rows, 1 - top]
    normal = arrays.cross(along[rows, 0], into_top)
    normal *= -np.sign((normal * into_lip).sum(-1, keepdims=True))
    drop = into_lip * np.minimum(_DROP, 0.45 * widths[rows, 1 - top])[:, None]
    return _Edges(ends[pairs[rows, 0]], normal, -into_top, pairs[rows, 1 - top] // 3, drop)


def _lowered(vertices: Array, triangles: Array, edges: _Edges, chosen: Array, pose: Pose) -> Piece:
    """Returns the mesh with each chosen edge's lip, and the triangles in its plane, let down from the
    edge.
    """
    seams = _Edges(*(column[chosen] for column in edges))
    a, b, c = (vertices[triangles[:, corner]] for corner in range(3))
    planes = (np.round(arrays.normalised(arrays.cross(b - a, c - a)) * 20) + 20) @ (1, 41, 41**2)
    corner_keys = planes.astype(np.int64)[:, None] * len(vertices) + triangles
    end_keys = planes.astype(np.int64)[seams.lip, None] * len(vertices) + seams.ends
    keys, key_of = np.unique(end_keys.ravel(), return_inverse=True)
    # A corner where two seams meet goes down from both, but only once from two that are in line.
    most, least = np.zeros((2, len(keys), 3))
    np.maximum.at(most, key_of, np.repeat(seams.drop, 2, axis=0))
    np.minimum.at(least, key_of, np.repeat(seams.drop, 2, axis=0))
    slots = np.minimum(np.searchsorted(keys, corner_keys), len(keys) - 1)
    moved = np.where(keys[slots] == corner_keys, len(vertices) + slots, triangles)
    lowered = vertices[keys % len(vertices)] + most + least
    points = np.concatenate([vertices, lowered])
    surface, offset = colliders.surface(points, moved.astype(np.uint32))
    return surface, pose @ offset
