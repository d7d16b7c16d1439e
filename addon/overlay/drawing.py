"""Puts the overlay on the screen. While the scene is unchanged, it only draws what it has."""

from __future__ import annotations

from typing import Any, cast

import blf
import bpy
import gpu
import numpy as np
from bpy.types import Context, Region, RegionView3D, SpaceView3D
from gpu_extras.batch import batch_for_shader

from ...core.errors import HitchpointError
from ..blender.changes import Memo, clock
from ..blender.state import add_draw_handler
from ..properties.usage import usage
from ..scene.snapshot import SceneSnapshot
from . import ride
from .build import compose, stamp
from .draw_list import BOLD, FACE_LAYERS, PATH, SOLID, WIRE, Colour, DrawList, Label

_MOST_LABELS = 40
_WIDTHS = {BOLD: 2.0, PATH: 5.0}


class Drawing:
    """A draw list on the GPU."""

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
            batch = batch_for_shader(shader, "TRIS" if faces else "LINES", content)
            self._batches.append((layer, shader, batch))

    def draw(self, scale: float, depth: bool = True) -> None:
        """Draws it, with lines widened by the interface's `scale`.

        Without `depth`, the scene hides nothing.
        """
        state: Any = gpu.state  # The stubs say that its getters return None.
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


def view_of(context: Context) -> tuple[Region, RegionView3D]:
    """Returns the region and the view of a context that is known to be a 3D viewport's."""
    return cast(Region, context.region), cast(RegionView3D, context.region_data)


def _current(context: Context) -> Drawing | None:
    scene, space = context.scene, cast(SpaceView3D, context.space_data)
    hidden = scene.is_property_set("hitchpoint") and not scene.hitchpoint.overlay.enabled
    status = context.window_manager.hitchpoint
    if not usage.is_in_use():
        return None
    if hidden or not space.overlay.show_overlays or status.baking or status.playing:
        return None

    def make() -> Drawing:
        try:
            return Drawing(compose(SceneSnapshot(scene, context.view_layer, fresh=False), space))
        except HitchpointError:  # The list of problems has it.
            return Drawing(DrawList())

    own_view = space.as_pointer() if space.local_view or space.use_local_collections else None
    key = scene.session_uid, context.view_layer.name, own_view
    return _drawings.get(key, stamp(scene, context.view_layer), make)


def _draw_shapes() -> None:
    context = bpy.context
    if drawing := _current(context):
        drawing.draw(context.preferences.system.ui_scale)


def _draw_labels() -> None:
    context = bpy.context
    drawing = _current(context)
    if drawing and drawing.labels and context.scene.hitchpoint.overlay.labels:
        write_labels(context, drawing.labels)
    scene = context.scene
    if drawing and scene.is_property_set("hitchpoint") and scene.hitchpoint.overlay.readout:
        now = scene.session_uid, clock.anything
        draw_panel(context, _readouts.get(None, now, lambda: ride.readout(scene)), ride.WIDTH)


def draw_panel(context: Context, draw_list: DrawList | None, width: float) -> None:
    """Draws a list that is in pixels, in the viewport's lower right corner, clear of the sidebar."""
    if draw_list is None:
        return
    scale = context.preferences.system.ui_scale
    room = view_of(context)[0].width
    if context.area and context.preferences.system.use_region_overlap:
        room -= sum(region.width for region in context.area.regions if region.type == "UI")
    corner = np.diag([scale, scale, 1.0, 1.0])
    corner[:2, 3] = max(room - (width + 14) * scale, 0), 14 * scale
    placed = DrawList()
    placed.include(draw_list, corner[None])
    Drawing(placed).draw(scale)
    for label in placed.labels:
        write(label.text, label.position[0], label.position[1], label.colour, 11 * scale)


def write_labels(context: Context, labels: list[Label]) -> None:
    """Draws each label on a dark plate, beside its point.

    One that would land on another moves down, or is left out.
    """
    region, view = view_of(context)
    scale = context.preferences.system.ui_scale
    projection = np.array(view.perspective_matrix)
    points = np.array([(*label.position, 1) for label in labels]) @ projection.T
    placed: list[tuple[float, float, float, Label]] = []
    line = 18 * scale
    plates = DrawList()
    blf.size(0, 11 * scale)
    for label, (x, y, _, w) in zip(labels, points.tolist(), strict=True):
        if w <= 0 or max(abs(x), abs(y)) > w:
            continue
        x, y = (x / w + 1) * region.width / 2 + line, (y / w + 1) * region.height / 2 + line / 2
        width = blf.dimensions(0, label.text)[0] + 8 * scale
        for row in (y, y - line):
            in_row = ((left, wide) for left, at, wide, _ in placed if abs(row - at) < line - 1)
            if not any(x < left + wide and left < x + width for left, wide in in_row):
                placed.append((x, row, width, label))
                plates.plate(x, row, width, line - 2 * scale)
                break
    Drawing(plates).draw(scale)
    for x, y, _, label in placed:
        write(label.text, x + 4 * scale, y + 4 * scale, label.colour, 11 * scale)


def write(text: str, x: float, y: float, colour: Colour, size: float) -> None:
    """Draws text at a position in the region's pixels."""
    blf.size(0, size)
    blf.color(0, *colour)
    blf.position(0, round(x), round(y), 0)
    blf.draw(0, text)


def register() -> None:
    add_draw_handler(SpaceView3D, _draw_shapes, "POST_VIEW")
    add_draw_handler(SpaceView3D, _draw_labels, "POST_PIXEL")
