"""A live world can be copied in any state, and the copy goes on bit for bit."""

import json
import re
from pathlib import Path

from builders import *

from hitchpoint.core import Scenario
from hitchpoint.core.physics.snapshots import Snapshot
from hitchpoint.core.recording.event_text import Narrator
from hitchpoint.core.recording.events import EVENT_TYPES
from hitchpoint.core.scenario.cues import ACTIONS
from hitchpoint.core.scenario.kinds import KINDS
from hitchpoint.core.scenario.seats import FILTER_TYPE
from hitchpoint.core.scenario.sockets import SocketSettings
from hitchpoint.core.simulation.characters.parts import Part
from hitchpoint.core.simulation.cueing import carry_out, cues_by_tick
from hitchpoint.core.simulation.entities.entity import Entity
from hitchpoint.core.simulation.recorder import Recorder
from hitchpoint.core.simulation.runner import ADDERS, build_world

DURATION = 1.5
SIMULATION = Path(__file__).parents[2] / "core" / "simulation"
JOINTS = SocketSettings.schema()["properties"]["connection_type"]["enum"]


def loose(name, position, shape=None, **fields):
    return {"name": name, "shape": shape or box(0.3), "position": position, **fields}


def riding():
    filters = [{"type": sort, "place": {"body": "table"}} for sort in FILTER_TYPE.options]
    seat = {"body": "table", "ease": 0.4, "filters": [{"node": "left_hand", "filters": filters}]}
    lively = {"sway": 1, "grip": True, "posed": []}
    leaning = {"position": (0, 2, 1), "rotation_euler": (40, 0, 0), "jump_to_exit": True}
    return {
        "bodies": [
            driven("table", box(5, 5, 0.4), turning(0.6)),
            loose("tank", (0, -9, 1), box(2), linear_velocity=(2, 0, 0)),
            driven("turret", box(1), gliding((0, 0, 0.1), (0, -9, 3)), parent="tank"),
            fixed("bench", position=(9, 0, 0.5)),
        ],
        "characters": [
            *({"name": name, "position": (-9, 2 * n, 0), **lively} for n, name in enumerate("abc")),
            {"name": "guest", "position": (9, 2.5, 0)},
        ],
        "seats": [
            {"name": "seat", "position": (-2, 0, 1), "restore_mode": "relative", **seat},
            {"name": "leaning", "body": "table", "max_scale": 0.8, **leaning},
            {"name": "inviting", "body": "bench", "auto_enter": True},
        ],
        "cues": [
            cue(0.1, "sit", "a", "seat"),
            cue(1.2, "detach", "a"),
            cue(0, "sit", "b", "leaning"),
            cue(0.6, "jump", "b"),
            cue(0.1, "attach", "c", "turret", position=(0, 0, 1), ease=0.3),
            cue(0, "walk", "guest", velocity=(0, -2, 0)),
            cue(0.9, "set_enabled", "leaning", value=False),
        ],
    }


def walking():
    press = driven("press", box(3), gliding((0, 0, -1.2), (30, 9, 3.4)))
    return {
        "bodies": [
            press,
            loose("parcel", (22, 0, 0.3), box(0.6)),
            fixed("goal", position=(28, 0, 0)),
            fixed("pillar", box(1, 1, 3), position=(21.5, 5, 1)),
        ],
        "characters": [
            {"name": "walker", "position": (21, 0, 0)},
            {"name": "finder", "position": (20, 5, 0), "gait": True},
            {"name": "oncomer", "position": (23, 5.6, 0)},
            {"name": "jumper", "position": (20, 9, 0)},
            {"name": "victim", "position": (30, 9, 0)},
        ],
        "cues": [
            cue(0, "walk_to", "walker", "goal"),
            cue(0, "walk_to", "finder", position=(25, 5.2, 0), avoid=True),
            cue(0, "walk_to", "oncomer", position=(19, 6, 0), avoid=True),
            cue(0.1, "look", "jumper", direction=(1, 0, 1)),
            cue(0.2, "jump", "jumper"),
            cue(1.1, "crouch", "jumper"),
        ],
    }


def boarding():
    stool = box(0.4, 0.4, 0.45, position=(0, 0, 0.225))
    return {
        "bodies": [fixed("stool", stool, position=(50, 0, 0))],
        "characters": [{"name": "sitter", "position": (50.1, -0.7, 0)}],
        "seats": [{"name": "perch", "body": "stool", "position": (0, 0, 0.45)}],
        "cues": [
            cue(0, "sit", "sitter", "perch", approach=True, ease=0.3),
            cue(0.9, "detach", "sitter", step_out=True, ease=0.3),
            cue(1, "walk_to", "sitter", position=(50, -2, 0)),
        ],
    }


def keyed():
    track = driven("", NO_SHAPE, gliding((1, 0, 0), (40, 0, 0)))["track"]
    return {
        "bodies": [loose("skittle", (40.6, 0, 0.4), box(0.3, 0.3, 0.8))],
        "characters": [{"name": "actor", "track": track}],
        "cues": [cue(0.5, "jump", "actor"), cue(0.8, "resume", "actor")],
    }


def joining():
    def hung(name, x, drop=0, **recipe):
        sockets = mated("beam", name, (x, 0, 0), (0, -0.5, 0), both={"type": name}, **recipe)
        return loose(name, (x, 20.5, 4 - drop)), sockets

    duct = {"type": "duct", "symmetry": 4, "attraction": True}
    ducts = [
        socket("duct end", "duct", "neutral", **duct),
        socket("vent", "beam", "neutral", (-8, 0, 0), **duct),
    ]
    parts = [
        *(hung(sort, 2 * n, connection_type=sort) for n, sort in enumerate(JOINTS)),
        hung("weak", -2, max_force=50),
        hung("drawn", -4, 0.4, attraction=True),
        hung("missing", -6, 0.1),
        (loose("duct", (-8, 20, 3.6), rotation_euler=(0, 180, 70)), ducts),
    ]
    pair = [
        each | {"name": f"{each['name']} {x}"}
        for x in (-0.1, 0.1)
        for each in mated("left", "right", (x, 0.2, 0), (x, -0.2, 0), both={"group": "pair"})
    ]
    welded = [loose("left", (0, 25, 2)), loose("right", (0, 25.4, 2))]
    return {
        "bodies": [fixed("beam", position=(0, 20, 4)), *welded, *(body for body, _ in parts)],
        "sockets": [*pair, *(each for _, sockets in parts for each in sockets)],
        "cues": [
            cue(0.5, "push", "weak", impulse=(0, 0, -20)),
            cue(1.3, "disconnect", "point>beam"),
            cue(1.4, "destroy", "hinge"),
        ],
    }


def holding():
    floating = {"shape": ball(0.2), "gravity_factor": 0}
    return {
        "bodies": [
            loose("ball", (-20, -1, 1.68), **floating),
            loose("cup", (-24, 0, 1), **floating),
        ],
        "characters": [{"name": "porter", "position": (-20, 0, 0)}],
        "grab_points": [{"name": "handle", "body": "cup", "position": (0, 0, 0.1)}],
        "grabbers": [
            {"name": "hand", "parent": "porter"},
            {"name": "claw", "position": (-25, 0, 1)},
        ],
        "cues": [
            cue(0, "grab", "hand"),
            cue(0, "grab", "claw"),
            cue(0.2, "walk", "porter", velocity=(0, -1, 0)),
            cue(1, "throw", "hand", velocity=(3, 0, 0)),
            cue(1.2, "drop", "claw"),
        ],
    }


def handling():
    def hand(who, side="right"):
        return {"name": f"{who} {side}", "parent": who, "hand": side, "hold": "rigid"}

    def person(name, x, y=0, **fields):
        return {"name": name, "position": (x, y, 0), "posed": [], **fields}

    scabbard = socket("scabbard", "squire", "female", (0.3, 0, 1), type="blade", node="root")
    return {
        "bodies": [
            loose("apple", (-30.2, -0.4, 1.1), ball(0.04), gravity_factor=0),
            loose("mug", (-34.2, -0.4, 1.1), box(0.1), gravity_factor=0),
            fixed("shelf", box(1, 0.4, 0.9), position=(-34, -0.55, 0.45)),
            loose("sword", (-37.7, 0, 1), box(0.05)),
        ],
        "characters": [
            person("giver", -30),
            person("taker", -30, -1, rotation_euler=(0, 0, 180)),
            person("waiter", -34),
            person("squire", -38),
        ],
        "sockets": [scabbard, socket("blade", "sword", "male", type="blade")],
        "grabbers": [hand("giver"), hand("taker"), hand("waiter")],
        "cues": [
            cue(0.2, "grab", "giver right", "apple", ease=0.2),
            cue(0.6, "give", "giver right", "taker right", ease=0.3),
            cue(1, "throw", "taker right", position=(-30, 2, 0.5)),
            cue(0.2, "grab", "waiter right", "mug", ease=0.2),
            cue(0.9, "put_down", "waiter right", "shelf", ease=0.4),
            cue(0.3, "walk", "squire", velocity=(0, -1, 0)),
        ],
    }


def crashing():
    return {
        "bodies": [
            driven("cart", box(1), gliding((8, 0, 0), (0, 35, 0.51))),
            fixed("barrier", box(1, 3, 1), position=(5, 35, 0.5)),
        ],
        "characters": [{"name": "driver"}, {"name": "fainter", "position": (0, 40, 0)}],
        "seats": [{"name": "saddle", "body": "cart", "position": (0, 0, 0.6), "max_g": 6}],
        "cues": [
            cue(0, "sit", "driver", "saddle", ease=0),
            cue(0.3, "make_dynamic", "cart"),
            cue(0.1, "ragdoll", "fainter"),
            cue(0.9, "ragdoll", "fainter", value=False),
        ],
    }


def sliding():
    shapes = [box(1), hull(1, 1, 1), mesh(((1, 1, 1), (0, 0, 0)))] * 2
    tiles = [fixed(f"tile {n}", shape, position=(n, -20, 2)) for n, shape in enumerate(shapes)]
    others = {
        "coin": prism(0.1, 0.004),
        "pill": {"type": "capsule", "radius": 0.1, "height": 0.5},
        "drum": {"type": "cylinder", "radius": 0.2, "height": 0.5},
        "stack": {"type": "compound", "shapes": [box(0.3), ball(0.2, position=(0, 0, 0.3))]},
    }
    return {
        "bodies": [
            ground(),
            *tiles,
            loose("sledge", (0, -20, 2.65), linear_velocity=(6, 0, 0)),
            loose("bullet", (9, -25, 9), ball(0.02), linear_velocity=(0, 0, -80)),
            *(
                loose(name, (2 * n, -25, 1), shape)
                for n, (name, shape) in enumerate(others.items())
            ),
        ]
    }


def running():
    def car(name):
        return {"name": name, "motion": "kinematic", "shape": box(0.5), "position": (0, 60, 0)}

    station = {"type": "station", "start": 1, "end": 3, "wait": 0.2}
    drive = {"motor": "velocity", "motor_target": 90, "spring_frequency": 1, "joint_friction": 0.1}
    return {
        "bodies": [car("engine"), car("tender"), loose("vane", (0, 60, 1))],
        "characters": [{"name": "child", "position": (5, 60, 0), "mass": 20}],
        "seats": [{"name": "pillion", "body": "vane", "position": (0.2, 0, 0), "weighted": True}],
        "sockets": mated("engine", "vane", (0, 0, 1), connection_type="hinge", **drive),
        "rails": [{"name": "line", "points": [(0, 70, 3), (9, 70, 1)], "sections": [station]}],
        "trains": [
            {"name": "express", "rail": "line", "cars": ["engine"], "start": 2.5, "speed": 2},
            {"name": "goods", "rail": "line", "cars": ["tender"], "start": 4.5, "speed": -1},
        ],
        "cues": [
            cue(0.3, "sit", "child", "pillion"),
            cue(0.5, "set_motor", "engine<vane", motor="position"),
            cue(1, "detach", "child"),
        ],
    }


def everything():
    lists = {}
    parts = riding, walking, boarding, keyed, joining, holding, handling, crashing, sliding, running
    for part in parts:
        for key, entries in part().items():
            lists.setdefault(key, []).extend(entries)
    return Scenario.from_dict({"world": {"duration": DURATION}, **lists})


def ticks_of(scenario, copying=False):
    """The world and its recorder after each tick. With `copying`, each tick runs on a fresh copy."""
    world, due, ticks = build_world(scenario), cues_by_tick(scenario), scenario.world.last_tick + 1
    recorder = Recorder(world, ticks)
    for tick in range(ticks):
        if tick:
            world.step()
        for each in due.get(tick, ()):
            carry_out(world, each)
        recorder.record()
        if copying:
            original = recorder
            world, recorder = Snapshot(world.context.physics, (world, recorder)).thaw()
            recorder.resume(original)
        yield world, recorder


def test_a_world_copied_at_every_tick_gives_the_same_bits():
    scenario = everything()
    *_, (world, recorder) = ticks_of(scenario, copying=True)
    world.finish()
    copied, straight = recorder.finish().to_dict(), simulate(scenario).to_dict()
    # As text, since 0.0 == -0.0.
    assert [key for key in straight if json.dumps(copied[key]) != json.dumps(straight[key])] == []


def leaves(cls):
    return {leaf for sub in cls.__subclasses__() for leaf in leaves(sub)} or {cls}


def test_that_world_has_every_kind_of_thing_and_cue():
    scenario = everything()
    assert {each.do for each in scenario.cues} == set(ACTIONS)
    world = build_world(scenario)
    # A character's parts are made for it, and are in no scenario.
    assert leaves(Entity) - {Part} <= {type(world[thing.name]) for thing in scenario.entities()}


def is_easing(attachment, time):
    return attachment and attachment.local_at(time) != attachment.local


STATES = {
    "seated": lambda world: world["seat"].rider,
    "swaying": lambda world: world["a"].seat and "head" in world["a"].pose.segments,
    "easing": lambda world: is_easing(world["c"].attachment, world.time),
    "righting": lambda world: world["b"]._righting,
    "seated unaided": lambda world: world["guest"].seat,
    "walking to": lambda world: world["walker"]._controller._goal,
    "finding a way": lambda world: world["finder"]._goal_follower._navigator,
    "dodging": lambda world: world["finder"]._goal_follower._own.held_by,
    "shoving": lambda world: world["walker"]._controller._shoves,
    "in the air": lambda world: world["jumper"].position[2] > 0.5,
    "crouching": lambda world: world["jumper"].is_crouching,
    "crushed": lambda world: world["victim"]._controller.squeezes._passing,
    "holding a body": lambda world: world["hand"].held_body,
    "holding a point": lambda world: world["claw"].held_point,
    "reaching": lambda world: world["giver right"]._wanted,
    "given": lambda world: world["taker right"].held_body,
    "putting down": lambda world: world["waiter right"]._place,
    "thrown at a place": lambda world: world["taker right"]._holdings.flights,
    "wearing": lambda world: world["scabbard"].is_connected,
    "handed over": lambda world: world["cart"].motion == "dynamic",
    "ejected": lambda world: world["driver"].is_ragdoll,
    "getting up": lambda world: world["fainter"].is_getting_up,
    "attracting": lambda world: world["drawn>beam"].candidate and world["drawn"].velocity[2] > 0,
    "face to face": lambda world: world["vent"].is_connected,
    "waiting": lambda world: world["missing>beam"].candidate,
    "jointed": lambda world: set(JOINTS) <= {each.male.type for each in world.connections},
    "welded": lambda world: len(world["left"].rigid_body.weld_group) == 2,
    "broken": lambda world: world["weak>beam"].is_cooling,
    "destroyed": lambda world: "hinge" not in [body.name for body in world.bodies],
    "on smoothed tiles": lambda world: world["tile 1"].rigid_body._smoothed,
}


def test_that_world_passes_through_every_state():
    seen = set()
    for world, _ in ticks_of(everything()):
        seen |= {name for name, holds in STATES.items() if holds(world)}
    assert set(STATES) - seen == set()
    assert events(world, "refused") == []


@pytest.mark.parametrize("kind", KINDS)
def test_a_world_is_built_with_every_kind(kind):
    scenario = everything()
    world, listed = build_world(scenario), getattr(scenario, KINDS[kind].list_name)
    assert kind in ADDERS and listed
    assert all(world[each.name].settings is each for each in listed)


def test_every_event_is_in_the_table_and_can_be_told():
    scenario = everything()
    narrator, told = Narrator(scenario), simulate(scenario).events
    assert len({event.type for event in told}) > 8
    assert all(event.subject in narrator.tell(event) for event in told)
    source = "".join(path.read_text("utf-8") for path in SIMULATION.rglob("*.py"))
    emitted = re.findall(
        r'(?:\.emit|\._release|\._release_all)\(\s*"(\w+)"|\.part\([^,]+, "(\w+)"', source
    )
    assert {a or b for a, b in emitted} == set(EVENT_TYPES)
