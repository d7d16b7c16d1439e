"""What every operator shares."""

from collections.abc import Iterable
from typing import Any

import bpy

from ..addon.bake.results import explanation, sentence
from ..addon.edit_guard.guard import guard
from ..addon.preview.unrecorded import undo_holds_objects
from ..core.errors import HitchpointError

# A value from the last use must not stand in for one that a script leaves out.
FRESH: dict[str, Any] = {"options": {"SKIP_SAVE"}}


class Operator(bpy.types.Operator):
    bl_options = {"REGISTER", "UNDO"}

    # What makes objects or actions can't run where an undo step wouldn't hold them.
    makes_data = False

    @classmethod
    def poll_reason(cls, context: Any) -> str | None:
        """Why it can't run now, shown on its greyed-out button."""
        return None

    def run(self, context: Any) -> None:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Any) -> bool:
        status = context.window_manager.hitchpoint
        busy = status.baking or status.playing
        reason = (
            "Wait for Hitchpoint, or press Esc to stop it" if busy else cls.poll_reason(context)
        )
        if not reason and cls.makes_data and not undo_holds_objects(context):
            reason = "Switch to Object Mode"
        if reason:
            cls.poll_message_set(reason)
        return not reason

    def execute(self, context: Any) -> set[Any]:
        try:
            with guard.ignoring(context.view_layer):
                self.run(context)
        except (HitchpointError, MemoryError) as error:
            return self.fail(error)
        return {"FINISHED"}

    def fail(self, error: HitchpointError | MemoryError) -> set[Any]:
        self.report({"ERROR"}, explanation(error))
        return {"CANCELLED"}

    def warn(self, messages: Iterable[str]) -> None:
        for message in messages:
            self.report({"WARNING"}, sentence(message))


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
