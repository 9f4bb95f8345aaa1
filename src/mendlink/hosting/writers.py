"""Writing redirects as a web server's own configuration. No I/O.

Paths are strangers' text, so every byte that is not plainly harmless is written as an escape.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple
from urllib.parse import unquote_to_bytes

Format = Literal["nginx", "apache", "netlify", "cloudflare"]
FILE_NAMES: dict[Format, str] = {
    "nginx": "redirects.nginx.conf",
    "apache": "redirects.apache.conf",
    "netlify": "_redirects",
    "cloudflare": "_redirects",
}

_PLAIN = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/_-")
_MAX_LINE = 4_000  # nginx refuses to start on a longer parameter, and Apache on twice that.
_MAX_CLOUDFLARE_LINE, _MAX_CLOUDFLARE_RULES = 1_000, 2_000


class ExactRule(NamedTuple):
    path: str
    parameters: list[str]
    target: str


def written(rules: Sequence[ExactRule], format: Format) -> Iterator[str]:
    """The lines of the file. Rules with a query come first, since the first match wins."""
    return _WRITERS[format](sorted(rules, key=lambda rule: (-len(rule.parameters), rule.path, sorted(rule.parameters))))


def _nginx(rules: Sequence[ExactRule]) -> Iterator[str]:
    yield "# Include this file in the http block, and put this into the site's server block:"
    yield "#     if ($mendlink_redirect) { return 301 $mendlink_redirect; }"
    yield 'map "$uri?$args" $mendlink_redirect {'
    yield '    default "";'
    for rule in rules:
        # Plain keys would ignore letter case, and so send /About to /about for ever.
        query = "".join(f"(?=(?:.*&)?{_parameter(parameter)}(?:&|$))" for parameter in rule.parameters)
        kept = "" if rule.parameters or re.search("[?#]", rule.target) else "$is_args$args"
        yield _within_limit(f'    "~^{_pattern(rule.path)}[?]{query}" "{rule.target}{kept}";', rule)
    yield "}"


def _apache(rules: Sequence[ExactRule]) -> Iterator[str]:
    yield "# For the site's VirtualHost, or the .htaccess at its root. It needs mod_rewrite."
    yield "RewriteEngine On"
    for rule in rules:
        lines = [f'RewriteCond %{{QUERY_STRING}} "(?:^|&){_parameter(each)}(?:&|$)"' for each in rule.parameters]
        flags = "R=301,L,NE,NS" + (",QSD" if rule.parameters else "")
        target = rule.target.replace("%", "\\%")
        lines.append(f'RewriteRule "^/?{_pattern(rule.path[1:])}$" "{target}" [{flags}]')
        yield _within_limit("\n".join(lines), rule)


def _netlify(rules: Sequence[ExactRule]) -> Iterator[str]:
    for rule in rules:
        path, target = _literal(rule.path), _literal(rule.target)
        line = " ".join([path, *(each.replace(":", "%3A") for each in rule.parameters), target, "301"])
        loops = not rule.parameters and path.rstrip("/") == re.split("[?#]", target)[0].rstrip("/")
        if any("=" not in each for each in rule.parameters):  # It would be read as the target.
            yield f"# Left out, because the host cannot match a parameter without a value: {line}"
        else:
            yield f"# Left out, because the host ignores a final slash: {line}" if loops else line


def _cloudflare(rules: Sequence[ExactRule]) -> Iterator[str]:
    """https://developers.cloudflare.com/pages/configuration/redirects/"""
    room = _MAX_CLOUDFLARE_RULES
    for rule in rules:
        line = f"{_literal(rule.path)} {_literal(rule.target)} 301"
        target = re.split("[?#]", rule.target)[0]
        if rule.parameters:
            cause = "cannot match a query"
        elif len(line) > _MAX_CLOUDFLARE_LINE:
            cause = "takes no rule so long"
        elif rule.path in (target, re.sub(r"(?:(?<=/)index)?\.html$", "", target)):
            cause = "would redirect the target back"  # It leads /a.html to /a, and /a/index.html to /a/.
        elif (room := room - 1) < 0:
            cause = f"takes only {_MAX_CLOUDFLARE_RULES:,} rules"
        else:
            yield line
            continue
        source = "?".join(filter(None, [rule.path, "&".join(rule.parameters)]))
        yield f"# Left out, because the host {cause}: {source[:200]}"


def _literal(text: str) -> str:
    """In `_redirects`, `*` and `:` would make patterns."""
    return text.replace("*", "%2A").replace(":", "%3A")


def _pattern(path: str) -> str:
    """For the decoded path."""
    return "".join(map(_byte, unquote_to_bytes(path)))


def _parameter(written: str) -> str:
    """For the query as it was sent, where a character may be percent-encoded or not."""
    name, _, value = written.partition("=")
    return _encoded(name) + (f"={_encoded(value)}" if value else "=?")


def _encoded(written: str) -> str:
    spellings = {ord(" "): "(?:[+]|%20)"} | {byte: f"(?i:%{byte:02X})" for byte in b"&+%#"}
    return "".join(
        spellings.get(byte) or (chr(byte) if byte in _PLAIN - {ord("/")} else f"(?:{_byte(byte)}|(?i:%{byte:02X}))")
        for byte in unquote_to_bytes(written.replace("+", " "))
    )


def _byte(byte: int) -> str:
    return chr(byte) if byte in _PLAIN else "\\." if byte == ord(".") else f"\\x{byte:02x}"


def _within_limit(text: str, rule: ExactRule) -> str:
    return text if len(text) <= _MAX_LINE else f"# Left out, because it is too long for the server: {rule.path[:200]}"


_WRITERS: dict[Format, Callable[[Sequence[ExactRule]], Iterator[str]]] = {
    "nginx": _nginx,
    "apache": _apache,
    "netlify": _netlify,
    "cloudflare": _cloudflare,
}
