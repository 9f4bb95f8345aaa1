import pytest

from mendlink.suggest.requests import is_page_request


@pytest.mark.parametrize(
    "target",
    [
        "/blog/old-post",
        "/blog/go1.2",
        "/intro-to-asp.net",
        "/tags/node.js/",
        "/products.php?id=7",
        "/Archive/Post.aspx",
        "/docs/api/v2/users",
        "/apiary",
        "/admin-guide/",
        "/blog/european-union-selects-a-flag",
        "/%E6%96%87%E6%A1%A3",
    ],
)
def test_pages_are_told_from_the_rest(target):
    assert is_page_request(target)


@pytest.mark.parametrize(
    "target",
    [
        "/favicon.ico",
        "/img/Logo.PNG?v=3",
        "/app.js.map",
        "/robots.txt",
        "/api/users/7",
        "/graphql",
        "/.env",
        "/%2egit/config",
        "/blog/wp-login.php",
        "/xmlrpc.php",
        "/backup.sql",
        "/a?file=../../etc/shadow",
        "/a?q=%3Cscript%3E",
        "/a?id=1+UNION+SELECT+2",
        "//evil.example/a",
        "*",
        "/" + "a" * 3000,
    ],
)
def test_assets_apis_and_probes_are_not_pages(target):
    assert not is_page_request(target)


def test_a_site_with_pages_under_api_gets_suggestions_there():
    assert is_page_request("/api/create-store", sections={"api", "docs"})
    assert not is_page_request("/api/.env", sections={"api", "docs"})


def test_the_method_and_accept_header_count():
    assert is_page_request("/a", "HEAD", "text/html,application/xhtml+xml,*/*;q=0.8")
    assert is_page_request("/a", "GET", "*/*")
    assert not is_page_request("/a", "POST", "text/html")
    assert not is_page_request("/a", "GET", "application/json, text/plain, */*")
    assert not is_page_request("/a", "GET", "image/avif,image/webp,*/*;q=0.8")
