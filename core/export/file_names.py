"""Users' names as the names of files."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

# Windows refuses these, and Godot and Unity skip what starts with a dot.
_FORBIDDEN = re.compile(r'[<>:"/\\|?*%\x00-\x1f\x7f]|^[. ]|[. ~]$')
_DEVICE = re.compile(r"^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)
_MOST_BYTES = 200


def file_stems(names: Iterable[str]) -> list[str]:
    """Returns a file's name for each, with no ending: as near as every system allows, and no two alike."""
    names = list(names)
    cut = (name.encode()[:_MOST_BYTES].decode(errors="ignore") for name in names)
    stems = [_DEVICE.sub(r"\1_", _FORBIDDEN.sub("_", name)) or "_" for name in cut]
    taken: set[str] = set()
    # A name that needs no change has first claim to itself.
    for index in sorted(range(len(names)), key=lambda index: stems[index] != names[index]):
        stem, number = stems[index], 1
        while _folded(stems[index]) in taken:
            number += 1
            stems[index] = f"{stem}_{number}"
        taken.add(_folded(stems[index]))
    return stems


def _folded(stem: str) -> str:
    return unicodedata.normalize("NFC", stem).casefold()
