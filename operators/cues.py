"""Operators for the cue list."""

import bpy
from bpy.props import EnumProperty, FloatVectorProperty, IntProperty, StringProperty
from bpy.types import Context, Event

from ..addon.bake.results import sentence
from ..addon.blender.units import metres_per_unit
from ..addon.cues import cue_list, quick_cues, resuming
from ..addon.overlay.flags import flag_at
from ..addon.properties import generate
from ..addon.properties.cues import ACTION_ITEMS, CUE_BY_HAND, CUE_DEFAULTS
from ..core.errors import HitchpointError, RefusedError
from ..core.scenario.cues import Cue
from ..core.settings.declaration import settings_of
from .base import FRESH, Operator, Result, is_cancel, is_release

_FIELDS = {
    name: dict(generate.make(setting, FRESH, CUE_DEFAULTS.get(name)))[name]
    for name, setting in settings_of(Cue).items()
    if name not in CUE_BY_HAND
}


class HITCHPOINT_OT_add_cue(Operator):
    """Add a cue at the current frame, for the selected objects"""

    bl_idname = "hitchpoint.add_cue"
    bl_label = "Add Cue"
    bl_options = {"UNDO"}

    action: EnumProperty(
        name="Action", description="What happens", items=ACTION_ITEMS, default="SIT", **FRESH
    )
    frame: IntProperty(name="Frame", description="When; by default, the current frame", **FRESH)
    subject: StringProperty(name="Subject", description="Who or what it happens to", **FRESH)
    target: StringProperty(name="Target", description="What it is aimed at", **FRESH)
    rotation_euler: FloatVectorProperty(
        name="Rotation", description="How a character is turned on a body", subtype="EULER", **FRESH
    )

    def invoke(self, context: Context, event: Event) -> Result:
        """From the menu, a Walk To cue with nothing to walk to leads to the 3D cursor."""
        if self.action == "WALK_TO" and not self.properties.is_property_set("position"):
            selection = context.active_object, context.selected_objects
            if not (self.target or cue_list.guess_roles(self.action, *selection)[1]):
                self.position = context.scene.cursor.location * metres_per_unit(context.scene)
        return self.execute(context)

    def run(self, context: Context) -> None:
        given = self.properties.is_property_set
        subject, target = self.subject, self.target
        if not given("subject"):
            guessed = cue_list.guess_roles(
                self.action, context.active_object, context.selected_objects
            )
            subject, target = guessed[0], target or guessed[1]
        frame = self.frame if given("frame") else context.scene.frame_current
        fields = {name: getattr(self, name) for name in (*_FIELDS, "rotation_euler") if given(name)}
        cue_list.add_cue(context.scene, self.action, frame, subject, target, fields)


HITCHPOINT_OT_add_cue.__annotations__.update(_FIELDS)


class _OnActiveCue(Operator):
    bl_options = {"UNDO"}

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        data = context.scene.hitchpoint
        return None if 0 <= data.active_cue_index < len(data.cues) else "Select a cue in the list"


class HITCHPOINT_OT_remove_cue(_OnActiveCue):
    """Remove the selected cue"""

    bl_idname = "hitchpoint.remove_cue"
    bl_label = "Remove Cue"

    def run(self, context: Context) -> None:
        cue_list.remove_cue(context.scene, context.scene.hitchpoint.active_cue_index)


class HITCHPOINT_OT_move_cue(_OnActiveCue):
    """Move the selected cue in the list. Cues on the same frame happen in list order"""

    bl_idname = "hitchpoint.move_cue"
    bl_label = "Move Cue"

    direction: EnumProperty(
        name="Direction",
        description="Which way",
        items=[("UP", "Up", "Earlier in the list"), ("DOWN", "Down", "Later in the list")],
    )

    def run(self, context: Context) -> None:
        cue_list.move_cue(context.scene, -1 if self.direction == "UP" else 1)


class HITCHPOINT_OT_drag_cue(Operator):
    """Drag a cue's flag to another frame"""

    bl_idname = "hitchpoint.drag_cue"
    bl_label = "Drag Cue"
    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        here = context.area and context.region and (context.area.type, context.region.type)
        return None if here == ("DOPESHEET_EDITOR", "WINDOW") else "It works in the Timeline"

    def run(self, context: Context) -> None:
        raise RefusedError("it needs the pointer; from a script, set the cue's frame")

    def invoke(self, context: Context, event: Event) -> Result:
        index = flag_at(context, event.mouse_region_x, event.mouse_region_y)
        if index is None or not context.scene.is_editable:
            return {"PASS_THROUGH"}
        data = context.scene.hitchpoint
        data.active_cue_index = index
        self._frame = data.cues[index].frame
        self._start = event.mouse_region_x
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        data = context.scene.hitchpoint
        cue = data.cues[data.active_cue_index]
        context.area.tag_redraw()
        if event.type == "MOUSEMOVE":
            to_view = context.region.view2d.region_to_view
            moved = to_view(event.mouse_region_x, 0)[0] - to_view(self._start, 0)[0]
            cue.frame = self._frame + round(moved)
        elif is_cancel(event):
            cue.frame = self._frame
            return {"CANCELLED"}
        elif is_release(event):
            return {"FINISHED" if cue.frame != self._frame else "CANCELLED"}
        return {"RUNNING_MODAL"}


class Now(Operator):
    """Adds a cue at the current frame, for what is selected or the only candidate that there is."""

    action = ""

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        try:
            cls.check_roles(context, fresh=bpy.app.background)
        except HitchpointError as error:
            return sentence(str(error))
        return None

    @classmethod
    def check_roles(cls, context: Context, fresh: bool) -> None:
        """Raises why it is unclear whom the cue is for."""
        quick_cues.roles(context, cls.action, fresh)

    def fields(self) -> dict[str, object]:
        """Returns the cue's settings, other than its subject and target."""
        return {}

    def action_for(self, context: Context, subject: str) -> str:
        """Returns the cue's action, once its subject is known."""
        return self.action

    def run(self, context: Context) -> None:
        frame = context.scene.frame_current
        subject, target = quick_cues.roles(context, self.action)
        action = self.action_for(context, subject)
        cue_list.add_cue(context.scene, action, frame, subject, target, self.fields())
        self.announce(context, subject)

    def announce(self, context: Context, subject: str) -> None:
        """Reports that the cue has been added."""
        frame = context.scene.frame_current
        self.report({"INFO"}, f'Added a cue for "{subject}" at frame {frame}. Bake to see it')


class HITCHPOINT_OT_sit_now(Now):
    """Have the character sit in the selected seat at the current frame"""

    bl_idname = "hitchpoint.sit_now"
    bl_label = "Sit Here Now"
    action = "SIT"


class HITCHPOINT_OT_walk_and_sit(Now):
    """Have the character set off at the current frame, walk over to the selected seat, and get in"""

    bl_idname = "hitchpoint.walk_and_sit"
    bl_label = "Walk and Sit"
    action = "SIT"

    def fields(self) -> dict[str, object]:
        return {"approach": True}


class _Leaving(Now):
    """Adds a cue to leave or, for a character whose own animation goes on later, to resume that."""

    action = "DETACH"

    def action_for(self, context: Context, subject: str) -> str:
        scene = context.scene
        resumes = resuming.has_keys_after(scene, context.view_layer, subject, scene.frame_current)
        return "RESUME" if resumes else self.action


class HITCHPOINT_OT_get_out(_Leaving):
    """Have the character, or whoever is in the selected seat, start to get out at the current frame"""

    bl_idname = "hitchpoint.get_out"
    bl_label = "Get Out"

    def fields(self) -> dict[str, object]:
        return {"step_out": True}


class HITCHPOINT_OT_leave_now(_Leaving):
    """Have the character, or whoever is in the selected seat, let go now or resume its animation"""

    bl_idname = "hitchpoint.leave_now"
    bl_label = "Leave Now"


class HITCHPOINT_OT_go_limp(Now):
    """Have the character become a ragdoll at the current frame"""

    bl_idname = "hitchpoint.go_limp"
    bl_label = "Go Limp"
    action = "RAGDOLL"


class HITCHPOINT_OT_get_up(Now):
    """Have a character that is a ragdoll get up at the current frame, or as soon as it lies still"""

    bl_idname = "hitchpoint.get_up"
    bl_label = "Get Up"
    action = "RAGDOLL"

    def fields(self) -> dict[str, object]:
        return {"value": False}
