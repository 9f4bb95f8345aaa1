"""Pages that stand before the real one and let readers through: consent, age and sign-in forms, and notices.

They are known by their shape, which is the same in every language, and by their titles where there is no form.
"""

import base64
import re
from urllib.parse import unquote

from mendlink import urls
from mendlink.extract.page import Page
from mendlink.judge.wording import names_of
from mendlink.lazy_regex import lazy_regex

# A site's own error page has its menus. A gate has the terms, the privacy policy and little else.
_MOST_LINKS = 15
_NOTICE_WORDS, _TITLED_WORDS = 60, 400
# Each phrase must leave no room for a page about the subject, such as "Human Resources" or "Maintenance plans".
_WHOLE_TITLE = lazy_regex(
    r"\W*(?:(?:please |user |member |customer )?(?:sign|log)[ -]?(?:in|on)(?: (?:to|required|page|or) ?.{0,40})?"
    r"|(?:40[13]\W*)?(?:forbidden|unauthori[sz]ed)|maintenance|consent|cookie (?:settings|choices|consent|wall)|captcha"
    r"|your privacy(?: choices)?|anmelden|anmeldung(?: erforderlich)?|connexion|wartung(?:sarbeiten)?"
    r"|iniciar sesión|(?:request |access )?(?:blocked|rejected)|too many requests|unsupported browser)\W*",
    re.IGNORECASE,
)
_PHRASE = lazy_regex(
    r"\b(?:before you continue|(?:are|be) (?:you )?(?:over )?(?:18|21)\b|(?:confirm|verify) (?:that )?you(?:r age| are)"
    r"|age (?:check|verification)|(?:under|down for|undergoing|in) (?:scheduled )?maintenance"
    r"|be (?:right )?back (?:soon|shortly)|(?:available|unavailable) in (?:your|most european) (?:region|countr)"
    r"|^(?:access|permission) (?:denied|error|restricted)$|you have been blocked"
    r"|(?:you are|are you|not) (?:a )?(?:human|robot)\b)",
    re.IGNORECASE,
)
_GATE_PATH = lazy_regex(r"\b(?:consent|cookies?|gdpr|age|agegate|verify|captcha|challenge|maintenance|blocked)\b", re.I)


def is_titled_as_gate(page: Page) -> bool:
    """Whether the page asks readers to sign in, agree or wait. A brief one is known by any of its words."""
    names = names_of(page) + ([] if page.heading else [block[:200] for block in page.blocks[:1]])
    if any(_WHOLE_TITLE.fullmatch(name) or _PHRASE.search(name) for name in names):
        return page.has_fewer_words_than(_TITLED_WORDS)
    return page.has_fewer_words_than(_NOTICE_WORDS) and any(map(_PHRASE.search, page.blocks))


def is_shaped_as_gate(page: Page) -> bool:
    """Whether it asks the reader for a choice or a password, and offers hardly any other way on."""
    return page.has_choice and page.links <= _MOST_LINKS


def is_gate_path(path: str) -> bool:
    return _GATE_PATH.search(path) is not None


def carries_along(asked: str, reached: str) -> bool:
    """Whether the address that a link was redirected to holds the link, in order to send the reader back to it."""
    path = urls.path_of(asked)
    query = unquote(unquote(urls.target_of(reached).partition("?")[2]))
    encoded = (base64.b64encode(text.encode()).decode()[:-4] for text in (asked.partition("?")[0], path))
    is_plain = f"={unquote(path)}" in query or urls.authority_of(asked) + unquote(path) in query
    return is_plain or any(len(text) >= 8 and text in query for text in encoded)
