"""Runs tests on the Windows zip, in the Windows builds of Python and bpy under Wine."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

import extension
from environment import ROOT, run_quietly

LAUNCHER = ROOT.parent / "shared" / "tools" / "windows"
# What Windows could get wrong: files, paths, encodings, loading the engine, a bake and the exports.
TESTS = (
    "tests/blender/test_crowd.py",
    "tests/blender/test_demos.py",
    "tests/blender/test_exchange.py",
    "tests/blender/test_first_ride.py",
    "tests/blender/test_gltf.py",
    "tests/blender/test_gltf_scenes.py",
    "tests/blender/test_kit_export.py",
    "tests/blender/test_paths.py",
    "tests/blender/test_released_files.py",
    "tests/blender/test_zips.py",
    "tests/core/test_analysis.py",
    "tests/core/test_export.py",
    "tests/core/test_files.py",
    "tests/core/test_pipelines.py",
    "tests/core/test_play.py",
    "tests/core/test_writing.py",
)
_TEST_PACKAGES = ("pytest==", "hypothesis==", "jsonschema==")
_LONGEST_RUN = "15m"


def test(arguments: list[str], launcher: Path = LAUNCHER) -> int:
    """Pytest's exit code, or 0 after a loud notice if there is no Windows Python to run it in."""
    if obstacle := _obstacle(launcher):
        print(f"{'!' * 80}\nSKIPPED: THE WINDOWS TESTS WERE NOT RUN.\n{obstacle}\n{'!' * 80}")
        return 0
    run_quietly([str(launcher), "pip", *_packages()], "Check the connection to PyPI.")
    with tempfile.TemporaryDirectory() as scratch:
        zips = extension.build(Path(scratch, "dist"))
        # The tests' own `import hitchpoint`, which elsewhere is pip's install.
        with zipfile.ZipFile(next(path for path in zips if "windows" in path.name)) as archive:
            archive.extractall(Path(scratch, "hitchpoint"))
        Path(scratch, "hitchpoint", "__main__.py").write_bytes((ROOT / "__main__.py").read_bytes())
        variables = {
            "PYTHONPATH": _on_windows(Path(scratch)),
            "HITCHPOINT_ZIPS": _on_windows(Path(scratch, "dist")),
            "LC_ALL": "C.UTF-8",  # For Wine's file names. Python there still has Windows-1252.
        }
        pytest = ["python", "-m", "pytest", "-p", "no:cacheprovider"]
        pytest += ["-o", f"testpaths={' '.join(TESTS)}", *arguments]
        return subprocess.call(
            ["timeout", "--verbose", _LONGEST_RUN, str(launcher), *pytest],
            cwd=ROOT,
            env={**os.environ, **variables},
        )


def _obstacle(launcher: Path) -> str | None:
    """Runs none of our code, so that no fault of ours can pass for a broken set-up."""
    if sys.platform != "linux" or not launcher.exists():
        return f"They need Linux and {launcher}. On Windows itself, leave out --windows."
    print("Starting Wine. The first time, this fetches it, with Python and Blender.", flush=True)
    code = "import bpy, os; os._exit(0)"
    trial = subprocess.run(
        ["timeout", "--verbose", _LONGEST_RUN, str(launcher), "python", "-c", code],
        capture_output=True,
        text=True,
        errors="replace",
    )
    if trial.returncode:
        return f"{launcher} couldn't start Blender:\n{trial.stdout}{trial.stderr}"
    return None


def _packages() -> list[str]:
    """Returns what to install, at the other platforms' versions. NumPy is Blender's own."""
    tools = (ROOT / "tools" / "requirements.txt").read_text(encoding="utf-8").splitlines()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = (*tools, *project["dependencies"])
    return [line for line in lines if line.startswith((*_TEST_PACKAGES, "rapier3d=="))]


def _on_windows(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")
