import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import struct_pb2 as _struct_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GetCatalogRequest(_message.Message):
    __slots__ = ("include_hidden",)
    INCLUDE_HIDDEN_FIELD_NUMBER: _ClassVar[int]
    include_hidden: bool
    def __init__(self, include_hidden: _Optional[bool] = ...) -> None: ...

class GetCatalogResponse(_message.Message):
    __slots__ = ("plans", "dimensions", "default_plan", "policy", "add_ons", "packs")
    PLANS_FIELD_NUMBER: _ClassVar[int]
    DIMENSIONS_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_PLAN_FIELD_NUMBER: _ClassVar[int]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    ADD_ONS_FIELD_NUMBER: _ClassVar[int]
    PACKS_FIELD_NUMBER: _ClassVar[int]
    plans: _containers.RepeatedCompositeFieldContainer[Plan]
    dimensions: _containers.RepeatedCompositeFieldContainer[Dimension]
    default_plan: str
    policy: Policy
    add_ons: _containers.RepeatedCompositeFieldContainer[AddOn]
    packs: _containers.RepeatedCompositeFieldContainer[Pack]
    def __init__(self, plans: _Optional[_Iterable[_Union[Plan, _Mapping]]] = ..., dimensions: _Optional[_Iterable[_Union[Dimension, _Mapping]]] = ..., default_plan: _Optional[str] = ..., policy: _Optional[_Union[Policy, _Mapping]] = ..., add_ons: _Optional[_Iterable[_Union[AddOn, _Mapping]]] = ..., packs: _Optional[_Iterable[_Union[Pack, _Mapping]]] = ...) -> None: ...

class Dimension(_message.Message):
    __slots__ = ("id", "kind", "window", "observe", "meter", "window_length", "costs", "caps", "applies_to", "per", "optional", "alert_at_percent", "alert_below")
    class CostsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    WINDOW_FIELD_NUMBER: _ClassVar[int]
    OBSERVE_FIELD_NUMBER: _ClassVar[int]
    METER_FIELD_NUMBER: _ClassVar[int]
    WINDOW_LENGTH_FIELD_NUMBER: _ClassVar[int]
    COSTS_FIELD_NUMBER: _ClassVar[int]
    CAPS_FIELD_NUMBER: _ClassVar[int]
    APPLIES_TO_FIELD_NUMBER: _ClassVar[int]
    PER_FIELD_NUMBER: _ClassVar[int]
    OPTIONAL_FIELD_NUMBER: _ClassVar[int]
    ALERT_AT_PERCENT_FIELD_NUMBER: _ClassVar[int]
    ALERT_BELOW_FIELD_NUMBER: _ClassVar[int]
    id: str
    kind: str
    window: str
    observe: bool
    meter: Meter
    window_length: _duration_pb2.Duration
    costs: _containers.ScalarMap[str, str]
    caps: str
    applies_to: str
    per: str
    optional: bool
    alert_at_percent: _containers.RepeatedScalarFieldContainer[int]
    alert_below: int
    def __init__(self, id: _Optional[str] = ..., kind: _Optional[str] = ..., window: _Optional[str] = ..., observe: _Optional[bool] = ..., meter: _Optional[_Union[Meter, _Mapping]] = ..., window_length: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., costs: _Optional[_Mapping[str, str]] = ..., caps: _Optional[str] = ..., applies_to: _Optional[str] = ..., per: _Optional[str] = ..., optional: _Optional[bool] = ..., alert_at_percent: _Optional[_Iterable[int]] = ..., alert_below: _Optional[int] = ...) -> None: ...

class Meter(_message.Message):
    __slots__ = ("event_name", "included", "stripe_price_ids")
    EVENT_NAME_FIELD_NUMBER: _ClassVar[int]
    INCLUDED_FIELD_NUMBER: _ClassVar[int]
    STRIPE_PRICE_IDS_FIELD_NUMBER: _ClassVar[int]
    event_name: str
    included: int
    stripe_price_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, event_name: _Optional[str] = ..., included: _Optional[int] = ..., stripe_price_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class Plan(_message.Message):
    __slots__ = ("id", "name", "version", "visible", "test_only", "trial_days", "prices", "features", "limits", "included", "rollover", "included_per_seat", "overage")
    class IncludedEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class RolloverEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Rollover
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Rollover, _Mapping]] = ...) -> None: ...
    class IncludedPerSeatEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class OverageEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: OveragePrice
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[OveragePrice, _Mapping]] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    VISIBLE_FIELD_NUMBER: _ClassVar[int]
    TEST_ONLY_FIELD_NUMBER: _ClassVar[int]
    TRIAL_DAYS_FIELD_NUMBER: _ClassVar[int]
    PRICES_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    INCLUDED_FIELD_NUMBER: _ClassVar[int]
    ROLLOVER_FIELD_NUMBER: _ClassVar[int]
    INCLUDED_PER_SEAT_FIELD_NUMBER: _ClassVar[int]
    OVERAGE_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    version: int
    visible: bool
    test_only: bool
    trial_days: int
    prices: _containers.RepeatedCompositeFieldContainer[Price]
    features: _struct_pb2.Struct
    limits: _containers.RepeatedCompositeFieldContainer[PlanLimit]
    included: _containers.ScalarMap[str, int]
    rollover: _containers.MessageMap[str, Rollover]
    included_per_seat: _containers.ScalarMap[str, int]
    overage: _containers.MessageMap[str, OveragePrice]
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., version: _Optional[int] = ..., visible: _Optional[bool] = ..., test_only: _Optional[bool] = ..., trial_days: _Optional[int] = ..., prices: _Optional[_Iterable[_Union[Price, _Mapping]]] = ..., features: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., limits: _Optional[_Iterable[_Union[PlanLimit, _Mapping]]] = ..., included: _Optional[_Mapping[str, int]] = ..., rollover: _Optional[_Mapping[str, Rollover]] = ..., included_per_seat: _Optional[_Mapping[str, int]] = ..., overage: _Optional[_Mapping[str, OveragePrice]] = ...) -> None: ...

class OveragePrice(_message.Message):
    __slots__ = ("amount_minor", "currency", "per", "stripe_price_id")
    AMOUNT_MINOR_FIELD_NUMBER: _ClassVar[int]
    CURRENCY_FIELD_NUMBER: _ClassVar[int]
    PER_FIELD_NUMBER: _ClassVar[int]
    STRIPE_PRICE_ID_FIELD_NUMBER: _ClassVar[int]
    amount_minor: int
    currency: str
    per: int
    stripe_price_id: str
    def __init__(self, amount_minor: _Optional[int] = ..., currency: _Optional[str] = ..., per: _Optional[int] = ..., stripe_price_id: _Optional[str] = ...) -> None: ...

class Pack(_message.Message):
    __slots__ = ("id", "name", "grants", "expires_after_days", "prices")
    class GrantsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    GRANTS_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_AFTER_DAYS_FIELD_NUMBER: _ClassVar[int]
    PRICES_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    grants: _containers.ScalarMap[str, int]
    expires_after_days: int
    prices: _containers.RepeatedCompositeFieldContainer[Price]
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., grants: _Optional[_Mapping[str, int]] = ..., expires_after_days: _Optional[int] = ..., prices: _Optional[_Iterable[_Union[Price, _Mapping]]] = ...) -> None: ...

class Rollover(_message.Message):
    __slots__ = ("windows", "max")
    WINDOWS_FIELD_NUMBER: _ClassVar[int]
    MAX_FIELD_NUMBER: _ClassVar[int]
    windows: int
    max: int
    def __init__(self, windows: _Optional[int] = ..., max: _Optional[int] = ...) -> None: ...

class AddOn(_message.Message):
    __slots__ = ("id", "name", "prices", "features", "limits")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PRICES_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    prices: _containers.RepeatedCompositeFieldContainer[Price]
    features: _struct_pb2.Struct
    limits: _containers.RepeatedCompositeFieldContainer[PlanLimit]
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., prices: _Optional[_Iterable[_Union[Price, _Mapping]]] = ..., features: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., limits: _Optional[_Iterable[_Union[PlanLimit, _Mapping]]] = ...) -> None: ...

class Price(_message.Message):
    __slots__ = ("amount_minor", "currency", "interval", "stripe_price_id")
    AMOUNT_MINOR_FIELD_NUMBER: _ClassVar[int]
    CURRENCY_FIELD_NUMBER: _ClassVar[int]
    INTERVAL_FIELD_NUMBER: _ClassVar[int]
    STRIPE_PRICE_ID_FIELD_NUMBER: _ClassVar[int]
    amount_minor: int
    currency: str
    interval: str
    stripe_price_id: str
    def __init__(self, amount_minor: _Optional[int] = ..., currency: _Optional[str] = ..., interval: _Optional[str] = ..., stripe_price_id: _Optional[str] = ...) -> None: ...

class PlanLimit(_message.Message):
    __slots__ = ("dimension", "limit", "unlimited", "per_seat")
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    UNLIMITED_FIELD_NUMBER: _ClassVar[int]
    PER_SEAT_FIELD_NUMBER: _ClassVar[int]
    dimension: str
    limit: int
    unlimited: bool
    per_seat: int
    def __init__(self, dimension: _Optional[str] = ..., limit: _Optional[int] = ..., unlimited: _Optional[bool] = ..., per_seat: _Optional[int] = ...) -> None: ...

class Policy(_message.Message):
    __slots__ = ("warn_at_percent", "grace_days")
    WARN_AT_PERCENT_FIELD_NUMBER: _ClassVar[int]
    GRACE_DAYS_FIELD_NUMBER: _ClassVar[int]
    warn_at_percent: int
    grace_days: int
    def __init__(self, warn_at_percent: _Optional[int] = ..., grace_days: _Optional[int] = ...) -> None: ...
