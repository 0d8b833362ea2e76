import json
import re
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from quotum.base.errors import Invalid
from quotum.plans.catalog.reading import parse_catalog
from quotum.plans.catalog.schema import json_schema

ROOT = Path(__file__).parents[3]
SAMPLE = (ROOT / "tests/catalog.yaml").read_text(encoding="utf-8")
VALIDATOR = Draft202012Validator(json_schema())


def test_the_published_schema_is_the_generated_one() -> None:
    published = json.loads((ROOT / "docs/catalog.schema.json").read_bytes())
    assert published == json_schema(), "Run: quotum catalog schema > docs/catalog.schema.json"
    Draft202012Validator.check_schema(published)


def test_every_field_is_described_in_the_schema_and_the_docs() -> None:
    schema = json_schema()
    page = (ROOT / "docs/reference/catalog.md").read_text(encoding="utf-8")
    for entry in (schema, *schema["$defs"].values()):
        for name, field in entry.get("properties", {}).items():
            assert "description" in field or "$ref" in field, name
            assert f"`{name}`" in page


def test_the_schema_and_the_reader_accept_the_sample_and_the_documented_example() -> None:
    page = (ROOT / "docs/reference/catalog.md").read_text(encoding="utf-8")
    example = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)[0]
    for text in (SAMPLE, example):
        VALIDATOR.validate(yaml.safe_load(text))
        assert parse_catalog(text.encode(), "c.yaml").plans


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("seats: 200", "seats:"),
        ("seats: 200", "seats: -1"),
        ("seats: 200", "seats: 1.5"),
        ("seats: 200", "seats: many"),
        ("seats: 200", f"seats: {2**63}"),
        ("sso: true", "sso: [true]"),
        ("sso: true", f"sso: {2**53 + 1}"),
        ("sso: true", "single sign-on: true"),
        ("trial_days", "trail_days"),
        ("    window: day\n", ""),
        ("kind: flow", "kind: stock"),
        ("interval: year", "interval: fortnight"),
        ("currency: BRL", "currency: R$"),
        ("[1, 3, 5]", "[1, 1]"),
    ],
)
def test_the_schema_and_the_reader_both_refuse(right: str, wrong: str) -> None:
    text = SAMPLE.replace(right, wrong)
    assert not VALIDATOR.is_valid(yaml.safe_load(text))
    with pytest.raises(Invalid):
        parse_catalog(text.encode(), "c.yaml")
