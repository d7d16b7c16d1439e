"""The ride analysis, and Play."""

from typing import Any

from ..addon.bake.staleness import seems_out_of_date
from ..addon.properties.cues import steering_of
from ..addon.ride import analysing
from ..core.analysis.guides import BRIEF, DISCLAIMER, LIMITS
from .widgets import ListRows, SidebarPanel, fields, form, paragraph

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
    @staticmethod
    def draw_row(layout: Any, item: Any) -> None:
        layout.label(text=item.name, icon="USER", translate=False)
        layout.label(text=item.summary)


class HITCHPOINT_UL_notes(ListRows):
    @staticmethod
    def draw_row(layout: Any, item: Any) -> None:
        when = "" if item.kind == "fit" else f"{item.first_frame}  "
        layout.label(text=when + item.text, icon=_ICONS.get(item.kind, "INFO"), translate=False)


class HITCHPOINT_PT_ride(SidebarPanel):
    bl_label = "Ride"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 5

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        scene, ride = context.scene, context.scene.hitchpoint.ride
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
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
        layout.template_list(
            "HITCHPOINT_UL_riders",
            "",
            ride,
            "riders",
            ride,
            "active_rider_index",
            rows=1,
            maxrows=3,
        )
        if ride.notes:
            layout.template_list(
                "HITCHPOINT_UL_notes",
                "",
                ride,
                "notes",
                ride,
                "active_note_index",
                rows=2,
                maxrows=6,
            )
            note = ride.notes[min(ride.active_note_index, len(ride.notes) - 1)]
            ends = " to ".join(map(str, dict.fromkeys((note.first_frame, note.last_frame))))
            paragraph(
                layout,
                context,
                note.text + "." if note.kind == "fit" else f"Frame {ends}: {note.text}.",
            )


class _Guides(SidebarPanel):
    bl_parent_id = "HITCHPOINT_PT_ride"
    bl_options = {"DEFAULT_CLOSED"}


class HITCHPOINT_PT_limits(_Guides):
    bl_label = "Limits"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        ride = context.scene.hitchpoint.ride
        layout.row(align=True).operator_enum("hitchpoint.set_ride_limits", "preset")
        grid = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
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

    def draw(self, context: Any) -> None:
        fields(
            form(self.layout),
            context.scene.hitchpoint.ride,
            "reach",
            "shortest",
            "tallest",
            "ignore",
        )


class HITCHPOINT_PT_play(SidebarPanel):
    bl_label = "Play"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 6

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator("hitchpoint.play", text="Play as Character", icon="PLAY")
        for index, take in enumerate(context.scene.hitchpoint.takes):
            frames, row = steering_of(take)[:, 0], layout.row(align=True)
            span = f", {frames.min():.0f} to {frames.max():.0f}" if len(frames) else ""
            row.label(
                text=f"{take.subject.name if take.subject else '?'}{span}",
                icon="REC",
                translate=False,
            )
            row.prop(
                take,
                "mute",
                text="",
                icon="CHECKBOX_DEHLT" if take.mute else "CHECKBOX_HLT",
                emboss=False,
            )
            row.operator("hitchpoint.remove_take", text="", icon="X", emboss=False).index = index


CLASSES = (
    HITCHPOINT_UL_riders,
    HITCHPOINT_UL_notes,
    HITCHPOINT_PT_ride,
    HITCHPOINT_PT_limits,
    HITCHPOINT_PT_clearance,
    HITCHPOINT_PT_play,
)
