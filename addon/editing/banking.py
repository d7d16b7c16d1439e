"""Setting a rail's tilt, so that its riders feel the least sideways force."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from bpy.types import Context, Object

from ...core.errors import InvalidValueError, RefusedError
from ...core.rails.banking import Banking, bank
from ...core.rails.course import Course
from ...core.rails.lap import first_lap
from ..blender.units import gravity
from ..reading import rails
from ..reading.laps import live_lap, seat_height
from ..scene import splines
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot
from . import authoring
from .railways import first_train
from .surfaces import item_of

MOST_CONTROL_POINTS = 2000
_ROWS_A_POINT, _FEWEST_ROWS = 4, 1500
_NOTICEABLE = 0.5  # g.


class Banked(NamedTuple):
    """The most sideways force (g) that is left, and what the artist should know."""

    side: float
    warnings: list[str]


def bank_rail(context: Context, rail: Object) -> Banked:
    """Tilts each control point for the rail's first train, and has the tilt blend smoothly between them."""
    snapshot = SceneSnapshot(context.scene, context.view_layer)
    item, train = item_of(snapshot, rail), first_train(snapshot, rail)
    _check(item)
    controls = rails.controls_of(snapshot, item, twist_mode="MINIMUM")
    if controls.size > MOST_CONTROL_POINTS:
        raise RefusedError(
            f"{item.label} has {controls.size:,} points, and at most {MOST_CONTROL_POINTS:,} can be "
            "banked; use Curve > Clean Up > Decimate"
        )
    level = controls._replace(tilts=bytes(len(controls.tilts)), tilt_interpolation="BSPLINE")
    # Z-Up can't go round a loop, and Minimum can't always join up after a helix.
    own, found = rail.data.twist_mode, dict[str, Banking]()
    for mode in ("Z_UP", "MINIMUM") if own == "Z_UP" else ("MINIMUM", "Z_UP"):
        if banking := _best(snapshot, item, train, level._replace(twist_mode=mode)):
            found[mode] = banking
            if not banking.lost_turns:
                break
    mode = min(found, key=lambda each: abs(found[each].lost_turns))
    spline = rail.data.splines[0]
    rail.data.twist_mode, spline.tilt_interpolation = mode, "BSPLINE"
    for point, tilt in zip(spline.bezier_points or spline.points, found[mode].tilts, strict=True):
        point.tilt = tilt
    context.view_layer.update()
    lap = live_lap(snapshot, train)
    warnings = []
    if lap.lap.stall:
        warnings.append(
            f"{train.label} stalls, so the rail is level from there on; fix that, and bank again"
        )
    if found[mode].lost_turns:
        warnings.append(
            f"{item.label} would roll a whole turn in a lap, which a cyclic curve's tilt can't; add a "
            "roll the other way, or tilt that part by hand"
        )
    elif lap.side > _NOTICEABLE:
        warnings.append(
            f"{lap.side:.1f} g sideways is left at {lap.side_at:.0f} m; subdivide the curve there and "
            "bank again, or ease the bend"
        )
    return Banked(lap.side, warnings)


def _check(rail: ObjectInstance) -> None:
    authoring.check_editable([rail.obj])
    curve = rail.obj.data
    if rail.obj.type != "CURVE":
        return
    if not curve.is_editable:
        raise InvalidValueError(
            f"the curve of {rail.label} is linked from a library; make it local"
        )
    if curve.dimensions == "2D":
        raise RefusedError(f"{rail.label} is a 2D curve, which has no tilt; set its Shape to 3D")
    if curve.shape_keys:
        raise RefusedError(f"{rail.label} has shape keys, which hold its tilt; remove them first")


def _best(
    snapshot: SceneSnapshot,
    item: ObjectInstance,
    train: ObjectInstance,
    controls: splines.ControlPoints,
) -> Banking | None:
    """Returns the best tilts for an untilted spline, or None if it is too steep for Z-Up."""
    matrix = snapshot.authored(item)
    if (
        controls.twist_mode == "Z_UP"
        and np.abs(splines.sample(controls, 1.0).tangents[:, 2]).max() > 0.95
    ):
        return None
    bare, samples = rails.drawn_rail(item, controls, matrix, snapshot.unit)
    rail, settings = (
        bare.with_sections(rails.sections_of(item)),
        rails.train_of(snapshot.items, train),
    )
    settings.check_rail(rail)
    lap = first_lap(Course(rail, settings, gravity(snapshot.scene)))
    stride = max(len(samples.points) // max(_FEWEST_ROWS, _ROWS_A_POINT * controls.size), 1)
    distances, rows = np.unique(rail.curve.point_distances, return_index=True)
    distances, rows = distances[::stride], rows[::stride]
    if len(rows) < 3:
        return Banking(np.zeros(controls.size), 0)
    weights = np.zeros((len(rows), controls.size))
    np.add.at(
        weights, (np.arange(len(rows))[:, None], samples.columns[rows]), samples.weights[rows]
    )
    # Under a mirror, a tilt turns the other way.
    handedness = np.sign(np.linalg.det(matrix[:3, :3]))
    banking = bank(lap, distances, weights, seat_height(snapshot, train))
    return banking._replace(tilts=banking.tilts * handedness)
