"""Moves the pins that were placed for someone of the usual size, to suit a rider."""

from __future__ import annotations

import math
from dataclasses import replace

from ..math import transform as tf
from ..math.transform import Pose, Vec, add, sub
from ..scenario.bodies import Owner
from ..scenario.characters import CharacterSettings
from ..scenario.seats import PoseFilter, SeatSettings
from .legroom import is_astride
from .limbs import ARMS, LEGS, LIMBS, Limb
from .pose import NodeTarget, SkeletonPose, pelvis_of
from .sitting import solve

_USUAL = CharacterSettings(name="usual")
_LIMB_OF = {node: limb for limb in LIMBS for node in limb.nodes[1:]}
_COMFORT = 0.96  # As much of an arm's length as it is stretched to.
# A hand keeps to the real wheel, unless that is further than the first of these from where its own
# size would put it. From the second on, its size has its way. Both are in lengths of the arm.
_NEAR, _FAR = 0.55, 0.9


def adapted(character: CharacterSettings, seat: SeatSettings, scale: float) -> SeatSettings:
    """Returns the seat with each pin that may `adapt` where this rider reaches it in comfort.

    A foot that is too far from its pedal loses its pin, and rests as it would on a chair.
    """
    pins = {
        entry.node: each.place.position
        for entry in seat.filters
        for each in entry.filters
        if _adapts(each) and each.place and entry.node in _LIMB_OF
    }
    if not pins or seat.position_node == "none":
        return seat
    origin = (seat.position_reference or seat).pose.position
    frame = Pose(origin, (seat.rotation_reference or seat).pose.rotation)
    if any(
        each and each.body is not Owner.BODY
        for each in (seat.position_reference, seat.rotation_reference)
    ):
        return seat
    offsets = {node: frame.inverse().point(at) for node, at in pins.items()}
    anchor = character.node(seat.position_node)
    given = {node: add(anchor, offset, 1 / scale) for node, offset in offsets.items()}
    if not is_astride(seat):
        plain = solve(character, seat, scale, {})
        short = [leg for leg in LEGS if _is_too_short(plain, leg, given.get(leg.nodes[2]))]
        lost = {node for leg in short for node in leg.nodes if node in given}
        seat = _with_pins(seat, dict.fromkeys(lost))
        given = {node: at for node, at in given.items() if node not in lost}
    own, usual = solve(character, seat, scale, {}), solve(_USUAL, seat, 1.0, {})
    targets = {}
    for node, at in given.items():
        model = add(_USUAL.node(seat.position_node), offsets[node])
        wanted = _suited(own, usual, node, model, at) if _gives(seat, node) else at
        targets[node] = NodeTarget(wanted)
    reached = solve(character, seat, scale, targets)
    ends = {node: reached.node(node).position for node in targets}
    moved = {node: end for node, end in ends.items() if math.dist(end, given[node]) * scale > 0.005}
    return _with_pins(
        seat, {node: frame.point(tf.scaled(sub(at, anchor), scale)) for node, at in moved.items()}
    )


def _adapts(each: PoseFilter) -> bool:
    """A pin on another body, such as a wheel that turns, is there to be held."""
    on_seat = each.place is not None and each.place.body is Owner.BODY
    return each.adapt and each.type == "pin" and on_seat


def _length(character: CharacterSettings, limb: Limb) -> float:
    root, middle, end = map(character.node, limb.nodes)
    return math.dist(root, middle) + math.dist(middle, end)


def _is_too_short(pose: SkeletonPose, leg: Limb, pin: Vec | None) -> bool:
    hip = pose.node(leg.nodes[0]).position
    return pin is not None and math.dist(hip, pin) > _length(pose.character, leg)


def _gives(seat: SeatSettings, node: str) -> bool:
    """A pedal that can be reached stays where it is, however high that puts the knee."""
    return _LIMB_OF[node] in ARMS or is_astride(seat)


def _suited(own: SkeletonPose, usual: SkeletonPose, node: str, model: Vec, at: Vec) -> Vec:
    """Returns where a rider would have the pin `at`, which the usual figure finds at `model`."""
    limb, character = _LIMB_OF[node], own.character
    root, length = own.node(limb.nodes[0]).position, _length(character, limb)
    # As the usual figure holds that limb, in lengths of it.
    reach = tf.scaled(sub(model, usual.node(limb.nodes[0]).position), 1 / _length(_USUAL, limb))
    alike = add(root, reach, length)
    if limb in LEGS and abs(length / _length(_USUAL, limb) - 1) < 0.03:
        return at
    if limb in LEGS:  # What it is astride is no narrower for a child.
        return tf.lerp(alike, at, 0.6)[0], alike[1], alike[2]
    unlike = math.dist(alike, at) / max(length, 1e-9)
    wanted = tf.lerp(at, alike, tf.smoothstep((unlike - _NEAR) / (_FAR - _NEAR)))
    torso = own.move_of("torso")
    x, y, z = torso.inverse().point(wanted)
    front = pelvis_of(character)[1] - character.flesh_at("belly") - character.flesh_at("forearm")
    wanted = torso.point((x, min(y, front) if reach[1] < 0 else y, z))
    return add(root, tf.capped(sub(wanted, root), _COMFORT * length))


def _with_pins(seat: SeatSettings, places: dict[str, Vec | None]) -> SeatSettings:
    """Returns the seat with these nodes' adapting pins moved on its body or, for None, taken out."""
    entries = []
    for entry in seat.filters:
        chain = []
        for each in entry.filters:
            if entry.node not in places or not (_adapts(each) and each.place):
                chain.append(each)
            elif position := places[entry.node]:
                chain.append(replace(each, place=replace(each.place, position=position)))
        entries.append(replace(entry, filters=tuple(chain)))
    return replace(seat, filters=tuple(entries)) if places else seat
