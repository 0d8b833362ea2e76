"""What support sees of pools, caps and rollover."""

from decimal import Decimal

from quotum.limits.usage import entries
from tests.support.console import console_at
from tests.support.examples import example
from tests.support.pricing import price_list
from tests.support.processes import quotum


async def explained(api, tenant, dimension="credits"):
    found = await api.ExplainTenant(tenant_id=tenant)
    return next(each for each in found.limits if each.quota.dimension == dimension)


def spent(limit):
    return [(each.dimension, each.amount) for each in limit.spent_by]


async def test_a_pool_shows_what_spent_it_in_this_window_at_the_rates_paid(api, deployment, pro):
    await api.consume(pro, images=50)
    await api.set_clock("2030-04-02")
    await api.consume(pro, "k", images=3, small_tokens=1, credits=2)
    await deployment.apply(price_list(images={"costs": {"credits": 6}}))
    await api.reserve(pro, images=1)
    await api.refund(pro, "k", images=1)
    await api.consume(pro, images=1, occurred_at="2030-03-30")

    credits = await explained(api, pro)

    assert spent(credits) == [("images", "14"), ("credits", "2"), ("small_tokens", "0.00025")]
    assert credits.quota.exact_used == "16.00025"


async def test_spending_older_than_the_entries_summed_is_one_part(api, pro, monkeypatch):
    monkeypatch.setattr(entries, "MAX_ENTRIES_SUMMED", 2)
    for _ in range(3):
        await api.consume(pro, large_tokens=100)
    await api.consume(pro, images=1)

    assert spent(await explained(api, pro)) == [
        ("images", "4"),
        ("large_tokens", "0.3"),
        ("", "0.6"),
    ]


async def test_a_rolling_pool_shows_only_what_it_still_counts(api, deployment, pro):
    await deployment.apply(
        price_list(load={"kind": "flow", "window": {"rolling": "60s"}}, a={"costs": {"load": 0.5}})
    )
    await api.override(pro, "LIMIT", "load", limit=10)
    for instant, quantity in (("00:00", 8), ("00:30", 1), ("01:10", 2)):
        await api.set_clock(f"2030-03-01T00:{instant}")
        await api.consume(pro, a=quantity)

    assert spent(await explained(api, pro, "load")) == [("a", "1.5")]


async def test_sources_with_fractions_add_up_to_the_limit(api, uncapped):
    await api.consume(uncapped, small_tokens=1000)
    await api.set_clock("2030-04-01")
    await api.grant(uncapped, "credits", 10)
    await api.consume(uncapped, credits=2000, small_tokens=1000)

    credits = await explained(api, uncapped)

    assert [(each.kind, each.exact_units) for each in credits.sources] == [
        ("plan", "1000"),
        ("carried", "999.75"),
        ("spent_grants", "0.5"),
        ("grant", "9.5"),
    ]
    assert sum(each.units for each in credits.sources) == credits.quota.limit == 2009
    [source] = (await explained(api, uncapped, "images")).sources
    assert (source.kind, source.unlimited) == ("pools", True)


async def test_the_cap_that_binds_tells_just_what_would_pass(api, free):
    await api.override(free, "LIMIT", "session_credits", limit=50)
    await api.consume(free, images=1, small_tokens=1000)
    await api.grant(free, "credits", 20)

    async def binding():
        cap = (await explained(api, free)).binding_cap
        tokens = int(Decimal(cap.usable) * 4000)
        assert (await api.consume(free, dry_run=True, small_tokens=tokens)).allowed
        denied = await api.consume(free, dry_run=True, small_tokens=tokens + 1)
        assert denied.denied_dimension == cap.dimension
        return cap.dimension, cap.usable

    assert await binding() == ("daily_credits", "20.75")
    await api.override(free, "OBSERVE", "daily_credits", observe=True)
    assert await binding() == ("session_credits", "45.75")
    await api.override(free, "LIMIT", "session_credits", limit=500)
    assert not (await explained(api, free)).HasField("binding_cap")


async def test_entries_show_their_postings_and_fractions(api, free):
    await api.consume(free, small_tokens=3)
    await api.SetUsage(tenant_id=free, dimension="credits", used=0, reason="a test run")

    corrected, used = (await api.ExplainTenant(tenant_id=free)).entries

    assert (corrected.exact_quantity, corrected.exact_used_after) == ("-0.00075", "0")
    assert [(each.dimension, each.amount, each.rate) for each in used.postings] == [
        (name, "0.00075", "0.00025") for name in ("credits", "daily_credits", "session_credits")
    ]


async def test_the_slices_of_a_rolling_window_are_not_listed_as_windows(api, free):
    for second in ("00", "10"):
        await api.set_clock(f"2030-03-01T00:00:{second}")
        await api.consume(free, requests=1)

    listed = await api.ListUsage(tenant_id=free)

    assert [(each.dimension, each.used) for each in listed.windows] == [("requests", 2)]


async def test_the_command_prints_what_the_docs_show(api, deployment, pro):
    await api.consume(pro, credits=300)
    await api.set_clock("2030-04-02T09:30")
    await api.consume(pro, "chat-7", images=2, small_tokens=1000)

    printed = (await quotum("explain", pro, env=deployment.env)).succeeded()

    assert set(example("docs/guides/credits.md", "binds").splitlines()) <= set(printed.splitlines())


async def test_the_console_shows_pools_caps_and_short_windows(api, free):
    await api.consume(free, images=1, small_tokens=1000, requests=9)
    charts = ("credits", "session_credits", "requests_per_minute")
    pages = {
        "near-limits": ("4.25 of 5", "9 of 10"),
        "catalog": ("Caps credits, by session 5h", "costs 0.00025 credits", "1,000, rolls over"),
        **{
            f"tenant?tenant={free}&chart={name}": (
                "145.75 left",
                "rolling 1m",
                "Spent on small_tokens<b>0.25",
                "daily_credits binds: 0.75",
                "+0.25 credits",
            )
            for name in charts
        },
    }

    async with console_at(api.replica.http_url, api.key) as console:
        for page, shown in pages.items():
            text = (await console.get(f"/console/{page}")).text
            assert [each for each in shown if each not in text] == [], page


async def test_the_command_and_the_console_show_budgets_and_ids_as_text(api, deployment, team):
    held = (await api.GetEntitlements(tenant_id=team)).subscription_id
    await api.SetBudget(tenant_id=team, dimension="credits", limit=50)
    await api.override(team, "LIMIT", "member_credits", limit=9, entity="<b>", subscription_id=held)
    await api.consume(team, by={"member": "<b>"}, credits=8)

    printed = (await quotum("explain", team, env=deployment.env)).succeeded()
    async with console_at(api.replica.http_url, api.key) as console:
        page = (await console.get(f"/console/tenant?tenant={team}")).text

    for shown in "budget on credits binds: 42", "for each member", f"while {held} lasts":
        assert shown in printed
        assert shown in page
    assert "member_credits of <b>: limit 9" in printed
    assert "member_credits of &lt;b&gt;" in page


async def test_more_carried_than_a_whole_number_holds_is_shown_as_the_most(api, deployment):
    catalog = price_list()
    catalog["plans"]["pro"]["limits"]["credits"] = 2**63 - 1
    catalog["plans"]["pro"]["rollover"]["credits"] = {"windows": 2}
    await deployment.apply(catalog)
    tenant = await api.new_tenant("pro")
    await api.set_clock("2030-05-02")

    assert (await explained(api, tenant)).sources[-1].units == 2**63 - 1
