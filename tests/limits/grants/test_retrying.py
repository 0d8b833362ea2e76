from tests.support.api import at, items, when


async def test_a_denial_does_not_wait_for_grants_that_its_own_batch_has_spent(api):
    await api.set_clock("2030-03-01T00:00")
    tenant = await api.new_tenant()
    await api.grant(tenant, "api_calls", 5, "2030-03-02")
    await api.grant(tenant, "api_calls", 5)

    answer = await api.BatchCheckAndConsume(
        requests=[
            {"tenant_id": tenant, "idempotency_key": str(units), "items": items(api_calls=units)}
            for units in (110, 1)
        ]
    )

    assert when(answer.results[1].response.retry_at) == at("2030-04-01")
