"""How the faults of a file are shown: one a line, each with its row, its column and its fix."""

from string import ascii_uppercase

from quotum.base.errors import Invalid

MAX_PROBLEMS = 50


class BadCell(Exception):
    """A value that cannot be read. Whoever catches it knows its place."""


class Problems:
    def __init__(self, source: str) -> None:
        self.positions: dict[str, int] = {}
        """Where each column stands in the file, counted from 0."""
        self._source = source
        self._found: list[tuple[int, int, str]] = []

    def add(self, row: int, column: str | int | None, message: str) -> None:
        """A column goes by its name, or by its position if it has none. Raises past the limit."""
        if len(self._found) == MAX_PROBLEMS:
            raise self._refusal("There are more problems. Fix these, and try again.")
        position = self.positions.get(column, -1) if isinstance(column, str) else column
        self._found.append((row, position or 0, f"{self.place(row, column)}: {message}"))

    def place(self, row: int, column: str | int | None) -> str:
        if column is None:
            return f"row {row}"
        if isinstance(column, int):
            return f"row {row}, column {letters(column)}"
        if column in self.positions:
            return f"row {row}, column {letters(self.positions[column])} ({column})"
        return f"row {row}, column {column} (not in the file)"

    def raise_any(self) -> None:
        if self._found:
            raise self._refusal()

    def of_file(self, message: str) -> Invalid:
        """For a fault after which nothing more can be read."""
        return self._refusal(message)

    def _refusal(self, *last: str) -> Invalid:
        lines = [*(line for *_, line in sorted(self._found)), *last]
        return Invalid("INVALID_IMPORT", "\n".join(f"{self._source}: {line}" for line in lines))


def letters(position: int) -> str:
    """A, B, ... Z, AA, as a spreadsheet heads its columns."""
    earlier, last = divmod(position, len(ascii_uppercase))
    return (letters(earlier - 1) if earlier else "") + ascii_uppercase[last]
