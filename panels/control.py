"""What moves a character outside its cues, and what Auto has decided."""

from __future__ import annotations

from bpy.types import Context, Object, Scene, UILayout

from ..addon.bake.staleness import seems_out_of_date
from ..addon.scene.control import may_pose_itself
from ..addon.scene.instances import may_move
from .widgets import fields, paragraph


def draw_control(layout: UILayout, context: Context, obj: Object) -> None:
    """Draws a character's Control, and under Auto what that comes to."""
    fields(layout, obj.hitchpoint.character, "control")
    if obj.hitchpoint.character.control == "AUTO":
        paragraph(layout, context, auto_verdict(context.scene, obj), "INFO")


def auto_verdict(scene: Scene, obj: Object) -> str:
    """Returns what Auto makes of a character. Only a bake can play its animation, to see."""
    data = scene.hitchpoint if scene.is_property_set("hitchpoint") else None
    if data and data.bake_summary and data.baked_from and not seems_out_of_date(scene):
        found = data.animated.get(obj.name)
        if found and found.mover:
            return f"Animated, since {found.mover} travels."
        return "Simulated, since nothing travels."
    rigs = (each for each in (obj, *obj.children_recursive) if each.type == "ARMATURE")
    if may_move(obj) or any(may_move(rig, obj) or may_pose_itself(rig) for rig in rigs):
        return "Bake to see whether its animation travels."
    return "Simulated, since it has no animation."
