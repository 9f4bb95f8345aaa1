"""A site that can be edited, and can go down in the ways that real ones do."""

from mendlink.store.queries import views
from mendlink.store.records import BROKEN
from tests.support.web import Answer, page, redirect, words

NOTICE = page("Harbour", "<p>We are down for maintenance.</p><a href='mailto:crew@harbour.test'>Write</a>")
DATABASE_ERROR = "<title>Database Error</title><h1>Error establishing a database connection</h1>"


def _in_half(answer):
    return lambda site, path: answer if path != "/" and (path not in site.pages or int(path[2:]) % 2) else None


def _in_the_template(site, path):
    """It has the site's title and menu, and is in a language for which no wording is known."""
    return site.render("Harbour", "Verkkosivusto on tilapäisesti pois käytöstä, yritä myöhemmin uudelleen.", [])


OUTAGES = {
    "notice": lambda site, path: NOTICE,
    "notice in the template": _in_the_template,
    "error inside each page": lambda site, path: (
        site.render(f"Page {path}", "SQLSTATE[HY000] [2002]", []) if path in site.pages else None
    ),
    "notice by redirect": lambda site, path: NOTICE if path == "/down" else redirect("/down"),
    "503": lambda site, path: 503,
    "database error on half": _in_half(DATABASE_ERROR),
    "500 on half": _in_half(Answer(500, DATABASE_ERROR)),
    "403 but for the home page": lambda site, path: None if path in ("/", "/robots.txt") else 403,
    "blank but for the home page": lambda site, path: None if path in ("/", "/robots.txt") else "",
    "closed to robots": lambda site, path: "User-agent: *\nDisallow: /" if path == "/robots.txt" else None,
}


class EditableSite:
    """`pages` maps `/` and paths such as `/p3` to their links. `outage` is a key of `OUTAGES`."""

    def __init__(self, web, pages):
        self.pages, self.outage, self.broken = pages, None, set()
        self.host = web.host(otherwise=self._answer)
        del self.host.routes["/robots.txt"]
        self.url = self.host.url

    def render(self, title, text, links):
        anchors = "".join(f'<li><a href="{link}">a link</a></li>' for link in links)
        return page(title, f"<main><p>{text}</p><ul>{anchors}</ul></main><nav><a href='/'>Home</a></nav>")

    def _answer(self, request):
        path = request.path
        if self.outage and (answer := OUTAGES[self.outage](self, path)) is not None:
            return answer
        if path in self.broken:
            return 500
        return self.render(f"Page {path}", words(path, 60), self.pages[path]) if path in self.pages else 404


def report_of(watch, site, *, only_broken=False):
    """Each link with its reason and the pages that hold it."""
    links = [link for link in watch.links(site).values() if link.state in BROKEN or not only_broken]
    places = watch.read(views.occurrences_of, links)
    return {link.url: (link.reason, sorted(place.source for place in places[link.id])) for link in links}
