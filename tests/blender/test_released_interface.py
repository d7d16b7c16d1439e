"""Every operator, stored property, core name and command that was ever released is still there."""

import json
import subprocess
import sys

import pytest
from extension import MODULE
from interface import broken
from interface.pin import FOLDER, listing
from scenes import installed

RELEASES = {path.stem: json.loads(path.read_text("utf-8")) for path in FOLDER.glob("*.json")}


@pytest.mark.parametrize("version", sorted({"0.1.0", *RELEASES}))
def test_all_that_was_released_still_holds(version):
    faults = broken(RELEASES[version], listing(MODULE))
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("version", sorted(RELEASES))
def test_both_ways_in_offer_the_released_commands(version, capsys):
    keys = [key for key, value in RELEASES[version].items() if value == "command"]
    names = {name for key in keys for name in key.split()[2:]}
    assert installed("addon.command")._from_blender(["--help"]) == 0
    from_blender = capsys.readouterr().out
    from_pip = subprocess.check_output([sys.executable, "-m", "hitchpoint", "--help"], text=True)
    for text in (from_blender, from_pip):
        assert names and names <= set(text.partition("{")[2].partition("}")[0].split(","))


@pytest.mark.parametrize(
    ("key", "was", "compatible", "breaking"),
    [
        ("property a choice B", 1, 1, 2),
        ("property a range", [0.0, 1.0], [-1.0, 2.0], [0.1, 2.0]),
        ("property a range", [0.0, 1.0], [0.0, 1.0], [0.0, 0.9]),
        ("core f requires", ["a", "b"], ["a"], ["a", "c"]),
    ],
)
def test_only_a_change_that_could_break_a_script_or_a_file_counts(key, was, compatible, breaking):
    assert broken({key: was}, {key: compatible, "new": 1}) == []
    assert broken({key: was}, {key: breaking}) == [f"{key}: was {was}, is {breaking}"]
    assert broken({key: was}, {}) == [f"{key}: was {was}, is gone"]
