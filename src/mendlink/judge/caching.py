"""What a response's Cache-Control header says about who may see it."""

import re

_PRIVATE = re.compile(r"\b(?:private|no-store)\b", re.I)


def forbids_sharing(cache_control: str) -> bool:
    """Whether a shared cache may not keep the response (RFC 9111, 5.2.2), so that it may be for one visitor alone."""
    return _PRIVATE.search(cache_control) is not None
