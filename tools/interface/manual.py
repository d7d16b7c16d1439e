"""Which names docs/python.md mentions."""

from __future__ import annotations

import re


def names_in(text: str) -> set[str]:
    """Each whole name that starts a piece of inline code, or follows a dot in one."""
    spans = re.findall(r"`([^`]+)`", _without_examples(text))
    return {name for span in spans for name in re.findall(r"(?:^|\.)([A-Za-z_]\w*)", span)}


def names_for(owner: str, page: str) -> set[str]:
    """The names on the page, but for those in rows and paragraphs that are about other classes."""
    found: set[str] = set()
    for block in re.split(r"\n(?=[\n|])", _without_examples(page)):
        heading = block.split("|")[1] if block.startswith("|") else block
        classes = {name for name in names_in(heading) if name[0].isupper()}
        if owner in classes or not classes:
            found |= names_in(block)
    return found


def _without_examples(text: str) -> str:
    return re.sub(r"```.*?```", "", text, flags=re.DOTALL)
