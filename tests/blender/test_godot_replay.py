"""The preview predicts the game: each scene is baked, exported, and played in real Godot on Jolt.

With -s it prints the manual's table.
"""

import json
from typing import NamedTuple

import bpy
import numpy as np
import pytest
from godot_projects import new_project, run_in
from replays import CASES
from scenes import exported, installed, ops

# Godot says "released" or "disconnected" as well as why.
FOLLOWS = {"break": "disconnect", "throw": "drop", "grab_break": "drop"}


class Gaps(NamedTuple):
    """The worst of each, or None where the scene has none: in ticks, fractions and metres."""

    events: int | None
    load: float | None
    exit: float | None
    position: float


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder, core = new_project(tmp_path_factory.mktemp("replay")), installed("core")
    cases, recordings = [], {}
    for name, (build, _, seconds, _) in CASES.items():
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.frame_end = 1 + 24 * seconds
        build()
        scenario = exported()
        recordings[name] = core.simulate(core.Scenario.from_dict(scenario))
        ops.export_godot(filepath=str(folder / f"{name}.glb"))
        cases.append({"name": name, "cues": scenario["cues"], "ticks": recordings[name].ticks})
    (folder / "cases.json").write_text(json.dumps(cases))
    run_in(folder, "replay.gd")
    return recordings, json.loads((folder / "seen.json").read_text())


def event_gap(recording, seen):
    ours = [(e.type, e.subject, round(e.time * 60)) for e in recording.events]
    theirs = [(type, subject, tick) for tick, type, subject in seen["events"]]
    for type, subject, tick in [each for each in theirs if each[0] in FOLLOWS]:
        theirs.remove((FOLLOWS[type], subject, tick))
    ours.sort()
    theirs.sort()
    assert [each[:2] for each in theirs] == [each[:2] for each in ours], (theirs, ours)
    return max((abs(a[2] - b[2]) for a, b in zip(ours, theirs, strict=True)), default=None)


def load_gap(recording, seen):
    """Over the last third of a second. Under 1 N or 1 N·m, it is measured against that."""
    gaps, last = [], range(recording.ticks - 21, recording.ticks - 1)
    for load in recording.loads:
        if load.first + len(load.force) >= recording.ticks:
            theirs = np.mean([seen["loads"][load.male][str(tick)][:2] for tick in last], axis=0)
            ours = np.array([load.force[-21:-1].mean(), load.torque[-21:-1].mean()])
            gaps.append((np.abs(theirs - ours) / np.maximum(ours, 1)).max())
    return max(gaps)


def exit_gap(recording, seen):
    gaps = []
    for left in seen["exits"]:
        track = recording.tracks["Rider"]
        ours = track.velocity[left["tick"]]
        gaps.append(np.linalg.norm(left["velocity"] - ours) / np.linalg.norm(ours))
    return max(gaps, default=None)


def position_gap(recording, seen, steady):
    """For the first second and, if all has settled, the end. A rider counts until it has left."""
    gaps = []
    for name, track in recording.tracks.items():
        if name in seen["tracks"]:
            ticks = [*range(61), *[-1] * steady]
            if name == "Rider":  # In the preview, one who leaves tilted rights itself slowly.
                left = seen["exits"][0]["tick"]
                ticks = range(left + (np.abs(track.rotation[left, :2]).max() < 0.01))
            apart = np.array(seen["tracks"][name])[ticks] - track.position[ticks]
            gaps.append(np.linalg.norm(apart, axis=1).max())
    return max(gaps)


@pytest.mark.parametrize("name", CASES)
def test_godot_does_as_the_preview_did(name, played):
    recording, seen = (each[name] for each in played)
    _, title, _, steady = CASES[name]
    load = load_gap(recording, seen) if steady else None
    gaps = Gaps(
        event_gap(recording, seen),
        load,
        exit_gap(recording, seen),
        position_gap(recording, seen, steady),
    )
    forms = "{}", "{:.1%}", "{:.2%}", "{:.1f}"
    cells = zip(forms, gaps._replace(position=gaps.position * 100), strict=True)
    print(
        "\n|", title, *(f"| {'' if gap is None else form.format(gap)}" for form, gap in cells), "|"
    )
    assert all(
        (gap or 0) <= most for gap, most in zip(gaps, Gaps(4, 0.05, 0.01, 0.15), strict=True)
    )
