"""Creates, reads and changes endpoints."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from sqlalchemy import RowMapping

from quotum.accounts.events import log
from quotum.accounts.events.model import EventType
from quotum.base import fields
from quotum.base.db.idempotency import earlier_result, key_reused
from quotum.base.db.pages import Cursor, Page
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Invalid, NotFound, Refused
from quotum.base.ids import new_id
from quotum.base.outbox import store as outbox
from quotum.base.outbox.model import Job, Kind
from quotum.base.sealing import Sealer
from quotum.delivery.webhooks.destinations import Destinations
from quotum.delivery.webhooks.formats import TEST_TYPE, Format, checked_secret

MAX_ENABLED = 200
DEFAULT_OVERLAP = timedelta(hours=24)
MAX_OVERLAP = timedelta(days=30)
CHANGEABLE = ("url", "event_types", "description", "disabled")

_SELECT = """
    SELECT id, url, event_types, format, description, disabled_reason, created_at, array_remove(
        ARRAY[
            sealed_secret, CASE WHEN old_secret_until > clock_timestamp() THEN sealed_old_secret END
        ],
        NULL
    ) AS sealed_secrets
    FROM quotum.webhook_endpoints
"""


@dataclass(frozen=True, slots=True)
class Endpoint:
    id: str
    url: str = field(repr=False)
    event_types: Sequence[str]
    format: Format
    description: str
    disabled_reason: str | None
    created_at: datetime | None = None
    sealed_secrets: Sequence[str] = field(default=(), repr=False)
    """The newest first."""


async def create_endpoint(
    tx: Transaction,
    wanted: Endpoint,
    secret: str,
    idempotency_key: str,
    destinations: Destinations,
    sealer: Sealer,
) -> Endpoint:
    made = _checked(replace(wanted, id=new_id("whe"), url=destinations.checked_url(wanted.url)))
    sealed = sealer.seal(checked_secret(made.format, secret))
    is_enabled = not made.disabled_reason
    request = (made.url, tuple(made.event_types), made.format.value, made.description, is_enabled)
    if earlier := await earlier_result(tx, "create_endpoint", idempotency_key, request, made.id):
        return _repeated(await get_endpoint(tx, earlier), secret, sealer)
    if is_enabled:
        await _require_room(tx)
    await tx.execute(
        """
        INSERT INTO quotum.webhook_endpoints (
            id, url, event_types, format, description, disabled_reason, sealed_secret, created_at
        ) VALUES (:id, :url, :event_types, :format, :description, :disabled_reason, :sealed, :now)
        """,
        **_columns(made),
        sealed=sealed,
        now=tx.now,
    )
    return await get_endpoint(tx, made.id)


async def get_endpoint(tx: Transaction, endpoint_id: str, *, to_change: bool = False) -> Endpoint:
    row = await tx.row(
        f"{_SELECT} WHERE id = :id {'FOR NO KEY UPDATE' if to_change else ''}",
        id=fields.identifier("endpoint_id", endpoint_id),
    )
    if row is None:
        raise NotFound("ENDPOINT_NOT_FOUND", f"There is no endpoint {endpoint_id!r}.")
    return _endpoint(row)


async def list_endpoints(tx: Transaction, page_size: int, page_token: str) -> Page[Endpoint]:
    cursor = Cursor(page_size, page_token, "")
    rows = await tx.rows(
        f"{_SELECT} WHERE id > :after ORDER BY id LIMIT :limit",
        after=cursor.after,
        limit=cursor.limit,
    )
    return cursor.page([_endpoint(row) for row in rows], lambda endpoint: endpoint.id)


async def update_endpoint(
    tx: Transaction, values: Endpoint, mask: Collection[str], destinations: Destinations
) -> Endpoint:
    fields.update_mask(mask, CHANGEABLE)
    before = await get_endpoint(tx, values.id, to_change=True)
    if "url" in mask:
        destinations.checked_url(values.url)
    names = [name.replace("disabled", "disabled_reason") for name in mask]
    after = _checked(replace(before, **{name: getattr(values, name) for name in names}))
    if before.disabled_reason and not after.disabled_reason:
        await _require_room(tx)
    await tx.execute(
        """
        UPDATE quotum.webhook_endpoints SET url = :url, event_types = :event_types,
            description = :description, disabled_reason = :disabled_reason
        WHERE id = :id
        """,
        **_columns(after),
    )
    return after


async def disable(tx: Transaction, endpoint: Endpoint, reason: str) -> bool:
    """Unless it has been given another URL since."""
    changed = await tx.execute(
        "UPDATE quotum.webhook_endpoints SET disabled_reason = :reason"
        " WHERE (id, url) = (:id, :url)",
        id=endpoint.id,
        url=endpoint.url,
        reason=reason,
    )
    return bool(changed.rowcount)


async def rotate_secret(
    tx: Transaction,
    endpoint_id: str,
    secret: str,
    overlap: timedelta,
    idempotency_key: str,
    sealer: Sealer,
) -> Endpoint:
    if not timedelta() <= overlap <= MAX_OVERLAP:
        raise Invalid("INVALID_FIELD", f"overlap must lie between 0 and {MAX_OVERLAP.days} days.")
    held = await get_endpoint(tx, endpoint_id, to_change=True)
    sealed = sealer.seal(checked_secret(held.format, secret))
    request = (held.id, overlap.total_seconds())
    if await earlier_result(tx, "rotate_secret", idempotency_key, request, held.id):
        return _repeated(held, secret, sealer)
    await tx.execute(
        """
        UPDATE quotum.webhook_endpoints SET sealed_secret = :sealed,
            sealed_old_secret = sealed_secret, old_secret_until = clock_timestamp() + :overlap
        WHERE id = :id
        """,
        id=held.id,
        sealed=sealed,
        overlap=overlap,
    )
    return await get_endpoint(tx, held.id)


async def send_test(tx: Transaction, endpoint_id: str) -> Job:
    if (await get_endpoint(tx, endpoint_id)).disabled_reason:
        raise Refused("ENDPOINT_DISABLED", "The endpoint is disabled. Enable it first.")
    payload = {"type": TEST_TYPE, "occurred_at": tx.now, "data": {}}
    (job_id,) = await outbox.add(tx, Kind.WEBHOOK, endpoint_id, [("", payload)])
    return await outbox.get_job(tx, job_id)


def _repeated(held: Endpoint, secret: str, sealer: Sealer) -> Endpoint:
    """A secret stays out of the request's stored fingerprint, against which it could be guessed."""
    if secret and secret != sealer.open(held.sealed_secrets[0]):
        raise key_reused()
    return held


def _checked(endpoint: Endpoint) -> Endpoint:
    fields.note("description", endpoint.description)
    log.require_known("event_types", endpoint.event_types)
    types = sorted(set(endpoint.event_types))
    if endpoint.format is Format.SHARED_TOKEN:
        if set(types) - {EventType.MEMBERSHIP_EXPIRED}:
            raise Invalid(
                "INVALID_FIELD", "The SHARED_TOKEN format carries only membership.expired."
            )
        types = [EventType.MEMBERSHIP_EXPIRED.value]
    return replace(endpoint, event_types=types)


async def _require_room(tx: Transaction) -> None:
    enabled = "SELECT count(*) FROM quotum.webhook_endpoints WHERE disabled_reason IS NULL"
    if await tx.value(enabled) >= MAX_ENABLED:
        raise Invalid(
            "TOO_MANY_ENDPOINTS", f"At most {MAX_ENABLED} endpoints can be enabled. Disable one."
        )


def _columns(endpoint: Endpoint) -> dict[str, object]:
    names = ("id", "url", "event_types", "format", "description", "disabled_reason")
    return {name: getattr(endpoint, name) for name in names}


def _endpoint(row: RowMapping) -> Endpoint:
    return replace(Endpoint(**row), format=Format(row["format"]))
