"""Posts to a partner, who may be slow, hostile or gone."""

import asyncio
import socket
from collections.abc import Mapping
from contextlib import aclosing, suppress
from importlib.metadata import version

import httpx

from quotum.base.errors import Unavailable
from quotum.delivery.webhooks.destinations import Destinations

TIMEOUT_SECONDS = 15
CONNECT_TIMEOUT_SECONDS = 5
MAX_REPLY_BYTES = 64 * 1024
REPLY_SECONDS = 1

_HEADERS = {"content-type": "application/json", "user-agent": f"Quotum/{version('quotum')}"}


class Poster:
    """Uses bare transports: they follow no redirect, keep no cookie and inflate no reply."""

    def __init__(self, destinations: Destinations) -> None:
        self._destinations = destinations
        self._tls = httpx.create_ssl_context()
        # By host, so that no connection serves a name for which it was not verified.
        self._transports: dict[str, httpx.AsyncHTTPTransport] = {}

    async def close(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()

    async def post(self, url: str, headers: Mapping[str, str], body: str) -> int:
        """Returns the answer's status."""
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                response = await self._send(httpx.URL(url), headers, body)
        except TimeoutError:
            raise _unreachable(f"gave no answer in {TIMEOUT_SECONDS} seconds") from None
        except socket.gaierror:
            raise _unreachable("has a name that does not resolve") from None
        except (httpx.TransportError, OSError) as error:
            raise _unreachable(f"could not be reached ({type(error).__name__})") from None
        await _discard(response)
        return response.status_code

    async def _send(self, url: httpx.URL, headers: Mapping[str, str], body: str) -> httpx.Response:
        host = url.raw_host.decode()
        if host not in self._transports:
            limits = httpx.Limits(max_connections=None, max_keepalive_connections=32)
            self._transports[host] = httpx.AsyncHTTPTransport(self._tls, limits=limits)
        *earlier, last = (
            httpx.Request(
                "POST",
                url.copy_with(host=address),
                headers={**_HEADERS, **headers, "host": url.netloc.decode()},
                content=body,
                extensions={"sni_hostname": host, "timeout": {"connect": CONNECT_TIMEOUT_SECONDS}},
            )
            for address in await self._destinations.addresses(url)
        )
        for request in earlier:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return await self._transports[host].handle_async_request(request)
        return await self._transports[host].handle_async_request(last)


async def _discard(response: httpx.Response) -> None:
    """The status has decided the matter. Reading a short reply only keeps the connection."""
    with suppress(TimeoutError, httpx.TransportError):
        async with aclosing(response), asyncio.timeout(REPLY_SECONDS):
            async for _ in response.aiter_raw():
                if response.num_bytes_downloaded > MAX_REPLY_BYTES:
                    break


def _unreachable(fault: str) -> Unavailable:
    return Unavailable("ENDPOINT_UNREACHABLE", f"The endpoint {fault}.")
