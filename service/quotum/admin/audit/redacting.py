"""Keeps secrets, and characters that a terminal would obey, out of a report."""

import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from pydantic import SecretStr

from quotum.base.settings import Settings, listed, revealed

# A shorter one may be an ordinary word, which blanking it everywhere would give away.
MIN_REDACTED = 16
MAX_LINE = 500

_SECRET_SHAPES = re.compile(
    r"qk_[0-9a-f]{32,}|\b[sr]k_(?:live|test)_\w+|whsec_[\w+/=]+|\$aact_[\w:=+/-]+|(?<=://)[^/\s]+(?=@)"
)


def configured_secrets(settings: Settings) -> Iterator[tuple[str, str]]:
    """Each with the name of its variable. Of a URL, only the password is secret."""
    for name, value in settings:
        if not isinstance(value, SecretStr):
            continue
        variable = f"QUOTUM_{name.upper()}"
        if name.endswith("_url"):
            with suppress(ValueError):
                if password := urlsplit(revealed(value)).password:
                    yield variable, unquote(password)
        elif name.endswith("s"):
            yield from ((variable, each) for each in listed(value))
        elif revealed(value):
            yield variable, revealed(value)


class Redactor:
    def __init__(self, settings: Settings) -> None:
        known = (each for _, each in configured_secrets(settings) if len(each) >= MIN_REDACTED)
        self._known = sorted(known, key=len, reverse=True)

    def whole(self, text: str) -> str:
        for secret in self._known:
            text = text.replace(secret, "[secret]")
        text = _SECRET_SHAPES.sub("[secret]", text)
        return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)

    def line(self, text: str) -> str:
        text = self.whole(text)
        return text if len(text) <= MAX_LINE else f"{text[:MAX_LINE]}..."
