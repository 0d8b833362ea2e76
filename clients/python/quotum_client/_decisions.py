"""Requests for decisions, and what callers get back."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from numbers import Real

from quotum_client._errors import QuotaExceeded
from quotum_client._wire import new_key
from quotum_client.v1 import entitlement_service_pb2 as pb

Items = Mapping[str, int]
Entities = Mapping[str, str]
Properties = Mapping[str, str]

_REASONS = {n: name.removeprefix("DENIAL_REASON_").lower() for name, n in pb.DenialReason.items()}


class Decision:
    """True if the use is allowed."""

    __slots__ = ("_request", "allowed", "response")

    def __init__(
        self, request: pb.CheckAndConsumeRequest, response: pb.CheckAndConsumeResponse
    ) -> None:
        self._request = request
        self.response = response
        """The whole answer."""
        self.allowed = response.allowed

    def __bool__(self) -> bool:
        return self.allowed

    def __repr__(self) -> str:
        return f"<Decision {'allowed' if self.allowed else self._denial().reason}>"

    @property
    def idempotency_key(self) -> str:
        """A refund names the consumption by it."""
        return self._request.idempotency_key

    @property
    def quotas(self) -> Sequence[pb.Quota]:
        return self.response.quotas

    @property
    def related_quotas(self) -> Sequence[pb.Quota]:
        """The pools and caps that the items reach."""
        return self.response.related_quotas

    @property
    def retry_at(self) -> datetime | None:
        """After a denial, when the same request would pass. None if waiting cannot help."""
        if self.response.HasField("retry_at"):
            return self.response.retry_at.ToDatetime(UTC)
        if self.allowed or self.response.waiting_cannot_help:
            return None
        # A server of 0.1.0 says neither.
        quota = self._denied_quota()
        will_fit = quota.HasField("window_end") and self._requested() <= quota.limit
        return quota.window_end.ToDatetime(UTC) if will_fit else None

    @property
    def denial_reason(self) -> pb.DenialReason:
        return self.response.denial_reason

    @property
    def denied_dimension(self) -> str:
        return self.response.denied_dimension

    @property
    def upgrade_plan(self) -> str:
        return self.response.upgrade_plan

    @property
    def packs(self) -> tuple[str, ...]:
        return tuple(self.response.packs)

    @property
    def payment_required(self) -> bool:
        return self.response.payment_required

    @property
    def replayed(self) -> bool:
        return self.response.replayed

    @property
    def would_deny(self) -> bool:
        return self.response.would_deny

    @property
    def reservation_id(self) -> str:
        return self.response.reservation_id

    @property
    def failed_open(self) -> bool:
        return self.response.failed_open

    @property
    def leased(self) -> bool:
        """It was allowed from a lease, so its quotas are estimates and it cannot be refunded."""
        return self.response.leased

    def raise_if_denied(self) -> "Decision":
        if not self.allowed:
            raise self._denial()
        return self

    def _denied_quota(self) -> pb.Quota:
        return denied_quota(self.response)

    def _requested(self) -> int:
        items = self._request.items
        return sum(each.quantity for each in items if each.dimension == self.denied_dimension)

    def _denial(self) -> QuotaExceeded:
        quota = self._denied_quota()
        return QuotaExceeded(
            self._request.tenant_id,
            self.denied_dimension,
            # A newer server may have a reason that this client lacks, and it is still a denial.
            _REASONS.get(self.denial_reason, "limit_exceeded"),
            self._requested(),
            quota.used,
            quota.limit if quota.HasField("limit") else None,
            self.upgrade_plan or None,
            self.payment_required,
            self.retry_at,
            quota.remaining if quota.HasField("remaining") else None,
            quota.entity or None,
            self.packs,
        )


def denied_quota(response: pb.CheckAndConsumeResponse) -> pb.Quota:
    quotas = (*response.quotas, *response.related_quotas)
    return next((q for q in quotas if q.dimension == response.denied_dimension), pb.Quota())


def consumption(
    tenant_id: str,
    items: Items,
    entities: Entities | None,
    properties: Properties | None,
    idempotency_key: str | None,
    dry_run: bool,
    occurred_at: datetime | None,
    reference: str,
    reserve_for: float | timedelta | None,
) -> pb.CheckAndConsumeRequest:
    request = pb.CheckAndConsumeRequest(
        tenant_id=tenant_id,
        idempotency_key=new_key() if idempotency_key is None else idempotency_key,
    )
    for dimension, quantity in _to_send(items).items():
        request.items.add(dimension=dimension, quantity=quantity)
    if entities:
        request.entities.update(entity_ids(entities))
    if properties:
        request.properties.update(property_values(properties))
    if dry_run:
        request.dry_run = True
    if reference:
        request.reference = reference
    if occurred_at is not None:
        request.occurred_at.FromDatetime(aware(occurred_at))
    if reserve_for is not None:
        length = (
            reserve_for if isinstance(reserve_for, timedelta) else timedelta(seconds=reserve_for)
        )
        request.reserve_for.FromTimedelta(length)
    return request


def item_list(items: Items) -> list[pb.Item]:
    return [
        pb.Item(dimension=name, quantity=quantity) for name, quantity in _to_send(items).items()
    ]


def entity_ids(entities: Entities | None) -> dict[str, str]:
    """A copy. Protobuf's own refusal would not say which value is wrong."""
    if not isinstance(entities, Mapping | None):
        raise TypeError('Give the entities by kind, such as {"member": "ana"}.')
    for kind, entity in (entities or {}).items():
        if not isinstance(entity, str):
            raise TypeError(
                f"The id of the {kind!r} must be a string, not {type(entity).__name__}. Pass it"
                " through str(), or leave the kind out if there is none."
            )
    return dict(entities or {})


def property_values(properties: Properties | None) -> dict[str, str]:
    """A copy. Nothing is turned into text here, since 1 and 1.0 would make two groups."""
    if not isinstance(properties, Mapping | None):
        raise TypeError('Give the properties by name, such as {"model": "large"}.')
    for name, value in (properties or {}).items():
        if not isinstance(name, str):
            raise TypeError(f"The name of a property must be a string, which {name!r} is not.")
        if not isinstance(value, str):
            raise TypeError(
                f"The property {name!r} must be a string, not {type(value).__name__}. Pass it"
                " through str(), or leave it out if it has no value."
            )
    return dict(properties or {})


def refuse_fractions(items: Items) -> None:
    for name, quantity in items.items():
        if type(quantity) is not int and isinstance(quantity, Real | Decimal) and quantity % 1:
            raise TypeError(
                f"{quantity} of {name!r} is not a whole number. Count a smaller unit, and give it"
                " a rate with `costs` in the catalog."
            )


def _to_send(items: Items) -> Items:
    """If all are 0 they stay, for the server to refuse: an empty refund would give all back."""
    refuse_fractions(items)
    if 0 not in items.values():
        return items
    return {name: quantity for name, quantity in items.items() if quantity != 0} or items


def aware(moment: datetime) -> datetime:
    if moment.utcoffset() is None:
        raise ValueError("occurred_at needs a time zone, as from datetime.now(UTC).")
    return moment
