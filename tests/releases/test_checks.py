"""Each check on a release fails on a break, and passes an addition."""

import shutil

import pytest

from quotum.base.schema.migrate import MIGRATIONS
from quotum.base.schema.scripts import ROUTINES
from quotum_client import Client
from tests.releases import names, record
from tests.releases.comparing import broken_names, differences
from tests.releases.python_names import python_names
from tests.support.examples import ROOT

FIRST = record.Release(record.FOLDER / "0.1.0")


def breaks(was, now):
    return list(broken_names({"section": {"name": was}}, {"section": {"name": now, "new": []}}))


def test_buf_notices_a_renamed_field_and_not_a_new_one(tmp_path):
    shutil.copy(ROOT / "buf.yaml", tmp_path)
    file = shutil.copytree(ROOT / "proto", tmp_path / "proto") / "quotum/v1/tenant_service.proto"
    opening = "message GetTenantRequest {"
    before, after = file.read_text().split(opening)
    after = after.replace("tenant_id = 1", "tenant = 1", 1)
    file.write_text(f"{before}{opening} string added = 99;{after}")

    checked = record.buf("breaking", "--against", FIRST.folder / "api.binpb", cwd=tmp_path)

    assert checked.returncode != 0
    assert 'from "tenant_id" to "tenant"' in checked.stdout
    assert "added" not in checked.stdout


@pytest.mark.parametrize(
    ("now", "is_break"),
    [
        ("def (a, b=1, *, c=2)", False),
        ("def (a, b=1, d=3, *, c=2, e=4)", False),
        ("def (a=0, b=1, c=2, **more)", False),
        ("def (a, *, c=2)", True),
        ("def (z, b=1, *, c=2)", True),
        ("def (a, b, *, c=2)", True),
        ("def (a, b=9, *, c=2)", True),
        ("def (a, d=3, b=1, *, c=2)", True),
        ("def (a, *, b=1, c=2)", True),
        ("def (a, /, b=1, *, c=2)", True),
        ("def (a, b=1, *, c=2, e)", True),
        ("async def (a, b=1, *, c=2)", True),
        ("attribute", True),
    ],
)
def test_a_signature_must_take_the_calls_that_it_took(now, is_break):
    assert bool(breaks(["def (a, b=1, *, c=2)"], [now])) == is_break


@pytest.mark.parametrize(
    ("now", "is_break"),
    [
        (["--table VALUE", "needs --table", "--quiet"], False),
        (["--table VALUE"], False),
        (["--table", "needs --table"], True),
        (["--table VALUE", "needs --table", "--key VALUE", "needs --key"], True),
        (None, True),
    ],
)
def test_a_command_may_gain_a_flag_but_not_a_duty(now, is_break):
    assert bool(breaks(["--table VALUE", "needs --table"], now)) == is_break


def test_names_are_read_from_the_code(monkeypatch):
    monkeypatch.setattr(Client, "check_and_consume", lambda self: None)
    monkeypatch.delitem(names.Settings.model_fields, "mail_from")
    present = {"python": python_names(), "settings": names.settings()}
    recorded = {section: FIRST.names[section] for section in present}

    signature, setting = broken_names(recorded, present)

    assert signature.startswith("python: quotum_client.Client.check_and_consume has lost")
    assert setting == "settings: QUOTUM_MAIL_FROM is gone"


@pytest.mark.parametrize(
    ("now", "is_break"),
    [
        ({"allowed": False, "quotas": [{"used": "1", "new": 1}], "new": 1}, False),
        ({"allowed": True, "quotas": [{"used": "1"}]}, True),
        ({"allowed": 0, "quotas": [{"used": "1"}]}, True),
        ({"allowed": False, "quotas": [{}]}, True),
        ({"allowed": False, "quotas": []}, True),
    ],
)
def test_an_answer_may_only_gain_fields(now, is_break):
    assert any(differences({"allowed": False, "quotas": [{"used": "1"}]}, now)) == is_break


def test_a_released_revision_may_not_change_and_a_new_one_may_come(tmp_path):
    versions = shutil.copytree(MIGRATIONS, tmp_path / "migrations") / "versions"
    (versions / "0001/01_deployment.sql").write_text("SELECT")
    (versions / "0001/03_tenants.sql").unlink()
    (versions / "0001/99_late.sql").write_text("SELECT")
    (versions / "9999_new.py").write_text("")

    present = record.migration_digests(versions.parent)

    assert record.rewritten_migrations(FIRST.read("schema.json"), present) == [
        "0001/01_deployment.sql",
        "0001/03_tenants.sql",
        "0001/99_late.sql",
    ]


@pytest.mark.parametrize(("added", "is_change"), [("\n  -- Why.\n", False), ("SELECT 1;", True)])
def test_a_comment_is_no_change_to_the_functions(tmp_path, added, is_change):
    (extra := tmp_path / "extra.sql").write_text(added)

    assert (record.routines_digest([*ROUTINES, extra]) != record.routines_digest()) == is_change
