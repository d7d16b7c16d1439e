"""Cue markers, events, and keeping the preview up to date."""

import html
import random
import re

import bpy
import pytest
from builders import near
from scenes import *


def settle():
    while installed("addon.handlers").settle(bpy.context):
        pass


def markers(scene):
    return sorted((marker.frame, marker.name) for marker in scene.timeline_markers)


def test_markers_follow_cues_and_cues_follow_markers(scene):
    scene.timeline_markers.new("Sit: Rider", frame=5)
    turntable_ride()
    cues, (_, sit, leave) = scene.hitchpoint.cues, scene.timeline_markers
    cues[0].frame, leave.frame = 8, 30
    assert sit.frame == 8 and exported()["cues"][1]["time"] == near(29 / 24)
    scene.timeline_markers.remove(leave)
    bpy.data.objects["Rider"].name = "Ann"
    settle()
    assert markers(scene) == [(5, "Sit: Rider"), (8, "Sit: Ann"), (30, "Leave: Ann")]
    ops.remove_cue()
    assert markers(scene) == [(5, "Sit: Rider"), (8, "Sit: Ann")]
    scene.hitchpoint.show_markers = False
    assert markers(scene) == [(5, "Sit: Rider")] and len(cues) == 1


def test_a_copy_of_a_marker_copies_its_cue(scene):
    body(cube("Crate"))
    ops.add_cue(action="PUSH", frame=3, impulse=(1, 2, 3))
    copy, [marker] = scene.timeline_markers.new("Copy", frame=20), scene.timeline_markers[:1]
    copy.hitchpoint_cue, copy.hitchpoint_frame = marker.hitchpoint_cue, marker.hitchpoint_frame
    settle()
    first, second = exported()["cues"]
    assert second == {**first, "time": near(19 / 24)}


def test_each_of_many_cues_keeps_its_own_marker_through_any_edits(scene):
    body(cube("Crate"))
    chance, cues, shown = random.Random(1), scene.hitchpoint.cues, scene.timeline_markers
    for frame in range(30):
        ops.add_cue(action="PUSH", frame=frame)
    for step in range(100, 300):
        marker = chance.choice(shown)
        if step % 4 == 0:  # The count stays the same, and the others move up the list.
            shown.remove(marker)
            shown.new("Mine", frame=0)
        elif step % 4 == 1 and marker.hitchpoint_cue:
            copy = shown.new("Copy", frame=step + 1000)
            copy.hitchpoint_cue, copy.hitchpoint_frame = marker.hitchpoint_cue, marker.frame
            installed("addon.properties.markers").sync(scene)
            assert cues[-1].frame == step + 1000
        else:
            installed("addon.properties.markers").sync(scene)
        cue = chance.choice(cues)
        cue.frame = step
        assert all(m.frame == step for m in shown if m.hitchpoint_cue == cue.uid)
    settle()
    ours = sorted((each.hitchpoint_cue, each.frame) for each in shown if each.hitchpoint_cue)
    assert ours == sorted((cue.uid, cue.frame) for cue in cues)


@pytest.mark.parametrize(("fps", "rate", "first"), [(24, 60, 1), (25, 30, 0), (30, 35, 3)])
def test_an_event_has_one_frame_number_everywhere(scene, tmp_path, fps, rate, first):
    scene.render.fps, scene.hitchpoint.rate = fps, rate
    scene.frame_start, scene.frame_end = first, 48
    turntable_ride()
    character("Late", location=(9, 0, 0.9))
    for frame in range(6, 25):
        ops.add_cue(action="SIT", frame=frame, subject="Late", target="Seat")
    ops.bake()
    data, page = scene.hitchpoint, tmp_path / "ride.html"
    ops.analyze_ride()
    ops.export_ride_report(filepath=str(page))
    text = html.unescape(page.read_text(encoding="utf-8"))
    rows = re.findall(r"<td[^>]*>([\d–]+)</td><td[^>]*>([^<]+)</td>", text)
    assert rows[-len(data.events) :] == [(str(e.frame), e.text) for e in data.events]
    refusals = [f"Frame {e.frame}: {e.text}" for e in data.events if e.type == "refused"]
    assert len(refusals) == 19 and set(refusals) <= {each.text for each in data.messages}
    for note in data.ride.notes:
        if note.kind != "fit":
            when = "–".join(dict.fromkeys(map(str, (note.first_frame, note.last_frame))))
            assert (when, note.text) in rows
    [ride] = data.ride.riders
    assert ride.first_frame == data.events[0].frame
    assert f"frames {ride.first_frame} to {ride.last_frame}" in text


def test_one_click_cues_take_their_objects_from_the_selection(scene):
    car = body(cube("Car"), "STATIC")
    left, right = point("Left", car), point("Right", car)
    assert not ops.sit_now.poll()
    ann, bob = character("Ann"), character("Bob")
    select(ann)
    ops.make_grabber()
    select(ann, car)
    with pytest.raises(RuntimeError, match="more than one seat"):
        ops.sit_now()
    for frame, operator, chosen in (
        (2, ops.sit_now, (cube("Hat", parent=bob), right)),
        (3, ops.sit_now, (left, ann)),
        (4, ops.leave_now, (right,)),
        (5, ops.grab_now, ()),
        (6, ops.throw_now, (ann,)),
    ):
        scene.frame_set(frame)
        select(*chosen)
        operator()
    cues = [
        (c.frame, c.action, c.subject.name, c.target and c.target.name)
        for c in scene.hitchpoint.cues
    ]
    assert cues == [
        (2, "SIT", "Bob", "Right"),
        (3, "SIT", "Ann", "Left"),
        (4, "DETACH", "Bob", None),
        (5, "GRAB", "Grabber", None),
        (6, "THROW", "Grabber", None),
    ]


def test_clicking_an_event_goes_to_it_even_after_a_rename(scene):
    _, seat, rider = turntable_ride()
    ops.bake()
    events = [(event.frame, event.text) for event in scene.hitchpoint.events]
    assert events == [(5, "Rider sits in Seat"), (25, "Rider leaves Seat")]
    seat.name = "Renamed"
    scene.hitchpoint.active_event_index = 1
    assert scene.frame_current == 25 and set(bpy.context.selected_objects) == {seat, rider}


def _move_key(table):
    curve = list(installed("addon.blender.animation").all_curves(table))[2]
    curve.keyframe_points[1].co.y = 5
    curve.id_data.update_tag()


def _move_vertex(table):
    table.data.vertices[0].co.x += 1
    table.data.update()


EDITS = {
    "setting": lambda table, seat, scene: configure(seat, ease=1),
    "point": lambda table, seat, scene: setattr(seat, "location", (1, 0, 0)),
    "key": lambda table, seat, scene: _move_key(table),
    "mesh": lambda table, seat, scene: _move_vertex(table),
    "modifier": lambda table, seat, scene: table.modifiers.new("More", "ARRAY"),
    "cue": lambda table, seat, scene: setattr(scene.hitchpoint.cues[0], "frame", 9),
    "fewer cues": lambda table, seat, scene: ops.remove_cue(),
    "range": lambda table, seat, scene: setattr(scene, "frame_end", 60),
    "gravity": lambda table, seat, scene: setattr(scene, "use_gravity", False),
    "new body": lambda table, seat, scene: body(cube("Crate")),
    "deleted": lambda table, seat, scene: bpy.data.objects.remove(seat),
    "parent": lambda table, seat, scene: setattr(table, "parent", add("Root", location=(1, 0, 0))),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_puts_the_preview_out_of_date(scene, edit):
    table, seat, _ = turntable_ride()
    ops.bake()
    assert not scene.hitchpoint.is_out_of_date
    EDITS[edit](table, seat, scene)
    bpy.context.view_layer.update()
    assert scene.hitchpoint.is_out_of_date


def test_what_changes_nothing_leaves_it_up_to_date(scene, tmp_path):
    table, seat, _ = turntable_ride()
    ops.add_mannequin()
    ops.add_cue(action="SIT", frame=30, target="Seat")
    ops.bake()
    seat.location.x += 1
    bpy.context.view_layer.update()
    seat.location.x -= 1
    scene.frame_set(33)
    select(cube("Scenery"), table)
    table.hide_set(True)
    scene.hitchpoint.overlay.shapes = False
    bpy.context.view_layer.update()
    assert not scene.hitchpoint.is_out_of_date
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert not bpy.context.scene.hitchpoint.is_out_of_date


def test_a_moved_object_shows_the_move_and_a_duplicate_is_its_own(scene):
    floor()
    root = add("Root")
    crate = body(cube("Crate", location=(0, 0, 3), parent=root))
    ops.bake()
    scene.frame_set(49)
    for moved in (crate, root):
        moved.location.x = 2
        assert where(crate) == near((2, 0, 3))
        with pytest.raises(RuntimeError, match="moved since the bake"):
            ops.apply_bake()
        moved.location.x = 0
        assert where(crate) == near((0, 0, 0.5), 0.01)
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    assert (where(copy), where(crate)) == (near((0, 0, 3)), near((0, 0, 0.5), 0.01))
    settle()
    assert len(copy.constraints) == 0 and len(crate.constraints) == 1


def test_auto_update_bakes_after_an_edit_and_keeps_the_preview_on_an_error(scene):
    _, seat, rider = turntable_ride()
    scene.hitchpoint.auto_update, status = True, bpy.context.window_manager.hitchpoint
    seat.location.x = 3
    settle()
    assert np.hypot(*where(rider, 10)[:2]) == near(3, 1e-3) and not scene.hitchpoint.is_out_of_date
    configure(seat, restore_mode="EXIT_POINT")
    settle()
    assert "needs a restore_reference" in status.update_error
    assert np.hypot(*where(rider, 10)[:2]) == near(3, 1e-3)
    configure(seat, restore_mode="NONE")
    ops.clear_bake()
    settle()
    assert (status.update_error, scene.hitchpoint.bake_summary) == ("", "")


def test_auto_update_carries_a_bake_over_from_one_slice_to_the_next(scene, monkeypatch):
    monkeypatch.setattr(installed("addon.bake.updating"), "_SLICE_SECONDS", 0)
    _, seat, _ = turntable_ride()
    scene.hitchpoint.auto_update = True
    seat.location.x = 3
    slices = [installed("addon.handlers").settle(bpy.context) for _ in range(300)]
    assert slices[:2] == [True, True] and not slices[-1] and not scene.hitchpoint.is_out_of_date


@pytest.mark.parametrize("how", ["automatically", "in Edit Mode"])
def test_undo_after_a_bake_that_no_step_holds_brings_the_preview_back(scene, how):
    """The rig's constraints would be left pointing at freed proxies, which crashes Blender."""
    table, _, _ = turntable_ride()
    ops.add_mannequin()
    ops.add_cue(action="SIT", frame=30, target="Seat")
    select(table)
    scene.hitchpoint.auto_update = how == "automatically"
    ops.bake()
    for ease in (0.1, 0.2):
        configure(bpy.data.objects["Seat"], ease=ease)
        bpy.ops.ed.undo_push()
    if how == "in Edit Mode":
        bpy.ops.object.editmode_toggle()
        ops.bake()
        bpy.ops.ed.undo_push()
        bpy.ops.ed.undo()
    settle()
    bpy.ops.ed.undo()
    settle()
    objects = bpy.data.objects
    assert (
        objects["Seat"].hitchpoint.seat.ease == near(0.1)
        and not bpy.context.scene.hitchpoint.is_out_of_date
    )
    assert where(objects["Mannequin"], 45)[:2] == near(where(objects["Seat"])[:2], 1e-3)
