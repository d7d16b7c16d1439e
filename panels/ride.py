"""The ride analysis, and Play."""

from bpy.types import Context, UILayout

from ..addon.bake.staleness import seems_out_of_date
from ..addon.properties.cues import steering_of
from ..addon.properties.ride import HitchpointNote, HitchpointRider
from ..addon.ride import analysing
from ..core.analysis.guides import BRIEF, DISCLAIMER, LIMITS
from .lists import ListRows, list_view
from .widgets import (
    SidebarPanel,
    button_grid,
    fields,
    form,
    mute_toggle,
    paragraph,
)

_ICONS = {
    "limit": "FORCE_FORCE",
    "pop": "IPO_CONSTANT",
    "strike": "ERROR",
    "fit": "USER",
    "clear": "CHECKMARK",
}
_LIMIT_NAMES = {
    "up": "Most Up",
    "down": "Least Up",
    "side": "Side",
    "forward": "Forward",
    "backward": "Backward",
}


class HITCHPOINT_UL_riders(ListRows):
    shows = "riders"
    reserved = 100

    @staticmethod
    def row_text(item: HitchpointRider) -> str:
        return str(item.name)

    @staticmethod
    def draw_row(layout: UILayout, item: HitchpointRider, text: str) -> None:
        layout.label(text=text, icon="USER", translate=False)
        layout.label(text=item.summary)


class HITCHPOINT_UL_notes(ListRows):
    shows = "notes"

    @staticmethod
    def row_text(item: HitchpointNote) -> str:
        return str(item.text) if item.kind == "fit" else f"{item.first_frame}  {item.text}"

    @staticmethod
    def draw_row(layout: UILayout, item: HitchpointNote, text: str) -> None:
        layout.label(text=text, icon=_ICONS.get(item.kind, "INFO"), translate=False)


class HITCHPOINT_PT_ride(SidebarPanel):
    bl_label = "Ride"
    bl_order = 5
    jobs = ("RIDE",)

    def draw(self, context: Context) -> None:
        layout = self.layout
        scene, ride = context.scene, context.scene.hitchpoint.ride
        grid = button_grid(layout, 2)
        grid.operator("hitchpoint.analyze_ride", text="Analyze", icon="DRIVER")
        grid.operator("hitchpoint.add_ride_camera", icon="VIEW_CAMERA")
        grid.operator("hitchpoint.show_ride_curves", text="Curves", icon="GRAPH")
        grid.operator("hitchpoint.export_ride_report", text="Report", icon="FILE_TEXT")
        if advice := analysing.what_to_do_first(scene):
            paragraph(layout, context, advice + ".", "INFO")
        if not ride.riders:
            return
        if not analysing.is_current(scene) or seems_out_of_date(scene):
            row = layout.row()
            row.alert = True
            row.label(text="Out of date: analyze again", icon="TIME")
        list_view(layout, HITCHPOINT_UL_riders, ride, "active_rider_index", rows=1, most=3)
        if ride.notes:
            list_view(layout, HITCHPOINT_UL_notes, ride, "active_note_index", rows=2, most=6)
            note = ride.notes[min(ride.active_note_index, len(ride.notes) - 1)]
            ends = " to ".join(map(str, dict.fromkeys((note.first_frame, note.last_frame))))
            when = "" if note.kind == "fit" else f"Frame {ends}: "
            paragraph(layout, context, f"{when}{note.text}.")


class _Guides(SidebarPanel):
    bl_parent_id = "HITCHPOINT_PT_ride"
    bl_options = {"DEFAULT_CLOSED"}


class HITCHPOINT_PT_limits(_Guides):
    bl_label = "Limits"

    def draw(self, context: Context) -> None:
        layout = self.layout
        ride = context.scene.hitchpoint.ride
        layout.row(align=True).operator_enum("hitchpoint.set_ride_limits", "preset")
        grid = button_grid(layout, 3)
        for text in ("In g", f"For {BRIEF:g} s", "Sustained"):
            grid.label(text=text)
        for name in LIMITS:
            grid.label(text=_LIMIT_NAMES[name])
            grid.prop(ride, name, text="")
            grid.prop(ride, name + "_sustained", text="")
        column = form(layout.column())
        fields(column, ride, "sustained_time", text="Sustained")
        fields(column, ride, "airtime_below", text="Airtime (g)")
        paragraph(layout, context, DISCLAIMER, "INFO")


class HITCHPOINT_PT_clearance(_Guides):
    bl_label = "Clearance and Fit"

    def draw(self, context: Context) -> None:
        ride = context.scene.hitchpoint.ride
        fields(form(self.layout), ride, "reach", "shortest", "tallest", "ignore")


class HITCHPOINT_PT_play(SidebarPanel):
    bl_label = "Play"
    bl_order = 6
    jobs = ("ANIMATE",)

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.operator("hitchpoint.play", text="Play as Character", icon="PLAY")
        for index, take in enumerate(context.scene.hitchpoint.takes):
            frames = steering_of(take)[:, 0]
            span = f", {frames.min():.0f} to {frames.max():.0f}" if len(frames) else ""
            who = take.subject.name if take.subject else "?"
            row = layout.row(align=True)
            row.label(text=who + span, icon="REC", translate=False)
            mute_toggle(row, take)
            row.operator("hitchpoint.remove_take", text="", icon="X", emboss=False).index = index
