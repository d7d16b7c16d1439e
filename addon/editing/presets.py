"""Giving points the settings of a preset or of another point, and keeping the user's own presets."""

from __future__ import annotations

import hashlib
import re
from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID, Collection, Context, Object, Scene

from ...core.errors import FileError, HitchpointError, InvalidValueError, RefusedError
from ...core.scenario.bodies import Place
from ...core.scenario.kinds import Kind
from ...core.scenario.presets import BUILT_IN, Preset
from ...core.settings.declaration import Settings
from ...core.settings.value_types import suggestion
from ..properties.objects import kind_of, places_of
from ..reading.local import local_settings
from ..scene.matrices import aim_pose, as_array, point_pose
from ..scene.snapshot import SceneSnapshot
from . import authoring, pins
from .storing import Writer, is_usable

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
    """Returns a preset's file. The digest keeps apart names that a file system would take for one."""
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:40]
    digest = hashlib.sha256(name.encode()).hexdigest()[:8]
    return _folder() / f"{kind.lower()}-{plain}-{digest}.json"


def own_presets() -> tuple[dict[Path, Preset], list[str]]:
    """Returns the user's presets that can be read, and what is wrong with the rest."""
    found, faults = {}, []
    for path in sorted(_folder().glob("*.json")):
        try:
            found[path] = Preset.load(path)
        except HitchpointError as error:
            faults.append(str(error))
    return found, faults


def presets_for(kind: Kind) -> dict[str, Preset]:
    """Returns a kind's presets: the built-in ones by identifier, and the user's by name."""
    every = {**BUILT_IN, **{preset.name: preset for preset in own_presets()[0].values()}}
    return {key: preset for key, preset in every.items() if preset.settings.noun == kind.noun}


def find_preset(kind: Kind, name: str) -> Preset:
    """Returns a kind's preset by its name or identifier, or refuses with a hint."""
    known = presets_for(kind)
    preset = known.get(name) or known.get(name.upper().replace(" ", "_"))
    if preset is None:
        hint = suggestion(name, known) or "".join(f"; {fault}" for fault in own_presets()[1][:1])
        raise InvalidValueError(f'there is no {kind.noun} preset "{name}"{hint}')
    return preset


def save_preset(context: Context, obj: Object, name: str) -> None:
    """Saves a point's settings as a preset of the user's, in place of any of that name."""
    name = name.strip()
    if not name:
        raise InvalidValueError("a preset needs a name; type one")
    if name.upper().replace(" ", "_") in BUILT_IN:
        raise InvalidValueError(f'"{name}" is a built-in preset; choose another name')
    settings = _settings_of(context, obj)
    path = _path_for(kind_of(obj), name)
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


def _settings_of(context: Context, obj: Object) -> Any:
    snapshot = SceneSnapshot(context.scene, context.view_layer)
    item = snapshot.items.find(obj)
    if item is None:
        raise RefusedError(f'"{obj.name}" is in an excluded collection; include that first')
    return local_settings(snapshot, item)


def apply_settings(
    context: Context, objects: list[Object], settings: Settings, keep: tuple[str, ...] = ()
) -> None:
    """Gives points these settings, apart from those named in `keep`.

    The settings' places become empties under each point.
    """
    authoring.check_editable(objects)
    context.view_layer.update()
    for obj in objects:
        authoring.check_scale(obj)
    writer = _OwnPlaces(context, {})
    for obj in objects:
        kind = kind_of(obj)
        group = getattr(obj.hitchpoint, kind.lower())
        names = (name for name in (*keep, "parent_space") if hasattr(group, name))
        kept = {name: getattr(group, name) for name in names}
        before = dict.fromkeys(places_of(obj))
        writer.store(obj, kind, settings)
        for name, value in kept.items():
            setattr(group, name, value)
        # Pins that were made for it and are no longer used would only puzzle.
        unused = [old for old in before if old not in places_of(obj)]
        users = bpy.data.user_map(subset=unused) if unused else {}
        bpy.data.batch_remove([old for old in unused if _is_spare(obj, old, users[old])])
    context.view_layer.update()


def apply_preset(context: Context, objects: list[Object], preset: Preset) -> None:
    """Gives points a preset's settings.

    A socket keeps its polarity. A built-in preset also leaves it its symmetry, and a type that the
    artist gave it.
    """
    authoring.check_editable(objects)
    plan: list[tuple[Object, tuple[str, ...]]] = []
    for obj in objects:
        named = kind_of(obj) == Kind.SOCKET and obj.hitchpoint.socket.type not in _GIVEN_TYPES
        keeps_type = named and preset in BUILT_IN.values()
        kept = ("polarity", "symmetry") if preset in BUILT_IN.values() else ("polarity",)
        plan.append((obj, (*kept, "type") if keeps_type else kept))
    for keep in {keep for _, keep in plan}:
        apply_settings(context, [obj for obj, each in plan if each == keep], preset.settings, keep)


def _is_spare(point: Object, empty: Object, users: set[ID]) -> bool:
    marked = empty.get(pins.MADE_AS_PLACE) is not None
    made_for_it = marked and empty.parent == point and empty.is_editable
    holders = Collection | Scene
    return made_for_it and not empty.animation_data and all(isinstance(u, holders) for u in users)


def copy_settings(
    context: Context, source: Object, objects: list[Object], keep_polarity: bool
) -> None:
    """Gives objects the settings of `source`, which is of the same kind."""
    kind = kind_of(source)
    if kind in (Kind.SEAT, Kind.SOCKET, Kind.GRABBER):
        keep = ("polarity",) if keep_polarity else ()
        apply_settings(context, objects, _settings_of(context, source), keep)
        if kind == Kind.SEAT:
            for obj in objects:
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

    def store_place(
        self, owner: Object, place: Place, old: Object | None, role: str, kind: Kind = Kind.SEAT
    ) -> Object:
        """Puts the place's empty under its owner: the old one if that is there, or a new pin."""
        matrix = as_array(owner.matrix_world)
        if kind == Kind.GRAB:
            base = aim_pose(owner, matrix, self.unit)
        else:
            base = point_pose(matrix, kind, self.unit)
        if old and is_usable(old) and old.parent == owner and kind_of(old) == Kind.NONE:
            self.put(old, base, place.pose, kind, is_new=False)
            return old
        empty = authoring.new_empty(self.context, f"{owner.name} {role}", owner)
        pins.mark_as_pin(empty, self.unit)
        self.put(empty, base, place.pose, kind, is_new=True)
        return empty
