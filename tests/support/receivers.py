"""A partner's HTTP server and an SMTP server, on loopback."""

import asyncio
import json
import socket
from contextlib import asynccontextmanager, closing, contextmanager
from dataclasses import dataclass
from email import message_from_bytes, policy

from aiosmtpd.smtp import SMTP
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from tests.support.http_server import serving_app
from tests.support.waiting import eventually


@dataclass(frozen=True)
class Posted:
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Partner:
    def __init__(self):
        self.received = []
        self.status = 200
        self.answer = None
        """If set, an async function from what was posted to the response."""

    async def _receive(self, request):
        posted = Posted(request.url.path, dict(request.headers), await request.body())
        self.received.append(posted)
        return await self.answer(posted) if self.answer else Response(status_code=self.status)

    def hang(self):
        """Answers nothing until the event that it returns is set."""
        released = asyncio.Event()

        async def answer(posted):
            await released.wait()
            return Response()

        self.answer = answer
        return released

    async def has_received(self, count):
        async def look():
            return len(self.received) >= count

        await eventually(look)

    @property
    def ids(self):
        return [posted.headers["webhook-id"] for posted in self.received]

    async def subscribe(self, api, *event_types, path="/hooks", **fields):
        endpoint = {"url": self.url + path, "event_types": event_types, **fields}
        return (await api.CreateEndpoint(endpoint=endpoint)).endpoint


@asynccontextmanager
async def partner_server():
    partner = Partner()
    app = Starlette(routes=[Route("/{path:path}", partner._receive, methods=["GET", "POST"])])
    async with serving_app(app) as partner.url:
        yield partner


class Mailbox:
    def __init__(self):
        self.received = []
        self.recipients = []
        self.refusal = None
        """If set, the SMTP answer to every message, such as "451 Later"."""
        self.recipient_refusal = None

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.recipient_refusal or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.refusal:
            return self.refusal
        self.recipients += envelope.rcpt_tos
        self.received.append(message_from_bytes(envelope.original_content, policy=policy.default))
        return "250 OK"


@asynccontextmanager
async def smtp_server(tls=None, **options):
    """`tls` is a context for TLS from the start, and `tls_context` one for STARTTLS."""
    options = {"hostname": "localhost", "enable_SMTPUTF8": True, **options}
    mailbox = Mailbox()
    server = await asyncio.get_running_loop().create_server(
        lambda: SMTP(mailbox, **options), "127.0.0.1", 0, ssl=tls
    )
    with closing(server):
        mailbox.url = f"smtp{'s' if tls else ''}://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        yield mailbox


@contextmanager
def dead_port():
    """A loopback port that refuses connections. It stays bound, so nobody else can be there."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
