"""A process that can be killed, frozen and started again at the same address."""

import asyncio
import signal
import socket
from contextlib import contextmanager

import psutil

from quotum.base.errors import Refused
from tests.drills import janitor
from tests.drills.waiting import Stuck, until

LOOPBACK = "127.0.0.1"


class Program:
    def __init__(self, name, keeper, spawn, ready_when):
        """`spawn` returns a `Child`, which is ready once its output has the text `ready_when`."""
        self.name = name
        self._keeper = keeper
        self._spawn = spawn
        self._ready_when = ready_when
        self._child = self._process = None

    async def start(self):
        await asyncio.to_thread(self._start)
        await until(f"{self.name} to start", self._is_ready)

    async def kill(self, *, for_good=False):
        process, self._process = self._process, None
        await asyncio.to_thread(janitor.kill, process, for_good=for_good)
        await until(f"{self.name} to end", lambda: not self._child.is_running())

    def terminate(self):
        janitor.send([self._process], signal.SIGTERM)

    async def until_done(self):
        await until(f"{self.name} to end", lambda: not self._child.is_running())
        try:
            self._child.wait_for_success()
        except Refused:
            raise Stuck(f"{self.name} failed:\n{self.output()[-2000:]}") from None

    @contextmanager
    def frozen(self):
        family = janitor.freeze(self._process)
        try:
            yield
        finally:
            janitor.send(family, signal.SIGCONT)

    def output(self):
        """Of the process that now runs, if any."""
        return self._child.output() if self._process else ""

    def require_alive(self):
        if self._process and not self._child.is_running():
            raise Stuck(f"{self.name} ended by itself:\n{self.output()[-2000:]}")

    def _start(self):
        self._child = self._spawn()
        self._keeper.adopt(self._child.pid)
        self._process = psutil.Process(self._child.pid)

    def _is_ready(self):
        self.require_alive()
        return self._ready_when in self.output()


class HeldPort:
    """Bound but not listening: its program can listen there, and no other is given it meanwhile."""

    def __init__(self):
        self._socket = socket.socket()
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._socket.bind((LOOPBACK, 0))
        self.number = self._socket.getsockname()[1]
        self.address = f"{LOOPBACK}:{self.number}"

    def close(self):
        self._socket.close()
