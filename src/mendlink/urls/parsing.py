"""Resolving links as browsers do, and taking URLs apart."""

import re
from urllib.parse import quote

from mendlink.lazy_regex import lazy_regex
from mendlink.model import Finding, Reason, Target
from mendlink.urls.typos import with_scheme_corrected

MAX_URL_LENGTH = 16_384
MAX_HOST_LENGTH = 260  # The longest name that can be looked up, with a port.

_SCHEME = lazy_regex(r"[\x00-\x20]*([A-Za-z][A-Za-z0-9+.-]*):")
_PLACEHOLDER = lazy_regex(
    r"%[A-Z]+_[A-Z_]+%(?![0-9A-F]{2})|\{\{|\{%|<%|<\?|\$\{|\$\(\w+\)|\{[\w.:-]*\}|<[A-Za-z][\w -]*>|://\$[A-Z_]|://\.\.\.|://…"
)
# Most URLs are written just as a browser would serialise them; seeing that is ten times faster than parsing.
_LABEL = r"(?!xn--)[a-z0-9-]+"
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_SERIALISED = lazy_regex(
    rf"https?://(?:(?:{_LABEL}\.)+[a-z]+|(?:{_OCTET}\.){{3}}{_OCTET})(?::(?!80/|443/)(?:[1-9]\d{{0,3}}|[1-5]\d{{4}}))?"
    r"(?:/(?:[\w~-][\w.~-]*+)?)++(?:\?[\w.~=&%+@,;-]*)?(?:#[\w.~-]*)?",
    re.ASCII,
)
_EXAMPLE_NAME = lazy_regex(r"https?://(?:[^/]*[.@])?(?:example\.(?:com|org|net)|example|invalid|test)\.?[:/](?![^/]*@)")
_WEB = lazy_regex(r"https?://(?:[^/]*@)?[^/@]+/")
# A mistyped `mailto:` link holds an address, and no password.
_CREDENTIALS = lazy_regex(r"(?<=://)(?<!mailto://)(?!mailto:)(?:[^/?#\s]*|[^/?#\s:\[]+:(?!\d*[/?#])\S*?)@")

# What the URL Standard does not percent-encode in a query.
_PLAIN_IN_QUERY = "!$%&()*+,-./:;=?@[\\]^_`{|}~"
_NOT_ASCII = lazy_regex(r"[^\x00-\x7f]+")
# Cloudflare puts this in place of each e-mail address, and its script puts the address back. The URL itself is a 404.
_HIDDEN_EMAIL = "/cdn-cgi/l/email-protection"

IS_HIDDEN_EMAIL = Finding(Reason.OTHER_SCHEME, "A CDN's script turns it into a mailto: link, which is not checked.")
_IS_PLACEHOLDER = Finding(Reason.PLACEHOLDER, "It holds a template placeholder.")


def scheme_of(written: str) -> str | None:
    """The scheme that a destination starts with, in lower case."""
    found = _SCHEME.match(written)
    return found[1].lower() if found else None


def has_web_scheme(written: str) -> bool:
    """Whether text that somebody wrote is meant as a web address, valid or not."""
    return written[:8].lower().startswith(("http://", "https://"))


def names_web_scheme(written: str) -> bool:
    """Unlike `has_web_scheme`, this holds without the slashes too, as in `https:/example.org`."""
    return scheme_of(written) in ("http", "https")


def is_https(url: str) -> bool:
    return url.startswith("https:")


def is_web(url: str) -> bool:
    """Whether a link has the shape of a serialised web URL, which `host_of` and its like need."""
    return _WEB.match(url) is not None


def is_placeholder(written: str) -> bool:
    return _PLACEHOLDER.search(written) is not None


def is_hidden_email(written: str) -> bool:
    return _HIDDEN_EMAIL in written and re.split("[?#]", written)[0].rstrip().endswith(_HIDDEN_EMAIL)


def encode_query(written: str, encoding: str) -> str:
    """Percent-encodes the query in its page's encoding, as a browser does; the path and the fragment stay UTF-8.

    https://url.spec.whatwg.org/#query-state
    """
    if written.isascii() or encoding.lower().startswith("utf"):
        return written

    def escaped(run: re.Match[str]) -> str:
        parts = re.split(rb"(&#\d+;)", run[0].encode(encoding, "xmlcharrefreplace"))
        return "".join(quote(part, "" if n % 2 else _PLAIN_IN_QUERY) for n, part in enumerate(parts))

    address, hash_sign, fragment = written.partition("#")
    path, mark, query = address.partition("?")
    return path + mark + _NOT_ASCII.sub(escaped, query) + hash_sign + fragment


def resolve(written: str, base: str | None = None, encoding: str = "utf-8") -> Target:
    """Where a destination leads on the web. Without a `base` it must have a scheme, or start with `//`.

    `encoding` is Python's name for that of the HTML page which holds it.
    """
    if len(written) > MAX_URL_LENGTH and scheme_of(written) in ("http", "https", None):
        detail = f"It is longer than the limit of {MAX_URL_LENGTH:,} characters."
        return Target(written[:200] + "…", Finding(Reason.INVALID_URL, detail))
    if _SERIALISED.fullmatch(written) and _HIDDEN_EMAIL not in written:
        return Target(written)
    scheme = scheme_of(written)
    if fault := _fault_of(written, scheme, base):
        return Target(written.strip(), Finding(Reason.INVALID_URL, fault))
    if scheme not in ("http", "https", None):
        # A data: URL can be megabytes long, and nobody needs to read it in a report.
        return Target(written.strip()[:200], Finding(Reason.OTHER_SCHEME, f"{scheme}: links are not checked."))
    if is_placeholder(written):
        return Target(written, _IS_PLACEHOLDER)
    encoded = encode_query(written, encoding)
    url = join(base, encoded) if base else serialise(encoded if scheme else "https:" + encoded.strip())
    if url is None:
        return Target(written, Finding(Reason.INVALID_URL, "A browser cannot make sense of its host or port."))
    return Target(url, IS_HIDDEN_EMAIL if is_hidden_email(url) else None)


def _fault_of(written: str, scheme: str | None, base: str | None) -> str | None:
    if len(written) > MAX_URL_LENGTH:
        return None
    if meant := with_scheme_corrected(written, has_base=base is not None):
        return f"Its scheme is mistyped; {without_credentials(meant)[:200]} may be meant."
    if scheme != "mailto" or is_placeholder(written):
        return None
    from mendlink.urls.mailto import fault_of_mailto  # Its patterns would slow down every start.

    return fault_of_mailto(written)


def serialise(url: str) -> str | None:
    """The WHATWG serialisation of an absolute URL, or None if it is invalid."""
    if ":" not in url:
        return None
    import ada_url  # Most links are local or already serialised, so many runs never need it.

    try:
        return ada_url.normalize_url(url)
    except ValueError:
        return None


def join(base: str, reference: str) -> str | None:
    import ada_url

    try:
        return ada_url.join_url(base, reference)
    except ValueError:
        return None


def is_example(url: str) -> bool:
    """Whether the host is one of the names that RFC 2606 keeps for examples."""
    may_be = "example" in url or "test" in url or "invalid" in url
    return may_be and _EXAMPLE_NAME.match(url) is not None


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub("", text) if "@" in text else text


def without_www(host: str) -> str:
    return host.removeprefix("www.")


# The functions below take serialised web URLs, whose shape is regular enough to be cut by hand.


def authority_of(url: str) -> str:
    """The host, with its port if it is not the scheme's own."""
    return url.split("/", 3)[2].rpartition("@")[2]


def host_of(url: str) -> str:
    authority = url.split("/", 3)[2].rpartition("@")[2]
    return authority if authority[-1] == "]" else authority.rpartition(":")[0] or authority


def origin_of(url: str) -> str:
    parts = url.split("/", 3)
    return f"{parts[0]}//{parts[2].rpartition('@')[2]}"


def site_of(url: str) -> str:
    """What a site's twins, on https or with `www`, have in common."""
    return without_www(authority_of(url))


def domain_of(url: str) -> str:
    """`site_of`, under any port."""
    return without_www(host_of(url))


def target_of(url: str) -> str:
    """The path and query, as they are sent."""
    return "/" + url.partition("#")[0].split("/", 3)[3]


def port_of(url: str) -> int:
    port = authority_of(url).rpartition("]")[2].partition(":")[2]
    return int(port) if port else 443 if url.startswith("https:") else 80


def path_of(url: str) -> str:
    return target_of(url).partition("?")[0]
