"""Analysing a long ride past dense scenery, and a tick of Play among many bodies."""

import itertools
import math

import numpy as np
from installed import bpy, kit, module, ops, start

from . import Result, seconds

_LENGTH, _RADIUS = 180, 120


def _tunnel() -> None:
    """500,000 triangles in one rough tube, which the envelopes scrape all the way round."""
    along, around = np.meshgrid(np.arange(5000), np.arange(50), indexing="ij")
    u, v = along * math.tau / 5000, around * math.tau / 50
    bore = 1.75 + 0.1 * np.random.default_rng(1).random(u.shape)
    ring = _RADIUS + bore * np.cos(v)
    vertices = np.stack([ring * np.cos(u), ring * np.sin(u), 3.2 + bore * np.sin(v)], -1).reshape(
        -1, 3
    )
    corners = [
        (along + a) % 5000 * 50 + (around + b) % 50 for a, b in ((0, 0), (1, 0), (1, 1), (0, 1))
    ]
    mesh = bpy.data.meshes.new("Tunnel")
    mesh.from_pydata(vertices.tolist(), [], np.stack(corners, -1).reshape(-1, 4).tolist())
    kit.empty("Tunnel", data=mesh)


def _long_ride() -> float:
    start()
    kit.scene().frame_end = _LENGTH * 24 + 1
    _tunnel()
    bpy.ops.curve.primitive_bezier_circle_add(radius=_RADIUS, location=(0, 0, 2.5))
    path, car = bpy.context.object, kit.empty("Car")
    path.data.driver_add("eval_time").driver.expression = "frame / 10.8"
    follow = car.constraints.new("FOLLOW_PATH")
    follow.target, follow.use_curve_follow, follow.forward_axis = path, True, "TRACK_NEGATIVE_Y"
    kit.body(car, "KINEMATIC", "NONE")
    for index, (x, y) in enumerate(itertools.product((-0.9, 0.9), range(4))):
        seat = kit.point("Seat", "SEAT", (x, y, 0), car)
        kit.cue("SIT", 1, kit.mannequin("Rider", (index, 0, 0), 1.8, "wood"), seat)
    ops.bake()
    return seconds(ops.analyze_ride)


def _play_tick() -> float:
    """The player runs into a heap of crates that is still falling."""
    start()
    kit.scene().frame_end = 500
    kit.body(kit.box("Ground", (80, 80, 1), (0, 0, -0.5), "grass"), "STATIC")
    for x, y, z in itertools.islice(itertools.product(range(5), range(5), range(8)), 199):
        kit.body(
            kit.box(
                "Crate",
                (0.5, 0.5, 0.5),
                (0.6 * x - 1.2 + 0.2 * (z % 2), -3 - 0.6 * y, 0.5 + 0.8 * z),
                "wood",
            ),
            "DYNAMIC",
        )
    kit.mannequin("Player", (0, 0, 0), 1.8, "wood")
    with module("addon.playing.session").Session(
        bpy.context, module("addon.cues.quick_cues").player(bpy.context)
    ) as session:
        session.play.controls.forward = 1

        def ticks() -> None:
            for _ in range(300):
                session.play.controls.aim(0.001, 0)
                session.play.step()

        return seconds(ticks) / 300


def run() -> list[Result]:
    taken, tick = _long_ride(), _play_tick()
    return [
        Result(
            "Analysing 8 riders past 500,000 triangles ÷ the ride's length",
            taken / _LENGTH,
            f"{taken:.1f} s for {_LENGTH} s",
            at_most=0.1,
        ),
        Result(
            "A tick of Play with 200 bodies ÷ its time step",
            tick * 60,
            f"{tick * 1000:.1f} ms",
            at_most=0.25,
        ),
    ]
