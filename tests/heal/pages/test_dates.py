"""Which snapshot a page's dead link gets, however the page's address is spelled."""

import datetime as dt
import os

import pytest

from mendlink.heal.pages.dates import PageDates
from mendlink.heal.pages.stored import page_dates
from mendlink.heal.site_address import SiteAddress
from mendlink.heal.static_sites import StaticSites, public_name
from mendlink.store.queries import views
from mendlink.store.records import UNDATED, day_of
from tests.support.healing import DEAD


def at(year, month=1, day=1):
    return dt.datetime(year, month, day, tzinfo=dt.UTC).timestamp()


DATES = PageDates(
    {"/tides/": 1, "/knots.html": 2, "/?p=7": 3, "/a.html": 4, "/a/": None},
    [("site/guide/index.html", 5), ("_posts/2009-03-04-Storm.md", 6), ("en/faq.md", 7), ("de/faq.md", 8)],
)


@pytest.mark.parametrize(
    ("spellings", "date"),
    [
        ("/tides/ /tides /Tides/index.html /tides/?utm_source=a&page=2 /%74ides", 1),
        ("/knots.html /knots /knots/", 2),
        ("/?p=7", 3),
        ("/project/guide/ /guide/index.html", 5),
        ("/blog/2009/03/storm.html /storm/", 6),
        ("/de/faq/", 8),
        ("/2008/07/post.html", at(2008, 7)),
        ("/2011/05/06/storm/", at(2011, 5, 6)),
        ("/ /?p=8 /a/ /faq/ /other/ /2008/07/ /2008/13/post.html", None),
    ],
)
def test_a_page_is_found_by_any_spelling_or_by_its_file(spellings, date):
    assert {DATES.of(each) for each in spellings.split()} == {date}


def copy_for(site, page):
    name = public_name(site.service, "default", site.site)
    return StaticSites().remedies(site.service, name, page, [DEAD], [])[0][DEAD].url


def test_the_script_gets_the_copy_of_the_pages_time_and_else_the_latest(site):
    site.kill(DEAD)
    site.watch.push(site.site, "a", url="/2012/07/post.html", links=[DEAD])
    site.watch.push(site.site, "b", url="/tides/", links=[DEAD], date=dt.datetime(2015, 1, 1))
    assert [each.date for each in site.watch.read(_documents, site.site) if each.name == "a"] == [at(2012, 7)]
    for year in 2005, 2012, 2015, 2020:
        site.propose(DEAD, f"https://archive.localhost/{year}", day_of(at(year)), at(year))
    pages = "/2012/07/post.html", "/Tides/index.html", "/unknown"
    assert [copy_for(site, page)[-4:] for page in pages] == ["2012", "2015", "2020"]
    site.propose(DEAD, "https://archive.localhost/latest", UNDATED, at(2022))
    assert copy_for(site, "/unknown").endswith("latest")


def _documents(db, site):
    return list(views.pages(db, site))


def test_a_swept_folder_gives_its_pages_dates(site, write):
    post = f'<meta property="article:published_time" content="2012-01-01"><a href="{DEAD}">old</a>'
    write({"public/index.html": "Home", "public/tides/index.html": post})
    folder = site.watch.add(os.path.abspath("public"), name="folder", outbound=False)
    site.watch.sweep(folder)
    dates = site.watch.read(page_dates, folder, SiteAddress.of(folder))
    assert [dates.of(each) for each in ("/tides/", "/project/tides/", "/")] == [at(2012), at(2012), None]
