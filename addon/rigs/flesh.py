"""How far a character's skin is from its bones, so that arms keep clear of it and soles meet the floor."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ...core.math.arrays import Array
from ...core.math.transform import Vec
from ...core.skeleton.limbs import ARMS

_MOST_POINTS = 20_000
_NEEDED = ("left_hip", "right_hip", "left_knee", *(node for arm in ARMS for node in arm.nodes))


def measure_flesh(nodes: Mapping[str, Vec], skin: Array, height: float) -> dict[str, float]:
    """Returns those of a character's `flesh` distances that its skin shows. All is in metres."""
    if not all(node in nodes for node in _NEEDED):
        return {}
    at = {node: np.array(nodes[node]) for node in _NEEDED}
    skin = skin[:: len(skin) // _MOST_POINTS + 1]
    found = {}

    def note(name: str, distances: Array, percentile: float, most: float) -> None:
        if len(distances) >= 3:
            value = np.percentile(distances, percentile)
            found[name] = float(np.clip(value, 0.01 * height, most * height))

    is_jointed = not np.allclose(at["left_elbow"], at["left_hand"])
    along, off = _beside(skin, at["left_elbow" if is_jointed else "left_shoulder"], at["left_hand"])
    near = np.linalg.norm(off, axis=1)
    note("forearm", near[(along > 0.3) & (along < 1.01) & (near < 0.06 * height)], 50, 0.05)
    is_arm = np.zeros(len(skin), bool)
    for arm in ARMS:
        along, off = _beside(skin, at[arm.nodes[0]], at[arm.nodes[2]])
        is_near = np.linalg.norm(off, axis=1) < found.get("forearm", 0) + 0.03 * height
        is_arm |= is_near & (along > 0)
    body = skin[~is_arm]
    pelvis = (at["left_hip"] + at["right_hip"]) / 2
    rise = (body[:, 2] - pelvis[2]) / max(at["left_shoulder"][2] - pelvis[2], 1e-6)
    trunk = body[(rise > 0.1) & (rise < 0.65)] - pelvis
    note("belly", -trunk[:, 1], 98, 0.3)
    note("flank", np.abs(trunk[:, 0]), 96, 0.3)
    along, off = _beside(body, at["left_hip"], at["left_knee"])
    in_front = (along > 0) & (along < 1) & (np.abs(off[:, 0]) < 0.03 * height) & (off[:, 1] < 0)
    note("thigh", -off[in_front, 1], 97, 0.08)
    return found


def measure_sole(nodes: Mapping[str, Vec], skin: Array, height: float) -> dict[str, float]:
    """Returns how far a sole reaches ahead of its ankle and behind it, as `flesh` distances (m)."""
    if "left_foot" not in nodes:
        return {}
    x, y, z = nodes["left_foot"]
    least = 0.005 * height
    # A leg that ends on the floor has no foot to roll on.
    if z < 2 * least:
        return {"toe": least, "heel": least}
    low = skin[(skin[:, 2] < 0.6 * z) & (np.abs(skin[:, 0] - x) < 0.06 * height), 1] - y
    if not len(low):
        return {}
    # Bounded, since a gown or a sword's point may reach the floor too.
    toe, heel = np.clip((-low.min(), low.max()), least, (0.16 * height, 0.07 * height)).tolist()
    return {"toe": toe, "heel": heel}


def _beside(points: Array, start: Array, end: Array) -> tuple[Array, Array]:
    """Returns how far along a line each point is, from 0 to 1, and its offset from the line."""
    way = end - start
    along = (points - start) @ way / max(way @ way, 1e-12)
    return along, points - start - along[:, None] * way
