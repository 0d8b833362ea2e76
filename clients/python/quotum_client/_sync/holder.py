# Generated from _async/holder.py by `make stubs`. Edit that file.
"""Keeps the units of a `hold` block reserved, and gives them back."""

import logging
import time
from collections.abc import Callable
from typing import Any

from quotum_client import _reservations
from quotum_client._decisions import Decision
from quotum_client._errors import QuotaExceeded, QuotumError
from quotum_client._reservations import HOLD_FOR, Hold
from quotum_client._sync import runtime
from quotum_client._wire import EXTEND, SETTLE
from quotum_client.v1 import entitlement_service_pb2 as pb

_CANNOT_BE_EXTENDED = ("RESERVATION_LAPSED", "RESERVATION_TOO_LONG")

_log = logging.getLogger("quotum_client")


class Holder:
    def __init__(
        self, hold: Hold, reserve: runtime.Send[Decision], call: Callable[..., Any]
    ) -> None:
        self._hold = hold
        self._tenant_id = hold.decision._request.tenant_id
        self._reserve = reserve
        self._call = call

    def run(self, ended: runtime.Event) -> None:
        """It alone touches the reservation, so no renewal can come after the giving back."""
        try:
            while not runtime.is_set_within(ended, _reservations.EXTEND_EVERY_SECONDS):
                try:
                    self._renew()
                except (QuotumError, QuotaExceeded) as error:
                    _log.warning("A hold was not renewed, and will be tried again: %s", error)
        finally:
            try:
                self._give_back()
            except QuotumError as error:
                _log.warning("A hold was not given back, and will lapse: %s", error)

    def _renew(self) -> None:
        hold, asked_at = self._hold, time.monotonic()
        if not (hold._reservation_id and self._extend()):
            self._give_back()
            hold._reservation_id = (self._reserve()).reservation_id
        hold._extended_at = asked_at

    def _extend(self) -> bool:
        request = pb.ExtendReservationRequest(
            tenant_id=self._tenant_id,
            reservation_id=self._hold._reservation_id,
            reserve_for=HOLD_FOR,
        )
        try:
            self._call(EXTEND, request)
        except QuotumError as error:
            if error.reason not in _CANNOT_BE_EXTENDED:
                raise
            return False
        return True

    def _give_back(self) -> None:
        if not self._hold._reservation_id:
            return
        request = pb.SettleReservationRequest(
            tenant_id=self._tenant_id, reservation_id=self._hold._reservation_id
        )
        self._hold._reservation_id = ""
        try:
            self._call(SETTLE, request)
        except QuotumError as error:
            if error.reason != "RESERVATION_LAPSED":
                raise
