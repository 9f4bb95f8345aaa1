"""A site's stored redirects as a web server's own configuration. No I/O."""

from collections.abc import Sequence
from urllib.parse import quote

from msgspec.structs import replace

from mendlink.heal.redirects.table import RedirectTable
from mendlink.hosting.writers import ExactRule, Format, written
from mendlink.store.healing.redirects import StoredRedirect


def export(redirects: Sequence[StoredRedirect], format: Format) -> str:
    rules, notes = [], []
    # A server applies a rule even to a page that is there, so `/list` to `/list?page=1` would never end.
    table = RedirectTable(replace(each, unlisted=False, gone_at=None) for each in redirects)
    for redirect in redirects:
        path, _, query = redirect.path.partition("?")
        if table.loops(redirect.path, is_unconditional=True):
            notes.append(f"# Left out, because the server would redirect it for ever: {redirect.path[:200]}")
        else:
            rules.append(ExactRule(path, query.split("&") if query else [], quote(redirect.target, "/:@!&()*+,=%?#")))
    return "".join(line + "\n" for line in [*written(rules, format), *notes])
