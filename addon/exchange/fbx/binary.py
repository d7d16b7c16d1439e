"""The binary encoding of FBX 7.4: a tree of named records, each with a row of typed values."""

from __future__ import annotations

import struct
import zlib

import numpy as np

from ....core.errors import RefusedError
from ....core.math.arrays import Array

VERSION = 7400
# Autodesk's reader checks that these three agree, by a rule that it doesn't publish.
FILE_ID = bytes.fromhex("28b32aebb624ccc2bfc8b02aa92bfcf1")
CREATION_TIME = "1970-01-01 10:00:00:000"
_FOOTER_ID = bytes.fromhex("fabcab09d0c8d466b176fb831cf7267e")

_START = b"Kaydara FBX Binary  \0\x1a\0"
_END = bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")
_NO_MORE = bytes(13)
_ALWAYS_NESTED = ("AnimationStack", "AnimationLayer")
_ARRAY_CODES = {"float64": b"d", "float32": b"f", "int64": b"l", "int32": b"i"}


class Long(int):
    """A whole number that is written in 64 bits, as ids and times are."""


Value = bool | int | float | str | bytes | Array


class Record:
    """A name, its values, and the records inside it."""

    def __init__(self, name: str, *values: Value) -> None:
        self.name, self.values = name, values
        self.children: list[Record] = []

    def add(self, name: str, *values: Value) -> Record:
        """Adds a record inside this one, and returns it."""
        self.children.append(Record(name, *values))
        return self.children[-1]

    def fill(self, **fields: Value) -> Record:
        """Adds a record of one value for each keyword, and returns itself."""
        self.children += (Record(name, value) for name, value in fields.items())
        return self


def encode(records: list[Record]) -> bytes:
    """Returns the file that has these records at its top."""
    out = bytearray(_START + struct.pack("<I", VERSION))
    try:
        for record in records:
            _write(record, out)
    except struct.error:
        raise RefusedError("an FBX file holds at most 4 GB; export fewer objects") from None
    out += _NO_MORE + _FOOTER_ID + bytes(4)
    out += bytes(16 - len(out) % 16) + struct.pack("<I", VERSION) + bytes(120) + _END
    return bytes(out)


def _write(record: Record, out: bytearray) -> None:
    start, values = len(out), b"".join(map(_encoded, record.values))
    out += struct.pack("<IIIB", 0, len(record.values), len(values), len(record.name))
    out += record.name.encode() + values
    for child in record.children:
        _write(child, out)
    if record.children or not record.values or record.name in _ALWAYS_NESTED:
        out += _NO_MORE
    struct.pack_into("<I", out, start, len(out))


def _encoded(value: Value) -> bytes:
    if isinstance(value, str):
        text = value.encode(errors="replace")
        return b"S" + struct.pack("<I", len(text)) + text
    if isinstance(value, float):
        return b"D" + struct.pack("<d", value)
    if isinstance(value, bool):
        return b"C" + bytes([value])
    if isinstance(value, int):
        return (
            struct.pack("<cq", b"L", value)
            if type(value) is Long
            else struct.pack("<ci", b"I", value)
        )
    if isinstance(value, bytes):
        return b"R" + struct.pack("<I", len(value)) + value
    raw = np.ascontiguousarray(value).tobytes()
    is_packed = len(raw) > 128
    data = zlib.compress(raw, 1) if is_packed else raw
    return (
        _ARRAY_CODES[value.dtype.name]
        + struct.pack("<III", value.size, is_packed, len(data))
        + data
    )
