"""Builds the proxies for a recording, then swaps them in for the old ones."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator
from typing import Any

import numpy as np
from mathutils import Matrix

from ...core.errors import InvalidValueError
from ...core.playback import Playback, Samples
from ...core.poses import Array
from ...core.recording import Recording
from ...core.transform import Pose
from ..animation import write_curves
from ..reading.scene import Actor, Reading, is_simulated
from . import links
from .following import remember_placements
from .posing import Poser, can_pose
from .proxies import name_plainly, new_bag, new_proxy


def check_previewable(reading: Reading) -> None:
    """Before simulating: whatever may move or vanish must be an object that can take a constraint."""
    doomed = {cue.subject for cue in reading.scenario.cues if cue.do == "destroy"}
    sharing = Counter(actor.item.outermost for actor in reading.actors.values())
    for name, actor in reading.actors.items():
        item = actor.item
        if not (is_simulated(item) or name in doomed):
            continue
        if item.instancer and sharing[item.outermost] > 1:
            raise InvalidValueError(
                f"{item.label} can't be shown moving apart from the rest of its collection "
                f'instance. Select "{item.outermost.name}" and use Object > Apply > Make '
                "Instances Real"
            )
        if not item.outermost.obj.is_editable:
            raise InvalidValueError(
                f"{item.label} is linked from a library, so it can't be moved here. Use Object > "
                "Library Override > Make"
            )


def write_preview(
    scene: Any, reading: Reading, recording: Recording
) -> Generator[float, None, None]:
    """Yields the share done. Closing it early, or an error, leaves the old preview in place."""
    clips, poser = _Clips(reading, recording), Poser(reading, recording)
    made: list[links.Link] = []
    try:
        for done, (name, actor) in enumerate(reading.actors.items()):
            if result := clips.proxy_for(name, actor):
                made.append(links.Link(actor.item.outermost.obj, *result))
            if actor.rig and can_pose(actor.rig):
                made += poser.links_for(name, actor.rig)
            yield done / len(reading.actors)
        links.unlink(links.links_of(scene))
        links.link(made)
        remember_placements(made)
    finally:
        links.remove_unused_proxies()
    for _, _, target in made:
        name_plainly(target)


class _Clips:
    def __init__(self, reading: Reading, recording: Recording) -> None:
        timeline = reading.timeline
        self._reading, self._recording = reading, recording
        # Riders and what they ride get a key at every tick too, so that they agree under motion blur.
        self._fine = {ride.body for ride in recording.rides}
        self._fine |= {character.name for character in reading.scenario.characters}
        self._grids = {
            fine: (frames * timeline.remap, Playback(recording, timeline.time_of(frames)))
            for fine, frames in ((False, timeline.frames()), (True, timeline.frames_and_ticks()))
        }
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
        write_curves(new_bag(proxy), "scale", frames, scale, playback.holds(name))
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
        bag = None
        for path, values in channels.items():
            setattr(proxy, path, values[0])
            if (values != values[0]).any():
                bag = bag or new_bag(proxy)
                write_curves(bag, path, frames, values, samples.hold)
        return target
