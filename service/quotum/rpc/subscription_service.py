"""SubscriptionService."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from quotum.accounts.keys.scopes import Scope, require
from quotum.backend import Backend
from quotum.base.caller import Caller
from quotum.plans.subscriptions import store
from quotum.plans.subscriptions.lifecycle import Lifecycle
from quotum.plans.subscriptions.model import Outlook, Status, Subscription
from quotum.plans.subscriptions.starting import Terms, subscribe
from quotum.rpc import wire
from quotum.rpc.services import Service
from quotum_client.v1 import subscription_service_pb2 as pb

service = Service(pb.DESCRIPTOR)


@service.method(Scope.PROVISION)
async def create_subscription(
    backend: Backend, caller: Caller, request: pb.CreateSubscriptionRequest
) -> pb.CreateSubscriptionResponse:
    if request.repeat_trial:
        require(caller, Scope.ADMIN)
    terms = Terms(
        request.plan,
        request.interval,
        request.trial,
        request.unpaid,
        wire.day(request, "valid_until"),
        request.repeat_trial,
        request.quantity if request.HasField("quantity") else 1,
        dict(request.add_ons),
    )
    async with backend.database.writing_for(caller, request.tenant_id) as tx:
        made = await subscribe(
            tx,
            request.tenant_id,
            terms,
            production=backend.settings.is_production,
            idempotency_key=request.idempotency_key,
        )
    return pb.CreateSubscriptionResponse(subscription=subscription_message(made))


@service.method(Scope.READ, Scope.PROVISION)
async def get_subscription(
    backend: Backend, caller: Caller, request: pb.GetSubscriptionRequest
) -> pb.GetSubscriptionResponse:
    async with backend.database.reading(caller) as tx:
        held = await store.get_subscription(tx, request.tenant_id, request.subscription_id)
    return pb.GetSubscriptionResponse(subscription=subscription_message(held))


@service.method(Scope.READ, Scope.PROVISION)
async def list_subscriptions(
    backend: Backend, caller: Caller, request: pb.ListSubscriptionsRequest
) -> pb.ListSubscriptionsResponse:
    async with backend.database.reading(caller) as tx:
        page = await store.list_subscriptions(
            tx, request.tenant_id, request.page_size, request.page_token
        )
    return pb.ListSubscriptionsResponse(
        subscriptions=map(subscription_message, page.items), next_page_token=page.next_token
    )


@service.method(Scope.PROVISION)
async def record_payment(
    backend: Backend, caller: Caller, request: pb.RecordPaymentRequest
) -> pb.RecordPaymentResponse:
    async with _lifecycle(backend, caller, request) as lifecycle:
        held = await lifecycle.record_payment(request.succeeded, request.idempotency_key)
    return pb.RecordPaymentResponse(subscription=subscription_message(held))


@service.method(Scope.PROVISION)
async def extend_trial(
    backend: Backend, caller: Caller, request: pb.ExtendTrialRequest
) -> pb.ExtendTrialResponse:
    end = wire.required_instant(request, "trial_ends_at")
    async with _lifecycle(backend, caller, request) as lifecycle:
        held = await lifecycle.extend_trial(end)
    return pb.ExtendTrialResponse(subscription=subscription_message(held))


@service.method(Scope.PROVISION)
async def change_plan(
    backend: Backend, caller: Caller, request: pb.ChangePlanRequest
) -> pb.ChangePlanResponse:
    async with _lifecycle(backend, caller, request) as lifecycle:
        held = await lifecycle.change_plan(
            request.plan, request.interval, request.at_period_end, backend.settings.is_production
        )
    return pb.ChangePlanResponse(subscription=subscription_message(held))


@service.method(Scope.PROVISION)
async def change_quantities(
    backend: Backend, caller: Caller, request: pb.ChangeQuantitiesRequest
) -> pb.ChangeQuantitiesResponse:
    quantity = request.quantity if request.HasField("quantity") else None
    async with _lifecycle(backend, caller, request) as lifecycle:
        held = await lifecycle.change_quantities(quantity, request.add_ons)
    return pb.ChangeQuantitiesResponse(subscription=subscription_message(held))


@service.method(Scope.PROVISION)
async def pause_subscription(
    backend: Backend, caller: Caller, request: pb.PauseSubscriptionRequest
) -> pb.PauseSubscriptionResponse:
    async with _lifecycle(backend, caller, request) as lifecycle:
        held = await lifecycle.pause()
    return pb.PauseSubscriptionResponse(subscription=subscription_message(held))


@service.method(Scope.PROVISION)
async def resume_subscription(
    backend: Backend, caller: Caller, request: pb.ResumeSubscriptionRequest
) -> pb.ResumeSubscriptionResponse:
    async with _lifecycle(backend, caller, request) as lifecycle:
        held = await lifecycle.resume()
    return pb.ResumeSubscriptionResponse(subscription=subscription_message(held))


@service.method(Scope.PROVISION)
async def cancel_subscription(
    backend: Backend, caller: Caller, request: pb.CancelSubscriptionRequest
) -> pb.CancelSubscriptionResponse:
    async with _lifecycle(backend, caller, request) as lifecycle:
        held = await lifecycle.cancel(request.at_period_end)
    return pb.CancelSubscriptionResponse(subscription=subscription_message(held))


@service.method(Scope.PROVISION)
async def undo_cancellation(
    backend: Backend, caller: Caller, request: pb.UndoCancellationRequest
) -> pb.UndoCancellationResponse:
    async with _lifecycle(backend, caller, request) as lifecycle:
        held = await lifecycle.undo_cancellation()
    return pb.UndoCancellationResponse(subscription=subscription_message(held))


@service.method(Scope.PROVISION)
async def delete_subscription(
    backend: Backend, caller: Caller, request: pb.DeleteSubscriptionRequest
) -> pb.DeleteSubscriptionResponse:
    async with _lifecycle(backend, caller, request) as lifecycle:
        await lifecycle.delete()
    return pb.DeleteSubscriptionResponse()


@asynccontextmanager
async def _lifecycle(backend: Backend, caller: Caller, request: Any) -> AsyncIterator[Lifecycle]:
    async with backend.database.writing_for(caller, request.tenant_id) as tx:
        yield await Lifecycle.of(tx, request.tenant_id, request.subscription_id, request.reason)


def subscription_message(held: Subscription) -> pb.Subscription:
    outlook = Outlook() if held.status.is_final else held.outlook
    grace_ends_at = outlook.grace_ends_at if held.status is Status.PAST_DUE else None
    return pb.Subscription(
        id=held.id,
        tenant_id=held.tenant_id,
        plan=held.plan,
        plan_version=held.plan_version,
        status=wire.subscription_status(held.status),
        interval=held.billing_interval,
        current_period_start=wire.timestamp(outlook.current_period_start),
        current_period_end=wire.timestamp(outlook.current_period_end),
        cancel_at=wire.timestamp(held.cancel_at),
        ended_at=wire.timestamp(held.ended_at),
        created_at=wire.timestamp(held.created_at),
        trial_ends_at=wire.timestamp(held.trial_ends_at),
        valid_until=held.valid_until.isoformat() if held.valid_until else None,
        past_due_since=wire.timestamp(held.past_due_since),
        grace_ends_at=wire.timestamp(grace_ends_at),
        pause_at=wire.timestamp(held.pause_at),
        next_plan=held.next_plan,
        next_plan_at=wire.timestamp(held.next_plan_at),
        gateway=held.gateway,
        gateway_subscription_id=held.gateway_subscription_id,
        gateway_status=held.gateway_status,
        quantity=held.quantity,
        add_ons=held.add_ons,
    )
