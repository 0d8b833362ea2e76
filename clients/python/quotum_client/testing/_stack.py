"""Runs `quotum dev` as a program, so that nothing of the server is imported."""

import json
import os
import shutil
import signal
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from quotum_client import AsyncClient, Client

# A first run fetches Postgres and Valkey.
START_TIMEOUT_SECONDS = 600
STOP_TIMEOUT_SECONDS = 45
COMMAND_TIMEOUT_SECONDS = 300
POLL_SECONDS = 0.02
LOG_TAIL_CHARACTERS = 4000

# Any other setting in the shell could point the tests at a real database or gateway.
_INHERITED_SETTINGS = ("QUOTUM_CACHE_DIR", "QUOTUM_POSTGRES_BIN", "QUOTUM_VALKEY_SERVER")
# Stops the command's own process group once its input closes, as it does if pytest is killed.
_TETHER = 'exec 3<&0; (read -r _ <&3; kill 0) & exec "$@" </dev/null 3<&-'


@dataclass(frozen=True)
class Stack:
    """How to reach a running stack. The fields are those of its dev.json."""

    grpc_address: str
    http_url: str
    mail_dir: str | None
    admin_key: str = field(repr=False)
    service_key: str = field(repr=False)
    database_url: str = field(repr=False)
    owner_database_url: str = field(repr=False)
    stripe_webhook_secret: str = field(repr=False)
    asaas_webhook_token: str = field(repr=False)
    env: dict[str, str] = field(repr=False)

    def client(self, **options: Any) -> Client:
        """With the service key, and no cache, so that a test sees each change at once."""
        return Client(self.grpc_address, **self._with_defaults(options))

    def async_client(self, **options: Any) -> AsyncClient:
        """The same, for one event loop."""
        return AsyncClient(self.grpc_address, **self._with_defaults(options))

    def run(self, *arguments: str | Path) -> str:
        """Runs a `quotum` command on this stack, and returns what it printed."""
        finished = subprocess.run(
            [_program(), *arguments],
            env=_environment(self.env),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=COMMAND_TIMEOUT_SECONDS,
        )
        if finished.returncode:
            raise RuntimeError(f"The quotum command failed:\n{finished.stdout}{finished.stderr}")
        return finished.stdout

    def _with_defaults(self, options: dict[str, Any]) -> dict[str, Any]:
        return {"api_key": self.service_key, "cache_size": 0, **options}


@contextmanager
def running_stack(catalog: Path | str | None, settings: Mapping[str, str]) -> Iterator[Stack]:
    with tempfile.TemporaryDirectory(prefix="quotum-") as folder:
        data_dir, log = Path(folder, "data"), Path(folder, "log")
        command = [_program(), "dev", "--data-dir", str(data_dir), "--no-schedule"]
        command += ["--grpc-port", "0", "--http-port", "0"]
        command += [] if catalog is None else ["--catalog", str(catalog)]
        with (
            log.open("wb") as output,
            subprocess.Popen(
                ["/bin/sh", "-c", _TETHER, "sh", *command],
                env=_environment(settings),
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,
            ) as process,
        ):
            try:
                facts = _wait_for(data_dir / "dev.json", process, log)
                yield Stack(**{each.name: facts[each.name] for each in fields(Stack)})
            finally:
                _stop(process)


def _wait_for(dev_file: Path, process: subprocess.Popen[bytes], log: Path) -> Any:
    deadline = time.monotonic() + START_TIMEOUT_SECONDS
    while not dev_file.exists():
        if process.poll() is not None or time.monotonic() > deadline:
            tail = log.read_text(errors="replace")[-LOG_TAIL_CHARACTERS:]
            raise RuntimeError(f"`quotum dev` did not become ready. It said:\n{tail}")
        time.sleep(POLL_SECONDS)
    return json.loads(dev_file.read_text())


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(STOP_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)


def _program() -> str:
    found = shutil.which("quotum", path=sysconfig.get_path("scripts")) or shutil.which("quotum")
    if found is None:
        raise RuntimeError(
            "The quotum command was not found. Install Quotum's server in this environment,"
            " or in another whose bin folder is on PATH."
        )
    return found


def _environment(settings: Mapping[str, str]) -> dict[str, str]:
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name in _INHERITED_SETTINGS or not name.upper().startswith("QUOTUM_")
    }
    return {**inherited, **settings}
