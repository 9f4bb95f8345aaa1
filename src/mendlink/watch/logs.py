"""Structured logs: an event's name and its facts, as one line of JSON."""

import datetime as dt
import json
import logging

from mendlink.model import MendlinkError

_logger = logging.getLogger("mendlink")
_logger.addHandler(logging.NullHandler())


def log(event: str, *, level: int = logging.INFO, **facts: object) -> None:
    _logger.log(level, event, extra={"facts": facts})


def log_failure(event: str, error: BaseException, **facts: object) -> None:
    """An expected error needs no traceback; any other is a bug, and gets one."""
    trace = None if isinstance(error, MendlinkError | OSError) else error
    _logger.error(event, extra={"facts": {**facts, "error": str(error) or type(error).__name__}}, exc_info=trace)


def log_to_stderr() -> None:
    """For `serve` and `worker`. Libraries' warnings take the same shape."""
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.getLogger().addHandler(handler)
    _logger.setLevel(logging.INFO)


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = dt.datetime.fromtimestamp(record.created, dt.UTC).isoformat(timespec="milliseconds")
        line = {"time": time, "level": record.levelname.lower(), "event": record.getMessage()}
        line |= getattr(record, "facts", {"logger": record.name})
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)
