"""Starts the stores that the settings do not already name."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from pydantic import SecretStr

from quotum.base.errors import Refused
from quotum.base.settings import Settings
from quotum.dev import binaries
from quotum.dev.postgres import running_postgres
from quotum.dev.secrets import KeptSecrets
from quotum.dev.terminal import progress
from quotum.dev.valkey import running_valkey


@contextmanager
def running_stores(directory: Path, settings: Settings, kept: KeptSecrets) -> Iterator[Settings]:
    """Yields the settings with their URLs filled in."""

    def is_foreign(url: SecretStr | None) -> bool:
        return url is not None and url.get_secret_value() not in kept.own_urls

    def fetch_valkey_meanwhile() -> None:
        with suppress(Refused):  # The call below tries again, and reports it.
            binaries.valkey_server(settings.valkey_server)

    if not is_foreign(settings.redis_url):
        threading.Thread(target=fetch_valkey_meanwhile, daemon=True).start()
    urls = {}
    with ExitStack() as stack:
        if not is_foreign(settings.database_url) and not is_foreign(settings.owner_database_url):
            programs = binaries.postgres_bin(settings.postgres_bin)
            progress("Starting Postgres")
            postgres = stack.enter_context(running_postgres(directory, programs))
            urls["database_url"] = postgres.runtime_url()
            urls["owner_database_url"] = postgres.owner_url()
        if not is_foreign(settings.redis_url):
            program = binaries.valkey_server(settings.valkey_server)
            progress("Starting Valkey")
            urls["redis_url"] = stack.enter_context(running_valkey(directory, program)).url
        kept.own_urls.update(urls.values())
        kept.save(directory)
        yield settings.model_copy(update={name: SecretStr(url) for name, url in urls.items()})
