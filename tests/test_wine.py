"""When `dev.py test --windows` may skip."""

import sys

import pytest
import wine


def test_with_no_launcher_it_skips_loudly(tmp_path, capsys):
    assert wine.test([], tmp_path / "absent") == 0
    assert "THE WINDOWS TESTS WERE NOT RUN" in capsys.readouterr().out


@pytest.mark.skipif(sys.platform != "linux", reason="the launcher is for Linux")
@pytest.mark.parametrize(("failing", "code"), [("-c", 0), ("pytest", 1), ("nothing", 0)])
def test_a_broken_set_up_skips_but_a_failed_test_fails(tmp_path, capsys, failing, code):
    launcher = tmp_path / "launcher"
    launcher.write_text(f'#!/bin/sh\ncase " $* " in *" {failing} "*) exit 1;; esac\n')
    launcher.chmod(0o755)
    assert wine.test([], launcher) == code
    assert ("WERE NOT RUN" in capsys.readouterr().out) == (failing == "-c")
