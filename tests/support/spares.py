"""Connections that one test has finished with, for the next.

A new session costs Postgres more than most tests do: it forks, and loads and plans all anew.
"""

from collections import defaultdict
from contextlib import asynccontextmanager, suppress

import asyncpg

from quotum.base.db.transactions import Database

_RESET = """
    SET SESSION AUTHORIZATION DEFAULT; RESET ALL; CLOSE ALL; UNLISTEN *; DISCARD TEMP;
    SELECT pg_advisory_unlock_all()
"""


class _LentDatabase(Database):
    def __init__(self, shelf, *arguments):
        super().__init__(*arguments)
        self._shelf = shelf

    async def close(self):
        is_whole = not any(each.is_closed() for each in self._opened)
        if is_whole and not self._writes.pool.checkedout():
            self._shelf.append(self)
        else:
            await super().close()


class Spares:
    def __init__(self):
        self._databases = defaultdict(list)
        self._connections = defaultdict(list)

    def database(self, *arguments):
        """Closing it hands it back, unless it is still at work."""
        shelf = self._databases[arguments]
        return shelf.pop() if shelf else _LentDatabase(shelf, *arguments)

    @asynccontextmanager
    async def connected(self, url):
        shelf = self._connections[url]
        shelf[:] = [each for each in shelf if not each.is_closed()]
        # Its statements are not kept, since the next test's tables may differ.
        connection = shelf.pop() if shelf else await asyncpg.connect(url, statement_cache_size=0)
        try:
            yield connection
        finally:
            if await _is_as_new(connection):
                shelf.append(connection)
            else:
                connection.terminate()

    async def aclose(self):
        for shelf in self._databases.values():
            for database in shelf:
                await Database.close(database)
        for shelf in self._connections.values():
            for connection in shelf:
                connection.terminate()


async def _is_as_new(connection):
    with suppress(asyncpg.PostgresError, asyncpg.InterfaceError, OSError):
        if not (connection.is_closed() or connection.is_in_transaction()):
            await connection.execute(_RESET)
            return True
    return False
