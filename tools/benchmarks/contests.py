"""Five scenes that Blender's own rigid bodies can do too: its cache bake against our whole Bake."""

from __future__ import annotations

import itertools
import math
import random
import statistics
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from installed import bpy, kit, ops, start

from . import Result, seconds
from .pile import pile
from .terrain import hills

if TYPE_CHECKING:
    from bpy.types import Mesh, Object

_THEIR_SHAPES = {"BOX": "BOX", "HULL": "CONVEX_HULL", "MESH": "MESH"}
# Each side is timed for at least this long, since a short bake's time varies by half on a shared machine.
_LEAST_SECONDS = 18


class Setup(NamedTuple):
    """A scene's objects, before either side has made them bodies."""

    ground: Object
    ground_shape: str
    loose: list[Object]
    shape: str
    # Two objects and a place in the world, for each ball joint.
    joints: tuple[tuple[Object, Object, tuple[float, float, float]], ...] = ()


def tight_pile() -> Setup:
    floor, boxes = pile()
    return Setup(floor, "BOX", boxes, "BOX")


def loose_pile() -> Setup:
    floor, boxes = pile(columns=1.5, layers=1.8)
    return Setup(floor, "BOX", boxes, "BOX")


def _rocks(rng: random.Random) -> list[Mesh]:
    """Ten lumpy shapes of 42 vertices, about 1 m across."""
    meshes = []
    for _ in range(10):
        bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=2, radius=0.5)
        meshes.append(bpy.context.object.data)
        bpy.data.objects.remove(bpy.context.object)
        for vertex in meshes[-1].vertices:
            vertex.co *= rng.uniform(0.8, 1.1)
            vertex.co.z *= 0.7
    return meshes


def hulls() -> Setup:
    """500 rocks fall in a heap."""
    start()
    rng = random.Random(1)
    floor, meshes = kit.box("Floor", (200, 200, 1), (0, 0, -0.5), "grass"), _rocks(rng)
    places = itertools.product(range(10), range(10), range(5))
    rocks = [
        kit.empty("Rock", (1.3 * x + z % 2 * 0.4, 1.3 * y, 1 + 1.3 * z), data=rng.choice(meshes))
        for x, y, z in places
    ]
    return Setup(floor, "BOX", rocks, "HULL")


def chains() -> Setup:
    """30 chains of ten links start level, and swing from a beam."""
    start()
    beam = kit.box("Beam", (0.2, 40, 0.2), (-0.2, 15, 7), "steel")
    links, joints = [], []
    for y in range(30):
        above = beam
        for x in range(10):
            links.append(kit.box("Link", (0.4, 0.15, 0.15), (x / 2 + 0.25, y, 7), "wood"))
            joints.append((above, links[-1], (x / 2, float(y), 7.0)))
            above = links[-1]
    return Setup(beam, "BOX", links, "BOX", tuple(joints))


def props() -> Setup:
    """300 rocks fall on hills of 20,000 triangles."""
    start()
    rng = random.Random(1)
    ground, meshes = hills(100, 60), _rocks(rng)
    places = itertools.product(range(20), range(15))
    rocks = [
        kit.empty("Rock", (2 * x - 20, 2 * y - 15, rng.uniform(2, 5)), data=rng.choice(meshes))
        for x, y in places
    ]
    return Setup(ground, "MESH", rocks, "HULL")


def make_ours(setup: Setup) -> None:
    kit.authoring.make_bodies(kit.scene(), setup.loose, "DYNAMIC", setup.shape)
    kit.body(setup.ground, "STATIC", setup.ground_shape)
    for *ends, at in setup.joints:
        for end, polarity in zip(ends, ("FEMALE", "MALE"), strict=True):
            socket = kit.empty(
                "Joint", [a - b for a, b in zip(at, end.location[:], strict=True)], end
            )
            socket.hitchpoint.kind = "SOCKET"
            settings = socket.hitchpoint.socket
            settings.polarity, settings.connection_type, settings.collision = (
                polarity,
                "POINT",
                False,
            )
    bpy.context.view_layer.update()


def _make_theirs(setup: Setup) -> None:
    bpy.context.view_layer.update()
    bpy.ops.object.select_all(action="SELECT")
    bpy.context.view_layer.objects.active = setup.ground
    bpy.ops.rigidbody.objects_add()
    for obj in (setup.ground, *setup.loose):
        body, is_ground = obj.rigid_body, obj is setup.ground
        assert body
        body.collision_shape = _THEIR_SHAPES[setup.ground_shape if is_ground else setup.shape]  # type: ignore[assignment]
        body.type = "PASSIVE" if is_ground else "ACTIVE"
    for first, second, at in setup.joints:
        empty = bpy.context.view_layer.objects.active = kit.empty("Joint", at)
        bpy.ops.rigidbody.constraint_add(type="POINT")
        empty.rigid_body_constraint.object1, empty.rigid_body_constraint.object2 = first, second
    bpy.context.view_layer.update()


def _height(setup: Setup) -> float:
    kit.scene().frame_set(kit.scene().frame_end)
    return statistics.fmean(obj.matrix_world.translation.z for obj in setup.loose)


def _timed(
    build: Callable[[], Setup], make: Callable[[Setup], None], bake: Callable[[], object]
) -> tuple[float, float]:
    """Returns the median time of first bakes, each in a new file, and the height that bodies end at."""
    taken: list[float] = []
    while sum(taken) < _LEAST_SECONDS:
        make(setup := build())
        taken.append(seconds(bake))
    return statistics.median(taken), _height(setup)


def _contest(title: str, build: Callable[[], Setup], at_least: float) -> Result:
    ours, our_height = _timed(build, make_ours, ops.bake)
    theirs, their_height = _timed(build, _make_theirs, bpy.ops.ptcache.bake_all)
    detail = (
        f"{theirs:.1f} s against {ours:.1f} s; the bodies' mean heights end at "
        f"{their_height:.1f} m and {our_height:.1f} m"
    )
    return Result(f"Blender's bake ÷ ours, {title}", theirs / ours, detail, at_least)


def run() -> list[Result]:
    results = [
        _contest("a tight pile", tight_pile, 5),
        _contest("a loose pile", loose_pile, 5),
        _contest("hulls", hulls, 1),
        _contest("chains", chains, 1),
        _contest("props on a mesh", props, 1),
    ]
    mean = math.prod(each.ratio for each in results) ** (1 / len(results))
    return [*results, Result("Their geometric mean", mean, "of those five", at_least=5)]
