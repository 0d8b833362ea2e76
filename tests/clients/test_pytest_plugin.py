"""One run of pytest, as a user would start it, covers the plugin, its docs and the paywall."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from quotum_client.testing import _stack
from tests.support.examples import ROOT, example
from tests.support.processes import is_alive

OWN_TESTS = """
import json, sys
from datetime import UTC, datetime
from pathlib import Path

import psutil, pytest


def test_the_clock_moves(quotum_clock, quotum_client, quotum_tenant):
    quotum_clock.set(datetime(2090, 1, 1, tzinfo=UTC))
    assert quotum_client.get_entitlements(quotum_tenant).as_of.ToDatetime(UTC) == quotum_clock.now
    with pytest.raises(ValueError, match="time zone"):
        quotum_clock.set(datetime(2090, 1, 1))


def test_the_clock_is_put_back(quotum_client, quotum_tenant):
    assert quotum_client.get_entitlements(quotum_tenant).as_of.ToDatetime().year < 2090


def test_nothing_of_the_server_is_imported_and_no_key_is_shown(quotum_stack):
    assert not {"quotum", "quotum_jobs"} & set(sys.modules)
    assert quotum_stack.admin_key not in repr(quotum_stack)
    started = [each.pid for each in psutil.Process().children(recursive=True)]
    Path("started.json").write_text(json.dumps([started, quotum_stack.mail_dir]))
"""


def test_the_paywall_and_the_documented_test_pass_on_a_stack_that_leaves_nothing(tmp_path):
    shutil.copytree(ROOT / "examples/paywall", tmp_path, dirs_exist_ok=True)
    page = "docs/guides/integrations.md"
    (tmp_path / "test_documented.py").write_text(example(page, "def test_"))
    (tmp_path / "test_plugin.py").write_text(OWN_TESTS)
    conftest = (tmp_path / "conftest.py").read_text()
    assert all(line in conftest for line in example(page, "pytest_plugins").splitlines())
    shell = {"QUOTUM_DATABASE_URL": "must not be used", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "", **shell},
        capture_output=True,
        text=True,
    )

    assert run.returncode == 0, run.stdout + run.stderr
    assert "13 passed" in run.stdout
    started, mail_dir = json.loads((tmp_path / "started.json").read_text())
    assert len(started) > 3
    assert not [each for each in psutil.process_iter() if each.pid in started and is_alive(each)]
    assert not Path(mail_dir).parent.exists()


def test_a_stack_that_cannot_start_says_why(monkeypatch):
    # Python fails at once, for want of a script called "dev".
    monkeypatch.setattr(_stack, "_program", lambda: sys.executable)

    with pytest.raises(RuntimeError, match="can't open file"), _stack.running_stack(None, {}):
        pass


def test_a_tethered_command_stops_when_its_parents_pipe_closes():
    command = ["/bin/sh", "-c", _stack._TETHER, "sh", "sleep", "30"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as process:
        process.stdin.close()

        assert process.wait(20) == -signal.SIGTERM
