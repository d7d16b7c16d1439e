"""The one family of exceptions that Hitchpoint raises."""


class HitchpointError(Exception):
    """Any failure. The message names what failed, the cause and, where there is one, the fix."""


class InvalidValueError(HitchpointError, ValueError):
    """A wrong value or name, refused before anything changed."""


class RefusedError(HitchpointError):
    """A sound request that can't be done just now. From a cue it becomes a `refused` event."""


class StaleError(RefusedError):
    """The entity was destroyed, or belongs to another world."""


class FileError(HitchpointError):
    """A file can't be read or written."""


class EngineError(HitchpointError):
    """The physics engine is missing, or the simulation blew up: then at `time`, in seconds."""

    time: float | None = None
