"""Seats for GameMaker's Jolt, which holds a character at one pose on one body."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ..math.transform import UP, Pose, rotate, scaled
from ..scenario.bodies import Owner, Place
from ..scenario.characters import CharacterSettings
from ..scenario.problems import Problem
from ..scenario.seats import SeatSettings
from ..settings.declaration import settings_of
from .attachments import listed
from .conversion import tidy
from .gml import literal, placed, struct, text

# What a seat's struct holds, and what describes only the preview's rider.
_SEAT_CARRIES = (
    *(
        "name",
        "export_name",
        "body",
        "node",
        "bone",
        "position",
        "rotation",
        "persistent",
        "enabled",
    ),
    *("position_node", "position_reference", "rotation_reference", "parent_space"),
    *("back", "knee", "foot", "back_angle", "sit_back", "side_offset"),
)
_RIDER = CharacterSettings(name="rider")


def _framed(pose: Pose) -> str:
    return placed({"position": tidy(pose.position), "rotation": tidy(pose.rotation)})


def _followed(seat: SeatSettings, poses: Mapping[str, Pose]) -> str:
    """Returns the body that a seat's rider is attached to."""
    return seat.parent_space if seat.parent_space and seat.parent_space in poses else seat.body


def _body_of(place: Place | None, seat: SeatSettings) -> str | None:
    return seat.body if place is None or place.body is Owner.BODY else place.body


def seat_line(name: str, seat: SeatSettings, poses: Mapping[str, Pose]) -> str:
    """Returns the line that makes a seat, whose pose is where its references are on the followed body."""
    followed = _followed(seat, poses)

    def located(place: Place | None) -> Pose:
        on = _body_of(place, seat)
        pose = (place or seat).pose
        if on == followed:
            return pose
        if on is not None and on not in poses:  # Its body isn't exported, which is reported.
            return seat.pose if place is None else located(None)
        return poses[followed].inverse() @ (pose if on is None else poses[on] @ pose)

    rotation = located(seat.rotation_reference).rotation
    pose = Pose(located(seat.position_reference).position, rotation)
    node = _RIDER.node("root" if seat.position_node == "none" else seat.position_node)
    way = scaled(rotate(rotation, node), 1 / _RIDER.node("hips")[2])
    body = "body" if followed == seat.body else f"bodies[$ {text(followed)}]"
    return (
        f"points.seats[$ {text(name)}] = {{body: {body}, {_framed(pose)}, "
        f"up: {struct(tidy(rotate(rotation, UP)))}, node: {struct(tidy(way))}, "
        f"enabled: {literal(seat.enabled)}}};"
    )


def seat_problems(seats: Sequence[SeatSettings], poses: Mapping[str, Pose]) -> Iterator[Problem]:
    """Yields a warning of the settings that are in use and aren't written, and one of loose references."""
    used: dict[str, list[str]] = {}
    for seat in seats:
        for key, declared in settings_of(SeatSettings).items():
            value = getattr(seat, key)
            is_lost = key not in _SEAT_CARRIES and value != declared.default
            if key in ("position_node", "rotation_node"):
                is_lost = value == "none"
            if is_lost or (key == "parent_space" and value and value not in poses):
                used.setdefault(key, []).append(seat.name)
    if names := list(dict.fromkeys(name for each in used.values() for name in each)):
        yield Problem(
            names[0],
            f"GameMaker's Jolt only holds a rider on a body, so the script leaves out "
            f"{', '.join(used)} of {listed(names)}; the JSON has them",
        )
    if names := [
        seat.name
        for seat in seats
        if {_body_of(seat.position_reference, seat), _body_of(seat.rotation_reference, seat)}
        != {_followed(seat, poses)}
    ]:
        yield Problem(
            names[0],
            f"in GameMaker a rider follows one body, so {listed(names)} won't follow a reference on "
            "another; put the references on the seat's parent space",
        )
