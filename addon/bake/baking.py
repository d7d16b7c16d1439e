"""A bake from end to end: read, simulate, write."""

from __future__ import annotations

from collections.abc import Generator, Iterable
from typing import TYPE_CHECKING

import bpy
from bpy.types import Scene, ViewLayer

from ...core.errors import EngineError, RefusedError
from ...core.jobs import Progress, stage
from ..blender.state import until_close
from ..blender.units import Timeline
from ..edit_guard.guard import guard
from ..preview import links, unrecorded
from ..preview.writing import check_previewable, write_preview
from ..properties import markers
from ..reading.scenario import read_scenario
from ..scene import applied
from ..scene.snapshot import SceneSnapshot
from . import resting, results, staleness

if TYPE_CHECKING:
    from ...core.simulation.runner import Run

SIMULATING = "Simulating"

# The scene that was baked last, by session_uid, and its `Run`.
last_run: dict[int, Run] = until_close.keep({})


def bake(
    scene: Scene, view_layer: ViewLayer, automatic: bool = False
) -> Generator[Progress, None, list[str]]:
    """Bakes the scene. It yields its stage and its progress from 0 to 1, and returns warnings.

    Closing it early, or an error, leaves the scene and its previous preview as they were.
    """
    with applied.aside(scene, view_layer, for_good=True):
        return (yield from _bake(scene, view_layer, automatic))


def _bake(
    scene: Scene, view_layer: ViewLayer, automatic: bool
) -> Generator[Progress, None, list[str]]:
    from ...core.simulation.runner import Run  # Only now is the engine needed.

    markers.take_drags(scene)
    snapshot = SceneSnapshot(scene, view_layer)
    baked_from = staleness.baked_now(snapshot)
    reading = yield from stage(
        "Reading", 0.0, 0.3, read_scenario(scene, view_layer, snapshot=snapshot)
    )
    if not reading.actors:
        raise RefusedError("there is nothing to bake; select an object and use Make Body first")
    shown = resting.to_be_shown(reading)
    check_previewable(shown)
    run = Run(reading.scenario, last_run.get(scene.session_uid), checkpoints=True)
    yield from stage(SIMULATING, 0.3, 0.55, simulated(run, reading.timeline))
    resting.check_at_rest(reading, run.recording)
    yield from stage(
        "Writing keys", 0.85, 0.15, write_preview(scene, view_layer, shown, run.recording)
    )
    unrecorded.note_bake(scene, not automatic and unrecorded.undo_holds_objects(bpy.context))
    warnings = results.warnings_of(reading, run.recording)
    results.remember(scene, reading, run.recording, warnings)
    markers.sync(scene)
    last_run.clear()
    last_run[scene.session_uid] = run
    scene.hitchpoint.baked_from = baked_from
    view_layer.update()
    guard.restart(view_layer)
    return warnings


def simulated(run: Iterable[float], timeline: Timeline) -> Generator[float, None, None]:
    """Yields a run's progress. If the engine fails, the error names the frame."""
    try:
        yield from run
    except EngineError as error:
        raise at_its_frame(error, timeline) from error


def at_its_frame(error: EngineError, timeline: Timeline) -> EngineError:
    """Returns an engine error with the frame at which it happened before its message."""
    when = "" if error.time is None else f"frame {timeline.frame_showing(error.time)}: "
    return EngineError(f"{when}{error}")


def clear(scene: Scene, view_layer: ViewLayer) -> None:
    """Removes the scene's preview and results, shows any applied bake, and ends Auto Update."""
    found = links.links_of(scene)
    links.outdate_others(scene, {owner.id_data for owner, _ in found})
    links.unlink(found)
    links.remove_unused_proxies()
    applied.bring_back(scene.objects)
    results.forget(scene)
    last_run.clear()
    if scene.hitchpoint.auto_update:  # Or the preview would come straight back.
        scene.hitchpoint.auto_update = False
    view_layer.update()
