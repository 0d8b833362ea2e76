import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from quotum_client.v1 import adjustments_pb2 as _adjustments_pb2
from quotum_client.v1 import entitlement_service_pb2 as _entitlement_service_pb2
from quotum_client.v1 import subscription_service_pb2 as _subscription_service_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ExplainTenantRequest(_message.Message):
    __slots__ = ("tenant_id", "entry_count")
    TENANT_ID_FIELD_NUMBER: _ClassVar[int]
    ENTRY_COUNT_FIELD_NUMBER: _ClassVar[int]
    tenant_id: str
    entry_count: int
    def __init__(self, tenant_id: _Optional[str] = ..., entry_count: _Optional[int] = ...) -> None: ...

class ExplainTenantResponse(_message.Message):
    __slots__ = ("entitlements", "subscription", "limits", "overrides", "entries", "entity_caps", "budgets", "is_truncated", "leases", "has_more_leases")
    ENTITLEMENTS_FIELD_NUMBER: _ClassVar[int]
    SUBSCRIPTION_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    OVERRIDES_FIELD_NUMBER: _ClassVar[int]
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    ENTITY_CAPS_FIELD_NUMBER: _ClassVar[int]
    BUDGETS_FIELD_NUMBER: _ClassVar[int]
    IS_TRUNCATED_FIELD_NUMBER: _ClassVar[int]
    LEASES_FIELD_NUMBER: _ClassVar[int]
    HAS_MORE_LEASES_FIELD_NUMBER: _ClassVar[int]
    entitlements: _entitlement_service_pb2.GetEntitlementsResponse
    subscription: _subscription_service_pb2.Subscription
    limits: _containers.RepeatedCompositeFieldContainer[LimitExplanation]
    overrides: _containers.RepeatedCompositeFieldContainer[_adjustments_pb2.Override]
    entries: _containers.RepeatedCompositeFieldContainer[LedgerEntry]
    entity_caps: _containers.RepeatedCompositeFieldContainer[EntityCap]
    budgets: _containers.RepeatedCompositeFieldContainer[Budget]
    is_truncated: bool
    leases: _containers.RepeatedCompositeFieldContainer[Lease]
    has_more_leases: bool
    def __init__(self, entitlements: _Optional[_Union[_entitlement_service_pb2.GetEntitlementsResponse, _Mapping]] = ..., subscription: _Optional[_Union[_subscription_service_pb2.Subscription, _Mapping]] = ..., limits: _Optional[_Iterable[_Union[LimitExplanation, _Mapping]]] = ..., overrides: _Optional[_Iterable[_Union[_adjustments_pb2.Override, _Mapping]]] = ..., entries: _Optional[_Iterable[_Union[LedgerEntry, _Mapping]]] = ..., entity_caps: _Optional[_Iterable[_Union[EntityCap, _Mapping]]] = ..., budgets: _Optional[_Iterable[_Union[Budget, _Mapping]]] = ..., is_truncated: _Optional[bool] = ..., leases: _Optional[_Iterable[_Union[Lease, _Mapping]]] = ..., has_more_leases: _Optional[bool] = ...) -> None: ...

class Lease(_message.Message):
    __slots__ = ("id", "holder", "dimension", "held", "reported", "renewed_at", "lapsed", "postings")
    ID_FIELD_NUMBER: _ClassVar[int]
    HOLDER_FIELD_NUMBER: _ClassVar[int]
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    HELD_FIELD_NUMBER: _ClassVar[int]
    REPORTED_FIELD_NUMBER: _ClassVar[int]
    RENEWED_AT_FIELD_NUMBER: _ClassVar[int]
    LAPSED_FIELD_NUMBER: _ClassVar[int]
    POSTINGS_FIELD_NUMBER: _ClassVar[int]
    id: str
    holder: str
    dimension: str
    held: int
    reported: int
    renewed_at: _timestamp_pb2.Timestamp
    lapsed: bool
    postings: _containers.RepeatedCompositeFieldContainer[Posting]
    def __init__(self, id: _Optional[str] = ..., holder: _Optional[str] = ..., dimension: _Optional[str] = ..., held: _Optional[int] = ..., reported: _Optional[int] = ..., renewed_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., lapsed: _Optional[bool] = ..., postings: _Optional[_Iterable[_Union[Posting, _Mapping]]] = ...) -> None: ...

class EntityCap(_message.Message):
    __slots__ = ("dimension", "caps", "per", "limit", "budget")
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    CAPS_FIELD_NUMBER: _ClassVar[int]
    PER_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    dimension: str
    caps: str
    per: str
    limit: int
    budget: int
    def __init__(self, dimension: _Optional[str] = ..., caps: _Optional[str] = ..., per: _Optional[str] = ..., limit: _Optional[int] = ..., budget: _Optional[int] = ...) -> None: ...

class Budget(_message.Message):
    __slots__ = ("dimension", "entity", "limit")
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    ENTITY_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    dimension: str
    entity: str
    limit: int
    def __init__(self, dimension: _Optional[str] = ..., entity: _Optional[str] = ..., limit: _Optional[int] = ...) -> None: ...

class LimitExplanation(_message.Message):
    __slots__ = ("quota", "observed", "sources", "holds", "spent_by", "binding_cap", "unreported")
    QUOTA_FIELD_NUMBER: _ClassVar[int]
    OBSERVED_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    HOLDS_FIELD_NUMBER: _ClassVar[int]
    SPENT_BY_FIELD_NUMBER: _ClassVar[int]
    BINDING_CAP_FIELD_NUMBER: _ClassVar[int]
    UNREPORTED_FIELD_NUMBER: _ClassVar[int]
    quota: _entitlement_service_pb2.Quota
    observed: bool
    sources: _containers.RepeatedCompositeFieldContainer[LimitSource]
    holds: _containers.RepeatedCompositeFieldContainer[Hold]
    spent_by: _containers.RepeatedCompositeFieldContainer[Spending]
    binding_cap: BindingCap
    unreported: str
    def __init__(self, quota: _Optional[_Union[_entitlement_service_pb2.Quota, _Mapping]] = ..., observed: _Optional[bool] = ..., sources: _Optional[_Iterable[_Union[LimitSource, _Mapping]]] = ..., holds: _Optional[_Iterable[_Union[Hold, _Mapping]]] = ..., spent_by: _Optional[_Iterable[_Union[Spending, _Mapping]]] = ..., binding_cap: _Optional[_Union[BindingCap, _Mapping]] = ..., unreported: _Optional[str] = ...) -> None: ...

class Spending(_message.Message):
    __slots__ = ("dimension", "amount")
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    AMOUNT_FIELD_NUMBER: _ClassVar[int]
    dimension: str
    amount: str
    def __init__(self, dimension: _Optional[str] = ..., amount: _Optional[str] = ...) -> None: ...

class BindingCap(_message.Message):
    __slots__ = ("dimension", "usable", "is_budget")
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    USABLE_FIELD_NUMBER: _ClassVar[int]
    IS_BUDGET_FIELD_NUMBER: _ClassVar[int]
    dimension: str
    usable: str
    is_budget: bool
    def __init__(self, dimension: _Optional[str] = ..., usable: _Optional[str] = ..., is_budget: _Optional[bool] = ...) -> None: ...

class LimitSource(_message.Message):
    __slots__ = ("kind", "name", "units", "unlimited", "detail", "expires_at", "exact_units", "prepaid")
    KIND_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    UNITS_FIELD_NUMBER: _ClassVar[int]
    UNLIMITED_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_AT_FIELD_NUMBER: _ClassVar[int]
    EXACT_UNITS_FIELD_NUMBER: _ClassVar[int]
    PREPAID_FIELD_NUMBER: _ClassVar[int]
    kind: str
    name: str
    units: int
    unlimited: bool
    detail: str
    expires_at: _timestamp_pb2.Timestamp
    exact_units: str
    prepaid: bool
    def __init__(self, kind: _Optional[str] = ..., name: _Optional[str] = ..., units: _Optional[int] = ..., unlimited: _Optional[bool] = ..., detail: _Optional[str] = ..., expires_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., exact_units: _Optional[str] = ..., prepaid: _Optional[bool] = ...) -> None: ...

class Hold(_message.Message):
    __slots__ = ("reservation_id", "quantity", "reserved_until", "reference")
    RESERVATION_ID_FIELD_NUMBER: _ClassVar[int]
    QUANTITY_FIELD_NUMBER: _ClassVar[int]
    RESERVED_UNTIL_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    reservation_id: str
    quantity: int
    reserved_until: _timestamp_pb2.Timestamp
    reference: str
    def __init__(self, reservation_id: _Optional[str] = ..., quantity: _Optional[int] = ..., reserved_until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., reference: _Optional[str] = ...) -> None: ...

class LedgerEntry(_message.Message):
    __slots__ = ("dimension", "operation", "quantity", "used_after", "occurred_at", "recorded_at", "idempotency_key", "reference", "actor", "exact_quantity", "exact_used_after", "postings")
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    OPERATION_FIELD_NUMBER: _ClassVar[int]
    QUANTITY_FIELD_NUMBER: _ClassVar[int]
    USED_AFTER_FIELD_NUMBER: _ClassVar[int]
    OCCURRED_AT_FIELD_NUMBER: _ClassVar[int]
    RECORDED_AT_FIELD_NUMBER: _ClassVar[int]
    IDEMPOTENCY_KEY_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    EXACT_QUANTITY_FIELD_NUMBER: _ClassVar[int]
    EXACT_USED_AFTER_FIELD_NUMBER: _ClassVar[int]
    POSTINGS_FIELD_NUMBER: _ClassVar[int]
    dimension: str
    operation: str
    quantity: int
    used_after: int
    occurred_at: _timestamp_pb2.Timestamp
    recorded_at: _timestamp_pb2.Timestamp
    idempotency_key: str
    reference: str
    actor: str
    exact_quantity: str
    exact_used_after: str
    postings: _containers.RepeatedCompositeFieldContainer[Posting]
    def __init__(self, dimension: _Optional[str] = ..., operation: _Optional[str] = ..., quantity: _Optional[int] = ..., used_after: _Optional[int] = ..., occurred_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., recorded_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., idempotency_key: _Optional[str] = ..., reference: _Optional[str] = ..., actor: _Optional[str] = ..., exact_quantity: _Optional[str] = ..., exact_used_after: _Optional[str] = ..., postings: _Optional[_Iterable[_Union[Posting, _Mapping]]] = ...) -> None: ...

class Posting(_message.Message):
    __slots__ = ("dimension", "amount", "rate", "entity")
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    AMOUNT_FIELD_NUMBER: _ClassVar[int]
    RATE_FIELD_NUMBER: _ClassVar[int]
    ENTITY_FIELD_NUMBER: _ClassVar[int]
    dimension: str
    amount: str
    rate: str
    entity: str
    def __init__(self, dimension: _Optional[str] = ..., amount: _Optional[str] = ..., rate: _Optional[str] = ..., entity: _Optional[str] = ...) -> None: ...
