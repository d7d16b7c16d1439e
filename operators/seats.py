"""Operators for seats and those who sit in them."""

from bpy.props import EnumProperty, FloatProperty, IntProperty
from bpy.types import Context

from ..addon.blender.units import metres_per_unit
from ..addon.editing import authoring, clips, pins
from ..addon.properties.generate import enum_items
from ..addon.properties.objects import kind_of
from ..addon.rigs.mannequin import add_mannequin
from ..core.errors import RefusedError
from ..core.scenario.kinds import Kind
from ..core.scenario.nodes import BODY_NODE
from ..core.scenario.seats import FILTER_TYPE
from .base import FRESH, Operator


class _OnActive(Operator):
    wanted = Kind.SEAT

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        if context.object is None or kind_of(context.object) != cls.wanted:
            return f"Select a {cls.wanted.lower()}"
        return None


class HITCHPOINT_OT_add_pins(_OnActive):
    """Give the seat an empty for each hand and foot, to drag onto the wheel and the pedals"""

    bl_idname = "hitchpoint.add_pins"
    bl_label = "Add Hand and Foot Pins"
    makes_data = True

    def run(self, context: Context) -> None:
        pins.add_pins(context, context.object)


class HITCHPOINT_OT_add_filter(_OnActive):
    """Add a pose filter to the seat"""

    bl_idname = "hitchpoint.add_filter"
    bl_label = "Add Pose Filter"

    type: EnumProperty(
        name="Type", description="What it does", items=enum_items(FILTER_TYPE.options), **FRESH
    )
    node: EnumProperty(
        name="Node",
        description="The part of the rider",
        items=enum_items(BODY_NODE.options),
        default="LEFT_HAND",
        **FRESH,
    )

    def run(self, context: Context) -> None:
        pins.add_filter(context.object, self.node, self.type)


class HITCHPOINT_OT_remove_filter(_OnActive):
    """Remove the selected pose filter. Its empty stays"""

    bl_idname = "hitchpoint.remove_filter"
    bl_label = "Remove Pose Filter"

    index: IntProperty(
        name="Index", description="Which; by default, the selected one", default=-1, **FRESH
    )

    def run(self, context: Context) -> None:
        authoring.check_editable([context.object])
        seat = context.object.hitchpoint.seat
        index = seat.active_filter_index if self.index < 0 else self.index
        if index >= len(seat.filters):
            raise RefusedError(
                f'"{context.object.name}" has no such filter; select one in the list'
            )
        seat.filters.remove(index)
        seat.active_filter_index = max(min(index, len(seat.filters) - 1), 0)


class HITCHPOINT_OT_find_bones(_OnActive):
    """Find the rig's hips, head and limbs again, replacing those chosen now"""

    bl_idname = "hitchpoint.find_bones"
    bl_label = "Find Bones"
    wanted = Kind.CHARACTER

    def run(self, context: Context) -> None:
        scene, view_layer = context.scene, context.view_layer
        self.warn(authoring.make_characters(scene, view_layer, [context.object], afresh=True))


class HITCHPOINT_OT_find_clips(_OnActive):
    """Fill the empty clips with this rig's actions that are named like them, such as Walking"""

    bl_idname = "hitchpoint.find_clips"
    bl_label = "Find Clips by Name"
    wanted = Kind.CHARACTER

    def run(self, context: Context) -> None:
        filled, warnings = clips.find_clips(context.scene, context.view_layer, context.object)
        found = f"Found {', '.join(filled)}" if filled else "No action is named like an empty clip"
        self.report({"INFO"}, found)
        self.warn(warnings)


class HITCHPOINT_OT_add_mannequin(Operator):
    """Add a simple posable character at the 3D cursor"""

    bl_idname = "hitchpoint.add_mannequin"
    bl_label = "Add Mannequin"
    needs_object_mode = True

    height: FloatProperty(
        name="Height (m)", description="How tall it is", default=1.8, min=0.05, max=100, **FRESH
    )

    def run(self, context: Context) -> None:
        layer = context.view_layer.active_layer_collection
        home = layer.collection
        if not (layer.is_visible and home.is_editable) or home.override_library:
            home = context.scene.collection
        rig = add_mannequin(context, home, self.height / metres_per_unit(context.scene))
        authoring.make_characters(context.scene, context.view_layer, [rig])
