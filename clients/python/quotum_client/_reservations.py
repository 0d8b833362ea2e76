"""What `reserve` and `hold` give to their blocks, and the requests that follow from it."""

import time
from datetime import timedelta

from grpc import StatusCode

from quotum_client._decisions import Decision, Items, item_list, refuse_fractions
from quotum_client._errors import QuotumError
from quotum_client.v1 import entitlement_service_pb2 as pb

# A dead process's units are free within a minute, and a live one's outlast a short outage.
HOLD_FOR = timedelta(seconds=50)
EXTEND_EVERY_SECONDS: float = 10


class Reservation:
    """Units that are held while a block runs."""

    def __init__(
        self, tenant_id: str, held: Items, decision: Decision, record_excess: bool = False
    ) -> None:
        self.decision = decision
        self._tenant_id = tenant_id
        self._held = {name: quantity for name, quantity in held.items() if quantity}
        self._records_excess = record_excess
        self._used: dict[str, int] | None = None

    def use(self, items: Items) -> None:
        """Says what has been used so far. That much is kept, even if the block then fails."""
        refuse_fractions(items)
        self._used = {**(self._used or {}), **{name: max(int(n), 0) for name, n in items.items()}}
        for name, quantity in items.items():
            if quantity < 0:
                raise ValueError(f"{quantity} of {name!r} is below 0. Give the total used so far.")
        if not self._records_excess and self._excess().keys() & items.keys():
            raise ValueError(
                f"{self._uncounted()} Reserve more, pass record_excess=True, or count the rest"
                " with record_usage."
            )

    def _excess(self) -> Items:
        over = {name: n - self._held.get(name, 0) for name, n in (self._used or {}).items()}
        return {name: quantity for name, quantity in over.items() if quantity > 0}

    def _uncounted(self) -> str:
        listed = ", ".join(f"{quantity} of {name!r}" for name, quantity in self._excess().items())
        return f"The use is not within what was reserved. Left uncounted: {listed}."


class Hold:
    """Units of a stock that are held while a block runs, however long."""

    def __init__(self, decision: Decision, asked_at: float) -> None:
        self.decision = decision
        self._reservation_id = decision.reservation_id
        self._extended_at = asked_at

    @property
    def is_held(self) -> bool:
        """False while the block runs without its units, as after a long outage."""
        age = time.monotonic() - self._extended_at
        return bool(self._reservation_id) and age < HOLD_FOR.total_seconds()


def settlement(reservation: Reservation, *, has_failed: bool) -> pb.SettleReservationRequest:
    held, used = reservation._held, reservation._used
    if used is None:
        used = {} if has_failed else held
    return pb.SettleReservationRequest(
        tenant_id=reservation._tenant_id,
        reservation_id=reservation.decision.reservation_id,
        items=item_list({name: min(used.get(name, 0), most) for name, most in held.items()}),
    )


def excess_usage(reservation: Reservation) -> pb.RecordUsageRequest | None:
    if not (reservation._records_excess and reservation._excess()):
        return None
    return pb.RecordUsageRequest(
        tenant_id=reservation._tenant_id,
        # A block that runs again under its own key gets the same reservation, and counts this once.
        idempotency_key=f"{reservation.decision.reservation_id}:excess",
        items=item_list(reservation._excess()),
        reference=reservation.decision._request.reference,
        entities=reservation.decision._request.entities,
        properties=reservation.decision._request.properties,
    )


def excess_error(reservation: Reservation, key: str, error: QuotumError) -> Exception:
    uncounted = reservation._uncounted()
    if error.code is StatusCode.PERMISSION_DENIED:
        return ValueError(f"{uncounted} record_excess needs an API key with the scope record.")
    told = type(error)(error.code, error.reason, f"{error.message} {uncounted}")
    told.idempotency_key = key
    return told
