"""Bones with skin that their parents would leave behind, and the part of the body that each goes with."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.math.arrays import Array
from ...core.skeleton.limbs import LIMBS
from .skeleton import Roles, Skeleton


class _Span(NamedTuple):
    """A segment of the body, as a line."""

    key: str  # The segment that is held whenever this one is.
    segment: str
    start: Array
    end: Array

    def gap(self, point: Array) -> float:
        along = self.end - self.start
        part = np.clip((point - self.start) @ along / max(along @ along, 1e-12), 0, 1)
        return math.dist(self.start + part * along, point)


def strays(skeleton: Skeleton, roles: Roles, held: set[str]) -> Iterator[tuple[str, str, str]]:
    """Yields the key that holds each stray, its name, and the segment that it goes with.

    They are those that hang from no part of the body, and twist bones that are beside their limb's.
    """
    spans = list(_spans(skeleton, roles))
    trunk = {roles[role] for role in ("hips", "chest") if role in roles}
    limbs = {name for role, name in roles.items() if role not in ("hips", "chest", "head")}
    roots = {name for bone in trunk for name in skeleton.lineage(bone)}
    carried = held & roots
    # An arm or a head that isn't posed still has to go with the body.
    for role in ("head", "left_upper_arm", "right_upper_arm"):
        if role in roles and carried.isdisjoint(chain := skeleton.lineage(roles[role])):
            own = (name for name in chain if name in skeleton.flesh and name not in roots)
            carried.add(first := next(own, roles[role]))
            yield "torso", first, "chest"
    for name in sorted(skeleton.flesh, key=lambda name: len(skeleton.lineage(name))):
        lineage = {*skeleton.lineage(name)}
        is_led = not (lineage - held - roots).isdisjoint(skeleton.leaders)
        if name in held | roots | carried or lineage & limbs or is_led:
            continue
        centre = skeleton.flesh[name].mean(0)
        # What comes before a limb, as a collar bone does, is part of the trunk.
        beside = (
            s for s in spans if s.key == "torso" or (centre - s.start) @ (s.end - s.start) > 0
        )
        span = min(beside, key=lambda span: span.gap(centre))
        off = max(span.gap(skeleton.heads[name]), span.gap(centre) / 2)
        is_twist = span.key != "torso" and off < 0.1 * math.dist(span.start, span.end)
        if is_twist or (carried.isdisjoint(lineage) and span.gap(centre) < 0.2 * skeleton.size):
            (limbs if is_twist else carried).add(name)
            yield span.key, name, span.segment


def _spans(skeleton: Skeleton, roles: Roles) -> Iterator[_Span]:
    hips, chest = (skeleton.heads[roles.get(role, roles["hips"])] for role in ("hips", "chest"))
    waist = (hips + chest) / 2
    yield _Span("torso", "torso", hips, waist)
    yield _Span("torso", "chest", waist, np.array([*chest[:2], skeleton.extent[1, 2]]))
    for limb in LIMBS:
        if limb.segments[0] in roles:
            root, middle, end = skeleton.joints(limb, roles)
            yield _Span(limb.segments[0], limb.segments[0], root, middle)
            yield _Span(limb.segments[0], limb.segments[1], middle, end)
