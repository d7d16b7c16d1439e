"""Scenarios in which characters have hands."""

import math

import numpy as np
from builders import box, cue, fixed, ground

from hitchpoint.core import Scenario
from hitchpoint.core.math import transform as tf
from hitchpoint.core.math.transform import Pose
from hitchpoint.core.simulation.cueing import carry_out, cues_by_tick
from hitchpoint.core.simulation.runner import build_world

AHEAD = {"rotation_euler": (0, 0, -90)}


def person(name="ann", **fields):
    return {"name": name, "gait": True, "posed": [], **fields}


def hands(name="ann", **fields):
    return [
        {"name": f"{name}.{side}", "parent": name, "hand": side, "hold": "rigid", **fields}
        for side in ("left", "right")
    ]


def placed(entry, heading=0.0, size=1.0):
    """The same body or character in a scene that is turned about Z, and so many times the size."""
    turn = Pose(rotation=tf.about_z(math.radians(heading)))
    own = tf.from_euler(entry.get("rotation_euler", (0, 0, 0)))
    position, rotation = turn @ Pose(tf.scaled(entry.get("position", tf.ZERO), size), own)
    kept = {key: value for key, value in entry.items() if key != "rotation_euler"}
    return {**kept, "position": position, "rotation": rotation}


def at_table(*cues, heading=0.0, size=1.0, rate=60, duration=4, **more):
    """Ann stands at a table, with a cup to her right that has a grab point."""
    table = fixed("table", box(1.2 * size, 0.8 * size, 0.8 * size), position=(0, -0.75, 0.4))
    cup = {"name": "cup", "shape": box(0.08 * size, 0.08 * size, 0.12 * size), "mass": 0.3}
    cup["position"] = (-0.2, -0.55, 0.86)
    lists = {
        "bodies": [ground(), placed(table, heading, size), placed(cup, heading, size)],
        "characters": [placed(person(height=1.8 * size, radius=0.3 * size), heading, size)],
        "grab_points": [
            {"name": "handle", "body": "cup", "position": (0, 0.05 * size, 0), **AHEAD}
        ],
        "grabbers": hands(),
        "cues": list(cues),
    }
    for key, entries in more.items():
        lists[key] = lists.get(key, []) + entries
    return {"world": {"rate": rate, "duration": duration}, **lists}


def ticks_of(data):
    """Yields the live world at each tick, after that tick's cues."""
    scenario = Scenario.from_dict(data)
    world, due = build_world(scenario), cues_by_tick(scenario)
    for tick in range(scenario.world.last_tick + 1):
        if tick:
            world.step()
        for each in due.get(tick, ()):
            carry_out(world, each)
        yield world


def gap(first, second):
    """Metres and degrees between two live entities."""
    turn = tf.length(tf.rotation_between(first.rotation, second.rotation))
    return math.dist(first.position, second.position), math.degrees(turn)


def jerk(recording, name):
    """The most that a body's step (m) differs from the one before. A jump shows as its whole length."""
    return np.linalg.norm(np.diff(recording.tracks[name].position, 2, axis=0), axis=1).max()


def refusals(source):
    return [event.details["reason"] for event in source.events if event.type == "refused"]


def take(time=1.0, hand="ann.right", target="cup", **fields):
    return cue(time, "grab", hand, target, **fields)
