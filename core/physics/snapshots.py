"""Copies of a running simulation, engine and all, from which it goes on bit for bit."""

from __future__ import annotations

import io
import pickle
from typing import Any

import rapier3d as rp

from ..caching import Cache
from ..math.rail_curve import RailCurve
from ..settings.declaration import Settings
from .engine import guarded
from .prepared import PreparedShape
from .world import PhysicsWorld

_UNCHANGING = (Settings, RailCurve, PreparedShape, Cache)
_VIEWS = (rp.PhysicsWorld, rp.RigidBody, rp.ImpulseJoint)


def _shared(index: int) -> Any:
    """Stands for a shared object in a pickle. `_Thawer` puts its own function in its place."""
    raise NotImplementedError


class _Freezer(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.shared: list[Any] = [None]

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _VIEWS):
            return _shared, (0,)
        # What these hold never changes, like shapes and handles, so the copy can use the same ones.
        if isinstance(value, _UNCHANGING) or type(value).__module__.startswith("rapier"):
            self.shared.append(value)
            return _shared, (len(self.shared) - 1,)
        return NotImplemented


class _Thawer(pickle.Unpickler):
    shared: list[Any]

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, _shared.__name__):
            return self.shared.__getitem__
        return super().find_class(module, name)


class Snapshot:
    """A copy of any objects that refer to one physics world. It is never written to or read from a file."""

    def __init__(self, physics: PhysicsWorld, contents: Any) -> None:
        file = io.BytesIO()
        freezer = _Freezer(file)
        freezer.dump((physics, contents))
        self._objects, self._shared = file.getvalue(), freezer.shared
        with guarded("keeping a checkpoint"):
            self._engine = physics.engine.snapshot()

    @property
    def size(self) -> int:
        """The memory that it takes, in bytes."""
        return len(self._objects) + len(self._engine)

    def thaw(self) -> Any:
        """Returns a new, live copy of the contents."""
        thawer = _Thawer(io.BytesIO(self._objects))
        thawer.shared = self._shared
        physics, contents = thawer.load()
        with guarded("going back to a checkpoint"):
            physics.reconnect(rp.PhysicsWorld.restore(self._engine))
        return contents
