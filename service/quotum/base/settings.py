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
    """`make stubs` copies the headings and descriptions below into docs/reference/settings.md."""

    model_config = SettingsConfigDict(env_prefix="QUOTUM_", env_ignore_empty=True, frozen=True)

    # Every process
    environment: Annotated[Environment, BeforeValidator(str.lower)] = Environment.PRODUCTION
    """`production`, `staging`, `development` or `test`. Production refuses the test clock,
    test-only plans and [unsafe settings](docs/operating/security.md). In `quotum dev`, the default
    is `development`."""
    log_level: LogLevel = "info"
    """`debug`, `info`, `warning` or `error`."""
    encryption_keys: Annotated[SecretStr, AfterValidator(_long_keys)] | None = None
    """The keys that [encrypt stored secrets and sign widget
    tokens](docs/operating/security.md#rotating-the-encryption-key), separated by commas. Each needs
    32 characters or more. Give servers and workers the same ones. `quotum dev` makes its own."""

    # Postgres
    database_url: DatabaseUrl | None = None
    """The runtime role's [`postgresql://` URL](docs/operating/running.md#database-urls). Servers,
    workers and most commands connect with it."""
    owner_database_url: DatabaseUrl | None = None
    """The owner role's URL. Only `quotum migrate` and `quotum guard` need it, and `quotum audit`
    sees more with it. Keep it from servers and workers."""
    reports_database_url: DatabaseUrl | None = None
    """The runtime role's URL on a [standby](docs/guides/usage.md#on-a-standby), which then answers
    usage queries and reads of the ledger."""
    prepared_statements: bool = True
    """Set it to `false` behind a [pooler](docs/operating/managed-postgres.md#poolers) that does not
    keep prepared statements."""
    isolation: Annotated[Isolation, BeforeValidator(str.lower)] = Isolation.SERIALIZABLE
    """The [isolation level](docs/internals/architecture.md#isolation) of decisions, GetEntitlements
    and gateway events: `serializable` or `read_committed`."""

    # Servers
    host: str = "127.0.0.1"
    """The address on which a server or a worker listens."""
    grpc_port: Port = 50051
    """A server's gRPC port. 0 picks a free one."""
    http_port: Port = 8080
    """A server's HTTP port. 0 picks a free one. A worker ignores this, and takes only the flag
    `--http-port`."""
    http_api: bool | None = None
    """Whether to serve the [API over HTTP](docs/guides/http.md#turning-it-on), with OpenFeature's
    routes and `/openapi.json`. Unless you set it, that is on only in development."""
    http_api_origins: Origins = ()
    """The origins of the [web pages](docs/guides/http.md#browsers) that may call the API over HTTP,
    separated by commas."""
    widget_origins: Origins = ()
    """The [origins](docs/guides/widgets.md#origins) whose pages may show widgets, separated by
    commas."""
    decision_lanes: Annotated[int, Field(ge=1, le=64)] = 1
    """How many batches Postgres decides at once, across all servers: at most 16 run side by side.
    Give every server the same number,
    and read about [lanes](docs/operating/capacity.md#lanes) first."""
    max_calls_in_flight: Annotated[int, Field(ge=1)] = 2048
    """A server that has this many calls in hand [refuses more at
    once](docs/operating/capacity.md#overload)."""

    # TLS
    tls_cert: Path | None = None
    """A file with the server's certificate, followed by its chain. It turns on
    [TLS](docs/operating/security.md#tls) for gRPC, and for the HTTP port too if `QUOTUM_HTTP_API`
    is `true`."""
    tls_key: Path | None = None
    """A file with that certificate's key."""
    tls_client_ca: Path | None = None
    """For mutual TLS, a file with the authorities whose clients may connect."""
    allow_plaintext: bool = False
    """Lets a production server start without TLS, for when a mesh or a proxy adds it."""

    # Workers
    redis_url: SecretStr | None = None
    """The Redis or Valkey through which workers get sweeps, as `redis://:PASSWORD@HOST:PORT/0`.
    Workers and `quotum sweep` need it. `quotum dev` starts its own Valkey unless you set this."""
    schedule_time_zone: ZoneInfo = ZoneInfo("UTC")
    """The time zone in which the [schedule of sweeps](docs/operating/sweeps.md#starting-them) is
    read."""
    webhook_allowed_networks: Networks = ()
    """Networks that webhooks [may reach](docs/guides/deliveries.md#where-webhooks-may-go) although
    they are not public, such as `10.1.0.0/16, fd00::/8`. Set it on servers too."""

    # E-mail
    smtp_url: Annotated[SecretStr, AfterValidator(_smtp_url)] | None = None
    """The server that sends [e-mail](docs/operating/mail.md), as `smtp://USER:PASSWORD@HOST:PORT`,
    or with `smtps://` for TLS from the start. Percent-encode the user and password, or leave both
    out."""
    mail_from: Annotated[str, AfterValidator(_sender)] = "billing@localhost"
    """The sender, such as `Acme <billing@example.com>`."""
    mail_templates: Path | None = None
    """A folder of your own templates."""

    # Payment gateways
    stripe_api_key: ApiKey | None = None
    """The key for calls to [Stripe](docs/guides/stripe.md). Servers need it only for [checkouts and
    portals](docs/guides/checkout.md)."""
    stripe_api_base: BaseUrl | None = None
    """An address to call in place of Stripe's own."""
    stripe_webhook_secrets: SecretStr | None = None
    """The secrets with which Stripe signs its webhooks, separated by commas. `quotum dev` makes
    one."""
    asaas_api_key: ApiKey | None = None
    """The key for calls to [Asaas](docs/guides/asaas.md)."""
    asaas_api_base: BaseUrl | None = None
    """An address to call in place of Asaas's own."""
    asaas_webhook_token: SecretStr | None = None
    """The token that Asaas sends with its webhooks. `quotum dev` makes one."""

    # Settlement
    settlement_senders: Annotated[int, Field(ge=1, le=100)] = 5
    """How many calls to Stripe [settlement](docs/guides/settlement.md) makes at once."""
    settlement_buffer: Annotated[int, Field(ge=1, le=1000)] = 50
    """How many cost batches it takes up at once, including those that are being sent."""
    invoice_grace_hours: Annotated[int, Field(ge=0, le=72)] = 1
    """How long after a period's end your Stripe account finalizes the invoice."""
    cost_window_redis_url: SecretStr | None = None
    """The Redis in which another system has summed usage, for settlement to take in."""
    cost_window_key: Annotated[str, AfterValidator(_key_layout)] = COST_WINDOW_KEY
    """The layout of that system's keys. It must name `{customer}` and `{event_name}`, and end in
    `{uuid}`."""
    cost_window_field: str = "quantity"
    """The field of each key's hash that is reported to Stripe, such as `amount`."""

    # Retention
    retain_idempotency_keys_days: Period = 45
    """How long idempotency keys, ended reservations and leases, and past rights are
    [kept](docs/operating/retention.md#what-is-kept)."""
    retain_ledger_days: Period = 400
    """How long ledger entries, closed windows of usage and cost batches are kept. Unsettled ones
    are never removed."""
    retain_gateway_events_days: Period = 90
    """How long a gateway's events are kept, if no mirrored subscription needs them."""
    retain_deliveries_days: Annotated[int, Field(ge=1, le=36500)] = 30
    """How long finished deliveries and the runs of sweeps are kept."""
    retain_billing_events_days: Period | None = None
    """How long [billing events](docs/operating/retention.md#billing-events) are kept. Unless you
    set it, that is for ever."""

    # Development
    postgres_bin: Path | None = None
    """A folder with `initdb` and `postgres`, for `quotum dev` to use in place of fetching them."""
    valkey_server: Path | None = None
    """A `valkey-server` program, for `quotum dev` to use in place of fetching one."""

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
