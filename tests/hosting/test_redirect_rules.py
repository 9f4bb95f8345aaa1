import json

import pytest

from mendlink.hosting.configs import CONFIGS, rules_in
from mendlink.hosting.redirects import RedirectRules
from tests.support.documents import Scan


def target(name, text, path):
    match = RedirectRules(rules_in(name, text)).match(path)
    return match and match[1]


def vercel(source, destination, key="redirects"):
    return json.dumps({key: [{"source": source, "destination": destination}]})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("_redirects", "/old/* /new/:splat 301!"),
        ("_redirects", "/old/:one/:two id=:id /new/:one/:two 302 Country=nl"),
        ("netlify.toml", "[[redirects]]\nfrom = '/old/*'\nto = '/new/:splat'\nstatus = 301"),
        ("vercel.json", vercel("/old/:path*", "/new/:path*")),
        ("vercel.json", vercel("/old/(.*)", "/new/$1", "rewrites")),
        ("firebase.json", f'{{"hosting": {vercel("/old/:rest*", "/new/:rest")}}}'),
        (".htaccess", 'Redirect permanent "/old" /new'),
    ],
)
def test_each_hosts_rule_for_a_folder_gives_the_new_path(name, text):
    assert (target(name, text, "/old/a/b"), target(name, text, "/older/a/b")) == ("/new/a/b", None)


def test_the_first_rule_that_matches_counts():
    rules = "/a/b /one\n/a/* /two\n/a/c /three\n/d /gone 410"
    assert [target("_redirects", rules, path) for path in ("/a/b/", "/a/c", "/d")] == ["/one", "/two", None]


@pytest.mark.parametrize("name", CONFIGS)
@pytest.mark.parametrize("text", ["[", "[1]", '{"redirects":[1,{"source":[]}]}', "redirects=1", "[" * 100_000], ids=len)
def test_a_broken_config_redirects_nothing(name, text):
    assert target(name, text, "/a") is None


@pytest.mark.parametrize("site", [{"index.html": "<a href=/a></a>"}, {"mkdocs.yml": "", "docs/index.md": "[a](/a)"}])
@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ("/a /", "ok"),
        ("/a https://elsewhere.example/", "ok"),
        ("/a /.netlify/functions/a 200", "ok"),
        ("/a /b\n/b /c", "bad-redirect"),
        ("/a /b\n/b /a", "redirect-loop"),
        ("/* /en/:splat", "missing-file"),
        ("/* / 301", "missing-file"),
        ("/* /404.html 200", "missing-file"),
        ("https://old.example/* /:splat 301", "missing-file"),
        ("/* /index.html 200", "generated"),
    ],
)
def test_a_redirect_is_followed_alike_in_sources_and_in_a_built_site(write, site, rule, reason):
    write(site | {"_redirects": rule})
    assert Scan().targets["/a"].finding.reason == reason
