"""Auto Update: a bake that runs between the artist's edits, and gives way to the next one."""

from __future__ import annotations

import time
from collections.abc import Generator

from bpy.types import Scene, ViewLayer

from ...core.errors import HitchpointError
from ...core.jobs import Progress
from ..blender.changes import clock
from ..preview import unrecorded
from ..properties.scene import HitchpointStatus
from . import baking, staleness
from .results import explanation

_SLICE_SECONDS = 0.05


class AutoUpdate:
    """Bakes a slice at a time. It calls no operator, so leaves undo and the redo panel alone."""

    def __init__(self) -> None:
        self._steps: Generator[Progress, None, list[str]] | None = None
        self._since: tuple[int, int] | None = None
        self._failed: tuple[int, int] | None = None

    def clear(self) -> None:
        """Abandons the bake that is under way, if there is one."""
        steps, self._steps = self._steps, None
        if steps:
            steps.close()

    def work(
        self, scene: Scene, view_layer: ViewLayer, status: HitchpointStatus, editing: bool
    ) -> bool:
        """Does a slice of what there is to do, and returns whether there is more."""
        data = scene.hitchpoint
        now = scene.session_uid, clock.anything
        if self._since != (scene.session_uid, clock.edits):
            self.clear()
        wanted = data.auto_update and not editing
        wanted = wanted and (staleness.seems_out_of_date(scene) or not data.bake_summary)
        if not (wanted or unrecorded.is_owed(scene)):
            self.clear()
            status.update_error = ""
            return False
        if self._failed == now:
            return False
        self._steps = self._steps or baking.bake(scene, view_layer, automatic=True)
        deadline = time.perf_counter() + _SLICE_SECONDS
        try:
            # Only the simulation, which doesn't touch the scene, can be left half done.
            while next(self._steps)[0] != baking.SIMULATING or time.perf_counter() < deadline:
                pass
        except StopIteration:
            self._steps, status.update_error = None, ""
        except (HitchpointError, MemoryError) as error:
            self._steps, status.update_error = None, explanation(error)
            self._failed = scene.session_uid, clock.anything
        view_layer.update()  # Or the bake's own traces would count as the artist's next edit.
        self._since = scene.session_uid, clock.edits
        return self._steps is not None
