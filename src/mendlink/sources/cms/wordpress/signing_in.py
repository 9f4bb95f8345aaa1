"""Telling a wrong password from a web server that drops the `Authorization` header.

Many versions of WordPress answer both just as they answer no password, and Site Health's test of the header is only for
those who are signed in. XML-RPC takes the same application passwords, but in the body of a request.
"""

import html
import re

from mendlink.judge.exchange import ANY_TYPE, Request
from mendlink.net.gateway import Gateway
from mendlink.sources.cms.interface import CmsError
from mendlink.sources.cms.wordpress.replies import DROPS_HEADER, NEW_PASSWORD, NotSignedIn

_APPLICATION_PASSWORD = re.compile(r"[A-Za-z0-9]{24}")
_CALL = "<?xml version='1.0'?><methodCall><methodName>wp.getUsersBlogs</methodName><params>{}</params></methodCall>"
_ACCEPTED = re.compile(rb"<methodResponse>\s*<params>")
_REJECTED = re.compile(rb"<name>faultCode</name>\s*<value>\s*<int>403<")
_MAX_REPLY_BYTES = 1 << 16


async def with_cause(error: NotSignedIn, gateway: Gateway, folder: str, login: str) -> CmsError:
    """`folder` holds WordPress's own files, and must be a place where the password may go."""
    user, _, password = login.partition(":")
    if not _APPLICATION_PASSWORD.fullmatch(password.replace(" ", "")):
        return CmsError(f"the password is wrong: an application password has 24 letters and digits; {NEW_PASSWORD}")
    params = "".join(f"<param><value><string>{html.escape(each)}</string></value></param>" for each in (user, password))
    request = Request(
        f"{folder}xmlrpc.php",
        "POST",
        trusted=True,
        headers=("Content-Type: text/xml",),
        limit=_MAX_REPLY_BYTES,
        other_types=ANY_TYPE,
        body=_CALL.format(params).encode(),
        configured=True,
    )
    reply = await gateway.fetch(request)
    if _ACCEPTED.search(reply.body):
        return CmsError(f"the password is right, but {DROPS_HEADER}")
    if _REJECTED.search(reply.body):
        return CmsError(f"the name or the password is wrong, or the password was revoked; {NEW_PASSWORD}")
    return error
