"""Output that lists no fine links is made from counts, and must be what the full report would give."""

import copy
import pickle
import random
import shutil

import msgspec
import pytest
from msgspec.structs import replace

import mendlink
from mendlink import api
from mendlink.model.results import ShortReport
from mendlink.report.formats import FORMATS, renderer
from mendlink.settings.check import CheckSettings

PAGES = ["index.html", "a.html", "b.html", "c/index.html", "c/a.html", "c/d.html", "notes.md"]
ADDRESSES = [*PAGES, "", "", "", "../a.html", "/a", "c/", "gone.html", "?q", " ", "https://h.org/", "mailto:a@h.org"]
ADDRESSES += ["https://site.org/a.html"]
IDS = ["a", "b", "c", "d e", "é"]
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


def test_a_baseline_keeps_its_entry_for_a_link_that_is_skipped(write):
    write({"a.html": "<a href=x></a><a href=y></a><a href=z></a>"})
    report_of(short=True, baseline="known.json", new_baseline=True)
    short, full = (report_of(short=each, baseline="known.json", exclude=("/[xy]$",)) for each in (True, False))
    assert outputs(short) == outputs(full)
    assert "No longer needed" not in " ".join(short.notes)


def test_places_are_those_of_the_files_as_they_were_read(write):
    write({"site/a.html": "\n<p><a href=gone> two\n words</a>"})
    session = api.begin(["site"], CheckSettings(offline=True), short=True)
    session.read_files()
    shutil.rmtree("site")
    assert api.conclude(session).failures[0].occurrences == (
        mendlink.Occurrence("site/a.html", 2, 4, "gone", "two words"),
    )


def test_a_program_gets_plain_data_with_every_place(write):
    write({"site/a.html": "<p id=a><p id=b><a href=#a>1</a><a href=#b>2</a><a href=#b>3</a>"})
    report = mendlink.check("site", offline=True)
    shutil.rmtree("site")
    assert type(report) is mendlink.Report
    assert [[at.text for at in link.occurrences] for link in report.links] == [["1"], ["2", "3"]]
    decoded = msgspec.json.decode(msgspec.json.encode(report), type=mendlink.Report)
    assert report == pickle.loads(pickle.dumps(report)) == copy.deepcopy(report) == decoded
    assert hash(report) == hash(decoded)
