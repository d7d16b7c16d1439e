"""Makes the virtual environment that the other tools run in. Standard library only."""

from __future__ import annotations

import glob
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / ".dev"
# Each Blender is built for one Python. Oldest first.
BLENDERS = {"4.5": "3.11", "5.2": "3.13", "5.3": "3.13"}
LINUX_LIBRARIES = (
    "libx11-6 libxrender1 libxxf86vm1 libxfixes3 libxi6 libxkbcommon0 libsm6 libice6 libgl1 libegl1"
)


class SetUpError(Exception):
    """Says what to install."""


def find_python(version: str) -> str | None:
    if "{}.{}".format(*sys.version_info) == version:
        return sys.executable
    pyenv = os.environ.get("PYENV_ROOT", os.path.expanduser("~/.pyenv"))
    candidates = [[f"python{version}"], ["py", f"-{version}"]]
    candidates += [[path] for path in glob.glob(f"{pyenv}/versions/{version}.*/bin/python")]
    for command in candidates:
        if shutil.which(command[0]):
            ask = [*command, "-c", "import sys; print(sys.executable)"]
            answer = subprocess.run(ask, capture_output=True, text=True)
            if answer.returncode == 0:
                return answer.stdout.strip()
    return None


def choose_blender(wanted: str | None) -> tuple[str, str]:
    """A Blender version and the Python for it: by default, the newest that suits this Python."""
    running = "{}.{}".format(*sys.version_info)
    newest_first = reversed(BLENDERS)
    suitable_first = sorted(newest_first, key=lambda name: BLENDERS[name] != running)
    options = [wanted] if wanted else suitable_first
    for blender in options:
        if python := find_python(BLENDERS[blender]):
            return blender, python
    needs = " or ".join(f"Python {BLENDERS[name]} (for Blender {name})" for name in options)
    raise SetUpError(f"Install {needs}, from python.org or your package manager.")


def prepare(wanted: str | None) -> Path:
    """The Python of an environment that has bpy, this project and the development tools."""
    blender, base = choose_blender(wanted)
    folder = WORK / f"blender-{blender}"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    requirements = ROOT / "tools" / "requirements.txt"
    recipe = requirements.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    stamp, digest = folder / "ready", hashlib.sha256(recipe).hexdigest()
    if python.exists() and stamp.exists() and stamp.read_text() == digest:
        return python
    print(
        f"Setting up Blender {blender} in {folder}. The first time, this fetches Blender.",
        flush=True,
    )
    run_quietly(
        [base, "-m", "venv", str(folder)],
        f"Install Python's venv module (on Debian or Ubuntu: apt install python{BLENDERS[blender]}-venv).",
    )
    run_quietly(
        [
            str(python),
            "-m",
            "pip",
            "install",
            "-q",
            f"bpy=={blender}.*",
            "-r",
            str(requirements),
            "-e",
            str(ROOT),
        ],
        "Check the connection to PyPI. The wheels exist for Windows x64, macOS arm64 and Linux x64.",
    )
    run_quietly(
        [str(python), "-c", "import bpy"],
        f"Install Blender's system libraries (on Debian or Ubuntu: apt install {LINUX_LIBRARIES}).",
    )
    stamp.write_text(digest)
    return python


def run_quietly(command: list[str], advice: str = "") -> None:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if result.returncode:
        raise SetUpError(f"{result.stdout}{result.stderr}\n{' '.join(command)} failed. {advice}")
