"""Tells shells and programs how to reach a running stack."""

import json
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from quotum.base.settings import revealed, secret_variables
from quotum.dev.folder import write_private
from quotum.dev.secrets import KeptSecrets

if TYPE_CHECKING:
    from quotum.replica import Replica

# A second replica needs ports of its own, and is in plaintext like the first.
_NOT_SHARED = (
    "QUOTUM_HOST",
    "QUOTUM_GRPC_PORT",
    "QUOTUM_HTTP_PORT",
    "QUOTUM_TLS_",
    "QUOTUM_CLIENT_TLS",
)


def withdraw(directory: Path) -> None:
    for name in ("dev.json", "dev.env"):
        (directory / name).unlink(missing_ok=True)


@contextmanager
def published(
    directory: Path, replica: "Replica", kept: KeptSecrets, mailbox: Path | None
) -> Iterator[None]:
    settings = replica.backend.settings
    stripe_secrets = revealed(settings.stripe_webhook_secrets)
    env = {
        name: value
        for name, value in os.environ.items()
        if name.startswith("QUOTUM_") and not name.startswith(_NOT_SHARED)
    } | {
        "QUOTUM_ENVIRONMENT": settings.environment.value,
        "QUOTUM_DATABASE_URL": settings.runtime_url(),
        "QUOTUM_OWNER_DATABASE_URL": settings.owner_url(),
        "QUOTUM_REDIS_URL": revealed(settings.redis_url),
        "QUOTUM_STRIPE_WEBHOOK_SECRETS": stripe_secrets,
        "QUOTUM_ASAAS_WEBHOOK_TOKEN": revealed(settings.asaas_webhook_token),
        "QUOTUM_ENCRYPTION_KEYS": revealed(settings.encryption_keys),
        "QUOTUM_SMTP_URL": revealed(settings.smtp_url),
        "QUOTUM_ADDRESS": replica.grpc_address,
        "QUOTUM_URL": replica.http_url,
        "QUOTUM_API_KEY": kept.service_key,
        "QUOTUM_ADMIN_KEY": kept.admin_key,
    }
    for variable in secret_variables().values():
        if env.get(variable):
            env.pop(f"{variable}_FILE", None)
    if settings.is_production:
        env["QUOTUM_ALLOW_PLAINTEXT"] = "true"  # As this stack is, on loopback.
    facts = {
        "grpc_address": replica.grpc_address,
        "http_url": replica.http_url,
        "admin_key": kept.admin_key,
        "service_key": kept.service_key,
        "database_url": env["QUOTUM_DATABASE_URL"],
        "owner_database_url": env["QUOTUM_OWNER_DATABASE_URL"],
        "redis_url": env["QUOTUM_REDIS_URL"],
        "stripe_webhook_secret": stripe_secrets.split(",")[0].strip(),
        "asaas_webhook_token": env["QUOTUM_ASAAS_WEBHOOK_TOKEN"],
        "mail_dir": mailbox and str(mailbox),
        "env": env,
    }
    try:
        write_private(
            directory / "dev.env",
            "".join(f"export {name}={shlex.quote(value)}\n" for name, value in env.items()),
        )
        write_private(directory / "dev.json", json.dumps(facts, indent=2) + "\n")
        yield
    finally:
        withdraw(directory)
