"""libcurl's errors, translated in one place."""

import errno
import re

from mendlink.exhaustion import has_spare_descriptors, lacking_resource
from mendlink.judge.exchange import Recoverable
from mendlink.model import Finding, Reason
from mendlink.net.libcurl import pycurl
from mendlink.urls import authority_of, host_of

_OUR_ERRNOS = {errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM}
_RESOLVER_DESCRIPTORS = 4
_BAD_CA_FILE, _PROXY, _TOO_LARGE = 77, 97, 100
_HTTP2_ERRORS = (16, 92)  # Of the connection, and of one stream.
_DROPPED = (pycurl.E_PARTIAL_FILE, pycurl.E_GOT_NOTHING, pycurl.E_SEND_ERROR, pycurl.E_RECV_ERROR)
_EXPIRED, _NOT_YET_VALID, _NO_ISSUER = 10, 9, (20, 21)


def refused_by_guard(url: str, address: str) -> Finding:
    where = address if host_of(url).strip("[]") == address else f"{host_of(url)} is at {address}, which"
    return Finding(Reason.BLOCKED_ADDRESS, f"{where} is not a public address; allow_networks can permit it.")


def unresolved(url: str) -> Finding:
    return Finding(Reason.DNS, f"The name {host_of(url)} does not resolve.")


def our_fault(what: str) -> Finding:
    return Finding(Reason.OUR_FAULT, f"It could not be asked from here: {what}.")


def crashed(error: Exception) -> Finding:
    if lack := lacking_resource(error):
        return our_fault(f"this machine ran out of {lack}")
    return our_fault(f"mendlink failed on it with {type(error).__name__}; please report this")


def translate(curl: pycurl.Curl, code: int, message: str, url: str, timeout: float, proxied: bool) -> Finding:
    """Why a transfer got no HTTP reply. libcurl's message is used sparingly: it may repeat a URL's credentials."""
    host = authority_of(url)
    if proxied and (trouble := _proxy_trouble(curl, code)):
        return trouble
    match code:
        case pycurl.E_COULDNT_RESOLVE_HOST if not has_spare_descriptors(_RESOLVER_DESCRIPTORS):
            return our_fault("this machine ran out of file descriptors")
        case pycurl.E_COULDNT_RESOLVE_HOST:
            return unresolved(url)
        case pycurl.E_COULDNT_CONNECT if curl.getinfo(pycurl.OS_ERRNO) in _OUR_ERRNOS:
            return our_fault("this machine ran out of sockets")
        case pycurl.E_COULDNT_CONNECT:
            refuses = curl.getinfo(pycurl.OS_ERRNO) in (0, errno.ECONNREFUSED)
            return Finding(Reason.REFUSED, f"{host} refuses connections." if refuses else f"No route leads to {host}.")
        case pycurl.E_OPERATION_TIMEDOUT:
            return Finding(Reason.TIMEOUT, f"{host} did not answer within {timeout:g} s.")
        case pycurl.E_PEER_FAILED_VERIFICATION:
            return _bad_certificate(curl.getinfo(pycurl.SSL_VERIFYRESULT), message, host_of(url))
        case pycurl.E_SSL_CONNECT_ERROR | pycurl.E_SSL_CIPHER:
            return Finding(Reason.TLS, f"No secure connection could be agreed with {host}.")
        case pycurl.E_URL_MALFORMAT:
            return Finding(Reason.INVALID_URL, "Its host is not a name that can be looked up.")
        case pycurl.E_OUT_OF_MEMORY | pycurl.E_FAILED_INIT:
            return our_fault("this machine ran out of memory or threads")
    if code == _BAD_CA_FILE:
        return our_fault("the trusted certificates cannot be read; see SSL_CERT_FILE")
    if code in (pycurl.E_UNSUPPORTED_PROTOCOL, pycurl.E_FTP_WEIRD_SERVER_REPLY, _TOO_LARGE):
        return Finding(Reason.RESET, f"{host} answered with something that is not HTTP.")
    return Finding(Reason.RESET, f"{host} dropped the connection without answering.")


def recoverable_of(curl: pycurl.Curl, code: int, message: str, failure: Finding | None) -> Recoverable | None:
    if failure and failure.reason is Reason.TLS_UNTRUSTED:
        return (
            Recoverable.MISSING_ISSUER if curl.getinfo(pycurl.SSL_VERIFYRESULT) in _NO_ISSUER else Recoverable.UNTRUSTED
        )
    if code in _DROPPED and curl.getinfo(pycurl.INFO_HTTP_VERSION) == pycurl.CURL_HTTP_VERSION_2:
        return Recoverable.HTTP2
    return Recoverable.HTTP2 if code in _HTTP2_ERRORS else None


def _proxy_trouble(curl: pycurl.Curl, code: int) -> Finding | None:
    tunnel = curl.getinfo(pycurl.HTTP_CONNECTCODE)
    if tunnel >= 500:
        return Finding(Reason.REFUSED, f"The proxy could not reach the host ({tunnel}).")
    if tunnel >= 300:
        return our_fault(f"the proxy answers {tunnel}")
    if code in (pycurl.E_COULDNT_RESOLVE_PROXY, pycurl.E_COULDNT_CONNECT):
        return our_fault("the proxy cannot be reached")
    return Finding(Reason.REFUSED, "The proxy could not reach the host.") if code == _PROXY else None


def _bad_certificate(result: int, message: str, host: str) -> Finding:
    if result in (_EXPIRED, _NOT_YET_VALID):
        state = "has expired" if result == _EXPIRED else "is not valid yet"
        return Finding(Reason.TLS_EXPIRED, f"The certificate of {host} {state}.")
    if re.search("subject name|does not match|mismatch", message):
        return Finding(Reason.TLS_WRONG_HOST, f"The certificate that {host} shows is for another name.")
    why = "its issuer is unknown, or its chain incomplete" if result in _NO_ISSUER else "no known authority signed it"
    return Finding(Reason.TLS_UNTRUSTED, f"The certificate of {host} is not trusted: {why}.")
