"""Each export and import, with the paths and names that people have."""

import codecs
import csv
import json
import os
import stat
import subprocess
import sys

import bpy
import pytest
from scenes import *

from hitchpoint.core.export.targets import TARGETS

# The last two letters of each aren't in Windows-1252.
SEAT, RIDER = "Siège 座席", "Zoë Ωλ"
FOLDERS = {
    "spaces": "my ride (final), 100%",
    "not ASCII": "mon dossier é 乗り物 🎢",
    "long": "/".join(["a folder with a long name"] * 5),
}
WRITERS = [
    (ops.export_attachments, "à.json"),
    (ops.export_scenario, "b c.json"),
    (ops.export_ride_report, "ü.csv"),
    (ops.export_ride_report, "報告.html"),
]


@pytest.fixture(autouse=True)
def ride(scene):
    _, seat, rider = turntable_ride()
    seat.name, rider.name = SEAT, RIDER
    ops.bake()


@pytest.mark.parametrize("relative", [False, True], ids=["absolute", "relative"])
@pytest.mark.parametrize("name", FOLDERS.values(), ids=FOLDERS)
def test_files_go_to_any_folder_and_come_back(tmp_path, name, relative):
    folder = tmp_path / name
    folder.mkdir(parents=True)
    (tmp_path / "blends").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "blends" / "scène.blend"))
    start = f"//..{os.sep}{name}" if relative else str(folder)
    for operator, file in WRITERS:
        assert operator(filepath=os.path.join(start, file)) == {"FINISHED"}
        assert SEAT in (folder / file).read_text(encoding="utf-8")
    assert sorted(os.listdir(folder)) == sorted(file for _, file in WRITERS)
    bpy.data.objects.remove(bpy.data.objects[SEAT])
    ops.import_attachments(filepath=os.path.join(start, "à.json"))
    assert bpy.data.objects[SEAT].hitchpoint.kind == "SEAT"


@pytest.mark.parametrize(("operator", "file"), WRITERS, ids=[file for _, file in WRITERS])
def test_a_read_only_file_is_kept_and_the_user_is_told(tmp_path, operator, file):
    (tmp_path / file).write_text("old")
    (tmp_path / file).chmod(stat.S_IREAD)
    with pytest.raises(RuntimeError, match=f"{file}: it is read-only"):
        operator(filepath=str(tmp_path / file))
    assert os.listdir(tmp_path) == [file] and (tmp_path / file).read_text() == "old"


@pytest.mark.parametrize("target", TARGETS)
def test_each_target_is_plain_utf_8(tmp_path, target):
    bpy.ops.object.armature_add()
    rig = body(bpy.context.object, "KINEMATIC", "NONE")
    point("Poignée", rig, kind="SOCKET", parent_type="BONE", parent_bone="Bone")
    path = tmp_path / f"out{TARGETS[target].suffix}"
    ops.export_attachments(filepath=str(path), target=target)
    text = path.read_bytes().decode("utf-8")
    assert "\r" not in text and not text.startswith("\ufeff")
    assert ("Poignée" in text or "Poign\\xe9e" in text) == TARGETS[target].holds_points


def test_a_csv_has_the_mark_by_which_excel_knows_utf_8(tmp_path):
    ops.export_ride_report(filepath=str(tmp_path / "a.csv"))
    content = (tmp_path / "a.csv").read_bytes()
    assert content.startswith(codecs.BOM_UTF8 + b"time,") and b"\r\r" not in content
    rows = csv.DictReader(content.decode("utf-8-sig").splitlines())
    assert {(row["rider"], row["seat"]) for row in rows} == {(RIDER, SEAT)}


def test_a_preset_may_have_any_name():
    select(configure(bpy.data.objects[SEAT], enter_distance=3))
    presets, seat = installed("addon.editing.presets"), installed("core.scenario.kinds").Kind.SEAT
    for name in ("CON", 'a/b\\c: "座"?'):
        presets.save_preset(bpy.context, bpy.context.object, name)
        assert presets.find_preset(seat, name).settings.enter_distance == 3
        presets.remove_preset(seat, name)
    assert presets.own_presets() == ({}, [])


def test_the_command_takes_any_path_and_warns_in_any_code_page(tmp_path):
    add("迷子").hitchpoint.kind = "SEAT"
    folder = tmp_path / FOLDERS["not ASCII"]
    folder.mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "乗.blend"))
    command = [sys.executable, "-m", "hitchpoint", "export", "乗.blend", "-o", "点.json"]
    result = subprocess.run(command, cwd=folder, capture_output=True)
    assert result.returncode == 0 and b"isn't under a body" in result.stderr, result.stderr
    [table] = [b for b in json.loads((folder / "点.json").read_bytes())["bodies"] if b["seats"]]
    assert table["seats"][0]["name"] == SEAT
