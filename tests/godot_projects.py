"""Making a Godot project, and running a script in it."""

import re
import shutil
from pathlib import Path

from outside import desktop

SCRIPTS = Path(__file__).with_name("godot")
PROJECT = 'config_version=5\n\n[physics]\n\n3d/physics_engine="Jolt Physics"\n'


def new_project(folder, text=PROJECT):
    folder.mkdir(exist_ok=True)
    (folder / "project.godot").write_text(text)
    return folder


def run_in(folder, script):
    """Imports the project, runs one of the scripts as fast as it goes, and returns what it printed."""
    shutil.copy(SCRIPTS / script, folder)
    shell = f"godot --headless --import; timeout 200 godot --headless --fixed-fps 60 -s {script}"
    said = desktop("godot", folder, shell=shell)
    assert not re.search(r"ERROR|WARNING: Hitchpoint", said), said[-6000:]
    return said
