"""A report as JSON, as Markdown and as plain text."""

import json
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum, auto
from typing import Protocol

from quotum.admin.audit.model import MAX_EVIDENCE, Finding, Priority, Report, Status, Verdict

WIDTH = 100

_VERDICTS = {
    Verdict.READY: "ready to charge",
    Verdict.READY_WITH_CAVEATS: "ready to charge, with caveats",
    Verdict.NOT_READY: "NOT ready to charge",
}


class Format(StrEnum):
    TEXT = auto()
    MARKDOWN = auto()
    JSON = auto()


def render(report: Report, format: Format) -> str:
    if format is Format.JSON:
        return json.dumps(_as_data(report), indent=2)
    return "\n\n".join(_blocks(report, _Markdown() if format is Format.MARKDOWN else _Text()))


def _as_data(report: Report) -> dict[str, object]:
    priorities = Counter(each.priority for each in report.findings)
    statuses = Counter(each.status for each in report.outcomes)
    return {
        "verdict": report.verdict,
        "made_at": report.made_at.isoformat(timespec="seconds"),
        "summary": {
            "text": _summary(report),
            "findings": {each: priorities[each] for each in Priority},
            "checks": {each: statuses[each] for each in Status},
        },
        "state": report.state,
        "findings": [
            {
                "id": each.id,
                "pillar": each.pillar,
                "title": each.title,
                "severity": each.priority.severity,
                "priority": each.priority,
                "confidence": each.confidence,
                "effort": each.effort,
                "location": each.location,
                "count": each.count,
                "evidence": each.evidence,
                "impact": each.impact,
                "fix": "\n".join([each.advice, *each.commands]),
                "verify": each.verify,
            }
            for each in report.findings
        ],
        "checks": [
            {name: getattr(each, name) for name in ("id", "pillar", "title", "status", "reason")}
            for each in report.outcomes
        ],
        "plan": [
            {
                "phase": phase.name,
                "fix": [each.id for each in phase.findings],
                "run": [each.id for each in phase.unfinished],
            }
            for phase in report.plan
        ],
    }


def _summary(report: Report) -> str:
    priorities = Counter(each.priority for each in report.findings)
    statuses = Counter(each.status for each in report.outcomes)
    found = ", ".join(f"{count} {priority}" for priority, count in priorities.items())
    checks = ", ".join(f"{statuses[each]} {_spaced(each)}" for each in Status if statuses[each])
    return f"Findings: {found or 'none'}. Checks: {checks}."


class _Style(Protocol):
    """Words are Quotum's own, with `code` marked. Only `literal` and `lines` take users' text."""

    def heading(self, level: int, words: str) -> str: ...
    def paragraph(self, words: str, label: str = "") -> str: ...
    def literal(self, text: str) -> str: ...
    def lines(self, texts: Iterable[str]) -> str: ...
    def items(self, items: Iterable[str]) -> str: ...
    def table(self, head: Sequence[str], rows: Iterable[Sequence[str]]) -> str: ...
    def together(self, blocks: Iterable[str]) -> str: ...


def _blocks(report: Report, style: _Style) -> Iterator[str]:
    yield style.heading(1, f"Quotum audit: {_VERDICTS[report.verdict]}")
    made_at = f"{report.made_at:%Y-%m-%d %H:%M} UTC"
    yield style.paragraph(f"Verdict: `{report.verdict}`, at {made_at}. {_summary(report)}")

    yield style.heading(2, "Current state")
    facts = ((_spaced(name), style.literal(value)) for name, value in report.state.items())
    yield style.table(("Part", "State"), facts)

    yield style.heading(2, "Findings")
    for finding in report.findings:
        yield style.together(_finding_blocks(finding, style))
    if not report.findings:
        yield "None."

    yield style.heading(2, "Checks")
    yield style.table(
        ("Check", "Result", "Notes"),
        (
            (
                each.id,
                f"{each.finding.priority} failed" if each.finding else _spaced(each.status),
                style.literal(each.reason) or (each.finding or each).title,
            )
            for each in report.outcomes
        ),
    )

    yield style.heading(2, "Plan")
    for number, phase in enumerate(report.plan, start=1):
        steps = [
            f"Fix `{each.id}` ({each.effort} effort): {each.title}." for each in phase.findings
        ]
        for reason in dict.fromkeys(each.reason for each in phase.unfinished):
            ids = [f"`{each.id}`" for each in phase.unfinished if each.reason == reason]
            which = ", ".join(ids) if len(ids) <= 3 else f"{len(ids)} checks"
            steps.append(f"Run {which}. {style.literal(reason)}")
        yield style.together(
            [style.heading(3, f"Phase {number}: {phase.name}"), style.items(steps)]
        )
    if not report.plan:
        yield "Nothing is left to do."


def _finding_blocks(finding: Finding, style: _Style) -> Iterator[str]:
    yield style.heading(3, f"{finding.priority} `{finding.id}`: {finding.title}")
    yield style.paragraph(
        f"{finding.pillar} pillar, {finding.priority.severity} severity,"
        f" {finding.confidence} confidence, {finding.effort} effort",
        "Rating",
    )
    yield style.paragraph(finding.location, "Location")
    is_cut = finding.count > len(finding.evidence) == MAX_EVIDENCE
    some = f", of which the first {MAX_EVIDENCE}" if is_cut else ""
    yield style.paragraph(f"{finding.count:,} found{some}", "Evidence")
    yield style.lines(finding.evidence)
    yield style.paragraph(finding.impact, "Impact")
    yield style.paragraph(finding.advice, "Fix")
    if finding.commands:
        yield style.lines(finding.commands)
    yield style.paragraph(f"`{finding.verify}`", "Verify")


def _spaced(name: str) -> str:
    return name.replace("_", " ")


class _Text:
    _MARGIN = " " * 12

    def heading(self, level: int, words: str) -> str:
        words = words.replace("`", "")
        return words if level == 3 else f"{words}\n{'=-'[level - 1] * len(words)}"

    def paragraph(self, words: str, label: str = "") -> str:
        return textwrap.fill(
            words.replace("`", "") if label in ("", "Verify") else words,
            WIDTH,
            initial_indent=label and f"  {label}".ljust(len(self._MARGIN)),
            subsequent_indent=label and self._MARGIN,
            break_long_words=False,
            break_on_hyphens=False,
        )

    def literal(self, text: str) -> str:
        return text

    def lines(self, texts: Iterable[str]) -> str:
        return "\n".join(f"{self._MARGIN}  {text}" for text in texts)

    def items(self, items: Iterable[str]) -> str:
        return "\n".join(f"  - {item}" for item in items)

    def table(self, head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
        rows = list(rows)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)

    def together(self, blocks: Iterable[str]) -> str:
        return "\n".join(blocks)


class _Markdown:
    def heading(self, level: int, words: str) -> str:
        return f"{'#' * level} {words}"

    def paragraph(self, words: str, label: str = "") -> str:
        return f"**{label}:** {words}" if label else words

    def literal(self, text: str) -> str:
        """Besides markup, it defuses what some renderers would link, such as URLs and mentions."""
        return re.sub(r"[\\`*_\[\]<>|&~#!@$]|:(?=\S)|(?<=www)\.", r"\\\g<0>", text)

    def lines(self, texts: Iterable[str]) -> str:
        body = "\n".join(texts)
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", body)))
        return f"{fence}text\n{body}\n{fence}"

    def items(self, items: Iterable[str]) -> str:
        return "\n".join(f"- {item}" for item in items)

    def table(self, head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
        return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))

    def together(self, blocks: Iterable[str]) -> str:
        return "\n\n".join(blocks)
