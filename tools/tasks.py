"""What each of dev.py's commands does, once inside the environment."""

from __future__ import annotations

import importlib
import os
import shutil
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path

import extension
import wine
from environment import ROOT, SetUpError
from window import NoWindowError

_DEMOS = ROOT / "dist" / "demo"


def _python(*arguments: str, cwd: Path = ROOT) -> int:
    print("$ python -m", *arguments, flush=True)
    return subprocess.call([sys.executable, "-m", *arguments], cwd=cwd)


def check_types() -> int:
    """Runs mypy on a copy, since it needs the package's folder to be called by its name."""
    # Each environment has its own, so that two can be checked at once.
    folder, cache = Path(sys.prefix, "typed"), Path(sys.prefix, "mypy")
    shutil.rmtree(folder, ignore_errors=True)
    for name in ("addon", "core", "operators", "panels"):
        shutil.copytree(ROOT / name, folder / "hitchpoint" / name)
    for name in ("__init__.py", "__main__.py"):
        shutil.copy(ROOT / name, folder / "hitchpoint")
    shutil.copytree(ROOT / "tools", folder, dirs_exist_ok=True)
    options = ["--config-file", str(ROOT / "pyproject.toml"), "--cache-dir", str(cache)]
    return _python("mypy", *options, ".", cwd=folder)


def test(arguments: list[str]) -> int:
    """Runs ruff, mypy and the tests or, with arguments, only the tests that they choose."""
    results = []
    if "--windows" in arguments:
        return wine.test([each for each in arguments if each != "--windows"])
    if "--window" in arguments:
        return _python(
            "pytest", "tests/window", *(each for each in arguments if each != "--window")
        )
    if not arguments:
        results += [_python("ruff", "check"), _python("ruff", "format", "--check"), check_types()]
    results.append(_python("pytest", *arguments))
    return int(any(results))


def build(arguments: list[str]) -> int:
    for path in extension.build(ROOT / "dist"):
        print(path)
    return 0


def schemas(arguments: list[str]) -> int:
    import generated

    for path, content in generated.files().items():
        path.write_bytes(content)
        print(path)
    return 0


def pin(arguments: list[str]) -> int:
    import interface.pin

    return interface.pin.main(arguments)


def demo(arguments: list[str]) -> int:
    """Shows Blender's log only if it fails."""
    names = arguments or ["loop"]
    print(f"Baking and rendering: {', '.join(names)}", flush=True)
    # In a process of its own, since the renderer writes past `sys.stdout`, and may crash.
    result = subprocess.run(
        [sys.executable, __file__, render_demos.__name__, *names],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if result.returncode:
        print(result.stdout, end="", file=sys.stderr)
        return result.returncode
    for name in names:
        stem = _DEMOS / name
        print(f"\nScene:       {stem}.blend\nPicture:     {stem}.png\nAttachments: {stem}.json")
    return 0


def render_demos(arguments: list[str]) -> int:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        extension.install(Path(scratch))
        import pictures

        return pictures.main(arguments, _DEMOS)


def screenshots(arguments: list[str]) -> int:
    import manual

    return manual.main(arguments)


def fuzz(arguments: list[str]) -> int:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        if "files" not in arguments:
            extension.install(Path(scratch))
        return int(importlib.import_module("fuzz").main(arguments))


def bench(arguments: list[str]) -> int:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        extension.install(Path(scratch))
        import benchmarks

        return benchmarks.main(arguments)


TASKS: dict[str, Callable[[list[str]], int]] = {
    task.__name__: task
    for task in (test, build, schemas, pin, demo, render_demos, screenshots, fuzz, bench)
}

if __name__ == "__main__":
    try:
        code = TASKS[sys.argv[1]](sys.argv[2:])
    except (SetUpError, NoWindowError) as error:
        print(error, file=sys.stderr)
        code = 2
    except Exception:  # noqa: BLE001
        traceback.print_exc()
        code = 1
    # The bpy module can hang as Python shuts down.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)
