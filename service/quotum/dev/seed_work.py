"""Invented records of work that left the database. None of it can be sent again as it stands:
the endpoint is on loopback and disabled, and no cost batch has a customer."""

from datetime import timedelta

from quotum.base.db.transactions import Transaction
from quotum.billing.gateways import inbox
from quotum.billing.gateways.reports import FailedInvoice, GatewayEvent
from quotum.plans.subscriptions.model import Gateway

_ENDPOINT = """
    INSERT INTO quotum.webhook_endpoints (
        id, url, event_types, format, description, sealed_secret, created_at
    ) VALUES (
        'whe_demo', 'http://127.0.0.1:9/hooks', ARRAY[
            'subscription.created', 'grant.created', 'payment.failed', 'quota.warning',
            'quota.exhausted'
        ], 'standard', 'Demo CRM', '', :now
    )
"""
_DELIVERIES = """
    WITH disabled AS (
        UPDATE quotum.webhook_endpoints SET disabled_reason = 'It is demo data.'
        WHERE id = 'whe_demo'
    ), finished AS (
        UPDATE quotum.outbox SET (status, attempts, failures, detail, finished_at) = (
            SELECT CASE failures WHEN 0 THEN 'delivered' ELSE 'failed' END, greatest(failures, 1),
                failures, CASE failures WHEN 0 THEN '' ELSE 'The endpoint answered 503.' END,
                created_at + failures * interval '27 minutes'
            FROM (SELECT 10 * CAST(payload ->> 'type' = 'payment.failed' AS int)) AS f (failures)
        )
        WHERE queue = 'whe_demo' RETURNING *
    )
    INSERT INTO quotum.attempts
    SELECT id, number, created_at + (finished_at - created_at) * ((number - 1) / 9.0) ^ 5,
        40 + (sequence * 37 + number * 53) % 180, CASE failures WHEN 0 THEN 200 ELSE 503 END, detail
    FROM finished, generate_series(1, attempts) AS number
"""
_BATCHES = """
    INSERT INTO quotum.cost_batches (
        tenant_id, window_reference, identifier, event_name, customer_id, value, stamped_at, state,
        reason, detail, first_sent_at, last_sent_at, settled_at, unsettled_since, created_at,
        contents_sha256
    )
    SELECT tenant, reference, quotum.batch_identifier(reference, 0), 'gpu_seconds', '', value, at,
        state, reason, detail, sent_at, sent_at, CASE state WHEN 'settled' THEN at END, at, at,
        sha256(convert_to(reference, 'UTF8'))
    FROM (VALUES
        (9, 'larkmoor', 86400, 'settled', '', ''),
        (8, 'fernhill', 1200, 'voided', 'never_counted', ''),
        (6, 'fernhill', 14250, 'settled', '', ''),
        (4, 'larkmoor', 131900, 'settled', '', ''),
        (3, 'saltwick', 5310, 'failed', 'rejected', 'No active meter has this event name.'),
        (2, 'tidewren', 640, 'waiting', 'no_customer', '')
    ) AS batch (days, tenant, value, state, reason, detail),
        LATERAL (SELECT CAST(:now AS timestamptz) - days * interval '1 day' AS at) AS dated,
        LATERAL (
            SELECT concat('demo-', days) AS reference,
                CASE WHEN state IN ('settled', 'failed') THEN at END AS sent_at
        ) AS derived
    ORDER BY days DESC
"""


async def begin_deliveries(tx: Transaction) -> None:
    """Billing events from here on are queued for the endpoint."""
    await tx.execute(_ENDPOINT, now=tx.now)


async def finish_work(tx: Transaction) -> None:
    await tx.execute(_DELIVERIES)
    await tx.execute(_BATCHES, now=tx.now)
    stray = GatewayEvent(
        Gateway.STRIPE,
        "evt_demo_stray",
        "invoice.payment_failed",
        tx.now - timedelta(minutes=1),
        subject="sub_demo_stray",
        customer_id="cus_demo_stray",
        report=FailedInvoice(),
    )
    await inbox.add(tx, stray)
