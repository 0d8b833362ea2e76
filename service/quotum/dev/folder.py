"""The data folder of `quotum dev`, which one process uses at a time."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from quotum.base.errors import Refused

# Stays after exit, as the sign that the names below are Quotum's.
LOCK_NAME = "quotum.lock"
LOG_NAME = "quotum.log"
OWN_NAMES = ("postgres", "valkey", "mail", "dev.json", "dev.env", "secrets.json", LOG_NAME)


@contextmanager
def claim(directory: Path) -> Iterator[Path]:
    """Creates and locks the folder, and yields its absolute path."""
    directory = directory.absolute()
    with explaining_file_errors(directory):
        if directory.exists() and not directory.is_dir():
            raise _unusable(directory, "it is a file, not a folder")
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not os.access(directory, os.W_OK):
            raise _unusable(directory, "it is not writable")
        _refuse_foreign_files(directory)
        lock = (directory / LOCK_NAME).open("a")
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refused(
                "DATA_DIR_IN_USE",
                f"The data folder {directory} is already in use by another `quotum dev`. "
                "Stop that one, or choose another folder with --data-dir.",
            ) from None
        yield directory


@contextmanager
def explaining_file_errors(directory: Path) -> Iterator[None]:
    """Turns a full disk or another user's file into an error that says what to do."""
    try:
        yield
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        raise _unusable(directory, f"{error.strerror}{place}") from error


def private_subfolder(directory: Path, name: str) -> Path:
    """A store's own part of the data folder. It holds passwords, so only this user may enter."""
    subfolder = directory.absolute() / name
    subfolder.mkdir(parents=True, exist_ok=True)
    subfolder.chmod(0o700)
    return subfolder


def privately(name: str, flags: int) -> int:
    """An opener for files that only this user may read."""
    return os.open(name, flags, 0o600)


def write_private(path: Path, text: str) -> None:
    """Writes a file with mode 0600, whole or not at all."""
    draft = path.with_name(f"{path.name}.new")
    with open(draft, "w", opener=privately) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def _refuse_foreign_files(directory: Path) -> None:
    taken = [name for name in OWN_NAMES if os.path.lexists(directory / name)]
    if taken and not (directory / LOCK_NAME).exists():
        raise _unusable(directory, f"it holds {' and '.join(taken)}, which Quotum did not make")


def _unusable(directory: Path, cause: str) -> Refused:
    return Refused(
        "DATA_DIR_UNUSABLE",
        f"Cannot keep data in {directory}: {cause}. Choose another folder with --data-dir.",
    )
