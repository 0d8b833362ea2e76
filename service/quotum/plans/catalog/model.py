"""What a catalog holds. Rules that span several entries of a file are in `consistency`."""

from collections.abc import Mapping
from decimal import Decimal
from enum import StrEnum
from itertools import pairwise
from typing import Annotated, Self, TypeVar

from dateutil.relativedelta import relativedelta
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    field_validator,
    model_validator,
)

from quotum.plans.catalog import scalars
from quotum.plans.catalog.scalars import written_as
from quotum.plans.catalog.windows import CHOICES, AnyWindow, read_window

MAX_KEY_LENGTH = 64
KEY_PATTERN = rf"^[A-Za-z0-9_.-]{{1,{MAX_KEY_LENGTH}}}$"
CURRENCY_PATTERN = r"^[A-Z]{3}$"
PRICE_ID_PATTERN = r"^[!-~]{1,255}$"
EVENT_NAME_PATTERN = r"^[!-~]{1,100}$"
MAX_QUANTITY = 2**63 - 1
MAX_FEATURE_NUMBER = 2**53  # Features travel as protobuf Struct numbers, which are doubles.
MAX_DAYS = 3650
MAX_PLANS = 1000
MAX_DIMENSIONS = 1000
MAX_FEATURES = 1000
MAX_PRICES = 200
MAX_POOLS = 8
MAX_CAPS = 16
MAX_THRESHOLDS = 20
MAX_PACK_GRANTS = 20
MAX_ROLLOVER_WINDOWS = 400


class DimensionKind(StrEnum):
    """A flow counts use per window. A stock counts what exists now, and can be released."""

    FLOW = "flow"
    STOCK = "stock"


class AppliesTo(StrEnum):
    """What a cap counts: all use, or only what the allowance and carried units pay for."""

    ALL = "all"
    ALLOWANCE = "allowance"


class Interval(StrEnum):
    """How often a price is charged."""

    WEEK = "week"
    MONTH = "month"
    QUARTER = "quarter"
    YEAR = "year"

    @property
    def months(self) -> int:
        """0 for a week, so it also sorts intervals by length."""
        return {"week": 0, "month": 1, "quarter": 3, "year": 12}[self]

    @property
    def length(self) -> relativedelta:
        return relativedelta(months=self.months) or relativedelta(weeks=1)


def _feature_value(value: object) -> bool | int | str:
    if not isinstance(value, bool | int | str):
        raise ValueError("must be a single value. Write true, false, a whole number or text.")
    if isinstance(value, int) and abs(value) > MAX_FEATURE_NUMBER:
        raise ValueError("is too large. Stay within 2^53 of zero, or quote it as text.")
    return value


def _ascending(days: tuple[int, ...]) -> tuple[int, ...]:
    if any(earlier >= later for earlier, later in pairwise(days)):
        raise ValueError("the days do not ascend. List each day once, earliest first.")
    return days


def _in_order(numbers: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(sorted(set(numbers)))


Key = Annotated[str, Field(pattern=KEY_PATTERN)]
PriceId = Annotated[str, Field(pattern=PRICE_ID_PATTERN), written_as(scalars.text)]
Flag = Annotated[bool, written_as(scalars.boolean)]
Days = Annotated[int, Field(ge=0, le=MAX_DAYS), written_as(scalars.integer)]
Quantity = Annotated[int, Field(ge=0, le=MAX_QUANTITY)]
Limit = Annotated[Quantity | None, written_as(scalars.limit)]
Units = Annotated[Quantity, written_as(scalars.integer)]
Positive = Annotated[int, Field(ge=1, le=MAX_QUANTITY)]
PerSeat = Annotated[Positive, written_as(scalars.integer)]
Percent = Annotated[int, Field(ge=1, le=1000), written_as(scalars.integer)]
Rate = Annotated[Decimal, written_as(scalars.rate), PlainSerializer(scalars.spell_rate)]
Feature = Annotated[bool | int | str, PlainValidator(_feature_value), written_as(scalars.feature)]


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


class Policy(_Entry):
    """When tenants are warned, and what follows a failed payment."""

    warn_at_percent: Annotated[int, Field(ge=1, le=100), written_as(scalars.integer)] = 80
    """The share of a limit at which a tenant is warned."""
    trial_warning_days: Days = 3
    """How many days before a trial ends the tenant is warned."""
    grace_days: Days = 7
    """How many days a subscription keeps its plan after the first failed payment."""
    dunning_days: Annotated[tuple[Days, ...], AfterValidator(_ascending)] = (1, 3, 5)
    """Days after the first failed payment on which to remind, ascending. None comes after grace."""
    cancel_at_gateway: Flag = False
    """Whether the subscription is also canceled at the gateway when grace ends."""
    serve_while_collection_paused: Flag = False
    """Whether a subscription keeps its plan past the paid period while Stripe collects nothing."""
    send_emails: Flag = True
    """Whether Quotum sends notices by e-mail."""
    email_alerts: Flag = False
    """Whether those include alerts: a threshold that is reached, a low balance and a denial."""


class Meter(_Entry):
    """Where a flow's usage is reported, to be invoiced."""

    event_name: Annotated[str, Field(pattern=EVENT_NAME_PATTERN), written_as(scalars.text)]
    """The event name of a Stripe meter that sums raw events."""
    included: Units = 0
    """How much in each window is not reported, unless the plan says otherwise."""
    stripe_price_ids: Annotated[tuple[PriceId, ...], Field(max_length=MAX_PRICES)] = ()
    """The metered prices at Stripe that bill this meter's usage."""


class Dimension(_Entry):
    """Something that is counted and limited."""

    kind: Annotated[DimensionKind | None, written_as(scalars.lower_case)] = None
    """A flow counts use per window. A stock counts what exists now. Actions and caps need none."""
    window: Annotated[
        AnyWindow | None,
        PlainValidator(read_window),
        PlainSerializer(lambda window: window and str(window)),
    ] = None
    """The span over which a flow is counted. An action has its pool's, and a cap that of what it
    caps, unless given."""
    costs: dict[Key, Rate] = Field(default={}, max_length=MAX_POOLS)
    """Makes it an action: each unit also uses this much of each pool named."""
    caps: Annotated[Key | None, written_as(scalars.text, optional=True)] = None
    """Makes it a cap: a further limit on the use of the dimension named."""
    applies_to: Annotated[AppliesTo, written_as(scalars.lower_case)] = AppliesTo.ALL
    """With allowance, a cap leaves out what grants pay for."""
    per: Annotated[Key | None, written_as(scalars.text, optional=True)] = None
    """Makes a cap count for each entity of this kind, such as a member."""
    optional: Flag = False
    """Whether a use may name no entity of that kind, and so pass the cap by."""
    observe: Flag = False
    """Whether use past its limits is allowed and only reported, as while a limit is rolled out."""
    meter: Meter | None = None
    """Reports a flow's usage to Stripe, from the moment at which it is applied."""
    alert_at_percent: Annotated[tuple[Percent, ...], AfterValidator(_in_order)] = Field(
        default=(), max_length=MAX_THRESHOLDS
    )
    """The shares of its limit at which a billing event is appended."""
    alert_below: Annotated[Positive | None, written_as(scalars.integer, optional=True)] = None
    """A billing event is appended each time that less than this remains."""

    @model_validator(mode="after")
    def _keys_go_together(self) -> Self:
        if self.caps and self.costs:
            raise ValueError("a cap costs nothing. Remove costs, or remove caps.")
        if self.caps and self.meter:
            raise ValueError(f"a cap has no meter. Move the meter to {self.caps}.")
        if not self.caps and self.applies_to is not AppliesTo.ALL:
            raise ValueError("only a cap has applies_to. Add caps, or remove applies_to.")
        if self.per and not self.caps:
            raise ValueError("only a cap counts per entity. Add a cap on this dimension, with per.")
        if self.optional and not self.per:
            raise ValueError("only a cap with per can be optional. Add per, or remove optional.")
        if self.costs and self.kind is DimensionKind.STOCK:
            raise ValueError("an action is a flow. Remove the kind, or remove costs.")
        if not (self.caps or self.costs) and self.kind is DimensionKind.FLOW and not self.window:
            raise ValueError(f"a flow needs a window. Add window, one of: {CHOICES}.")
        if self.kind is DimensionKind.STOCK and self.window is not None:
            raise ValueError("a stock has no window. Remove the window, or write kind: flow.")
        if self.kind is DimensionKind.STOCK and self.meter is not None:
            raise ValueError("a stock has no meter. Remove the meter, or write kind: flow.")
        return self


class Rollover(_Entry):
    """Carries what is left of a window's allowance into the next."""

    windows: Annotated[
        Annotated[int, Field(ge=1, le=MAX_ROLLOVER_WINDOWS)] | None,
        written_as(scalars.integer, optional=True),
    ] = None
    """How many times a unit can be carried before it expires. For ever, if left out."""
    max: Annotated[
        Annotated[int, Field(ge=1, le=MAX_QUANTITY)] | None,
        written_as(scalars.integer, optional=True),
    ] = None
    """The most that is carried into a window. The oldest units above it are dropped."""


class OneOffPrice(_Entry):
    """One way to pay for a pack."""

    amount_minor: Annotated[Quantity, written_as(scalars.amount)]
    """The amount in the currency's minor unit: 4900 for 49.00."""
    currency: Annotated[str, Field(pattern=CURRENCY_PATTERN), written_as(scalars.upper_case)]
    """A three-letter ISO 4217 code."""
    stripe_price_id: Annotated[
        Annotated[str, Field(pattern=PRICE_ID_PATTERN)] | None,
        written_as(scalars.text, optional=True),
    ] = None
    """The Stripe price that maps to it. An id may appear once in the catalog."""


class Price(OneOffPrice):
    """One way to pay for a plan or an add-on."""

    interval: Annotated[Interval, written_as(scalars.lower_case)]
    """How often the amount is charged."""


class Overage(OneOffPrice):
    """What a metered dimension costs beyond what is included."""

    per: PerSeat = 1
    """How many units the amount is for."""


class Pack(_Entry):
    """Units that are sold once, and become prepaid grants."""

    name: Annotated[str, Field(max_length=200), written_as(scalars.text)] = ""
    """The name shown to people. The pack's key, if left out."""
    grants: dict[Key, PerSeat] = Field(min_length=1, max_length=MAX_PACK_GRANTS)
    """How much of each dimension one pack gives."""
    expires_after_days: Annotated[
        Annotated[int, Field(ge=1, le=MAX_DAYS)] | None, written_as(scalars.integer, optional=True)
    ] = None
    """How long its grants last. For ever, if left out."""
    prices: tuple[OneOffPrice, ...] = Field(default=(), max_length=MAX_PRICES)
    """The prices of one."""


class Plan(_Entry):
    """What a subscription grants, and what it costs."""

    name: Annotated[str, Field(max_length=200), written_as(scalars.text)] = ""
    """The name shown to people. The plan's key, if left out."""
    visible: Flag = True
    """Whether the plan is meant for pricing pages, and may be offered as an upgrade."""
    test_only: Flag = False
    """A test-only plan cannot be subscribed to in production, and is never offered."""
    trial_days: Days = 0
    """The length of the trial. 0 is no trial."""
    prices: tuple[Price, ...] = Field(default=(), max_length=MAX_PRICES)
    """The plan's prices. Several may share an interval."""
    features: dict[Key, Feature] = Field(default={}, max_length=MAX_FEATURES)
    """Values that callers read and Quotum does not count: true, false, a whole number or text."""
    limits: dict[Key, Limit] = Field(default={}, max_length=MAX_DIMENSIONS)
    """A number or unlimited for each dimension. A dimension left out is not in the plan."""
    limits_per_seat: dict[Key, PerSeat] = Field(default={}, max_length=MAX_DIMENSIONS)
    """What each seat adds to a limit. A subscription's quantity is its number of seats."""
    included: dict[Key, Units] = Field(default={}, max_length=MAX_DIMENSIONS)
    """How much of a metered dimension, in each window, is paid for by the plan and not reported."""
    included_per_seat: dict[Key, PerSeat] = Field(default={}, max_length=MAX_DIMENSIONS)
    """What each seat adds to that."""
    overage: dict[Key, Overage] = Field(default={}, max_length=MAX_DIMENSIONS)
    """What each metered dimension costs beyond what is included."""
    rollover: dict[Key, Rollover] = Field(default={}, max_length=MAX_DIMENSIONS)
    """The dimensions whose unused allowance is carried into the next window."""

    @model_validator(mode="after")
    def _seats_add_to_zero_if_to_nothing(self) -> Self:
        for dimension in self.limits_per_seat:
            self.limits.setdefault(dimension, 0)
        return self


class AddOn(_Entry):
    """What a subscription can hold beside its plan, in any quantity."""

    name: Annotated[str, Field(max_length=200), written_as(scalars.text)] = ""
    """The name shown to people. The add-on's key, if left out."""
    prices: tuple[Price, ...] = Field(default=(), max_length=MAX_PRICES)
    """The prices of one."""
    features: dict[Key, Feature] = Field(default={}, max_length=MAX_FEATURES)
    """Numbers add to the plan's for each one held. Text and true replace the plan's."""
    limits: dict[Key, Limit] = Field(default={}, max_length=MAX_DIMENSIONS)
    """What each one adds to the plan's limits: a number, or unlimited."""


def completed(written: Mapping[str, Dimension]) -> dict[str, Dimension]:
    """An action or a cap has the kind and the window of what it refers to, unless it says."""
    dimensions = dict(written)
    for key, each in sorted(written.items(), key=lambda entry: entry[1].caps is not None):
        if source := dimensions.get(each.caps or next(iter(each.costs), "")):
            inherited = {"kind": each.kind or source.kind, "window": each.window or source.window}
            dimensions[key] = each.model_copy(update=inherited)
    return dimensions


Named = TypeVar("Named", Plan, AddOn, Pack)


class Catalog(_Entry):
    """The dimensions, plans and billing policy of a Quotum service."""

    default_plan: Annotated[Key | None, written_as(scalars.text, optional=True)] = None
    """The plan of a tenant that no subscription grants one. If left out, it may use nothing."""
    policy: Policy = Policy()
    """When tenants are warned, and what follows a failed payment."""
    dimensions: dict[Key, Dimension] = Field(default={}, max_length=MAX_DIMENSIONS)
    """What is counted, by key."""
    plans: dict[Key, Plan] = Field(max_length=MAX_PLANS)
    """The plans by key, from lowest to highest."""
    add_ons: dict[Key, AddOn] = Field(default={}, max_length=MAX_PLANS)
    """What can be bought on top of a plan, by key."""
    packs: dict[Key, Pack] = Field(default={}, max_length=MAX_PLANS)
    """Units that are sold once, by key."""

    @field_validator("dimensions")
    @classmethod
    def _complete(cls, dimensions: dict[str, Dimension]) -> dict[str, Dimension]:
        return completed(dimensions)

    @field_validator("plans", "add_ons", "packs")
    @classmethod
    def _name_after_their_keys(cls, entries: dict[str, Named]) -> dict[str, Named]:
        return {
            key: each.model_copy(update={"name": each.name or key}) for key, each in entries.items()
        }
