"""Output that lists no fine links is made from counts, and must be what the full report would give."""

import copy
import pickle
import random
import shutil
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

import mendlink
from mendlink import api
from mendlink.cli.running import run_session
from mendlink.model.results import ShortReport
from mendlink.report.formats import FORMATS, renderer
from mendlink.settings.check import CheckSettings
from mendlink.sources import counting
from mendlink.sources.resolving.resolver import Resolver
from tests.support.web import page, redirect

PAGES = ["index.html", "a.html", "b.html", "c/index.html", "c/a.html", "c/d.html", "notes.md"]
ADDRESSES = [*PAGES, "", "", "", "../a.html", "/a", "c/", "gone.html", "?q", " ", "https://h.org/", "mailto:a@h.org"]
ADDRESSES += ["https://site.org/a.html"]
IDS = ["a", "b", "c", "d e", "é", "{{ x }}", "a\nb", "b "]
STARTS = [""] * 6 + [
    "<base href=/c/>",
    "<meta http-equiv=refresh content='0; url=/b.html'>",
    "<meta property=og:image content=o.png>",
    "<link rel=canonical href=https://site.org/>",
    "<a href=a.html#a data-method=post>x</a>",
    "<!-- mendlink: ignore-next-line -->",
]


def random_site(seed):
    choose = random.Random(seed).choice

    def link():
        return (
            f'<a href="{choose(ADDRESSES)}{choose(["", "#none", *(f"#{each}" for each in IDS)])}">{choose("xy ")}</a>'
        )

    def page():
        return "\n".join([choose(STARTS), *(link() for _ in range(40)), *(f'<p id="{choose(IDS)}">' for _ in IDS)])

    return {name: page() for name in PAGES}


def report_of(*, short, new_baseline=False, **settings):
    session = api.begin(["."], CheckSettings(offline=True, **settings), short=short, new_baseline=new_baseline)
    session.read_files()
    return replace(api.conclude(session, new_baseline=new_baseline), seconds=0)


def outputs(report):
    return {name: "".join(renderer(name)(report, everything=False)) for name in FORMATS}


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "settings",
    [{}, {"base_url": "https://site.org/"}, {"exclude": ("#b$",)}, {"include": ("^a",)}, {"anchors": False}],
    ids=str,
)
def test_every_format_says_the_same(write, seed, settings):
    write(random_site(seed))
    short, full = report_of(short=True, **settings), report_of(short=False, **settings)
    assert isinstance(short, ShortReport)
    assert len(short.links) < len(full.links)
    assert outputs(short) == outputs(full)


@pytest.mark.parametrize(
    "page",
    [
        b'<p id="{{ x }}"><a href="#{{ x }}"></a>',
        b'<p id="\xe9"><a href="#\xe9"></a>',
        b"<a href=/cdn-cgi/l/email-protection></a>",
        b"<form action=c.css></form><link rel=pingback href=c.css><a href=a.html#></a>",
        b"<p id=a><a href=c.css#a></a><a href=#A></a><a href=#%61></a><style>a{b:url(c.css)}</style>",
    ],
)
def test_a_link_to_something_that_is_there_is_not_always_just_fine(write, page):
    write({"a.html": "<a href=b.html></a>", "c.css": "", "cdn-cgi/l/email-protection": ""})
    Path("b.html").write_bytes(page)
    assert outputs(report_of(short=True)) == outputs(report_of(short=False))


@pytest.mark.parametrize("short", [True, False])
@pytest.mark.parametrize("fragments", [("a", "{{ x }}"), ("{{ x }}", "a")])
def test_a_placeholder_is_skipped_although_a_page_has_it_as_an_id(write, fragments, short):
    links = "".join(f'<a href="c.html#{each}"></a>' for each in fragments)
    write({"a.html": "<a href=c.html></a>", "b.html": links, "c.html": '<p id=a><p id="{{ x }}">'})
    assert "2 ok, 1 skipped" in outputs(report_of(short=short))["terminal"]


def test_a_baseline_keeps_its_entry_for_a_link_that_is_skipped(write):
    write({"a.html": "<a href=x></a><a href=y></a><a href=z></a>"})
    report_of(short=True, baseline="known.json", new_baseline=True)
    short, full = (report_of(short=each, baseline="known.json", exclude=("/[xy]$",)) for each in (True, False))
    assert outputs(short) == outputs(full)
    assert "No longer needed" not in " ".join(short.notes)


THREE_PAGES = {
    "a.html": "<p id=a><a href=b.html></a>",
    "b.html": "<a href=a.html#a></a><a href=gone.html></a>",
    "c.html": "<a href=b.html></a>\n<p><a href=a.html#gone> two\n words</a>",
}


def test_only_the_first_page_and_those_that_miss_another_pages_anchor_are_read_again(write, monkeypatch):
    write(THREE_PAGES | {"d.html": "<a href=#gone></a><a href=a.html#top></a>"})
    parsed, parse = [], Resolver.parse
    monkeypatch.setattr(Resolver, "parse", lambda *given: parsed.append(Path(given[1]).stem) or parse(*given))
    report = report_of(short=True)
    assert sorted(parsed) == ["a", "a", "b", "c", "c", "d"]
    assert report.failures[1].occurrences == (mendlink.Occurrence("c.html", 2, 4, "a.html#gone", "two words"),)


def before_reading_again(monkeypatch, change):
    load_all = counting.load_all
    monkeypatch.setattr(counting, "load_all", lambda *given: (change(), load_all(*given))[1])


def test_a_page_that_changes_before_it_is_read_again_is_reported_as_it_is_then(write, monkeypatch):
    write(THREE_PAGES)
    before_reading_again(monkeypatch, lambda: write({"c.html": "<a href=b.html></a>\n\n<a href=new.html></a>"}))
    places = [link.occurrences[0] for link in report_of(short=True).failures]
    assert [(at.source, at.line, at.written) for at in places] == [
        ("b.html", 1, "gone.html"),
        ("c.html", 3, "new.html"),
    ]


def test_a_page_that_vanishes_before_it_is_read_again_is_reported_as_unread(write, monkeypatch):
    write(THREE_PAGES)
    before_reading_again(monkeypatch, Path("c.html").unlink)
    assert report_of(short=True).unread == ("c.html",)


def test_a_program_gets_plain_data_with_every_place(write):
    write({"site/a.html": "<p id=a><p id=b><a href=#a>1</a><a href=#b>2</a><a href=#b>3</a>"})
    report = mendlink.check("site", offline=True)
    shutil.rmtree("site")
    assert type(report) is mendlink.Report
    assert [[at.text for at in link.occurrences] for link in report.links] == [["1"], ["2", "3"]]
    decoded = msgspec.json.decode(msgspec.json.encode(report), type=mendlink.Report)
    assert report == pickle.loads(pickle.dumps(report)) == copy.deepcopy(report) == decoded
    assert hash(report) == hash(decoded)


@pytest.mark.parametrize("settings", [{}, {"permanent_redirects": "list"}, {"exclude": ("/2$",)}], ids=str)
def test_web_links_that_are_plainly_fine_are_counted_too(write, web, settings):
    host = web.host({f"/{n}": page(f"Page {n}") for n in range(5)} | {"/old": redirect("/0", 301)})
    write({"a.txt": "\n".join(map(host.url, ["/gone", "/0", "/1", "/old", "/2", "/3#/route", "/3#none", "/4", "/1"]))})

    def report_online(*, short):
        session = api.begin(["a.txt"], CheckSettings(cache=False, host_interval=0, **settings), short=short)
        run_session(session)
        session.collector.findings = {url: replace(it, latency_ms=1) for url, it in session.collector.findings.items()}
        return replace(api.conclude(session), seconds=0)

    short, full = report_online(short=True), report_online(short=False)
    assert len(short.links) < len(full.links)
    assert outputs(short) == outputs(full)
