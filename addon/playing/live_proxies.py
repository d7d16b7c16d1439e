"""Shows a live world, through proxies that have no keys."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.math.arrays import Array
from ...core.math.transform import Pose, quat, vec
from ...core.recording.playback import Samples
from ..preview import links
from ..preview.bone_poses import bone_poses
from ..preview.own_motion import on_travelling_rig, under_its_rig
from ..preview.proxies import new_proxy
from ..reading.own_motion import OwnMotion
from ..reading.scenario import Reading
from ..scene.character_metrics import Rig

if TYPE_CHECKING:
    from ...core.simulation.characters.character import Character
    from ...core.simulation.world import World


class LiveProxies:
    def __init__(self, reading: Reading, world: World, played: str = "") -> None:
        self._reading, self._world = reading, world
        self._motions = {name: each.motion for name, each in reading.actors.items() if each.motion}
        if played in self._motions:  # It is walked by cues, so a bake will play it in place.
            self._motions[played] = replace(self._motions[played], in_place_from=-np.inf)
        self._holds: dict[Any, Any] = {}
        self._proxies: list[Any] = []
        self._constraints: list[tuple[Any, Any]] = []
        self._movers: list[tuple[Any, Any]] = []
        self._bones: dict[str, dict[str, tuple[Any, list[Any]]]] = {}
        self._shown: dict[Any, object] = {}

    def hang(self) -> None:
        wanted = []
        for name, actor in self._reading.actors.items():
            if actor.is_simulated:
                proxy, target = self._proxy(name), self._proxy(name + " Offset")
                target.parent, target.matrix_parent_inverse = proxy, Matrix(actor.offset.tolist())
                self._movers.append((self._world[name], proxy))
                wanted.append(links.Link(actor.item.outermost.obj, "COPY_TRANSFORMS", target))
        self._holds = dict(
            zip((entity for entity, _ in self._movers), self._link(wanted), strict=True)
        )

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
            visible = entity.is_valid and entity is not hidden
            scale = getattr(entity, "scale", 1.0) if visible else 0.0
            state = entity.transform, scale
            if motion := self._motions.get(entity.name):
                state = self._animated(entity, motion, scale), scale
            if self._shown.get(entity) != state:
                (x, y, z), (i, j, k, w) = state[0]
                proxy.location = x / unit, y / unit, z / unit
                proxy.rotation_quaternion = w, i, j, k
                if entity not in self._shown or scale != proxy.scale.x:
                    proxy.scale = scale, scale, scale
                self._shown[entity] = state
        for character in self._world.characters:
            rig = self._reading.actors[character.name].rig
            if rig and rig.can_pose:
                self._pose(character, rig)

    def _animated(self, character: Character, motion: OwnMotion, scale: float) -> Pose:
        """Returns where to show a character's object, and frees that while it is on its own track."""
        is_free = motion.is_shown and scale and character.is_on_track and not character.is_resuming
        if self._holds[character].influence != (weight := 0.0 if is_free else 1.0):
            self._holds[character].influence = weight
        position, rotation = character.transform
        now = Samples(np.array([position]), np.array([rotation]), np.array([scale]), np.zeros(1))
        shown = under_its_rig(now, motion, self._frames())
        return Pose(vec(shown.position[0]), quat(shown.rotation[0]))

    def _frames(self) -> Array:
        return np.array([self._reading.timeline.frame_of(self._world.time)])

    def _pose(self, character: Character, rig: Rig) -> None:
        """Holds a character's bones as its pose says, and frees the rest."""
        local, weights = state = character.local_pose()
        motion = self._motions.get(character.name)
        if self._shown.get(rig) == state and not (motion and motion.has_travel):
            return
        self._shown[rig] = state
        rows = {part: np.array([(*at, *turn)]) for part, (at, turn) in local.items()}
        bones = self._bones.setdefault(character.name, {})
        held = bone_poses(character.settings, rig, rows, weights) if "torso" in rows else {}
        for bone, pose in on_travelling_rig(held, rig, motion, self._frames()).items():
            if bone not in bones:
                proxy = self._proxy(f"{character.name} {bone}")
                proxy[links.SPACE] = "LOCAL" if pose.is_local else "POSE"
                types = ["COPY_ROTATION"]
                if pose.location is not None:
                    types.append("COPY_LOCATION")
                owner = rig.item.obj.pose.bones[bone]
                bones[bone] = proxy, self._link([links.Link(owner, each, proxy) for each in types])
            proxy = bones[bone][0]
            proxy.rotation_quaternion = np.roll(pose.rotation[0], 1)
            if pose.location is not None:
                proxy.location = pose.location[0]
        for bone, (_, constraints) in bones.items():
            for constraint in constraints:
                constraint.influence = held[bone].weight(weights) if bone in held else 0.0

    def remove(self) -> None:
        links.unlink(reversed(self._constraints))
        bpy.data.batch_remove(self._proxies)
