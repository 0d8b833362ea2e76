"""URLs as providers print them, and what is said of those that cannot work."""

import pytest

from quotum.base.db.connections import connect
from quotum.base.db.diagnosis import diagnosis
from quotum.base.errors import Invalid, Unavailable
from quotum.base.settings import load_settings


@pytest.mark.parametrize(
    "shape",
    [
        "postgres://{login}@{host}:{port}/postgres?connect_timeout=10&keepalives_idle=30",
        "postgresql://{login}@{host}:{port},{host}:{port}/postgres?target_session_attrs=primary",
        "postgresql://{login}@/postgres?host={host},{host}&port={port}",
        "postgresql://{login}@{host}:{port}/postgres?channel_binding=prefer&pgbouncer=true\n",
        "postgresql://{login}@{host}:{port}/postgres?options=-c%20jit%3Doff&gssencmode=disable",
    ],
)
async def test_a_url_in_libpqs_form_connects(postgres, shape):
    login = postgres.owner_url().removeprefix("postgresql://").partition("@")[0]

    connection = await connect(shape.format(login=login, host="127.0.0.1", port=postgres.port))

    assert await connection.fetchval("SELECT session_user") == "quotum_owner"
    connection.terminate()


@pytest.mark.parametrize(
    ("ending", "saying"),
    [
        ("hunter2@127.0.0.1/app?channel_binding=require", "channel_binding.*verify-full"),
        ("hunter2@127.0.0.1/app?connect_timeout=soon", "connect_timeout.*seconds"),
        ("hunter2/x@127.0.0.1/app", "percent-encode"),
        ("hunter2#x@127.0.0.1/app", "percent-encode"),
        ("hunter2@127.0.0.1:99999/app", "HOST:PORT"),
    ],
)
def test_a_url_that_cannot_work_is_refused_with_the_fix(monkeypatch, ending, saying):
    monkeypatch.setenv("QUOTUM_DATABASE_URL", f"postgresql://app:{ending}")

    with pytest.raises(Invalid, match=f"QUOTUM_DATABASE_URL: .*{saying}") as refusal:
        load_settings()

    assert "hunter2" not in refusal.value.message


@pytest.mark.parametrize(
    ("ending", "cause", "fix"),
    [
        ("_absent", "postgres_absent", "create it"),
        ("?connection_limit=1", "connection_limit", "remove or correct it"),
        ("?sslmode=sometimes", "sslmode", "Correct the URL"),
        ("?sslmode=require", "SSL", "sslmode"),
        ("?sslmode=verify-full", "root certificate", "sslrootcert=system"),
        ("?default_transaction_read_only=on", "read-only", "Name the primary"),
    ],
)
async def test_a_refusal_is_one_line_with_its_cause_and_fix(
    postgres, monkeypatch, tmp_path, ending, cause, fix
):
    monkeypatch.setenv("HOME", str(tmp_path))  # With no certificates of the user's own.
    with pytest.raises(Unavailable) as refusal:
        await connect(postgres.owner_url("postgres") + ending)

    (line,) = diagnosis(refusal.value).splitlines()
    assert cause in line
    assert fix in line
