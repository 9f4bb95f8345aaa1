"""Consent and access gates, in a language that no rule knows."""

import base64
from urllib.parse import quote

import pytest

from tests.support.checking import finding_of, report_of
from tests.support.web import page, redirect, words

TERMS = f"<p>{words('terms', 600)}</p>"
FORM = '<form method="post" action="/save"><button>Hylkää</button><button>Hyväksy</button></form>'
MENU = "".join(f'<a href="/{n}">{n}</a>' for n in range(40))


@pytest.mark.parametrize(
    "spell", [lambda url: quote(url, safe=""), lambda url: base64.b64encode(url.encode()).decode()]
)
@pytest.mark.parametrize("path", ["/m", "/"])
def test_a_long_form_on_another_host_that_is_told_the_way_back(web, path, spell):
    gate = web.host(otherwise=page("Ennen kuin jatkat", TERMS + FORM + MENU))
    host = web.host(otherwise=lambda request: redirect(gate.url(f"{path}?jatka={spell(host.url(request.path))}")))
    assert finding_of(host.url("/channel/harbour")).verdict == "unverified"


@pytest.mark.parametrize("routes", [{}, {"/": page("Home")}], ids=["everywhere", "but at home"])
@pytest.mark.parametrize("choice", [FORM, "<button>Olen 18</button>"])
def test_a_choice_that_every_address_gets(web, routes, choice):
    assert finding_of(web.host(routes, page("Hetkinen", TERMS + choice)).url("/news/tides")).verdict == "unverified"


def test_an_error_page_with_the_sites_menus_and_forms_is_no_gate(web):
    host = web.host({"/": page("Home"), "/oops": page("Hups", MENU + FORM)}, redirect("/oops"))
    assert finding_of(host.url("/news/tides")).reason == "soft-404"


def test_an_error_page_that_is_told_the_address_is_no_gate(web):
    def answer(request):
        is_there = request.path.startswith("/error.aspx")
        return page("Not found", FORM) if is_there else redirect(f"/error.aspx?aspxerrorpath={request.path}")

    assert finding_of(web.host({"/": page("Home")}, answer).url("/news/tides")).reason == "soft-404"


@pytest.mark.parametrize("title", ["Human Resources", "Robot Wars", "Maintenance plans", "Blocked drains"])
def test_one_word_of_a_title_makes_no_wall(web, title):
    host = web.host({"/": f'<title>{title}</title><a href="/gone">Pay</a>'})
    assert len(report_of(host.url("/")).failures) == 1


@pytest.mark.parametrize(
    "body", [FORM + MENU, '<div id="cmp"></div><script src="/c.js"></script>', '<a href="/ok">Kyllä</a>', ""]
)
def test_a_page_of_any_shape_that_is_told_the_way_back(web, body):
    def answer(request):
        is_there = request.path.startswith("/odota")
        return page("Hetkinen", TERMS + body) if is_there else redirect(f"/odota?takaisin={request.path}")

    assert finding_of(web.host({"/": page("Home")}, answer).url("/news/tides")).verdict == "unverified"


@pytest.mark.parametrize(("title", "verdict"), [("Доступ ограничен", "unverified"), ("Page not found", "broken")])
def test_a_page_that_the_home_page_gets_too_counts_only_if_it_is_an_error(web, title, verdict):
    assert finding_of(web.host(otherwise=page(title, TERMS)).url("/news/tides")).verdict == verdict
