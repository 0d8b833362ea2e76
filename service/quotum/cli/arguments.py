"""Checks that only a command line needs."""

from quotum.base.errors import Invalid


def text(name: str, value: str) -> str:
    """An argument may hold any bytes, and Postgres takes only UTF-8."""
    try:
        value.encode()
    except UnicodeEncodeError:
        raise Invalid("INVALID_FIELD", f"{name} is not valid UTF-8.") from None
    return value
