import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import struct_pb2 as _struct_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from quotum_client.v1 import subscription_service_pb2 as _subscription_service_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class DenialReason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DENIAL_REASON_UNSPECIFIED: _ClassVar[DenialReason]
    DENIAL_REASON_LIMIT_EXCEEDED: _ClassVar[DenialReason]
    DENIAL_REASON_NOT_IN_PLAN: _ClassVar[DenialReason]
    DENIAL_REASON_NO_SUBSCRIPTION: _ClassVar[DenialReason]
    DENIAL_REASON_BUDGET_EXCEEDED: _ClassVar[DenialReason]

class UsageLevel(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    USAGE_LEVEL_UNSPECIFIED: _ClassVar[UsageLevel]
    USAGE_LEVEL_OK: _ClassVar[UsageLevel]
    USAGE_LEVEL_WARNING: _ClassVar[UsageLevel]
    USAGE_LEVEL_EXHAUSTED: _ClassVar[UsageLevel]

class GatewayEventOutcome(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    GATEWAY_EVENT_OUTCOME_UNSPECIFIED: _ClassVar[GatewayEventOutcome]
    GATEWAY_EVENT_OUTCOME_APPLIED: _ClassVar[GatewayEventOutcome]
    GATEWAY_EVENT_OUTCOME_DUPLICATE: _ClassVar[GatewayEventOutcome]
    GATEWAY_EVENT_OUTCOME_STALE: _ClassVar[GatewayEventOutcome]
    GATEWAY_EVENT_OUTCOME_IGNORED: _ClassVar[GatewayEventOutcome]
    GATEWAY_EVENT_OUTCOME_PARKED: _ClassVar[GatewayEventOutcome]
DENIAL_REASON_UNSPECIFIED: DenialReason
DENIAL_REASON_LIMIT_EXCEEDED: DenialReason
DENIAL_REASON_NOT_IN_PLAN: DenialReason
DENIAL_REASON_NO_SUBSCRIPTION: DenialReason
DENIAL_REASON_BUDGET_EXCEEDED: DenialReason
USAGE_LEVEL_UNSPECIFIED: UsageLevel
USAGE_LEVEL_OK: UsageLevel
USAGE_LEVEL_WARNING: UsageLevel
USAGE_LEVEL_EXHAUSTED: UsageLevel
GATEWAY_EVENT_OUTCOME_UNSPECIFIED: GatewayEventOutcome
GATEWAY_EVENT_OUTCOME_APPLIED: GatewayEventOutcome
GATEWAY_EVENT_OUTCOME_DUPLICATE: GatewayEventOutcome
GATEWAY_EVENT_OUTCOME_STALE: GatewayEventOutcome
GATEWAY_EVENT_OUTCOME_IGNORED: GatewayEventOutcome
GATEWAY_EVENT_OUTCOME_PARKED: GatewayEventOutcome

class Item(_message.Message):
    __slots__ = ("dimension", "quantity")
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    QUANTITY_FIELD_NUMBER: _ClassVar[int]
    dimension: str
    quantity: int
    def __init__(self, dimension: _Optional[str] = ..., quantity: _Optional[int] = ...) -> None: ...

class Quota(_message.Message):
    __slots__ = ("dimension", "used", "limit", "remaining", "unlimited", "level", "window_start", "window_end", "reserved", "exact_used", "exact_remaining", "entity", "estimated")
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    USED_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    REMAINING_FIELD_NUMBER: _ClassVar[int]
    UNLIMITED_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    WINDOW_START_FIELD_NUMBER: _ClassVar[int]
    WINDOW_END_FIELD_NUMBER: _ClassVar[int]
    RESERVED_FIELD_NUMBER: _ClassVar[int]
    EXACT_USED_FIELD_NUMBER: _ClassVar[int]
    EXACT_REMAINING_FIELD_NUMBER: _ClassVar[int]
    ENTITY_FIELD_NUMBER: _ClassVar[int]
    ESTIMATED_FIELD_NUMBER: _ClassVar[int]
    dimension: str
    used: int
    limit: int
    remaining: int
    unlimited: bool
    level: UsageLevel
    window_start: _timestamp_pb2.Timestamp
    window_end: _timestamp_pb2.Timestamp
    reserved: int
    exact_used: str
    exact_remaining: str
    entity: str
    estimated: bool
    def __init__(self, dimension: _Optional[str] = ..., used: _Optional[int] = ..., limit: _Optional[int] = ..., remaining: _Optional[int] = ..., unlimited: _Optional[bool] = ..., level: _Optional[_Union[UsageLevel, str]] = ..., window_start: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., window_end: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., reserved: _Optional[int] = ..., exact_used: _Optional[str] = ..., exact_remaining: _Optional[str] = ..., entity: _Optional[str] = ..., estimated: _Optional[bool] = ...) -> None: ...

class CheckAndConsumeRequest(_message.Message):
    __slots__ = ("tenant_id", "idempotency_key", "items", "dry_run", "occurred_at", "reference", "reserve_for", "entities", "properties")
    class EntitiesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class PropertiesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    TENANT_ID_FIELD_NUMBER: _ClassVar[int]
    IDEMPOTENCY_KEY_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    OCCURRED_AT_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    RESERVE_FOR_FIELD_NUMBER: _ClassVar[int]
    ENTITIES_FIELD_NUMBER: _ClassVar[int]
    PROPERTIES_FIELD_NUMBER: _ClassVar[int]
    tenant_id: str
    idempotency_key: str
    items: _containers.RepeatedCompositeFieldContainer[Item]
    dry_run: bool
    occurred_at: _timestamp_pb2.Timestamp
    reference: str
    reserve_for: _duration_pb2.Duration
    entities: _containers.ScalarMap[str, str]
    properties: _containers.ScalarMap[str, str]
    def __init__(self, tenant_id: _Optional[str] = ..., idempotency_key: _Optional[str] = ..., items: _Optional[_Iterable[_Union[Item, _Mapping]]] = ..., dry_run: _Optional[bool] = ..., occurred_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., reference: _Optional[str] = ..., reserve_for: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., entities: _Optional[_Mapping[str, str]] = ..., properties: _Optional[_Mapping[str, str]] = ...) -> None: ...

class CheckAndConsumeResponse(_message.Message):
    __slots__ = ("allowed", "denial_reason", "denied_dimension", "replayed", "quotas", "upgrade_plan", "payment_required", "would_deny", "would_deny_reason", "would_deny_dimension", "reservation_id", "reserved_until", "failed_open", "related_quotas", "retry_at", "waiting_cannot_help", "packs", "leased")
    ALLOWED_FIELD_NUMBER: _ClassVar[int]
    DENIAL_REASON_FIELD_NUMBER: _ClassVar[int]
    DENIED_DIMENSION_FIELD_NUMBER: _ClassVar[int]
    REPLAYED_FIELD_NUMBER: _ClassVar[int]
    QUOTAS_FIELD_NUMBER: _ClassVar[int]
    UPGRADE_PLAN_FIELD_NUMBER: _ClassVar[int]
    PAYMENT_REQUIRED_FIELD_NUMBER: _ClassVar[int]
    WOULD_DENY_FIELD_NUMBER: _ClassVar[int]
    WOULD_DENY_REASON_FIELD_NUMBER: _ClassVar[int]
    WOULD_DENY_DIMENSION_FIELD_NUMBER: _ClassVar[int]
    RESERVATION_ID_FIELD_NUMBER: _ClassVar[int]
    RESERVED_UNTIL_FIELD_NUMBER: _ClassVar[int]
    FAILED_OPEN_FIELD_NUMBER: _ClassVar[int]
    RELATED_QUOTAS_FIELD_NUMBER: _ClassVar[int]
    RETRY_AT_FIELD_NUMBER: _ClassVar[int]
    WAITING_CANNOT_HELP_FIELD_NUMBER: _ClassVar[int]
    PACKS_FIELD_NUMBER: _ClassVar[int]
    LEASED_FIELD_NUMBER: _ClassVar[int]
    allowed: bool
    denial_reason: DenialReason
    denied_dimension: str
    replayed: bool
    quotas: _containers.RepeatedCompositeFieldContainer[Quota]
    upgrade_plan: str
    payment_required: bool
    would_deny: bool
    would_deny_reason: DenialReason
    would_deny_dimension: str
    reservation_id: str
    reserved_until: _timestamp_pb2.Timestamp
    failed_open: bool
    related_quotas: _containers.RepeatedCompositeFieldContainer[Quota]
    retry_at: _timestamp_pb2.Timestamp
    waiting_cannot_help: bool
    packs: _containers.RepeatedScalarFieldContainer[str]
    leased: bool
    def __init__(self, allowed: _Optional[bool] = ..., denial_reason: _Optional[_Union[DenialReason, str]] = ..., denied_dimension: _Optional[str] = ..., replayed: _Optional[bool] = ..., quotas: _Optional[_Iterable[_Union[Quota, _Mapping]]] = ..., upgrade_plan: _Optional[str] = ..., payment_required: _Optional[bool] = ..., would_deny: _Optional[bool] = ..., would_deny_reason: _Optional[_Union[DenialReason, str]] = ..., would_deny_dimension: _Optional[str] = ..., reservation_id: _Optional[str] = ..., reserved_until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., failed_open: _Optional[bool] = ..., related_quotas: _Optional[_Iterable[_Union[Quota, _Mapping]]] = ..., retry_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., waiting_cannot_help: _Optional[bool] = ..., packs: _Optional[_Iterable[str]] = ..., leased: _Optional[bool] = ...) -> None: ...

class BatchCheckAndConsumeRequest(_message.Message):
    __slots__ = ("requests",)
    REQUESTS_FIELD_NUMBER: _ClassVar[int]
    requests: _containers.RepeatedCompositeFieldContainer[CheckAndConsumeRequest]
    def __init__(self, requests: _Optional[_Iterable[_Union[CheckAndConsumeRequest, _Mapping]]] = ...) -> None: ...

class BatchCheckAndConsumeResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[BatchResult]
    def __init__(self, results: _Optional[_Iterable[_Union[BatchResult, _Mapping]]] = ...) -> None: ...

class BatchResult(_message.Message):
    __slots__ = ("response", "error")
    RESPONSE_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    response: CheckAndConsumeResponse
    error: BatchError
    def __init__(self, response: _Optional[_Union[CheckAndConsumeResponse, _Mapping]] = ..., error: _Optional[_Union[BatchError, _Mapping]] = ...) -> None: ...

class BatchError(_message.Message):
    __slots__ = ("code", "reason", "message")
    CODE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    code: int
    reason: str
    message: str
    def __init__(self, code: _Optional[int] = ..., reason: _Optional[str] = ..., message: _Optional[str] = ...) -> None: ...

class ReleaseRequest(_message.Message):
    __slots__ = ("tenant_id", "idempotency_key", "items", "reference", "entities")
    class EntitiesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    TENANT_ID_FIELD_NUMBER: _ClassVar[int]
    IDEMPOTENCY_KEY_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    ENTITIES_FIELD_NUMBER: _ClassVar[int]
    tenant_id: str
    idempotency_key: str
    items: _containers.RepeatedCompositeFieldContainer[Item]
    reference: str
    entities: _containers.ScalarMap[str, str]
    def __init__(self, tenant_id: _Optional[str] = ..., idempotency_key: _Optional[str] = ..., items: _Optional[_Iterable[_Union[Item, _Mapping]]] = ..., reference: _Optional[str] = ..., entities: _Optional[_Mapping[str, str]] = ...) -> None: ...

class ReleaseResponse(_message.Message):
    __slots__ = ("quotas", "replayed")
    QUOTAS_FIELD_NUMBER: _ClassVar[int]
    REPLAYED_FIELD_NUMBER: _ClassVar[int]
    quotas: _containers.RepeatedCompositeFieldContainer[Quota]
    replayed: bool
    def __init__(self, quotas: _Optional[_Iterable[_Union[Quota, _Mapping]]] = ..., replayed: _Optional[bool] = ...) -> None: ...

class SettleReservationRequest(_message.Message):
    __slots__ = ("tenant_id", "reservation_id", "items")
    TENANT_ID_FIELD_NUMBER: _ClassVar[int]
    RESERVATION_ID_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    tenant_id: str
    reservation_id: str
    items: _containers.RepeatedCompositeFieldContainer[Item]
    def __init__(self, tenant_id: _Optional[str] = ..., reservation_id: _Optional[str] = ..., items: _Optional[_Iterable[_Union[Item, _Mapping]]] = ...) -> None: ...

class SettleReservationResponse(_message.Message):
    __slots__ = ("quotas", "replayed")
    QUOTAS_FIELD_NUMBER: _ClassVar[int]
    REPLAYED_FIELD_NUMBER: _ClassVar[int]
    quotas: _containers.RepeatedCompositeFieldContainer[Quota]
    replayed: bool
    def __init__(self, quotas: _Optional[_Iterable[_Union[Quota, _Mapping]]] = ..., replayed: _Optional[bool] = ...) -> None: ...

class ExtendReservationRequest(_message.Message):
    __slots__ = ("tenant_id", "reservation_id", "reserve_for")
    TENANT_ID_FIELD_NUMBER: _ClassVar[int]
    RESERVATION_ID_FIELD_NUMBER: _ClassVar[int]
    RESERVE_FOR_FIELD_NUMBER: _ClassVar[int]
    tenant_id: str
    reservation_id: str
    reserve_for: _duration_pb2.Duration
    def __init__(self, tenant_id: _Optional[str] = ..., reservation_id: _Optional[str] = ..., reserve_for: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class ExtendReservationResponse(_message.Message):
    __slots__ = ("reserved_until",)
    RESERVED_UNTIL_FIELD_NUMBER: _ClassVar[int]
    reserved_until: _timestamp_pb2.Timestamp
    def __init__(self, reserved_until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class RenewLeasesRequest(_message.Message):
    __slots__ = ("holder", "leases")
    HOLDER_FIELD_NUMBER: _ClassVar[int]
    LEASES_FIELD_NUMBER: _ClassVar[int]
    holder: str
    leases: _containers.RepeatedCompositeFieldContainer[LeaseRenewal]
    def __init__(self, holder: _Optional[str] = ..., leases: _Optional[_Iterable[_Union[LeaseRenewal, _Mapping]]] = ...) -> None: ...

class LeaseRenewal(_message.Message):
    __slots__ = ("tenant_id", "id", "dimension", "entities", "used", "wanted", "properties")
    class EntitiesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class PropertiesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    TENANT_ID_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    ENTITIES_FIELD_NUMBER: _ClassVar[int]
    USED_FIELD_NUMBER: _ClassVar[int]
    WANTED_FIELD_NUMBER: _ClassVar[int]
    PROPERTIES_FIELD_NUMBER: _ClassVar[int]
    tenant_id: str
    id: str
    dimension: str
    entities: _containers.ScalarMap[str, str]
    used: int
    wanted: int
    properties: _containers.ScalarMap[str, str]
    def __init__(self, tenant_id: _Optional[str] = ..., id: _Optional[str] = ..., dimension: _Optional[str] = ..., entities: _Optional[_Mapping[str, str]] = ..., used: _Optional[int] = ..., wanted: _Optional[int] = ..., properties: _Optional[_Mapping[str, str]] = ...) -> None: ...

class RenewLeasesResponse(_message.Message):
    __slots__ = ("terms",)
    TERMS_FIELD_NUMBER: _ClassVar[int]
    terms: _containers.RepeatedCompositeFieldContainer[LeaseTerm]
    def __init__(self, terms: _Optional[_Iterable[_Union[LeaseTerm, _Mapping]]] = ...) -> None: ...

class LeaseTerm(_message.Message):
    __slots__ = ("ceiling", "seconds", "quotas", "related_quotas", "error")
    CEILING_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    QUOTAS_FIELD_NUMBER: _ClassVar[int]
    RELATED_QUOTAS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    ceiling: int
    seconds: float
    quotas: _containers.RepeatedCompositeFieldContainer[Quota]
    related_quotas: _containers.RepeatedCompositeFieldContainer[Quota]
    error: BatchError
    def __init__(self, ceiling: _Optional[int] = ..., seconds: _Optional[float] = ..., quotas: _Optional[_Iterable[_Union[Quota, _Mapping]]] = ..., related_quotas: _Optional[_Iterable[_Union[Quota, _Mapping]]] = ..., error: _Optional[_Union[BatchError, _Mapping]] = ...) -> None: ...

class RefundRequest(_message.Message):
    __slots__ = ("tenant_id", "idempotency_key", "consumption_key", "items", "reference")
    TENANT_ID_FIELD_NUMBER: _ClassVar[int]
    IDEMPOTENCY_KEY_FIELD_NUMBER: _ClassVar[int]
    CONSUMPTION_KEY_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    tenant_id: str
    idempotency_key: str
    consumption_key: str
    items: _containers.RepeatedCompositeFieldContainer[Item]
    reference: str
    def __init__(self, tenant_id: _Optional[str] = ..., idempotency_key: _Optional[str] = ..., consumption_key: _Optional[str] = ..., items: _Optional[_Iterable[_Union[Item, _Mapping]]] = ..., reference: _Optional[str] = ...) -> None: ...

class RefundResponse(_message.Message):
    __slots__ = ("quotas", "replayed")
    QUOTAS_FIELD_NUMBER: _ClassVar[int]
    REPLAYED_FIELD_NUMBER: _ClassVar[int]
    quotas: _containers.RepeatedCompositeFieldContainer[Quota]
    replayed: bool
    def __init__(self, quotas: _Optional[_Iterable[_Union[Quota, _Mapping]]] = ..., replayed: _Optional[bool] = ...) -> None: ...

class RecordUsageRequest(_message.Message):
    __slots__ = ("tenant_id", "idempotency_key", "items", "occurred_at", "reference", "entities", "properties")
    class EntitiesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class PropertiesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    TENANT_ID_FIELD_NUMBER: _ClassVar[int]
    IDEMPOTENCY_KEY_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    OCCURRED_AT_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    ENTITIES_FIELD_NUMBER: _ClassVar[int]
    PROPERTIES_FIELD_NUMBER: _ClassVar[int]
    tenant_id: str
    idempotency_key: str
    items: _containers.RepeatedCompositeFieldContainer[Item]
    occurred_at: _timestamp_pb2.Timestamp
    reference: str
    entities: _containers.ScalarMap[str, str]
    properties: _containers.ScalarMap[str, str]
    def __init__(self, tenant_id: _Optional[str] = ..., idempotency_key: _Optional[str] = ..., items: _Optional[_Iterable[_Union[Item, _Mapping]]] = ..., occurred_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., reference: _Optional[str] = ..., entities: _Optional[_Mapping[str, str]] = ..., properties: _Optional[_Mapping[str, str]] = ...) -> None: ...

class RecordUsageResponse(_message.Message):
    __slots__ = ("quotas", "replayed", "related_quotas")
    QUOTAS_FIELD_NUMBER: _ClassVar[int]
    REPLAYED_FIELD_NUMBER: _ClassVar[int]
    RELATED_QUOTAS_FIELD_NUMBER: _ClassVar[int]
    quotas: _containers.RepeatedCompositeFieldContainer[Quota]
    replayed: bool
    related_quotas: _containers.RepeatedCompositeFieldContainer[Quota]
    def __init__(self, quotas: _Optional[_Iterable[_Union[Quota, _Mapping]]] = ..., replayed: _Optional[bool] = ..., related_quotas: _Optional[_Iterable[_Union[Quota, _Mapping]]] = ...) -> None: ...

class GetEntitlementsRequest(_message.Message):
    __slots__ = ("tenant_id", "entities")
    class EntitiesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    TENANT_ID_FIELD_NUMBER: _ClassVar[int]
    ENTITIES_FIELD_NUMBER: _ClassVar[int]
    tenant_id: str
    entities: _containers.ScalarMap[str, str]
    def __init__(self, tenant_id: _Optional[str] = ..., entities: _Optional[_Mapping[str, str]] = ...) -> None: ...

class GetEntitlementsResponse(_message.Message):
    __slots__ = ("plan", "status", "features", "quotas", "valid_until", "plan_version", "subscription_id", "not_in_plan", "payment_required", "as_of", "stale", "overage", "features_not_in_plan")
    PLAN_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    QUOTAS_FIELD_NUMBER: _ClassVar[int]
    VALID_UNTIL_FIELD_NUMBER: _ClassVar[int]
    PLAN_VERSION_FIELD_NUMBER: _ClassVar[int]
    SUBSCRIPTION_ID_FIELD_NUMBER: _ClassVar[int]
    NOT_IN_PLAN_FIELD_NUMBER: _ClassVar[int]
    PAYMENT_REQUIRED_FIELD_NUMBER: _ClassVar[int]
    AS_OF_FIELD_NUMBER: _ClassVar[int]
    STALE_FIELD_NUMBER: _ClassVar[int]
    OVERAGE_FIELD_NUMBER: _ClassVar[int]
    FEATURES_NOT_IN_PLAN_FIELD_NUMBER: _ClassVar[int]
    plan: str
    status: _subscription_service_pb2.SubscriptionStatus
    features: _struct_pb2.Struct
    quotas: _containers.RepeatedCompositeFieldContainer[Quota]
    valid_until: _timestamp_pb2.Timestamp
    plan_version: int
    subscription_id: str
    not_in_plan: _containers.RepeatedCompositeFieldContainer[Quota]
    payment_required: bool
    as_of: _timestamp_pb2.Timestamp
    stale: bool
    overage: Overage
    features_not_in_plan: _struct_pb2.Struct
    def __init__(self, plan: _Optional[str] = ..., status: _Optional[_Union[_subscription_service_pb2.SubscriptionStatus, str]] = ..., features: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., quotas: _Optional[_Iterable[_Union[Quota, _Mapping]]] = ..., valid_until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., plan_version: _Optional[int] = ..., subscription_id: _Optional[str] = ..., not_in_plan: _Optional[_Iterable[_Union[Quota, _Mapping]]] = ..., payment_required: _Optional[bool] = ..., as_of: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., stale: _Optional[bool] = ..., overage: _Optional[_Union[Overage, _Mapping]] = ..., features_not_in_plan: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ...) -> None: ...

class Overage(_message.Message):
    __slots__ = ("currency", "amount_minor", "cap_minor", "period_start", "period_end")
    CURRENCY_FIELD_NUMBER: _ClassVar[int]
    AMOUNT_MINOR_FIELD_NUMBER: _ClassVar[int]
    CAP_MINOR_FIELD_NUMBER: _ClassVar[int]
    PERIOD_START_FIELD_NUMBER: _ClassVar[int]
    PERIOD_END_FIELD_NUMBER: _ClassVar[int]
    currency: str
    amount_minor: int
    cap_minor: int
    period_start: _timestamp_pb2.Timestamp
    period_end: _timestamp_pb2.Timestamp
    def __init__(self, currency: _Optional[str] = ..., amount_minor: _Optional[int] = ..., cap_minor: _Optional[int] = ..., period_start: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., period_end: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class WatchEntitlementsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class WatchEntitlementsResponse(_message.Message):
    __slots__ = ("tenant_ids", "everything")
    TENANT_IDS_FIELD_NUMBER: _ClassVar[int]
    EVERYTHING_FIELD_NUMBER: _ClassVar[int]
    tenant_ids: _containers.RepeatedScalarFieldContainer[str]
    everything: bool
    def __init__(self, tenant_ids: _Optional[_Iterable[str]] = ..., everything: _Optional[bool] = ...) -> None: ...

class ListUsageRequest(_message.Message):
    __slots__ = ("tenant_id", "dimension", "page_size", "page_token")
    TENANT_ID_FIELD_NUMBER: _ClassVar[int]
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    tenant_id: str
    dimension: str
    page_size: int
    page_token: str
    def __init__(self, tenant_id: _Optional[str] = ..., dimension: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListUsageResponse(_message.Message):
    __slots__ = ("windows", "next_page_token")
    WINDOWS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    windows: _containers.RepeatedCompositeFieldContainer[UsageWindow]
    next_page_token: str
    def __init__(self, windows: _Optional[_Iterable[_Union[UsageWindow, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class UsageWindow(_message.Message):
    __slots__ = ("dimension", "used", "window_start", "window_end")
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    USED_FIELD_NUMBER: _ClassVar[int]
    WINDOW_START_FIELD_NUMBER: _ClassVar[int]
    WINDOW_END_FIELD_NUMBER: _ClassVar[int]
    dimension: str
    used: int
    window_start: _timestamp_pb2.Timestamp
    window_end: _timestamp_pb2.Timestamp
    def __init__(self, dimension: _Optional[str] = ..., used: _Optional[int] = ..., window_start: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., window_end: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ApplyGatewayEventRequest(_message.Message):
    __slots__ = ("gateway", "payload", "signature")
    GATEWAY_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    SIGNATURE_FIELD_NUMBER: _ClassVar[int]
    gateway: str
    payload: bytes
    signature: str
    def __init__(self, gateway: _Optional[str] = ..., payload: _Optional[bytes] = ..., signature: _Optional[str] = ...) -> None: ...

class ApplyGatewayEventResponse(_message.Message):
    __slots__ = ("outcome", "parked_for", "warnings")
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    PARKED_FOR_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    outcome: GatewayEventOutcome
    parked_for: str
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, outcome: _Optional[_Union[GatewayEventOutcome, str]] = ..., parked_for: _Optional[str] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...
