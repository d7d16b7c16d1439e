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
from ....core.scenario.rails import RailSettings, TrainSettings
from ....core.scenario.shapes import Sphere
from ....core.settings.declaration import read_value, settings_of
from ....core.settings.value_types import Choice, shown, within
from ...properties.objects import SHAPES

KEY = "hitchpoint"
_PREVIEW_ONLY = RailSettings, TrainSettings
_CLASSES = {
    cls.noun.replace(" ", "_"): cls for cls in ENTITY_LISTS.values() if cls not in _PREVIEW_ONLY
}
_FROM_THE_SCENE: tuple[str, ...] = ("name", "body", "position", "rotation", "shape", "parent")
_FROM_THE_SCENE += ("export_name", "track", "local_track", "nodes", "node_tracks", "drawn_shape")
_FROM_THE_SCENE += ("clips",)
_FROM_THE_SCENE += ("posed", "flesh", "palms", "animation", "unbending", "ragdoll_shapes", "node")
# What a node's extras may have for an engine's sake, and an import doesn't need.
_NOT_SETTINGS = "version", "name", "asset", "feet", "hips"
_SHAPE = Choice(**{item[0].lower(): "" for item in SHAPES})


class Stored(NamedTuple):
    """A node's settings and, for a body, the type of shape to fit to its mesh."""

    settings: Named
    shape: str | None


def marker(kind: str) -> dict[str, object]:
    """Returns the keys that all our extras start with."""
    return {"version": files.FORMAT_VERSION, "kind": kind}


def extras_of(settings: Named, space: CoordinateSpace, shape: str | None) -> dict[str, Any]:
    """Returns the JSON for an entity's settings, in the file's coordinate space."""
    head = {**marker(settings.noun.replace(" ", "_")), "space": space.name}
    if shape:
        head["shape"] = shape.lower()
    without = _FROM_THE_SCENE if getattr(settings, "bone", None) else (*_FROM_THE_SCENE, "bone")
    return {**head, **written(settings, space, without)}


def read_extras(name: str, data: Any) -> Stored:
    """Returns the checked settings in the extras of the node of this name."""
    try:
        if not isinstance(data, Mapping) or data.get("version") != files.FORMAT_VERSION:
            version = data.get("version") if isinstance(data, Mapping) else None
            raise InvalidValueError(
                f"version must be {files.FORMAT_VERSION}, not {shown(version)}; "
                "if that is newer, update Hitchpoint"
            )
        values = {key: value for key, value in data.items() if key not in _NOT_SETTINGS}
        nouns = Choice(**dict.fromkeys(_CLASSES, ""))
        cls = _CLASSES[read_value("kind", nouns, values.pop("kind", None))]
        space = read_value("space", Choice(gltf="", blender=""), values.pop("space", "gltf"))
        shape = None
        if cls is BodySettings:
            shape = read_value("shape", _SHAPE, values.pop("shape", "hull")).upper()
        # Stand-ins for what comes from the scene, so that the rest can be checked.
        filler = {"name": name, "body": name, "shape": Sphere(radius=1.0)}
        values = read_back(cls, values, SPACES[space.upper()])
        values.update({key: value for key, value in filler.items() if key in settings_of(cls)})
        settings = cls.from_dict(values)
        assert isinstance(settings, Named)
        return Stored(settings, shape)
    except InvalidValueError as error:
        raise within(f'the extras of node "{name}"', error) from None
