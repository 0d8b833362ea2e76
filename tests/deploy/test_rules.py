import re

import pytest
import yaml

from quotum.base.sweeps.schedule import Sweep, period
from tests.deploy.prometheus import ALERTS, RULES, promtool
from tests.support.examples import ROOT

SCENARIOS = sorted((RULES.parent / "tests").glob("*.yaml"))


@pytest.mark.parametrize("scenarios", SCENARIOS, ids=lambda path: path.stem)
def test_alerts_fire_and_stay_quiet_as_the_scenarios_say(scenarios):
    promtool("test", "rules", scenarios)


def test_every_alert_is_seen_both_firing_and_quiet():
    seen = {
        (check["alertname"], bool(check["exp_alerts"]))
        for path in SCENARIOS
        for scenario in yaml.safe_load(path.read_text())["tests"]
        for check in scenario["alert_rule_test"]
    }

    assert seen == {(name, fires) for name in ALERTS for fires in (True, False)}


def test_every_alert_leads_to_an_entry_in_the_runbook():
    page = (ROOT / "docs/operating/runbook.md").read_text()
    entries = dict(re.findall(r"^### (\w+)\n(.*?)(?=^##|\Z)", page, re.MULTILINE | re.DOTALL))

    assert list(entries) == list(ALERTS)
    for name, rule in ALERTS.items():
        assert rule["annotations"]["runbook"] == f"docs/operating/runbook.md#{name.lower()}"
        assert entries[name].lstrip().startswith(f"*{rule['labels']['severity'].title()}.*"), name
        assert re.findall(r"\*\*(Cost|Look|Fix)\.\*\*", entries[name]) == ["Cost", "Look", "Fix"]


def test_no_rule_depends_on_how_the_scrape_is_named():
    assert [name for name, rule in ALERTS.items() if re.search(r"\bjob\b", rule["expr"])] == []


def test_a_sweep_that_never_ran_is_watched_for_longer_than_it_may_wait():
    days = int(re.search(r"\[(\d+)d:", ALERTS["QuotumSweepNeverRan"]["expr"])[1])

    assert days > max(map(period, Sweep)).days
