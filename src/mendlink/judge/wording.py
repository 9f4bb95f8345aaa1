"""How pages and addresses say "this is not here". Wording alone never makes a link broken; it breaks ties."""

import re

from mendlink.extract.page import Page
from mendlink.extract.words import count_words

_PHRASES = (
    r"\b404\b|not (?:be )?found|(?:could|can|did)(?: ?not|n?['’]t) (?:seem to )?(?:find|be found|locate)"
    r"|(?:does|do)(?: not|n['’]t) exist|no longer (?:exists?|available)|no such \w+|nothing (?:was )?found"
    r"|(?:has been|was) (?:removed|deleted)|page (?:is )?(?:missing|unavailable|not available)"
    r"|nicht gefunden|existiert nicht|introuvable|non trouvée?|n['’]existe (?:pas|plus)|no encontrad[ao]"
    r"|no se (?:ha |pudo |puede )?encontr|no existe|não (?:foi )?encontrad[ao]|non trovat[ao]|niet gevonden"
    r"|nie (?:została )?znalezion[oa]|nie istnieje|hittades inte|ikke (?:fundet|funnet)|ei löy(?:dy|tynyt)"
    r"|nenalezen[ao]?|не найден[ао]?|не существует|не знайдено|bulunamadı|nem található|δεν βρέθηκε"
    r"|tidak ditemukan|không tìm thấy"
    r"|見つかりません|存在しません|削除され|找不到|未找到|不存在|찾을 수 없|ไม่พบ|غير موجود|לא נמצא|नहीं मिला"
)
_ERROR = re.compile(_PHRASES, re.IGNORECASE)
_FILLER = re.compile(r"\b(?:oops|sorry|error|the|this|that|we|was|is|could|requested|you|are|looking|for)\b", re.I)
_A_PAGE = re.compile(
    r"\b(?:page|url|article|post|product|item|record|seite|página|pagina|strona|sida)\b|страниц|ページ|页面|頁面|페이지",
    re.IGNORECASE,
)
_ERROR_PATH = re.compile(
    r"/(?:(?:page|custom)?[-_]?(?:404|not[-_]?found|errors?)[-_]?){1,3}(?:page)?(?:\.\w+|/)?$", re.IGNORECASE
)
_GATE = re.compile(
    r"\b(?:(?:sign|log)[ -]?(?:in|on)|before you continue|consent|cookie (?:settings|choices|policy|wall)|your privacy"
    r"|over (?:18|21)|your age|age (?:check|verification)|maintenance|back (?:soon|shortly)|your (?:region|country)"
    r"|access denied|forbidden|rejected|blocked|too many requests|captcha|human|robot|anmelden|connexion|wartung)\b",
    re.IGNORECASE,
)
_GATE_PATH = re.compile(r"\b(?:consent|cookies?|gdpr|age|agegate|verify|captcha|challenge|maintenance|blocked)\b", re.I)
_GATE_PAGE_WORDS = 400


def says_missing(text: str) -> bool:
    return _ERROR.search(text) is not None


def speaks_of_a_page(text: str) -> bool:
    return _A_PAGE.search(text) is not None


def is_titled_missing(page: Page) -> bool:
    """Whether the title or the main heading is an error and little more, unlike that of an article about errors."""
    for name in _names(page):
        rest, errors = _ERROR.subn(" ", name)
        if errors and count_words(_FILLER.sub("", rest)) <= 1 + speaks_of_a_page(rest):
            return True
    return False


def is_titled_as_gate(page: Page) -> bool:
    """Whether the page asks readers to sign in, agree or wait. One without a heading is known by its first words."""
    names = _names(page) + ([] if page.heading else [block[:200] for block in page.blocks[:1]])
    return any(map(_GATE.search, names)) and page.has_fewer_words_than(_GATE_PAGE_WORDS)


def is_error_path(path: str, *, certainly: bool = False) -> bool:
    """A page called `errors` may be a manual's; one called `404` certainly is not."""
    found = _ERROR_PATH.search(path)
    return found is not None and (not certainly or "404" in found[0] or "found" in found[0].lower())


def is_gate_path(path: str) -> bool:
    return _GATE_PATH.search(path) is not None


def _names(page: Page) -> list[str]:
    return [*re.split(r" [|·•:–—-] ", page.title[:200]), page.heading[:200]]
