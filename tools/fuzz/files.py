"""Damages a sound file, reads it, and uses whatever is read."""

from __future__ import annotations

import copy
import functools
import json
import math
import random
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from environment import ROOT

from hitchpoint.core import HitchpointError, Recording, Scenario, analyze, find_problems, simulate
from hitchpoint.core.export.differences import differences
from hitchpoint.core.export.loading import AttachmentsFile, read_attachments_file
from hitchpoint.core.export.rules import ProjectRules
from hitchpoint.core.export.targets import TARGETS, export
from hitchpoint.core.scenario.presets import Preset

JUNK: list[Any] = [
    None, True, False, -1, 0, -0.0, 1, 2, 3, 0.5, 1e-4, 1e-7, 1e-30, 5e-324, 89, 180, -180, 1e3, 1e4,
    1e6, -1e6, 1e9, 1e12, 1e300, 10**400, math.nan, math.inf, "", " ", "1", "none", "DYNAMIC",
    "\ud800", "\0", "é\n'\"", "x" * 5000, [], {}, [[]], [None], [0, 0], [0, 0, 0], [0, 0, 0, 0],
    [1e6] * 3, [1e-4] * 3, [[0, 0, 0]] * 4,
    {"type": "none"}, {"type": "compound", "shapes": []}, {"body": None},
]  # fmt: skip


@functools.cache
def _sound(sort: str) -> str:
    """The file beside this one has all that is new. Any other sort is as it was released."""
    path = Path(__file__).with_name(f"{sort}.json")
    path = path if path.exists() else ROOT / "tests/fixtures/v1" / path.name
    return path.read_text(encoding="utf-8")


def _slots(value: Any) -> Iterator[tuple[Any, Any]]:
    """Yields each container and key in a file's data, but only the first few of a long list."""
    if not isinstance(value, dict | list):
        return
    for key in value if isinstance(value, dict) else range(min(len(value), 8)):
        yield value, key
        yield from _slots(value[key])


def _damage(data: Any, rng: random.Random) -> None:
    slots = list(_slots(data))
    (holder, key), (donor, donor_key), roll = rng.choice(slots), rng.choice(slots), rng.random()
    value = holder[key]
    if roll < 0.3 and type(value) in (int, float) and abs(value) < 1e300:
        holder[key] = (value or 1) * rng.choice((-1, 1e-6, 1e-3, 0.1, 10, 1e3, 1e5))
    elif roll < 0.4:
        del holder[key]
    elif roll < 0.45 and isinstance(holder, list):
        holder.append(copy.deepcopy(value))
    elif roll < 0.55 and isinstance(holder, dict) and isinstance(donor, dict):
        holder[donor_key] = copy.deepcopy(donor[donor_key])
    elif roll < 0.7:
        alike = [each[at] for each, at in slots if type(each[at]) is type(value)]
        holder[key] = copy.deepcopy(rng.choice(alike))
    else:
        holder[key] = copy.deepcopy(rng.choice(JUNK))


def _damaged(sort: str, rng: random.Random) -> bytes:
    data = json.loads(_sound(sort))
    for _ in range(rng.choice((1, 1, 1, 2, 4))):
        _damage(data, rng)
    raw = bytearray(json.dumps(data).encode(rng.choice(("utf-8",) * 8 + ("utf-8-sig", "utf-16"))))
    if rng.random() < 0.08:
        at = rng.randrange(len(raw))
        raw[at : at + rng.choice((0, 1, 9, len(raw)))] = rng.choice(
            (rng.randbytes(2), b"[" * 9999, b"")
        )
    return bytes(raw)


def _scenario(path: Path, rng: random.Random) -> None:
    scenario = Scenario.load(path)
    find_problems(scenario)
    if (
        scenario.world.last_tick * max(1, 60 / scenario.world.rate) <= 120
    ):  # A long run is no fault.
        recording = simulate(scenario)
        recording.save(path.with_suffix(".out"))
        if rng.random() < 0.1:
            analyze(scenario, recording).save(path.with_suffix(rng.choice((".csv", ".html"))))


@functools.cache
def _sound_attachments() -> AttachmentsFile:
    return read_attachments_file(Path(__file__).with_name("attachments.json"))


def _attachments(path: Path, rng: random.Random) -> None:
    found = read_attachments_file(path)
    differences(_sound_attachments(), found)
    export(found.attachments, path.with_suffix(".out"), rng.choice(list(TARGETS)))


def _obeyed(rules: ProjectRules) -> None:
    rules.broken_by(_sound_attachments().attachments)


READERS: dict[str, Callable[[Path, random.Random], None]] = {
    "scenario": _scenario,
    "people": _scenario,
    "attachments": _attachments,
    "rules": lambda path, _: _obeyed(ProjectRules.load(path)),
    "recording": lambda path, _: Recording.load(path).save(path.with_suffix(".out")),
    "preset": lambda path, _: Preset.load(path).save(path.with_suffix(".out")),
}


def try_one(sort: str, seed: int, folder: Path) -> str:
    rng, path = random.Random(seed), folder / "damaged.json"
    path.write_bytes(_damaged(sort, rng))
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # numpy only warns of a NaN in the making.
        try:
            READERS[sort](path, rng)
        except HitchpointError as error:
            # The checks are meant to keep a panic from ever happening.
            if "physics engine failed" in str(error):
                raise
            return "refused"
    return "read"
