"""Two rooms built from a kit of walls, with an open end to go on from. A visitor walks through."""

from __future__ import annotations

import bpy
from bpy.types import Object

from ..blender.selection import select_only
from ..editing import kit_sockets
from ..kits import attaching, making, sites
from ..kits.level import Level
from ..kits.pieces import Piece, read_piece
from ..scene.snapshot import SceneSnapshot
from . import parts

HEIGHT, THICKNESS = 2.6, 0.3
# Each stretch of wall is (from, to, bottom, top), along X or, for a branch, along Y.
_WHOLE = (-1.5, 1.5, 0, HEIGHT)
_JAMBS = (-1.5, -0.65, 0, HEIGHT), (0.65, 1.5, 0, HEIGHT), (-0.65, 0.65, 2.15, HEIGHT)
_BRANCH = (-1.5, -THICKNESS / 2, 0, HEIGHT)
_PIECES = {
    "Wall": ("white", [_WHOLE], []),
    "Doorway": ("red", _JAMBS, []),
    "Window": ("blue", [*_JAMBS, (-0.65, 0.65, 0, 1)], []),
    "Corner": ("yellow", [(-1.5, THICKNESS / 2, 0, HEIGHT)], [_BRANCH]),
    "Tee": ("green", [_WHOLE], [_BRANCH]),
}
# Clockwise from the front door, and then the door between the rooms, with each one's Next Socket.
_LEVEL = (
    ("Doorway", 0), ("Window", 0), ("Corner", 0), ("Tee", 1), ("Corner", 0), ("Wall", 0),
    ("Window", 0), ("Tee", 0), ("Wall", 0), ("Corner", 0), ("Window", 0), ("Corner", 0),
    ("Window", 0), ("Tee", 0), ("Doorway", 0),
)  # fmt: skip


def _model(name: str, row: int) -> Object:
    colour, along, across = _PIECES[name]
    root = parts.empty(name, (4 * row - 8, 12, 0))
    for axis, stretches in enumerate((along, across)):
        for start, end, bottom, top in stretches:
            size = [THICKNESS, THICKNESS, top - bottom]
            middle = [0, 0, (top + bottom) / 2]
            size[axis], middle[axis] = end - start, (start + end) / 2
            parts.box(f"{name} Block", size, middle, colour, root)
    return parts.body(root, "STATIC", "COMPOUND")


def add_models() -> list[Object]:
    """Adds the kit's models in a row, with no sockets yet."""
    return [_model(name, row) for row, name in enumerate(_PIECES)]


def _kit() -> dict[str, Piece]:
    context, models = bpy.context, add_models()
    select_only(context, *models)
    kit_sockets.add_side_sockets(
        context, kit_sockets.SideOptions((), "demo wall", 1, "AUTO", 0.001)
    )
    made, _ = making.make_pieces(context, models)
    return {name: read_piece(context, each) for name, each in zip(_PIECES, made, strict=True)}


def _attach(piece: Piece, to: Object | None, next_socket: int) -> Object:
    level = Level(SceneSnapshot(parts.scene(), bpy.context.view_layer))
    run = attaching.AttachOptions(next_socket=next_socket)
    return attaching.attach(bpy.context, sites.on_object(level, to), piece, run)[0][-1]


def build() -> parts.Shot:
    parts.scene().frame_end = 220
    kit = _kit()
    parts.ground("sand")
    last = None
    for name, next_socket in _LEVEL:
        last = _attach(kit[name], last, next_socket)
    visitor = parts.mannequin("Visitor", (0, 4, 0), 1.8, "wood")
    parts.cue("WALK_TO", 1, visitor, position=(0, -3, 0))
    parts.cue("WALK_TO", 110, visitor, position=(-6, -3, 0))
    return parts.Shot((9, 14, 13), (-0.5, -2.5, 0), frame=30, lens=36)
