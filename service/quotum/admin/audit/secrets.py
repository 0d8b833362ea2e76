"""Whether secrets are strong, sealed and kept. It knows those in its own environment."""

import re
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from ipaddress import ip_address
from urllib.parse import urlsplit

from sqlalchemy import RowMapping

from quotum.admin.audit.checks import Concern, Flaws
from quotum.admin.audit.model import P0, P1, P2, CannotRun, Flaw
from quotum.admin.audit.redacting import configured_secrets
from quotum.admin.audit.site import IN_PAGE, Site
from quotum.base.errors import Refused
from quotum.base.sealing import Sealer
from quotum.base.settings import listed, revealed

MIN_LENGTH = 16
MIN_DISTINCT = 6

_PLACEHOLDER = re.compile(r"change.?me|passw(or)?d|secret|example|qwerty|12345678|abcdefgh", re.I)
_FERNET_TOKEN = re.compile(r"gAAAAA[\w=-]{90,}")

_ENDPOINTS = """
    SELECT id, url, format, description, disabled_reason, array_remove(ARRAY[
        nullif(sealed_secret, ''),
        CASE WHEN old_secret_until > clock_timestamp() THEN sealed_old_secret END
    ], NULL) AS sealed
    FROM quotum.webhook_endpoints ORDER BY id
"""
# Only a key that still works counts, since an event can never be taken back. Gateways' secrets are
# compared by digest, so that none is sent to Postgres, whose log might keep it.
_PASTED = f"""
    SELECT * FROM (
        SELECT tenant_id, place, encode(digest, 'hex') AS digest, (
            SELECT id FROM quotum.api_keys WHERE secret_sha256 = digest AND revoked_at IS NULL
        ) AS key_id
        FROM (
            SELECT tenant_id, 'billing event ' || id AS place, concat(reason, ' ', data) AS words
            FROM quotum.billing_events WHERE {IN_PAGE}
            UNION ALL SELECT coalesce(tenant_id, ''), 'the name of the key ' || id, name
            FROM quotum.api_keys WHERE :first = ''
        ) AS texts,
            regexp_matches(words, :shapes, 'g') AS match,
            sha256(convert_to(match[1], 'UTF8')) AS digest
        WHERE words ~ :shapes
    ) AS pasted
    WHERE key_id IS NOT NULL OR digest = ANY (:digests)
"""
_SHAPES = (
    r"(qk_[0-9a-f]{64}|(?:[sr]k_(?:live|test)_|whsec_)[A-Za-z0-9+/=]+|\$aact_[A-Za-z0-9_:=+/-]+)"
)
_ISSUED = re.compile(_SHAPES)


@Concern(
    id="secrets.exposed",
    priority=P0,
    effort="medium",
    expects="No working secret is stored in the clear",
    problem="Working secrets are stored in the clear",
    location="`quotum.billing_events`, `quotum.api_keys` and `quotum.webhook_endpoints`",
    impact="Whoever reads a backup, the console or a webhook can act with them.",
    advice="Replace each secret. For an endpoint's, call `RotateEndpointSecret` with no overlap.",
)
async def exposed(site: Site) -> Flaws:
    def describe(row: RowMapping) -> Flaw:
        whose = f" of tenant {row['tenant_id']!r}" if row["tenant_id"] else ""
        if key_id := row["key_id"]:
            words = f"The secret of the API key {key_id} is in {row['place']}{whose}."
            return Flaw(words, f"quotum key revoke {key_id}")
        return Flaw(f"{variables[row['digest']]} is in {row['place']}{whose}.")

    known = list(configured_secrets(site.settings))
    for row in await site.shared_rows(_ENDPOINTS):
        if not all(map(_FERNET_TOKEN.fullmatch, row["sealed"])):
            yield Flaw(f"The secret of the endpoint {row['id']} is not encrypted.")
        shown = f"{row['url']} {row['description']}"
        for name, secret in [*known, *(("Its own secret", each) for each in _opened(site, row))]:
            if len(secret) >= MIN_LENGTH and secret in shown:
                yield Flaw(f"The endpoint {row['id']}: {name} is in its URL or description.")
    variables = {
        sha256(secret.encode()).hexdigest(): name
        for name, secret in known
        if _ISSUED.fullmatch(secret)
    }
    async for flaw in site.by_tenant(_PASTED, describe, shapes=_SHAPES, digests=list(variables)):
        yield flaw


@Concern(
    id="secrets.weak",
    priority=P1,
    confidence="medium",
    expects="No secret is short, repetitive, a placeholder or used twice",
    problem="Secrets are weak",
    location="The `QUOTUM_*` settings, and the secrets of webhook endpoints",
    impact="Whoever guesses one can forge payments or webhooks, or reach the stores.",
    advice="Replace each with the output of `openssl rand -hex 32`, or one that its issuer made.",
)
async def weak(site: Site) -> Flaws:
    first_use: dict[str, str] = {}
    for variable, secret in configured_secrets(site.settings):
        name = f"The password in {variable}" if variable.endswith("_URL") else variable
        if fault := _weakness(secret):
            yield Flaw(f"{name} {fault}.")
        other = first_use.setdefault(secret, variable)
        if other != variable and not (
            other.endswith("REDIS_URL") and variable.endswith("REDIS_URL")
        ):
            yield Flaw(f"{name} is also in {other}.")
    for row in await site.shared_rows(_ENDPOINTS):
        for fault in filter(None, map(_weakness, _opened(site, row))):
            yield Flaw(f"The secret of the endpoint {row['id']} {fault}.")


@Concern(
    id="secrets.encryption",
    priority=P1,
    expects="The encryption keys open every stored secret",
    problem="Stored secrets cannot be opened",
    location="`QUOTUM_ENCRYPTION_KEYS`",
    impact="Every webhook to these endpoints fails.",
    advice="Add the key that sealed them to the list, or call `RotateEndpointSecret` for each.",
)
async def encryption(site: Site) -> Flaws:
    if not listed(site.settings.encryption_keys):
        raise CannotRun(
            "Set QUOTUM_ENCRYPTION_KEYS as the servers have it, with their other secrets."
        )
    for row in await site.shared_rows(_ENDPOINTS):
        if len(list(_opened(site, row))) < len(row["sealed"]):
            yield Flaw(f"No key opens the secret of the endpoint {row['id']}.")


@Concern(
    id="secrets.in_transit",
    priority=P1,
    confidence="medium",
    expects="No token is sent over plain HTTP to another host",
    problem="Tokens are sent over plain HTTP",
    location="The gateways' `_API_BASE` settings, and endpoints of the format `shared_token`",
    impact="Anyone on the path can read them, unless a mesh encrypts it.",
    advice="Use `https://`, and replace the token.",
)
async def in_transit(site: Site) -> Flaws:
    settings = site.settings
    for name, base in (("STRIPE", settings.stripe_api_base), ("ASAAS", settings.asaas_api_base)):
        if base and _is_open(base):
            yield Flaw(f"QUOTUM_{name}_API_BASE is an http:// URL.")
    for row in await site.shared_rows(_ENDPOINTS):
        if row["format"] == "shared_token" and not row["disabled_reason"] and _is_open(row["url"]):
            yield Flaw(f"The endpoint {row['id']} gets its token at an http:// URL.")


@Concern(
    id="secrets.http_api",
    priority=P2,
    confidence="medium",
    expects="The HTTP port takes API keys only over TLS",
    problem="The HTTP port takes API keys in plaintext",
    location="`QUOTUM_HTTP_API`, `QUOTUM_TLS_CERT` and `QUOTUM_ALLOW_PLAINTEXT`",
    impact="Anyone on the path can read them, unless a mesh or proxy encrypts all of it.",
    advice="Set a certificate and unset `QUOTUM_ALLOW_PLAINTEXT`, or let only the proxy reach it.",
)
async def http_api(site: Site) -> Flaws:
    if site.settings.http_api and not site.settings.has_tls_on_http:
        yield Flaw("QUOTUM_HTTP_API is true, and the HTTP port has no TLS.")


@Concern(
    id="secrets.browser_origins",
    priority=P2,
    confidence="medium",
    expects="No web page may call the API",
    problem="Web pages may call the API",
    location="`QUOTUM_HTTP_API_ORIGINS`",
    impact="Every visitor of such a page can read its API key, and do all that the key allows.",
    advice="Call from your servers or use widget tokens. Else give pages only `read` keys that are"
    " bound to the visitor's tenant.",
)
async def browser_origins(site: Site) -> Flaws:
    if site.settings.serves_http_api:
        for origin in site.settings.http_api_origins:
            yield Flaw(f"Pages at {origin} may call the API.")


@Concern(
    id="secrets.test_mode",
    priority=P1,
    expects="Production has no test-mode key of Stripe's",
    problem="Production has a test-mode key of Stripe's",
    location="`QUOTUM_STRIPE_API_KEY`",
    impact="Quotum refuses to use it, so nothing is reconciled or settled.",
    advice="Set the account's live key.",
)
async def test_mode(site: Site) -> Flaws:
    mode = revealed(site.settings.stripe_api_key).split("_")[1:2]
    if site.settings.is_production and mode == ["test"]:
        yield Flaw("QUOTUM_STRIPE_API_KEY is a test-mode key.")


def _opened(site: Site, endpoint: RowMapping) -> Iterator[str]:
    for sealed in endpoint["sealed"]:
        with suppress(Refused, ValueError):
            yield Sealer(site.settings).open(sealed)


def _weakness(secret: str) -> str | None:
    if len(secret) < MIN_LENGTH:
        return f"has fewer than {MIN_LENGTH} characters"
    own_part = secret.removeprefix("whsec_")
    if len(set(own_part)) < MIN_DISTINCT or own_part in (own_part * 2)[1:-1]:
        return "repeats a few characters"
    return "looks like a placeholder" if _PLACEHOLDER.search(secret) else None


def _is_open(url: str) -> bool:
    parts = urlsplit(url)
    with suppress(ValueError):
        if ip_address(parts.hostname or "").is_loopback:
            return False
    return parts.scheme == "http" and parts.hostname != "localhost"


CHECKS = (exposed, weak, encryption, in_transit, http_api, browser_origins, test_mode)
