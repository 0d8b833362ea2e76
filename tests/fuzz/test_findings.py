"""Inputs that the fuzzer has found fault with, and others of their kinds."""

import json
from contextlib import closing

import pytest

from quotum.base.errors import Invalid
from tests.fuzz import seeds, targets
from tests.fuzz.cage import ACCEPTED, REFUSED, Cage
from tests.fuzz.documents import as_sheet


def test_a_number_with_a_vast_exponent_or_very_many_digits_is_refused_without_working_it_out():
    event = json.dumps(seeds.STRIPE[0])
    numbers = ["2.0", "1e999999999", "1e-999999999", "9" * 900_000 + ".0", "1." + "0" * 900_000]

    with closing(Cage(targets.stripe)) as cage:
        outcomes = [
            cage.run(event.replace('"quantity": 1', f'"quantity": {number}', 1).encode()).kind
            for number in numbers
        ]

    assert outcomes == [ACCEPTED, REFUSED, REFUSED, REFUSED, REFUSED]


@pytest.mark.parametrize("row", [["a\ud800", "Acme"], ["acme", "a\udfff"]])
def test_a_file_with_half_of_a_surrogate_pair_is_refused_by_line(row):
    utf7 = [spelling.encoding for spelling in targets.SPELLINGS].index("utf-7")

    with pytest.raises(Invalid, match="Line 2 holds half of a character"):
        targets.csv(as_sheet([["tenant_id", "name"], row], utf7))
