"""One worker: the outbox's courier, the sweeps, the relay and the totals of usage."""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager
from functools import partial
from typing import Any

import structlog

from quotum.base.db.revision import require_schema
from quotum.base.db.transactions import Database
from quotum.base.db.watchdog import Watchdog
from quotum.base.outbox.courier import Courier, Handler
from quotum.base.outbox.model import Job, Kind, Result
from quotum.base.process import announce
from quotum.base.repeating import repeat
from quotum.base.sealing import Sealer
from quotum.base.settings import Settings, revealed
from quotum.base.sweeps.schedule import Sweep
from quotum.billing.gateways.apis import open_apis, stripe_among
from quotum.billing.gateways.disputes import DisputeJobs
from quotum.billing.gateways.jobs import GatewayJobs
from quotum.billing.notices.letters import send_letter
from quotum.billing.notices.preconditions import objection_to_webhook
from quotum.billing.orders.generating import MAIL_QUEUE
from quotum.billing.orders.letters import send_order
from quotum.billing.settlement.jobs import SettlementJobs
from quotum.delivery.mail.sending import Mailer
from quotum.delivery.mail.templates import Templates
from quotum.delivery.webhooks.delivering import Deliverer
from quotum.delivery.webhooks.destinations import Destinations, Resolver, resolve_by_dns
from quotum.delivery.webhooks.posting import Poster
from quotum.limits.reports import summing
from quotum_jobs.broker import Broker
from quotum_jobs.dispatch import hand_over, relay_lost_runs, start_due_sweeps
from quotum_jobs.runner import Runner
from quotum_jobs.workbench import Workbench

RELAY_EVERY_SECONDS = 1
SCHEDULE_EVERY_SECONDS = 10
FINISH_TIMEOUT_SECONDS = 5
WEBHOOKS_AT_ONCE = 16
COURIER_CONNECTIONS = 2

_log = structlog.get_logger()


@asynccontextmanager
async def running_worker(
    settings: Settings, *, schedule: bool = False, resolve: Resolver = resolve_by_dns
) -> AsyncIterator[Watchdog]:
    announce("worker")
    templates = Templates(settings.mail_templates)
    async with AsyncExitStack() as stack:
        broker = stack.enter_context(closing(Broker(settings.broker_url())))
        await broker.require_unsharded()
        await require_schema(settings.runtime_url())
        database, poster = Database(settings.runtime_url()), Poster(Destinations(settings, resolve))
        stack.push_async_callback(database.close)
        stack.push_async_callback(poster.close)
        bench = Workbench(settings, database, await stack.enter_async_context(open_apis(settings)))

        # Its own connections: a renewal that queued behind attempts could miss its lease.
        courier_database = Database(settings.runtime_url(), COURIER_CONNECTIONS)
        stack.push_async_callback(courier_database.close)
        watchdog = Watchdog(settings.runtime_url())
        stack.push_async_callback(watchdog.aclose)
        await watchdog.start()
        courier = Courier(courier_database, _handlers(bench, broker, poster, templates))
        stack.enter_context(_in_background(courier.run()))
        stack.push_async_callback(courier.finish, FINISH_TIMEOUT_SECONDS)

        runner = Runner(bench)
        stack.push_async_callback(runner.stop)
        await stack.enter_async_context(broker.consuming(runner.start))
        relay = partial(relay_lost_runs, database, broker)
        stack.enter_context(_in_background(repeat("relay sweeps", relay, RELAY_EVERY_SECONDS)))
        add_up = partial(summing.sum_usage, database)
        stack.enter_context(_in_background(repeat("sum usage", add_up, summing.EVERY_SECONDS)))
        if schedule:
            due = partial(start_due_sweeps, database, broker, settings.schedule_time_zone)
            stack.enter_context(_in_background(repeat("start sweeps", due, SCHEDULE_EVERY_SECONDS)))
        _log.info("working", schedule=schedule)
        yield watchdog
        _log.info("draining")


def _handlers(
    bench: Workbench, broker: Broker, poster: Poster, templates: Templates
) -> dict[str, Handler]:
    settings, database = bench.settings, bench.database
    webhooks = Deliverer(database, Sealer(settings), poster, objection_to_webhook)
    mailer = Mailer(revealed(settings.smtp_url), settings.mail_from)
    disputes = DisputeJobs(database, stripe_among(bench.apis))
    start_settling = partial(hand_over, database, broker, Sweep.SETTLEMENT)
    settlement = SettlementJobs(database, stripe_among(bench.apis), start_settling)
    gateways = GatewayJobs(database, bench.apis, settings.is_production, settlement.settle_now)

    async def send_mail(job: Job) -> Result:
        send = send_order if job.queue == MAIL_QUEUE else send_letter
        return await send(database, templates, mailer, job)

    return {
        Kind.WEBHOOK: Handler(webhooks.attempt, at_once=WEBHOOKS_AT_ONCE),
        Kind.MAIL: Handler(send_mail, at_once=4),
        Kind.REFRESH: Handler(gateways.refresh, at_once=4),
        Kind.REPLAY: Handler(gateways.replay, at_once=1),
        Kind.GATEWAY_CANCELLATION: Handler(gateways.cancel, at_once=2),
        Kind.DISPUTE: Handler(disputes.announce, at_once=1),
        Kind.METER_ERRORS: Handler(settlement.take_in_errors, at_once=1),
        Kind.VOID: Handler(settlement.void, at_once=1),
    }


@contextmanager
def _in_background(duty: Coroutine[Any, Any, None]) -> Iterator[None]:
    task = asyncio.create_task(duty)
    try:
        yield
    finally:
        task.cancel()
