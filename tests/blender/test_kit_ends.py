"""Finding the ends of pieces of many shapes, and building with what is found."""

import math

import bpy
import numpy as np
import pytest
from kit_pieces import SHAPES, model
from scenes import *


def box(low, high):
    return tuple(np.subtract(high, low)), tuple(np.add(high, low) / 2)


# A corridor's parts, with the origin at a corner.
FLOOR, ROOF = box((0, 0, -0.2), (4, 4, 0)), box((0, 0, 3), (4, 4, 3.2))
SOUTH, NORTH = box((0, 0, 0), (4, 0.2, 3)), box((0, 3.8, 0), (4, 4, 3))
EAST = box((3.8, 0, 0), (4, 4, 3))
STAIRS = [box((step / 2, 0, 0), (4, 4, (step + 1) / 4)) for step in range(8)]
TILE = box((-2, -2, -0.1), (2, 2, 0))
EDGES = [(-2, 0, 0), (0, -2, 0), (0, 2, 0), (2, 0, 0)]
STRAIGHT, BEND = [(-2, 0, 0), (2, 0, 0)], [(-2, 0, 0), (0, -2, 0)]
POST = box((-0.3, -0.3, 0), (0.3, 0.3, 3.2))
CASES = {
    "pillar": ([*SHAPES["Wall"], POST], STRAIGHT),
    "rubble": ([*SHAPES["Wall"], box((-1.9, -0.3, 0), (1.9, 0.3, 0.3))], STRAIGHT),
    "torch": ([*SHAPES["Wall"], box((-0.2, -0.9, 2), (0.2, 0, 2.3))], STRAIGHT),
    "plinth": ([*SHAPES["Wall"], box((-2.1, -0.3, 0), (2.1, 0.3, 0.3))], STRAIGHT),
    "foundation": ([box((-2, -2, 0), (2, 2, 3)), box((-2.2, -2.1, 0), (2, 2, 0.3))], EDGES),
    "rails": ([box((-1.9, -0.1, 0), (1.9, 0.1, 2)), box((-2, -0.1, 0), (2, 0.1, 0.2))], STRAIGHT),
    "corner post": ([*SHAPES["Corner"], POST], BEND),
    "kerb": ([box((-2, -0.2, 0), (0.2, 0.2, 0.2)), box((-0.2, -2, 0), (0.2, 0, 0.2))], BEND),
    "low branch": (
        [*SHAPES["Wall"], box((-0.2, -2, 0), (0.2, 0, 0.5))],
        [(-2, 0, 0), (0, -2, 0), (2, 0, 0)],
    ),
    "flush wall": ([box((0, 0, 0), (4, 0.3, 3))], [(0, 0, 0), (4, 0, 0)]),
    "far wall": ([box((20, 9, 0), (24, 10, 3))], [(20, 9.5, 0), (24, 9.5, 0)]),
    "tree": ([TILE, box((1.4, 0, 1), (2.4, 1, 3))], EDGES),
    "house": ([TILE, box((-1.7, -1, 0), (1.7, 0.5, 4))], EDGES),
    "corner origin": ([FLOOR], [(0, 2, 0), (2, 0, 0), (2, 4, 0), (4, 2, 0)]),
    "corridor": ([FLOOR, ROOF, SOUTH, NORTH], [(0, 2, 0), (4, 2, 0)]),
    "bend": ([FLOOR, SOUTH, EAST], [(0, 2, 0), (2, 4, 0)]),
    "junction": ([FLOOR, ROOF, SOUTH], [(0, 2, 0), (2, 4, 0), (4, 2, 0)]),
    "dead end": ([FLOOR, SOUTH, NORTH, EAST], [(0, 2, 0)]),
    "stairs": (STAIRS, [(0, 2, 0), (4, 2, 2)]),
}


def ends_of(obj):
    back = np.linalg.inv(world(obj))
    return sorted(tuple((back @ world(each))[:3, 3].round(3) + 0.0) for each in obj.children)


@pytest.mark.parametrize("name", CASES)
def test_ends_are_found_whatever_the_size_and_heading(name):
    boxes, expected = CASES[name]
    placings = ((1, 1, 1), 0), ((0.25,) * 3, 1), ((-3, 3, 3), math.pi / 2)
    models = [model(name, boxes, scale=size, rotation_euler=(0, 0, z)) for size, z in placings]
    select(*models)
    ops.add_side_sockets()
    assert [ends_of(each) for each in models] == [expected] * 3


def test_a_wall_with_no_thickness_is_no_ramp():
    bpy.ops.mesh.primitive_plane_add(rotation=(math.pi / 2, 0, 0))
    ops.add_side_sockets()
    assert ends_of(bpy.data.objects["Plane"]) == [(-1, 0, 0), (1, 0, 0)]


def test_a_run_of_tees_goes_straight_though_the_branch_is_longer():
    select(model("Tee", [*SHAPES["Wall"], box((-0.2, -3, 0), (0.2, 0, 3))]))
    ops.add_side_sockets()
    ops.make_pieces()
    ops.attach_piece(piece="Tee", count=3)
    assert bpy.context.object.location[:] == (8, 0, 0)


def test_the_cards_of_a_stair_say_which_way_it_goes():
    select(model("Stairs", STAIRS), model("Floor", [FLOOR]))
    ops.add_side_sockets()
    ops.make_pieces()
    ops.attach_piece(piece="Floor")
    level = installed("addon.kits.level").current_level(bpy.context)
    site = installed("addon.kits.sites").on_object(level, bpy.context.object)
    stairs = installed("addon.kits.libraries").find_piece(bpy.context, "Stairs")
    cards = installed("addon.kits.cards").for_attaching(site, stairs)
    assert [card[0].caption for card in cards] == ["Ahead, Up", "Ahead, Down"]


def test_named_sides_stay_in_line_with_an_origin_at_a_corner():
    select(tile := model("Tile", [FLOOR]))
    ops.add_side_sockets(sides={"POS_X", "POS_Y"})
    assert ends_of(tile) == [(0, 4, 0), (4, 0, 0)]


def test_a_ring_of_corridors_climbs_and_closes_on_its_grid():
    select(*(model(name, CASES[name][0]) for name in ("corridor", "bend", "stairs")))
    ops.add_side_sockets()
    ops.make_pieces()
    for side, way in (("corridor", 0), ("stairs", 0), ("corridor", 0), ("stairs", 1)):
        ops.attach_piece(piece=side, next_socket=way)
        ops.attach_piece(piece="bend")
    assert installed("addon.kits.level").current_level(bpy.context).open_ends() == []
    places = np.array([where(obj) for obj in bpy.context.scene.objects if obj.instance_collection])
    assert not (places[:, :2].round(4) % 4).any() and set(places[:, 2].round(4)) == {0, 2}
