"""Charges an application's request, as its own callback says."""

import asyncio
import inspect
from collections.abc import Awaitable
from typing import Any

from quotum_client._async.client import AsyncClient
from quotum_client._decisions import (
    Decision,
    Entities,
    Items,
    Properties,
    entity_ids,
    property_values,
)
from quotum_client._refusals import sendable
from quotum_client._sync.client import Client

# There is no place for an idempotency key: one that an end user chose would be replayed, and every
# request after the first would be free.
_Due = (
    tuple[str, Items]
    | tuple[str, Items, Entities | None]
    | tuple[str, Items, Entities | None, Properties | None]
)
Charge = _Due | None


def check_pair(client: object, charge: object) -> None:
    if (client is None) != (charge is None):
        raise TypeError("Give both client and charge, or neither to only answer denials.")


def collect(client: Client, charge: Charge) -> Decision | None:
    if charge is None:
        return None
    tenant_id, items, entities, properties = _parts(charge)
    return client.consume(tenant_id, items, entities=entities, properties=properties)


async def collect_async(
    client: AsyncClient | Client, told: Charge | Awaitable[Charge]
) -> Decision | None:
    charge = await told if inspect.isawaitable(told) else told
    if charge is None:
        return None
    if isinstance(client, Client):
        return await asyncio.to_thread(collect, client, charge)
    tenant_id, items, entities, properties = _parts(charge)
    return await client.consume(tenant_id, items, entities=entities, properties=properties)


def _parts(charge: _Due) -> tuple[str, Items, Entities, Properties]:
    parts: tuple[Any, ...] = charge + (None,) * (4 - len(charge))
    tenant_id, items, entities, properties = parts
    ids = {kind: sendable(f"entities.{kind}", each) for kind, each in entity_ids(entities).items()}
    notes = {
        name: sendable(f"properties.{name}", each)
        for name, each in property_values(properties).items()
    }
    return sendable("tenant_id", tenant_id), items, ids, notes
