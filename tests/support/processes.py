"""Runs `quotum` in real processes."""

import asyncio
import json
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import tempfile
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import grpc
import psutil

from quotum.cli import main
from tests.support.api import Api
from tests.support.patience import PATIENT, places
from tests.support.waiting import eventually

QUOTUM = Path(sys.executable).parent / "quotum"
FREE_PORTS = ("--grpc-port", "0", "--http-port", "0")
# A first `quotum dev` fetches its stores.
START_TIMEOUT_SECONDS = 150

# Imports take most of a short process's time, so tests fork from one that has done them.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.support.forking"])


@dataclass(frozen=True)
class Finished:
    code: int
    stdout: str
    stderr: str

    def succeeded(self):
        assert self.code == 0, self.stderr
        return self.stdout

    def refused(self, *saying, code=1):
        assert self.code == code, self.stdout + self.stderr
        assert "Traceback" not in self.stderr, self.stderr
        for words in saying:
            assert words in self.stderr
        return self.stdout + self.stderr


async def quotum(*arguments, env=None):
    """Runs a command to its end."""
    async with running(*arguments, env=env, cwd=Path.cwd(), forked=True, limits=PATIENT) as command:
        return await command.finished(START_TIMEOUT_SECONDS)


class _Fork(_FORKS.Process):
    def poll(self):
        return self.exitcode


def _run_forked(arguments, environment, cwd, outputs, limits):
    os.setsid()
    for place in places(limits):
        setattr(*place)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, path in enumerate(outputs, start=1):
        os.dup2(os.open(path, os.O_WRONLY), descriptor)
    sys.argv = ["quotum", *arguments]
    main()


def _environment(variables):
    # Without cached bytecode, every start would compile the dependencies again.
    return {**os.environ, "PYTHONDONTWRITEBYTECODE": "", **(variables or {})}


class Running:
    """The program, in a process group of its own, as a shell would start it."""

    def __init__(self, folder):
        self._stdout, self._stderr = Path(folder, "stdout"), Path(folder, "stderr")
        self.log_file = self._stderr

    def start(self, arguments, env, cwd, forked, limits):
        with self._stdout.open("wb") as stdout, self._stderr.open("wb") as stderr:
            if forked:
                outputs = self._stdout, self._stderr
                self.process = _Fork(
                    target=_run_forked, args=(arguments, env, cwd, outputs, limits)
                )
                self.process.start()
            else:
                self.process = subprocess.Popen(
                    [QUOTUM, *arguments],
                    env=env,
                    cwd=cwd,
                    stdin=subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=stderr,
                    start_new_session=True,
                )
        self.pid = self.process.pid

    @property
    def stdout(self):
        return self._stdout.read_text()

    @property
    def stderr(self):
        return self._stderr.read_text()

    def logs(self):
        whole_lines = self.log_file.read_text().split("\n")[:-1]
        return [json.loads(line) for line in whole_lines if line.startswith("{")]

    async def logged(self, event):
        return await self.until(lambda: next((e for e in self.logs() if e["event"] == event), None))

    async def until(self, condition):
        async def look():
            was_running = self.process.poll() is None
            found = condition()
            assert found or was_running, self.stderr
            return found

        return await eventually(look, START_TIMEOUT_SECONDS)

    def send(self, number):
        if self.process.poll() is None:
            os.kill(self.pid, number)

    def press_ctrl_c(self):
        os.killpg(self.pid, signal.SIGINT)

    async def finished(self, timeout_seconds=60):
        async def has_ended():
            return self.process.poll() is not None

        await eventually(has_ended, timeout_seconds)
        return Finished(self.process.poll(), self.stdout, self.stderr)

    async def stop(self):
        self.send(signal.SIGTERM)
        return await self.finished()


@asynccontextmanager
async def running(*arguments, env=None, cwd=None, forked=None, limits=None):
    """Outside pytest, as in the benchmark, it is the installed program unless told otherwise.

    Only a fork takes `limits`, which are as in `patience.py`.
    """
    forked = "PYTEST_VERSION" in os.environ if forked is None else forked
    with tempfile.TemporaryDirectory() as folder:
        program, words = Running(folder), list(map(str, arguments))
        await asyncio.to_thread(
            program.start, words, _environment(env), cwd or folder, forked, limits or {}
        )
        try:
            yield program
        except BaseException:
            sys.stderr.write(program.stderr[-4000:])
            raise
        finally:
            if program.process.poll() is None:
                _signal(family(program.pid), signal.SIGKILL)
            await program.finished()


@asynccontextmanager
async def serving(env, key, limits=None):
    """`quotum serve`, with its `address` and `http_url`, and `api` as the key's client."""
    async with running("serve", *FREE_PORTS, env=env, limits=limits) as server:
        addresses = await server.logged("serving")
        server.address, server.http_url = addresses["grpc_address"], addresses["http_url"]
        async with grpc.aio.insecure_channel(server.address) as channel:
            server.api = Api(channel, key)
            yield server


@asynccontextmanager
async def sidecar(upstream, key, *arguments, listen="127.0.0.1:0"):
    """`quotum sidecar`, with its `address`, and `api` as a client that has no key."""
    arguments = ("sidecar", "--upstream", upstream, "--listen", listen, *arguments)
    async with running(*arguments, env={"QUOTUM_API_KEY": key}) as relay:
        relay.address = (await relay.until(lambda: re.search("listening on (.+)", relay.stdout)))[1]
        relay.http_url = next(iter(re.findall("HTTP is served at (.+)", relay.stdout)), None)
        async with grpc.aio.insecure_channel(relay.address) as channel:
            relay.api = Api(channel, None)
            yield relay


@asynccontextmanager
async def dev_stack(data_dir, *arguments, env=None, forked=None):
    """`quotum dev`, with `facts` from its dev.json, and `api` as its admin's client."""
    async with running(
        "dev",
        "--data-dir",
        data_dir,
        *FREE_PORTS,
        *arguments,
        env=env,
        forked=forked,
        limits=PATIENT,
    ) as stack:
        await stack.until(lambda: "Quotum is ready" in stack.stdout)
        stack.log_file = data_dir / "quotum.log"
        stack.facts = json.loads((data_dir / "dev.json").read_text())
        async with grpc.aio.insecure_channel(stack.facts["grpc_address"]) as channel:
            stack.api = Api(channel, stack.facts["admin_key"])
            yield stack


def family(pid):
    parent = psutil.Process(pid)
    return [parent, *parent.children(recursive=True)]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@contextmanager
def frozen(pid):
    """Stops a process and its children: their sockets stay open, and nothing answers."""
    os.kill(pid, signal.SIGSTOP)  # First, so that it starts no child after they are listed.
    processes = family(pid)
    _signal(processes, signal.SIGSTOP)
    try:
        yield
    finally:
        _signal(processes, signal.SIGCONT)


def _signal(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)
