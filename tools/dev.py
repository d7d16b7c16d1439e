"""Hitchpoint's development commands. Each sets up what it needs, in .dev/."""

from __future__ import annotations

import argparse
import subprocess
import sys

from environment import BLENDERS, ROOT, SetUpError, prepare

COMMANDS = {
    "demo": "build, bake and render a demo (NAME, or the loop) into dist/demo/",
    "test": "run ruff, mypy and the tests; further arguments go to pytest.\n"
    f"{'':15}--window: those in a real window. --windows: the Windows zip, under Wine",
    "build": "write validated zips for Windows, macOS and Linux into dist/",
    "bench": "run the benchmarks (all, or those NAMEd)",
    "fuzz": "try damaged files and random operators (files or operators, --seed, --count)",
    "schemas": "write the JSON Schemas, the manual's settings tables and the icon again",
    "pin": "list the interface of a release (COMMIT), which the tests then hold us to",
    "screenshots": "take the manual's screenshots again, in a real window",
}


def main() -> int:
    listing = "\n".join(f"  {name:12} {text}" for name, text in COMMANDS.items())
    parser = argparse.ArgumentParser(
        description=f"{__doc__}\n\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("command", choices=COMMANDS)
    parser.add_argument(
        "--blender", choices=BLENDERS, help="by default, the newest for this Python"
    )
    options, rest = parser.parse_known_args()
    try:
        python = prepare(options.blender)
    except SetUpError as error:
        print(error, file=sys.stderr)
        return 2
    return subprocess.call(
        [str(python), str(ROOT / "tools" / "tasks.py"), options.command, *rest], cwd=ROOT
    )


if __name__ == "__main__":
    sys.exit(main())
