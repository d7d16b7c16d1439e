"""Animation: followed for kinematic bodies, and reported where it would be ignored."""

from __future__ import annotations

from collections.abc import Container, Generator, Mapping
from dataclasses import dataclass, field

import numpy as np

from ...core.errors import InvalidValueError
from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.recording.playback import Poses
from ...core.scenario.kinds import Kind
from ...core.scenario.track import Track
from ...core.settings.value_types import MAX_MAGNITUDE
from ..properties.objects import is_hand
from ..scene.control import IGNORED_ANIMATION, KEYED_CAR
from ..scene.instances import ObjectInstance
from ..scene.matrices import check_matrices, decompose, mirror_signs
from ..scene.sampler import Followed
from . import mounts, paths
from .reader import SceneReader

MAX_SAMPLES = 20_000_000
_IGNORED = {
    "DYNAMIC": IGNORED_ANIMATION.format("dynamic"),
    "STATIC": IGNORED_ANIMATION.format("static"),
    "SCALE": "has animated scale, which its points follow but its collision shape doesn't; if that "
    "matters, build it from kinematic parts that slide",
}


@dataclass
class SampledAnimation:
    """All the animation that a bake follows."""

    tracks: dict[ObjectInstance, Track] = field(default_factory=dict)
    mounted: dict[ObjectInstance, mounts.MountMotion] = field(default_factory=dict)
    # Each grabber that moves and each bone asked for, at every tick, as if its parent stood still.
    hands: dict[Followed, Array] = field(default_factory=dict)
    # Kinematic bodies' poses, in metres, at each of `Timeline.frames_and_ticks()`.
    exact: dict[str, Poses] = field(default_factory=dict)


def read_movement(
    reader: SceneReader, bones: Mapping[Followed, ObjectInstance]
) -> Generator[float, None, SampledAnimation]:
    """Samples all that may move, and yields the progress, from 0 to 1.

    `bones` are followed too, each relative to its character.
    """
    timeline, snapshot = reader.timeline, reader.snapshot
    watched = paths.others_watch_the_frame()
    bodies = snapshot.of_kind(Kind.BODY)
    movers = [item for item in bodies if item.may_move() or (watched and _is_kinematic(item))]
    anchors = mounts.anchors(reader)
    loose = {item: body for item, body in anchors.items() if item.may_move(within=body)}
    hands: dict[Followed, ObjectInstance | None] = {}
    for item in snapshot.of_kind(Kind.GRABBER):
        if item.may_move(parent := item.actor()) and not is_hand(item.obj):
            hands[item] = parent
    hands.update(bones)
    at = timeline.frames()
    if hands or loose or any(map(_is_kinematic, movers)):
        at = np.union1d(timeline.tick_frames(), timeline.frames_and_ticks())
    parents = filter(None, (*loose.values(), *hands.values()))
    followed = list(dict.fromkeys([*movers, *loose, *hands, *parents]))
    check_size(len(followed), len(at))
    samples = _Samples(reader, at, (yield from paths.follow(reader.sampler, followed, at)))
    for item in movers:
        samples.add_mover(item)
    samples.add_anchors(anchors, loose)
    for each, parent in hands.items():
        samples.add_hand(each, parent, always=each in bones)
    return samples.movement


class _Samples:
    """World matrices at the frames `at`, sorted into a `SampledAnimation`."""

    def __init__(self, reader: SceneReader, at: Array, matrices: dict[Followed, Array]) -> None:
        self.movement = SampledAnimation()
        self._reader, self._matrices = reader, matrices
        self._moments = len(at)
        self._ticks = np.searchsorted(at, reader.timeline.tick_frames())
        self._keys = np.searchsorted(at, reader.timeline.frames_and_ticks())
        self._kinematic: dict[ObjectInstance, Poses] = {}
        self._resized: set[ObjectInstance] = set()

    def add_mover(self, item: ObjectInstance) -> None:
        """Gives a kinematic body its track. Any other body that moves gets a warning."""
        reader = self._reader
        carrier = reader.carrier_of(item)
        path = self._as_if_still(carrier, self._matrices[item])
        if not changes(path):
            return
        if item.train:
            raise InvalidValueError(f'{item.train.label}: its car "{item.name}" {KEYED_CAR}')
        if not _is_kinematic(item):
            reader.warn(item, _IGNORED[item.settings.motion])
            return
        position, rotation, scale = _rigid(item, path, reader.unit)
        if np.abs(scale / scale[0] - 1).max() > 1e-3:
            self._resized.add(item)
            if item.settings.shape != "NONE":
                reader.warn(item, _IGNORED["SCALE"])
        self._kinematic[item] = position, rotation
        self.movement.tracks[item] = self._track(position, rotation)
        if not carrier:
            self.movement.exact[item.name] = position[self._keys], rotation[self._keys]

    def add_anchors(
        self, anchors: dict[ObjectInstance, ObjectInstance | None], loose: Container[ObjectInstance]
    ) -> None:
        """Gives a mount to each empty that moves on its body. Call it after adding the movers.

        Only the `loose` ones were sampled. The others move if their bodies change scale.
        """
        reader = self._reader
        moving = {
            item: body for item, body in anchors.items() if item in loose or body in self._resized
        }
        check_size(len(moving), self._moments)
        if self._resized:
            reader.rewind()
        for item, body in moving.items():
            if body and item not in loose:
                whole = self._matrices[body]
                path = whole @ np.linalg.pinv(whole[0]) @ reader.sampler.matrix(item)
            else:
                path = self._matrices[item]
            body_path = self._kinematic.get(body) if body else None
            path = self._as_if_still(reader.carrier_of(body) if body and body_path else body, path)
            if found := mounts.path_on(item, path, body_path, reader.unit):
                if reason := mounts.why_unmountable(item, body):
                    reader.warn(item, reason)
                else:
                    self.movement.mounted[item] = mounts.MountMotion(body, self._track(*found))

    def add_hand(self, hand: Followed, parent: ObjectInstance | None, always: bool) -> None:
        """Keeps the path of a grabber or bone on its parent, if it moves or is `always` wanted."""
        path = self._as_if_still(parent, self._matrices[hand])[self._ticks]
        if always or changes(path):
            self.movement.hands[hand] = path

    def _as_if_still(self, carrier: ObjectInstance | None, path: Array) -> Array:
        """Returns a path without the motion of its carrier."""
        if carrier is None or (own := self._matrices.get(carrier)) is None:
            return path
        return np.asarray(own[0] @ np.linalg.pinv(np.nan_to_num(own)) @ path)

    def _track(self, position: Array, rotation: Array) -> Track:
        times = np.arange(len(self._ticks)) / self._reader.timeline.rate
        return Track(times=times, positions=position[self._ticks], rotations=rotation[self._ticks])


def _is_kinematic(item: ObjectInstance) -> bool:
    return item.kind == Kind.BODY and item.settings.motion == "KINEMATIC"


def check_size(entities: int, moments: int) -> None:
    """Refuses to sample more than would fit in memory."""
    if entities * moments > MAX_SAMPLES:
        raise InvalidValueError(
            f"{entities:,} animated things at {moments:,} moments is more than the {MAX_SAMPLES:,} "
            "poses that can be read; shorten the frame range, or lower the rate"
        )


def check_path(item: ObjectInstance, path: Array, unit: float) -> None:
    """Refuses an object whose world matrices aren't all sound, or go too far."""
    check_matrices(item, path)
    if np.abs(path[:, :3, 3]).max() * unit > MAX_MAGNITUDE:
        raise InvalidValueError(
            f"{item.label} goes over {MAX_MAGNITUDE:,.0f} m from the origin; check its animation"
        )


def _rigid(item: ObjectInstance, path: Array, unit: float) -> tuple[Array, Array, Array]:
    """Returns a body's positions in metres, its rotations, and its scales."""
    check_path(item, path, unit)
    rotation, scale = decompose(path, mirror_signs(item))
    return path[:, :3, 3] * unit, arrays.continuous(rotation), scale


def changes(matrices: Array) -> bool:
    """Returns whether they differ by more than single precision would, so far from the origin."""
    allowed = 1e-6 + 2e-7 * np.abs(matrices).max(axis=(0, 1)).clip(0, 1e9)
    return not (np.abs(matrices - matrices[0]) <= allowed).all()
