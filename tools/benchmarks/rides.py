"""A ride that several benchmarks share."""

import math
from typing import Any

from installed import kit


def train(frames: int, riders: int = 4) -> list[Any]:
    """Ten bodies: the ground, a turntable, four cars that bob on it and four crates that it carries.

    Mannequins sit in the cars from the start, and one lets go a second before the end.
    """
    kit.scene().frame_end = frames
    kit.body(kit.box("Ground", (60, 60, 1), (0, 0, -0.5), "grass"), "STATIC")
    table = kit.rod("Table", ((0, 0, 0.1), (0, 0, 0.3)), 6, "steel")
    kit.keys(table, "rotation_euler", {1: (0, 0, 0), frames: (0, 0, frames / 40)})
    bodies, people = [], []
    for index in range(4):
        x, y = math.cos(index * math.tau / 4), math.sin(index * math.tau / 4)
        car = kit.box("Car", (1.2, 1.4, 0.4), (4 * x, 4 * y, 0.8), "red", table)
        heights = {
            frame: (4 * x, 4 * y, 0.8 + step % 2) for step, frame in enumerate(range(1, frames, 48))
        }
        kit.keys(car, "location", heights)
        bodies.append(kit.body(car, "KINEMATIC"))
    kit.scene().frame_set(1)
    kit.body(table, "KINEMATIC", "CYLINDER")
    for index in range(riders):
        seat = kit.point("Seat", "SEAT", (index // 4 * 0.5, 0, 0.65), bodies[index % 4], ease=0.5)
        people.append(kit.mannequin("Rider", (8 + index, 0, 0), 1.8, "wood"))
        kit.cue("SIT", 1, people[-1], seat)
    for x, y in ((1, 1), (-1, 1), (-1, -1), (1, -1)):
        bodies.append(
            kit.body(kit.box("Crate", (0.6, 0.6, 0.6), (x, y, 0.6), "wood"), "DYNAMIC", mass=20)
        )
    kit.cue("DETACH", frames - 24, people[0])
    return bodies
