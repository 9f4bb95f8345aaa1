"""The settings that choose what is checked: include, only, skip_anchors and permanent_redirects."""

import pytest

import mendlink
from tests.support.web import page, redirect

QUICK = {"host_interval": 0, "retries": 0, "soft_404": False}


def failing(*inputs, **options):
    return sorted(link.url.rpartition("/")[2] for link in mendlink.check(*inputs, **QUICK, **options).failures)


def test_a_link_must_be_included_and_not_excluded(web, write):
    host = web.host()
    write({"a.md": " ".join(f"<{host.url(path)}>" for path in ("/api/a", "/api/b", "/c")) + " [d](d.md)"})
    assert failing(include=["/api/"], exclude=["/b$"]) == ["a"]
    assert {request.path for request in host.seen} <= {"/api/a", "/robots.txt", "/"}


def test_only_internal_or_external_links_of_files(web, write):
    host = web.host()
    write({"a.md": f"<{host.url('/outside')}> [d](inside.md)"})
    assert (failing(only="internal"), host.seen) == (["inside.md"], [])
    assert failing(only="external") == ["outside"]


def test_a_crawl_goes_through_pages_that_are_not_selected(web):
    other = web.host()
    deep = f'<a href="/inside">i</a> <a href="{other.url("/outside")}">o</a>'
    site = web.host({"/": '<a href="/deep">d</a>', "/deep": deep})
    assert (failing(site.url("/"), only="internal"), other.seen) == (["inside"], [])
    assert failing(site.url("/"), only="external") == ["outside"]
    assert failing(site.url("/"), include=["outside"]) == ["outside"]


def test_skipped_anchors_leave_the_page_checked_and_are_not_cached_as_found(web, write):
    host = web.host({"/app": page(), "/doc": page()})
    links = [host.url(path) for path in ("/app#x", "/app-gone#x", "/doc#x")] + ["app.md#x", "doc.md#x"]
    write({"a.md": " ".join(f"[x]({link})" for link in links), "app.md": "", "doc.md": ""})
    assert failing(skip_anchors=["/app[^/]*$"]) == ["app-gone#x", "doc#x", "doc.md#x"]
    assert failing() == ["app#x", "app-gone#x", "app.md#x", "doc#x", "doc.md#x"]


def test_permanent_redirects_are_allowed_listed_or_failed(cli, web, write):
    host = web.host({"/old": redirect("/new", 301), "/for-now": redirect("/new", 302), "/new": page()})
    write({"a.md": f"<{host.url('/old')}> <{host.url('/for-now')}>"})
    assert failing() == []
    assert failing(permanent_redirects="fail") == ["old"]  # From the cache.
    done = cli("check", "--permanent-redirects=list")
    assert done.returncode == 0
    assert f"moved: It has moved to {host.url('/new')}." in done.stdout
    assert "fix --redirects" in done.stdout
    assert "for-now" not in done.stdout
    assert "1 ok, 1 moved" in done.stdout
    done = cli("check", "a.md", "--permanent-redirects=fail", "--baseline=known.json", "--write-baseline")
    assert done.returncode == 0
    assert "Wrote 1 link to known.json." in done.stdout


def test_fix_leaves_a_moved_link_alone_unless_it_is_told_to_follow_redirects(cli, web, write):
    host = web.host({"/old": redirect("/new", 301), "/new": page()})
    write({"a.md": f"<{host.url('/old')}>", "mendlink.toml": 'permanent_redirects = "fail"\narchive = false'})
    assert "/new" not in cli("fix").stdout
    assert f"+<{host.url('/new')}>" in cli("fix", "--redirects").stdout


@pytest.mark.parametrize(
    "options", [{"include": ["("]}, {"skip_anchors": ["("]}, {"only": "mine"}, {"remap": {"docs/": "docs"}}]
)
def test_a_wrong_value_is_named(options):
    with pytest.raises(mendlink.MendlinkError, match=f"^{min(options)}: "):
        mendlink.check(**options)


def test_include_matches_a_link_as_it_is_written(web, write):
    write({"a.md": "[a](gone.md) [b](lost.md)"})
    assert failing(include=["^gone"]) == ["gone.md"]
    site = web.host({"/": '<a href="/b">b</a> <a href="/gone">g</a>', "/b": '<a href="gone">g</a>'})
    assert failing(site.url("/"), include=["^gone"]) == ["gone"]


def test_an_include_that_matches_nothing_is_pointed_out(write):
    write({"a.md": "[a](gone.md)"})
    assert mendlink.check(include=["gone", "typo"]).caveats == ("No link matches the pattern typo of `include`.",)
