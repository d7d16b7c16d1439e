"""The `hitchpoint` command. Whoever starts it supplies the part that needs Blender."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Sequence

from . import Problem, Scenario, analyze, find_problems, simulate
from .analysis.guides import PRESETS, RideGuides
from .analysis.report import check_name, check_riders
from .errors import FileError, HitchpointError, RefusedError
from .export.checking import check_files
from .export.differences import differences
from .export.loading import read_attachments_file
from .export.rules import ProjectRules
from .export.targets import KIT_TARGETS, TARGETS
from .settings.declaration import read_value
from .settings.value_types import Number

BlendCommand = Callable[[argparse.Namespace], list[Problem]]


def no_blender(options: argparse.Namespace) -> list[Problem]:
    """Refuses a command that reads a .blend file, where Blender isn't installed."""
    raise RefusedError(
        f'{options.command} needs Blender: install with the "blender" extra, as in pip install '
        '".[blender]", or use blender --command hitchpoint'
    )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hitchpoint", description="Simulate and export attachments."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    command = commands.add_parser("simulate", help="run a scenario file and write its recording")
    command.add_argument("scenario", metavar="SCENARIO", help="a hitchpoint.scenario JSON file")
    command.add_argument("-o", "--output", metavar="RECORDING", required=True, help="file to write")
    command = commands.add_parser("export", help="write a .blend file's attachment data")
    command.add_argument("blend", metavar="BLEND")
    targets = [name.lower() for name in TARGETS]
    command.add_argument("--target", type=str.lower, choices=targets, default="blender")
    command.add_argument("--collection", metavar="NAME", help="only this collection")
    command.add_argument("-o", "--output", metavar="FILE", required=True, help="file to write")
    command = commands.add_parser("kit", help="write each of a .blend file's assets by itself")
    command.add_argument("blend", metavar="BLEND")
    targets = [name.lower() for name in KIT_TARGETS]
    command.add_argument("--target", type=str.lower, choices=targets, default="gltf")
    command.add_argument("-o", "--output", metavar="FOLDER", required=True, help="where to write")
    command = commands.add_parser("check", help="list files' problems; exits 1 if they have any")
    command.add_argument(
        "files",
        metavar="FILE",
        nargs="+",
        help=".blend files, folders of them, or attachments files",
    )
    command.add_argument("--rules", metavar="RULES", help="the socket types and names to allow")
    command.add_argument("--json", action="store_true", help="print the result as JSON")
    command = commands.add_parser(
        "diff", help="list what changed between two attachments files; exits 1 if anything did"
    )
    command.add_argument("old", metavar="A")
    command.add_argument("new", metavar="B")
    command = commands.add_parser(
        "report", help="write what the riders feel and hit, as CSV or a page"
    )
    command.add_argument("source", metavar="SOURCE", help="a scenario or a .blend file")
    command.add_argument(
        "-o", "--output", metavar="FILE", required=True, help="a .csv or .html file"
    )
    command.add_argument(
        "--limits",
        type=str.lower,
        choices=PRESETS,
        help="by default thrill, or a .blend file's own",
    )
    command.add_argument("--fps", type=float, default=24.0, help="for a scenario's frame numbers")
    return parser


def main(arguments: Sequence[str] | None = None, with_blender: BlendCommand = no_blender) -> int:
    """Runs the command. Returns 0, or 1 if `check` or `diff` found something, or 2 after an error."""
    options = _parser().parse_args(arguments)
    given = vars(options)
    if options.command == "report" and options.source.lower().endswith(".blend"):
        options.blend = options.source
    source = given.get("blend") or given.get("scenario") or given.get("source", "")
    output = given.get("output", "")
    try:
        if options.command == "check":
            return _check(options, with_blender)
        if options.command == "diff":
            return _diff(options.old, options.new)
        if os.path.exists(source) and os.path.exists(output) and os.path.samefile(source, output):
            raise FileError(f"{output} is the input itself; choose another file to write")
        if options.command == "report":
            check_name(output)
        if "blend" in given:
            problems = with_blender(options)
        elif options.command == "report":
            problems = _report(options)
        else:
            problems = _simulate(source, output)
    except HitchpointError as error:
        print(f"hitchpoint: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print("hitchpoint: out of memory; shorten the duration or lower the rate", file=sys.stderr)
        return 2
    for problem in problems:
        print(f"hitchpoint: warning: {problem.message}", file=sys.stderr)
    return 0


def _check(options: argparse.Namespace, with_blender: BlendCommand) -> int:
    rules = ProjectRules.load(options.rules) if options.rules is not None else ProjectRules()

    def problems_of(path: str) -> list[Problem]:
        if path.lower().endswith(".json"):
            return rules.broken_by(read_attachments_file(path).attachments)
        return with_blender(argparse.Namespace(command="check", blend=path, rules=rules))

    return check_files(options.files, problems_of, options.json)


def _diff(*paths: str) -> int:
    old, new = map(read_attachments_file, paths)
    notes = []
    if old.space != new.space:
        notes.append(
            f"one file is for {old.space} and the other for {new.space}, which is allowed for"
        )
    if old.has_layout != new.has_layout:
        notes.append(
            f"{paths[old.has_layout]} is from version 0.1, so bodies' poses, grabbers and "
            "connections aren't compared"
        )
    for note in notes:
        print(f"hitchpoint: note: {note}", file=sys.stderr)
    lines = differences(old, new)
    # A pipe on Windows may have no way to write a name's letters.
    encoding = sys.stdout.encoding or "utf-8"
    for line in lines:
        print(line.encode(encoding, "backslashreplace").decode(encoding))
    return int(bool(lines))


def _report(options: argparse.Namespace) -> list[Problem]:
    fps = read_value("--fps", Number(0, 10_000, above=True), options.fps)
    scenario = Scenario.load(options.source)
    recording = simulate(scenario)
    check_riders(recording)
    problems = find_problems(scenario) + recording.problems
    report = analyze(scenario, recording, RideGuides.preset(options.limits or "thrill"))
    title = os.path.basename(options.source).partition(".")[0]
    report.save(
        options.output, fps, title=title, warnings=[problem.message for problem in problems]
    )
    return problems


def _simulate(source: str, output: str) -> list[Problem]:
    scenario = Scenario.load(source)
    recording = simulate(scenario)
    recording.save(output)
    return find_problems(scenario) + recording.problems
