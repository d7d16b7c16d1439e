"""Making a kit's pieces, and attaching, swapping and dragging them, from a script."""

import math

import bpy
import numpy as np
import pytest
from builders import near
from kit_pieces import SHAPES, collected, instance, model, socketed
from mathutils import Matrix, Vector
from scenes import *


@pytest.fixture
def kit():
    select(*(model(name, location=(7 * row, 30, 1)) for row, name in enumerate(SHAPES)))
    ops.add_side_sockets(type="wall")
    ops.make_pieces()
    return bpy.data.collections


def level():
    scene_snapshot = installed("addon.scene.snapshot").SceneSnapshot
    return installed("addon.kits.level").Level(
        scene_snapshot(bpy.context.scene, bpy.context.view_layer)
    )


def open_ends():
    return sorted(tuple(np.round(end.pose.position, 4) + 0.0) for end in level().open_ends())


def joints():
    return len(level().partners) // 2


def pieces():
    return [obj for obj in bpy.context.scene.objects if obj.instance_collection]


def attach(piece, **options):
    assert ops.attach_piece(piece=piece, **options) == {"FINISHED"}
    return bpy.context.object


def problems():
    return [finding.message for finding in installed("addon.checks").find(bpy.context)]


def refused(operator, text, **options):
    before = snapshot()
    with pytest.raises(RuntimeError, match=text):
        operator(**options)
    assert snapshot() == before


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


def offered():
    cards, sites = installed("addon.kits.cards"), installed("addon.kits.sites")
    site = sites.on_object(level(), bpy.context.object)
    found = list(
        cards.offers(bpy.context, lambda piece: cards.for_attaching(site, piece), site.part)
    )
    return [card for each, _ in found for card in each], [
        text for _, each in found for text in each
    ]


def test_each_card_gives_the_piece_that_its_ghost_showed(kit):
    wall = attach("Wall")
    cards, _ = offered()
    captions = [(card.piece.name, card.placements[0].caption) for card in cards]
    assert [text for name, text in captions if name in ("Corner", "Tee", "Wall")] == [
        "Right", "Left", "Ahead, Right", "Left, Ahead", "Left, Right", "Ahead",
    ]  # fmt: skip
    for card in cards:
        for matrix, _, next_socket, turn, _ in card.placements:
            select(wall)
            added = attach(card.piece.key, next_socket=next_socket, turn=turn)
            assert world(added) == near(matrix, 1e-5)
            bpy.data.objects.remove(added)


def test_the_chooser_scrolls_and_searches(kit):
    attach("Wall")
    cards, _ = offered()
    chooser = installed("addon.kits.chooser")
    shelf = chooser.Chooser("", iter([(cards, [])]), chooser.Rectangle(0, 0, 350, 300), (0, 290), 1)
    shelf.scroll(1)
    assert [card.piece.name for card, _ in shelf.shown()] == [c.piece.name for c in cards[3:6]]
    assert all(shelf.box.holds(box.x + box.width, box.y) for _, box in shelf.shown())
    shelf.find("WAL")
    assert [card.piece.name for card, _ in shelf.shown()] == ["Wall"] == [shelf.hovered.piece.name]


@pytest.fixture
def library(tmp_path):
    """An asset library with a corner, a collection that isn't an asset, and a damaged file."""
    select(socketed("Corner", location=(9, 9, 0)))
    ops.make_pieces(use_assets=True)
    blocks = {bpy.data.collections["Corner"], collected(socketed("Tee"))}
    (tmp_path / "walls").mkdir()
    bpy.data.libraries.write(str(tmp_path / "walls" / "kit.blend"), blocks)
    (tmp_path / "broken.blend").write_bytes(b"BLENDER nothing")
    bpy.ops.wm.read_homefile(use_empty=True)
    listed = bpy.context.preferences.filepaths.asset_libraries
    added = listed.new(name="Kits", directory=str(tmp_path))
    yield added, tmp_path / "walls" / "kit.blend"
    listed.remove(added)


@pytest.mark.parametrize("method", ["LINK", "APPEND"])
def test_pieces_from_an_asset_library(library, method):
    entry, path = library
    entry.import_method, content = method, path.read_bytes()
    collected(socketed("Wall"))
    select()
    attach("Wall")
    before = snapshot()
    cards, [fault] = offered()
    assert snapshot() == before and not bpy.data.libraries and "broken.blend" in fault
    assert [card.piece.name for card in cards] == ["Wall", "Corner", "Corner"]
    assert cards[1].look.preview is not None and len(cards[1].look.surface.triangles) == 24
    refused(ops.attach_piece, "no asset", piece="Tee", library=str(path))
    refused(ops.attach_piece, "read", piece="Tee", library=str(path) + "1")
    for _ in range(2):
        corner = attach("Corner", library=cards[1].piece.library).instance_collection
    attach("Corner")
    assert (
        joints() == 3
        and bpy.data.collections.keys().count("Corner") == 1 == len(bpy.data.collections) - 1
    )
    assert bool(corner.library) == (method == "LINK") and path.read_bytes() == content
    assert len(offered()[0]) == 3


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
