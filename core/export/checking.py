"""The `check` command: many files in, and one report out."""

from __future__ import annotations

import glob
import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from .. import files
from ..errors import HitchpointError
from ..scenario.problems import Problem

FORMAT = "hitchpoint.check"


class Checked(NamedTuple):
    """One file's problems, or the error that kept it from being checked."""

    path: str
    problems: list[Problem]
    error: str | None = None


def check_files(
    given: Sequence[str], problems_of: Callable[[str], list[Problem]], as_json: bool
) -> int:
    """Checks and reports on files, folders and wildcards. Returns 0, 1 for problems or 2 for an error."""
    paths = list(dict.fromkeys(path for each in given for path in _expanded(each)))
    results = []
    for path in paths:
        try:
            with _output_aside():
                results.append(Checked(path, problems_of(path)))
        except HitchpointError as error:
            results.append(Checked(path, [], str(error)))
        if not as_json:
            _print(results[-1], named=len(paths) > 1)
    if as_json:
        entries = [
            {"path": path, "error": error, "problems": [each._asdict() for each in problems]}
            for path, problems, error in results
        ]
        print(json.dumps({**files.header(FORMAT), "files": entries}, indent=2))
    return max(2 if each.error else int(bool(each.problems)) for each in results)


def _expanded(path: str) -> list[str]:
    """Returns the files that an argument means. Windows leaves wildcards to the program."""
    if os.path.isfile(path):
        return [path]
    pattern = os.path.join(glob.escape(path), "**", "*.blend") if os.path.isdir(path) else path
    return sorted(glob.glob(pattern, recursive=True)) or [path]


def _print(result: Checked, named: bool) -> None:
    start = f"hitchpoint: {result.path}:" if named else "hitchpoint:"
    if result.error:
        print(start, result.error, file=sys.stderr)
    for problem in result.problems:
        print(start, "warning:", problem.message, file=sys.stderr)


@contextmanager
def _output_aside() -> Iterator[None]:
    """Sends standard output to standard error, since Blender prints there as it opens a file."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)
