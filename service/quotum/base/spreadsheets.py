"""Keeps users' text in a CSV file from being run as a formula."""

import re
import unicodedata

_PLAIN = re.compile(r"([A-Za-z0-9][^;\t\r\n]*)?")


def as_text(text: str) -> str:
    """A spreadsheet that splits on semicolons, as Brazil's do, sees no quoted field after the first
    column. A cell can then begin after any separator or line break in the text."""
    if _PLAIN.fullmatch(text):
        return text
    parts = re.split(r"(?<=[;\t\r\n])", text)
    text = "".join(f"'{part}" if _is_formula(part) else part for part in parts)
    return f"'{text}" if text.startswith(("\t", "\r", "\n")) else text


def _is_formula(text: str) -> bool:
    """Even after spaces or quotes, or in a full-width form."""
    return bool(re.match(r'[\s"]*[=+\-@]', unicodedata.normalize("NFKC", text)))
