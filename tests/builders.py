"""Pieces of scenarios that many tests share."""

import math

import numpy as np
import pytest

from hitchpoint.core import World, simulate
from hitchpoint.core.math.transform import about_z

G = 9.81
NO_SHAPE = {"type": "none"}
NO_GRAVITY = [0, 0, 0]


def box(x=1.0, y=None, z=None, **pose):
    return {"type": "box", "size": [x, y or x, z or x], **pose}


def ball(radius=0.1, **pose):
    return {"type": "sphere", "radius": radius, **pose}


def fixed(name, shape=NO_SHAPE, **fields):
    return {"name": name, "motion": "static", "shape": shape, **fields}


def ground(**fields):
    return fixed("ground", box(200, 200, 1, position=[0, 0, -0.5]), **fields)


def driven(name, shape, path, duration=4, rate=60, **fields):
    """A kinematic body. `path` gives its position and rotation at a time."""
    times = np.arange(round(duration * rate) + 1) / rate
    positions, rotations = zip(*map(path, times), strict=True)
    track = {"times": times, "positions": positions, "rotations": rotations}
    return {"name": name, "motion": "kinematic", "shape": shape, "track": track, **fields}


def turning(speed):
    return lambda time: ((0, 0, 0), about_z(speed * time))


def gliding(velocity, start=(0, 0, 0)):
    return lambda time: (np.add(start, np.multiply(velocity, time)), (0, 0, 0, 1))


def socket(name, body, polarity, position=(0, 0, 0), **fields):
    return {
        "name": name,
        "body": body,
        "polarity": polarity,
        "type": "peg",
        "position": position,
        **fields,
    }


def mated(holder, part, on_holder=(0, 0, 0), on_part=(0, 0, 0), both=None, **recipe):
    """A female on `holder` called "holder<part", and a male on `part` called "part>holder"."""
    return [
        socket(f"{part}>{holder}", part, "male", on_part, **(both or {}), **recipe),
        socket(f"{holder}<{part}", holder, "female", on_holder, **(both or {})),
    ]


def events(source, kind):
    return [event for event in source.events if event.type == kind]


def cue(time, do, subject, target=None, **fields):
    return {"time": time, "do": do, "subject": subject, "target": target, **fields}


def run(duration=1, rate=60, gravity=(0, 0, -G), **lists):
    return simulate({"world": {"duration": duration, "rate": rate, "gravity": gravity}, **lists})


def world_with(*bodies, sockets=(), **settings):
    world = World(**settings)
    for body in bodies:
        world.add_body(body)
    for entry in sockets:
        world.add_socket(entry)
    return world


def story(source):
    return [(event.type, event.subject, event.target) for event in source.events]


def near(value, tolerance=1e-6):
    return pytest.approx(np.array(value) if np.ndim(value) else value, abs=tolerance)


def degrees_between(a, b):
    return math.degrees(2 * math.acos(min(abs(np.dot(a, b)), 1.0)))


def cube_mesh(size=(1, 1, 1), centre=(0, 0, 0)):
    corners = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
    quads = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    triangles = [tri for a, b, c, d in quads for tri in ((a, b, c), (a, c, d))]
    return corners * size + centre, np.array(triangles)


def mesh(*boxes):
    """One triangle mesh from (size, centre) pairs."""
    parts = [cube_mesh(*part) for part in boxes]
    return {
        "type": "mesh",
        "vertices": np.concatenate([vertices for vertices, _ in parts]).tolist(),
        "triangles": np.concatenate([t + 8 * i for i, (_, t) in enumerate(parts)]).tolist(),
    }


def prism(radius, height, sides=32):
    """A hull like Blender's cylinder."""
    angles = np.arange(sides) * math.tau / sides
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) * radius
    return {"type": "hull", "points": [(*xy, z * height) for xy in ring for z in (-0.5, 0.5)]}


def hull(*size):
    return {"type": "hull", "points": cube_mesh(size)[0]}


def told(source):
    return [problem.message for problem in source.problems]
