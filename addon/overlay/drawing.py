"""Puts the overlay on the screen. While the scene is unchanged, it only draws what it has."""

from __future__ import annotations

from typing import Any

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ...core.errors import HitchpointError
from ..blender.changes import Memo, clock
from ..blender.state import add_draw_handler
from ..scene.snapshot import SceneSnapshot
from . import ride
from .build import compose
from .draw_list import BOLD, FACE_LAYERS, PATH, SOLID, WIRE, Colour, DrawList, Label

_MOST_LABELS = 40
_WIDTHS = {BOLD: 2.0, PATH: 5.0}


class Drawing:
    """A sketch on the GPU."""

    def __init__(self, draw_list: DrawList) -> None:
        self.labels = [label for label in draw_list.labels if label.text][:_MOST_LABELS]
        self._batches = []
        for layer, (vertices, colours) in draw_list.arrays().items():
            faces = layer in FACE_LAYERS
            shader = gpu.shader.from_builtin("SMOOTH_COLOR" if faces else "POLYLINE_SMOOTH_COLOR")
            content: Any = {
                "pos": vertices.astype(np.float32),
                "color": np.ascontiguousarray(colours, np.float32),
            }
            self._batches.append(
                (layer, shader, batch_for_shader(shader, "TRIS" if faces else "LINES", content))
            )

    def draw(self, scale: float, depth: bool = True) -> None:
        state: Any = gpu.state
        state.blend_set("ALPHA")
        for layer, shader, batch in self._batches:
            state.depth_test_set("LESS_EQUAL" if depth and layer in (SOLID, WIRE, PATH) else "NONE")
            state.depth_mask_set(False)
            state.face_culling_set("BACK" if layer == SOLID else "NONE")
            if layer not in FACE_LAYERS:
                shader.uniform_float("viewportSize", state.viewport_get()[2:])
                shader.uniform_float("lineWidth", _WIDTHS.get(layer, 1.0) * scale)
            batch.draw(shader)
        state.face_culling_set("NONE")
        state.depth_test_set("NONE")
        state.blend_set("NONE")


_drawings: Memo[Drawing] = Memo()
_readouts: Memo[DrawList | None] = Memo()


def _current(context: Any) -> Drawing | None:
    scene, space = context.scene, context.space_data
    hidden = scene.is_property_set("hitchpoint") and not scene.hitchpoint.overlay.enabled
    status = context.window_manager.hitchpoint
    if hidden or not space.overlay.show_overlays or status.baking or status.playing:
        return None

    def make() -> Drawing:
        try:
            return Drawing(compose(SceneSnapshot(scene, context.view_layer, fresh=False), space))
        except HitchpointError:  # The list of problems has it.
            return Drawing(DrawList())

    own_view = space.as_pointer() if space.local_view or space.use_local_collections else None
    return _drawings.get(
        (scene.session_uid, context.view_layer.name, own_view), clock.anything, make
    )


def _draw_shapes() -> None:
    context: Any = bpy.context
    if drawing := _current(context):
        drawing.draw(context.preferences.system.ui_scale)


def _draw_labels() -> None:
    context: Any = bpy.context
    drawing = _current(context)
    if drawing and drawing.labels and context.scene.hitchpoint.overlay.labels:
        write_labels(context, drawing.labels)
    scene = context.scene
    if drawing and scene.is_property_set("hitchpoint") and scene.hitchpoint.overlay.readout:
        draw_panel(
            context,
            _readouts.get(None, (scene.session_uid, clock.anything), lambda: ride.readout(scene)),
            ride.WIDTH,
        )


def draw_panel(context: Any, draw_list: DrawList | None, width: float) -> None:
    """A sketch in pixels, in the viewport's lower right corner, clear of the sidebar."""
    if draw_list is None:
        return
    scale = context.preferences.system.ui_scale
    covered = sum(
        r.width
        for r in context.area.regions
        if r.type == "UI" and context.preferences.system.use_region_overlap
    )
    corner = np.diag([scale, scale, 1.0, 1.0])
    corner[:2, 3] = max(context.region.width - covered - (width + 14) * scale, 0), 14 * scale
    placed = DrawList()
    placed.include(draw_list, corner[None])
    Drawing(placed).draw(scale)
    for label in placed.labels:
        write(label.text, label.position[0], label.position[1], label.colour, 11 * scale)


def write_labels(context: Any, labels: list[Label]) -> None:
    """Each on a dark plate, beside its point. One that would land on another moves down, or is left out."""
    region, scale = context.region, context.preferences.system.ui_scale
    projection = np.array(context.region_data.perspective_matrix)
    points = np.array([(*label.position, 1) for label in labels]) @ projection.T
    placed: list[tuple[float, float, float, Label]] = []
    line, plates = 18 * scale, DrawList()
    blf.size(0, 11 * scale)
    for label, (x, y, _, w) in zip(labels, points.tolist(), strict=True):
        if w <= 0 or max(abs(x), abs(y)) > w:
            continue
        x, y = (x / w + 1) * region.width / 2 + line, (y / w + 1) * region.height / 2 + line / 2
        width = blf.dimensions(0, label.text)[0] + 8 * scale
        for row in (y, y - line):
            if not any(
                abs(row - v) < line - 1 and x < u + wide and u < x + width
                for u, v, wide, _ in placed
            ):
                placed.append((x, row, width, label))
                plates.plate(x, row, width, line - 2 * scale)
                break
    Drawing(plates).draw(scale)
    for x, y, _, label in placed:
        write(label.text, x + 4 * scale, y + 4 * scale, label.colour, 11 * scale)


def write(text: str, x: float, y: float, colour: Colour, size: float) -> None:
    blf.size(0, size)
    blf.color(0, *colour)
    blf.position(0, round(x), round(y), 0)
    blf.draw(0, text)


def register() -> None:
    add_draw_handler(bpy.types.SpaceView3D, _draw_shapes, "POST_VIEW")
    add_draw_handler(bpy.types.SpaceView3D, _draw_labels, "POST_PIXEL")
