"""The server and the worker of `quotum dev`, on stores that are running."""

from contextlib import AsyncExitStack
from pathlib import Path

from pydantic import SecretStr

from quotum.base.process import spare_the_collector, stop_signal
from quotum.base.schema.migrate import migrate
from quotum.base.settings import Settings, revealed
from quotum.dev import connection_details, folder
from quotum.dev.activity import telling_calls, telling_events
from quotum.dev.banner import banner
from quotum.dev.mailbox import catching_mail
from quotum.dev.secrets import KeptSecrets
from quotum.dev.seed import seed
from quotum.dev.terminal import Terminal, progress
from quotum.plans.catalog.model import Catalog
from quotum.replica import running_replica
from quotum_jobs.worker import running_worker


async def serve(
    directory: Path,
    catalog: Catalog | None,
    settings: Settings,
    kept: KeptSecrets,
    schedule: bool,
    terminal: Terminal,
) -> None:
    stop = stop_signal()
    progress("Preparing the database")
    await migrate(
        settings.owner_url(),
        settings.runtime_url(),
        settings.environment,
        settings.retain_billing_events_days,
        may_leave_production=settings.runtime_url() in kept.own_urls,
    )
    async with AsyncExitStack() as stack:
        mailbox = None
        if revealed(settings.smtp_url) in ("", *kept.own_urls):
            mailbox = folder.private_subfolder(directory, "mail")
            url = await stack.enter_async_context(catching_mail(mailbox))
            kept.own_urls.add(url)
            settings = settings.model_copy(update={"smtp_url": SecretStr(url)})
        replica = await stack.enter_async_context(
            running_replica(settings, telling_calls(terminal))
        )
        await seed(replica.backend.database, catalog, kept)
        await stack.enter_async_context(telling_events(replica.backend.database, terminal))
        await stack.enter_async_context(running_worker(settings, schedule=schedule))
        kept.save(directory)
        greeting = await banner(directory, replica, mailbox)
        spare_the_collector()
        with connection_details.published(directory, replica, kept, mailbox):
            print(greeting, flush=True)
            await stop.wait()
