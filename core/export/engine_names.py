"""What bodies, points and bones are called in an engine, whose importer has rules of its own."""

from __future__ import annotations

import re

SOCKET = "SOCKET_"
_PUNCTUATION = re.compile(r"[.,/`%:]")
_COLLISION_MARKS = re.compile("UCX|UBX|USP|UCP|MCDCX")


def on_its_body(name: str, body: str, is_instanced: bool = True) -> str:
    """Returns a point's export name without the collection instance that its body is, or is in."""
    instancer = body.rpartition("/")[0] if is_instanced else ""
    for prefix in (owner + "/" for owner in (body, instancer) if owner):
        if name.startswith(prefix) and name != prefix:
            return name.removeprefix(prefix)
    return name


def as_node(name: str) -> str:
    """Returns a name with `_` for each character that Unreal would replace, or cut the name at."""
    return _PUNCTUATION.sub("_", name)


def socket_name(name: str) -> str:
    """Returns the name of a point's node. What comes before a colon would be cut off as a namespace."""
    return SOCKET + (name.removeprefix(SOCKET) or name).replace(":", "_")


def mesh_name(name: str) -> str:
    """Returns a name that Unreal keeps for a static mesh.

    It would take SUSPENSION for a collision sphere, by the USP in it.
    """
    return _COLLISION_MARKS.sub(lambda mark: mark[0].lower(), re.sub(r"\W", "_", name))


def bone_name(name: str) -> str:
    """Returns what Unreal calls a bone that it imports from FBX."""
    return as_node(name.rpartition(":")[2]).strip().replace(" ", "-")
