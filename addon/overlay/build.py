"""The whole overlay for one state of the scene, in world space."""

from __future__ import annotations

import functools
from collections.abc import Hashable, Iterator

import numpy as np
from bpy.types import ID, Object, Scene, SpaceView3D, ViewLayer

from ...core.errors import HitchpointError, InvalidValueError
from ...core.math.arrays import Array
from ...core.scenario import shapes
from ...core.scenario.kinds import ACTOR_KINDS, Kind
from ..blender.changes import Dependence, Memo, clock
from ..cues.goals import GOAL_ACTIONS
from ..properties.cue_index import cues_that
from ..reading.kit_sources import KitSources
from ..reading.local import local_settings
from ..reading.socket_pairs import socket_of
from ..scene.instances import ObjectInstance
from ..scene.involvement import related_blocks
from ..scene.matrices import aiming, are_sound, body_pose, point_matrices, to_matrix
from ..scene.outlines import creases_of, surfaces_of
from ..scene.snapshot import SceneSnapshot
from . import glyphs
from .connections import draw_connections
from .draw_list import FINE, WIRE, Colour, DrawList, X, Y, Z, arc, faded
from .ghost_hand import FIST, ghost_hand
from .ghosts import Ghosts
from .glyphs import Detail
from .kind_glyphs import GLYPHS, nameless
from .mated import mated_sockets
from .rails import draw_rail
from .ride import draw_path
from .routes import draw_routes
from .throws import draw_throws

# Beyond these numbers, only what is selected is drawn in full.
MOST_IN_FULL, MOST_GHOSTS, MOST_SHAPES = 120, 24, 60
_MOST_EDGES = 20_000
_SHAPE: Colour = (0.45, 1.0, 0.75, 1)

_dependence: Memo[Dependence] = Memo()


def size_of(obj: Object, matrix: Array, unit: float) -> float:
    """Returns how large a point is drawn, in metres: as large as its empty is."""
    size = 0.25 / unit
    if obj.type == "EMPTY":
        size = obj.empty_display_size * float(np.linalg.norm(matrix[:3, 2]))
    return float(f"{min(max(size * unit, 0.005), 5.0):.2g}")


def compose(snapshot: SceneSnapshot, viewport: SpaceView3D | None = None) -> DrawList:
    """Returns the overlay, for the objects that are visible in a viewport or in the view layer."""
    return _Builder(snapshot, viewport).build() if snapshot.ours else DrawList()


def stamp(scene: Scene, view_layer: ViewLayer) -> Hashable:
    """Returns a stamp for the overlay, which stays the same while something unrelated is edited."""

    def blocks() -> Iterator[ID]:
        yield from related_blocks(view_layer, SceneSnapshot(scene, view_layer, fresh=False).items)
        # A goal may be any object, which is no relative of ours.
        yield from filter(None, (cue.target for _, cue in cues_that(scene, *GOAL_ACTIONS)))

    key = scene.session_uid, view_layer.name
    try:
        return clock.general, _dependence.get(key, None, Dependence).last_edit(blocks)
    except HitchpointError:  # The list of problems has it.
        return clock.anything


def _at_most(
    items: list[ObjectInstance], near: set[ObjectInstance], most: int
) -> list[ObjectInstance]:
    """Returns all the items or, if they are too many, the first of those in or under the selection."""
    return items if len(items) <= most else [item for item in items if item in near][:most]


class _Builder:
    """Gathers the overlay's parts, so that those that are alike are placed in one step."""

    def __init__(self, snapshot: SceneSnapshot, viewport: SpaceView3D | None) -> None:
        self._snapshot = snapshot
        self.draw_list = DrawList()
        self._placed: dict[DrawList, list[Array]] = {}
        self._data = snapshot.scene.hitchpoint
        self._show = self._data.overlay
        frame = snapshot.scene.frame_current
        spans = (span for span in self._data.spans if span.first_frame <= frame <= span.last_frame)
        self._seated = {span.subject: span.target for span in spans if span.state == "SEATED"}
        layer = snapshot.view_layer
        shown = [
            item
            for item in snapshot.ours
            if item.outermost.obj.visible_get(view_layer=layer, viewport=viewport)
        ]
        chosen = {snapshot.items.find(obj) for obj in layer.objects.selected}
        self._selected = {item for item in shown if item.outermost in chosen}
        self._near = self._selected | {i for i in shown if not chosen.isdisjoint(i.ancestors())}
        # What is selected comes first, and so is the last to lose its detail.
        shown.sort(key=lambda item: (item not in self._selected, item not in self._near))
        self._poses = self._poses_of([item for item in shown if item.kind in GLYPHS])
        types = (item.settings.type for item in snapshot.of_kind(Kind.SOCKET))
        self._colours = glyphs.type_colours(types)
        self._shown_rails = [item for item in shown if item.kind == Kind.RAIL]
        self._wanted = [i for i in shown if i in self._near or not self._show.only_selected]

    def build(self) -> DrawList:
        """Returns everything that the overlay's options ask for."""
        scene, unit = self._snapshot.scene, self._snapshot.unit
        points = [item for item in self._wanted if item in self._poses]
        self._points(points)
        if self._show.sockets:
            self._mates()
        if self._show.shapes:
            solid = [item for item in self._wanted if item.kind in ACTOR_KINDS]
            for item in _at_most(solid, self._near, MOST_SHAPES):
                self._shape(item)
        for draw_list, matrices in self._placed.items():
            self.draw_list.include(draw_list, np.array(matrices))
        if self._show.path:
            draw_path(self.draw_list, scene, unit)
        if self._show.rails:
            self._rails()
        if self._show.routes:
            walkers = [item for item in self._wanted if item.kind == Kind.CHARACTER]
            names = {name for item in walkers for name in (item.name, item.outermost.obj.name)}
            draw_routes(self.draw_list, scene, unit, names)
            throwers = (item.outermost for item in self._wanted if item.kind == Kind.GRABBER)
            draw_throws(self.draw_list, scene, unit, {item.obj.name for item in throwers})
        if self._show.links and self._data.bake_summary:
            sockets = {item.name: self._sized(item) for item in points if item.kind == Kind.SOCKET}
            draw_connections(self.draw_list, self._data, scene.frame_current, sockets, unit)
        return self.draw_list

    def _rails(self) -> None:
        items = self._snapshot.items
        trains = filter(
            None, (item if item.kind == Kind.TRAIN else item.train for item in self._near)
        )
        near = self._near | {items.find(train.settings.rail, train) for train in trains}
        for item in self._shown_rails:
            if item in near or not self._show.only_selected:
                draw_rail(self.draw_list, self._snapshot, item, item in near)

    def _poses_of(self, points: list[ObjectInstance]) -> dict[ObjectInstance, Array]:
        """Returns, for each point that isn't destroyed, the matrix from metres on it to the world."""
        snapshot = self._snapshot
        found: dict[ObjectInstance, Array] = {}
        for kind in GLYPHS:
            if items := [item for item in points if item.kind == kind]:
                drawn = np.array([snapshot.matrix(item) for item in items])
                if kind == Kind.GRABBER:
                    drawn = np.array([aiming(i.obj, m) for i, m in zip(items, drawn, strict=True)])
                sized = np.asarray(drawn[:, :3, :3].any(axis=1)).all(axis=1)
                sound = np.isfinite(drawn).all(axis=(1, 2)) & sized
                rigid = point_matrices(np.nan_to_num(drawn), kind, snapshot.unit)
                found.update((items[row], rigid[row]) for row in np.flatnonzero(sound))
        return found

    @functools.cached_property
    def _mated(self) -> set[ObjectInstance]:
        """The sockets that aren't open ends. A hidden piece of the level still takes one."""
        sockets = self._snapshot.of_kind(Kind.SOCKET)
        poses = {item: self._poses[item] for item in sockets if item in self._poses}
        if hidden := [item for item in sockets if item not in poses]:
            sources = KitSources(self._snapshot)
            poses |= self._poses_of([item for item in hidden if not sources.is_put_away(item)])
        return mated_sockets(self._snapshot, poses)

    def _is_mated(self, item: ObjectInstance) -> bool:
        return item.kind == Kind.SOCKET and item in self._mated

    def _size(self, item: ObjectInstance) -> float:
        return size_of(item.obj, self._snapshot.matrix(item), self._snapshot.unit)

    def _sized(self, item: ObjectInstance) -> Array:
        size = self._size(item)
        return np.asarray(self._poses[item] * (size, size, size, 1))

    def _put(self, draw_list: DrawList, matrix: Array) -> None:
        self._placed.setdefault(draw_list, []).append(matrix)

    def _points(self, points: list[ObjectInstance]) -> None:
        show = self._show
        taken = set(self._seated.values())
        kinds = {kind for kind, glyph in GLYPHS.items() if getattr(show, glyph.switch)}
        points = [i for i in points if i.kind in kinds or (i.kind == Kind.SEAT and show.sitters)]
        free = [item for item in points if item.kind == Kind.SEAT and item.name not in taken]
        with_ghost = set(_at_most(free, self._near, MOST_GHOSTS)) if show.sitters else set()
        full = len(_at_most(points, self._near, MOST_IN_FULL))
        for item in points[:full]:
            try:
                self._in_full(item, item in with_ghost)
            except InvalidValueError:
                self._put(glyphs.mark("WRONG", glyphs.WRONG), self._sized(item))
                self.draw_list.label(self._poses[item][:3, 3], "See Problems", glyphs.WRONG)
        for item in points[full:]:
            outline = item.settings.polarity if item.kind == Kind.SOCKET else GLYPHS[item.kind].mark
            outline = "MATED" if self._is_mated(item) else outline
            self._put(glyphs.mark(outline, self._colour(item)), self._sized(item))

    def _colour(self, item: ObjectInstance) -> Colour:
        if item.kind == Kind.SOCKET:
            return self._colours[item.settings.type]
        return GLYPHS[item.kind].colour

    @functools.cached_property
    def _ghosts(self) -> Ghosts:
        return Ghosts(self._snapshot)

    def _in_full(self, item: ObjectInstance, with_ghost: bool) -> None:
        settings, glyph = local_settings(self._snapshot, item), GLYPHS[item.kind]
        show, matrix = self._show, self._poses[item]
        if getattr(show, glyph.switch):
            selected, mated = item in self._selected, self._is_mated(item)
            has_hand = item.kind == Kind.GRAB and item in self._near
            size = min(self._size(item), FIST) if has_hand else self._size(item)
            detail = Detail(size, selected, show.ranges, show.limits, mated)
            self._put(glyph.draw(settings, self._colour(item), detail), matrix)
            if has_hand:
                self._put(ghost_hand(settings.hand), matrix)
        if with_ghost:
            self._put(self._ghosts.on(nameless(settings)), matrix)

    def _mates(self) -> None:
        """Lights up the open sockets that the active one could mate with, and leads to the nearest."""
        active = self._snapshot.items.find(self._snapshot.view_layer.objects.active)
        if not (active in self._selected and active in self._poses and active.kind == Kind.SOCKET):
            return
        own, start = socket_of(self._snapshot, active), self._poses[active][:3, 3]
        sockets = (
            item for item in self._poses if item.kind == Kind.SOCKET and item not in self._mated
        )
        alike = (item for item in sockets if item.settings.type == active.settings.type)
        others = filter(None, (socket_of(self._snapshot, item) for item in alike))
        mates = [each.item for each in others if own and each.settings.enabled and own.suits(each)]
        mates.sort(key=lambda item: float(np.linalg.norm(self._poses[item][:3, 3] - start)))
        for item in mates[:MOST_IN_FULL]:
            name = item.name if item in mates[:8] else ""
            self._put(glyphs.halo(self._size(item), name), self._poses[item])
        if mates:
            dash = self._size(active) / self._snapshot.unit / 4
            end = self._poses[mates[0]][:3, 3]
            self.draw_list.dashes(start, end, faded(glyphs.WHITE, 0.7), dash, FINE)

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
            matrix = to_matrix(pose, snapshot.unit) * (metre, metre, metre, 1)
            self._put(_outline(shape, selected), matrix)

    def _capsule(self, item: ObjectInstance) -> None:
        feet, height, radius = self._snapshot.capsule(item)
        metre = item.settings.scale / self._snapshot.unit
        draw_list = DrawList()
        for z in (radius, height - radius):
            draw_list.path(arc(radius, centre=Z * z), _SHAPE, WIRE)
        for side in (X, Y):
            top = arc(radius, side, Z, Z * (height - radius), (0, np.pi))
            bottom = arc(radius, -side, -Z, Z * radius, (0, np.pi))
            draw_list.path([*top, *bottom, top[0]], _SHAPE, WIRE)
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
        colour = faded(_SHAPE, 0.9 if selected else 0.3)
        draw_list.add(WIRE, edges + np.sign(edges - middle) * 0.003, colour)
    return draw_list
