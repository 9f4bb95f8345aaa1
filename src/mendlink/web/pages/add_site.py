"""Adding a site."""

import re

from fastapi import Response

from mendlink import urls
from mendlink.accounts import changes
from mendlink.model import MendlinkError
from mendlink.settings.check import WORDPRESS
from mendlink.sources.cms.systems import is_cms
from mendlink.web.routing import Editor, Field, page_router

router = page_router("/add-site")

_BARE_HOST = re.compile(r"[\w-]+(\.[\w-]+)+(:\d+)?([/?#]|$)")


@router.get("")
def add_site_page(context: Editor) -> Response:
    return context.page("add_site.html")


@router.post("")
def add_site(
    context: Editor,
    address: Field = "",
    name: Field = "",
    pushed: Field = "",
    outbound: Field = "",
    wordpress: Field = "",
    wordpress_user: Field = "",
    wordpress_password: Field = "",
) -> Response:
    """With `pushed`, the address is the site's own, and is not crawled."""
    sources = sources_in(address)
    if not sources:
        raise MendlinkError("give the site's address, even if a CMS will push its documents")
    name, base_url = name.strip() or _name_for(sources[0]), sources[0] if pushed else None
    auth = wordpress_auth(wordpress_user, wordpress_password)
    if (wordpress or auth) and not is_cms(sources[0]):
        sources = [WORDPRESS + sources[0]]
    if pushed and is_cms(sources[0]):
        raise MendlinkError("choose one: either WordPress is read through its API, or a CMS pushes the documents")
    site = changes.add_site(context.caller, name, [] if pushed else sources, base_url, bool(outbound), auth)
    return context.redirect(f"/sites/{site.name}")


def wordpress_auth(user: str, password: str) -> str | None:
    if bool(user.strip()) != bool(password.strip()):
        raise MendlinkError("give both the WordPress user name and the application password")
    return f"{user.strip()}:{password.strip()}" if user.strip() else None


def sources_in(text: str) -> list[str]:
    """One a line. People leave out the `https://`."""
    lines = filter(None, map(str.strip, text.splitlines()))
    return [f"https://{line}" if _BARE_HOST.match(line) else line for line in lines]


def _name_for(source: str) -> str:
    target = urls.resolve(source.removeprefix(WORDPRESS))
    host = "" if target.finding else urls.domain_of(target.url)
    return re.sub(r"[^a-z0-9.]+", "-", host).strip("-.")[:100] or "site"
