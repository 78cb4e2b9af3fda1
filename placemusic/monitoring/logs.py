"""What a line of the log says of the request or job that it came from."""

import logging
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

# A function, so that work which logs nothing pays nothing.
describe_work: ContextVar[Callable[[], dict[str, Any]]] = ContextVar("describe_work", default=dict)


class ContextFilter(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        # Django attaches the request, which would print with its query string, and Celery a
        # task's arguments.
        for name in ("request", "data"):
            vars(record).pop(name, None)
        vars(record).update(describe_work.get()())
        return True
