"""A bake's events in plain words, and going to one."""

from __future__ import annotations

from typing import Any

from ..core.events import Event
from ..core.story import Narrator
from .authoring import select_only
from .reading.scene import Reading

# Each name's object at the bake, for finding it after a rename. A pointer would keep it from being deleted.
_objects: dict[str, int] = {}


def remember_events(scene: Any, reading: Reading, events: list[Event]) -> None:
    data, timeline, narrator = scene.hitchpoint, reading.timeline, Narrator(reading.scenario)
    data.events.clear()
    data.property_unset("active_event_index")
    _objects.clear()
    for event in events:
        entry = data.events.add()
        entry.type, entry.text = event.type, narrator.tell(event)
        entry.subject, entry.target = event.subject, event.target or ""
        entry.frame = timeline.frame_showing(event.time)
        for name in filter(None, (event.subject, event.target)):
            _objects[name] = reading.items[name].outermost.obj.session_uid


def go_to(context: Any, frame: int, subject: str, target: str) -> None:
    context.scene.frame_set(frame)
    select_named(context, (target, subject))


def select_named(context: Any, names: tuple[str, ...]) -> list[Any]:
    """Selects those that are still there and can be seen. The last is made active."""
    found = [obj for name in names if name and (obj := _object_for(context, name))]
    found = [obj for obj in found if obj.visible_get() and not obj.hide_select]
    if found and context.mode == "OBJECT":
        select_only(context, *found)
    return found


def _object_for(context: Any, name: str) -> Any:
    objects, uid = context.view_layer.objects, _objects.get(name)
    if renamed := uid and next((obj for obj in objects if obj.session_uid == uid), None):
        return renamed
    instancers = (obj for obj in objects if name.startswith(obj.name + "/"))
    return objects.get(name) or next(instancers, None)
