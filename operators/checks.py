"""Operators for the list of problems."""

from typing import Any

from bpy.props import IntProperty

from ..addon import checks
from ..addon.blender.selection import select_named
from ..core.errors import RefusedError
from .base import FRESH, Operator, count


class HITCHPOINT_OT_check(Operator):
    """Look for problems now. The list also keeps itself up to date"""

    bl_idname = "hitchpoint.check"
    bl_label = "Check Scene"
    bl_options: set[Any] = set()

    def run(self, context: Any) -> None:
        findings = checks.find_at_start(context)
        checks.show(context, findings)
        self.report({"INFO"}, f"Found {count(len(findings), 'problem')}")


class _OnProblem(Operator):
    bl_options = {"UNDO"}

    index: IntProperty(
        name="Index", description="Which; by default, the selected one", default=-1, **FRESH
    )

    @classmethod
    def poll_reason(cls, context: Any) -> str | None:
        if context.mode != "OBJECT":
            return "Switch to Object Mode"
        return None if context.window_manager.hitchpoint.problems else "No problems are listed"

    def problem(self, context: Any) -> Any:
        status = context.window_manager.hitchpoint
        index = status.active_problem_index if self.index < 0 else self.index
        if index >= len(status.problems):
            raise RefusedError("there is no such problem; check the scene again")
        return status.problems[index]


class HITCHPOINT_OT_fix_problem(_OnProblem):
    """Make the obvious fix for this problem"""

    bl_idname = "hitchpoint.fix_problem"
    bl_label = "Fix Problem"

    def run(self, context: Any) -> None:
        checks.fix(context, self.problem(context))


class HITCHPOINT_OT_select_problem(_OnProblem):
    """Select the objects that have this problem"""

    bl_idname = "hitchpoint.select_problem"
    bl_label = "Select"

    def run(self, context: Any) -> None:
        problem = self.problem(context)
        if not select_named(context, (problem.other, problem.subject)):
            raise RefusedError("it has no object that can be selected; it may be hidden or deleted")


CLASSES = (HITCHPOINT_OT_check, HITCHPOINT_OT_fix_problem, HITCHPOINT_OT_select_problem)
