"""The audit as a whole: its verdict, its formats, and that it only reads."""

import json
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from sqlalchemy.exc import DBAPIError

from quotum.admin.audit import auditing
from quotum.admin.audit.model import Status, Verdict
from quotum.admin.audit.rendering import Format, render
from quotum.admin.audit.site import Inspector
from quotum.base.db.failures import sqlstate
from quotum.base.schema.scripts import ROUTINES
from tests.admin.audit.rehearsing import CHECKS, succeeded
from tests.support.examples import ROOT, example, paste
from tests.support.processes import dev_stack, quotum

pytestmark = pytest.mark.usefixtures("safe_disk")

FIELDS = "id pillar severity priority confidence effort location evidence impact fix verify"

IN_PRODUCTION = f"""
    {succeeded()}
    UPDATE quotum.deployment SET environment = 'production', frozen_at = NULL;
    DELETE FROM quotum.outbox;
    UPDATE quotum.prices SET stripe_price_id = NULL;
    -- Other tests leave roles in the cluster.
    UPDATE pg_authid SET rolcanlogin = false WHERE oid <> 10 AND rolname <> 'quotum_runtime';
"""


def having(report, status):
    return {each.id for each in report.outcomes if each.status is status}


async def test_a_healthy_deployment_is_ready_unless_a_check_could_not_run(api, rehearsal):
    await api.consume(await api.new_tenant("pro"), api_calls=3)
    await rehearsal.execute(IN_PRODUCTION)

    report = await rehearsal.audit(has_owner=False)
    assert (having(report, Status.FAILED), report.unfinished) == ({"durability.standby"}, [])
    assert report.verdict is Verdict.READY
    assert (report.state["tenants"], report.state["subscriptions"]) == ("1", "1 active")
    assert "unknown" not in str(report.state)

    report = await rehearsal.audit(encryption_keys=None)
    assert having(report, Status.NOT_RUN) == {"secrets.encryption"}
    assert report.verdict is Verdict.READY_WITH_CAVEATS
    assert [(phase.name, len(phase.unfinished)) for phase in report.plan] == [
        ("Before charging", 1),
        ("When convenient", 0),
    ]


async def test_checks_that_break_stop_no_others(api, rehearsal):
    await api.new_tenant("sandbox")
    await rehearsal.execute(
        "DROP FUNCTION quotum.business_time, quotum.deadlines; DROP TABLE quotum.sweep_runs"
    )

    report = await rehearsal.audit()

    assert {"subscriptions.stuck", "sweeps.dead"} <= having(report, Status.NOT_RUN)
    assert {"enforcement.functions", "catalog.test_plans"} <= having(report, Status.FAILED)
    assert {"enforcement.counters", "secrets.weak"} <= having(report, Status.PASSED)
    assert report.state["sweep orders"].startswith("unknown")
    assert report.verdict is Verdict.NOT_READY


async def test_rows_that_a_policy_hides_do_not_pass_for_being_right(api, rehearsal):
    await api.new_tenant("sandbox")
    await rehearsal.execute("DROP POLICY bound_tenant ON quotum.subscriptions")

    for has_owner, status in ((False, Status.NOT_RUN), (True, Status.FAILED)):
        report = await auditing.audit(rehearsal.site(has_owner), ["catalog.test_plans"])
        assert "catalog.test_plans" in having(report, status)


async def test_users_text_stays_text(api, rehearsal):
    name = "```\u202e <img src=x> [a](http://b) | *c* `d`"
    await api.new_tenant("sandbox", id=name)
    await rehearsal.execute(
        "INSERT INTO quotum.guards (relation, name, dimension, tenant_column, condition)"
        " VALUES (1, E'x\\x1b[2J\\n# y <b>z</b> | www.example.com', 'seats', 't', 'true')"
    )

    report = await auditing.audit(rehearsal.site(), ["catalog.test_plans", "enforcement.guards"])

    for format in Format:
        assert render(report, format).replace("\n", "").isprintable()
    html = MarkdownIt("commonmark").enable("table").render(render(report, Format.MARKDOWN))
    tags = "h1 h2 h3 p strong code pre ul li table thead tbody tr th td"
    assert set(re.findall(r"<(\w+)", html)) == set(tags.split())
    assert r"<td>x\x1b[2J\n# y &lt;b&gt;z&lt;/b&gt; | www.example.com for seats</td>" in html
    assert "&lt;img src=x&gt; [a](http://b) | *c* `d`" in html


async def test_it_cannot_write_takes_no_gate_and_waits_only_so_long(api, deployment, owner):
    await api.consume(await api.new_tenant("pro"), api_calls=3)
    settings = deployment.settings(owner_database_url=deployment.owner_url)
    tables = await owner.fetchval(
        "SELECT string_agg('quotum.' || tablename, ', ') FROM pg_tables WHERE schemaname = 'quotum'"
    )
    async with auditing.visiting(settings, ROUTINES) as site, owner.transaction():
        # It lets plain reads through, and stops every write and every row lock.
        await owner.execute(f"LOCK {tables} IN EXCLUSIVE MODE")
        report = await auditing.audit(site)
        assert having(report, Status.NOT_RUN) == {"catalog.stripe_prices"}

        for database in (site.runtime, site.owner):
            async with database.reading() as tx:
                assert await tx.value("SHOW transaction_isolation") == "repeatable read"
                assert await tx.value("SHOW statement_timeout") == "2min"
                with pytest.raises(DBAPIError) as refused:
                    await tx.execute("CREATE TEMP TABLE scratch ()")
                assert sqlstate(refused.value) == "25006"

        await owner.execute("LOCK quotum.ledger")
        site.owner = Inspector(deployment.owner_url, timeout_seconds=0.1)
        outcome = await auditing.run(site, CHECKS["enforcement.counters"])
        await site.owner.close()
    assert outcome.status is Status.NOT_RUN
    assert "--timeout" in outcome.reason


async def test_the_command_exits_1_on_a_p0_and_refuses_bad_input(deployment, template, owner):
    await owner.execute("UPDATE quotum.deployment SET installed_at = now() - interval '3 days'")
    env = {"QUOTUM_DATABASE_URL": deployment.runtime_url}

    finished = await quotum("audit", "--format", "json", env=env)

    report = json.loads(finished.stdout)
    assert (finished.code, report["verdict"]) == (1, "not_ready")
    assert (report["findings"][0]["id"], report["summary"]["findings"]["P0"]) == ("sweeps.dead", 1)
    assert all(each[name] for each in report["findings"] for name in FIELDS.split())
    assert [each["id"] for each in report["checks"]] == list(CHECKS)
    assert report["plan"][0] == {
        "phase": "Before charging",
        "fix": ["sweeps.dead"],
        "run": ["catalog.stripe_prices", "secrets.encryption"],
    }
    (await quotum("audit", "--only", "sweep", env=env)).refused("no check 'sweep'", code=2)
    env["QUOTUM_OWNER_DATABASE_URL"] = template.owner_url
    (await quotum("audit", env=env)).refused("name different databases")


async def test_what_keeps_a_server_from_starting_is_a_report_too(deployment, owner, monkeypatch):
    async def evidence():
        report = await auditing.report(ROUTINES, (), 60, None)
        assert report.verdict is Verdict.NOT_READY
        assert having(report, Status.NOT_RUN) == CHECKS.keys() - {"deployment.usable"}
        assert all("hunter2" not in render(report, format) for format in Format)
        return json.loads(render(report, Format.JSON))["findings"][0]["evidence"][0]

    monkeypatch.setenv("QUOTUM_DATABASE_URL", deployment.runtime_url)
    monkeypatch.setenv("QUOTUM_ENCRYPTION_KEYS", "hunter2")
    assert "QUOTUM_ENCRYPTION_KEYS: each key needs 32" in await evidence()

    monkeypatch.delenv("QUOTUM_ENCRYPTION_KEYS")
    await owner.execute("UPDATE quotum.deployment SET routines_revision = '0000'")
    assert "schema is too old" in await evidence()
    await owner.execute("UPDATE quotum.deployment SET routines_revision = '9999'")
    assert "schema is too new" in await evidence()
    await owner.execute("REVOKE ALL ON ALL TABLES IN SCHEMA quotum FROM quotum_runtime")
    assert "permission denied" in await evidence()


async def test_a_fresh_dev_stack_has_no_p0(tmp_path):
    async with dev_stack(tmp_path / ".quotum") as stack:
        printed = await paste(example("docs/operating/audit.md", "dev.env"), tmp_path)
        await stack.stop()

    assert printed.startswith("Quotum audit: ready to charge, with caveats")
    assert re.findall(r"^(.+)\n-+$", printed, re.M) == [
        "Current state",
        "Findings",
        "Checks",
        "Plan",
    ]
    assert "P0" not in printed
    # The demo has cost batches, and no key for Stripe.
    assert re.findall(r"^(\S+) +not run", printed, re.M) == ["catalog.meters"]
    assert re.search(r"enforcement.counters +passed", printed)


def test_every_check_is_in_the_manual_and_is_broken_by_a_test():
    listed = re.findall(
        r"^\| `(\w+\.\w+)` \| (P\d) \|", (ROOT / "docs/operating/audit.md").read_text(), re.M
    )
    tests = "".join(path.read_text() for path in Path(__file__).parent.glob("test_*.py"))

    assert listed == [(name, check.concern.priority) for name, check in CHECKS.items()]
    assert [name for name in CHECKS if f'"{name}"' not in tests] == []
