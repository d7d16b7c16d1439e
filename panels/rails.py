"""A rail's sections and its trains, in the sidebar and in the Physics tab."""

from __future__ import annotations

import bpy
from bpy.types import Context, Object, UILayout

from ..addon.bake.results import sentence
from ..addon.editing.railways import active_rail
from ..addon.editing.sections import trains_on
from ..addon.properties.generate import SettingsGroup
from ..addon.properties.rails import HitchpointCar, HitchpointSection
from ..addon.reading.laps import live_lap
from ..addon.scene.instances import ObjectInstance
from ..addon.scene.snapshot import SceneSnapshot
from ..core.errors import HitchpointError
from ..core.scenario.kinds import Kind
from .lists import ListRows, list_view
from .objects import Subpanel
from .widgets import SidebarPanel, button_grid, fields, form, paragraph

_ICONS = {"LIFT": "SORT_DESC", "LAUNCH": "FF", "BRAKE": "PAUSE", "STATION": "HOME"}


class HITCHPOINT_UL_sections(ListRows):
    shows = "sections"

    @staticmethod
    def row_text(item: HitchpointSection) -> str:
        return f"{item.type.title()}, {item.start:.0f} to {item.end:.0f} m"

    @staticmethod
    def draw_row(layout: UILayout, item: HitchpointSection, text: str) -> None:
        layout.label(text=text, icon=_ICONS[item.type], translate=False)


class HITCHPOINT_UL_cars(ListRows):
    shows = "cars"

    @staticmethod
    def row_text(item: HitchpointCar) -> str:
        return str(item.body.name) if item.body else "?"

    @staticmethod
    def draw_row(layout: UILayout, item: HitchpointCar, text: str) -> None:
        layout.label(text=text, icon="RIGID_BODY", translate=False)


def _draw_sections(layout: UILayout, rail: SettingsGroup) -> None:
    row = layout.row()
    list_view(row, HITCHPOINT_UL_sections, rail, "active_section_index", rows=2, most=5)
    column = row.column(align=True)
    column.operator_menu_enum("hitchpoint.add_section", "type", text="", icon="ADD")
    column.operator("hitchpoint.remove_section", text="", icon="REMOVE")
    if rail.sections:
        section = rail.sections[min(rail.active_section_index, len(rail.sections) - 1)]
        extra = {"LIFT": (), "STATION": ("acceleration", "wait")}.get(
            section.type, ("acceleration",)
        )
        fields(layout, section, "type", "start", "end", "speed", *extra)


def _draw_train(layout: UILayout, train: Object) -> None:
    settings, row = train.hitchpoint.train, layout.row()
    list_view(row, HITCHPOINT_UL_cars, settings, "active_car_index", rows=3, most=6)
    column = row.column(align=True)
    for action, icon in (("UP", "TRIA_UP"), ("DOWN", "TRIA_DOWN"), ("REMOVE", "REMOVE")):
        button = column.operator("hitchpoint.edit_cars", text="", icon=icon)
        button.train, button.action = train.name, action
    fields(layout, settings, "start", "speed", "spacing", "wheelbase", "friction", "drag")


def _trains(context: Context) -> tuple[SceneSnapshot | None, list[ObjectInstance]]:
    """Returns the trains on the active rail."""
    if (rail := active_rail(context)) is None:
        return None, []
    try:
        snapshot = SceneSnapshot(context.scene, context.view_layer, fresh=False)
    except HitchpointError:  # The list of problems has it.
        return None, []
    return snapshot, trains_on(snapshot, rail)


def _draw_figures(layout: UILayout, context: Context) -> None:
    snapshot, trains = _trains(context)
    if not (snapshot and trains):
        paragraph(layout, context, "Select the cars and the rail, and press Train.", "INFO")
        return
    try:
        live = live_lap(snapshot, trains[0])
    except HitchpointError as error:
        paragraph(layout, context, sentence(str(error)), "ERROR")
        return
    lap, column = live.lap, layout.column(align=True)
    top = abs(lap.speed).max() * 3.6
    column.label(text=f"{lap.course.length:,.0f} m, {lap.duration:.0f} s, up to {top:.0f} km/h")
    column.label(text=f"{live.up[0]:.1f} to {live.up[1]:.1f} g up, {live.side:.2f} g sideways")
    if stall := live.stall_text():
        paragraph(layout, context, f"It {stall}.", "ERROR")


class HITCHPOINT_PT_railway(SidebarPanel):
    bl_label = "Rail"
    bl_order = 1
    jobs = ("RIDE",)

    def draw(self, context: Context) -> None:
        layout, grid = self.layout, button_grid(self.layout, 2)
        grid.operator("hitchpoint.make_rail", text="Rail", icon="CURVE_DATA")
        grid.operator("hitchpoint.make_train", text="Train", icon="CON_FOLLOWPATH")
        if active_rail(context):
            grid.operator("hitchpoint.bank_rail")
            grid.operator("hitchpoint.lay_out_rail", text="Lay Out")
            _draw_figures(layout, context)


class _OfRail(SidebarPanel):
    bl_parent_id = "HITCHPOINT_PT_railway"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_rail(context) is not None


class HITCHPOINT_PT_railway_sections(_OfRail):
    bl_label = "Sections"

    def draw(self, context: Context) -> None:
        if rail := active_rail(context):
            _draw_sections(form(self.layout), rail.hitchpoint.rail)


class HITCHPOINT_PT_railway_trains(_OfRail):
    bl_label = "Trains"

    def draw(self, context: Context) -> None:
        for train in _trains(context)[1]:
            self.layout.label(text=train.name, icon="CON_FOLLOWPATH", translate=False)
            _draw_train(form(self.layout), train.obj)


class HITCHPOINT_PT_sections(Subpanel):
    bl_label = "Sections"
    kinds = (Kind.RAIL,)

    def draw_settings(self, layout: UILayout, settings: SettingsGroup) -> None:
        _draw_figures(layout, bpy.context)
        _draw_sections(layout, settings)


class HITCHPOINT_PT_train(Subpanel):
    bl_label = "Train"
    kinds = (Kind.TRAIN,)

    def draw_settings(self, layout: UILayout, settings: SettingsGroup) -> None:
        fields(layout, settings, "rail")
        _draw_train(layout, settings.id_data)
