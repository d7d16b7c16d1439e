"""A GML script for GameMaker with Jolt, whose axes are Blender's."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ..scenario.grabs import GrabPointSettings
from ..scenario.joints import ONE_AXIS_TYPES
from ..scenario.problems import Problem
from ..scenario.seats import SeatSettings
from ..scenario.sockets import SocketSettings
from .attachments import Attachments, attachments_document, export_names, left_on_characters, listed
from .gamemaker_seats import seat_line, seat_problems
from .gml import literal, placed, text
from .templates import template

_MATCHING = ("enabled", "search_distance", "position_tolerance", "rotation_tolerance", "cooldown")
_JOINT = ("connection_type", "collision", "max_force", "max_torque")
# The library has these, but its manual doesn't say what they are called.
_BY_HAND = ("attraction_max_force", "attraction_max_torque", "group")
_LIMITS = {"hinge": ("hinge_limits",), "swing_twist": ("swing_limit", "twist_limits")}
# The library has none of these. Each is written as a comment, if its first key is in use.
_DRIVES = (
    ("motor", "motor_target", "motor_max"),
    ("spring_frequency", "spring_damping", "spring_rest"),
    ("joint_friction",),
)


def _lacking(socket: Mapping[str, object]) -> dict[str, object]:
    """Returns the settings of a male's joint that the library has nothing for."""
    joint = socket["connection_type"]
    if socket["polarity"] != "male" or joint not in ONE_AXIS_TYPES:
        return {}
    keys = ["connection_type", "slider_limits"] if joint == "slider" else []
    keys += (key for drive in _DRIVES if socket[drive[0]] not in (None, 0, "off") for key in drive)
    return {key: socket[key] for key in keys if socket[key] is not None}


def _socket(socket: dict[str, Any]) -> list[str]:
    if socket["polarity"] == "neutral":
        name = text(socket["name"])
        place = f"body: body, type: {text(socket['type'])}, symmetry: {socket['symmetry']}"
        return [f"points.neutrals[$ {name}] = {{{place}, {placed(socket)}}};"]
    male = socket["polarity"] == "male"
    known = [key for key in (*_MATCHING, *(_JOINT if male else ())) if socket[key] is not None]
    known += ["attraction"] * socket["attraction"]
    limits = _LIMITS.get(socket["connection_type"], ()) if male else ()
    others = [key for key in (*_BY_HAND, *limits) if socket[key] is not None]
    symmetry, lacking = socket["symmetry"], _lacking(socket)
    if socket["connection_type"] == "slider":
        socket = {**socket, "connection_type": "fixed"}
    call = f"jolt_socket(body, {text(socket['polarity'])}, {text(socket['type'])}, {{"
    return [
        *([f"// Not in the library: symmetry = {symmetry}"] if symmetry != 1 else []),
        *(f"// Not in the library: {key} = {literal(value)}" for key, value in lacking.items()),
        *(f"// Set by hand: {key} = {literal(socket[key])}" for key in others),
        f"points.sockets[$ {text(socket['name'])}] = {call}",
        f"    {placed(socket)},",
        "    " + ", ".join(f"{key}: {literal(socket[key])}" for key in known),
        "});",
        f"hitchpoint_check(points.sockets, {text(socket['name'])});",
    ]


def _grab_point(point: Mapping[str, Any]) -> str:
    place = f"body: body, hand: {text(point['hand'])}, {placed(point)}"
    return f"points.grab_points[$ {text(point['name'])}] = {{{place}}};"


def _is_limited(socket: SocketSettings) -> bool:
    """Returns whether a socket has a group or a limit that is written only as a comment."""
    limits = {"swing_twist": True, "hinge": socket.hinge_limits}
    has_limit = socket.polarity == "male" and limits.get(socket.connection_type)
    caps = socket.attraction and (socket.attraction_max_force or socket.attraction_max_torque)
    return socket.polarity != "neutral" and bool(socket.group or caps or has_limit)


def _others_lack(attachments: Attachments) -> Iterator[Problem]:
    """Yields a warning for the grabbing, and one for the limits, that the library doesn't have."""
    points = [
        point for body in attachments.bodies if not body.is_character for point in body.points
    ]
    grabbing = [each.name for each in points if isinstance(each, GrabPointSettings)]
    if names := sorted(grabbing + [each.settings.name for each in attachments.grabbers]):
        yield Problem(
            names[0],
            f"GameMaker's Jolt has no grabbing, so of {listed(names)} only the grab points' frames "
            "are written; the JSON has the grabbers",
        )
    if names := [
        each.name for each in points if isinstance(each, SocketSettings) and _is_limited(each)
    ]:
        yield Problem(
            names[0],
            f"the library's manual has no option for the group, or for some limits, of {listed(names)}, "
            "so those are only comments; set them in code",
        )


def _not_carried(sockets: list[dict[str, Any]], body: str) -> Iterator[Problem]:
    """Yields a warning for each thing about a body's sockets that the library doesn't have."""
    if neutral := [each["name"] for each in sockets if each["polarity"] == "neutral"]:
        yield Problem(
            body,
            f"GameMaker's Jolt has no neutral sockets, so {listed(neutral)} on \"{body}\" won't "
            "connect, and only their frames are written; make them male and female to have joints",
        )
    if driven := [each["name"] for each in sockets if _lacking(each)]:
        yield Problem(
            body,
            f"GameMaker's Jolt has no sliders, motors, springs or joint friction, so those of "
            f'{listed(driven)} on "{body}" are only comments, and a slider is fixed; move it in code',
        )
    turning = (each for each in sockets if each["symmetry"] != 1)
    if names := [each["name"] for each in turning if each["polarity"] != "neutral"]:
        yield Problem(
            body,
            f'GameMaker\'s Jolt has no symmetry, so {listed(names)} on "{body}" will connect at one '
            "turn only; add a socket for each turn, or set the Angle to 180°",
        )


def script(attachments: Attachments) -> tuple[str, list[Problem]]:
    """Returns a script that creates the sockets, seats and grab points, and the problems found."""
    document, problems = attachments_document(attachments.bodies)
    problems += left_on_characters(document, "GameMaker's Jolt", "the JSON has their bones")
    bodies = {body.name: body for body in attachments.bodies if not body.is_character}
    poses = {name: body.pose for name, body in bodies.items()}
    lines, all_seats = [template("gamemaker_start.gml.txt").rstrip()], []
    for body in document["bodies"]:
        kept = [p for p in bodies[body["name"]].points if getattr(p, "persistent", True)]
        names = export_names(kept, body["name"], [])
        seats = sorted(
            (p for p in kept if isinstance(p, SeatSettings)), key=lambda p: names[p.name]
        )
        all_seats += seats
        inner = [line for socket in body["sockets"] for line in _socket(socket)]
        inner += [seat_line(names[seat.name], seat, poses) for seat in seats]
        inner += map(_grab_point, body["grab_points"])
        problems += _not_carried(body["sockets"], body["name"])
        if inner:
            name = text(body["name"])
            lines += [f"\n    body = bodies[$ {name}];", "    if (!is_undefined(body)) {"]
            start = [
                "points = {sockets: {}, seats: {}, grab_points: {}};",
                f"made[$ {name}] = points;",
            ]
            if any(socket["polarity"] == "neutral" for socket in body["sockets"]):
                start.append("points.neutrals = {};")
            lines += [*("        " + line for line in start + inner), "    }"]
    problems += [*seat_problems(all_seats, poses), *_others_lack(attachments)]
    return "\n".join([*lines, "    return made;", "}", ""]), problems
