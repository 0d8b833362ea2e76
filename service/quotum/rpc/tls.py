"""The server's certificate, which is read again when its files change."""

import ssl
from codecs import BOM_UTF8
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import grpc
import structlog
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from prometheus_client import Gauge

from quotum.base.errors import Invalid
from quotum.base.settings import Settings

_log = structlog.get_logger()
_EXPIRY = Gauge(
    "quotum_tls_certificate_expiry_timestamp_seconds",
    "When the certificate that the server shows expires. 0 without TLS.",
)


class Certificates:
    def __init__(self, certificate: Path, key: Path, client_authorities: Path | None) -> None:
        self._certificate, self._key, self._authorities = certificate, key, client_authorities
        self._last_read: list[bytes] = []
        self._last_problem = ""
        self._load()

    def credentials(self) -> grpc.ServerCredentials:
        _EXPIRY.set_function(self._expiry)
        self._served = self._newest
        return grpc.dynamic_ssl_server_credentials(
            self._served,
            self._renewed,  # type: ignore[arg-type]  # The stubs leave out that it may be None.
            require_client_authentication=self._authorities is not None,
        )

    def for_http(self) -> ssl.SSLContext:
        """A client's certificate is optional, since probes and gateways have none."""

        first = newest = self._context()
        made_for = self._newest

        def renew(connection: ssl.SSLSocket | ssl.SSLObject, *_: object) -> None:
            nonlocal newest, made_for
            self._reload()
            if made_for is not self._newest:
                with suppress(OSError):  # The files have changed again.
                    newest, made_for = self._context(), self._newest
            connection.context = newest

        first.sni_callback = renew
        return first

    def _context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self._certificate, self._key)
        if self._authorities:
            context.load_verify_locations(self._authorities)
            context.verify_mode = ssl.CERT_OPTIONAL
        return context

    def _renewed(self) -> grpc.ServerCertificateConfiguration | None:
        """gRPC asks before each handshake. None keeps what it has."""
        self._reload()
        if self._served is self._newest:
            return None
        self._served = self._newest
        return self._served

    def _expiry(self) -> float:
        """It looks at the files itself, so that a renewal ends the alert on an idle server too."""
        self._reload()
        return self._expires_at.timestamp()

    def _reload(self) -> None:
        """The old files stay in use while the new are unusable, as when a pair is half new."""
        try:
            self._load()
        except Invalid as error:
            if error.message != self._last_problem:
                _log.error("kept the old certificate", cause=error.message)
            self._last_problem = error.message

    def _load(self) -> None:
        certificate, key, authorities = contents = [
            _read("QUOTUM_TLS_CERT", self._certificate),
            _read("QUOTUM_TLS_KEY", self._key),
            _read("QUOTUM_TLS_CLIENT_CA", self._authorities) if self._authorities else b"",
        ]
        if contents == self._last_read:
            return
        own = _certificates_in("QUOTUM_TLS_CERT", certificate)[0]
        _check_pair(own, key)
        if self._authorities:
            _certificates_in("QUOTUM_TLS_CLIENT_CA", authorities)
        self._newest = grpc.ssl_server_certificate_configuration(
            [(key, certificate)], authorities or None
        )
        self._expires_at = own.not_valid_after_utc
        self._last_read, self._last_problem = contents, ""


def certificates_of(settings: Settings) -> Certificates | None:
    if not (settings.tls_cert and settings.tls_key):
        return None
    return Certificates(settings.tls_cert, settings.tls_key, settings.tls_client_ca)


def _certificates_in(variable: str, pem: bytes) -> list[x509.Certificate]:
    try:
        return x509.load_pem_x509_certificates(pem)
    except ValueError:
        raise _invalid(f"{variable} must be a PEM file of certificates.") from None


def _check_pair(certificate: x509.Certificate, pem: bytes) -> None:
    """gRPC would only say that it cannot bind the port, or start and fail every handshake."""
    try:
        key = load_pem_private_key(pem, password=None).public_key()
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise _invalid("QUOTUM_TLS_KEY must be a PEM file of a key, with no passphrase.") from None
    is_rsa = certificate.public_key_algorithm_oid == x509.PublicKeyAlgorithmOID.RSAES_PKCS1_v1_5
    curve = key.curve if isinstance(key, ec.EllipticCurvePublicKey) else None
    if not (is_rsa or isinstance(curve, ec.SECP256R1 | ec.SECP384R1)):
        raise _invalid(
            "gRPC's clients cannot use this kind of key. Have QUOTUM_TLS_CERT issued for an RSA,"
            " P-256 or P-384 key."
        )
    if certificate.public_key() != key:
        raise _invalid(
            "QUOTUM_TLS_CERT must start with the certificate of QUOTUM_TLS_KEY, before its chain."
        )
    if (end := certificate.not_valid_after_utc) < datetime.now(UTC):
        raise _invalid(f"QUOTUM_TLS_CERT expired on {end:%Y-%m-%d at %H:%M} UTC. Renew it.")


def _read(variable: str, path: Path) -> bytes:
    try:
        return path.read_bytes().removeprefix(BOM_UTF8)
    except OSError as error:
        # Not the path, which may be a key that was pasted in its place.
        raise _invalid(
            f"{variable} must be the path of a file that Quotum can read: {error.strerror}."
        ) from None


def _invalid(message: str) -> Invalid:
    return Invalid("INVALID_SETTING", message)
