"""A connection of its own, for work that must not queue for the pool."""

import asyncio
import time
from typing import Any

from quotum.base.db.connections import DriverConnection, connect
from quotum.base.db.failures import database_away, is_away


class Link:
    """Reconnects when next used. One task may use it at a time."""

    def __init__(self, url: str, timeout_seconds: float, *, may_be_read_only: bool = False) -> None:
        self._url = url
        self._may_be_read_only = may_be_read_only
        self._timeout_seconds = timeout_seconds
        self._connection: DriverConnection | None = None
        self._deadline: float | None = None
        self._is_timing = False

    async def value(self, sql: str, *arguments: object) -> Any:
        if self._connection is None or self._connection.is_closed():
            self._connection = await connect(self._url, may_be_read_only=self._may_be_read_only)
        connection = self._connection
        self._deadline = time.monotonic() + self._timeout_seconds
        if not self._is_timing:
            self._check_deadline()
        try:
            return await connection.fetchval(sql, *arguments)
        except Exception as error:
            if connection.is_closed() or is_away(error):
                self.close()
                raise database_away(error) from error
            raise
        finally:
            self._deadline = None

    def close(self) -> None:
        # Not a polite goodbye, which would wait for a database that may never answer.
        if self._connection is not None:
            self._connection.terminate()
            self._connection = None

    def _check_deadline(self) -> None:
        """One timer serves many queries: setting and cancelling one for each is slower."""
        self._is_timing = False
        if self._deadline is None:
            return
        if (remaining := self._deadline - time.monotonic()) > 0:
            self._is_timing = True
            asyncio.get_running_loop().call_later(remaining, self._check_deadline)
        else:
            self.close()
