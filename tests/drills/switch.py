"""The addresses at which Quotum reaches Postgres. They follow a failover, and can cut commits."""

import asyncio
import re
from collections import Counter
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial

from tests.drills.programs import LOOPBACK

BEFORE, AFTER = "before", "after"
DECISION, OTHER_WRITE = "decision", "other write"
SHARE_CUT = 0.2

# Messages of Postgres's protocol. A decision commits inside its one call.
_PREPARES = re.compile(rb"^P....(\w*)\0(CALL quotum\.decide_in_lane)?", re.DOTALL)
_BINDS = re.compile(rb"^B....\0(\w*)\0", re.DOTALL)
_BEGINS = re.compile(rb"^Q....BEGIN([^\0]*)", re.DOTALL)
_COMMITS = re.compile(rb"^Q....COMMIT", re.DOTALL)
_READY_AND_IDLE = b"Z\0\0\0\x05I"


class Switch:
    def __init__(self):
        self.address = self.side_address = None
        self.port = None
        """Where new connections go. With None, they are dropped."""
        self.detour = None
        """Where those to the side address go instead, if anywhere."""
        self.cuts = Counter()
        self.lines = set()
        self._cutting = None

    @contextmanager
    def cutting(self, moment, random):
        self.cuts.clear()
        self._cutting = moment, random
        try:
            yield
        finally:
            self._cutting = None

    def hang_up(self):
        for line in self.lines:
            line.close()

    def fall_silent(self):
        """As when a host loses power: its connections are never answered, and never closed."""
        self.port = None
        for line in self.lines:
            line.is_silent = True

    def moment_to_cut(self):
        if self._cutting:
            moment, random = self._cutting
            return moment if random.random() < SHARE_CUT else None
        return None

    async def accept(self, is_side, from_quotum, to_quotum):
        with suppress(OSError, asyncio.CancelledError):
            if port := (is_side and self.detour) or self.port:
                from_postgres, to_postgres = await asyncio.open_connection(LOOPBACK, port)
                line = _Line(self, to_quotum, to_postgres)
                self.lines.add(line)
                await asyncio.gather(line.ask(from_quotum), line.answer(from_postgres))
                self.lines.discard(line)
        to_quotum.close()


class _Line:
    def __init__(self, switch, to_quotum, to_postgres):
        self.is_silent = False
        self._switch = switch
        self._to_quotum, self._to_postgres = to_quotum, to_postgres
        self._is_decision = {}
        self._is_writing = False
        self._withheld = None

    async def ask(self, from_quotum):
        with suppress(OSError):
            while (data := await from_quotum.read(1 << 20)) and not self._to_quotum.is_closing():
                if self.is_silent or self._to_postgres.is_closing():
                    continue
                if (kind := self._commit_in(data)) and (moment := self._switch.moment_to_cut()):
                    if moment == BEFORE:
                        self._cut(kind)
                        break
                    self._withheld = kind
                self._to_postgres.write(data)
        self._to_postgres.close()

    async def answer(self, from_postgres):
        with suppress(OSError):
            while data := await from_postgres.read(1 << 20):
                if self._withheld and data.endswith(_READY_AND_IDLE):
                    self._cut(self._withheld)
                elif not (self._withheld or self.is_silent or self._to_quotum.is_closing()):
                    self._to_quotum.write(data)
        if not self.is_silent:
            self._to_quotum.close()

    def close(self):
        self._to_quotum.transport.abort()
        self._to_postgres.transport.abort()

    def _cut(self, kind):
        self._switch.cuts[kind] += 1
        self.close()

    def _commit_in(self, data):
        if prepared := _PREPARES.match(data):
            self._is_decision[prepared[1]] = bool(prepared[2])
        elif bound := _BINDS.match(data):
            return DECISION if self._is_decision.get(bound[1]) else None
        elif begun := _BEGINS.match(data):
            self._is_writing = b"READ ONLY" not in begun[1]
        elif self._is_writing and _COMMITS.match(data):
            return OTHER_WRITE
        return None


@asynccontextmanager
async def switching():
    switch = Switch()
    servers = [
        await asyncio.start_server(partial(switch.accept, is_side), LOOPBACK, 0)
        for is_side in (False, True)
    ]
    switch.address, switch.side_address = (
        f"{LOOPBACK}:{each.sockets[0].getsockname()[1]}" for each in servers
    )
    try:
        yield switch
    finally:
        for server in servers:
            server.close()
        switch.hang_up()
