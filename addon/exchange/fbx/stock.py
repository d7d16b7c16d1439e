"""Keeps the preview out of what Blender's own FBX exporter writes.

It has no hooks, so its `execute` is wrapped while the extension is on. Left alone, it would write each
object where the preview has it, and bend a rider's every clip to its seat.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable

from bpy.types import Context, Operator

from ...blender.preview_parts import previewed, previews_muted
from ...blender.state import teardown
from ...preview.links import drivers_set_aside
from ...preview.proxies import make_all_private

_Execute = Callable[[Operator, Context], set[str]]
_LEFT_OUT = (
    "Hitchpoint's preview isn't in the file, which has the scene as it is authored. For the simulated "
    "motion, turn off NLA Strips and All Actions"
)


def register() -> None:
    """Wraps the exporter, unless that is done or its add-on is off.

    Importing the add-on here would have Blender reload it later.
    """
    exporter = getattr(sys.modules.get("io_scene_fbx"), "ExportFBX", None)
    if exporter is None or getattr(exporter.execute, "wrapped_by", None) == __name__:
        return
    original = exporter.execute

    # Blender counts the arguments, so this can't be a partial.
    @functools.wraps(original)
    def execute(self: Operator, context: Context) -> set[str]:
        return _without_preview(original, self, context)

    def unwrap() -> None:
        if exporter.execute is execute:
            exporter.execute = original

    execute.wrapped_by = __name__  # type: ignore[attr-defined]
    exporter.execute = execute
    teardown.callback(unwrap)


def _without_preview(execute: _Execute, operator: Operator, context: Context) -> set[str]:
    make_all_private()
    by_action = ("bake_anim_use_nla_strips", "bake_anim_use_all_actions")
    is_one_take = getattr(operator, "bake_anim", False) and not any(
        getattr(operator, option, True) for option in by_action
    )
    objects = context.scene.objects
    if is_one_take or all(constraint.mute for _, constraint in previewed(objects)):
        return execute(operator, context)
    try:
        with previews_muted(), drivers_set_aside(objects):
            context.view_layer.update()
            result = execute(operator, context)
    finally:
        context.view_layer.update()
    if "FINISHED" in result:
        operator.report({"WARNING"}, _LEFT_OUT)
    return result
