from quotum_client.v1 import entitlement_service_pb2 as pb

QUOTA_EVENTS = ("quota.window_opened", "quota.warning", "quota.exhausted")


async def announced(api, tenant):
    return [event.type.removeprefix("quota.") for event in await api.events(tenant, *QUOTA_EVENTS)]


async def test_a_warning_comes_at_eighty_percent_once_in_each_window(api):
    tenant = await api.new_tenant()

    levels = [(await api.consume(tenant, api_calls=n)).quotas[0].level for n in (79, 1, 1)]

    assert levels == [pb.USAGE_LEVEL_OK, pb.USAGE_LEVEL_WARNING, pb.USAGE_LEVEL_WARNING]
    (warning,) = await api.events(tenant, "quota.warning")
    assert dict(warning.data) == {
        "dimension": "api_calls",
        "used": "80",
        "limit": "100",
        "window_start": "2027-01-01T00:00:00Z",
        "window_end": "2027-02-01T00:00:00Z",
    }

    await api.set_clock("2027-02-01")
    await api.consume(tenant, api_calls=100)
    await api.consume(tenant, api_calls=1)
    assert await announced(api, tenant) == [
        *("window_opened", "warning"),
        *("window_opened", "warning", "exhausted"),
    ]


async def test_a_higher_limit_gets_its_own_warning(api):
    tenant = await api.new_tenant()
    await api.consume(tenant, api_calls=80)
    await api.subscribe(tenant, "pro")

    await api.consume(tenant, api_calls=720)

    warnings = await api.events(tenant, "quota.warning")
    assert [event.data["limit"] for event in warnings] == ["100", "1000"]


async def test_a_stock_is_announced_again_only_after_it_has_fallen_back(api):
    tenant = await api.new_tenant("pro")

    await api.consume(tenant, seats=10)
    await api.release(tenant, seats=1)
    await api.consume(tenant, seats=1)

    assert await announced(api, tenant) == ["warning", "exhausted", "exhausted"]
