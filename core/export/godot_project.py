"""Puts models and the runtime into a Godot project, and leaves alone what its owner has changed."""

from __future__ import annotations

import hashlib
import json
import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from .. import files
from ..errors import FileError
from ..math.transform import DOWN, length, scaled
from ..scenario.bodies import WorldSettings
from ..scenario.problems import Problem
from .attachments import listed
from .godot_settings import settings_scripts

ADDON = "addons/hitchpoint"
_RUNTIME = Path(__file__).with_name("godot_runtime")
_SAMPLE = f"{ADDON}/sample/play.tscn"
# A digest of each file as we wrote it, by which a later export knows whether it has been edited.
_RECORD = f"{ADDON}/written.json"
_PLUGIN = f'"res://{ADDON}/plugin.cfg"'
_JOLT = '"Jolt Physics"'
_IMPORT = """\
[remap]

importer="scene"

[params]

nodes/use_name_suffixes=false
nodes/use_node_type_suffixes=false
animation/fps={rate:g}
import_script/path="res://addons/hitchpoint/import.gd"
_subresources={{"nodes": {{"PATH:AnimationPlayer": {{"optimizer/enabled": false}}}}}}
"""


def find_project(path: Path) -> Path | None:
    """Returns the folder of the Godot project that a path is in, if it is in one."""
    return next(
        (each for each in (path, *path.parents) if (each / "project.godot").is_file()), None
    )


def check_imported(project: Path, folder: Path) -> None:
    """Refuses a folder of a project that Godot imports nothing from."""
    for each in (folder, *folder.parents):
        if each == project:
            return
        if each.name.startswith(".") or (each / ".gdignore").exists():
            raise FileError(f"Godot ignores the folder {each}; choose another")


class GodotProject:
    """A project's folder. Nothing in it changes until `save`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._settings = _Settings(self._text("project.godot"))
        record = files.read_json(folder / _RECORD) if (folder / _RECORD).exists() else {}
        if not isinstance(record, dict):
            raise FileError(f"{folder / _RECORD} isn't as Hitchpoint wrote it; delete it")
        self._record: dict[str, object] = record

    def save(self, contents: Mapping[Path, bytes], world: WorldSettings) -> list[Problem]:
        """Writes models and what goes with them, with the runtime switched on. Returns what to tell."""
        new: dict[str, bytes] = {}
        notes = []
        for path, content in contents.items():
            name = path.relative_to(self._folder).as_posix()
            if self._is_changed(name, content):
                new[f"{name}.old"] = self._bytes(name)
                notes.append(
                    f"{name} wasn't as Hitchpoint left it, so it is kept as {path.name}.old"
                )
            new[name], self._record[name] = content, _digest(content)
            if path.suffix == ".glb" and not (self._folder / f"{name}.import").exists():
                new[f"{name}.import"] = _IMPORT.format(rate=world.rate).encode()
        model = next(name for name in new if name.endswith(".glb"))
        kept = []
        for name, content in _runtime(model).items():
            if self._is_changed(name, content):
                kept.append(name)
            else:
                new[name], self._record[name] = content, _digest(content)
        if kept:
            notes.append(
                f"you have changed {listed(kept)}, which Hitchpoint left as it is; delete a file to "
                "have it written anew"
            )
        notes += self._switch_on(world)
        new["project.godot"] = self._settings.text.encode()
        new[_RECORD] = files.readable_json(dict(sorted(self._record.items()))).encode()
        # Godot asks to reload, or imports again, whatever has a new date.
        fresh = {self._folder / n: each for n, each in new.items() if self._bytes(n) != each}
        for folder in {path.parent for path in fresh}:
            files.make_folder(folder)
        files.write_files(dict(fresh.items()))
        return [Problem("", note) for note in notes]

    def _switch_on(self, world: WorldSettings) -> Iterator[str]:
        """Changes the settings that the runtime needs, and yields a note on each that matters."""
        settings = self._settings
        plugins = settings.get("editor_plugins", "enabled") or "PackedStringArray()"
        if _PLUGIN not in plugins:
            others = plugins.removesuffix(")").rstrip()
            comma = "" if others.endswith("(") else ", "
            settings.set("editor_plugins", "enabled", f"{others}{comma}{_PLUGIN})")
        if settings.get("application", "run/main_scene") in (None, '""'):
            settings.set("application", "run/main_scene", f'"res://{_SAMPLE}"')
        engine = settings.get("physics", "3d/physics_engine")
        if engine is None:
            settings.set("physics", "3d/physics_engine", _JOLT)
            yield "the project had no 3D physics engine chosen, so it now uses Jolt"
        elif engine != _JOLT:
            yield (
                f"the project's physics engine is {engine}, in which joints won't work as in the "
                "preview; choose Jolt Physics in Project Settings > Physics > 3D"
            )
        gravity = settings.number("physics", "3d/default_gravity", 9.8)
        if math.dist(world.gravity, scaled(DOWN, gravity)) > 0.01 * max(gravity, 1):
            yield (
                f"the preview's gravity ({length(world.gravity):g} m/s²) isn't the project's "
                f"({gravity:g} m/s², down); set Default Gravity in Project Settings > Physics > 3D"
            )
        rate = settings.number("physics", "common/physics_ticks_per_second", 60)
        if rate != world.rate:
            yield (
                f"the preview's rate is {world.rate:g} Hz and the project's {rate:g}, so they will "
                "agree less; set Physics Ticks per Second in Project Settings > Physics > Common"
            )

    def _is_changed(self, name: str, wanted: bytes) -> bool:
        """Returns whether a file is there, and is neither as we left it nor as we want it."""
        known = self._record.get(name), _digest(wanted)
        return (self._folder / name).is_file() and _digest(self._bytes(name)) not in known

    def _bytes(self, name: str) -> bytes:
        path = self._folder / name
        try:
            return path.read_bytes() if path.is_file() else b""
        except OSError as error:
            raise FileError(f"can't read {path}: {error.strerror}") from error

    def _text(self, name: str) -> str:
        try:
            return self._bytes(name).decode()
        except UnicodeDecodeError as error:
            raise FileError(f"{self._folder / name} isn't UTF-8; save it as that") from error


def _digest(content: bytes) -> str:
    # Version control may change the line endings.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _runtime(model: str) -> dict[str, bytes]:
    """Returns the runtime's files by their paths in a project, with a sample that shows this model."""
    texts = {
        path.relative_to(_RUNTIME).as_posix(): path.read_text(encoding="utf-8")
        for path in sorted(_RUNTIME.rglob("*.*"))
    }
    found = {f"{ADDON}/{name}": text for name, text in (texts | settings_scripts()).items()}
    quoted = json.dumps(f"res://{model}", ensure_ascii=False)
    found[_SAMPLE] = found[_SAMPLE].replace("@MODEL@", quoted)
    return {name: text.encode() for name, text in found.items()}


class _Settings:
    """The text of project.godot, changed a line at a time so that the rest stays exactly as it is.

    Its values span lines and hold brackets in ways that an INI parser would refuse or rewrite.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self._newline = "\r\n" if "\r\n" in text else "\n"

    def get(self, section: str, key: str) -> str | None:
        found = self._find(section, key)
        return found[1] if found else None

    def number(self, section: str, key: str, default: float) -> float:
        try:
            return float(self.get(section, key) or default)
        except ValueError as error:
            raise FileError(f"project.godot: {section}/{key} isn't a number; correct it") from error

    def set(self, section: str, key: str, value: str) -> None:
        gap = self._newline * 2
        if found := self._find(section, key):
            self.text = self.text[: found.start(1)] + value + self.text[found.end(1) :]
        elif span := self._section(section):
            self.text = f"{self.text[: span[0]]}{gap}{key}={value}{self.text[span[0] :]}"
        else:
            self.text = f"{self.text.rstrip()}{gap}[{section}]{gap}{key}={value}{self._newline}"

    def _section(self, section: str) -> tuple[int, int] | None:
        # Comments and strings are matched too, so that a heading isn't seen inside one.
        pattern = r'^\ufeff?\[(\w+)\](?=\s*$)|;.*|"(?:[^"\\]|\\.)*"'
        headings = [each for each in re.finditer(pattern, self.text, re.MULTILINE) if each[1]]
        ends = [*(each.start() for each in headings[1:]), len(self.text)]
        spans = zip(headings, ends, strict=False)
        return next(((each.end(), end) for each, end in spans if each[1] == section), None)

    def _find(self, section: str, key: str) -> re.Match[str] | None:
        span = self._section(section)
        value = r'((?:"(?:[^"\\]|\\.)*"|\((?:"(?:[^"\\]|\\.)*"|[^")])*\)|[^\s;"(])+)'
        pattern = re.compile(rf"^[ \t]*{re.escape(key)}[ \t]*=[ \t]*{value}", re.MULTILINE)
        return pattern.search(self.text, *span) if span else None
