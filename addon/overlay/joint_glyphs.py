"""A joint's limits, motor and spring, in metres from its male socket."""

from __future__ import annotations

import math

import numpy as np

from ...core.math.arrays import Array
from ...core.scenario.joints import ONE_AXIS_TYPES
from ...core.scenario.sockets import SocketSettings
from .draw_list import FINE, ORIGIN, Colour, DrawList, X, Y, Z, arc, faded

MOTOR: Colour = (1.0, 0.85, 0.2, 1)
SPRING: Colour = (0.55, 0.95, 0.95, 1)
# As multiples of the empty's size. The gizmos sit on these.
ARC_RADIUS, CONE_LENGTH, MOTOR_RADIUS, SPRING_RADIUS = 1.3, 1.8, 1.9, 0.9


def draw_joint(draw_list: DrawList, settings: SocketSettings, colour: Colour, size: float) -> None:
    """Draws how far a male's joint can move, and what drives it."""
    joint = settings.connection_type
    if joint == "point":
        for u, v in ((X, Y), (Y, Z), (Z, X)):
            draw_list.path(arc(size * 0.7, u, v), colour, FINE)
    if joint == "slider":
        low, high = settings.slider_limits or (-size * 3, size * 3)
        if settings.slider_limits:
            draw_list.path([Z * low, Z * high], colour)
            for end in (low, high):
                draw_list.path(arc(size * 0.5, centre=Z * end, steps=4), colour)
        else:
            draw_list.dashes(Z * low, Z * high, colour, size / 4)
    if joint in ONE_AXIS_TYPES:
        _drive(draw_list, settings, size)
    if joint == "hinge":
        draw_list.dashes(-Z * size * 1.5, Z * size * 1.5, colour, size / 8, FINE)
    if joint in ("hinge", "swing_twist"):
        limits = settings.hinge_limits if joint == "hinge" else settings.twist_limits
        span = np.radians(limits or (-180, 180)).tolist()
        rim = arc(size * ARC_RADIUS, Y, -X, span=span, steps=48)
        draw_list.fan(ORIGIN, rim, faded(colour, 0.16))
        draw_list.path(rim, colour)
        if limits:
            draw_list.path([rim[0], ORIGIN, rim[-1]], colour, FINE)
    if joint == "swing_twist":
        lean, length = math.radians(settings.swing_limit), size * CONE_LENGTH
        rim = arc(length * math.sin(lean), centre=Z * length * math.cos(lean))
        draw_list.fan(ORIGIN, rim, faded(colour, 0.12))
        draw_list.path(rim, colour)
        for edge in rim[:-1:8]:
            draw_list.path([ORIGIN, edge], colour, FINE)


def _on_axis(settings: SocketSettings, value: float, radius: float) -> Array:
    """Returns the place for a hinge's angle (°) at a radius, or for a slider's travel (m) beside its axis."""
    if settings.connection_type == "slider":
        return np.asarray(Z * value + Y * radius / 2)
    return np.asarray(
        radius * (Y * math.cos(math.radians(value)) - X * math.sin(math.radians(value)))
    )


def _drive(draw_list: DrawList, settings: SocketSettings, size: float) -> None:
    """Draws an arrow the way that a motor goes, and a zigzag to where a spring settles."""
    is_hinge, target = settings.connection_type == "hinge", settings.motor_target
    if settings.motor != "off" and target:
        end = target
        if settings.motor == "velocity":
            end = math.copysign(120 if is_hinge else 2 * size, target)
        elif is_hinge and abs(target) > 360:
            end = math.fmod(target, 360) + math.copysign(360, target)
        path = [_on_axis(settings, at, size * MOTOR_RADIUS) for at in np.linspace(0, end, 48)]
        draw_list.path(path, MOTOR)
        draw_list.arrow(path[-2], path[-1], MOTOR, size * 0.3)
    if settings.spring_frequency:
        rest, span = settings.spring_rest, 40 if is_hinge else size
        steps = enumerate(np.linspace(rest - span, rest + span, 13))
        coil = [
            _on_axis(settings, at, size * (SPRING_RADIUS + 0.12 * (-1) ** n)) for n, at in steps
        ]
        draw_list.path(coil, SPRING, FINE)
        draw_list.path([_on_axis(settings, rest, size * r) for r in (0, SPRING_RADIUS)], SPRING)


def drive_words(settings: SocketSettings) -> list[str]:
    """Returns what its label says of its motor and its spring."""
    if settings.polarity == "female" or settings.connection_type not in ONE_AXIS_TYPES:
        return []
    unit = "°" if settings.connection_type == "hinge" else " m"
    motor = {
        "velocity": f"{settings.motor_target:g}{unit}/s",
        "position": f"to {settings.motor_target:g}{unit}",
    }
    spring = f"spring {settings.spring_frequency:g} Hz" if settings.spring_frequency else ""
    return list(filter(None, [motor.get(settings.motor), spring]))
