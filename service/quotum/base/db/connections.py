"""Opens connections from URLs in libpq form."""

from typing import TYPE_CHECKING, cast

import asyncpg
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from quotum.base.errors import Unavailable

if TYPE_CHECKING:
    DriverConnection = asyncpg.Connection[asyncpg.Record]
else:
    DriverConnection = asyncpg.Connection

APPLICATION_NAME = "quotum"
CONNECT_TIMEOUT_SECONDS = 5
POOL_SIZE = 8


class CannotConnect(Unavailable):
    """Keeps the cause apart from the message: it is for operators, not for callers."""

    def __init__(self, cause: Exception) -> None:
        super().__init__("DATABASE_UNAVAILABLE", "Quotum cannot reach its database. Try again.")
        self.add_note(
            f"Cause: {str(cause) or 'no answer in time'}. Check the database URL, and that"
            " Postgres is running."
        )


async def connect(url: str) -> DriverConnection:
    try:
        return await asyncpg.connect(
            url,
            timeout=CONNECT_TIMEOUT_SECONDS,
            server_settings={"application_name": APPLICATION_NAME},
        )
    except (OSError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
        raise CannotConnect(error) from None
    except ValueError:
        # This error would quote a piece of the URL, perhaps of its password.
        cause = ValueError("the URL is malformed; percent-encode its password")
        raise CannotConnect(cause) from None


def create_engine(url: str, pool_size: int = POOL_SIZE) -> AsyncEngine:
    return create_async_engine(
        "postgresql+asyncpg://",
        async_creator=lambda: connect(url),
        isolation_level="READ COMMITTED",
        pool_size=pool_size,
        max_overflow=0,
        hide_parameters=True,
    )


async def driver_connection(connection: AsyncConnection) -> DriverConnection:
    return cast(DriverConnection, (await connection.get_raw_connection()).driver_connection)
