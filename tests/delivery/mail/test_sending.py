import pytest
from aiosmtpd.smtp import AuthResult

from quotum.base.outbox.model import Status
from quotum.delivery.mail.sending import Mailer
from tests.support.certificates import Identity
from tests.support.receivers import smtp_server

HEADERS = {"From", "To", "Subject", "Date", "Message-ID", "Auto-Submitted"}
HEADERS |= {"Content-Type", "Content-Transfer-Encoding", "MIME-Version"}


@pytest.fixture
async def mailbox():
    async with smtp_server() as serving:
        yield serving


async def send(url, to="ana@example.com", subject="Hello", body="Text\n"):
    return await Mailer(url, "Cobrança <billing@example.com>").send("msg_1", to, subject, body)


@pytest.mark.parametrize(
    "subject",
    [
        "Olá, João 👋",
        "Hi =?utf-8?q?=0D=0ABcc:_eve@example.com?=",
        "Olá " * 40 + "=?utf-8?q?=0A=0Aa_forged_body?=",
        "x" * 1000,
        "Many plain words " * 9 + "end",
    ],
    ids=["accents", "encoded header", "encoded body", "one long word", "folded"],
)
async def test_a_users_text_stays_text(mailbox, subject):
    body = f"{subject}\n.\nQUIT\n"

    assert (await send(mailbox.url, subject=subject, body=body)).status is Status.DELIVERED

    [message] = mailbox.received
    assert set(message) == HEADERS
    assert message["Subject"] == subject
    assert message.get_content().splitlines() == body.splitlines()
    assert message["From"] == "Cobrança <billing@example.com>"
    assert message["Message-ID"] == "<msg_1@example.com>"


@pytest.mark.parametrize(
    ("address", "recipients"),
    [
        ("Ana+Bills@example.com", ["Ana+Bills@example.com"]),
        ("joão@example.com", ["joão@example.com"]),
        ("ana@straße.example", ["ana@xn--strae-oqa.example"]),
        ("group:ana@example.com", ['"group:ana"@example.com']),
        ('"ana"@example.com', ["ana@example.com"]),
        ("a(b)@example.com", ['"a(b)"@example.com']),
        ("ana@example.com(note)", []),
        ("ana@example..com", []),
        ("=?utf-8?q?=0ABcc=3A_eve?=@example.com", []),
    ],
)
async def test_mail_goes_to_exactly_the_address_or_fails_visibly(mailbox, address, recipients):
    result = await send(mailbox.url, address)

    assert mailbox.recipients == recipients
    assert result.status is (Status.DELIVERED if recipients else Status.FAILED)


async def test_only_a_lasting_refusal_of_the_recipient_is_final_and_none_is_quoted():
    async with smtp_server(enable_SMTPUTF8=False) as mailbox:
        results = [await send(mailbox.url, "anaí@example.com")]
        mailbox.refusal = "554 Not for ana@example.com"
        for mailbox.recipient_refusal in ("550 No ana@example.com", "450 Later", None):
            results.append(await send(mailbox.url))

    outcomes = [(each.status, each.status_code) for each in results]
    assert outcomes == [("failed", None), ("failed", 550), ("pending", 450), ("pending", 554)]
    assert "ana" not in str(results)


async def test_the_urls_password_logs_in_but_leaves_the_machine_only_under_tls(monkeypatch):
    logins = []

    def check(server, session, envelope, mechanism, login):
        logins.append(tuple(login))
        return AuthResult(success=True)

    async with smtp_server(authenticator=check, auth_require_tls=False) as mailbox:
        url = mailbox.url.replace("//", "//me%40example.com:p%2Fw@")
        assert (await send(url)).status is Status.DELIVERED
        monkeypatch.setattr("quotum.delivery.mail.sending._LOOPBACK", ())
        assert (await send(url)).status is Status.PENDING

    assert logins == [(b"me@example.com", b"p/w")]


@pytest.mark.parametrize("way", ["tls", "tls_context"], ids=["smtps", "STARTTLS"])
async def test_over_tls_only_a_trusted_server_of_that_name_gets_the_password(
    way, tmp_path, monkeypatch
):
    identity, was_encrypted = Identity(tmp_path), []

    def check(server, session, envelope, mechanism, login):
        was_encrypted.append(bool(server.transport.get_extra_info("ssl_object")))
        return AuthResult(success=True)

    options = {way: identity.server_context(), "authenticator": check, "auth_require_tls": False}
    async with smtp_server(**options) as mailbox:
        url = mailbox.url.replace("//", "//me:secret@")
        untrusted = await send(url)
        monkeypatch.setenv("SSL_CERT_FILE", str(identity.certificate))
        misnamed = await send(url.replace("127.0.0.1", "localhost"))
        assert (await send(url)).status is Status.DELIVERED

    assert (was_encrypted, len(mailbox.received)) == ([True], 1)
    for refused in (untrusted, misnamed):
        assert refused.status is Status.PENDING
        assert "certificate" in str(refused)
