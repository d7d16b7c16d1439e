"""What a model's name says that it is. By shape alone a coffee table is a bench, and a crate a stool."""

from __future__ import annotations

import re
from enum import Flag, auto

from ..scene.instances import ObjectInstance


class NameHints(Flag):
    """The sorts of thing that a name speaks of."""

    NOTHING = 0
    SEAT = auto()
    BED = auto()
    OTHER = auto()


_SEATS = re.compile(
    r"(arm|deck|high|wheel)?chair|(bar|foot)?stool|bench|sofa|couch|settee|(love)?seat|ottoman"
    r"|pouf(fe)?|throne|pew|recliner|lounger|chaise"
)
_BEDS = re.compile(r"(bunk|day)?bed|mattress|bunk|cot")
# These leave a doubt beside a word for a seat: a bed cabinet is no bed, though a desk chair is a chair.
_FURNITURE = re.compile(
    r"(side|coffee)?table|(book)?shel(f|ve)|bookcase|cabinet|cupboard|dresser|drawer|wardrobe"
    r"|nightstand|lamp"
)
_OTHERS = re.compile(
    r"desk|counter|wall|floor|tile|stair(case)?|rug|book|plant|cactus|pillow|door|window|pillar"
    r"|column|barrier|fence|roof|sink|stove|oven|fridge|microwave|hood|kitchen|washer|dryer|box|crate"
    r"|barrel|keg|chest|trunk|coin|plate|bottle|candle|pictureframe|tv|television|speaker|trashcan"
    r"|rubble|ground|workbench|bath(tub)?"
)


def named(name: str) -> NameHints:
    """Returns what the words of a name speak of."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    stems = [stem for word in words for stem in (word, word.removesuffix("s"))]
    found = NameHints.NOTHING
    for pattern, sort in (
        (_SEATS, NameHints.SEAT),
        (_BEDS, NameHints.BED),
        (_FURNITURE, NameHints.OTHER),
    ):
        if any(map(pattern.fullmatch, stems)):
            found |= sort
    return NameHints.OTHER if not found and any(map(_OTHERS.fullmatch, stems)) else found


def model_named(root: ObjectInstance) -> NameHints:
    """Goes by the name of a model or its collection, or else by those of its parts and their meshes."""
    collection = root.obj.instance_collection
    own = named(f"{root.obj.name} {collection.name if collection else ''}")
    objects = (part.obj for part in root.parts() if part.obj.data)
    parts = {named(obj.name) or named(obj.data.name) for obj in objects}
    if own & ~NameHints.OTHER:
        return own
    if not own and len(parts) == 1:
        return parts.pop()
    # Chairs may be parented to their table, and a vehicle has seats among its parts.
    seats = NameHints(
        sum({each.value for each in parts if each in (NameHints.SEAT, NameHints.BED)})
    )
    return own | seats if own else NameHints.NOTHING
