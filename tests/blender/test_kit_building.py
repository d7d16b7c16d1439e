"""Making a kit's pieces, and attaching them, from a script."""

import math

import bpy
import numpy as np
import pytest
from builders import near
from kit_building import *
from kit_pieces import SHAPES, collected, instance, socketed
from mathutils import Matrix, Vector
from scenes import *


def test_models_become_pieces_where_they_are_and_leave_the_level(scene):
    wall = socketed("Wall", location=(3, 4, 5))
    torch = cube("Torch", parent=wall)
    select(wall, torch, add("Lamp", bpy.data.lights.new("Lamp", "SUN")))
    ops.make_pieces(use_assets=True)
    piece = bpy.data.collections["Wall"]
    assert set(piece.objects) == {wall, *wall.children} and wall.users_collection == (piece,)
    assert piece.instance_offset[:] == wall.location[:] == (3, 4, 5)
    assert bpy.context.view_layer.objects.keys() == ["Lamp"]
    covered = np.array(piece.preview.image_pixels_float)[3::4].mean()
    assert piece.asset_data and 0.3 < covered < 0.8
    select(socketed("Half"))
    ops.make_pieces(use_exclude=False)
    assert bpy.data.collections["Kit"].children.keys() == ["Wall", "Half"]
    select(wall)
    refused(ops.make_pieces, "a piece already")


def test_the_first_piece_goes_at_the_cursor_and_a_run_straight_on(scene, kit):
    scene.cursor.location = 1, 2, 3
    select(cube("Stray"))
    last = attach("Wall", count=3, turn=math.pi / 2)
    assert [obj.location[:] for obj in pieces()] == [(1, 2, 3), (1, 6, 3), (1, 10, 3)]
    assert last == pieces()[-1] and bpy.context.selected_objects == [last]
    ops.repeat_piece()
    assert open_ends() == [(1, 0, 3), (1, 16, 3)] and problems() == []


@pytest.mark.parametrize("piece", ["Tee", "Floor"])
def test_a_run_passes_the_side_sockets_by(kit, piece):
    attach(piece, count=2)
    for _ in range(2):
        attach(piece)
    assert np.array([world(obj) for obj in pieces()]) == near(
        np.array([Matrix.Translation((4 * step, 0, 0)) for step in range(4)]), 1e-6
    )


@pytest.mark.parametrize(("next_socket", "side"), [(0, -1), (1, 1), (2, -1), (-1, 1)])
def test_a_corner_turns_either_way(kit, next_socket, side):
    attach("Wall")
    attach("Corner", next_socket=next_socket)
    attach("Wall", count=2)
    assert open_ends() == [(-2, 0, 0), (4, side * 10, 0)]


def test_next_target_goes_round_the_open_sockets(kit):
    attach("Wall")
    tee = attach("Tee")
    assert attach("Wall", next_target=1).location[:] == (4, -4, 0)
    select(tee)
    assert attach("Wall", next_target=1).location[:] == (8, 0, 0)


@pytest.mark.parametrize("next_socket", [0, 1])
def test_the_last_corner_turns_the_way_that_closes_the_room(kit, next_socket):
    for _ in range(3):
        attach("Wall")
        attach("Corner", next_socket=next_socket)
    attach("Wall")
    attach("Corner")
    assert open_ends() == [] and problems() == []


def test_a_run_stops_where_it_meets_the_level(kit, capfd):
    attach("Corner", count=9)
    assert len(pieces()) == 4 and open_ends() == []
    assert "nly 4 of 9" in capfd.readouterr().out


@pytest.mark.parametrize(("symmetry", "left_open"), [(4, 0), (0, 0), (1, 2)])
def test_symmetry_is_used_to_close_a_gap(symmetry, left_open):
    corner = socketed("Corner")
    for socket in corner.children:
        socket.hitchpoint.socket.symmetry = symmetry
    socket.matrix_basis @= Matrix.Rotation(math.pi / 2, 4, "Z")
    collection = collected(corner)
    for step in range(3):
        turn = step * math.pi / 2
        at = Matrix.Rotation(turn, 3, "Z") @ Vector((2, 2, 0))
        select(instance("Elbow", collection, at, turn))
    attach("Corner")
    assert len(open_ends()) == left_open


def test_what_cannot_be_done_is_refused_and_changes_nothing(kit):
    first = attach("Wall")
    attach("Wall", count=2)
    middle = pieces()[1]
    select(middle)
    refused(ops.attach_piece, "socket of .* is taken", piece="Wall")
    refused(ops.attach_piece, "is taken by", piece="Wall", target=f"{middle.name}/Wall +X")
    select(first)
    refused(ops.attach_piece, "no collection", piece="Nothing")
    refused(ops.attach_piece, "piece is named")
    refused(ops.attach_piece, "at most 5,000", piece="Wall", count=10**6)
    collected(cube("Bare"))
    pipe = socketed("Pipe", SHAPES["Wall"])
    for socket in pipe.children:
        socket.hitchpoint.socket.type = "pipe"
    collected(pipe)
    select(first)
    refused(ops.attach_piece, "no open socket", piece="Bare")
    refused(ops.attach_piece, 'neutral "pipe", against neutral "wall"', piece="Pipe")


def test_the_active_socket_is_built_on_unless_it_is_taken(kit):
    post = socketed("Post", SHAPES["Tee"], location=(0, 0, 2))
    branch = bpy.data.objects["Post -Y"]
    select(branch)
    assert attach("Wall").location[:] == (0, -4, 2)
    select(branch)
    refused(ops.attach_piece, "is taken by", piece="Wall")
    select(post)
    attach("Half")
    assert joints() == 2


def test_males_and_females_make_a_run():
    block = body(cube("Block", (2, 1, 1)), "STATIC")
    for name, x, polarity in (("In", -1, "FEMALE"), ("Out", 1, "MALE")):
        configure(point(name, block, (x, 0, 0), "SOCKET"), polarity=polarity)
    collected(block)
    select()
    attach("Block", count=2)
    assert attach("Block", count=2).location[:] == (6, 0, 0)


def test_a_turn_that_the_sockets_do_not_allow_is_told(kit, capfd):
    attach("Wall")
    turned = attach("Wall", turn=math.pi / 2)
    assert abs(world(turned)[1, 2]) == near(1, 1e-6) and turned.location[:] == (4, 0, 0)
    assert "Symmetry" in capfd.readouterr().out


@pytest.mark.parametrize("heading", [0, math.pi / 2, 0.6543])
def test_errors_do_not_add_up(kit, heading):
    select(instance("First", kit["Wall"], turn=heading))
    for _ in range(20):
        attach("Wall")
    last = attach("Wall", count=230)
    assert where(last) == near((1000 * math.cos(heading), 1000 * math.sin(heading), 0), 3e-4)
    assert joints() == 250


@pytest.mark.parametrize("unit", [1, 0.01])
@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 2, 2), (-1, 1, 1), (1.5, 1, 1)])
def test_a_level_under_a_turned_and_scaled_parent(scene, kit, unit, scale):
    scene.unit_settings.scale_length = unit
    for socket in (obj for obj in bpy.data.objects if obj.hitchpoint.kind == "SOCKET"):
        socket.hitchpoint.socket.position_tolerance = 0.01 * unit
    root = add("Level", location=(5, 6, 7), rotation_euler=(0.2, 0.1, 1), scale=scale)
    first = instance("First", kit["Wall"])
    first.parent = root
    select(first)
    attach("Corner")
    last = attach("Wall", count=2)
    assert joints() == 3 and last.parent == root and problems() == []
    assert last.scale[:] == ((2, 2, 2) if scale == (2, 2, 2) else (1, 1, 1))


def test_a_piece_made_of_instances_has_only_its_open_ends(scene, kit):
    attach("Wall")
    attach("Corner")
    bend = bpy.data.collections.new("Bend")
    bend.instance_offset = 1, 2, 3
    for obj in pieces():
        scene.collection.objects.unlink(obj)
        bend.objects.link(obj)
    select()
    attach("Bend", count=4)
    assert open_ends() == [] and joints() == 8


def test_a_piece_is_never_put_inside_a_piece():
    wall = socketed("Wall")
    collection = collected(wall, in_scene=True)
    collected(socketed("Half"))
    layers = bpy.context.view_layer.layer_collection.children
    bpy.context.view_layer.active_layer_collection = layers["Wall"]
    for name in ("Wall", "Half"):
        select(wall)
        assert attach(name).name not in collection.objects


def test_undo_takes_a_whole_run_away(kit):
    bpy.ops.ed.undo_push()
    ops.attach_piece("EXEC_DEFAULT", True, piece="Wall", count=5)
    bpy.ops.ed.undo_push()
    while pieces():
        bpy.ops.ed.undo()
    attach("Corner")
    assert len(open_ends()) == 2


def test_a_level_bakes_and_is_built_on_afterwards(kit):
    attach("Floor", count=2)
    tile = bpy.context.object
    ball = body(cube("Ball", location=(4, 0, 2)))
    ops.bake()
    assert where(ball, 49)[2] == near(0.5, 0.01)
    select(tile)
    assert attach("Floor").location[:] == (8, 0, 0)


def test_edits_go_by_where_a_piece_was_put_and_not_by_the_preview(scene, kit):
    next(obj for obj in kit["Wall"].objects if obj.data).hitchpoint.body.motion = "DYNAMIC"
    wall = attach("Wall", count=2)
    ops.bake()
    scene.frame_set(15)
    assert where(wall)[2] < -1
    assert attach("Wall").location[:] == (8, 0, 0)
    select(wall)
    ops.swap_piece(piece="Tee")
    ops.drag_piece(offset=(0, 5, 0))
    ops.clear_bake()
    assert where(wall) == near((4, 5, 0), 1e-5)


@pytest.mark.parametrize("scale", [(-1, 1, 1), (1, -1, 1), (-2, 2, 2), (1, 1, 2)])
def test_a_mirrored_piece_is_built_on_and_swapped(kit, scale):
    corner = instance("First", kit["Corner"], turn=0.7)
    corner.scale = scale
    for _ in range(2):
        select(corner)
        assert world(attach("Wall"))[2, 2] > 0.99
    select(corner)
    ops.swap_piece(piece="Tee")
    assert joints() == 2 and corner.scale[:] == scale and problems() == []


def test_the_dungeon_kit():
    for name in ("wall.gltf.glb", "wall_corner.gltf.glb", "wall_doorway.glb", "wall_half.gltf.glb"):
        bpy.ops.import_scene.gltf(filepath=asset(f"dungeon/{name}"))
    select(*bpy.data.objects)
    ops.add_side_sockets()
    ops.make_pieces()
    for side in ("wall", "wall_doorway", "wall_half", "wall"):
        attach(side, count=2 if side == "wall_half" else 1)
        attach("wall_corner")
    assert open_ends() == [] and problems() == []
