class ExpectedError(Exception):
    """A failure that the user can mend. Its message says what went wrong, and is shown as it is."""
