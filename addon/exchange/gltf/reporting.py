"""Brings what goes wrong in a glTF hook to the user."""

from __future__ import annotations

import traceback
from collections.abc import Callable
from typing import Protocol

from ....core.errors import HitchpointError

_MOST_NAMES = 5


class Log(Protocol):
    """The glTF add-on's log. A `popup` becomes the operator's report."""

    def warning(self, message: str, popup: bool) -> None: ...
    def error(self, message: str, popup: bool) -> None: ...


class Omissions:
    """What a file has that we don't: each kind of thing once, with the names of what has it."""

    def __init__(self) -> None:
        self._names: dict[str, dict[str, None]] = {}

    def add(self, what: str, name: str | None = None) -> None:
        """Notes a clause such as "triggers are left out", and an object that it is true of."""
        names = self._names.setdefault(what, {})
        if name is not None:
            names[name] = None

    def lines(self) -> list[str]:
        """Returns a warning for each kind of thing."""
        return [f"{what}: {_listed(list(on))}" if on else what for what, on in self._names.items()]


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(f'"{name}"' for name in names[:_MOST_NAMES]) + more


def reported(log: Log, scene: str | None, outcome: str, job: Callable[[], list[str]]) -> None:
    """Runs a job, and logs the warnings that it returns or the error that it raises.

    Blender would only print an exception from a hook, and go on as if all were well. `scene` is a
    name, where the file has several.
    """
    where = "" if scene is None else f' in scene "{scene}"'
    try:
        for warning in job():
            log.warning(f"Hitchpoint{where}: {warning}", popup=True)
    except Exception as error:  # noqa: BLE001
        if not isinstance(error, HitchpointError):
            traceback.print_exc()
        log.error(f"Hitchpoint's data{where} {outcome}: {error}", popup=True)
