"""Ten ragdolls thrown down a flight of steps and on to each other, against the clock."""

from __future__ import annotations

import math

from installed import bpy, kit, ops, start

from . import Result, seconds

_FRAMES, _RAGDOLLS = 96, 10


def build() -> None:
    """The range is short, so that they tumble for most of it: at rest they cost nothing."""
    start()
    bpy.context.scene.frame_end = _FRAMES
    kit.body(kit.box("Yard", (60, 60, 1), (0, 0, -0.5), "steel"), "STATIC")
    for step in range(12):
        top = 4.8 - 0.4 * step
        kit.body(kit.box("Step", (14, 0.8, top), (0, -0.8 * step, top / 2), "wood"), "STATIC")
    for index in range(_RAGDOLLS):
        x = index - (_RAGDOLLS - 1) / 2
        who = kit.mannequin(f"Faller {index}", (x, 0, 4.8), 1.8, "wood").name
        shove = (-40 * x, -350, 200 + 60 * math.sin(index))
        ops.add_cue(action="RAGDOLL", frame=1, subject=who)
        ops.add_cue(action="PUSH", frame=2, subject=who, impulse=shove)


def _bake() -> float:
    build()
    return seconds(ops.bake)


def run() -> list[Result]:
    taken = min(_bake() for _ in range(3))
    scene = bpy.context.scene
    length = _FRAMES / scene.render.fps
    limp = sum(event.type == "ragdoll" for event in scene.hitchpoint.events)
    detail = f"{taken:.1f} s for {length:.0f} s; {limp} went limp"
    return [Result("Real time ÷ baking ten ragdolls", length / taken, detail, at_least=1)]
