"""Settings, read from QUOTUM_* environment variables."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from email.utils import parseaddr
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal, get_args
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    IPvAnyNetwork,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from quotum.base.database_urls import parse_url, without_prepared_statements
from quotum.base.errors import Invalid

COST_WINDOW_KEY = "cost_batch_window_ref:{organization}:{customer}:{currency}:{event_name}:{uuid}"


class Environment(StrEnum):
    PRODUCTION = "production"
    STAGING = "staging"
    DEVELOPMENT = "development"
    TEST = "test"


class Isolation(StrEnum):
    SERIALIZABLE = "serializable"
    READ_COMMITTED = "read_committed"


def _libpq_url(secret: SecretStr) -> SecretStr:
    parse_url(secret.get_secret_value())
    return secret


def _base_url(url: str) -> str:
    if not re.fullmatch(r"https?://[\w.:\[\]-]+(/[!-~]*)?", url):
        raise ValueError("write it as https://HOST")
    return url.rstrip("/")


def _header_value(secret: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[!-~]*", revealed(secret)):
        raise ValueError("it holds a space or a character outside ASCII. Copy it again")
    return secret


def _long_keys(keys: SecretStr) -> SecretStr:
    if any(len(key) < 32 for key in listed(keys)):
        raise ValueError("each key needs 32 characters or more, as from `openssl rand -hex 32`")
    return keys


def _smtp_url(secret: SecretStr) -> SecretStr:
    with suppress(ValueError):
        url = urlsplit(revealed(secret))
        if url.scheme in ("smtp", "smtps") and url.hostname and url.port != 0:
            return secret
    raise ValueError("write it as smtp://USER:PASSWORD@HOST:PORT, or with smtps://")


def _sender(text: str) -> str:
    if not text.isprintable() or not re.fullmatch(r"[!-~]+@[\w.-]+", parseaddr(text)[1], re.ASCII):
        raise ValueError("write it as Name <billing@example.com>")
    return text


def _key_layout(text: str) -> str:
    names = re.findall(r"\{([a-z_]+)\}", text)
    if not (
        text.endswith("{uuid}")
        and {"customer", "event_name"} <= set(names)
        and len(set(names)) == text.count("{") == text.count("}")
    ):
        raise ValueError("name {customer} and {event_name} once each, and end it with {uuid}")
    return text


def _origin(text: str) -> str:
    """As a browser writes it."""
    origin = text.lower().removesuffix("/")
    host = r"(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*|\[[0-9a-f:]+\]"
    if not re.fullmatch(rf"https?://({host})(:[0-9]{{1,5}})?", origin):
        raise ValueError("write each as https://app.example.com or https://*.example.com")
    return origin.removesuffix(":443" if origin.startswith("https:") else ":80")


def origin_pattern(origins: Sequence[str]) -> str:
    """A regular expression for them all."""
    return "|".join(re.escape(origin).replace(r"\*", "[a-z0-9_-]+") for origin in origins)


def _unquoted(value: object) -> object:
    quoted = isinstance(value, str) and re.fullmatch(r"'([^']+)'|\"([^\"]+)\"", value)
    return quoted[1] or quoted[2] if quoted else value


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


Networks = Annotated[tuple[IPvAnyNetwork, ...], NoDecode, BeforeValidator(_split)]
Origin = Annotated[str, AfterValidator(_origin)]
Origins = Annotated[tuple[Origin, ...], NoDecode, BeforeValidator(_split)]
Period = Annotated[int, Field(ge=35, le=36500)]
DatabaseUrl = Annotated[SecretStr, AfterValidator(_libpq_url)]
BaseUrl = Annotated[str, AfterValidator(_base_url)]
ApiKey = Annotated[SecretStr, AfterValidator(_header_value)]
Port = Annotated[int, Field(ge=0, le=65535)]
LogLevel = Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="QUOTUM_", env_ignore_empty=True, frozen=True)

    environment: Annotated[Environment, BeforeValidator(str.lower)] = Environment.PRODUCTION
    database_url: DatabaseUrl | None = None
    owner_database_url: DatabaseUrl | None = None
    reports_database_url: DatabaseUrl | None = None
    prepared_statements: bool = True
    redis_url: SecretStr | None = None
    stripe_api_key: ApiKey | None = None
    stripe_api_base: BaseUrl | None = None
    stripe_webhook_secrets: SecretStr | None = None
    asaas_api_key: ApiKey | None = None
    asaas_api_base: BaseUrl | None = None
    asaas_webhook_token: SecretStr | None = None
    encryption_keys: Annotated[SecretStr, AfterValidator(_long_keys)] | None = None
    webhook_allowed_networks: Networks = ()
    widget_origins: Origins = ()
    smtp_url: Annotated[SecretStr, AfterValidator(_smtp_url)] | None = None
    mail_from: Annotated[str, AfterValidator(_sender)] = "billing@localhost"
    mail_templates: Path | None = None
    schedule_time_zone: ZoneInfo = ZoneInfo("UTC")
    retain_idempotency_keys_days: Period = 45
    retain_ledger_days: Period = 400
    retain_gateway_events_days: Period = 90
    retain_deliveries_days: Annotated[int, Field(ge=1, le=36500)] = 30
    retain_billing_events_days: Period | None = None
    settlement_senders: Annotated[int, Field(ge=1, le=100)] = 5
    settlement_buffer: Annotated[int, Field(ge=1, le=1000)] = 50
    invoice_grace_hours: Annotated[int, Field(ge=0, le=72)] = 1
    cost_window_redis_url: SecretStr | None = None
    cost_window_key: Annotated[str, AfterValidator(_key_layout)] = COST_WINDOW_KEY
    cost_window_field: str = "quantity"
    host: str = "127.0.0.1"
    grpc_port: Port = 50051
    http_port: Port = 8080
    http_api: bool | None = None
    http_api_origins: Origins = ()
    tls_cert: Path | None = None
    tls_key: Path | None = None
    tls_client_ca: Path | None = None
    allow_plaintext: bool = False
    log_level: LogLevel = "info"
    isolation: Annotated[Isolation, BeforeValidator(str.lower)] = Isolation.SERIALIZABLE
    decision_lanes: Annotated[int, Field(ge=1, le=64)] = 1
    max_calls_in_flight: Annotated[int, Field(ge=1)] = 2048
    postgres_bin: Path | None = None
    valkey_server: Path | None = None

    @model_validator(mode="before")
    @classmethod
    def _unquote(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Docker and Compose pass on the quotes around a value in a file of variables."""
        return {name: _unquoted(value) for name, value in given.items()}

    @property
    def is_production(self) -> bool:
        return self.environment is Environment.PRODUCTION

    @property
    def serves_http_api(self) -> bool:
        if self.http_api is None:
            return self.environment is Environment.DEVELOPMENT
        return self.http_api

    @property
    def has_tls_on_http(self) -> bool:
        """Only once the API is asked for there, since probes and scrapers must then change too."""
        return bool(self.http_api and self.tls_cert and not self.allow_plaintext)

    @property
    def invoice_grace(self) -> timedelta:
        return timedelta(hours=self.invoice_grace_hours)

    def runtime_url(self) -> str:
        return self._pooled(_required(self.database_url, "QUOTUM_DATABASE_URL", "runtime"))

    def owner_url(self) -> str:
        return self._pooled(
            _required(self.owner_database_url, "QUOTUM_OWNER_DATABASE_URL", "owner")
        )

    def reports_url(self) -> str:
        url = self.reports_database_url
        return self._pooled(url.get_secret_value()) if url else self.runtime_url()

    def _pooled(self, url: str) -> str:
        return url if self.prepared_statements else without_prepared_statements(url)

    def broker_url(self) -> str:
        if self.redis_url is None:
            raise Invalid(
                "MISSING_SETTING",
                "QUOTUM_REDIS_URL is not set. Set it as redis://:PASSWORD@HOST:PORT/0.",
            )
        return revealed(self.redis_url)


def listed(secrets: SecretStr | None) -> list[str]:
    return revealed(secrets).replace(",", " ").split()


def revealed(secret: SecretStr | None) -> str:
    return secret.get_secret_value().strip() if secret else ""


def _required(url: SecretStr | None, variable: str, role: str) -> str:
    if url is None:
        raise Invalid(
            "MISSING_SETTING",
            f"{variable} is not set. Set it to the {role} role's URL, as"
            " postgresql://USER:PASSWORD@HOST:PORT/DATABASE. For a running `quotum dev`, use the"
            " variables under `env` in its dev.json.",
        )
    return url.get_secret_value()


def load_settings() -> Settings:
    settings = _validated(_secrets_in_files())
    wants_tls = settings.tls_cert or settings.tls_key or settings.tls_client_ca
    if wants_tls and not (settings.tls_cert and settings.tls_key):
        raise Invalid("INVALID_SETTING", "For TLS, set both QUOTUM_TLS_CERT and QUOTUM_TLS_KEY.")
    return settings


def secret_variables() -> dict[str, str]:
    """By their settings' names. Each can instead be given as a path, in itself plus `_FILE`."""
    return {
        name: f"QUOTUM_{name.upper()}"
        for name, field in Settings.model_fields.items()
        if _is_secret(field.annotation)
    }


def _is_secret(annotation: object) -> bool:
    return annotation is SecretStr or any(map(_is_secret, get_args(annotation)))


def _secrets_in_files() -> dict[str, Any]:
    return {
        name: _read_secret(variable, path)
        for name, variable in secret_variables().items()
        if (path := os.environ.get(f"{variable}_FILE"))
    }


def _read_secret(variable: str, path: str) -> str:
    if os.environ.get(variable):
        raise Invalid("INVALID_SETTING", f"Set {variable} or {variable}_FILE, not both.")
    # Errors leave out the path, which may be the secret, pasted in its place.
    try:
        secret = Path(path).read_text("utf-8-sig").strip()
    except OSError as error:
        problem = error.strerror
    except UnicodeError:
        problem = "It is not UTF-8 text"
    else:
        if secret:
            return secret
        problem = "It is empty"
    raise Invalid(
        "INVALID_SETTING", f"{variable}_FILE must name a file that holds the secret. {problem}."
    )


def _validated(given: dict[str, Any]) -> Settings:
    try:
        return Settings(**given)
    except ValidationError as error:
        # Pydantic's own text quotes the value, which may be a secret.
        problems = (
            f"QUOTUM_{str(problem['loc'][0]).upper()}: "
            + problem["msg"].removeprefix("Value error, ")
            for problem in error.errors()
        )
        raise Invalid("INVALID_SETTING", "\n".join(problems)) from None
