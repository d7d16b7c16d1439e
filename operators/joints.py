"""Joining two models."""

from bpy.props import BoolProperty, EnumProperty
from bpy.types import Context

from ..addon.editing import mechanisms
from ..addon.properties.generate import enum_items
from ..core.scenario.presets import BUILT_IN
from .base import FRESH, Operator

# A joint that is also a preset goes by the preset's name.
_JOINTS = [
    (key, BUILT_IN[key].name if key in BUILT_IN else name, text, number)
    for key, name, text, number in enum_items(mechanisms.JOINTS)
]


class HITCHPOINT_OT_make_joint(Operator):
    """Join the two selected models with a pair of sockets. A static one stays, or else the larger"""

    bl_idname = "hitchpoint.make_joint"
    bl_label = "Make Joint"
    needs_object_mode = True
    uses_up_selection = True

    type: EnumProperty(
        name="Type",
        description="What joint to make",
        items=_JOINTS,
        default="HINGE",
        **FRESH,
    )
    at_cursor: BoolProperty(
        name="At 3D Cursor",
        description="Put the joint at the 3D cursor, and not where the two models suggest",
        **FRESH,
    )
    swap: BoolProperty(
        name="Swap", description="Have the other model be the one that moves", **FRESH
    )

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        counts = len(context.selected_objects), len(mechanisms.chosen_pair(context))
        return None if 2 in counts else "Select the two models to join"

    def run(self, context: Context) -> None:
        outcome = mechanisms.make_joint(context, self.type.lower(), self.at_cursor, self.swap)
        self.report({"INFO"}, "; ".join([f'Made "{outcome.points[0].name}"', *outcome.changes]))
        self.warn(outcome.warnings)
