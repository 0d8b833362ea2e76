"""Runs a command's work against the database."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import uvloop

from quotum.base.caller import Caller
from quotum.base.db.revision import require_schema
from quotum.base.db.transactions import Database
from quotum.base.settings import load_settings

Result = TypeVar("Result")


def with_database(work: Callable[[Database, Caller], Awaitable[Result]]) -> Result:
    async def run() -> Result:
        url = load_settings().runtime_url()
        await require_schema(url)
        database = Database(url, may_be_read_only=True)
        try:
            return await work(database, Caller("cli"))
        finally:
            await database.close()

    return uvloop.run(run())
