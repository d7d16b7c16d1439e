"""Shows a live world, through proxies that have no keys."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.math.transform import smoothstep
from ..preview import links
from ..preview.posing import bindings_in, bone_matrices, can_pose
from ..preview.proxies import new_proxy
from ..reading.scenario import Reading
from ..scene.character_metrics import Rig
from ..scene.control import is_simulated
from ..scene.matrices import decompose


class LiveProxies:
    def __init__(self, reading: Reading, world: Any) -> None:
        self._reading, self._world = reading, world
        self._proxies: list[Any] = []
        self._constraints: list[tuple[Any, Any]] = []
        self._movers: list[tuple[Any, Any]] = []
        self._bones: dict[tuple[str, str], tuple[Any, list[Any]]] = {}
        self._shown: dict[Any, object] = {}

    def hang(self) -> None:
        wanted = []
        for name, actor in self._reading.actors.items():
            if is_simulated(actor.item):
                proxy, target = self._proxy(name), self._proxy(name + " Offset")
                target.parent, target.matrix_parent_inverse = proxy, Matrix(actor.offset.tolist())
                self._movers.append((self._world[name], proxy))
                wanted.append(links.Link(actor.item.outermost.obj, "COPY_TRANSFORMS", target))
        self._link(wanted)

    def _proxy(self, name: str) -> Any:
        self._proxies.append(proxy := new_proxy(f"Play {name}"))
        proxy.rotation_mode = "QUATERNION"
        return proxy

    def _link(self, wanted: list[links.Link]) -> list[Any]:
        links.link(wanted)
        made = [
            (owner, next(c for c in owner.constraints if c.type == kind and c.target == proxy))  # type: ignore[attr-defined]
            for owner, kind, proxy, _ in wanted
        ]
        self._constraints += made
        return [constraint for _, constraint in made]

    def show(self, hidden: object = None) -> None:
        unit = self._reading.unit
        for entity, proxy in self._movers:
            scale = getattr(entity, "scale", 1.0) * (entity.is_valid and entity is not hidden)
            state = entity.transform, scale
            if self._shown.get(entity) != state:
                (x, y, z), (i, j, k, w) = state[0]
                proxy.location, proxy.rotation_quaternion = (
                    (x / unit, y / unit, z / unit),
                    (w, i, j, k),
                )
                if entity not in self._shown or scale != proxy.scale.x:
                    proxy.scale = scale, scale, scale
                self._shown[entity] = state
        for character in self._world.characters:
            rig = self._reading.actors[character.name].rig
            if rig and can_pose(rig):
                self._pose(character, rig)

    def _pose(self, character: Any, rig: Rig) -> None:
        posture = character.seat._sitting.posture if character.seat else None
        ride = character._attachment
        weight = (
            0.0
            if posture is None
            else smoothstep((self._world.time - ride.start) / ride.ease)
            if ride.ease
            else 1.0
        )
        if self._shown.get(rig) == (id(posture), weight):
            return
        self._shown[rig] = id(posture), weight
        held = {binding.bone: binding for binding in bindings_in(rig, posture)} if posture else {}
        for bone, binding in held.items():
            assert posture is not None
            if (character.name, bone) not in self._bones:
                proxy, owner = (
                    self._proxy(f"{character.name} {bone}"),
                    rig.item.obj.pose.bones[bone],
                )
                kinds = ("COPY_ROTATION", "COPY_LOCATION")[: 1 + binding.placed]
                self._bones[character.name, bone] = (
                    proxy,
                    self._link([links.Link(owner, kind, proxy) for kind in kinds]),
                )
            move = posture.segments[binding.follows]
            matrix = bone_matrices(rig, bone, np.array([(*move.position, *move.rotation)]))[0]
            proxy = self._bones[character.name, bone][0]
            proxy.location, proxy.rotation_quaternion = (
                matrix[:3, 3],
                np.roll(decompose(matrix, np.ones(3))[0], 1),
            )
        for (name, bone), (_, constraints) in self._bones.items():
            for constraint in constraints if name == character.name else ():
                constraint.owner_space, constraint.influence = "POSE", weight * (bone in held)

    def remove(self) -> None:
        links.unlink(reversed(self._constraints))
        bpy.data.batch_remove(self._proxies)
