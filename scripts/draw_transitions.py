"""Redraws the diagram in docs/guides/subscriptions.md from the table of transitions."""

import re
from collections import defaultdict
from pathlib import Path

from quotum.plans.subscriptions.transitions import TRANSITIONS

PAGE = Path(__file__).parent.parent / "docs/guides/subscriptions.md"


def redrawn() -> str:
    arrows = defaultdict(list)
    for (status, cause), transition in TRANSITIONS.items():
        # A gateway's report can lead anywhere, so its arrows would only hide the rest.
        if transition and transition.to is not status and not cause.startswith("reported_"):
            arrows[status, transition.to].append(cause.replace("_", " "))
    lines = [f"    {start} --> {end}: {', '.join(why)}" for (start, end), why in arrows.items()]
    diagram = "\n".join(["```mermaid", "stateDiagram-v2", *lines, "```"])
    return re.sub("```mermaid.*?```", diagram, PAGE.read_text(), flags=re.DOTALL)


if __name__ == "__main__":
    PAGE.write_text(redrawn())
