from tests.support.api import fails


async def test_a_forgotten_hold_is_given_back_before_its_records_go(api, worker, prune, owner):
    acme = await api.new_tenant()
    await api.grant(acme, "api_calls", 10)
    await api.consume(acme, "kept", api_calls=103)
    await api.reserve(acme, api_calls=7, projects=3)

    await prune(worker, "2027-04-01")

    for table in ("reservations", "decisions", "draws"):
        assert await owner.fetch(f"SELECT FROM quotum.{table}") == []
    assert (await api.used(acme, "projects"), await api.remaining(acme, "api_calls")) == (0, 107)
    with fails("NOT_FOUND", "CONSUMPTION_NOT_FOUND"):
        await api.refund(acme, "kept")


async def test_a_payment_sent_again_long_after_makes_no_second_grant(api, worker, prune):
    acme = await api.new_tenant()
    first = await api.grant(acme, "api_calls", 500, idempotency_key="payment-981")

    await prune(worker, "2028-04-01")

    assert await api.grant(acme, "api_calls", 500, idempotency_key="payment-981") == first
    assert await api.remaining(acme, "api_calls") == 600
