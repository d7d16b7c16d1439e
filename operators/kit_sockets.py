"""Operators that give the pieces of a kit their sockets."""

from typing import cast

from bpy.props import EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Object

from ..addon.blender.units import metres_per_unit
from ..addon.editing import kit_sockets
from ..addon.editing.sides import SIDES
from .base import FRESH, Operator, count

_BUMPS = 0.001  # Metres.


class _OnPieces(Operator):
    needs_object_mode = True
    makes_data = True

    def tell(self, outcome: kit_sockets.SocketsAdded) -> None:
        """Reports what was done."""
        text = f"Added {count(outcome.added, 'socket')} to {count(outcome.models, 'piece')}"
        self.report({"INFO"}, text + (f"; {outcome.kept:,} there already" if outcome.kept else ""))
        self.warn(outcome.notes)


class HITCHPOINT_OT_add_side_sockets(_OnPieces):
    """Put neutral sockets on the sides of each selected model, so that the pieces snap together"""

    bl_idname = "hitchpoint.add_side_sockets"
    bl_label = "Add Side Sockets"

    sides: EnumProperty(
        name="Sides",
        description="Along each model's own axes. With none chosen, each model's ends are found",
        items=[
            (key, side.label, f"The {side.label} side", 1 << index)
            for index, (key, side) in enumerate(SIDES.items())
        ],
        options={"ENUM_FLAG", "SKIP_SAVE"},
    )
    type: StringProperty(
        name="Type", description="Only sockets of the same type mate", default="kit", **FRESH
    )
    align: EnumProperty(
        name="Place",
        description="Where on its side each socket goes",
        items=[
            (
                "AUTO",
                "Auto",
                "In line with the origin. With no sides chosen, it also allows for stairs, "
                "overhangs and an origin at a corner",
            ),
            ("ORIGIN", "Origin", "In line with the origin, so that pieces of any size line up"),
            ("MIDDLE", "Middle", "In the middle of the part that reaches that side"),
        ],
        **FRESH,
    )
    symmetry: IntProperty(
        name="Symmetry",
        description="How many equal turns mate alike: 4 is any quarter turn, and 0 any angle",
        default=1,
        min=0,
        max=360,
        soft_max=8,
        **FRESH,
    )
    bumps: FloatProperty(
        name="Ignore Bumps",
        description="How far details may stick out of a flat side; by default 1 mm",
        subtype="DISTANCE",
        min=0,
        max=1e6,
        precision=3,
        **FRESH,
    )

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if context.selected_objects else "Select the pieces of a kit"

    def run(self, context: Context) -> None:
        unit = metres_per_unit(context.scene)
        if not self.properties.is_property_set("bumps"):
            self.bumps = _BUMPS / unit
        sides = [side for key, side in SIDES.items() if key in self.sides]
        options = kit_sockets.SideOptions(
            sides, self.type, self.symmetry, self.align, self.bumps * unit
        )
        self.tell(kit_sockets.add_side_sockets(context, options))


class HITCHPOINT_OT_copy_sockets(_OnPieces):
    """Give the other selected pieces the active piece's sockets, at the same offsets"""

    bl_idname = "hitchpoint.copy_sockets"
    bl_label = "Copy Sockets to Selected"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        active = context.active_object
        if active is None or all(obj == active for obj in context.selected_objects):
            return "Select the pieces to copy to, then Shift-click the one that has the sockets"
        return None

    def run(self, context: Context) -> None:
        active = cast(Object, context.active_object)  # As `poll_reason` found.
        self.tell(kit_sockets.copy_sockets(context, active))
