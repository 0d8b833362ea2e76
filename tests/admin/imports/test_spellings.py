from datetime import datetime

import pytest

from quotum.admin.imports.dates import DateOrder, read_moment
from quotum.admin.imports.numbers import read_whole
from quotum.admin.imports.problems import BadCell, letters


@pytest.mark.parametrize(
    ("text", "order", "meant"),
    [
        ("2027-02-01", DateOrder.DMY, "2027-02-01"),
        ("2027/2/1", None, "2027-02-01"),
        ("31/01/2027", None, "2027-01-31"),
        ("1/31/27", None, "2027-01-31"),
        ("27-03-15", DateOrder.DMY, "2015-03-27"),
        ("02.02.2027", None, "2027-02-02"),
        ("01/02/2027", DateOrder.DMY, "2027-02-01"),
        ("01/02/2027", DateOrder.MDY, "2027-01-02"),
        ("1-Feb-27", DateOrder.MDY, "2027-02-01"),
        ("Monday, February 1st, 2027", None, "2027-02-01"),
        ("1 de março de 2027", None, "2027-03-01"),
        ("1/31/2027 12:05 AM", None, "2027-01-31T00:05"),
        ("1/31/2027 6:30:15\u202fPM", None, "2027-01-31T18:30:15"),
        ("2027-01-31T18:30:00.25Z", None, "2027-01-31T18:30:00.250+00:00"),
        ("2027-01-31 18:30:00-03", None, "2027-01-31T18:30-03:00"),
        ("2027-01-31 18:30 GMT-0330", None, "2027-01-31T18:30-03:30"),
    ],
)
def test_a_date_is_read_however_it_is_spelt(text, order, meant):
    assert read_moment(text, order) == datetime.fromisoformat(meant)


@pytest.mark.parametrize(
    ("text", "order", "saying"),
    [
        ("01/02/2027", None, "--date-order"),
        ("01/31/2027", DateOrder.DMY, "under --date-order dmy"),
        ("27-03-15", None, "the year could come first"),
        ("27/03/15 10:00", None, "the year could come first"),
        ("2027-02-30", None, "not a date"),
        ("Jan 2027", None, "not a date"),
        ("2027-01-31 18:30 EST", None, "not a date"),
        ("46418", None, "a number"),
        ("31/12/99", None, "four digits"),
        ("9999-12-31", None, "empty"),
    ],
)
def test_a_doubtful_date_is_refused_with_its_cause(text, order, saying):
    with pytest.raises(BadCell, match=saying):
        read_moment(text, order)


@pytest.mark.parametrize(
    ("text", "mark", "meant"),
    [
        ("9007199254740993", ",", 9007199254740993),
        ("9.007.199.254.740.993", ",", 9007199254740993),
        ('="9007199254740993"', ",", 9007199254740993),
        ("1,000", ",", 1000),
        ("1.000", ".", 1000),
        ("1.000,00", ",", 1000),
        ("1,000.000", ".", 1000),
        ("1\xa0000", ",", 1000),
        ("12.0", ".", 12),
    ],
)
def test_a_whole_number_is_read_exactly(text, mark, meant):
    assert read_whole(text, mark) == meant


@pytest.mark.parametrize(
    ("text", "mark", "saying"),
    [
        ("9.0E+15", ",", "scientific"),
        ("9,0E+15", ".", "scientific"),
        ("1.000", ",", "--thousands-separator"),
        ("1,000", ".", "--thousands-separator"),
        ("1.5", ".", "whole"),
        ("0,500", ",", "whole"),
        ("1,000,00", ",", "whole"),
        ("-1", ",", "whole"),
        (str(2**63), ",", "too large"),
    ],
)
def test_a_doubtful_number_is_refused_with_its_cause(text, mark, saying):
    with pytest.raises(BadCell, match=saying):
        read_whole(text, mark)


def test_columns_are_lettered_as_in_a_spreadsheet():
    assert [letters(n) for n in (0, 25, 26, 701, 702)] == ["A", "Z", "AA", "ZZ", "AAA"]
