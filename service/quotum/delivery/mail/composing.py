"""Writes a message in which a user's text cannot become a header or a recipient."""

import re
from email import policy
from email.header import Header
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate, unquote

import httpx

# The library decodes =?...?= in a value that it parses or refolds, line breaks included.
_VERBATIM = policy.SMTP.clone(refold_source="none")
_ENCODED_WORD = "=?"


def routable(address: str) -> str:
    """As SMTP writes it. Raises ValueError if it could be read as another address."""
    mailbox, _, domain = address.rpartition("@")
    mailbox = unquote(mailbox)
    try:
        # Python's own codec follows the old rules, which turn straße.de into strasse.de.
        domain = httpx.URL(host=domain).raw_host.decode()
    except httpx.InvalidURL:
        domain = ""
    is_plain = mailbox and mailbox.isprintable() and _ENCODED_WORD not in mailbox
    if not (is_plain and re.fullmatch(r"[\w-]+(\.[\w-]+)*", domain)):
        raise ValueError("not one plain address")
    return Address(username=mailbox, domain=domain).addr_spec


def compose(message_id: str, sender: str, recipient: str, subject: str, body: str) -> bytes:
    message = EmailMessage(_VERBATIM.clone(utf8=not recipient.isascii()))
    message["From"] = sender
    message.set_raw("To", recipient)
    is_plain = subject.isascii() and subject.isprintable() and _ENCODED_WORD not in subject
    charset = "ascii" if is_plain and len(subject) <= 200 else "utf-8"
    message.set_raw("Subject", Header(subject, charset, header_name="Subject").encode())
    message["Date"] = formatdate(usegmt=True)
    message["Message-ID"] = message_id
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(body, cte="quoted-printable")
    return message.as_bytes()
