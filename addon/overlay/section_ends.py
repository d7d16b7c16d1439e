"""The ends of a rail's sections, as handles that are dragged along it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from bpy.types import Context, Object

from ...core.errors import HitchpointError
from ...core.math.arrays import Array
from ...core.math.rail_curve import RailCurve
from ...core.math.transform import Vec, scaled
from ...core.scenario.kinds import Kind
from ..editing.sections import SAME_PLACE, bare_rail, waiting_at
from ..properties.objects import kind_of
from ..properties.rails import place_on_curve
from ..scene.snapshot import SceneSnapshot

_SHORTEST = 0.1  # Metres.
_CANDIDATES = 2000
# Where a rail crosses itself on the screen, a metre along it counts as this many off the pointer's ray.
_STAYING = 0.05


class End(NamedTuple):
    """The "start" or the "end" of a section, and where that is in the world."""

    section: int
    name: str
    type: str
    position: Vec


def ends_of(context: Context) -> list[End]:
    """Returns the handles of the active rail. It is safe while drawing."""
    obj = context.object
    if not (obj and kind_of(obj) == Kind.RAIL and obj.is_editable and obj.select_get()):
        return []
    try:
        snapshot = SceneSnapshot(context.scene, context.view_layer, fresh=False)
        curve = bare_rail(snapshot, obj).curve
    except HitchpointError:  # The list of problems has it.
        return []
    return [
        End(index, name, section.type.lower(), scaled(curve.pose(at).position, 1 / snapshot.unit))
        for index, section in enumerate(obj.hitchpoint.rail.sections)
        for name, at in (("start", section.start), ("end", section.end))
    ]


class SectionEndDrag:
    """Moves one end along its rail, as far as its neighbours. A train that waits there goes along."""

    def __init__(self, context: Context, rail: Object, section: int, name: str) -> None:
        snapshot = SceneSnapshot(context.scene, context.view_layer)
        self._curve: RailCurve = bare_rail(snapshot, rail).curve
        self._unit, self._name = snapshot.unit, name
        sections = rail.hitchpoint.rail.sections
        self._section = sections[section]
        self._put_at = self._section.put_at[:]
        self.first: float = getattr(self._section, name)
        self.distance = self.first
        self._trains = waiting_at(snapshot, rail, self._section) if name == "end" else []
        others = [each for index, each in enumerate(sections) if index != section]
        if name == "end":
            behind, ahead = [self._section.start + _SHORTEST], [each.start for each in others]
            ahead += [self._section.start - _SHORTEST] * self._curve.closed
        else:
            behind, ahead = [each.end for each in others], [self._section.end - _SHORTEST]
            behind += [self._section.end + _SHORTEST] * self._curve.closed
        back = self._room(self.first - np.array(behind), self.first)
        on = self._room(np.array(ahead) - self.first, self._curve.length - self.first)
        self._range = self.first - back, self.first + on

    def _room(self, gaps: Array, to_the_end: float) -> float:
        if self._curve.closed:
            return float(((gaps + SAME_PLACE) % self._curve.length - SAME_PLACE).min())
        return float(gaps[gaps > -SAME_PLACE].min(initial=to_the_end))

    def follow(self, origin: Vec, direction: Vec, step: float = 0.0) -> None:
        """Puts the end where the rail is nearest to a ray in the world, at a multiple of any `step` (m)."""
        low, high = self._range
        for _ in range(2):  # Then again, more finely.
            candidates = np.linspace(low, high, _CANDIDATES)
            arms = self._curve.samples(candidates)[0] - np.array(origin) * self._unit
            off = np.linalg.norm(np.cross(arms, direction), axis=1)
            best = int((off + _STAYING * np.abs(candidates - self.distance)).argmin())
            low, high = candidates[max(best - 1, 0)], candidates[min(best + 1, _CANDIDATES - 1)]
        wanted = round(low / step) * step if step else low
        self._put(min(max(wanted, self._range[0]), self._range[1]))
        place_on_curve(self._section, self._section.start, self._section.end)

    def cancel(self) -> None:
        self._put(self.first)
        self._section.put_at = self._put_at

    @property
    def on_rail(self) -> float:
        """Its distance (m) as the section has it."""
        return float(self.distance % self._curve.length if self._curve.closed else self.distance)

    def _put(self, distance: float) -> None:
        self.distance = distance
        setattr(self._section, self._name, self.on_rail)
        for train in self._trains:
            train.start = self.on_rail
