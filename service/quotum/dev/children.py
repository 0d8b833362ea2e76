"""Starts and stops a store's process, and ends those that a killed run left behind."""

import atexit
import functools
import os
import pwd
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

import psutil

from quotum.base.errors import Refused

START_TIMEOUT_SECONDS = 120
STOP_TIMEOUT_SECONDS = 10
POLL_SECONDS = 0.01
LOG_TAIL_LINES = 15
INHERITED_VARIABLES = ("PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
CHANGE_USER = """
import os, signal, sys
for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
    signal.signal(ignored_by_python, signal.SIG_DFL)
user_id, group_id, *command = sys.argv[1:]
try:
    os.setgroups([])
    os.setgid(int(group_id))
    os.setuid(int(user_id))
    os.execv(command[0], command)
except OSError as error:
    sys.exit(error.strerror)
"""


class Child:
    """A process in a session of its own, so that Ctrl-C reaches only its parent."""

    def __init__(
        self,
        command: Sequence[str | Path],
        *,
        log: Path,
        cwd: Path,
        variables: dict[str, str] | None = None,
        user: pwd.struct_passwd | None = None,
        pass_fds: Sequence[int] = (),
        stdin: str = "",
    ) -> None:
        self._program = command[0]
        self._log = log
        inherited = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
        with log.open("ab") as output:
            self._log_start = output.tell()
            try:
                self._process = _spawn_from_lasting_thread(
                    lambda: subprocess.Popen(
                        [*as_user(user), *_interrupt_on_parent_death(), *command],
                        stdin=subprocess.PIPE,
                        stdout=output,
                        stderr=output,
                        cwd=cwd,
                        env=inherited | {"LC_ALL": "C", "TZ": "UTC"} | (variables or {}),
                        umask=0o077,
                        pass_fds=pass_fds,
                        start_new_session=True,
                    )
                )
            except OSError as error:
                raise self._failure(f"could not be run ({error.strerror})") from error
        assert self._process.stdin
        with suppress(BrokenPipeError), self._process.stdin as pipe:
            pipe.write(stdin.encode())

    @property
    def pid(self) -> int:
        return self._process.pid

    def is_running(self) -> bool:
        return self._process.returncode is None

    def output(self) -> str:
        """What this process, and not an earlier one, has written to the log."""
        with self._log.open("rb") as log:
            log.seek(self._log_start)
            return log.read().decode(errors="replace")

    def wait_until(self, is_ready: Callable[[], bool]) -> None:
        """Returns once the process is ready. On any other outcome, the process is stopped."""
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        try:
            while True:
                was_running = self.is_running()
                if is_ready():
                    return
                if not was_running:
                    raise self._failure(f"ended with status {self._process.returncode}")
                if time.monotonic() > deadline:
                    raise self._failure(f"was not ready after {START_TIMEOUT_SECONDS} seconds")
                time.sleep(POLL_SECONDS)
        except BaseException:
            self.stop()
            raise

    def wait_for_success(self) -> None:
        self.wait_until(lambda: self._process.returncode == 0)

    def stop(self, request: signal.Signals = signal.SIGINT) -> None:
        _stop(self._process, request)

    def _failure(self, what_happened: str) -> Refused:
        tail = "\n".join(self.output().strip().splitlines()[-LOG_TAIL_LINES:])
        return Refused(
            "STORE_START_FAILED",
            f"{self._program} {what_happened}. Fix the cause, or start afresh with another "
            f"--data-dir. The end of {self._log}:\n{tail or '(empty)'}",
        )


def as_user(user: pwd.struct_passwd | None) -> list[str]:
    """A command prefix. Popen's own `user` needs a full fork, which gRPC's handlers can crash."""
    if user is None:
        return []
    return [sys.executable, "-I", "-S", "-c", CHANGE_USER, str(user.pw_uid), str(user.pw_gid)]


def folder_tag(folder: Path) -> str:
    """Marks the command line of a folder's servers. It follows a move, but not a copy."""
    status = folder.stat()
    return f"quotum[{status.st_dev}.{status.st_ino}]"


def end_leftovers(folder: Path, programs: tuple[str, ...], request: signal.Signals) -> None:
    """Ends the processes of these programs that carry the folder's tag.

    A pid file would not do: its pid may have been recycled, or copied with the folder.
    """
    tag = folder_tag(folder)
    for ending in (request, signal.SIGKILL):
        for process in _tagged(tag, programs):
            with suppress(psutil.Error):
                process.send_signal(ending)
                process.resume()
        deadline = time.monotonic() + STOP_TIMEOUT_SECONDS
        while (left := _tagged(tag, programs)) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        if not left:
            return
    raise Refused(
        "DATA_DIR_IN_USE",
        f"Process {left[0].pid}, from an earlier run, still uses {folder}. End it and try again.",
    )


def _tagged(tag: str, programs: tuple[str, ...]) -> list[psutil.Process]:
    found = []
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if process.name().startswith(programs) and tag in " ".join(process.cmdline()):
                found.append(process)
    return found


@functools.cache
def _interrupt_on_parent_death() -> list[str]:
    """A command prefix, where the system has one. A preexec_fn is unsafe beside gRPC's threads."""
    if setpriv := shutil.which("setpriv"):
        prefix = [setpriv, "--pdeathsig", "INT", "--"]
        if subprocess.run([*prefix, "true"], capture_output=True).returncode == 0:
            return prefix
    return []


def _stop(process: subprocess.Popen[bytes], request: signal.Signals) -> None:
    process.send_signal(request)
    try:
        process.wait(STOP_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def _spawn_from_lasting_thread(
    spawn: Callable[[], subprocess.Popen[bytes]],
) -> subprocess.Popen[bytes]:
    """Linux sends the parent-death signal when the spawning thread ends, so this one waits."""
    spawned: Future[subprocess.Popen[bytes]] = Future()

    def spawn_and_reap() -> None:
        try:
            spawned.set_result(spawn())
        except Exception as error:
            spawned.set_exception(error)
        else:
            spawned.result().wait()

    def stop_if_left() -> None:
        with suppress(OSError, TimeoutError):
            _stop(spawned.result(STOP_TIMEOUT_SECONDS), signal.SIGINT)

    # Ctrl-C can come before any caller has the process in hand.
    atexit.register(stop_if_left)
    threading.Thread(target=spawn_and_reap, name="quotum-dev-child", daemon=True).start()
    return spawned.result()
