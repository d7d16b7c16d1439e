"""Side sockets, copied sockets, and snapping pieces by them."""

import math

import bpy
import pytest
from builders import near
from kit_pieces import SHAPES, collected, instance, model, socketed
from scenes import *

EVERY_SIDE = {f"{end}_{axis}" for end in ("POS", "NEG") for axis in "XYZ"}


def sockets(obj):
    """By side."""
    return {each.name[-2:]: each for each in obj.children if each.hitchpoint.kind == "SOCKET"}


def axis(obj, index):
    column = world(obj)[:3, index]
    return column / np.linalg.norm(column)


def problems():
    ops.check()
    return [each.text for each in bpy.context.window_manager.hitchpoint.problems]


@pytest.mark.parametrize("unit", [1, 0.01])
@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 0.5, 3), (-2, 1, 1)])
def test_each_side_of_a_model_under_a_root_gets_one_socket_in_line_with_its_origin(
    scene, unit, scale
):
    scene.unit_settings.scale_length = unit
    root = add("Root", location=(5, 6, 7), rotation_euler=(0.3, 0.2, 1), scale=scale)
    parts = [cube("A", (2, 1, 1), parent=root), cube("B", location=(3, 0, 2), parent=root)]
    for _ in range(2):
        select(*parts, root)
        ops.add_side_sockets(sides=EVERY_SIDE, type="wall")
    assert len(root.children) == 8 and root.hitchpoint.body.motion == "STATIC"
    reach = {"+X": 3.5, "-X": -1, "+Y": 0.5, "-Y": -0.5, "+Z": 2.5, "-Z": -0.5}
    for side, socket in sockets(root).items():
        index, settings = "XYZ".index(side[1]), socket.hitchpoint.socket
        assert where(socket) == near(where(root, local=np.eye(3)[index] * reach[side]), 1e-4)
        assert axis(socket, 2) == near(axis(root, index) * np.sign(reach[side]), 1e-5)
        assert axis(socket, 1) == near(axis(root, 1 if index == 2 else 2), 1e-5)
        assert (settings.polarity, settings.type) == ("NEUTRAL", "wall")


def test_a_model_that_came_in_y_up_gets_upright_sockets():
    wall = socketed("Wall", [((4, 3, 0.4), (0, 1.5, 0))], rotation_euler=(math.pi / 2, 0, 0))
    assert [axis(each, 1) for each in sockets(wall).values()] == near([(0, 0, 1)] * 2, 1e-5)


def test_with_no_sides_each_piece_gets_its_own_ends_and_the_heap_is_no_problem():
    pieces = [model(name) for name in SHAPES]
    select(*pieces, add("Lamp"))
    ops.add_side_sockets()
    assert {piece.name: "".join(sorted(sockets(piece))) for piece in pieces} == {
        "Wall": "+X-X",
        "Half": "+X-X",
        "Corner": "-X-Y",
        "Tee": "+X-X-Y",
        "Floor": "+X+Y-X-Y",
    }
    assert problems() == []


def test_a_second_run_moves_its_own_sockets_and_keeps_their_settings():
    wall = socketed("Wall", [*SHAPES["Wall"], ((0.06, 0.1, 0.1), (2, 0, 1))])
    ops.add_side_sockets(sides={"POS_X"}, type="wall")
    end = configure(sockets(wall)["+X"], max_force=7)
    assert where(end) == near((2.03, 0, 0), 1e-5)
    ops.add_side_sockets(sides={"POS_X"}, type="wall", bumps=0.05, align="MIDDLE")
    assert where(end) == near((2, 0, 1.5), 1e-5) and end.hitchpoint.socket.max_force == 7
    assert len(wall.children) == 2


def test_copies_have_the_same_offsets_and_settings_and_are_not_doubled():
    wall = socketed("Wall", location=(0, 9, 0), rotation_euler=(0, 0, 1))
    configure(sockets(wall)["+X"], symmetry=2)
    door = model("Door", SHAPES["Wall"], location=(7, 0, 0))
    for _ in range(2):
        select(door, wall)
        ops.copy_sockets()
    copies = sockets(door)
    assert len(door.children) == 2 and copies["+X"].hitchpoint.socket.symmetry == 2
    assert [where(copies["+X"]), axis(copies["-X"], 2)] == near([(9, 0, 0), (-1, 0, 0)], 1e-5)


def test_refusals_change_nothing():
    good, flat = model("Wall"), model("Half", scale=(1, 0, 1))
    placed = instance("Placed", collected(socketed("Corner")))
    for chosen, operator, options, words in (
        ([good, flat], ops.add_side_sockets, {}, '"Half".* scaled to zero'),
        ([good], ops.add_side_sockets, {"type": " "}, "need a type"),
        ([add("Bare")], ops.add_side_sockets, {}, "has a mesh"),
        ([placed], ops.add_side_sockets, {}, 'collection "Corner"'),
        ([flat, good], ops.copy_sockets, {}, '"Wall" has no sockets'),
    ):
        select(*chosen)
        before = snapshot()
        with pytest.raises(RuntimeError, match=words):
            operator(**options)
        assert snapshot() == before


def test_a_vertex_that_is_no_number_is_refused():
    select(good := model("Half"), broken := model("Tee"))
    broken.data.vertices[0].co.x = math.nan
    with pytest.raises(RuntimeError, match=r"Tee.* not a number"):
        ops.add_side_sockets()
    assert not good.children and good.hitchpoint.kind == "NONE"


def room_gap(kit):
    """Snaps a ring of pieces end to end, and returns how far its last end is from its first."""
    ring = ["wall", "door", "half", "half", "corner", "tee", "corner"]
    ring += ["wall", "wall", "wall", "corner", "wall", "corner"]
    pieces = []
    for name in ring:
        select(kit[name], *kit[name].children_recursive)
        bpy.ops.object.duplicate(linked=True)
        piece = next(obj for obj in bpy.context.selected_objects if not obj.parent)
        ends = {each.name.split(".0")[0][-2:]: each for each in piece.children}
        piece.location.z = 50
        if pieces:
            select(ends["-X"], pieces[-1][1])
            ops.snap_together()
        pieces.append((ends["-X"], ends["-Y" if name == "corner" else "+X"]))
    return math.dist(where(pieces[0][0]), where(pieces[-1][1]))


def test_a_room_of_our_own_pieces_closes():
    names = {"wall": "Wall", "door": "Wall", "half": "Half", "corner": "Corner", "tee": "Tee"}
    kit = {
        key: socketed(key, SHAPES[name], location=(0, 20 * row, 0))
        for row, (key, name) in enumerate(names.items())
    }
    assert room_gap(kit) < 1e-4 and problems() == []


def test_a_room_of_the_dungeon_kit_closes():
    files = {"wall": "wall.gltf", "door": "wall_doorway", "half": "wall_half.gltf"}
    files |= {"corner": "wall_corner.gltf", "tee": "wall_Tsplit.gltf"}
    kit = {}
    for name, file in files.items():
        bpy.ops.import_scene.gltf(filepath=asset(f"dungeon/{file}.glb"))
        kit[name] = next(obj for obj in bpy.context.selected_objects if not obj.parent)
    bpy.ops.object.select_all(action="SELECT")
    ops.add_side_sockets(type="wall")
    assert [len(sockets(piece)) for piece in kit.values()] == [2, 2, 2, 2, 3]
    gap = room_gap(kit)
    assert gap < 1e-4 and problems() == []
