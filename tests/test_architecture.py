"""The layers of the source, and the rules that keep it readable."""

import ast
import inspect
import re
from pathlib import Path

import pytest

from hitchpoint import core
from hitchpoint.core.scenario.kinds import KINDS

ROOT = Path(__file__).parent.parent
TOPS = ("core", "addon", "operators", "panels")
# From the bottom up. Each may import only from the lines above it here, so there can be no ring.
LAYERS = [
    "core.caching core.errors core.jobs",
    "core.math",
    "core.settings",
    "core.files",
    "core.scenario",
    "core.skeleton core.rails",
    "core.recording",
    "core.physics core.export.templates",
    "core.simulation.entities",
    "core.simulation.bodies core.simulation.routes",
    "core.simulation.joints core.simulation.ragdolls core.simulation.trains",
    "core.simulation.characters",
    "core.simulation.seats core.simulation.sockets",
    "core.simulation.grabs",
    "core.simulation core.export core.analysis",
    "core.__init__ core.schemas",
    "core.cli",
    "addon.blender",
    "addon.properties addon.rigs",
    "addon.scene",
    "addon.fingerprint addon.furniture",
    "addon.reading",
    "addon.preview",
    "addon.applying addon.edit_guard addon.editing",
    "addon.cues addon.bake addon.exchange.fbx addon.exchange.gltf addon.kits",
    "addon.checks addon.exchange addon.ride addon.demos",
    "addon.overlay addon.handlers addon.command",
    "addon.playing addon.watch",
    "addon.__init__",
    "operators panels",
]
HEIGHTS = {name: height for height, line in enumerate(LAYERS) for name in line.split()}
SOURCES = sorted(path for top in TOPS for path in (ROOT / top).rglob("*.py"))


def parsed(path):
    return ast.parse(path.read_text(encoding="utf-8"))


def layer_of(path):
    """Its package or, for a loose module of `core` or `addon`, itself."""
    parts = path.relative_to(ROOT).with_suffix("").parts
    loose = len(parts) == 2 and parts[0] in ("core", "addon")
    return ".".join(parts if loose else parts[:-1])


def own_imports(path):
    """The file behind each name that it imports from the project, inside functions too."""
    for node in ast.walk(parsed(path)):
        if isinstance(node, ast.ImportFrom) and node.level:
            source = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for alias in node.names:
                places = (source / alias.name, source)
                files = (f for p in places for f in (p.with_suffix(".py"), p / "__init__.py"))
                yield next(file for file in files if file in SOURCES)


def outside_imports(path):
    """The top names of its absolute imports."""
    for node in ast.walk(parsed(path)):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.split(".")[0]


def test_every_package_has_its_layer():
    assert {layer_of(path) for path in SOURCES} == set(HEIGHTS)


def test_imports_go_down():
    upward = [
        f"{path.relative_to(ROOT)} imports {imported.relative_to(ROOT)}"
        for path in SOURCES
        for imported in own_imports(path)
        if layer_of(imported) != layer_of(path)
        and HEIGHTS[layer_of(imported)] >= HEIGHTS[layer_of(path)]
    ]
    assert upward == []


def test_blender_and_the_engine_stay_in_their_layers():
    for path in SOURCES:
        layer, names = layer_of(path), set(outside_imports(path))
        assert "hitchpoint" not in names, f"{path}: installed, the package has another name"
        assert layer == "core.physics" or "rapier3d" not in names, path
        if layer.startswith("core"):
            assert names.isdisjoint({"bpy", "bpy_extras", "mathutils", "bmesh", "gpu"}), path


@pytest.mark.parametrize("top", ["core", "addon"])
def test_few_modules_are_loose(top):
    assert len(list((ROOT / top).glob("*.py"))) <= 6


def test_kinds_are_named_by_their_enum():
    names = set(KINDS)
    marks = {"glyphs.py", "kind_glyphs.py", "kinds.py"}  # The enum itself, and names of outlines.
    literals = [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for path in SOURCES
        for node in ast.walk(parsed(path))
        if isinstance(node, ast.Constant) and node.value in names and path.name not in marks
    ]
    assert literals == []


def test_global_state_has_one_owner():
    """A module's variable that isn't a constant must be handed to a lifetime, or be a `Memo`."""
    strays = [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for path in SOURCES
        for node in parsed(path).body
        if not layer_of(path).startswith("core") and path.name != "state.py"
        if isinstance(node, ast.Assign | ast.AnnAssign)
        if re.match(r"_?[a-z]", ast.unparse(node))
        if not re.match(r"Memo\(|until_\w+\.keep\(", ast.unparse(node.value))
    ]
    assert strays == []


def is_private(name):
    return re.match(r"_(?!_|replace$|asdict$|fields$|make$)", name)  # Those are a named tuple's.


def test_modules_keep_out_of_each_others_private_members():
    reached = []
    for path in SOURCES:
        own, used = set(), set()
        for node in ast.walk(parsed(path)):
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                own.add(node.name)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                own.add(node.id)
            elif isinstance(node, ast.ImportFrom):
                used.update(alias.name for alias in node.names)
            elif isinstance(node, ast.Attribute):
                is_own = ast.unparse(node.value) in ("self", "cls", "super()")
                (own if is_own else used).add(node.attr)
        reached += [f"{path.relative_to(ROOT)}: {name}" for name in used - own if is_private(name)]
    assert reached == []


@pytest.mark.parametrize("top", TOPS)
def test_few_parameters_are_any(top):
    annotations = [
        ast.unparse(node.annotation)
        for path in (ROOT / top).rglob("*.py")
        for node in ast.walk(parsed(path))
        if isinstance(node, ast.arg) and node.annotation
    ]
    vague = [text for text in annotations if re.search(r"\bAny\b", text)]
    assert len(vague) < 0.1 * len(annotations)


def test_the_public_api_has_docstrings():
    missing = []
    for name in core.__all__:
        value = getattr(core, name)
        # From the source, since a dataclass makes up a docstring for itself.
        if not ast.get_docstring(ast.parse(inspect.getsource(value)).body[0]):
            missing.append(name)
        for member, found in inspect.getmembers(value, is_our_method):
            if not member.startswith("_") and not inspect.getdoc(found):
                missing.append(f"{name}.{member}")
    assert missing == []


def is_our_method(value):
    function = value.fget if isinstance(value, property) else value
    return inspect.isroutine(function) and "hitchpoint" in str(getattr(function, "__module__", ""))
