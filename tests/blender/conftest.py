"""Every test here runs on the built zip, installed into the real bpy module."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

import extension
import pytest

# As in a user's folder, which is where Blender installs us.
SCRATCH = Path(tempfile.mkdtemp(prefix="hitchpoint tests é 座 "))
_built = os.environ.get("HITCHPOINT_ZIPS")
ZIPS = sorted(Path(_built).glob("*.zip")) if _built else extension.build(SCRATCH / "dist")
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)
# Before any test module imports bpy, which would start it with the user's own folder.
bpy = extension.install(SCRATCH, extension.zip_for_this_platform(ZIPS))


@pytest.fixture
def zips():
    return ZIPS


@pytest.fixture(autouse=True)
def scene():
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.frame_end = 49
    return bpy.context.scene
