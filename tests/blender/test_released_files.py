"""Files that a release wrote must open whole in every later one."""

import json
from pathlib import Path

import bpy
import jsonschema
import pytest
from builders import near, story
from scenes import *

from hitchpoint.core import Recording, Scenario, simulate
from hitchpoint.core.scenario.presets import Preset
from hitchpoint.core.schemas.generate import schemas

V1 = Path(__file__).parent.parent / "fixtures" / "v1"


def stored(name):
    return json.loads((V1 / f"{name}.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", ["scenario", "recording", "attachments"])
def test_json_files_still_fit_their_schemas(name):
    jsonschema.validate(stored(name), schemas()[name])


def test_a_scenario_and_its_recording_read_whole():
    scenario, recording = Scenario.load(V1 / "scenario.json"), Recording.load(V1 / "recording.json")
    assert_holds(scenario.to_dict(), stored("scenario"))
    assert_holds(recording.to_dict(), stored("recording"))
    assert story(simulate(scenario)) == story(recording)


def test_a_blend_file_keeps_its_settings_and_its_preview():
    bpy.ops.wm.open_mainfile(filepath=str(V1 / "scene.blend"))
    assert where(bpy.data.objects["Mannequin"], 6)[:2] == near((5 / 12, 0), 1e-4)
    assert_holds(exported(), stored("scenario"))
    assert_holds(exported(ops.export_attachments, target="UNREAL"), stored("attachments"))
    ops.clear_bake()
    assert bpy.data.actions.keys() == ["CartAction"]


def test_a_preset_reads_whole(tmp_path):
    Preset.load(V1 / "preset.json").save(tmp_path / "again.json")
    assert_holds(json.loads((tmp_path / "again.json").read_text("utf-8")), stored("preset"))


def test_a_blend_file_keeps_its_take_its_analysis_and_its_markers():
    bpy.ops.wm.open_mainfile(filepath=str(V1 / "take.blend"))
    scene, ending = bpy.context.scene, (2.6455, -4.8947, 0)
    data, rider = scene.hitchpoint, scene.objects["Mannequin"]
    assert where(rider, 240) == near(ending, 1e-3)
    assert (data.ride.up, len(data.ride.notes), len(exported()["cues"])) == (3, 3, 79)
    ops.bake()
    assert where(rider, 240) == near(ending, 0.02)
    assert [event.frame for event in data.events] == [7, 19, 50, 98]
    assert sorted(marker.frame for marker in scene.timeline_markers) == [7, 19, 50, 98]
    ops.clear_bake()
    assert "Mannequin Forces" not in scene.objects and not rider.constraints
