"""The facts about the parser behind both `hitchpoint` and `blender --command hitchpoint`."""

from __future__ import annotations

import argparse
import importlib

from . import Facts


def commands(package: str) -> Facts:
    return _parser("command hitchpoint", importlib.import_module(f"{package}.core.cli")._parser())


def _parser(path: str, parser: argparse.ArgumentParser) -> Facts:
    yield path, "command"
    # argparse has no public way to list what it accepts.
    positional = [action for action in parser._actions if not action.option_strings]
    names = {action: [f"argument {n}"] for n, action in enumerate(positional, 1)}
    names |= {each: [*each.option_strings] for each in parser._actions if each.option_strings}
    yield f"{path} requires", [names[action][0] for action in names if action.required]
    for action, spellings in names.items():
        if isinstance(action, argparse._SubParsersAction):
            for name, command in action.choices.items():
                yield from _parser(f"{path} {name}", command)
            continue
        for name in spellings:
            takes = "switch" if action.nargs == 0 else getattr(action.type, "__name__", "str")
            yield f"{path} {name}", takes
            if not action.required and action.nargs != 0:
                yield f"{path} {name} default", action.default
            for choice in action.choices or ():
                yield f"{path} {name} choice {choice}", True
