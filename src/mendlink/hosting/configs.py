"""The redirect rules in the configs of Netlify, Cloudflare Pages, Vercel, Firebase and Apache."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from mendlink.hosting.redirects import RedirectRule

_APACHE_REDIRECT = (
    r"""(?im)^[ \t]*Redirect(?:Permanent|Temp)?[ \t]+(?:(?:30\d|permanent|temp)[ \t]+)?"""
    r"""["]?(/[^\s"]+)"?[ \t]+"?([^\s"]+)"""
)
# Vercel and Firebase write a splat as `:name*`, `:name+`, `:name(.*)`, `(.*)` or `**`.
_SPLAT = r":(\w+)(?:[*+]|\(\.[*+]\))|\(\.[*+]\)|\*\*"


def rules_in(name: str, text: str) -> list[RedirectRule]:
    """Those in a file that `CONFIGS` names. The host would refuse a broken one, so that has none."""
    with suppress(ValueError, RecursionError):
        return [
            RedirectRule(source, "" if target.startswith("/.netlify/") else target, name, status == "200")
            for source, target, status in CONFIGS[name](text)
            if status not in ("404", "410")
        ]
    return []


_Rules = Iterator[tuple[str, str, str]]  # Source, target and status.


def _redirects_file(text: str) -> _Rules:
    for line in text.splitlines():
        # Query parameters and conditions are written `name=value`.
        fields = [each for each in re.split(r"(?:^|\s)#", line)[0].split() if not re.match(r"[\w-]+=", each)]
        if len(fields) > 1:
            yield fields[0], fields[1], "".join(fields[2:3]).rstrip("!")


def _htaccess(text: str) -> _Rules:
    for source, target in re.findall(_APACHE_REDIRECT, text):
        # mod_alias matches the start of a path, and appends the rest to the target.
        yield from ((source, target, ""), (source.rstrip("/") + "/*", target.rstrip("/") + "/:splat", ""))


def _netlify(text: str) -> _Rules:
    import tomllib

    for rule in _tables(tomllib.loads(text), "redirects"):
        yield rule.get("from", ""), rule.get("to", ""), rule.get("status", "")


def _vercel_or_firebase(text: str) -> _Rules:
    import json

    config = json.loads(text)
    config = config.get("hosting", config) if isinstance(config, dict) else None
    for key, status in ("redirects", ""), ("rewrites", "200"):
        for rule in _tables(config, key):
            source, target = rule.get("source", ""), rule.get("destination", "")
            if splat := re.search(_SPLAT, source):
                ending = source[splat.end() :]  # `/:path*.md` is no rule for every path.
                source = source[: splat.start()] + "*" + ending * bool(re.fullmatch(r"\.\w+", ending))
                target = re.sub(rf":{splat[1]}\b[*+]?" if splat[1] else r"\$1", ":splat", target)
            # Functions answer under /api, and a later capture group is not known here.
            yield source, "" if re.search(r"^/api\b|\$\d", target) else target, status


def _tables(config: object, key: str) -> list[dict[str, str]]:
    items = config.get(key) if isinstance(config, dict) else None
    tables = [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
    return [{name: str(value) for name, value in table.items()} for table in tables]


CONFIGS: dict[str, Callable[[str], _Rules]] = {
    "_redirects": _redirects_file,
    ".htaccess": _htaccess,
    "netlify.toml": _netlify,
    "vercel.json": _vercel_or_firebase,
    "firebase.json": _vercel_or_firebase,
}
