"""The list of problems."""

from bpy.types import Context, UILayout

from ..addon.properties.results import HitchpointProblem
from .lists import ListRows, list_view
from .widgets import SidebarPanel, paragraph

_TITLES = {
    "NO_BODY": "no body",
    "NO_PARTNER": "no partner",
    "TYPE_SPELLING": "type spelt otherwise",
    "NEARLY_MATED": "nearly mated",
    "OPPOSITE": "faces the wrong way",
    "OVERLAP": "bodies overlap",
    "STACKED": "inside its copy",
    "MISALIGNED": "ends don't meet",
    "CANNOT_MOVE": "can't move",
    "SEAT_CLIPS": "rider in the furniture",
    "RIG_BONES": "bones missing or doubtful",
    "NOT_HUMANOID": "not a humanoid",
    "BROKEN_CUE": "broken cue",
    "RIGID_BODY": "Blender rigid body",
    "NO_ENGINE": "no physics engine",
    "IGNORED_ANIMATION": "animation ignored",
    "CYCLE": "dependency cycle",
    "NO_GEOMETRY": "no geometry",
}


class HITCHPOINT_UL_problems(ListRows):
    shows = "problems"

    @staticmethod
    def row_text(item: HitchpointProblem) -> str:
        title = _TITLES.get(item.code) or item.code.replace("_", " ").lower()
        return f"{item.subject}: {title}" if item.subject else title.capitalize()

    @staticmethod
    def draw_row(layout: UILayout, item: HitchpointProblem, text: str) -> None:
        layout.label(text=text, icon="ERROR", translate=False)


class HITCHPOINT_PT_problems(SidebarPanel):
    bl_label = "Problems"
    bl_order = 1

    def draw_header_preset(self, context: Context) -> None:
        row = self.layout.row(align=True)
        found = len(context.window_manager.hitchpoint.problems)
        row.label(text=str(found or "None"), icon="ERROR" if found else "CHECKMARK")
        row.operator("hitchpoint.check", text="", icon="FILE_REFRESH", emboss=False)

    def draw(self, context: Context) -> None:
        layout = self.layout
        status = context.window_manager.hitchpoint
        if not status.problems:
            return
        list_view(layout, HITCHPOINT_UL_problems, status, "active_problem_index", rows=2, most=4)
        problem = status.problems[min(status.active_problem_index, len(status.problems) - 1)]
        paragraph(layout, context, problem.text)
        row = layout.row(align=True)
        if problem.fix:
            row.operator(
                "hitchpoint.fix_problem", text=problem.fix, icon="MODIFIER", translate=False
            )
        if problem.subject:
            text = "" if problem.fix else "Select"
            row.operator("hitchpoint.select_problem", text=text, icon="RESTRICT_SELECT_OFF")
