"""Fills in a letter in the tenant's language. An operator's templates come before Quotum's."""

import re
from collections.abc import Iterator
from datetime import date
from enum import StrEnum, auto
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.dates import format_date
from babel.numbers import format_decimal
from jinja2 import Environment, StrictUndefined, Template, TemplateSyntaxError, meta

from quotum.base import fields
from quotum.base.errors import Invalid

FALLBACK_LOCALE = "en"

_OWN = Path(__file__).parent / "templates"
_JINJA = Environment(undefined=StrictUndefined)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


class Letter(StrEnum):
    TRIAL_WARNING = auto()
    DUNNING = auto()
    MEMBERSHIP_EXPIRED = auto()
    ORDER = auto()
    THRESHOLD_REACHED = auto()
    LOW_BALANCE = auto()
    DENIED = auto()


# The variables that each letter has, with values on which to try a template.
_COMMON = {"name": "Ana Lima", "date": "May 1, 2027", "tenant_id": "acme"}
_OF_NOTICE: dict[str, object] = {**_COMMON, "plan": "Pro"}
_OF_ORDER: dict[str, object] = {
    **_COMMON,
    "seller": "Acme",
    "order_id": "ord_1",
    "amount": "$10.00",
    "products": ["Lessons"],
    "links": ["https://example.com/pay"],
}
_OF_ALERT: dict[str, object] = {**_COMMON, "dimension": "credits", "used": "800", "limit": "1,000"}
_SAMPLES = {
    Letter.ORDER: _OF_ORDER,
    Letter.THRESHOLD_REACHED: {**_OF_ALERT, "percent": "80"},
    Letter.LOW_BALANCE: {**_OF_ALERT, "remaining": "200"},
    Letter.DENIED: {**_OF_ALERT, "reason": "limit_exceeded"},
}

Value = str | int | list[str]
_Shelf = dict[Letter, dict[str, Template]]


class Templates:
    """A template is LOCALE/LETTER.txt: a subject, an empty line and a body."""

    def __init__(self, folder: Path | None) -> None:
        """Reads and tries them all, so that a fault shows at the start and not in a notice."""
        if folder and not folder.is_dir():
            raise _unusable(folder, "is not a folder.")
        self._shelves = [_read_folder(each) for each in (folder, _OWN) if each]

    def render(
        self, letter: Letter, locale: str, *, day: date | None, **values: Value
    ) -> tuple[str, str]:
        """Returns the subject and the body."""
        chosen, template = self._nearest(letter, locale.lower()) or self._fallback(letter)
        language = Locale.parse(chosen, sep="-")
        return _filled(
            template,
            date=format_date(day, "long", language) if day else "",
            **{name: _written(value, language) for name, value in values.items()},
        )

    def _nearest(self, letter: Letter, locale: str) -> tuple[str, Template] | None:
        """The locale or its bare language, and failing those, another region's."""
        language = locale.partition("-")[0]
        offers = [shelf[letter] for shelf in self._shelves]
        fitting = [(each, o[each]) for o in offers for each in (locale, language) if each in o]
        kindred = [pair for o in offers for pair in o.items() if pair[0].startswith(f"{language}-")]
        return next(iter(fitting + kindred), None)

    def _fallback(self, letter: Letter) -> tuple[str, Template]:
        found = self._nearest(letter, FALLBACK_LOCALE)
        assert found
        return found


def _written(value: Value, language: Locale) -> object:
    """Text goes on one line, so that none can run out of the subject."""
    if isinstance(value, list):
        return [_written(each, language) for each in value]
    if isinstance(value, int):
        return format_decimal(value, locale=language)
    return " ".join(value.split())


def _read_folder(folder: Path) -> _Shelf:
    shelf: _Shelf = {letter: {} for letter in Letter}
    try:
        for path in _files(folder):
            name = path.relative_to(folder).as_posix()
            locale, letter = _meaning_of(name)
            if locale in shelf[letter]:
                raise _unusable(name, "is there twice, under two spellings. Remove one.")
            shelf[letter][locale] = _checked(name, letter, path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise _unusable(name, "is not UTF-8. Save it as that.") from None
    except OSError as error:
        raise _unusable(error.filename, f"cannot be read: {error.strerror}.") from None
    return shelf


def _files(folder: Path) -> Iterator[Path]:
    """Follows links and passes over hidden names: Kubernetes mounts a ConfigMap with both."""
    for path in sorted(folder.iterdir()):
        if not path.name.startswith("."):
            yield from _files(path) if path.is_dir() else [path]


def _meaning_of(name: str) -> tuple[str, Letter]:
    locale, _, file = name.lower().replace("_", "-").partition("/")
    letters = {f"{letter}.txt": letter for letter in Letter}
    if (letter := letters.get(file.replace("-", "_"))) is None:
        raise _unusable(name, f"must be LOCALE/ and one of {', '.join(letters)}.")
    try:
        Locale.parse(locale, sep="-")
    except (UnknownLocaleError, ValueError):
        raise _unusable(name, "is in a folder that names no locale, such as es.") from None
    return locale, letter


def _checked(name: str, letter: Letter, source: str) -> Template:
    sample = _SAMPLES.get(letter, _OF_NOTICE)
    if found := _CONTROL_CHARACTER.search(source):
        line = source.count("\n", 0, found.start()) + 1
        raise _unusable(name, f"has a control character on line {line}. Save it as plain UTF-8.")
    try:
        template = _JINJA.from_string(source)
    except TemplateSyntaxError as error:
        raise _unusable(name, f"is faulty on line {error.lineno}: {error.message}") from None
    # From the source, since a trial takes only one branch of each condition.
    if unknown := meta.find_undeclared_variables(_JINJA.parse(source)) - set(sample):
        slip = min(unknown)
        known = f"The variables are {', '.join(sample)}.{fields.suggestion(slip, sample)}"
        raise _unusable(name, f"uses {slip!r}. {known}")
    try:
        _filled(template, **sample)
        _filled(template, **sample | {"name": "", "seller": "", "links": []})
    except Exception as error:  # An expression in a template can raise anything.
        raise _unusable(name, f"cannot be filled in: {error}") from None
    return template


def _filled(template: Template, **values: object) -> tuple[str, str]:
    parts = re.fullmatch(r"(.+)\n\s*\n([\s\S]+)", template.render(values).strip())
    if parts is None:
        raise ValueError("it needs a subject on one line, an empty line, and a body.")
    subject = re.sub(r"(?i)^subject:", "", parts[1])
    return " ".join(subject.split()), parts[2] + "\n"


def _unusable(name: object, fault: str) -> Invalid:
    return Invalid("INVALID_TEMPLATE", f"QUOTUM_MAIL_TEMPLATES: {name} {fault}")
