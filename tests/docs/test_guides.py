"""Pastes the pricing guides' shell examples, and compares what they print with the pages."""

import re

import pytest
import yaml

from tests.support.examples import ROOT, example, last_answer, paste

DEMO_CATALOG = ROOT / "service/quotum/dev/demo_catalog.yaml"
# A reader's shell goes on after a denial, whose exit code is 3. Any other failure ends the script.
PAST_DENIALS = 'quotum() { command quotum "$@" || [ $? = 3 ]; }\n'


@pytest.fixture
async def follow(api, deployment, tmp_path):
    """Runs a page's example, on one of its catalogs or else the demo's. Checks what it `shows`."""
    env = deployment.env | {
        "QUOTUM_ADDRESS": api.replica.grpc_address,
        "QUOTUM_ADMIN_KEY": api.key,
        "QUOTUM_API_KEY": (await api.new_key("consume", "read")).key,
    }
    (tmp_path / ".quotum").mkdir()
    (tmp_path / ".quotum/dev.env").write_text(
        "".join(f"export {name}='{value}'\n" for name, value in env.items())
    )

    async def run(name, containing, catalog=None, shows=None):
        page = f"docs/guides/{name}.md"
        text = example(page, catalog) if catalog else DEMO_CATALOG.read_text()
        await deployment.apply(yaml.safe_load(text))
        printed = await paste(PAST_DENIALS + example(page, containing), tmp_path)
        lines = iter(printed.splitlines())
        for line in example(page, shows).splitlines() if shows else ():
            assert line in lines, printed
        return printed

    return run


@pytest.mark.parametrize(
    ("page", "containing", "catalog", "shows"),
    [
        ("concepts", "create bakery", None, "key first-three."),
        ("limits", "create florist", None, "key job-7."),
        ("credits", "create painter", "plans:", "key chat-7."),
        ("entities", "create studio", "plans:", "key job-1."),
        ("corrections", "create printer", None, "key export-1."),
        ("purchases", "create caller", "plans:", "would pass the budget"),
        ("recipes", "create buyer", None, "key export-1."),
    ],
)
async def test_an_example_prints_what_its_page_shows(follow, page, containing, catalog, shows):
    await follow(page, containing, catalog, shows)


async def test_the_failed_payment_leaves_its_subscription_past_due(follow):
    printed = await follow("subscriptions", "create tailor")

    assert last_answer(printed)["subscription"]["status"] == "SUBSCRIPTION_STATUS_PAST_DUE"


async def test_the_token_recipe_settles_at_what_was_used(follow):
    printed = await follow("recipes", "create writer")

    assert last_answer(printed)["quotas"][0]["used"] == "1250"


async def test_the_seat_recipe_leads_to_a_limit_that_is_observed_then_enforced(follow, tmp_path):
    (tmp_path / "seats.yaml").write_text(example("docs/guides/recipes.md", "# seats.yaml"))

    await follow("recipes", "create team", "# seats.yaml", "key first-member.")
    await follow("recipes", "rollout.yaml", "# seats.yaml", "only observed")


async def test_the_team_plan_gives_what_it_says(follow):
    printed = await follow("recipes", "create studio", "# team.yaml")

    assert re.findall(r"^Denied\. (.*)", printed, re.MULTILINE) == [
        "This would pass the budget of member_credits: 90 of 100 are used.",
        "This would pass the limit of member_credits: 0 of 1500 are used.",
        "800 more credits would pass the limit: 1290 of 2000 are used.",
    ]
    listed = [(each["entity"], each["used"]) for each in last_answer(printed)["quotas"]]
    assert listed == [("ana", "90"), ("bo", "1200")]


async def test_the_ai_price_list_gives_what_it_says(follow):
    printed = await follow("recipes", "create artist", "# ai.yaml", "1998.25 left")

    assert re.findall(r"^(?:Denied|The plan|It would).*", printed, re.MULTILINE) == [
        "Denied. This would pass the limit of daily_credits: 4 of 5 are used.",
        "The plan pro would allow it.",
        "It would be allowed at 2040-03-02 00:00:00Z.",
        "Denied. 500 more large_tokens would pass the limit: 0 of 0 are used.",
        "The plan pro would allow it.",
    ]
