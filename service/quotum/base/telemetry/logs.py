"""Structured logs, on standard error or in a file: JSON lines, or readable ones on a terminal."""

import logging
import sys
from typing import TextIO

import structlog
from structlog.typing import EventDict, Processor


def configure_logs(level: str, file: TextIO | None = None, tap: Processor | None = None) -> None:
    """The tap sees Quotum's entries of every level, and the warnings of libraries."""
    file = file or sys.stderr
    shared: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        # Plain tracebacks: richer ones print local variables, which may hold secrets.
        structlog.processors.format_exc_info,
        *([tap] if tap else []),
    ]
    renderer: Processor = (
        structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
        if file.isatty()
        else structlog.processors.JSONRenderer()
    )
    numbers = logging.getLevelNamesMapping()

    def drop_below_level(_: object, __: str, entry: EventDict) -> EventDict:
        if numbers[entry["level"].upper()] < numbers[level.upper()]:
            raise structlog.DropEvent
        return entry

    structlog.configure(
        processors=[*shared, drop_below_level, renderer],
        wrapper_class=structlog.make_filtering_bound_logger("debug" if tap else level),
        logger_factory=structlog.WriteLoggerFactory(file),
    )
    libraries = logging.StreamHandler(file)
    libraries.setFormatter(
        structlog.stdlib.ProcessorFormatter(foreign_pre_chain=shared, processor=renderer)
    )
    logging.basicConfig(level=logging.WARNING, handlers=[libraries], force=True)
