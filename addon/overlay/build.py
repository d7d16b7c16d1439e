"""The whole overlay for one state of the scene, in world space."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from ...core.errors import InvalidValueError
from ...core.math.arrays import Array
from ...core.scenario import shapes
from ...core.scenario.kinds import ACTOR_KINDS, Kind
from ..reading.local import local_settings
from ..reading.socket_pairs import socket_of
from ..scene.instances import ObjectInstance
from ..scene.matrices import aiming, are_sound, body_pose, point_matrices, to_matrix
from ..scene.outlines import creases_of, surfaces_of
from ..scene.snapshot import SceneSnapshot
from . import glyphs, seat_glyphs
from .connections import draw_connections
from .draw_list import FINE, WIRE, Colour, DrawList, X, Y, Z, arc, faded
from .glyphs import Detail
from .kind_glyphs import GLYPHS, nameless
from .ride import draw_path

# Beyond these numbers, only what is selected is drawn in full.
MOST_IN_FULL, MOST_GHOSTS, MOST_SHAPES = 120, 24, 60
_MOST_EDGES = 20_000
_SHAPE: Colour = (0.45, 1.0, 0.75, 1)


def size_of(obj: Any, matrix: Array, unit: float) -> float:
    """A point is drawn as large as its empty is, in metres."""
    size = (
        obj.empty_display_size * float(np.linalg.norm(matrix[:3, 2]))
        if obj.type == "EMPTY"
        else 0.25 / unit
    )
    return float(f"{min(max(size * unit, 0.005), 5.0):.2g}")


def compose(snapshot: SceneSnapshot, viewport: Any = None) -> DrawList:
    return _Picture(snapshot, viewport).draw_list


class _Picture:
    def __init__(self, snapshot: SceneSnapshot, viewport: Any) -> None:
        self.draw_list, self._snapshot = DrawList(), snapshot
        self._placed: dict[DrawList, list[Array]] = {}
        if not snapshot.ours:
            return
        self._data = snapshot.scene.hitchpoint
        self._show, frame = self._data.overlay, snapshot.scene.frame_current
        stays = (
            s
            for s in self._data.spans
            if s.state == "SEATED" and s.first_frame <= frame <= s.last_frame
        )
        self._seated = {stay.subject: stay.target for stay in stays}
        shown = [
            i
            for i in snapshot.ours
            if i.outermost.obj.visible_get(view_layer=snapshot.view_layer, viewport=viewport)
        ]
        chosen = {snapshot.items.find(obj) for obj in snapshot.view_layer.objects.selected}
        self._selected = {item for item in shown if item.outermost in chosen}
        near = {
            item
            for item in shown
            if item in self._selected or not chosen.isdisjoint(item.ancestors())
        }
        # What is selected comes first, and so is the last to lose its detail.
        shown.sort(key=lambda item: (item not in self._selected, item not in near))
        self._frames = self._frames_of([item for item in shown if item.kind in GLYPHS])
        self._colours = glyphs.type_colours(
            item.settings.type for item in snapshot.of_kind(Kind.SOCKET)
        )
        wanted = [item for item in shown if item in near or not self._show.only_selected]
        self._points([item for item in wanted if item in self._frames], near)
        if self._show.sockets:
            self._mates()
        if self._show.shapes:
            solid = [item for item in wanted if item.kind in ACTOR_KINDS]
            for item in (
                solid
                if len(solid) <= MOST_SHAPES
                else [i for i in solid if i in near][:MOST_SHAPES]
            ):
                self._shape(item)
        for draw_list, matrices in self._placed.items():
            self.draw_list.include(draw_list, np.array(matrices))
        if self._show.path:
            draw_path(self.draw_list, snapshot.scene, snapshot.unit)
        if self._show.links and self._data.bake_summary:
            sockets = {
                item.name: self._sized(item)
                for item in wanted
                if item.kind == Kind.SOCKET and item in self._frames
            }
            draw_connections(
                self.draw_list, self._data, snapshot.scene.frame_current, sockets, snapshot.unit
            )

    def _frames_of(self, points: list[ObjectInstance]) -> dict[ObjectInstance, Array]:
        """For each that hasn't been destroyed, from metres on it to the world."""
        snapshot, found = self._snapshot, dict[ObjectInstance, Array]()
        for kind in GLYPHS:
            if items := [item for item in points if item.kind == kind]:
                drawn = np.array([snapshot.matrix(item) for item in items])
                if kind == Kind.GRABBER:
                    drawn = np.array([aiming(i.obj, m) for i, m in zip(items, drawn, strict=True)])
                sound = np.isfinite(drawn).all(axis=(1, 2)) & drawn[:, :3, :3].any(axis=1).all(
                    axis=1
                )
                rigid = point_matrices(np.nan_to_num(drawn), kind, snapshot.unit)
                found.update(
                    (item, each) for item, each, ok in zip(items, rigid, sound, strict=True) if ok
                )
        return found

    def _size(self, item: ObjectInstance) -> float:
        return size_of(item.obj, self._snapshot.matrix(item), self._snapshot.unit)

    def _sized(self, item: ObjectInstance) -> Array:
        size = self._size(item)
        return np.asarray(self._frames[item] * (size, size, size, 1))

    def _put(self, draw_list: DrawList, matrix: Array) -> None:
        self._placed.setdefault(draw_list, []).append(matrix)

    def _points(self, points: list[ObjectInstance], near: set[ObjectInstance]) -> None:
        show, taken = self._show, set(self._seated.values())
        points = [
            item
            for item in points
            if getattr(show, GLYPHS[item.kind].switch) or (item.kind == Kind.SEAT and show.sitters)
        ]
        free = [
            item
            for item in points
            if item.kind == Kind.SEAT and item.name not in taken and show.sitters
        ]
        with_ghost = set(
            free if len(free) <= MOST_GHOSTS else [i for i in free if i in near][:MOST_GHOSTS]
        )
        full = (
            len(points)
            if len(points) <= MOST_IN_FULL
            else min(len(near & set(points)), MOST_IN_FULL)
        )
        for item in points[:full]:
            try:
                self._in_full(item, item in with_ghost)
            except InvalidValueError:
                self._put(glyphs.mark("WRONG", glyphs.WRONG), self._sized(item))
                self.draw_list.label(self._frames[item][:3, 3], "See Problems", glyphs.WRONG)
        for item in points[full:]:
            outline = item.settings.polarity if item.kind == Kind.SOCKET else GLYPHS[item.kind].mark
            self._put(glyphs.mark(outline, self._colour(item)), self._sized(item))

    def _colour(self, item: ObjectInstance) -> Colour:
        if item.kind == Kind.SOCKET:
            return self._colours[item.settings.type]
        return GLYPHS[item.kind].colour

    def _in_full(self, item: ObjectInstance, with_ghost: bool) -> None:
        settings, glyph = local_settings(self._snapshot, item), GLYPHS[item.kind]
        show, matrix = self._show, self._frames[item]
        if getattr(show, glyph.switch):
            detail = Detail(self._size(item), item in self._selected, show.ranges, show.limits)
            self._put(glyph.draw(settings, self._colour(item), detail), matrix)
        if with_ghost:
            self._put(seat_glyphs.ghost(nameless(settings)), matrix)

    def _mates(self) -> None:
        """Lights up the sockets that the active one could mate with, and leads to the nearest."""
        active = self._snapshot.items.find(self._snapshot.view_layer.objects.active)
        if not (active in self._selected and active in self._frames and active.kind == Kind.SOCKET):
            return
        own, start = socket_of(self._snapshot, active), self._frames[active][:3, 3]
        alike = (
            socket_of(self._snapshot, item)
            for item in self._frames
            if item.kind == Kind.SOCKET and item.settings.type == active.settings.type
        )
        mates = [
            each.item
            for each in alike
            if own and each and each.settings.enabled and own.suits(each)
        ]
        mates.sort(key=lambda item: float(np.linalg.norm(self._frames[item][:3, 3] - start)))
        for item in mates[:MOST_IN_FULL]:
            self._put(
                glyphs.halo(self._size(item), item.name if item in mates[:8] else ""),
                self._frames[item],
            )
        if mates:
            dash = self._size(active) / self._snapshot.unit / 4
            self.draw_list.dashes(
                start, self._frames[mates[0]][:3, 3], faded(glyphs.WHITE, 0.7), dash, FINE
            )

    def _shape(self, item: ObjectInstance) -> None:
        snapshot, selected = self._snapshot, item in self._selected
        if not are_sound(snapshot.matrix(item)):
            return
        if item.kind == Kind.CHARACTER:
            if selected and item.name not in self._seated:  # A rider collides with nothing.
                self._capsule(item)
            return
        try:
            shape = snapshot.shape(item)
        except InvalidValueError:  # The list of problems has it.
            return
        if selected or not isinstance(shape, shapes.Mesh):
            pose = body_pose(item, snapshot.matrix(item), snapshot.unit)
            metre = 1 / snapshot.unit
            self._put(
                _outline(shape, selected),
                to_matrix(pose, snapshot.unit) * (metre, metre, metre, 1),
            )

    def _capsule(self, item: ObjectInstance) -> None:
        feet, height, radius = self._snapshot.capsule(item)
        draw_list, metre = DrawList(), item.settings.scale / self._snapshot.unit
        for z in (radius, height - radius):
            draw_list.path(arc(radius, centre=Z * z), _SHAPE, WIRE)
        for side in (X, Y):
            top = arc(radius, side, Z, Z * (height - radius), (0, np.pi))
            draw_list.path(
                [*top, *arc(radius, -side, -Z, Z * radius, (0, np.pi)), top[0]], _SHAPE, WIRE
            )
        self._put(draw_list, feet * (metre, metre, metre, 1))


@functools.lru_cache(maxsize=256)
def _outline(shape: shapes.Shape, selected: bool) -> DrawList:
    draw_list = DrawList()
    for surface in surfaces_of(shape):
        if len(surface.triangles) > _MOST_EDGES:  # It is the mesh itself, which Blender draws.
            continue
        # A little larger, or the surface that it lies on would hide half of it.
        middle = (surface.vertices.min(0) + surface.vertices.max(0)) / 2
        edges = creases_of(surface)
        draw_list.add(
            WIRE, edges + np.sign(edges - middle) * 0.003, faded(_SHAPE, 0.9 if selected else 0.3)
        )
    return draw_list
