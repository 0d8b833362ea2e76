# Generated from _async/renewer.py by `make stubs`. Edit that file.
"""Keeps a client's leases renewed, beside its callers."""

import logging
import os
import time
from collections.abc import Collection
from functools import partial
from weakref import WeakSet

from quotum_client._errors import QuotumError, Unavailable
from quotum_client._leases import REPORT_SECONDS, Leases
from quotum_client._replicas import ATTEMPT_SECONDS, Replicas
from quotum_client._sync import runtime
from quotum_client._sync.transport import attempt, persist
from quotum_client._wire import RENEW_LEASES
from quotum_client.v1 import entitlement_service_pb2 as pb

RETRY_SECONDS = 0.2
# How long a denied call waits for this client's own blocks to be given back.
GIVE_BACK_SECONDS = 1

_log = logging.getLogger("quotum_client")
_all: "WeakSet[Renewer]" = WeakSet()


class Renewer:
    def __init__(self, replicas: Replicas, dimensions: Collection[str], timeout: float) -> None:
        self._replicas = replicas
        self._dimensions = dimensions
        self._timeout = timeout
        self.start_afresh()
        _all.add(self)

    def start_afresh(self) -> None:
        self.leases = Leases(self._dimensions, self._wake)
        self.turns = runtime.Turns()
        self._woken = runtime.Event()
        self._running: runtime.Background | None = None
        self._is_closing = self._was_refused = False

    def close(self) -> None:
        """Reports everything, and gives back the rest."""
        self.leases.end_all(for_good=True)
        self._is_closing = True
        self._woken.set()
        if self._running:
            self._running.finish()

    def give_back(self, tenant_id: str, quota: pb.Quota, asked_at: float, deadline: float) -> bool:
        """Whether a call that this quota denied may have lacked only this client's own blocks."""
        ending = self.leases.end(tenant_id, quota)
        give_up_at = min(time.monotonic() + GIVE_BACK_SECONDS, deadline)
        while not all(lease.is_gone for lease in ending) and time.monotonic() < give_up_at:
            runtime.sleep(0.002)
        return self.leases.given_back_at > asked_at

    def _wake(self) -> None:
        self._woken.set()
        self._running = self._running or runtime.Background(self._run, self.close)

    def _run(self) -> None:
        report_at = time.monotonic() + REPORT_SECONDS
        try:
            while not self._is_closing:
                due = report_at if self.leases else time.monotonic() + 60
                self.turns.expect_renewal(due)
                runtime.is_set_within(self._woken, max(due - time.monotonic(), 0))
                self._woken.clear()
                if is_report := time.monotonic() >= report_at:
                    report_at = time.monotonic() + REPORT_SECONDS
                try:
                    self._renew(time.monotonic() + ATTEMPT_SECONDS, is_report=is_report)
                except QuotumError as error:
                    self._note(error)
                    report_at = 0
                    runtime.sleep(RETRY_SECONDS if isinstance(error, Unavailable) else 1)
        finally:
            self._end_all()

    def _renew(self, deadline: float, *, is_report: bool) -> None:
        sent_at = time.monotonic()
        leases, request = self.leases.renewal(is_report=is_report)
        if leases:
            response = attempt(self._replicas, RENEW_LEASES, request, deadline)
            self.leases.accept(leases, request, response, sent_at)

    def _note(self, error: QuotumError) -> None:
        if not isinstance(error, Unavailable):
            self.leases.refused()
            if not self._was_refused:
                _log.warning(
                    "Quotum refuses this client's leases, so it decides each call: %s", error
                )
            self._was_refused = True

    def _end_all(self) -> None:
        self.leases.end_all(for_good=True)
        deadline = time.monotonic() + self._timeout
        try:
            while self.leases:
                persist(partial(self._renew, deadline, is_report=True), deadline)
        except QuotumError as error:
            _log.warning(
                "%d leases could not be ended. Their blocks stay counted, and are not billed: %s",
                len(self.leases),
                error,
            )


def _forget_the_parents_blocks() -> None:
    for renewer in _all:
        renewer.start_afresh()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_the_parents_blocks)
