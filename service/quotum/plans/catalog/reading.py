"""From a file to a valid catalog, or to an error that lists what is wrong with it."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from pydantic import ValidationError

from quotum.plans.catalog.consistency import inconsistencies
from quotum.plans.catalog.document import Unreadable, compose
from quotum.plans.catalog.explaining import explain
from quotum.plans.catalog.model import Catalog
from quotum.plans.catalog.problems import MAX_PROBLEMS, START, InvalidCatalog, Problem

MAX_FILE_BYTES = 2**20


def read_catalog(path: Path) -> Catalog:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        message = f"cannot be read ({error.strerror}). Give the path of a readable YAML file."
        raise InvalidCatalog(str(path), [Problem(START, (), message)]) from None
    return parse_catalog(content, str(path))


def parse_catalog(content: bytes, source: str) -> Catalog:
    """`source` names the content in messages."""
    if len(content) > MAX_FILE_BYTES:
        message = f"is larger than {MAX_FILE_BYTES >> 20} MiB. Shorten it."
        raise InvalidCatalog(source, [Problem(START, (), message)])
    try:
        root, problems = compose(content)
    except Unreadable as error:
        raise InvalidCatalog(source, [error.problem]) from None

    problems += _enough_to_show(inconsistencies(root))
    try:
        catalog = Catalog.model_validate(root)
    except ValidationError as error:
        problems += _enough_to_show(explain(each, root) for each in error.errors(include_url=False))
    if problems:
        raise InvalidCatalog(source, problems)
    return catalog


def _enough_to_show(problems: Iterable[Problem]) -> Iterable[Problem]:
    # Each suggestion searches every known name, so wording them all would take quadratic time.
    return islice(problems, MAX_PROBLEMS + 1)
