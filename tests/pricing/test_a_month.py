"""By the minute for two hours, which fills every short window, and then more thinly.

With EVERY_MINUTE=1 it takes every minute of the month, and runs for several minutes.
"""

import os
from datetime import timedelta

import pytest

from tests.support.api import at
from tests.support.pricing import price_list

STEP, LIVE_SLICES = (1, 61) if os.environ.get("EVERY_MINUTE") else (397, 0)

_USE = """
    WITH clock AS (UPDATE quotum.deployment SET frozen_at = $2 RETURNING frozen_at)
    SELECT quotum.decide(ARRAY[jsonb_populate_record(
        quotum.request('record', $1, 'images', 1, 'test', ''),
        jsonb_build_object('idempotency_key', frozen_at, 'fingerprint', '')
    )], false) FROM clock
"""


@pytest.mark.timeout(3600)
async def test_a_month_of_use_leaves_counters_and_events_bounded(api, deployment, runtime, pro):
    windows = {"minute": "minute", "hour": "hour", "rolling": {"rolling": "1h"}}
    await deployment.apply(
        price_list(**{name: {"caps": "credits", "window": each} for name, each in windows.items()})
    )
    for name in (*windows, "session_credits"):
        await api.override(pro, "LIMIT", name, limit=4)
    offsets = [*range(120), *range(120, 31 * 24 * 60, STEP)]
    minutes = [at("2030-03-01") + timedelta(minutes=n) for n in offsets]

    for first in range(0, len(minutes), 30):
        await runtime.executemany(_USE, [(pro, each) for each in minutes[first : first + 30]])

    assert await api.used(pro, "images") == len(minutes)
    counters = "SELECT count(*) FROM quotum.counters WHERE dimension = ANY ($1)"
    assert await runtime.fetchval(counters, [*windows, "session_credits"]) <= 8 + LIVE_SLICES
    shortest_gap = await runtime.fetchval(
        """
        SELECT min(gap) FROM (
            SELECT occurred_at - lag(occurred_at) OVER (
                PARTITION BY type, data ->> 'dimension' ORDER BY id
            ) AS gap
            FROM quotum.billing_events WHERE data ->> 'dimension' = ANY ($1)
        ) AS gaps
        """,
        [*windows, "session_credits"],
    )
    assert shortest_gap == timedelta(hours=1)
