import pytest

from mendlink.extract.page import read_page
from tests.support.web import words

TEXT, MENU = words("article", 60), "".join(f"<li><a href=/{n}>{words(n, 2)}</a></li>" for n in range(9))


def main_of(html):
    return read_page(html.encode(), "utf-8", "text/html", with_main=True).main


@pytest.mark.parametrize(
    "html",
    [
        f"<title>Tides | Harbour</title><nav>{MENU}</nav><main><h1>Tides</h1><p>{TEXT}</main><footer>{words(1)}",
        f"<title>Harbour: Tides</title><table><td>{MENU}<td><h1>Tides</h1><p>{TEXT}</table><div>{words(1)}</div>",
        f"<title>Tides - The Harbour Book</title><h1>The Harbour Book</h1><main><h1>Tides</h1><p>{TEXT}</main>",
        f"<title>Harbour News: Tides</title><h1>Harbour News</h1><div><h2>Tides</h2><p>{TEXT}</div>",
        f"<title>Harbour » Tides</title><h1><a href=/>Harbour</a></h1><div><h2>Tides</h2>{TEXT}<ul>{MENU}</ul></div>",
        f"<title>Tides - Harbour</title><form><article><header><h1>Tides ¶</h1></header><p>{TEXT}</p>"
        f"<div id=comments>{words(2)}</div></article></form>",
    ],
)
def test_the_template_is_left_out(html):
    main = main_of(html)
    assert (main.title, main.text, main.is_listing) == ("Tides", TEXT, False)


def test_a_page_of_teasers_is_a_listing():
    posts = "".join(f"<article><h2><a href=/{n}>Post {n}</a></h2><p>{words(n, 30)}</p></article>" for n in range(5))
    assert main_of(f"<title>Notes</title><main><h1>Notes</h1>{posts}</main>").is_listing


@pytest.mark.parametrize(
    "html", ["", "<title></title><h1></h1>", "<div>" * 3000 + "<h1>A</h1>b", "<frameset></frameset>"]
)
def test_odd_pages(html):
    assert len(main_of(html).text) <= 1
