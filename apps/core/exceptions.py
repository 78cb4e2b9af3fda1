class ExpectedError(Exception):
    """A failure that the user can mend. Its message says what went wrong, and is shown as it is."""


class Cancelled(BaseException):
    """Somebody cancelled the job. Like Ctrl-C, this passes handlers for one item's fault."""
