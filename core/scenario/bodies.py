"""Settings of the world, of bodies, and of places on them."""

from __future__ import annotations

import enum
import math
from dataclasses import dataclass
from typing import Any

from ..errors import InvalidValueError
from ..math.transform import ZERO, Vec
from ..settings.declaration import REQUIRED, Nested, Posed, Settings, setting
from ..settings.value_types import LAYERS, Choice, Name, Number, Schema, Text, Vector
from .nodes import ANY_NODE
from .shapes import AnyShape, Mesh, Shape, is_flat
from .track import Track

# A time this little before a tick still belongs to it.
TIME_SLACK = 1e-6
MAX_TICKS = 1_000_000

BODY = Name(("body",))
MASS = Number(1e-6, 1e9, "kg")
SECONDS = Number(unit="s")
DISTANCE = Number(unit="m")
ANGLE = Number(0, 180, "°")
FORCE = Number(0, 1e12, "N", above=True)
VELOCITY = Vector("m/s", -1e4, 1e4)
IMPULSE = Vector("N·s", -1e12, 1e12)


@dataclass(frozen=True, kw_only=True)
class WorldSettings(Settings):
    """The tick rate (Hz), duration (s) and gravity (m/s²) of a simulation."""

    noun = "world"
    rate: float = setting(60.0, Number(1, 10_000, "Hz"), "Simulation ticks in each second")
    duration: float = setting(10.0, SECONDS, "How long the simulation runs")
    gravity: Vec = setting((0.0, 0.0, -9.81), Vector("m/s²", -1e4, 1e4), "Pull on all that is free")

    def _check(self) -> None:
        if self.last_tick > MAX_TICKS:
            raise InvalidValueError(
                f"duration × rate may come to {MAX_TICKS:,} ticks, not {self.last_tick:,}; "
                "shorten the run or lower the rate"
            )

    def tick_at(self, time: float) -> int:
        """Returns the last tick at or before a time in seconds."""
        return math.floor((time + TIME_SLACK) * self.rate)

    @property
    def last_tick(self) -> int:
        """The tick at which the simulation ends."""
        return self.tick_at(self.duration)


@dataclass(frozen=True, kw_only=True)
class EntitySettings(Settings):
    """The settings of an entity, which has a name that is unique in its scenario."""

    name: str = setting(REQUIRED, Text(), "What cues and events call it; unique in the scenario")


@dataclass(frozen=True, kw_only=True)
class Named(EntitySettings, Posed):
    """The settings of an entity that has a pose."""


@dataclass(frozen=True, kw_only=True)
class Point(Named):
    """A named pose on a body, or on a part of a character."""

    body: str = setting(
        REQUIRED, Name(("body", "character")), "The body or character that it is on"
    )
    export_name: str | None = setting(
        None, Text(), "What exports call it; by default its name, without a .001"
    )
    node: str | None = setting(
        None,
        ANY_NODE,
        "On a character: the part that it follows and is placed from; none is the feet",
    )
    bone: str | None = setting(
        None, Text(), "On a character: the bone that it hangs from in the rig"
    )

    def check_carrier(self, noun: str) -> None:
        """Checks these against what `body` names: a "body" or a "character"."""
        if noun != "character" and (self.node or self.bone):
            raise InvalidValueError(
                f'{self.noun} "{self.name}": node and bone are for a point on a character, but '
                f'"{self.body}" is a {noun}; remove them'
            )


class Owner(enum.Enum):
    """Stands for the body that a place's seat or grabber is on, which the place needn't name."""

    BODY = "the owner's body"


class _PlaceBody(Name):
    def read(self, value: Any) -> Any:
        return value if value is None or value is Owner.BODY else super().read(value)

    def write(self, value: Any) -> Any:
        return value

    def schema(self) -> Schema:
        return {"anyOf": [super().schema(), {"type": "null"}]}


@dataclass(frozen=True, kw_only=True)
class Place(Posed):
    """A pose on a body or in the world, such as a seat's exit or a pin."""

    body: str | Owner | None = setting(
        Owner.BODY, _PlaceBody(("body",)), "Left out: the owner's body. Null: the world"
    )

    def to_dict(self) -> dict[str, Any]:
        """Returns the place as JSON data, with no `body` if it is on its owner's."""
        return {key: value for key, value in super().to_dict().items() if value is not Owner.BODY}


MOTION = Choice(
    dynamic="Moved by gravity and collisions",
    kinematic="Follows its animation, and pushes whatever is in its way",
    static="Never moves",
)


@dataclass(frozen=True, kw_only=True)
class BodySettings(Named):
    """A rigid body: its shape, mass and surface, and how it starts and moves."""

    noun = "body"
    motion: str = setting("dynamic", MOTION, "What moves the body")
    shape: Shape = setting(REQUIRED, AnyShape(), "What it collides as")
    track: Track | None = setting(None, Nested(Track), "The path of a kinematic body")
    parent: str | None = setting(
        None,
        BODY,
        "A body that carries this kinematic one, whose pose and track are as if that stayed still",
    )
    mass: float = setting(1.0, MASS, "How heavy it is")
    center_of_mass: Vec | None = setting(
        None, Vector(), "Where it balances, from its origin; none uses the shape's"
    )
    linear_velocity: Vec | None = setting(
        None, VELOCITY, "Velocity of its centre of mass at the start, in world axes"
    )
    angular_velocity: Vec | None = setting(
        None, Vector("°/s"), "Spin at the start, about the world's axes"
    )
    friction: float = setting(0.5, Number(0, 100), "Grip: 0 slides freely, 1 is like rubber")
    restitution: float = setting(0.0, Number(0, 1), "Bounce. A contact uses the larger of the two")
    linear_damping: float = setting(0.0, Number(0, 1000), "How quickly it loses speed, per second")
    angular_damping: float = setting(0.05, Number(0, 1000), "How quickly it loses spin, per second")
    gravity_factor: float = setting(1.0, Number(-100, 100), "How much of gravity it feels")
    layers: tuple[int, ...] = setting((0,), LAYERS, "Two things collide when they share a layer")
    drawn_shape: Shape | None = setting(
        None, AnyShape(), "What a rider gets in and out through, if `shape` has no openings"
    )

    def _check(self) -> None:
        for name in ("track", "parent"):
            if getattr(self, name) is not None and self.motion != "kinematic":
                raise InvalidValueError(f'{name} needs motion "kinematic", not "{self.motion}"')
        if self.motion == "dynamic":
            self._check_volume()
            return
        for name in ("linear_velocity", "angular_velocity"):
            if getattr(self, name) not in (None, ZERO):
                raise InvalidValueError(
                    f"{name} is for dynamic bodies; to move this one, make it kinematic and "
                    "give it a track"
                )

    def _check_volume(self) -> None:
        pieces = [piece for piece, _ in self.shape.pieces()]
        if not pieces:
            raise InvalidValueError(
                'shape can\'t be "none" on a dynamic body; give it a shape, or make it '
                "kinematic or static"
            )
        for piece in pieces:
            if isinstance(piece, Mesh) and is_flat(piece.vertices[piece.solid_triangles().ravel()]):
                raise InvalidValueError(
                    "shape is a flat mesh, which can't be dynamic; give it some thickness"
                )
