"""The `hitchpoint` command that pip installs. It loads Blender only for a command that needs it."""

from __future__ import annotations

import argparse
import importlib.util
import os
import sys

from .core import Problem, cli


def _with_blender(options: argparse.Namespace) -> list[Problem]:
    if importlib.util.find_spec("bpy") is None:
        return cli.no_blender(options)
    import bpy

    from .addon import command, properties

    if not hasattr(bpy.types.Object, "hitchpoint"):  # `check` comes here for each file.
        properties.register()
        # The glTF exporter looks for our hooks among the add-ons that are on.
        bpy.context.preferences.addons.new().module = "hitchpoint"
    return command.run(options)


def main() -> int:
    code = cli.main(None, _with_blender)
    if "bpy" in sys.modules:  # It can hang as Python shuts down.
        sys.stdout.flush()
        sys.stderr.flush()
        # On Windows it counts its unfreed memory aloud, which would spoil a report that is piped.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        os._exit(code)
    return code


if __name__ == "__main__":
    sys.exit(main())
