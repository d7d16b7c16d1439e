"""Values as GameMaker's language writes them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any


def text(value: str) -> str:
    """Returns a string literal on one line. It avoids GML's \\u escape, which has no fixed length."""
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
    parts = (escapes.get(c) or (c if c.isprintable() else f'" + chr({ord(c)}) + "') for c in value)
    return '"' + "".join(parts) + '"'


def literal(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return text(value)
    if isinstance(value, list):
        return "[" + ", ".join(map(literal, value)) + "]"
    return f"{value:.7f}".rstrip("0").rstrip(".")  # GML has no exponents.


def struct(values: list[float]) -> str:
    members = (f"{key}: {literal(v)}" for key, v in zip("xyzw", values, strict=False))
    return "{" + ", ".join(members) + "}"


def placed(point: Mapping[str, Any]) -> str:
    return f"position: {struct(point['position'])}, rotation: {struct(point['rotation'])}"
