"""A seat's exit that isn't free, and the nearest spot that is."""

from __future__ import annotations

import math
from collections.abc import Iterator

from ...math.transform import UP, Vec, add, dot, length, level, sub, unit
from ...physics.capsule import level_directions
from ...physics.rigid_body import RigidBody
from .dismount import floors_under
from .ground import Terrain

# As fractions of the character's height.
_SHOULDERS, _SEARCH_STEP, _SEARCH_RANGE = 0.75, 0.025, 2.0
_MOST_RINGS, _DIRECTIONS = 200, 24
_AROUND = level_directions(_DIRECTIONS)


def obstacles_at(terrain: Terrain, feet: Vec, seat: Vec) -> list[RigidBody | None]:
    """Returns what keeps a character from standing at an exit. None stands for another character.

    A floor that its feet are a little under is no obstacle, and nor is the seat's own body, unless that
    is scenery with a wall there.
    """
    capsule = terrain.capsule
    if floors := floors_under(terrain, add(feet, UP, capsule.height / 2), capsule.height / 2):
        feet = (feet[0], feet[1], floors[-1].point[2])
    found = [
        hit.body
        for hit in capsule.overlaps(feet, terrain.ignored)
        if hit.distance > (capsule.radius if terrain.is_floor(hit.normal) else 2 * capsule.skin)
    ]
    shoulders, own = add(feet, UP, _SHOULDERS * capsule.height), terrain.ignored
    if own and own.settings.motion == "static":
        reach = capsule.radius - 2 * capsule.skin
        rays = (capsule.rays(shoulders, way, reach, None) for way in _AROUND)
        if any(hit.body is own for hits in rays for hit in hits):
            found.append(own)
    # A thick wall that is a mesh has nothing inside to overlap.
    for body in capsule.enclosing(shoulders):
        counts = body is not own or body.settings.motion == "static"
        if counts and capsule.crossings(seat, shoulders, body) % 2:
            found.append(body)
    return found


def nearest_free_spot(
    terrain: Terrain, feet: Vec, seat: Vec, obstacles: list[RigidBody | None]
) -> Vec | None:
    """Returns the free spot nearest to an exit at `feet`, on the seat's side of the obstacles."""
    capsule = terrain.capsule
    waist = add(feet, UP, capsule.height / 2)
    toward = unit(sub(waist, seat))
    hits = capsule.rays(seat, toward, math.dist(seat, waist), None)
    wall = next((hit for hit in hits if hit.body in obstacles), None)
    # Whatever can be seen from here is on the right side.
    lookout = add(wall.point, toward, -2 * capsule.skin) if wall else waist
    see_through = None if terrain.ignored in obstacles else terrain.ignored
    needs_floor = bool(floors_under(terrain, lookout, capsule.height))
    # Clear of the seat's own body too, if that can be.
    for without in dict.fromkeys((None, see_through)):
        for top in _rings(feet, lookout, seat, capsule.height):
            way = sub(top, lookout)
            if capsule.rays(lookout, unit(way), length(way), see_through):
                continue
            floors = floors_under(terrain, top, capsule.height)
            heights = [floor.point[2] for floor in floors] if needs_floor else [feet[2]]
            # The floor nearest the exit's own level, so that it doesn't end up on the furniture.
            height = min(heights, key=lambda each: abs(each - feet[2]), default=None)
            if height is not None and not capsule.overlaps((top[0], top[1], height), without):
                return top[0], top[1], height
    return None


def _rings(feet: Vec, lookout: Vec, seat: Vec, height: float) -> Iterator[Vec]:
    """Yields points level with the lookout, ever further from the exit, and toward the seat first."""
    ways = sorted(_AROUND, key=lambda way: dot(way, sub(feet, seat)))
    furthest = length(level(sub(feet, lookout))) + _SEARCH_RANGE * height
    step = max(_SEARCH_STEP * height, furthest / _MOST_RINGS)
    centre = feet[0], feet[1], lookout[2]
    yield centre
    for ring in range(1, math.ceil(furthest / step) + 1):
        yield from (add(centre, way, ring * step) for way in ways)
