import asyncio

import pytest

from tests.support.api import at, fails, items


async def test_one_key_sent_twenty_times_at_once_and_after_a_restart_debits_once(deployment):
    async with deployment.server() as api, deployment.server() as other_api:
        tenant = await api.new_tenant()
        answers = await asyncio.gather(
            *(server.consume(tenant, "k", api_calls=7) for server in [api, other_api] * 10)
        )
        await api.consume(tenant, api_calls=1)
    async with deployment.server() as restarted:
        answers.append(await restarted.consume(tenant, "k", api_calls=7))
        assert await restarted.used(tenant, "api_calls") == 8

    assert sum(not answer.replayed for answer in answers) == 1
    assert all(answer.allowed and answer.quotas == answers[0].quotas for answer in answers)
    assert answers[0].quotas[0].used == 7


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        ("PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(1)", "UNAVAILABLE"),
        ("RAISE disk_full", "UNAVAILABLE"),
        ("RAISE division_by_zero", "INTERNAL"),
    ],
)
async def test_a_key_whose_commit_failed_is_counted_once_on_retry(api, superuser, fault, status):
    tenant = await api.new_tenant()
    await superuser.execute(
        f"""
        CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
            AS 'BEGIN {fault}; END';
        CREATE CONSTRAINT TRIGGER fault AFTER INSERT ON quotum.ledger INITIALLY DEFERRED
            FOR EACH ROW EXECUTE FUNCTION fault()
        """
    )
    with fails(status):
        await api.consume(tenant, "k", api_calls=5)
    await superuser.execute("DROP TRIGGER fault ON quotum.ledger")

    assert not (await api.consume(tenant, "k", api_calls=5)).replayed
    assert (await api.consume(tenant, "k", api_calls=5)).replayed
    assert await api.used(tenant, "api_calls") == 5


async def test_a_key_names_one_request_of_one_tenant(api):
    tenant, neighbour = await api.new_tenant(), await api.new_tenant()
    await api.consume(tenant, "k", projects=1)

    for different in (
        api.consume(tenant, "k", projects=2),
        api.consume(tenant, "k", seats=1),
        api.consume(tenant, "k", projects=1, occurred_at="2027-01-14"),
        api.release(tenant, "k", projects=1),
    ):
        with fails("ALREADY_EXISTS", "IDEMPOTENCY_KEY_REUSED"):
            await different

    assert not (await api.consume(neighbour, "k", projects=2)).replayed
    assert [await api.used(each, "projects") for each in (tenant, neighbour)] == [1, 2]


async def test_ids_and_keys_that_join_to_the_same_text_are_different_requests(api):
    await api.new_tenant(id="a")
    await api.new_tenant(id="ab")

    answers = await asyncio.gather(
        api.consume("a", "bc", api_calls=1), api.consume("ab", "c", api_calls=1)
    )

    assert [answer.replayed for answer in answers] == [False, False]


async def test_the_order_of_items_does_not_make_a_request_different(api):
    tenant = await api.new_tenant()
    await api.consume(tenant, "k", api_calls=1, seats=1)

    assert (await api.consume(tenant, "k", seats=1, api_calls=1)).replayed


async def test_a_denial_leaves_its_key_unused(api):
    tenant = await api.new_tenant()
    assert not (await api.consume(tenant, "k", api_calls=500)).allowed
    await api.subscribe(tenant, "pro")

    again = await api.consume(tenant, "k", api_calls=500)

    assert (again.allowed, again.replayed) == (True, False)


async def test_a_replay_gives_the_first_answer_whatever_has_changed_since(api):
    tenant = await api.new_tenant()
    held = await api.subscribe(tenant, "pro")
    request = {"items": items(tokens=10), "occurred_at": at("2027-01-15T12:00")}
    first = await api.CheckAndConsume(tenant_id=tenant, idempotency_key="k", **request)
    await api.CancelSubscription(tenant_id=tenant, subscription_id=held.id)
    await api.set_clock("2027-06-01")

    again = await api.CheckAndConsume(tenant_id=tenant, idempotency_key="k", **request)

    assert (again.allowed, again.replayed, again.quotas) == (True, True, first.quotas)


async def test_a_repeated_release_gives_back_once(api):
    tenant = await api.new_tenant()
    await api.consume(tenant, projects=3)

    answers = await asyncio.gather(*(api.release(tenant, "k", projects=1) for _ in range(5)))

    assert sum(not answer.replayed for answer in answers) == 1
    assert await api.used(tenant, "projects") == 2
