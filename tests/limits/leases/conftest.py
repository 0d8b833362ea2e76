import pytest

from tests.support.api import at
from tests.support.pricing import price_list

START = at("2030-03-10T12:00")


@pytest.fixture(autouse=True)
async def priced(deployment, api, owner):
    await api.set_clock(START)
    catalog = price_list(calls={"kind": "flow", "window": "day"})
    catalog["plans"]["pro"]["limits"] |= {"calls": 10_000, "credits": 100_000, "minutes": 5000}
    catalog["plans"]["pro"]["included"]["minutes"] = 1000
    del catalog["plans"]["pro"]["limits"]["session_credits"]
    await deployment.apply(catalog)
    yield
    assert await owner.fetch(_UNBALANCED) == []


_UNBALANCED = """
    SELECT * FROM quotum.counters AS counter WHERE (terms).lingers IS NULL AND (used, reserved) <> (
        SELECT sum(amount),
            coalesce(sum(amount) FILTER (WHERE operation IN ('reserve', 'unreserve', 'lapse')), 0)
        FROM quotum.postings WHERE (tenant_id, dimension, entity, window_start)
            = (counter.tenant_id, counter.dimension, counter.entity, counter.window_start)
    ) OR (SELECT open FROM quotum.reservation_counts WHERE tenant_id = counter.tenant_id) <> (
        SELECT count(*) FROM quotum.reservations
        WHERE tenant_id = counter.tenant_id AND status = 'open'
    )
"""


@pytest.fixture
async def pro(api, priced):
    """It has used one of each, which has opened their windows."""
    tenant = await api.new_tenant("pro")
    await api.consume(tenant, calls=1, images=1, minutes=1, by={"member": "ana"})
    return tenant
