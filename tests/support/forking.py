"""Imported once by the process from which `quotum` commands are forked, so that none repeats it."""

import gc
from importlib import import_module

from typer.main import get_command

from quotum.cli import app

_USED_LATER = (
    "alembic.ddl.postgresql",
    "anyio._backends._asyncio",
    "httpcore",
    "quotum.dev.serving",
    "quotum.dev.stack",
    "quotum_client.sidecar._server",
    "sqlalchemy.dialects.postgresql.asyncpg",
    "tests.support.processes",
    "uvicorn.lifespan.off",
    "uvicorn.protocols.http.auto",
)

gc.disable()
for _name in _USED_LATER:
    import_module(_name)
dict(get_command(app).commands)  # Imports each command.
# A fork's collector would otherwise walk, and so copy, all that it has inherited.
gc.freeze()
gc.enable()
