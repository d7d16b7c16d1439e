"""Selecting objects, directly or by the names that a bake gave them."""

from __future__ import annotations

from bpy.types import Context, Object

from .state import until_close


def select_only(context: Context, *objects: Object) -> None:
    """Selects these objects and no others, and makes the last active."""
    context.view_layer.update()
    for other in context.selected_objects:
        other.select_set(False)
    for obj in objects:
        obj.select_set(True)
        context.view_layer.objects.active = obj


# Each name's object at the bake, for finding it after a rename. A pointer would keep it from being deleted.
_objects: dict[str, int] = until_close.keep({})


def remember_names(objects: dict[str, Object]) -> None:
    """Notes the object behind each name of a bake, in place of those of the last."""
    _objects.clear()
    _objects.update({name: obj.session_uid for name, obj in objects.items()})


def go_to(context: Context, frame: int, subject: str, target: str) -> None:
    """Goes to a frame, and selects the subject and target of what happens there."""
    context.scene.frame_set(frame)
    select_named(context, (target, subject))


def select_named(context: Context, names: tuple[str, ...]) -> list[Object]:
    """Selects those that are still there and can be seen. The last is made active."""
    found = [obj for name in names if name and (obj := _object_for(context, name))]
    found = [obj for obj in found if obj.visible_get() and not obj.hide_select]
    if found and context.mode == "OBJECT":
        select_only(context, *found)
    return found


def _object_for(context: Context, name: str) -> Object | None:
    objects, uid = context.view_layer.objects, _objects.get(name)
    if renamed := uid and next((obj for obj in objects if obj.session_uid == uid), None):
        return renamed
    instancers = (obj for obj in objects if name.startswith(obj.name + "/"))
    return objects.get(name) or next(instancers, None)
