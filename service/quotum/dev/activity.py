"""Puts what the person does into words: their calls, and the changes that follow."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

from google.protobuf.message import Message

from quotum.accounts.events.log import list_events
from quotum.accounts.events.model import EventType, LoggedEvent
from quotum.backend import Backend
from quotum.base.caller import Caller
from quotum.base.db.transactions import Database
from quotum.base.errors import Unavailable
from quotum.base.repeating import repeat
from quotum.dev.terminal import LINES_PER_SECOND, Terminal
from quotum.rpc.services import Method, Watch
from quotum_client import Decision, QuotaExceeded
from quotum_client.v1 import entitlement_service_pb2 as pb

LOOK_EVERY_SECONDS = 0.5

# Clients make this call by themselves.
_UNTOLD_CALLS = ("RenewLeases",)
# The call's own line says as much.
_UNTOLD_EVENTS = (EventType.QUOTA_DENIED, EventType.QUOTA_WINDOW_OPENED)
_BACKGROUND_ACTORS = ("worker", "sweep:")


def telling_calls(terminal: Terminal) -> Watch:
    """A refused call is told from the log."""

    def watch(method: Method) -> Method:
        async def handler(backend: Backend, caller: Caller, request: Any) -> Message:
            # Answering a batch empties these fields.
            batch = request.requests if isinstance(request, pb.BatchCheckAndConsumeRequest) else ()
            tenants = [each.tenant_id for each in batch]
            response = await method.handler(backend, caller, request)
            if isinstance(response, pb.BatchCheckAndConsumeResponse):
                lines = list(_batch(tenants, request, response))
            elif isinstance(response, pb.CheckAndConsumeResponse):
                lines = [_about(request.tenant_id, _decision(request, response))]
            else:
                lines = [_about(getattr(request, "tenant_id", ""), method.descriptor.name)]
            for line in lines:
                terminal.say(line)
            return response

        is_told = method.descriptor.name not in _UNTOLD_CALLS
        return replace(method, handler=handler) if is_told else method

    return watch


def _batch(
    tenants: list[str],
    request: pb.BatchCheckAndConsumeRequest,
    response: pb.BatchCheckAndConsumeResponse,
) -> Iterator[str]:
    shown = tenants[:LINES_PER_SECOND]
    for tenant, asked, result in zip(shown, request.requests, response.results, strict=False):
        if result.HasField("response"):  # The log tells of the others.
            yield _about(tenant, _decision(asked, result.response))


def _decision(request: pb.CheckAndConsumeRequest, response: pb.CheckAndConsumeResponse) -> str:
    items = " ".join(f"{item.dimension}={item.quantity}" for item in request.items)
    note = " (dry run)" if request.dry_run else " (replayed)" if response.replayed else ""
    try:
        Decision(request, response).raise_if_denied()
    except QuotaExceeded as denial:
        cause = "The tenant has no plan." if denial.reason == "no_subscription" else denial
        return f"denied {items}{note}. {cause}"
    left = [
        f", {quota.exact_remaining or quota.remaining} {quota.dimension} left"
        for quota in response.quotas
        if quota.HasField("remaining")
    ]
    return f"allowed {items}{note}{''.join(left)}"


@asynccontextmanager
async def telling_events(database: Database, terminal: Terminal) -> AsyncIterator[None]:
    """Reads the billing events, since commands such as `catalog apply` pass the server by.

    An event that commits after a later one has been read is not told.
    """

    async def newest(count: int) -> list[LoggedEvent]:
        async with database.reading(Caller("dev")) as tx:
            return list((await list_events(tx, "", (), True, count, "")).items)

    last_id = max((event.id for event in await newest(1)), default=0)

    async def tell() -> None:
        nonlocal last_id
        with suppress(Unavailable):  # The watchdog says so once.
            for event in reversed(await newest(LINES_PER_SECOND)):
                if event.id > last_id:
                    last_id = event.id
                    if line := _event(event):
                        terminal.say(line)

    telling = asyncio.create_task(repeat("read the newest events", tell, LOOK_EVERY_SECONDS))
    try:
        yield
    finally:
        telling.cancel()
        await asyncio.wait([telling])


def _event(event: LoggedEvent) -> str | None:
    if event.type in _UNTOLD_EVENTS or event.actor.startswith(_BACKGROUND_ACTORS):
        return None
    changes = event.data.get("changes")
    if event.type == EventType.CATALOG_APPLIED and isinstance(changes, list):
        return f"The catalog changed: {'; '.join(changes)}"
    return _about(event.tenant_id, f"event {event.type}")


def _about(tenant_id: str, words: str) -> str:
    return f"{tenant_id}: {words}" if tenant_id else words
