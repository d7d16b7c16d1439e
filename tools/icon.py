"""The toolbar's icons, in Blender's format: coloured triangles on a grid of 255."""

from __future__ import annotations

import math

Corner = tuple[float, float]
_WHITE, _GREEN = (229, 229, 229, 255), (148, 229, 177, 255)


def _box(left: int, bottom: int, right: int, top: int) -> list[Corner]:
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def place_point() -> bytes:
    """A chair, with a pin in its cushion."""
    turns = [math.radians(angle) for angle in range(-30, 211, 15)]
    pin: list[Corner] = [
        (146, 104),
        *((146 + 36 * math.cos(a), 176 + 36 * math.sin(a)) for a in turns),
    ]
    chair = [_box(48, 36, 66, 204), _box(48, 80, 204, 98), _box(186, 36, 204, 98)]
    return _icon(chair, pin)


def build() -> bytes:
    """A corner of three blocks, and a fourth about to join them."""
    blocks = [_box(44, 44, 114, 114), _box(124, 44, 194, 114), _box(44, 124, 114, 194)]
    return _icon(blocks, _box(144, 144, 214, 214))


def _icon(white: list[list[Corner]], green: list[Corner]) -> bytes:
    corners, colours = bytearray(), bytearray()
    for outline, colour in (*((part, _WHITE) for part in white), (green, _GREEN)):
        for index in range(1, len(outline) - 1):
            corners += bytes(round(value) for at in (0, index, index + 1) for value in outline[at])
            colours += bytes(colour * 3)
    return b"VCO\0" + bytes((255, 255, 0, 0)) + corners + colours
