"""The point that a click would place, drawn under the pointer."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any, cast

import gpu
import numpy as np
from bpy.types import Context, SpaceView3D
from bpy_extras import view3d_utils
from mathutils import Matrix

from ...core.scenario.kinds import Kind
from ...core.scenario.presets import BUILT_IN
from ...core.scenario.seats import SeatSettings
from ...core.scenario.sockets import SocketSettings
from ..blender.units import metres_per_unit
from ..editing.aiming import PlacementOptions, aim
from ..editing.authoring import POINT_SIZE
from ..editing.surfaces import SurfaceHit, hit_along
from ..scene.snapshot import SceneSnapshot
from . import glyphs, seat_glyphs
from .draw_list import DrawList
from .drawing import Drawing, view_of
from .ghosts import Ghosts


def hit_under(context: Context, pointer: Sequence[float]) -> SurfaceHit | None:
    """Returns the surface under the pointer, whose position is in the region's pixels."""
    view = *view_of(context), pointer
    far = cast(SpaceView3D, context.space_data).clip_end
    origin = view3d_utils.region_2d_to_origin_3d(*view, clamp=far)
    return hit_along(context, origin, view3d_utils.region_2d_to_vector_3d(*view))


def draw_at(context: Context, hit: SurfaceHit, options: PlacementOptions) -> None:
    """Draws the point that would be placed at a hit.

    It is for a tool's cursor, which draws in the window's pixels.
    """
    detail = glyphs.Detail(POINT_SIZE, selected=False, ranges=False, limits=True)
    preset = options.preset or BUILT_IN["CHAIR" if options.kind == Kind.SEAT else "PLUG"]
    settings = preset.settings
    matrix, fit = aim(context, hit, options)
    if options.kind == Kind.GRAB:
        parts = [glyphs.grip(POINT_SIZE)]
    elif isinstance(settings, SeatSettings):
        settings = fit.applied_to(settings) if fit else settings
        ghosts = Ghosts(SceneSnapshot(context.scene, context.view_layer, fresh=False))
        parts = [seat_glyphs.surface(settings, detail), ghosts.on(settings)]
    else:
        assert isinstance(settings, SocketSettings)
        polarity = options.polarity.lower()
        settings = dataclasses.replace(settings, polarity=polarity, max_torque=None)
        parts = [glyphs.socket(settings, glyphs.WHITE, detail)]
    matrix = matrix @ Matrix.Scale(1 / metres_per_unit(context.scene), 4)
    draw_list = DrawList()
    for part in parts:
        draw_list.include(part, np.array([matrix], float))
    # The stubs say that these modules' functions return None.
    state: Any = gpu.state
    matrices: Any = gpu.matrix
    region, view = view_of(context)
    was = state.viewport_get()
    with matrices.push_pop(), matrices.push_pop_projection():
        state.viewport_set(region.x, region.y, region.width, region.height)
        matrices.load_matrix(view.view_matrix)
        matrices.load_projection_matrix(view.window_matrix)
        Drawing(draw_list).draw(context.preferences.system.ui_scale, depth=False)
        state.viewport_set(*was)
