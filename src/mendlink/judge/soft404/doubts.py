"""Why a living page may look just like what a made-up address gets."""

import re
from urllib.parse import unquote

from mendlink import urls
from mendlink.extract.page import Page
from mendlink.extract.words import words_of
from mendlink.judge.redirects import FinalResponse
from mendlink.judge.soft404 import sections
from mendlink.judge.soft404.likeness import ErrorPageSignature
from mendlink.judge.wording import is_gate_path, is_titled_as_gate
from mendlink.urls.sign_in import looks_like_sign_in

_FORM_PAGE_WORDS = 200
_BARE_PAGE_WORDS = 25
_NAMES_OF_HOME = frozenset({"home", "homepage", "start", "main", "welcome", "index"})
_GATE = "that may be a gate which lets readers through"


def doubt_about_redirect(response: FinalResponse) -> str | None:
    page, is_home = response.page, sections.is_home(response.url)
    if looks_like_sign_in(response.url) or is_gate_path(urls.path_of(response.url)):
        return _GATE
    if page is None:
        return None
    is_form = (page.password_field or (page.posts and not is_home)) and page.has_fewer_words_than(_FORM_PAGE_WORDS)
    return _GATE if is_form or is_titled_as_gate(page) or (page.script_only and not is_home) else None


def doubt_about_page(url: str, page: Page, signature: ErrorPageSignature, home: Page | None) -> str | None:
    is_everywhere = not signature.distinctive  # Even the home page is this page.
    if any(is_titled_after(part, signature) for part in _parts(url)):
        return "the host may ignore the end of the path"
    if signature.repeats_name:
        return "the host may make a page for any name"
    has_own_login = page.password_field and (is_everywhere or not (home and home.password_field))
    if is_titled_as_gate(page) or (has_own_login and page.has_fewer_words_than(_FORM_PAGE_WORDS)):
        return _GATE
    is_shell = page.script_only or (page.scripts and page.empty_app_root)
    # A generator that has drawn the home page in advance has drawn every real page.
    if is_shell and page.generated and home and home.app_root and not home.empty_app_root:
        return None
    if is_shell or (is_everywhere and page.scripts and (page.app_root or _parts(url)[-1] in page.ids)):
        return "a script may draw the real page"
    if is_everywhere and page.blocks + page.media and page.has_fewer_words_than(_BARE_PAGE_WORDS):
        return "so is the home page, and it says too little to tell"
    return None


def is_titled_after(part: str, signature: ErrorPageSignature) -> bool:
    """Whether the page that all siblings get bears the name of this part of the link's path."""
    words = {word for word in words_of(part.replace("_", " ")) if len(word) > 2} - {"page", "not", "found", "error"}
    return 2 * len(words & signature.title_words) > len(words)


def is_named_as_home(url: str) -> bool:
    return sections.is_home(url) or name_of(url).lower() in _NAMES_OF_HOME


def name_of(url: str) -> str:
    return _parts(url)[-1]


def _parts(url: str) -> list[str]:
    """The last folder and the name, without its extension."""
    path = re.sub(r"/(?:index\.\w+)?$", "", unquote(urls.path_of(url)))
    return [part.partition(".")[0] for part in path.split("/")[-2:]]
