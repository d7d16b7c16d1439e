"""Operators for the preview."""

from collections.abc import Generator

from bpy.types import Context

from ..addon.bake import baking
from ..addon.preview.applying import apply_preview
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
    """Turn the preview into ordinary keyframes. An object that has an action gets a copy of it"""

    bl_idname = "hitchpoint.apply_bake"
    bl_label = "Apply Bake"
    makes_data = True
    bl_options = {"UNDO"}

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if context.scene.hitchpoint.bake_summary else "There is no preview. Bake first"

    def run(self, context: Context) -> None:
        keyed, notes = apply_preview(context.scene, context.view_layer)
        baking.clear(context.scene, context.view_layer)
        self.report({"INFO"}, f"Keyed {count(keyed, 'object')}")
        self.warn(notes)
