"""Swapping and dragging the pieces of a level, from a script."""

import math

import bpy
import numpy as np
from builders import near
from kit_building import *
from kit_pieces import SHAPES, collected, instance, socketed
from mathutils import Matrix
from scenes import *


def test_a_swap_keeps_the_object_and_both_mates(kit):
    offset = socketed("Offset", [((4, 0.4, 3), (2, 0, 1.5))])  # Its origin is at one end.
    collected(offset)
    select()
    attach("Wall", count=3)
    middle = pieces()[1]
    select(middle)
    ops.swap_piece(piece="Tee")
    assert (middle.instance_collection, middle.location[:], joints()) == (kit["Tee"], (4, 0, 0), 2)
    ops.swap_piece(piece="Tee", next_socket=1)
    assert (4, 2, 0) in open_ends() and joints() == 2
    ops.swap_piece(piece="Offset")
    assert open_ends() == [(-2, 0, 0), (10, 0, 0)]


def test_a_corner_is_swapped_for_the_way_of_a_t_that_keeps_both(kit):
    attach("Wall")
    corner = attach("Corner", next_socket=1)
    attach("Wall")
    select(corner)
    ops.swap_piece(piece="Tee")
    assert joints() == 2 and len(open_ends()) == 3


def test_a_run_swapped_for_shorter_pieces_closes_up(kit, capfd):
    attach("Wall", count=5)
    select(*pieces()[1:4])
    ops.swap_piece(piece="Half")
    assert open_ends() == [(-2, 0, 0), (6, 0, 0), (12, 0, 0), (18, 0, 0)]
    assert "1 joint is open" in capfd.readouterr().out


def test_swaps_that_are_refused(scene, kit):
    attach("Wall")
    last = attach("Wall")
    last.constraints.new("LIMIT_LOCATION")
    refused(ops.swap_piece, "constraint", piece="Half")
    room = bpy.data.collections.new("Room")
    room.objects.link(last)
    last.constraints.clear()
    refused(ops.swap_piece, "contain itself", piece="Room")


def drag(obj):
    return installed("addon.kits.dragging").Drag(level(), obj)


FROM_ABOVE = np.diag([20.0, 20, 0, 1])  # 20 pixels to the metre.


def test_a_drag_snaps_to_the_nearest_open_socket_that_suits(kit):
    attach("Wall", count=2)
    pipe = socketed("Pipe", SHAPES["Wall"], location=(0, 6, 0))
    for socket in pipe.children:
        socket.hitchpoint.socket.type = "pipe"
    corner = instance("Loose", kit["Corner"], (20, 0, 0))
    held = drag(corner)
    for offset in ((-16, 0.2, 0), (-16, 6, 0), (-5, 0, 0)):  # Taken, another type, and too far.
        held.follow(offset, FROM_ABOVE, 30)
        assert held.snap is None
    held.follow((-11.5, 0.4, 0), FROM_ABOVE, 30)
    assert held.move.point((20, 0, 0)) == near((8, 0, 0), 1e-9) and corner.location.x == 20
    held.next_socket()
    held.follow((-11.6, 0.4, 0), FROM_ABOVE, 30)
    held.let_go()
    assert (8, 2, 0) in open_ends()


def test_a_selection_is_dragged_as_one_and_frees_its_own_mate(kit):
    attach("Wall", count=3)
    first, second, third = pieces()
    select(second, third)
    held = drag(third)
    held.follow((0.3, 0, 0), FROM_ABOVE, 30)
    assert held.snap.target.body.outermost.obj == first
    held.follow((-12.2, 0, 0), FROM_ABOVE, 30)
    held.let_go()
    assert open_ends() == [(-10, 0, 0), (2, 0, 0)]


def test_a_drag_from_a_script(kit):
    attach("Wall", count=2)
    loose = instance("Loose", kit["Wall"], (0, 9, 0))
    select(loose)
    ops.drag_piece(offset=(1, 0, 0), turn=math.pi / 2)
    assert (1, 11, 0) in open_ends()
    first, second, _ = (obj.name for obj in pieces())
    refused(ops.drag_piece, "is taken", socket="Loose/Wall -X", target=f"{first}/Wall +X")
    ops.drag_piece(socket="Loose/Wall -X", target=f"{second}/Wall +X")
    assert world(loose) == near(np.array(Matrix.Translation((8, 0, 0))), 1e-6)
