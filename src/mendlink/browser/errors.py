"""Chromium's network errors, translated in one place."""

from mendlink.model import Finding, Reason
from mendlink.urls import authority_of

_ERRORS = (
    ("ERR_CERT_DATE_INVALID", Reason.TLS_EXPIRED, "The certificate of {} is out of date."),
    ("ERR_CERT_COMMON_NAME_INVALID", Reason.TLS_WRONG_HOST, "The certificate that {} shows is for another name."),
    ("ERR_CERT_", Reason.TLS_UNTRUSTED, "The certificate of {} is not trusted."),
    ("ERR_SSL_", Reason.TLS, "No secure connection could be agreed with {}."),
    ("ERR_SOCKS_CONNECTION_FAILED", Reason.REFUSED, "No connection to {} could be made."),
    ("ERR_TOO_MANY_REDIRECTS", Reason.TOO_MANY_REDIRECTS, "{} keeps redirecting."),
    ("ERR_CONNECTION_", Reason.RESET, "{} dropped the connection without answering."),
    ("ERR_EMPTY_RESPONSE", Reason.RESET, "{} dropped the connection without answering."),
    ("ERR_INVALID_HTTP_RESPONSE", Reason.RESET, "{} answered with something that is not HTTP."),
)


def finding_of_error(error: str, url: str) -> Finding | None:
    """None for an error that says nothing of the host."""
    return next(
        (Finding(reason, text.format(authority_of(url))) for name, reason, text in _ERRORS if name in error), None
    )
