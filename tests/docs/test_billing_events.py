import re
from pathlib import Path

from quotum.accounts.events.model import EventType


def test_the_reference_lists_every_billing_event():
    page = (Path(__file__).parents[2] / "docs/reference/events.md").read_text()

    first_cells = "".join(re.findall(r"^\| (`.*?) \|", page, re.MULTILINE))

    assert sorted(re.findall(r"`(.*?)`", first_cells)) == sorted(EventType)
