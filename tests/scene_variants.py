"""One ride, and the many ways in which a production file might hold it."""

import math
from dataclasses import dataclass, field

import bmesh
import bpy
from mathutils import Matrix
from scenes import *

SECONDS = 1.5


@dataclass
class Ride:
    """A turntable with a seat and a hinged door, a rider who lets go, and a crate that falls on a step."""

    unit: float = 1
    system: str = "METRIC"
    fps: tuple = (24, 1)
    first: int = 1
    remap: int = 100  # Blender plays keys at 100 / this of their speed.
    origin: tuple = (0, 0, 0)
    names: dict = field(default_factory=dict)  # Of the objects that show what is watched.
    shown: dict = field(default_factory=dict)

    @property
    def per_second(self):
        return self.fps[0] / self.fps[1]

    def frame(self, time):
        return self.first + time * self.per_second

    def build(self):
        scene, k = bpy.context.scene, 1 / self.unit
        scene.unit_settings.system, scene.unit_settings.scale_length = self.system, self.unit
        scene.render.fps, scene.render.fps_base = self.fps
        scene.render.frame_map_new = self.remap
        scene.frame_start, scene.frame_end = max(self.first, 0), math.ceil(self.frame(SECONDS))
        root = add("Level", location=np.multiply(self.origin, k))

        def box(name, size, at):
            return cube(name, np.multiply(size, k), location=np.multiply(at, k), parent=root)

        body(box("Ground", (40, 40, 1), (0, 0, -0.5)), "STATIC")
        body(box("Step", (2, 2, 0.6), (6, 6, 0.3)), "STATIC", "MESH")
        body(box("Crate", (0.4, 0.6, 0.8), (6, 6, 2)), shape="HULL", restitution=0)
        table = box("Table", (1, 1, 0.2), (0, 0, 3))
        turn = {self.frame(time) * 100 / self.remap: (0, 0, 1.5 * time) for time in (0, 2)}
        body(animate(table, "rotation_euler", turn), "KINEMATIC")
        scene.frame_set(scene.frame_start)
        point("Seat", table, (2 * k, 0, 0.1 * k), rotation_euler=(0, 0, 0.5))
        door = body(box("Door", (0.8, 0.1, 0.8), (-1.5, 0, 3)), mass=5, angular_damping=2)
        configure(point("Hinge", door, (0.5 * k, 0, 0), "SOCKET"), connection_type="HINGE")
        configure(point("Post", table, (-k, 0, 0), "SOCKET"), polarity="FEMALE")
        character(size=np.multiply((0.6, 0.6, 1.8), k), location=(-6 * k, 0, 0.9 * k), parent=root)
        ops.add_cue(action="SIT", frame=self.first, subject="Rider", target="Seat")
        ops.add_cue(action="DETACH", frame=round(self.frame(1.0009)), subject="Rider")
        return self

    def marks(self):
        """Two points on each watched thing, in its own frame, so that turning shows too."""
        bpy.context.scene.frame_set(bpy.context.scene.frame_start)
        starts = {"Rider": (-6, 0, 0.9), "Crate": (6, 6, 2), "Door": (-1.5, 0, 3)}
        for name, at in starts.items():
            obj = bpy.data.objects[self.names.get(name, name)]
            corners = (np.add([at, np.add(at, (0.3, 0.2, 0.1))], self.origin)) / self.unit
            self.shown[name] = obj, np.linalg.inv(world(obj)) @ np.c_[corners, (1, 1)].T

    def result(self):
        """In metres from the level's origin."""
        return np.array(
            [
                (world(obj, self.frame(time)) @ corners)[:3].T * self.unit - self.origin
                for time in (0.5, 0.75, 1.25, SECONDS)
                for obj, corners in self.shown.values()
            ]
        )


def O(name):  # noqa: E743
    return bpy.data.objects[name]


def reframe(obj, change):
    """Gives an object a transform that its mesh and children undo, so that it looks the same."""
    bpy.context.view_layer.update()
    before = obj.matrix_world.copy()
    change(obj)
    bpy.context.view_layer.update()
    back = obj.matrix_world.inverted() @ before
    if obj.type == "MESH":
        obj.data.transform(back)
    for child in obj.children:
        child.matrix_parent_inverse = back @ child.matrix_parent_inverse


def each_body(change):
    for name in ("Step", "Crate", "Table", "Door", "Rider"):
        reframe(O(name), change)


def scaled(scale):
    return lambda ride: each_body(lambda obj: setattr(obj, "scale", scale))


def sheared(ride):
    """Under a stretched, turned parent whose effect a parent inverse takes away again."""
    reframe(
        O("Level"),
        lambda level: setattr(
            level,
            "matrix_basis",
            Matrix.LocRotScale((3, 1, 2), Matrix.Rotation(0.7, 3, (1, 2, 3)), (2, 0.5, -3)),
        ),
    )
    skew = Matrix(((1, 0.4, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)))
    reframe(
        O("Crate"),
        lambda crate: setattr(crate, "matrix_parent_inverse", crate.matrix_parent_inverse @ skew),
    )


def deltas(ride):
    for obj in bpy.context.scene.objects:
        obj.delta_location, obj.location = (1, 2, 3), np.subtract(obj.location, (1, 2, 3))
        obj.delta_scale, obj.scale = (2, 2, 2), (0.5, 0.5, 0.5)
    O("Seat").delta_rotation_euler.z, O("Seat").rotation_euler.z = 0.2, 0.3


def rotation_mode(mode):
    def change(ride):
        for obj in bpy.context.scene.objects:
            if obj.name != "Table" or len(mode) == 3:
                obj.rotation_mode = mode

    return change


def under_empties(ride):
    for name in ("Seat", "Hinge", "Post"):
        between = add("Between", parent=O(name).parent)
        O(name).parent = between
        reframe(
            between,
            lambda obj: setattr(
                obj,
                "matrix_basis",
                Matrix.LocRotScale((1, 0, 2), Matrix.Rotation(1, 3, "X"), (3, 3, 3)),
            ),
        )


def on_a_bone(name):
    def change(ride):
        obj = O(name)
        bpy.ops.object.armature_add(location=(0, 0, 0))
        rig = bpy.context.object
        rig.parent = obj.parent
        obj.parent, obj.parent_type, obj.parent_bone = rig, "BONE", "Bone"
        obj.matrix_parent_inverse = (
            rig.data.bones[0].matrix_local @ Matrix.Translation((0, 1, 0))
        ).inverted()

    return change


def bodies_under_bodies(ride):
    bpy.context.view_layer.update()
    for child, parent in (
        ("Table", "Ground"),
        ("Crate", "Step"),
        ("Door", "Crate"),
        ("Rider", "Door"),
    ):
        O(child).parent, O(child).matrix_parent_inverse = (
            O(parent),
            O(parent).matrix_world.inverted(),
        )


def modifiers(ride):
    step = O("Step")
    step.data.transform(Matrix.Translation((-0.5, 0, 0)) @ Matrix.Diagonal((0.5, 1, 1, 1)))
    step.modifiers.new("Mirror", "MIRROR")
    tree = bpy.data.node_groups.new("Box", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    box = tree.nodes.new("GeometryNodeMeshCube")
    box.inputs["Size"].default_value = (0.4, 0.6, 0.8)
    tree.links.new(box.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    O("Crate").data = bpy.data.meshes.new("Empty")
    O("Crate").modifiers.new("Nodes", "NODES").node_group = tree


def curve_and_text(ride):
    for name, sort, size in (("Step", "CURVE", 2), ("Ground", "FONT", 400)):
        at = O(name).location.copy()
        bpy.data.objects.remove(O(name))
        data = bpy.data.curves.new(name, sort)
        data.extrude = 0.3 if name == "Step" else 0.5
        if sort == "FONT":
            data.body, data.size, data.align_x, data.align_y = "#", size, "CENTER", "CENTER"
        else:
            data.dimensions, data.fill_mode = "2D", "BOTH"
            line = data.splines.new("POLY")
            line.points.add(3)
            line.points.foreach_set("co", [-1, -1, 0, 1, 1, -1, 0, 1, 1, 1, 0, 1, -1, 1, 0, 1])
            line.use_cyclic_u = True
        body(add(name, data, at), "STATIC", "MESH" if sort == "CURVE" else "BOX")


def untidy_meshes(ride):
    """Flipped faces, a missing side, a fin, loose parts and a mere plane."""
    mesh = bmesh.new()
    mesh.from_mesh(O("Step").data)
    bmesh.ops.reverse_faces(mesh, faces=list(mesh.faces)[::2])
    bmesh.ops.delete(
        mesh, geom=[f for f in mesh.faces if f.calc_center_median().z < -0.29], context="FACES_ONLY"
    )
    edge = next(e for e in mesh.edges if all(v.co.z < 0 for v in e.verts))
    mesh.faces.new([*edge.verts, mesh.verts.new((0, 0, -2))])
    mesh.edges.new([mesh.verts.new((0, 0, 5)), mesh.verts.new((0, 0, 6))])
    mesh.to_mesh(O("Step").data)
    O("Ground").data.transform(Matrix.Translation((0, 0, 0.5)) @ Matrix.Diagonal((1, 1, 0, 1)))
    cube("Nothing", parent=O("Table")).data = bpy.data.meshes.new("Nothing")


def gather(name, *objects):
    collection = bpy.data.collections.new(name)
    for obj in objects:
        for each in (obj, *obj.children_recursive):
            collection.objects.link(each)
            bpy.context.scene.collection.objects.unlink(each)
    return collection


def hidden(ride):
    O("Table").hide_viewport = O("Seat").hide_viewport = True
    O("Step").hide_set(True)
    bpy.context.scene.collection.children.link(shut := gather("Shut", O("Ground")))
    shut.hide_viewport = True


def excluded_junk(ride):
    lid = body(cube("Lid", (30, 30, 0.1), location=(0, 0, 1.2)), "STATIC")
    bpy.context.scene.collection.children.link(gather("Junk", lid))
    bpy.context.view_layer.layer_collection.children["Junk"].exclude = True


def another_view_layer(ride):
    excluded_junk(ride)
    bpy.context.view_layer.layer_collection.children["Junk"].exclude = False
    layer = bpy.context.scene.view_layers.new("Second")
    layer.layer_collection.children["Junk"].exclude = True
    bpy.context.window.view_layer = layer


def another_scene(ride):
    other = bpy.data.scenes.new("Other")
    other.render.fps, other.frame_current = 50, 77
    for obj in (*bpy.context.scene.objects, lid := body(cube("Lid", (30, 30, 0.1)), "STATIC")):
        other.collection.objects.link(obj)
    bpy.context.scene.collection.objects.unlink(lid)


def instance(name, collection, **attributes):
    return add(name, instance_type="COLLECTION", instance_collection=collection, **attributes)


def nested_instances(ride):
    for name in ("Crate", "Table", "Step"):
        O(name).parent = None
        inner = gather(name, O(name))
        inner.instance_offset = (1, 2, 3)
        outer = gather(f"{name} Outer", instance(f"{name} In", inner, location=(0, 2, 3)))
        ride.names[name] = instance(f"{name} Out", outer, location=(1, 0, 0)).name
    bpy.context.scene.hitchpoint.cues[0].target = O("Table Out")


def from_a_library(how):
    def change(ride, folder):
        path, cues = str(folder / "kit é.blend"), bpy.context.scene.hitchpoint.cues
        for name in ("Table", "Door", "Step"):
            O(name).parent = None
        kit = gather("Kit", O("Table"), O("Step"), *([] if how == "link" else [O("Door")]))
        bpy.data.libraries.write(path, {kit})
        bpy.data.batch_remove([*kit.objects, kit])
        with bpy.data.libraries.load(path, link=how != "append") as (_, wanted):
            wanted.collections = ["Kit"]
        [kit] = wanted.collections
        children = bpy.context.scene.collection.children
        children.link(kit)
        if how == "override":  # Blender 5.3 overrides only what is in the scene.
            linked = kit
            kit = linked.override_hierarchy_create(
                bpy.context.scene, bpy.context.view_layer, do_fully_editable=True
            )
            children.unlink(linked)
        cues[0].target = next(obj for obj in kit.objects if obj.name.startswith("Seat"))

    change.needs_folder = True
    return change


def renamed(ride):
    ops.bake()
    for obj in bpy.context.scene.objects[:]:
        old, obj.name = obj.name, f'{obj.name} "é/{{0}}%s\\'
        ride.names[old] = obj.name
    ops.clear_bake()


def in_mode(mode, name):
    def change(ride):
        if name == "Armature":
            on_a_bone("Table")(ride)
        select(O(name))
        bpy.ops.object.mode_set(mode=mode)

    return change


def edits_not_yet_applied(ride):
    O("Step").data.transform(Matrix.Translation((0, 0, -3)))
    in_mode("EDIT", "Step")(ride)
    mesh = bmesh.from_edit_mesh(O("Step").data)
    bmesh.ops.translate(mesh, vec=(0, 0, 3), verts=mesh.verts)
    bmesh.update_edit_mesh(O("Step").data)


def driven_by(source):
    """The turntable, by ways that give another answer in a scene of ours."""

    def change(ride):
        table = O("Table")
        table.animation_data_clear()
        if source == "handler":

            def turn(*_):
                table.rotation_euler.z = (bpy.context.scene.frame_current_final - 1) / 16

            bpy.app.handlers.frame_change_pre.append(turn)
            return
        driver = table.driver_add("rotation_euler", 2).driver
        driver.expression, variable = "var", driver.variables.new()
        variable.targets[0].id_type, variable.targets[0].id = "SCENE", bpy.context.scene
        variable.targets[0].data_path = '["turn"]'
        for frame in (1, 49):
            bpy.context.scene["turn"] = (frame - 1) / 16
            bpy.context.scene.keyframe_insert('["turn"]', frame=frame)
        for curve in installed("addon.blender.animation").all_curves(bpy.context.scene):
            curve.keyframe_points[0].interpolation = "LINEAR"

    return change


SETTINGS = {
    "centimetres": {"unit": 0.01},
    "feet": {"unit": 0.3048, "system": "IMPERIAL"},
    "29.97 fps": {"fps": (30, 1.001)},
    "120 fps": {"fps": (120, 1)},
    "frame 0": {"first": 0},
    "late first frame": {"first": 5000},
    "half speed": {"remap": 200},
    "double speed, late": {"remap": 50, "first": 101},
    "10 km out": {"origin": (10_000, -7_000, 300)},
}
CHANGES = {
    "small": scaled((0.1, 0.1, 0.1)),
    "stretched": scaled((3, 0.5, 2)),
    "mirrored": scaled((-1, 1, 1)),
    "sheared": sheared,
    "deltas": deltas,
    **{
        mode: rotation_mode(mode)
        for mode in ("XZY", "YXZ", "YZX", "ZXY", "ZYX", "QUATERNION", "AXIS_ANGLE")
    },
    "under empties": under_empties,
    "point on a bone": on_a_bone("Seat"),
    "body on a bone": on_a_bone("Table"),
    "bodies under bodies": bodies_under_bodies,
    "modifiers": modifiers,
    "curve and text": curve_and_text,
    "untidy meshes": untidy_meshes,
    "hidden": hidden,
    "excluded": excluded_junk,
    "view layer": another_view_layer,
    "scenes": another_scene,
    "nested instances": nested_instances,
    **{how: from_a_library(how) for how in ("link", "override", "append")},
    "renamed": renamed,
    "edit mode": in_mode("EDIT", "Crate"),
    "unsaved edit": edits_not_yet_applied,
    "pose mode": in_mode("POSE", "Armature"),
    "armature edit mode": in_mode("EDIT", "Armature"),
    "scene driver": driven_by("scene"),
    "frame handler": driven_by("handler"),
}
