"""Runs a script in a real Blender window, with the built zip installed."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from pathlib import Path

from environment import ROOT

DESKTOP = ROOT.parent / "shared" / "tools" / "desktop"
PASSED = "WINDOW SCRIPT PASSED"


class NoWindowError(Exception):
    """Says what is missing."""


def desktop(program: str, folder: Path, shell: str) -> str:
    """Runs a shell line in `folder`, where there is a real Godot or Blender, and returns what it printed."""
    start = [] if shutil.which(program) else [str(DESKTOP)]
    if start and not (sys.platform == "linux" and DESKTOP.exists() and os.geteuid() == 0):
        raise NoWindowError(f"needs {program} on PATH, or {DESKTOP} and root")
    result = subprocess.run(
        [*start, "bash", "-c", shell],
        cwd=folder,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=1500,
    )
    if "set-up failed" in result.stdout + result.stderr:
        raise NoWindowError(f"{DESKTOP} couldn't set itself up, so {program} WAS NOT RUN")
    return result.stdout + result.stderr


def run(script: Path, archive: Path, folder: Path) -> str:
    """Returns what Blender printed, which ends with `PASSED` if the script's `steps` ran to their end."""
    shutil.copy(archive, folder / "hitchpoint.zip")
    shutil.copy(script, folder / "script.py")
    for name in ("driver.py", "models.py", "kit_tool.py", "screen.py"):
        shutil.copy(Path(__file__).with_name(name), folder)
    command = (
        'BLENDER_USER_RESOURCES="$PWD/user" timeout 1200 blender --factory-startup --enable-event-simulate '
        "--no-window-frame --window-geometry 0 0 1600 1000 --python-use-system-env --python driver.py"
    )
    (folder / "user").mkdir(exist_ok=True)
    return desktop("blender", folder, f'PYTHONPATH="$PWD" {command} 2>&1')


def went_well(output: str) -> bool:
    return PASSED in output and "Traceback" not in output
