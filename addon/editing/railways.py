"""Making rails and trains."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Context, Object

from ...core.errors import InvalidValueError, RefusedError
from ...core.math import arrays
from ...core.math import transform as tf
from ...core.rails.layout import lay_out
from ...core.scenario.kinds import Kind
from ...core.scenario.rails import TrainSettings
from ..blender import changes
from ..blender.objects import ancestors, home_for
from ..blender.selection import select_only
from ..blender.units import gravity
from ..properties.generate import store_values
from ..properties.objects import actor_of, kind_of
from ..properties.scene import adopt_scene
from ..reading import rails
from ..reading.laps import live_lap
from ..scene.control import KEYED_CAR, is_keyed
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot
from . import authoring, carriers, sections
from .sections import bare_rail, rail_settings, trains_on
from .surfaces import item_of

_COUPLING = 1.1  # Cars are spaced by this many times their length.


def active_rail(context: Context) -> Object | None:
    """Returns the rail that is active, that the active train runs on, or the one selected."""
    obj = context.active_object
    if obj and kind_of(obj) == Kind.RAIL:
        return obj
    if obj and kind_of(obj) == Kind.TRAIN and obj.hitchpoint.train.rail:
        obj = obj.hitchpoint.train.rail
        return obj if kind_of(obj) == Kind.RAIL else None
    return next((each for each in context.selected_objects if kind_of(each) == Kind.RAIL), None)


def first_train(snapshot: SceneSnapshot, rail: Object) -> ObjectInstance:
    """Returns the train that a rail is laid out and banked for."""
    if not (trains := trains_on(snapshot, rail)):
        raise RefusedError(f'rail "{rail.name}" has no train; select its cars too, and press Train')
    return trains[0]


def make_rail(context: Context, obj: Object) -> float:
    """Makes a curve a rail, and returns its length in metres."""
    authoring.check_editable([obj])
    if kind_of(obj) not in (Kind.NONE, Kind.RAIL):
        raise RefusedError(
            f'"{obj.name}" is a {kind_of(obj).noun}; set its Kind to None first, or use a copy'
        )
    snapshot = SceneSnapshot(context.scene, context.view_layer)
    item = replace(item_of(snapshot, obj), kind=Kind.RAIL)
    controls = rails.controls_of(snapshot, item)
    drawn = rails.drawn_rail(item, controls, snapshot.authored(item), snapshot.unit)
    adopt_scene(context.scene)
    obj.hitchpoint.kind = Kind.RAIL
    return drawn.settings.curve.length


def make_train(context: Context, rail: Object, given: Mapping[str, float]) -> Object:
    """Makes the selection the cars of a train, and returns that.

    Unless it is given a `start` or a `speed`, a rail with no sections is laid out for it.
    """
    snapshot = SceneSnapshot(context.scene, context.view_layer)
    cars, track = _chosen_cars(context, snapshot, rail), rail_settings(snapshot, rail)
    values = {"spacing": _spacing(snapshot, cars), **given}
    if not values.get("start"):
        values.pop("start", None)
    name = f"{rail.name} Train"
    train = TrainSettings.from_dict(
        {"name": name, "rail": rail.name, "cars": [car.name for car in cars], **values}
    )
    train.check_rail(track)
    layout = None
    if not (track.sections or "start" in given or train.speed):
        authoring.check_editable([rail])
        layout = lay_out(track, train, gravity(context.scene))
        train = replace(train, start=layout.start)
    elif "start" not in given and not train.speed:
        train = _clear_of_others(snapshot, rail, train, cars)
    objects = [car.outermost.obj for car in cars]
    _take_from_trains(snapshot, objects)
    authoring.make_bodies(context.scene, [car.obj for car in _unready(cars)], "KINEMATIC", "AUTO")
    obj = bpy.data.objects.new(name, None)
    obj.empty_display_size = 1 / snapshot.unit
    obj.location = tf.scaled(track.curve.pose(train.start_on(track)).position, 1 / snapshot.unit)
    home_for(context, rail).objects.link(obj)
    obj.hitchpoint.kind = Kind.TRAIN
    store_values(obj.hitchpoint.train, train)
    obj.hitchpoint.train.rail = rail
    for car in objects:
        obj.hitchpoint.train.cars.add().body = car
    if layout:
        sections.store(snapshot, rail, layout.sections, {*layout.sections})
    select_only(context, rail)
    return obj


def _chosen_cars(context: Context, snapshot: SceneSnapshot, rail: Object) -> list[ObjectInstance]:
    """Returns the selected models, from front to back."""
    apart = {rail, *ancestors(rail)}
    chosen = [obj for obj in context.selected_objects if obj not in apart]
    # A selected seat or wheel stands for the body that it is on.
    chosen = [actor_of(obj) or obj for obj in chosen]
    models = [obj for obj in chosen if kind_of(obj) in (Kind.NONE, Kind.BODY)]
    models = [obj for obj in models if obj.type not in ("CAMERA", "LIGHT")]
    items = [item_of(snapshot, obj) for obj in authoring.topmost(models)]
    cars = [item.instanced_body() or item for item in items]
    if not cars:
        raise RefusedError("no cars are selected; select them, and then Shift-click the rail")
    authoring.check_editable(car.obj for car in _unready(cars))
    for car in cars:
        authoring.check_scale(car.outermost.obj)
        if car.kind == Kind.NONE and any(
            each.outermost is car for each in snapshot.of_kind(Kind.BODY)
        ):
            raise RefusedError(
                f'"{car.name}" is an instance with several bodies, which can\'t move apart; use '
                "Object > Apply > Make Instances Real"
            )
        if is_keyed(car) or any(
            each.type == "FOLLOW_PATH" and not each.mute for each in car.obj.constraints
        ):
            raise InvalidValueError(f'"{car.name}" {KEYED_CAR}')
    cars.sort(
        key=lambda car: [int(p) if p.isdecimal() else p for p in re.split(r"(\d+)", car.name)]
    )
    poses = [snapshot.pose(car, Kind.BODY) for car in cars]
    places = np.array([poses[0].inverse().point(pose.position) for pose in poses])
    # Cars that are built nose to tail keep that order. Otherwise they go by name.
    gaps = np.diff(np.sort(places[:, 1]))
    if len(gaps) and gaps.min() > max(np.ptp(places[:, [0, 2]], axis=0).max(), 0.01):
        return [cars[row] for row in np.argsort(places[:, 1])]
    return cars


def _unready(cars: list[ObjectInstance]) -> list[ObjectInstance]:
    """Returns those that aren't kinematic bodies yet."""
    return [car for car in cars if car.kind != Kind.BODY or car.settings.motion != "KINEMATIC"]


def _spacing(snapshot: SceneSnapshot, cars: list[ObjectInstance]) -> float:
    lengths = []
    for car in cars:
        if meshes := carriers.meshes_of(car):
            position, rotation = snapshot.pose(car, Kind.BODY).inverse()
            corners = arrays.rotate(np.array(rotation), carriers.corners_of(snapshot, meshes))
            lengths.append(np.ptp(corners[:, 1] + position[1]))
    return float(f"{_COUPLING * max(lengths, default=0.0):.3g}") or TrainSettings.spacing


def _clear_of_others(
    snapshot: SceneSnapshot, rail: Object, train: TrainSettings, cars: list[ObjectInstance]
) -> TrainSettings:
    """Returns a train that starts in a station or, after another, at a later moment of that one's lap."""
    track = rail_settings(snapshot, rail)
    others = [
        each for each in trains_on(snapshot, rail) if set(snapshot.items.cars_of(each)) - set(cars)
    ]
    if not others:
        stops = (track.span(each)[1] for each in track.sections if each.type == "station")
        return replace(
            train, start=next((at for at in stops if track.closed or at >= train.length), None)
        )
    lap = live_lap(snapshot, others[0]).lap
    # A half, then the quarters, then the eighths.
    halvings = len(others).bit_length()
    row = round((2 * len(others) + 1 - 2**halvings) / 2**halvings * (len(lap.distance) - 1))
    placed = replace(train, start=lap.course.on_rail(lap.distance[row]), speed=lap.speed[row])
    placed.check_rail(track)
    return placed


def _take_from_trains(snapshot: SceneSnapshot, cars: list[Object]) -> None:
    """Takes cars out of the trains that they are in. A train that has no others goes."""
    trains = [
        each.obj
        for each in snapshot.of_kind(Kind.TRAIN)
        if any(c.body in cars for c in each.settings.cars)
    ]
    authoring.check_editable(trains)
    for train in trains:
        listed = train.hitchpoint.train.cars
        for index in reversed(range(len(listed))):
            if listed[index].body in cars:
                listed.remove(index)
        if not listed and not train.children:
            bpy.data.objects.remove(train)
    changes.restructured()


def edit_cars(context: Context, name: str, step: int | None) -> None:
    """Moves a train's selected car `step` places toward the back or, with none, takes it out."""
    obj = context.view_layer.objects.get(name) if name else context.active_object
    if obj is None or kind_of(obj) != Kind.TRAIN or not obj.hitchpoint.train.cars:
        raise RefusedError("that is no train with cars; select one")
    authoring.check_editable([obj])
    train = obj.hitchpoint.train
    index = min(train.active_car_index, len(train.cars) - 1)
    if step is None:
        train.cars.remove(index)
    elif 0 <= index + step < len(train.cars):
        train.cars.move(index, index + step)
    train.active_car_index = max(min(index + (step or 0), len(train.cars) - 1), 0)
    changes.restructured()


def lay_out_again(context: Context, rail: Object) -> None:
    """Gives a rail a station and lifts in place of all its sections, and starts its first train there."""
    snapshot = SceneSnapshot(context.scene, context.view_layer)
    train = first_train(snapshot, rail)
    authoring.check_editable([rail, train.obj])
    settings = rails.train_of(snapshot.items, train)
    layout = lay_out(bare_rail(snapshot, rail), settings, gravity(context.scene))
    sections.store(snapshot, rail, layout.sections, {*layout.sections})
    train.settings.start, train.settings.speed = layout.start, 0.0
