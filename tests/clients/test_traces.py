"""What a server is told of its caller's trace."""

import asyncio
import subprocess
import sys

import pytest
from opentelemetry.trace import NonRecordingSpan, SpanContext, TraceFlags, TraceState, use_span

from quotum.rpc.calls import Endpoint
from quotum_client import _batches
from tests.clients.observing import ONE
from tests.clients.test_sidecar import relay, use  # noqa: F401

SAMPLED = {"traceparent": f"00-{7:032x}-{9:016x}-01", "tracestate": "vendor=1"}


@pytest.fixture
def heard(monkeypatch):
    """The trace headers of each call that the server answers."""
    heard, answer = [], Endpoint.answer

    async def noting(self, payload, context, *others):
        heard.append({k: v for k, v in context.invocation_metadata() if k.startswith("trace")})
        return await answer(self, payload, context, *others)

    monkeypatch.setattr(Endpoint, "answer", noting)
    return heard


@pytest.fixture
async def api(heard, deployment):
    async with deployment.server() as api:
        yield api


def within_span(is_sampled=True):
    flags, state = TraceFlags(int(is_sampled)), TraceState([("vendor", "1")])
    return use_span(NonRecordingSpan(SpanContext(7, 9, False, flags, state)))


async def test_a_call_carries_its_callers_trace_and_no_other(client, tenant, heard):
    heard.clear()
    with within_span():
        await client.check_and_consume(tenant, ONE)
        await client.record_usage(tenant, ONE)
    await client.check_and_consume(tenant, ONE)

    assert heard == [SAMPLED, SAMPLED, {}]


async def test_a_batch_joins_the_trace_of_a_sampled_caller(client, tenant, heard, monkeypatch):
    monkeypatch.setattr(_batches, "MAX_IN_FLIGHT", 1)

    async def consume(is_sampled):
        with within_span(is_sampled):
            await client.check_and_consume(tenant, ONE)

    await asyncio.gather(*(consume(number == 10) for number in range(20)))

    assert heard.count(SAMPLED) == 1


async def test_the_sidecar_passes_on_each_callers_trace(relay, tenant, heard):  # noqa: F811
    async with relay() as local:
        heard.clear()
        await local.CheckAndConsume(metadata=list(SAMPLED.items()), **use(tenant, "a"))
        await local.CheckAndConsume(**use(tenant, "b"))
        await local.CheckAndConsume(metadata=[("traceparent", "0" * 600)], **use(tenant, "c"))

    assert heard == [SAMPLED, {}, {}]


def test_a_program_that_does_not_trace_never_loads_opentelemetry():
    script = (
        "import sys; from quotum_client import _tracing;"
        " print(_tracing.current(), 'opentelemetry' in sys.modules)"
    )

    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "() False\n"
