"""What a simulation finds. The names are those of the JSON report."""

from dataclasses import dataclass
from datetime import datetime

Feature = bool | int | float | str | None


@dataclass(frozen=True, slots=True)
class Denied:
    tenant_id: str
    dimension: str
    count: int
    reasons: dict[str, int]
    first_at: datetime
    last_at: datetime


@dataclass(frozen=True, slots=True)
class OverLimit:
    tenant_id: str
    dimension: str
    entity: str
    used: int
    limit: int
    is_over_already: bool


@dataclass(frozen=True, slots=True)
class FeatureChange:
    tenant_id: str
    feature: str
    before: Feature
    after: Feature


@dataclass(frozen=True, slots=True)
class Overage:
    currency: str
    before_minor: int
    after_minor: int


@dataclass(frozen=True, slots=True)
class TenantOverage(Overage):
    tenant_id: str


@dataclass(frozen=True, slots=True)
class Report:
    start_time: datetime
    end_time: datetime
    tenants: int
    requests: int
    obstacles: list[str]
    """Why applying the catalog would be refused."""
    denied: list[Denied]
    denied_in_force_too: int
    over_limit: list[OverLimit]
    lost_features: list[FeatureChange]
    changed_features: list[FeatureChange]
    overage: list[Overage]
    overage_by_tenant: list[TenantOverage]
    unknowns: list[str]
