"""Operators for the preview."""

from collections.abc import Generator

from bpy.types import Context

from ..addon.applying.applying import apply_preview, remove_applied
from ..addon.bake import baking
from ..core.jobs import Progress
from .base import Operator, count
from .jobs import Job


class HITCHPOINT_OT_bake(Job):
    """Simulate the scene's frame range and preview it on the timeline. Your own keys stay as they are"""

    bl_idname = "hitchpoint.bake"
    bl_label = "Bake"

    def steps(self, context: Context) -> Generator[Progress, None, list[str]]:
        return baking.bake(context.scene, context.view_layer)

    def done(self, context: Context, result: list[str]) -> None:
        self.warn(result)
        if not result:
            self.report({"INFO"}, "Baked. Play or scrub the timeline to see it")


class HITCHPOINT_OT_clear_bake(Operator):
    """Remove every trace of the preview"""

    bl_idname = "hitchpoint.clear_bake"
    bl_label = "Clear Bake"
    bl_options = {"UNDO"}

    def run(self, context: Context) -> None:
        baking.clear(context.scene, context.view_layer)


class HITCHPOINT_OT_apply_bake(Operator):
    """Turn the preview into NLA strips, on top of your own animation. They replace any applied before"""

    bl_idname = "hitchpoint.apply_bake"
    bl_label = "Apply Bake"
    makes_data = True
    bl_options = {"UNDO"}

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if context.scene.hitchpoint.bake_summary else "There is no preview. Bake first"

    def run(self, context: Context) -> None:
        outcome = apply_preview(context.scene, context.view_layer)
        baking.clear(context.scene, context.view_layer)
        made = f"{count(outcome.keys, 'key')} on NLA strips of {count(outcome.objects, 'object')}"
        self.report({"INFO"}, f"Applied as {made}")
        self.warn(outcome.notes)


class HITCHPOINT_OT_remove_applied(Operator):
    """Remove the NLA strips that Apply made, and put your actions, tracks and drivers back as they were"""

    bl_idname = "hitchpoint.remove_applied"
    bl_label = "Remove Applied Bake"
    makes_data = True
    bl_options = {"UNDO"}

    def run(self, context: Context) -> None:
        removed = remove_applied(context.scene)
        self.report({"INFO"}, f"Removed the applied strips of {count(removed, 'object')}")
