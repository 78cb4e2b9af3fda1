"""How a live source can fail."""

from datetime import datetime

from apps.core.exceptions import ExpectedError

NO_CONTACT = (
    "The live sources ask who is calling them, so nothing is sent until you give an email "
    "address or a web page: under Fetch facts in the admin, or as PLACEMUSIC_CONTACT."
)


class ServiceError(ExpectedError):
    """A service gave no whole, usable answer."""


class IncompleteError(ServiceError):
    """The answer was cut off or timed out, so a smaller question may get a whole one."""


class CappedError(IncompleteError):
    """The answer stops at a limit on rows."""


class PausedError(Exception):
    """The work must wait. This is no `ExpectedError`, so that nothing takes it for a failure."""

    def __init__(self, service: str, until: datetime) -> None:
        super().__init__(f"{service} has asked us to wait.")
        self.until = until


class OutOfTimeError(Exception):
    """Long work steps aside, since other jobs may be waiting for its worker."""
