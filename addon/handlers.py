"""Everything that Blender calls of its own accord. What takes time waits until the artist pauses."""

from __future__ import annotations

import bpy
from bpy.app.handlers import persistent
from bpy.types import Context, Depsgraph, Scene, Space, WindowManager

from . import checks
from .bake.updating import AutoUpdate
from .blender import changes
from .blender.changes import clock
from .blender.state import (
    add_draw_handler,
    add_handler,
    stop_timer,
    teardown,
    until_close,
    until_undo,
)
from .edit_guard.guard import guard
from .editing.sections import follow_curves
from .preview import following, keeping, unrecorded
from .properties import export_names, markers
from .properties.scene import choose_job
from .properties.usage import usage

_PAUSE_SECONDS = 0.35
_MARKER_EDITORS: tuple[type[Space], ...] = (
    bpy.types.SpaceDopeSheetEditor,
    bpy.types.SpaceGraphEditor,
    bpy.types.SpaceNLA,
    bpy.types.SpaceSequenceEditor,
)
# Blender's own operators that may hold on to data while they run. Other add-ons keep one running for ever.
_BUSY = (
    "TRANSFORM_OT",
    "OBJECT_OT",
    "MARKER_OT",
    "GIZMOGROUP_OT",
    "HITCHPOINT_OT",
    "ANIM_OT",
    "MESH_OT",
    "ACTION_OT",
    "GRAPH_OT",
    "POSE_OT",
)

auto_update = until_undo.keep(AutoUpdate())
_seen: dict[str, object] = until_undo.keep({})


def _settle_soon() -> None:
    if bpy.app.background:
        return
    stop_timer(_settle)
    bpy.app.timers.register(_settle, first_interval=_PAUSE_SECONDS, persistent=True)


def wake() -> None:
    """Has everything brought up to date soon, after a change that Blender didn't report."""
    clock.tick()
    _settle_soon()


def is_busy(manager: WindowManager) -> bool:
    """Returns whether a render is running, or an operator that may hold on to data."""
    running = (each.bl_idname for window in manager.windows for each in window.modal_operators)
    rendering = bool(bpy.app.is_job_running("RENDER"))  # type: ignore[func-returns-value]
    return rendering or any(name.startswith(_BUSY) for name in running)


def _settle() -> float | None:
    manager = bpy.context.window_manager
    if not manager.windows:
        return None
    if is_busy(manager):
        return _PAUSE_SECONDS
    window = bpy.context.window or manager.windows[0]
    with bpy.context.temp_override(window=window):
        more = settle(bpy.context)
    for area in (area for each in manager.windows for area in each.screen.areas):
        if area.type in ("VIEW_3D", "DOPESHEET_EDITOR"):
            for region in area.regions:
                if not more or region.type == "UI":
                    region.tag_redraw()
    return 0.01 if more else None


def settle(context: Context) -> bool:
    """Brings the markers, the problems and the preview up to date. Returns whether there is more to do."""
    scene, view_layer = context.scene, context.view_layer
    if not usage.is_in_use():
        if context.window_manager.hitchpoint.problems:  # They are the last file's.
            checks.show(context, [])
        return False
    view_layer.update()
    changes.note_outlines(bpy.data.objects)
    markers.settle(scene)
    view_layer.update()
    animating = context.screen and context.screen.is_animation_playing
    if _seen.get("frame") != scene.frame_current and not animating:
        _seen["frame"] = scene.frame_current
        changes.suspect(view_layer.objects.selected)
    state = scene.session_uid, view_layer.name, checks.stamp(context)
    if _seen.get("state") != state:
        _seen["state"] = state
        following.release_copies(scene)
        export_names.settle()
        checks.refresh(context)
    if not scene.is_property_set("hitchpoint"):
        return False
    editing = not unrecorded.undo_holds_objects(context)
    return auto_update.work(scene, view_layer, context.window_manager.hitchpoint, editing)


@persistent  # type: ignore[untyped-decorator]
def _updated(scene: Scene, depsgraph: Depsgraph) -> None:
    if depsgraph.mode != "VIEWPORT":
        return
    usage.note_updates(depsgraph)
    if not usage.is_in_use():
        changes.lose_track()
        return
    updated = changes.note_updates(depsgraph)
    guard.updated(depsgraph.view_layer, updated)
    follow_curves(scene, depsgraph.view_layer, updated)
    _settle_soon()


@persistent  # type: ignore[untyped-decorator]
def _frame_changed(scene: Scene, depsgraph: Depsgraph | None) -> None:
    clock.tick()
    if depsgraph and depsgraph.mode == "VIEWPORT" and usage.is_in_use():
        guard.frame_changed(depsgraph.view_layer)
        # One that is due isn't put off, or playback would put it off for ever.
        if not bpy.app.timers.is_registered(_settle):
            _settle_soon()


@persistent  # type: ignore[untyped-decorator]
def _undoing(*_: object) -> None:
    until_undo.end()
    guard.drop()
    unrecorded.take_off()


@persistent  # type: ignore[untyped-decorator]
def _closing(*_: object) -> None:
    until_undo.end()
    until_close.end()


def _reloaded() -> None:
    until_undo.end()
    _settle_soon()


@persistent  # type: ignore[untyped-decorator]
def _undone(*_: object) -> None:
    _reloaded()
    if bpy.context.view_layer and usage.is_in_use():
        guard.undone(bpy.context.view_layer)


@persistent  # type: ignore[untyped-decorator]
def _opened(*_: object) -> None:
    usage.clear()
    _reloaded()
    if not usage.is_in_use():
        return
    keeping.keep_all()
    export_names.settle()
    choose_job(bpy.context, bpy.context.scene)


@persistent  # type: ignore[untyped-decorator]
def _imported(*_: object) -> None:
    usage.search_again()
    if bpy.context.scene and usage.is_in_use():
        keeping.take_in_appended(bpy.context.scene)
    _reloaded()


@persistent  # type: ignore[untyped-decorator]
def _saving(*_: object) -> None:
    if not usage.is_in_use():
        return
    keeping.keep_all()
    export_names.settle()
    for scene in bpy.data.scenes:
        markers.take_drags(scene)


def _watch_markers() -> None:
    if bpy.app.timers.is_registered(_settle) or not usage.is_in_use():
        return
    if markers.were_edited(bpy.context.scene):
        _settle_soon()


_HANDLERS = {
    "depsgraph_update_post": _updated,
    "frame_change_post": _frame_changed,
    "save_pre": _saving,
    "load_pre": _closing,
    **dict.fromkeys(("undo_pre", "redo_pre"), _undoing),
    **dict.fromkeys(("undo_post", "redo_post"), _undone),
    "load_post": _opened,
    "blend_import_post": _imported,
}


def register() -> None:
    teardown.callback(_closing)
    for name, handler in _HANDLERS.items():
        add_handler(name, handler)
    for editor in _MARKER_EDITORS:
        add_draw_handler(editor, _watch_markers, "POST_PIXEL")
    teardown.callback(stop_timer, _settle)
    _settle_soon()
