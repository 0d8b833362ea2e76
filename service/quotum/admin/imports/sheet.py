"""Opens a CSV file as a spreadsheet would: finds its delimiter and header, and numbers its rows."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from quotum.admin.imports.columns import TENANT_ID, likeness_to_header
from quotum.admin.imports.problems import Problems
from quotum.plans.catalog.scalars import quote

MAX_MEGABYTES = 200
MAX_ROWS = 2**20  # As many as a spreadsheet holds.
MAX_LINE_LENGTH = 100_000
MAX_HEADER_ROW = 30

_SAMPLE_ROWS = 200
_DELIMITERS = ",;\t|"
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t ]*(?:\r\n?|\n)', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
# Some encodings, such as utf-7, let half of a surrogate pair through.
_UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")
# Pasting from a page or a mail brings these along, and nobody can see them.
_PADDING = " \t\r\n\xa0\u2007\u2009\u200b\u200e\u200f\u202f\u2060\u3000\ufeff"
_OTHER_ENCODING = (
    "Save it as CSV UTF-8, or name its encoding with --encoding: Excel's plain CSV is cp1252, and"
    " its Unicode Text is utf-16."
)

Row = tuple[int, list[str]]


class Sheet:
    def __init__(self, path: Path, encoding: str, problems: Problems) -> None:
        self._problems = problems
        self._text = _read_text(path, encoding, problems)
        self.line_count = max(self._text.count("\n"), self._text.count("\r"))
        if self.line_count > MAX_ROWS:
            raise problems.of_file(f"It has more than {MAX_ROWS:,} rows. Split it by tenant.")
        # Excel obeys this line and does not show it, so it is no row.
        declared = _DECLARATION.match(self._text)
        self._start = declared.end() if declared else 0
        self.delimiter, self.header_row, self.header = self._find_header(
            declared[1] if declared and declared[1] in _DELIMITERS else _DELIMITERS
        )

    @property
    def ends_in_line_break(self) -> bool:
        return self._text.endswith(("\n", "\r"))

    def rows(self) -> Iterator[Row]:
        """Those below the header that hold something, other than the header again."""
        number = 0
        try:
            for number, cells in self._records(self.delimiter):
                if number > self.header_row and any(cells) and cells != self.header:
                    yield number, cells
        except csv.Error:
            self._problems.add(
                number + 1,
                None,
                f"it has more than {MAX_LINE_LENGTH:,} characters, or opens a quote that is never"
                " closed. Shorten it, or close the quote.",
            )
            self._problems.raise_any()

    def sample(self, position: int) -> list[str]:
        """The first values of a column."""
        return [cells[position] for cells in self._first_rows if any(cells[position:][:1])]

    @cached_property
    def _first_rows(self) -> list[list[str]]:
        return [cells for _, cells in islice(self.rows(), _SAMPLE_ROWS)]

    def _find_header(self, delimiters: str) -> tuple[str, int, list[str]]:
        best, found = 0, None
        for delimiter in delimiters:
            # Under the wrong delimiter, a quote may seem to have no end.
            with suppress(csv.Error):
                for number, cells in islice(self._records(delimiter), MAX_HEADER_ROW):
                    if (likeness := likeness_to_header(cells)) > best:
                        best, found = likeness, (delimiter, number, cells)
        if found is None:
            first = self._text[self._start :].lstrip()[:100].splitlines()
            raise self._problems.of_file(
                f"No header in its first {MAX_HEADER_ROW} rows has the column {TENANT_ID}. "
                + (f"It begins with {quote(first[0])}. " if first else "It is empty. ")
                + "Name the columns in row 1, parted by commas, semicolons or tabs."
            )
        return found

    def _records(self, delimiter: str) -> Iterator[Row]:
        records = csv.reader(self._lines(), delimiter=delimiter, skipinitialspace=True)
        for number, cells in enumerate(records, start=1):
            yield number, [cell.strip(_PADDING).replace("\xa0", " ") for cell in cells]

    def _lines(self) -> Iterator[str]:
        # A StringIO would copy the text, at four bytes a character.
        for line in _LINE.finditer(self._text, self._start):
            if line.end() - line.start() > MAX_LINE_LENGTH:
                raise csv.Error
            yield line[0]


def _read_text(path: Path, encoding: str, problems: Problems) -> str:
    limit = MAX_MEGABYTES * 10**6
    try:
        with path.open("rb") as file:
            # A pipe has no size to ask for.
            data = None if path.stat().st_size > limit else file.read(limit + 1)
    except OSError as error:
        raise problems.of_file(f"It cannot be read: {error.strerror}.") from None
    if data is None or len(data) > limit:
        raise problems.of_file(f"It is larger than {MAX_MEGABYTES} MB. Split it by tenant.")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise problems.of_file(f"Line {line} is not {encoding} text. {_OTHER_ENCODING}") from None
    except (LookupError, ValueError):
        raise problems.of_file(
            f"--encoding {quote(encoding)} cannot read it. Try utf-8, cp1252 or utf-16."
        ) from None
    if found := _UNSTORABLE.search(text):
        line = text.count("\n", 0, found.start()) + 1
        what = "a NUL character" if found[0] == "\0" else "half of a character"
        raise problems.of_file(f"Line {line} holds {what}. {_OTHER_ENCODING}")
    return text.removeprefix("\ufeff")
