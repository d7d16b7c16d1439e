"""Operators that put points on surfaces and bones."""

import math

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, Event
from bpy_extras import view3d_utils
from mathutils import Vector, geometry

from ..addon.editing import placing, surfaces
from ..addon.editing.aiming import DOORS, Dial, PlacementOptions
from ..addon.editing.bones import Bone
from ..addon.editing.mesh_selection import selected_hits
from ..addon.editing.outcome import Outcome
from ..addon.editing.presets import find_preset, presets_for
from ..addon.editing.surface_snaps import SNAPS, snapped
from ..addon.overlay.cursor import hit_under
from ..addon.properties.generate import enum_items
from ..addon.properties.objects import POINT_ITEMS, kind_of
from ..core.errors import HitchpointError, InvalidValueError
from ..core.scenario.kinds import Kind
from ..core.scenario.sockets import POLARITY
from .base import FRESH, Operator, Result, count, is_cancel, is_release

_DRAG_PIXELS = 12
_SNAP_ANGLE = math.radians(15)
_MOST_TOLD = 4


def _preset_names(self: "_Places", context: Context, typed: str) -> list[tuple[str, str]]:
    return [(preset.name, preset.description) for preset in presets_for(Kind(self.kind)).values()]


def _types(self: "_Places", context: Context, typed: str) -> list[str]:
    sockets = (obj for obj in bpy.data.objects if kind_of(obj) == Kind.SOCKET)
    return sorted({obj.hitchpoint.socket.type for obj in sockets} - {""})


class _Places(Operator):
    kind: EnumProperty(name="Kind", description="What the point is for", items=POINT_ITEMS, **FRESH)
    polarity: EnumProperty(
        name="Polarity",
        description="A male or a neutral points out of the surface, and a female into it",
        items=enum_items(POLARITY.options),
        **FRESH,
    )
    preset: StringProperty(
        name="Preset", description="The settings that it starts with", search=_preset_names, **FRESH
    )
    turn: FloatProperty(
        name="Turn",
        description="About the surface's normal, or a seat's up",
        subtype="ANGLE",
        step=1500,
        **FRESH,
    )
    name: StringProperty(name="Name", description="What the point is called", **FRESH)
    type: StringProperty(
        name="Type",
        description="Only sockets of the same type mate. If it is empty, the preset's is used",
        search=_types,
        search_options={"SUGGESTION", "SORT"},
        **FRESH,
    )
    fit: BoolProperty(
        name="Fit",
        description="Measure a seat's back, knee and foot from its furniture",
        default=True,
        **FRESH,
    )

    def placement(self) -> PlacementOptions:
        kind = Kind(self.kind)
        return PlacementOptions(
            kind,
            self.polarity,
            find_preset(kind, self.preset) if self.preset else None,
            self.turn,
            name=self.properties.name.strip(),  # `self.name` is the operator's own.
            type=self.type.strip(),
            fit=self.fit,
        )

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split = True
        layout.prop(self, "kind")
        layout.prop(self.properties, "name")
        if self.kind == Kind.SOCKET:
            layout.prop(self, "type")
            layout.prop(self, "polarity")
        if self.kind != Kind.GRAB:
            layout.prop(self, "preset")
        if self.kind == Kind.SEAT:
            layout.prop(self, "fit")
        layout.prop(self, "turn")

    def report_placed(self, outcome: Outcome) -> None:
        """Reports the new points, what else was changed for them, and what won't work."""
        placed = f"Placed {count(len(outcome.points), Kind(self.kind).noun)}"
        self.report({"INFO"}, "; ".join([placed, *outcome.changes[:_MOST_TOLD]]))
        self.warn(outcome.warnings[:_MOST_TOLD])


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
        name="Face Center", description="Go to the middle of the whole flat side", **FRESH
    )
    snap: EnumProperty(name="Snap To", description="Where the point goes", items=SNAPS, **FRESH)
    grid_size: FloatProperty(
        name="Grid Size",
        description="The distance between the grid's lines",
        default=0.25,
        min=1e-4,
        max=1e6,
        subtype="DISTANCE",
        **FRESH,
    )

    def run(self, context: Context) -> None:
        obj = context.view_layer.objects.get(self.object) if self.object else context.active_object
        if obj is None:
            raise InvalidValueError(f'there is no object "{self.object}" to place it on')
        if not Vector(self.normal).length > 1e-9:
            raise InvalidValueError("normal can't be zero; give the direction out of the surface")
        if not all(map(math.isfinite, (*self.location, *self.normal, self.turn))):
            raise InvalidValueError("location, normal and turn must be finite numbers")
        placement = self.placement()
        surfaces.refresh(context)
        hit = self._snapped(
            context, surfaces.SurfaceHit(obj, self.location.copy(), Vector(self.normal))
        )
        self.report_placed(placing.place_points(context, [hit], placement))

    def _snapped(self, context: Context, hit: surfaces.SurfaceHit) -> surfaces.SurfaceHit:
        return snapped(context, hit, "FACE" if self.use_face_center else self.snap, self.grid_size)

    def draw(self, context: Context) -> None:
        super().draw(context)
        self.layout.prop(self, "snap")
        if self.snap == "GRID":
            self.layout.prop(self, "grid_size")

    def invoke(self, context: Context, event: Event) -> Result:
        if context.region_data is None:
            return self.execute(context)
        self._start = Vector((event.mouse_region_x, event.mouse_region_y))
        hit = hit_under(context, self._start[:])
        if hit is None:
            self.report({"INFO"}, "Click on a model's surface")
            return {"CANCELLED"}
        if self.preset not in (preset.name for preset in presets_for(Kind(self.kind)).values()):
            self.preset = ""  # Left over from another kind.
        self.object = hit.obj.name
        self.location, self.normal = hit.location, hit.normal
        self.turn = 0
        try:
            self._hit = self._snapped(context, hit)
            self._dial = Dial.of(context, self._hit, self.placement())
        except HitchpointError as error:
            return self.fail(error)
        placing.turning[:] = [(self._hit, self.placement())]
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
            if on_plane := geometry.intersect_line_plane(
                origin, end, hit.location, self._dial.axis
            ):
                angle = self._dial.turn_toward(on_plane - hit.location)
                # A hinge that leans a little would swing by itself.
                is_hinge = self.preset in (door.name for door in DOORS)
                step = _SNAP_ANGLE if event.ctrl else math.pi / 2 if is_hinge else 0
                self.turn = round(angle / step) * step if step else angle
                placing.turning[:] = [(hit, self.placement())]
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        placing.turning.clear()
        if context.area:
            context.area.header_text_set(None)


class HITCHPOINT_OT_points_from_selection(_Places):
    """Add a point for each selected flat patch, vertex or bone, and go back to Object Mode"""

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
        meshes = list(context.objects_in_mode) if context.mode == "EDIT_MESH" else []
        # An undo step in Edit Mode couldn't hold the new objects.
        bpy.ops.object.mode_set(mode="OBJECT")
        try:
            if meshes:
                hits = selected_hits(context, meshes)
                self.report_placed(placing.place_points(context, hits, placement))
            else:
                self.report_placed(placing.place_on_bones(context, bones, placement))
        except HitchpointError:
            bpy.ops.object.mode_set(mode=mode)
            raise


def _selected_bones(context: Context) -> list[Bone]:
    if context.mode == "POSE":
        return [Bone(bone.id_data, bone.name) for bone in context.selected_pose_bones or ()]
    if context.mode != "EDIT_ARMATURE":
        return []
    bones = ((rig, bone) for rig in context.objects_in_mode for bone in rig.data.edit_bones)
    return [Bone(rig, bone.name) for rig, bone in bones if bone.select and not bone.hide]
