async def test_an_older_reservation_of_another_dimension_undoes_no_draw(api):
    await api.set_clock("2030-03-01T00:00")
    tenant = await api.new_tenant()
    await api.reserve(tenant, seconds=600, projects=1)
    await api.grant(tenant, "api_calls", 5)
    await api.set_clock("2030-03-01T00:01")
    await api.consume(tenant, api_calls=105)
    await api.set_clock("2030-03-01T00:02")
    await api.override(tenant, "LIMIT", "api_calls", limit=200)
    await api.reserve(tenant, seconds=60, api_calls=10)

    await api.set_clock("2030-03-01T01:00")
    await api.consume(tenant, api_calls=1)

    (grant,) = (await api.ListGrants(tenant_id=tenant)).grants
    assert grant.remaining == 0
