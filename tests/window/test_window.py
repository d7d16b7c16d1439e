"""Each script beside this one runs in a real Blender window, on the built zip."""

import shutil
from pathlib import Path

import extension
import pytest
import window

SCRIPTS = sorted(Path(__file__).parent.glob("act_*.py"))
DUNGEON = Path(__file__).parents[3] / "shared" / "assets" / "dungeon"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return extension.zip_for_this_platform(extension.build(tmp_path_factory.mktemp("dist")))


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_script(script, archive, tmp_path):
    if script.stem == "act_dungeon":
        if not DUNGEON.exists():
            pytest.skip(f"needs {DUNGEON}")
        shutil.copytree(DUNGEON, tmp_path / "dungeon")
    try:
        output = window.run(script, archive, tmp_path)
    except window.NoWindowError as error:
        pytest.skip(str(error))
    assert window.went_well(output), output[-6000:]
