import json

import pytest
import yaml

from tests.support.examples import (
    ROOT,
    assert_shows,
    example,
    last_answer,
    paste,
    pretend_installed,
)
from tests.support.processes import dev_stack


@pytest.fixture(scope="module")
async def checkout(tmp_path_factory):
    """A folder in which `make dev` is running."""
    folder = tmp_path_factory.mktemp("checkout")
    pretend_installed(folder)
    async with dev_stack(folder / ".quotum") as stack:
        yield folder
        await stack.stop()


async def test_the_readmes_calls_get_the_answers_that_are_shown(checkout):
    await assert_shows(example("README.md", "consume"), example("README.md", "Denied"), checkout)


def test_the_readmes_price_list_is_part_of_the_demo_catalog():
    shown = yaml.safe_load(example("README.md", "dimensions:"))
    whole = yaml.safe_load((ROOT / "service/quotum/dev/demo_catalog.yaml").read_text())

    assert part_of(whole, shown) == shown


def part_of(whole, shown):
    """As much of an answer as a page shows."""
    if isinstance(shown, dict):
        return {name: part_of(whole[name], each) for name, each in shown.items()}
    if isinstance(shown, list):
        return [part_of(*pair) for pair in zip(whole, shown, strict=True)]
    return whole


@pytest.mark.parametrize(("tenant", "saying"), [("demo", "replayed"), ("nobody", "not_found")])
async def test_the_http_example_gets_the_answers_that_are_shown(checkout, tenant, saying):
    call = example("docs/guides/http.md", "curl -sS").replace('"demo"', f'"{tenant}"')
    shown = json.loads(example("docs/guides/http.md", saying))

    assert part_of(last_answer(await paste(call, checkout)), shown) == shown


@pytest.mark.parametrize(
    ("page", "command", "printed"),
    [
        ("api", "quotum call", '"allowed": true'),
        ("rpcs", "quotum call", '"dimension": "api_calls"'),
        ("events", "quotum call", '"type": "tenant.created"'),
        ("commands", "quotum explain demo", "api_calls"),
    ],
)
async def test_the_references_first_examples_run(checkout, page, command, printed):
    assert printed in await paste(example(f"docs/reference/{page}.md", f"env\n{command}"), checkout)


async def test_the_python_example_consumes_a_project(checkout):
    (checkout / "example.py").write_text(example("docs/reference/api.md", "EntitlementServiceStub"))

    assert await paste(". .quotum/dev.env; python example.py", checkout) == "True 2\n"
