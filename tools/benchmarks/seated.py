"""50 riders on a swinging ship for 1,440 frames: playback, Analyze and Apply."""

from __future__ import annotations

import statistics

import bpy
from installed import kit, module, ops

from . import Result, seconds
from .riders import build

_FRAMES, _RIDERS = 1440, 50


def _frame_time() -> float:
    scene = kit.scene()
    return statistics.median(
        seconds(lambda: scene.frame_set(scene.frame_current + 1)) for _ in range(100)
    )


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
    kit.scene().frame_set(600)
    preview = _frame_time()
    apply = seconds(ops.apply_bake)
    _as_ordinary_keys()
    kit.scene().frame_set(600)
    keys = _frame_time()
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
