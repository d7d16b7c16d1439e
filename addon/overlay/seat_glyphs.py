"""A seat's surface and exit, and a ghost posed on it as a rider would be."""

from __future__ import annotations

import dataclasses
import functools
import math

import numpy as np

from ...core.math import arrays, transform
from ...core.math.arrays import Array
from ...core.math.transform import Pose, Vec, vec
from ...core.scenario.characters import CharacterSettings
from ...core.scenario.seats import SeatSettings
from ...core.skeleton.limbs import ARMS, LIMBS
from ...core.skeleton.pose import SkeletonPose
from ...core.skeleton.seat_placement import try_seat
from ..reading.sitter import USUAL
from ..scene.matrices import to_matrix
from .draw_list import FINE, SOLID, Colour, DrawList, X, Y, Z, across, arc, faded
from .glyphs import OFF, SEAT, Detail
from .skin import Skin, corner_normals

BACKREST, _HALF_WIDTH = 0.55, 0.21
_LIGHT = arrays.normalised(np.array([0.35, -0.5, 0.8]))
_LIMB_RADII = {
    "thigh": (0.078, 0.056),
    "shin": (0.054, 0.038),
    "upper_arm": (0.048, 0.04),
    "forearm": (0.038, 0.03),
}


def backrest_direction(back: Vec, knee: Vec, degrees: float) -> Array:
    thighs = arrays.normalised(np.subtract(knee, back))
    angle = math.radians(degrees)
    return np.asarray(
        thighs * math.cos(angle) + arrays.normalised(arrays.cross(thighs, X)) * math.sin(angle)
    )


@functools.lru_cache(maxsize=256)
def surface(seat: SeatSettings, detail: Detail) -> DrawList:
    draw_list, colour = DrawList(), SEAT if seat.enabled else OFF
    if seat.position_node == "hips":
        top = seat.back + backrest_direction(seat.back, seat.knee, seat.back_angle) * BACKREST
        profile = np.array([top, seat.back, seat.knee, seat.foot, np.add(seat.foot, (0, -0.22, 0))])
        profile = profile + X * seat.side_offset
        left, right = profile + X * _HALF_WIDTH, profile - X * _HALF_WIDTH
        draw_list.band(left[:3], right[:3], faded(colour, 0.14))
        draw_list.path([*left[2::-1], *right[:3], left[2]], colour)
        draw_list.path([left[1], right[1]], colour, FINE)
        draw_list.path([*left[2:], *right[:1:-1]], faded(colour, 0.7), FINE)
    else:
        draw_list.path(arc(0.25), colour)
    draw_list.arrow(-Y * 0.05, -Y * 0.3, colour, 0.1)
    if seat.restore_mode in ("exit_point", "reference") and seat.restore_reference:
        _exit(
            draw_list,
            seat.restore_reference.pose,
            "Exit" if seat.restore_mode == "exit_point" else "Reference",
            colour,
        )
    if seat.entry:
        _exit(draw_list, seat.entry.pose, "Entry", colour)
    if detail.ranges and (detail.selected or seat.auto_enter):
        draw_list.path(arc(seat.enter_distance, steps=96), faded(colour, 0.7), FINE, dashed=True)
    return draw_list


def _exit(draw_list: DrawList, place: Pose, title: str, colour: Colour) -> None:
    there = DrawList()
    there.path(arc(0.25), colour)
    there.fan((0, 0, 0), arc(0.25), faded(colour, 0.14))
    for side in (-0.09, 0.09):
        there.fan(X * side, arc(0.055, X, Y * 2.3, X * side, steps=14), faded(colour, 0.8))
    there.arrow(-Y * 0.25, -Y * 0.5, colour, 0.1)
    there.label(Z * 0.1, title, colour)
    draw_list.include(there, to_matrix(place, 1)[None])
    factors = np.linspace(0, 1, 24)[:, None]
    lift = min(transform.length(place.position) / 4, 0.5)
    draw_list.path(
        factors * place.position + Z * 4 * lift * factors * (1 - factors), colour, FINE, dashed=True
    )


@functools.lru_cache(maxsize=64)
def ghost(seat: SeatSettings) -> DrawList:
    """Returns a figure of the usual size on a seat."""
    return ghost_of(USUAL.settings, None, seat)


def ghost_of(rider: CharacterSettings, skin: Skin | None, seat: SeatSettings) -> DrawList:
    """Returns a rider on a seat: in its own skin or, with none, as a plain figure of its size."""
    # A ghost has no animation of its own, so its arms always rest.
    trial = try_seat(dataclasses.replace(rider, posed=()), seat, lambda place: place.pose)
    figure, draw_list = DrawList(), DrawList()
    pose, colour = trial.sitting.pose, SEAT if seat.enabled else OFF
    if skin:
        # A character with no limbs to bend rides as it stands.
        posed = skin.posed(pose) if "left_knee" in rider.nodes else skin.surface
        corners = posed.vertices[posed.triangles.ravel()]
        figure.add(SOLID, corners, _shaded(corner_normals(posed), colour))
    else:
        _figure(figure, pose, colour)
    scale = np.diag([trial.scale, trial.scale, trial.scale, 1])
    draw_list.include(figure, (to_matrix(trial.feet, 1) @ scale)[None])
    return draw_list


def _figure(draw_list: DrawList, pose: SkeletonPose, colour: Colour) -> None:
    size = pose.character.height / USUAL.settings.height

    def at(node: str, offset: Vec = transform.ZERO) -> Array:
        return np.array(pose.node(node).point(transform.scaled(offset, size)))

    def part(start: Array, end: Array, radii: tuple[float, float]) -> None:
        _capsule(draw_list, start, end, (radii[0] * size, radii[1] * size), colour)

    part(at("hips", (0, 0, 0.12)), at("chest", (0, 0, 0.06)), (0.115, 0.125))
    part(at("left_shoulder"), at("right_shoulder"), (0.055, 0.055))
    part(at("neck", (0, 0, -0.08)), at("neck"), (0.045, 0.045))
    part(at("head", (0, -0.01, 0.02)), at("head", (0, 0, 0.08)), (0.08, 0.097))
    for limb in LIMBS:
        joints = [at(node) for node in limb.nodes]
        for index in (0, 1):
            part(
                joints[index], joints[index + 1], _LIMB_RADII[limb.segments[index].split("_", 1)[1]]
            )
        tip = vec((0, 0, -0.09) if limb in ARMS else (0, -0.15, -0.035))
        part(joints[2], at(limb.nodes[2], tip), (0.034, 0.034))


def _capsule(
    draw_list: DrawList, start: Array, end: Array, radii: tuple[float, float], colour: Colour
) -> None:
    along = arrays.normalised(end - start)
    ring = arc(1, *across(along), steps=10)
    latitudes = np.radians([-90, -50, 0, 0, 50, 90])[:, None, None]
    normals = ring * np.cos(latitudes) + along * np.sin(latitudes)
    points = (
        np.repeat([start, end], 3, axis=0)[:, None] + normals * np.repeat(radii, 3)[:, None, None]
    )

    def triangles(grid: Array) -> Array:
        a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
        return np.reshape(np.stack([a, b, c, a, c, d], 2), (-1, 3))

    draw_list.add(SOLID, triangles(points), _shaded(triangles(normals), colour))


def _shaded(normals: Array, colour: Colour) -> Array:
    """Returns a ghost's colour for each normal."""
    light = 0.72 + 0.3 * (normals @ _LIGHT)[:, None]
    return np.hstack([(0.35 + 0.65 * np.array(colour[:3])) * light, np.full_like(light, 0.5)])
