"""Finding somewhere to stand for a rider who has just let go."""

from __future__ import annotations

import math

from ...math.transform import DOWN, UP, Vec, add, level, sub
from ...physics.capsule import Hit
from .ground import Terrain

# As fractions of the character's height.
_CUSHION_DEPTH = 0.1
_LEG_ROOM = 0.35
_SEARCH_STEP = 0.05
_SEARCH_RINGS = 40
_SEARCH_DIRECTIONS = 16


def standing_spot(terrain: Terrain, feet: Vec, hips: Vec, facing: Vec) -> Vec:
    """Returns the feet raised onto the floor they were under, or moved to where there is headroom."""
    depth = hips[2] - feet[2]
    floor = _floor_under(terrain, hips, depth, facing)
    if floor is None:
        return feet
    raised = (feet[0], feet[1], floor.point[2])
    if _has_room(terrain, raised):
        return raised
    return _nearest_free(terrain, raised, hips[2], depth, facing) or raised


def floors_under(terrain: Terrain, top: Vec, depth: float) -> list[Hit]:
    """Returns the floors from `top` down, including those under the first one of the same mesh."""
    capsule, floors = terrain.capsule, list[Hit]()
    start, bottom = add(top, UP, 2 * capsule.skin), top[2] - depth
    without = None if terrain.ignored_supports else terrain.ignored
    sides: dict[object, int | None] = {}
    while start[2] > bottom and (hits := capsule.rays(start, DOWN, start[2] - bottom, without)):
        # A mesh may be wound either way, but its undersides face the other way from its top.
        top_side = sides.setdefault(hits[0].body, hits[0].side)
        faces_up = None in (top_side, hits[0].side) or hits[0].side == top_side
        if faces_up and terrain.is_floor(hits[0].normal):
            floors.append(hits[0])
        start = add(hits[0].point, DOWN, capsule.skin / 4)
    return floors


def _floor_under(terrain: Terrain, hips: Vec, depth: float, facing: Vec) -> Hit | None:
    """Returns the first floor that isn't the cushion: a surface near the hips that ends before the legs
    do.
    """
    height = terrain.capsule.height
    floors = floors_under(terrain, hips, depth)
    for floor in floors:
        if hips[2] - floor.point[2] > _CUSHION_DEPTH * height:
            return floor
        ahead = add(add(floor.point, facing, _LEG_ROOM * height), UP, 0.02 * height)
        if floors_under(terrain, ahead, 0.04 * height):
            return floor
    # Short legs on a tall seat end inside it, with the floor still to fall to.
    further_down = floors_under(terrain, hips, depth + _LEG_ROOM * height)[len(floors) :]
    return floors[0] if floors and not further_down else None


def _has_room(terrain: Terrain, feet: Vec) -> bool:
    capsule = terrain.capsule
    without = None if terrain.ignored_supports else terrain.ignored
    # From above any cushion: the body just left counts only if it has a roof.
    waist = capsule.height * 0.55
    if capsule.rays(add(feet, UP, waist), UP, capsule.height - waist - capsule.skin, without):
        return False
    # A slope, or a wall that it barely touches, is put right by a nudge.
    nudged, _ = terrain.push_out(feet)
    near = math.dist(nudged, feet) <= capsule.radius * 0.6
    return near and not capsule.overlaps(nudged, terrain.ignored)


def _nearest_free(terrain: Terrain, feet: Vec, top: float, depth: float, facing: Vec) -> Vec | None:
    """Looks for room to stand in widening rings, ahead first, and never through another body's wall."""
    capsule = terrain.capsule
    centre = (feet[0], feet[1], top)
    ahead = math.atan2(facing[1], facing[0])
    turns = sorted(range(1 - _SEARCH_DIRECTIONS // 2, 1 + _SEARCH_DIRECTIONS // 2), key=abs)
    angles = [ahead + turn * math.tau / _SEARCH_DIRECTIONS for turn in turns]
    for ring in range(1, _SEARCH_RINGS + 1):
        distance = ring * _SEARCH_STEP * capsule.height
        for angle in angles:
            direction = (math.cos(angle), math.sin(angle), 0.0)
            above = add(centre, direction, distance)
            for floor in floors_under(terrain, above, depth + _LEG_ROOM * capsule.height):
                spot = add(feet, level(sub(above, centre)))
                spot = (spot[0], spot[1], floor.point[2])
                if (
                    spot[2] <= feet[2] + _CUSHION_DEPTH * capsule.height
                    and not capsule.overlaps(spot, None)
                    and not capsule.rays(centre, direction, distance, terrain.ignored)
                ):
                    return spot
    return None
