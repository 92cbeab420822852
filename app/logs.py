"""JSON logs. They carry ids and codes, and never a key or anything that a user wrote."""

import logging
import sys
import traceback

import structlog

log: structlog.typing.FilteringBoundLogger = structlog.get_logger()


def configure(level: str) -> None:
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.JSONRenderer(),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(logging.getLevelNamesMapping()[level.upper()]),
        logger_factory=lambda *_: structlog.WriteLogger(sys.stderr),
    )
    for name in ("uvicorn", "procrastinate", "psycopg", "asyncio"):
        library = logging.getLogger(name)
        library.handlers, library.propagate = [_AsJson()], False
        library.setLevel(logging.INFO if name == "uvicorn" else logging.WARNING)


class _AsJson(logging.Handler):
    """A library's own lines, with only the type of any exception."""

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        details = {"error": type(error).__qualname__} if error else {}
        log.log(record.levelno, record.getMessage().partition("\n")[0], logger=record.name, **details)


def crash(event: str, error: BaseException, **ids: object) -> None:
    """Log where an error arose. Its message is left out, since libraries quote their input in it."""
    frames = [
        f"{frame.filename}:{frame.lineno} {frame.name}" for frame in traceback.extract_tb(error.__traceback__)
    ]
    log.error(event, error=type(error).__qualname__, frames=frames, **ids)
