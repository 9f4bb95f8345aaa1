"""The one exception that callers need to know."""


class MendlinkError(Exception):
    """The job could not be done. The message says what was wrong, where, and what to do next."""
