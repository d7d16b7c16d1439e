"""Writes the listing of a release, from that commit's own code and manual."""

from __future__ import annotations

import argparse
import importlib
import json
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path

from environment import ROOT, SetUpError, run_quietly

from . import Listing, blender, commands, core

FOLDER = ROOT / "tests" / "fixtures" / "interface"


def listing(package: str, page: str | None = None) -> Listing:
    """Lists the interface of a package that is registered in Blender. See `core.names` for `page`."""
    parts = (
        blender.operators(),
        blender.properties(),
        core.names(package, page),
        commands.commands(package),
    )
    return {key: value for part in parts for key, value in part}


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="dev.py pin")
    parser.add_argument("commit", help="a release's tag or commit")
    commit = parser.parse_args(arguments).commit
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # Under another name, so that the working tree's package can't stand in for it.
        source, archive = Path(scratch, "released"), Path(scratch, "released.zip")
        run_quietly(["git", "-C", str(ROOT), "archive", "-o", str(archive), commit])
        shutil.unpack_archive(archive, source)
        version = tomllib.loads((source / "blender_manifest.toml").read_text("utf-8"))["version"]
        path = FOLDER / f"{version}.json"
        if path.exists():
            raise SetUpError(f"{path} exists, and a release's listing is never written again.")
        sys.path.insert(0, scratch)
        importlib.import_module(source.name).register()
        facts = listing(source.name, (source / "docs" / "python.md").read_text("utf-8"))
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in facts.items()]
    FOLDER.mkdir(exist_ok=True)
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8", newline="\n")
    print(f"{path}: {len(facts):,} facts")
    return 0
