"""Giving points the settings of a preset or of another point, and keeping the user's own presets."""

from __future__ import annotations

import hashlib
import re
from pathlib import Path
from typing import Any

import bpy

from ...core.errors import FileError, HitchpointError, InvalidValueError, RefusedError
from ...core.scenario.bodies import Place
from ...core.scenario.kinds import Kind
from ...core.scenario.presets import BUILT_IN, Preset
from ...core.settings.declaration import Settings
from ...core.settings.value_types import suggestion
from ..properties.objects import kind_of, places_of
from ..reading.local import local_settings
from ..scene.matrices import aim_pose, are_sound, as_array, point_pose
from ..scene.snapshot import SceneSnapshot
from . import authoring, pins
from .storing import Writer

_GIVEN_TYPES = {"default", *(getattr(preset.settings, "type", "") for preset in BUILT_IN.values())}
_EXTENSION = __name__.rsplit(".", 3)[0]


def _folder() -> Path:
    try:
        return Path(bpy.utils.extension_path_user(_EXTENSION, path="presets"))
    except ValueError as error:
        raise RefusedError(
            "presets can be kept only when Hitchpoint is installed as an extension"
        ) from error


def _path_for(kind: Kind, name: str) -> Path:
    """The digest keeps apart names that a file system would take for one."""
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:40]
    return (
        _folder() / f"{kind.lower()}-{plain}-{hashlib.sha256(name.encode()).hexdigest()[:8]}.json"
    )


def own_presets() -> tuple[dict[Path, Preset], list[str]]:
    """Those that can be read, and what is wrong with the rest."""
    found, faults = {}, []
    for path in sorted(_folder().glob("*.json")):
        try:
            found[path] = Preset.load(path)
        except HitchpointError as error:
            faults.append(str(error))
    return found, faults


def presets_for(kind: Kind) -> dict[str, Preset]:
    """A built-in one goes by its identifier, and the user's by their names."""
    every = {**BUILT_IN, **{preset.name: preset for preset in own_presets()[0].values()}}
    return {key: preset for key, preset in every.items() if preset.settings.noun == kind.noun}


def find_preset(kind: Kind, name: str) -> Preset:
    known = presets_for(kind)
    preset = known.get(name) or known.get(name.upper().replace(" ", "_"))
    if preset is None:
        hint = suggestion(name, known) or "".join(f"; {fault}" for fault in own_presets()[1][:1])
        raise InvalidValueError(f'there is no {kind.noun} preset "{name}"{hint}')
    return preset


def save_preset(context: Any, obj: Any, name: str) -> None:
    name, kind = name.strip(), kind_of(obj)
    if not name:
        raise InvalidValueError("a preset needs a name; type one")
    if name.upper().replace(" ", "_") in BUILT_IN:
        raise InvalidValueError(f'"{name}" is a built-in preset; choose another name')
    settings, path = _settings_of(context, obj), _path_for(kind, name)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f"can't make {path.parent}: {error.strerror}") from error
    Preset(name, "", settings).save(path)


def remove_preset(kind: Kind, name: str) -> None:
    found = own_presets()[0].items()
    paths = [path for path, p in found if (p.name, p.settings.noun) == (name, kind.noun)]
    if not paths:
        raise RefusedError(
            f'you have no {kind.noun} preset "{name}"; built-in ones can\'t be removed'
        )
    try:
        paths[0].unlink()
    except OSError as error:
        raise FileError(f"can't remove {paths[0]}: {error.strerror}") from error


def _settings_of(context: Any, obj: Any) -> Any:
    snapshot = SceneSnapshot(context.scene, context.view_layer)
    item = snapshot.items.find(obj)
    if item is None:
        raise RefusedError(f'"{obj.name}" is in an excluded collection; include that first')
    return local_settings(snapshot, item)


def apply_settings(
    context: Any, objects: list[Any], settings: Settings, keep: tuple[str, ...] = ()
) -> None:
    """Its places become empties under each point. The settings named in `keep` stay as they are."""
    authoring.check_editable(objects)
    context.view_layer.update()
    for obj in objects:
        if not are_sound(as_array(obj.matrix_world)):
            raise InvalidValueError(f'"{obj.name}" is scaled to zero; give it a scale first')
    writer = _OwnPlaces(context, {})
    for obj in objects:
        kind = kind_of(obj)
        group = getattr(obj.hitchpoint, kind.lower())
        kept = {
            name: getattr(group, name) for name in (*keep, "parent_space") if hasattr(group, name)
        }
        before = dict.fromkeys(places_of(obj))
        writer.store(obj, kind, settings)
        for name, value in kept.items():
            setattr(group, name, value)
        # Pins that were made for it and are no longer used would only puzzle.
        unused = [old for old in before if old not in places_of(obj)]
        users = bpy.data.user_map(subset=unused) if unused else {}
        bpy.data.batch_remove([old for old in unused if _is_spare(obj, old, users[old])])
    context.view_layer.update()


def apply_preset(context: Any, objects: list[Any], preset: Preset) -> None:
    """A socket stays male or female. A built-in preset also leaves it a type that the artist gave it."""
    authoring.check_editable(objects)
    plan: list[tuple[Any, tuple[str, ...]]] = []
    for obj in objects:
        named = kind_of(obj) == Kind.SOCKET and obj.hitchpoint.socket.type not in _GIVEN_TYPES
        keeps_type = named and preset in BUILT_IN.values()
        plan.append((obj, ("polarity", "type") if keeps_type else ("polarity",)))
    for keep in {keep for _, keep in plan}:
        apply_settings(context, [obj for obj, each in plan if each == keep], preset.settings, keep)


def _is_spare(point: Any, empty: Any, users: set[Any]) -> bool:
    made_for_it = empty.parent == point and pins.MADE_AS_PLACE in empty and empty.is_editable
    holders = bpy.types.Collection | bpy.types.Scene
    return made_for_it and not empty.animation_data and all(isinstance(u, holders) for u in users)


def copy_settings(context: Any, source: Any, objects: list[Any], keep_polarity: bool) -> None:
    kind = kind_of(source)
    if kind in (Kind.SEAT, Kind.SOCKET, Kind.GRABBER):
        apply_settings(
            context, objects, _settings_of(context, source), ("polarity",) * keep_polarity
        )
        for obj in objects if kind == Kind.SEAT else ():
            obj.hitchpoint.seat.parent_space = source.hitchpoint.seat.parent_space
        return
    authoring.check_editable(objects)
    theirs = getattr(source.hitchpoint, kind.lower())
    switches = [switch for switch, _ in theirs.switches.values()]
    switches += theirs.zero_flags.values()
    for obj in objects:
        for name in (*theirs.generated, *(["shape"] if kind == Kind.BODY else []), *switches):
            setattr(getattr(obj.hitchpoint, kind.lower()), name, getattr(theirs, name))


class _OwnPlaces(Writer):
    """Writes places that are measured from their owner."""

    def _place(
        self, owner: Any, place: Place | None, old: Any, role: str, kind: Kind = Kind.SEAT
    ) -> Any:
        if place is None:
            return None
        matrix = as_array(owner.matrix_world)
        frame = (
            aim_pose(owner, matrix, self._unit)
            if kind == Kind.GRAB
            else point_pose(matrix, kind, self._unit)
        )
        usable = (
            old is not None
            and old.parent == owner
            and old.is_editable
            and old.users_collection
            and kind_of(old) == Kind.NONE
        )
        empty = old if usable else self.new_empty(f"{owner.name} {role}", owner)
        if not usable:
            pins.mark_as_pin(empty, self._unit)
        self.put(empty, frame, place.pose, kind, is_new=not usable)
        return empty
