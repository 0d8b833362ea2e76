"""CatalogService."""

from collections.abc import Mapping

from quotum.accounts.keys.scopes import Scope, require
from quotum.backend import Backend
from quotum.base.caller import Caller
from quotum.plans.catalog.model import AddOn, Dimension, Plan
from quotum.plans.catalog.store import load_catalog, no_catalog
from quotum.plans.catalog.windows import columns
from quotum.rpc import wire
from quotum.rpc.services import Service
from quotum_client.v1 import catalog_service_pb2 as pb

service = Service(pb.DESCRIPTOR)


@service.method(Scope.READ, Scope.PROVISION)
async def get_catalog(
    backend: Backend, caller: Caller, request: pb.GetCatalogRequest
) -> pb.GetCatalogResponse:
    if request.include_hidden:
        require(caller, Scope.PROVISION, Scope.SUPPORT)
    async with backend.database.reading(caller) as tx:
        stored = await load_catalog(tx)
    if stored is None:
        raise no_catalog()
    catalog = stored.catalog
    return pb.GetCatalogResponse(
        plans=[
            _plan(key, stored.versions[key], plan)
            for key, plan in catalog.plans.items()
            if request.include_hidden or (plan.visible and not plan.test_only)
        ],
        dimensions=[_dimension(key, dimension) for key, dimension in catalog.dimensions.items()],
        add_ons=[_add_on(key, add_on) for key, add_on in catalog.add_ons.items()],
        packs=[pb.Pack(id=key, **pack.model_dump()) for key, pack in catalog.packs.items()],
        default_plan=catalog.default_plan,
        policy=pb.Policy(
            warn_at_percent=catalog.policy.warn_at_percent, grace_days=catalog.policy.grace_days
        ),
    )


def _dimension(key: str, dimension: Dimension) -> pb.Dimension:
    window, seconds = columns(dimension.window)
    message = pb.Dimension(id=key, window=window, **dimension.model_dump(exclude={"window"}))
    if seconds:
        message.window_length.FromSeconds(seconds)
    if not dimension.caps:
        message.ClearField("applies_to")
    return message


def _plan(key: str, version: int, plan: Plan) -> pb.Plan:
    return pb.Plan(
        id=key,
        name=plan.name,
        version=version,
        visible=plan.visible,
        test_only=plan.test_only,
        trial_days=plan.trial_days,
        prices=[pb.Price(**price.model_dump()) for price in plan.prices],
        features=wire.struct(plan.features),
        limits=_limits(plan.limits, plan.limits_per_seat),
        included=plan.included,
        included_per_seat=plan.included_per_seat,
        overage={key: pb.OveragePrice(**each.model_dump()) for key, each in plan.overage.items()},
        rollover={key: pb.Rollover(**each.model_dump()) for key, each in plan.rollover.items()},
    )


def _add_on(key: str, add_on: AddOn) -> pb.AddOn:
    return pb.AddOn(
        id=key,
        name=add_on.name,
        prices=[pb.Price(**price.model_dump()) for price in add_on.prices],
        features=wire.struct(add_on.features),
        limits=_limits(add_on.limits, {}),
    )


def _limits(limits: Mapping[str, int | None], per_seat: Mapping[str, int]) -> list[pb.PlanLimit]:
    return [
        pb.PlanLimit(
            dimension=key, limit=limit, unlimited=limit is None, per_seat=per_seat.get(key)
        )
        for key, limit in limits.items()
    ]
