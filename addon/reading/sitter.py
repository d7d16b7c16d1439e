"""Who is tried in the seats: the character that the artist chose, or a figure of the usual size."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.errors import InvalidValueError
from ...core.math.arrays import Array
from ...core.scenario.characters import CharacterSettings
from ...core.scenario.kinds import Kind
from ..blender.changes import Memo, clock
from ..scene.character_metrics import CharacterMetrics, character_settings, measure
from ..scene.geometry import Geometry
from ..scene.instances import ObjectInstance
from ..scene.matrices import check_matrices
from ..scene.snapshot import SceneSnapshot


@dataclass(frozen=True, eq=False)
class Sitter:
    """A rider to try in seats. It is the same object for as long as the character is unchanged."""

    settings: CharacterSettings
    metrics: CharacterMetrics | None = None  # None for the usual figure.


USUAL = Sitter(CharacterSettings(name="ghost"))
_sitters: Memo[Sitter] = Memo()


class AsAuthored:
    """A scene's state without the preview, which may have tipped or scaled a character."""

    def __init__(self, snapshot: SceneSnapshot) -> None:
        self._snapshot = snapshot

    def evaluated(self, item: ObjectInstance) -> Object:
        evaluated: Object = self._snapshot.evaluated(item)
        return evaluated

    def matrix(self, item: ObjectInstance) -> Array:
        return self._snapshot.authored(item)


def chosen_character(snapshot: SceneSnapshot) -> ObjectInstance | None:
    """Returns the scene's Sitter, unless it has been deleted or is no longer a character."""
    scene = snapshot.scene
    obj = scene.hitchpoint.overlay.sitter if scene.is_property_set("hitchpoint") else None
    item = snapshot.items.find(obj) if obj else None
    return item if item and item.kind == Kind.CHARACTER else None


def sitter_of(snapshot: SceneSnapshot) -> Sitter:
    """Returns the rider to try in a scene's seats. It changes nothing, and is safe while drawing."""
    item = chosen_character(snapshot)
    if item is None:
        return USUAL

    def read() -> Sitter:
        state = AsAuthored(snapshot)
        check_matrices(item, state.matrix(item))
        metrics = measure(item, state, Geometry(state), snapshot.unit)
        return Sitter(character_settings(item, metrics), metrics)

    try:
        return _sitters.get(None, _stamp(snapshot, item), read)
    except InvalidValueError:  # The list of problems has it.
        return USUAL


def _stamp(snapshot: SceneSnapshot, item: ObjectInstance) -> Hashable:
    """Returns a stamp that moving or posing the character leaves as it is."""
    parts = [part for part in (item, *item.parts()) if part.obj.data]
    edits = [(part.key, clock.blocks.get(part.obj.data.session_uid)) for part in parts]
    looks = [(len(part.obj.modifiers), part.obj.visible_get()) for part in parts]
    sizes = (np.linalg.norm(snapshot.authored(each)[:3, :3], axis=0) for each in (item, *parts))
    scales = [size.round(4).tobytes() for size in sizes]
    settings = clock.settings.get(item.obj.session_uid)
    return item.name, settings, snapshot.unit, *edits, *looks, *scales
