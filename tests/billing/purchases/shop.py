"""The packs on sale, and what a buyer has of them."""

from tests.support.pricing import price_list

TEN_DOLLARS = [{"amount_minor": 1000, "currency": "USD"}]


def catalog(**packs):
    sold = price_list()
    bundle = {"grants": {"credits": 100, "minutes": 51, "projects": 5}, "expires_after_days": 30}
    sold["packs"] |= {"bundle": bundle | {"prices": TEN_DOLLARS}, **packs}
    return sold


async def grants(api, tenant):
    return list((await api.ListGrants(tenant_id=tenant)).grants)


async def left(api, tenant):
    """Of each grant, by dimension and then by age."""
    return [e.remaining for e in sorted(await grants(api, tenant), key=lambda e: e.dimension)]


async def told(api, tenant, kind):
    return [dict(each.data) for each in await api.events(tenant, f"pack.{kind}")]
