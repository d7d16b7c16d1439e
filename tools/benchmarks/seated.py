"""50 riders on a swinging ship for 1,440 frames: playback, Analyze and Apply."""

from __future__ import annotations

import functools
import statistics
import tempfile
from pathlib import Path

import bpy
from installed import kit, module, ops

from . import Result, seconds
from .riders import build

_FRAMES, _RIDERS = 1440, 50


def _frame_time(path: str) -> float:
    bpy.ops.wm.open_mainfile(filepath=path)
    scene = kit.scene()
    frames = range(600, 640)
    return statistics.median(seconds(functools.partial(scene.frame_set, each)) for each in frames)


def _as_ordinary_keys() -> None:
    """Makes each applied strip its object's own action."""
    for obj in bpy.data.objects:
        data, tracks = obj.animation_data, module("addon.scene.applied").applied_tracks(obj)
        if data and tracks:
            strip = tracks[-1].strips[0]
            action, slot = strip.action, strip.action_slot
            for track in tracks:
                data.nla_tracks.remove(track)
            data.action, data.action_slot = action, slot


def run() -> list[Result]:
    build(_RIDERS, _FRAMES)
    bake, analyze = seconds(ops.bake), seconds(ops.analyze_ride)
    with tempfile.TemporaryDirectory() as scratch:
        paths = [str(Path(scratch, name)) for name in ("preview.blend", "keys.blend")]
        bpy.ops.wm.save_as_mainfile(filepath=paths[0], copy=True)
        apply = seconds(ops.apply_bake)
        _as_ordinary_keys()
        bpy.ops.wm.save_as_mainfile(filepath=paths[1], copy=True)
        # By turns, so that both meet the same load on the machine.
        times = [_frame_time(path) for path in paths * 8]
    preview, keys = min(times[::2]), min(times[1::2])
    return [
        Result(
            "The frame rate of 50 seated rigs ÷ theirs with ordinary keys",
            keys / preview,
            f"{preview * 1000:.1f} ms against {keys * 1000:.1f} ms",
            at_least=2 / 3,
        ),
        *(
            Result(
                f"{name} ÷ Bake, for 50 riders and 1,440 frames",
                taken / bake,
                f"{taken:.1f} s against {bake:.1f} s",
                at_most=2,
            )
            for name, taken in (("Analyze", analyze), ("Apply", apply))
        ),
    ]
