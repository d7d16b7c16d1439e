"""The commands that read a .blend file: from `hitchpoint`, or from `blender --command hitchpoint`."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

import bpy
from bpy.types import Context

from ..core import cli
from ..core.analysis.guides import PRESETS, RideGuides
from ..core.errors import FileError, RefusedError
from ..core.export.attachments import attachments_document
from ..core.export.rules import ProjectRules
from ..core.export.targets import export
from ..core.jobs import finish
from ..core.scenario.kinds import Kind
from ..core.scenario.problems import Problem
from . import checks
from .bake.resting import to_be_shown
from .blender.state import teardown
from .exchange.kit import export_kit
from .preview.writing import check_previewable
from .properties.generate import values_of
from .properties.objects import kind_of
from .reading.attachments import read_attachments
from .reading.scenario import read_scenario
from .ride.analysing import analyse


def run(options: argparse.Namespace) -> list[Problem]:
    """Opens the command's .blend file, does the command, and returns the problems to print."""
    if not os.path.isfile(options.blend):
        cause = "it has no .blend file" if os.path.isdir(options.blend) else "there is no such file"
        raise FileError(f"can't read {options.blend}: {cause}")
    try:
        # A pipeline mustn't run whatever Python a file carries.
        bpy.ops.wm.open_mainfile(
            filepath=os.path.abspath(options.blend), load_ui=False, use_scripts=False
        )
    except RuntimeError as error:
        raise FileError(
            f"can't read {options.blend} as a .blend file: {str(error).strip()}"
        ) from error
    context = bpy.context
    if options.command == "report":
        guides = RideGuides.merged(
            values_of(context.scene.hitchpoint.ride), PRESETS.get(options.limits, {})
        )
        analysed = finish(analyse(context.scene, context.view_layer, guides))
        analysed.save(options.output, context.scene)
        return [Problem("", warning) for warning in analysed.warnings]
    if options.command == "kit":
        folder = Path(os.path.abspath(options.output))
        return export_kit(context.scene, context.view_layer, folder, options.target.upper())[1]
    only = None
    if getattr(options, "collection", None):
        if options.collection not in bpy.data.collections:
            raise RefusedError(f'{options.blend} has no collection "{options.collection}"')
        only = set(bpy.data.collections[options.collection].all_objects)
    if options.command == "export":
        attachments, problems = read_attachments(context.scene, context.view_layer, only)
        return problems + export(attachments, options.output, options.target.upper())
    problems = _check(context, options.rules)
    for scene in bpy.data.scenes:
        if scene != context.scene and any(kind_of(obj) != Kind.NONE for obj in scene.objects):
            with context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
                found = _check(context, options.rules)
            problems += (
                Problem(each.subject, f'scene "{scene.name}": {each.message}') for each in found
            )
    return problems


def _check(context: Context, rules: ProjectRules) -> list[Problem]:
    attachments, problems = read_attachments(context.scene, context.view_layer)
    findings = checks.find_at_start(context)
    reading = finish(read_scenario(context.scene, context.view_layer))
    check_previewable(to_be_shown(reading))
    more = reading.problems + problems + attachments_document(attachments)[1]
    more += rules.broken_by(attachments)
    return list(dict.fromkeys([Problem(each.subject, each.message) for each in findings] + more))


def _from_blender(arguments: list[str]) -> int:
    try:
        return cli.main(arguments, run)
    except SystemExit as leaving:  # From --help, or wrong arguments.
        return int(leaving.code or 0)


def register() -> None:
    handle = bpy.utils.register_cli_command("hitchpoint", _from_blender)  # type: ignore[func-returns-value]
    teardown.callback(bpy.utils.unregister_cli_command, handle)
