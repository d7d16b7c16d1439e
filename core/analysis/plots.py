"""Line plots as SVG, for the report's page."""

from __future__ import annotations

import math
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

import numpy as np

from ..math.arrays import Array

_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM = 920, 52, 14, 10, 24
_MOST_POINTS = 1800


class Line(NamedTuple):
    name: str
    frames: Array
    values: Array


def _ticks(low: float, high: float, most: int) -> Array:
    rough = (high - low) / most
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= rough)
    return np.arange(math.ceil(low / step), math.floor(high / step + 1e-9) + 1) * step


def _thinned(line: Line) -> tuple[Array, Array]:
    """Keeps each stretch's highest and lowest, so that no peak is lost."""
    width = math.ceil(len(line.values) / (_MOST_POINTS / 2))
    if width <= 2:
        return line.frames, line.values
    table = np.pad(line.values, (0, -len(line.values) % width), "edge").reshape(-1, width)
    starts = np.arange(len(table)) * width
    extremes = np.unique([starts + table.argmin(1), starts + table.argmax(1)])
    rows = np.minimum(extremes, len(line.values) - 1)
    return line.frames[rows], line.values[rows]


def plot(
    title: str,
    lines: Sequence[Line],
    limits: Sequence[float] = (),
    bands: Sequence[tuple[float, float]] = (),
    least_span: float = 1.0,
    height: int = 150,
) -> str:
    """Returns a figure of lines against frames or metres. Near limits are dashed, and bands are shaded."""
    first = min(float(line.frames[0]) for line in lines)
    last = max(*(float(line.frames[-1]) for line in lines), first + 1)
    low = min(0.0, *(line.values.min() for line in lines))
    high = max(0.0, *(line.values.max() for line in lines))
    span = max(high - low, least_span)
    limits = [each for each in limits if low - 1.5 * span <= each <= high + 1.5 * span]
    low, high = min([low, *limits]), max([high, *limits])
    spare = max(least_span - (high - low), 0) / 2 + 0.06 * max(high - low, least_span)
    low, high = low - spare, high + spare

    def x(frame: Array | float) -> Array:
        return np.asarray(_LEFT + (frame - first) / (last - first) * (_WIDTH - _LEFT - _RIGHT))

    def y(value: Array | float) -> Array:
        return np.asarray(_TOP + (high - value) / (high - low) * (height - _TOP - _BOTTOM))

    def rule(value: float, style: str) -> str:
        return f'<path class="{style}" d="M{_LEFT} {y(value):.1f}H{_WIDTH - _RIGHT}"/>'

    def label(left: object, top: object, anchor: str, text: str) -> str:
        return f'<text x="{left}" y="{top}" text-anchor="{anchor}">{text}</text>'

    parts = [
        f'<rect class="band" x="{x(start):.1f}" y="{_TOP}" '
        f'width="{max(float(x(end) - x(start)), 2):.1f}" height="{height - _TOP - _BOTTOM}"/>'
        for start, end in bands
    ]
    for value in _ticks(low, high, 5):
        parts.append(rule(value, "grid" if value else "zero"))
        parts.append(label(_LEFT - 6, f"{y(value) + 4:.1f}", "end", f"{value + 0:,g}"))
    for frame in _ticks(first, last, 12):
        parts.append(label(f"{x(frame):.1f}", height - 6, "middle", f"{frame + 0:g}"))
    parts += [rule(each, "limit") for each in limits]
    key = []
    for index, line in enumerate(lines):
        frames, values = _thinned(line)
        points = " ".join(f"{u:.1f},{v:.1f}" for u, v in zip(x(frames), y(values), strict=True))
        parts.append(f'<polyline class="line s{index}" points="{points}"/>')
        if len(lines) > 1:
            sample = f'<path class="line s{index}" d="M0 4H22"/>'
            key.append(f'<svg width="26" height="8">{sample}</svg>{escape(line.name)}')
    return (
        f"<figure><figcaption><b>{escape(title)}</b> {' '.join(key)}</figcaption>"
        f'<svg viewBox="0 0 {_WIDTH} {height}" role="img" '
        f'aria-label="{escape(title)}">{"".join(parts)}</svg></figure>'
    )
