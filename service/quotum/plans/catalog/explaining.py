"""Pydantic's errors, put in a catalog author's words and traced to their place in the file."""

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from quotum.plans.catalog import model
from quotum.plans.catalog.document import Mapping, Node, Sequence
from quotum.plans.catalog.problems import KeyPath, Problem, nearest
from quotum.plans.catalog.scalars import Place, Scalar, quote

_KEY_MARKER = "[key]"
_MESSAGES = {
    "missing": "is missing. Add it.",
    "tuple_type": "must be a list. Write its items in [ ], or each after a dash.",
    "greater_than_equal": "is too small. Write {ge} or more.",
    "less_than_equal": "is too large. Write {le} or less.",
    "string_too_long": "is too long. Use at most {max_length} characters.",
    "too_short": "is empty. Write at least one entry.",
    "too_long": "has too many entries. Keep at most {max_length}.",
}
_PATTERN_FIXES = {
    model.KEY_PATTERN: "is not a valid key. Use 1 to 64 characters from A-Z a-z 0-9 _ . and -.",
    model.CURRENCY_PATTERN: "is not a currency code. Write three letters, such as USD.",
    model.PRICE_ID_PATTERN: "is not a Stripe price id. Copy it from Stripe, with no spaces.",
    model.EVENT_NAME_PATTERN: "is not a meter's event name. Copy it from Stripe, with no spaces.",
}


def explain(error: ErrorDetails, root: Node) -> Problem:
    path = error["loc"]
    is_about_key = error["type"] == "extra_forbidden"
    if error["type"] == "string_pattern_mismatch" and path[-1] == _KEY_MARKER:
        path, is_about_key = path[:-1], True
    return Problem(locate(root, path, is_about_key), path, _message(error))


def _message(error: ErrorDetails) -> str:
    context, given = error.get("ctx", {}), error["input"]
    match error["type"]:
        case "value_error":
            return str(context["error"])
        case "extra_forbidden":
            fields = _model_at(error["loc"][:-1]).model_fields
            fix = nearest(str(error["loc"][-1]), fields, f"Use one of: {', '.join(fields)}.")
            return f"is not a known key. {fix}"
        case "string_pattern_mismatch":
            return _PATTERN_FIXES[context["pattern"]]
        case "enum" if isinstance(given, str):
            return f"{quote(given)} is not a known choice. Write {context['expected']}."
        case "model_type" | "dict_type":
            return f"must be a mapping. {_mapping_fix(error['loc'])}"
        case kind if kind in _MESSAGES:
            return _MESSAGES[kind].format_map(context)
        case _:
            return "cannot be a list or mapping. Write a single value."


def _mapping_fix(path: KeyPath) -> str:
    match path:
        case ("dimensions", _, "costs"):
            return "Write each pool with its rate, such as {credits: 4}."
        case ("plans", _, "rollover"):
            return "Write each dimension with its terms, such as {credits: {max: 500}}."
        case ("plans", _, "rollover", _):
            return "Write {max: 500} or {windows: 1}, or {} to carry everything for ever."
        case ("plans", _, "overage"):
            return (
                "Write each dimension with its price, such as {minutes: {amount_minor: 10, ...}}."
            )
        case ("plans", _, "overage", _):
            return "Write a price, such as {amount_minor: 10, per: 1, currency: USD}."
        case ("packs", _, "grants"):
            return "Write each dimension with its quantity, such as {credits: 500}."
        case _:
            return "Write key: value entries, or {} for none."


def _model_at(path: KeyPath) -> type[BaseModel]:
    match path:
        case ():
            return model.Catalog
        case ("policy",):
            return model.Policy
        case ("dimensions", _):
            return model.Dimension
        case ("dimensions", _, "meter"):
            return model.Meter
        case ("plans", _):
            return model.Plan
        case ("plans", _, "rollover", _):
            return model.Rollover
        case ("plans", _, "overage", _):
            return model.Overage
        case ("packs", _):
            return model.Pack
        case ("packs", _, "prices", _):
            return model.OneOffPrice
        case ("add_ons", _):
            return model.AddOn
        case _:
            return model.Price


def locate(node: Node, path: KeyPath, is_about_key: bool) -> Place:
    """A scalar's own place; for anything else, that of the last key found on the path."""
    place = node.place
    for part in path:
        if isinstance(node, Sequence) and isinstance(part, int):
            node = node[part]
            place = node.place
        elif isinstance(node, Mapping) and isinstance(part, str) and part in node:
            place = node.key_places[part]
            node = node[part]
    return node.place if isinstance(node, Scalar) and not is_about_key else place
