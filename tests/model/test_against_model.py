"""Runs seeded programs on two replicas and on the model, and compares every answer.

MODEL_SEEDS=100-199 pytest tests/model    # more programs
MODEL_SEEDS=137 pytest tests/model        # one again

Odd seeds run at READ COMMITTED, and even ones at SERIALIZABLE. Two in four have rollover.
"""

import os
from datetime import timedelta
from itertools import islice
from random import Random

import pytest

from tests.model.answers import Request, differences
from tests.model.catalogs import first_catalog
from tests.model.invariants import imbalances, overdrafts
from tests.model.model import Model
from tests.model.programs import VIEWS, Program
from tests.model.service import Service
from tests.model.steps import Step
from tests.support.deployment import START

RULES_PER_PROGRAM = 100


def seeds():
    first, _, last = os.environ.get("MODEL_SEEDS", "0-3").partition("-")
    return range(int(first), int(last or first) + 1)


@pytest.fixture
async def compare(deployment, recycler, owner):
    async def run(model, steps, **settings):
        replicas = [await recycler.api(replica, **settings) for replica in (1, 2)]
        async with deployment.database() as database:
            service = Service(deployment, database, replicas, Random(0))
            for step in steps:
                print(step)  # Shown if the test fails.
                expected, actual = step.on(model), await step.on(service)
                if actual != expected:
                    first = islice(differences(expected, actual), 3)
                    pytest.fail("\n".join([str(step), *first]))
                if step.operation not in (*VIEWS, "set_clock"):
                    assert await imbalances(owner) == [], step
                if step.operation == "usage":
                    assert list(overdrafts(model.tenants[step.tenant])) == []

    return run


@pytest.mark.parametrize("seed", seeds())
async def test_the_service_answers_as_the_model_does(compare, seed):
    random = Random(seed)
    model = Model(first_catalog(random, has_rollover=seed % 4 < 2), START)
    settings = {"isolation": "read_committed"} if seed % 2 else {}

    await compare(model, Program(model, random).steps(RULES_PER_PROGRAM), **settings)


async def test_late_usage_sees_that_its_own_batch_has_cut_the_window_short(compare):
    catalog = first_catalog(Random(0))
    for plan in catalog["plans"].values():
        plan |= {
            "limits": {"billing_period": 10},
            "limits_per_seat": {},
            "rollover": {},
            "included": {},
        }
    one = [("billing_period", 1)]
    late = Request("consume", "c", one, occurred_at=START - timedelta(days=1))

    await compare(
        Model(catalog, START),
        [
            Step(None, "apply_catalog", (catalog,)),
            Step(None, "add_tenant", ("t", "UTC")),
            Step("t", "decide", (Request("consume", "a", one),)),
            Step("t", "subscribe", ("basic", "month")),
            Step("t", "batch", ([Request("consume", "b", one), late],)),
        ],
    )


async def test_the_default_plans_windows_follow_a_canceled_yearly_subscription(compare):
    catalog = first_catalog(Random(0))
    for plan in catalog["plans"].values():
        plan |= {
            "limits": {"billing_period": 10},
            "limits_per_seat": {},
            "rollover": {},
            "included": {},
        }
    steps = [
        Step(None, "apply_catalog", (catalog,)),
        Step(None, "add_tenant", ("t", "UTC")),
        Step("t", "subscribe", ("basic", "year")),
    ]
    for day in (0, 10, 40, 42, 80):
        steps.append(Step(None, "set_clock", (START + timedelta(days=day),)))
        if day == 10:
            steps.append(Step("t", "cancel", (0, False)))
        steps.append(Step("t", "decide", (Request("consume", f"k{day}", [("billing_period", 3)]),)))

    await compare(Model(catalog, START), steps)
