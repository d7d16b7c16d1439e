"""Operators for the preview."""

import time
from collections.abc import Generator
from typing import Any

import bpy

from ..addon import baking, handlers
from ..addon.preview.applying import apply_preview
from ..core.errors import HitchpointError
from .base import Operator, count

_SLICE_SECONDS = 0.1
# Each of these would pull data out from under a bake, or save it half done.
_INTERRUPTIONS = ("undo_pre", "redo_pre", "load_pre", "save_pre")


class _Job:
    """A bake that runs a slice at a time, and shows how far it has got."""

    current: "_Job | None" = None

    def __init__(self, context: Any) -> None:
        self.steps: Generator[baking.Progress, None, list[str]]
        handlers.auto_update.cancel()
        self.steps = baking.bake(context.scene, context.view_layer)
        self._manager, self._workspace = context.window_manager, context.workspace
        self._timer = self._manager.event_timer_add(0.01, window=context.window)
        self._manager.hitchpoint.baking = True
        for name in _INTERRUPTIONS:
            getattr(bpy.app.handlers, name).append(abort_running_bake)
        self._paused = time.monotonic()
        _Job.current = self

    def work(self) -> None:
        """Raises `StopIteration`, with the warnings, when the bake is done."""
        # Where a redraw is slow, longer slices keep most of the time for the bake.
        now = time.monotonic()
        deadline = now + min(max(3 * (now - self._paused), _SLICE_SECONDS), 5 * _SLICE_SECONDS)
        stage, share = next(self.steps)
        while time.monotonic() < deadline:
            stage, share = next(self.steps)
        self._paused = time.monotonic()
        self._manager.hitchpoint.progress = share
        self._workspace.status_text_set(f"Hitchpoint: {stage}, {share:.0%}. Press Esc to cancel")
        self._redraw()

    def end(self) -> None:
        if _Job.current is not self:
            return
        _Job.current = None
        try:
            self.steps.close()
        finally:
            for name in _INTERRUPTIONS:
                getattr(bpy.app.handlers, name).remove(abort_running_bake)
            self._manager.event_timer_remove(self._timer)
            self._manager.hitchpoint.baking, self._manager.hitchpoint.progress = False, 0.0
            self._workspace.status_text_set(None)
            self._redraw()

    def _redraw(self) -> None:
        for window in self._manager.windows:
            for area in window.screen.areas:
                for region in area.regions:
                    if region.type == "UI":
                        region.tag_redraw()


def abort_running_bake(*_: Any) -> None:
    if _Job.current:
        _Job.current.end()


class HITCHPOINT_OT_bake(Operator):
    """Simulate the scene's frame range and preview it on the timeline. Your own keys stay as they are"""

    bl_idname = "hitchpoint.bake"
    bl_label = "Bake"
    bl_options = {"UNDO"}

    def run(self, context: Any) -> None:
        self._report(baking.finish(baking.bake(context.scene, context.view_layer)))

    def invoke(self, context: Any, event: Any) -> set[Any]:
        if bpy.app.background or context.window is None:
            return self.execute(context)
        if context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        self._job = _Job(context)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
        if event.type == "ESC" or _Job.current is not self._job:
            self._job.end()
            self.report({"INFO"}, "Bake cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        running = False
        try:
            self._job.work()
            running = True
        except StopIteration as done:
            self._report(done.value)
            return {"FINISHED"}
        except HitchpointError as error:
            return self.fail(error)
        finally:
            if not running:
                self._job.end()
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        self._job.end()

    def _report(self, warnings: list[str]) -> None:
        self.warn(warnings)
        if not warnings:
            self.report({"INFO"}, "Baked. Play or scrub the timeline to see it")


class HITCHPOINT_OT_clear_bake(Operator):
    """Remove every trace of the preview"""

    bl_idname = "hitchpoint.clear_bake"
    bl_label = "Clear Bake"
    bl_options = {"UNDO"}

    def run(self, context: Any) -> None:
        baking.clear(context.scene, context.view_layer)


class HITCHPOINT_OT_apply_bake(Operator):
    """Turn the preview into ordinary keyframes. An object that has an action gets a copy of it"""

    bl_idname = "hitchpoint.apply_bake"
    bl_label = "Apply Bake"
    bl_options = {"UNDO"}

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        return None if context.scene.hitchpoint.bake_summary else "There is no preview. Bake first"

    def run(self, context: Any) -> None:
        keyed, notes = apply_preview(context.scene, context.view_layer)
        baking.clear(context.scene, context.view_layer)
        self.report({"INFO"}, f"Keyed {count(keyed, 'object')}")
        self.warn(notes)


CLASSES = (HITCHPOINT_OT_bake, HITCHPOINT_OT_clear_bake, HITCHPOINT_OT_apply_bake)
