"""Operators for the ride analysis."""

from collections.abc import Generator

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event, Scene, ViewLayer

from ..addon.bake import baking
from ..addon.properties.generate import label
from ..addon.properties.scene import adopt_scene
from ..addon.ride import analysing, camera, curves
from ..core.analysis.guides import PRESETS
from ..core.errors import RefusedError
from ..core.jobs import Progress
from .base import FRESH, Operator, Result, count
from .jobs import Job


class _OnRide(Operator):
    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return analysing.what_to_do_first(context.scene)


class HITCHPOINT_OT_analyze_ride(Job, _OnRide):
    """Work out what each rider feels and hits, and who fits each seat. An old preview is baked again"""

    bl_idname = "hitchpoint.analyze_ride"
    bl_label = "Analyze Ride"

    def steps(self, context: Context) -> Generator[Progress, None, analysing.Analysed]:
        return _bake_and_analyse(context.scene, context.view_layer)

    def done(self, context: Context, result: analysing.Analysed) -> None:
        analysing.remember(context.scene, result)
        warnings = sum(note.kind != "clear" for note in result.report.notes)
        rides = count(len(result.report.rides), "ride")
        if cars := result.report.cars:
            rides += f" and {count(len(cars), 'car')}"
        self.report({"INFO"}, f"Analyzed {rides}: {count(warnings, 'warning')}")


def _bake_and_analyse(
    scene: Scene, view_layer: ViewLayer
) -> Generator[Progress, None, analysing.Analysed]:
    analysed = yield from analysing.analyse(scene, view_layer)
    if scene.hitchpoint.is_out_of_date:  # Last, so that a cancel leaves the old preview.
        yield from baking.bake(scene, view_layer)
    return analysed


class HITCHPOINT_OT_set_ride_limits(Operator):
    """Set the force limits from a preset. They are guides, and show compliance with no standard"""

    bl_idname = "hitchpoint.set_ride_limits"
    bl_label = "Limits Preset"
    bl_options = {"UNDO"}

    preset: EnumProperty(
        name="Preset",
        description="What sort of ride it is",
        items=[(name.upper(), label(name), f"Guides for a {name} ride") for name in PRESETS],
        **FRESH,
    )

    def run(self, context: Context) -> None:
        adopt_scene(context.scene)
        for name, value in PRESETS[self.preset.lower()].items():
            setattr(context.scene.hitchpoint.ride, name, value)


class HITCHPOINT_OT_show_ride_curves(Operator):
    """Put the rider's speed and forces on an empty, and show them in the Graph Editor"""

    bl_idname = "hitchpoint.show_ride_curves"
    bl_label = "Show Curves"
    bl_options = {"UNDO"}
    needs_object_mode = True

    rider: StringProperty(
        name="Rider", description="Whose; by default, the one chosen in the list", **FRESH
    )

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        if advice := analysing.what_to_do_first(context.scene):
            return advice
        return None if context.scene.hitchpoint.ride.riders else "Press Analyze first"

    def run(self, context: Context) -> None:
        name = self.rider or analysing.active_rider(context.scene).name
        if name not in context.scene.hitchpoint.ride.riders:
            raise RefusedError(
                f'"{name}" didn\'t ride in the last analysis; pick a rider from its list'
            )
        empty = curves.add_curves(context, name)
        self.report({"INFO"}, f'The curves are on "{empty.name}"')

    def invoke(self, context: Context, event: Event) -> Result:
        result = self.execute(context)
        editors = ("GRAPH_EDITOR", "DOPESHEET_EDITOR")
        areas = [area for area in context.screen.areas if area.type in editors]
        if areas and result == {"FINISHED"}:
            area = max(areas, key=lambda area: (area.type == "GRAPH_EDITOR", area.height))
            area.ui_type = "FCURVES"
            region = next(region for region in area.regions if region.type == "WINDOW")
            with context.temp_override(area=area, region=region):
                bpy.ops.graph.view_all()
                bpy.ops.anim.channels_expand(all=True)
        return result


class HITCHPOINT_OT_add_ride_camera(_OnRide):
    """Look through a camera at the rider's eyes"""

    bl_idname = "hitchpoint.add_ride_camera"
    bl_label = "Ride It"
    makes_data = True

    level_horizon: BoolProperty(
        name="Level Horizon", description="Look where the rider does, but never roll"
    )
    rider: StringProperty(name="Rider", description="Whose; by default, the selected one", **FRESH)

    def run(self, context: Context) -> None:
        made = camera.add_camera(context, camera.rider_for(context, self.rider), self.level_horizon)
        context.scene.camera = context.scene.camera or made
        space = context.space_data
        if space and space.type == "VIEW_3D":
            # The viewport's own camera, so that the one for rendering stays.
            space.use_local_camera = context.scene.camera != made
            space.camera, space.region_3d.view_perspective = made, "CAMERA"
            region = next(region for region in context.area.regions if region.type == "WINDOW")
            with context.temp_override(region=region):
                bpy.ops.view3d.view_center_camera()
        self.report({"INFO"}, f'Press Space to ride with "{made.name}"')
