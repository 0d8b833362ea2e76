"""Where a webhook may go: never into the network around the worker, unless a setting says so."""

import asyncio
import re
import socket
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from quotum.base import fields
from quotum.base.errors import Invalid
from quotum.base.settings import Settings

MAX_URL_LENGTH = 2000

Address = IPv4Address | IPv6Address
Resolver = Callable[[str], Awaitable[list[str]]]

_NAT64 = ip_network("64:ff9b::/96")
# Some releases of Python take these for public.
_NOT_PUBLIC = (ip_network("192.0.0.0/24"), ip_network("fec0::/10"))

# The event loop has only a few threads for lookups, and silent name servers would hold them all.
_LOOKUP_THREADS = ThreadPoolExecutor(256, "lookup")


async def resolve_by_dns(host: str) -> list[str]:
    look_up = partial(socket.getaddrinfo, host, None, type=socket.SOCK_STREAM)
    found = await asyncio.get_running_loop().run_in_executor(_LOOKUP_THREADS, look_up)
    return list(dict.fromkeys(str(each[4][0]) for each in found))


class Destinations:
    def __init__(self, settings: Settings, resolve: Resolver = resolve_by_dns) -> None:
        self._production = settings.is_production
        self._networks = settings.webhook_allowed_networks
        self._resolve = resolve
        self._lookups: dict[str, asyncio.Future[list[str]]] = {}

    def checked_url(self, text: str) -> str:
        """As far as can be told without DNS, whose answer may change before the first attempt."""
        fields.identifier("url", text, MAX_URL_LENGTH)
        try:
            url = httpx.URL(text)
            is_sound = url.scheme in ("http", "https") and url.host and _is_connectable(url)
        except (httpx.InvalidURL, ValueError):
            is_sound = False
        if not is_sound or " " in text:
            raise Invalid("INVALID_URL", "url must be like https://partner.example.com/hooks.")
        if url.userinfo:
            raise Invalid("INVALID_URL", "url may hold no user or password. Use the secret.")
        is_local_name = f".{url.host}".rstrip(".").endswith(".localhost")
        if address := IPv4Address("127.0.0.1") if is_local_name else _literal(url.host):
            self._require_allowed(url, address)
        elif not self._networks:
            self._require_https(url)
        return text

    async def addresses(self, url: httpx.URL) -> list[str]:
        """Connect only to these: a second lookup could give others."""
        literal = _literal(url.host)
        found = [str(literal)] if literal else await self._look_up(url.raw_host.decode())
        for address in found:
            self._require_allowed(url, ip_address(address))
        return found

    async def _look_up(self, host: str) -> list[str]:
        """Attempts at one host share the lookup under way, so a silent name holds one thread."""
        if host not in self._lookups or self._lookups[host].done():
            self._lookups[host] = asyncio.ensure_future(self._resolve(host))
            # Its error counts as seen, even if all who waited have given up.
            self._lookups[host].add_done_callback(lambda done: done.cancelled() or done.exception())
        return await asyncio.shield(self._lookups[host])

    def _require_allowed(self, url: httpx.URL, address: Address) -> None:
        address = _unwrapped(address)
        if any(address in network for network in self._networks):
            return
        if not _is_public(address) and (self._production or not address.is_loopback):
            raise Invalid(
                "URL_NOT_PUBLIC",
                "The url leads to an address that is not public. To allow its network, add it to"
                " QUOTUM_WEBHOOK_ALLOWED_NETWORKS.",
            )
        self._require_https(url)

    def _require_https(self, url: httpx.URL) -> None:
        if self._production and url.scheme != "https":
            raise Invalid("URL_NOT_HTTPS", "In production the url must begin with https://.")


def _is_connectable(url: httpx.URL) -> bool:
    is_name = re.fullmatch(rb"([\w-]{1,63}\.)*[\w-]{1,63}\.?", url.raw_host)
    return bool(is_name or _literal(url.host)) and (url.port is None or 0 < url.port < 2**16)


def _is_public(address: Address) -> bool:
    is_special = address.is_multicast or address.is_reserved
    return address.is_global and not is_special and not any(address in n for n in _NOT_PUBLIC)


def _literal(host: str) -> Address | None:
    with suppress(ValueError):
        return ip_address(host)
    with suppress(OSError, ValueError):
        return IPv4Address(socket.inet_aton(host))  # Also reads 127.1 and 0x7f000001.
    return None


def _unwrapped(address: Address) -> Address:
    """An IPv6 address can stand for an IPv4 one."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address
