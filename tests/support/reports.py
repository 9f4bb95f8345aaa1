"""Made-up reports, for the tests of whatever takes one."""

from mendlink.model import Link, Occurrence, Problem, Reason, Redirect, Report, Standing, Verdict

HOSTILE = [
    "<script>alert(1)</script><img src=x onerror=alert(1)>",
    '"><b onclick=alert(1)>]]></failure><!--',
    "javascript:alert(1)",
    "=HYPERLINK(1)",
    "\x1b]0;title\x07\x1b[2J\x00\ud800\uffff",
    "a\r\n::error::forged\n##[error]forged",
    "[click](javascript:alert(1)) ![x](//h.test/x) `a`` **b** | c \\",
    "# heading",
    "1. item",
    "---",
    "@team www.h.test https://h.test/ me@h.test",
    "{0} $script 100%0A",
]


def at(source="docs/a.md", line=3, column=9, written="x", text=""):
    return Occurrence(source, line, column, written, text)


def link(url, reason=Reason.NOT_FOUND, *places, **fields):
    defaults = {
        "detail": "The evidence.",
        "status": {Reason.NOT_FOUND: 404, Reason.OK: 200}.get(reason),
        "redirects": (),
        "latency_ms": None,
        "standing": Standing.UNKNOWN,
        "occurrences": places or (at(written=url),),
        "fails": reason.verdict in (Verdict.BROKEN, Verdict.UNREACHABLE) and "excuse" not in fields,
    }
    return Link(url=url, verdict=reason.verdict, reason=reason, **defaults | fields)


def report(*links, **fields):
    return Report(links, **{"documents": 2} | fields)


def varied(**fields):
    """One of everything: three links fail, one is excused, one is unverified, one fine and one skipped."""
    moved = (Redirect(301, "https://h.test/moved"),)
    places = at(text="the guide"), at("docs/b c.md", 7, 1)
    remarks = {
        "notes": ("Read as a repository.",),
        "problems": (Problem("bad.md", "It is not UTF-8."),),
        "orphans": ("https://h.test/orphan",),
    }
    return report(
        link("https://h.test/fine", Reason.OK),
        link("https://h.test/wall", Reason.BOT_WALL, status=403),
        link("https://h.test/busy", Reason.SERVER_ERROR, at("https://site.test:8443/page?a=1"), status=503),
        link("https://h.test/one", Reason.NOT_FOUND, *places, redirects=moved, latency_ms=80),
        link("https://h.test/two", suggestions=("https://h.test/2",)),
        link("https://h.test/old", Reason.GONE, status=410, excuse="It is in the baseline."),
        link("mailto:a@h.test", Reason.OTHER_SCHEME),
        **remarks | fields,
    )


def saying(text):
    """A report with `text` wherever a stranger's words can be."""
    fields = {"detail": text, "suggestions": (text,), "redirects": (Redirect(302, text),)}
    place = at(text, written=text, text=text)
    return report(
        link(text, Reason.INVALID_URL, place, **fields),
        link(f"https://h.test/{text}", Reason.NOT_FOUND, place, excuse=text, **fields),
        notes=(text,),
        problems=(Problem(text, text),),
        orphans=(text,),
    )
