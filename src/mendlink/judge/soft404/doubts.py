"""Why a living page may look just like what a made-up address gets."""

import re
from urllib.parse import unquote

from mendlink import urls
from mendlink.extract.page import Page
from mendlink.judge.gates import carries_along, is_gate_path, is_shaped_as_gate, is_titled_as_gate
from mendlink.judge.redirects import FinalResponse
from mendlink.judge.soft404 import sections
from mendlink.judge.soft404.likeness import ErrorPageSignature, name_words
from mendlink.judge.wording import is_error_path, is_titled_missing, says_it_does_not_exist, says_missing
from mendlink.lazy_regex import lazy_regex
from mendlink.urls.sign_in import looks_like_sign_in

_FORM_PAGE_WORDS = 200
_OWN_TITLE_WORDS = 2
_NAMES_OF_HOME = frozenset({"home", "homepage", "start", "main", "welcome", "index"})
_DATED = lazy_regex(r"[/=](?:19|20)\d\d(?:[-/]?\d\d?){1,2}/?$")
GATE = "that may be a gate which lets readers through"


def doubt_about_redirect(url: str, response: FinalResponse) -> str | None:
    page, reached = response.page, response.url
    if looks_like_sign_in(reached) or is_gate_path(urls.path_of(reached)) or leads_to_a_gate(url, response):
        return GATE
    if page is None:
        return None
    if sections.is_home(reached):
        is_gate = _is_sign_in_form(page)
    else:
        is_gate = page.script_only or is_shaped_as_gate(page) or _is_sign_in_form(page)
    return GATE if is_gate or is_titled_as_gate(page) else None


def leads_to_a_gate(url: str, response: FinalResponse) -> bool:
    """Whether the link is carried along to a form. An error page may be told the address too, but asks for nothing."""
    page = response.page
    if page is None or not page.has_choice or not response.redirects or not carries_along(url, response.url):
        return False
    is_elsewhere = urls.site_of(url) != urls.site_of(response.url)
    return (
        not is_titled_missing(page)
        and not is_error_path(urls.path_of(response.url))
        and (is_elsewhere or is_shaped_as_gate(page))
    )


def doubt_about_page(url: str, page: Page, signature: ErrorPageSignature, home: Page | None) -> str | None:
    is_everywhere = not signature.distinctive  # Even the home page is this page.
    if any(is_titled_after(part, signature) for part in _parts(url)):
        return "the host may ignore the end of the path"
    if signature.repeats_name:
        return "the host may make a page for any name"
    has_own_login = _is_sign_in_form(page) and (is_everywhere or not (home and home.password_field))
    has_own_choice = is_shaped_as_gate(page) and (is_everywhere or not (home and home.has_choice))
    if is_titled_as_gate(page) or has_own_choice or has_own_login:
        return GATE
    if _DATED.search(urls.target_of(url)):
        return "the pages of a calendar may differ by little"
    if is_everywhere and page.rendered:
        return "the application may show only its menu, or its home page, for a route that it knows"
    is_shell = page.script_only or (page.scripts and page.empty_app_root)
    # A generator that prerenders the home page prerenders every real page, so an empty shell is not one.
    if is_shell and page.generated and home and home.app_root and not home.empty_app_root:
        return None
    if is_shell or (is_everywhere and page.scripts and (page.app_root or _parts(url)[-1] in page.ids)):
        return "a script may draw the real page"
    is_error = is_titled_missing(page) or any(map(says_it_does_not_exist, page.blocks))
    if is_everywhere and not signature.address_contexts and page.blocks + page.media and not is_error:
        return "so is the home page, so it may be a notice that stands before every page"
    return None


def is_told_the_way_back(url: str, response: FinalResponse) -> bool:
    """A gate may have any shape: links for its choices, buttons that a script draws, or none while readers wait."""
    is_error = response.page is not None and is_titled_missing(response.page)
    return bool(response.redirects) and carries_along(url, response.url) and not is_error


def has_title_of_its_own(url: str, page: Page, home: Page | None, signatures: list[ErrorPageSignature]) -> bool:
    """A missing page is titled as an error, as a made-up address is, or after its own address and the site."""
    known = set(name_words(f"{unquote(url)} {home.title if home else ''}"))
    known.update(word for each in signatures for text in each.own_texts for word in name_words(text))
    return len(set(name_words(page.title)) - known) >= _OWN_TITLE_WORDS and not says_missing(page.title)


def is_titled_after(part: str, signature: ErrorPageSignature) -> bool:
    """Whether the page that all siblings get bears the name of this part of the link's path."""
    words = {word for word in name_words(part) if len(word) > 2} - {"page", "not", "found", "error"}
    return 2 * len(words & signature.title_words) > len(words)


def is_named_as_home(url: str) -> bool:
    return sections.is_home(url) or name_of(url).lower() in _NAMES_OF_HOME


def name_of(url: str) -> str:
    return _parts(url)[-1]


def _is_sign_in_form(page: Page) -> bool:
    return page.password_field and page.has_fewer_words_than(_FORM_PAGE_WORDS)


def _parts(url: str) -> list[str]:
    """The last folder and the name, without its extension."""
    path = re.sub(r"/(?:index\.\w+)?$", "", unquote(urls.path_of(url)))
    return [part.partition(".")[0] for part in path.split("/")[-2:]]
