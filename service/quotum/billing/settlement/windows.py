"""Makes batches of the windows that another dispatcher has aggregated in Redis."""

import hashlib
import re
import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from quotum.base.db.transactions import Transaction
from quotum.base.errors import Invalid
from quotum.billing.settlement.model import MAX_DIGITS

MAX_KEY_BYTES = 1000

_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_ENDS_IN_UUID = re.compile(rf"{_UUID}\Z".encode())
_NUMBER = re.compile(rb"[0-9]{1,30}(?:\.[0-9]{1,30})?")
_PARTS = {"uuid": _UUID, "event_name": "[!-9;-~]{1,100}", "customer": "[^:]{1,255}"}


@dataclass(frozen=True, slots=True)
class Window:
    reference: str
    customer: str
    event_name: str
    value: Decimal
    contents_sha256: bytes


class Layout:
    def __init__(self, template: str, field: str) -> None:
        pieces = [(text, name) for text, name, _, _ in string.Formatter().parse(template)]
        self._field = field
        self._template = template
        self._pattern = re.compile(
            "".join(
                re.escape(text) + (f"(?P<{name}>{_PARTS.get(name, '[^:]*')})" if name else "")
                for text, name in pieces
            )
        )
        self.glob = re.sub(r"[][*?\\]", r"\\\g<0>", pieces[0][0]) + "*"

    def is_window(self, key: bytes) -> bool:
        return bool(_ENDS_IN_UUID.search(key))

    def read(self, key: bytes, contents: Mapping[bytes, bytes]) -> Window:
        reference = key.decode(errors="surrogateescape")
        parts = self._pattern.fullmatch(reference) if len(key) <= MAX_KEY_BYTES else None
        if parts is None or not reference.isprintable():
            raise Invalid("MALFORMED_WINDOW", f"Its key does not follow {self._template}.")
        for name in (self._field, *(n for n in ("quantity", "amount") if n.encode() in contents)):
            if not _NUMBER.fullmatch(contents.get(name.encode(), b"").strip()):
                raise Invalid(
                    "MALFORMED_WINDOW", f"Its {name} is missing, or not a number from 0 up."
                )
        value = Decimal(contents[self._field.encode()].decode())
        if len(f"{value:f}".replace(".", "", 1).lstrip("0")) > MAX_DIGITS:
            # Redis's own floats end in noise, as in 0.30000000000000004.
            if value.adjusted() >= MAX_DIGITS:
                raise Invalid(
                    "MALFORMED_WINDOW", f"Its {self._field} has over {MAX_DIGITS} digits."
                )
            value = Decimal(f"{value:.{MAX_DIGITS}g}").normalize()
        digest = hashlib.sha256(repr(sorted(contents.items())).encode()).digest()
        return Window(reference, parts["customer"], parts["event_name"], value, digest)


# A customer reference is a Stripe customer's id, or a tenant's.
_TAKE_IN = """
    INSERT INTO quotum.cost_batches (
        tenant_id, window_reference, identifier, event_name, customer_id, value, stamped_at, state,
        reason, unsettled_since, created_at, customer_reference, contents_sha256
    )
    SELECT coalesce(tenant.id, ''), reference, quotum.batch_identifier(reference, 0), event_name,
        customer_id, value, date_trunc('second', CAST(:now AS timestamptz)),
        CASE WHEN value = 0 THEN 'unbilled' WHEN customer_id = '' THEN 'waiting' ELSE 'pending' END,
        CASE WHEN value = 0 THEN 'nothing_to_report' WHEN customer_id = '' THEN 'no_customer'
            ELSE '' END,
        :now, :now, customer, digest
    FROM unnest(
        CAST(:references AS text[]), CAST(:customers AS text[]), CAST(:event_names AS text[]),
        CAST(:values AS numeric[]), CAST(:digests AS bytea[])
    ) AS taken (reference, customer, event_name, value, digest)
    LEFT JOIN LATERAL (
        SELECT id, stripe_customer_id FROM quotum.tenants
        WHERE (stripe_customer_id = customer AND stripe_customer_id <> '') OR id = customer
        ORDER BY stripe_customer_id = customer DESC LIMIT 1
    ) AS tenant ON true, LATERAL (
        SELECT coalesce(
            CASE WHEN stripe_customer_id = customer THEN customer END,
            (
                SELECT nullif(terms.customer, '')
                FROM quotum.billing_terms(tenant.id, event_name, :now, :now) AS terms
            ),
            CASE WHEN starts_with(customer, 'cus_') THEN customer ELSE '' END
        ) AS customer_id
    ) AS found
    ON CONFLICT DO NOTHING
"""


async def take_in(tx: Transaction, windows: Sequence[Window]) -> set[str]:
    """Returns the references of those that a batch now holds, with these very contents."""
    # In turn, so that two sweeps cannot deadlock and a tenant is not erased meanwhile.
    await tx.execute("SELECT pg_advisory_xact_lock(hashtext('quotum.dispatch'))")
    references = [each.reference for each in windows]
    await tx.execute(
        _TAKE_IN,
        now=tx.now,
        references=references,
        customers=[each.customer for each in windows],
        event_names=[each.event_name for each in windows],
        values=[each.value for each in windows],
        digests=[each.contents_sha256 for each in windows],
    )
    rows = await tx.rows(
        "SELECT window_reference, contents_sha256 FROM quotum.cost_batches"
        " WHERE window_reference = ANY (:references)",
        references=references,
    )
    stored = {row["window_reference"]: row["contents_sha256"] for row in rows}
    return {each.reference for each in windows if stored[each.reference] == each.contents_sha256}
