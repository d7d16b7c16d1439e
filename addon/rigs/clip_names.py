"""Telling from its name what an action is a clip of."""

from __future__ import annotations

import re
from collections.abc import Iterable

_ELSEWHERE = (
    r"back\w*|strafe|left|right|crouch\w*|start|stop|end|turn\w*|to|attack|death|die|stairs"
)
_NOT_A_SEAT = r"floor|ground|lie|lying|crouch\w*"
# For each clip: the words that name it, the best first, and the words that rule it out.
_WORDS = {
    "idle": (
        ("idle", "stand|standing"),
        rf"{_ELSEWHERE}|{_NOT_A_SEAT}|up|sit\w*|seated|jump\w*|fall\w*|air|swim\w*|driv\w+",
    ),
    "walk": (("walk|walking|walkcycle",), _ELSEWHERE),
    "run": (("run|running|runcycle", "jog|jogging", "sprint|sprinting"), rf"{_ELSEWHERE}|jump\w*"),
    "fall": (
        ("fall|falling", "jump (idle|loop)|in air|airborne", "air jump"),
        rf"{_ELSEWHERE}|land\w*|anticipation|down|flat",
    ),
    "sit": (
        (r"(sit|sitting|seated)( \w+)? (idle|loop)", "sit|sitting|seated", "drive|driving"),
        rf"{_ELSEWHERE}|{_NOT_A_SEAT}|down|up|stand\w*|enter\w*|exit\w*",
    ),
    "enter": ((r"sit( \w+)? down|sitdown|stand to sit", "enter|entering|get in"), _NOT_A_SEAT),
    "leave": (
        (r"sit( \w+)? (stand up|standup)|sit to stand", "exit|exiting|leave|get out", "stand up"),
        _NOT_A_SEAT,
    ),
}


def _words(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)).lower()


def best_name(clip: str, names: Iterable[str]) -> str | None:
    """Returns the name that best says that it is this clip, with the fewest other words."""
    wanted, unwanted = _WORDS[clip]
    spelt = {name: _words(name) for name in names}
    allowed = [name for name, words in spelt.items() if not re.search(rf"\b({unwanted})\b", words)]
    for pattern in wanted:
        if found := [name for name in allowed if re.search(rf"\b({pattern})\b", spelt[name])]:
            return min(found, key=lambda name: (spelt[name].count(" "), name))
    return None
