"""Operators that take a while: they show their progress, and Esc leaves everything as it was."""

import time
from collections.abc import Callable, Generator
from contextlib import ExitStack
from typing import Any

import bpy
from bpy.types import Context, Event, WindowManager

from ..addon import handlers
from ..addon.blender.state import add_handler
from ..core.errors import HitchpointError
from ..core.jobs import Progress, finish
from .base import Operator, Result

_SLICE_SECONDS = 0.1
# Each of these would pull data out from under a job, or save it half done.
_INTERRUPTIONS = ("undo_pre", "redo_pre", "load_pre", "save_pre")


class Busy(ExitStack):
    """Marks Hitchpoint as busy until it is closed: a timer ticks, and no other operator of ours runs."""

    current: "Busy | None" = None

    def __init__(self, context: Context, flag: str, interval: float) -> None:
        super().__init__()
        handlers.auto_update.clear()
        if context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        manager = context.window_manager
        Busy.current = self
        self.callback(setattr, Busy, "current", None)
        self.callback(redraw_sidebars, manager)
        self.callback(context.workspace.status_text_set, None)
        self.callback(setattr, manager.hitchpoint, flag, False)
        setattr(manager.hitchpoint, flag, True)
        timer = manager.event_timer_add(interval, window=context.window)
        self.callback(manager.event_timer_remove, timer)
        for name in _INTERRUPTIONS:
            add_handler(name, interrupt, until=self)


def interrupt(*_: object) -> None:
    """Stops the job or the Play that is running, if there is one."""
    if Busy.current is not None:
        Busy.current.close()


def redraw_sidebars(manager: WindowManager) -> None:
    for area in (area for window in manager.windows for area in window.screen.areas):
        for region in area.regions:
            if region.type == "UI":
                region.tag_redraw()


class Modal(Operator):
    """An operator that runs while Hitchpoint is `Busy`, which is closed however the operator ends."""

    def handle(self, context: Context, event: Event) -> Result:
        """Responds to any event but Esc. Any result but RUNNING_MODAL ends the operator."""
        raise NotImplementedError

    def start(
        self, context: Context, flag: str, interval: float, begin: Callable[[Busy], None]
    ) -> Result:
        """Sets the status `flag`, calls `begin`, and has a timer tick every `interval` seconds."""
        self._busy = Busy(context, flag, interval)
        result = self._guarded(lambda: begin(self._busy) or {"RUNNING_MODAL"})
        if result == {"RUNNING_MODAL"}:
            context.window_manager.modal_handler_add(self)
        return result

    def modal(self, context: Context, event: Event) -> Result:
        if event.type == "ESC" or Busy.current is not self._busy:
            self._busy.close()
            self.report({"INFO"}, f"{self.bl_label} cancelled")
            return {"CANCELLED"}
        return self._guarded(lambda: self.handle(context, event))

    def _guarded(self, step: Callable[[], Result]) -> Result:
        result: Result = set()
        try:
            result = step()
        except (HitchpointError, MemoryError) as error:
            return self.fail(error)
        finally:
            if result != {"RUNNING_MODAL"}:
                self._busy.close()
        return result

    def cancel(self, context: Context) -> None:
        self._busy.close()


class Job(Modal):
    """A long operator. From a button it runs a slice at a time; from a script, all at once."""

    bl_options = {"UNDO"}

    def steps(self, context: Context) -> Generator[Progress, None, object]:
        """Returns the job, as a generator of its progress."""
        raise NotImplementedError

    def done(self, context: Context, result: Any) -> None:
        """Takes what the job returned, and reports it."""
        raise NotImplementedError

    def run(self, context: Context) -> None:
        self.done(context, finish(self.steps(context)))

    def invoke(self, context: Context, event: Event) -> Result:
        if bpy.app.background or context.window is None:
            return self.execute(context)

        def begin(busy: Busy) -> None:
            self._steps = self.steps(context)
            self._paused = time.perf_counter()
            context.window_manager.hitchpoint.progress = 0.0
            busy.callback(self._steps.close)

        return self.start(context, "baking", 0.01, begin)

    def handle(self, context: Context, event: Event) -> Result:
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        # Where a redraw is slow, longer slices keep most of the time for the job.
        now = time.perf_counter()
        deadline = now + min(max(3 * (now - self._paused), _SLICE_SECONDS), 5 * _SLICE_SECONDS)
        try:
            stage, factor = next(self._steps)
            while time.perf_counter() < deadline:
                stage, factor = next(self._steps)
        except StopIteration as end:
            self.done(context, end.value)
            return {"FINISHED"}
        self._paused = time.perf_counter()
        context.window_manager.hitchpoint.progress = factor
        context.workspace.status_text_set(f"Hitchpoint: {stage}, {factor:.0%}. Press Esc to cancel")
        redraw_sidebars(context.window_manager)
        return {"RUNNING_MODAL"}
