"""Kits, furniture, doors and grab points, used together."""

import pytest
from furniture import *
from kit_pieces import collected, instance, model, socketed
from scenes import *

JAMBS = [((1.4, 0.4, 3), (x, 0, 1.5)) for x in (-1.3, 1.3)]


def problems():
    ops.check()
    return [each.text for each in bpy.context.window_manager.hitchpoint.problems]


def doorways():
    """A run of two instances of a frame with a hinged door."""
    frame = socketed("Doorway", JAMBS)
    model("Door", [((1.1, 0.1, 2), (0, 0, 1.05))], parent=frame)
    click = {"location": (-0.53, -0.05, 1), "normal": (0, -1, 0)}
    ops.place_point(object="Door", kind="SOCKET", preset="Door Hinge", **click)
    select(frame)
    ops.make_pieces()
    ops.attach_piece(piece="Doorway", count=2)
    return bpy.context.object


@pytest.mark.parametrize("first", ["find_seats", "add_side_sockets"])
def test_a_grab_point_frees_a_model_that_any_tool_made_static(first):
    stool = build("Stool", *STOOL)
    select(stool)
    getattr(ops, first)()
    assert stool.hitchpoint.body.motion == "STATIC"
    ops.place_point(object="Stool", kind="GRAB", location=(0.18, 0, 0.43), normal=(1, 0, 0))
    assert stool.hitchpoint.body.motion == "DYNAMIC"


def test_a_level_with_shut_doors_bakes_and_an_opened_one_must_be_real(scene):
    last = doorways()
    ball = body(cube("Ball", (0.2,) * 3, location=(0, 5, 9)), "DYNAMIC")
    ops.bake()
    assert where(ball, 20)[2] < 8 and not last.constraints and not problems()
    ball.location = last.matrix_world @ Vector((0.3, 1, 1.5))
    configure(ball, linear_velocity=(0, -5, 0), mass=50)
    with pytest.raises(RuntimeError, match=rf'at frame \d+. Select "{last.name}".*Keep Hierarchy'):
        ops.bake()
    select(last)
    bpy.ops.object.duplicates_make_real(use_hierarchy=True)
    ops.bake()
    door = bpy.data.objects["Door.001"]
    assert where(door, 20, (0.5, 0, 1))[1] < -0.2 and not problems()


def test_an_import_says_once_that_instances_are_left_alone(tmp_path, capfd):
    doorways()
    path = str(tmp_path / "level.json")
    ops.export_attachments(filepath=path)
    with pytest.raises(RuntimeError, match=r'and 3 more were left.*model in "Doorway"'):
        ops.import_attachments(filepath=path)
    [seat] = found_on(build("Chair", *CHAIR, location=(0, 3, 0)))
    ops.export_attachments(filepath=path)
    bpy.data.objects.remove(seat)
    capfd.readouterr()
    ops.import_attachments(filepath=path)
    assert len(seats()) == 1 and "".join(capfd.readouterr()).count("Warning") == 1


def test_an_excluded_piece_is_not_exported_as_empty_in_silence(tmp_path, capfd):
    doorways()
    ops.export_attachments(filepath=str(tmp_path / "piece.json"), collection="Doorway")
    assert "tick its collection in the Outliner" in "".join(capfd.readouterr())


def test_a_cue_says_when_its_seat_was_swapped_away():
    [seat] = found_on(build("Chair", *CHAIR))
    chair = instance("Piece", collected(seat.parent))
    collected(socketed("Wall"))
    ops.add_mannequin()
    ops.add_cue(action="SIT", frame=1, subject=bpy.context.object.name, target="Piece/Seat")
    select(chair)
    ops.swap_piece(piece="Wall")
    assert any('"Piece" no longer has its target, "Seat"' in text for text in problems())


def test_a_child_lies_further_up_a_bed_to_reach_the_pillow(scene):
    pillow = (0.6, 0.35, 0.07), (0, 0.8, 0.485)
    [seat] = found_on(build("Bed", *BED[:2], pillow))
    ops.add_mannequin(height=1.2)
    child = scene.hitchpoint.overlay.sitter = bpy.context.object
    ops.add_cue(action="SIT", frame=1, subject=child.name, target=seat.name)
    ops.bake()
    scene.frame_set(30)
    _, y, z = child.matrix_world @ child.pose.bones["head"].center
    assert y > 0.625 and z > 0.52 and not clipping()
