"""What characters know of each other as they walk."""

from __future__ import annotations

from collections.abc import Iterator

from ...math.transform import ZERO, Vec, length, level, sub
from ...physics.capsule import CharacterProxy, Hit
from ...physics.probe import Obstacle
from ...physics.rigid_body import RigidBody
from ..entities.grabber_parent import GrabberParent
from ..routes.destination import level_distance
from ..routes.route import Route

_STANDING = 0.3  # Radii a second.


class Pedestrian:
    """A character, as the others see it."""

    def __init__(self, character: GrabberParent, capsule: CharacterProxy) -> None:
        self.character, self.capsule = character, capsule
        self.route: Route | None = None  # While it is finding its own way, and so can give way.
        self.is_waiting = False  # At the end of that route, short of its goal.
        self.held_by: Pedestrian | RigidBody | None = None  # What it last had to dodge.
        self.gives_way_to: Pedestrian | None = None
        self.asked_by: Pedestrian | None = None
        self.rank: tuple[float, int] = character.id, 0  # The lower goes first.

    def stride(self, ground: RigidBody | None) -> Vec:
        """Returns its level velocity (m/s) as seen from some ground."""
        feet = self.character.position
        carried = ground.velocity_at(feet) if ground else ZERO
        return level(sub(self.character.point_velocity(feet), carried))

    def is_standing(self, ground: RigidBody | None) -> bool:
        """Returns whether it is going nowhere, so that a route has to go round it."""
        return not self.route and length(self.stride(ground)) < _STANDING * self.capsule.radius

    def waits_for(self, other: Pedestrian) -> bool:
        """Returns whether it is held up by another, or by someone who is."""
        seen, holder = {self}, self.held_by
        while isinstance(holder, Pedestrian) and holder is not other and holder not in seen:
            seen.add(holder)
            holder = holder.held_by
        return holder is other


class Crowd:
    """All of a world's characters."""

    def __init__(self) -> None:
        self.members: dict[CharacterProxy, Pedestrian] = {}

    def near(self, own: Pedestrian, point: Vec, reach: float) -> Iterator[tuple[Pedestrian, Vec]]:
        """Yields those that one could bump into within `reach` (m) of a point, with their feet."""
        height, layers = own.capsule.height, own.capsule.layer_bits
        for capsule, other in self.members.items():
            feet = capsule.feet
            if (
                level_distance(feet, point) < reach + capsule.radius
                and -capsule.height < feet[2] - point[2] < height
                and other is not own
                and capsule.is_enabled
                and capsule.layer_bits & layers
            ):
                yield other, feet

    def bumped_by(self, own: Pedestrian, hit: Hit | None) -> Obstacle | None:
        """Returns the body or the capsule that one has walked into."""
        if hit is None or hit.body:
            return hit.body if hit else None
        near = self.near(own, own.capsule.feet, 2 * own.capsule.radius)
        nearest = min(near, key=lambda each: level_distance(each[1], hit.point), default=None)
        return nearest[0].capsule if nearest else None

    def gathered_at(self, own: Pedestrian, point: Vec, ground: RigidBody) -> list[CharacterProxy]:
        """Returns those who stand on a point, and those who stand by them."""
        radius = own.capsule.radius
        found: list[CharacterProxy] = []
        places = [(point, radius)]
        for place, reach in places:
            for other, feet in self.near(own, place, reach):
                if other.capsule not in found and other.is_standing(ground):
                    found.append(other.capsule)
                    places.append((feet, other.capsule.radius + radius))
        return found
