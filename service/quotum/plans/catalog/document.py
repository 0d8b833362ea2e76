"""YAML as a tree that remembers places and leaves every scalar as it was written.

The tree is built from the parser's events because PyYAML's composer cannot be stopped at a limit,
and overflows the C stack on deep nesting.
"""

import re
from dataclasses import replace
from typing import Any

import yaml
from yaml.reader import ReaderError

from quotum.plans.catalog.problems import START, KeyPath, Problem
from quotum.plans.catalog.scalars import Place, Scalar, quote

MAX_DEPTH = 16
MAX_NODES = 100_000
MAX_TEXT_LENGTH = 1000

_MERGE_KEY = "<<"
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_DIGIT_GROUPS = re.compile(r"[-+]?[0-9][0-9.,]*")


class Mapping(dict[str, "Node"]):
    def __init__(self, place: Place) -> None:
        self.place = place
        self.key_places: dict[str, Place] = {}


class Sequence(list["Node"]):
    def __init__(self, place: Place) -> None:
        self.place = place


Node = Scalar | Mapping | Sequence


class Unreadable(Exception):
    """A problem after which the rest of the file cannot be judged."""

    def __init__(self, place: Place, path: KeyPath, message: str) -> None:
        self.problem = Problem(place, path, message)


def compose(content: bytes) -> tuple[Node, list[Problem]]:
    """The tree, with aliases and merges resolved, and the problems met on the way."""
    try:
        composer = _Composer(content)
        return composer.document(), composer.problems
    except ReaderError as error:
        raise _not_text(content, error) from None
    except yaml.MarkedYAMLError as error:
        raise _not_yaml(error) from None
    except UnicodeDecodeError:  # PyYAML lets this out for a bad %-escape in a tag.
        raise Unreadable(START, (), "holds a malformed YAML tag. Remove it.") from None


class _Composer:
    def __init__(self, content: bytes) -> None:
        self.problems: list[Problem] = []
        self._events = yaml.parse(content, Loader=yaml.CSafeLoader)
        self._anchors: dict[str, tuple[Node, int]] = {}
        self._expanded_nodes = 0

    def document(self) -> Node:
        next(self._events)  # The stream's start.
        if isinstance(next(self._events), yaml.StreamEndEvent):
            raise Unreadable(START, (), "is empty. Add dimensions and plans.")
        root = self._node(next(self._events), ())
        next(self._events)  # The document's end.
        if isinstance(event := next(self._events), yaml.DocumentStartEvent):
            message = "a second YAML document starts here. Remove this --- line."
            self.problems.append(Problem(_place(event.start_mark), (), message))
        return root

    def _node(self, event: Any, path: KeyPath) -> Node:
        place = _place(event.start_mark)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(str(event.anchor), place, path)
        if len(path) > MAX_DEPTH:
            message = f"is nested more than {MAX_DEPTH} deep. Check the indentation and brackets."
            raise Unreadable(place, path, message)
        if event.tag is not None:
            message = f"the YAML tag {quote(event.tag)} is not supported. Remove it."
            self.problems.append(Problem(place, path, message))

        nodes_before = self._expanded_nodes
        self._count(1, place, path)
        node: Node
        if isinstance(event, yaml.ScalarEvent):
            node = self._scalar(event, place, path)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = self._sequence(place, path)
        else:
            node = self._mapping(place, path)

        if event.anchor in self._anchors:
            message = f"the anchor {quote(event.anchor)} is defined twice. Rename one."
            self.problems.append(Problem(place, path, message))
        if event.anchor is not None:
            self._anchors[event.anchor] = node, self._expanded_nodes - nodes_before
        return node

    def _alias(self, anchor: str, place: Place, path: KeyPath) -> Node:
        if anchor not in self._anchors:
            message = (
                f"the anchor {quote(anchor)} is unknown. Define it with & on an earlier value."
            )
            raise Unreadable(place, path, message)
        node, size = self._anchors[anchor]
        self._count(size, place, path)
        return node

    def _count(self, nodes: int, place: Place, path: KeyPath) -> None:
        self._expanded_nodes += nodes
        if self._expanded_nodes > MAX_NODES:
            message = f"the catalog passes {MAX_NODES} keys and values, with aliases expanded."
            raise Unreadable(place, path, f"{message} Remove some.")

    def _scalar(self, event: yaml.ScalarEvent, place: Place, path: KeyPath) -> Scalar:
        if len(event.value) > MAX_TEXT_LENGTH:
            message = f"is longer than {MAX_TEXT_LENGTH} characters. Shorten it."
            raise Unreadable(place, path, message)
        if found := _CONTROL_CHARACTER.search(event.value):
            message = (
                f"holds the control character {quote(found[0])}. Write one line of plain text."
            )
            self.problems.append(Problem(place, path, message))
        return Scalar(event.value, bool(event.style), place)

    def _sequence(self, place: Place, path: KeyPath) -> Sequence:
        sequence = Sequence(place)
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            sequence.append(self._node(event, (*path, len(sequence))))
        return sequence

    def _entries(self, path: KeyPath) -> list[tuple[Scalar, Node]]:
        entries: list[tuple[Scalar, Node]] = []
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            # Checked before reading on, since nested keys would not count as depth.
            is_collection = isinstance(event, yaml.CollectionStartEvent)
            key = None if is_collection else self._node(event, path)
            if not isinstance(key, Scalar):
                message = "a list or mapping stands where a key should. Write key: value."
                raise Unreadable(_place(event.start_mark), path, message)
            value = self._node(next(self._events), (*path, key.text))
            if entries and (number := _rejoined_number(entries[-1][1], key, value)):
                entries[-1] = entries[-1][0], number
            else:
                entries.append((key, value))
        return entries

    def _mapping(self, place: Place, path: KeyPath) -> Mapping:
        mapping = Mapping(place)
        written: dict[str, Place] = {}
        for key, value in self._entries(path):
            key_path = (*path, key.text)
            if key.text in written:
                message = f"repeats the key on line {written[key.text].line}. Keep one of them."
                self.problems.append(Problem(key.place, key_path, message))
                continue
            written[key.text] = key.place
            if key.text == _MERGE_KEY and not key.quoted:
                self._merge(mapping, value, key.place, path)
            else:
                mapping[key.text] = value
                mapping.key_places[key.text] = key.place
        self._refuse_case_twins(mapping, path)
        return mapping

    def _merge(self, mapping: Mapping, sources: Node, place: Place, path: KeyPath) -> None:
        for source in sources if isinstance(sources, Sequence) else [sources]:
            if not isinstance(source, Mapping):
                message = "only mappings can be merged. Write <<: *anchor."
                raise Unreadable(place, path, message)
            for key, value in source.items():
                mapping.setdefault(key, value)
                mapping.key_places.setdefault(key, source.key_places[key])

    def _refuse_case_twins(self, mapping: Mapping, path: KeyPath) -> None:
        spellings: dict[str, str] = {}
        for key, place in mapping.key_places.items():
            if (twin := spellings.setdefault(key.lower(), key)) != key:
                message = f"differs from {quote(twin)} only by letter case. Rename or remove one."
                self.problems.append(Problem(place, (*path, key), message))


def _rejoined_number(previous: Node, key: Scalar, value: Node) -> Scalar | None:
    """Inside braces, YAML reads `seats: 1,000` as `seats: 1` and a key `000` with no value."""
    if not isinstance(previous, Scalar) or not isinstance(value, Scalar) or value.text:
        return None
    line, column = previous.place
    text = f"{previous.text},{key.text}"
    touches = key.place == (line, column + len(previous.text) + 1)
    if touches and len(text) <= MAX_TEXT_LENGTH and _DIGIT_GROUPS.fullmatch(text):
        return replace(previous, text=text)
    return None


def _place(mark: Any) -> Place:
    return Place(mark.line + 1, mark.column + 1)


def _not_text(content: bytes, error: ReaderError) -> Unreadable:
    lines = content[: error.position].split(b"\n")
    place = Place(len(lines), len(lines[-1].decode("utf-8-sig", "replace")) + 1)
    message = f"is not plain UTF-8 text here ({error.reason}). Retype it, and save as UTF-8."
    return Unreadable(place, (), message)


def _not_yaml(error: yaml.MarkedYAMLError) -> Unreadable:
    cause = error.problem
    if error.context and error.context_mark:
        cause = f"{cause}, {error.context} that starts on line {error.context_mark.line + 1}"
    fix = (
        "Replace tabs and non-breaking spaces with plain spaces, line up the indentation, "
        "close quotes and brackets, and quote text that holds a colon or starts with a symbol."
    )
    return Unreadable(_place(error.problem_mark), (), f"is not valid YAML: {cause}. {fix}")
