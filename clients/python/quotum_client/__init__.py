"""The Python client for Quotum. Generated messages and stubs are in `quotum_client.v1`."""

from quotum_client._async.client import AsyncClient
from quotum_client._decisions import Decision
from quotum_client._errors import QuotaExceeded, QuotumError, Unavailable
from quotum_client._reservations import Hold, Reservation
from quotum_client._sync.client import Client

__all__ = [
    "AsyncClient",
    "Client",
    "Decision",
    "Hold",
    "QuotaExceeded",
    "QuotumError",
    "Reservation",
    "Unavailable",
]
