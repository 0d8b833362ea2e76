"""Puts values into words that are safe for a terminal."""

from datetime import UTC, datetime


def printable(line: str) -> str:
    """A caller's note must not steer the terminal, or pass for a line of its own."""
    return "".join(each if each.isprintable() else " " for each in line)


def say(*cells: object) -> None:
    """One line. Several cells make a row of a table, with tabs between them."""
    print(*(printable(str(each)) for each in cells), sep="\t")


def instant(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S}Z"


def until(moment: datetime | None) -> str:
    return f", until {instant(moment)}" if moment else ""


def of(entity: str) -> str:
    return f" of {entity}" if entity else ""
