from datetime import UTC, datetime, timedelta

import asyncpg
import grpc
import httpx
import pytest
from google.protobuf.descriptor import FieldDescriptor
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc
from structlog.testing import capture_logs

from quotum.base.schema.migrate import migrate
from quotum.base.settings import Environment
from quotum.rpc.server import SERVICES
from quotum_client._wire import SERVER_OPTIONS
from tests.clients.observing import news, watch
from tests.support.api import METHODS, Api, fails, when
from tests.support.proxy import proxying
from tests.support.waiting import eventually


def test_every_method_in_the_protos_has_a_handler():
    handled = {m.descriptor.name for each in SERVICES for m in (*each.methods, *each.streams)}

    assert handled == set(METHODS)


async def test_health_and_reflection_need_no_key(api):
    health = await health_pb2_grpc.HealthStub(api.channel).Check(health_pb2.HealthCheckRequest())
    listing = reflection_pb2_grpc.ServerReflectionStub(api.channel).ServerReflectionInfo(
        [reflection_pb2.ServerReflectionRequest(list_services="")]
    )
    (reply,) = [reply async for reply in listing]

    assert health.status == health_pb2.HealthCheckResponse.SERVING
    names = {service.name for service in reply.list_services_response.service}
    assert {service.descriptor.full_name for service in SERVICES} < names


async def test_metrics_count_decisions_and_name_no_tenant(api):
    await api.consume(await api.new_tenant(id="secret-customer"), api_calls=101)

    async with httpx.AsyncClient(base_url=api.replica.http_url, timeout=60) as http:
        metrics = (await http.get("/metrics")).text
        probes = [(await http.get(path)).status_code for path in ("/healthz", "/readyz")]

    assert probes == [200, 200]
    line = 'quotum_decisions_total{operation="consume",outcome="limit_exceeded"} '
    assert float(metrics.partition(line)[2].split()[0]) >= 1
    assert "secret-customer" not in metrics


async def test_bytes_that_are_no_request_are_an_invalid_argument(api):
    call = api.channel.unary_unary("/quotum.v1.EntitlementService/CheckAndConsume")

    with fails("INVALID_ARGUMENT", "MALFORMED_REQUEST"):
        await call(b"\x0a\x02\xff\xfe", metadata=[("authorization", f"Bearer {api.key}")])


@pytest.mark.parametrize("text", ["\0", "x" * 5000, "'; --\n", "%s :name {0}"], ids=len)
async def test_no_text_in_any_field_of_any_method_breaks_the_server(api, text):
    tenant = await api.new_tenant()
    usual = {"tenant_id": tenant, "subscription_id": (await api.subscribe(tenant, "pro")).id}
    usual |= {"plan": "pro", "scopes": ["read"], "idempotency_key": "k"}

    for name, method in METHODS.items():
        fields = method.input_type.fields_by_name
        valid = {field: value for field, value in usual.items() if field in fields}
        for field in fields.values():
            if field.type == FieldDescriptor.TYPE_STRING:
                odd = {field.name: [text] if field.is_repeated else text}
                try:
                    await getattr(api, name)(**valid | odd)
                except Exception as error:
                    assert error.code().name not in ("INTERNAL", "UNKNOWN"), (name, field.name)  # noqa: PT017


async def test_a_refusal_is_logged_under_the_id_that_the_caller_is_told(api):
    with capture_logs() as lines, fails("NOT_FOUND") as caught:
        await api.GetTenant(tenant_id="nobody")

    (line,) = lines
    assert line["correlation_id"] == caught.value.trailing_metadata()["x-correlation-id"]
    assert (line["method"], line["reason"]) == ("GetTenant", "TENANT_NOT_FOUND")
    assert api.key not in str(line)


async def test_an_unset_test_clock_runs(api):
    running = await api.SetTestClock()

    assert abs(when(running.now) - datetime.now(UTC)) < timedelta(minutes=1)


async def test_production_has_no_test_clock(api, deployment, runtime):
    async with deployment.server(environment="production") as production:
        with fails("FAILED_PRECONDITION", "TEST_CLOCK_IN_PRODUCTION"):
            await production.set_clock("2030-01-01")

    await migrate(deployment.owner_url, deployment.runtime_url, Environment.PRODUCTION)

    assert await runtime.fetchval("SELECT frozen_at FROM quotum.deployment") is None
    with fails("FAILED_PRECONDITION", "TEST_CLOCK_IN_PRODUCTION"):
        await api.set_clock("2030-01-01")
    with pytest.raises(asyncpg.CheckViolationError):
        await runtime.execute("UPDATE quotum.deployment SET frozen_at = '2030-01-01'")


async def test_one_callers_burst_past_grpcs_queue_is_never_cancelled(api):
    check = health_pb2_grpc.HealthStub(api.channel).Check
    waiting = dict(SERVER_OPTIONS)["grpc.server.max_pending_requests"]

    calls = [check(health_pb2.HealthCheckRequest()) for _ in range(waiting + 1000)]

    codes = [(await call.code()).name for call in calls]
    assert codes.count("OK") >= waiting
    assert set(codes) <= {"OK", "UNAVAILABLE"}


async def test_clients_are_sent_to_look_for_new_servers_and_lose_nothing(
    deployment, api, monkeypatch
):
    monkeypatch.setattr("quotum.rpc.server.MAX_CONNECTION_AGE_MS", 300)
    tenant = await api.new_tenant("pro")
    async with (
        deployment.server() as old,
        proxying(old.replica.grpc_address) as name,
        proxying(api.replica.grpc_address) as new,
        grpc.aio.insecure_channel(name.address) as channel,
        watch(api, channel) as stream,
    ):
        name.target = new.address

        async def has_moved():
            assert (await Api(channel, api.key).consume(tenant, dry_run=True, api_calls=1)).allowed
            return new.bytes_sent

        await eventually(has_moved)
        await api.subscribe(tenant, "enterprise")
        assert tenant in await news(stream)
