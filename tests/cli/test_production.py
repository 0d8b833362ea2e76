"""What production refuses to start with, and how it starts when all is well."""

import httpx
import pytest

from quotum.base.db.powers import bypasses
from tests.support.processes import FREE_PORTS, quotum, running


@pytest.fixture
def env(deployment, redis_url):
    return deployment.env | {"QUOTUM_ENVIRONMENT": "production", "QUOTUM_REDIS_URL": redis_url}


async def test_a_server_names_every_unsafe_setting_and_its_fix(env, deployment):
    unsafe = env | {"QUOTUM_ENCRYPTION_KEYS": "", "QUOTUM_DATABASE_URL": deployment.owner_url}

    output = (await quotum("serve", *FREE_PORTS, env=unsafe)).refused(
        "quotum_owner owns objects",
        "Name a plain login role",
        "Set QUOTUM_ENCRYPTION_KEYS",
        "QUOTUM_TLS_CERT",
        "QUOTUM_ALLOW_PLAINTEXT=true",
    )
    assert httpx.URL(deployment.owner_url).password not in output


async def test_a_worker_needs_a_key_but_no_certificate(env):
    output = (await quotum("worker", env=env | {"QUOTUM_ENCRYPTION_KEYS": ""})).refused(
        "QUOTUM_ENCRYPTION_KEYS"
    )
    assert "TLS" not in output


async def test_a_worker_with_its_secrets_in_files_serves_probes_and_metrics(env, tmp_path):
    for name in ("QUOTUM_DATABASE_URL", "QUOTUM_REDIS_URL", "QUOTUM_ENCRYPTION_KEYS"):
        (tmp_path / name).write_text(env.pop(name) + "\n")
        env[f"{name}_FILE"] = str(tmp_path / name)

    async with running("worker", "--http-port", "0", env=env) as worker:
        url = (await worker.logged("serving"))["http_url"]
        async with httpx.AsyncClient(base_url=url, timeout=30) as http:
            assert (await http.get("/healthz")).text == "alive\n"
            assert (await http.get("/readyz")).text == "ready\n"
            assert 'quotum_build_info{role="worker"' in (await http.get("/metrics")).text
        (await worker.stop()).succeeded()


@pytest.mark.parametrize(
    ("change", "power"),
    [
        ("ALTER ROLE {role} SUPERUSER", "is a superuser"),
        ("ALTER ROLE {role} BYPASSRLS", "exempt from row security"),
        (
            "ALTER ROLE {role} NOINHERIT; CREATE ROLE staff ROLE {role};"
            " ALTER TABLE quotum.counters OWNER TO staff",
            "member of staff, which owns",
        ),
        ("GRANT pg_write_all_data TO {role}", "can write every table"),
        ("GRANT pg_execute_server_program TO {role}", "act as the database server"),
        ("ALTER FUNCTION quotum.business_time OWNER TO {role}", "owns objects"),
        ("GRANT UPDATE (used) ON quotum.counters TO {role}", "UPDATE on quotum.counters"),
        ("GRANT TRUNCATE ON quotum.ledger TO PUBLIC", "TRUNCATE on quotum.ledger"),
        ("GRANT DELETE ON quotum.billing_events TO {role}", "DELETE on quotum.billing_events"),
        (
            "CREATE ROLE staff ROLE {role}; GRANT DELETE ON quotum.decisions TO staff",
            "DELETE on quotum.decisions",
        ),
        ("GRANT CREATE ON SCHEMA quotum TO PUBLIC", "can add functions"),
    ],
)
async def test_each_way_past_the_barrier_is_found(deployment, superuser, change, power):
    role = httpx.URL(deployment.runtime_url).username
    assert await bypasses(superuser, role) == []

    await superuser.execute("BEGIN; " + change.format(role=role))
    found = await bypasses(superuser, role)
    await superuser.execute("ROLLBACK")

    assert any(power in each.power for each in found), found
