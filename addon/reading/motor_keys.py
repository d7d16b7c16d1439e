"""Keys on a socket's Motor Target, as cues."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...core.math.arrays import Array
from ...core.scenario.cues import Cue
from ...core.scenario.joints import ONE_AXIS_TYPES
from ...core.scenario.sockets import SocketSettings
from ..blender.animation import action_curves, all_curves
from ..fingerprint.keyed import is_live
from ..properties.objects import MOTOR_TARGET
from ..scene.instances import ObjectInstance
from .reader import SceneReader


def motor_cues(reader: SceneReader, cues: list[Cue]) -> Iterator[Cue]:
    """Yields a cue for each tick at which a keyed target changes, until `cues` destroy its socket."""
    rate = reader.timeline.rate
    ends = {cue.subject: cue.time for cue in reversed(cues) if cue.do == "destroy"}
    for item, socket in reader.entities.items():
        if not isinstance(socket, SocketSettings) or (targets := _targets(reader, item)) is None:
            continue
        if socket.polarity == "female" or socket.connection_type not in ONE_AXIS_TYPES:
            reader.warn(
                item,
                "has keys on its Motor Target, but only a hinge's or a slider's male has a motor",
            )
            continue
        if socket.motor == "off" and not any(cue.motor for cue in cues):
            reader.warn(item, "has keys on its Motor Target, but its Motor is off; set that")
        end = min(ends.get(name, np.inf) for name in (socket.name, socket.body))
        # What is set at one tick is reached at the next.
        ahead = np.append(targets[1:], targets[-1])
        for tick in np.flatnonzero(np.diff(ahead, prepend=np.nan) != 0).tolist():
            if (tick + 1) / rate < end:
                yield Cue(
                    time=tick / rate, do="set_motor", subject=socket.name, motor_target=ahead[tick]
                )


def _targets(reader: SceneReader, item: ObjectInstance) -> Array | None:
    """Returns a socket's target at each tick, or None if that isn't animated."""
    data, timeline = item.obj.animation_data, reader.timeline
    curves = [
        each for each in all_curves(item.obj) if each.data_path == MOTOR_TARGET and is_live(each)
    ]
    if not curves:
        return None
    is_plain = (
        data.action_influence == 1
        and data.action_blend_type == "REPLACE"
        and not data.use_tweak_mode
    )
    if is_plain and len(curves) == 1 and curves[0] in action_curves(data.action, data.action_slot):
        return np.array([curves[0].evaluate(at * timeline.remap) for at in timeline.tick_frames()])
    values = []
    for frame in timeline.tick_frames():
        reader.sampler.go(frame)
        values.append(reader.sampler.evaluated(item).hitchpoint.socket.motor_target)
    return np.array(values)
