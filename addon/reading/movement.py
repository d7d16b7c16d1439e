"""Animation: followed for kinematic bodies, and reported where it would be ignored."""

from __future__ import annotations

from collections.abc import Generator, Mapping
from dataclasses import dataclass, field

import numpy as np

from ...core import poses
from ...core.errors import InvalidValueError
from ...core.kinds import MAX_MAGNITUDE
from ...core.playback import Poses
from ...core.poses import Array
from ...core.scenario.track import Track
from . import frames, mounts, paths
from .control import carrier_of
from .grabbers import holder_of
from .items import Item
from .layout import Layout
from .sampler import Followed

MAX_SAMPLES = 20_000_000
_IGNORED = {
    "DYNAMIC": "is dynamic, so its animation is ignored; set its Motion to Kinematic to follow it",
    "STATIC": "is static, so its animation is ignored; set its Motion to Kinematic to follow it",
    "CHARACTER": "moves by its cues, so its object animation is ignored (its bones still play)",
    "SCALE": "has animated scale, which its points follow but its collision shape doesn't; if that "
    "matters, build it from kinematic parts that slide",
}


@dataclass
class Movement:
    tracks: dict[Item, Track] = field(default_factory=dict)
    mounted: dict[Item, mounts.Mount] = field(default_factory=dict)
    # Each grabber that moves and each bone asked for, at every tick, as if its holder stood still.
    hands: dict[Followed, Array] = field(default_factory=dict)
    # Kinematic bodies' poses, in metres, at each of `Timeline.frames_and_ticks()`.
    exact: dict[str, Poses] = field(default_factory=dict)


def read_movement(
    layout: Layout, bones: Mapping[Followed, Item]
) -> Generator[float, None, Movement]:
    """`bones` are to be followed too, each relative to its character."""
    timeline, items, watched = layout.timeline, layout.items, paths.others_watch_the_frame()

    def scripted(item: Item) -> bool:
        return watched and item.kind == "BODY" and item.settings.motion == "KINEMATIC"

    movers = [
        item for item in items.of_kind("BODY", "CHARACTER") if item.may_move() or scripted(item)
    ]
    driven = [
        item for item in movers if item.kind == "BODY" and item.settings.motion == "KINEMATIC"
    ]
    anchors = mounts.anchors(layout)
    loose = {item: body for item, body in anchors.items() if item.may_move(within=body)}
    hands: dict[Followed, Item | None] = {
        item: holder_of(item) for item in items.of_kind("GRABBER") if item.may_move(holder_of(item))
    }
    hands.update(bones)
    ticks, keys = timeline.tick_frames(), timeline.frames_and_ticks()
    at = np.union1d(ticks, keys) if driven or hands or loose else timeline.frames()
    holders = filter(None, (*loose.values(), *hands.values()))
    followed = list(dict.fromkeys([*movers, *loose, *hands, *holders]))
    _check_size(len(followed), len(at))
    matrices = yield from paths.follow(layout.sampler, followed, at)

    def track_of(path: Poses) -> Track:
        position, rotation = (values[np.searchsorted(at, ticks)] for values in path)
        times = np.arange(len(ticks)) / timeline.rate
        return Track(times=times, positions=position, rotations=rotation)

    def unless_ignored(path: Array, under: Item | None) -> Array:
        return _as_if_still(matrices[under], path) if under and under in matrices else path

    movement, rigid, resized = Movement(), dict[Item, Poses](), set[Item]()
    for item in movers:
        carrier = carrier_of(item)
        path = unless_ignored(matrices[item], carrier)
        if not _changes(path):
            continue
        if item not in driven:
            layout.warn(item, _IGNORED[item.settings.motion if item.kind == "BODY" else item.kind])
            continue
        position, rotation, scale = _rigid(item, path, layout.unit)
        if np.abs(scale / scale[0] - 1).max() > 1e-3:
            resized.add(item)
            if item.settings.shape != "NONE":
                layout.warn(item, _IGNORED["SCALE"])
        rigid[item] = position, rotation
        movement.tracks[item] = track_of(rigid[item])
        if not carrier:
            on_keys = np.searchsorted(at, keys)
            movement.exact[item.name] = position[on_keys], rotation[on_keys]

    stretched = {
        item: body
        for item, body in anchors.items()
        if body and body in resized and item not in loose
    }
    _check_size(len(followed) + len(stretched), len(at))
    if stretched:
        layout.rewind()
    for item, grown in stretched.items():
        whole = matrices[grown]
        matrices[item] = whole @ np.linalg.pinv(whole[0]) @ layout.sampler.matrix(item)
    for item, body in (loose | stretched).items():
        path = unless_ignored(matrices[item], carrier_of(body) if body and body in rigid else body)
        if found := mounts.path_on(item, path, rigid.get(body or item), layout.unit):
            if reason := mounts.obstacle(item, body):
                layout.warn(item, reason)
            else:
                movement.mounted[item] = mounts.Mount(body, track_of(found))

    for each, holder in hands.items():
        path = matrices[each][np.searchsorted(at, ticks)]
        if holder:
            path = _as_if_still(matrices[holder][np.searchsorted(at, ticks)], path)
        if each in bones or _changes(path):
            movement.hands[each] = path
    return movement


def _check_size(things: int, moments: int) -> None:
    if things * moments > MAX_SAMPLES:
        raise InvalidValueError(
            f"{things:,} animated things at {moments:,} moments is more than the {MAX_SAMPLES:,} "
            "poses that can be read; shorten the frame range, or lower the rate"
        )


def _rigid(item: Item, path: Array, unit: float) -> tuple[Array, Array, Array]:
    """A body's positions in metres, its rotations, and its scales."""
    frames.check_matrices(item, path)
    if np.abs(path[:, :3, 3]).max() * unit > MAX_MAGNITUDE:
        raise InvalidValueError(
            f"{item.label} goes over {MAX_MAGNITUDE:,.0f} m from the origin; check its animation"
        )
    rotation, scale = frames.split(path, frames.mirror_signs(item))
    return path[:, :3, 3] * unit, poses.continuous(rotation), scale


def _as_if_still(carrier: Array, path: Array) -> Array:
    return np.asarray(carrier[0] @ np.linalg.pinv(np.nan_to_num(carrier)) @ path)


def _changes(matrices: Array) -> bool:
    """By more than single precision would anyway, at its distance from the origin."""
    allowed = 1e-6 + 2e-7 * np.abs(matrices).max(axis=(0, 1)).clip(0, 1e9)
    return not (np.abs(matrices - matrices[0]) <= allowed).all()
