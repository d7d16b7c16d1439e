"""The Build tool's own operators: picking it up, and dragging a piece with it."""

import bpy
from bpy.props import FloatProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, Event
from bpy_extras import view3d_utils
from mathutils import Vector, geometry

from ..addon.blender.selection import select_only
from ..addon.kits.dragging import Drag
from ..addon.kits.level import Level, current_level
from ..addon.kits.looks import surface_among
from ..addon.overlay import building
from ..addon.overlay.cursor import hit_under
from ..addon.scene.matrices import to_matrix
from ..addon.scene.snapshot import SceneSnapshot
from ..core.errors import HitchpointError, InvalidValueError
from ..core.math.transform import scaled, vec
from .base import FRESH, Operator, Result, count, is_cancel, is_release
from .kit_choosing import NAVIGATION, UNSHOWN, show_hints

_REACH_PIXELS = 60
# The sine of the slope below which a view is too level to drag over the floor in.
_LEVEL_VIEW = 0.15
_HINTS = (
    ("MOUSE_LMB", "Release to Place"),
    ("EVENT_R", "Turn"),
    ("EVENT_TAB", "Next Socket"),
    ("EVENT_CTRL", "Don't Snap"),
    ("EVENT_ESC", "Cancel"),
)


class HITCHPOINT_OT_use_build_tool(Operator):
    """Click open sockets to add pieces, and drag pieces to snap them. Press again to stop"""

    bl_idname = "hitchpoint.use_build_tool"
    bl_label = "Build"
    bl_options = {"INTERNAL"}
    needs_object_mode = True

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        in_view = context.area and context.area.type == "VIEW_3D"
        return None if in_view else "It works in the 3D Viewport"

    def run(self, context: Context) -> None:
        name = "builtin.select_box" if building.is_in_hand(context) else building.TOOL
        bpy.ops.wm.tool_set_by_id(name=name)
        context.area.tag_redraw()


class HITCHPOINT_OT_drag_piece(Operator):
    """Drag a piece, which snaps to the nearest open socket that suits it"""

    bl_idname = "hitchpoint.drag_piece"
    bl_label = "Drag Piece"
    needs_object_mode = True

    object: StringProperty(
        name="Object", description="The piece; by default the active one", options=UNSHOWN
    )
    socket: StringProperty(name="Socket", description="Its socket that mates", options=UNSHOWN)
    target: StringProperty(name="Target", description="The socket it goes on", options=UNSHOWN)
    offset: FloatVectorProperty(
        name="Move", description="How far it goes with no target", subtype="TRANSLATION", **FRESH
    )
    turn: FloatProperty(
        name="Turn",
        description="About the sockets' axis or, with no target, about the vertical",
        subtype="ANGLE",
        step=9000,
        **FRESH,
    )

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        if not self.target:
            self.layout.prop(self, "offset")
        self.layout.prop(self, "turn")

    def run(self, context: Context) -> None:
        obj = context.view_layer.objects.get(self.object) if self.object else context.active_object
        if obj is None:
            raise InvalidValueError(f'there is no piece "{self.object}" to drag')
        snapshot = SceneSnapshot(context.scene, context.view_layer)
        drag = Drag(Level(snapshot), obj)
        if self.target:
            drag.snap_named(self.socket, self.target, self.turn)
        else:
            drag.offset, drag.heading = scaled(vec(self.offset[:]), snapshot.unit), self.turn
        self.warn(drag.let_go())
        select_only(context, *(part.obj for part in reversed(drag.parts)))

    def invoke(self, context: Context, event: Event) -> Result:
        if context.region_data is None:
            return self.execute(context)
        # A drag is only known to be one after the pointer has left where the button went down.
        pressed = (
            event.mouse_prev_press_x - context.region.x,
            event.mouse_prev_press_y - context.region.y,
        )
        hit = hit_under(context, pressed)
        try:
            level = current_level(context)
            item = level.snapshot.items.find(hit.obj) if hit else None
            if not (hit and item and level.part_for(item)):
                return {"PASS_THROUGH"}
            self._drag = Drag(level, hit.obj, context.space_data)
        except HitchpointError as error:
            return self.fail(error)
        self.object, self._grip = hit.obj.name, hit.location
        held = set(self._drag.parts)
        family = [
            each
            for each in level.snapshot.items.all
            if not held.isdisjoint((each, *each.ancestors()))
        ]
        self._surface = surface_among(level.snapshot, family)
        context.window_manager.modal_handler_add(self)
        show_hints(context, _HINTS)
        self._follow(context, event)
        self._show(context)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        drag = self._drag
        if is_cancel(event):
            self.cancel(context)
            return {"CANCELLED"}
        if is_release(event):
            self.cancel(context)
            self.offset, self.turn = scaled(drag.offset, 1 / drag.level.snapshot.unit), drag.heading
            if snap := drag.snap:
                self.socket, self.target, self.turn = (
                    snap.own.item.name,
                    snap.target.item.name,
                    snap.turn,
                )
            return self.execute(context)
        if event.type in NAVIGATION:
            return {"PASS_THROUGH"}
        steps = -1 if event.shift else 1
        if event.type == "R" and event.value == "PRESS":
            drag.turn(steps)
        elif event.type == "TAB" and event.value == "PRESS":
            drag.next_socket(steps)
        elif event.type not in ("MOUSEMOVE", "LEFT_CTRL", "RIGHT_CTRL"):
            return {"RUNNING_MODAL"}
        self._follow(context, event)
        self._show(context)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        building.ghosts.clear()
        if context.area:
            context.workspace.status_text_set(None)
            context.area.header_text_set(None)
            context.area.tag_redraw()

    def _follow(self, context: Context, event: Event) -> None:
        """Slides the piece under the pointer: level, or across the view if that is nearly level."""
        view = context.region, context.region_data, (event.mouse_region_x, event.mouse_region_y)
        origin = view3d_utils.region_2d_to_origin_3d(*view, clamp=context.space_data.clip_end)
        ray = view3d_utils.region_2d_to_vector_3d(*view)
        facing = context.region_data.view_rotation @ Vector((0, 0, 1))
        normal = Vector((0, 0, 1)) if abs(facing.z) > _LEVEL_VIEW else facing
        point = geometry.intersect_line_plane(origin, origin + ray, self._grip, normal)
        offset = self._drag.offset
        if point and (not context.region_data.is_perspective or (point - origin).dot(ray) > 0):
            offset = scaled(vec((point - self._grip)[:]), self._drag.level.snapshot.unit)
        reach = -1 if event.ctrl else _REACH_PIXELS * context.preferences.system.ui_scale
        self._drag.follow(offset, building.to_pixels(context, context.region), reach)

    def _show(self, context: Context) -> None:
        drag, snap = self._drag, self._drag.snap
        matrix, joints = to_matrix(drag.move, drag.level.snapshot.unit), drag.marks()
        building.ghosts[:] = [building.Ghost(self._surface, matrix, bool(snap), joints)]
        text = f"{snap.target.item.name}: {count(len(joints), 'joint')}" if snap else "Not snapped"
        context.area.header_text_set(text)
        context.area.tag_redraw()
