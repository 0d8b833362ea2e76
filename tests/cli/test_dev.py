import re
import signal
import socket
import stat

import pytest

from tests.support.api import fails
from tests.support.deployment import CATALOG, connected
from tests.support.examples import ROOT, example, last_answer, paste
from tests.support.processes import FREE_PORTS, dev_stack, family, is_alive, quotum, running
from tests.support.stripe_events import http_client


@pytest.fixture(scope="module")
async def stack(tmp_path_factory):
    data_dir = tmp_path_factory.mktemp("dev") / "a folder's name"
    async with dev_stack(data_dir, "--no-schedule") as started:
        started.data_dir = data_dir
        yield started
        await started.stop()


async def paste_printed_calls(stack):
    """Returns the verdicts. A denial exits with 3."""
    printed = await paste("set +e" + stack.stdout.partition("another terminal:")[2] + "true")
    return re.findall("^(Allowed|Denied)", printed, re.MULTILINE)


async def told(stack, words):
    await stack.until(lambda: words in stack.stderr)


async def assert_stops_whole(stack, data_dir, ask):
    processes = family(stack.pid)
    assert {"postgres", "valkey-server"} & {process.name() for process in processes}

    ask()
    finished = await stack.finished()

    finished.succeeded()
    assert "Traceback" not in finished.stderr
    assert not any(map(is_alive, processes))
    assert not list(data_dir.glob("dev.*"))


async def test_dev_json_is_private_and_says_how_to_reach_everything(stack):
    facts = stack.facts

    assert set(facts) >= {
        *("grpc_address", "http_url", "admin_key", "service_key", "database_url"),
        *("owner_database_url", "redis_url", "stripe_webhook_secret", "env"),
    }
    for name in ("dev.json", "dev.env", "quotum.log"):
        assert stat.S_IMODE((stack.data_dir / name).stat().st_mode) == 0o600
    async with http_client(facts["http_url"]) as http:
        assert (await http.get("/readyz")).status_code == 200
    async with connected(facts["owner_database_url"]) as owner:
        await owner.execute("CREATE TABLE public.projects (id int)")
    async with connected(facts["database_url"]) as runtime:
        assert await runtime.fetchval("SHOW fsync") == "on"
    assert facts["env"]["QUOTUM_ENVIRONMENT"] == "development"
    assert "admin" in (await quotum("key", "list", env=facts["env"])).succeeded()


async def test_no_secret_is_printed(stack):
    for name in ("admin_key", "service_key", "database_url", "stripe_webhook_secret"):
        assert stack.facts[name] not in stack.stdout + stack.stderr + stack.log_file.read_text()


async def test_the_service_key_consumes_and_reads_for_the_demo_tenant_and_no_more(stack):
    service = stack.api.using(stack.facts["service_key"])

    assert (await service.consume("demo", projects=1)).allowed
    assert await service.used("demo", "projects") == 1
    with fails("PERMISSION_DENIED"):
        await service.new_tenant()


async def test_the_printed_calls_are_allowed_and_then_denied_and_the_terminal_says_so(stack):
    assert await paste_printed_calls(stack) == ["Allowed", "Denied"]

    await told(stack, "demo: allowed api_calls=1, 99 api_calls left\n")
    await told(stack, "demo: denied api_calls=100. 100 more api_calls would pass the limit")


async def test_the_terminal_tells_of_batches_and_refusals(stack):
    items = [{"dimension": "projects", "quantity": 1000}]
    await stack.api.BatchCheckAndConsume(
        requests=[
            {"tenant_id": tenant, "dry_run": True, "items": items} for tenant in ("nobody", "demo")
        ]
    )

    await told(stack, "demo: denied projects=1000 (dry run).")
    assert stack.stderr.count("CheckAndConsume was refused: ") == 1
    with fails("NOT_FOUND"):
        await stack.api.GetEntitlements(tenant_id="nobody")
    await told(stack, "GetEntitlements was refused: ")
    with fails("PERMISSION_DENIED", "MISSING_SCOPE"):
        await (await stack.api.new_key("read")).ListTenants()
    with fails("NOT_FOUND"):
        await stack.api.GetTenant(tenant_id="nobody")
    await told(stack, "GetTenant was refused: ")
    assert "MISSING_SCOPE" not in stack.stderr


async def test_a_first_run_is_quiet_until_the_person_does_something(tmp_path):
    data_dir, catalog = tmp_path / "data", tmp_path / "catalog.yaml"
    demo = (ROOT / "service/quotum/dev/demo_catalog.yaml").read_text()
    catalog.write_text(demo.replace("name: Free", "name: Gratis"))

    async with dev_stack(data_dir) as stack:
        env = stack.facts["env"]
        for sweep in ("settlement", "dunning", "trial-warning"):
            await quotum("sweep", sweep, "--wait", env=env)
        (await quotum("catalog", "apply", catalog, env=env)).succeeded()
        await told(stack, "Gratis")
        await stack.stop()

        [line] = stack.stderr.partition("Preparing the database\n")[2].splitlines()
        assert "The catalog changed: " in line
        assert {"serving", "sweep ended"} <= {entry["event"] for entry in stack.logs()}


async def test_the_shells_examples_give_what_they_say(stack, tmp_path):
    (tmp_path / ".quotum").symlink_to(stack.data_dir)
    later = ("--trial", "Outage credit", "GetEntitlements -")
    script = "".join(example("docs/guides/shell.md", each) for each in ("dev.env", *later))

    printed = await paste(script, tmp_path)

    assert printed.startswith(example("docs/guides/shell.md", "Created acme."))
    assert "is revoked." in printed
    rights = last_answer(printed)
    limits = {each["dimension"]: each.get("limit") for each in rights["quotas"]}
    assert (rights["features"]["sso"], limits["seats"], limits["api_calls"]) == (
        True,
        "10",
        "10000",
    )


async def test_the_env_of_dev_json_is_enough_to_look_after_tenants(stack):
    assert "demo" in (await quotum("tenant", "list", env=stack.facts["env"])).succeeded()


async def test_a_used_folder_is_refused_and_its_user_is_unharmed(stack):
    second = await quotum("dev", "--data-dir", stack.data_dir, *FREE_PORTS)

    second.refused("already in use", "--data-dir")
    assert (stack.data_dir / "dev.json").exists()
    assert await stack.api.plan("demo") == "free"


@pytest.mark.parametrize("flag", ["--grpc-port", "--http-port"])
async def test_a_used_port_is_refused_by_name(tmp_path, flag):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        finished = await quotum("dev", "--data-dir", tmp_path, *FREE_PORTS, flag, port)

    finished.refused(f"127.0.0.1:{port}", flag)


async def test_a_bad_catalog_is_refused_before_anything_starts(tmp_path):
    (tmp_path / "bad.yaml").write_text("plans: [")

    finished = await quotum(
        "dev", "--data-dir", tmp_path / "data", "--catalog", tmp_path / "bad.yaml", *FREE_PORTS
    )

    finished.refused("bad.yaml")
    assert not (tmp_path / "data").exists()


async def test_data_and_keys_outlive_a_kill_and_a_stop(tmp_path):
    async with dev_stack(tmp_path) as first:
        await first.api.consume("demo", "k", projects=2)
        orphans = family(first.pid)
        first.send(signal.SIGKILL)
        await first.finished()

    async with dev_stack(tmp_path) as second:
        assert not any(map(is_alive, orphans))
        assert (await second.api.consume("demo", "k", projects=2)).replayed
        await assert_stops_whole(second, tmp_path, second.press_ctrl_c)

    # As from a shell that has loaded dev.env, whose URLs name stores that are not running.
    async with dev_stack(tmp_path, env=second.facts["env"]) as third:
        assert await third.api.used("demo", "projects") == 2
        for name in ("admin_key", "service_key", "stripe_webhook_secret"):
            assert third.facts[name] == first.facts[name]
        await assert_stops_whole(third, tmp_path, lambda: third.send(signal.SIGTERM))


async def test_a_given_catalog_and_environment_are_honoured_but_not_tls(tmp_path):
    env = {
        "QUOTUM_ENVIRONMENT": "production",
        "QUOTUM_TLS_CERT": "a.pem",
        "QUOTUM_TLS_KEY": "a.key",
    }

    async with dev_stack(tmp_path, "--catalog", CATALOG, env=env) as stack:
        assert stack.facts["env"]["QUOTUM_ENVIRONMENT"] == "production"
        assert "QUOTUM_TLS_CERT" not in stack.facts["env"]
        assert (await paste_printed_calls(stack))[0] == "Allowed"
        with fails("FAILED_PRECONDITION", "TEST_PLAN_IN_PRODUCTION"):
            await stack.api.new_tenant("sandbox")
        with fails("FAILED_PRECONDITION", "TEST_CLOCK_IN_PRODUCTION"):
            await stack.api.set_clock("2030-01-01")
        await stack.stop()


async def test_ctrl_c_during_the_start_leaves_nothing_behind(tmp_path):
    async with running("dev", "--data-dir", tmp_path, *FREE_PORTS) as starting:
        await starting.until((tmp_path / "postgres/postgres.log").exists)
        processes = family(starting.pid)
        starting.press_ctrl_c()
        finished = await starting.finished()

    assert "Traceback" not in finished.stderr
    assert not any(map(is_alive, processes))
    assert not (tmp_path / "dev.json").exists()
