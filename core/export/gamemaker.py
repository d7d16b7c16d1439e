"""A GML script for GameMaker with Jolt, whose axes are Blender's."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ..math.transform import UP, quat, rotate
from ..scenario.joints import ONE_AXIS_TYPES
from ..scenario.problems import Problem
from .attachments import Attachments, attachments_document, left_on_characters, listed
from .conversion import tidy

_MATCHING = ("enabled", "search_distance", "position_tolerance", "rotation_tolerance", "cooldown")
_JOINT = ("connection_type", "collision", "max_force", "max_torque")
# The library has these, but its manual doesn't say what they are called.
_BY_HAND = ("attraction", "attraction_max_force", "attraction_max_torque", "group")
_LIMITS = {"hinge": ("hinge_limits",), "swing_twist": ("swing_limit", "twist_limits")}
# The library has none of these. Each is written as a comment, if its first key is in use.
_DRIVES = (
    ("slider_limits",),
    ("motor", "motor_target", "motor_max"),
    ("spring_frequency", "spring_damping", "spring_rest"),
    ("joint_friction",),
)
_START = """\
// Written by Hitchpoint. Export again instead of editing.

/// Seats a character, whose hips are hips_height above its origin. Returns whether it could.
function hitchpoint_sit(character, seat, hips_height) {
    return character.attachment_attach(seat.body, {
        position: {
            x: seat.position.x - seat.up.x * hips_height,
            y: seat.position.y - seat.up.y * hips_height,
            z: seat.position.z - seat.up.z * hips_height
        },
        rotation: seat.rotation
    });
}

/// Takes a struct of JoltBody by name. Returns {sockets, seats} for each of those, by the same name.
function hitchpoint_create(bodies) {
    var made = {}, body, points;"""


def text(value: str) -> str:
    """Returns a string literal on one line. It avoids GML's \\u escape, which has no fixed length."""
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
    parts = (escapes.get(c) or (c if c.isprintable() else f'" + chr({ord(c)}) + "') for c in value)
    return '"' + "".join(parts) + '"'


def _literal(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return text(value)
    if isinstance(value, list):
        return "[" + ", ".join(map(_literal, value)) + "]"
    return f"{value:.7f}".rstrip("0").rstrip(".")  # GML has no exponents.


def _struct(values: list[float]) -> str:
    members = (f"{key}: {_literal(v)}" for key, v in zip("xyzw", values, strict=False))
    return "{" + ", ".join(members) + "}"


def _pose(point: dict[str, Any]) -> str:
    return f"position: {_struct(point['position'])}, rotation: {_struct(point['rotation'])}"


def _lacking(socket: Mapping[str, object]) -> dict[str, object]:
    """Returns the settings of a male's joint that the library has nothing for."""
    joint = socket["connection_type"]
    if socket["polarity"] != "male" or joint not in ONE_AXIS_TYPES:
        return {}
    used = [keys for keys in _DRIVES[joint == "hinge" :] if socket[keys[0]] not in (None, 0, "off")]
    keys = ["connection_type"] * (joint == "slider") + [key for keys in used for key in keys]
    return {key: socket[key] for key in keys if socket[key] is not None}


def _socket(socket: dict[str, Any]) -> list[str]:
    if socket["polarity"] == "neutral":
        name = text(socket["name"])
        place = f"body: body, type: {text(socket['type'])}, symmetry: {socket['symmetry']}"
        return [f"points.neutrals[$ {name}] = {{{place}, {_pose(socket)}}};"]
    male = socket["polarity"] == "male"
    known = [key for key in (*_MATCHING, *(_JOINT if male else ())) if socket[key] is not None]
    limits = _LIMITS.get(socket["connection_type"], ()) if male else ()
    others = [
        key for key in (*_BY_HAND, *limits) if socket[key] is not None and socket[key] is not False
    ]
    symmetry, lacking = socket["symmetry"], _lacking(socket)
    if socket["connection_type"] == "slider":
        socket = {**socket, "connection_type": "fixed"}
    call = f"jolt_socket(body, {text(socket['polarity'])}, {text(socket['type'])}, {{"
    return [
        *([f"// Not in the library: symmetry = {symmetry}"] if symmetry != 1 else []),
        *(f"// Not in the library: {key} = {_literal(value)}" for key, value in lacking.items()),
        *(f"// Set by hand: {key} = {_literal(socket[key])}" for key in others),
        f"points.sockets[$ {text(socket['name'])}] = {call}",
        f"    {_pose(socket)},",
        "    " + ", ".join(f"{key}: {_literal(socket[key])}" for key in known),
        "});",
    ]


def _seat(seat: dict[str, Any]) -> str:
    up = _struct(tidy(rotate(quat(seat["rotation"]), UP)))
    return f"points.seats[$ {text(seat['name'])}] = {{body: body, {_pose(seat)}, up: {up}}};"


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
    """Returns a script that creates the sockets and seats, and the problems found."""
    document, problems = attachments_document(attachments.bodies)
    problems += left_on_characters(document, "GameMaker's Jolt", "the JSON has their bones")
    lines = [_START]
    for body in document["bodies"]:
        inner = [line for socket in body["sockets"] for line in _socket(socket)]
        inner += map(_seat, body["seats"])
        problems += _not_carried(body["sockets"], body["name"])
        if inner:
            name = text(body["name"])
            lines += [f"\n    body = bodies[$ {name}];", "    if (!is_undefined(body)) {"]
            start = ["points = {sockets: {}, seats: {}};", f"made[$ {name}] = points;"]
            if any(socket["polarity"] == "neutral" for socket in body["sockets"]):
                start.append("points.neutrals = {};")
            lines += [*("        " + line for line in start + inner), "    }"]
    return "\n".join([*lines, "    return made;", "}", ""]), problems
