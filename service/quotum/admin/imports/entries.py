"""Gathers the rows of a sheet by tenant, and finds those that contradict each other."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from quotum.admin.imports import cells, columns
from quotum.admin.imports.holdings import Holding, faults_of_form
from quotum.admin.imports.problems import BadCell, Problems
from quotum.admin.imports.sheet import Row, Sheet
from quotum.base.errors import Invalid
from quotum.plans.catalog.scalars import quote

MAX_SUBSCRIPTIONS_PER_TENANT = 1000

_ROWS_PER_REPORT = 1000
_EXCLUSIVE = (
    "stripe_customer_id",
    "asaas_customer_id",
    "stripe_subscription_id",
    "asaas_subscription_id",
)
_OF_HOLDING = (*columns.OF_SUBSCRIPTION, "add_ons")
_TOTALS = ("total", "totals", "grandtotal", "subtotal", "totalgeral", "sum", "soma")


@dataclass(slots=True)
class Entry:
    """All that the file says about one tenant."""

    tenant_id: str
    first_row: int
    values: dict[str, Any] = field(default_factory=dict)
    """Its own fields and its usage, by column."""
    holdings: tuple[Holding, ...] = ()
    later_rows: dict[str, int] | None = None
    """Where the values stand that the first row lacks."""

    def row_of(self, column: str) -> int:
        return (self.later_rows or {}).get(column, self.first_row)

    @property
    def usage(self) -> dict[str, int]:
        return {
            column.removeprefix(columns.USAGE_PREFIX): quantity
            for column, quantity in self.values.items()
            if column.startswith(columns.USAGE_PREFIX) and quantity
        }


def read_entries(
    sheet: Sheet,
    vocabulary: cells.Vocabulary,
    spelling: cells.Spelling,
    problems: Problems,
    advance: Callable[[int], None],
) -> list[Entry]:
    readers = cells.readers(vocabulary, spelling, sheet.delimiter)

    def fits(position: int, column: str) -> bool:
        return all(cells.fits(column, readers[column], text) for text in sheet.sample(position))

    positions = columns.read_header(
        sheet.header_row, sheet.header, vocabulary.dimensions, fits, problems
    )
    problems.raise_any()
    problems.positions = positions
    by_position = {position: (name, readers[name]) for name, position in positions.items()}
    is_vague = columns.squeezed(sheet.header[positions[columns.TENANT_ID]]) == "id"
    gathering = Gathering(problems)
    for row, texts in checked_rows(sheet, problems, advance):
        if values := read_row(row, texts, by_position, problems):
            if is_vague:
                _check_whose_id(row, values, problems)
            gathering.add(row, values)
    return gathering.in_order()


def checked_rows(sheet: Sheet, problems: Problems, advance: Callable[[int], None]) -> Iterator[Row]:
    """Reports progress, and checks how the file ends."""
    last, reported = None, 0
    for last in sheet.rows():
        yield last
        if last[0] - reported >= _ROWS_PER_REPORT:
            advance(last[0] - reported)
            reported = last[0]
    if last:
        _check_last_row(sheet, *last, problems)


def _check_whose_id(row: int, values: Mapping[str, Any], problems: Problems) -> None:
    """A gateway's exports have a column `id` too. It is meant if the row gives it again by name."""
    found = cells.GATEWAY_ID.fullmatch(values.get(columns.TENANT_ID, ""))
    if found and found[0] not in map(values.get, _EXCLUSIVE):
        kind = "customer" if found[1] == "cus" else "subscription"
        problems.add(
            row,
            columns.TENANT_ID,
            f"{quote(found[0])} looks like a gateway's id of a {kind}. Rename the column 'id' to"
            f" stripe_{kind}_id or asaas_{kind}_id, or to tenant_id if your tenants have such ids.",
        )


def read_row(
    row: int,
    texts: Sequence[str],
    by_position: Mapping[int, tuple[str, cells.Reader]],
    problems: Problems,
) -> dict[str, Any] | None:
    """The values of the cells that are not empty, or None if any is bad."""
    values, is_sound = {}, True
    for position, text in enumerate(texts):
        if not text:
            continue
        if position not in by_position:
            fix = "Name the column, or quote the cell before it if that holds the delimiter."
            problems.add(row, position, f"{quote(text)} stands under no header. {fix}")
            return None
        column, read = by_position[position]
        try:
            cells.check_shape(text)
            if meant := cells.as_shown(column, text):
                values[column] = read(meant)
        except (BadCell, Invalid) as error:
            problems.add(row, column, str(error))
            is_sound = False
    return values if is_sound else None


def _check_last_row(sheet: Sheet, row: int, texts: Sequence[str], problems: Problems) -> None:
    """What ends a report or a broken download would pass for a tenant."""
    filled = [text for text in texts if text]
    is_alone = len(filled) == 1 and len(problems.positions) > 1
    is_note = is_alone and (" " in filled[0] or not any(map(str.isalnum, filled[0])))
    if is_note or columns.squeezed(filled[0]) in _TOTALS:
        fix = "Remove the row, or move it up if it is a tenant."
        problems.add(row, None, f"{quote(filled[0])} looks like a total or a footnote. {fix}")
    elif len(texts) <= max(problems.positions.values()) and not sheet.ends_in_line_break:
        fix = "Export it again, or end it with a line break if it is whole."
        problems.add(row, None, f"the file stops in the middle of this row. {fix}")


class Gathering:
    def __init__(self, problems: Problems) -> None:
        self.entries: dict[str, Entry] = {}
        self._problems = problems
        self._owners: dict[str, dict[str, Entry]] = {column: {} for column in _EXCLUSIVE}

    def in_order(self) -> list[Entry]:
        """By id, which is the order in which gates are taken."""
        return sorted(self.entries.values(), key=lambda entry: entry.tenant_id)

    def add(self, row: int, values: dict[str, Any]) -> None:
        tenant_id = values.pop(columns.TENANT_ID, None)
        if tenant_id is None:
            self._problems.add(row, columns.TENANT_ID, "it is empty. Name the tenant on each row.")
            return
        entry = self.entries.setdefault(tenant_id, Entry(tenant_id, row))
        self._claim_ids(entry, row, values)
        terms = {name: values.pop(name) for name in _OF_HOLDING if name in values}
        for column, value in values.items():
            self._add_value(entry, row, column, value)
        if terms:
            self._add_holding(entry, Holding(row, **terms))

    def _claim_ids(self, entry: Entry, row: int, values: Mapping[str, Any]) -> None:
        for column, owners in self._owners.items():
            if (
                column in values
                and (owner := owners.setdefault(values[column], entry)) is not entry
            ):
                self._problems.add(
                    row,
                    column,
                    f"{quote(values[column])} is also given to the tenant {quote(owner.tenant_id)}"
                    f" of row {owner.first_row}. Keep it for one of them.",
                )

    def _add_value(self, entry: Entry, row: int, column: str, value: object) -> None:
        if column not in entry.values:
            entry.values[column] = value
            if row != entry.first_row:
                entry.later_rows = (entry.later_rows or {}) | {column: row}
        elif entry.values[column] != value:
            self._problems.add(
                row,
                column,
                f"row {entry.row_of(column)} gives this tenant another value. Make them agree, or"
                " empty one.",
            )

    def _add_holding(self, entry: Entry, held: Holding) -> None:
        if faults := list(faults_of_form(held)):
            for column, message in faults:
                self._problems.add(held.row, column, message)
        elif twin := next(
            (each for each in entry.holdings if each.identity == held.identity), None
        ):
            for column in columns.OF_SUBSCRIPTION:
                if getattr(twin, column) != getattr(held, column):
                    self._problems.add(
                        held.row,
                        column,
                        f"row {twin.row} says otherwise of the same subscription. Make them agree,"
                        " or tell them apart by valid_until, ended_at or a gateway's id.",
                    )
                    break
        elif len(entry.holdings) == MAX_SUBSCRIPTIONS_PER_TENANT:
            limit = f"{MAX_SUBSCRIPTIONS_PER_TENANT:,}"
            message = f"a tenant may bring {limit} subscriptions. Leave out the oldest."
            self._problems.add(held.row, columns.TENANT_ID, message)
        else:
            entry.holdings += (held,)
