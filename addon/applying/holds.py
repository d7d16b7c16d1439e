"""Which objects and bones the preview holds, and on which frames."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
from bpy.types import Constraint, FCurve, KinematicConstraint, Object, PoseBone, SplineIKConstraint

from ...core.math.arrays import Array
from ..blender.animation import CONSTANT
from ..blender.preview_parts import is_ours, source_of
from ..preview import links
from ..preview.proxies import curves_of
from .proxy_keys import weights_of


@dataclass(eq=False)
class KeyedOwner:
    """An object or bone that gets keys. The arrays have a row for each frame."""

    owner: links.Owner
    held: Array
    stepped: Array  # Whether the preview jumps after that frame.
    # Whether the preview places it. If not, it only makes it vanish.
    is_placed: bool = False
    in_ik_chain: bool = False
    gone: Array | None = None
    skew: Array | None = None  # How far a bone's axes are from square, if they ever are.
    # By data path from the object: the values, and how far keys may stray from them.
    channels: dict[str, tuple[Array, float]] = field(default_factory=dict)

    @property
    def prefix(self) -> str:
        """What its data paths start with."""
        return "" if isinstance(self.owner, Object) else f"{self.owner.path_from_id()}."


def find_holds(
    found: Iterable[tuple[links.Owner, Constraint]], times: Array
) -> dict[Object, list[KeyedOwner]]:
    """Returns the holds of each object, from the preview's constraints."""
    holds: dict[Object, dict[links.Owner, KeyedOwner]] = {}
    for owner, constraint in found:
        target, source = constraint.target, source_of(constraint)  # type: ignore[attr-defined]
        if constraint.type == "COPY_SCALE":
            held = _values(curves_of(source), "scale", times, target.scale[0]) == 0
        else:
            held = weights_of(target, times) > 0
        if held.any():
            hold = _hold_of(holds.setdefault(owner.id_data, {}), owner, len(times))
            hold.held |= held
            hold.stepped |= _steps(curves_of(source), times)
            if constraint.type == "COPY_SCALE":
                hold.gone = held
            else:
                hold.is_placed = True
    for obj, own in holds.items():
        _hold_chains(obj, own, len(times))
    return {obj: list(own.values()) for obj, own in holds.items()}


def rivals_of(owner: links.Owner, animated: set[str]) -> dict[str, bool]:
    """Returns the switch of each of the artist's constraints that may act, and its value for off.

    A switch has two names, and one that is `animated` already must be keyed by the same one.
    """
    switches = {}
    for constraint in owner.constraints:
        if not is_ours(constraint):
            mute, enabled = constraint.path_from_id("mute"), constraint.path_from_id("enabled")
            if enabled in animated:
                switches[enabled] = False
            if mute in animated or not (constraint.mute or enabled in animated):
                switches[mute] = True
    return switches


def _hold_of(holds: dict[links.Owner, KeyedOwner], owner: links.Owner, count: int) -> KeyedOwner:
    if owner not in holds:
        holds[owner] = KeyedOwner(owner, np.zeros(count, bool), np.zeros(count, bool))
    return holds[owner]


def _hold_chains(rig: Object, holds: dict[links.Owner, KeyedOwner], count: int) -> None:
    """Holds the whole of each IK chain that has a held bone.

    The keys are of the solved pose, and solving that again could move it.
    """
    chains = list(_chains(rig))
    for _ in chains:  # Chains may overlap.
        for chain in chains:
            if members := [holds[bone] for bone in chain if bone in holds]:
                held = np.any([each.held for each in members], axis=0)
                stepped = np.any([each.stepped for each in members], axis=0)
                for bone in chain:
                    hold = _hold_of(holds, bone, count)
                    hold.held, hold.stepped = held, stepped
                    hold.is_placed = hold.in_ik_chain = True


def _chains(rig: Object) -> Iterator[list[PoseBone]]:
    for bone in rig.pose.bones if rig.pose else ():
        for each in bone.constraints:
            if isinstance(each, KinematicConstraint | SplineIKConstraint) and not each.mute:
                length = each.chain_count and each.chain_count + (
                    not getattr(each, "use_tail", True)
                )
                yield [bone, *bone.parent_recursive][: length or None]


def _values(curves: Iterable[FCurve], path: str, times: Array, unkeyed: float) -> Array:
    for curve in curves:
        if curve.data_path == path:
            return np.array([curve.evaluate(time) for time in times.tolist()])
    return np.full(len(times), unkeyed)


def _steps(curves: Iterable[FCurve], times: Array) -> Array:
    stepped = np.zeros(len(times), bool)
    for curve in curves:
        keys = curve.keyframe_points
        modes = np.empty(len(keys), np.int32)
        keys.foreach_get("interpolation", modes)
        if (modes == CONSTANT).any():
            points = np.empty(len(keys) * 2, np.float32)
            keys.foreach_get("co", points)
            after = np.searchsorted(times, points[::2][modes == CONSTANT].astype(float) + 1e-3)
            stepped[np.maximum(after - 1, 0)] = True
    return stepped
