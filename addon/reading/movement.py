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
from ..properties.objects import POINT_KINDS
from . import frames, paths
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
    "POINT": "moves on its body, which is ignored; make the part that moves a kinematic body",
}


@dataclass
class Movement:
    tracks: dict[Item, Track] = field(default_factory=dict)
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
    riding = {
        item: body
        for item in (*items.of_kind(*POINT_KINDS), *(place for _, place in layout.places()))
        if item.kind != "BODY" and (body := item.nearest("BODY")) and item.may_move(within=body)
    }
    hands: dict[Followed, Item | None] = {
        item: holder_of(item) for item in items.of_kind("GRABBER") if item.may_move(holder_of(item))
    }
    hands.update(bones)
    ticks, keys = timeline.tick_frames(), timeline.frames_and_ticks()
    at = np.union1d(ticks, keys) if driven or hands else timeline.frames()
    followed = list(
        dict.fromkeys([*movers, *riding, *riding.values(), *hands, *filter(None, hands.values())])
    )
    if len(followed) * len(at) > MAX_SAMPLES:
        raise InvalidValueError(
            f"{len(followed):,} animated things at {len(at):,} moments is more than the {MAX_SAMPLES:,} "
            "poses that can be read; shorten the frame range, or lower the rate"
        )
    matrices = yield from paths.follow(layout.sampler, followed, at)

    movement = Movement()
    for item in movers:
        path = matrices[item]
        if (carrier := carrier_of(item)) and carrier in matrices:
            path = _as_if_still(matrices[carrier], path)
        if not _changes(path):
            continue
        if item not in driven:
            layout.warn(item, _IGNORED[item.settings.motion if item.kind == "BODY" else item.kind])
            continue
        frames.check_matrices(item, path)
        if np.abs(path[:, :3, 3]).max() * layout.unit > MAX_MAGNITUDE:
            raise InvalidValueError(
                f"{item.label} goes over {MAX_MAGNITUDE:,.0f} m from the origin; check its animation"
            )
        rotation, scale = frames.split(path, frames.mirror_signs(item))
        if np.abs(scale / scale[0] - 1).max() > 1e-3:
            layout.warn(
                item,
                "has animated scale, which its shape and points don't follow; animate the scale "
                "of a child mesh instead",
            )
        position, rotation = path[:, :3, 3] * layout.unit, poses.continuous(rotation)
        on_ticks, on_keys = np.searchsorted(at, ticks), np.searchsorted(at, keys)
        movement.tracks[item] = Track(
            times=np.arange(len(ticks)) / timeline.rate,
            positions=position[on_ticks],
            rotations=rotation[on_ticks],
        )
        if not carrier:
            movement.exact[item.name] = position[on_keys], rotation[on_keys]
    for item, body in riding.items():
        if _changes(_as_if_still(matrices[body], matrices[item]), tolerance=1e-3):
            layout.warn(item, _IGNORED["POINT"])
    for each, holder in hands.items():
        path = matrices[each][np.searchsorted(at, ticks)]
        if holder:
            path = _as_if_still(matrices[holder][np.searchsorted(at, ticks)], path)
        if each in bones or _changes(path):
            movement.hands[each] = path
    return movement


def _as_if_still(carrier: Array, path: Array) -> Array:
    return np.asarray(carrier[0] @ np.linalg.pinv(np.nan_to_num(carrier)) @ path)


def _changes(matrices: Array, tolerance: float = 1e-6) -> bool:
    """By more than single precision would anyway, at its distance from the origin."""
    allowed = tolerance + 2e-7 * np.abs(matrices).max(axis=(0, 1)).clip(0, 1e9)
    return not (np.abs(matrices - matrices[0]) <= allowed).all()
