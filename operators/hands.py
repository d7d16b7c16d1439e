"""Operators for hands, and for other grabbers."""

from bpy.props import FloatProperty
from bpy.types import Context, Object

from ..addon.cues.handling import Handling
from ..addon.editing.hands import add_hands
from ..addon.preview.unrecorded import undo_holds_objects
from ..addon.properties.objects import actor_of, kind_of
from ..core.errors import RefusedError
from ..core.scenario.kinds import Kind
from .base import FRESH, SWITCH_MODE, Operator, count
from .cues import Now


def _characters(context: Context) -> list[Object]:
    actors = dict.fromkeys(map(actor_of, context.selected_objects))
    return [obj for obj in actors if obj and kind_of(obj) == Kind.CHARACTER]


class HITCHPOINT_OT_add_hands(Operator):
    """Give each selected character a left and a right hand, which reach for things and hold them rigidly"""

    bl_idname = "hitchpoint.add_hands"
    bl_label = "Add Hands"
    makes_data = True

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if _characters(context) else "Select a character"

    def run(self, context: Context) -> None:
        self.report(
            {"INFO"}, f"Added {count(len(add_hands(context, _characters(context))), 'hand')}"
        )


class HITCHPOINT_OT_grab_now(Now):
    """Have the character take the selected prop at the current frame, or a grabber what it points at"""

    bl_idname = "hitchpoint.grab_now"
    bl_label = "Grab Now"
    action = Kind.GRAB

    @classmethod
    def check_roles(cls, context: Context, fresh: bool) -> None:
        handling = Handling(context, fresh)
        if not handling.is_for_a_hand():
            super().check_roles(context, fresh)
        elif not undo_holds_objects(context):
            raise RefusedError(SWITCH_MODE)
        else:
            handling.taking()

    def run(self, context: Context) -> None:
        handling = Handling(context)
        if handling.is_for_a_hand():
            self.announce(context, handling.grab())
        else:
            super().run(context)


class HITCHPOINT_OT_put_down(Now):
    """Have the hand set what it holds on the selected surface, in the selected socket, or in front of it"""

    bl_idname = "hitchpoint.put_down"
    bl_label = "Put Down"

    @classmethod
    def check_roles(cls, context: Context, fresh: bool) -> None:
        Handling(context, fresh).holder(hands_only=True)

    def run(self, context: Context) -> None:
        self.announce(context, Handling(context).put_down())


class HITCHPOINT_OT_give(Now):
    """Have whoever holds something pass it to the selected character at the current frame"""

    bl_idname = "hitchpoint.give"
    bl_label = "Give"
    makes_data = True

    @classmethod
    def check_roles(cls, context: Context, fresh: bool) -> None:
        Handling(context, fresh).receiver()

    def run(self, context: Context) -> None:
        self.announce(context, Handling(context).give())


class HITCHPOINT_OT_throw_at(Now):
    """Have whoever holds something throw it at the selected object or the 3D cursor, at the current frame"""

    bl_idname = "hitchpoint.throw_at"
    bl_label = "Throw At"

    @classmethod
    def check_roles(cls, context: Context, fresh: bool) -> None:
        Handling(context, fresh).holder()

    def run(self, context: Context) -> None:
        self.announce(context, Handling(context).throw_at())


class HITCHPOINT_OT_throw_now(Now):
    """Have the grabber throw what it holds at the current frame"""

    bl_idname = "hitchpoint.throw_now"
    bl_label = "Throw Now"
    action = "THROW"

    speed: FloatProperty(
        name="Speed (m/s)",
        description="Added along the grabber's aim",
        default=5,
        min=0,
        max=1000,
        **FRESH,
    )

    def fields(self) -> dict[str, object]:
        return {"velocity": (self.speed, 0, 0)}
