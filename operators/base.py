"""What every operator shares."""

from collections.abc import Iterable
from typing import Any, Literal

import bpy
from bpy.types import Context, Event

from ..addon.bake.results import explanation, sentence
from ..addon.edit_guard.guard import guard
from ..addon.preview.unrecorded import undo_holds_objects
from ..addon.properties import export_names
from ..core.errors import HitchpointError, RefusedError

Result = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]

SWITCH_MODE = "Switch to Object Mode"
# A value from the last use must not stand in for one that a script leaves out.
FRESH: dict[str, Any] = {"options": {"SKIP_SAVE"}}


class Operator(bpy.types.Operator):
    """The base of our operators. A subclass gives `run`, and `poll_reason` if it has conditions."""

    bl_options = {"REGISTER", "UNDO"}

    # What makes objects or actions can't run where an undo step wouldn't hold them.
    makes_data = False
    needs_object_mode = False
    # Blender hides the redo panel unless `poll` passes, which it wouldn't with the selection gone.
    uses_up_selection = False

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        """Returns why it can't run now, which its greyed-out button shows, or None if it can."""
        return None

    def run(self, context: Context) -> None:
        """Does the work. A `HitchpointError` is reported to the artist, and cancels the operator."""
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        status = context.window_manager.hitchpoint
        reason: str | None
        if status.baking or status.playing:
            reason = "Wait for Hitchpoint, or press Esc to stop it"
        elif cls.needs_object_mode and context.mode != "OBJECT":
            reason = SWITCH_MODE
        elif cls.uses_up_selection and isinstance(context.active_operator, cls):
            reason = None
        else:
            reason = cls.poll_reason(context)
        if not reason and cls.makes_data and not undo_holds_objects(context):
            reason = SWITCH_MODE
        if reason:
            cls.poll_message_set(reason)
        return not reason

    def execute(self, context: Context) -> Result:
        try:
            if self.uses_up_selection and (reason := self.poll_reason(context)):
                raise RefusedError(reason)
            with guard.ignoring(context.view_layer):
                self.run(context)
                export_names.settle()
        except (HitchpointError, MemoryError) as error:
            return self.fail(error)
        return {"FINISHED"}

    def fail(self, error: HitchpointError | MemoryError) -> Result:
        """Reports an error, and returns the result that cancels the operator."""
        self.report({"ERROR"}, explanation(error))
        return {"CANCELLED"}

    def warn(self, messages: Iterable[str]) -> None:
        """Reports each message as a warning."""
        for message in messages:
            self.report({"WARNING"}, sentence(message))


def is_cancel(event: Event) -> bool:
    """Returns whether an event abandons a drag."""
    return event.type in ("ESC", "RIGHTMOUSE")


def is_release(event: Event) -> bool:
    """Returns whether an event completes a drag."""
    return event.type == "LEFTMOUSE" and event.value == "RELEASE"


def count(number: int, noun: str, plural: str = "") -> str:
    """Returns a number with its noun, such as "1 seat" or "2,000 bodies"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
