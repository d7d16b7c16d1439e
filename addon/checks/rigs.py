"""Characters whose bones are missing or doubtful."""

from __future__ import annotations

from collections.abc import Iterator

from bpy.types import Context

from ...core.errors import InvalidValueError
from ...core.scenario.kinds import Kind
from ..editing.authoring import make_characters
from ..scene.character_metrics import Rig
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot
from .finding import Finding, fix_for


def check(snapshot: SceneSnapshot) -> Iterator[Finding]:
    """Yields the rigs that won't bend, or may bend wrongly."""
    for character in snapshot.of_kind(Kind.CHARACTER):
        try:
            rig = snapshot.metrics(character).rig
        except InvalidValueError:  # It is listed already.
            continue
        if rig and (message := rig.warning(character.name)):
            yield _finding(character, rig, message)


def _finding(character: ObjectInstance, rig: Rig, message: str) -> Finding:
    def find_bones(context: Context) -> None:
        make_characters(context.scene, context.view_layer, [character.obj], afresh=True)

    fix = fix_for(character, "Find Bones", find_bones) if rig.finding_helps else None
    return Finding("NOT_HUMANOID" if rig.refusal else "RIG_BONES", character.name, message, fix)
