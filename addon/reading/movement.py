"""Animation: followed for kinematic bodies, and reported where it would be ignored."""

from __future__ import annotations

from collections.abc import Generator, Mapping
from dataclasses import dataclass, field

import numpy as np

from ...core import poses
from ...core.playback import Poses
from ...core.poses import Array
from ...core.scenario.track import Track
from ..properties.objects import POINT_KINDS
from . import frames, paths
from .grabbers import holder_of
from .items import Item
from .layout import Layout
from .sampler import Followed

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
    timeline, items = layout.timeline, layout.items
    movers = [item for item in items.of_kind("BODY", "CHARACTER") if item.may_move()]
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
    matrices = yield from paths.follow(layout.sampler, followed, at)

    movement = Movement()
    for item in movers:
        if not _changes(matrices[item]):
            continue
        if item not in driven:
            layout.warn(item, _IGNORED[item.settings.motion if item.kind == "BODY" else item.kind])
            continue
        frames.check_matrices(item, matrices[item])
        rotation, scale = frames.split(matrices[item], frames.mirror_signs(item))
        if np.abs(scale / scale[0] - 1).max() > 1e-3:
            layout.warn(item, "has animated scale, which its shape and points don't follow")
        position, rotation = matrices[item][:, :3, 3] * layout.unit, poses.continuous(rotation)
        on_ticks, on_keys = np.searchsorted(at, ticks), np.searchsorted(at, keys)
        movement.tracks[item] = Track(
            times=np.arange(len(ticks)) / timeline.rate,
            positions=position[on_ticks],
            rotations=rotation[on_ticks],
        )
        movement.exact[item.name] = position[on_keys], rotation[on_keys]
    for item, body in riding.items():
        if _changes(np.linalg.pinv(matrices[body]) @ matrices[item], tolerance=1e-3):
            layout.warn(item, _IGNORED["POINT"])
    for each, holder in hands.items():
        path = matrices[each][np.searchsorted(at, ticks)]
        if holder:
            carrier = matrices[holder][np.searchsorted(at, ticks)]
            path = carrier[0] @ np.linalg.pinv(carrier) @ path
        if each in bones or _changes(path):
            movement.hands[each] = path
    return movement


def _changes(matrices: Array, tolerance: float = 1e-6) -> bool:
    return not np.abs(matrices - matrices[0]).max() <= tolerance
