"""The readers of rails and trains."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object

from ...core.errors import InvalidValueError
from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.scenario.bodies import EntitySettings
from ...core.scenario.kinds import Kind
from ...core.scenario.rails import MOST_POINTS, RailSettings, Section, TrainSettings
from ...core.settings.value_types import within
from ..blender.changes import Memo
from ..properties.generate import values_of
from ..scene import splines
from ..scene.control import is_simulated
from ..scene.instances import ObjectInstance, ObjectInstances
from ..scene.matrices import check_matrices
from ..scene.snapshot import SceneSnapshot
from .reader import SceneReader

_CORNER = np.radians(20)
# By this factor our length of a spline may differ from Blender's, which it measures in steps.
_SAME_LENGTH = 0.002
TANGENT_TWIST = "has the Twist Method Tangent, which flips at every bend; set that to Minimum"


class DrawnRail(NamedTuple):
    """A rail with no sections, and the samples of the spline that it was made from."""

    settings: RailSettings
    samples: splines.SplineSamples


_drawn: Memo[DrawnRail] = Memo()


def read_railways(reader: SceneReader) -> dict[ObjectInstance, EntitySettings]:
    """Returns the rails, as they are at the frame gone to, and the trains."""
    readers = {Kind.RAIL: _read_rail, Kind.TRAIN: _read_train}
    return {item: readers[item.kind](reader, item) for item in reader.snapshot.of_kind(*readers)}


def _read_rail(reader: SceneReader, item: ObjectInstance) -> RailSettings:
    rail = rail_at(reader.snapshot, item, reader.sampler.matrix(item))
    for doubt in doubts_about(item, rail):
        reader.warn(item, doubt)
    return rail


def rail_at(snapshot: SceneSnapshot, item: ObjectInstance, matrix: Array) -> RailSettings:
    """Returns a rail's settings, given its world matrix. It is safe while drawing."""
    controls = controls_of(snapshot, item)
    return drawn_rail(item, controls, matrix, snapshot.unit).settings.with_sections(
        sections_of(item)
    )


def sections_of(rail: ObjectInstance) -> list[Section]:
    try:
        return [Section(**values_of(section)) for section in rail.settings.sections]
    except InvalidValueError as error:
        raise within(f"{rail.label}: a section", error) from None


def controls_of(
    snapshot: SceneSnapshot, item: ObjectInstance, twist_mode: str = ""
) -> splines.ControlPoints:
    """Returns the first spline of a rail's curve, as its hooks and shape keys have it.

    A `twist_mode` is taken in place of its own.
    """
    obj = item.obj
    if obj.type != "CURVE" or not obj.data.splines:
        raise InvalidValueError(
            f"{item.label} has no curve to run on; draw a Bézier or NURBS curve"
        )
    controls = splines.controls_of(obj.data.splines[0])
    if (obj.modifiers or obj.data.shape_keys) and obj.mode != "EDIT":
        controls = _deformed(obj, snapshot.view_layer.depsgraph) or controls
    if not controls.least <= controls.size <= MOST_POINTS // 2:
        raise InvalidValueError(
            f"{item.label} has {controls.size:,} points in its curve, and needs from "
            f"{controls.least} to {MOST_POINTS // 2:,}; add or remove points in Edit Mode"
        )
    controls = controls._replace(twist_mode=twist_mode or controls.twist_mode)
    if controls.twist_mode == "TANGENT":
        raise InvalidValueError(f"{item.label} {TANGENT_TWIST}")
    return controls


def _deformed(obj: Object, depsgraph: Depsgraph) -> splines.ControlPoints | None:
    evaluated = obj.evaluated_get(depsgraph)
    if not evaluated.is_evaluated:
        return None
    try:
        return splines.controls_of(evaluated.to_curve(depsgraph, apply_modifiers=True).splines[0])
    finally:
        evaluated.to_curve_clear()


def drawn_rail(
    item: ObjectInstance, controls: splines.ControlPoints, matrix: Array, unit: float
) -> DrawnRail:
    """Returns the rail that a spline makes. It is worked out again only when one of these has changed."""

    def make() -> DrawnRail:
        check_matrices(item, matrix)
        if not all(
            np.isfinite(np.frombuffer(each, np.float32)).all()
            for each in (controls.points, controls.tilts)
        ):
            raise InvalidValueError(f"{item.label} has a point that is nowhere; delete that point")
        samples = splines.sample(
            controls, unit * float(np.linalg.norm(matrix[:3, :3], axis=0).max())
        )
        _check_length(item, controls, samples)
        points = arrays.transformed(matrix, samples.points) * unit
        ups = arrays.normalised(samples.ups(splines.tilts_of(controls)) @ matrix[:3, :3].T)
        rail = RailSettings(name=item.name, points=points, ups=ups, closed=controls.cyclic)
        return DrawnRail(rail, samples)

    return _drawn.get(item.key, (item.name, controls, matrix.tobytes(), unit), make)


def _check_length(
    item: ObjectInstance, controls: splines.ControlPoints, samples: splines.SplineSamples
) -> None:
    """Refuses a NURBS that Blender draws otherwise, as it does one that came with knots of its own."""
    spline = item.obj.data.splines[0]
    if controls.type != "NURBS" or splines.controls_of(spline).points != controls.points:
        return
    points = np.vstack([samples.points, samples.points[: int(controls.cyclic)]])
    ours = np.linalg.norm(np.diff(points, axis=0), axis=1).sum()
    if abs(ours - spline.calc_length(resolution=64)) > _SAME_LENGTH * ours:
        raise InvalidValueError(
            f"{item.label} is a NURBS with knots that can't be read, or too few points for its "
            "order; under Active Spline, lower the Order or switch Endpoint off and on again"
        )


def doubts_about(item: ObjectInstance, rail: RailSettings) -> list[str]:
    """Returns what a bake ignores of a rail, as the ends of sentences about it."""
    found = []
    if (count := len(item.obj.data.splines)) > 1:
        found.append(f"has {count} splines, and only the first is used; join or separate them")
    if item.may_move() or any(map(is_simulated, item.ancestors())):
        found.append("may move, but its trains run where it is on the first frame; keep it still")
    ways = arrays.normalised(np.diff(rail.points, axis=0))
    corners = np.flatnonzero((ways[:-1] * ways[1:]).sum(1) < np.cos(_CORNER))
    if len(corners := corners[ways[corners].any(1) & ways[corners + 1].any(1)]):
        at = rail.curve.point_distances[corners[0] + 1]
        found.append(
            f"has a corner at {at:.1f} m, which is rounded off; make the curve smooth there"
        )
    return found


def _read_train(reader: SceneReader, item: ObjectInstance) -> TrainSettings:
    """Returns a train's settings. A car that has gone is left out, with a warning."""
    if missing := missing_cars(reader.items, item):
        reader.warn(item, missing)
    return train_of(reader.items, item)


def missing_cars(items: ObjectInstances, train: ObjectInstance) -> str:
    """Returns the end of a sentence about a train whose cars aren't all in the scene, or nothing."""
    count = len(train.settings.cars) - len(items.cars_of(train))
    return (
        f"runs without {count} of its cars, which have gone; remove those from its list"
        if count
        else ""
    )


def rail_of(items: ObjectInstances, train: ObjectInstance) -> ObjectInstance:
    """Returns the rail that a train runs on."""
    if train.settings.rail is None:
        raise InvalidValueError(f"{train.label} has no rail; pick one, or delete the train")
    rail = items.pointed_at(train.settings.rail, f"the rail of {train.label}", train)
    if rail.kind != Kind.RAIL:
        raise InvalidValueError(
            f'{train.label}: "{rail.name}" isn\'t a rail; select it and press Rail'
        )
    return rail


def train_of(items: ObjectInstances, item: ObjectInstance) -> TrainSettings:
    """Returns a train's settings. It is safe while drawing."""
    values, cars = values_of(item.settings), items.cars_of(item)
    if not cars:
        raise InvalidValueError(f"{item.label} has no cars; delete it, or press Train again")
    for car in cars:
        if car.kind != Kind.BODY or car.settings.motion != "KINEMATIC":
            raise InvalidValueError(
                f'{item.label}: its car "{car.name}" isn\'t a kinematic body; make it one, or take '
                "it out of the train"
            )
    values |= {"rail": rail_of(items, item).name, "cars": [car.name for car in cars]}
    return TrainSettings(name=item.name, **values)
