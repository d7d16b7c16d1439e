"""What a bake has to say besides motion: warnings in plain words, and each joint's load."""

from __future__ import annotations

from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import Scene

from ...core.recording.event_text import Narrator
from ...core.recording.model import Recording
from ...core.recording.walks import walks_of
from ...core.skeleton.limbs import ARMS
from ..blender.units import Timeline
from ..properties.generate import label
from ..properties.results import HitchpointJoint
from ..properties.scene import HitchpointScene
from ..reading.scenario import Reading
from .events import remember_events

# A custom property on the empty and the action that hold a rider's curves: the rider's name.
CURVES_MARK = "_hitchpoint_rider"


def sentence(message: str) -> str:
    """Returns a message with its first letter in upper case."""
    return message[:1].upper() + message[1:]


def explanation(error: BaseException) -> str:
    """Returns what to tell the artist about an error."""
    if isinstance(error, MemoryError):
        return "Out of memory, and nothing was changed; shorten the frame range, or lower the rate"
    return sentence(str(error))


def warnings_of(reading: Reading, recording: Recording) -> list[str]:
    """Returns a bake's problems, unposed rigs, refused cues, near misses, stalls and crashes, in words."""
    found = [problem.message for problem in dict.fromkeys(reading.problems + recording.problems)]
    found += _unposed(reading, recording)
    narrator = Narrator(reading.scenario)
    for event in recording.events:
        if event.type in ("refused", "near_miss", "stall", "train_collision"):
            words = narrator.tell(event)
            found.append(f"frame {reading.timeline.frame_showing(event.time)}: {words}")
    return found


def _unposed(reading: Reading, recording: Recording) -> list[str]:
    """Returns why each rig that sat, reached or went limp didn't bend as it should, without repeats."""
    found = []
    hands = (each.parent for each in reading.scenario.grabbers if each.is_hand)
    limp = (event.subject for event in recording.events if event.type == "ragdoll")
    for name in dict.fromkeys(filter(None, (*hands, *limp))):
        if (rig := reading.actors[name].rig) and not rig.can_pose:
            found.append(_locked(name))
    for ride in recording.rides:
        rig = reading.actors[ride.character].rig
        if not (ride.seat and rig):
            continue
        faults = []
        for limb in ARMS:
            if set(limb.nodes) & set(ride.targets) and limb.segments[0] not in rig.roles:
                faults.append(f"no {label(limb.segments[0]).lower()} bone was found")
        if not rig.can_pose:
            found.append(_locked(ride.character))
        elif warning := rig.warning(ride.character, faults):
            found.append(warning)
    return list(dict.fromkeys(found))


def _locked(character: str) -> str:
    fix = "make the instance real, or add a library override"
    return f'the rig of "{character}" is instanced or linked, so it can\'t bend; {fix}'


def remember(scene: Scene, reading: Reading, recording: Recording, warnings: Iterable[str]) -> None:
    """Stores a bake's summary, warnings, events, spans and joint loads in the scene."""
    data, timeline = scene.hitchpoint, reading.timeline
    data.bake_summary = f"Frames {timeline.first} to {timeline.last}"
    data.messages.clear()
    for warning in warnings:
        data.messages.add().text = sentence(warning)
    remember_events(scene, reading, recording)
    data.animated.clear()
    for name, actor in reading.actors.items():
        if actor.motion and actor.motion.is_followed:
            entry = data.animated.add()
            entry.name, entry.mover = name, actor.motion.mover or ""
    _remember_spans(data, timeline, recording)
    _remember_joints(data, timeline, recording)
    _remember_walks(data, reading, recording)


def _remember_walks(data: HitchpointScene, reading: Reading, recording: Recording) -> None:
    data.walks.clear()
    for walk in walks_of(reading.scenario, recording):
        entry = data.walks.add()
        entry.subject, entry.blocked = walk.character, walk.is_blocked
        entry["points"] = (walk.points / reading.unit).ravel().tolist()


def _remember_spans(data: HitchpointScene, timeline: Timeline, recording: Recording) -> None:
    spans = []
    for each in recording.approaches:
        state = "ATTRACTING" if each.attracting else "CANDIDATE"
        spans.append((state, each.male, each.female, each.first, each.last))
    spans += [("SEATED", r.character, r.seat, r.first, r.last) for r in recording.rides if r.seat]
    data.spans.clear()
    for state, subject, target, first, last in spans:
        start, end = (timeline.frame_showing(t / timeline.rate) for t in (first, last + 1))
        if last >= timeline.last_tick:  # It lasts through the last frame.
            end += 1
        if end > start:
            entry = data.spans.add()
            entry.state, entry.subject, entry.target = state, subject, target
            entry.first_frame, entry.last_frame = start, end - 1


def _remember_joints(data: HitchpointScene, timeline: Timeline, recording: Recording) -> None:
    data.joints.clear()
    breaks = {
        (e.subject, round(e.time * recording.rate)) for e in recording.events if e.type == "break"
    }
    for load in recording.loads:
        entry = data.joints.add()
        entry.male, entry.female = load.male, load.female
        entry.broke = (load.male, load.first + len(load.force) - 1) in breaks
        frames = timeline.frames_showing((load.first + np.arange(len(load.force))) / timeline.rate)
        entry.first_frame, entry.last_frame = int(frames[0]), int(frames[-1])
        for key, values, limit in (
            ("force", load.force, load.max_force),
            ("torque", load.torque, load.max_torque),
        ):
            setattr(entry, "max_" + key, limit or 0.0)
            setattr(entry, "peak_" + key, values.max())
            # The highest since the frame before, so that a knock between frames still shows.
            by_frame = np.zeros(frames[-1] - frames[0] + 1)
            np.maximum.at(by_frame, frames - frames[0], values)
            gaps = np.searchsorted(frames, np.arange(frames[0], frames[-1] + 1), "right") - 1
            entry[key] = np.maximum(by_frame, values[gaps]).tolist()


def load_at(entry: HitchpointJoint, key: str, frame: int) -> float | None:
    """Returns a stored joint's "force" (N) or "torque" (N·m) at a frame, or None if it is apart."""
    connected = entry.first_frame <= frame <= entry.last_frame
    return float(entry[key][frame - entry.first_frame]) if connected else None


def forget(scene: Scene) -> None:
    """Removes all that the last bake and the last analysis stored in the scene."""
    lists = "messages", "joints", "events", "spans", "proxies", "animated", "walks"
    for name in ("bake_summary", "baked_from", "active_joint_index", "active_event_index", *lists):
        scene.hitchpoint.property_unset(name)
    if scene.hitchpoint.is_property_set("ride"):
        for name in ("analysed_from", "riders", "notes", "active_rider_index", "active_note_index"):
            scene.hitchpoint.ride.property_unset(name)
    remove_curves(scene)


def remove_curves(scene: Scene, rider: str | None = None) -> None:
    """Removes the empty and the action that hold one rider's curves, or by default everyone's."""
    marked = (obj for obj in scene.objects if obj.get(CURVES_MARK) is not None)
    empties = [obj for obj in marked if rider in (None, obj[CURVES_MARK])]
    actions = {obj.animation_data.action for obj in empties if obj.animation_data}
    ours = [action for action in actions if action and action.get(CURVES_MARK) is not None]
    bpy.data.batch_remove([block for block in (*empties, *ours) if block.is_editable])
