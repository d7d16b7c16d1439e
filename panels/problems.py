"""The list of problems."""

from typing import Any

from .widgets import ListRows, SidebarPanel, paragraph

_TITLES = {
    "NO_BODY": "no body",
    "NO_PARTNER": "no partner",
    "TYPE_SPELLING": "type spelt otherwise",
    "NEARLY_MATED": "nearly mated",
    "OPPOSITE": "faces the wrong way",
    "OVERLAP": "bodies overlap",
    "BROKEN_CUE": "broken cue",
    "RIGID_BODY": "Blender rigid body",
    "NO_ENGINE": "no physics engine",
    "IGNORED_ANIMATION": "animation ignored",
    "CYCLE": "dependency cycle",
    "NO_GEOMETRY": "no geometry",
}


class HITCHPOINT_UL_problems(ListRows):
    @staticmethod
    def draw_row(layout: Any, item: Any) -> None:
        title = _TITLES.get(item.code, "can't be baked")
        layout.label(
            text=f"{item.subject}: {title}" if item.subject else title.capitalize(),
            icon="ERROR",
            translate=False,
        )


class HITCHPOINT_PT_problems(SidebarPanel):
    bl_label = "Problems"
    bl_order = 1

    def draw_header_preset(self, context: Any) -> None:
        layout: Any = self.layout
        row, found = layout.row(align=True), len(context.window_manager.hitchpoint.problems)
        row.label(text=str(found or "None"), icon="ERROR" if found else "CHECKMARK")
        row.operator("hitchpoint.check", text="", icon="FILE_REFRESH", emboss=False)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        status = context.window_manager.hitchpoint
        if not status.problems:
            return
        layout.template_list(
            "HITCHPOINT_UL_problems",
            "",
            status,
            "problems",
            status,
            "active_problem_index",
            rows=2,
            maxrows=4,
        )
        problem = status.problems[min(status.active_problem_index, len(status.problems) - 1)]
        paragraph(layout, context, problem.text)
        row = layout.row(align=True)
        if problem.fix:
            row.operator(
                "hitchpoint.fix_problem", text=problem.fix, icon="MODIFIER", translate=False
            )
        if problem.subject:
            row.operator(
                "hitchpoint.select_problem",
                text="" if problem.fix else "Select",
                icon="RESTRICT_SELECT_OFF",
            )


CLASSES = (HITCHPOINT_UL_problems, HITCHPOINT_PT_problems)
