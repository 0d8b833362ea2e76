"""Write the Helm chart's schedule from the one in the code."""

from pathlib import Path

from quotum.base.sweeps.schedule import SCHEDULE

FILE = Path(__file__).parent.parent / "deploy/helm/quotum/schedule.yaml"
HEADER = "# Written by scripts/write_chart_schedule.py from quotum/sweeps/schedule.py.\n"


def rewritten() -> str:
    return HEADER + "".join(f'{sweep}: "{times}"\n' for sweep, times in SCHEDULE.items())


if __name__ == "__main__":
    FILE.write_text(rewritten())
