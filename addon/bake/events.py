"""A bake's events, as the scene stores them."""

from __future__ import annotations

from bpy.types import Scene

from ...core.recording.event_text import Narrator
from ...core.recording.model import Recording
from ..blender.selection import remember_names
from ..reading.scenario import Reading


def remember_events(scene: Scene, reading: Reading, recording: Recording) -> None:
    """Stores each event with its text and frame, and notes which objects it names."""
    data, events = scene.hitchpoint, recording.events
    narrator = Narrator(reading.scenario)
    data.events.clear()
    data.property_unset("active_event_index")
    for event in events:
        entry = data.events.add()
        entry.type, entry.text = event.type, narrator.tell(event)
        entry.subject, entry.target = event.subject, event.target or ""
        entry.frame = reading.timeline.frame_showing(event.time)
        if event.type == "throw" and event.target:  # Its arc is drawn from here.
            thrown = recording.tracks[event.target].position[round(event.time * recording.rate)]
            entry["from"] = (thrown / reading.unit).tolist()
    names = {name for event in events for name in (event.subject, event.target) if name}
    remember_names({name: reading.items[name].outermost.obj for name in names})
