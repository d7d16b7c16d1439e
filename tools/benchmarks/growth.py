"""How a bake's time and memory grow: with the scene, with scenery, and from one bake to the next."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from installed import bpy, kit, module, ops, start

from . import Result, seconds
from .rides import train

_MEASURE = """
import json, os, pathlib, sys, extension
extension.install(pathlib.Path(sys.argv[1]))
from benchmarks import growth
print("MEASURED", json.dumps(growth.measure(sys.argv[2], int(sys.argv[3]))), flush=True)
os._exit(0)
"""


def _bodies(count: int) -> None:
    kit.scene().frame_end = 100
    kit.body(kit.box("Ground", (240, 240, 1), (0, 0, -0.5), "grass"), "STATIC")
    mesh = kit.box("Box", (1, 1, 1), (0, 0, -9), "wood").data
    boxes = [
        kit.empty("Box", (n % 100 * 2 - 100, n // 100 * 2 - 100, 2 + n % 7), data=mesh)
        for n in range(count)
    ]
    kit.authoring.make_bodies(kit.scene(), boxes, "DYNAMIC", "BOX")


def _points(count: int) -> None:
    bodies = train(100)
    for n in range(count):
        kind, body = ("SOCKET", "SEAT", "GRAB")[n % 3], bodies[n % len(bodies)]
        point = kit.empty("Point", (n % 100, n // 100, 9), body)
        point.hitchpoint.kind = kind


SIZES: dict[str, tuple[Callable[[int], object], int]] = {
    "bodies": (_bodies, 1000),
    "points": (_points, 2000),
    "frames": (train, 1000),
}


def _memory(field: str) -> int:
    """Returns a measure of the process's memory, in bytes. Linux only."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return 1024 * next(int(line.split()[1]) for line in lines if line.startswith(field))


def measure(what: str, size: int) -> tuple[float, int]:
    """A bake's time, and the most memory that it adds to the process."""
    start()
    SIZES[what][0](size)
    bpy.context.view_layer.update()
    if sys.platform != "linux":
        return seconds(ops.bake), 0
    Path("/proc/self/clear_refs").write_text("5")
    before = _memory("VmRSS")
    return seconds(ops.bake), _memory("VmHWM") - before


def _apart(what: str, size: int) -> list[float]:
    """Runs `measure` in a process of its own, which has no freed memory to use again."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-c", _MEASURE, scratch, what, str(size)]
        printed = subprocess.check_output(command, text=True, cwd=Path(__file__).parent.parent)
    return list(json.loads(printed.partition("MEASURED")[2]))


def _tenfold(what: str) -> list[Result]:
    size = SIZES[what][1]
    (time, memory), (more_time, more_memory) = _apart(what, size), _apart(what, 10 * size)
    title = f"{10 * size:,} {what} ÷ {size:,}"
    results = [
        Result(
            f"{title}, time",
            more_time / time,
            f"{more_time:.1f} s against {time:.1f} s",
            at_most=15,
        )
    ]
    if memory:
        results.append(
            Result(
                f"{title}, memory",
                more_memory / memory,
                f"{more_memory / 1e6:.0f} MB against {memory / 1e6:.0f} MB",
                at_most=11,
            )
        )
    return results


def _from_scratch() -> float:
    module("addon.bake.baking").last_run.clear()
    return seconds(ops.bake)


def _hundred_bakes() -> list[Result]:
    start()
    cars, sizes = train(100), []
    with tempfile.TemporaryDirectory() as folder:
        for number in range(110):
            cars[0].delta_location.z = 0.01 * (number % 5)
            ops.bake()
            if number in (9, 109):
                bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/a.blend", compress=False, copy=True)
                sizes.append(
                    (
                        os.path.getsize(f"{folder}/a.blend"),
                        _memory("VmRSS") if sys.platform == "linux" else 0,
                    )
                )
    return [
        Result(
            f"The {what} after 100 more bakes ÷ before",
            after / before,
            f"{(after - before) / 1e3:+,.0f} kB",
            at_most=1.01,
        )
        for what, before, after in zip(("file", "process's memory"), *sizes, strict=True)
        if before
    ]


def _among_scenery() -> Result:
    start()
    train(241)
    alone = min(_from_scratch() for _ in range(5))
    mesh = kit.box("Rock", (1, 1, 1), (0, 0, -9), "steel").data
    for n in range(2000):
        rock = kit.empty("Rock", (n % 50 * 2 + 40, n // 50 * 2, 0), data=mesh)
        rock.modifiers.new("Smooth", "SUBSURF")
        if n % 10 == 0:
            kit.keys(rock, "rotation_euler", {1: (0, 0, 0), 241: (0, 0, 3)})
    bpy.context.view_layer.update()
    among = min(_from_scratch() for _ in range(5))
    return Result(
        "A 10 s ride among 2,000 objects with modifiers ÷ alone",
        among / alone,
        f"{among:.2f} s against {alone:.2f} s",
        at_most=1.5,
    )


def _late_changes() -> list[Result]:
    """A cue is moved at several places in the ride, each from scratch and then again."""
    start()
    train(4320)
    cue, last = kit.scene().hitchpoint.cues[-1], module("addon.bake.baking").last_run
    results = []
    for percent in (40, 63, 78, 90, 94, 99):
        cue.frame = 4320 * percent // 100
        afresh = _from_scratch()
        wanted = last[kit.scene().session_uid].recording.tracks
        resumed = []
        for step in (10, -10):
            cue.frame += step
            resumed.append(seconds(ops.bake))
        for name, track in last[kit.scene().session_uid].recording.tracks.items():
            if not np.array_equal(track.position, wanted[name].position):
                raise AssertionError(f"{name} moved differently after a resumed bake")
        title = f"A three-minute ride from scratch ÷ after moving a cue at {percent}%"
        detail = f"{afresh:.1f} s against {min(resumed):.1f} s, with identical tracks"
        results.append(Result(title, afresh / min(resumed), detail, 4 if percent >= 90 else None))
    return results


def run() -> list[Result]:
    return [
        *(result for what in SIZES for result in _tenfold(what)),
        *_hundred_bakes(),
        _among_scenery(),
        *_late_changes(),
    ]
