"""Flush static pieces are one surface to whatever slides on them."""

import math

import numpy as np
import pytest
from builders import *

from hitchpoint.core.math.transform import Pose, from_euler


def bevelled(x, y, z, bevel=0.03):
    sizes = [(x - 2 * bevel, y - 2 * bevel, z), (x, y, z - 2 * bevel)]
    return {"type": "hull", "points": np.concatenate([cube_mesh(size)[0] for size in sizes])}


def row(shape, depth=1.0, pitch=1.0):
    return [(shape, (i * pitch, 0, -depth / 2)) for i in range(-1, round(10 / pitch))]


FLOORS = {
    "boxes": row(box(1, 4, 1)),
    "hulls": row(hull(1, 4, 1)),
    "meshes": row(mesh(((1, 4, 1), (0, 0, 0)))),
    "thin": row(box(1, 4, 0.005), 0.005),
    "overlapping": row(box(1.1, 4, 1)),
    "cracked": row(box(0.998, 4, 1)),
    "bevelled": row(bevelled(1, 4, 0.2), 0.2),
    "mosaic": [
        (box(0.25), (x / 4, y / 4 + 0.1, -0.125)) for x in range(-2, 34) for y in range(-3, 3)
    ],
    "staggered, of two depths": [
        (box(1, 1, 0.2 + x % 2), (x, y + x % 2 / 2, -0.1 - x % 2 / 2))
        for x in range(-1, 10)
        for y in (-1, 0, 1)
    ],
    "one joined mesh": [(mesh(*(((1, 4, 1), (i, 0, -0.5)) for i in range(-1, 10))), (0, 0, 0))],
    "one compound": [
        (
            {
                "type": "compound",
                "shapes": [box(1, 4, 1, position=[i, 0, -0.5]) for i in range(-1, 10)],
            },
            (0, 0, 0),
        )
    ],
}


def slide(tiles, speed=8, rate=60, heading=0, shape=None, size=0.5, **tile_fields):
    """How far a crate goes, and how high it hops."""
    frame = Pose((100, -40, 7), about_z(math.radians(heading)))
    bodies = [
        fixed(f"t{i}", piece, **(frame @ Pose(at))._asdict(), **tile_fields)
        for i, (piece, at) in enumerate(tiles)
    ]
    crate = {
        "name": "crate",
        "shape": shape or box(size),
        **(frame @ Pose((0, 0, size / 2)))._asdict(),
    }
    crate["linear_velocity"] = Pose(rotation=frame.rotation).point((speed, 0, 0))
    path = run(2, rate, bodies=[*bodies, crate]).tracks["crate"].position
    return math.dist(path[-1], path[0]), path[:, 2].max() - path[0, 2]


def by_formula(speed, friction=0.5):
    return speed**2 / (2 * friction * G)


@pytest.mark.parametrize(("rate", "heading"), [(24, 0), (60, 37)])
@pytest.mark.parametrize("floor", FLOORS)
def test_a_crate_slides_over_tiles_as_over_one_slab(floor, rate, heading):
    distance, hop = slide(FLOORS[floor], 8, rate, heading)
    assert distance == pytest.approx(by_formula(8), rel=0.03)
    assert hop < 0.005


@pytest.mark.parametrize("speed", [2, 4])
@pytest.mark.parametrize(
    ("shape", "size"), [(hull(0.5, 0.5, 0.5), 0.5), (box(0.05), 0.05), (prism(0.1, 0.05), 0.05)]
)
def test_so_do_slower_and_smaller_things(shape, size, speed):
    distance, hop = slide(FLOORS["mosaic"], speed, shape=shape, size=size)
    assert distance == pytest.approx(by_formula(speed), rel=0.03)
    assert hop < 0.005


def test_each_tile_keeps_its_own_friction():
    distance, _ = slide(FLOORS["boxes"], 4, friction=0.125)
    assert distance == pytest.approx(by_formula(4, 0.25), rel=0.03)


def test_a_crate_slides_along_a_modular_wall():
    walls = [fixed(f"w{i}", box(1, 1, 4), position=[i, 0.75, 0]) for i in range(-1, 10)]
    crate = {"name": "crate", "shape": box(0.5), "linear_velocity": [8, 0, 0]}
    track = run(2, gravity=(0, G, 0), bodies=[*walls, crate]).tracks["crate"]
    assert track.position[-1, 0] == pytest.approx(by_formula(8), rel=0.03)


def test_a_real_step_still_stops_it():
    tiles = [(box(1, 4, 1), (i, 0, -0.5 + 0.1 * (i > 1))) for i in range(-1, 10)]
    assert slide(tiles, 4)[0] == near(1.25, 0.03)


def test_a_destroyed_tile_leaves_a_hole_with_solid_sides():
    world = world_with(*(fixed(f"t{i}", box(1, 4, 9), position=[i, 0, -4.5]) for i in range(3)))
    bead = world.add_body(shape=ball(0.05), position=(1, 0, 0.05))
    world.step(5)
    world["t1"].destroy()
    bead.push((0, 0, -0.1))
    world.step(20)
    bead.push((5, 0, 0))
    world.step(30)
    assert bead.position[0] < 1.5 and bead.position[2] < -2


def test_tiles_laid_during_a_run_are_smooth_too():
    world = world_with(fixed("first", box(1, 4, 1), position=[0, 0, -0.5]))
    crate = world.add_body(shape=box(0.5), position=(0, 0, 0.25))
    world.step(5)
    for i in range(1, 10):
        world.add_body(fixed(f"t{i}", box(1, 4, 1), position=[i, 0, -0.5]))
    crate.push((8, 0, 0))
    world.step(120)
    assert crate.position[0] == pytest.approx(by_formula(8), rel=0.03)


def test_a_tiled_ramp_gives_a_slopes_acceleration():
    frame = Pose(rotation=from_euler((0, 35, 0)))
    tiles = [
        fixed(f"t{i}", piece, **(frame @ Pose(at))._asdict())
        for i, (piece, at) in enumerate(FLOORS["boxes"])
    ]
    crate = {"name": "crate", "shape": box(0.5, 0.5, 0.2), **(frame @ Pose((0, 0, 0.1)))._asdict()}
    speed = np.linalg.norm(run(3, bodies=[*tiles, crate]).tracks["crate"].velocity[-1])
    slope = math.radians(35)
    assert speed == pytest.approx(3 * G * (math.sin(slope) - 0.5 * math.cos(slope)), rel=0.03)
