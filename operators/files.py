"""Operators that write and read files."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event

from ..addon.exchange import importing
from ..addon.properties import markers
from ..addon.reading.attachments import read_attachments
from ..addon.reading.scenario import read_scenario
from ..addon.ride import analysing
from ..core.analysis.report import check_name
from ..core.export.loading import read_attachments_file
from ..core.export.targets import TARGETS, export
from ..core.jobs import finish
from .base import Operator, Result, count
from .on_file import Export, OnFile, PartialExport


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pauses the garbage collector, which would keep searching a large export's many small objects."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class HITCHPOINT_OT_export_attachments(PartialExport):
    """Write each body's seats, sockets and grab points for a game engine"""

    bl_idname = "hitchpoint.export_attachments"
    bl_label = "Export Attachments"

    target: EnumProperty(
        name="Target",
        description="What to write",
        items=[
            (key, each.label, each.help, number)
            for number, (key, each) in enumerate(TARGETS.items())
        ],
    )

    def check(self, context: Context) -> bool:  # type: ignore[override]
        self.filename_ext = TARGETS[self.target].suffix
        return super().check(context)

    @_collector_paused()
    def run(self, context: Context) -> None:
        path, target = self.path(), TARGETS[self.target]
        if self.collection and path.endswith(".json"):
            # A collection's exporter always offers this ending, whatever its target.
            path = path.removesuffix(".json") + target.suffix
        attachments, problems = read_attachments(
            context.scene, context.view_layer, self.chosen(context)
        )
        points = sum(
            getattr(p, "persistent", True) for body in attachments.bodies for p in body.points
        )
        if self.target == "UNREAL_BONES":
            points, problems = len(attachments.on_bones), []
        problems += export(attachments, path, self.target)
        if target.holds_points:
            message = f"Wrote {count(points, 'point')} to {path}"
            self.report({"INFO" if points else "WARNING"}, message)
        else:
            self.report({"INFO"}, f"Wrote {path}")
        self.warn(problem.message for problem in problems)


class HITCHPOINT_OT_export_scenario(Export):
    """Write the scene as a scenario file, which can be simulated without Blender"""

    bl_idname = "hitchpoint.export_scenario"
    bl_label = "Export Scenario"

    def run(self, context: Context) -> None:
        path = self.path()
        markers.take_drags(context.scene)
        reading = finish(read_scenario(context.scene, context.view_layer))
        reading.scenario.save(path)
        self.report({"INFO"}, f"Wrote {path}")
        self.warn(problem.message for problem in reading.problems)


class HITCHPOINT_OT_export_ride_report(Export):
    """Write what each rider feels and hits: as one page with plots, or as CSV with a row for each tick"""

    bl_idname = "hitchpoint.export_ride_report"
    bl_label = "Export Ride Report"

    filter_glob: StringProperty(
        description="The files that are listed", default="*.csv;*.html", options={"HIDDEN"}
    )
    format: EnumProperty(
        name="Format",
        description="What to write. From a script, the file's ending decides",
        items=[
            ("HTML", "Page", "Plots, peaks, warnings, events and joint loads, in one file"),
            ("CSV", "CSV", "A row for each rider and tick"),
        ],
    )

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return analysing.what_to_do_first(context.scene)

    def invoke(self, context: Context, event: Event) -> Result:  # type: ignore[override]
        self._ending = self.filename_ext = "." + self.format.lower()
        return super().invoke(context, event)

    def check(self, context: Context) -> bool:  # type: ignore[override]
        typed = os.path.splitext(self.filepath)[1].lower()
        if typed in (".csv", ".html") and getattr(self, "_ending", "") == "." + self.format.lower():
            self.format = typed[1:].upper()
        self._ending = self.filename_ext = "." + self.format.lower()
        return super().check(context)

    def run(self, context: Context) -> None:
        path = self.path()
        check_name(path)
        finish(analysing.analyse(context.scene, context.view_layer)).save(path, context.scene)
        self.report({"INFO"}, f"Wrote {path}")
        if context.scene.hitchpoint.is_out_of_date:
            self.warn(
                ["the report is of the scene as it is now, which the preview isn't; bake again"]
            )


class HITCHPOINT_OT_import_attachments(OnFile):
    """Put an attachments file's points on the bodies of the same names, updating those that are there"""

    bl_idname = "hitchpoint.import_attachments"
    bl_label = "Import Attachments"
    makes_data = True
    bl_options = {"UNDO"}

    def invoke(self, context: Context, event: Event) -> Result:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Context) -> None:
        attachments = read_attachments_file(self.path()).attachments
        points, notes = importing.import_points(context, attachments)
        self.report({"INFO"}, f"Imported {count(points, 'point')}")
        self.warn(notes)


class HITCHPOINT_OT_adopt_empties(Operator):
    """Turn a model's empties named SOCKET_*, seat*, grab_*, entrance* or exit* into points and exits"""

    bl_idname = "hitchpoint.adopt_empties"
    bl_label = "Adopt Existing Empties"

    def run(self, context: Context) -> None:
        points, notes = importing.adopt_empties(context)
        self.report({"INFO"}, "; ".join([f"Adopted {count(points, 'empty', 'empties')}", *notes]))


class HITCHPOINT_FH_attachments(bpy.types.FileHandler):
    """Makes the export available as a collection's exporter."""

    bl_label = "Hitchpoint Attachments"
    bl_export_operator = "hitchpoint.export_attachments"
    bl_file_extensions = ".json"
