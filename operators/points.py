"""Operators that copy, flip and snap points, and give them presets."""

from typing import cast

from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    StringProperty,
)
from bpy.types import Context, Event, Object, OperatorProperties

from ..addon.blender.units import metres_per_unit
from ..addon.editing import copying, presets, snapping
from ..addon.properties.objects import kind_of
from ..core.math.transform import vec
from ..core.scenario.kinds import POINT_KINDS, Kind
from .base import FRESH, Operator, Result, count


def _selected(context: Context, *kinds: Kind) -> list[Object]:
    return [obj for obj in context.selected_objects if kind_of(obj) in kinds]


class _OnPoints(Operator):
    kinds: tuple[Kind, ...] = POINT_KINDS
    needs_object_mode = True

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        if not _selected(context, *cls.kinds):
            return "Select a " + " or ".join(kind.noun for kind in cls.kinds)
        return None


class HITCHPOINT_OT_mirror_points(_OnPoints):
    """Copy the selected points across an axis of their body, with their pins and exits. .L becomes .R"""

    bl_idname = "hitchpoint.mirror_points"
    bl_label = "Mirror Points"

    axis: EnumProperty(
        name="Axis",
        description="The body's axis along which the copies are reversed",
        items=[(axis, axis, f"Across the body's {axis} axis") for axis in "XYZ"],
        **FRESH,
    )

    def run(self, context: Context) -> None:
        copies = copying.mirror_points(context, "XYZ".index(self.axis))
        self.report({"INFO"}, f"Mirrored {count(len(copies), 'point')}")


class HITCHPOINT_OT_array_points(_OnPoints):
    """Make a row of copies of the selected points, with their pins and exits"""

    bl_idname = "hitchpoint.array_points"
    bl_label = "Row of Points"

    count: IntProperty(
        name="Copies",
        description="How many to add",
        default=2,
        min=1,
        max=1000,
        soft_max=20,
        **FRESH,
    )
    offset: FloatVectorProperty(
        name="Offset",
        description="From each to the next, along the body's axes; by default 0.6 m along X",
        subtype="TRANSLATION",
        min=-1e6,
        max=1e6,
        **FRESH,
    )

    def run(self, context: Context) -> None:
        if not self.properties.is_property_set("offset"):
            self.offset = 0.6 / metres_per_unit(context.scene), 0, 0
        copies = copying.array_points(context, self.count, vec(self.offset))
        self.report({"INFO"}, f"Added {count(len(copies), 'point')}")


class HITCHPOINT_OT_flip_socket(_OnPoints):
    """Turn the selected sockets to face the other way, or swap male and female"""

    bl_idname = "hitchpoint.flip_socket"
    bl_label = "Flip Socket"
    kinds = (Kind.SOCKET,)

    direction: BoolProperty(
        name="Direction", description="Turn it half way round its up axis", default=True, **FRESH
    )
    polarity: BoolProperty(name="Polarity", description="Swap male and female", **FRESH)

    def run(self, context: Context) -> None:
        copying.flip_sockets(context, self.direction, self.polarity)


class HITCHPOINT_OT_copy_settings(Operator):
    """Give the active object's settings to the other selected ones of its kind"""

    bl_idname = "hitchpoint.copy_settings"
    bl_label = "Copy Settings to Selected"
    makes_data = True

    keep_polarity: BoolProperty(
        name="Keep Polarity", description="Leave each socket male, female or neutral", **FRESH
    )

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        active = context.active_object
        if active is None or kind_of(active) in (Kind.NONE, Kind.GRAB):
            return "Make the object with the settings the active one"
        if all(obj == active for obj in _selected(context, kind_of(active))):
            return f"Select another {kind_of(active).noun}, then Shift-click this one"
        return None

    def run(self, context: Context) -> None:
        active = cast(Object, context.active_object)  # As `poll_reason` found.
        others = [obj for obj in _selected(context, kind_of(active)) if obj != active]
        presets.copy_settings(context, active, others, self.keep_polarity)
        self.report({"INFO"}, f"Copied to {count(len(others), 'object')}")


class HITCHPOINT_OT_snap_together(Operator):
    """Move the selected socket's body, and what is mated to it, so that it mates with the active socket"""

    bl_idname = "hitchpoint.snap_together"
    bl_label = "Snap Together"
    needs_object_mode = True

    turn: FloatProperty(
        name="Turn",
        description="About the socket's forward axis",
        subtype="ANGLE",
        step=9000,
        **FRESH,
    )
    next_socket: IntProperty(
        name="Next Socket", description="Use another free socket of the part that moves", **FRESH
    )
    next_target: IntProperty(
        name="Next Target", description="Use another free socket of the part that stays", **FRESH
    )

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        active = context.active_object
        if active is None or all(obj == active for obj in context.selected_objects):
            return "Select a socket or a part, then Shift-click the one to snap it to"
        return None

    def run(self, context: Context) -> None:
        done, notes = snapping.snap_selection(
            context, self.turn, self.next_socket, self.next_target
        )
        self.report({"INFO"}, done)
        self.warn(notes)


class _OnPreset(Operator):
    name: StringProperty(name="Name", description="The preset's name", **FRESH)

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        usable = context.object and kind_of(context.object) in (Kind.SEAT, Kind.SOCKET)
        return None if usable else "Select a seat or a socket"


class HITCHPOINT_OT_apply_preset(_OnPreset):
    """Give the selected seats or sockets a preset's settings"""

    bl_idname = "hitchpoint.apply_preset"
    bl_label = "Apply Preset"
    makes_data = True
    bl_options = {"UNDO"}

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        known = presets.presets_for(kind_of(context.object)).values() if context.object else ()
        found = (each.description for each in known if each.name == properties.name)
        return next(found, cls.__doc__ or "")

    def run(self, context: Context) -> None:
        kind = kind_of(context.object)
        objects = list(dict.fromkeys([context.object, *_selected(context, kind)]))
        presets.apply_preset(context, objects, presets.find_preset(kind, self.name))


class HITCHPOINT_OT_save_preset(_OnPreset):
    """Keep the active point's settings and pins as a preset of your own, for every file"""

    bl_idname = "hitchpoint.save_preset"
    bl_label = "Save Preset"
    bl_options = set()

    def invoke(self, context: Context, event: Event) -> Result:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Save")

    def run(self, context: Context) -> None:
        presets.save_preset(context, context.object, self.name)
        self.report({"INFO"}, f'Saved the preset "{self.name.strip()}"')


class HITCHPOINT_OT_remove_preset(_OnPreset):
    """Delete this preset of yours. It can't be undone"""

    bl_idname = "hitchpoint.remove_preset"
    bl_label = "Remove Preset"
    bl_options = set()

    def invoke(self, context: Context, event: Event) -> Result:
        return context.window_manager.invoke_confirm(
            self, event, message=f'Delete "{self.name}"?', confirm_text="Delete"
        )

    def run(self, context: Context) -> None:
        presets.remove_preset(kind_of(context.object), self.name)
