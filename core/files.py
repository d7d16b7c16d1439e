"""Reading JSON files as people save them, and writing files whole or not at all."""

from __future__ import annotations

import itertools
import json
import math
import os
import stat
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from .errors import FileError, InvalidValueError
from .settings.value_types import shown

FilePath = str | os.PathLike[str]

FORMAT_VERSION = 1
MAX_FILE_BYTES = 1 << 30

_WORDS = {True: "true", False: "false", None: "null"}
_text = json.JSONEncoder(ensure_ascii=False).encode


def header(format_name: str) -> dict[str, Any]:
    """Returns the keys that a file of some format starts with."""
    return {"format": format_name, "version": FORMAT_VERSION}


def contents(data: object, format_name: str) -> dict[str, Any]:
    """Checks a file's header, and returns the rest of its keys."""
    start = f'"format": "{format_name}", "version": {FORMAT_VERSION}'
    if not isinstance(data, Mapping) or "format" not in data or "version" not in data:
        raise InvalidValueError(f"the file must be a JSON object that starts with {start}")
    if data["format"] != format_name:
        raise InvalidValueError(f'format must be "{format_name}", not {shown(data["format"])}')
    version = data["version"]
    if isinstance(version, bool) or version != FORMAT_VERSION:
        newer = isinstance(version, int) and version > FORMAT_VERSION
        fix = ": it comes from a newer Hitchpoint, so update this one" if newer else ""
        raise InvalidValueError(f"version must be {FORMAT_VERSION}, not {shown(version)}{fix}")
    return {
        key: value for key, value in data.items() if key not in ("format", "version", "$schema")
    }


def read_json(path: FilePath) -> Any:
    """Returns a file's JSON data, or raises a `FileError` that says what is wrong with it."""
    try:
        with open(path, "rb") as file:
            if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
                raise FileError(f"{path} is larger than the limit of 1 GiB; split it up")
            # From bytes, json tells UTF-8, -16 and -32 apart, with or without a byte-order mark.
            return json.loads(file.read(), object_pairs_hook=_without_repeats)
    except OSError as error:
        raise FileError(f"can't read {path}: {error.strerror}") from error
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise FileError(f"{path} isn't valid JSON at {where}: {error.msg}") from error
    except UnicodeDecodeError as error:
        raise FileError(f"{path} isn't Unicode text; save it as UTF-8") from error
    except RecursionError as error:
        raise FileError(f"{path} is nested too deeply to read") from error
    except ValueError as error:
        raise FileError(f"can't read {path}: {error}") from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        keys = sorted(key for key, _ in pairs)
        twice = next(key for key, after in itertools.pairwise(keys) if key == after)
        raise ValueError(f'the key "{twice}" is given twice in one object; remove one')
    return result


def readable_json(data: object) -> str:
    """Returns indented JSON, with each row of numbers on one line, so that it diffs well."""
    return _indented(data, "\n") + "\n"


def _indented(value: Any, newline: str) -> str:
    # json's own indenting can't keep rows together, and is several times slower.
    cls = type(value)
    inner = newline + "  "
    if cls is dict and value:
        lines = [f"{_text(key)}: {_indented(item, inner)}" for key, item in value.items()]
        return "{" + inner + ("," + inner).join(lines) + newline + "}"
    if cls is list and value and type(value[0]) not in (float, int):
        lines = [_indented(item, inner) for item in value]
        return "[" + inner + ("," + inner).join(lines) + newline + "]"
    if cls is list:
        return "[" + ", ".join([_indented(item, inner) for item in value]) + "]"
    if cls is int or (cls is float and math.isfinite(value)):
        return repr(value)
    if cls is bool or value is None:
        return _WORDS[value]
    return _text(value) if cls is str else json.dumps(value, ensure_ascii=False, allow_nan=False)


def write_text(path: FilePath, text: str, encoding: str = "utf-8") -> None:
    """Replaces the file in one step, so a failure leaves the old one and no part of the new."""
    write_texts({path: text}, encoding)


def write_texts(texts: Mapping[FilePath, str], encoding: str = "utf-8") -> None:
    """Writes text files that belong together, as `write_files` does."""
    contents = {}
    for path, text in texts.items():
        with _explained(path):
            contents[path] = text.encode(encoding)
    write_files(contents)


def write_files(contents: Mapping[FilePath, bytes]) -> None:
    """Writes files that belong together: none is replaced until all have been written out."""
    with ExitStack() as tidying:
        drafts = []
        for path, content in contents.items():
            with _explained(path):
                if os.path.exists(path) and not os.path.isfile(path):
                    # A pipe or device must be written to, not replaced. A folder fails here.
                    Path(path).write_bytes(content)
                else:
                    target = Path(os.path.realpath(path))
                    drafts.append((path, _draft(target, content, tidying), target))
        for path, draft, target in drafts:
            with _explained(path):
                draft.replace(target)


def make_folder(path: FilePath) -> None:
    """Makes a folder and those above it, unless they are there."""
    with _explained(path):
        Path(path).mkdir(parents=True, exist_ok=True)


def _draft(target: Path, content: bytes, tidying: ExitStack) -> Path:
    """Writes and returns a new file beside the target, which `tidying` removes if it is still there."""
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
    if mode is not None and not mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH):
        # Version control locks files this way. Only Windows would refuse to replace it.
        raise FileError(
            f"can't write {target}: it is read-only. Make it writable, or choose another name"
        )
    # A short name, since Windows refuses paths from 260 characters.
    draft = target.with_name(f".{uuid.uuid4().hex[:6]}.tmp")
    with draft.open("xb") as file:
        tidying.callback(draft.unlink, missing_ok=True)
        file.write(content)
    if mode is not None:
        draft.chmod(mode)
    return draft


@contextmanager
def _explained(path: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        fix = "Choose another name, or a folder that you can write to"
        if isinstance(error, PermissionError) and os.name == "nt" and os.path.isfile(path):
            fix = "If another program has it open, close it there; or choose another name"
        raise FileError(f"can't write {path}: {error.strerror}. {fix}") from error
    except ValueError as error:
        raise FileError(f"can't write {path!r}: {error}") from error
