"""A socket's settings, and the loads that the last bake found."""

from __future__ import annotations

from bpy.types import Context, UILayout

from ..addon.bake.results import load_at
from ..addon.properties.generate import SettingsGroup
from ..addon.properties.results import HitchpointJoint
from ..core.scenario.joints import ONE_AXIS_TYPES
from ..core.scenario.kinds import Kind
from .lists import ListRows, list_view
from .objects import Subpanel
from .widgets import SidebarPanel, fields, form


class HITCHPOINT_PT_matching(Subpanel):
    bl_label = "Matching"
    kinds = (Kind.SOCKET,)

    def draw_settings(self, layout: UILayout, settings: SettingsGroup) -> None:
        fields(layout, settings, "search_distance", text="Search")
        fields(layout, settings, "position_tolerance", text="Within")
        fields(layout, settings, "rotation_tolerance", text="Angle")
        fields(layout, settings, "symmetry", "cooldown", "group", "attraction")
        # A cap counts even when it is the other end that attracts.
        fields(layout, settings, "attraction_max_force", text="Pull (N)")
        fields(layout, settings, "attraction_max_torque", text="Turn (N·m)")


class HITCHPOINT_PT_joint(Subpanel):
    bl_label = "Joint"
    kinds = (Kind.SOCKET,)

    def draw_settings(self, layout: UILayout, settings: SettingsGroup) -> None:
        if settings.polarity == "FEMALE":
            layout.label(text="The male socket sets the joint", icon="INFO")
            return
        if settings.polarity == "NEUTRAL":
            layout.label(text="The first by name sets the joint", icon="INFO")
        fields(layout, settings, "connection_type", text="Type")
        if settings.connection_type == "HINGE":
            fields(layout, settings, "use_hinge_limits", text="Limited")
            fields(layout, settings, "hinge_limits_shown", active=settings.use_hinge_limits)
        elif settings.connection_type == "SLIDER":
            fields(layout, settings, "use_slider_limits", text="Limited")
            fields(layout, settings, "slider_limits_shown", active=settings.use_slider_limits)
        elif settings.connection_type == "SWING_TWIST":
            fields(layout, settings, "swing_limit", "twist_limits")
        fields(layout, settings, "collision")
        layout.label(text="Breaks At")
        fields(layout, settings, "max_force", text="Force (N)")
        if settings.connection_type != "POINT" or settings.max_torque:
            row = layout.row()
            row.alert = settings.connection_type == "POINT"
            fields(row, settings, "max_torque", text="Torque (N·m)")


class HITCHPOINT_PT_drive(Subpanel):
    bl_label = "Motor and Spring"
    kinds = (Kind.SOCKET,)

    @classmethod
    def poll(cls, context: Context) -> bool:
        if (
            not super().poll(context)
            or (socket := context.object.hitchpoint.socket).polarity == "FEMALE"
        ):
            return False
        # One that does nothing is shown too, or it couldn't be turned off.
        is_driven = socket.motor != "OFF" or socket.spring_frequency or socket.joint_friction
        return bool(is_driven or socket.connection_type.lower() in ONE_AXIS_TYPES)

    def draw_settings(self, layout: UILayout, settings: SettingsGroup) -> None:
        place, effort = ("m", "N") if settings.connection_type == "SLIDER" else ("°", "N·m")
        fields(layout, settings, "motor")
        target = f"Speed ({place}/s)" if settings.motor == "VELOCITY" else f"Target ({place})"
        column, has_spring = layout.column(), bool(settings.spring_frequency)
        column.use_property_decorate = True
        fields(column, settings, "motor_target", text=target, active=settings.motor != "OFF")
        fields(
            layout,
            settings,
            "motor_max",
            text=f"Strength ({effort})",
            active=settings.motor != "OFF",
        )
        layout.separator()
        fields(layout, settings, "spring_frequency", text="Spring (Hz)")
        fields(layout, settings, "spring_damping", text="Damping", active=has_spring)
        fields(layout, settings, "spring_rest", text=f"Rest ({place})", active=has_spring)
        layout.separator()
        fields(layout, settings, "joint_friction", text=f"Friction ({effort})")


def _closest_to_breaking(joint: HitchpointJoint) -> float | None:
    """Returns a joint's peak load as a factor of its limit, or None if it has no limit."""
    pairs = (joint.peak_force, joint.max_force), (joint.peak_torque, joint.max_torque)
    return max((peak / limit for peak, limit in pairs if limit), default=None)


class HITCHPOINT_UL_joints(ListRows):
    shows = "joints"
    reserved = 45

    @staticmethod
    def row_text(item: HitchpointJoint) -> str:
        return f"{item.male}, {item.female}"

    @staticmethod
    def draw_row(layout: UILayout, item: HitchpointJoint, text: str) -> None:
        factor = _closest_to_breaking(item)
        load = "" if factor is None else f"{factor:.0%}"
        split = layout.split(factor=0.78)
        split.label(text=text, icon="UNLINKED" if item.broke else "LINKED", translate=False)
        split.label(text="Broke" if item.broke else load)


class HITCHPOINT_PT_loads(SidebarPanel):
    bl_label = "Joint Loads"
    bl_parent_id = "HITCHPOINT_PT_preview"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.scene.hitchpoint.joints)

    def draw(self, context: Context) -> None:
        layout, data = form(self.layout), context.scene.hitchpoint
        list_view(layout, HITCHPOINT_UL_joints, data, "active_joint_index", rows=2, most=5)
        joint = data.joints[min(data.active_joint_index, len(data.joints) - 1)]
        text = f"On {joint.female}, frames {joint.first_frame} to {joint.last_frame}"
        layout.label(text=text, translate=False)
        for key, unit in (("force", "N"), ("torque", "N·m")):
            now = load_at(joint, key, context.scene.frame_current)
            peak, limit = getattr(joint, "peak_" + key), getattr(joint, "max_" + key)
            column = layout.column(align=True)
            text = "Not connected" if now is None else f"{now:,.0f} {unit} now"
            column.progress(factor=(now or 0) / (limit or peak or 1), text=text)
            of_limit = f" of {limit:,.0f}" if limit else ""
            column.label(text=f"Peak {peak:,.0f}{of_limit} {unit}")
