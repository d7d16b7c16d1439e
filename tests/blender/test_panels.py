"""With no window, panels are drawn into a layout that checks each name against Blender's own."""

import inspect
import itertools
import sys
import types

import bpy
import coasters
import pytest
from scenes import *

FUNCTIONS = bpy.types.UILayout.bl_rna.functions


class Layout:
    def __init__(self, seen, within_active=True):
        self.__dict__.update(seen=seen, alert=False, active=True, within_active=within_active)

    def __setattr__(self, name, value):
        assert name in bpy.types.UILayout.bl_rna.properties
        self.__dict__[name] = value

    def __getattr__(self, name):
        def call(*arguments, **options):
            active = self.active and self.within_active
            parameters = FUNCTIONS[name].parameters
            assert set(options) <= set(parameters.keys())
            assert options.get("icon", "NONE") in FUNCTIONS["label"].parameters["icon"].enum_items
            if name in ("prop", "prop_search"):
                assert arguments[1] in arguments[0].bl_rna.properties
                self.seen.add((type(arguments[0]).__name__, arguments[1]))
                if not active:
                    self.seen.add(("greyed", arguments[1]))
            if name.startswith("operator"):
                group, operator = arguments[0].split(".")
                self.seen.add(getattr(getattr(bpy.ops, group), operator).get_rna_type().identifier)
                return types.SimpleNamespace()
            if name == "template_list":
                view = getattr(bpy.types, arguments[0])
                for item in getattr(arguments[2], arguments[3]):
                    view.draw_item(view, bpy.context, self, arguments[2], item, 0, None, "")
            inner = Layout(self.seen, active)
            return (Layout(self.seen, active), inner) if name == "panel" else inner

        return call


def draw_everything(seen):
    panels = installed("panels")
    status = bpy.context.window_manager.hitchpoint
    jobs = status.bl_rna.properties["job"].enum_items.keys()
    for job, cls in itertools.product(jobs, panels.CLASSES):
        status.job = job
        if job != jobs[0] and getattr(cls, "bl_region_type", "") != "UI":
            continue
        if hasattr(cls, "draw") and (not hasattr(cls, "poll") or cls.poll(bpy.context)):
            stand_in = types.SimpleNamespace(layout=Layout(seen))
            for name, method in inspect.getmembers(cls, inspect.isfunction):
                setattr(stand_in, name, types.MethodType(method, stand_in))
            for name in ("draw_header", "draw_header_preset", "draw"):
                getattr(stand_in, name, lambda _: None)(bpy.context)
    sys.modules["io_scene_gltf2"].exporter_extension_layout_draw["Hitchpoint"](
        bpy.context, Layout(seen)
    )
    for _, draw in panels.menus.ENTRIES:
        draw(types.SimpleNamespace(layout=Layout(seen)), bpy.context)


def variations(group):
    """Leaves the group in each state that might reveal more fields."""
    yield
    for prop in group.bl_rna.properties:
        name, was = prop.identifier, getattr(group, prop.identifier)
        if (prop.type == "ENUM" and not prop.is_enum_flag) or (
            prop.type == "BOOLEAN" and not prop.is_array
        ):
            for value in prop.enum_items.keys() if prop.type == "ENUM" else [not was]:
                setattr(group, name, value)
                yield
            setattr(group, name, was)


@pytest.mark.parametrize("unit_scale", [1, 0.01])
def test_every_setting_and_operator_is_on_a_panel(scene, unit_scale):
    seen = set()
    draw_everything(seen)
    table, _, _ = turntable_ride()
    point("Loose", cube("Plain"))
    crate = body(cube("Crate", location=(0, 0, 4)))
    point("Pin", crate, kind="SOCKET")
    configure(point("Eye", table, (0, 0, 1), "SOCKET"), polarity="FEMALE")
    ops.bake()
    ops.analyze_ride()
    scene.hitchpoint.takes.add()
    scene.unit_settings.scale_length = unit_scale
    ops.add_cue(action="ATTACH", subject="Rider", target=table.name)
    groups = [scene.hitchpoint, scene.hitchpoint.cues[-1], scene.hitchpoint.ride]
    for _ in variations(groups[1]):
        draw_everything(seen)
    for kind in installed("core.scenario.kinds").KINDS:
        obj = add(
            kind, bpy.data.armatures.new("Rig") if kind == "CHARACTER" else None, parent=table
        )
        obj.hitchpoint.kind = kind
        select(obj)
        if kind == "SEAT":
            ops.add_filter()
            groups.append(obj.hitchpoint.seat.filters[0])
            for _ in variations(groups[-1]):
                draw_everything(seen)
        group = getattr(obj.hitchpoint, kind.lower(), None)
        groups += [group] if group else []
        for _ in variations(group) if group else [None]:
            draw_everything(seen)
    track = coasters.rail(coasters.curve(scale=(1 / unit_scale,) * 3))
    coasters.train(track, [cube("Car")])
    groups.append(track.hitchpoint.rail.sections[0])
    for _ in variations(groups[-1]):
        draw_everything(seen)
    select(bpy.data.objects["SOCKET"])
    ops.save_preset(name="Mine")
    ops.check()
    for index in range(len(bpy.context.window_manager.hitchpoint.problems)):
        bpy.context.window_manager.hitchpoint.active_problem_index = index
        draw_everything(seen)
    ops.remove_preset(name="Mine")
    for group in groups:
        for name in group.generated:
            twin = unit_scale != 1 and name + "_shown" in group.bl_rna.properties
            twin |= name in ("hinge_limits", "slider_limits")
            assert (type(group).__name__, name + "_shown" * twin) in seen
    by_pointer = {
        "HITCHPOINT_OT_" + name
        for name in ("place_point", "drag_handle", "drag_cue", "drag_goal", "drag_piece")
    }
    by_pointer.add("HITCHPOINT_OT_drag_section")
    operators = {cls.__name__ for cls in installed("operators").CLASSES if "_OT_" in cls.__name__}
    assert operators - seen == by_pointer


def test_a_mesh_shows_its_collider_if_its_body_uses_them():
    crate = body(cube("Crate"))
    select(cube("Lid", parent=crate))
    for shape in ("BOX", "COLLIDERS"):
        crate.hitchpoint.body.shape, seen = shape, set()
        draw_everything(seen)
        assert (("HitchpointObject", "collider") in seen) == (shape == "COLLIDERS")
    [finding] = installed("addon.checks").find(bpy.context)
    assert '"Crate" has no colliders' in finding.message


def test_everything_has_a_tooltip():
    operators = [getattr(ops, name).get_rna_type() for name in dir(ops)]
    groups = [cls.bl_rna for cls in installed("addon.properties").CLASSES]
    owners = (bpy.types.Object, bpy.types.Scene, bpy.types.WindowManager, bpy.types.TimelineMarker)
    props = [(rna, prop) for rna in (*operators, *groups) for prop in rna.properties]
    props += [
        (owner, prop)
        for owner in owners
        for prop in owner.bl_rna.properties
        if prop.identifier.startswith("hitchpoint")
    ]
    assert [(owner, prop) for owner, prop in props if not prop.description] == []
    choices = [(prop, item) for _, prop in props if prop.type == "ENUM" for item in prop.enum_items]
    assert [(prop, item) for prop, item in choices if not item.description] == []
    assert all(cls.__doc__ for cls in installed("operators").CLASSES)
    assert len(props) > 300


@pytest.mark.parametrize(("motion_type", "greyed"), [("DYNAMIC", False), ("STATIC", True)])
def test_a_field_that_has_no_effect_is_greyed_out(motion_type, greyed):
    body(cube("Crate"), motion_type)
    draw_everything(seen := set())
    assert (("greyed", "gravity_factor") in seen) == greyed


def test_every_disabled_button_has_a_reason():
    names = [name for name in dir(ops) if not getattr(ops, name).poll()]
    assert {"snap_together", "apply_bake", "sit_now"} <= set(names)
    for name in names:
        # Blender's own words, when it is given no reason.
        with pytest.raises(RuntimeError, match=r"poll\(\) (?!failed, context is incorrect)\w"):
            getattr(ops, name)()


def test_the_add_menu_leads_to_the_demos():
    seen, draws = set(), list(bpy.types.VIEW3D_MT_add._dyn_ui_initialize())
    ours = [draw for draw in draws if draw.__module__.startswith(MODULE)]
    while ours:
        layout = Layout(seen)
        layout.__dict__["menu"] = lambda name, **_: ours.append(getattr(bpy.types, name).draw)
        ours.pop()(types.SimpleNamespace(layout=layout), bpy.context)
    assert "HITCHPOINT_OT_add_demo" in seen


def test_the_sidebar_shows_one_job(scene, tmp_path):
    status = bpy.context.window_manager.hitchpoint
    tops = [
        cls
        for cls in installed("panels").CLASSES
        if getattr(cls, "bl_category", "") == "Hitchpoint" and not hasattr(cls, "bl_parent_id")
    ]

    def shown(job):
        status.job = job
        return {cls.bl_label for cls in tops if cls.poll(bpy.context)}

    assert shown("PLACE") == shown("KIT") == {"Set Up", "Problems", "Export", "Overlay"}
    assert shown("ANIMATE") - shown("PLACE") == {"Cues", "Preview", "Play"}
    assert shown("RIDE") - shown("PLACE") == {"Preview", "Rail", "Ride"}
    turntable_ride()
    status.job = "PLACE"
    bpy.ops.wm.save_mainfile(filepath=str(tmp_path / "ride.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "ride.blend"))
    assert bpy.context.window_manager.hitchpoint.job == "ANIMATE"


@pytest.mark.parametrize(
    "rows",
    [
        [f"SM_Dungeon_Wall_{part}_Stone_Large.00{n}: no partner" for part in "AB" for n in (1, 2)],
        [f"120  {do}: KnightInShiningArmour, Seat.003" for do in ("Sit", "Leave", "Jump")],
        [f'45  "Gondola {n} Hook" missed "Wheel Peg": came within 3 cm' for n in (7, 8, 17)],
        [f"城の壁の長い長い長い名前の部品.00{n}: no partner" for n in (1, 2)],
    ],
)
def test_short_rows_can_still_be_told_apart(rows):
    shorten = installed("panels.lists").shorten
    short = [shorten(row, rows, lambda text: len(text) <= 20) for row in rows]
    assert len(set(short)) == len(rows) and max(map(len, short)) <= 20
    assert shorten(rows[0], rows, lambda text: True) == rows[0]


def test_a_short_row_has_a_whole_number_or_none():
    rows = [f"174  Rider is lifted out of the seat, at {g} g" for g in ("-0.41", "-0.35")]
    shorten = installed("panels.lists").shorten
    for most in range(12, len(rows[0])):
        short = shorten(rows[0], rows, lambda text, most=most: len(text) <= most)
        assert "-0.41 g" in short and "the …" not in short


def test_a_cue_has_one_name(scene):
    _, seat, rider = turntable_ride()
    scene.hitchpoint.cues.clear()
    ops.add_cue(action="SIT", subject=rider.name, target=seat.name, frame=1)
    ops.add_cue(action="WALK_TO", subject=rider.name, target=seat.name, frame=2)
    ops.add_cue(action="DETACH", subject=rider.name, frame=3)
    ops.add_cue(action="SET_ENABLED", subject=seat.name, frame=4)
    installed("addon.properties.markers").sync(scene)
    markers = sorted(scene.timeline_markers, key=lambda marker: marker.frame)
    for cue, marker in zip(scene.hitchpoint.cues, markers, strict=True):
        name = cue.bl_rna.properties["action"].enum_items[cue.action].name
        assert marker.name.startswith(name + ":")
        assert f" {name}:" in bpy.types.HITCHPOINT_UL_cues.row_text(cue)
    ops.bake()
    assert scene.hitchpoint.events[1].text.startswith('Walk To for "Rider" was refused')
