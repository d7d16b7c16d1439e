"""A scene as a scenario to simulate."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

from ...core.math.arrays import Array
from ...core.math.transform import IDENTITY
from ...core.recording.playback import Poses
from ...core.scenario.bodies import BodySettings, Named, WorldSettings
from ...core.scenario.characters import CharacterSettings
from ...core.scenario.limits import check_count, check_recording
from ...core.scenario.model import Scenario
from ...core.scenario.problems import Problem, find_problems
from ...core.scenario.seats import SeatSettings
from ..blender.preview_parts import preview_constraint
from ..blender.units import Timeline, gravity
from ..fingerprint import inputs
from ..properties.generate import values_of
from ..scene.character_metrics import Figure, Rig, measure
from ..scene.control import carrier_of, check_control, simulated_leader
from ..scene.fitting import shape_of
from ..scene.geometry import Geometry
from ..scene.instances import Item
from ..scene.matrices import to_matrix
from ..scene.sampler import Followed
from ..scene.snapshot import Survey
from . import left_out, paths
from .cues import read_cues
from .grabbers import grabber_track, holder_of, read_grabber
from .movement import Movement, read_movement
from .reader import Layout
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
    scene: Any, view_layer: Any, smooth: bool = False, survey: Survey | None = None
) -> Generator[float, None, Reading]:
    """Yields the share done. Closing it early puts the scene back.

    With `smooth`, what follows a curve follows it as it was drawn, and not as Blender shows it.
    A `survey` is one whose fingerprint has just been taken, which needn't be taken again.
    """
    if survey is None:
        survey = Survey(scene, view_layer)
        inputs.forget()
    layout = Layout(scene, view_layer, survey.items)
    timeline = layout.timeline
    duration = timeline.last_tick / timeline.rate
    world = WorldSettings(rate=timeline.rate, duration=duration)
    _check(layout)
    unevaluated = inputs.unevaluated(survey)
    with layout.sampler:
        inputs.evaluate_again(unevaluated)  # Only now, when an unkeyed pose will be put back.
        layout.rewind()
        world = world.merged(world, {"gravity": gravity(scene)})  # It may be keyed.
        things, actors = yield from read_things(layout)
        named = {item.name: item for item in things}
        cues = read_cues(layout, named)
        movers = [item for item in layout.items.of_kind("BODY") if smooth and item.may_move()]
        with paths.true_curves(view_layer, movers):
            movement = yield from _add_movement(layout, things, actors)
        if movement.mounted:  # What was placed by those empties is read again.
            for item, mount in movement.mounted.items():
                layout.mounts[item] = body = mount.settings(item, named)
                named[body.name] = item
            layout.rewind()
            things.update(layout.points())
            cues = read_cues(layout, named)
        left_out.report_deforming(layout)
    left_out.report_background(layout)
    scenario = Scenario.of(world, [*things.values(), *layout.mounts.values()], cues)
    problems = list(dict.fromkeys(layout.problems)) + find_problems(scenario)
    return Reading(scenario, problems, timeline, layout.unit, actors, movement.exact, named)


def _check(layout: Layout) -> None:
    """All that can be refused before any time is spent."""
    items, actors = layout.items, layout.items.of_kind("BODY", "CHARACTER")
    for what, kind in (("bodies", "BODY"), ("characters", "CHARACTER")):
        check_count(what, len(items.of_kind(kind)))
    moving = [
        item for item in actors if item.kind == "CHARACTER" or item.settings.motion != "STATIC"
    ]
    check_recording(len(moving), layout.timeline.last_tick)
    for item in actors:
        check_control(item, items)
        theirs = item.instancer and preview_constraint(item.obj)
        if (
            theirs
            and not theirs.mute
            and item.obj.name not in layout.scene.objects
            and (item.obj.library or item.obj.users_scene)
        ):
            layout.warn(
                item,
                "has a preview of its own in another scene or file, which shows here too; clear "
                "the bake there",
            )
    for item in items.of_kind("GRABBER"):
        if leader := simulated_leader(item, items):
            layout.warn(
                item,
                f"follows {leader.label} as it is built, and not as it is simulated; key it instead",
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
        back = to_matrix(things[item].pose.inverse(), layout.unit)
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
) -> Generator[float, None, Movement]:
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
    for item in layout.items.of_kind("BODY"):
        if carrier := carrier_of(item):
            change(item, motion="kinematic", parent=carrier.name)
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
    return movement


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
