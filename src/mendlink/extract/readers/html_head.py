"""What a page says about itself.

Each query starts with one tag name, because the parser answers those from an index and does not walk the tree again.
"""

import datetime as dt

import turbohtml
from turbohtml import Element

from mendlink.extract.dates import first_date
from mendlink.extract.words import link_text
from mendlink.lazy_regex import lazy_regex

_DATE_NAMES = ["article:published_time", "datepublished", "dcterms.created", "dcterms.issued", "dc.date.issued"]
_DATE_NAMES += ["citation_publication_date", "citation_date", "dcterms.date", "dc.date", "date", "pubdate"]
_PUBLISHED = "[pubdate], [itemprop=datePublished], .published, .dt-published"
_JSON_LD = "application/ld+json"
_JSON_LD_DATE = lazy_regex(r'"datePublished"\s*:\s*"([^"]+)"')


class HtmlHead:
    def __init__(self, page: turbohtml.Document) -> None:
        self.meta: dict[str, str] = {}
        self.image_metas: list[Element] = []
        for element in page.select("meta"):
            name = element.attr("name") or element.attr("property") or element.attr("itemprop")
            name = (name or element.attr("http-equiv") or "").lower()
            if "image" in name:
                self.image_metas.append(element)
            if name != "refresh" or not element.closest("noscript"):  # Browsers run scripts, and so ignore that.
                self.meta.setdefault(name, element.attr("content") or "")
        self.title = _title(page)
        self.base = _first_address(page.select("base"))
        self.canonical = _first_address(page.select("link[rel=canonical i]"))
        script_types = [script.attr("type") or "" for script in page.select("script")]
        self.has_scripts = any("json" not in each for each in script_types)
        has_other_dates = _JSON_LD in script_types or page.select_one("time") is not None
        self._other_dates = _other_dates(page) if has_other_dates else []

    def date(self) -> dt.datetime | None:
        return first_date([*filter(None, map(self.meta.get, _DATE_NAMES)), *self._other_dates])


def _title(page: turbohtml.Document) -> str:
    for element in page.select("title"):
        if element.namespace is turbohtml.Namespace.HTML and (title := link_text(element.text)):
            return title
    return ""


def _first_address(elements: list[Element]) -> str | None:
    for element in elements:
        if address := (element.attr("href") or "").strip():
            return address
    return None


def _other_dates(page: turbohtml.Document) -> list[str | None]:
    dates: list[str | None] = []
    for element in page.iter_elements(("script", "time")):
        if element.tag == "script" and element.attr("type") == _JSON_LD:
            dates += _JSON_LD_DATE.findall(element.text)
        elif element.tag == "time" and element.matches(_PUBLISHED):
            dates.append(element.attr("datetime"))
    return dates
