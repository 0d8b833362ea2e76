"""Reads a database URL in libpq's form, of which the driver understands only a part."""

import os
import re
import ssl
from dataclasses import dataclass
from urllib.parse import SplitResult, parse_qsl, unquote, urlencode, urlsplit

# As Supabase prints it. QUOTUM_PREPARED_STATEMENTS=false adds it to both URLs.
_UNPREPARED = "pgbouncer"
_HOST = re.compile(r"(\[[^\]]+\]|[^:@\[\]]*)(:(?P<port>[0-9]{0,5}))?")
_MALFORMED = (
    "write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE, and percent-encode its password"
)
# The watchdog does their job.
_KEEPALIVES = ("keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count")
_UNSUPPORTED = {
    "channel_binding": "To be sure of the server, write sslmode=verify-full&sslrootcert=system",
    "gssencmode": "To encrypt the connection, write sslmode=verify-full",
}


@dataclass(frozen=True, slots=True, repr=False)
class DatabaseUrl:
    login: str
    password: str | None
    hosts: tuple[str, ...]
    driver_urls: tuple[str, ...]
    """One for each host."""
    connect_timeout_seconds: int | None
    wants_primary: bool
    prepares_statements: bool


def parse_url(text: str) -> DatabaseUrl:
    """Its ValueError says what to change, and quotes nothing of the URL."""
    try:
        url = urlsplit(text.strip())
        options = dict(parse_qsl(url.query, strict_parsing=True))
    except ValueError:
        raise ValueError(_MALFORMED) from None
    if not text.strip().startswith(("postgres://", "postgresql://")):
        raise ValueError(_MALFORMED)
    timeout = options.pop("connect_timeout", "0")
    if not re.fullmatch(r"-?[0-9]{1,6}", timeout):
        raise ValueError("its connect_timeout must be a whole number of seconds")
    wants_primary = options.pop("target_session_attrs", "") in ("read-write", "primary")
    prepares_statements = options.pop(_UNPREPARED, "") != "true"
    _adapt_to_driver(options)
    hosts = _split_hosts(url, options)
    return DatabaseUrl(
        login=unquote(url.username or "") or options.get("user", ""),
        password=unquote(url.password or "") or options.get("password"),
        hosts=tuple(hosts),
        driver_urls=tuple(hosts.values()),
        connect_timeout_seconds=max(int(timeout), 0) or None,
        wants_primary=wants_primary,
        prepares_statements=prepares_statements,
    )


def without_prepared_statements(url: str) -> str:
    url = url.strip().removesuffix("?")
    return f"{url}{'&' if '?' in url else '?'}{_UNPREPARED}=true"


def _adapt_to_driver(options: dict[str, str]) -> None:
    for name in _KEEPALIVES:
        options.pop(name, None)
    for name, instead in _UNSUPPORTED.items():
        # Dropping a demand in silence would leave the connection weaker than was asked.
        if options.pop(name, "prefer") not in ("prefer", "disable"):
            raise ValueError(f"remove its {name}, which Quotum's driver lacks. {instead}")
    if options.get("sslrootcert") == "system":
        options["sslrootcert"] = ssl.get_default_verify_paths().cafile or ""
        options["sslmode"] = "verify-full"  # Anyone can get a certificate from these authorities.
    # The driver would say only "No such file or directory".
    for name in ("sslrootcert", "sslcert", "sslkey"):
        if name in options and not os.access(options[name], os.R_OK):
            raise ValueError(f"its {name} must be the path of a PEM file that Quotum can read")


def _split_hosts(url: SplitResult, options: dict[str, str]) -> dict[str, str]:
    """Each host, and a URL that names only that one."""
    credentials, at, listed = url.netloc.rpartition("@")
    credentials = credentials.replace("@", "%40") + at

    def naming(host: str, /, **more: str) -> str:
        query = urlencode(options | more)
        return f"postgresql://{credentials}{host}{url.path}{'?' if query else ''}{query}"

    if listed or "host" not in options:
        for host in listed.split(","):
            if not (found := _HOST.fullmatch(host)) or int(found["port"] or 0) > 65535:
                raise ValueError(_MALFORMED)
        return {host: naming(host) for host in listed.split(",")}
    hosts, ports = options["host"].split(","), options.get("port", "").split(",")
    if len(ports) not in (1, len(hosts)):
        raise ValueError("give it one port, or one for each host")
    return {
        f"{host}:{port}": naming("", host=host, **({"port": port} if port else {}))
        for host, port in zip(hosts, ports * len(hosts), strict=False)
    }
