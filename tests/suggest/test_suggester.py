from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mendlink.model import MendlinkError
from mendlink.suggest import suggester as module
from mendlink.suggest import weights
from mendlink.suggest.address import MAX_PATH_LENGTH
from mendlink.suggest.features import ConfidenceFeatures, Match
from mendlink.suggest.pages import SitePage
from mendlink.suggest.suggester import Suggester

PAGES = [
    SitePage("/", "Acme"),
    SitePage("/about/", "About us", "Who we are."),
    SitePage("/contact/", "Contact", "Write to us."),
    SitePage("/pricing/", "Pricing", "Plans for teams of every size."),
    SitePage("/docs/", "Documentation"),
    SitePage("/docs/installation/", "Installation", "Install the client on Linux, macOS or Windows."),
    SitePage("/docs/getting-started/", "Getting started", "Your first project."),
    SitePage("/docs/configuration/", "Configuration", "Every setting, including the proxy and certificates."),
    SitePage("/docs/data-flow/", "Data flow", "How records travel."),
    SitePage("/docs/server/logging/", "Logging", "The server's logs."),
    SitePage("/docs/client/logging/", "Logging", "The client's logs."),
    SitePage("/blog/2019/05/12/why-we-rewrote-the-scheduler/", "Why we rewrote the scheduler"),
    SitePage("/blog/leaks/", "Hunting memory leaks in production"),
    SitePage("/releases/acme-3.11/", "Acme 3.11 is out"),
    SitePage("/releases/acme-3.12/", "Acme 3.12 is out"),
    SitePage("/questions/48213/how-to-undo-a-merge", "How to undo a merge"),
    SitePage("/tickets/7001/history", "History"),
    SitePage(quote("/rezepte/käsekuchen/"), "Käsekuchen"),
    SitePage(quote("/статьи/установка-сервера/"), "Установка сервера"),
    SitePage("/notes/a7/", "数据库连接池配置"),
    SitePage("/notes/a8/", "缓存失效策略"),
    SitePage("/लेख/हिन्दी-व्याकरण/", "हिन्दी व्याकरण"),
]
SITE = Suggester(PAGES)


def paths(suggestion):
    return [candidate.path for candidate in suggestion.candidates]


@pytest.mark.parametrize(
    ("missing", "page"),
    [
        ("/About", "/about/"),
        ("/about.php", "/about/"),
        ("/ABOUT/Default.aspx", "/about/"),
        ("//docs//installation/index.html", "/docs/installation/"),
        ("/about.jsp;jsessionid=1A2B?utm_source=mail", "/about/"),
        ("/pricing/).", "/pricing/"),
        ("/index.html", "/"),
        ("https://acme.example/pricing.htm#teams", "/pricing/"),
        ("/docs/Getting%2520Started", "/docs/getting-started/"),
        ("/docs/getting_started.html", "/docs/getting-started/"),
        ("/docs/dataflow", "/docs/data-flow/"),
        ("/docs/instalation/", "/docs/installation/"),
        ("/docs/configuraiton/", "/docs/configuration/"),
        ("/docs/geting-started", "/docs/getting-started/"),
        ("/docs/installing", "/docs/installation/"),
        ("/contacts", "/contact/"),
        ("/pricng", "/pricing/"),
        ("/contcat", "/contact/"),
        ("/dosc/installation/", "/docs/installation/"),
        ("/manual/GettingStarted.aspx", "/docs/getting-started/"),
        ("/2019-05-13-why-we-rewrote-the-scheduler.html", "/blog/2019/05/12/why-we-rewrote-the-scheduler/"),
        ("/blog/why-we-rewrote-the-scheduler", "/blog/2019/05/12/why-we-rewrote-the-scheduler/"),
        ("/blog/2019/05/12/why-we-rewrote-the-sch", "/blog/2019/05/12/why-we-rewrote-the-scheduler/"),
        ("/blog/312-hunting-memory-leaks-in-production", "/blog/leaks/"),
        ("/w/index.php?title=Hunting_memory_leaks_in_production&oldid=7", "/blog/leaks/"),
        ("/index.php?page=pricing", "/pricing/"),
        ("/question.php?id=48213", "/questions/48213/how-to-undo-a-merge"),
        ("/questions/48213/revert-merging", "/questions/48213/how-to-undo-a-merge"),
        ("/rezepte/Ka\u0308sekuchen.html", quote("/rezepte/käsekuchen/")),
        ("/rezepte/kasekuchen", quote("/rezepte/käsekuchen/")),
        (quote("/старое/Установка_сервера.html"), quote("/статьи/установка-сервера/")),
        ("/stati/ustanovka-servera", quote("/статьи/установка-сервера/")),
        (quote("/notes/数据库连接池配置.html"), "/notes/a7/"),
        (quote("/पुराना/हिन्दी-व्याकरण"), "/लेख/हिन्दी-व्याकरण/"),
    ],
)
def test_a_typo_or_an_old_scheme_is_redirected(missing, page):
    suggestion = SITE.suggest(missing)
    assert paths(suggestion)[0] == page
    assert suggestion.redirect == page


@pytest.mark.parametrize(
    ("missing", "page"),
    [
        ("/help/proxy-certificates", "/docs/configuration/"),
        ("/manual/server/logging", "/docs/server/logging/"),
        ("/docs/config", "/docs/configuration/"),
        ("/old/连接池", "/notes/a7/"),
        ("/blog/2019/05/12/843.aspx", "/blog/2019/05/12/why-we-rewrote-the-scheduler/"),
        ("/docs/zzzqqq", "/docs/"),
    ],
)
def test_weaker_evidence_still_ranks_the_page_first(missing, page):
    assert paths(SITE.suggest(missing))[0] == page


@pytest.mark.parametrize(
    "missing",
    [
        "/logging",
        "/releases/acme-3.13/",
        "/releases/acme-31.1/",
        "/tickets/7002/history",
        "/docs/uninstallation/",
        "/docs/server/metrics/",
        "/blog/2023/01/01/why-we-rewrote-the-parser/",
        "/index.php?option=com_content",
        "/?p=99",
    ],
)
def test_a_page_that_is_gone_or_ambiguous_is_not_redirected(missing):
    assert SITE.suggest(missing).redirect is None


def test_nonsense_has_no_candidates():
    assert SITE.suggest("/qzxv-wkjq").candidates == ()


def test_a_place_to_start_comes_last_when_no_page_convinces():
    assert paths(SITE.suggest("/merge-history-leaks-plans-server-contact"))[-1] == "/docs/"


@pytest.mark.parametrize("missing", ["/about/", "/%61bout/", "/about/?page=2"])
def test_a_listed_page_that_answers_404_is_never_sent_to_itself(missing):
    suggestion = SITE.suggest(missing)
    assert suggestion.redirect is None
    assert "/about/" not in paths(suggestion)


def test_pages_that_would_lead_off_the_site_are_dropped():
    strangers = ["//evil.example/offer", "/\\evil.example/offer", "/\t/evil.example/offer", "https://a.example/offer"]
    assert len(Suggester(map(SitePage, strangers))) == 0


def test_the_site_name_in_every_title_is_not_held_against_a_page():
    branded = Suggester(SitePage(page.path, f"{page.title} | Acme Industries Limited", page.text) for page in PAGES)
    missing = "/blog/hunting-memory-leaks-in-production"
    assert branded.suggest(missing).candidates[0].score == pytest.approx(SITE.suggest(missing).candidates[0].score)


def test_paths_alone_are_enough():
    bare = Suggester(SitePage(page.path) for page in PAGES)
    assert bare.suggest("/manual/GettingStarted.aspx").redirect == "/docs/getting-started/"


def test_the_right_one_of_a_thousand_namesakes_is_found():
    site = Suggester(SitePage(f"/products/model{number}/manual", "Manual") for number in range(1000))
    assert paths(site.suggest("/shop/model987/manual"))[0] == "/products/model987/manual"


def test_limits(monkeypatch):
    assert SITE.suggest("/about" + "/" * MAX_PATH_LENGTH).candidates == ()
    assert len(SITE.suggest("/docs/logging", limit=2).candidates) == 2
    assert Suggester([]).suggest("/about").candidates == ()
    monkeypatch.setattr(module, "MAX_PAGES", 3)
    with pytest.raises(MendlinkError, match="limit is 3"):
        Suggester(PAGES)


def test_every_piece_of_evidence_has_been_fitted():
    assert tuple(weights.RANK) == Match._fields
    assert tuple(weights.SURE) == Match._fields + ConfidenceFeatures._fields


PIECES = ["/", "-", "?", "%", "=", ".php", "title=", "docs", "logging", "2019/05/", "48213", "²", "٣", "\udc80", "de/"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5)).map("".join), st.none() | st.text())
def test_any_path_gets_a_well_formed_answer(missing, language):
    suggestion = SITE.suggest(missing, language)
    scores = [candidate.score for candidate in suggestion.candidates]
    assert scores == sorted(scores, reverse=True)
    assert all(0 <= score <= 1 for score in scores)
    assert len(set(paths(suggestion))) == len(scores) <= 5
    assert set(paths(suggestion)) <= {page.path for page in PAGES} - {missing}
    assert suggestion.redirect in (None, *paths(suggestion)[:1])


@pytest.mark.parametrize(
    ("path", "others"),
    [
        ("/eventing/tracing-requests/", ["/serving/tracing-requests/", "/serving/metrics/", "/eventing/metrics/"]),
        ("/autoscaling/", ["/samples/autoscaling/", "/autoscaling/limits/"]),
        ("/blog/harbour-survey/", ["/blog/harbour-survey-results/"]),
        ("/themes/usage/", ["/start/usage/", "/contribute/themes/"]),
    ],
)
def test_a_look_alike_of_a_removed_page_is_suggested_but_is_not_sure(path, others):
    paths = [*others, "/", "/about/", "/pricing/", "/contact/", "/blog/first-post/"]
    suggestion = Suggester(SitePage(each, each.split("/")[-2]) for each in paths).suggest(path)
    assert others[0] in [candidate.path for candidate in suggestion.candidates]
    assert suggestion.redirect is None
