"""Inside Blender: what our panels and menus show, read by drawing them into a list."""

from __future__ import annotations

import importlib
import inspect
import types
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

bpy: Any = importlib.import_module("bpy")


@dataclass
class Item:
    """A button, a field or a line of text. Its `path` is the labels that lead to it, and its own."""

    path: tuple[str, ...]
    operator: Any = None
    options: types.SimpleNamespace = field(default_factory=types.SimpleNamespace)
    group: Any = None
    name: str = ""


class Layout:
    """Stands in for a `UILayout`, and opens each menu that it is given."""

    def __init__(self, items: list[Item], path: tuple[str, ...]) -> None:
        self.items, self.path = items, path
        self.row_label = ""  # Names the fields after it that have no text of their own.

    def __getattr__(self, name: str) -> Callable[..., Layout]:
        return lambda *arguments, **options: self

    def _add(self, *labels: str, **about: Any) -> Item:
        self.items.append(Item((*self.path, *labels), **about))
        return self.items[-1]

    def label(self, text: str = "", **_: object) -> None:
        self.row_label = self._add(text).path[-1]

    def prop(
        self, group: Any, name: str, *_: object, text: str | None = None, **__: object
    ) -> None:
        text = self.row_label if text == "" else text
        self._add(text or group.bl_rna.properties[name].name, group=group, name=name)

    prop_search = prop

    def operator(self, name: str, text: str = "", **_: object) -> types.SimpleNamespace:
        operator = _operator(name)
        return self._add(text or operator.get_rna_type().name, operator=operator).options

    def operator_menu_enum(
        self, name: str, choice: str, text: str | None = None, **_: object
    ) -> None:
        operator = _operator(name)
        about = operator.get_rna_type()
        menu = about.name if text is None else text or "+"
        for each in about.properties[choice].enum_items:
            options = types.SimpleNamespace(**{choice: each.identifier})
            self._add(menu, each.name, operator=operator, options=options)

    def menu(self, name: str, **_: object) -> None:
        self.items += drawn_by(getattr(bpy.types, name), self.path)

    popover = menu


def _operator(name: str) -> Any:
    module, _, operator = name.partition(".")
    return getattr(getattr(bpy.ops, module), operator)


def drawn_by(cls: Any, path: tuple[str, ...] = ()) -> list[Item]:
    items: list[Item] = []
    stand_in = types.SimpleNamespace(layout=Layout(items, (*path, cls.bl_label)))
    for name, method in inspect.getmembers(cls, inspect.isfunction):
        setattr(stand_in, name, types.MethodType(method, stand_in))
    for name in ("draw_header", "draw_header_preset", "draw"):
        if hasattr(stand_in, name):
            getattr(stand_in, name)(bpy.context)
    return items


def _is_shown(cls: Any) -> bool:
    parent = getattr(bpy.types, getattr(cls, "bl_parent_id", ""), None)
    is_wanted = not hasattr(cls, "poll") or cls.poll(bpy.context)
    return is_wanted and (parent is None or _is_shown(parent))


def shown(classes: Iterable[Any]) -> list[Item]:
    """Returns what the sidebar and the Physics tab show now."""
    panels = [cls for cls in classes if issubclass(cls, bpy.types.Panel)]
    return [
        item
        for cls in panels
        if cls.bl_region_type != "HEADER" and _is_shown(cls)
        for item in drawn_by(cls)
    ]
