"""Lets a hand take an item off a magnet, without that or its neighbours snatching it back."""

from __future__ import annotations

from dataclasses import dataclass

from ...scenario.bodies import TIME_SLACK
from .pairing import Pair
from .socket import Socket

# Held this long (s) where it fits, an item is being put back and isn't just passing.
_DWELL = 0.25


@dataclass
class _Withdrawal:
    moved_off: bool = False
    fits_since: float | None = None


class Withdrawals:
    """Sockets on held bodies that have parted, and haven't yet been out of every magnet's reach."""

    def __init__(self) -> None:
        self._sockets: dict[Socket, _Withdrawal] = {}

    def __bool__(self) -> bool:
        return bool(self._sockets)

    def note_parted(self, socket: Socket) -> None:
        """Starts to watch a socket that is cooling down, or has just done so, if its body is held."""
        if _is_held(socket):
            self._sockets.setdefault(socket, _Withdrawal())

    def blocks(self, pair: Pair) -> bool:
        """Returns whether a pair attracts, and one of its sockets is being taken away."""
        return pair.attracts and (pair.male in self._sockets or pair.female in self._sockets)

    def update(self, blocked: list[Pair], time: float) -> bool:
        """Takes the pairs in reach that it blocks. Returns whether any socket is free of it now."""
        count = len(self._sockets)
        for socket, state in list(self._sockets.items()):
            if socket.is_cooling:
                continue
            pairs = [pair for pair in blocked if socket in (pair.male, pair.female)]
            if not any(pair.in_tolerance for pair in pairs):
                state.moved_off, state.fits_since = True, None
            elif state.moved_off and state.fits_since is None:
                state.fits_since = time
            since = state.fits_since
            put_back = since is not None and time - since >= _DWELL - TIME_SLACK
            if put_back or not pairs or not _is_held(socket):
                del self._sockets[socket]
        return len(self._sockets) < count


def _is_held(socket: Socket) -> bool:
    return socket.body.rigid_body.lifts > 0
