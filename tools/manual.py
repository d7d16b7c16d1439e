"""Takes the manual's pictures, by running the scripts in `window/` that act out its guides."""

from __future__ import annotations

import importlib
import itertools
import shutil
import tempfile
from pathlib import Path
from typing import Any

import extension
import window
from environment import ROOT

Image: Any = importlib.import_module("PIL.Image")
ImageChops: Any = importlib.import_module("PIL.ImageChops")

GUIDES = ("furnishing", "kits", "hinging", "driving", "handling", "coasting", "shipping")
NAMES = (*GUIDES, "gallery", "riding", "motion")
IMAGES, SCRIPTS = ROOT / "docs" / "images", ROOT / "tools" / "window"
_NOISE = 10  # Of 255. A pixel that changes by less keeps its colour, which keeps a GIF small.


def main(arguments: list[str]) -> int:
    if unknown := [name for name in arguments if name not in NAMES]:
        print(f"There is no script called {unknown[0]}. They are: {', '.join(NAMES)}.")
        return 2
    for name in arguments or NAMES:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            if name == "motion":
                print(_motion(Path(scratch)))
            elif not _act_out(name, Path(scratch)):
                return 1
    return 0


def _act_out(name: str, folder: Path) -> bool:
    archive = extension.zip_for_this_platform(extension.build(folder / "dist"))
    output = window.run(SCRIPTS / f"{name}.py", archive, folder)
    if name == "shipping" and window.went_well(output):
        output = _play_in_godot(folder)
    print(output)
    if not window.went_well(output):
        return False
    for picture in sorted(folder.glob("*.png")):
        image, target = Image.open(picture).convert("RGB"), IMAGES / f"{picture.stem}.jpg"
        image.thumbnail((1280, 1280), Image.Resampling.LANCZOS)
        image.save(target, quality=85)
        print(target)
    return True


def _play_in_godot(folder: Path) -> str:
    """Plays the project that the shipping guide exported to, and returns what Godot printed."""
    shutil.copy(SCRIPTS / "sitting.gd", folder / "game")
    play = "timeout 200 godot --path game --audio-driver Dummy --fixed-fps 60 -s sitting.gd"
    return window.desktop("godot", folder, f"godot --headless --path game --import; {play}")


def _motion(folder: Path) -> Path:
    """Writes the README's animation."""
    extension.install(folder)
    paths, seconds = importlib.import_module("pictures").film("loop", folder, step=2)
    frames = [Image.open(path).convert("RGB") for path in paths]
    for before, frame in itertools.pairwise(frames):
        red, green, blue = ImageChops.difference(before, frame).split()
        change = ImageChops.lighter(ImageChops.lighter(red, green), blue)
        frame.paste(before, mask=change.point(lambda value: 255 * (value < _NOISE)))
    palette = frames[len(frames) // 2].quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
    target = IMAGES / "loop.gif"
    first.save(target, save_all=True, append_images=rest, duration=round(1000 * seconds), loop=0)
    return target
