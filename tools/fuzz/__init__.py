"""Seeded fuzzing. A case fails on any error that isn't ours, or by hanging, and its seed repeats it."""

from __future__ import annotations

import argparse
import faulthandler
import functools
import importlib
import tempfile
import traceback
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from . import files

COUNTS = {"files": 100_000, "operators": 1000}
_HANG_SECONDS = 120


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="dev.py fuzz")
    parser.add_argument("what", nargs="?", choices=COUNTS, help="by default, both")
    parser.add_argument("--seed", type=int, default=0, help="the first")
    parser.add_argument("--count", type=int)
    options = parser.parse_args(arguments)
    failed = 0
    faulthandler.enable()
    with tempfile.TemporaryDirectory() as scratch:
        for what in [options.what] if options.what else COUNTS:
            seeds = range(options.seed, options.seed + (options.count or COUNTS[what]))
            case = (
                _file_case
                if what == "files"
                else importlib.import_module(f"{__name__}.operators").try_sequence
            )
            failed += _run(what, functools.partial(case, folder=Path(scratch)), seeds)
    return int(failed > 0)


def _file_case(seed: int, folder: Path) -> Counter[str]:
    sorts = ["scenario"] * 4 + ["people"] + ["attachments"] * 3 + ["recording", "preset", "rules"]
    sort = sorts[seed % len(sorts)]
    return Counter([f"{sort} {files.try_one(sort, seed, folder)}"])


def _run(what: str, case: Callable[[int], Counter[str]], seeds: range) -> int:
    outcomes: Counter[str] = Counter()
    for seed in seeds:
        if what == "operators":  # A crash leaves no other way to tell.
            print(f"Seed {seed}", flush=True)
        faulthandler.dump_traceback_later(_HANG_SECONDS, exit=True)
        try:
            outcomes += case(seed)
        except BaseException as error:  # An engine's panic is no Exception.
            if isinstance(error, KeyboardInterrupt):
                raise
            outcomes["FAILED"] += 1
            print(
                f"\nFAILED: {what} --seed {seed} --count 1\n{traceback.format_exc(-6)}", flush=True
            )
    faulthandler.cancel_dump_traceback_later()
    print(
        f"\n{len(seeds):,} cases of {what}:",
        ", ".join(f"{n:,} {key}" for key, n in sorted(outcomes.items())),
    )
    if what == "operators":
        operators = importlib.import_module(f"{__name__}.operators")
        if len(seeds) >= operators.ENOUGH:
            operators.check_reach(outcomes)
    return outcomes["FAILED"]
