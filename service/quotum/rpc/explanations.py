"""Renders the parts of ExplainTenant's answer."""

from decimal import Decimal
from math import ceil
from typing import Any

from quotum.limits.rights.overrides import Override
from quotum.limits.usage.entries import Entry, Posting
from quotum.limits.usage.explaining import Limit
from quotum.limits.usage.leases import Lease
from quotum.limits.usage.sources import Source, whole_units
from quotum.rpc.rights import quota_message
from quotum_client.v1 import explanation_pb2 as pb


def limit_message(limit: Limit) -> pb.LimitExplanation:
    cap = limit.binding_cap
    return pb.LimitExplanation(
        quota=quota_message(limit.quota),
        observed=limit.is_observed,
        sources=map(_source, limit.sources, whole_units(limit.sources)),
        holds=[pb.Hold(**each._asdict()) for each in limit.holds],
        spent_by=[
            pb.Spending(dimension=each.dimension, amount=f"{each.amount:f}")
            for each in limit.spent_by
        ],
        binding_cap=pb.BindingCap(
            dimension=cap.dimension, usable=f"{cap.usable:f}", is_budget=cap.is_budget
        )
        if cap
        else None,
        unreported=f"{limit.unreported:f}" if limit.unreported else "",
    )


def lease_message(lease: Lease) -> pb.Lease:
    rendered: dict[str, Any] = {"postings": map(_posting, lease.postings)}
    return pb.Lease(**(lease._asdict() | rendered))


def budget_message(budget: Override) -> pb.Budget:
    return pb.Budget(dimension=budget.name, entity=budget.entity, limit=int(budget.value or 0))


def _source(source: Source, units: int | None) -> pb.LimitSource:
    return pb.LimitSource(
        kind=source.kind,
        name=source.name,
        detail=source.detail,
        expires_at=source.expires_at,
        prepaid=source.prepaid,
        units=units,
        unlimited=source.units is None,
        exact_units="" if source.units is None else f"{Decimal(source.units):f}",
    )


def entry_message(entry: Entry) -> pb.LedgerEntry:
    rendered: dict[str, Any] = {
        "quantity": int(entry.quantity),
        "used_after": ceil(entry.used_after),
        "exact_quantity": f"{entry.quantity:f}",
        "exact_used_after": f"{entry.used_after:f}",
        "postings": map(_posting, entry.postings),
    }
    return pb.LedgerEntry(**(entry._asdict() | rendered))


def _posting(posting: Posting) -> pb.Posting:
    return pb.Posting(
        dimension=posting.dimension,
        amount=f"{posting.amount:f}",
        rate=f"{posting.rate:f}",
        entity=posting.entity,
    )
