"""For Unreal: an editor script for static meshes, and text to paste into a skeleton."""

from __future__ import annotations

from ..errors import RefusedError
from ..scenario.problems import Problem
from .attachments import (
    LISTS,
    Attachments,
    attachments_document,
    export_names,
    left_on_characters,
    listed,
)
from .conversion import tidy
from .spaces import SPACES
from .templates import template


def script(attachments: Attachments) -> tuple[str, list[Problem]]:
    """Returns an editor script that creates the sockets on static meshes, and the problems found."""
    document, problems = attachments_document(attachments.bodies, "UNREAL")
    problems += left_on_characters(document, "the editor script", "export Unreal Bone Sockets too")
    lines = []
    for body in document["bodies"]:
        sockets = [
            (point["name"], cls.noun, point["position"], point["rotation_euler"])
            for key, cls in LISTS.items()
            for point in body[key]
        ]
        if len({socket[0].casefold() for socket in sockets}) < len(sockets):
            message = (
                f'points on "{body["name"]}" differ only in case, which Unreal ignores; rename them'
            )
            problems.append(Problem(body["name"], message))
        if sockets:
            # ascii() gives a Python literal, so a name can only ever be text.
            lines += [
                f"    {body['name']!a}: [",
                *(f"        {each!a}," for each in sockets),
                "    ],",
            ]
    kit = [
        socket["name"]
        for body in document["bodies"]
        for socket in body["sockets"]
        if socket["polarity"] == "neutral" or socket["symmetry"] != 1
    ]
    if kit:
        message = (
            f"Unreal's sockets hold only a frame, so it won't know that {listed(kit)} mate face to "
            "face or at several turns; export JSON for Unreal as well, which has those settings"
        )
        problems.append(Problem(kit[0], message))
    return template("unreal_sockets.py.txt").replace("@BODIES@", "\n".join(lines)), problems


def _quoted(name: str) -> str:
    escaped = (
        name.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\r", "\\r")
    )
    return '"' + "".join(c if c.isprintable() else " " for c in escaped) + '"'


def bone_sockets(attachments: Attachments) -> tuple[str, list[Problem]]:
    """Returns one rig's bone points as text for Unreal's clipboard, and the problems found."""
    points = sorted(attachments.on_bones)
    space = SPACES["UNREAL"]
    problems: list[Problem] = []
    rigs = sorted({point.rig for point in points})
    if not rigs:
        raise RefusedError("no point is parented to a bone; parent one to a bone first")
    if len(rigs) > 1:
        raise RefusedError(
            f"points are on the bones of {len(rigs)} rigs, and the text is for one skeleton; "
            "select one rig and export the selection"
        )
    names = export_names(points, rigs[0], problems)
    lines = ["SocketCopyPasteBuffer", f"NumSockets={len(points)}"]
    for number, point in enumerate(points):
        x, y, z = tidy(space.position(point.pose.position), digits=4)
        roll, pitch, yaw = tidy(space.euler(space.rotation(point.pose.rotation)), digits=4)
        lines += [
            "IsOnSkeleton=1",
            f'Begin Object Class=/Script/Engine.SkeletalMeshSocket Name="HitchpointSocket_{number}"',
            f"   SocketName={_quoted(names[point.name])}",
            f"   BoneName={_quoted(point.bone)}",
            f"   RelativeLocation=(X={x:.4f},Y={y:.4f},Z={z:.4f})",
            f"   RelativeRotation=(Pitch={pitch:.4f},Yaw={yaw:.4f},Roll={roll:.4f})",
            "   RelativeScale=(X=1,Y=1,Z=1)",
            "End Object",
        ]
    return "\n".join([*lines, ""]), problems
