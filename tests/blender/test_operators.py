import sys

import bpy
import pytest
from builders import near
from extension import MODULE
from scenes import *


def test_make_body_suits_each_selected_object_and_leaves_points_alone():
    still, moving, bare = cube("Still"), cube("Moving"), add("Bare")
    animate(moving, "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    seat = point("Seat", still)
    select(still, moving, bare, seat)
    ops.make_body()
    chosen = [
        (obj.hitchpoint.body.motion, obj.hitchpoint.body.shape) for obj in (still, moving, bare)
    ]
    assert chosen == [("DYNAMIC", "HULL"), ("KINEMATIC", "HULL"), ("KINEMATIC", "NONE")]
    assert seat.hitchpoint.kind == "SEAT"


def test_every_value_and_the_version_are_stored_on_creation(scene):
    for obj in turntable_ride():
        group = getattr(obj.hitchpoint, obj.hitchpoint.kind.lower())
        plain = [
            name for name in group.generated if group.bl_rna.properties[name].type != "POINTER"
        ]
        assert obj.hitchpoint.version == 1 and all(map(group.is_property_set, plain))
    assert scene.hitchpoint.version == 1 and scene.hitchpoint.is_property_set("rate")
    assert bpy.data.objects["Rider"].hitchpoint.character.measure


def test_blenders_defaults_are_cores_defaults():
    turntable_ride()
    scenario = installed("core").Scenario.from_dict(exported())
    for thing in scenario.entities():
        stored = bpy.data.objects[thing.name].hitchpoint
        group = getattr(stored, stored.kind.lower())
        for name in set(group.generated) - {"motion", "height", "radius", *group.when_new}:
            assert getattr(thing, name) == getattr(type(thing), name), name


def test_add_point_goes_at_the_cursor_aligned_with_the_body(scene):
    car = body(cube("Car", location=(1, 2, 3), rotation_euler=(0.3, 0, 1), scale=(2, 3, 4)))
    select(cube("Door", parent=car))
    scene.cursor.location = (4, 5, 6)
    ops.add_point(kind="SEAT")
    seat = bpy.context.active_object
    assert (seat.parent, seat.type, seat.hitchpoint.kind) == (car, "EMPTY", "SEAT")
    assert bpy.context.selected_objects == [seat] and where(seat) == near((4, 5, 6), 1e-5)
    assert world(seat)[:3, :3] == near(world(car)[:3, :3] / (2, 3, 4))


def test_make_point_leaves_empties_where_they_stand():
    car = body(cube("Car", location=(1, 2, 3), rotation_euler=(0.3, 0, 1), scale=(2, 3, 4)))
    other = body(cube("Other"))
    loose = add(
        "Loose",
        location=(1, 0, 0),
        parent=add("Group", location=(5, 5, 5), rotation_euler=(1, 0, 0)),
    )
    placed = add("Placed", parent=other)
    start = world(loose)
    select(loose, placed, car)
    ops.make_point(kind="SEAT")
    assert (loose.parent, placed.parent) == (car, other) and world(loose) == near(start, 1e-5)


def test_attaching_to_a_body_keeps_the_pose_unless_given_one():
    _, _, rider = turntable_ride()
    bpy.context.scene.hitchpoint.cues.clear()
    ops.add_cue(action="ATTACH", frame=1, subject="Rider", target="Table")
    ops.add_cue(
        action="ATTACH", frame=30, subject="Rider", target="Table", position=(0, 0, 1), ease=0.25
    )
    ops.bake()
    assert where(rider, 9) == near((5 * math.cos(1), 5 * math.sin(1), 0.9), 1e-4)
    assert 1 < where(rider, 33)[2] < 4.8 and where(rider, 40) == near((0, 0, 4.9), 1e-4)


def test_a_cue_is_filled_in_from_the_selection_and_the_current_frame(scene):
    _, seat, rider = turntable_ride()
    select(rider, seat)
    scene.frame_set(33)
    ops.add_cue(action="SIT")
    ops.move_cue(direction="UP")
    cue = scene.hitchpoint.cues[1]
    assert (cue.frame, cue.subject, cue.target) == (33, rider, seat)
    ops.remove_cue()
    assert [cue.frame for cue in scene.hitchpoint.cues] == [5, 25]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"subject": "Ridr"}, 'no object "Ridr" in the scene; did you mean "Rider"'),
        ({"subject": "Table"}, "must be a character"),
        ({"subject": "Rider", "impulse": (1, 0, 0)}, "doesn't take impulse"),
        ({"subject": "Table", "action": "PUSH", "impulse": (math.nan, 0, 0)}, "finite"),
    ],
)
def test_a_wrong_cue_is_refused(arguments, words):
    turntable_ride()
    before = snapshot()
    with pytest.raises(RuntimeError, match=words):
        ops.add_cue(**arguments)
    assert snapshot() == before


def _state():
    scene = bpy.context.scene
    kinds = {
        obj.name: (obj.hitchpoint.kind, len(obj.constraints), bool(obj.parent))
        for obj in bpy.data.objects
    }
    return kinds, len(scene.hitchpoint.cues), sorted(bpy.data.actions.keys())


def test_each_operator_is_one_undo_step():
    cube("Car"), cube("Rider", location=(3, 0, 0)), add("Empty")
    steps = [
        (["Car"], ops.make_body, {}),
        (["Rider"], ops.make_character, {}),
        (["Car"], ops.add_point, {"kind": "SEAT"}),
        (["Empty", "Car"], ops.make_point, {"kind": "SEAT"}),
        ([], ops.add_cue, {"action": "SIT", "subject": "Rider"}),
        ([], ops.bake, {}),
        ([], ops.clear_bake, {}),
        ([], ops.bake, {}),
        ([], ops.apply_bake, {}),
    ]
    # With no window, Blender keeps no history until this starts one.
    bpy.ops.ed.undo_push()
    states = [_state()]
    for names, operator, arguments in steps:
        select(*(bpy.data.objects[name] for name in names))
        # True has Blender record the step as it does for a button, if the operator asks for one.
        assert operator("EXEC_DEFAULT", True, **arguments) == {"FINISHED"}
        assert _state() != states[-1]
        states.append(_state())
    for state in reversed(states[:-1]):
        bpy.ops.ed.undo()
        assert _state() == state
    assert not bpy.ops.ed.undo.poll()
    for state in states[1:]:
        bpy.ops.ed.redo()
        assert _state() == state


def test_disabling_leaves_nothing_behind():
    bpy.ops.preferences.addon_disable(module=MODULE)
    try:
        assert not hasattr(bpy.types.Object, "hitchpoint")
        assert not [name for name in dir(bpy.types) if name.startswith("HITCHPOINT_")]
    finally:
        bpy.ops.preferences.addon_enable(module=MODULE)


def test_disabling_leaves_no_handler_class_or_tool_behind():
    def traces():
        lists = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)]
        handlers = [
            f for each in lists if isinstance(each, list) for f in each if MODULE in f.__module__
        ]
        bases = (
            "Operator",
            "Panel",
            "Menu",
            "UIList",
            "GizmoGroup",
            "PropertyGroup",
            "FileHandler",
        )
        classes = [cls for base in bases for cls in getattr(bpy.types, base).__subclasses__()]
        for cls in classes:
            classes += cls.__subclasses__()
        classes = [cls for cls in classes if MODULE in cls.__module__ and "bl_rna" in vars(cls)]
        owners = (
            bpy.types.Object,
            bpy.types.Scene,
            bpy.types.WindowManager,
            bpy.types.TimelineMarker,
        )
        properties = [
            p for owner in owners for p in owner.bl_rna.properties if "hitchpoint" in p.identifier
        ]
        toolbar = sys.modules["bl_ui.space_toolsystem_toolbar"].VIEW3D_PT_tools_active._tools[
            "OBJECT"
        ]
        tools = [tool for tool in toolbar if "hitchpoint" in getattr(tool, "idname", "")]
        keymaps = bpy.context.window_manager.keyconfigs.addon.keymaps
        keys = [
            item
            for keymap in keymaps
            for item in keymap.keymap_items
            if "hitchpoint" in item.idname.lower()
        ]
        return handlers, classes, properties, tools, keys

    assert all(traces())
    bpy.ops.preferences.addon_disable(module=MODULE)
    left = traces()
    bpy.ops.preferences.addon_enable(module=MODULE)
    assert left == ([], [], [], [], [])
