"""The address guard by itself. It opens no connection, and every lookup is a stand-in."""

import asyncio
import socket
import threading

import httpx
import pytest

from quotum.base.errors import Invalid
from quotum.base.settings import Settings
from quotum.delivery.webhooks.destinations import Destinations

PUBLIC = "93.184.216.34"
NOT_PUBLIC = (
    "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 192.0.0.100 224.0.0.1"
    " 255.255.255.255 :: ::1 fc00::1 fe80::1 fec0::1 ff02::1 ::ffff:10.1.2.3 64:ff9b::10.1.2.3"
    " 2002:a01:203::"
)


def guard(*answers, **settings):
    async def resolve(host):
        return list(answers)

    return Destinations(Settings(**settings), resolve)


async def verdict(destinations, scheme="https"):
    try:
        return await destinations.addresses(httpx.URL(f"{scheme}://partner.invalid"))
    except Invalid as error:
        return error.reason


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
async def test_production_refuses_an_address_that_is_not_public_written_or_resolved(address):
    assert await verdict(guard(PUBLIC, address)) == "URL_NOT_PUBLIC"
    with pytest.raises(Invalid, match="not public"):
        guard().checked_url(str(httpx.URL(scheme="https", host=address)))


@pytest.mark.parametrize("host", ["127.1", "0x7f000001", "2130706433", "LOCALHOST.", "a.localhost"])
def test_production_refuses_other_spellings_of_loopback(host):
    with pytest.raises(Invalid, match="not public"):
        guard().checked_url(f"https://{host}/")


@pytest.mark.parametrize(
    "place",
    ["", "a b.invalid", "a..invalid", f"{'a' * 64}.invalid", "a,b", "a:0", "a:65536", "u:p@a", "["],
)
def test_a_url_that_no_attempt_could_use_is_refused_at_once(place):
    with pytest.raises(Invalid) as caught:
        guard().checked_url(f"https://{place}/hooks")
    assert caught.value.reason == "INVALID_URL"


@pytest.mark.parametrize("place", ["ação.example", "a_b.example.:8443", PUBLIC, "[2606:2800::1]"])
def test_a_sound_url_is_kept_as_given(place):
    assert guard().checked_url(f"https://{place}/A?b=c") == f"https://{place}/A?b=c"


async def test_a_setting_opens_its_network_and_development_opens_only_loopback():
    allowed = {"webhook_allowed_networks": "10.1.0.0/16, fc00::/7"}

    assert await verdict(guard(PUBLIC)) == [PUBLIC]
    assert await verdict(guard("10.1.2.3", **allowed), "http") == ["10.1.2.3"]
    assert await verdict(guard("10.2.0.1", **allowed)) == "URL_NOT_PUBLIC"
    assert await verdict(guard(PUBLIC, **allowed), "http") == "URL_NOT_HTTPS"
    assert await verdict(guard("127.0.0.1", environment="development"), "http") == ["127.0.0.1"]
    assert await verdict(guard("10.1.2.3", environment="development")) == "URL_NOT_PUBLIC"


async def test_every_attempt_looks_the_name_up_anew():
    answers = [[PUBLIC], ["10.1.2.3"]]

    async def resolve(host):
        return answers.pop(0)

    destinations = Destinations(Settings(), resolve)

    assert [await verdict(destinations) for _ in range(2)] == [[PUBLIC], "URL_NOT_PUBLIC"]


async def test_names_whose_lookups_hang_hold_up_no_other(monkeypatch):
    released, asked = threading.Event(), []

    def getaddrinfo(host, *arguments, **options):
        asked.append(host)
        if host.startswith("silent"):
            released.wait(30)
        return [(None, None, None, "", (PUBLIC, 0))]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    destinations = Destinations(Settings())
    urls = [httpx.URL(f"https://silent-{n % 40}.invalid") for n in range(40 * 16)]
    silent = asyncio.gather(*map(destinations.addresses, urls))
    try:
        assert await asyncio.wait_for(asyncio.create_task(verdict(destinations)), 10) == [PUBLIC]
    finally:
        released.set()
        await silent

    assert len(asked) == 41
