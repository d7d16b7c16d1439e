"""A mypy plugin for what Blender's type stubs can't know, so that we can use their types."""

from __future__ import annotations

from collections.abc import Callable

from mypy.nodes import MDEF, MypyFile, SymbolTableNode, TypeInfo, Var
from mypy.plugin import AttributeContext, ClassDefContext, Plugin
from mypy.types import AnyType, Instance, Type, TypeOfAny
from mypy.types_utils import remove_optional

_PROPERTIES = "hitchpoint.addon.properties"
# The properties that we register on Blender's types, and their classes.
_REGISTERED = {
    "bpy.types.Object.hitchpoint": f"{_PROPERTIES}.objects.HitchpointObject",
    "bpy.types.Scene.hitchpoint": f"{_PROPERTIES}.scene.HitchpointScene",
    "bpy.types.WindowManager.hitchpoint": f"{_PROPERTIES}.scene.HitchpointStatus",
    "bpy.types.TimelineMarker.hitchpoint_cue": "builtins.int",
    "bpy.types.TimelineMarker.hitchpoint_frame": "builtins.int",
}
# The stubs allow None for every pointer. These are always set where Blender calls us.
_ALWAYS_SET = {
    "Context": "scene view_layer window_manager preferences tool_settings workspace collection",
    "Menu": "layout",
    "Operator": "layout",
    "Panel": "layout",
    "ViewLayer": "depsgraph",
}
# Their type depends on another value, such as `Object.type`.
_UNTYPED = ("bpy.types.Object.data", "bpy.types.bpy_struct.id_data")
_ANY = AnyType(TypeOfAny.special_form)


class BlenderPlugin(Plugin):
    def get_additional_deps(self, file: MypyFile) -> list[tuple[int, str, int]]:
        """Has our property groups analysed before any module that may name `.hitchpoint`."""
        ours = file.fullname.startswith("hitchpoint.") and ".core" not in file.fullname
        return [(10, _PROPERTIES, -1)] if ours and file.fullname != _PROPERTIES else []

    def get_customize_class_mro_hook(
        self, fullname: str
    ) -> Callable[[ClassDefContext], None] | None:
        return _add_registered if fullname.startswith("bpy.types.") else None

    def get_attribute_hook(self, fullname: str) -> Callable[[AttributeContext], Type] | None:
        owner, _, name = fullname.removeprefix("bpy.types.").rpartition(".")
        if fullname in _REGISTERED:
            return lambda context: self._instance_of(_REGISTERED[fullname])
        if fullname in _UNTYPED:
            return lambda context: _ANY
        if name in _ALWAYS_SET.get(owner, "").split():
            return lambda context: remove_optional(context.default_attr_type)
        return None

    def _instance_of(self, fullname: str) -> Instance:
        symbol = self.lookup_fully_qualified(fullname)
        assert symbol is not None and isinstance(symbol.node, TypeInfo), fullname
        return Instance(symbol.node, [])


def _add_registered(context: ClassDefContext) -> None:
    info = context.cls.info
    for fullname in _REGISTERED:
        owner, _, name = fullname.rpartition(".")
        if owner == info.fullname:
            variable = Var(name, _ANY)
            variable.info, variable._fullname = info, fullname
            info.names[name] = SymbolTableNode(MDEF, variable, plugin_generated=True)


def plugin(version: str) -> type[Plugin]:
    return BlenderPlugin
