"""Lists whose rows, when they don't fit, give up the words that they share with their neighbours."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import blf
import bpy
from bpy.types import Context, PropertyGroup, UILayout

# In pixels, before the interface's scale: the panel's margins, the scroll bar and a row's icon.
_MARGINS = 100
_NEIGHBOURS = 6  # On each side: as many rows as a list shows at once.
# A number keeps its sign, its decimals and its unit, since a part of it would say something else.
_NUMBER = r"[-−+]?\d+(?:[.,]\d+)*(?: (?:[cm]?m|[gsN])\b)?"
_GAP = r"(?:(?![-−+]\d)[\W_])"
_WORD = re.compile(rf"(?:[A-Z]?[a-z]+|{_NUMBER}|[^\W\d_]+)(?:'s)?{_GAP}*|{_GAP}+")
# Little words that mean nothing once their neighbour has gone.
_CUT = re.compile(r"(?:(?:\b(?:a|at|by|for|in|is|of|on|the|to) )*…)+")


def shorten(text: str, others: Sequence[str], fits: Callable[[str], bool]) -> str:
    """Returns a text that fits, with "…" for the words that do least to tell it from the others.

    Of words that are equally common, the later ones go first. A leading number stays.
    """
    words = _WORD.findall(text)
    uses = Counter(word for other in others for word in set(_WORD.findall(other)))
    first = 1 if text[:1].isdigit() else 0
    order = sorted(range(first, len(words)), key=lambda at: (uses[words[at]], at), reverse=True)
    for at in order[:-1]:
        if fits(text):
            break
        words[at] = "…"
        text = _CUT.sub("…", "".join(words))
    return text


class ListRows(bpy.types.UIList):
    """A list whose subclass only has to give a row's text, and draw the row."""

    shows = ""  # The name of the collection that it shows.
    reserved = 0  # The pixels that buttons beside the text take.

    def draw_item(  # type: ignore[override]
        self, context: Context, layout: UILayout, data: PropertyGroup, item: PropertyGroup,
        icon: int, active_data: PropertyGroup, name: str, index: int = 0,
    ) -> None:  # fmt: skip
        text = self.row_text(item)
        if context.region:
            scale = context.preferences.system.ui_scale
            room = context.region.width - (_MARGINS + self.reserved) * scale
            blf.size(0, context.preferences.ui_styles[0].widget.points * scale)

            def fits(shown: str) -> bool:
                return bool(blf.dimensions(0, shown)[0] <= room)

            if not fits(text):
                near = getattr(data, self.shows)[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS]
                text = shorten(text, [self.row_text(each) for each in near], fits)
        self.draw_row(layout, item, text)

    @staticmethod
    def row_text(item: Any) -> str:
        """Returns a row's whole text."""
        raise NotImplementedError

    @staticmethod
    def draw_row(layout: UILayout, item: Any, text: str) -> None:
        """Draws a row, with as much of its text as fits."""
        raise NotImplementedError


def list_view(
    layout: UILayout, view: type[ListRows], owner: PropertyGroup, index: str, rows: int, most: int
) -> None:
    """Draws a list of `owner`'s, from `rows` to `most` rows high. `index` names its active row."""
    layout.template_list(
        view.__name__, "", owner, view.shows, owner, index, rows=rows, maxrows=most
    )
