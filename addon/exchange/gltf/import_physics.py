"""All of one scene's physics, read and checked before anything is changed."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ....core.math.transform import ZERO
from ....core.scenario.bodies import BodySettings
from ....core.scenario.sockets import SocketSettings
from .extras import Stored
from .import_bodies import BodyReader, ImportedBody
from .import_dialects import joint_on, report_unread
from .import_joints import JointReader, PlannedPair
from .import_layers import give_layers
from .import_nodes import Document, FileNode
from .import_surfaces import report_materials
from .reporting import Omissions


class Physics(NamedTuple):
    """What is to be made."""

    bodies: dict[
        ImportedBody, BodySettings | None
    ]  # Our extras have the settings of those with none.
    links: dict[PlannedPair, tuple[SocketSettings, SocketSettings]]
    # Empties that only held a collider or a joint's frame, and whose places ours take.
    spent: list[FileNode]


def read_physics(
    document: Document,
    nodes: list[FileNode],
    stored: Mapping[FileNode, Stored],
    omissions: Omissions,
) -> Physics:
    """Returns the physics of a scene's nodes. `stored` has the settings of those with our extras."""
    reader = BodyReader(document, nodes, stored, omissions)
    report_unread(document, nodes, omissions)
    found = (joint_on(document, node) for node in nodes if node.ours is None)
    described = [joint for joint in found if joint]
    joints = JointReader(reader, described, omissions)
    bodies = [*reader.bodies.values(), *joints.added]
    theirs = [body for body in bodies if not body.is_ours]
    report_materials(((b.name, b.is_dynamic, b.colliders) for b in theirs), omissions)
    give_layers(theirs, joints.apart, omissions)
    if any(body.velocities for body in theirs):
        # Or those that the file has at rest would start at the speed of what they are joined to.
        for body in (body for link in joints.links for body in link.bodies if body.node):
            body.velocities = body.velocities or ((ZERO, ZERO) if body.is_dynamic else None)
    used = [collider.node for body in bodies for collider in body.colliders]
    used += [node for joint in joints.made for node in joint.frames]
    kept = {*reader.bodies, *stored}
    spent = [
        node
        for node in dict.fromkeys(used)
        if node.is_bare and node.obj and node not in kept and "OMI_seat" not in node.extensions
    ]
    return Physics(
        {body: None if body.is_ours else body.settings() for body in bodies},
        {link: link.settings() for link in joints.links},
        spent,
    )
