"""Props, stacks and loads at the sizes that people use, with nothing tuned."""

import random

import numpy as np
import pytest
from builders import *

SHEET = {
    "type": "mesh",
    "vertices": [[-9, -9, 0], [9, -9, 0], [9, 9, 0], [-9, 9, 0]],
    "triangles": [[0, 1, 2], [0, 2, 3]],
}
SHELF = box(18, 18, 0.02, position=[0, 0, -0.01])
FLOORS = {
    "shelf": fixed("floor", SHELF),
    "sheet": fixed("floor", SHEET),
    "thin mesh": fixed("floor", mesh(((18, 18, 0.02), (0, 0, -0.01)))),
    "kinematic shelf": {"name": "floor", "motion": "kinematic", "shape": SHELF},
}
PROPS = [
    box(0.01),
    box(0.02),
    hull(0.01, 0.01, 0.01),
    ball(0.005),
    box(0.15, 0.01, 0.01),
    prism(0.02, 0.01, 12),
    {"type": "cylinder", "radius": 0.02, "height": 0.01},
    {"type": "capsule", "radius": 0.005, "height": 0.05},
]


def scattered(count, height, rng, **fields):
    return [
        {
            "name": f"p{i}",
            "shape": PROPS[i % len(PROPS)],
            "position": [i % 32 * 0.3 - 5, i // 32 * 0.3 - 5, height + rng.uniform(0, 0.3)],
            "rotation_euler": [rng.uniform(0, 360) for _ in range(3)],
            **fields,
        }
        for i in range(count)
    ]


def lowest(recording):
    return min(t.position[:, 2].min() for name, t in recording.tracks.items() if name != "floor")


@pytest.mark.parametrize(
    ("floor", "rate", "count"),
    [
        ("shelf", 24, 1000),
        ("sheet", 60, 1000),
        ("thin mesh", 30, 200),
        ("kinematic shelf", 24, 200),
        ("shelf", 240, 100),
    ],
)
def test_no_prop_goes_through_the_floor(floor, rate, count):
    recording = run(1.25, rate, bodies=[FLOORS[floor], *scattered(count, 3, random.Random(rate))])
    assert lowest(recording) > 0
    assert told(recording) == []


@pytest.mark.parametrize("floor", ["shelf", "sheet"])
@pytest.mark.parametrize("speed", [15, 60])
def test_nor_does_one_that_is_thrown_hard(floor, speed):
    props = scattered(64, 1, random.Random(speed), linear_velocity=[0, 0, -speed])
    assert lowest(run(0.5, 24, bodies=[FLOORS[floor], *props])) > -0.005


@pytest.mark.parametrize("rate", [24, 60])
def test_a_swung_bat_strikes_a_die_into_a_wall_and_not_through_it(rate):
    bat = driven(
        "bat",
        box(1, 0.02, 0.2, position=[0.5, 0, 0]),
        lambda t: ((0, 0, 0), about_z(20 * min(t, 1 / 12) - 1)),
        1,
        24,
    )
    die = {"name": "die", "shape": box(0.01), "position": [0.9, 0, 0]}
    wall = fixed("wall", box(40, 0.02, 40), position=[0, 1.2, 0])
    y = run(0.5, rate, NO_GRAVITY, bodies=[bat, die, wall]).tracks["die"].position[:, 1]
    assert 1 < y.max() < 1.19


@pytest.mark.parametrize("depth", [0.005, 0.02])
def test_a_crate_rests_on_top_of_a_thin_mesh_shelf(depth):
    shelf = fixed("shelf", mesh(((4, 4, depth), (0, 0, -depth / 2))))
    crates = [
        {
            "name": f"c{i}",
            "shape": hull(0.4, 0.4, 0.4),
            "position": [i / 2 - 1, 0.3, 0.5],
            "rotation_euler": [3, 0, 5 * i],
        }
        for i in range(0, 5, 2)
    ]
    for track in run(2, bodies=[shelf, *crates]).tracks.values():
        assert track.position[-1, 2] == near(0.2, 0.001)


@pytest.mark.parametrize("radius", [0.3, 0.45, 1])
def test_a_barrel_placed_exactly_on_a_wide_hull_stays_still(radius):
    floor = fixed("floor", hull(20, 20, 0.25), position=[0, 0, -0.075])
    barrel = {"name": "b", "shape": prism(radius, 1), "position": [0, 0, 0.55]}
    assert run(1, bodies=[floor, barrel]).tracks["b"].position == near([(0, 0, 0.55)] * 61, 5e-4)


def stack(shapes, heights, masses=None, seed=1):
    rng, tops = random.Random(seed), np.cumsum(heights)
    return [
        {
            "name": f"s{i}",
            "shape": shape,
            "mass": masses[i] if masses else 1,
            "position": [rng.uniform(-0.02, 0.02) * heights[i], 0, tops[i] - heights[i] / 2],
            "rotation_euler": [0, 0, rng.uniform(0, 360)],
        }
        for i, shape in enumerate(shapes)
    ]


STACKS = {
    "1 cm dice": (box(0.01), 0.01, 10),
    "1 cm hulls": (hull(0.01, 0.01, 0.01), 0.01, 10),
    "2 cm cubes": (box(0.02), 0.02, 10),
    "boards": (box(0.3, 0.2, 0.01), 0.01, 40),
    "plates": (prism(0.1, 0.01), 0.01, 20),
    "chips": ({"type": "cylinder", "radius": 0.02, "height": 0.01}, 0.01, 12),
    "2 mm coins": (prism(0.012, 0.002), 0.002, 10),
    "books": (box(0.3, 0.2, 0.05), 0.05, 25),
    "crates": (box(0.4), 0.4, 12),
    "barrels": (prism(0.3, 0.9), 0.9, 4),
    "1 m boxes": (box(1), 1, 20),
}


@pytest.mark.parametrize("rate", [24, 60])
@pytest.mark.parametrize("name", STACKS)
def test_a_stack_keeps_its_height(name, rate):
    shape, thickness, count = STACKS[name]
    recording = run(3, rate, bodies=[ground(), *stack([shape] * count, [thickness] * count)])
    top = recording.tracks[f"s{count - 1}"].position[:, 2] + thickness / 2
    assert top[rate // 2 :] == pytest.approx(count * thickness, rel=0.02)
    assert told(recording) == []


@pytest.mark.parametrize("motion", ["static", "kinematic"])
def test_a_stack_stands_near_the_rim_of_a_round_table(motion):
    table = {
        "name": "table",
        "motion": motion,
        "shape": prism(1, 0.1),
        "position": [0.6, 0.6, -0.05],
    }
    top = run(3, bodies=[table, *stack([box(0.1)] * 5, [0.1] * 5)]).tracks["s4"].position
    assert top[-1] == near(top[0], 0.005)


def test_a_stack_that_is_dropped_together_later_keeps_its_height():
    boards = stack([box(0.3, 0.2, 0.01)] * 15, [0.05] * 15)
    top = run(3, 24, bodies=[ground(), *boards]).tracks["s14"].position[-1, 2]
    assert top + 0.005 == pytest.approx(0.15, rel=0.02)


@pytest.mark.parametrize("rate", [24, 60, 240])
@pytest.mark.parametrize(("light", "heavy"), [(20, 1500), (20, 200), (2, 1500)])
def test_a_heavy_load_barely_sinks_into_its_pallet(light, heavy, rate):
    bodies = stack([box(1.2, 1, 0.15), box(1)], [0.15, 1], [light, heavy])
    recording = run(2, rate, bodies=[ground(), *bodies])
    assert recording.tracks["s1"].position[:, 2] == near(0.65, 0.005)
    assert told(recording) == []


@pytest.mark.parametrize(
    "bodies",
    [
        stack([box(0.09, 0.06, 0.0003)] * 40, [0.0003] * 40),
        stack([box(1, 1, 0.1), box(1)], [0.1, 1], [0.01, 20_000]),
    ],
    ids=["cards", "a tank on foam"],
)
def test_what_sinks_even_so_is_reported(bodies):
    assert "sinks into" in told(run(1, bodies=[ground(), *bodies]))[0]


def test_a_barrel_rolls_down_a_slope_as_a_solid_cylinder_does():
    shape = {"type": "cylinder", "radius": 0.3, "height": 0.9}
    barrel = {"name": "b", "shape": shape, "position": [0, 0, 0.3], "rotation_euler": [90, 0, 0]}
    recording = run(2, gravity=(2, 0, -G), bodies=[ground(), {**barrel, "angular_damping": 0}])
    assert recording.tracks["b"].velocity[-1, 0] == pytest.approx(2 * 2 * 2 / 3, rel=0.02)
