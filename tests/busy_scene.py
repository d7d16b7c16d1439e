"""A ride that is moved and shaped in every way that Blender has, and a walk over all its fields."""

import bpy
from mathutils import Matrix
from scenes import *


def curves_of(block):
    return list(installed("addon.blender.animation").all_curves(block))


def drive(owner, path, index, block, source, expression="var"):
    driver = owner.driver_add(path, index).driver
    driver.expression = expression
    target = driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = block.id_type, block, source
    return driver


def on_two_tracks(obj):
    """One track takes it to x = 8 at frame 10, and the one above to x = -8."""
    for x in (8, -8):
        animate(obj, "location", {1: (0, 0, 1), 10: (x, 0, 1), 20: (0, 0, 1)}, "BEZIER")
        data = obj.animation_data
        data.nla_tracks.new().strips.new("Way", 1, data.action)
        data.action = None
    return obj


def on_a_path(obj):
    curve = bpy.data.curves.new("Rail", "CURVE")
    curve.dimensions, points = "3D", curve.splines.new("BEZIER").bezier_points
    points.add(3)
    for number, each in enumerate(points):
        each.co, each.tilt = (number * 3, number**2, number % 2), number**2 / 4
        each.handle_left_type = each.handle_right_type = "AUTO"
    curve.path_duration = 6
    animate(curve, "eval_time", {1: 0, 6: 5})
    follow = obj.constraints.new("FOLLOW_PATH")
    follow.target, follow.use_curve_follow = add("Rail", curve), True
    return obj


def arm():
    """Three bones that reach for a keyed goal."""
    rig = add("Arm", bpy.data.armatures.new("Arm"), (0, 9, 0))
    select(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    parent = None
    for number in range(4):
        bone = rig.data.edit_bones.new(f"Bone {number}")
        bone.head, bone.tail = (0, number % 2 / 5, number), (0, (number + 1) % 2 / 5, number + 1)
        bone.parent, bone.roll, parent = parent, 0.3, bone
    bpy.ops.object.mode_set(mode="OBJECT")
    goal = animate(add("Goal"), "location", {1: (1, 9, 3), 6: (2, 10, 1)})
    rig.pose.bones[-1].constraints.new("IK").target = goal
    animate(rig.pose.bones[0], "scale", {1: (1, 1, 1), 6: (1, 1.1, 1)})
    return rig


def node_modifier(obj):
    """Moves the mesh by an input of its group, times an attribute."""
    tree = bpy.data.node_groups.new("Shift", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    tree.interface.new_socket("By", socket_type="NodeSocketFloat").default_value = 0.3
    names = "NodeGroupInput", "GeometryNodeInputNamedAttribute", "ShaderNodeMath"
    start, named, times = map(tree.nodes.new, names)
    move, end = map(tree.nodes.new, ("GeometryNodeSetPosition", "NodeGroupOutput"))
    named.inputs["Name"].default_value, times.operation = "lift", "MULTIPLY"
    for source, sink in (
        (start.outputs[0], move.inputs[0]),
        (start.outputs[1], times.inputs[0]),
        (named.outputs[0], times.inputs[1]),
        (times.outputs[0], move.inputs["Offset"]),
        (move.outputs[0], end.inputs[0]),
    ):
        tree.links.new(source, sink)
    lift = obj.data.attributes.new("lift", "FLOAT", "POINT")
    lift.data.foreach_set("value", np.linspace(0, 1, len(lift.data)))
    obj.modifiers.new("Shift", "NODES").node_group = tree


def busy_ride():
    scene = bpy.context.scene
    scene.frame_end, scene.hitchpoint.rate, scene["sway"] = 6, 24, 0.5
    cart = body(on_two_tracks(cube("Cart")), "KINEMATIC")
    upper = cart.animation_data.nla_tracks[1].strips[0]
    upper.blend_type, upper.blend_in = "ADD", 4
    curves_of(cart)[0].modifiers.new("NOISE")
    point("Seat", cart, (0, 0, 1))
    character()
    ops.add_cue(action="SIT", frame=2, subject="Rider", target="Seat")
    body(on_a_path(cube("Car")), "KINEMATIC")
    rig = arm()
    claw = body(cube("Claw", parent=rig, parent_type="BONE", parent_bone="Bone 3"), "KINEMATIC")
    claw.constraints.new("ARMATURE").targets.new().target = rig
    claw.constraints[0].targets[0].subtarget = "Bone 1"

    lamp, dial = add("Lamp", bpy.data.lights.new("Lamp", "POINT")), add("Dial")
    dial["turn"] = 0.2
    flag = body(cube("Flag", location=(0, -9, 0)), "KINEMATIC")
    drive(flag, "location", 0, scene, '["sway"]', "var * frame")
    drive(flag, "location", 2, lamp.data, "energy", "var / 10")
    drive(flag, "rotation_euler", 0, dial, "empty_display_size")
    drive(flag, "rotation_euler", 1, dial, '["turn"]')

    rock = body(cube("Rock", location=(9, 9, 0)), "STATIC", "MESH")
    rock.vertex_groups.new(name="Top").add([0, 1, 2], 0.6, "REPLACE")
    rock.shape_key_add(name="Basis")
    bulge = rock.shape_key_add(name="Bulge")
    bulge.data[0].co.x, bulge.value = 2, 0.5
    rock.shape_key_add(name="Dent").data[1].co.y = 0.2
    bumps = rock.modifiers.new("Bumps", "DISPLACE")
    bumps.vertex_group, bumps.texture = "Top", bpy.data.textures.new("Bumps", "CLOUDS")
    bumps.mid_level = 0
    cage = add("Cage", bpy.data.lattices.new("Cage"), (9, 9, 0), scale=(4, 4, 4))
    cage.data.points[0].co_deform.x -= 0.2
    rock.modifiers.new("Cage", "LATTICE").object = cage
    hill = body(cube("Hill", location=(-9, 9, 0)), "STATIC", "MESH")
    node_modifier(hill)
    hill.modifiers.new("Smooth", "SUBSURF").levels = 1
    scene.render.use_simplify, scene.render.simplify_subdivision = True, 1
    scene.frame_set(1)


# Each is another way to what the walk meets anyway, or would take it out of the scene.
_NOT_ENTERED = {
    "rna_type", "original", "children", "child", "internal_links", "node", "active", "bone", "user",
    "point_caches", "tool_settings", "view_layers", "cycles", "eevee", "display", "overlay", "gltf",
    "image_settings", "ffmpeg", "bake", "view_settings", "transform_orientation_slots", "preview",
    "compositing_node_group",
}  # fmt: skip
_BLOCKS = (
    "scenes", "objects", "meshes", "curves", "armatures", "lattices", "shape_keys", "actions",
    "node_groups", "textures", "lights",
)  # fmt: skip


def editable_fields():
    """(struct, the way to it, name) for each value in the file, with no help from the extension."""
    pending = [(block, (block,)) for name in _BLOCKS for block in getattr(bpy.data, name)]
    seen = set()
    for struct, way in pending:
        if (key := (type(struct), struct.as_pointer())) in seen:
            continue
        seen.add(key)
        for prop in struct.bl_rna.properties:
            name = prop.identifier
            if name in _NOT_ENTERED:
                continue
            if prop.type in ("POINTER", "COLLECTION"):
                value = getattr(struct, name)
                inner = [(None, value)] if prop.type == "POINTER" else list(enumerate(value))[:5]
                pending += [
                    (each, (*way, (name, index)))
                    for index, each in inner
                    if each is not None and not isinstance(each, bpy.types.ID)
                ]
            elif not (prop.is_readonly or prop.type == "STRING"):
                yield struct, way, name


def found_again(way):
    """An edit may make Blender free a struct, so none is held. None if it has gone."""
    struct, *steps = way
    for name, index in steps:
        struct = getattr(struct, name, None)
        if index is not None:
            struct = struct[index] if struct and index < len(struct) else None
    return struct


def other_value(struct, name, random):
    """A value near the one that it has, or None if there is no other."""
    prop, value = struct.bl_rna.properties[name], getattr(struct, name)
    if prop.type == "ENUM":
        others = [item.identifier for item in prop.enum_items if item.identifier != value]
        return random.choice(others) if others and not prop.is_enum_flag else None
    if isinstance(value, Matrix):
        return value @ Matrix.Rotation(0.3, len(value), "X")

    def moved(part):
        if isinstance(part, bool):
            return not part
        step = 1 if prop.type == "INT" else 0.3
        return (
            part - step if part + step > prop.hard_max or (step == 1 and part > 0) else part + step
        )

    return [moved(part) for part in value] if prop.is_array else moved(value)
