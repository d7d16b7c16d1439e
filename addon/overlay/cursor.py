"""The point that a click would place, drawn under the pointer."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any

import gpu
import numpy as np
from bpy_extras import view3d_utils
from mathutils import Matrix

from ...core.scenario.kinds import Kind
from ...core.scenario.presets import BUILT_IN
from ...core.scenario.seats import SeatSettings
from ...core.scenario.sockets import SocketSettings
from ..blender.units import metres_per_unit
from ..editing.authoring import POINT_SIZE
from ..editing.placing import PlacementOptions, SurfaceHit, hit_along, orientation
from . import glyphs, seat_glyphs
from .draw_list import DrawList
from .drawing import Drawing


def hit_under(context: Any, pointer: Sequence[float], centred: bool) -> SurfaceHit | None:
    """`pointer` is in the region's pixels."""
    view = context.region, context.region_data, pointer
    origin = view3d_utils.region_2d_to_origin_3d(*view, clamp=context.space_data.clip_end)
    return hit_along(context, origin, view3d_utils.region_2d_to_vector_3d(*view), centred)


def draw_at(context: Any, hit: SurfaceHit, options: PlacementOptions) -> None:
    """From a tool's cursor, which draws in the window's pixels."""
    detail, draw_list = glyphs.Detail(POINT_SIZE, False, False, True), DrawList()
    settings = (
        options.preset or BUILT_IN["CHAIR" if options.kind == Kind.SEAT else "PLUG"]
    ).settings
    if options.kind == Kind.GRAB:
        parts = [glyphs.grip(POINT_SIZE)]
    elif isinstance(settings, SeatSettings):
        parts = [seat_glyphs.surface(settings, detail), seat_glyphs.ghost(settings)]
    else:
        assert isinstance(settings, SocketSettings)
        settings = dataclasses.replace(
            settings, polarity="female" if options.female else "male", max_torque=None
        )
        parts = [glyphs.socket(settings, glyphs.WHITE, detail)]
    matrix = (
        Matrix.Translation(hit.location)
        @ (orientation(context, hit, options) * (1 / metres_per_unit(context.scene))).to_4x4()
    )
    for part in parts:
        draw_list.include(part, np.array([matrix], float))
    state: Any = gpu.state
    matrices: Any = gpu.matrix
    region, was = context.region, state.viewport_get()
    with matrices.push_pop(), matrices.push_pop_projection():
        state.viewport_set(region.x, region.y, region.width, region.height)
        matrices.load_matrix(context.region_data.view_matrix)
        matrices.load_projection_matrix(context.region_data.window_matrix)
        Drawing(draw_list).draw(context.preferences.system.ui_scale, depth=False)
        state.viewport_set(*was)
