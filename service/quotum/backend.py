"""What the entry points of one running server share."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from quotum.accounts.keys.keyring import Keyring
from quotum.base.db.retrying import Retrier
from quotum.base.db.revision import require_schema
from quotum.base.db.transactions import Database
from quotum.base.db.watchdog import Watchdog
from quotum.base.settings import Settings
from quotum.billing.checkout.checkouts import Checkouts
from quotum.billing.gateways.apis import open_apis, stripe_among
from quotum.limits.decisions.decider import Decider
from quotum.limits.reports.reading import CONNECTIONS
from quotum.limits.rights.watching import Changes


@dataclass(frozen=True, slots=True)
class Backend:
    settings: Settings
    database: Database
    reports: Database
    retrier: Retrier
    keyring: Keyring
    decider: Decider
    watchdog: Watchdog
    changes: Changes
    checkouts: Checkouts


@asynccontextmanager
async def open_backend(settings: Settings) -> AsyncIterator[Backend]:
    url = settings.runtime_url()
    await require_schema(url)
    async with AsyncExitStack() as stack:
        database, key_database, turns = Database(url), Database(url, 2), Database(url, 4)
        reports = Database(settings.reports_url(), CONNECTIONS, may_be_read_only=True)
        retrier = Retrier(database, turns, settings.isolation)
        watchdog = Watchdog(url)
        stack.push_async_callback(watchdog.aclose)
        await watchdog.start()
        decider = Decider(
            url, retrier, settings.decision_lanes, max_queued=2 * settings.max_calls_in_flight
        )
        changes = Changes(url)
        for part in (database, reports, key_database, turns, decider, changes):
            stack.push_async_callback(part.close)
        apis = await stack.enter_async_context(open_apis(settings))
        checkouts = Checkouts(settings, database, stripe_among(apis))
        yield Backend(
            settings,
            database,
            reports,
            retrier,
            Keyring(key_database),
            decider,
            watchdog,
            changes,
            checkouts,
        )
