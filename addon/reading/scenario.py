"""A scene as a scenario to simulate."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Scene, ViewLayer

from ...core.caching import Cache
from ...core.jobs import part
from ...core.math.arrays import Array
from ...core.math.transform import IDENTITY
from ...core.recording.playback import Poses
from ...core.scenario.bodies import WorldSettings
from ...core.scenario.characters import CharacterSettings
from ...core.scenario.cues import Cue
from ...core.scenario.kinds import ACTOR_KINDS, KINDS, POINT_KINDS, Kind
from ...core.scenario.limits import check_count, check_recording
from ...core.scenario.model import Scenario
from ...core.scenario.problems import Problem, find_problems
from ...core.scenario.seats import SeatSettings
from ..blender.preview_parts import preview_constraint
from ..blender.state import until_close
from ..blender.units import Timeline, gravity
from ..fingerprint import inputs
from ..scene import applied
from ..scene.character_metrics import Rig
from ..scene.control import check_control, is_simulated, simulated_leader
from ..scene.instances import ObjectInstance
from ..scene.matrices import to_matrix
from ..scene.sampler import Followed
from ..scene.snapshot import SceneSnapshot
from . import left_out, limbs, paths
from .bodies import add_drawn_shapes
from .characters import node_track, tracked_bones
from .cues import read_cues
from .entities import read_entities, read_into
from .grabbers import grabber_track
from .motor_keys import motor_cues
from .movement import SampledAnimation, read_movement
from .own_animation import read_animations
from .own_motion import OwnMotion, left_to_stray, read_own_motions, without_travel
from .rails import read_railways
from .reader import SceneReader

# The surfaces and shapes of the scene that was read last.
_shapes = until_close.keep(Cache())


@dataclass(frozen=True, eq=False)
class Actor:
    """A body or character as the preview needs it."""

    item: ObjectInstance
    # From its simulated pose to the world matrix of the object that shows it.
    offset: Array
    rig: Rig | None
    motion: OwnMotion | None = None  # For a character that is animated, or whose rig travels.
    is_handed_over: bool = False  # For a kinematic body that a cue makes dynamic.

    @property
    def is_simulated(self) -> bool:
        """Whether the simulation moves it, from the start or later."""
        return self.is_handed_over or is_simulated(self.item)


@dataclass(frozen=True, eq=False)
class Reading:
    """A scenario, and what is needed to show its result in the scene that it was read from."""

    scenario: Scenario
    problems: list[Problem]
    timeline: Timeline
    unit: float
    actors: dict[str, Actor]
    exact: dict[str, Poses]  # See `SampledAnimation.exact`.
    items: dict[str, ObjectInstance]


def read_scenario(
    scene: Scene, view_layer: ViewLayer, smooth: bool = False, snapshot: SceneSnapshot | None = None
) -> Generator[float, None, Reading]:
    """Reads a scene, and yields the progress, from 0 to 1. Closing it early puts the scene back.

    With `smooth`, what follows a curve follows it as it was drawn, and not as Blender shows it. A
    `snapshot` is one whose fingerprint has just been taken, which needn't be taken again.
    """
    with applied.aside(scene, view_layer):
        return (yield from _read(scene, view_layer, smooth, snapshot))


def _read(
    scene: Scene, view_layer: ViewLayer, smooth: bool, snapshot: SceneSnapshot | None
) -> Generator[float, None, Reading]:
    if snapshot is None:
        snapshot = SceneSnapshot(scene, view_layer)
        inputs.forget()
    reader = SceneReader(snapshot, cache=_shapes)
    timeline, sampler, entities = reader.timeline, reader.sampler, reader.entities
    duration = timeline.last_tick / timeline.rate
    world = WorldSettings(rate=timeline.rate, duration=duration)
    _check(reader)
    unevaluated = inputs.unevaluated(snapshot)
    with sampler:
        inputs.evaluate_again(unevaluated)  # Only now, when an unkeyed pose will be put back.
        reader.rewind()
        world = world.merged(world, {"gravity": gravity(scene)})  # It may be keyed.
        yield from read_entities(reader)
        actors = {item.name: _actor(reader, item) for item in snapshot.of_kind(*ACTOR_KINDS)}
        railways = read_railways(reader)
        named = {item.name: item for item in (*entities, *railways)}
        cues = read_cues(reader)
        bones = limbs.add_limbs(reader, cues)
        movers = [item for item in snapshot.of_kind(*ACTOR_KINDS) if smooth and item.may_move()]
        with paths.true_curves(view_layer, movers):
            motions = yield from part(0.0, 0.3, read_own_motions(reader, reader.characters()))
            movement = yield from part(0.3, 0.5, _add_movement(reader, motions))
        if movement.mounted:  # What was placed by those empties is read again.
            for item, mount in movement.mounted.items():
                reader.mounts[item] = body = mount.settings(item, named)
                named[body.name] = item
            reader.rewind()
            read_into(reader, snapshot.of_kind(*POINT_KINDS))
            cues = read_cues(reader)
        named |= {body.name: item for item, body in reader.mounts.items()}
        add_drawn_shapes(reader, cues)
        for item, motion in motions.items():
            actors[item.name] = replace(
                actors[item.name], motion=_add_motion(reader, item, motion, cues)
            )
        shown = {actor.item: actor.motion for actor in actors.values() if actor.motion}
        for item, clip in (
            yield from part(0.8, 0.2, read_animations(reader, bones, shown))
        ).items():
            entities[item] = entities[item].merged(entities[item], {"animation": clip})
        cues += list(motor_cues(reader, cues))
        left_out.report_deforming(reader)
    _shapes.sweep()
    left_out.report_background(reader)
    scenario = Scenario.of(
        world, [*entities.values(), *reader.mounts.values(), *railways.values()], cues
    )
    problems = list(dict.fromkeys(reader.problems)) + find_problems(scenario)
    return Reading(scenario, problems, timeline, reader.unit, actors, movement.exact, named)


def _check(reader: SceneReader) -> None:
    """Refuses, or warns of, all that can be known before any time is spent."""
    items, actors = reader.items, reader.snapshot.of_kind(*ACTOR_KINDS)
    for kind, info in KINDS.items():
        check_count(info.list_name, len(reader.snapshot.of_kind(kind)))
    moving = sum(item.kind == Kind.CHARACTER or item.settings.motion != "STATIC" for item in actors)
    check_recording(moving, reader.timeline.last_tick)
    for item in actors:
        check_control(item, items)
        obj = item.obj
        theirs = preview_constraint(obj) if item.instancer else None
        shown = theirs and not theirs.mute
        if shown and obj.name not in reader.scene.objects and (obj.library or obj.users_scene):
            reader.warn(
                item,
                "has a preview of its own in another scene or file, which shows here too; clear "
                "the bake there",
            )
    for item in reader.snapshot.of_kind(Kind.GRABBER):
        if leader := simulated_leader(item, items):
            reader.warn(
                item,
                f"follows {leader.label} as it is built, and not as it is simulated; key it instead",
            )


def _actor(reader: SceneReader, item: ObjectInstance) -> Actor:
    back = to_matrix(reader.entities[item].pose.inverse(), reader.unit)
    return Actor(
        item,
        back @ reader.sampler.matrix(item.outermost),
        reader.rigs.get(item),
        None,
        item in reader.handed_over,
    )


def _add_motion(
    reader: SceneReader, item: ObjectInstance, motion: OwnMotion, cues: list[Cue]
) -> OwnMotion:
    """Starts a character where its animation does, and gives it its track. Returns what is shown."""
    timeline, settings = reader.timeline, reader.entities[item]
    fields: dict[str, object] = {}
    if motion.is_followed:
        fields["track"] = motion.track(timeline.tick_frames(), timeline.rate)
    if (motion.travel[0] != np.eye(4)).any():
        fields |= motion.feet_at(0)._asdict()
    reader.entities[item] = settings.merged(settings, fields)
    is_simulated = item.settings.control == "SIMULATED"
    return left_to_stray(reader, motion, item.name, cues) if is_simulated else motion


def _add_movement(
    reader: SceneReader, motions: dict[ObjectInstance, OwnMotion]
) -> Generator[float, None, SampledAnimation]:
    """Gives each body, grabber and node that is animated its track."""
    entities = reader.entities

    def change(item: ObjectInstance, **fields: object) -> None:
        entities[item] = entities[item].merged(entities[item], fields)

    seats = [entity for entity in entities.values() if isinstance(entity, SeatSettings)]
    required = {entry.node for seat in seats for entry in seat.filters if entry.required}
    tracked = [
        (item, entity, rig, tracked_bones(entity, rig, required))
        for item, entity in entities.items()
        if isinstance(entity, CharacterSettings) and (rig := reader.rigs[item])
    ]
    bones: dict[Followed, ObjectInstance] = {
        (rig.item, bone): item for item, _, rig, found in tracked for bone in found.values()
    }
    movement = yield from read_movement(reader, bones)
    for each, path in movement.hands.items():
        owner = each.actor() if isinstance(each, ObjectInstance) else bones[each]
        if owner in motions:
            movement.hands[each] = without_travel(
                reader, entities[owner].pose, motions[owner], path
            )
    for item in reader.snapshot.of_kind(Kind.BODY):
        if carrier := reader.carrier_of(item):
            change(item, motion="kinematic", parent=carrier.name)
    for item, track in movement.tracks.items():
        change(item, track=track)
    for each, path in movement.hands.items():
        if isinstance(each, ObjectInstance):
            parent = each.actor()
            track = grabber_track(reader, each, path, entities[parent].pose if parent else IDENTITY)
            change(each, **{"local_track" if parent else "track": track})
    for item, character, rig, found in tracked:
        tracks = {
            node: node_track(reader, character, rig, node, movement.hands[rig.item, bone])
            for node, bone in found.items()
        }
        change(item, node_tracks=tracks)
    return movement
