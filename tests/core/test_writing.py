"""Writing files where Windows is stricter: read-only, open elsewhere, and long or wrong names."""

import os
import stat

import pytest

from hitchpoint.core import FileError, files
from hitchpoint.core.export.attachments import Attachments
from hitchpoint.core.export.targets import export

on_windows = pytest.mark.skipif(os.name != "nt", reason="only Windows refuses this")


def held(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def read_only(path):
    path.write_text("old")
    path.chmod(stat.S_IREAD)
    return path


def test_a_read_only_file_is_refused_and_nothing_is_left_beside_it(tmp_path):
    with pytest.raises(FileError, match=r"a\.json: it is read-only.*writable"):
        files.write_text(read_only(tmp_path / "a.json"), "new")
    assert held(tmp_path) == {"a.json": "old"}


def test_a_read_only_companion_stops_the_export_before_any_file_is_written(tmp_path):
    read_only(tmp_path / "hitchpoint_socket.gd")
    with pytest.raises(FileError, match=r"hitchpoint_socket\.gd: it is read-only"):
        export(Attachments([], []), tmp_path / "points.gd", "GODOT_SCRIPT")
    assert held(tmp_path) == {"hitchpoint_socket.gd": "old"}


def test_a_companions_name_is_refused_in_any_case(tmp_path):
    with pytest.raises(FileError, match="written beside it"):
        export(Attachments([], []), tmp_path / "Hitchpoint_Seat.gd", "GODOT_SCRIPT")
    assert held(tmp_path) == {}


@on_windows
def test_a_file_that_is_open_elsewhere_is_kept(tmp_path):
    (tmp_path / "a.csv").write_text("old")
    with (tmp_path / "a.csv").open(), pytest.raises(FileError, match=r"a\.csv.*close it"):
        files.write_text(tmp_path / "a.csv", "new")
    assert held(tmp_path) == {"a.csv": "old"}


@on_windows
@pytest.mark.parametrize("name", ["what?.json", "a|b.json", "<a>.json"])
def test_a_name_that_windows_forbids_is_refused(tmp_path, name):
    with pytest.raises(FileError, match="another name"):
        files.write_text(tmp_path / name, "new")
    assert held(tmp_path) == {}


def test_a_path_as_long_as_the_system_allows_is_written(tmp_path):
    longest = 259 if os.name == "nt" else os.pathconf(tmp_path, "PC_PATH_MAX") - 1
    name, folder = "points.json", tmp_path
    while (spare := longest - len(str(folder / name))) > 0:
        folder /= "d" * (spare - 1 if spare < 200 else 100)
    folder.mkdir(parents=True)
    files.write_text(folder / name, "new")
    assert len(str(folder / name)) == longest and held(folder) == {name: "new"}


def test_text_is_utf_8_with_its_own_line_ends(tmp_path):
    files.write_text(tmp_path / "a.txt", "siège 座\nb\r\n")
    assert (tmp_path / "a.txt").read_bytes() == "siège 座\nb\r\n".encode()
