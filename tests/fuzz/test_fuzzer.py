"""The fuzzer starts from valid inputs, repeats itself, and notices each kind of failure."""

import json
import os
from contextlib import closing

import pytest

from quotum.base.errors import Invalid
from tests.fuzz import mutations, seeds, targets
from tests.fuzz.cage import ACCEPTED, REFUSED, Cage
from tests.fuzz.campaign import one_round
from tests.fuzz.documents import as_sheet


def misbehave(content):
    match content:
        case b"spin":
            sum(range(2**60))
        case b"hoard":
            bytearray(2**30)
        case b"crash":
            raise KeyError
        case b"die":
            os._exit(3)
        case b"refuse":
            raise Invalid("BAD", "Fix it.")
        case b"ramble":
            raise Invalid("BAD", "x" * 10**6)


def test_only_success_and_a_clear_refusal_pass():
    inputs = [b"spin", b"hoard", b"crash", b"ramble", b"refuse", b"fine", b"die"]

    with closing(Cage(misbehave, cpu_seconds=0.3, memory_mib=64)) as cage:
        kinds = [cage.run(content).kind.partition(" at ")[0] for content in inputs]

    assert kinds == [
        *("out of time", "out of memory", "KeyError", "unclear refusal"),
        *(REFUSED, ACCEPTED, "ended with 3"),
    ]


@pytest.mark.parametrize(
    ("read", "valid"),
    [
        (targets.catalog, [json.dumps(each).encode() for each in seeds.CATALOGS]),
        (targets.csv, [as_sheet(each, 0) for each in seeds.SHEETS]),
        (targets.stripe, [json.dumps(each).encode() for each in seeds.STRIPE]),
        (targets.asaas, [json.dumps(each).encode() for each in seeds.ASAAS]),
    ],
    ids=["catalog", "csv", "stripe", "asaas"],
)
def test_what_it_starts_from_is_accepted_and_half_of_that_is_not(read, valid):
    for content in valid:
        read(content)
    with pytest.raises(Invalid):
        read(valid[0][: len(valid[0]) // 2])


def test_a_seed_gives_the_same_inputs_again():
    def inputs(seed):
        made = []
        one_round(made.append, mutations.events(seeds.ASAAS), seed, inputs=8)
        return made

    assert inputs("1") == inputs("1") != inputs("2")
