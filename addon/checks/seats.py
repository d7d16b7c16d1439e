"""Seats whose riders would be in the furniture."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterator

import numpy as np

from ...core.errors import InvalidValueError
from ...core.math.arrays import Array
from ...core.scenario.kinds import Kind
from ...core.scenario.seats import SeatSettings
from ..blender.changes import Memo, clock
from ..editing.furnishing import fit_seats
from ..furniture.clipping import bones_on, buried_parts
from ..furniture.model import Model, Models
from ..furniture.refitting import refit
from ..reading.local import local_settings
from ..reading.sitter import Sitter, sitter_of
from ..scene.instances import ObjectInstance
from ..scene.matrices import are_sound, as_array, point_matrices
from ..scene.snapshot import SceneSnapshot
from .finding import Finding, fix_for

# Trying a fit takes milliseconds, so beyond this many seats the fix is offered untried.
_MOST_TRIED = 40

_buried: Memo[tuple[str, ...]] = Memo()
_helps: Memo[bool] = Memo()
_bones: Memo[dict[SeatSettings, Array]] = Memo()


def check(snapshot: SceneSnapshot) -> Iterator[Finding]:
    """Yields the seats in which the scene's Sitter, or else a 1.8 m figure, is in the seat's own model."""
    seats = snapshot.of_kind(Kind.SEAT)
    if not seats:
        return
    models, sitter, found = Models(snapshot), sitter_of(snapshot), 0
    for seat in seats:
        try:
            settings = local_settings(snapshot, seat)
        except InvalidValueError:  # It is listed already.
            continue
        model = models.under(seat)
        if model is None or settings.position_node == "none":
            continue
        stamp = clock.blocks.get(seat.obj.session_uid), model.shape, sitter, settings
        trial = _Trial(snapshot, seat, settings, model, sitter)
        if parts := _buried.get(seat.key, stamp, trial.buried):
            found += 1
            helps = found > _MOST_TRIED or _helps.get(seat.key, stamp, trial.fit_helps)
            yield _finding(seat, model, sitter, parts, helps and seat.instancer is None)


@dataclasses.dataclass
class _Trial:
    """A sitter in one seat."""

    snapshot: SceneSnapshot
    seat: ObjectInstance
    settings: SeatSettings
    model: Model
    sitter: Sitter

    def buried(self) -> tuple[str, ...]:
        """Returns the parts of the sitter that are in the model."""
        matrix = self.snapshot.matrix(self.seat)
        return self._buried_at(matrix, self.settings) if are_sound(matrix) else ()

    def fit_helps(self) -> bool:
        """Returns whether the sitter would be clear if the seat were fitted."""
        found = refit(self.snapshot, self.seat, self.settings, self.model, keep_heading=False)
        if found is None:
            return False
        matrix = self.snapshot.matrix(self.seat).copy()
        if found.moves:
            matrix[:3, :3], matrix[:3, 3] = as_array(found.fit.rotation), found.location
        return not self._buried_at(matrix, found.fit.applied_to(self.settings))

    def _buried_at(self, matrix: Array, settings: SeatSettings) -> tuple[str, ...]:
        frame = point_matrices(matrix[None], Kind.SEAT, self.snapshot.unit)[0]
        known = _bones.get(None, self.sitter, dict)
        alike = dataclasses.replace(settings, name="seat")
        if alike not in known:
            known[alike] = bones_on(self.sitter.settings, alike)
        return buried_parts(
            self.model.shape, np.linalg.inv(self.model.matrix) @ frame, known[alike]
        )


def _finding(
    seat: ObjectInstance, model: Model, sitter: Sitter, parts: tuple[str, ...], helps: bool
) -> Finding:
    who = f'"{sitter.settings.name}"' if sitter.metrics else "a rider 1.8 m tall"
    listed = " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))
    advice = "fit the seat" if helps else "move the seat, set its Max Scale, or make more room"
    message = f'in {seat.label}, the {listed} of {who} would be in "{model.root.name}"; {advice}'
    fix = fix_for(seat, "Fit Seat", functools.partial(fit_seats, seats=[seat.obj]))
    return Finding("SEAT_CLIPS", seat.name, message, fix if helps else None, model.root.name)
