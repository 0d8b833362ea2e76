import re
from pathlib import Path

from quotum.accounts.events.model import EventType


def test_the_api_page_lists_every_billing_event():
    page = (Path(__file__).parents[2] / "docs/reference/api.md").read_text()
    table = page.partition("## Billing events")[2].partition("\n## ")[0]

    first_cells = "".join(re.findall(r"^\| (`.*?) \|", table, re.MULTILINE))

    assert sorted(re.findall(r"`(.*?)`", first_cells)) == sorted(EventType)
