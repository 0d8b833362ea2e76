import json

import pytest
import structlog

from quotum.base.telemetry.logs import configure_logs
from quotum.dev import terminal

log = structlog.get_logger()


@pytest.fixture
def said(tmp_path, capfd):
    """Runs a function, and returns the terminal's lines without their times."""

    def run(act):
        with terminal.logging_to_file(tmp_path, "info") as screen:
            act(screen)
        return [line[10:] for line in capfd.readouterr().err.splitlines()]

    yield run
    with capfd.disabled():
        configure_logs("info")


def test_an_error_takes_one_line_and_leaves_its_traceback_in_the_file(said, tmp_path):
    def fail(_):
        log.info("serving")
        log.debug("job delivered", kind="webhook", queue="whe_1")
        log.error("call failed", exc_info=ValueError("the cause"), method="Refund")

    file = tmp_path / "quotum.log"
    assert said(fail) == [
        "Delivered a webhook to whe_1",
        f"Error: call failed method=Refund (the traceback is in {file})",
    ]
    serving, failed = map(json.loads, file.read_text().splitlines())
    assert serving["event"] == "serving"
    assert "the cause" in failed["exception"]


def test_a_callers_text_cannot_steer_the_terminal(said):
    assert said(lambda screen: screen.say("a\x1b[2J\nb")) == ["a [2J b"]


def test_a_flood_is_cut_short_and_says_so(said):
    lines = said(lambda screen: [screen.say("allowed") for _ in range(5000)])

    assert len(lines) < 1000
    assert "Too much to show: skipping the rest of this second" in lines
