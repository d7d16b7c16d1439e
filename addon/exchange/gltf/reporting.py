"""Brings what goes wrong in a glTF hook to the user."""

from __future__ import annotations

import traceback
from collections.abc import Callable
from typing import Protocol

from ....core.errors import HitchpointError


class Log(Protocol):
    """The glTF add-on's log. A `popup` becomes the operator's report."""

    def warning(self, message: str, popup: bool) -> None: ...
    def error(self, message: str, popup: bool) -> None: ...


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
