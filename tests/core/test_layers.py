"""The order of the simulation's packages."""

import ast
from pathlib import Path

import hitchpoint.core as core

SIMULATION = Path(core.__file__).parent / "simulation"
LEVELS = {"entities": 0, "bodies": 1, "routes": 1, "joints": 2, "ragdolls": 2, "trains": 2}
LEVELS |= {"characters": 3, "seats": 4, "sockets": 4, "grabs": 5}


def test_a_mechanism_imports_only_those_below_it():
    for path in SIMULATION.glob("*/*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == 2:
                imported = LEVELS.get(node.module.split(".")[0], 6)
                assert imported < LEVELS[path.parent.name], f"{path} imports {node.module}"
