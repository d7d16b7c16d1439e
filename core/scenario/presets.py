"""Named settings for a seat or a socket, and their file. Places are measured from the point itself."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .. import files
from ..errors import InvalidValueError
from ..settings.declaration import read_value
from ..settings.value_types import Choice, Text, WrongValueError, within
from .bodies import Point
from .seats import SeatSettings
from .sockets import SocketSettings

FORMAT = "hitchpoint.preset"
CLASSES: dict[str, type[Point]] = {"seat": SeatSettings, "socket": SocketSettings}
# What says which point it is and where, and so belongs to no preset.
_OWN = ("name", "export_name", "body", "position", "rotation", "parent_space")


@dataclass(frozen=True)
class Preset:
    """A name and a description for a seat's or a socket's settings."""

    name: str
    description: str
    settings: Point

    def save(self, path: files.FilePath) -> None:
        values = {key: value for key, value in self.settings.to_dict().items() if key not in _OWN}
        data = {"name": self.name, "kind": self.settings.noun, "settings": values}
        files.write_text(path, files.readable_json({**files.header(FORMAT), **data}))

    @classmethod
    def load(cls, path: files.FilePath) -> Preset:
        raw = files.read_json(path)
        try:
            data = files.contents(raw, FORMAT)
            name = read_value("name", Text(), data.get("name"))
            noun = read_value("kind", Choice(**dict.fromkeys(CLASSES, "")), data.get("kind"))
            if not isinstance(values := data.get("settings"), dict):
                raise within("settings", WrongValueError("an object", values))
            preset = _preset(noun, name, "One of your own presets", values)
            if named := [field for field, _, _ in preset.settings.references() if field != "body"]:
                raise InvalidValueError(f"a preset can't name a body, as {named[0]} does")
        except InvalidValueError as error:
            raise within(str(path), error) from None
        return preset


def _preset(noun: str, name: str, description: str, values: dict[str, Any]) -> Preset:
    settings = CLASSES[noun].from_dict({**values, "name": name, "body": "its body"})
    return Preset(name, description, settings)


def _seat(name: str, description: str, **values: object) -> Preset:
    return _preset("seat", name, description, values)


def _socket(name: str, description: str, **values: object) -> Preset:
    return _preset(
        "socket", name, description, {"type": name.lower(), "polarity": "male", **values}
    )


def _pins(**places: tuple[float, float, float]) -> list[dict[str, Any]]:
    """Returns a seat's filters that pin each node on both sides, given its position on the left."""
    return [
        {
            "node": f"{side}_{node}",
            "filters": [{"type": "pin", "adapt": True, "place": {"position": (x * sign, y, z)}}],
        }
        for node, (x, y, z) in places.items()
        for side, sign in (("left", 1), ("right", -1))
    ]


BUILT_IN = {
    "CHAIR": _seat("Chair", "Upright, with the feet on the floor"),
    "DRIVER": _seat(
        "Driver",
        "Leaning back, with pins for a wheel and pedals",
        back_angle=100,
        knee=(0, -0.36, 0.05),
        foot=(0, -0.72, -0.22),
        filters=_pins(hand=(0.17, -0.32, 0.42), foot=(0.12, -0.72, -0.12)),
    ),
    "SADDLE": _seat(
        "Saddle",
        "Astride, with pins for stirrups and reins",
        back_angle=122,
        knee=(0, -0.25, -0.28),
        foot=(0, -0.12, -0.68),
        filters=_pins(
            hand=(0.1, -0.3, 0.25), knee=(0.33, -0.278, -0.146), foot=(0.34, -0.1, -0.55)
        ),
    ),
    "STANDING": _seat("Standing", "On its feet, as on a platform", position_node="feet"),
    "LYING": _seat(
        "Lying",
        "On its back, with the feet toward -Y",
        back_angle=180,
        back=(0, 0.12, 0),
        knee=(0, -0.42, 0),
        foot=(0, -0.9, 0),
    ),
    "PLUG": _socket(
        "Plug",
        "Holds fast once it is pushed in straight",
        search_distance=0.2,
        position_tolerance=0.02,
        rotation_tolerance=10,
        collision=False,
    ),
    "MAGNET": _socket(
        "Magnet",
        "Pulls its partner in, any way round, and lets go under 500 N",
        attraction=True,
        rotation_tolerance=180,
        max_force=500,
    ),
    "DOOR_HINGE": _socket(
        "Door Hinge",
        "Swings up to 110° about its forward axis",
        connection_type="hinge",
        hinge_limits=(0, 110),
        collision=False,
    ),
    "TOW_BALL": _socket(
        "Tow Ball",
        "Turns 80° each way about its forward axis, and leans 25°",
        position_tolerance=0.05,
        rotation_tolerance=45,
        connection_type="swing_twist",
        swing_limit=25,
        twist_limits=(-80, 80),
        collision=False,
    ),
    "DRAWER": _socket(
        "Drawer",
        "Slides out 40 cm along its forward axis, and stays where it is left",
        connection_type="slider",
        slider_limits=(0, 0.4),
        joint_friction=5,
        collision=False,
    ),
    "SELF_CLOSING_DOOR": _socket(
        "Self-Closing Door",
        "Swings up to 110° about its forward axis, and shuts in about two seconds",
        connection_type="hinge",
        hinge_limits=(0, 110),
        spring_frequency=0.4,
        # Beyond the stop, so that it shuts and doesn't only come ever nearer.
        spring_rest=-5,
        collision=False,
    ),
    "LEVER": _socket(
        "Lever",
        "Turns 45° each way about its forward axis, and stays where it is left",
        connection_type="hinge",
        hinge_limits=(-45, 45),
        joint_friction=10,
        collision=False,
    ),
    "TURNTABLE": _socket(
        "Turntable",
        "Turns five times a minute about its forward axis",
        connection_type="hinge",
        motor="velocity",
        motor_target=30,
        collision=False,
    ),
    "LIFT": _socket(
        "Lift",
        "Rises 3 m along its forward axis, at half a metre a second",
        connection_type="slider",
        slider_limits=(0, 3),
        motor="velocity",
        motor_target=0.5,
        collision=False,
    ),
}
