"""The page that a freshly installed server, or a provider that has suspended the account, shows in place of a site."""

import re

from mendlink.judge.evidence import Evidence, Observation
from mendlink.judge.redirects import FinalResponse
from mendlink.judge.soft404.likeness import name_words
from mendlink.judge.soft404.sections import is_home
from mendlink.lazy_regex import lazy_regex
from mendlink.model import Reason
from mendlink.urls import path_of

_DEFAULT_TITLE = lazy_regex(
    r"welcome to (?:nginx|openresty|tengine|centos)(?: on \w+)?!?|apache2 \w+ default page(?:: it works)?|it works!"
    r"|(?:apache )?http server test page(?: powered by.*)?|iis windows(?: server)?|iis ?[78](?:\.\d)?"
    r"|test page for the (?:apache|nginx|http)[\w ]{0,12}server(?: on .{0,40})?|test page for apache installation"
    r"|account suspended|caddy works!"
    r"|default web ?site page|(?:web server's|domain) default page|default parallels plesk.*",
    re.IGNORECASE,
)


class DefaultPage(Evidence, frozen=True):
    sentence = "The server shows its default page, “{title:.80}”."
    title: str


def looks_like_a_post(url: str, response: FinalResponse) -> bool:
    """Whether it has a site's links, or the address that its title would give it, as `/tag/iis7` has."""
    page = response.page
    if page is None or page.links:
        return page is not None
    return not response.redirects and set(name_words(page.title or page.heading)) <= set(name_words(path_of(url)))


def detect(seen: Observation) -> Evidence | None:
    page = seen.response.page
    if page is None or not _DEFAULT_TITLE.fullmatch(title := page.title or page.heading):
        return None
    # A blog post may be titled "It works!" too, so only a very short page counts.
    may_be_a_post = title.lower() == "it works!" and not is_home(seen.response.url)
    most_words = 600 if "apache" in title.lower() else 40 if may_be_a_post else 200
    return DefaultPage(Reason.DEFAULT_PAGE, title) if page.has_fewer_words_than(most_words) else None
