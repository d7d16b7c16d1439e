"""A mypy plugin for what Blender's type stubs can't know, so that we can use their types."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from mypy.nodes import MDEF, MypyFile, SymbolTableNode, TypeInfo, Var
from mypy.plugin import AttributeContext, ClassDefContext, MethodContext, MethodSigContext, Plugin
from mypy.types import AnyType, FunctionLike, Instance, Type, TypeOfAny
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
    "Depsgraph": "view_layer",
    "Menu": "layout",
    "Operator": "layout",
    "Panel": "layout",
    "ViewLayer": "active_layer_collection depsgraph",
    "Window": "scene screen view_layer workspace",
}
# In `operators` and `panels`, a `poll` has already checked for these, and for the editor's type.
_POLLED = [
    f"bpy.types.Context.{name}"
    for name in ("object", "area", "region", "region_data", "screen", "window")
]
_POLLED_EDITOR = "bpy.types.Context.space_data"
# These return an operator's properties, which depend on the operator that is named.
_RETURN_OPERATOR_PROPERTIES = (
    "bpy.types.Gizmo.target_set_operator",
    "bpy.types.UILayout.operator",
    "bpy.types.WorkSpaceTool.operator_properties",
)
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
        if fullname in _POLLED:
            return lambda context: _if_polled(context, remove_optional(context.default_attr_type))
        if fullname == _POLLED_EDITOR:
            return lambda context: _if_polled(context, _ANY)
        return None

    def get_method_hook(self, fullname: str) -> Callable[[MethodContext], Type] | None:
        return (lambda context: _ANY) if fullname in _RETURN_OPERATOR_PROPERTIES else None

    def get_method_signature_hook(
        self, fullname: str
    ) -> Callable[[MethodSigContext], FunctionLike] | None:
        return _with_any_icon if fullname.startswith("bpy.types.UILayout.") else None

    def _instance_of(self, fullname: str) -> Instance:
        symbol = self.lookup_fully_qualified(fullname)
        assert symbol is not None and isinstance(symbol.node, TypeInfo), fullname
        return Instance(symbol.node, [])


def _if_polled(context: AttributeContext, narrowed: Type) -> Type:
    polled = Path(context.api.path).parent.name in ("operators", "panels")
    return narrowed if polled else context.default_attr_type


def _with_any_icon(context: MethodSigContext) -> FunctionLike:
    """Lets an icon be any text, as in our tables. The panels' test checks each against Blender."""
    signature, text = context.default_signature, context.api.named_generic_type("builtins.str", [])
    arguments = zip(signature.arg_names, signature.arg_types, strict=True)
    types = [text if name == "icon" else declared for name, declared in arguments]
    return signature.copy_modified(arg_types=types)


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
