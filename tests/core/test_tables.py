"""The tables that a new kind or event must be added to, and the order of the packages."""

import ast
import re
from pathlib import Path

import pytest
from test_checkpoints import everything

import hitchpoint.core as core
from hitchpoint.core.recording.event_text import Narrator
from hitchpoint.core.recording.events import EVENT_TYPES
from hitchpoint.core.scenario.kinds import KINDS
from hitchpoint.core.simulation.runner import ADDERS, build_world

SIMULATION = Path(core.__file__).parent / "simulation"
LEVELS = {"entities": 0, "bodies": 1, "joints": 2, "characters": 2}
LEVELS |= {"seats": 3, "sockets": 3, "grabs": 3}


@pytest.mark.parametrize("kind", KINDS)
def test_a_world_is_built_with_every_kind(kind):
    scenario = everything()
    world, listed = build_world(scenario), getattr(scenario, KINDS[kind].list_name)
    assert kind in ADDERS and listed
    assert all(world[each.name].settings is each for each in listed)


def test_every_event_is_in_the_table_and_can_be_told():
    scenario = everything()
    narrator, events = Narrator(scenario), core.simulate(scenario).events
    assert len({event.type for event in events}) > 8
    assert all(event.subject in narrator.tell(event) for event in events)
    source = "".join(path.read_text("utf-8") for path in SIMULATION.rglob("*.py"))
    emitted = re.findall(r'(?:\.emit|\._release)\(\s*"(\w+)"|\.part\([^,]+, "(\w+)"', source)
    assert {a or b for a, b in emitted} == set(EVENT_TYPES)


def test_a_mechanism_imports_only_those_below_it():
    for path in SIMULATION.glob("*/*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == 2:
                imported = LEVELS.get(node.module.split(".")[0], 4)
                assert imported < LEVELS[path.parent.name], f"{path} imports {node.module}"
