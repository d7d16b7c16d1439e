"""The labels that are on the screen, found by drawing our panels for each kind of object."""

from __future__ import annotations

import functools
import importlib
import json
import os
import subprocess
import sys
import tempfile
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import extension


class Labels(NamedTuple):
    every: list[str]  # Ours, and those of Blender's own menus, panels and operators.
    # For each class of settings and each setting, the panel and the label of each field that shows it.
    fields: dict[str, dict[str, list[list[str]]]]


@functools.cache
def labels() -> Labels:
    """Collects the labels in a process of its own, so that any Blender in this one is left alone."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        result = Path(scratch, "labels.json")
        command = [sys.executable, __file__, str(result)]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return Labels(*json.loads(result.read_text("utf-8")))


def _states(group: Any) -> Iterator[None]:
    """Leaves a group in each state that might reveal more fields."""
    yield
    for prop in group.bl_rna.properties:
        name, was = prop.identifier, getattr(group, prop.identifier)
        is_choice = prop.type == "ENUM" and not prop.is_enum_flag
        if is_choice or isinstance(was, bool):
            for value in prop.enum_items.keys() if is_choice else [not was]:
                setattr(group, name, value)
                yield
            setattr(group, name, was)


def _scenes(bpy: Any) -> Iterator[None]:
    """Makes each kind of object the active one in turn, and then goes through the cues."""
    context, data = bpy.context, bpy.context.scene.hitchpoint
    for kind in context.object.hitchpoint.bl_rna.properties["kind"].enum_items.keys()[1:]:
        curve = bpy.data.curves.new(kind, "CURVE") if kind == "RAIL" else None
        rig = bpy.data.armatures.new(kind) if kind == "CHARACTER" else None
        obj = bpy.data.objects.new(kind, curve or rig)
        context.scene.collection.objects.link(obj)
        context.view_layer.objects.active, obj.hitchpoint.kind = obj, kind
        group = getattr(obj.hitchpoint, kind.lower())
        if kind == "SOCKET":
            group.connection_type = "HINGE"
        yield from _states(group)
        for name in {"filters", "sections"} & set(group.bl_rna.properties.keys()):
            yield from _states(getattr(group, name).add())
    cue = data.cues.add()
    for aimed, target in ((False, bpy.data.objects["BODY"]), (True, None)):
        cue.aimed, cue.target, cue.keep_pose = aimed, target, False
        yield from _states(cue)
    cue.action, cue.aimed = "SIT", False
    yield from _states(cue)


def _draw_all(scratch: Path) -> Labels:
    bpy, installed = extension.install(scratch), importlib.import_module("installed")
    screen = importlib.import_module("window.screen")
    panels, items = installed.module("panels"), []
    status = bpy.context.window_manager.hitchpoint
    jobs = status.bl_rna.properties["job"].enum_items.keys()
    fields: dict[str, dict[str, list[list[str]]]] = {}
    for _ in _scenes(bpy):
        for job in jobs:
            status.job = job
            drawn = screen.shown(panels.CLASSES)
            items += drawn
            for item in drawn:
                if cls := getattr(item.group, "settings_class", None):
                    settings = fields.setdefault(cls.__name__, {})
                    places = settings.setdefault(item.name.removesuffix("_shown"), [])
                    places += [] if list(item.path) in places else [list(item.path)]
    for _, draw in panels.menus.ENTRIES:
        draw(types.SimpleNamespace(layout=screen.Layout(items, ())), bpy.context)
    ours = {label for item in items for label in item.path}
    for group in installed.module("addon.properties").CLASSES:
        ours |= _names_of(group.bl_rna)
    for name in dir(bpy.ops.hitchpoint):
        ours |= _names_of(getattr(bpy.ops.hitchpoint, name).get_rna_type())
    return Labels(sorted(ours | _names_in(bpy)), fields)


def _names_of(owner: Any) -> set[str]:
    """Returns the labels of an operator's or a group's properties, and of their choices."""
    choices = (item for prop in owner.properties for item in getattr(prop, "enum_items", ()))
    return {each.name for each in (*owner.properties, *choices)}


def _names_in(bpy: Any) -> set[str]:
    """Returns the labels of all the menus, panels and operators that Blender has now."""
    modules = (getattr(bpy.ops, name) for name in dir(bpy.ops))
    names = {getattr(each, name).get_rna_type().name for each in modules for name in dir(each)}
    classes = (getattr(bpy.types, name) for name in dir(bpy.types))
    return names | {cls.bl_label for cls in classes if hasattr(cls, "bl_label")}


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(_draw_all(Path(sys.argv[1]).parent)), "utf-8")
    os._exit(0)  # The bpy module can hang as Python shuts down.
