"""How pages and addresses say "this is not here". Wording alone never condemns a link; it breaks ties."""

import re

from mendlink.judge.page import Page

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
_ONLY_AN_ERROR = re.compile(
    r"\W*(?:(?:oops|sorry|error|404|page|file|post|article|content|not found)\W*){1,6}", re.IGNORECASE
)
_ERROR_PATH = re.compile(
    r"/(?:(?:page|custom)?[-_]?(?:404|not[-_]?found|errors?)[-_]?){1,3}(?:page)?(?:\.\w+|/)?$", re.I
)


def says_missing(text: str) -> bool:
    return _ERROR.search(text) is not None


def is_titled_missing(page: Page) -> bool:
    """Whether the title or the main heading is an error and nothing more, unlike that of an article about errors."""
    names = [*re.split(r" [|·•:–—-] ", page.title[:200]), page.heading[:200]]
    return any(_ONLY_AN_ERROR.fullmatch(name) and says_missing(name) for name in names)


def is_error_path(path: str) -> bool:
    return _ERROR_PATH.search(path) is not None
