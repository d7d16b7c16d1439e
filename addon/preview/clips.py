"""A recording as keyed proxies, for the objects that it moves."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from mathutils import Matrix

from ...core import keys
from ...core.playback import Playback, Samples
from ...core.poses import Array
from ...core.recording import Recording
from ...core.transform import Pose
from ..animation import write_curves
from ..reading.control import is_simulated
from ..reading.scene import Actor, Reading
from .proxies import Bags, new_proxy

# How far (m) a free body's keys may stray, so that a resting body's shiver needs none.
_SLACK = 1e-4


class _Channel(NamedTuple):
    proxy: Any
    path: str
    values: Array
    hold: Array
    tolerance: float


class Clips:
    def __init__(self, reading: Reading, recording: Recording) -> None:
        timeline = reading.timeline
        self._reading, self._recording = reading, recording
        # Riders and what they ride get a key at every tick too, so that they agree under motion blur.
        self._fine = {ride.body for ride in recording.rides}
        self._fine |= {body.parent for body in reading.scenario.bodies if body.parent}
        self._fine |= {character.name for character in reading.scenario.characters}
        self._grids = {
            fine: (frames * timeline.remap, Playback(recording, timeline.time_of(frames)))
            for fine, frames in ((False, timeline.frames()), (True, timeline.frames_and_ticks()))
        }
        self._waiting: list[_Channel] = []
        self._bags = Bags()
        self._destroyed = self._grids[True][1].destroyed
        self._start = {thing.name: thing for thing in reading.scenario.things()}

    def proxy_for(self, name: str, actor: Actor) -> tuple[str, Any] | None:
        """The type of constraint that an actor needs, if any, and its target."""
        item = actor.item
        # Hiding a destroyed parent would hide this too, unless it has keys of its own.
        orphaned = not item.instancer and any(a.name in self._destroyed for a in item.ancestors())
        if not (is_simulated(item) or orphaned or name in self._destroyed):
            return None
        frames, playback = self._grids[name in self._fine or not is_simulated(item)]
        if is_simulated(item):
            exact = self._reading.exact if name in self._fine else {}
            return "COPY_TRANSFORMS", self._follower(actor, frames, playback.sample(name, exact))
        if orphaned:
            samples = self._still(self._start[name].pose, playback, name, len(frames))
            return "COPY_TRANSFORMS", self._follower(actor, frames, samples)
        proxy = new_proxy(name)
        scale = np.repeat(playback.exists(name)[:, None], 3, axis=1)
        write_curves(self._bags.of(proxy), "scale", frames, scale, playback.holds(name))
        return "COPY_SCALE", proxy

    def _still(self, pose: Pose, playback: Playback, name: str, count: int) -> Samples:
        if name in self._recording.tracks:
            return playback.sample(name, self._reading.exact)
        position, rotation = (np.tile(part, (count, 1)) for part in pose)
        return Samples(position, rotation, playback.exists(name) * 1.0, playback.holds(name))

    def _follower(self, actor: Actor, frames: Array, samples: Samples) -> Any:
        proxy = target = new_proxy(actor.item.name)
        proxy.rotation_mode = "QUATERNION"
        own_scale = np.diagonal(actor.offset)[:3]
        if np.abs(actor.offset - np.diag([*own_scale, 1])).max() > 1e-6 * np.abs(own_scale).min():
            # Shear, and the way from a character's feet to its origin, fit only in a parent inverse.
            target, own_scale = new_proxy(actor.item.name + " Offset"), np.ones(3)
            target.parent, target.matrix_parent_inverse = proxy, Matrix(actor.offset.tolist())
        channels = {
            "location": samples.position / self._reading.unit,
            "rotation_quaternion": samples.rotation[:, [3, 0, 1, 2]],
            "scale": samples.scale[:, None] * own_scale,
        }
        unit = self._reading.unit
        size = max(*(side * unit for side in actor.item.obj.dimensions), 1.0)
        # What is ridden keeps every key, or its rider would slip on it.
        loose = frames is self._grids[False][0]
        tolerances = (
            {"location": _SLACK / unit, "rotation_quaternion": _SLACK / size} if loose else {}
        )
        for path, values in channels.items():
            setattr(proxy, path, values[0])
            if not (np.abs(values - values[0]) > tolerances.get(path, 0.0)).any():
                continue
            if path in tolerances:
                self._waiting.append(_Channel(proxy, path, values, samples.hold, tolerances[path]))
            else:
                write_curves(self._bags.of(proxy), path, frames, values, samples.hold)
        return target

    def flush(self) -> None:
        """Writes the curves that have been waiting, since many are thinned as fast as one."""
        waiting, self._waiting, frames = self._waiting, [], self._grids[False][0]
        if not waiting:
            return
        widths = [each.values.shape[1] for each in waiting]
        needed = keys.bending(
            frames,
            np.hstack([each.values for each in waiting]),
            np.repeat([each.hold for each in waiting], widths, axis=0).T,
            np.repeat([each.tolerance for each in waiting], widths),
        )
        for each, own in zip(
            waiting, np.split(needed, np.cumsum(widths)[:-1], axis=1), strict=True
        ):
            write_curves(self._bags.of(each.proxy), each.path, frames, each.values, each.hold, own)
