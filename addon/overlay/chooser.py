"""Draws the chooser of pieces."""

from __future__ import annotations

from typing import Any

import blf
import bpy
import gpu
import numpy as np
from bpy.types import SpaceView3D
from gpu_extras.presets import draw_texture_2d

from ..bake.results import sentence
from ..blender.changes import Memo
from ..blender.state import add_draw_handler, until_undo
from ..kits.chooser import GAP, LINE, Chooser, Rectangle
from ..kits.looks import Look
from .draw_list import Colour, DrawList
from .drawing import Drawing, write
from .glyphs import WHITE

_SHELF: Colour = (0.09, 0.09, 0.09, 0.96)
_CARD: Colour = (0.22, 0.22, 0.22, 1)
_HOVERED: Colour = (0.28, 0.45, 0.70, 1)
_QUIET: Colour = (0.75, 0.75, 0.75, 1)
_WARNING: Colour = (1.0, 0.75, 0.3, 1)
_NONE_FITS = "No piece fits. Add Side Sockets and Make Pieces set up a kit"

# The open chooser, by the pointer of the region that it is in.
choosers: dict[int, Chooser] = until_undo.keep({})
_textures: Memo[tuple[Look, gpu.types.GPUTexture]] = Memo()


def close() -> None:
    """Takes the chooser off the screen."""
    choosers.clear()
    _textures.clear()


def _texture(look: Look) -> gpu.types.GPUTexture:
    def make() -> tuple[Look, gpu.types.GPUTexture]:
        pixels = np.array(look.picture(), np.float32)
        types: Any = gpu.types  # The stubs have no constructors.
        data = types.Buffer("FLOAT", pixels.size, pixels.ravel())
        return look, types.GPUTexture(pixels.shape[1::-1], format="RGBA16F", data=data)

    # The memo holds the look, so that no other can come to have its id.
    return _textures.get(id(look), None, make)[1]


def _write(text: str, line: Rectangle, colour: Colour, scale: float, centred: bool = False) -> None:
    """Writes a line of text. If it is too long it loses its middle, since names differ at the end."""
    blf.size(0, 11 * scale)
    kept, shown = len(text), text
    while kept > 2 and blf.dimensions(0, shown)[0] > line.width:
        kept -= 1
        shown = f"{text[: kept // 2]}…{text[kept // 2 - kept :]}"
    spare = line.width - blf.dimensions(0, shown)[0] if centred else 0
    write(shown, line.x + spare / 2, line.y + 6 * scale, colour, 11 * scale)


def _footer(chooser: Chooser) -> tuple[str, Colour]:
    if chooser.is_reading:
        return "Reading the asset libraries…", _QUIET
    if faults := chooser.faults:
        more = f" (and {len(faults) - 1} more)" if len(faults) > 1 else ""
        return sentence(faults[0]) + more, _WARNING
    if not chooser.matching:
        return ("No name has that in it" if chooser.search else _NONE_FITS), _WARNING
    if hidden := len(chooser.matching) - len(chooser.shown()):
        return f"Scroll for {hidden:,} more, or type part of a name", _QUIET
    library = chooser.hovered and chooser.hovered.piece.library
    return (f"From {library}" if library else "Tab: another way round"), _QUIET


def _draw() -> None:
    region = bpy.context.region
    chooser = choosers.get(region.as_pointer()) if region else None
    if chooser is None:
        return
    box, shown, scale = chooser.box, chooser.shown(), chooser.scale
    gap, line = GAP * scale, LINE * scale
    plates = DrawList()
    plates.plate(*box, _SHELF)
    for card, place in shown:
        plates.plate(*place, _HOVERED if card is chooser.hovered else _CARD)
    Drawing(plates).draw(scale, depth=False)
    row = Rectangle(box.x + gap, box.y + gap / 3, box.width - 2 * gap, line)
    text, colour = _footer(chooser)
    _write(text, row, colour, scale)
    title = f"{chooser.title}: {chooser.search}" if chooser.search else chooser.title
    if chooser.hovered:  # A card has no room for a long name.
        title += f"  ·  {chooser.hovered.piece.name}"
    _write(title, row._replace(y=box.y + box.height - line - gap / 2), WHITE, scale)
    for card, (x, y, width, height) in shown:
        side = width - 2 * gap
        gpu.state.blend_set("ALPHA")
        draw_texture_2d(_texture(card.look), (x + gap, y + height - side - gap / 2), side, side)
        placement = (card is chooser.hovered and chooser.placement) or card.placements[0]
        row = Rectangle(x + gap / 2, y, width - gap, line)
        _write(placement.caption, row, _QUIET, scale, centred=True)
        _write(card.piece.name, row._replace(y=y + line * 0.75), WHITE, scale, centred=True)
    gpu.state.blend_set("NONE")


def register() -> None:
    add_draw_handler(SpaceView3D, _draw, "POST_PIXEL")
