"""Our settings under a node's `extras.hitchpoint`. The node itself holds the name and the pose."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ....core import files
from ....core.errors import InvalidValueError
from ....core.export.conversion import read_back, written
from ....core.export.spaces import SPACES, CoordinateSpace
from ....core.scenario.bodies import BodySettings, Named
from ....core.scenario.kinds import ENTITY_LISTS
from ....core.scenario.shapes import Sphere
from ....core.settings.declaration import read_value, settings_of
from ....core.settings.value_types import Choice, shown, within
from ...properties.objects import SHAPES

KEY = "hitchpoint"
_CLASSES = {cls.noun.replace(" ", "_"): cls for cls in ENTITY_LISTS.values()}
_FROM_THE_SCENE = ("name", "body", "position", "rotation", "shape", "parent")
_FROM_THE_SCENE += ("track", "local_track", "nodes", "node_tracks")  # type: ignore[assignment]
_SHAPE = Choice(**{item[0].lower(): "" for item in SHAPES})


class Stored(NamedTuple):
    settings: Named
    shape: str | None


def extras_of(settings: Named, space: CoordinateSpace, shape: str | None) -> dict[str, Any]:
    head = {
        "version": files.FORMAT_VERSION,
        "kind": settings.noun.replace(" ", "_"),
        "space": space.name,
    }
    return {
        **head,
        **({"shape": shape.lower()} if shape else {}),
        **written(settings, space, _FROM_THE_SCENE),
    }


def read_extras(name: str, data: Any) -> Stored:
    try:
        if not isinstance(data, Mapping) or data.get("version") != files.FORMAT_VERSION:
            version = data.get("version") if isinstance(data, Mapping) else None
            raise InvalidValueError(
                f"version must be {files.FORMAT_VERSION}, not {shown(version)}; "
                "if that is newer, update Hitchpoint"
            )
        values = {key: value for key, value in data.items() if key != "version"}
        cls = _CLASSES[
            read_value("kind", Choice(**dict.fromkeys(_CLASSES, "")), values.pop("kind", None))
        ]
        space = read_value("space", Choice(gltf="", blender=""), values.pop("space", "gltf"))
        shape = (
            read_value("shape", _SHAPE, values.pop("shape", "hull")).upper()
            if cls is BodySettings
            else None
        )
        # Stand-ins for what comes from the scene, so that the rest can be checked.
        filler = {"name": name, "body": name, "shape": Sphere(radius=1.0)}
        values = read_back(cls, values, SPACES[space.upper()])
        values.update({key: value for key, value in filler.items() if key in settings_of(cls)})
        return Stored(cls.from_dict(values), shape)
    except InvalidValueError as error:
        raise within(f'the extras of node "{name}"', error) from None
