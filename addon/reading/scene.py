"""A scene as a scenario to simulate."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

from ...core.errors import InvalidValueError
from ...core.playback import Poses
from ...core.poses import Array
from ...core.scenario.bodies import BodySettings, Named, WorldSettings
from ...core.scenario.characters import CharacterSettings
from ...core.scenario.model import Scenario
from ...core.scenario.problems import Problem, find_problems
from ...core.scenario.seats import SeatSettings
from ...core.transform import IDENTITY
from ..properties.generate import values_of
from ..units import Timeline, gravity
from . import frames, paths
from .cues import read_cues
from .figures import Figure, Rig, measure
from .fitting import shape_of
from .geometry import Geometry
from .grabbers import grabber_track, holder_of, read_grabber
from .items import Item
from .layout import Layout
from .movement import read_movement
from .sampler import Followed
from .tracked import node_track, tracked_bones


@dataclass(frozen=True, eq=False)
class Actor:
    """A body or character as the preview needs it."""

    item: Item
    # From its simulated pose to the world matrix of the object that shows it.
    offset: Array
    rig: Rig | None


@dataclass(frozen=True, eq=False)
class Reading:
    scenario: Scenario
    problems: list[Problem]
    timeline: Timeline
    unit: float
    actors: dict[str, Actor]
    exact: dict[str, Poses]
    items: dict[str, Item]


def read_scenario(
    scene: Any, view_layer: Any, smooth: bool = False
) -> Generator[float, None, Reading]:
    """Yields the share done. Closing it early puts the scene back.

    With `smooth`, what follows a curve follows it as it was drawn, and not as Blender shows it.
    """
    layout = Layout(scene, view_layer)
    timeline = layout.timeline
    duration = timeline.last_tick / timeline.rate
    world = WorldSettings(rate=timeline.rate, duration=duration, gravity=gravity(scene))
    with layout.sampler:
        layout.rewind()
        for item in layout.items.of_kind("BODY", "CHARACTER"):
            check_control(item)
        things, actors = yield from read_things(layout)
        cues = read_cues(layout, {thing.name: thing for thing in things.values()})
        movers = [item for item in layout.items.of_kind("BODY") if smooth and item.may_move()]
        with paths.true_curves(view_layer, movers):
            exact = yield from _add_movement(layout, things, actors)
    scenario = Scenario.of(world, things.values(), cues)
    problems = layout.problems + find_problems(scenario)
    return Reading(
        scenario,
        problems,
        timeline,
        layout.unit,
        actors,
        exact,
        {item.name: item for item in things},
    )


def read_things(
    layout: Layout,
) -> Generator[float, None, tuple[dict[Item, Named], dict[str, Actor]]]:
    """Everything's settings at one frame, with no tracks."""
    things: dict[Item, Named] = {}
    actors, sampler, geometry = {}, layout.sampler, Geometry(layout.sampler)
    for item in layout.items.of_kind("BODY", "CHARACTER"):
        figure = measure(item, sampler, geometry, layout.unit) if item.kind == "CHARACTER" else None
        things[item] = _character(item, figure) if figure else _body(layout, item, geometry)
        back = frames.to_matrix(things[item].pose.inverse(), layout.unit)
        actors[item.name] = Actor(
            item, back @ sampler.matrix(item.outermost), figure.rig if figure else None
        )
        yield 0.0
    things.update(layout.points())
    for item in layout.items.of_kind("GRABBER"):
        things[item] = read_grabber(layout, item, things)
    return things, actors


def _add_movement(
    layout: Layout, things: dict[Item, Named], actors: dict[str, Actor]
) -> Generator[float, None, dict[str, Poses]]:
    """Gives each of `things` that is animated its track."""

    def change(item: Item, **fields: Any) -> None:
        things[item] = things[item].merged(things[item], fields)

    seats = [thing for thing in things.values() if isinstance(thing, SeatSettings)]
    required = {entry.node for seat in seats for entry in seat.filters if entry.required}
    tracked = [
        (item, thing, rig, tracked_bones(thing, rig, required))
        for item, thing in things.items()
        if isinstance(thing, CharacterSettings) and (rig := actors[item.name].rig)
    ]
    bones: dict[Followed, Item] = {
        (rig.item, bone): item for item, _, rig, found in tracked for bone in found.values()
    }
    movement = yield from read_movement(layout, bones)
    for item, track in movement.tracks.items():
        change(item, track=track)
    for each, path in movement.hands.items():
        if isinstance(each, Item):
            holder = holder_of(each)
            track = grabber_track(layout, each, path, things[holder].pose if holder else IDENTITY)
            change(each, **{"local_track" if holder else "track": track})
    unit, rate = layout.unit, layout.timeline.rate
    for item, character, rig, found in tracked:
        paths = {node: movement.hands[rig.item, bone] for node, bone in found.items()}
        change(
            item,
            node_tracks={
                node: node_track(character, rig, node, path, unit, rate)
                for node, path in paths.items()
            },
        )
    return movement.exact


def is_simulated(item: Item) -> bool:
    return item.kind == "CHARACTER" or (item.kind == "BODY" and item.settings.motion == "DYNAMIC")


def check_control(item: Item) -> None:
    """Refuses what would be drawn in one place and simulated in another."""
    rigid = item.obj.rigid_body
    if is_simulated(item):
        if rigid and rigid.type == "ACTIVE" and not rigid.kinematic:
            raise InvalidValueError(
                f"{item.label} is also an active Blender rigid body, which would override the "
                "preview; remove that in the Physics tab"
            )
        return
    carrier = next(filter(is_simulated, item.ancestors()), None)
    if carrier:
        raise InvalidValueError(
            f"{item.label} is {item.settings.motion.lower()}, but its parent, {carrier.label}, is "
            "moved by the simulation. Clear its parent, or set its kind to None to make it a part"
        )


def _body(layout: Layout, item: Item, geometry: Geometry) -> BodySettings:
    pose, stored = layout.body_frame(item)[0], item.settings
    shape = shape_of(item, pose, layout.unit, geometry)
    values = values_of(stored)
    if stored.motion != "DYNAMIC":
        values.update(linear_velocity=None, angular_velocity=None)
    return BodySettings(name=item.name, shape=shape, **pose._asdict(), **values)


def _character(item: Item, figure: Figure) -> CharacterSettings:
    stored, values = item.settings, values_of(item.settings)
    if stored.measure and figure.height:
        values.update(height=figure.height, radius=figure.radius)
    elif not stored.measure:
        values["radius"] = min(values["radius"], values["height"] / 2)
    return CharacterSettings(name=item.name, nodes=figure.nodes, **figure.feet._asdict(), **values)
