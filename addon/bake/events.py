"""A bake's events in plain words, and going to one."""

from __future__ import annotations

from typing import Any

from ...core.recording.event_text import Narrator
from ...core.recording.events import Event
from ..blender.selection import _objects
from ..reading.scenario import Reading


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
