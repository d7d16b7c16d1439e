"""An object's settings, in the Physics tab of the Properties editor."""

from __future__ import annotations

import bpy
from bpy.types import Context, Object, UILayout

from ..addon.preview.following import is_paused
from ..addon.properties.cue_index import cues_that
from ..addon.properties.generate import SettingsGroup
from ..addon.properties.objects import actor_of, body_of, collider_of, kind_of
from ..addon.scene.geometry import SURFACE_TYPES
from ..core.scenario.kinds import POINT_KINDS, Kind
from .control import draw_control
from .widgets import fields, form, paragraph


class _PhysicsTab(bpy.types.Panel):
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "physics"


class HITCHPOINT_PT_object(_PhysicsTab):
    bl_label = "Hitchpoint"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.object is not None

    def draw_header_preset(self, context: Context) -> None:
        layout = self.layout
        if kind_of(context.object) in (Kind.SEAT, Kind.SOCKET):
            layout.emboss = "NONE"
            layout.popover("HITCHPOINT_PT_presets", text="", icon="PRESET")

    def draw(self, context: Context) -> None:
        layout, obj = form(self.layout), context.object
        layout.prop(obj.hitchpoint, "kind")
        kind = kind_of(obj)
        if kind in POINT_KINDS and actor_of(obj) is None:
            paragraph(
                layout, context, "It isn't under a body or a character. Parent it to one.", "ERROR"
            )
        if kind in POINT_KINDS:
            layout.prop(obj.hitchpoint, "export_name")
        if kind == Kind.BODY:
            fields(layout, obj.hitchpoint.body, "motion", "shape", "ground_clearance")
        elif kind == Kind.CHARACTER:
            character = obj.hitchpoint.character
            draw_control(layout, context, obj)
            fields(layout, character, "measure")
            fields(layout, character, "height", "radius", active=not character.measure)
            fields(layout, character, "scale", "mass", "tags")
        elif kind == Kind.SEAT:
            fields(layout, obj.hitchpoint.seat, "enabled", "persistent", "weighted", "ease")
        elif kind == Kind.SOCKET:
            fields(layout, obj.hitchpoint.socket, "enabled", "polarity", "type")
        elif kind == Kind.GRABBER:
            fields(layout, obj.hitchpoint.grabber, "hand", "hold")
        _draw_collider(layout, obj)
        paused_note(layout, context, obj)


def _draw_collider(layout: UILayout, obj: Object) -> None:
    """Shows the Collider of a mesh that is one, or whose body would use it."""
    body = body_of(obj)
    is_used = body is not None and body.hitchpoint.body.shape == "COLLIDERS"
    if obj.type in SURFACE_TYPES and (is_used or collider_of(obj)):
        row = layout.row()
        row.active = is_used
        row.prop(obj.hitchpoint, "collider")


def paused_note(layout: UILayout, context: Context, obj: Object) -> None:
    """Says why an object doesn't follow the preview, if it doesn't."""
    if is_paused(obj):
        paragraph(layout, context, "Moved since the bake, so it is shown where it starts.", "INFO")


class Subpanel(_PhysicsTab):
    """A subpanel for the objects of some `kinds`."""

    bl_parent_id = "HITCHPOINT_PT_object"
    kinds: tuple[Kind, ...] = ()

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.object is not None and kind_of(context.object) in cls.kinds

    def draw(self, context: Context) -> None:
        data = context.object.hitchpoint
        self.draw_settings(form(self.layout), getattr(data, data.kind.lower()))

    def draw_settings(self, layout: UILayout, settings: SettingsGroup) -> None:
        """Draws the subpanel, given the active object's settings for its kind."""
        raise NotImplementedError


class HITCHPOINT_PT_dynamics(Subpanel):
    bl_label = "Dynamics"
    kinds = (Kind.BODY,)

    def draw_settings(self, layout: UILayout, settings: SettingsGroup) -> None:
        cues = cues_that(bpy.context.scene, "MAKE_DYNAMIC")
        is_freed = any(cue.subject == settings.id_data for _, cue in cues)
        layout.active = settings.motion == "DYNAMIC" or is_freed
        fields(layout, settings, "mass", "gravity_factor")
        fields(layout, settings, "linear_damping", text="Damping")
        fields(layout, settings, "angular_damping", text="Spin Damping")
        fields(layout, settings, "use_center_of_mass", text="Set Center")
        fields(layout, settings, "center_of_mass", active=settings.use_center_of_mass)


class HITCHPOINT_PT_start(Subpanel):
    bl_label = "Starting Velocity"
    bl_options = {"DEFAULT_CLOSED"}
    kinds = (Kind.BODY,)

    def draw_settings(self, layout: UILayout, settings: SettingsGroup) -> None:
        layout.active = settings.motion == "DYNAMIC"
        for name, text in (("linear_velocity", "Linear"), ("angular_velocity", "Spin per Second")):
            fields(layout, settings, "use_" + name, text="Its Own")
            fields(layout, settings, name, text=text)


class HITCHPOINT_PT_surface(Subpanel):
    bl_label = "Surface Response"
    kinds = (Kind.BODY,)

    def draw_settings(self, layout: UILayout, settings: SettingsGroup) -> None:
        fields(layout, settings, "friction", "restitution")


class HITCHPOINT_PT_movement(Subpanel):
    bl_label = "Movement"
    kinds = (Kind.CHARACTER,)

    def draw_settings(self, layout: UILayout, settings: SettingsGroup) -> None:
        fields(layout, settings, "gait")
        fields(
            layout, settings, "acceleration", "jump_speed", "max_slope", "step_height", "strength"
        )


class HITCHPOINT_PT_layers(Subpanel):
    bl_label = "Layers"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 9
    kinds = (Kind.BODY, Kind.CHARACTER, Kind.GRABBER)

    def draw_settings(self, layout: UILayout, settings: SettingsGroup) -> None:
        layout.use_property_split = False
        layout.prop(settings, "layers", text="")
