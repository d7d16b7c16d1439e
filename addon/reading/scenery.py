"""All that is drawn, as obstacles for a ride: bodies or not, and by their real surfaces."""

from __future__ import annotations

from collections.abc import Generator, Iterator

import numpy as np
from bpy.types import ID, Scene, ViewLayer

from ...core.analysis.obstacles import Obstacle, presence
from ...core.errors import InvalidValueError
from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.math.transform import IDENTITY
from ...core.recording.model import Recording
from ...core.scenario.kinds import ACTOR_KINDS, Kind
from ...core.scenario.shapes import Mesh, has_area
from ...core.settings.value_types import within
from ..blender.units import Timeline, metres_per_unit
from ..scene.control import is_simulated
from ..scene.geometry import SURFACE_TYPES, Geometry, Surface, joined, surface_of
from ..scene.instances import ObjectInstance, ObjectInstances
from ..scene.matrices import are_sound, as_array, body_pose, decompose, mirror_signs, world_to_local
from ..scene.sampler import Sampler
from ..scene.snapshot import SceneSnapshot
from . import paths


def read_scenery(
    scene: Scene, view_layer: ViewLayer, recording: Recording
) -> Generator[float, None, list[Obstacle]]:
    """Returns the obstacles, each in the shape that it has on the first frame. Yields the progress."""
    timeline, unit = Timeline.of(scene), metres_per_unit(scene)
    items = SceneSnapshot(scene, view_layer).items
    scenery = list(_solid(scene, items))
    needed = [link for item in scenery for link in (item, *item.ancestors())]
    found: list[Obstacle] = []
    free: dict[ObjectInstance, Obstacle] = {}
    with Sampler(scene, view_layer, needed) as sampler:
        sampler.go(timeline.first)
        geometry = Geometry(sampler)
        scattered = _scattered(view_layer, items)
        for done, item in enumerate(scenery):
            matrix = sampler.matrix(item)
            body = item.owner(Kind.BODY)
            track = recording.tracks.get(body.name) if body else None
            carried = body and (body is item or is_simulated(body) or not item.may_move(body))
            moves = not carried and item.may_move()
            surfaces = [part.moved(matrix) for part in geometry.own(item)] + scattered.get(item, [])
            if not (surfaces and are_sound(matrix)):
                continue
            pose = body_pose(item, matrix, unit) if moves else IDENTITY
            path = np.array([pose.position]), np.array([pose.rotation])
            if body and carried and track:
                pose = body_pose(body, sampler.matrix(body), unit)
                path = track.position, track.rotation
            if shape := _mesh(item, joined(surfaces).moved(world_to_local(pose, unit))):
                name = body.name if body else None
                present = presence(recording, name or "")
                found.append(Obstacle(item.name, shape, *path, name, present))
                if moves:
                    free[item] = found[-1]
            yield 0.5 * done / len(scenery)
        matrices = yield from paths.follow(sampler, list(free), timeline.tick_frames())
    for item, obstacle in free.items():
        _set_path(obstacle, item, matrices[item], unit)
    return found


def _solid(scene: Scene, items: ObjectInstances) -> Iterator[ObjectInstance]:
    """Yields the objects that have surfaces, less characters and helpers such as cutters and cages."""
    ignored = scene.hitchpoint.ride.ignore
    left_out = set(ignored.all_objects) if ignored else set()
    for collection in scene.collection.children_recursive:
        left_out.update(collection.all_objects if collection.hide_render else ())
    for item in items.all:
        obj, outer = item.obj, item.outermost.obj
        if obj.type not in SURFACE_TYPES or left_out.intersection((obj, outer)):
            continue
        helper = obj.hide_render or outer.hide_render or obj.display_type == "WIRE"
        # What is instanced on its parent's vertices or faces is drawn only there.
        helper |= bool(obj.parent and obj.parent.instance_type in ("VERTS", "FACES"))
        wearer = items.find(obj.find_armature(), item) or item
        owners = filter(None, (item.owner(*ACTOR_KINDS), wearer.owner(*ACTOR_KINDS)))
        is_worn = any(owner.kind == Kind.CHARACTER for owner in owners)
        if not is_worn and (item.kind == Kind.BODY or not helper):
            yield item


def _scattered(
    view_layer: ViewLayer, items: ObjectInstances
) -> dict[ObjectInstance, list[Surface]]:
    """Returns the surfaces that each object's particles, vertices and faces instance, in the world."""
    sources: dict[ID | None, ObjectInstance] = {
        i.obj: i
        for i in items.all
        if not i.instancer and (i.obj.instance_type in ("VERTS", "FACES") or i.obj.particle_systems)
    }
    if not sources:
        return {}
    found: dict[ObjectInstance, list[Surface]] = {}
    meshes: dict[int, Surface] = {}
    for instance in view_layer.depsgraph.object_instances:
        parent, obj = instance.parent, instance.object
        source = sources.get(parent.original) if instance.is_instance and parent else None
        if source and obj and obj.type == "MESH":
            if (address := obj.data.as_pointer()) not in meshes:
                meshes[address] = surface_of(obj.data)
            surface = meshes[address].moved(as_array(instance.matrix_world))
            found.setdefault(source, []).append(surface)
    return found


def _mesh(item: ObjectInstance, surface: Surface) -> Mesh | None:
    if not has_area(surface.vertices, surface.triangles).any():
        return None
    try:
        return Mesh(vertices=surface.vertices, triangles=surface.triangles)
    except InvalidValueError as error:
        raise InvalidValueError(
            f"{within(item.label, error)}; or put it in the collection that the analysis ignores"
        ) from None


def _set_path(obstacle: Obstacle, item: ObjectInstance, matrices: Array, unit: float) -> None:
    """Gives an animated obstacle its pose at each tick. While it is scaled to nothing, it isn't there."""
    volumes = np.abs(np.linalg.det(np.nan_to_num(matrices)))
    present = np.isfinite(matrices).all(axis=(1, 2)) & (volumes > 1e-18)
    matrices = np.where(present[:, None, None], matrices, matrices[0])
    if np.ptp(matrices, axis=0).max() > 1e-6:
        obstacle.position = matrices[:, :3, 3] * unit
        obstacle.rotation = arrays.continuous(decompose(matrices, mirror_signs(item))[0])
    obstacle.present = present if obstacle.present is None else present & obstacle.present
