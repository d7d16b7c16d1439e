"""Operators for playing a character."""

import time

import bpy
from bpy.props import IntProperty
from bpy.types import Context, Event

from ..addon.bake import baking
from ..addon.bake.results import sentence
from ..addon.cues import quick_cues
from ..addon.playing import takes
from ..addon.playing.session import Session
from ..addon.playing.view import View
from ..core.errors import HitchpointError, RefusedError
from ..core.jobs import finish
from .base import FRESH, SWITCH_MODE, Operator, Result, count
from .jobs import Busy, Modal

_WISHES = {"SPACE": "jump", "E": "use", "LEFTMOUSE": "hold", "RIGHTMOUSE": "throw"}
_DIRECTIONS = {
    "W": "forward", "UP_ARROW": "forward", "S": "back", "DOWN_ARROW": "back",
    "A": "left", "LEFT_ARROW": "left", "D": "right", "RIGHT_ARROW": "right",
}  # fmt: skip
RADIANS_PER_PIXEL = 0.003
PIXELS_PER_NOTCH = 40  # How far a trackpad gesture goes for one step of a wheel.


class HITCHPOINT_OT_play(Modal):
    """Walk, ride, grab and throw as the character, from this frame on. Enter keeps the take"""

    bl_idname = "hitchpoint.play"
    bl_label = "Play"
    bl_options = {"UNDO", "BLOCKING", "GRAB_CURSOR"}

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        try:
            quick_cues.player(context, fresh=bpy.app.background)
        except HitchpointError as error:
            return sentence(str(error))
        return None if context.mode == "OBJECT" else SWITCH_MODE

    def run(self, context: Context) -> None:
        raise RefusedError(
            "it needs the keyboard and a 3D Viewport; from a script, add cues or use the live World"
        )

    def invoke(self, context: Context, event: Event) -> Result:
        if bpy.app.background or not (context.area and context.area.type == "VIEW_3D"):
            return self.execute(context)

        def begin(busy: Busy) -> None:
            self._session = busy.enter_context(Session(context, quick_cues.player(context)))
            self._view = busy.enter_context(View(context, self._session))
            self._view.follow()
            busy.callback(context.window.cursor_modal_restore)
            context.window.cursor_modal_set("NONE")
            context.workspace.status_text_set(
                "Playing. Enter keeps the take, and Esc leaves the scene as it was"
            )

        self._pressed: set[str] = set()
        self._pointer = event.mouse_x, event.mouse_y
        self._last_time = 0.0
        return self.start(context, "playing", 1 / 60, begin)

    def handle(self, context: Context, event: Event) -> Result:
        controls = self._session.play.controls
        pressed = event.value == "PRESS" and not event.is_repeat
        if event.type in ("RET", "NUMPAD_ENTER") and pressed:
            return self._keep(context)
        if event.type == "TIMER":
            now = time.perf_counter()
            self._session.advance(now - self._last_time if self._last_time else 0.0)
            self._last_time = now
            self._session.show(self._view.first_person)
            self._view.follow()
        elif event.type == "MOUSEMOVE":
            x, y = self._pointer
            self._pointer = event.mouse_x, event.mouse_y
            controls.aim(
                (x - event.mouse_x) * RADIANS_PER_PIXEL, (event.mouse_y - y) * RADIANS_PER_PIXEL
            )
        elif event.type in _DIRECTIONS and event.value == "PRESS":
            self._pressed.add(_DIRECTIONS[event.type])
        elif event.type in _DIRECTIONS and event.value == "RELEASE":
            self._pressed.discard(_DIRECTIONS[event.type])
        elif event.type in _WISHES and pressed:
            controls.wishes.append(_WISHES[event.type])
        elif event.type in ("WHEELUPMOUSE", "WHEELDOWNMOUSE"):
            self._view.zoom(-1 if event.type == "WHEELUPMOUSE" else 1)
        elif event.type == "TRACKPADPAN":
            self._view.zoom((event.mouse_y - event.mouse_prev_y) / PIXELS_PER_NOTCH)
        elif event.type == "TRACKPADZOOM":  # Blender gives a pinch as a move along X.
            self._view.zoom((event.mouse_x - event.mouse_prev_x) / PIXELS_PER_NOTCH)
        elif event.type == "WINDOW_DEACTIVATE":  # The keys' releases will go to another window.
            self._pressed.clear()
        controls.forward = ("forward" in self._pressed) - ("back" in self._pressed)
        controls.left = ("left" in self._pressed) - ("right" in self._pressed)
        controls.running = event.shift
        return {"RUNNING_MODAL"}

    def _keep(self, context: Context) -> Result:
        frame, muted = self._session.keep()
        self._busy.close()
        try:
            self.warn(finish(baking.bake(context.scene, context.view_layer)))
        except HitchpointError as error:  # The take is written, and must get its undo step.
            self.warn([f"the take is kept, but can't be baked: {error}"])
        context.scene.frame_set(frame)
        replaced = f", and muted {count(muted, 'cue')} that it replaces" if muted else ""
        self.report({"INFO"}, f"Kept the take{replaced}")
        return {"FINISHED"}


class HITCHPOINT_OT_remove_take(Operator):
    """Remove this take's walking and looking. The cues that it added stay in the list"""

    bl_idname = "hitchpoint.remove_take"
    bl_label = "Remove Take"
    bl_options = {"UNDO"}

    index: IntProperty(name="Index", description="Which", min=0, **FRESH)

    def run(self, context: Context) -> None:
        if self.index >= len(context.scene.hitchpoint.takes):
            raise RefusedError("there is no such take")
        takes.remove(context.scene, self.index)
