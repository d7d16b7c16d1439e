"""Series with a row for each tick."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..math.arrays import Array

CUTOFF, POLES = 5.0, 4  # Hz.


def low_pass(values: Array, rate: float) -> Array:
    """Filters with a Butterworth filter's gain but without its delay, so that a peak stays on its frame."""
    margin = round(2 * rate)
    padded = np.pad(values, ((margin, margin), (0, 0)), "symmetric")
    size = 1 << (len(padded) - 1).bit_length()
    mean = padded.mean(0)
    gain = (1 + (np.fft.rfftfreq(size, 1 / rate) / CUTOFF) ** (2 * POLES)) ** -0.5
    smooth = np.fft.irfft(np.fft.rfft(padded - mean, size, axis=0) * gain[:, None], size, axis=0)
    return np.asarray(smooth[margin : margin + len(values)] + mean)


def at_ticks(steps: Array) -> Array:
    """Returns a value for each tick, from one for each step between ticks."""
    if len(steps) < 2:
        return np.repeat(steps, 2, axis=0)
    ends = np.vstack([2 * steps[:1] - steps[1:2], steps, 2 * steps[-1:] - steps[-2:-1]])
    return np.asarray((ends[1:] + ends[:-1]) / 2)


def stretches(mask: Array) -> list[tuple[int, int]]:
    """Returns the first and last row of each run of true values."""
    edges = np.flatnonzero(np.diff(mask.astype(int), prepend=0, append=0))
    return list(zip(edges[::2].tolist(), (edges[1::2] - 1).tolist(), strict=True))


def held_peak(values: Array, rows: int) -> tuple[float, int]:
    """Returns the highest level that is kept for so many rows, or for all if there are fewer, and where."""
    rows = min(rows, len(values))
    floors = sliding_window_view(values, rows).min(axis=1)
    return float(floors.max()), int(floors.argmax()) + rows // 2


def running_median(values: Array, half: int) -> Array:
    padded = np.pad(values, ((half, half), (0, 0)), "reflect" if len(values) > 1 else "edge")
    return np.asarray(np.median(sliding_window_view(padded, 2 * half + 1, axis=0), axis=-1))
