"""What the Build tool draws: a mark on each open socket, and a ghost of the piece in hand."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import bpy
import gpu
import numpy as np
from bpy.types import Context, Region, SpaceView3D
from mathutils import Matrix

from ...core.errors import HitchpointError
from ...core.math.arrays import Array
from ...core.math.transform import Vec
from ..blender.changes import Memo, clock
from ..blender.state import add_draw_handler, until_undo
from ..blender.units import metres_per_unit
from ..kits.dragging import projected
from ..kits.level import current_level, positions_of
from ..reading.socket_pairs import SceneSocket
from ..scene.geometry import Surface
from ..scene.outlines import normals_of
from .draw_list import ORIGIN, SOLID, TINT, Colour, DrawList, X, Y, arc, faded
from .drawing import Drawing, view_of
from .glyphs import WHITE

TOOL = "hitchpoint.build"
_MOST_MARKS = 500
# In pixels, at an interface scale of 1.
_MARK_RADIUS, _CLICK_RADIUS = 9, 16
_MATED: Colour = (0.35, 0.95, 0.55, 1)
_LOOSE: Colour = (0.75, 0.85, 1.0, 1)
_DARK: Colour = (0.06, 0.06, 0.06, 0.8)
_TOWARD_LIGHT = np.array([-0.3, -0.5, 0.81])


class Ghost(NamedTuple):
    """A surface where a matrix puts it, and the positions in metres at which it would mate."""

    surface: Surface
    matrix: Array
    is_mated: bool
    joints: Sequence[Vec] = ()


# The one ghost that is shown, if any.
ghosts: list[Ghost] = until_undo.keep([])
_ends: Memo[tuple[list[SceneSocket], Array]] = Memo()
_surfaces: Memo[tuple[Surface, Drawing]] = Memo()


def is_in_hand(context: Context) -> bool:
    """Returns whether the Build tool is the active one."""
    tool = context.workspace and context.workspace.tools.from_space_view3d_mode("OBJECT")
    return bool(tool and tool.idname == TOOL and context.mode == "OBJECT")


def to_pixels(context: Context, region: Region) -> Array:
    """Returns the projection from metres in the world to a viewport's pixels."""
    x, y = region.width / 2, region.height / 2
    window = np.array([[x, 0, 0, x], [0, y, 0, y], [0, 0, 1, 0], [0, 0, 0, 1]])
    metre = 1 / metres_per_unit(context.scene)
    view: Any = region.data
    return np.asarray(window @ np.array(view.perspective_matrix, float) * (metre, metre, metre, 1))


def open_ends(context: Context) -> tuple[list[SceneSocket], Array]:
    """Returns the open sockets that the context's viewport shows, and their positions in metres."""
    space = cast(SpaceView3D, context.space_data)

    def find() -> tuple[list[SceneSocket], Array]:
        try:
            ends = current_level(context).open_ends(space)
        except HitchpointError:  # The list of problems has it.
            ends = []
        return ends, positions_of(ends)

    stamp = context.scene.session_uid, context.view_layer.name, clock.anything
    return _ends.get(space.as_pointer(), (stamp, bool(space.local_view)), find)


def end_under(context: Context, pointer: Sequence[float]) -> SceneSocket | None:
    """Returns the open socket whose mark is under the pointer, which is in the region's pixels."""
    ends, positions = open_ends(context)
    pixels = projected(positions, to_pixels(context, view_of(context)[0]))
    gaps = np.linalg.norm(pixels - pointer, axis=1)
    rows = np.flatnonzero(gaps <= _CLICK_RADIUS * context.preferences.system.ui_scale)
    return ends[rows[gaps[rows].argmin()]] if len(rows) else None


def draw_hovered(context: Context, pointer: Sequence[float]) -> None:
    """Lights up the mark under the pointer. A tool's cursor draws in the window's pixels."""
    region = view_of(context)[0]
    if end := end_under(context, (pointer[0] - region.x, pointer[1] - region.y)):
        pixels = projected(positions_of([end]), to_pixels(context, region))
        _draw_at(context, _plus(1.4, _MATED), np.add(pixels, (region.x, region.y)))


def _plus(size: float, colour: Colour) -> DrawList:
    mark, radius = DrawList(), _MARK_RADIUS * size
    mark.fan(ORIGIN, arc(radius, steps=16), _DARK)
    mark.path(arc(radius, steps=16), colour)
    for axis in (X, Y):
        mark.path([axis * radius * -0.55, axis * radius * 0.55], colour)
    return mark


def _draw_at(context: Context, mark: DrawList, pixels: Array) -> None:
    scale = context.preferences.system.ui_scale
    matrices = np.tile(np.diag([scale, scale, 1.0, 1.0]), (len(pixels), 1, 1))
    matrices[:, :2, 3] = pixels.round()
    placed = DrawList()
    placed.include(mark, matrices)
    Drawing(placed).draw(scale, depth=False)


def _draw_marks() -> None:
    context = bpy.context
    status = context.window_manager.hitchpoint
    if not is_in_hand(context) or status.baking or status.playing:
        return
    region = view_of(context)[0]
    projection, middle = to_pixels(context, region), np.array([region.width, region.height]) / 2
    pixels = projected(open_ends(context)[1], projection)
    pixels = pixels[(np.abs(pixels - middle) <= middle).all(axis=1)]
    central = np.argsort(np.linalg.norm(pixels - middle, axis=1))[:_MOST_MARKS]
    _draw_at(context, _plus(1, WHITE), pixels[central])
    for ghost in ghosts:
        dot = DrawList()
        dot.fan(ORIGIN, arc(_MARK_RADIUS * 1.3, steps=16), _MATED)
        pixels = projected(np.reshape(ghost.joints, (-1, 3)), projection)
        _draw_at(context, dot, pixels[np.isfinite(pixels).all(axis=1)])


def _shaded(surface: Surface, colour: Colour) -> Drawing:
    corners = surface.vertices[surface.triangles]
    light = np.repeat(0.65 + 0.35 * normals_of(surface) @ _TOWARD_LIGHT, 3)
    draw_list = DrawList()
    colours = np.column_stack([np.outer(light, colour[:3]), np.full(len(light), 0.7)])
    draw_list.add(SOLID, corners, colours)
    draw_list.add(TINT, corners, faded(colour, 0.05))  # So that it shows through a wall.
    return Drawing(draw_list)


def _draw_ghost() -> None:
    if not ghosts:
        return
    surface, matrix, is_mated, _ = ghosts[0]
    colour = _MATED if is_mated else _LOOSE
    # The memo holds the surface, so that no other can come to have its id.
    _, drawing = _surfaces.get(is_mated, id(surface), lambda: (surface, _shaded(surface, colour)))
    matrices: Any = gpu.matrix  # The stubs say that its functions return None.
    with matrices.push_pop():
        matrices.multiply_matrix(Matrix(matrix.tolist()))
        drawing.draw(1.0)


def register() -> None:
    add_draw_handler(SpaceView3D, _draw_ghost, "POST_VIEW")
    add_draw_handler(SpaceView3D, _draw_marks, "POST_PIXEL")
