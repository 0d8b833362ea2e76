"""The table, against what the design says in its own terms."""

import itertools
from dataclasses import replace

import grpc
import pytest

from quotum.plans.subscriptions.changes import Change
from quotum.plans.subscriptions.model import Status, Subscription
from quotum.plans.subscriptions.transitions import TRANSITIONS, Cause
from scripts.draw_transitions import PAGE, redrawn
from tests.support.api import at, error_reason
from tests.support.deployment import START
from tests.support.subscriptions import hold

LIVE = ["incomplete", "trialing", "active", "past_due", "unpaid", "paused"]
STARTED = LIVE[1:]
GRANTING = LIVE[1:4]


def staying(statuses):
    return {status: status for status in statuses}


EXPECTED = {
    "payment": dict.fromkeys(LIVE[:5], "active"),
    "failed_payment": staying(LIVE[:5]) | {"active": "past_due"},
    "extend_trial": staying(["trialing"]),
    "pause": {"active": "paused"},
    "resume": {"paused": "active"},
    "cancel": dict.fromkeys(LIVE, "canceled"),
    "schedule_cancel": staying(STARTED),
    "undo_cancel": staying(LIVE),
    "change_plan": staying(LIVE),
    "schedule_plan_change": staying(STARTED),
    "abandoned": {"incomplete": "expired"},
    "trial_over": {"trialing": "expired"},
    "grace_over": {"past_due": "canceled"},
    "term_over": dict.fromkeys(LIVE, "expired"),
    "cancel_date": dict.fromkeys(LIVE, "canceled"),
    "plan_change_date": staying(LIVE),
    "pause_date": dict.fromkeys(GRANTING, "paused"),
    "gateway_trial_over": {"trialing": "unpaid"},
    "gateway_grace_over": {"past_due": "unpaid"},
    **{f"reported_{status}": dict.fromkeys(LIVE, status) for status in Status},
}
CALLS = {
    "payment": ("RecordPayment", {"succeeded": True}),
    "failed_payment": ("RecordPayment", {}),
    "extend_trial": ("ExtendTrial", {"trial_ends_at": at("2027-03-01")}),
    "pause": ("PauseSubscription", {}),
    "resume": ("ResumeSubscription", {}),
    "cancel": ("CancelSubscription", {}),
    "schedule_cancel": ("CancelSubscription", {"at_period_end": True}),
    "undo_cancel": ("UndoCancellation", {}),
    "change_plan": ("ChangePlan", {"plan": "enterprise"}),
    "schedule_plan_change": ("ChangePlan", {"plan": "enterprise", "at_period_end": True}),
}


def test_every_pair_moves_or_is_rejected_and_is_logged_either_way():
    blank = Subscription(
        tenant_id="t",
        id="s",
        plan="pro",
        plan_version=1,
        status=Status.ACTIVE,
        billing_interval="month",
        billing_anchor=START,
        created_at=START,
    )
    assert set(TRANSITIONS) == set(itertools.product(Status, EXPECTED))
    for status, cause in itertools.product(Status, Cause):
        held = replace(blank, status=status)
        change, expected = Change(held, held, START), EXPECTED[cause].get(status)

        assert change.take(cause) == (expected is not None), (status, cause)

        [event] = change.events
        assert (event.from_status, event.to_status) == (status, expected or status)
        assert (event.type == "subscription.transition_rejected") == (expected is None)
        assert change.after.status == expected if expected else change.after == held


@pytest.mark.parametrize("status", Status)
async def test_every_call_in_every_status(api, owner, status):
    for cause, (method, fields) in CALLS.items():
        held = await hold(api, trial=True)
        await owner.execute(
            """
            UPDATE quotum.subscriptions SET status = $2,
                past_due_since = CASE $2 WHEN 'past_due' THEN created_at END,
                ended_at = CASE WHEN $2 IN ('canceled', 'expired') THEN created_at END,
                cancel_at = CASE WHEN $3 THEN trial_ends_at END
            WHERE id = $1
            """,
            *(held.id, status, cause == "undo_cancel"),
        )
        expected, refusal = EXPECTED[cause].get(status), None

        try:
            await getattr(held, method)(**fields)
        except grpc.aio.AioRpcError as error:
            refusal = error_reason(error)

        assert refusal == (None if expected else "TRANSITION_REJECTED"), cause
        now, plan = await held.status_and_plan()
        assert (now, plan != "free") == (expected or status, now in GRANTING), cause
        _, logged = await held.logged()
        assert (logged == "subscription.transition_rejected") == (expected is None), cause


def test_the_diagram_in_the_docs_is_the_tables():
    assert PAGE.read_text() == redrawn(), "Run `make diagram`."
