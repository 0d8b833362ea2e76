"""Reads whole numbers as spreadsheets write them, and never through a float."""

import re

from quotum.admin.imports.problems import BadCell
from quotum.plans.catalog.model import MAX_QUANTITY
from quotum.plans.catalog.scalars import quote

_SCIENTIFIC = re.compile(r"-?[0-9]([.,][0-9]+e\+?|e\+)[0-9]+", re.IGNORECASE)
# The two ways to keep a spreadsheet from treating digits as a number.
_AS_TEXT = re.compile(r"""="(.*)"|'(.*[^'])?""")
_WHOLE = re.compile(
    r"""
    \+?(?P<digits>[0-9]+|[1-9][0-9]{0,2}(?P<mark>[.,'\s])[0-9]{3}(?:(?P=mark)[0-9]{3})*)
    (?:(?!(?P=mark))[.,](?:0{1,2}|0{4,}|(?(mark)000|(?!))))?
    """,
    re.VERBOSE,
)
_MARK_OR_POINT = re.compile(r"\+?[0-9]{1,3}([.,])[0-9]{3}")


def unguarded(text: str) -> str:
    guarded = _AS_TEXT.fullmatch(text)
    return (guarded[1] or guarded[2] or "").strip() if guarded else text


def refuse_scientific(text: str) -> None:
    if _SCIENTIFIC.fullmatch(text):
        raise BadCell(
            f"{quote(text)} is in scientific notation, in which a spreadsheet drops digits. Format"
            " the column as text, and fill it again from the source."
        )


def read_whole(text: str, thousands_mark: str) -> int:
    """From 0 up. The mark settles 1.000, which is a thousand in Brazil and one in the US."""
    text = unguarded(text)
    refuse_scientific(text)
    parts = _WHOLE.fullmatch(text)
    if parts is None:
        raise BadCell(f"{quote(text)} is not a whole number from 0 up. Write digits alone.")
    lone = _MARK_OR_POINT.fullmatch(text)
    if lone and lone[1] != thousands_mark:
        raise BadCell(
            f"{quote(text)} is ambiguous: {lone[1]!r} could mark thousands or decimals. Write"
            f" digits alone, or pass --thousands-separator {lone[1]!r}."
        )
    number = int(parts["digits"].replace(parts["mark"] or " ", ""))
    if number > MAX_QUANTITY:
        raise BadCell(f"{quote(text)} is too large. The limit is {MAX_QUANTITY}.")
    return number
