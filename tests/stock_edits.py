"""A scene that a bake moves in every way, Blender's own edits on it, and what they leave."""

import random

import bpy
import numpy as np
from scenes import *

OBJECT, VIEW = bpy.ops.object, bpy.ops.view3d


def build():
    floor(40).hide_select = True
    root = cube("Root", (0.1, 0.1, 0.1), location=(1, 0, 0), scale=(2, 2, 2))
    root.rotation_euler.z = 0.3
    box = cube("Box", (0.5, 0.4, 0.3), (0.1, 0, 0.05), location=(2, 0, 1.5), parent=root)
    body(box, angular_velocity=(2, 3, 1)).rotation_euler = (0.2, 0.1, 0.7)
    point("Seat", box, (0.3, 0, 0.6), rotation_euler=(0, 0, 1))
    lid = cube("Lid", (0.3, 0.3, 0.1), (0, 0.1, 0), location=(0, 0, 0.3), parent=box)
    lid.scale, lid.rotation_euler.x = (0.5, 0.5, 0.5), 0.4
    point("Grip", lid, (0, 0.2, 0), "GRAB")
    crate = cube("Crate", centre=(0, 0.2, 0), location=(-3.3, 2.2, 4.1), scale=(1.5, 1.5, 1.5))
    body(crate, angular_velocity=(1, -2, 3)).rotation_euler.z = 2
    inner = cube("Inner", (0.3, 0.3, 0.3), (0.1, 0.1, 0), location=(0, 2.1, 1), parent=crate)
    body(inner, angular_velocity=(3, 0, 1)).rotation_mode = "QUATERNION"
    point("Peg", crate, (0.5, 0, 0), "SOCKET")
    cube(
        "Loose", (0.4, 0.4, 0.4), (0.2, 0, 0), location=(5.2, 5.3, 0.7), rotation_euler=(0, 0.5, 0)
    )
    cart = cube("Cart", (1, 2, 0.4))
    body(animate(cart, "location", {1: (-8, 0, 1), 49: (-8, -8.3, 1.2)}), "KINEMATIC")
    point("Bench", cart, (0, 0, 0.6))
    ops.add_mannequin()
    man = bpy.context.object
    man.name, man.location, man.rotation_euler.z = "Man", (2.2, 6.1, 0), 0.8
    hat = cube("Hat", (0.2, 0.2, 0.1), (0, 0.05, 0), location=(0, 0.1, 0), parent=man)
    hat.parent_type, hat.parent_bone = "BONE", man.hitchpoint.character.bones.left_shin
    ops.add_cue(action="SIT", frame=5, subject="Man", target="Bench")
    parts = bpy.data.collections.new("Parts")
    plank = cube("Plank", (1, 0.3, 0.1), location=(0.2, 0, 0))
    for obj in (
        body(plank, angular_velocity=(0, 4, 1)),
        cube("Nail", (0.05,) * 3, location=(0.3, 0, 0.1), parent=plank),
    ):
        bpy.context.scene.collection.objects.unlink(obj)
        parts.objects.link(obj)
    add("Kit", None, (0.4, -6.2, 2.3), instance_type="COLLECTION", instance_collection=parts)
    bpy.context.scene.cursor.location = (0.37, -1.21, 0.53)
    bpy.context.scene.frame_set(1)


def _flags(rng):
    return dict(
        zip(
            ("location", "rotation", "scale"),
            rng.choice([(0, 0, 1), (0, 1, 0), (1, 0, 0), (0, 1, 1), (1, 1, 1)]),
            strict=True,
        )
    )


EDITS = {
    "apply": lambda rng: OBJECT.transform_apply(**_flags(rng)),
    "visual": lambda rng: OBJECT.visual_transform_apply(),
    "origin": lambda rng: OBJECT.origin_set(
        type=rng.choice(["ORIGIN_GEOMETRY", "ORIGIN_CURSOR", "GEOMETRY_ORIGIN"])
    ),
    "parent": lambda rng: OBJECT.parent_set(type="OBJECT", keep_transform=rng.random() < 0.5),
    "parent, no inverse": lambda rng: OBJECT.parent_no_inverse_set(
        keep_transform=rng.random() < 0.5
    ),
    "unparent": lambda rng: OBJECT.parent_clear(
        type=rng.choice(["CLEAR", "CLEAR_KEEP_TRANSFORM", "CLEAR_KEEP_TRANSFORM", "CLEAR_INVERSE"])
    ),
    "apply inverse": lambda rng: OBJECT.parent_inverse_apply(),
    "join": lambda rng: OBJECT.join(),
    "duplicate": lambda rng: OBJECT.duplicate(linked=rng.random() < 0.3),
    "delete": lambda rng: OBJECT.delete(),
    "make real": lambda rng: OBJECT.duplicates_make_real(
        use_base_parent=rng.random() < 0.5, use_hierarchy=rng.random() < 0.5
    ),
    "to cursor": lambda rng: VIEW.snap_selected_to_cursor(use_offset=rng.random() < 0.5),
    "to active": lambda rng: VIEW.snap_selected_to_active(),
    "to grid": lambda rng: VIEW.snap_selected_to_grid(),
}


def in_viewport():
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    region = next(region for region in area.regions if region.type == "WINDOW")
    return bpy.context.temp_override(window=window, area=area, region=region)


def edit_at_random(seed, count):
    """Returns what was done, and what Blender said to each."""
    rng, scene, log = random.Random(seed), bpy.context.scene, []
    for _ in range(count):
        if not log or rng.random() < 0.4:
            scene.frame_set(rng.choice([1, 8, 15, 40]))
        name = rng.choice([*EDITS, "apply", "origin"])
        objects = sorted(
            (obj for obj in scene.objects if not obj.hide_select), key=lambda obj: obj.name
        )
        meshes = [obj for obj in objects if obj.type == "MESH"]
        pool = meshes if name == "join" else objects
        chosen = rng.sample(
            pool, min(rng.choice([1, 2, 2, 3, 99 if name in ("apply", "origin") else 2]), len(pool))
        )
        chosen += [
            obj
            for obj in objects
            if name == "make real" and obj.instance_collection and obj not in chosen
        ]
        # Origin to Geometry on an instance goes by its bounds in the world, as they are shown.
        chosen = [obj for obj in chosen if not (name == "origin" and obj.instance_collection)]
        select(*chosen)
        log.append([scene.frame_current, name, [obj.name for obj in chosen]])
        try:
            with in_viewport():
                log[-1].append(EDITS[name](rng))
        except RuntimeError as refusal:
            log[-1].append(str(refusal))
    return log


def authored():
    """Each object's parent, its matrices and its vertices, on the first frame."""
    bpy.context.scene.frame_set(1)
    return {
        obj.name: (
            obj.parent and obj.parent.name,
            np.array([obj.matrix_world, obj.matrix_basis, obj.matrix_parent_inverse]),
            np.array([vertex.co for vertex in obj.data.vertices] if obj.type == "MESH" else [0]),
        )
        for obj in bpy.context.scene.objects
    }


def differences(found, expected):
    assert found.keys() == expected.keys()
    return [
        f"{name}: {what}"
        for name, (parent, matrices, vertices) in expected.items()
        for what, same in (
            ("parent", found[name][0] == parent),
            ("world", np.allclose(found[name][1][0], matrices[0], atol=1e-3)),
            ("channels", np.allclose(found[name][1], matrices, atol=1e-3)),
            ("vertices", np.allclose(found[name][2], vertices, atol=1e-3)),
        )
        if not same
    ]
