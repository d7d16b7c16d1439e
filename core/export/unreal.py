"""For Unreal: an editor script for static and skeletal meshes, and text to paste into a skeleton."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ..errors import RefusedError
from ..math.transform import Pose
from ..scenario.bodies import Point
from ..scenario.problems import Problem
from .attachments import export_names, listed
from .conversion import tidy
from .engine_names import bone_name, on_its_body
from .left_out import only_frames
from .model import LISTS, AssetPart, Attachments, BodyPoints, BonePoint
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


def _assets(bodies: Sequence[BodyPoints]) -> dict[AssetPart, BodyPoints]:
    """Returns each body that instances show: the first of the copies that have the commonest scale."""
    copies: dict[AssetPart, list[BodyPoints]] = {}
    for body in bodies:
        if body.asset:
            copies.setdefault(body.asset, []).append(body)
    found = {}
    for part, group in copies.items():
        sizes = Counter(tuple(tidy(body.scale, 4)) for body in group)
        found[part] = max(group, key=lambda body: sizes[tuple(tidy(body.scale, 4))])
    return found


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
    assets = _assets(bodies)
    sizes, keys = Counter(part.name for part in assets), []
    for part, body in assets.items():
        keys.append(key := f"{part.name}/{part.body} (asset)")
        local[key] = baked[key] = local[body.name]
        choices = [f"{part.name}/{part.body}", part.body, *[part.name] * (sizes[part.name] == 1)]
        names[key] = [name for name in dict.fromkeys(choices) if name not in points]
    if used := [part.name for part, body in assets.items() if points[body.name]]:
        message = (
            f"the script takes each body of the assets {listed(used)} to be at its asset's origin, "
            "and the size of most of its instances; for others, export the kit as FBX"
        )
        problems.append(Problem(used[0], message))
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


def _bone_scale(attachments: Attachments, point: BonePoint) -> float:
    """Returns the scale of a bone in Unreal: FBX scales the armature, and leaves its bones in its units."""
    scales = (body.scale for body in attachments.bodies if body.name == point.rig)
    x, y, z = next(scales, (1.0, 1.0, 1.0))
    return float(100 * abs(x * y * z) ** (1 / 3))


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
        scale = _bone_scale(attachments, points[number])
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
