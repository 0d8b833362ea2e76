"""The whole stack on loopback."""

import signal
from contextlib import AsyncExitStack
from pathlib import Path

import uvloop
from pydantic import SecretStr

from quotum.base.listening import listen
from quotum.base.process import STOP_SIGNALS, spare_the_collector, stop_signal
from quotum.base.schema.migrate import migrate
from quotum.base.settings import Environment, Settings, revealed
from quotum.dev import connection_details, folder
from quotum.dev.mailbox import catching_mail
from quotum.dev.secrets import KeptSecrets
from quotum.dev.seed import example_subject, seed
from quotum.dev.stores import running_stores
from quotum.plans.catalog.model import Catalog
from quotum.replica import running_replica
from quotum_jobs.worker import running_worker

_LOOPBACK = "127.0.0.1"


def run_stack(data_dir: Path, catalog: Catalog | None, settings: Settings, schedule: bool) -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.default_int_handler)
    with folder.claim(data_dir) as directory:
        connection_details.withdraw(directory)  # What a killed run left.
        listen(_LOOPBACK, settings.grpc_port, "--grpc-port").close()
        listen(_LOOPBACK, settings.http_port, "--http-port").close()
        kept = KeptSecrets.load(directory)
        with running_stores(directory, _for_development(settings, kept), kept) as joined:
            is_own = joined.runtime_url() in kept.own_urls
            uvloop.run(_serve(directory, catalog, joined, kept, is_own, schedule))


def _for_development(settings: Settings, kept: KeptSecrets) -> Settings:
    defaults = {
        "environment": Environment.DEVELOPMENT,
        "stripe_webhook_secrets": SecretStr(kept.stripe_webhook_secret),
        "encryption_keys": SecretStr(kept.encryption_key),
        "asaas_webhook_token": SecretStr(kept.asaas_webhook_token),
    }
    unset = {
        name: value for name, value in defaults.items() if name not in settings.model_fields_set
    }
    plaintext = dict.fromkeys(("tls_cert", "tls_key", "tls_client_ca"))
    return settings.model_copy(update={**unset, **plaintext, "host": _LOOPBACK})


async def _serve(
    directory: Path,
    catalog: Catalog | None,
    settings: Settings,
    kept: KeptSecrets,
    is_own: bool,
    schedule: bool,
) -> None:
    stop = stop_signal()
    await migrate(
        settings.owner_url(),
        settings.runtime_url(),
        settings.environment,
        settings.retain_billing_events_days,
        may_leave_production=is_own,
    )
    async with AsyncExitStack() as stack:
        mailbox = None
        if revealed(settings.smtp_url) in ("", *kept.own_urls):
            mailbox = folder.private_subfolder(directory, "mail")
            url = await stack.enter_async_context(catching_mail(mailbox))
            kept.own_urls.add(url)
            settings = settings.model_copy(update={"smtp_url": SecretStr(url)})
        replica = await stack.enter_async_context(running_replica(settings))
        await seed(replica.backend.database, catalog, kept)
        await stack.enter_async_context(running_worker(settings, schedule=schedule))
        kept.save(directory)
        subject = await example_subject(replica.backend.database)
        spare_the_collector()
        with connection_details.published(directory, replica, kept, mailbox):
            print(connection_details.greeting(directory, replica, mailbox, *subject), flush=True)
            await stop.wait()
