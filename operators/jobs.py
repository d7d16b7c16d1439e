"""Operators that take a while: they show their progress, and Esc leaves everything as it was."""

import time
from collections.abc import Callable, Generator
from contextlib import ExitStack
from typing import Any

import bpy

from ..addon import handlers
from ..addon.blender.state import add_handler
from ..core.errors import HitchpointError
from ..core.jobs import Progress, finish
from .base import Operator

_SLICE_SECONDS = 0.1
# Each of these would pull data out from under a job, or save it half done.
_INTERRUPTIONS = ("undo_pre", "redo_pre", "load_pre", "save_pre")


class Busy(ExitStack):
    """While one is open, a timer ticks and no other operator of ours can run."""

    current: "Busy | None" = None

    def __init__(self, context: Any, flag: str, interval: float) -> None:
        super().__init__()
        handlers.auto_update.clear()
        if context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        manager, Busy.current = context.window_manager, self
        self.callback(setattr, Busy, "current", None)
        self.callback(redraw_sidebars, manager)
        self.callback(context.workspace.status_text_set, None)
        self.callback(setattr, manager.hitchpoint, flag, False)
        setattr(manager.hitchpoint, flag, True)
        self.callback(
            manager.event_timer_remove, manager.event_timer_add(interval, window=context.window)
        )
        for name in _INTERRUPTIONS:
            add_handler(name, interrupt, until=self)


def interrupt(*_: Any) -> None:
    if Busy.current is not None:
        Busy.current.close()


def redraw_sidebars(manager: Any) -> None:
    for area in (area for window in manager.windows for area in window.screen.areas):
        for region in area.regions:
            if region.type == "UI":
                region.tag_redraw()


class Modal(Operator):
    """However it ends, its `Busy` is closed."""

    def handle(self, context: Any, event: Any) -> set[Any]:
        raise NotImplementedError

    def start(
        self, context: Any, flag: str, interval: float, begin: Callable[[Busy], None]
    ) -> set[Any]:
        self._busy = Busy(context, flag, interval)
        result = self._guarded(lambda: begin(self._busy) or {"RUNNING_MODAL"})
        if result == {"RUNNING_MODAL"}:
            context.window_manager.modal_handler_add(self)
        return result

    def modal(self, context: Any, event: Any) -> set[Any]:
        if event.type == "ESC" or Busy.current is not self._busy:
            self._busy.close()
            self.report({"INFO"}, f"{self.bl_label} cancelled")
            return {"CANCELLED"}
        return self._guarded(lambda: self.handle(context, event))

    def _guarded(self, step: Callable[[], set[Any]]) -> set[Any]:
        result: set[Any] = set()
        try:
            result = step()
        except (HitchpointError, MemoryError) as error:
            return self.fail(error)
        finally:
            if result != {"RUNNING_MODAL"}:
                self._busy.close()
        return result

    def cancel(self, context: Any) -> None:
        self._busy.close()


class Job(Modal):
    """From a button it runs a slice at a time; from a script, all at once."""

    bl_options = {"UNDO"}

    def steps(self, context: Any) -> Generator[Progress, None, Any]:
        raise NotImplementedError

    def done(self, context: Any, result: Any) -> None:
        raise NotImplementedError

    def run(self, context: Any) -> None:
        self.done(context, finish(self.steps(context)))

    def invoke(self, context: Any, event: Any) -> set[Any]:
        if bpy.app.background or context.window is None:
            return self.execute(context)

        def begin(busy: Busy) -> None:
            self._steps, self._paused = self.steps(context), time.perf_counter()
            context.window_manager.hitchpoint.progress = 0.0
            busy.callback(self._steps.close)

        return self.start(context, "baking", 0.01, begin)

    def handle(self, context: Any, event: Any) -> set[Any]:
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        # Where a redraw is slow, longer slices keep most of the time for the job.
        now = time.perf_counter()
        deadline = now + min(max(3 * (now - self._paused), _SLICE_SECONDS), 5 * _SLICE_SECONDS)
        try:
            stage, share = next(self._steps)
            while time.perf_counter() < deadline:
                stage, share = next(self._steps)
        except StopIteration as end:
            self.done(context, end.value)
            return {"FINISHED"}
        self._paused, context.window_manager.hitchpoint.progress = time.perf_counter(), share
        context.workspace.status_text_set(f"Hitchpoint: {stage}, {share:.0%}. Press Esc to cancel")
        redraw_sidebars(context.window_manager)
        return {"RUNNING_MODAL"}
