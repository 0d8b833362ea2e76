"""A real Prometheus scrapes a server, a worker and a sidecar, each in a process of its own."""

import asyncio
import json
import re
from contextlib import AsyncExitStack, asynccontextmanager
from types import SimpleNamespace

import grpc
import httpx
import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from quotum.base.sweeps.schedule import Sweep
from tests.deploy.prometheus import ALERTS, promtool, running_prometheus, selectors
from tests.support.api import Api, items
from tests.support.examples import ROOT, example
from tests.support.processes import frozen, running, serving

PATIENCE_SECONDS = 90
DASHBOARD = json.loads((ROOT / "deploy/grafana/quotum.json").read_text())
PANELS = [panel for panel in DASHBOARD["panels"] if panel["type"] != "row"]


@asynccontextmanager
async def installed_sidecar(upstream, key):
    """Not a fork, which would carry the metrics of the server's preloaded modules."""
    flags = ["--upstream", upstream, "--fail-open", "emails"]
    flags += ["--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"]
    async with running("sidecar", *flags, env={"QUOTUM_API_KEY": key}, forked=False) as relay:
        listening = await relay.until(lambda: re.search("listening on (.+)", relay.stdout))
        async with grpc.aio.insecure_channel(listening[1]) as channel:
            relay.api = Api(channel, None)
            yield relay


@pytest.fixture(scope="module")
async def stack(template, valkey, tmp_path_factory):
    async with AsyncExitStack() as exits:
        enter = exits.enter_async_context
        deployment = await template.copy()
        exits.push_async_callback(deployment.drop)
        env, key = {**deployment.env, "QUOTUM_REDIS_URL": valkey.url}, deployment.admin_key
        worker = await enter(running("worker", "--schedule", "--http-port", 0, env=env))
        server = await enter(serving(env, key))
        relay = await enter(installed_sidecar(server.address, key))
        urls = [
            f"{server.http_url}/metrics",
            f"{(await worker.logged('serving'))['http_url']}/metrics",
            re.search("Metrics are at (.+)", relay.stdout)[1],
        ]

        tenant = await server.api.new_tenant("pro")
        await relay.api.consume(tenant, api_calls=1)
        await server.api.RecordUsage(
            tenant_id=tenant, idempotency_key="past-the-limit", items=items(api_calls=10**9)
        )

        config = yaml.safe_load(example("docs/operating/monitoring.md", "scrape_configs"))
        prometheus = await enter(running_prometheus(tmp_path_factory.mktemp("data"), config, urls))
        await found(prometheus, "count(count_over_time(process_start_time_seconds[1m]) > 1) == 3")
        swept = "count(quotum_sweep_last_success_timestamp_seconds > 0)"
        await found(prometheus, f"{swept} == {len(Sweep)}")
        async with httpx.AsyncClient(trust_env=False, timeout=PATIENCE_SECONDS) as http:
            pages = [(await http.get(url)).text for url in urls]
        yield SimpleNamespace(
            prometheus=prometheus, server=server, relay=relay, tenant=tenant, pages=pages
        )


async def looks():
    """On a busy machine a scrape can time out, and its series are gone until the next."""
    for _ in range(PATIENCE_SECONDS * 4):
        yield
        await asyncio.sleep(0.25)


async def found(prometheus, query):
    async for _ in looks():
        if series := await prometheus.series(query):
            return series
    pytest.fail(f"Nothing matches {query}")


async def test_every_selector_in_the_rules_finds_series_with_the_labels_it_groups_by(stack):
    for name, rule in ALERTS.items():
        assert selectors(rule["expr"]), name
        grouped_by = set(re.findall(r"\bby \((\w+)\)", rule["expr"]))
        for selector in selectors(rule["expr"]):
            labels, *_ = await found(stack.prometheus, selector)
            assert grouped_by <= labels.keys() or selector.startswith("process_"), selector


async def test_every_query_in_the_dashboard_finds_series_that_fill_its_legend(stack):
    for target in (target for panel in PANELS for target in panel["targets"]):
        query = target["expr"].replace("$__rate_interval", "1m")
        for selector in selectors(query):
            await found(stack.prometheus, selector)
        for labels in await found(stack.prometheus, query):
            assert set(re.findall(r"{{(\w+)}}", target.get("legendFormat", ""))) <= labels.keys()


def test_every_panel_uses_the_chosen_data_source_and_has_a_place_of_its_own():
    [variable] = DASHBOARD["templating"]["list"]
    cells = [
        (place["x"] + x, place["y"] + y)
        for place in (panel["gridPos"] for panel in DASHBOARD["panels"])
        for x in range(place["w"])
        for y in range(place["h"])
    ]

    assert {panel["datasource"]["uid"] for panel in PANELS} == {f"${{{variable['name']}}}"}
    assert len(cells) == len(set(cells))


def test_the_metrics_follow_prometheus_conventions(stack):
    for page in stack.pages:
        promtool("check", "metrics", given=page)


def test_the_docs_list_exactly_the_metrics_that_are_served(stack):
    page = (ROOT / "docs/operating/monitoring.md").read_text()
    rows = re.findall(r"^\| `(quotum_\w+)` \|([^|]*)\|", page, re.MULTILINE)

    served = {
        family.name + "_total" * (family.type == "counter"): sample.labels.keys() - {"le"}
        for family in text_string_to_metric_families("".join(stack.pages))
        for sample in family.samples
        if family.name.startswith("quotum_") and not family.name.endswith("_created")
    }

    assert {name: set(re.findall(r"\w+", labels)) for name, labels in rows} == served


async def test_a_healthy_stack_raises_nothing_and_its_first_failure_is_heard(stack):
    quiet = dict.fromkeys(ALERTS, ("ok", "inactive"))
    earlier = {rule["lastEvaluation"] for rule in await stack.prometheus.rules()}
    async for _ in looks():
        fresh = [r for r in await stack.prometheus.rules() if r["lastEvaluation"] not in earlier]
        if (states := {rule["name"]: (rule["health"], rule["state"]) for rule in fresh}) == quiet:
            break
    assert states == quiet

    with frozen(stack.server.pid):
        assert (await stack.relay.api.consume(stack.tenant, emails=1)).failed_open
        await found(stack.prometheus, 'ALERTS{alertname="QuotumNoServer"}')
    firing = 'ALERTS{alertname="QuotumSidecarFailingOpen", alertstate="firing"}'
    await found(stack.prometheus, firing)
