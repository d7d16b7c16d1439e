"""The list of problems: what is wrong with the scene as it is built, found without a bake."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ...core.errors import HitchpointError, RefusedError
from ..bake.results import sentence
from ..scene.sampler import Sampler
from ..scene.snapshot import SceneSnapshot
from . import objects, sockets
from .finding import Finding


def find(context: Any, fresh: bool = True) -> list[Finding]:
    """Changes nothing. Sockets on animated bodies are compared only on the scene's first frame."""
    try:
        snapshot = SceneSnapshot(context.scene, context.view_layer, fresh)
    except HitchpointError as error:
        return [Finding("UNREADABLE", "", str(error))]
    return [*objects.check(snapshot), *sockets.check(snapshot)]


@contextmanager
def _at_start(context: Any) -> Iterator[None]:
    scene = context.scene
    with Sampler(scene, context.view_layer, [], preview=True) as sampler:
        if scene.frame_current != scene.frame_start:
            sampler.go(scene.frame_start)
        yield


def find_at_start(context: Any) -> list[Finding]:
    with _at_start(context):
        return find(context)


def fix(context: Any, listed: Any) -> None:
    """It is looked for afresh, since the list may be a moment behind the scene."""
    wanted = listed.code, listed.subject, listed.other
    found = [each for each in find(context) if (each.code, each.subject, each.other) == wanted]
    if found and not found[0].fix:
        raise RefusedError(f"this has no one obvious fix: {found[0].message}")
    if not found and context.scene.frame_current != context.scene.frame_start:
        raise RefusedError("this can't be seen on this frame; go to the scene's first frame")
    if found and found[0].fix:
        found[0].fix.apply(context)
    show(context, find(context))


def refresh(context: Any) -> None:
    show(context, find(context, fresh=False))


def show(context: Any, findings: list[Finding]) -> None:
    status = context.window_manager.hitchpoint
    status.problems.clear()
    for finding in findings:
        entry = status.problems.add()
        entry.code, entry.subject, entry.other = finding.code, finding.subject, finding.other
        entry.text, entry.fix = sentence(finding.message), finding.fix.label if finding.fix else ""
    status.active_problem_index = max(min(status.active_problem_index, len(findings) - 1), 0)
