"""The toolbar's icon, in Blender's format: coloured triangles on a grid of 255."""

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
    corners, colours = bytearray(), bytearray()
    for outline, colour in (*((part, _WHITE) for part in chair), (pin, _GREEN)):
        for index in range(1, len(outline) - 1):
            corners += bytes(round(value) for at in (0, index, index + 1) for value in outline[at])
            colours += bytes(colour * 3)
    return b"VCO\0" + bytes((255, 255, 0, 0)) + corners + colours
