"""Strategies that change a valid input in a few places: in its structure, and then in its bytes."""

import copy

from hypothesis import strategies as st

from quotum.billing.gateways.payloads import MAX_PAYLOAD_BYTES
from quotum.plans.catalog.reading import MAX_FILE_BYTES
from tests.fuzz import seeds
from tests.fuzz.documents import Raw, as_sheet, encoded, places_in, written
from tests.fuzz.extremes import CROWDS, NESTS, NUMBERS, SIZES, WORDS, YAML_ODDITIES
from tests.fuzz.targets import SPELLINGS

_FEW = st.sampled_from([1, 1, 1, 2, 3])
_RARELY = st.sampled_from([False] * 5 + [True])


_VALUES = st.one_of(
    NUMBERS.map(Raw),
    NUMBERS.map(str),
    WORDS.map(str),
    (NESTS | CROWDS).map(Raw),
    st.sampled_from(["null", "true", "false", "[]", "{}"]).map(Raw),
)


def catalogs():
    values = _VALUES | WORDS.map(Raw) | YAML_ODDITIES.map(Raw)
    texts = _trees(seeds.CATALOGS, values, MAX_FILE_BYTES) | _lines(seeds.CATALOG_TEXTS)
    return _garbled(texts.map(encoded))


def events(valid):
    """The server refuses a longer payload before it reads it."""
    texts = _trees(valid, _VALUES, MAX_PAYLOAD_BYTES)
    return _garbled(texts.map(encoded)).map(lambda payload: payload[:MAX_PAYLOAD_BYTES])


@st.composite
def sheets(draw):
    rows = copy.deepcopy(draw(st.sampled_from(seeds.SHEETS)))
    for _ in range(draw(_FEW)):
        row = draw(st.sampled_from([*rows[1:4], *rows[:4]]))
        column = draw(st.sampled_from(range(len(row))))
        match draw(st.sampled_from(["replace"] * 5 + ["append", "borrow", "widen", "multiply"])):
            case "replace":
                row[column] = draw(WORDS | NUMBERS)
            case "append":
                row[column] += draw(WORDS | NUMBERS)
            case "borrow":
                row[column] = draw(st.sampled_from(draw(st.sampled_from(rows[:4]))))
            case "widen":
                row[column:column] = [row[column][:20]] * min(draw(SIZES), 30_000)
            case "multiply":
                for number in range(min(draw(SIZES), 200_000 // len(",".join(row) + "\n"))):
                    rows.append([*row[:column], f"{row[column]}{number}", *row[column + 1 :]])
    delimiter, ending = draw(st.sampled_from(",;\t|")), draw(st.sampled_from(["\n", "\r\n", "\r"]))
    content = as_sheet(rows, draw(st.sampled_from(range(len(SPELLINGS)))), delimiter, ending)
    return content[:1] + draw(_garbled(st.just(content[1:])))


@st.composite
def _trees(draw, valid, values, max_bytes):
    root = [copy.deepcopy(draw(st.sampled_from(valid)))]
    for _ in range(draw(_FEW)):
        places = list(places_in(root))
        parent, key = draw(st.sampled_from(places[::-1]))
        match draw(st.sampled_from(["replace"] * 5 + ["borrow", "remove", "rename", "multiply"])):
            case "borrow":
                source, name = draw(st.sampled_from(places))
                parent[key] = copy.deepcopy(source[name])
            case "remove" if parent is not root:
                del parent[key]
            case "rename" if isinstance(parent, dict):
                parent[draw(WORDS)] = parent.pop(key)
            case "multiply" if parent is not root:
                # As one piece of text, so that later changes need not walk the copies.
                held = written(parent[key])
                copies = range(min(draw(SIZES), max_bytes // (len(held) + len(str(key)) + 20)))
                names = (f'"{key}{n}": ' if isinstance(parent, dict) else "" for n in copies)
                parent[key] = Raw(", ".join([held, *(name + held for name in names)]))
            case _:
                parent[key] = draw(values)
    return written(root[0])


@st.composite
def _lines(draw, valid):
    lines = draw(st.sampled_from(valid)).splitlines()
    for _ in range(draw(_FEW)):
        place = draw(st.sampled_from(range(len(lines))))
        line = lines[place]
        key, _, value = line.partition(":")
        odd = draw(WORDS | NUMBERS | YAML_ODDITIES)
        other = draw(st.sampled_from(range(len(lines))))
        edits = ["", f"  {line}", line[1:], f"\t{line}", f"{line}\n{lines[other]}"]
        lines[place] = draw(st.sampled_from([f"{key}: {odd}", f"{key}{odd}:{value}", *edits]))
    return "\n".join(lines)


@st.composite
def _garbled(draw, contents):
    content = draw(contents)
    if not draw(_RARELY):
        return content
    start = len(content) * draw(st.integers(0, 1000)) // 1000
    end = draw(st.sampled_from([start, start + 1, start + 20, len(content)]))
    return content[:start] + draw(st.binary(max_size=4)) + content[end:]
