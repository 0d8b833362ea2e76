"""Errors meant for a user: each has a stable reason, and a message that is safe to show."""


class QuotumError(Exception):
    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason
        self.message = message


class Invalid(QuotumError):
    """The input is malformed, names an unknown dimension or plan, or passes a stated limit."""


class NotFound(QuotumError):
    """The tenant or resource does not exist."""


class Conflict(QuotumError):
    """The id or idempotency key is already taken."""


class Refused(QuotumError):
    """The input is well formed, but the present state does not allow it."""


class RefusedOnRecord(Refused):
    """A refusal that has been logged, so its transaction commits all the same."""


class Unauthenticated(QuotumError):
    """The credential is missing or wrong."""


class Forbidden(QuotumError):
    """The credential is good, but does not reach this far."""


class Unavailable(QuotumError):
    """The database is away or the server is full. Retrying with the same key is safe."""
