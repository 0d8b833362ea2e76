"""Hands a message to the SMTP server."""

import asyncio
import ssl
from contextlib import suppress
from email.utils import parseaddr
from urllib.parse import unquote, urlsplit

import aiosmtplib

from quotum.base.outbox.model import DONE, Result, Status
from quotum.delivery.mail.composing import compose, routable

TIMEOUT_SECONDS = 30

_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_UNTRUSTED = (
    "The SMTP server's certificate is not trusted. Check the host in QUOTUM_SMTP_URL, or name the"
    " certificate's authority in SSL_CERT_FILE."
)


class Mailer:
    def __init__(self, url: str, sender: str) -> None:
        self._server = urlsplit(url)
        self._sender = sender
        self._return_path = parseaddr(sender)[1]
        self._domain = self._return_path.rpartition("@")[2]

    async def send(self, message_id: str, recipient: str, subject: str, body: str) -> Result:
        if not self._server.hostname:
            return Result(Status.PENDING, "QUOTUM_SMTP_URL is not set on the worker.")
        try:
            address = routable(recipient)
        except ValueError:
            return Result(Status.FAILED, "The tenant's e-mail address is malformed.")
        # The same on a retry, so that mail programs can tell a repeat.
        message = compose(f"<{message_id}@{self._domain}>", self._sender, address, subject, body)
        # The server's own words are left out: they can quote the address.
        try:
            await self._submit(message, address)
        except aiosmtplib.SMTPNotSupported:
            return Result(Status.FAILED, "The address is not ASCII, and the server lacks SMTPUTF8.")
        except aiosmtplib.SMTPRecipientsRefused as error:
            code = error.recipients[0].code
            status = Status.FAILED if code >= 500 else Status.PENDING
            return Result(status, "The SMTP server refused the recipient.", code)
        except aiosmtplib.SMTPResponseException as error:
            return Result(Status.PENDING, f"The SMTP server answered {error.code}.", error.code)
        except (aiosmtplib.SMTPException, OSError) as error:
            if isinstance(error.__cause__ or error, ssl.SSLCertVerificationError):
                return Result(Status.PENDING, _UNTRUSTED)
            cause = type(error).__name__
            return Result(Status.PENDING, f"SMTP failed ({cause}). Check QUOTUM_SMTP_URL.")
        return DONE

    async def _submit(self, message: bytes, recipient: str) -> None:
        server = self._server
        is_tls = server.scheme == "smtps"
        must_upgrade = bool(server.username) and server.hostname not in _LOOPBACK
        client = aiosmtplib.SMTP(
            hostname=server.hostname,
            port=server.port,
            username=server.username and unquote(server.username),
            password=server.password and unquote(server.password),
            use_tls=is_tls,
            start_tls=False if is_tls else must_upgrade or None,
            local_hostname=self._domain,
        )
        options = [] if recipient.isascii() else ["SMTPUTF8"]
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                await client.connect()
                await client.sendmail(self._return_path, [recipient], message, mail_options=options)
            # The message is accepted, so a failed goodbye must not make it go out again.
            with suppress(aiosmtplib.SMTPException, OSError):
                await client.quit(timeout=2)
        finally:
            client.close()
