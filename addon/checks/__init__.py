"""The list of problems: what is wrong with the scene as it is built, found without a bake."""

from __future__ import annotations

from collections.abc import Hashable

from bpy.types import Context

from ...core.errors import HitchpointError, RefusedError
from ..bake.results import sentence
from ..blender.changes import clock
from ..blender.units import gravity
from ..properties import cue_index
from ..properties.results import HitchpointProblem
from ..reading.kit_sources import KitSources
from ..scene.involvement import last_related_edit
from ..scene.sampler import Sampler
from ..scene.snapshot import SceneSnapshot
from . import mobility, objects, railways, rigs, seats, sockets, stacked
from .finding import Finding


def find(context: Context, fresh: bool = True) -> list[Finding]:
    """Returns the scene's problems, and changes nothing.

    Sockets on animated bodies are compared only on the scene's first frame.
    """
    try:
        snapshot = SceneSnapshot(context.scene, context.view_layer, fresh)
    except HitchpointError as error:
        return [Finding("UNREADABLE", "", str(error))]
    sources = KitSources(snapshot)
    piles = stacked.piles(snapshot, sources)
    copies = {copy for pile in piles for copy in pile.copies}
    return [
        *objects.check(snapshot),
        *(pile.finding for pile in piles),
        *sockets.check(snapshot, sources, copies),
        *seats.check(snapshot),
        *rigs.check(snapshot),
        *mobility.check(snapshot),
        *railways.check(snapshot),
    ]


def find_at_start(context: Context) -> list[Finding]:
    """Returns the problems on the scene's first frame, and comes back to the current one."""
    scene = context.scene
    with Sampler(scene, context.view_layer, [], preview=True) as sampler:
        if scene.frame_current != scene.frame_start:
            sampler.go(scene.frame_start)
        return find(context)


def fix(context: Context, listed: HitchpointProblem) -> None:
    """Applies a listed problem's fix.

    The problem is looked for afresh, since the list may be a moment behind the scene.
    """
    wanted = listed.code, listed.subject, listed.other
    found = [each for each in find(context) if (each.code, each.subject, each.other) == wanted]
    if found and not found[0].fix:
        raise RefusedError(f"this has no one obvious fix: {found[0].message}")
    if not found and context.scene.frame_current != context.scene.frame_start:
        raise RefusedError("this can't be seen on this frame; go to the scene's first frame")
    if found and found[0].fix:
        found[0].fix.apply(context)
    show(context, find(context))


def stamp(context: Context) -> Hashable:
    """Returns a stamp that stays the same through edits that can't change the problems."""
    scene, view_layer = context.scene, context.view_layer
    try:
        snapshot = SceneSnapshot(scene, view_layer, fresh=False)
    except HitchpointError as error:
        return str(error), clock.edits
    # Blender doesn't tell of hiding an object, or of what is done to it while it is hidden.
    objects = dict.fromkeys(item.outermost.obj for item in snapshot.ours)
    hidden = [obj for obj in objects if not obj.visible_get(view_layer=view_layer)]
    return (
        last_related_edit(view_layer, snapshot.items),
        cue_index.list_stamp(scene),
        *((obj.session_uid, obj.name, obj.matrix_basis.copy().freeze()) for obj in hidden),
        snapshot.unit,
        gravity(scene),
        scene.render.fps / scene.render.fps_base,
        (scene.frame_start, scene.frame_end, scene.frame_current == scene.frame_start),
    )


def refresh(context: Context) -> None:
    """Brings the list of problems up to date, from the cached snapshot."""
    show(context, find(context, fresh=False))


def show(context: Context, findings: list[Finding]) -> None:
    """Puts these findings in the list of problems."""
    status = context.window_manager.hitchpoint
    status.problems.clear()
    for finding in findings:
        entry = status.problems.add()
        entry.code, entry.subject, entry.other = finding.code, finding.subject, finding.other
        entry.text = sentence(finding.message)
        entry.fix = finding.fix.label if finding.fix else ""
    status.active_problem_index = max(min(status.active_problem_index, len(findings) - 1), 0)
