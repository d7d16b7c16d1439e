"""Scenes that are played both by a bake and by Godot. Each is built in an empty file."""

import math

import bpy
from scenes import *

CASES = {}
QUARTER = math.pi / 2
ALONG_Y = {"rotation_euler": (-QUARTER, 0, 0)}


def case(title, seconds=2, steady=False):
    """`steady` is for a scene whose joints end under a load that has settled."""

    def keep(build):
        CASES[build.__name__] = build, title, seconds, steady
        return build

    return keep


def box(name, size, at, motion="DYNAMIC", shape="BOX", **settings):
    own = {k: settings.pop(k) for k in ("rotation_euler", "parent", "scale") if k in settings}
    return body(cube(name, size, location=at, **own), motion, shape, **settings)


def socket(name, owner, at, polarity, rotation_euler=(0, 0, 0), **settings):
    """`at` and the rotation are in the world."""
    bpy.context.view_layer.update()
    empty = add(name, None, at, owner, rotation_euler=rotation_euler)
    empty.matrix_parent_inverse = owner.matrix_world.inverted()
    select(empty)
    ops.make_point(kind="SOCKET")
    return configure(empty, polarity=polarity, type=settings.pop("type", "a"), **settings)


def join(holder, part, at, name="Male", rotation_euler=(0, 0, 0), **settings):
    socket(f"{name} Hole", holder, at, "FEMALE", rotation_euler, type=name)
    return socket(name, part, at, "MALE", rotation_euler, type=name, collision=False, **settings)


def beam(z=3):
    return box("Beam", (0.2, 0.2, 0.2), (0, 0, z + 0.2), "STATIC")


def cue(action, frame, subject, **fields):
    ops.add_cue(action=action, frame=frame, subject=subject, **fields)


def keyed(obj, path, values, interpolation="BEZIER"):
    animate(obj, path, values, interpolation)
    bpy.context.scene.frame_set(1)
    return obj


@case("A thrown ball, with damping")
def projectile():
    settings = {"linear_velocity": (3, 1, 6), "linear_damping": 0.4}
    box("Ball", (0.2, 0.2, 0.2), (0, 0, 1), shape="SPHERE", **settings)


@case("A floating body, and one at half gravity")
def floating():
    box("Balloon", (1, 1, 1), (0, 0, 2), gravity_factor=0)
    box("Feather", (1, 1, 1), (3, 0, 2), gravity_factor=0.5)


@case("A bounce")
def bounce():
    floor()
    box("Ball", (0.4, 0.4, 0.4), (0, 0, 2.2), shape="SPHERE", restitution=0.5)


@case("A box slides down a slope")
def slope():
    tilt = {"rotation_euler": (0, math.radians(30), 0), "friction": 0.3}
    box("Slope", (30, 4, 1), (0, 0, 0), "STATIC", **tilt)
    box("Box", (0.5, 0.5, 0.5), (0.375, 0, 0.65), **tilt)


@case("A pillar with its origin at its foot topples")
def pillar():
    floor()
    leaning = {"location": (0, 0, 0.09), "rotation_euler": (0, math.radians(25), 0)}
    body(cube("Pillar", (0.4, 0.4, 3), (0, 0, 1.5), **leaning))


@case("A weighted toy rights itself")
def toy():
    floor()
    settings = {"rotation_euler": (1, 0, 0), "center_of_mass": (0, 0, -0.3)}
    box("Toy", (1, 1, 1), (0, 0, 0.5), shape="SPHERE", **settings)


@case("A box falls through a shelf on another layer")
def layers():
    floor()
    shelf = box("Shelf", (2, 2, 0.2), (0, 0, 1), "STATIC")
    shelf.hitchpoint.body.layers = [
        layer == 3 for layer in range(len(shelf.hitchpoint.body.layers))
    ]
    box("Box", (0.5, 0.5, 0.5), (0, 0, 2))


@case("Bodies under a stretched, mirrored, moving parent")
def nested():
    parent = add("Parent", location=(1, 0, 0), scale=(-2, 3, 0.5), rotation_euler=(0, 0, 0.4))
    box("Lift", (1, 1, 1), (0, 0, 1), "KINEMATIC", parent=parent)
    box("Crate", (0.2, 0.2, 1), (0, 0, 2.01), parent=parent)
    keyed(bpy.data.objects["Lift"], "location", {1: (0, 0, 1), 49: (0, 0, 5)})


@case("A hinged door, pushed to its limit", steady=True, seconds=3)
def door():
    post = box("Post", (0.1, 0.1, 2), (-0.1, 0, 1.1), "STATIC")
    leaf = box("Door", (0.9, 0.05, 2), (0.45, 0, 1.1), mass=20, angular_damping=2)
    join(post, leaf, (0, 0, 1.1), connection_type="HINGE", hinge_limits=(-0.2, 1.2))
    cue("PUSH", 3, "Door", impulse=(0, 25, 0))


@case("A free door, slammed against each stop", steady=True, seconds=6)
def slammed():
    post = box("Post", (0.1, 0.1, 2), (-0.1, 0, 1.1), "STATIC")
    for name, z, push in (("Open", 1.1, 60), ("Shut", 4, -60)):
        leaf = box(name, (0.9, 0.05, 2), (0.45, 0, z), mass=20)
        join(post, leaf, (0, 0, z), f"{name} Hinge", connection_type="HINGE", hinge_limits=(0, 1.9))
        cue("PUSH", 3, name, impulse=(0, push, 0))


@case("A hinged door, in centimetres", steady=True, seconds=3)
def centimetres():
    bpy.context.scene.unit_settings.scale_length = 0.01
    post = box("Post", (10, 10, 200), (-10, 0, 110), "STATIC")
    leaf = box("Door", (90, 5, 200), (45, 0, 110), mass=20, angular_damping=2)
    join(post, leaf, (0, 0, 110), connection_type="HINGE", hinge_limits=(-0.2, 1.2))
    cue("PUSH", 3, "Door", impulse=(0, 25, 0))


@case("A self-closing door, with friction", seconds=3)
def sprung_door():
    post = box("Post", (0.1, 0.1, 2), (-0.1, 0, 1.1), "STATIC")
    leaf = box("Door", (0.9, 0.05, 2), (0.45, 0, 1.1), mass=20)
    spring = {
        "spring_frequency": 0.5,
        "spring_damping": 0.7,
        "spring_rest": 80,
        "joint_friction": 2,
    }
    join(post, leaf, (0, 0, 1.1), connection_type="HINGE", **spring)


@case("A plank swings, with the male on the beam")
def plank():
    part = box("Plank", (1, 0.2, 0.1), (0.5, 0, 3), mass=5)
    join(part, beam(), (0, 0, 3), connection_type="HINGE", hinge_limits=(-1.0, 0.3), **ALONG_Y)


@case("A motor turns an arm, and then brakes it")
def motor():
    arm = box("Arm", (1.2, 0.2, 0.2), (0.4, 0, 3), mass=5)
    drive = {"motor": "VELOCITY", "motor_target": 120, "motor_max": 8}
    join(beam(), arm, (0, 0, 3), connection_type="HINGE", **drive)
    cue("SET_MOTOR", 19, "Male", motor="VELOCITY", motor_target=0)


@case("A motor lifts a slider to a position", steady=True, seconds=3)
def lift():
    car = box("Car", (0.5, 0.5, 0.5), (0, 0, 2), mass=10)
    drive = {"motor": "POSITION", "motor_target": 0.8, "motor_max": 150, "slider_limits": (0, 1)}
    join(beam(), car, (0, 0, 2), connection_type="SLIDER", **drive)


@case("A weight settles on a sprung slider", steady=True, seconds=3)
def spring():
    weight = box("Weight", (0.3, 0.3, 0.3), (0, 0, 2), mass=4)
    join(
        beam(),
        weight,
        (0, 0, 2),
        connection_type="SLIDER",
        spring_frequency=0.8,
        spring_damping=0.5,
    )


@case("A lamp on a swing-twist joint")
def lamp():
    part = box("Lamp", (0.4, 0.4, 0.8), (0, 0, 2.6), mass=2, linear_velocity=(1.5, 0, 0))
    join(beam(), part, (0, 0, 3), connection_type="SWING_TWIST", swing_limit=0.4)


@case("A chain of three hangs", steady=True)
def chain():
    above = beam()
    for index in range(3):
        link = box(f"Link{index}", (0.2, 0.2, 0.5), (0, 0, 2.75 - index / 2), mass=2 + index)
        join(above, link, (0, 0, 3 - index / 2), f"Male{index}", connection_type="POINT")
        above = link


@case("10 kg holds on 101 N, and breaks 95 N", steady=True)
def limits():
    holder = beam()
    for name, x, limit in (("Holds", 0, 101), ("Breaks", 1, 95)):
        weight = box(f"{name} Weight", (0.3, 0.3, 0.3), (x, 0, 2.85), mass=10)
        join(holder, weight, (x, 0, 3), name, max_force=limit)


@case("A shelf bears a loose crate", steady=True)
def shelf():
    board = box("Shelf", (0.8, 0.8, 0.1), (0.5, 0, 3), mass=10)
    join(beam(), board, (0.1, 0, 3), max_torque=500)
    box("Crate", (0.4, 0.4, 0.4), (0.5, 0, 3.251), mass=20)


@case("A knock breaks a joint")
def knock():
    weight = box("Weight", (0.3, 0.3, 0.3), (0, 0, 2.85), mass=10)
    join(beam(), weight, (0, 0, 3), max_force=300)
    cue("PUSH", 7, "Weight", impulse=(0, 0, -4))
    cue("PUSH", 17, "Weight", impulse=(0, 0, -10))


@case("A crane speeds up until its load breaks off")
def crane():
    hook = box("Hook", (0.2, 0.2, 0.2), (0, 0, 3.1), "KINEMATIC")
    join(hook, box("Load", (0.4, 0.4, 0.4), (0, 0, 2.8), mass=10), (0, 0, 3), max_force=130)
    keyed(hook, "location", {1: (0, 0, 3.1), 49: (0, 0, 9)}, "QUART")


@case("A load starts on a carrier that is moving", steady=True)
def moving_start():
    hook = box("Hook", (0.2, 0.2, 0.2), (0, 0, 3.1), "KINEMATIC")
    load = box("Load", (0.4, 0.4, 0.8), (0, 0, 2.6), mass=10)
    join(hook, load, (0, 0, 3), connection_type="POINT", max_force=150)
    keyed(hook, "location", {1: (0, 0, 3.1), 73: (12, 0, 3.1)}, "LINEAR")


@case("A magnet catches a part, drops it, and cools down", steady=True, seconds=3)
def magnet():
    box("Table", (2, 2, 0.2), (0, 0, 2.3), "STATIC")
    socket("Magnet", beam(), (0, 0, 3), "FEMALE", attraction=True, cooldown=0.75)
    part = box("Part", (0.3, 0.3, 0.3), (0.1, 0, 2.55), mass=3, rotation_euler=(0, 0, 0.5))
    socket("Male", part, (0.1, 0, 2.7), "MALE", (0, 0, 0.5))
    cue("DISCONNECT", 20, "Male")


@case("A weak magnet only tugs, and a falling part misses")
def miss():
    socket("Magnet", beam(), (0.6, 0, 3), "FEMALE", attraction=True, attraction_max_force=5)
    socket("Male", box("Part", (0.2, 0.2, 0.2), (0.8, 0, 3.6), mass=3), (0.8, 0, 3.7), "MALE")


@case("Two neutrals meet face to face, a quarter turn apart")
def neutrals():
    free = {"gravity_factor": 0, "mass": 2}
    first = box("A", (1, 1, 1), (0, 0, 0), linear_velocity=(0.5, 0, 0), **free)
    second = box("B", (1, 1, 1), (1.3, 0, 0), **free)
    socket("End A", first, (0.52, 0, 0), "NEUTRAL", (QUARTER, 0, QUARTER), symmetry=4)
    socket("End B", second, (0.78, 0, 0), "NEUTRAL", (0, -QUARTER, 0))


@case("A group connects only once all of it is on", steady=True)
def group():
    holder = beam()
    part = box("Part", (1, 0.3, 0.3), (0, 0, 2.8), gravity_factor=0)
    for name, x in (("Left", -0.4), ("Right", 0.4)):
        socket(f"{name} Hole", holder, (x, 0, 3), "FEMALE", type=name, enabled=name == "Left")
        socket(name, part, (x, 0, 3), "MALE", type=name, group="pair")
    cue("SET_ENABLED", 13, "Right Hole", value=True)
    cue("PUSH", 19, "Part", impulse=(1, 0, 0))


@case("A rider leaves a turntable")
def turntable():
    turntable_ride()


@case("A rider eases into a cart that is speeding up, and leaves by its exit")
def cart():
    floor()
    carrier = box("Cart", (2, 1, 0.2), (0, 0, 0.5), "KINEMATIC")
    seat = point("Seat", carrier, (0, 0, 0.6), rotation_euler=(0, 0, QUARTER))
    way_out = add("Way Out", None, (0, 1.5, 0.3), carrier)
    configure(seat, ease=0.3, restore_mode="EXIT_POINT", restore_reference=way_out)
    character(location=(0, 2, 0.9))
    keyed(carrier, "location", {1: (0, 0, 0.5), 49: (10, 0, 0.5)})
    cue("SIT", 1, "Rider", target="Seat")
    cue("DETACH", 15, "Rider")


@case("A rider leaves a wheel that turns under an animated parent")
def wheel():
    floor()
    hub = keyed(add("Hub", location=(0, 0, 6)), "rotation_euler", {1: (0, 0, 0), 49: (0, 3, 0)})
    point("Seat", box("Car", (1, 1, 0.2), (3, 0, 0), "KINEMATIC", parent=hub), (0, 0, 0.5))
    character()
    cue("SIT", 3, "Rider", target="Seat")
    cue("DETACH", 17, "Rider")


@case("A rider leaves a sledge that slides freely")
def sledge():
    configure(floor(), friction=0.1)
    settings = {"linear_velocity": (6, 0, 0), "friction": 0.1, "mass": 50}
    point("Seat", box("Sledge", (2, 1, 0.2), (0, 0, 0.1), **settings), (0, 0, 1.2))
    character(location=(0, 3, 0.9))
    cue("SIT", 1, "Rider", target="Seat")
    cue("DETACH", 21, "Rider")


def grabber(at=(0, 0, 1), **settings):
    select(add("Hand", location=at))
    ops.make_grabber()
    return configure(bpy.context.object, **settings)


@case("A grabber lifts a crate on its spring, and throws it")
def throw():
    floor()
    box("Crate", (0.4, 0.4, 0.4), (1.4, 0, 0.2), mass=5)
    keyed(grabber((0, 0, 0.2)), "location", {1: (0, 0, 0.2), 19: (0, 1, 1.5)})
    cue("GRAB", 1, "Hand")
    cue("THROW", 17, "Hand", velocity=(4, 0, 1))


@case("A rigid hold takes a tool off its hook, and drops it on the move")
def rigid_hold():
    tool = box("Tool", (0.6, 0.1, 0.1), (0, 0, 2.95))
    join(beam(), tool, (0, 0, 3))
    point("Grip", tool, (-0.2, 0, 0), "GRAB")
    keyed(grabber((-1.3, 0, 2.8), hold="RIGID"), "location", {1: (-1.3, 0, 2.8), 37: (-1.3, 3, 2)})
    cue("GRAB", 3, "Hand", target="Grip")
    cue("DROP", 19, "Hand")


@case("A grabber pulls a drawer out, until its hold breaks", seconds=3)
def drawer():
    chest = box("Chest", (0.1, 0.1, 0.1), (2, 0, 1), "STATIC")
    part = box("Drawer", (0.5, 0.4, 0.2), (1.25, 0, 1), mass=3)
    join(
        chest,
        part,
        (1.5, 0, 1),
        "Male",
        (0, -QUARTER, 0),
        connection_type="SLIDER",
        slider_limits=(0, 0.4),
    )
    point("Knob", part, (-0.25, 0, 0), "GRAB")
    keyed(grabber(break_delay=0.5), "location", {1: (0, 0, 1), 49: (-2, 0, 1)})
    cue("GRAB", 1, "Hand", target="Knob")
