"""A level of pieces: taken sockets, open ends in the overlay, and stacked and misaligned pieces."""

import math

import bpy
import pytest
from builders import near
from kit_pieces import SHAPES, collected, instance, model, socketed
from scenes import *


def listed():
    ops.check()
    return [(each.code, each.subject) for each in bpy.context.window_manager.hitchpoint.problems]


def first_problem():
    return bpy.context.window_manager.hitchpoint.problems[0]


def run_of(count, unit=1):
    """Walls along X. Their original is in the scene, under the first."""
    wall = collected(socketed("Wall", scale=(1 / unit,) * 3), in_scene=True)
    return [instance(f"W{index}", wall, (4 * index / unit, 0, 0)) for index in range(count)]


def ends(obj):
    return {each.name[-2:]: each for each in obj.children}


def test_a_taken_socket_is_refused_and_a_piece_offers_its_open_one():
    _, middle, last, spare = run_of(4)
    spare.location = 7, 3, 0
    select(spare, middle)
    before = snapshot()
    with pytest.raises(RuntimeError, match=r'"W1/Wall .X" is taken by "W2/Wall -X".* "W2"'):
        ops.snap_together()
    assert snapshot() == before
    for _ in range(2):  # Its own place isn't taken from it.
        select(spare, last)
        ops.snap_together()
        assert where(spare) == near((12, 0, 0), 1e-5)


def test_a_hidden_original_takes_no_socket():
    near_origin, spare = run_of(2)
    near_origin.location.x, spare.location = 4, (-3, 1, 0)
    bpy.context.view_layer.layer_collection.children["Wall"].hide_viewport = True
    select(spare, near_origin)
    ops.snap_together()
    assert where(spare) == near((0, 0, 0), 1e-5)


@pytest.mark.parametrize("count", [3, 70])
def test_only_open_ends_are_bold(scene, count):
    pieces = run_of(count)
    bpy.context.view_layer.layer_collection.children["Wall"].exclude = True
    scene.hitchpoint.overlay.ranges = False
    select()

    def bold_at():
        bpy.context.view_layer.update()
        now = installed("addon.scene.snapshot").SceneSnapshot(scene, bpy.context.view_layer)
        layers = installed("addon.overlay.build").compose(now).arrays()
        assert 2 in layers["fine"][0][:, 0].round()
        return set((layers["bold"][0][:, 0] / 2).round() * 2)

    assert bold_at() == {-2, 4 * count - 2}
    pieces[-1].hide_set(True)
    assert bold_at() == {-2}
    pieces[-1].location.y = 1
    assert bold_at() == {-2, 4 * count - 6}


@pytest.mark.parametrize("unit", [1, 0.01])
@pytest.mark.parametrize(
    ("offset", "words"),
    [((0, 0.17, 0), "17 cm out of line"), ((0.03, 0, 0), "3 cm apart"), ((-0.2, 0, 0), "past")],
)
def test_the_smaller_run_is_moved_to_meet_the_larger(scene, unit, offset, words):
    scene.unit_settings.scale_length = unit
    pieces = run_of(5, unit)
    assert listed() == []
    for piece in pieces[:2]:
        piece.location = np.add(piece.location, np.divide(offset, -unit))
    assert listed() == [("MISALIGNED", "W1/Wall +X")] and words in first_problem().text
    ops.fix_problem(index=0)
    assert listed() == []
    assert [where(each) * unit for each in pieces] == near([(4 * n, 0, 0) for n in range(5)], 1e-4)


def test_a_fix_keeps_the_turn_that_symmetry_allows():
    _, second = run_of(2)
    configure(bpy.data.objects["Wall -X"], symmetry=4)
    second.location.y, second.rotation_euler.x = 0.1, 1.5
    assert listed() == [("MISALIGNED", "W1/Wall -X")]
    ops.fix_problem(index=0)
    assert second.rotation_euler[:] == near((math.pi / 2, 0, 0), 1e-5)


def test_a_ring_that_does_not_close_says_by_how_much():
    corner = collected(socketed("Corner"))
    for turn in range(3):
        instance(f"C{turn}", corner, turn=turn * math.pi / 2).location = (
            2 * np.sign(math.cos((turn + 0.5) * math.pi / 2)),
            2 * np.sign(math.sin((turn + 0.5) * math.pi / 2)),
            0,
        )
    last = socketed("Last", SHAPES["Corner"], location=(2, -2, 0))
    last.rotation_euler.z = -math.pi / 2
    assert listed() == []
    ends(last)["-X"].location.x += 0.25
    assert [code for code, _ in listed()] == ["MISALIGNED"] and not first_problem().fix
    assert "25 cm apart" in first_problem().text and "ring" in first_problem().text


@pytest.mark.parametrize("gap", [0.5, 4])
def test_room_between_pieces_is_no_problem(gap):
    socketed("Wall"), socketed("Next", SHAPES["Wall"], location=(4 + gap, 0, 0))
    assert listed() == []


def test_a_neutral_that_faces_into_its_piece_is_the_one_flipped():
    wrong = ends(socketed("A", SHAPES["Wall"]))["+X"]
    socketed("B", SHAPES["Wall"], location=(4, 0, 0))
    select(wrong)
    with pytest.raises(RuntimeError, match="no opposite"):
        ops.flip_socket(direction=False, polarity=True)
    ops.flip_socket(polarity=True)
    assert listed() == [("OPPOSITE", "A +X")]
    ops.fix_problem(index=0)
    assert listed() == [] and world(wrong)[:3, 2] == near((1, 0, 0), 1e-5)


def test_a_neutral_with_only_a_male_has_no_partner():
    configure(point("End", body(cube("A"), "STATIC"), kind="SOCKET"), polarity="NEUTRAL")
    assert listed() == []
    point("Pin", body(cube("B", location=(5, 0, 0)), "STATIC"), kind="SOCKET")
    assert listed() == [("NO_PARTNER", "End"), ("NO_PARTNER", "Pin")]
    ops.fix_problem(index=1)
    assert listed() == []


def test_an_asset_with_a_male_and_a_female_mates_with_its_copies():
    wall = socketed("Wall")
    configure(ends(wall)["+X"], polarity="MALE"), configure(ends(wall)["-X"], polarity="FEMALE")
    collection = collected(wall, in_scene=True)
    assert [code for code, _ in listed()] == ["NO_PARTNER"] * 2
    collection.asset_mark()
    assert listed() == []


def test_pieces_linked_from_a_library_are_checked_and_fixed(tmp_path):
    path = str(tmp_path / "kit.blend")
    bpy.data.libraries.write(path, {collected(socketed("Wall"))})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(path, link=True) as (_, linked):
        linked.collections = ["Wall"]
    for name, x in (("A", 0), ("B", 0), ("C", 4.2)):
        instance(name, linked.collections[0], (x, 0, 0))
    assert listed() == [("STACKED", "B"), ("MISALIGNED", "C/Wall -X")]
    ops.fix_problem(index=0), ops.fix_problem(index=0)
    assert listed() == [] and where(bpy.data.objects["C"]) == near((4, 0, 0), 1e-5)


def test_presets_mirrors_and_copied_settings_keep_a_neutral_what_it_is():
    wall = socketed("Half")
    far, start = configure(ends(wall)["+X"], symmetry=4), ends(wall)["-X"]
    select(far)
    ops.apply_preset(name="Plug")
    select(start, far)
    ops.copy_settings()
    select(far)
    ops.mirror_points(axis="X")
    mirrored = bpy.context.object
    for each in (far, start, mirrored):
        assert (each.hitchpoint.socket.polarity, each.hitchpoint.socket.symmetry) == ("NEUTRAL", 4)
    assert near([(0, 0, 1), (-1, 0, 0), (-2, 0, 0)], 1e-5) == world(mirrored)[:3, 1:].T


@pytest.mark.parametrize("turn", [0, math.pi])
def test_an_instance_inside_its_copy_is_deleted(turn):
    pieces = run_of(3)
    instance("W1.001", pieces[0].instance_collection, (4, 0, 0), turn)
    assert listed() == [("STACKED", "W1.001")] and first_problem().other == "W1"
    ops.fix_problem(index=0)
    assert listed() == [] and "W1.001" not in bpy.data.objects and "W1" in bpy.data.objects


@pytest.mark.parametrize("motion", ["STATIC", "DYNAMIC"])
def test_a_duplicated_model_is_deleted_with_its_sockets(motion):
    wall = configure(socketed("Wall"), motion=motion, shape="BOX")
    socketed("Half", location=(2, 0, 0))
    names = set(bpy.data.objects.keys())
    select(*wall.children, wall)
    bpy.ops.object.duplicate()
    assert listed() == [("STACKED", "Wall.001")]
    ops.fix_problem(index=0)
    assert set(bpy.data.objects.keys()) == names


def test_a_copy_that_carries_something_else_is_not_deleted():
    socketed("Wall")
    point("Perch", body(model("Other", SHAPES["Wall"]), "STATIC"), (0, 0, 5))
    assert listed() == [("STACKED", "Other")] and not first_problem().fix


def test_pieces_that_cross_or_fill_each_other_out_are_not_stacked():
    wall, corner = collected(socketed("Wall")), collected(socketed("Corner"))
    instance("A", wall), instance("B", wall, turn=math.pi / 2)
    instance("C", corner, (20, 0, 0)), instance("D", corner, (18.2, -1.8, 0), math.pi)
    assert listed() == []


def test_a_bake_joins_neutrals_at_a_quarter_turn_and_gltf_brings_them_back(tmp_path):
    socketed("Wall")
    beam = socketed("Beam", SHAPES["Half"], location=(2, 0, 0))
    beam.rotation_euler.x = math.pi / 2
    configure(beam, motion="DYNAMIC", shape="BOX")
    end = configure(ends(beam)["-X"], collision=False)
    assert listed() == [("NEARLY_MATED", "Beam -X")]
    configure(end, symmetry=4)
    assert listed() == []
    ops.bake()
    assert world(beam, 40) == near(world(beam, 1), 1e-3)
    assert [(j.male, j.female) for j in bpy.context.scene.hitchpoint.joints] == [
        ("Beam -X", "Wall +X")
    ]
    configure(end, symmetry=2)
    assert bpy.context.scene.hitchpoint.is_out_of_date
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "kit.glb"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "kit.glb"))
    settings = bpy.data.objects["Beam -X"].hitchpoint.socket
    assert (settings.polarity, settings.symmetry) == ("NEUTRAL", 2)
