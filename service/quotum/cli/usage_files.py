"""Keeps an export's output and its cursor file in step, wherever the process is killed.

Rows reach the disk first, and then the cursor with the output's length. So after a kill the output
can only be too long, and the next run cuts it back.
"""

import fcntl
import hashlib
import json
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, BinaryIO

from pydantic import BaseModel, Field, ValidationError

from quotum.base.errors import Refused
from quotum.cli.printing import printable
from quotum.cli.usage_rows import RowFormat, header

# Rows have unique ids and times, so this much of its end tells one export from another.
CHECKED_BYTES = 4096
MAX_CURSOR_FILE_BYTES = 2**16


class Position(BaseModel, strict=True, frozen=True, extra="forbid"):
    format: RowFormat
    cursor: str
    output: str
    """From the cursor file's folder, so that both can be moved. Empty for standard output."""
    length: Annotated[int, Field(ge=0, lt=2**63)]
    checksum: str
    unfinished: bool
    """The output may have rows past `length`."""


class Bookmark:
    """The position, and the cursor file that keeps it, if there is one."""

    def __init__(self, path: Path | None, format: RowFormat | None) -> None:
        self.path = path
        self.position = (path and _read(path)) or Position(
            format=format or "csv", cursor="", output="", length=0, checksum="", unfinished=False
        )
        if format not in (None, saved := self.position.format):
            raise Refused(
                "OTHER_FORMAT",
                f"{path} belongs to an export in {saved}. Give --format {saved}, or start one in"
                f" {format} with another cursor file and output.",
            )

    @property
    def output(self) -> Path | None:
        name = self.position.output
        return (self.path.parent / name).resolve() if self.path and name else None

    def save(self, **changes: Any) -> None:
        position = self.position.model_copy(update=changes)
        if self.path and position != self.position:
            draft = Path(f"{self.path}.new")
            with draft.open("wb") as file:
                file.write(f"{position.model_dump_json(indent=2)}\n".encode())
                _sync(file)
            draft.replace(self.path)
            _sync_folder(self.path)
        self.position = position


@contextmanager
def bookmarked(path: Path | None, format: RowFormat | None) -> Iterator[Bookmark]:
    """Also repairs what a killed run has left."""
    if path is None:
        yield Bookmark(None, format)
        return
    # The cursor file itself is replaced at each page, and a lock would stay with the old one.
    with Path(f"{path}.lock").open("ab") as lock:
        _lock(lock, path)
        bookmark = Bookmark(path, format)
        if bookmark.position.unfinished:
            _cut_back(bookmark)
        yield bookmark


class ToFile:
    def __init__(self, bookmark: Bookmark, file: BinaryIO, path: Path) -> None:
        assert bookmark.path
        self._bookmark, self._file = bookmark, file
        self._name = os.path.relpath(path, bookmark.path.parent)
        _lock(file, path)
        _sync_folder(path)
        position, length = bookmark.position, file.seek(0, os.SEEK_END)
        if length and not (length == position.length and _continues(file, position)):
            raise Refused(
                "OTHER_FILE",
                f"{path} is not the file that the cursor in {bookmark.path} has written, or has"
                " changed since. It was left as it is. Give its own --cursor, or a new --output.",
            )
        if position.cursor and not length:
            print("Starting a new file, with the rows after the cursor.", file=sys.stderr)

    def write(self, rows: bytes, cursor: str) -> None:
        bookmark, file = self._bookmark, self._file
        if not bookmark.position.unfinished:
            self._save(output=self._name, unfinished=True)
        file.write(rows if bookmark.position.length else header(bookmark.position.format) + rows)
        _sync(file)
        self._save(cursor=cursor)

    def finish(self) -> None:
        self._bookmark.save(unfinished=False)

    def _save(self, **changes: Any) -> None:
        length = self._file.seek(0, os.SEEK_END)
        self._bookmark.save(length=length, checksum=_checksum(self._file, length), **changes)


class ToStandardOutput:
    """Nothing can be taken back, and a reader may drop what it got if the run fails. So the cursor
    moves only at the end."""

    def __init__(self, bookmark: Bookmark) -> None:
        self._bookmark = bookmark
        self._header = header(bookmark.position.format)
        self._cursor = bookmark.position.cursor

    def write(self, rows: bytes, cursor: str) -> None:
        rows, self._header, self._cursor = self._header + rows, b"", cursor
        if sys.stdout.isatty():
            rows = "\n".join(map(printable, rows.decode().split("\n"))).encode()
        # Buffered whatever Python's settings, since a raw write may take only a part.
        with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
            stream.write(rows)

    def finish(self) -> None:
        if stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode):
            os.fsync(sys.stdout.fileno())
        self._bookmark.save(cursor=self._cursor, output="", length=0, checksum="")


@contextmanager
def writing(bookmark: Bookmark, path: Path | None) -> Iterator[ToFile | ToStandardOutput]:
    if path is None:
        yield ToStandardOutput(bookmark)
    else:
        with path.open("a+b") as file:
            yield ToFile(bookmark, file, path)


def _read(path: Path) -> Position | None:
    try:
        with path.open("rb") as file:
            return Position.model_validate(json.loads(file.read(MAX_CURSOR_FILE_BYTES)))
    except FileNotFoundError:
        return None
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join(map(str, (*first["loc"], first["msg"])))
    except (ValueError, RecursionError) as error:
        cause = f"not JSON: {error}"
    raise Refused(
        "NOT_A_CURSOR_FILE",
        f"{path} is not a cursor file ({printable(cause)}). Put back a good copy, or name a file"
        " that does not exist yet to export from the oldest entry.",
    )


def _cut_back(bookmark: Bookmark) -> None:
    if (path := bookmark.output) and path.is_file():
        with path.open("r+b") as file:
            _lock(file, path)
            if _continues(file, bookmark.position):
                file.truncate(bookmark.position.length)
                _sync(file)
                bookmark.save(unfinished=False)
                return
    raise Refused(
        "OUTPUT_LOST",
        f"The last export to {path} was interrupted, and the file has since been moved or changed."
        f" Put it back and run this again. Or keep only its first {bookmark.position.length} bytes,"
        f' set "unfinished" to false in {bookmark.path}, and give a new --output.',
    )


def _continues(file: BinaryIO, position: Position) -> bool:
    return _checksum(file, position.length) == position.checksum


def _checksum(file: BinaryIO, length: int) -> str:
    count = min(length, CHECKED_BYTES)
    return hashlib.sha256(os.pread(file.fileno(), count, length - count)).hexdigest()


def _lock(file: BinaryIO, path: Path) -> None:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise Refused(
            "EXPORT_RUNNING", f"Another export is using {path}. Wait for it to end."
        ) from None


def _sync(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def _sync_folder(path: Path) -> None:
    """A file's name is on the disk only once its folder is."""
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
