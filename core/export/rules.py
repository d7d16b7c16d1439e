"""A project's own rules for its attachment data: which socket types and names it allows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from .. import files
from ..errors import InvalidValueError
from ..scenario.problems import Problem
from ..scenario.sockets import SocketSettings
from ..settings.declaration import Settings, setting
from ..settings.value_types import ListOf, Text, suggestion, within
from .attachments import plain_name
from .model import Attachments

FORMAT = "hitchpoint.rules"


class _Patterns(ListOf):
    """A list of patterns, or one by itself."""

    def read(self, value: object) -> tuple[str, ...]:
        return super().read([value] if isinstance(value, str) else value)


_PATTERNS = _Patterns(Text(), 10_000)


@dataclass(frozen=True, kw_only=True)
class ProjectRules(Settings):
    """What a project allows. Each is a list of names, with the wildcards * ? [a-z]; none allows all."""

    socket_types: tuple[str, ...] | None = setting(None, _PATTERNS, "The types of socket")
    body_names: tuple[str, ...] | None = setting(None, _PATTERNS, "The names of bodies")
    socket_names: tuple[str, ...] | None = setting(None, _PATTERNS, "The export names of sockets")
    seat_names: tuple[str, ...] | None = setting(None, _PATTERNS, "The export names of seats")
    grab_point_names: tuple[str, ...] | None = setting(
        None, _PATTERNS, "The export names of grab points"
    )
    grabber_names: tuple[str, ...] | None = setting(None, _PATTERNS, "The names of grabbers")

    @classmethod
    def load(cls, path: files.FilePath) -> ProjectRules:
        """Reads a rules file. It is typed by hand, so it may leave out the format and the version."""
        data = files.read_json(path)
        try:
            if isinstance(data, Mapping):
                data = files.contents({**files.header(FORMAT), **data}, FORMAT)
            return cls.from_dict(data)
        except InvalidValueError as error:
            raise within(str(path), error) from None

    def broken_by(self, attachments: Attachments) -> list[Problem]:
        """Returns each breach. What is in many instances of one collection is listed once."""
        return list(dict.fromkeys(self._breaches(attachments)))

    def _breaches(self, attachments: Attachments) -> Iterator[Problem]:
        for body in attachments.bodies:
            owner = body.asset.body if body.asset else body.name
            if not body.is_character:
                yield from self._misnamed("body", owner, f'body "{owner}"', owner)
            instance = body.name.removesuffix(owner)
            for point in body.points:
                own = point.name.removeprefix(instance)
                name = (point.export_name or plain_name(point.name)).removeprefix(instance)
                label = f'{point.noun} "{name}" on "{owner}"'
                yield from self._misnamed(point.noun, name, label, own)
                if isinstance(point, SocketSettings) and not _allows(self.socket_types, point.type):
                    allowed = self.socket_types or ()
                    fix = suggestion(point.type, allowed) or f"; use {_either(allowed)}"
                    message = f'{label} has the type "{point.type}", which the rules don\'t allow'
                    yield Problem(own, message + fix)
        for settings, _ in attachments.grabbers:
            name = settings.name
            yield from self._misnamed(settings.noun, name, f'grabber "{name}"', name)

    def _misnamed(self, noun: str, name: str, label: str, subject: str) -> Iterator[Problem]:
        patterns = getattr(self, f"{noun.replace(' ', '_')}_names")
        if not _allows(patterns, name):
            message = f"{label} has a name that the rules don't allow; use {_either(patterns)}"
            yield Problem(subject, message)


def _allows(patterns: tuple[str, ...] | None, text: str) -> bool:
    return patterns is None or text in patterns or any(fnmatchcase(text, p) for p in patterns)


def _either(patterns: tuple[str, ...]) -> str:
    return " or ".join(f'"{each}"' for each in patterns) or "none, as the list is empty"
