"""Operators for the list of problems."""

from bpy.props import IntProperty
from bpy.types import Context

from ..addon import checks
from ..addon.blender.selection import select_named
from ..addon.properties.results import HitchpointProblem
from ..core.errors import RefusedError
from .base import FRESH, Operator, count


class HITCHPOINT_OT_check(Operator):
    """Look for problems now. The list also keeps itself up to date"""

    bl_idname = "hitchpoint.check"
    bl_label = "Check Scene"
    bl_options = set()

    def run(self, context: Context) -> None:
        findings = checks.find_at_start(context)
        checks.show(context, findings)
        self.report({"INFO"}, f"Found {count(len(findings), 'problem')}")


class _OnProblem(Operator):
    bl_options = {"UNDO"}
    needs_object_mode = True

    index: IntProperty(
        name="Index", description="Which; by default, the selected one", default=-1, **FRESH
    )

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if context.window_manager.hitchpoint.problems else "No problems are listed"

    def problem(self, context: Context) -> HitchpointProblem:
        """Returns the problem at `index`, or by default the selected one."""
        status = context.window_manager.hitchpoint
        index = status.active_problem_index if self.index < 0 else self.index
        if index >= len(status.problems):
            raise RefusedError("there is no such problem; check the scene again")
        problem: HitchpointProblem = status.problems[index]
        return problem


class HITCHPOINT_OT_fix_problem(_OnProblem):
    """Make the obvious fix for this problem"""

    bl_idname = "hitchpoint.fix_problem"
    bl_label = "Fix Problem"

    def run(self, context: Context) -> None:
        checks.fix(context, self.problem(context))


class HITCHPOINT_OT_select_problem(_OnProblem):
    """Select the objects that have this problem"""

    bl_idname = "hitchpoint.select_problem"
    bl_label = "Select"

    def run(self, context: Context) -> None:
        problem = self.problem(context)
        if not select_named(context, (problem.other, problem.subject)):
            raise RefusedError("it has no object that can be selected; it may be hidden or deleted")
