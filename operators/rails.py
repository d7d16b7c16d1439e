"""Rails, trains, their sections, and banking."""

from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object
from bpy_extras import view3d_utils

from ..addon.blender import changes
from ..addon.blender.units import Timeline
from ..addon.editing import authoring, banking, railways, sections
from ..addon.editing.surfaces import item_of
from ..addon.overlay.section_ends import SectionEndDrag
from ..addon.properties.generate import SHOWN, enum_items, make, value_of
from ..addon.reading.laps import OVERTURNED, live_lap
from ..addon.scene.snapshot import SceneSnapshot
from ..core.errors import HitchpointError, RefusedError
from ..core.math.transform import vec
from ..core.scenario.rails import SECTION_TYPE, Section, TrainSettings
from ..core.settings.declaration import Settings, settings_of
from .base import FRESH, Operator, Result, count, is_cancel, is_release


def _declared(cls: type[Settings], *names: str) -> dict[str, object]:
    """Returns an operator's properties for some settings."""
    made = (each for name in names for each in make(settings_of(cls)[name], dict(FRESH)))
    return {name: prop for name, prop in made if not name.endswith(SHOWN)}


def _given(operator: Operator, cls: type[Settings], *names: str) -> dict[str, float]:
    given = filter(operator.properties.is_property_set, names)
    return {name: value_of(settings_of(cls)[name], getattr(operator, name), True) for name in given}


class HITCHPOINT_OT_make_rail(Operator):
    """Make the active curve a rail, for a train to run on"""

    bl_idname = "hitchpoint.make_rail"
    bl_label = "Make Rail"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        obj = context.active_object
        return None if obj and obj.type == "CURVE" else "Select a Bézier or NURBS curve"

    def run(self, context: Context) -> None:
        assert context.active_object is not None
        length = railways.make_rail(context, context.active_object)
        self.report(
            {"INFO"}, f"Made a rail of {length:,.1f} m. Select its cars too, and press Train"
        )


class _OnRail(Operator):
    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if railways.active_rail(context) else "Select a rail"

    @staticmethod
    def rail(context: Context) -> Object:
        """Returns the rail that `poll` has found."""
        rail = railways.active_rail(context)
        assert rail is not None
        return rail

    def tell_of_lap(self, context: Context, train: Object, done: str) -> None:
        """Reports what was done, and how the train now fares."""
        snapshot = SceneSnapshot(context.scene, context.view_layer)
        live, timeline = live_lap(snapshot, item_of(snapshot, train)), Timeline.of(context.scene)
        if live.lap.is_complete:
            last = timeline.frame_showing(live.lap.duration)
            short = (
                f", so set the End frame to {last} to see it all" if last > timeline.last else ""
            )
            done += f". A run takes {live.lap.duration:.0f} s{short}"
        self.report({"INFO"}, done)
        self.warn([f"it {live.stall_text()}"] if live.lap.stall else [])
        self.warn([f"it {OVERTURNED}"] if live.starts_overturned else [])


_TRAIN = "start", "speed", "spacing", "friction", "drag"


class HITCHPOINT_OT_make_train(_OnRail):
    """Make the selected objects the cars of a train on the selected rail. It gets a station and a lift"""

    bl_idname = "hitchpoint.make_train"
    bl_label = "Make Train"
    # With no Adjust panel, which would show defaults in place of what was worked out.
    bl_options = {"UNDO"}
    needs_object_mode = True
    __annotations__ = _declared(TrainSettings, *_TRAIN)

    def run(self, context: Context) -> None:
        train = railways.make_train(
            context, self.rail(context), _given(self, TrainSettings, *_TRAIN)
        )
        cars = count(len(train.hitchpoint.train.cars), "car")
        self.tell_of_lap(context, train, f"Made a train of {cars}")


class HITCHPOINT_OT_lay_out_rail(_OnRail):
    """Replace the rail's sections with a station, a lift to the top, and another wherever it would stall"""

    bl_idname = "hitchpoint.lay_out_rail"
    bl_label = "Lay Out Sections"

    def run(self, context: Context) -> None:
        rail = self.rail(context)
        railways.lay_out_again(context, rail)
        train = railways.first_train(SceneSnapshot(context.scene, context.view_layer), rail)
        laid = count(len(rail.hitchpoint.rail.sections), "section")
        self.tell_of_lap(context, train.obj, f"Laid out {laid}")


_SECTION = "start", "end", "speed"


class HITCHPOINT_OT_add_section(_OnRail):
    """Add a lift, a launch, a brake or a station to the rail"""

    bl_idname = "hitchpoint.add_section"
    bl_label = "Add Section"
    bl_options = {"UNDO"}

    type: EnumProperty(
        name="Type", description="What it does", items=enum_items(SECTION_TYPE.options), **FRESH
    )

    def run(self, context: Context) -> None:
        given = _given(self, Section, *_SECTION)
        section = sections.add_section(context, self.rail(context), self.type.lower(), given)
        self.report({"INFO"}, f"Added {section.label}. Drag its ends along the rail")


HITCHPOINT_OT_add_section.__annotations__.update(_declared(Section, *_SECTION))


class HITCHPOINT_OT_remove_section(_OnRail):
    """Remove the selected section from the rail"""

    bl_idname = "hitchpoint.remove_section"
    bl_label = "Remove Section"
    bl_options = {"UNDO"}

    def run(self, context: Context) -> None:
        authoring.check_editable([self.rail(context)])
        rail = self.rail(context).hitchpoint.rail
        if not rail.sections:
            raise RefusedError("the rail has no sections")
        rail.sections.remove(min(rail.active_section_index, len(rail.sections) - 1))
        rail.active_section_index = max(min(rail.active_section_index, len(rail.sections) - 1), 0)
        changes.setting_changed(rail, context)


class HITCHPOINT_OT_edit_cars(Operator):
    """Move the selected car along its train, or take it out"""

    bl_idname = "hitchpoint.edit_cars"
    bl_label = "Edit Cars"
    bl_options = {"UNDO"}

    train: StringProperty(name="Train", description="The train's name", **FRESH)
    action: EnumProperty(
        name="Action",
        description="What to do with the car",
        items=enum_items({"up": "Toward the front", "down": "Toward the back", "remove": "Out"}),
        **FRESH,
    )

    def run(self, context: Context) -> None:
        railways.edit_cars(context, self.train, {"UP": -1, "DOWN": 1}.get(self.action))


class HITCHPOINT_OT_bank_rail(_OnRail):
    """Tilt the rail's points so that its train's riders feel the least sideways force"""

    bl_idname = "hitchpoint.bank_rail"
    bl_label = "Bank Rail"

    def run(self, context: Context) -> None:
        banked = banking.bank_rail(context, self.rail(context))
        self.report({"INFO"}, f"Banked: at most {banked.side:.2f} g sideways")
        self.warn(banked.warnings)


class HITCHPOINT_OT_drag_section(_OnRail):
    """Drag a section's end along the rail"""

    bl_idname = "hitchpoint.drag_section"
    bl_label = "Drag Section"
    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}

    section: IntProperty(name="Section", description="Its place in the list, from 0", **FRESH)
    end: StringProperty(name="End", description='"start" or "end"', **FRESH)

    def run(self, context: Context) -> None:
        raise RefusedError("it needs the pointer; from a script, set the section's start or end")

    def invoke(self, context: Context, event: Event) -> Result:
        rail = self.rail(context)
        is_there = 0 <= self.section < len(rail.hitchpoint.rail.sections)
        if not (is_there and self.end in ("start", "end") and context.region_data):
            return {"CANCELLED"}
        try:
            self._drag = SectionEndDrag(context, rail, self.section, self.end)
        except HitchpointError as error:
            return self.fail(error)
        rail.hitchpoint.rail.active_section_index = self.section
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        drag = self._drag
        if is_cancel(event) or is_release(event):
            context.area.header_text_set(None)
            if is_cancel(event):
                drag.cancel()
            context.area.tag_redraw()
            return {"FINISHED" if drag.distance != drag.first else "CANCELLED"}
        if event.type == "MOUSEMOVE":
            view = context.region, context.region_data, (event.mouse_region_x, event.mouse_region_y)
            origin = view3d_utils.region_2d_to_origin_3d(*view, clamp=context.space_data.clip_end)
            direction = view3d_utils.region_2d_to_vector_3d(*view)
            drag.follow(vec(origin[:]), vec(direction[:]), 1.0 if event.ctrl else 0.0)
            context.area.header_text_set(f"{self.end.title()}: {drag.on_rail:.2f} m    Ctrl: snap")
            context.area.tag_redraw()
        return {"RUNNING_MODAL"}
