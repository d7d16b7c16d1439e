"""Brings a recording from an earlier release up to date."""

from __future__ import annotations

from dataclasses import replace

from ..math.transform import quat, vec
from ..scenario.model import Scenario
from ..skeleton.blending import PoseBlender, PoseSource, Root
from ..skeleton.pose import NodeTarget
from ..skeleton.sitting import solve
from .model import Recording
from .poses import PoseLog, SegmentTrack


def with_poses(scenario: Scenario, recording: Recording) -> Recording:
    """Returns the recording with its `poses`, solved from its rides' targets if it has none."""
    if recording.poses:
        return recording
    riders = dict.fromkeys(ride.character for ride in recording.rides if ride.seat)
    return replace(recording, poses={name: _solved(scenario, recording, name) for name in riders})


def _solved(scenario: Scenario, recording: Recording, name: str) -> dict[str, SegmentTrack]:
    character = next(each for each in scenario.characters if each.name == name)
    seats = {seat.name: seat for seat in scenario.seats}
    track, blender, log = recording.tracks[name], PoseBlender(character, recording.rate), PoseLog()
    rides = {ride.first: ride for ride in recording.rides if ride.character == name}
    ride, source, solved_for = None, None, None
    for tick in range(recording.ticks):
        if tick in rides or (ride and tick > ride.last):
            ride, source = rides.get(tick), None
        root = Root(track.pose_at(tick), vec(track.velocity[tick]), track.scale_at(tick))
        if ride and ride.seat:
            targets = {}
            for node, rows in ride.targets.items():
                row = rows[tick - ride.first]
                targets[node] = NodeTarget(vec(row[:3]), quat(row[3:]) if len(row) > 3 else None)
            if source is None or targets != solved_for:
                pose, solved_for = solve(character, seats[ride.seat], root.scale, targets), targets
                source = source or PoseSource({}, ride.ease)
                source.local = pose.local()
        blender.end_tick(tick, root, source)
        log.record(tick, blender.keys)
    return log.finish()
