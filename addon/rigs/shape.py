"""Finds bones from the shape of a skeleton that stands along Z and faces -Y, whatever their names."""

from __future__ import annotations

import itertools
import math
from collections.abc import Collection

import numpy as np

from ...core.math.arrays import Array
from ...core.skeleton.limbs import ARMS, LEGS, Limb
from .skeleton import Roles, Skeleton

# Where a knee or an elbow usually is, as a part of the way to the tips of the digits.
_MIDDLE = 0.44


def _joints(skeleton: Skeleton, chain: list[str]) -> Array:
    """Returns each bone's head, then the last one's tip. Imported rigs' other tails mean little."""
    return np.array([*(skeleton.heads[name] for name in chain), skeleton.tip(chain[-1])])


def _lengths(joints: Array) -> Array:
    """Returns the lengths of a chain's bones, without any long thing that the last one holds."""
    lengths = np.linalg.norm(np.diff(joints, axis=0), axis=1)
    if len(lengths) > 3:
        lengths[-1] = min(lengths[-1], lengths[-2])
    elif len(lengths) > 2:
        lengths[-1] = min(lengths[-1], 1.5 * lengths[-2])
    return np.asarray(lengths)


def divided(skeleton: Skeleton, limb: Limb, root: str) -> Roles:
    """Returns the bones of the limb that starts at `root`, going by its usual proportions."""
    leaves = [leaf for leaf in skeleton.leaves() if skeleton.is_under(leaf, root)]
    roles = {limb.segments[0]: root}
    if not leaves:
        return roles
    leaf = max(leaves, key=lambda name: math.dist(skeleton.heads[name], skeleton.heads[root]))
    chain = [root, *skeleton.between(root, leaf), leaf]
    steps = _lengths(_joints(skeleton, chain))
    along = dict(zip(chain[1:], np.cumsum(steps) / max(steps.sum(), 1e-9), strict=False))
    if limb in ARMS and (wrist := _wrist(skeleton, chain)) > 1:
        elbow = min(chain[1:wrist], key=lambda name: abs(along[name] - along[chain[wrist]] / 2))
        return dict(zip(limb.segments, (root, elbow, chain[wrist]), strict=True))
    middles = [name for name in along if 0.2 < along[name] < 0.72]
    past = 0.6
    if middle := min(middles, key=lambda n: abs(along[n] - _MIDDLE), default=None):
        roles[limb.segments[1]], past = middle, 1.58 * along[middle]
    ends = [name for name in along if along[name] > past and not _is_digit(skeleton, name)]
    if ends:
        roles[limb.segments[2]] = ends[0]
    return roles


def _wrist(skeleton: Skeleton, chain: list[str]) -> int:
    """Returns the index of the first bone of an arm that jointed fingers grow from, or 0."""
    fingers = ([n for n in skeleton.children[name] if skeleton.children[n]] for name in chain)
    return next((index for index, found in enumerate(fingers) if len(found) > 1), 0)


def _is_digit(skeleton: Skeleton, name: str) -> bool:
    """Returns whether a bone is in one of several fingers, side by side, of a rig that has no hand."""
    for bone in skeleton.lineage(name)[-3:]:
        beside = [n for n in skeleton.children[skeleton.parents[bone]] if n in skeleton.deforming]
        gaps = (math.dist(skeleton.heads[n], skeleton.heads[bone]) for n in beside)
        if sum(gap < 0.06 * skeleton.size for gap in gaps) > 2:
            return True
    return False


def _leg(
    skeleton: Skeleton, leaf: str, steepness: float, fewest: int
) -> tuple[list[str], Array] | None:
    """Returns the thigh, shin and foot in the longest steep descent toward `leaf`, and the ankle."""
    chain = skeleton.lineage(leaf)
    joints = _joints(skeleton, chain)
    steps = np.diff(joints, axis=0)
    steep = -steps[:, 2] > steepness * np.linalg.norm(steps, axis=1)
    groups = itertools.groupby(range(len(steps)), lambda i: bool(steep[i]))
    runs = [list(run) for is_steep, run in groups if is_steep]
    run = min(runs, key=lambda run: float(steps[run, 2].sum()), default=[])
    # A bone that carries the other leg too is the pelvis, or a root.
    while run and _spreads(skeleton, chain[run[0]], chain[run[-1]]):
        run.pop(0)
    # A short step at either end is the way out from the pelvis, or the foot.
    for end in (0, -1):
        if len(run) > 2 and steps[run[end], 2] / steps[run, 2].sum() < 0.17:
            run.pop(end)
    if len(run) < fewest or -steps[run, 2].sum() < 0.1 * skeleton.size:
        return None
    hip, ankle = run[0], run[-1] + 1
    middle = (joints[hip, 2] + joints[ankle, 2]) / 2
    knee = min(run[1:], key=lambda i: abs(joints[i, 2] - middle), default=None)
    bones = [chain[hip], "" if knee is None else chain[knee], *chain[ankle : ankle + 1]]
    return bones, joints[ankle]


def _spreads(skeleton: Skeleton, upper: str, lower: str) -> bool:
    """Returns whether `upper` has a bone under it like `lower`, but on its other side."""
    (x, y, z), middle = skeleton.heads[lower], skeleton.heads[upper][0]
    mirrored, near = (2 * middle - x, y, z), 0.02 * skeleton.size
    others = (skeleton.heads[name] for name in skeleton.family(upper))
    return abs(x - middle) > near and any(math.dist(at, mirrored) < near for at in others)


def legs(skeleton: Skeleton, without: Collection[str] = ()) -> Roles:
    """Returns the bones of the two lowest legs, which must be side by side along X."""
    size, floor = skeleton.size, skeleton.extent[0, 2]
    leaves = [leaf for leaf in skeleton.leaves() if not set(skeleton.lineage(leaf)) & {*without}]
    # Straight legs, then crouching ones, then those of one bone.
    for steepness, fewest in ((0.8, 2), (0.5, 2), (0.8, 1)):
        found = [leg for leaf in leaves if (leg := _leg(skeleton, leaf, steepness, fewest))]
        found = [leg for leg in found if leg[1][2] < floor + 0.2 * size]
        found.sort(key=lambda leg: (round((leg[1][2] - floor) / size, 1), -len(leg[0])))
        for (first, a), (second, b) in itertools.combinations(found[:12], 2):
            gap = np.abs(a - b)
            if first[0] != second[0] and gap[0] > max(0.02 * size, 3 * gap[1], 3 * gap[2]):
                pairs = zip(LEGS, (first, second) if a[0] > b[0] else (second, first), strict=True)
                roles = (zip(limb.segments, bones, strict=False) for limb, bones in pairs)
                return {role: name for role, name in itertools.chain(*roles) if name}
    return {}


def toes_ahead(skeleton: Skeleton, roles: Roles) -> float:
    """Returns how far the feet reach along -Y beyond what they do along +Y, as a part of the size."""
    if "left_foot" not in roles:
        return 0.0
    foot = roles["left_foot"]
    ankle, points = skeleton.heads[foot], skeleton.carried(foot)
    if len(points) < 4:
        points = np.array([ankle, *(skeleton.tails[name] for name in skeleton.family(foot))])
    offsets = points[:, 1] - ankle[1]
    return -float(offsets.min() + offsets.max()) / skeleton.size


def arm(skeleton: Skeleton, limb: Limb, thighs: list[str]) -> Roles:
    """Returns the bones of one arm, given the thighs."""
    centre = np.mean([skeleton.heads[name] for name in thighs], axis=0)
    size, side = skeleton.size, 1 if limb == ARMS[0] else -1
    ranked = []
    for chain in map(skeleton.lineage, skeleton.leaves()):
        joints = _joints(skeleton, chain) - centre
        lengths = np.linalg.norm(np.diff(joints, axis=0), axis=1)
        is_out = (joints[:-1, 0] * side > 0.04 * size) & (joints[:-1, 2] > 0.1 * size)
        is_out &= [not skeleton.is_under(thighs[0], name) for name in chain]
        if not is_out.any() or not set(chain).isdisjoint(thighs):
            continue
        start = int(is_out.argmax())
        is_inner = joints[start, 0] * side < 0.1 * size
        is_short = len(lengths) - start > 2 and lengths[start] < 0.6 * lengths[start + 1]
        if is_inner and (is_short or _wrist(skeleton, chain[start:]) == 3):
            start += 1  # A collar bone.
        length = _lengths(joints[start:]).sum()
        if length > 0.12 * size and joints[-1, 2] - joints[start, 2] < 0.7 * lengths[start:].sum():
            ranked.append((length, start, chain[start]))
    # What grows from the head, as ears and hair do, is more joints away from the legs.
    longest = max((length for length, _, _ in ranked), default=0.0)
    roots = [(start, name) for length, start, name in ranked if length > 0.7 * longest]
    return divided(skeleton, limb, min(roots)[1]) if roots else {}


def head(skeleton: Skeleton, roles: Roles) -> str:
    """Returns the head's bone, given the limbs, or ""."""
    centre = np.mean([skeleton.heads[roles[limb.segments[0]]] for limb in LEGS], axis=0)
    size, heads = skeleton.size, skeleton.heads
    trunk = {name for bone in roles.values() for name in skeleton.lineage(bone)}
    upright = [
        name
        for name in skeleton.working
        if name not in trunk
        and abs(heads[name][0] - centre[0]) < 0.02 * size
        and heads[name][2] > centre[2] + 0.12 * size
        # Not a marker for the top of the head, a bone of the face, or a cape.
        and skeleton.tip(name)[2] - heads[name][2] > 0.05 * size
    ]
    if skeleton.flesh:
        bulks = {name: float(np.ptp(skeleton.flesh[name], axis=0).prod()) for name in upright}
        upright = [name for name in upright if bulks[name] >= max(bulks.values()) / 3]
    return max(upright, key=lambda name: float(heads[name][2]), default="")
