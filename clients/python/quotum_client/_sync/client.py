# Generated from _async/client.py by `make stubs`. Edit that file.
"""The calls that a program makes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial
from typing import Any, Self

from quotum_client._base import BaseClient
from quotum_client._cache import Entry, Feature, Named, named
from quotum_client._decisions import (
    Decision,
    Entities,
    Items,
    Properties,
    aware,
    consumption,
    denied_quota,
    entity_ids,
    item_list,
    property_values,
)
from quotum_client._errors import QuotumError, Unavailable
from quotum_client._reservations import (
    HOLD_FOR,
    Hold,
    Reservation,
    excess_error,
    excess_usage,
    settlement,
)
from quotum_client._sync import runtime
from quotum_client._sync.batcher import Batcher
from quotum_client._sync.holder import Holder
from quotum_client._sync.reader import Reader
from quotum_client._sync.renewer import Renewer
from quotum_client._sync.runtime import Answer
from quotum_client._sync.transport import attempt, persist
from quotum_client._wire import RECORD, SETTLE, Method
from quotum_client.v1 import entitlement_service_pb2 as pb


class Client(BaseClient):
    """Share one client: concurrent calls then share batches.

    An AsyncClient serves the tasks of one event loop. A Client serves threads, and is to be used
    only after any fork.
    """

    _grpc = runtime.GRPC

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Leases are reported and given back. Calls that are still under way fail."""
        self._renewer.close()
        channels = self._replicas.close()
        self._reader.close()
        for channel in channels if self._owns_channels else ():
            channel.close()

    def check_and_consume(
        self,
        tenant_id: str,
        items: Items,
        *,
        entities: Entities | None = None,
        properties: Properties | None = None,
        idempotency_key: str | None = None,
        dry_run: bool = False,
        occurred_at: datetime | None = None,
        reference: str = "",
        reserve_for: float | timedelta | None = None,
        timeout: float | None = None,
        fail_open: bool | None = None,
    ) -> Decision:
        """Uses all of the items or none. A denial is a false Decision, not an error."""
        may_lease = self._leased and not (dry_run or reference or occurred_at)
        if may_lease and idempotency_key is None and reserve_for is None:
            return self._decide_leased(tenant_id, items, entities, properties, timeout, fail_open)
        request = consumption(
            tenant_id,
            items,
            entities,
            properties,
            idempotency_key,
            dry_run,
            occurred_at,
            reference,
            reserve_for,
        )
        return Decision(request, self._decide(request, timeout, fail_open))

    def consume(
        self,
        tenant_id: str,
        items: Items,
        *,
        entities: Entities | None = None,
        properties: Properties | None = None,
        idempotency_key: str | None = None,
        occurred_at: datetime | None = None,
        reference: str = "",
        timeout: float | None = None,
        fail_open: bool | None = None,
    ) -> Decision:
        """The same, but a denial raises QuotaExceeded."""
        if self._leased and idempotency_key is None and not (reference or occurred_at):
            decision = self._decide_leased(
                tenant_id, items, entities, properties, timeout, fail_open
            )
        else:
            request = consumption(
                tenant_id,
                items,
                entities,
                properties,
                idempotency_key,
                False,
                occurred_at,
                reference,
                None,
            )
            decision = Decision(request, self._decide(request, timeout, fail_open))
        return decision if decision.allowed else decision.raise_if_denied()

    @contextmanager
    def reserve(
        self,
        tenant_id: str,
        items: Items,
        *,
        entities: Entities | None = None,
        properties: Properties | None = None,
        reserve_for: float | timedelta = 300,
        record_excess: bool = False,
        idempotency_key: str | None = None,
        reference: str = "",
        timeout: float | None = None,
        fail_open: bool | None = None,
    ) -> Iterator[Reservation]:
        """Holds the items while the block runs, or raises QuotaExceeded.

        It then settles at what `use` was told. If that was not called, it keeps all, or gives all
        back if the block raised. With `record_excess`, use above what was reserved is counted too.
        """
        request = consumption(
            tenant_id,
            items,
            entities,
            properties,
            idempotency_key,
            False,
            None,
            reference,
            reserve_for,
        )
        decision = Decision(request, self._decide(request, timeout, fail_open))
        reservation = Reservation(tenant_id, items, decision.raise_if_denied(), record_excess)
        # What was used must be counted, even if the caller is cancelled meanwhile.
        try:
            yield reservation
        except BaseException as failure:
            try:
                runtime.shield(self._settle(reservation, timeout, has_failed=True))
            except (QuotumError, ValueError) as error:
                # The block's own error matters more, and an unsettled reservation lapses.
                failure.add_note(f"Its reservation did not end well either: {error}")
            raise
        runtime.shield(self._settle(reservation, timeout, has_failed=False))

    @contextmanager
    def hold(
        self,
        tenant_id: str,
        items: Items,
        *,
        entities: Entities | None = None,
        properties: Properties | None = None,
        reference: str = "",
        timeout: float | None = None,
        fail_open: bool | None = None,
    ) -> Iterator[Hold]:
        """Holds units of a stock for as long as the block runs, or raises QuotaExceeded.

        They are always given back. If the process dies, they free up within a minute.
        """
        items, entities, properties = dict(items), entity_ids(entities), property_values(properties)

        def reserve() -> Decision:
            request = consumption(
                tenant_id, items, entities, properties, None, False, None, reference, HOLD_FOR
            )
            response = self._decide(request, timeout, fail_open)
            return Decision(request, response).raise_if_denied()

        asked_at = time.monotonic()
        hold = Hold(reserve(), asked_at)
        with runtime.alongside(Holder(hold, reserve, partial(self._call, timeout=timeout)).run):
            yield hold

    def release(
        self,
        tenant_id: str,
        items: Items,
        *,
        entities: Entities | None = None,
        idempotency_key: str | None = None,
        reference: str = "",
        timeout: float | None = None,
    ) -> pb.ReleaseResponse:
        """Gives back units of a stock."""
        response: pb.ReleaseResponse = self.entitlements.Release(
            tenant_id=tenant_id,
            items=item_list(items),
            entities=entity_ids(entities),
            idempotency_key=idempotency_key,
            reference=reference,
            timeout=timeout,
        )
        return response

    def refund(
        self,
        tenant_id: str,
        consumption_key: str,
        items: Items | None = None,
        *,
        idempotency_key: str | None = None,
        timeout: float | None = None,
    ) -> pb.RefundResponse:
        """Undoes a consumption, whole unless items are given."""
        response: pb.RefundResponse = self.entitlements.Refund(
            tenant_id=tenant_id,
            consumption_key=consumption_key,
            items=item_list(items or {}),
            idempotency_key=idempotency_key,
            timeout=timeout,
        )
        return response

    def record_usage(
        self,
        tenant_id: str,
        items: Items,
        *,
        entities: Entities | None = None,
        properties: Properties | None = None,
        idempotency_key: str | None = None,
        occurred_at: datetime | None = None,
        timeout: float | None = None,
    ) -> pb.RecordUsageResponse:
        """Counts what has already happened, even past the limit."""
        response: pb.RecordUsageResponse = self.entitlements.RecordUsage(
            tenant_id=tenant_id,
            items=item_list(items),
            entities=entity_ids(entities),
            properties=property_values(properties),
            idempotency_key=idempotency_key,
            occurred_at=occurred_at and aware(occurred_at),
            timeout=timeout,
        )
        return response

    def get_entitlements(
        self, tenant_id: str, *, entities: Entities | None = None, timeout: float | None = None
    ) -> pb.GetEntitlementsResponse:
        """From the cache, if its usage is no older than `max_usage_age`.

        Caps with `per` are there only for the entities named.
        """
        who = named(entities)
        entry = self._cache.fresh(tenant_id, True, who)
        entry = entry or self._read(tenant_id, True, timeout, who)
        return entry.response()

    def feature(self, tenant_id: str, name: str, *, timeout: float | None = None) -> Feature | None:
        """Its value, from the cache. None if the tenant does not have it."""
        entry = self._cache.fresh(tenant_id, False) or self._read(tenant_id, False, timeout)
        return entry.features.get(name)

    def has_feature(self, tenant_id: str, name: str, *, timeout: float | None = None) -> bool:
        """Whether it is there, and is not false, 0 or empty.

        A name that no plan has is logged as a warning, once.
        """
        entry = self._cache.fresh(tenant_id, False) or self._read(tenant_id, False, timeout)
        return self._cache.has_feature(entry, name)

    def _set_up(self) -> None:
        self._batcher = Batcher(self._replicas, self._max_queued)
        self._reader = Reader(self._replicas, self._cache)
        self._renewer = Renewer(self._replicas, self._leased, self._timeout)

    def _decide_leased(
        self,
        tenant_id: str,
        items: Items,
        entities: Entities | None,
        properties: Properties | None,
        timeout: float | None,
        fail_open: bool | None,
    ) -> Decision:
        """From a lease if it can be, and otherwise at the server."""
        renewer, who = self._renewer, named(entities) if entities else ()
        notes = tuple(sorted(property_values(properties).items())) if properties else ()
        # Before anything is spent, since the caller may be cancelled meanwhile.
        if time.monotonic() > renewer.turns.ends:
            renewer.turns.give_way()
        if (decision := renewer.leases.spend(tenant_id, items, who, notes)) is not None:
            return decision
        request = consumption(tenant_id, items, entities, properties, None, False, None, "", None)
        response = self._decide(request, timeout, fail_open)
        if response.allowed and not (response.failed_open or response.would_deny):
            renewer.leases.note_allowed(tenant_id, items, who, notes)
        return Decision(request, response)

    def _decide(
        self, request: pb.CheckAndConsumeRequest, timeout: float | None, fail_open: bool | None
    ) -> pb.CheckAndConsumeResponse:
        may_fail_open = self._may_fail_open(request, fail_open)
        deadline = self._deadline(timeout, may_fail_open)
        send, asked_at = partial(self._batcher.decide, request, deadline), time.monotonic()
        try:
            response = persist(send, deadline)
            if self._leased and not (response.allowed or request.dry_run):
                quota, give_back = denied_quota(response), self._renewer.give_back
                if quota.reserved and give_back(request.tenant_id, quota, asked_at, deadline):
                    response = self._ask_again(send, deadline, response, may_fail_open)
            return response
        except QuotumError as error:
            return self._without_answer(request, error, may_fail_open)
        finally:
            self._cache.note_use(request.tenant_id)

    def _ask_again(
        self, send: runtime.Send[Answer], deadline: float, denial: Answer, may_fail_open: bool
    ) -> Answer:
        """What the server has just denied never fails open."""
        try:
            return persist(send, deadline)
        except Unavailable:
            if may_fail_open:
                return denial
            raise

    def _call(self, method: Method, request: Any, timeout: float | None) -> Any:
        deadline = self._deadline(timeout)
        send = partial(attempt, self._replicas, method, request, deadline)
        try:
            return persist(send, deadline, None if method.can_repeat else 1)
        finally:
            self._note_call(method, request)

    def _read(
        self, tenant_id: str, with_usage: bool, timeout: float | None, who: Named = ()
    ) -> Entry:
        has_fallback = self._cache.stale(tenant_id, who) is not None
        deadline = self._deadline(timeout, has_fallback)
        self._reader.keep_watching()
        fetch = partial(self._reader.fetch, tenant_id, who, with_usage, deadline)
        try:
            return persist(fetch, deadline, len(self._replicas) if has_fallback else None)
        except Unavailable:
            if entry := self._cache.stale(tenant_id, who):
                return entry
            raise

    def _settle(self, reservation: Reservation, timeout: float | None, *, has_failed: bool) -> Any:
        if reservation.decision.failed_open:
            return
        self._call(SETTLE, settlement(reservation, has_failed=has_failed), timeout)
        if excess := excess_usage(reservation):
            try:
                self._call(RECORD, excess, timeout)
            except QuotumError as error:
                raise excess_error(reservation, excess.idempotency_key, error) from error
