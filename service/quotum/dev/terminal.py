"""What a person sees of `quotum dev`: readable lines, while the full log goes to a file."""

import os
import queue
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from structlog.typing import EventDict

from quotum.base.telemetry.logs import configure_logs
from quotum.dev.folder import LOG_NAME, explaining_file_errors, privately

LINES_PER_SECOND = 50
MAX_LINE_CHARACTERS = 400
FLUSH_TIMEOUT_SECONDS = 1

_SENTENCES = {
    "call refused": "{method} was refused: {reason}",
    "database is back": "The database is back",
    "mail caught": "Caught an e-mail in {file}",
    "migrating": "Upgrading the database, step {step}",
}
_DELIVERIES = {
    "job delivered": "Delivered a webhook to {queue}",
    "job will be retried": "A webhook to {queue} will be retried: {detail}",
    "job failed": "Gave up on a webhook to {queue}: {detail}",
}
# The demo data has such findings on purpose. The console and `quotum sweep --wait` show them.
_UNTOLD = ("sweep found something",)
_NOT_DETAILS = ("event", "level", "timestamp", "exception", "trace_id")


def progress(step: str) -> None:
    sys.stderr.write(f"{step}\n")


class Terminal:
    """Writes from a thread, and skips lines in a flood, so that no call waits for a reader."""

    def __init__(self, log: Path) -> None:
        self._log = log
        self._lines: queue.Queue[str | None] = queue.Queue()
        self._second = self._said = 0
        self._writer = threading.Thread(target=self._write, name="quotum-terminal", daemon=True)
        self._writer.start()

    def say(self, line: str) -> None:
        if (second := int(time.monotonic())) != self._second:
            self._second, self._said = second, 0
        self._said += 1
        if self._said > LINES_PER_SECOND or self._lines.qsize() > 10 * LINES_PER_SECOND:
            return
        if self._said == LINES_PER_SECOND:
            line = "Too much to show: skipping the rest of this second"
        if len(line) > MAX_LINE_CHARACTERS:
            line = f"{line[:MAX_LINE_CHARACTERS]}..."
        # A caller's text must not steer the terminal, or pass for a line of its own.
        line = "".join(each if each.isprintable() else " " for each in line)
        self._lines.put(f"{time.strftime('%H:%M:%S')}  {line}\n")

    def tap(self, _: object, __: str, entry: EventDict) -> EventDict:
        """Says the log entries that concern the person."""
        event = str(entry["event"])
        sentences = _DELIVERIES if entry.get("kind") == "webhook" else _SENTENCES
        # The shell's commands try the ordinary key before the admin key.
        if entry.get("reason") == "MISSING_SCOPE":
            return entry
        if event in sentences:
            self.say(sentences[event].format_map(entry))
        elif entry["level"] not in ("debug", "info") and event not in _UNTOLD:
            details = [f"{key}={value}" for key, value in entry.items() if key not in _NOT_DETAILS]
            if "exception" in entry:
                details.append(f"(the traceback is in {self._log})")
            self.say(" ".join([f"{entry['level'].title()}: {event}", *details]))
        return entry

    def close(self) -> None:
        self._lines.put(None)
        self._writer.join(FLUSH_TIMEOUT_SECONDS)

    def _write(self) -> None:
        while line := self._lines.get():
            # Not through sys.stderr, whose lock a stuck write would hold as Python exits.
            with suppress(OSError):
                os.write(2, line.encode(sys.stderr.encoding, "backslashreplace"))


@contextmanager
def logging_to_file(directory: Path, level: str) -> Iterator[Terminal]:
    """Each run starts the log afresh, and keeps the one before."""
    path = directory / LOG_NAME
    with explaining_file_errors(directory):
        if path.exists():
            path.replace(f"{path}.1")
        file = open(path, "w", buffering=1, opener=privately)  # noqa: SIM115
    terminal = Terminal(path)
    with file:
        configure_logs(level, file, terminal.tap)
        try:
            yield terminal
        finally:
            configure_logs(level)
            terminal.close()
