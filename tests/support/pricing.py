"""The price list of an AI product, which has every kind of dimension."""

from pathlib import Path

import yaml

PRICE_LIST = Path(__file__).parents[1] / "pricing/catalog.yaml"


def price_list(**dimensions):
    catalog = yaml.load(PRICE_LIST.read_text(), yaml.CSafeLoader)
    catalog["dimensions"] |= dimensions
    return catalog


def related(answer):
    """The exact usage of each pool and cap in an answer."""
    return {each.dimension: each.exact_used or str(each.used) for each in answer.related_quotas}


def metered_price_list(**dimensions):
    """Pro has as many credits as it pays for."""
    catalog = price_list(**dimensions)
    catalog["dimensions"]["credits"]["meter"] = {"event_name": "tokens_used"}
    catalog["dimensions"]["daily_credits"]["applies_to"] = "all"
    catalog["plans"]["pro"]["limits"]["credits"] = 10_000_000
    del catalog["plans"]["pro"]["limits"]["session_credits"]
    return catalog
