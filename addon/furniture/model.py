"""Which objects make up a piece of furniture, and their triangles, ready for rays."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from mathutils.bvhtree import BVHTree

from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.scenario.kinds import Kind
from ..blender.changes import Memo, clock
from ..blender.state import until_undo
from ..scene.geometry import SURFACE_TYPES, Geometry, Surface, joined
from ..scene.instances import ObjectInstance
from ..scene.matrices import are_sound, point_matrices
from ..scene.snapshot import SceneSnapshot
from .names import NameHints, model_named

# A parent with more parts than this, or so much larger than its child, is a room or a ride.
_MOST_PARTS, _MOST_METRES, _MOST_GROWTH = 200, 6.0, 4.0
_TOUCHING = 0.15  # Metres.
# A larger mesh is indexed a cell at a time, since all of it would take seconds.
_MOST_TRIANGLES, _CELL = 50_000, 4.0
_MOST_SHAPES = 256
# The largest size (m) that tolerances grow to, unless the model has been scaled up.
_LARGEST = 1.6


class ModelMesh:
    """A model's triangles, in metres and its own axes. Copies of a model share one."""

    def __init__(self, surface: Surface, scales: Array) -> None:
        """`scales` are its object's, and are in the surface already."""
        self._surface = surface
        self._trees: dict[tuple[float, ...], BVHTree] = {}
        self.corners = surface.vertices[surface.triangles]
        self.low, self.high = self.corners.min((0, 1)), self.corners.max((0, 1))
        # What tolerances are fractions of, so that a model measures alike at any scale.
        self.size = min(
            float(np.median(self.high - self.low)), _LARGEST * max(float(scales.min()), 1.0)
        )
        self.growth = min(max(float(scales.max()), 1.0), 2.0)
        # How thick a blanket may be, on what is as low as a bed. A pillow is thicker.
        height, length = float(self.high[2] - self.low[2]), float((self.high - self.low).max())
        squash = float(scales[2] / scales.max())
        thickest = min(0.1 * self.size, 0.055 * length) * squash
        self.bedding = thickest if height < 0.4 * length else 0.0

    @functools.cached_property
    def _bounds(self) -> tuple[Array, Array]:
        return self.corners.min(1), self.corners.max(1)

    def near(self, point: Array, reach: float) -> Array:
        """Returns a mask of the triangles whose bounds come within `reach` of a point on each axis."""
        low, high = self._bounds
        return np.asarray(((low <= point + reach) & (high >= point - reach)).all(1))

    def tree(self, point: Array) -> BVHTree:
        """Returns an index of the triangles: all of them, or those for several metres around a point."""
        is_large = len(self.corners) > _MOST_TRIANGLES
        cell = tuple(np.round(point / _CELL) * _CELL) if is_large else ()
        if cell not in self._trees:
            vertices, triangles = self._surface
            if is_large:
                kept = triangles[self.near(np.array(cell), _CELL + self.size)]
                used, rows = np.unique(kept, return_inverse=True)
                vertices, triangles = vertices[used], rows.reshape(-1, 3)
            build: Callable[..., BVHTree] = BVHTree.FromPolygons  # type: ignore[assignment]
            self._trees[cell] = build(vertices.tolist(), triangles.tolist(), all_triangles=True)
        return self._trees[cell]


class Model(NamedTuple):
    """A piece of furniture. `matrix` takes its shape's metres to the world, and never mirrors."""

    root: ObjectInstance
    shape: ModelMesh
    matrix: Array


class _Whole(NamedTuple):
    """A piece's topmost object, the lowest that has all of its parts and so its axes, and those parts."""

    root: ObjectInstance
    frame: ObjectInstance
    parts: list[ObjectInstance]


_roots: Memo[_Whole] = Memo()
_read: Memo[ModelMesh | None] = Memo()
_shapes: dict[bytes, ModelMesh] = until_undo.keep({})


class Models:
    """The furniture of one snapshot, as it is drawn."""

    def __init__(self, snapshot: SceneSnapshot) -> None:
        self._snapshot = snapshot
        self._geometry = Geometry(snapshot)
        self._found: dict[ObjectInstance, Model | None] = {}
        self._families: dict[ObjectInstance, list[ObjectInstance] | None] = {}

    def around(self, item: ObjectInstance) -> Model | None:
        """Returns the model that an object is, or is a part of. None if it draws no surface."""
        if item not in self._found:
            stamp = self._snapshot.items, clock.blocks.get(item.obj.session_uid)
            self._found[item] = self._model(*_roots.get(item.key, stamp, lambda: self._whole(item)))
        return self._found[item]

    def under(self, point: ObjectInstance) -> Model | None:
        """Returns the model that a point is on: that of its nearest ancestor with any surface."""
        for item in point.ancestors():
            if item.kind == Kind.CHARACTER:
                break
            if model := self.around(item):
                return model
        return None

    def _whole(self, item: ObjectInstance) -> _Whole:
        """Returns the piece of furniture that an object is part of."""
        frame, parts = item, _drawn_parts(item, None) or []
        while parts and (parent := item.parent) and parent.kind != Kind.CHARACTER:
            if parent not in self._families:
                family = _drawn_parts(parent, _MOST_PARTS)
                self._families[parent] = None if family and self._is_a_set(parent) else family
            family = self._families[parent]
            if family is None or not self._belongs(parts, family):
                break
            item, frame, parts = parent, parent if len(family) > len(parts) else frame, family
        return _Whole(item, frame, parts)

    def _is_a_set(self, parent: ObjectInstance) -> bool:
        """Returns whether an object only groups furniture, such as a table and the chairs against it."""
        if parent.obj.data:
            return False
        boxes = {
            child: np.concatenate([self._box(part) for part in parts])
            for child in parent.children
            if (parts := _drawn_parts(child, None))
        }
        heights = np.concatenate([np.empty((0, 3)), *boxes.values()])[:, 2]
        if len(boxes) < 2:
            return False
        floor = heights.min() + 0.1 * np.ptp(heights)
        standing = [
            (model_named(child), arrays.normalised(self._snapshot.matrix(child)[:3, 1]))
            for child, box in boxes.items()
            if box[:, 2].min() < floor and np.ptp(box, axis=0).min() > 0.1 * np.ptp(heights)
        ]
        # The parts of one sofa are named alike, and face alike.
        return any(
            name in (NameHints.SEAT, NameHints.BED)
            and other
            and (other != name or back @ way < 0.99)
            for name, back in standing
            for other, way in standing
        )

    def _belongs(self, parts: list[ObjectInstance], family: list[ObjectInstance]) -> bool:
        """Returns whether some parts are of one piece with the rest of their family."""
        others = [self._box(each) for each in family if each not in parts]
        if not others:
            return True
        own, rest = np.concatenate([self._box(each) for each in parts]), np.array(others)
        low, high = own.min(0), own.max(0)
        whole = np.ptp(np.concatenate([own, *others]), axis=0)
        if np.linalg.norm(whole) > max(_MOST_METRES, _MOST_GROWTH * np.linalg.norm(high - low)):
            return False
        gaps = np.maximum(rest[:, 0] - high, low - rest[:, 1]).max(1)
        return bool(gaps.min() < _TOUCHING)

    def _box(self, item: ObjectInstance) -> Array:
        """Returns the lowest and highest corners of an object in the world, in metres."""
        corners = np.array([each[:] for each in self._snapshot.evaluated(item).bound_box])
        corners = arrays.transformed(self._snapshot.matrix(item), corners) * self._snapshot.unit
        return np.array([corners.min(0), corners.max(0)])

    def _model(
        self, root: ObjectInstance, axes: ObjectInstance, parts: list[ObjectInstance]
    ) -> Model | None:
        snapshot = self._snapshot
        drawn = snapshot.matrix(axes)
        if not (parts and are_sound(drawn)):
            return None
        matrix = point_matrices(drawn[None], Kind.SEAT, snapshot.unit)[0]
        scales = np.linalg.norm(drawn[:3, :3], axis=0)
        blocks = (block for part in parts for block in (part.obj, part.obj.data))
        edits = [clock.blocks.get(block.session_uid) for block in blocks]
        may_deform = len(parts) > 1 or parts[0].obj.modifiers
        frame = snapshot.scene.frame_current if may_deform else None
        stamp = *(part.key for part in parts), *edits, *scales.round(5), frame, snapshot.unit
        shape = _read.get(
            root.key, stamp, lambda: self._shape(parts, matrix, scales * snapshot.unit)
        )
        return Model(root, shape, matrix) if shape else None

    def _shape(self, parts: list[ObjectInstance], matrix: Array, scales: Array) -> ModelMesh | None:
        into = np.linalg.inv(matrix)
        surfaces = [
            surface.moved((into @ self._snapshot.matrix(part)).round(5) + 0.0)
            for part in parts
            for surface in self._geometry.own(part)
            if len(surface.triangles)
        ]
        if not surfaces or not np.isfinite((whole := joined(surfaces)).vertices).all():
            return None
        content = whole.vertices, whole.triangles, scales.round(3)
        key = hashlib.blake2b(b"".join(each.tobytes() for each in content)).digest()
        if key not in _shapes:
            if len(_shapes) >= _MOST_SHAPES:
                del _shapes[next(iter(_shapes))]
            _shapes[key] = ModelMesh(whole, scales)
        return _shapes[key] if _shapes[key].size > 1e-4 else None


def _drawn_parts(root: ObjectInstance, most: int | None) -> list[ObjectInstance] | None:
    """Returns what is drawn as a surface in a family, less its characters. None if over `most`."""
    parts, pending = [], [root]
    for item in pending:
        obj = item.obj
        is_helper = obj.display_type in ("WIRE", "BOUNDS") or obj.hide_viewport
        if obj.type in SURFACE_TYPES and not is_helper:
            parts.append(item)
        if most is not None and len(parts) > most:
            return None
        pending += [child for child in item.children if child.kind != Kind.CHARACTER]
    return parts
