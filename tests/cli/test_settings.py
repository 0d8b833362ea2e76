import socket

import pytest

from quotum.base.errors import Invalid
from quotum.base.settings import load_settings
from quotum_client._replicas import Replicas
from tests.support.processes import quotum


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("QUOTUM_ENVIRONMENT", "prod"),
        ("QUOTUM_GRPC_PORT", "70000"),
        ("QUOTUM_DECISION_LANES", "many"),
        ("QUOTUM_LOG_LEVEL", "loud"),
        ("QUOTUM_TLS_KEY", "hunter2"),
        ("QUOTUM_DATABASE_URL", "mysql://app:hunter2@127.0.0.1/app"),
        ("QUOTUM_DATABASE_URL", "hunter2"),
    ],
)
async def test_a_bad_setting_is_named_and_no_secret_is_printed(name, value):
    assert "hunter2" not in (await quotum("serve", env={name: value})).refused(name)


@pytest.mark.parametrize(
    ("command", "name"),
    [("serve", "QUOTUM_DATABASE_URL"), ("migrate", "QUOTUM_OWNER_DATABASE_URL")],
)
async def test_a_missing_setting_is_named(command, name):
    (await quotum(command)).refused(f"{name} is not set")


async def test_a_bad_flag_is_a_usage_error():
    (await quotum("serve", "--grpc-port", "70000")).refused("65535", code=2)


async def test_a_database_that_is_not_there_is_explained():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"postgresql://app:hunter2@127.0.0.1:{deaf.getsockname()[1]}/app"
        finished = await quotum("serve", env={"QUOTUM_DATABASE_URL": url})

    assert "hunter2" not in finished.refused("cannot reach its database", "Postgres is running")


def test_a_missing_file_in_a_database_url_is_named(monkeypatch):
    monkeypatch.setenv(
        "QUOTUM_DATABASE_URL", "postgresql://app@127.0.0.1/app?sslrootcert=absent.pem"
    )

    with pytest.raises(Invalid, match="QUOTUM_DATABASE_URL: its sslrootcert must be the path"):
        load_settings()


@pytest.mark.parametrize("saved", [b"sk_test_1", b"sk_test_1\n", b"\xef\xbb\xbfsk_test_1\r\n"])
def test_a_secret_comes_from_a_file_as_it_was_saved(monkeypatch, tmp_path, saved):
    (tmp_path / "key").write_bytes(saved)
    monkeypatch.setenv("QUOTUM_STRIPE_API_KEY_FILE", str(tmp_path / "key"))

    assert load_settings().stripe_api_key.get_secret_value() == "sk_test_1"


@pytest.mark.parametrize(
    ("saved", "also_set", "saying"),
    [
        (None, "", "No such file"),
        (b"\n", "", "empty"),
        ("hunter2".encode("utf-16"), "", "not UTF-8"),
        (b"hunter2", "", "32 characters"),
        (b"hunter2" * 5, "hunter2" * 5, "not both"),
    ],
)
def test_a_bad_secret_file_is_named(monkeypatch, tmp_path, saved, also_set, saying):
    if saved:
        (tmp_path / "hunter2").write_bytes(saved)
    monkeypatch.setenv("QUOTUM_ENCRYPTION_KEYS_FILE", str(tmp_path / "hunter2"))
    monkeypatch.setenv("QUOTUM_ENCRYPTION_KEYS", also_set)

    with pytest.raises(Invalid, match=f"QUOTUM_ENCRYPTION_KEYS.*{saying}") as refusal:
        load_settings()
    assert "hunter2" not in refusal.value.message


def test_the_clients_key_comes_from_a_file(monkeypatch, tmp_path):
    monkeypatch.setenv("QUOTUM_API_KEY_FILE", str(tmp_path / "key"))
    with pytest.raises(ValueError, match="Cannot read QUOTUM_API_KEY_FILE"):
        Replicas(None, list)

    (tmp_path / "key").write_text("qk_1\n")
    assert Replicas(None, list).credentials == (("authorization", "Bearer qk_1"),)
