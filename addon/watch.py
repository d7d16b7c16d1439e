"""Looks for the edits that Blender doesn't tell of, a little at a time, while the artist pauses.

It says nothing of a hidden object, for one, or of what a script sets with `foreach_set`.
"""

from __future__ import annotations

import time

import bpy
from bpy.app.handlers import persistent
from bpy.types import Scene, Space, SpaceView3D, WindowManager

from ..core.errors import HitchpointError
from . import handlers
from .bake import staleness
from .blender import changes
from .blender.state import add_handler, stop_timer, teardown, until_close
from .fingerprint import inputs
from .scene.snapshot import SceneSnapshot

_SLICE_SECONDS, _PAUSE_SECONDS = 0.01, 0.5
_MOST_TIME_FACTOR = 0.02  # Of the time, however long one block takes.
# Reading a larger mesh would be felt, and Blender does tell of what an artist does to one.
_MOST_VERTICES = 50_000


class Watch:
    """Re-reads the data blocks that the bake depends on, in turn, to find one that has changed."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._next = 0
        self.verdict = False  # Whether the preview was out of date at the last look.

    def look(self, scene: Scene, seconds: float) -> None:
        """Goes on round the blocks from where it stopped, and tells the clock if one has changed."""
        try:
            changed = self._finds_a_change(scene, time.perf_counter() + seconds)
        except HitchpointError:  # It is out of date already, and the list of problems says why.
            changed = False
        except ReferenceError:  # A block has been removed.
            changed = True
        if changed:
            inputs.forget()
            changes.restructured()

    def _finds_a_change(self, scene: Scene, deadline: float) -> bool:
        snapshot = SceneSnapshot(scene, staleness.view_layer_of(scene), fresh=False)
        known = list(inputs.sources(snapshot).items())
        for _ in known:
            self._next = (self._next + 1) % len(known)
            (read, block), before = known[self._next]
            large = block.id_type == "MESH" and len(block.vertices) > _MOST_VERTICES
            if not large and read(block).digest != before.digest:
                return True
            if time.perf_counter() > deadline:
                break
        return False


_watch = until_close.keep(Watch())


def _tick() -> float:
    start = time.perf_counter()
    manager = bpy.context.window_manager
    window = bpy.context.window or next(iter(manager.windows), None)
    if window and _is_wanted(scene := window.scene, manager) and _is_idle(manager):
        with bpy.context.temp_override(window=window):
            window.view_layer.update()  # A script's last edit may be waiting.
            _watch.look(scene, _SLICE_SECONDS)
            if _watch.verdict != (verdict := staleness.seems_out_of_date(scene)):
                _watch.verdict = verdict
                handlers.wake()
    return max(_PAUSE_SECONDS, (time.perf_counter() - start) / _MOST_TIME_FACTOR)


def _is_wanted(scene: Scene, manager: WindowManager) -> bool:
    """Returns whether there is a preview, and Auto Update or our tab of a sidebar needs its state."""
    if not (scene.is_property_set("hitchpoint") and scene.hitchpoint.bake_summary):
        return False
    areas = (area for window in manager.windows for area in window.screen.areas)
    views = (area for area in areas if _shows_sidebar(area.spaces.active))
    sidebars = (region for area in views for region in area.regions if region.type == "UI")
    tabs = (str(region.active_panel_category) for region in sidebars)
    return scene.hitchpoint.auto_update or "Hitchpoint" in tabs


def _shows_sidebar(space: Space | None) -> bool:
    return isinstance(space, SpaceView3D) and space.show_region_ui


def _is_idle(manager: WindowManager) -> bool:
    playing = any(window.screen.is_animation_playing for window in manager.windows)
    return not (playing or handlers.is_busy(manager))


@persistent  # type: ignore[untyped-decorator]
def _opened(*_: object) -> None:
    for scene in bpy.data.scenes:
        staleness.upgrade(scene)


def register() -> None:
    add_handler("load_post", _opened)
    if not bpy.app.background:
        bpy.app.timers.register(_tick, first_interval=_PAUSE_SECONDS, persistent=True)
        teardown.callback(stop_timer, _tick)
