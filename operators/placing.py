"""Operators that put points on surfaces and bones."""

import math

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, Event, Object
from bpy_extras import view3d_utils
from mathutils import Vector, geometry

from ..addon.editing import placing
from ..addon.editing.presets import find_preset, presets_for
from ..addon.overlay.cursor import hit_under
from ..addon.properties.generate import enum_items
from ..addon.properties.objects import POINT_ITEMS
from ..core.errors import HitchpointError, InvalidValueError
from ..core.scenario.kinds import Kind
from ..core.scenario.sockets import POLARITY
from .base import FRESH, Operator, Result, count, is_cancel, is_release

_DRAG_PIXELS = 12
_SNAP_ANGLE = math.radians(15)


def _preset_names(self: "_Places", context: Context, typed: str) -> list[tuple[str, str]]:
    return [(preset.name, preset.description) for preset in presets_for(Kind(self.kind)).values()]


class _Places(Operator):
    kind: EnumProperty(name="Kind", description="What the point is for", items=POINT_ITEMS, **FRESH)
    polarity: EnumProperty(
        name="Polarity",
        description="A male points out of the surface and a female into it, so that the two mate",
        items=enum_items(POLARITY.options),
        **FRESH,
    )
    preset: StringProperty(
        name="Preset", description="The settings that it starts with", search=_preset_names, **FRESH
    )
    turn: FloatProperty(
        name="Turn", description="About the surface's normal", subtype="ANGLE", step=1500, **FRESH
    )

    def placement(self) -> placing.PlacementOptions:
        kind = Kind(self.kind)
        preset = find_preset(kind, self.preset) if self.preset else None
        return placing.PlacementOptions(kind, self.polarity == "FEMALE", preset, self.turn)

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split = True
        layout.prop(self, "kind")
        if self.kind == Kind.SOCKET:
            layout.prop(self, "polarity")
        if self.kind != Kind.GRAB:
            layout.prop(self, "preset")
        layout.prop(self, "turn")

    def report_placed(self, points: list[Object], bodies: list[Object]) -> None:
        """Reports the new points, and the objects that were made bodies to carry them."""
        made = "".join(f'; "{body.name}" is now a body' for body in bodies[:3])
        self.report({"INFO"}, f"Placed {count(len(points), Kind(self.kind).noun)}{made}")


class HITCHPOINT_OT_place_point(_Places):
    """Click a surface to place a point there, and drag to turn it. The model becomes a body"""

    bl_idname = "hitchpoint.place_point"
    bl_label = "Place Point"
    needs_object_mode = True

    object: StringProperty(name="Object", description="Whose surface it is on", **FRESH)
    location: FloatVectorProperty(
        name="Location", description="In the world", subtype="TRANSLATION", **FRESH
    )
    normal: FloatVectorProperty(
        name="Normal", description="Out of the surface, in the world", default=(0, 0, 1), **FRESH
    )
    use_face_center: BoolProperty(
        name="Face Center", description="Go to the middle of the face that is clicked", **FRESH
    )

    def run(self, context: Context) -> None:
        obj = context.view_layer.objects.get(self.object) if self.object else context.active_object
        if obj is None:
            raise InvalidValueError(f'there is no object "{self.object}" to place it on')
        if not Vector(self.normal).length > 1e-9:
            raise InvalidValueError("normal can't be zero; give the direction out of the surface")
        hit = placing.SurfaceHit(obj, self.location.copy(), Vector(self.normal))
        self.report_placed(*placing.place_points(context, [hit], self.placement()))

    def invoke(self, context: Context, event: Event) -> Result:
        if context.region_data is None:
            return self.execute(context)
        self._start = Vector((event.mouse_region_x, event.mouse_region_y))
        hit = hit_under(context, self._start[:], self.use_face_center)
        if hit is None:
            self.report({"INFO"}, "Click on a model's surface")
            return {"CANCELLED"}
        if self.preset not in (preset.name for preset in presets_for(Kind(self.kind)).values()):
            self.preset = ""  # Left over from another kind.
        self.object = hit.obj.name
        self.location, self.normal = hit.location, hit.normal
        self.turn = 0
        self._hit = hit
        placing.aiming[:] = [(hit, self.placement())]
        context.area.header_text_set("Drag to turn it. Ctrl: steps of 15°. Esc: cancel")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        if is_cancel(event) or is_release(event):
            self.cancel(context)
            return self.execute(context) if is_release(event) else {"CANCELLED"}
        pointer = Vector((event.mouse_region_x, event.mouse_region_y))
        if event.type == "MOUSEMOVE" and (pointer - self._start).length > _DRAG_PIXELS:
            hit = self._hit
            view = context.region, context.region_data, pointer[:]
            origin = view3d_utils.region_2d_to_origin_3d(*view)
            end = origin + view3d_utils.region_2d_to_vector_3d(*view)
            if on_plane := geometry.intersect_line_plane(origin, end, hit.location, hit.normal):
                angle = placing.turn_toward(context, hit, self.placement(), on_plane)
                self.turn = round(angle / _SNAP_ANGLE) * _SNAP_ANGLE if event.ctrl else angle
                placing.aiming[:] = [(hit, self.placement())]
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        placing.aiming.clear()
        if context.area:
            context.area.header_text_set(None)


class HITCHPOINT_OT_points_from_selection(_Places):
    """Add a point for each selected face, vertex or bone, and go back to Object Mode"""

    bl_idname = "hitchpoint.points_from_selection"
    bl_label = "Points from Selection"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        if context.mode == "EDIT_MESH":
            chosen = any(obj.data.total_vert_sel for obj in context.objects_in_mode)
            return None if chosen else "Select some faces or vertices"
        if context.mode in ("POSE", "EDIT_ARMATURE"):
            return None if _selected_bones(context) else "Select some bones"
        return "Select faces or vertices in Edit Mode, or bones in Pose Mode"

    def run(self, context: Context) -> None:
        placement = self.placement()
        mode = context.object.mode
        bones = _selected_bones(context)
        hits = placing.selected_hits(context) if context.mode == "EDIT_MESH" else []
        # An undo step in Edit Mode couldn't hold the new objects.
        bpy.ops.object.mode_set(mode="OBJECT")
        try:
            if hits:
                self.report_placed(*placing.place_points(context, hits, placement))
            else:
                self.report_placed(placing.place_on_bones(context, bones, placement), [])
        except HitchpointError:
            bpy.ops.object.mode_set(mode=mode)
            raise


def _selected_bones(context: Context) -> list[tuple[Object, str]]:
    if context.mode == "POSE":
        return [(bone.id_data, bone.name) for bone in context.selected_pose_bones or ()]
    if context.mode != "EDIT_ARMATURE":
        return []
    bones = ((rig, bone) for rig in context.objects_in_mode for bone in rig.data.edit_bones)
    return [(rig, bone.name) for rig, bone in bones if bone.select and not bone.hide]
