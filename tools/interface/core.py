"""The facts about `hitchpoint.core`: its names, their members, signatures and settings."""

from __future__ import annotations

import dataclasses
import importlib
import inspect
from collections.abc import Callable
from types import ModuleType

from . import Facts
from .manual import names_for

# The manual has callers make these, and the settings. The rest are only ever handed out.
_MADE_BY_CALLERS = ("World", "Pose")
_OPERATORS = {"World": ["__getitem__"], "Pose": ["__matmul__"], "World.on_event": ["__call__"]}


def names(package: str, page: str | None = None) -> Facts:
    """Lists the core's names. With the text of docs/python.md, only the members that it makes public."""
    core = importlib.import_module(f"{package}.core")
    for name in core.__all__:
        value, path = getattr(core, name), f"core {name}"
        if not isinstance(value, type):
            yield path, "function"
            yield from _signature(path, value)
            continue
        yield path, "class"
        for base in value.__mro__[1:]:
            if base.__name__ in core.__all__ or issubclass(base, BaseException):
                yield f"{path} is a {base.__name__}", True
        if hasattr(value, "schema") or name in _MADE_BY_CALLERS:
            yield from _signature(path, value)
        if hasattr(value, "schema"):
            for field, schema in value.schema()["properties"].items():
                for choice in schema.get("enum", ()):
                    yield f"{path}({field}) choice {choice}", True
    samples = _samples(core)
    for name in dict.fromkeys((*core.__all__, *samples)):
        holder = samples[name] if name in samples else getattr(core, name)
        if not inspect.isfunction(holder):
            yield from _members(name, holder, page)


def _members(name: str, holder: object, page: str | None) -> Facts:
    public = {member for member in dir(holder) if not member.startswith("_")}
    # The keys of settings and of files are attributes, and other pages list them.
    keys: set[str] = set()
    if dataclasses.is_dataclass(holder):
        fields = {field.name for field in dataclasses.fields(holder)}
        public |= fields
        if not name.startswith("RideReport"):
            keys = {field for field in fields if not field.startswith("_")}
    if page is not None:
        public &= names_for(name.partition(".")[0], page)
    special = [member for member in _OPERATORS.get(name, ()) if hasattr(holder, member)]
    for member in sorted({*public, *keys, *special}):
        path = f"core {name}.{member}"
        if member not in keys and inspect.ismethod(method := getattr(holder, member, None)):
            yield path, "method"
            yield from _signature(path, method)
        elif member not in keys and inspect.isfunction(method):
            yield path, "method"
            yield from _signature(path, method.__get__(holder))
        else:
            yield path, "attribute"


def _signature(path: str, function: Callable[..., object]) -> Facts:
    required = []
    for place, each in enumerate(inspect.signature(function).parameters.values(), 1):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{path}({'*' if each.kind == each.VAR_POSITIONAL else '**'})", True
            continue
        by_place = each.kind == each.POSITIONAL_ONLY or path.endswith("__")
        name = f"argument {place}" if by_place else each.name
        if not by_place:
            yield f"{path}({name})", "keyword"
        if each.kind != each.KEYWORD_ONLY:
            yield f"{path}({name}) place", place
        if each.default is each.empty:
            required.append(name)
        else:
            yield f"{path}({name}) default", _shown(each.default)
    yield f"{path} requires", [*required]


def _shown(default: object) -> str:
    """Without the names of classes that aren't public."""
    return repr(default.to_dict() if hasattr(default, "to_dict") else default)


def _samples(core: ModuleType) -> dict[str, object]:
    """One of each live thing and result, since some members exist only on an instance."""
    box = {"type": "box", "size": [1, 1, 1]}
    cart = {"name": "cart", "shape": box, "linear_velocity": [3, 0, 0]}
    post = {"name": "post", "shape": box, "motion": "static", "position": [1, 0, 1]}
    report = core.analyze(
        {
            "world": {"duration": 0.5},
            "bodies": [cart, post],
            "characters": [{"name": "rider"}],
            "seats": [{"name": "seat", "body": "cart", "position": [0, 0, 0.6]}],
            "cues": [{"time": 0, "do": "sit", "subject": "rider", "target": "seat"}],
        }
    )
    world = core.World()
    body, other = world.add_body(cart), world.add_body(post)
    plug = world.add_socket(body=body, polarity="male", type="peg", position=(1, 0, 1), group="a")
    world.add_socket(body=other, polarity="female", type="peg", group="a")
    return {
        "World": world,
        "World.on_event": world.on_event,
        "Body": body,
        "Character": world.add_character(position=(9, 0, 0)),
        "Seat": world.add_seat(body=body),
        "Socket": plug,
        "Connection": world.connections[0],
        "Group": plug.group,
        "GrabPoint": world.add_grab_point(body=body),
        "Grabber": world.add_grabber(),
        "EngineError": core.EngineError("It blew up"),
        "RideReport": report,
        "RideReport.rides[]": report.rides[0],
        "RideReport.passes[]": report.passes[0],
        "RideReport.notes[]": report.notes[0],
    }
