"""The shape of the project, and what pip installs."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import generated
import pytest
from environment import BLENDERS
from interface.manual import names_in
from packaging.requirements import Requirement

import hitchpoint.core

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize("layer", ["core", "addon", "operators", "panels"])
def test_time_is_measured_with_the_fine_clock(layer):
    """On Windows, Python 3.11's other clocks tick every 15.6 ms, which is most of a frame."""
    for path in (ROOT / layer).rglob("*.py"):
        coarse = re.findall(r"time(?:\.| import )(?:monotonic|time)", path.read_text("utf-8"))
        assert not coarse, f"{path}: use time.perf_counter"


def test_the_tools_offer_each_blender_that_pip_may_install():
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    [allowed] = map(Requirement, project["optional-dependencies"]["blender"])
    oldest, *_, newest = BLENDERS
    assert manifest["blender_version_min"] == f"{oldest}.0"
    assert all(f"{name}.1" in allowed.specifier for name in BLENDERS)
    major, minor = map(int, newest.split("."))
    assert f"{major}.{minor + 1}.0" not in allowed.specifier


def test_generated_files_are_current():
    for path, content in generated.files().items():
        assert path.read_bytes() == content, "run: python3 tools/dev.py schemas"


def test_the_manifest_the_wheel_list_and_pyproject_agree():
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wheels = (ROOT / "tools" / "engine-wheels.txt").read_text().split()[1::2]
    assert manifest["version"] == project["version"]
    assert [Path(wheel).name for wheel in manifest["wheels"]] == wheels
    assert all("==".join(wheel.split("-")[:2]) in project["dependencies"] for wheel in wheels)


def test_the_manual_lists_every_public_name():
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    assert set(hitchpoint.core.__all__) - names_in(page) == set()
    for name in hitchpoint.core.__all__:
        assert getattr(hitchpoint.core, name)


def test_files_and_export_work_without_the_engine():
    code = """if True:
        import sys
        sys.modules["rapier3d"] = None
        import hitchpoint.core as core, hitchpoint.core.export.targets
        try:
            core.simulate(core.Scenario())
        except core.EngineError as error:
            print(error)"""
    assert "pip install rapier3d" in subprocess.check_output(
        [sys.executable, "-c", code], text=True
    )


def test_pip_installs_core_and_the_command_with_no_blender(tmp_path):
    source, target = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(
        ROOT,
        source,
        ignore=shutil.ignore_patterns(".*", "dist", "build", "*.egg-info", "__pycache__"),
    )
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", target, source]
    subprocess.run(pip, check=True, capture_output=True)
    wanted = {
        p.relative_to(ROOT)
        for p in (*ROOT.glob("core/**/*"), *ROOT.glob("addon/**/*"))
        if p.suffix in (".py", ".json", ".txt", ".gd", ".tscn", ".cfg")
    }
    assert {path for path in wanted if not (target / "hitchpoint" / path).exists()} == set()
    (target / "bpy.py").write_text("raise ImportError('no Blender here')")
    [command] = target.glob("*/hitchpoint.exe" if os.name == "nt" else "bin/hitchpoint")
    subprocess.run(
        [command, "simulate", ROOT / "docs" / "example.scenario.json", "-o", "out.json"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(target)},
        check=True,
    )
    assert json.loads((tmp_path / "out.json").read_text())["format"] == "hitchpoint.recording"
