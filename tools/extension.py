"""Builds the extension's zips with Blender's own builder, and installs one into the bpy module."""

from __future__ import annotations

import hashlib
import importlib.util
import os
import platform
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from environment import ROOT, WORK, SetUpError, run_quietly

MODULE = "bl_ext.user_default.hitchpoint"
SHIPPED = (
    "blender_manifest.toml",
    "__init__.py",
    "LICENSE",
    "licenses",
    "addon",
    "core",
    "operators",
    "panels",
)
THIS_PLATFORM = {"Windows": "windows_x64", "Darwin": "macos_arm64"}.get(
    platform.system(), "linux_x64"
)


def engine_wheels() -> list[Path]:
    """Downloads those that are missing, and checks each against its recorded hash."""
    folder, wheels = WORK / "wheels", []
    for line in (ROOT / "tools" / "engine-wheels.txt").read_text().splitlines():
        digest, name = line.split()
        package, version, *_, tags = name.removesuffix(".whl").split("-")
        wheel = folder / name
        if not wheel.exists():
            command = [
                sys.executable,
                "-m",
                "pip",
                "download",
                "-q",
                "--no-deps",
                "-d",
                str(folder),
            ]
            command += ["--only-binary", ":all:", "--platform", tags.split(".")[-1]]
            run_quietly([*command, f"{package}=={version}"])
        if hashlib.sha256(wheel.read_bytes()).hexdigest() != digest:
            wheel.unlink()
            raise SetUpError(f"{name} isn't the wheel that tools/engine-wheels.txt records.")
        wheels.append(wheel)
    return wheels


def build(output: Path) -> list[Path]:
    """A validated zip for each platform."""
    spec = importlib.util.find_spec("bpy")
    if spec is None or spec.origin is None:
        raise SetUpError("Run this through tools/dev.py, which installs bpy.")
    scripts = next(Path(spec.origin).parent.glob("*/scripts"))
    builder = [sys.executable, str(scripts / "addons_core/bl_pkg/cli/blender_ext.py")]
    # Without this, tags go unchecked.
    tags = ["--valid-tags", str(scripts / "modules/_bpy_internal/extensions/tags.py")]
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        source, built = Path(scratch, "source"), Path(scratch)
        (source / "wheels").mkdir(parents=True)
        for name in SHIPPED:
            if (ROOT / name).is_dir():
                shutil.copytree(
                    ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__")
                )
            else:
                shutil.copy(ROOT / name, source)
        for wheel in engine_wheels():
            shutil.copy(wheel, source / "wheels")
        where = ["--source-dir", str(source), "--output-dir", str(built)]
        run_quietly([*builder, "build", "--split-platforms", *where, *tags])
        zips = sorted(built.glob("*.zip"))
        for path in zips:
            run_quietly([*builder, "validate", str(path), *tags])
        return [Path(shutil.copy(path, output)) for path in zips]


def zip_for_this_platform(zips: list[Path]) -> Path:
    return next(path for path in zips if THIS_PLATFORM in path.name)


def install(scratch: Path, archive: Path | None = None) -> Any:
    """Starts bpy with its user folder in `scratch`, installs the zip there, and returns bpy."""
    archive = archive or zip_for_this_platform(build(scratch / "dist"))
    (scratch / "blender").mkdir(parents=True, exist_ok=True)
    os.environ["BLENDER_USER_RESOURCES"] = str(scratch / "blender")
    bpy: Any = importlib.import_module("bpy")
    bpy.ops.extensions.package_install_files(
        filepath=str(archive.resolve()), repo="user_default", enable_on_install=True
    )
    if MODULE not in bpy.context.preferences.addons:
        raise SetUpError(f"Blender couldn't enable {archive}; see the messages above.")
    return bpy
