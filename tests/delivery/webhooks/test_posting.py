"""One post, to a receiver that misbehaves."""

import asyncio
import socket
import ssl
from contextlib import aclosing, asynccontextmanager, closing, suppress
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from quotum.base.errors import Unavailable
from quotum.base.settings import Settings
from quotum.delivery.webhooks import posting
from quotum.delivery.webhooks.destinations import Destinations


async def to_loopback(host):
    if host == "unknown.invalid":
        raise socket.gaierror
    return ["127.0.0.1"]


async def post(url):
    settings = Settings(webhook_allowed_networks="127.0.0.1/32")
    poster = posting.Poster(Destinations(settings, to_loopback))
    try:
        return await poster.post(url, {}, "{}")
    finally:
        await poster.close()


@pytest.fixture
def raw_server(own_ports):
    @asynccontextmanager
    async def serve(reply, tls=None):
        """Yields its port, and the head of each request."""
        heads = []

        async def handle(reader, writer):
            with closing(writer), suppress(OSError):
                heads.append((await reader.readuntil(b"{}")).decode())
                async with aclosing(reply()) as pieces:
                    async for piece in pieces:
                        writer.write(piece)
                        await writer.drain()
                await reader.read()

        with closing(await asyncio.start_server(handle, "127.0.0.1", 0, ssl=tls)) as server:
            own_ports.add(port := server.sockets[0].getsockname()[1])
            yield port, heads

    return serve


def saying(text):
    async def reply():
        yield text

    return reply


def certified(name, path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject, day = x509.Name.from_rfc4514_string(f"CN={name}"), timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    path.write_bytes(certificate.public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


async def test_it_connects_to_the_checked_address_and_verifies_the_urls_name(
    raw_server, tmp_path, monkeypatch
):
    tls = certified("partner.invalid", tmp_path / "partner.pem")
    async with raw_server(saying(b"HTTP/1.1 204 OK\r\n\r\n"), tls) as (port, heads):
        with pytest.raises(Unavailable, match="could not be reached"):
            await post(f"https://partner.invalid:{port}/")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "partner.pem"))
        with pytest.raises(Unavailable, match="could not be reached"):
            await post(f"https://impostor.invalid:{port}/")

        assert await post(f"https://partner.invalid:{port}/Hooks?a=%2F") == 204

    [head] = heads
    assert head.startswith("POST /Hooks?a=%2F HTTP/1.1")
    assert f"host: partner.invalid:{port}\r\n" in head


async def test_an_endless_reply_is_read_only_up_to_a_bound(raw_server, monkeypatch):
    monkeypatch.setattr(posting, "REPLY_SECONDS", 60)
    megabytes = iter(range(200))

    async def flood():
        yield b"HTTP/1.1 200 OK\r\ncontent-length: 209715200\r\n\r\n"
        for _ in megabytes:
            yield bytes(2**20)

    async with raw_server(flood) as (port, _):
        assert await post(f"http://127.0.0.1:{port}/") == 200

    assert next(megabytes, 200) < 50  # The sockets' buffers take a few.


async def test_a_status_counts_even_if_its_body_never_comes(raw_server, monkeypatch):
    monkeypatch.setattr(posting, "REPLY_SECONDS", 0.05)
    async with raw_server(saying(b"HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\n")) as (port, _):
        assert await post(f"http://127.0.0.1:{port}/") == 200


async def test_garbage_silence_and_an_unknown_name_are_each_explained(raw_server, monkeypatch):
    async with raw_server(saying(b"220 an SMTP server\r\n\r\n")) as (port, _):
        with pytest.raises(Unavailable, match="RemoteProtocolError"):
            await post(f"http://127.0.0.1:{port}/")
    with pytest.raises(Unavailable, match="does not resolve"):
        await post("https://unknown.invalid/")
    monkeypatch.setattr(posting, "TIMEOUT_SECONDS", 0.05)
    async with raw_server(saying(b"")) as (port, _):
        with pytest.raises(Unavailable, match="no answer"):
            await post(f"http://127.0.0.1:{port}/")
