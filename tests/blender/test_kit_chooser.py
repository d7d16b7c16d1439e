"""The pieces that the chooser offers, from this file and from asset libraries."""

import bpy
import pytest
from builders import near
from kit_building import *
from kit_pieces import collected, socketed
from scenes import *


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
