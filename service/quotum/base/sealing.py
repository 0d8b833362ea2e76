"""Encrypts the secrets that Quotum must be able to read back."""

import base64
import hashlib

from cryptography.fernet import Fernet, InvalidToken, MultiFernet

from quotum.base.errors import Refused
from quotum.base.settings import Settings, listed


class Sealer:
    """The first key seals, and any of them opens."""

    def __init__(self, settings: Settings) -> None:
        digests = (
            hashlib.sha256(key.encode()).digest() for key in listed(settings.encryption_keys)
        )
        self._keys = [Fernet(base64.urlsafe_b64encode(digest)) for digest in digests]

    def seal(self, secret: str) -> str:
        return self._cipher().encrypt(secret.encode()).decode()

    def open(self, sealed: str) -> str:
        try:
            return self._cipher().decrypt(sealed).decode()
        except InvalidToken:
            raise Refused(
                "WRONG_ENCRYPTION_KEY",
                "None of QUOTUM_ENCRYPTION_KEYS opens this secret. Add the key that sealed it, or"
                " rotate the secret.",
            ) from None

    def require_key(self) -> None:
        if not self._keys:
            raise no_encryption_key()

    def _cipher(self) -> MultiFernet:
        self.require_key()
        return MultiFernet(self._keys)


def no_encryption_key() -> Refused:
    return Refused(
        "NO_ENCRYPTION_KEY",
        "Set QUOTUM_ENCRYPTION_KEYS on servers and workers, for example to the output of"
        " `openssl rand -hex 32`.",
    )
