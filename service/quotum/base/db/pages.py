"""Paging by key, so that the last page of a list costs what the first does."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import MAXYEAR, MINYEAR, datetime
from functools import cache
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

from quotum.base.errors import Invalid

DEFAULT_PAGE_SIZE = 100
MAX_PAGE_SIZE = 1000
MAX_TOKEN_LENGTH = 2000
# For lists of long items, since a gRPC client takes 4 MiB.
PAGE_BYTES = 2**20

Item = TypeVar("Item")
Key = TypeVar("Key")


@dataclass(frozen=True, slots=True)
class Page(Generic[Item]):
    items: Sequence[Item]
    next_token: str


class Cursor(Generic[Key]):
    """A query fetches `limit` rows whose keys follow `after`, and `page` trims them."""

    def __init__(self, page_size: int, page_token: str, start: Key) -> None:
        self._size = size_of_page(page_size)
        self._codec: TypeAdapter[Key] = _codec(_shape(start))
        self.limit = self._size + 1
        self.after = self._decode(page_token) if page_token else start

    def page(self, items: Sequence[Item], key: Callable[[Item], Key]) -> Page[Item]:
        if len(items) <= self._size:
            return Page(items, "")
        last = self._codec.dump_json(key(items[self._size - 1]))
        return Page(items[: self._size], base64.urlsafe_b64encode(last).decode())

    def _decode(self, token: str) -> Key:
        try:
            key = self._codec.validate_json(base64.urlsafe_b64decode(token[:MAX_TOKEN_LENGTH]))
            if all(map(_fits_postgres, key if isinstance(key, tuple) else [key])):
                return key
        except ValueError:
            pass
        raise bad_page_token()


def size_of_page(page_size: int, default: int = DEFAULT_PAGE_SIZE) -> int:
    if page_size < 0:
        raise Invalid("INVALID_FIELD", "page_size cannot be negative.")
    return min(page_size or default, MAX_PAGE_SIZE)


def bad_page_token() -> Invalid:
    return Invalid(
        "INVALID_PAGE_TOKEN", "page_token is not a next_page_token of this list. Start again."
    )


def _shape(key: object) -> Any:
    return tuple[*map(type, key)] if isinstance(key, tuple) else type(key)  # type: ignore[misc]


@cache
def _codec(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def _fits_postgres(part: object) -> bool:
    if isinstance(part, datetime):
        return MINYEAR < part.year < MAXYEAR
    return abs(part) < 2**63 if isinstance(part, int) else "\0" not in str(part)
