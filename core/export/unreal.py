"""For Unreal: an editor script for static and skeletal meshes, and text to paste into a skeleton."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..errors import RefusedError
from ..math import arrays
from ..math.transform import Pose, quat, vec
from ..scenario.bodies import Point
from ..scenario.kinds import KIND_OF_NOUN, KINDS
from ..scenario.problems import Problem
from .attachments import export_names, listed
from .conversion import tidy
from .engine_names import bone_name, on_its_body
from .left_out import only_frames
from .model import LISTS, Attachments, BodyPoints, BonePoint
from .spaces import SPACES
from .templates import template

_SPACE = SPACES["UNREAL"]
_INSTEAD = "export JSON for Unreal as well, which has those"

# A name, a kind or a bone, a location in centimetres, and the roll, pitch and yaw.
_Socket = tuple[str, str, list[float], list[float]]


def _socket(name: str, kind: str, pose: Pose) -> _Socket:
    angles = _SPACE.euler(_SPACE.rotation(pose.rotation))
    return name, kind, tidy(_SPACE.position(pose.position), 4), tidy(angles, 4)


def _named(
    points: Sequence[Point] | Sequence[BonePoint],
    owner: str,
    is_instanced: bool,
    problems: list[Problem],
) -> dict[str, str]:
    """Returns the names of the sockets of a body's or a rig's points."""
    exported = export_names(points, owner, problems)
    names = {own: on_its_body(name, owner, is_instanced) for own, name in exported.items()}
    if len({name.casefold() for name in names.values()}) < len(names):
        message = f'points on "{owner}" differ only in case, which Unreal ignores; rename them'
        problems.append(Problem(owner, message))
    return names


def _sockets(body: BodyPoints, problems: list[Problem]) -> list[tuple[str, Point]]:
    """Returns the points that a body's static mesh gets, with their names."""
    kept = [each for each in body.points if getattr(each, "persistent", True) and not each.bone]
    names = _named(kept, body.name, body.asset is not None, problems)
    kinds = list(LISTS.values())
    kept.sort(key=lambda point: (kinds.index(type(point)), names[point.name]))
    return [(names[point.name], point) for point in kept]


def _in_asset(body: BodyPoints, point: Point) -> Pose:
    """Returns the pose in its asset of a point on an instance, which may be scaled or mirrored."""
    if body.to_asset is None:
        return point.pose
    pose, linear = body.pose @ point.pose, body.to_asset[:3, :3]
    first, second = KINDS[KIND_OF_NOUN[point.noun]].axes
    axes = (linear @ arrays.to_matrix(np.array(pose.rotation))).T
    axes[first] = arrays.normalised(axes[first])
    axes[second] = arrays.normalised(axes[second] - axes[first] * (axes[first] @ axes[second]))
    third = 3 - first - second
    axes[third] = arrays.cross(axes[(third + 1) % 3], axes[(third + 2) % 3])
    position = arrays.transformed(body.to_asset, np.array(pose.position))
    return Pose(vec(position), quat(arrays.from_matrix(axes.T)))


def _table(rows: Mapping[str, Sequence[object]]) -> str:
    """Returns a dict of lists as Python. ascii() gives a literal, so a name can only ever be text."""
    lines = ["{"]
    for key, items in rows.items():
        lines += [f"    {key!a}: [", *(f"        {item!a}," for item in items), "    ],"]
    return "\n".join([*lines, "}"])


def script(attachments: Attachments) -> tuple[str, list[Problem]]:
    """Returns an editor script that creates the sockets on imported meshes, and the problems found."""
    problems: list[Problem] = []
    bodies = sorted(attachments.bodies, key=lambda body: body.name)
    points = {body.name: _sockets(body, problems) for body in bodies}
    local = {name: [_socket(n, p.noun, p.pose) for n, p in own] for name, own in points.items()}
    baked = {
        body.name: [_socket(n, p.noun, body.pose @ p.pose) for n, p in points[body.name]]
        for body in bodies
    }
    names = {body.name: [body.name] for body in bodies}
    assets = {body.asset: body for body in reversed(bodies) if body.asset}
    sizes, keys = Counter(part.name for part in assets), []
    for part, body in assets.items():
        keys.append(key := f"{part.name}/{part.body} (asset)")
        local[key] = local[body.name]
        baked[key] = [_socket(n, p.noun, _in_asset(body, p)) for n, p in points[body.name]]
        choices = [f"{part.name}/{part.body}", part.body]
        if sizes[part.name] == 1:
            choices.append(part.name)
        names[key] = [name for name in dict.fromkeys(choices) if name not in points]
    loners = list(points) if len(bodies) == 1 else [b.name for b in bodies if not b.asset] + keys
    loners = [name for name in loners if local[name]]
    rigs: dict[str, list[BonePoint]] = {}
    for point in sorted(attachments.on_bones):
        rigs.setdefault(point.rig, []).append(point)
    tables = {
        "BODIES": _table({name: sockets for name, sockets in local.items() if sockets}),
        "BAKED": _table({name: sockets for name, sockets in baked.items() if sockets}),
        "NAMES": _table(names),
        "LONE": ascii(loners[0] if len(loners) == 1 else None),
        "RIGS": _table({rig: _on_bones(own, problems) for rig, own in rigs.items()}),
    }
    problems += _unplaced(attachments)
    problems += only_frames(attachments, "the editor script", _INSTEAD)
    # In one pass, so that a name that looks like a placeholder stays as it is.
    return re.sub("@([A-Z]+)@", lambda m: tables[m[1]], template("unreal_sockets.py.txt")), problems


def _on_bones(points: Sequence[BonePoint], problems: list[Problem]) -> list[_Socket]:
    names = _named(points, points[0].rig, True, problems)
    return [_socket(names[point.name], point.bone, point.pose) for point in points]


def _unplaced(attachments: Attachments) -> Iterator[Problem]:
    """Yields a warning for each character with points that no skeleton in Unreal would get."""
    on_bones = {point.name for point in attachments.on_bones}
    for body in attachments.bodies:
        kept = [each for each in body.points if getattr(each, "persistent", True)]
        is_rigged = any(each.bone for each in kept)
        if is_rigged and (names := [each.name for each in kept if each.name not in on_bones]):
            message = (
                f'the editor script leaves {listed(names)}, on "{body.name}", off its skeleton; '
                "parent each straight to a bone"
            )
            yield Problem(body.name, message)


def _quoted(name: str) -> str:
    escaped = (
        name.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\r", "\\r")
    )
    return '"' + "".join(c if c.isprintable() else " " for c in escaped) + '"'


def bone_sockets(attachments: Attachments) -> tuple[str, list[Problem]]:
    """Returns one rig's bone points as text for Unreal's clipboard, and the problems found."""
    points = sorted(attachments.on_bones)
    problems: list[Problem] = []
    rigs = sorted({point.rig for point in points})
    if not rigs:
        raise RefusedError("no point is parented to a bone; parent one to a bone first")
    if len(rigs) > 1:
        raise RefusedError(
            f"points are on the bones of {len(rigs)} rigs, and the text is for one skeleton; "
            "select one rig and export the selection"
        )
    lines = ["SocketCopyPasteBuffer", f"NumSockets={len(points)}"]
    for number, (name, bone, location, angles) in enumerate(_on_bones(points, problems)):
        # FBX scales the armature to centimetres, and leaves its bones in its own units.
        scale = 100 * points[number].rig_unit
        (x, y, z), (roll, pitch, yaw) = (side / scale for side in location), angles
        lines += [
            "IsOnSkeleton=1",
            f'Begin Object Class=/Script/Engine.SkeletalMeshSocket Name="HitchpointSocket_{number}"',
            f"   SocketName={_quoted(name)}",
            f"   BoneName={_quoted(bone_name(bone))}",
            f"   RelativeLocation=(X={x:.6f},Y={y:.6f},Z={z:.6f})",
            f"   RelativeRotation=(Pitch={pitch:.4f},Yaw={yaw:.4f},Roll={roll:.4f})",
            "   RelativeScale=(X={0:.8f},Y={0:.8f},Z={0:.8f})".format(1 / scale),
            "End Object",
        ]
    return "\n".join([*lines, ""]), problems + _not_pasted(attachments)


def _not_pasted(attachments: Attachments) -> list[Problem]:
    on_bones = {point.name for point in attachments.on_bones}
    points = [
        p for body in attachments.bodies for p in body.points if getattr(p, "persistent", True)
    ]
    pasted = BodyPoints("", (1, 1, 1), tuple(each for each in points if each.name in on_bones))
    problems = only_frames(replace(attachments, bodies=[pasted]), "the text", _INSTEAD)
    if others := sorted(each.name for each in points if each.name not in on_bones):
        message = f"the text leaves out {listed(others)}, on no bone; export FBX or the Unreal Editor Script"
        problems.append(Problem(others[0], message))
    return problems
