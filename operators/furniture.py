"""Operators that measure seats from furniture."""

from bpy.props import BoolProperty, FloatProperty
from bpy.types import Context, Object

from ..addon.editing import furnishing
from ..addon.properties.objects import kind_of
from ..core.scenario.kinds import Kind
from .base import FRESH, Operator, count


def _selected_seats(context: Context) -> list[Object]:
    """Returns the selected seats or, if there are none, those on the selected models."""
    selected = context.selected_objects
    if seats := [obj for obj in selected if kind_of(obj) == Kind.SEAT]:
        return seats
    chosen = set(selected)
    carried = (obj for obj in context.view_layer.objects if obj.parent in chosen)
    return [obj for obj in carried if kind_of(obj) == Kind.SEAT]


class HITCHPOINT_OT_fit_seats(Operator):
    """Stand the selected seats upright on their cushions, and measure them from the furniture again"""

    bl_idname = "hitchpoint.fit_seats"
    bl_label = "Fit Seats"
    needs_object_mode = True

    keep_heading: BoolProperty(
        name="Keep Heading",
        description="Leave each facing as it does, and don't turn it away from the backrest",
        **FRESH,
    )

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        # It is asked at each redraw, so it doesn't look for the seats of a selected model.
        carriers = Kind.SEAT, Kind.BODY
        is_ready = any(kind_of(obj) in carriers for obj in context.selected_objects)
        return None if is_ready else "Select some seats"

    def run(self, context: Context) -> None:
        seats = _selected_seats(context)
        notes = furnishing.fit_seats(context, seats, self.keep_heading)
        self.report({"INFO"}, f"Fitted {count(len(seats) - len(notes), 'seat')}")
        self.warn(notes)


class HITCHPOINT_OT_find_seats(Operator):
    """Put measured seats on the selected models: one on a chair, and a row on a bench"""

    bl_idname = "hitchpoint.find_seats"
    bl_label = "Find Seats"
    needs_object_mode = True

    width: FloatProperty(
        name="Width (m)",
        description="How much of a bench each rider needs",
        default=0.6,
        min=0.05,
        max=100,
        **FRESH,
    )

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if context.selected_objects else "Select some furniture"

    def run(self, context: Context) -> None:
        found = furnishing.find_seats(context, list(context.selected_objects), self.width)
        context.view_layer.update()
        notes = [f"Made {count(len(found.seats), 'seat')}"]
        if found.bodies:
            notes.append(f"{count(len(found.bodies), 'body', 'bodies')} to carry them")
        if found.taken:
            notes.append(f"{count(found.taken, 'place')} had one already")
        if found.bare:
            names = ", ".join(f'"{name}"' for name in found.bare[:3])
            more = f" and {len(found.bare) - 3:,} more" if found.bare[3:] else ""
            notes.append(f"found nowhere to sit on {names}{more}")
        self.report({"INFO" if found.seats or found.taken else "WARNING"}, "; ".join(notes))
