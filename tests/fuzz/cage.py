"""Runs a reader on one input at a time, in a child process with caps on CPU time and memory."""

import multiprocessing
import resource
import signal
import time
import traceback
from dataclasses import dataclass
from pathlib import Path

import psutil

from quotum.base.errors import QuotumError

PROCESSES = multiprocessing.get_context("forkserver")
CPU_SECONDS = 10
MEMORY_MIB = 512
MAX_MESSAGE_LENGTH = 100_000

ACCEPTED, REFUSED = "accepted", "refused"


@dataclass(frozen=True)
class Outcome:
    kind: str
    """ACCEPTED, REFUSED, or the kind of failure."""
    detail: str = ""
    cpu_seconds: float = 0


class Cage:
    def __init__(self, read, cpu_seconds=CPU_SECONDS, memory_mib=MEMORY_MIB):
        self._terms = read, cpu_seconds, memory_mib
        self._child = None

    def run(self, content):
        if self._child is None:
            self._pipe, theirs = PROCESSES.Pipe()
            self._child = PROCESSES.Process(target=_serve, args=(theirs, *self._terms), daemon=True)
            self._child.start()
            theirs.close()
        try:
            self._pipe.send_bytes(content)
            return self._pipe.recv()
        except (EOFError, ConnectionError):
            self._child.join()
            code = self._child.exitcode
            self.close()
        if code == -signal.SIGPROF:
            return Outcome("out of time", cpu_seconds=self._terms[1])
        return Outcome(f"ended with {code}")

    def close(self):
        if self._child is not None:
            self._child.kill()
            self._child.join()
            self._pipe.close()
            self._child = None


def _serve(pipe, read, cpu_seconds, memory_mib):
    ceiling = psutil.Process().memory_info().vms + memory_mib * 2**20
    resource.setrlimit(resource.RLIMIT_AS, (ceiling, ceiling))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    while True:
        try:
            content = pipe.recv_bytes()
        except EOFError:
            return
        started = time.process_time()
        # With no handler the signal ends the process, even in the middle of C code.
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        kind, detail = _judged(read, content)
        signal.setitimer(signal.ITIMER_PROF, 0)
        pipe.send(Outcome(kind, detail, time.process_time() - started))


def _judged(read, content):
    try:
        read(content)
    except QuotumError as error:
        is_text = error.message == error.message.encode(errors="replace").decode()
        is_clear = is_text and 0 < len(error.message) <= MAX_MESSAGE_LENGTH
        return REFUSED if is_clear else "unclear refusal", ascii(error.message[:500])
    except MemoryError:
        return "out of memory", ""
    except BaseException as error:  # A panic in a Rust extension is no Exception.
        frames = traceback.extract_tb(error.__traceback__)
        ours = [each for each in frames if "site-packages" not in each.filename][-1]
        place = f"{Path(ours.filename).name}:{ours.lineno}"
        return f"{type(error).__name__} at {place}", traceback.format_exc(-5)[-2000:]
    return ACCEPTED, ""
