"""How pages and addresses say "this is not here". Wording alone never makes a link broken; it breaks ties."""

import re

from mendlink.extract.page import Page
from mendlink.extract.words import count_words
from mendlink.lazy_regex import lazy_regex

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
_ERROR = lazy_regex(_PHRASES, re.IGNORECASE)
_FILLER = lazy_regex(r"\b(?:oops|sorry|error|the|this|that|we|was|is|could|requested|you|are|looking|for)\b", re.I)
_A_PAGE = lazy_regex(
    r"\b(?:page|url|article|post|product|item|record|seite|página|pagina|strona|sida)\b|страниц|ページ|页面|頁面|페이지",
    re.IGNORECASE,
)
_ERROR_PATH = lazy_regex(
    r"/(?:(?:page|custom)?[-_]?(?:404|not[-_]?found|errors?)[-_]?){1,3}(?:page)?(?:\.\w+|/)?$", re.IGNORECASE
)
# A sentence about the very thing that was asked for, unlike "If the page does not exist, …" or a person's story.
_DOES_NOT_EXIST = lazy_regex(
    r"(?:(?:this|the|that|you(?:['’]ve| have) followed a link to a) (?:requested |specified |wiki )?"
    r"(?:page|topic|article|revision|version|entry|post|document)\b(?:(?!\b(?-i:I|my|me|we)\b)[^.]){0,80}?"
    r"(?:(?:does not|doesn['’]t) exist|no longer exists)"
    r"(?=\s*(?:$|[^\w\s]|(?:yet|any ?more|any longer|here|or|and|(?:on|in) (?:this|our) \w*(?:wiki|site|server))\b))"
    r"|no such (?:page|topic|article|revision)\W*$"
    r"|there is currently no text in this page|diese seite enthält momentan noch keinen text"
    r"|(?:diese[sr]?|die) (?:seite|thema|artikel|version)\b[^.]{0,80}?(?:existiert (?:noch )?nicht|ist nicht vorhanden)"
    r"|(?:cette|ce|la) (?:page|sujet|version|révision)\b[^.]{0,80}?n['’]existe (?:pas|plus)"
    r"|(?:est[ae]|la|el) (?:página|tema|revisión|tópico)\b[^.]{0,80}?(?:no|não) existe"
    r"|(?:questa|questo) (?:pagina|argomento)\b[^.]{0,80}?non esiste"
    r"|(?:deze|dit) (?:pagina|onderwerp) bestaat (?:nog )?niet"
    r"|(?:эта|этой) страниц\w+ [^.]{0,40}?не существует"
    r"|この(?:ページ|トピック)[^。]{0,20}存在しません|[该此本](?:页面|主题)[^。]{0,10}不存在)",
    re.IGNORECASE,
)
_NO_RESULTS = lazy_regex(
    r"(?i)\b(?:no|0) (?:matching |search )?(?:results?|matches|items?|entries|files?|posts|events|records|products)\b"
    r"|did not match|nothing (?:found|matched)|keine (?:\w*ergebnisse|treffer|einträge|termine)|aucun résultat"
    r"|sin resultados|nessun risultato|geen resultaten|nenhum resultado|ничего не найдено|没有找到|結果はありません"
)
_FOR_NOW = lazy_regex(
    r"(?i)\b(?:yet|currently|right now|at (?:the moment|this time|present)|check back|zurzeit|derzeit|momentan"
    r"|noch (?:keine?|nichts)|pour (?:le moment|l['’]instant)|actuellement|todavía no|aún no|al momento|nog geen"
    r"|ainda não|пока)\b|暂无|まだありません"
)
_OUT_OF_SERVICE = re.compile(
    r"(?i)\b(?:(?:down|closed|offline|unavailable) for (?:\w+ )?maintenance|under(?:going)? (?:\w+ )?maintenance"
    r"|maintenance mode|temporarily (?:unavailable|down|offline)|service unavailable|back (?:soon|shortly)"
    r"|be right back|database (?:connection|error)|(?:connect to|access) the database|technical difficulties"
    r"|(?:critical|fatal|internal server) error|wartungs(?:arbeiten|modus)|en maintenance|en mantenimiento"
    r"|in manutenzione|em manutenção|in onderhoud|технически\w+ (?:работ|обслуживани)\w*)\b"
    r"|メンテナンス中|维护中|維護中"
)


def says_out_of_service(text: str) -> bool:
    return _OUT_OF_SERVICE.search(text) is not None


def says_missing(text: str) -> bool:
    return _ERROR.search(text) is not None


def says_it_does_not_exist(text: str) -> bool:
    """Whether a text begins by saying that this page is not there, as wikis do."""
    return _DOES_NOT_EXIST.match(text) is not None


def says_no_results(text: str) -> bool:
    return _NO_RESULTS.search(text) is not None


def says_for_now(text: str) -> bool:
    """Whether it tells how things stand at present, as an empty listing does."""
    return _FOR_NOW.search(text) is not None


def speaks_of_a_page(text: str) -> bool:
    return _A_PAGE.search(text) is not None


def is_titled_missing(page: Page) -> bool:
    """Whether the title or the main heading is an error and little more, unlike that of an article about errors."""
    for name in names_of(page):
        rest, errors = _ERROR.subn(" ", name)
        if errors and count_words(_FILLER.sub("", rest)) <= 1 + speaks_of_a_page(rest):
            return True
    return False


def is_error_path(path: str, *, certainly: bool = False) -> bool:
    """A page called `errors` may be a manual's; one called `404` certainly is not."""
    found = _ERROR_PATH.search(path)
    return found is not None and (not certainly or "404" in found[0] or "found" in found[0].lower())


def names_of(page: Page) -> list[str]:
    """The parts of its title, and its main heading."""
    return [*re.split(r" [|·•:–—-] ", page.title[:200]), page.heading[:200]]
