"""Completing a certificate chain as browsers do, from the addresses at which its issuers are published."""

from collections.abc import Awaitable, Callable

from mendlink import urls
from mendlink.judge.exchange import ANY_TYPE, Reply, Request
from mendlink.net import certificates, trust

MAX_REQUESTS = 5  # For one host, redirects included. It bounds the depth too.
MAX_BYTES = 64 << 10
_SECONDS = 10.0


async def missing_intermediates(
    host: str, shown: bytes, fetch: Callable[[Request], Awaitable[Reply]], timeout: float
) -> bytes:
    """The certificates, as PEM, that lead from those that the host has `shown` to a trusted root; else nothing."""
    known = certificates.parse(shown)
    wanted = [url for certificate in known for url in certificates.issuer_urls(certificate)]
    builder, asked = None, set[str]()
    while wanted and len(asked) < MAX_REQUESTS:
        url = urls.serialise(wanted.pop(0)) or ""
        # Authorities publish over plain HTTP, since a secure address could need a chain completed in its turn.
        if not url.startswith("http://") or url in asked:
            continue
        asked.add(url)
        request = Request(
            urls.without_credentials(url),
            limit=MAX_BYTES,
            other_types=ANY_TYPE,
            timeout=min(timeout, _SECONDS),
            signed_in=False,
        )
        reply = await fetch(request)
        if 300 <= reply.status < 400:
            wanted.insert(0, urls.join(url, reply.header("location") or "") or "")
        elif reply.status == 200 and not reply.cut_off and (fetched := certificates.parse(reply.body)):
            known += fetched
            builder = builder or certificates.ChainBuilder(trust.authorities(), host)
            if intermediates := builder.intermediates(known[0], known[1:]):
                return intermediates
            wanted += [url for certificate in fetched for url in certificates.issuer_urls(certificate)]
    return b""
