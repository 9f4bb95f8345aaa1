from pathlib import Path

import pytest
from playwright.sync_api import expect

from mendlink.model import Reason
from mendlink.report.html import render
from mendlink.report.text import printable
from tests.support.browser import browser, page  # noqa: F401
from tests.support.reports import HOSTILE, at, link, report, saying, varied


def saved(found, everything=False):
    path = Path("report.html").resolve()
    path.write_text("".join(render(found, everything=everything)), encoding="utf-8")
    return path.as_uri()


@pytest.fixture
def show(page):  # noqa: F811
    def show(found, everything=False):
        page.goto(saved(found, everything))
        return page

    return show


def names(tab):
    return [url.rpartition("/")[2] for url in tab.locator(".link .url").all_inner_texts()]


def test_the_page_tells_the_outcome_and_loads_nothing_else(show):
    tab = show(varied())
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.reload()
    assert requests == [tab.url]
    expect(tab.locator("h1")).to_have_text("3 links fail, and 1 source was not read in full")
    assert tab.locator(".bar b").all_inner_texts() == ["2", "1", "1", "1"]
    assert names(tab) == ["one", "two", "busy", "wall", "old"]
    for words in "docs/b c.md:7:1", "the guide", "301 https://h.test/moved", "80 ms":
        expect(tab.locator(".link").first).to_contain_text(words)


def test_search_finds_links_by_file_or_text_and_the_chart_follows(show):
    tab = show(varied())
    tab.keyboard.press("/")
    tab.keyboard.type("GUIDE docs/b")
    assert names(tab) == ["one"]
    assert tab.locator(".bar b").all_inner_texts() == ["1", "0", "0", "0"]
    tab.get_by_role("searchbox").fill("nothing like it")
    expect(tab.get_by_text("No link matches.")).to_be_visible()


def test_filters_combine_and_clear(show):
    tab = show(varied(), everything=True)
    tab.locator(".tile.broken").click()
    assert names(tab) == ["one", "two", "old"]
    tab.get_by_label("Failing only").check()
    assert names(tab) == ["one", "two"]
    tab.get_by_role("button", name="Clear filters").click()
    assert len(names(tab)) == 7
    tab.get_by_role("button", name="bot wall").click()
    assert names(tab) == ["wall"]
    expect(tab.get_by_role("status")).to_have_text("1 of 7 links")


def test_every_place_can_be_unfolded_or_searched_for(show):
    tab = show(report(link("https://h.test/", Reason.NOT_FOUND, *(at(f"page{n}.md") for n in range(40)))))
    tab.get_by_role("button", name="Show 37 more places").click()
    expect(tab.locator(".places li")).to_have_count(40)
    tab.get_by_role("searchbox").fill("page39")
    expect(tab.locator(".places li").first).to_have_text("page39.md:3:9")


def test_fifty_thousand_links_are_drawn_as_they_are_reached(show):
    tab = show(report(*(link(f"https://h.test/{n}") for n in range(50_000))))
    expect(tab.locator(".link")).to_have_count(100)
    tab.evaluate("window.scrollTo(0, document.body.scrollHeight)")
    expect(tab.locator(".link")).to_have_count(200)
    tab.get_by_role("searchbox").fill("/49999")
    assert names(tab) == ["49999"]


@pytest.mark.parametrize("scripts", [True, False])
def test_a_strangers_text_stays_text(browser, scripts):  # noqa: F811
    tab = browser.new_page(java_script_enabled=scripts)
    for text in [*HOSTILE[:5], "</script><!--<script>", HOSTILE[-1]]:
        tab.goto(saved(saying(text)))
        expect(tab.locator(".link")).to_have_count(2)
        assert tab.locator(".link .url").first.text_content() == printable(text)
        assert tab.locator("img, [onclick], [onerror], a:not([href^='https://h.test/'])").count() == 0
        assert tab.locator("script").count() == 2
    tab.close()


def test_it_fits_a_small_phone_and_follows_the_colour_scheme(show):
    tab = show(saying("long" * 200))
    tab.set_viewport_size({"width": 320, "height": 600})
    assert tab.evaluate("document.documentElement.scrollWidth") == 320
    light = tab.evaluate("getComputedStyle(document.body).backgroundColor")
    tab.emulate_media(color_scheme="dark")
    assert tab.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_an_unfinished_run_does_not_look_like_a_clean_one(show):
    expect(show(report()).locator("h1")).to_have_text("No link fails")
    expect(show(report(interrupted=True)).locator("h1")).to_have_text("The check is incomplete")


def test_search_finds_a_link_as_it_is_written_in_any_case(show):
    menu = link("https://h.test/caf%C3%A9%20menu", Reason.NOT_FOUND, at(written="../Café menu"))
    street = link("https://xn--strae-oqa.test/street", Reason.NOT_FOUND)
    tab = show(report(menu, street))
    for query, found in [("STRASSE.test", "street"), *((q, "caf%C3%A9%20menu") for q in ("h.test/CAFÉ", "../cafe"))]:
        tab.get_by_role("searchbox").fill(query)
        assert names(tab) == [found]
    expect(tab.locator(".places")).to_contain_text("../Café menu")


def test_printing_gives_all_that_matches_and_leaves_the_screen_as_it_was(show):
    footer = link("https://h.test/footer", Reason.NOT_FOUND, *(at(f"page{n}.md") for n in range(40)))
    tab = show(report(footer, *(link(f"https://h.test/{n}") for n in range(150)), notes=("A note.",)))
    counts = "['.link', '.places code', 'details[open]'].map((each) => document.querySelectorAll(each).length)"
    on_screen = tab.evaluate(counts)
    tab.evaluate(f"addEventListener('beforeprint', () => {{ window.printed = {counts} }})")
    tab.pdf()
    assert (tab.evaluate("printed"), tab.evaluate(counts)) == ([151, 190, 1], on_screen)


def test_a_print_that_is_cut_short_says_so(show):
    tab = show(report(*(link(f"https://h.test/{n}") for n in range(5_002))))
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert tab.locator("#links > :last-child").text_content().startswith("2 more are not printed")
