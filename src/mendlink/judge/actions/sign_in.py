"""When a URL is asked for with credentials: as a rule, only after a visitor has been turned away."""

from enum import Enum, auto

from mendlink.model import Finding, Reason

NOT_SIGNED_IN = Finding(
    Reason.POSSIBLE_ACTION,
    "It needs the credentials, and did not get them: its query or its last name is not that of a plain page.",
)


class SignIn(Enum):
    NO_CREDENTIALS = auto()
    NEVER = auto()  # The address does not look like content.
    IF_WALLED = auto()
    AT_ONCE = auto()
